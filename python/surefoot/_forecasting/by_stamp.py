"""The calls of a Forecaster whose rows have stamps. Importing it imports pandas."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting import stamped
from surefoot._forecasting.arguments import season_options
from surefoot._forecasting.compiled import CompiledForecaster
from surefoot._forecasting.steps_ahead import StepsAhead
from surefoot._shared.arrays import Floats
from surefoot._shared.trace import FIELDS, Trace
from surefoot._time.checks import refuse_too_long
from surefoot._time.stamper import Stamper
from surefoot._time.stamps import Integers, among, distinct
from surefoot._time.table import Rows, Table
from surefoot._time.track import Tracks

if TYPE_CHECKING:
    from surefoot._forecasting.forecaster import Forecaster

Inputs = NDArray[Any] | None


def run(model: "Forecaster", y: Floats, exog: Inputs, index: Any) -> Trace | None:
    """None if the rows are simply the next steps."""
    marks = np.array(model._core._options()["missing_values"])
    inputs = np.empty((len(y), 0)) if exog is None else exog
    if (found := model._admit(index, np.where(np.isin(y, marks), np.nan, y), inputs)) is None:
        return None
    stamper, rows, positions = found
    calendar, track, absent = stamper.calendar, stamper.tracks, stamper.keeper.absent
    stamped.check_dates(calendar, model.holidays)
    core = _with_season(model, stamper, rows)
    parts, before = [stamped.unlearned(y[:0]) | {"position": positions[:0]}], core.n_seen()
    try:
        if rows.positions.size:
            lesson = stamped.Lesson(calendar, track, rows, absent)
            parts.append(_learn(core, lesson))
            track = lesson.tracks_after()
        before = -1
    finally:
        if core.n_seen() > before:  # Ctrl-C leaves the track for `caught_up` to mend.
            model._core, model._stamper = core, stamper.on(track)

    if (
        track.has_begun[0] and track.last[0] < positions.max()
    ):  # A copy predicts the rows that wait.
        waiting = distinct(positions[positions > track.last])
        values = track.held.merged(["last"] * (1 + inputs.shape[1])).at(0 * waiting, waiting)
        lesson = stamped.Lesson(
            calendar, track, Rows(0 * waiting, waiting, values, waiting), absent
        )
        parts.append(_learn(copy(model)._core, lesson))
    learned = np.concatenate([part["position"] for part in parts])
    is_there, fields = among(positions, learned), stamped.unlearned(y)
    places = learned.searchsorted(positions[is_there])
    for name in FIELDS:
        fields[name][is_there] = np.concatenate([part[name] for part in parts])[places]
    return Trace(*(fields[name] for name in FIELDS), observed=y.copy(), index=index)


def _learn(core: CompiledForecaster, lesson: stamped.Lesson) -> stamped.Columns:
    _, positions, values, _ = lesson.given
    trace = core.place(
        positions.tolist(), values[:, 0], values[:, 1:] if values.shape[1] > 1 else None
    )[0]
    fields = lesson.results({name: getattr(trace, name) for name in FIELDS})
    return fields | {"position": lesson.steps.positions}


def _date(
    model: "Forecaster",
    core: CompiledForecaster,
    stamper: Stamper,
    positions: Integers,
    *,
    is_ahead: bool = False,
) -> None:
    if dates := stamped.dates_of(
        stamper.calendar, stamper.tracks, positions, model.holidays, is_ahead=is_ahead
    ):
        core.set_calendar(dates.first_times[0], dates.step, dates.unit, dates.holidays)


def _season(model: "Forecaster", stamper: Stamper, rows: Rows) -> Any:
    takes_it = stamped.takes_calendar_season(stamper.calendar, model.season, stamper.tracks, rows)
    return stamped.calendar_season(stamper.calendar) if takes_it[0] else model.season


def forecast(
    model: "Forecaster", steps: int | None, exog: Inputs, index: Any, levels: Floats
) -> tuple[StepsAhead, Any]:
    """The steps, and their stamps."""
    stamper, track, given = _future(model, exog, index)
    if steps is None:
        steps = model.horizon if exog is None else len(exog)
        if given is not None:
            steps = int(np.clip(np.sum(given.positions > track.last), 1, model.horizon))
    if not 1 <= steps <= model.horizon or (given is None and not _fits(model, steps, exog)):
        model._core.forecast(steps, exog, levels)  # It says what is wrong.
    positions, slots, inputs = _inputs_ahead(model, steps, exog, (stamper, track, given))
    if stamper.has_freq:
        _date(model, model._core, stamper.on(track), positions, is_ahead=True)
    ahead = StepsAhead(*model._core.forecast_at(slots + model._next_position(), inputs, levels))
    if not stamper.has_freq:
        return ahead, None
    index = stamper.write(positions)
    if index.dtype.kind in "mM":
        # Steps that skip closed hours, or the hour of a clock change, have no pandas frequency.
        # pandas 2 may say so with an error of pytz's, which has no nearer base class.
        with suppress(Exception):
            index = type(index)(index, freq=stamper.calendar.freq)
    return ahead, index


def simulate(model: "Forecaster", steps: int, exog: Inputs, index: Any) -> Floats:
    stamper, track, given = _future(model, exog, index)
    if steps < 1 or not _fits(model, steps, exog):
        return model._core.simulate(steps, exog, None, None)  # It says what is wrong.
    refuse_too_long(steps, stamper.calendar)
    _, slots, inputs = _inputs_ahead(model, steps, exog, (stamper, track, given))
    if table := model._read_stamps(index):
        as_given = table.order.argsort()
        slots, inputs = slots[as_given], inputs[as_given]
    spread = stamped.by_slot(slots, inputs)
    return model._core.simulate(len(spread), None if exog is None else spread, None, None)[slots]


def simulate_after(
    model: "Forecaster", steps: int, future: tuple[Inputs, Any], past: tuple[Floats, Inputs, Any]
) -> Floats:
    """From a history of the caller's. It and the future are each put on a grid of their own."""
    (exog, index), (y, before, past_index), slots = future, past, np.arange(max(steps, 0))
    if (table := model._read_stamps(past_index)) and (before is None or len(before) == len(y)):
        grid = on_grid(model, table, np.column_stack([y] if before is None else [y, before]))[0]
        y, before = grid[:, 0], None if before is None else grid[:, 1:]
    if exog is not None and (table := model._read_stamps(index)):
        exog, slots, _ = on_grid(model, table, exog)
        steps = len(exog)
    return model._core.simulate(steps, exog, y, before)[slots]


def on_grid(
    model: "Forecaster", table: Table, values: NDArray[Any]
) -> tuple[Floats, Integers, Any]:
    """The values at every tick, each row's place among those, and the season. It needs no past."""
    stamper = model._new_stamper()
    absent = "zero" if model.absent == "zero" else "gap"
    stamper.keeper = replace(stamper.keeper, freq=model.freq or model.freq_, given_absent=absent)
    stamper, rows, positions = stamper.admit(table.holding(np.zeros(len(values)), values), 0)
    calendar = stamper.calendar
    first = int(calendar.ticks(rows.positions[:1])[0])
    grid = stamped.by_slot(calendar.slots(rows.positions, first), rows.values)
    grid[np.isnan(grid[:, 0]), 1:] = 0 if absent == "zero" else np.nan
    return grid[:, 1:], calendar.slots(positions, first), _season(model, stamper, rows)


def _with_season(model: "Forecaster", stamper: Stamper, rows: Rows) -> CompiledForecaster:
    """A new calendar gives a new core, if the window has every row that it must learn again."""
    core, calendar = model._core, stamper.calendar
    if not stamper.has_freq:
        return core
    if model.freq_ != calendar.freq or not core.n_seen():
        season = _season(model, stamper, rows)
        positions, values, inputs, stand_ins = core.history()
        if season != model.season and len(positions) == core.n_seen() and not any(stand_ins):
            core = CompiledForecaster(**core._options() | season_options(season))
            core.set_categories(model._levels.names)
            _date(model, core, stamper, rows.positions)
            if positions:
                core.place(positions, values, inputs if inputs.shape[1] else None)
    _date(model, core, stamper, rows.positions)
    return core


def _future(model: "Forecaster", exog: Inputs, index: Any) -> tuple[Stamper, Tracks, Rows | None]:
    """The last is `exog` by position, if it has stamps."""
    assert model._stamper
    track = model._stamper.track(model._next_position())
    if (
        exog is None
        or len(exog) != len(index if index is not None else ())
        or not (table := model._read_stamps(index))
    ):
        return model._stamper, track, None
    track.check_width(np.empty((0, 1 + exog.shape[1])))
    return model._stamper, track, model._stamper.keeper.locate_inputs(table.holding(exog))


def _fits(model: "Forecaster", steps: int, exog: Inputs) -> bool:
    columns = model._core.n_exog() or 0
    return not columns if exog is None else exog.shape == (steps, columns)


def _inputs_ahead(
    model: "Forecaster", steps: int, exog: Inputs, future: tuple[Stamper, Tracks, Rows | None]
) -> tuple[Integers, Integers, Floats]:
    """The next open positions, their slots, and a row of inputs for each."""
    stamper, track, given = future
    calendar = stamper.calendar
    wanted = track.upcoming(calendar, steps)
    if given is not None:
        exog = track.future(calendar, [None], given, wanted, stamper.keeper.type)
    positions = wanted[0]
    slots = calendar.slots(positions, track.base[0] + model._next_position())
    return positions, slots, np.empty((steps, 0)) if exog is None else exog

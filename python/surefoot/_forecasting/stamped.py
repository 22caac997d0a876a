"""A compiled Forecaster on a calendar: one with stamps, or a series of a Fleet."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting.compiled import CompiledForecaster
from surefoot._forecasting.holidays import holidays_of
from surefoot._forecasting.steps_ahead import StepsAhead
from surefoot._shared.arrays import Floats
from surefoot._shared.trace import FIELDS
from surefoot._time.calendar import Calendar
from surefoot._time.stamps import DAY, YEAR, Integers, distinct
from surefoot._time.table import Rows
from surefoot._time.track import Track

#: Columns of equal length.
Columns: TypeAlias = dict[str, NDArray[Any]]

#: What `forecast` gives before the quantiles.
FORECAST_FIELDS = ("mean", "median", "lower", "upper")
#: A core gets the holidays of at most so many years, of which so many are this one or to come.
_MOST_YEARS, _COMING_YEARS = 50, 3


def season_on(calendar: Calendar, season: Any, track: Track, rows: Rows) -> Any:
    """The calendar's cycles for "auto", and for a season that counts only their open steps."""
    if not calendar.cycles or season is None:
        return season
    if season != "auto":
        ticks = calendar.ticks(rows.positions)
        hours = track.hours.after(ticks, int(ticks.max(initial=track.hours.last)))
        if hours.present.all() or np.min(season) not in {*hours.open_steps()} - {*calendar.cycles}:
            return season
    return calendar.cycles if len(calendar.cycles) > 1 else calendar.cycles[0]


def check_dates(calendar: Calendar, country: str | None) -> None:
    if (
        country
        and calendar.dates_from(0, 0) is None
        and (not calendar.has_dates or calendar.length < 2 * DAY)
    ):
        raise ValueError(
            f"holidays is {country!r}, but steps of {calendar.freq!r} in {calendar.clock} have no "
            "dates for them; give the rows dates at even steps, or pass the holidays as an input"
        )


def date(
    core: CompiledForecaster,
    calendar: Calendar,
    track: Track,
    positions: Integers,
    country: str | None,
    *,
    is_ahead: bool = False,
) -> None:
    """Give the model its dates, with the holidays that it needs for these positions."""
    if (dates := calendar.dates_from(track.base, track.shift)) is None:
        return
    days = []
    if country:
        ends = np.array(
            [positions.min(initial=track.first), track.last, positions.max(initial=track.last)]
        )
        first, last, end = (1970 + calendar.instants(ends, 0) // YEAR).astype(int).tolist()
        # A forecast that ends by next year needs no more than the model has.
        stop = min(max(last + _COMING_YEARS, end + _COMING_YEARS - is_ahead), 9999)
        years = range(max(first - 1, stop - _MOST_YEARS, 1), stop)
        days = holidays_of(country, years)
    core.set_calendar(*dates, days)


def unlearned(positions: Integers, observed: Floats) -> Columns:
    """What `learn` gives for steps that the model was not asked about."""
    steps: Columns = {name: np.full(len(positions), np.nan) for name in FIELDS}
    flags = {name: np.zeros(len(positions), bool) for name in ("is_outlier", "is_shown")}
    return steps | flags | {"position": positions, "observed": observed, "cleaned": observed.copy()}


def learn(
    core: CompiledForecaster, calendar: Calendar, track: Track, rows: Rows, absent: str | None
) -> tuple[Track, Columns]:
    """Give the model these rows, and the absent steps that they enclose.

    Returns "position", "observed" and the fields of `Step` for each. "is_shown" tells the rows that
    were new or changed, and the gaps in the opening hours.
    """
    steps = track.spread(rows, absent)
    ticks, observed = calendar.ticks(steps.positions), steps.values[:, 0]
    is_given = ~calendar.is_repeat(steps.positions, ticks)  # An hour is learned once.
    given = steps.values[is_given]
    trace, is_learned = core.place(ticks[is_given] - track.base, given[:, 0], _inputs(given[:, 1:]))

    found = unlearned(steps.positions, observed)
    for name in FIELDS:
        found[name][is_given] = getattr(trace, name)
    found["is_shown"] = (steps.positions > track.last) | (steps.positions < track.first)
    found["is_shown"][is_given] = is_learned
    for repeat in np.flatnonzero(~is_given):  # It shares the first one's prediction.
        for name in ("prediction", "lower", "upper"):
            found[name][repeat] = found[name][np.argmax(ticks == ticks[repeat])]

    has_row = rows.has(steps.positions) | (absent == "zero")
    track = track.passed(steps.positions, ticks, ticks[has_row])
    if not has_row.all():
        found["is_shown"] &= has_row | track.hours.is_open(ticks)
    return track, found


def forecast(
    core: CompiledForecaster, slots: Integers, exog: Floats, levels: Floats, horizon: int
) -> StepsAhead:
    """A row for each of `slots`, which count from the model's next tick.

    The horizon counts ticks, so it may end before the slots do. A copy is then carried on through
    the gap, as it is through any gap before the first slot.
    """
    wanted, inputs = distinct(slots), by_slot(slots, exog)
    pieces, covered, carried = [], [], 0
    while wanted.size:
        start, stop = wanted[0], min(wanted[0] + horizon, len(inputs))
        if start > carried:
            core = core if carried else type(core)._from_bytes(core._to_bytes())
            core.run(np.full(start - carried, np.nan), _inputs(inputs[carried:start]), None)
            carried = start
        pieces.append(core.forecast(stop - start, _inputs(inputs[start:stop]), levels))
        covered.append(np.arange(start, stop))
        wanted = wanted[wanted >= stop]
    rows = np.concatenate(covered).searchsorted(slots)
    return StepsAhead(*(np.concatenate(field)[rows] for field in zip(*pieces, strict=True)))


def by_slot(slots: Integers, values: Floats) -> Floats:
    """A row for every slot up to the last, NaN where there is none. The first of two counts."""
    wanted, firsts = np.unique(slots, return_index=True)
    spread = np.full((wanted[-1] + 1, values.shape[1]), np.nan)
    spread[wanted] = values[firsts]
    return spread


def _inputs(exog: Floats) -> Floats | None:
    return exog if exog.shape[1] else None

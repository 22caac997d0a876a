"""Forecasts from past cutoffs, beside what then happened."""

from copy import copy

import numpy as np

from surefoot._fleet.state import State, Workers
from surefoot._forecasting.stamped import FORECAST_FIELDS, Columns
from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Floats
from surefoot._time import segments
from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.stamps import Integers, distinct
from surefoot._time.table import Rows
from surefoot._time.track import Tracks


def find_cutoffs(keeper: Timekeeper, rows: Rows, horizon: int, windows: int, step: int) -> Integers:
    """The last position that each window learns. Steps at which all series close do not count."""
    for name, value in (("windows", windows), ("step", step)):
        if integer(value, name) < 1:
            raise ValueError(f"{name} must be positive, got {value}; use 1 or more")
    calendar, positions = keeper.calendar, distinct(rows.positions)
    needed, back = horizon + (windows - 1) * step + 1, positions
    if calendar and positions.size:
        first, last = int(positions[0]), int(positions[-1])
        positions = np.arange(first, last + 1) if keeper.absent == "zero" else positions
        track = Tracks.before(positions[:1], calendar, np.zeros(1, np.int64), 1).passed(
            (0 * positions, positions), calendar.ticks(positions), np.ones(len(positions), bool)
        )
        back = track.upcoming(calendar, min(needed, last - first + 1), positions[-1:], -1)[0]
        back = back[back >= first]
    if len(back) < needed:
        raise ValueError(
            f"windows={windows} and step={step} with horizon={horizon} need {needed:,} steps, and "
            f"the frame has {len(back):,}; ask for fewer windows, or pass more history"
        )
    return back[horizon::step][::-1]


def walk_forward(
    state: State,
    keeper: Timekeeper,
    rows: Rows,
    cutoffs: Integers,
    quantiles: dict[str, float],
    workers: Workers,
) -> tuple[Integers, Columns]:
    """Each row's series, and the columns. A series has a window for each cutoff since it began.

    `state` has learned nothing, and `keeper` has admitted the rows.
    """
    assert keeper.calendar
    assert keeper.tracks is not None
    rows = keeper.tracks.spread(rows, "zero") if keeper.absent == "zero" else rows
    calendar, horizon, quiet = keeper.calendar, state.settings.horizon, Workers(workers.n_jobs)
    windows = []
    ends = np.r_[rows.positions.min() - 1, cutoffs]
    for number, cutoff in enumerate(cutoffs):
        state.learn(
            keeper, rows.take((ends[number] < rows.positions) & (rows.positions <= cutoff)), quiet
        )
        keeper, begun = state.keeper, np.flatnonzero(state.tracks.has_begun)
        part = copy(state)
        part.keep(begun)
        positions = part.tracks.upcoming(calendar, horizon, np.full(len(begun), cutoff + 1))
        steps = begun.repeat(horizon), positions.ravel()
        future = rows.at(*steps)
        ahead, seasons = part.forecast(positions, future[:, 1:], [*quantiles.values()], quiet)
        windows.append(
            {
                "series": steps[0],
                "cutoff": np.full(positions.size, cutoff),
                "position": steps[1],
                "step": np.tile(np.arange(1, horizon + 1), len(begun)),
                "observed": future[:, 0],
                **dict(zip((*FORECAST_FIELDS, *quantiles), ahead, strict=True)),
                "naive": _naive(calendar, rows, cutoff, steps, seasons.repeat(horizon)),
            }
        )
        if workers.report:
            workers.report(number + 1, len(cutoffs))
    columns = {name: np.concatenate([each[name] for each in windows]) for name in windows[0]}
    order = np.argsort(series := columns.pop("series"), kind="stable")
    return series[order], {name: column[order] for name, column in columns.items()}


def _naive(
    calendar: Calendar, rows: Rows, cutoff: int, steps: segments.Pairs, seasons: Integers
) -> Floats:
    """The last short season before the cutoff, repeated. Without a season, the last value."""
    last = calendar.ticks(np.array([cutoff]))
    ticks = last - (last - calendar.ticks(steps[1])) % seasons
    sources = calendar.of_ticks(ticks)
    return np.where(calendar.ticks(sources) == ticks, rows.at(steps[0], sources)[:, 0], np.nan)

"""Forecasts from past cutoffs, beside what then happened."""

from collections.abc import Iterable, Iterator

import numpy as np

from surefoot._fleet.future import columns_of
from surefoot._fleet.state import State
from surefoot._fleet.threads import Advance
from surefoot._forecasting.stamped import FORECAST_FIELDS, Columns
from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Floats
from surefoot._time.stamps import Integers, distinct
from surefoot._time.table import Id, Rows
from surefoot._time.track import Track


def column_names(quantiles: Iterable[str]) -> tuple[str, ...]:
    return "cutoff", "position", "step", "observed", *FORECAST_FIELDS, *quantiles, "naive"


def find_cutoffs(
    state: State, history: Iterable[tuple[Track, Rows]], windows: int, step: int
) -> Integers:
    """The last position that each window learns. Steps at which all series close do not count."""
    for name, value in (("windows", windows), ("step", step)):
        if integer(value, name) < 1:
            raise ValueError(f"{name} must be positive, got {value}; use 1 or more")
    calendar, horizon = state.calendar, state.settings.horizon
    positions = distinct(*(rows.positions for _, rows in history))
    needed, back = horizon + (windows - 1) * step + 1, positions
    if positions.size:
        first, last = int(positions[0]), int(positions[-1])
        ticks = calendar.ticks(
            np.arange(first, last + 1) if state.keeper.absent == "zero" else positions
        )
        track = Track.before(first, calendar, 0, Rows.none(1)).passed(positions, ticks, ticks)
        back = track.upcoming(calendar, min(needed, last - first + 1), last, -1)
        back = back[back >= first]
    if len(back) < needed:
        raise ValueError(
            f"windows={windows} and step={step} with horizon={horizon} need {needed:,} steps, and "
            f"the frame has {len(back):,}; ask for fewer windows, or pass more history"
        )
    return back[horizon::step][::-1]


def walk_forward(
    state: State,
    key: Id,
    work: tuple[Track, Rows],
    cutoffs: Integers,
    quantiles: dict[str, float],
    advance: Advance,
) -> Iterator[Columns]:
    """A window for each cutoff since the series began. `state` has not learned the series yet."""
    track, rows = work
    if not rows.positions.size:
        return
    rows = track.spread(rows, "zero") if state.keeper.absent == "zero" else rows
    for cutoff in cutoffs[cutoffs >= rows.positions[0]]:
        state.learn(key, (track, rows.between(track.last + 1, cutoff)), advance)
        track = state.keeper.tracks[key]
        positions = track.upcoming(state.calendar, state.settings.horizon, cutoff + 1)
        future = rows.at(positions)
        ahead = state.forecast(
            key, positions, future[:, 1:], np.array([*quantiles.values()], float)
        )
        yield {
            "cutoff": np.full(len(positions), cutoff),
            "position": positions,
            "step": np.arange(1, len(positions) + 1),
            "observed": future[:, 0],
            **columns_of(ahead, quantiles),
            "naive": _naive(state, key, rows, cutoff, positions),
        }
    state.models.pop(key, None)
    advance(int(np.sum(rows.positions > cutoffs[-1])))


def _naive(state: State, key: Id, rows: Rows, cutoff: int, positions: Integers) -> Floats:
    """The last short season before the cutoff, repeated. Without a season, the last value."""
    season, calendar = min(state.models[key].seasons_, default=1), state.calendar
    # Ticks and positions part by an hour at most, and twice a season reaches that far.
    past = rows.between(cutoff - 2 * season, cutoff)
    ticks, first_rows = np.unique(calendar.ticks(past.positions), return_index=True)
    last = calendar.ticks(np.array([cutoff]))[0]
    sources = last - (last - calendar.ticks(positions)) % season
    return Rows(ticks, past.values[first_rows], ticks).at(sources)[:, 0]

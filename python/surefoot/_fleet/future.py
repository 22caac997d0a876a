"""What a forecast is asked for: its steps, its inputs and its quantiles."""

from typing import Any

import numpy as np
import pandas as pd

from surefoot._fleet.reading import read_inputs
from surefoot._fleet.state import State
from surefoot._forecasting.steps_ahead import checked_levels
from surefoot._shared.arrays import Data, Floats
from surefoot._time.checks import max_gap
from surefoot._time.stamps import Integers, read_stamps
from surefoot._time.table import name_of


def quantile_columns(quantiles: Any) -> dict[str, float]:
    return {f"q{level:.7g}": level for level in checked_levels(quantiles, "quantiles")}


def upcoming(state: State, start: Any) -> Integers:
    """(series, horizon) The positions to forecast."""
    calendar, tracks, horizon = state.calendar, state.tracks, state.settings.horizon
    if start is None or not tracks:
        return tracks.upcoming(calendar, horizon)
    firsts = _first_positions(start, state)
    most, ahead = max_gap(calendar.length, state.keeper.type), firsts - tracks.last
    for series in np.flatnonzero((ahead <= 0) | (ahead > most))[:1]:
        remedy = (
            "start after that, since a model cannot go back"
            if ahead[series] <= 0
            else f"it can be carried {most:,} steps, so start sooner or `del` it"
        )
        last = state.keeper.type.show(calendar.instants(tracks.last, tracks.shift)[series])
        raise ValueError(
            f"start is {start}, but {name_of(state.keeper.ids[series])} ends at {last}; {remedy}"
        )
    return tracks.upcoming(calendar, horizon, firsts)


def inputs(state: State, exog: Data, positions: Integers) -> Floats:
    """A row of `exog` for each of each series' positions."""
    columns, keeper = list(state.settings.exog_cols), state.keeper
    if (exog is None) == bool(columns):
        raise ValueError(
            f"exog is None, but the fleet learned with {columns}; pass their future values"
            if columns
            else "the fleet has no exog_cols, so it takes no exog; `horizon` sets the steps"
        )
    if exog is None or not positions.size:
        return np.empty((positions.size, len(columns)))
    layout, table, _ = read_inputs(state.settings, state.levels, exog)
    if layout.id_cols:
        state.check_ids(table.ids)
    given = keeper.locate_inputs(table)
    if layout.id_cols:
        numbers = keeper.numbers(table.ids)[given.series]
        given = given._replace(series=numbers).take(numbers >= 0)
    else:  # It serves every series.
        series, wanted = np.arange(len(positions)).repeat(positions.shape[1]), positions.ravel()
        has_row = given.has(0 * series, wanted)
        given = given.take(given.positions.searchsorted(wanted[has_row]))._replace(
            series=series[has_row]
        )
    return state.tracks.future(state.calendar, keeper.ids, given, positions, keeper.type)


def _first_positions(start: Any, state: State) -> Integers:
    """Each series' first step whose stamp is not before `start`, which may leave out the zone."""
    if np.ndim(start) or pd.isna(start):
        raise ValueError(f"start is {start}; pass a stamp, or None for each series' next")
    calendar, shifts = state.calendar, state.tracks.shift
    instants, given, _ = read_stamps(pd.Index([start]), "start", lambda _: "the forecast")
    if given.clock not in (
        calendar.clock,
        "times without a zone" if calendar.zone.name else "",
    ) and not (given.zone and calendar.zone.name):
        raise ValueError(
            f"start is {start!r}, but the fleet has {calendar.clock}; pass one of those"
        )
    instants = (instants if given.zone else calendar.zone.from_wall(instants)).repeat(len(shifts))
    positions = calendar.positions(instants, shifts)
    return positions + (calendar.instants(positions, shifts) < instants)

"""What a forecast is asked for: its steps, its inputs and its quantiles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from surefoot._fleet.state import State
from surefoot._forecasting.stamped import FORECAST_FIELDS, Columns
from surefoot._forecasting.steps_ahead import StepsAhead
from surefoot._shared.arguments import reals
from surefoot._shared.arrays import Data, Floats
from surefoot._time.checks import max_gap
from surefoot._time.stamps import Integers, read_stamps
from surefoot._time.table import Id, Rows, name_of


def quantile_columns(quantiles: Any) -> dict[str, float]:
    levels = reals(quantiles, "quantiles")
    for level in levels:
        if not 0 < level < 1:
            raise ValueError(
                f"quantiles must lie strictly between 0 and 1, got {level:g}; use 0.9 for 90%"
            )
    return {f"q{level:.7g}": level for level in levels}


def columns_of(ahead: StepsAhead, quantiles: Mapping[str, float]) -> Columns:
    points = {name: getattr(ahead, name) for name in FORECAST_FIELDS}
    return points | dict(zip(quantiles, ahead.quantiles.T, strict=True))


def upcoming(state: State, start: Any) -> dict[Id, Integers]:
    """The positions to forecast for each series."""
    calendar, tracks, horizon = state.calendar, state.keeper.tracks, state.settings.horizon
    if start is None:
        return {key: track.upcoming(calendar, horizon) for key, track in tracks.items()}
    shifts = {track.shift for track in tracks.values()}
    firsts = {shift: _first_position(start, state, shift) for shift in shifts}
    most = max_gap(calendar.length, state.keeper.type)
    for key, track in tracks.items():
        if not 0 < firsts[track.shift] - track.last <= most:
            remedy = (
                "start after that, since a model cannot go back"
                if firsts[track.shift] <= track.last
                else f"it can be carried {most:,} steps, so start sooner or `del` it"
            )
            last = state.keeper.type.show(calendar.instants(np.array([track.last]), track.shift)[0])
            raise ValueError(f"start is {start}, but {name_of(key)} ends at {last}; {remedy}")
    return {
        key: track.upcoming(calendar, horizon, firsts[track.shift]) for key, track in tracks.items()
    }


def inputs(state: State, exog: Data, positions: Mapping[Id, Integers]) -> dict[Id, Floats]:
    """A row of `exog` for each of each series' positions."""
    columns = list(state.settings.exog_cols)
    if (exog is None) == bool(columns):
        raise ValueError(
            f"exog is None, but the fleet learned with {columns}; pass their future values"
            if columns
            else "the fleet has no exog_cols, so it takes no exog; `horizon` sets the steps"
        )
    if exog is None:
        return {key: np.empty((len(wanted), 0)) for key, wanted in positions.items()}
    layout, table, _ = state.read(exog, "exog", has_target=False)
    if layout.id_col is not None:
        state.check_ids(table)
    keeper = state.keeper
    given = keeper.locate_inputs(table)
    for_all = given.get(None, Rows.none(len(columns)))
    return {
        key: keeper.tracks[key].future(
            state.calendar, key, given.get(key, for_all), wanted, keeper.type
        )
        for key, wanted in positions.items()
    }


def _first_position(start: Any, state: State, shift: int) -> int:
    """The first step whose stamp is not before `start`, which may leave out the zone."""
    if np.ndim(start) or pd.isna(start):
        raise ValueError(f"start is {start}; pass a stamp, or None for each series' next")
    calendar = state.calendar
    instants, given, _ = read_stamps(pd.Index([start]), "start", lambda _: "the forecast")
    if given.clock not in (
        calendar.clock,
        "times without a zone" if calendar.zone.name else "",
    ) and not (given.zone and calendar.zone.name):
        raise ValueError(
            f"start is {start!r}, but the fleet has {calendar.clock}; pass one of those"
        )
    instants = instants if given.zone else calendar.zone.from_wall(instants)
    position = calendar.positions(instants, shift)
    return int(position[0] + (calendar.instants(position, shift) < instants)[0])

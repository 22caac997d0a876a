"""Upgrades the parts of a fleet's first archive, which had another calendar and no windows."""

from dataclasses import replace
from typing import Any

import numpy as np

from surefoot._forecasting.compiled import CompiledForecaster, upgraded
from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.opening import OpeningHours
from surefoot._time.stamps import HOUR, StampType
from surefoot._time.table import Rows
from surefoot._time.track import Track
from surefoot._time.zones import Zone

_UPGRADED_STEPS = 5000  # The furthest back that recent rows are taken into a window.


def keeper(head: dict[str, Any], blank: Timekeeper) -> Timekeeper:
    if (old := head["calendar"]) is None:
        return blank
    calendar = Calendar(**old | {"zone": Zone(old["zone"])}, gathers=blank.duplicates != "raise")
    if calendar.length > HOUR:  # Its origin was an instant.
        calendar = replace(
            calendar, origin=int(calendar.zone.to_wall(np.array([old["origin"]]))[0])
        )
    return replace(
        blank, calendar=calendar, absent="gap", type=StampType(**head["layout"]["stamps"])
    )


def series(
    saved: dict[str, Any], model: bytes, calendar: Calendar, width: int
) -> tuple[CompiledForecaster, Track]:
    last, old = saved["position"], saved["hours"]
    tick = saved["tick"] if calendar.has_ticks else last
    ages = tick - calendar.ticks(np.frombuffer(saved["recent_positions"], np.int64))
    is_near = (ages >= 0) & (ages < _UPGRADED_STEPS)
    values = np.full(ages[is_near].max(initial=-1) + 1, np.nan)
    values[ages[is_near]] = np.frombuffer(saved["recent_values"])[is_near]
    core = CompiledForecaster._from_bytes(upgraded(model, values[::-1]))

    # It knew only the phases that had ever had a row.
    phases, taken = max(calendar.cycles, default=1), core.next_position()
    seen = np.unpackbits(np.frombuffer(old["seen"], np.uint8), count=phases).astype(bool)
    ticks = np.arange(tick + 1 - min(taken, 8 * phases), tick + 1)
    hours = OpeningHours(calendar.cycles, np.zeros(0, bool), tick).after(
        ticks[seen[ticks % phases]], tick
    )
    held = Rows.none(width)
    return core, Track(
        calendar.shift, last + 1 - taken, last, tick + 1 - taken, hours, held, last + 1
    )

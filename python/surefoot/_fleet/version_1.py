"""Upgrades a fleet's first archive, which had two members for each series, and no windows."""

import zipfile
from dataclasses import replace
from typing import Any

import numpy as np

from surefoot._fleet.compiled import packed
from surefoot._fleet.frames import Layout
from surefoot._fleet.settings import Settings
from surefoot._fleet.state import State
from surefoot._forecasting.compiled import CompiledForecaster, upgraded
from surefoot._forecasting.levels import Levels
from surefoot._shared import metadata
from surefoot._time.calendar import Calendar
from surefoot._time.opening import OpeningHours
from surefoot._time.stamps import HOUR, Integers, StampType
from surefoot._time.track import Tracks
from surefoot._time.zones import Zone

_UPGRADED_STEPS = 5000  # The furthest back that recent rows are taken into a window.


def upgrade(head: dict[str, Any], archive: zipfile.ZipFile) -> State:
    saved, old = head["settings"], head["layout"]
    options = {"hidden_layer_sizes": (8,)} | saved["options"]  # That was the default.
    settings = Settings(**saved | {"absent": "gap", "options": options}).checked()
    id_cols = () if old["id_col"] is None else (old["id_col"],)
    layout = Layout(
        id_cols, old["time_col"], old["library"], id_cols * bool(old["ids_are_categories"])
    )
    state = State(settings, layout, settings.new_keeper())
    if head["calendar"] is None:
        return state

    calendar, ids = _calendar(head["calendar"], settings), list(head["ids"])
    state.models, state.levels = (
        np.empty(len(ids), object),
        Levels({}, {*range(len(settings.exog_cols))}),
    )
    last, tick, taken = np.zeros((3, len(ids)), np.int64)
    bits = [OpeningHours.blank(calendar.cycles, last[:0]).bits]
    for number in range(len(ids)):
        series = metadata.decode(archive.read(f"{number}.json"))
        last[number] = series["position"]
        tick[number] = series["tick"] if calendar.has_ticks else last[number]
        model = _model(series, archive.read(f"{number}.surefoot"), calendar, tick[number])
        state.models[number], taken[number] = (
            packed(model),
            CompiledForecaster._from_bytes(model).next_position(),
        )
        bits.append(
            _hours(series["hours"], calendar, tick[number : number + 1], taken[number]).bits
        )

    tracks = replace(
        Tracks.before(
            last + 1, calendar, np.full(len(ids), calendar.shift), 1 + len(settings.exog_cols)
        ),
        first=last + 1 - taken,
        base=tick + 1 - taken,
        whole_from=last + 1,
        hours=OpeningHours(calendar.cycles, np.concatenate(bits), tick),
    )
    kind = StampType(**old["stamps"])
    state.keeper = replace(
        state.keeper, calendar=calendar, absent="gap", type=kind, ids=ids, tracks=tracks
    )
    return state


def _calendar(old: dict[str, Any], settings: Settings) -> Calendar:
    old = old | {"zone": Zone(old["zone"])}
    calendar = Calendar(**old, gathers=settings.duplicates != "raise")
    if calendar.length <= HOUR:
        return calendar
    # Its origin was an instant.
    return replace(calendar, origin=int(calendar.zone.to_wall(np.array([old["origin"]]))[0]))


def _model(saved: dict[str, Any], file: bytes, calendar: Calendar, tick: int) -> bytes:
    """Its window gets the recent rows that the fleet had kept."""
    ages = tick - calendar.ticks(np.frombuffer(saved["recent_positions"], np.int64))
    is_near = (ages >= 0) & (ages < _UPGRADED_STEPS)
    values = np.full(ages[is_near].max(initial=-1) + 1, np.nan)
    values[ages[is_near]] = np.frombuffer(saved["recent_values"])[is_near]
    return upgraded(file, values[::-1])


def _hours(old: dict[str, Any], calendar: Calendar, last: Integers, taken: int) -> OpeningHours:
    """It knew only the phases that had ever had a row."""
    phases = max(calendar.cycles, default=1)
    seen = np.unpackbits(np.frombuffer(old["seen"], np.uint8), count=phases).astype(bool)
    ticks = last - np.arange(min(taken, 8 * phases))
    ticks = ticks[seen[ticks % phases]]
    return OpeningHours.blank(calendar.cycles, last).after((0 * ticks, ticks), last)

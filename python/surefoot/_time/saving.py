"""A model's place in time as plain data and bytes, for its file or its pickle."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.opening import OpeningHours
from surefoot._time.stamper import Stamper
from surefoot._time.stamps import StampType
from surefoot._time.table import Id, Rows
from surefoot._time.track import NUMBERS, Tracks
from surefoot._time.zones import Zone

Plain = dict[str, Any]


def of_keeper(keeper: Timekeeper) -> Plain:
    """Without its series."""
    found = asdict(replace(keeper, ids=[], tracks=None))
    del found["ids"], found["tracks"]
    return found


def to_keeper(saved: Plain) -> Timekeeper:
    calendar = saved["calendar"]
    calendar = calendar and Calendar(**calendar | {"zone": Zone(**calendar["zone"])})
    return replace(Timekeeper(**saved), calendar=calendar, type=StampType(**saved["type"]))


def of_tracks(tracks: Tracks) -> dict[str, bytes]:
    arrays = {name: getattr(tracks, name) for name in NUMBERS}
    arrays |= {"hours": tracks.hours.bits, "last_tick": tracks.hours.last}
    arrays |= {f"held_{name}": array for name, array in tracks.held._asdict().items()}
    return {name: array.tobytes() for name, array in arrays.items()}


def with_tracks(
    keeper: Timekeeper, ids: list[Id], saved: dict[str, bytes], width: int
) -> Timekeeper:
    """`width` is the columns of a row. Arrays that do not fit each other are a ValueError."""
    assert keeper.calendar

    def integers(name: str, count: int = len(ids)) -> Any:
        return np.frombuffer(saved[name], np.int64).reshape(count)

    hours = OpeningHours.blank(keeper.calendar.cycles, integers("last_tick")[:0])
    bits = np.frombuffer(saved["hours"], np.uint8).reshape(len(ids), hours.bits.shape[1])
    series = integers("held_series", -1)
    if (np.diff(series, prepend=0) < 0).any() or (series >= len(ids)).any():
        raise ValueError("its held rows are out of order")
    values = np.frombuffer(saved["held_values"]).reshape(len(series), width)
    held = Rows(
        series,
        integers("held_positions", len(series)),
        values,
        integers("held_instants", len(series)),
    )
    hours = replace(hours, bits=bits, last=integers("last_tick"))
    numbers = {name: integers(name) for name in NUMBERS}
    return replace(keeper, ids=ids, tracks=Tracks(**numbers, hours=hours, held=held))


def of_stamper(stamper: Stamper) -> Plain:
    tracks = stamper.keeper.tracks
    return {
        "keeper": of_keeper(stamper.keeper),
        "track": tracks and (of_tracks(tracks), tracks.held.values.shape[1]),
        "rest": {name: getattr(stamper, name) for name in ("name", "early", "early_taken")},
    }


def to_stamper(saved: Plain) -> Stamper:
    keeper, track = to_keeper(saved["keeper"]), saved["track"]
    return Stamper(with_tracks(keeper, [None], *track) if track else keeper, **saved["rest"])

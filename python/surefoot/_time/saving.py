"""A model's place in time as plain data, for its file or its pickle."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.opening import OpeningHours
from surefoot._time.stamper import Stamper
from surefoot._time.stamps import StampType
from surefoot._time.table import Rows
from surefoot._time.track import Track
from surefoot._time.zones import Zone

Plain = dict[str, Any]


def of_keeper(keeper: Timekeeper) -> Plain:
    """Without its tracks."""
    return asdict(replace(keeper, tracks={}))


def to_keeper(saved: Plain) -> Timekeeper:
    calendar = saved["calendar"]
    calendar = calendar and Calendar(**calendar | {"zone": Zone(**calendar["zone"])})
    return replace(Timekeeper(**saved), calendar=calendar, type=StampType(**saved["type"]))


def of_track(track: Track) -> Plain:
    hours = np.packbits(track.hours.present).tobytes(), len(track.hours.present), track.hours.last
    held = [part.tobytes() for part in track.held], track.held.values.shape[1]
    return vars(track) | {"hours": hours, "held": held}


def to_track(saved: Plain, calendar: Calendar) -> Track:
    (bits, count, last), ((positions, values, instants), width) = saved["hours"], saved["held"]
    present = np.unpackbits(np.frombuffer(bits, np.uint8))[:count].astype(bool)
    rows = np.frombuffer(positions, np.int64)
    stamps = np.frombuffer(instants, np.int64).reshape(rows.shape)
    held = Rows(rows, np.frombuffer(values).reshape(len(rows), width), stamps)
    return replace(Track(**saved), hours=OpeningHours(calendar.cycles, present, last), held=held)


def of_stamper(stamper: Stamper) -> Plain:
    tracks = [of_track(track) for track in stamper.keeper.tracks.values()]
    rest = {name: getattr(stamper, name) for name in ("name", "early", "early_taken")}
    return {"keeper": of_keeper(stamper.keeper), "tracks": tracks, "rest": rest}


def to_stamper(saved: Plain) -> Stamper:
    stamper = Stamper(to_keeper(saved["keeper"]), **saved["rest"])
    return (
        stamper.on(to_track(saved["tracks"][0], stamper.calendar)) if saved["tracks"] else stamper
    )

"""Time columns of every type, to and from instants.

An instant is an int64: microseconds since 1970, in UTC if the column has a zone. An integer step is
its own instant.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timezone
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]

HOUR = 3600 * 10**6
DAY = 24 * HOUR
YEAR = 365.25 * DAY

_OFFSET = r"(:\d\d(?:\.\d+)?)\s*(?:Z|[+-]\d\d(?::?\d\d)?)$"


@dataclass(frozen=True)
class StampType:
    """What a time column holds, so that results can hold the same. Text comes back parsed."""

    kind: Literal["integer", "datetime", "date", "period", "duration"] = "datetime"
    #: The resolution of datetimes and durations, or the frequency of periods.
    unit: str = "us"
    zone: str | None = None

    @property
    def clock(self) -> str:
        """In words, what two columns must share for their instants to be comparable."""
        if self.kind in ("integer", "duration"):
            return "integer steps" if self.kind == "integer" else "durations"
        return f"times in the zone {self.zone}" if self.zone else "times without a zone"

    def write(self, instants: Integers) -> Any:
        """A pandas Index of this type."""
        if self.kind == "integer":
            return pd.Index(instants)
        if self.kind == "duration":
            return pd.to_timedelta(instants, "us").as_unit(self.unit)
        times = to_times(instants, self.zone)
        if self.kind == "period":
            return times.to_period(self.unit)
        return pd.Index(times.date) if self.kind == "date" else times.as_unit(self.unit)

    def show(self, instant: int) -> str:
        return str(self.write(np.array([instant]))[0])


class Stamps(NamedTuple):
    instants: Integers
    type: StampType
    #: Of each from UTC, where no named zone tells them. `type.zone` is then the latest.
    offsets: Integers | None = None


def distinct(*parts: Integers) -> Integers:
    """In order. `np.unique` hashes, which is slower here, and aborts a daemon thread at exit."""
    values = np.sort(np.concatenate(parts), kind="stable")
    return np.asarray(values[np.diff(values, prepend=values[:1] - 1) != 0])


def among(values: Integers, rising: Integers) -> NDArray[np.bool_]:
    return rising.searchsorted(values, "right") > rising.searchsorted(values)


def to_times(instants: Integers, zone: str | None = None) -> Any:
    times = pd.DatetimeIndex(instants.view("datetime64[us]"))
    return times.tz_localize("UTC").tz_convert(zone) if zone else times


def to_instants(times: Any) -> Integers:
    return np.asarray(times.as_unit("us").asi8)


def read_stamps(stamps: Any, name: str, owner: Callable[[int], str]) -> Stamps:
    """Read a pandas Index without missing values. `owner(i)` names the series of stamp i."""

    def refuse(bad: Any, problem: str) -> None:
        if np.any(bad):
            first = int(np.argmax(bad))
            raise ValueError(f"{owner(first)} has {stamps.tolist()[first]!r} in {name}, {problem}")

    held = pd.api.types.infer_dtype(stamps)
    if held in ("integer", "floating"):
        numbers = stamps.to_numpy()
        is_whole = (abs(numbers) < 2**62) & (numbers.round() == numbers)
        refuse(~is_whole, "which is not a whole step; number the steps, or convert them to times")
        return Stamps(numbers.astype(np.int64), StampType("integer"))
    if held == "period":
        periods = pd.PeriodIndex(stamps)
        return Stamps(to_instants(periods.to_timestamp()), StampType("period", periods.freqstr))
    if held in ("timedelta64", "timedelta"):
        spans = pd.TimedeltaIndex(stamps)
        return Stamps(to_instants(spans), StampType("duration", spans.unit))
    if held not in ("string", "datetime64", "datetime", "date"):
        raise TypeError(
            f"{name} holds {held} values such as {stamps[0]!r}; "
            "pass times, dates, periods, ISO text or integer steps, all of one type"
        )
    if held == "datetime" and len({stamp.tzinfo for stamp in stamps}) > 1:
        stamps, held = stamps.map(lambda stamp: stamp.isoformat()), "string"
    if held == "string":
        stamps = stamps.str.strip()
        utc = pd.to_datetime(stamps, format="ISO8601", errors="coerce", utc=True)
        refuse(
            utc.isna(),
            "which is not an ISO date such as 2024-01-31 13:00; "
            "convert the stamps with pd.to_datetime(stamps, format=...)",
        )
        bare = stamps.str.replace(_OFFSET, r"\1", regex=True)
        has_offset = np.asarray(bare != stamps)
        refuse(has_offset != has_offset[0], "but only some have an offset; give all one, or none")
        wall = pd.to_datetime(bare, format="ISO8601")
        return _with_offsets(utc, wall) if has_offset[0] else _of(wall)
    times = pd.DatetimeIndex(stamps)
    if times.tz is not None and not _is_named(times.tz):
        return _with_offsets(times, times.tz_localize(None))
    return _of(times, "date" if held == "date" else "datetime")


def _of(times: Any, kind: Any = "datetime") -> Stamps:
    return Stamps(to_instants(times), StampType(kind, times.unit, times.tz and str(times.tz)))


def _with_offsets(times: Any, wall: Any) -> Stamps:
    instants = to_instants(times)
    offsets = to_instants(wall) - instants
    zone = str(timezone(pd.Timedelta(offsets[instants.argmax()], "us")))
    return Stamps(instants, StampType("datetime", times.unit, zone), offsets)


def _is_named(zone: Any) -> bool:
    return str(zone) == "UTC" or bool(getattr(zone, "key", None) or getattr(zone, "zone", None))

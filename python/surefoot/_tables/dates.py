"""Dates as people write them, and the wall clocks on which they are read."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

#: In place of a zone: each time is read on the clock that it is written in.
OWN_CLOCK = ""
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?")
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?")

_EPOCH, _UTC_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)
#: Dates outside these seconds, such as 0001-01-01 and 9999-12-31, stand for "none" or "not yet".
EARLIEST, LATEST = ((datetime(year, 1, 1) - _EPOCH).total_seconds() for year in (1000, 2262))

_TIME_OF_DAY = re.compile(rf"(?:,? +|T)({CLOCK.pattern}(?: ?(?:Z|UTC|GMT|[-+]\d\d:?\d\d))?)$")
_SEPARATOR = re.compile(r"([-/., ]+|(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d))")
_FIELDS = {"Y": r"\d{4}", "y": r"\d\d", "m": r"\d\d?", "d": r"\d\d?"} | dict.fromkeys(
    "ab", "[A-Za-z]{3,9}"
)
#: The orders of a day's fields, in the letters of strptime.
_ORDERS = (
    *("Ymd", "dmY", "mdY", "dmy", "mdy", "dbY", "bdY", "dby", "bdy", "Ybd"),
    *("Ym", "mY", "bY", "Yb", "adbY", "abdY"),
)


def formats_like(text: str) -> list[str]:
    """The strptime formats with the fields and the separators of this text's day."""
    parts = _SEPARATOR.split(_TIME_OF_DAY.sub("", text))
    fields, separators = parts[::2], [*parts[1::2], ""]
    if separators[0] in (".", "-", " ") and all(map(str.isdigit, fields)):
        widths = [*map(len, fields)]
        if len(fields) == 2 and (separators[0] != "-" or 1 in widths):
            return []  # a number, such as 2020.01
        if 1 in widths and 4 not in widths:
            return []  # a version, such as 1.2.10
    return [
        "".join(f"%{letter}{gap}" for letter, gap in zip(order, separators, strict=True))
        for order in _ORDERS
        if len(order) == len(fields)
        and all(map(re.fullmatch, map(_FIELDS.__getitem__, order), fields))
    ]


def parse_date(text: str, day_format: str = "") -> datetime | None:
    """ISO text, or a day in this format with or without a time. None for anything else."""
    if ISO_DATE.fullmatch(text) and (moment := parse_iso(text)):
        return moment
    day, *clock = _TIME_OF_DAY.split(text)[:2]
    if not (midnight := _parse_day(day, day_format) or _parse_day(day, "%Y-%m-%d")):
        return None
    return at_time(midnight, clock[0]) if clock else midnight


def parse_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        import pandas as pd
    with suppress(ValueError):
        moment: datetime = pd.to_datetime(text, format="ISO8601").to_pydatetime(warn=False)
        return moment
    return None


def at_time(day: date, clock: str) -> datetime | None:
    import pandas as pd

    clock = re.sub("Z|UTC|GMT", "+00:00", clock)  # A name may be taken for this machine's zone.
    with suppress(ValueError):
        moment = pd.Timestamp(f"2000-01-01 {clock}")  # Any year may lie beyond pandas' range.
        return datetime.combine(day, moment.timetz())
    return None


@lru_cache(4096)  # Many stamps share a day.
def _parse_day(day: str, day_format: str) -> datetime | None:
    weekday = day_format.replace("%a", "%A")
    for names in dict.fromkeys(
        (day_format, day_format.replace("%b", "%B"), weekday, weekday.replace("%b", "%B"))
    ):
        with suppress(ValueError):
            return datetime.strptime(day, names)
    return None


def wall_seconds(moment: datetime, zone: str) -> float:
    """Since 1970 began on the wall clock of `zone`. A time without a zone is on that clock."""
    if moment.tzinfo is None or zone == OWN_CLOCK:
        return (moment.replace(tzinfo=None) - _EPOCH).total_seconds()
    since = moment - _UTC_EPOCH
    if zone != "UTC" and EARLIEST <= since.total_seconds() < LATEST:
        since += (_UTC_EPOCH + since).astimezone(zone_named(zone)).utcoffset() or timedelta()
    return since.total_seconds()


def zone_name(zone: Any) -> str:
    """Of a zone from zoneinfo, pytz or dateutil, or of a fixed offset."""
    if (offset := zone.utcoffset(None)) is not None:
        return str(timezone(offset))
    file = getattr(zone, "_filename", "").rpartition("zoneinfo/")[2]
    name: str = getattr(zone, "key", None) or getattr(zone, "zone", None) or file
    try:
        zone_named(name)
    except (ValueError, LookupError):
        return OWN_CLOCK
    return name


@lru_cache
def zone_named(name: str) -> tzinfo:
    if re.fullmatch(r"UTC|(UTC)?[-+][\d:]+", name):
        return datetime.strptime(name.removeprefix("UTC") or "Z", "%z").tzinfo or UTC
    return ZoneInfo(name)

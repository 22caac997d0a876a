"""What one cell of a raw table stands for, given the form that the fit fixed for its column."""

import re
from collections.abc import Hashable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from functools import lru_cache
from math import nan
from typing import Any, NamedTuple

import numpy as np

from surefoot._elms.compiled import level_codes
from surefoot._shared.arrays import is_absent
from surefoot._tables import dates
from surefoot._tables.quantities import as_quantity

#: What people write among numbers or dates for a missing cell.
_MARKS = {"", ".", "?", "-", "--", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "missing"}
_DIGIT = re.compile(r"\d")
_ZERO_DATE = re.compile(r"0+([-/.])0+\1(00)+([ T][0:.]+)?")


class Kind(IntEnum):
    NUMBER = 0
    TIME = 1
    CATEGORY = 2


_NUMBER, _CATEGORY = Kind.NUMBER.value, Kind.CATEGORY.value


class Form(NamedTuple):
    """How a column is written. It is saved as a plain tuple, so new fields go last."""

    kind: int = _NUMBER
    #: Only plain numbers, ISO dates and marks are read, and levels count as they are spelled.
    is_literal: bool = False
    unit: str = ""
    decimal: str = "."
    thousands: str = ""
    #: Of the days among times, for strptime. ISO text is read in any case.
    day_format: str = ""
    zone: str = "UTC"
    #: Whether a number may be a time of day, such as "08:30".
    has_clocks: bool = False
    #: Levels that the fit told from others of the same `folded` text.
    spellings: tuple[str, ...] = ()

    def describe(self) -> str:
        if self.kind == Kind.TIME:
            return f"times written as {self.day_format or '%Y-%m-%d'}"
        if self.has_clocks:
            return "times of day"
        example = f"1{self.thousands}234{self.decimal}5 {self.unit}".strip()
        return f"numbers such as {example!r}"


@lru_cache(64)  # Making them anew would take longer than reading a row.
def saved_forms(saved: tuple[tuple[Any, ...], ...]) -> tuple[Form, ...]:
    return tuple(Form(int(kind), *rest) for kind, *rest in saved)


def read_cell(cell: Any, form: Form) -> float | None:
    """The number for the core, NaN for a missing cell, and None for one that does not fit."""
    kind = form.kind
    if kind == _NUMBER and type(cell) in (float, int, bool):
        return float(cell)
    if isinstance(cell, str):
        if kind == _CATEGORY:
            return _level(cell, form)
        read = _number_in(cell, form) if kind == _NUMBER else _time_in(cell, form)
        if read is None and (is_mark(cell) or (not form.is_literal and is_word(cell))):
            return nan
        return read
    if not isinstance(cell, Hashable):
        return None
    if is_absent(cell) or cell != cell:
        return nan
    if kind == _CATEGORY:
        return _level(level_text(cell), form)
    if kind == _NUMBER:
        return number_of(cell)
    if moment := moment_of(cell):
        return _seconds(moment, form)
    return nan if isinstance(cell, np.datetime64) else None  # It lies beyond the year 9999.


def is_mark(text: str) -> bool:
    return text.strip().lower() in _MARKS


def is_word(text: str) -> bool:
    """Whether the text has no digits that mean anything."""
    return not _DIGIT.search(text) or text.strip() == "#DIV/0!" or bool(_ZERO_DATE.fullmatch(text))


def text_of(value: object) -> str:
    """A chunk of a text column may have been read as numbers, and 3.0 must then be "3"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def level_text(cell: object) -> str:
    """The same for a time or a duration, whichever library holds it."""
    if isinstance(cell, np.datetime64) or type(cell).__name__ == "Period":
        return str(moment_of(cell))
    return text_of(number_of(cell) if isinstance(cell, timedelta | np.timedelta64) else cell)


def folded(text: str) -> str:
    """What the spellings of a level share. A code loses its zeros when it is read as a number."""
    text = text.strip().lower()
    return text.lstrip("0") or "0" if text.isdigit() else text


def number_of(cell: Any) -> float | None:
    """Of a cell that is not text. Durations and times of day are in seconds."""
    if isinstance(cell, time):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    if isinstance(cell, np.datetime64 | complex):
        return None
    try:
        return float(cell)
    except (TypeError, ValueError):
        return None


def moment_of(cell: Any) -> datetime | None:
    """Of a cell that is not text."""
    if isinstance(cell, np.datetime64):
        cell = cell.astype("M8[us]").item()
    elif type(cell).__name__ == "Period":
        cell = cell.to_timestamp()
    if isinstance(cell, datetime):
        return cell.to_pydatetime(warn=False) if hasattr(cell, "to_pydatetime") else cell
    return datetime.combine(cell, time()) if isinstance(cell, date) else None


def _level(text: str, form: Form) -> float:
    spellings = form.spellings
    if not form.is_literal and text not in spellings:
        text = text.strip() if spellings and text.strip() in spellings else folded(text)
    code: float = level_codes((text,)).item()
    return code


def _number_in(text: str, form: Form) -> float | None:
    needs_unit = form.unit == "%"  # A bare 0.05 may mean 5%.
    if form.decimal == "." and not needs_unit and "_" not in text:  # float("1_1") is 11.
        with suppress(ValueError):
            return float(text)
    if form.is_literal:
        return None
    if form.has_clocks and dates.CLOCK.fullmatch(text.strip()):
        moment = dates.at_time(date.min, text)
        return number_of(moment.time()) if moment else None
    if (quantity := as_quantity(text)) is None:
        return None
    value = quantity.value(form.decimal, form.thousands)
    is_bare = not quantity.unit and (value == 0 or not needs_unit)
    return value if is_bare or quantity.unit == form.unit else None


def _time_in(text: str, form: Form) -> float | None:
    if form.is_literal:
        moment = dates.parse_iso(text) if dates.ISO_DATE.fullmatch(text) else None
    else:
        moment = dates.parse_date(text.strip(), form.day_format)
    return _seconds(moment, form) if moment else None


def _seconds(moment: datetime, form: Form) -> float:
    seconds = dates.wall_seconds(moment, form.zone)
    return seconds if form.is_literal or dates.EARLIEST <= seconds < dates.LATEST else nan

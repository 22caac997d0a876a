"""The form of each column, as its cells settle it."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import reduce
from math import isfinite
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from surefoot._shared.arrays import Data
from surefoot._tables import dates
from surefoot._tables.cells import (
    Form,
    Kind,
    folded,
    is_mark,
    is_word,
    level_text,
    moment_of,
    number_of,
    read_cell,
    text_of,
)
from surefoot._tables.columns import Column, blocks
from surefoot._tables.quantities import NOTATIONS, Quantity, as_quantity, is_currency

#: A form is settled on this many distinct cells at most. All others must then fit it.
_SAMPLE = 5000
#: With this share of numbers or dates among the distinct cells with digits, the rest are mistakes.
#: With fewer, the column holds labels.
_MOSTLY = 0.8
#: Words are missing cells only beside this many times more distinct numbers or dates.
_VALUES_PER_WORD = 2
#: Up to this many recurring cells with digits are levels, unless one form reads them all.
_FEW_LEVELS = 20
#: Beside several recurring words, as in the sizes S, M, L and 28 to 49, there may be more.
_SEVERAL_WORDS, _SOME_LEVELS = 3, 100
#: A cell in this many rows recurs. A form holds no rarer one, since it is saved.
_RECURS = 3
#: Whole numbers beside this many distinct ids, such as "C5363", are ids too.
_SOME_IDS = 3
#: With more levels than this that differ only in spelling, spelling counts in the whole column.
_MOST_SPELLINGS = 100
#: Longer whole numbers are ids, which a float would run together.
_EXACT_DIGITS = 15
#: Dates in other years are more likely codes, such as "1234-05".
_USUAL_YEARS = range(1700, 2200)

_ID = re.compile(r"(?=.*[^\W\d])[\w/. -]+|\d+([-/_]\d+)+")
_ID_SUFFIX = re.compile(r"\d+([^\W\d]|st|nd|rd|th)")


class Survey(NamedTuple):
    """What some rows show of one column."""

    name: Any
    is_declared: bool  # as a category, by its type
    zones: frozenset[str | None]  # of cells that are times by their type; None for no zone
    has_numbers: bool  # by their type
    texts: Counter[str]  # the rows of each, for a sample of the distinct ones


def survey(X: Data) -> list[Survey]:
    return reduce(merge_surveys, ([*map(_survey, columns)] for _, columns in blocks(X)))


def merge_surveys(first: list[Survey], second: list[Survey]) -> list[Survey]:
    return [
        Survey(
            a.name,
            a.is_declared or b.is_declared,
            a.zones | b.zones,
            a.has_numbers or b.has_numbers,
            _sample(a.texts + b.texts),
        )
        for a, b in zip(first, second, strict=True)
    ]


def settle(found: Survey, argument: str = "X") -> Form:
    """Cells that do not fit the form are left for reading to name."""
    if found.is_declared:
        return _category(found)
    present = [text for text in sorted(found.texts) if not is_mark(text)]
    values = [text.strip() for text in present if not is_word(text)]
    words = len(present) - len(values)
    if not present and not found.zones:
        return Form(is_literal=not found.has_numbers)  # Words in an empty column may be levels.
    if not values and (found.zones or found.has_numbers):
        if words > _FEW_LEVELS or (found.zones and found.has_numbers):
            return _category(found)
        return _time([], "", found) if found.zones else Form()
    if len(values) < _VALUES_PER_WORD * words and not found.zones:
        return _category(found)
    word_levels = sum(is_word(text) and found.texts[text] >= _RECURS for text in present)
    few = _SOME_LEVELS if word_levels >= _SEVERAL_WORDS else _FEW_LEVELS
    are_levels = len(values) <= few and _RECURS * len(values) <= sum(
        found.texts[text] for text in present if not is_word(text)
    )
    where = f"column {found.name!r} of {argument}"
    form = _as_times(values, found, where) or _as_numbers(values, where, are_levels)
    if form is None:
        return _category(found)
    is_mixed = (word_levels and form.kind == Kind.NUMBER) or _misfits(values, form)
    return _category(found) if are_levels and is_mixed else form


def _survey(column: Column) -> Survey:
    texts: Counter[str] = Counter()
    zones: set[str | None] = set()
    has_numbers = column.holds_numbers
    if column.holds_times:
        zones.add(_zone_of(column.cells.dt.tz))
    elif not has_numbers:
        places, values = column.distinct()
        counts = np.bincount(places[places >= 0], minlength=len(values)).tolist()
        clocks = {}  # by identity, since not every zone has a hash
        for value, count in zip(values, counts, strict=True):
            if isinstance(value, str) or column.is_declared:
                texts[level_text(value)] += count
            elif moment := moment_of(value):
                clocks[id(moment.tzinfo)] = moment.tzinfo
            elif (number := number_of(value)) is not None:
                has_numbers = True
                texts[text_of(number if isfinite(number) else 0)] += count
            else:
                texts[level_text(value)] += count
        zones.update(map(_zone_of, clocks.values()))
    return Survey(column.name, column.is_declared, frozenset(zones), has_numbers, _sample(texts))


def _sample(texts: Counter[str]) -> Counter[str]:
    """Those of the lowest hashes, so that any chunks give the same sample and its true counts."""
    if len(texts) <= _SAMPLE:
        return texts
    kept = heapq.nsmallest(
        _SAMPLE, texts, key=lambda text: (crc32(folded(text).encode(errors="replace")), text)
    )
    return Counter({text: texts[text] for text in kept})


def _category(found: Survey) -> Form:
    alike = defaultdict(list)
    for text, rows in found.texts.items():
        if rows >= _RECURS:
            alike[folded(text)].append(text)
    apart = sorted(text for texts in alike.values() if len(texts) > 1 for text in texts)
    if len(apart) > _MOST_SPELLINGS or (apart and len(found.texts) == _SAMPLE):
        return Form(Kind.CATEGORY.value, is_literal=True)
    return Form(Kind.CATEGORY.value, spellings=tuple(apart))


def _misfits(texts: Iterable[str], form: Form) -> list[str]:
    return [text for text in texts if read_cell(text, form) is None]


def _zone_of(zone: Any) -> str | None:
    return None if zone is None else dates.zone_name(zone)


def _time(moments: list[Any], day_format: str, found: Survey) -> Form:
    offsets = {moment.tzinfo for moment in moments if moment}
    zones = {zone for zone in (*found.zones, *map(_zone_of, offsets)) if zone is not None}
    zone = dates.OWN_CLOCK if len(zones) > 1 else min(zones, default="UTC")
    return Form(Kind.TIME.value, day_format=day_format, zone=zone)


def _as_times(texts: list[str], found: Survey, where: str) -> Form | None:
    spread = texts[:: len(texts) // 50 + 1]
    formats = dict.fromkeys(each for text in spread for each in dates.formats_like(text))
    if not formats and not found.zones:
        return None
    readings = {each: [dates.parse_date(text, each) for text in texts] for each in ["", *formats]}
    if not found.zones and _MOSTLY * len(texts) > sum(
        any(moment and (moment.year in _USUAL_YEARS or moment.year == 9999) for moment in moments)
        or (text.startswith(("19", "20")) and bool(dates.ISO_DATE.fullmatch(text)))
        for text, *moments in zip(texts, *readings.values(), strict=True)
    ):
        return None
    best = min(readings, key=lambda each: readings[each].count(None))
    other = best.translate(str.maketrans("dm", "md"))
    if other != best and other in readings and None not in readings[other]:
        pairs = zip(texts, readings[best], readings[other], strict=True)
        example = next((text for text, first, second in pairs if first != second), texts[0])
        raise ValueError(
            f"{where} holds dates such as {example!r}, and none shows whether "
            f"they are {best} or {other}; convert it with pandas.to_datetime(column, format=...)"
        )
    return _time(readings[best], best, found)


def _as_numbers(texts: list[str], where: str, are_levels: bool) -> Form | None:
    if all(map(dates.CLOCK.fullmatch, texts)):
        return None if _misfits(texts, Form(has_clocks=True)) else Form(has_clocks=True)
    if any(text.isdigit() and len(text) > 1 and text[0] == "0" for text in texts) and not any(
        "." in text or "," in text for text in texts
    ):
        return None  # codes with leading zeros
    if all(map(str.isdigit, texts)) and max(map(len, texts)) > _EXACT_DIGITS:
        return None
    parts = {text: as_quantity(text) for text in texts if not _ID_SUFFIX.fullmatch(text)}
    numbers = [
        each
        for each in parts.values()
        if each and any(pattern.fullmatch(each.digits) for pattern in NOTATIONS.values())
    ]
    if not numbers:
        return None
    units = Counter(each.unit for each in numbers)
    unit = max(units, key=units.__getitem__)
    are_measured = is_currency(unit) or 2 * sum(e.digits.isdigit() for e in numbers) < len(numbers)
    alike = len(numbers) if are_measured else units[unit] + (units[""] if unit else 0)
    if alike < _MOSTLY * len(texts):
        return None
    if (notation := _notation(numbers, unit)) is None:
        if are_levels:
            return None
        example = next(text for text in texts if "," in text or "." in text)
        raise ValueError(
            f"{where} holds numbers such as {example!r}, and none shows whether that "
            "is a decimal or a thousands separator; convert it to numbers, for example with "
            "pandas.read_csv(..., decimal=..., thousands=...)"
        )
    form = Form(unit=unit, decimal=notation[0], thousands=notation[1])
    ids = [text for text in _misfits(texts, form) if _ID.fullmatch(text)]
    return None if not are_measured and len(ids) >= _SOME_IDS else form


def _notation(numbers: list[Quantity], unit: str) -> tuple[str, str] | None:
    """The separators that fit the most cells, or None if the cells leave them open."""
    digits = [each.digits for each in numbers]
    fits = {key: sum(map(bool, map(each.fullmatch, digits))) for key, each in NOTATIONS.items()}
    best = max(fits, key=fits.__getitem__)
    if best == (".", ",") and fits[",", ""] == len(digits):
        # All are like 1,200. Money has no three decimals, nor would 950 then be written without.
        is_settled = is_currency(unit) or any(each.isdigit() and each != "0" for each in digits)
        return best if is_settled else None
    if best == (".", "") and unit in ("€", "EUR"):  # They are written either way.
        return None if fits[",", "."] == len(digits) > sum(map(str.isdigit, digits)) else best
    return (".", ",") if best == (".", "") and is_currency(unit) else best

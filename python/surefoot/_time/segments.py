"""Arrays that hold one series after another. `series` numbers each entry's, and never falls."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arrays import Floats
from surefoot._time.stamps import Integers, among

Mask: TypeAlias = NDArray[np.bool_]
#: Each entry's series and its whole number.
Pairs: TypeAlias = tuple[Integers, Integers]


def sort_keys(*parts: Pairs) -> list[Integers]:
    """For each part, numbers that compare as its pairs do."""
    filled = [part for part in parts if part[0].size]
    count = max((int(series.max()) + 1 for series, _ in filled), default=1)
    if count == 1:
        return [values for _, values in parts]
    low = min(int(values.min()) for _, values in filled)
    span = max(int(values.max()) for _, values in filled) - low + 1
    if count * span < 2**62:
        return [series * span + (values - low) for series, values in parts]
    known = np.sort(np.concatenate([values for _, values in filled]))
    return [series * len(known) + known.searchsorted(values) for series, values in parts]


def places_among(wanted: Pairs, rising: Pairs) -> Integers:
    """The first place of each wanted pair, or -1."""
    keys, known = sort_keys(wanted, rising)
    places = known.searchsorted(keys)
    return np.where(
        np.append(known, 0)[places] == keys, np.where(places < len(known), places, -1), -1
    )


def is_among(wanted: Pairs, rising: Pairs) -> Mask:
    return among(*sort_keys(wanted, rising))


def order_of(pairs: Pairs) -> Integers:
    """That which sorts them. Equal ones keep theirs."""
    return np.argsort(sort_keys(pairs)[0], kind="stable")


def union(*parts: Pairs) -> Pairs:
    """In order, and each once."""
    series, values = (np.concatenate(column) for column in zip(*parts, strict=True))
    order = order_of((series, values))
    order = order[is_new(series[order], values[order])]
    return series[order], values[order]


def is_new(*columns: NDArray[Any]) -> Mask:
    """Whether an entry differs from the one before in any of these columns."""
    found = np.ones(len(columns[0]), bool)
    found[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return found


def is_last(*columns: NDArray[Any]) -> Mask:
    return np.roll(is_new(*columns), -1)


def firsts(series: Integers, values: NDArray[Any], otherwise: NDArray[Any]) -> NDArray[Any]:
    """Each series' first value. `otherwise` has one for every series."""
    found, is_first = otherwise.copy(), is_new(series)
    found[series[is_first]] = values[is_first]
    return found


def lasts(series: Integers, values: NDArray[Any], otherwise: NDArray[Any]) -> NDArray[Any]:
    return firsts(series[::-1], values[::-1], otherwise)


def edges(series: Integers, count: int) -> Integers:
    """Series i has the entries from ``edges[i]`` up to ``edges[i + 1]``."""
    return series.searchsorted(np.arange(count + 1))


def from_end(series: Integers) -> Integers:
    """How many entries of its series follow each."""
    return np.asarray(series.searchsorted(series, "right") - 1 - np.arange(len(series)))


def ranges(starts: Integers, stops: Integers) -> Pairs:
    """For each series, the numbers from its start up to its stop."""
    counts = np.maximum(stops - starts, 0)
    series = np.repeat(np.arange(len(counts)), counts)
    return series, np.arange(len(series)) + (starts - counts.cumsum() + counts)[series]


def gaps(pairs: Pairs) -> Pairs:
    """From each value to the next of its series."""
    series, values = pairs
    is_within = series[1:] == series[:-1]
    return series[1:][is_within], np.diff(values)[is_within]


def middles(series: Integers, values: NDArray[Any], count: int) -> tuple[Floats, Floats]:
    """Each series' lower and upper median; NaN if it has no entries."""
    bounds = edges(series, count)
    ordered = np.append(values[np.lexsort((values, series))], np.nan)
    total, is_empty = bounds[:-1] + bounds[1:], bounds[:-1] == bounds[1:]
    lower, upper = (ordered[np.where(is_empty, -1, (total - less) // 2)] for less in (1, 0))
    return lower, upper


def medians(series: Integers, values: NDArray[Any], count: int) -> Floats:
    lower, upper = middles(series, values, count)
    return (lower + upper) / 2


def means(series: Integers, values: NDArray[Any], count: int) -> Floats:
    """0 for a series without entries."""
    rows = np.maximum(np.bincount(series, minlength=count), 1)
    return np.asarray(np.bincount(series, values, count) / rows)

"""Opening hours: the phases of the calendar at which each series has had rows of late."""

from dataclasses import dataclass
from functools import cache, cached_property
from math import comb
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from surefoot._shared.arrays import Floats
from surefoot._time.segments import Mask, Pairs
from surefoot._time.stamps import Integers

_CYCLES, _LEAST_TICKS = 8, 64  # That it remembers.
#: A phase is closed if it had a row in at most this share of the cycles, and rows absent at random
#: would leave one so empty with less than this chance. That takes two nights, or two Sundays.
_CLOSED_SHARE, _CHANCE = 0.25, 1e-3
_DOUBT = 0.1  # Added to the absent rows, so that a short record without any proves nothing.


@dataclass(frozen=True)
class OpeningHours:
    cycles: tuple[int, ...]
    #: (series, bytes) A bit for each age from 0: whether the tick `last` less that age had a row.
    bits: NDArray[np.uint8]
    #: (series)
    last: Integers

    @classmethod
    def blank(cls, cycles: tuple[int, ...], last: Integers) -> Self:
        width = max(_CYCLES * max(cycles, default=1), _LEAST_TICKS)
        return cls(cycles, np.zeros((len(last), width // 8), np.uint8), last)

    def take(self, series: Integers) -> Self:
        return type(self)(self.cycles, self.bits[series], self.last[series])

    def after(self, present: Pairs, last: Integers) -> Self:
        """With rows at these ticks, once each series has passed its tick in `last`."""
        last, width = np.maximum(last, self.last), 8 * self.bits.shape[1]
        series, ages = present[0], last[present[0]] - present[1]
        is_changed = last > self.last
        is_changed[series] = True
        changed, bits = np.flatnonzero(is_changed), self.bits.copy()
        padded = np.pad(self.bits[changed], [(0, 0), (width // 8, 0)])
        starts = width - np.minimum(last - self.last, width)[changed]
        had_row = sliding_window_view(_unpacked(padded), width, 1)[np.arange(len(changed)), starts]
        is_near = (ages >= 0) & (ages < width)
        had_row[(is_changed.cumsum() - 1)[series[is_near]], ages[is_near]] = True
        bits[changed] = np.packbits(had_row, axis=1)
        return type(self)(self.cycles, bits, last)

    def ticks(self, series: Integers) -> Pairs:
        """Those of these series that had a row."""
        rows, ages = np.nonzero(_unpacked(self.bits[series])[:, ::-1])
        return series[rows], self.last[series[rows]] + ages + 1 - 8 * self.bits.shape[1]

    def had_row(self, series: Integers, ticks: Integers) -> Mask:
        ages = self.last[series] - ticks
        near = ages.clip(0, 8 * self.bits.shape[1] - 1)
        return np.asarray((ages == near) & (self.bits[series, near // 8] >> (7 - near % 8) & 1 > 0))

    def is_open(self, series: Integers, ticks: Integers) -> Mask:
        rows, table = self._open
        return np.asarray(table[rows[series], (self.last[series] - ticks) % table.shape[1]])

    def open_until(self, series: Integers, ticks: Integers) -> Integers:
        """A count that rises by one at each open tick."""
        rows, table = self._open
        totals = table[:, ::-1].cumsum(axis=1)
        cycles, phases = np.divmod(ticks - self.last[series] - 1, table.shape[1])
        return np.asarray(cycles * totals[rows[series], -1] + totals[rows[series], phases])

    def has_open_steps(self, count: int) -> Mask:
        """Whether a cycle has closed phases, and so many open ones."""
        found = np.zeros(len(self.last), bool)
        series, had_row = self._with_gaps()
        for cycle in () if count in self.cycles else self.cycles:
            found[series] |= _open_phases(had_row, cycle).sum(axis=1) == count
        return found

    def _with_gaps(self) -> tuple[Integers, Mask]:
        """The series that lack a row since their first, and their ticks by age."""
        had_row = _unpacked(self.bits)
        series = np.flatnonzero((had_row[:, 1:] > had_row[:, :-1]).any(axis=1))
        return series, had_row[series]

    @cached_property
    def _open(self) -> tuple[Integers, Mask]:
        """Each series' row in a table of phases by age. The first is for those that never close."""
        series, had_row = self._with_gaps()
        rows, longest = np.zeros(len(self.last), np.int64), max(self.cycles, default=1)
        rows[series] = 1 + np.arange(len(series))
        table = np.ones((1 + len(series), longest), bool)
        for cycle in self.cycles if series.size else ():
            table[1:] &= np.tile(_open_phases(had_row, cycle), longest // cycle)
        return rows, table


def _unpacked(bits: NDArray[np.uint8]) -> Mask:
    return np.unpackbits(bits, axis=1).view(bool)


def _open_phases(had_row: Mask, cycle: int) -> Mask:
    """(series, cycle) by age, from (series, ages)."""
    had_row = np.pad(had_row, [(0, 0), (0, -had_row.shape[1] % cycle)])
    shape = len(had_row), had_row.shape[1] // cycle, cycle
    counts = np.logical_or.accumulate(had_row[:, ::-1], axis=1)[:, ::-1].reshape(shape)
    had_row = had_row.reshape(shape)
    rows, passes = had_row.sum(axis=1), (counts & had_row.any(axis=2, keepdims=True)).sum(axis=1)
    is_open = rows > _CLOSED_SHARE * passes
    absent = 1 - (rows * is_open).sum(axis=1) / ((passes * is_open).sum(axis=1) + _DOUBT)
    ways = _binomials()[passes.max(axis=1), (rows * ~is_open).max(axis=1)]
    chances = cycle * ways[:, None] * absent[:, None] ** (passes - rows)
    return np.asarray(is_open | (chances >= _CHANCE))


@cache
def _binomials() -> Floats:
    counts = range(_LEAST_TICKS + 1)  # No cycle passes more often.
    return np.array([[comb(n, k) for k in counts] for n in counts], float)

"""Opening hours: the phases of the calendar at which a series has had rows of late."""

from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np

from surefoot._time.stamps import Integers
from surefoot._time.table import Mask

_CYCLES, _LEAST_TICKS = 8, 64  # That it remembers.
#: A phase is closed if it had a row in at most this share of the cycles, and rows absent at random
#: would leave one so empty with less than this chance. That takes two nights, or two Sundays.
_CLOSED_SHARE, _CHANCE = 0.25, 1e-3
_DOUBT = 0.1  # Added to the absent rows, so that a short record without any proves nothing.


@dataclass(frozen=True)
class OpeningHours:
    cycles: tuple[int, ...]
    #: Whether each of the last ticks had a row, up to `last`. It starts with one that had.
    present: Mask
    last: int

    def after(self, ticks: Integers, last: int) -> Self:
        """With rows at `ticks`, once the series has passed the tick `last`."""
        present = np.zeros(max(_CYCLES * max(self.cycles, default=1), _LEAST_TICKS), bool)
        last = max(last, self.last)
        ages = last - np.r_[self.ticks(), ticks]
        present[ages[(ages >= 0) & (ages < len(present))]] = True
        return type(self)(self.cycles, np.trim_zeros(present[::-1], "f"), last)

    def ticks(self) -> Integers:
        """Those that had a row."""
        return np.flatnonzero(self.present) + (self.last + 1 - len(self.present))

    def is_open(self, ticks: Integers) -> Mask:
        is_open = np.ones(len(ticks), bool)
        for cycle in () if self.present.all() else self.cycles:
            is_open &= self._open_phases(cycle)[(ticks - self.last - 1) % cycle]
        return is_open

    def open_steps(self) -> list[int]:
        """How many each cycle has."""
        return [int(self._open_phases(cycle).sum()) for cycle in self.cycles]

    def _open_phases(self, cycle: int) -> Mask:
        """From the phase of the next tick on."""
        padding = -len(self.present) % cycle
        has_row = np.r_[np.zeros(padding, bool), self.present].reshape(-1, cycle)
        counts = np.r_[np.zeros(padding, bool), np.ones_like(self.present)].reshape(-1, cycle)
        rows, passes = has_row.sum(axis=0), counts[has_row.any(axis=1)].sum(axis=0)
        is_open = rows > _CLOSED_SHARE * passes
        absent = 1 - rows[is_open].sum() / (passes[is_open].sum() + _DOUBT)
        ways = comb(int(passes.max()), int(rows[~is_open].max(initial=0)))
        return np.asarray(is_open | (cycle * ways * absent ** (passes - rows) >= _CHANCE))

"""Stamped rows of one series or of many, before and after they are put on a calendar."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arrays import Floats
from surefoot._time.stamps import Integers, Stamps, StampType, among

#: Text or an integer, or None for a series that has no id.
Id: TypeAlias = Any
Mask: TypeAlias = NDArray[np.bool_]


def name_of(key: Id) -> str:
    return "the series" if key is None else f"series {key!r}"


class Table(NamedTuple):
    """Rows sorted by id and time. Rows with one stamp keep their order."""

    type: StampType
    ids: Sequence[Id]
    #: The distinct stamps in order, and their offsets if they came with any.
    instants: Integers
    offsets: Integers | None
    #: Each row's place in `ids`, in `instants` and among the rows as they came.
    series: Integers
    stamp: Integers
    order: Integers
    #: (rows, columns)
    values: Floats
    #: The frequency that an index states.
    freq: str | int | None = None
    #: The places among the inputs of those whose numbers stand for levels.
    categories: tuple[int, ...] = ()

    @classmethod
    def of(cls, ids: Sequence[Id], series: Integers, stamps: Stamps, codes: Integers) -> Self:
        """Row i has ``ids[series[i]]`` and the stamp at ``codes[i]``. It has no columns yet."""
        instants, firsts, ranks = np.unique(stamps.instants, True, True)
        offsets = None if stamps.offsets is None else stamps.offsets[firsts]
        if offsets is not None and (differs := offsets[ranks] != stamps.offsets).any():
            raise ValueError(
                f"{stamps.type.show(stamps.instants[differs][0])} comes with two offsets from UTC; "
                "convert the stamps to one zone, or give each zone its own model"
            )
        order = np.argsort(series * len(instants) + ranks[codes], kind="stable")
        stamp, values = ranks[codes][order], np.empty((len(order), 0))
        return cls(stamps.type, ids, instants, offsets, series[order], stamp, order, values)

    def holding(self, *columns: Floats) -> Self:
        """With these columns, whose rows are as they came."""
        return self._replace(values=np.column_stack(columns)[self.order].astype(np.float64))

    def slices(self) -> dict[Id, slice]:
        edges = np.searchsorted(self.series, np.arange(len(self.ids) + 1))
        return dict(zip(self.ids, map(slice, edges[:-1], edges[1:]), strict=True))

    def gaps(self, times: Integers) -> Integers:
        """From each row to its series' next, given a number for each row."""
        return np.asarray(np.diff(times)[np.diff(self.series) == 0])

    def describe(self, row: int) -> tuple[str, str]:
        """A row's series and stamp, for a message."""
        return name_of(self.ids[self.series[row]]), self.type.show(self.instants[self.stamp[row]])


class Rows(NamedTuple):
    """Some rows of one series, in order of time."""

    positions: Integers
    #: (rows, columns)
    values: Floats
    instants: Integers

    @classmethod
    def none(cls, columns: int) -> Self:
        return cls(np.empty(0, np.int64), np.empty((0, columns)), np.empty(0, np.int64))

    def take(self, rows: slice | Mask | Integers) -> Self:
        return type(self)(self.positions[rows], self.values[rows], self.instants[rows])

    def between(self, first: int, last: int) -> Self:
        """Both ends count."""
        return self.take(slice(*np.searchsorted(self.positions, [first, last + 1])))

    def has(self, positions: Integers) -> Mask:
        return among(positions, self.positions)

    def at(self, positions: Integers) -> Floats:
        """The values at these positions, with NaN where there is no row."""
        found = self.has(positions)
        values = np.full((len(positions), self.values.shape[1]), np.nan)
        values[found] = self.values[self.positions.searchsorted(positions[found])]
        return values

    def then(self, other: Self) -> Self:
        return type(self)(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def joined(self, other: Self) -> Self:
        if not len(other.positions):
            return self
        both = other.then(self)
        return both.take(np.argsort(both.instants, kind="stable"))

    def merged(self, how: Sequence[str]) -> Self:
        """One row a step: each column's "sum", "mean" or "last", NaN aside."""
        starts = np.flatnonzero(np.diff(self.positions, prepend=self.positions[:1] - 1))
        if len(starts) == len(self.positions):
            return self
        is_there, columns = ~np.isnan(self.values), np.arange(len(how))
        counts = np.add.reduceat(is_there.astype(np.int64), starts)
        sums = np.add.reduceat(np.where(is_there, self.values, 0), starts)
        lasts = np.maximum.reduceat(is_there * np.arange(len(is_there))[:, None], starts)
        found = np.where(np.array(how) == "mean", sums / np.maximum(counts, 1), sums)
        found = np.where(np.array(how) == "last", self.values[lasts, columns], found)
        return self.take(starts)._replace(values=np.where(counts > 0, found, np.nan))

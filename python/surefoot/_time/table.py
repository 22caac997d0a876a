"""Stamped rows of one series or of many, before and after they are put on a calendar."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from surefoot._shared.arrays import Floats
from surefoot._time import segments
from surefoot._time.segments import Mask, Pairs
from surefoot._time.stamps import Integers, Stamps, StampType

#: Text or an integer, a tuple of those, or None for a series that has no id.
Id: TypeAlias = Any


def name_of(key: Id) -> str:
    return "the series" if key is None else f"series {key!r}"


class Table(NamedTuple):
    """Rows sorted by id and time. Rows with one stamp keep their order."""

    type: StampType
    ids: list[Id]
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
    def of(cls, ids: list[Id], series: Integers, stamps: Stamps, codes: Integers) -> Self:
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
    """Rows on a calendar, by series and then in order of time."""

    series: Integers
    positions: Integers
    #: (rows, columns)
    values: Floats
    instants: Integers

    @classmethod
    def none(cls, columns: int) -> Self:
        nothing = np.empty(0, np.int64)
        return cls(nothing, nothing, np.empty((0, columns)), nothing)

    @property
    def pairs(self) -> Pairs:
        return self.series, self.positions

    @property
    def stamps(self) -> Pairs:
        return self.series, self.instants

    def take(self, rows: slice | Mask | Integers) -> Self:
        if not isinstance(rows, slice) and rows.dtype == bool and rows.all():
            return self
        return type(self)(
            self.series[rows], self.positions[rows], self.values[rows], self.instants[rows]
        )

    def has(self, series: Integers, positions: Integers) -> Mask:
        return segments.is_among((series, positions), self.pairs)

    def at(self, series: Integers, positions: Integers) -> Floats:
        """The values at these steps, with NaN where there is no row."""
        blank = np.full((1, self.values.shape[1]), np.nan)
        return np.concatenate([self.values, blank])[
            segments.places_among((series, positions), self.pairs)
        ]

    def then(self, other: Self) -> Self:
        return type(self)(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def joined(self, other: Self) -> Self:
        """Of two with one stamp, the other's comes first."""
        if not len(other.positions):
            return self
        both = other.then(self)
        return both.take(segments.order_of(both.stamps))

    def merged(self, how: Sequence[str]) -> Self:
        """One row a step: each column's "sum", "mean" or "last", NaN aside."""
        starts = np.flatnonzero(segments.is_new(*self.pairs))
        if len(starts) == len(self.positions):
            return self
        is_there, columns = ~np.isnan(self.values), np.arange(len(how))
        counts = np.add.reduceat(is_there.astype(np.int64), starts)
        sums = np.add.reduceat(np.where(is_there, self.values, 0), starts)
        lasts = np.maximum.reduceat(is_there * np.arange(len(is_there))[:, None], starts)
        found = np.where(np.array(how) == "mean", sums / np.maximum(counts, 1), sums)
        found = np.where(np.array(how) == "last", self.values[lasts, columns], found)
        return self.take(starts)._replace(values=np.where(counts > 0, found, np.nan))

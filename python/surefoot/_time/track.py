"""Where each series stands on the calendar, and the rows that it holds back or may yet merge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surefoot._shared.arrays import Floats
from surefoot._time import segments
from surefoot._time.calendar import Calendar
from surefoot._time.opening import OpeningHours
from surefoot._time.segments import Mask, Pairs
from surefoot._time.stamps import Integers, StampType
from surefoot._time.table import Id, Rows, name_of

#: Before every position.
EARLIEST = -(2**62)
#: The fields that are a number for each series.
NUMBERS = ("shift", "first", "last", "base", "whole_from")


@dataclass(frozen=True)
class Tracks:
    """Each array has an entry for each series."""

    shift: Integers
    #: The first and the last position that the model has taken; `last` is less until it has any.
    first: Integers
    last: Integers
    #: The tick of the model's position 0.
    base: Integers
    #: From this position on, a step that was merged from several rows has them all in `held`.
    whole_from: Integers
    hours: OpeningHours
    #: Rows that the models have not been given, and recent ones that their steps do not tell.
    held: Rows

    @classmethod
    def before(
        cls, positions: Integers, calendar: Calendar, shift: Integers, width: int, taken: int = 0
    ) -> Self:
        """For models whose next rows are at `positions`, and which have taken so many."""
        ticks = calendar.ticks(positions - 1)
        numbers = shift, positions - taken, positions - 1, ticks + 1 - taken
        hours = OpeningHours.blank(calendar.cycles, ticks)
        return cls(*numbers, np.full(len(positions), EARLIEST), hours, Rows.none(width))

    def __len__(self) -> int:
        return len(self.last)

    @property
    def has_begun(self) -> Mask:
        return self.first <= self.last

    def take(self, series: Integers) -> Self:
        """These series, numbered afresh."""
        edges = segments.edges(self.held.series, len(self))
        numbers, rows = segments.ranges(edges[series], edges[series + 1])
        held = self.held.take(rows)._replace(series=numbers)
        arrays = {name: getattr(self, name)[series] for name in NUMBERS}
        return type(self)(**arrays, hours=self.hours.take(series), held=held)

    def then(self, other: Self) -> Self:
        arrays = {name: np.r_[getattr(self, name), getattr(other, name)] for name in NUMBERS}
        bits = np.concatenate([self.hours.bits, other.hours.bits])
        hours = replace(self.hours, bits=bits, last=np.r_[self.hours.last, other.hours.last])
        held = self.held.then(other.held._replace(series=other.held.series + len(self)))
        return type(self)(**arrays, hours=hours, held=held)

    def caught_up(self, calendar: Calendar, taken: int) -> Self:
        """Of one series, with the rows that its model has taken without the calendar."""
        ticks = np.arange(self.hours.last[0] + 1, self.base[0] + taken)
        if not ticks.size:
            return self
        hours = self.hours.after((0 * ticks, ticks), ticks[-1:])
        return replace(self, last=calendar.of_ticks(ticks[-1:]), hours=hours)

    def upcoming(
        self, calendar: Calendar, count: int, start: Integers | None = None, way: int = 1
    ) -> Integers:
        """(series, count) The first open positions from `start` on, by default the next step."""
        start, length = self.last + 1 if start is None else start, count
        found, series = np.empty((len(self), count), np.int64), np.arange(len(self))
        while series.size:
            positions = start[series, None] + way * np.arange(length)
            ticks = calendar.ticks(positions.ravel()).reshape(positions.shape)
            is_open = self.hours.is_open(series[:, None], ticks)
            ranks = is_open.cumsum(axis=1)
            has_enough = ranks[:, -1] >= count
            is_taken = is_open & (ranks <= count) & has_enough[:, None]
            found[series[has_enough]] = positions[is_taken].reshape(-1, count)
            series, length = series[~has_enough], 4 * length
        return found

    def check_width(self, values: Floats) -> None:
        if (given := values.shape[1] - 1) != (known := self.held.values.shape[1] - 1):
            raise ValueError(
                f"the rows have {given} column(s) of inputs, but the model learned with {known}; "
                "pass those"
            )

    def future(
        self, calendar: Calendar, ids: Sequence[Id], given: Rows, wanted: Integers, show: StampType
    ) -> Floats:
        """(series × steps, inputs) From `given`, or else from rows that wait for their value."""
        steps = np.arange(len(self)).repeat(wanted.shape[1]), wanted.ravel()
        if not given.has(*steps).all():
            rows = self.held._replace(values=self.held.values[:, 1:])
            rows = rows.take(~given.has(rows.series, rows.positions))
            given = given.joined(rows.merged(["last"] * rows.values.shape[1]))
            if not (has_row := given.has(*steps)).all():
                series, step = divmod(int(has_row.argmin()), wanted.shape[1])
                ends = calendar.instants(wanted[series, [step, -1]], self.shift[series])
                stamp, last = map(show.show, ends)
                raise ValueError(
                    f"exog has no row for {name_of(ids[series])} at {stamp}; add every step up to "
                    f"{last}, with NaN to repeat an input's last value"
                    + ". If it is silent, carry it forward with start=, or retire it with del"
                    * (ids[series] is not None)
                )
        return given.at(*steps)

    def spread(self, rows: Rows, absent: str | None) -> Rows:
        """`rows`, and one for every absent step that they newly enclose."""
        series, positions = rows.pairs
        first = segments.firsts(series, positions, self.first)
        last = segments.lasts(series, positions, self.last)
        lacking = (self.first - first).clip(min=0) + (last - self.last).clip(min=0)
        if lacking.sum() == np.sum(
            (positions < self.first[series]) | (positions > self.last[series])
        ):
            return rows
        enclosed = segments.ranges(first, self.first), segments.ranges(self.last + 1, last + 1)
        steps = segments.union(rows.pairs, *enclosed)
        values = rows.at(*steps)
        if absent == "zero":
            values[~rows.has(*steps), 0] = 0
        return Rows(*steps, values, steps[1])

    def passed(self, steps: Pairs, ticks: Integers, has_row: Mask) -> Self:
        """Once the models have been given these steps, which have these ticks."""
        series, latest = steps[0], self.hours.last.copy()
        np.maximum.at(latest, series, ticks)
        return replace(
            self,
            first=np.minimum(self.first, segments.firsts(*steps, self.first)),
            last=np.maximum(self.last, segments.lasts(*steps, self.last)),
            hours=self.hours.after((series[has_row], ticks[has_row]), latest),
        )

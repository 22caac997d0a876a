"""Where one series stands on the calendar, and the rows that it holds back or may yet merge."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surefoot._shared.arrays import Floats
from surefoot._time.calendar import Calendar
from surefoot._time.frequency import is_even
from surefoot._time.opening import OpeningHours
from surefoot._time.stamps import Integers, StampType, among, distinct
from surefoot._time.table import Id, Mask, Rows, name_of

#: The rows of this many last steps are kept as they came, up to the second number of rows.
RECENT_STEPS, _MAX_HELD_ROWS = 64, 100_000
_SPANNING_STEPS = 3  # A frame spans a step if it has rows this near on both sides.
_SPACING_ROWS = 40  # The last rows that tell whether readings are evenly spaced.


@dataclass(frozen=True)
class Track:
    shift: int
    #: The first and the last position that the model has taken; `last` is less until it has any.
    first: int
    last: int
    #: The tick of the model's position 0.
    base: int
    hours: OpeningHours
    #: Rows that the model has not been given, and recent ones that its steps do not tell.
    held: Rows
    #: From this position on, a step that was merged from several rows has them all in `held`.
    whole_from: int = -(2**62)

    @classmethod
    def before(
        cls, position: int, calendar: Calendar, shift: int, held: Rows, taken: int = 0
    ) -> Self:
        """For a model whose next row is `position`, and which has taken so many."""
        tick = int(calendar.ticks(np.array([position - 1]))[0])
        hours = OpeningHours(calendar.cycles, np.zeros(0, bool), tick)
        position = int(position)
        return cls(shift, position - taken, position - 1, tick + 1 - taken, hours, held)

    def caught_up(self, calendar: Calendar, taken: int) -> Self:
        """With the rows that the model has taken as its next steps, without the calendar."""
        ticks = np.arange(self.hours.last + 1, self.base + taken)
        if not ticks.size:
            return self
        last = int(calendar.of_ticks(ticks[-1:])[0])
        return replace(self, last=last, hours=self.hours.after(ticks, int(ticks[-1])))

    def upcoming(
        self, calendar: Calendar, count: int, start: int | None = None, way: int = 1
    ) -> Integers:
        """The first `count` open positions from `start` on, by default the next step."""
        start, length = self.last + 1 if start is None else start, count
        while True:
            positions = start + way * np.arange(length)
            positions = positions[self.hours.is_open(calendar.ticks(positions))]
            if len(positions) >= count:
                return positions[:count]
            length *= 4

    def gather(
        self, calendar: Calendar, new: Rows, how: Sequence[str], absent: str
    ) -> tuple[Rows, Self]:
        """The steps that the model can be given now, and the track with the rows that it holds.

        `how` merges each column's rows in a step.
        """
        self.check_width(new.values)
        new = new.take(self._is_whole(calendar, new)) if calendar.gathers else new
        replacing = new.instants[~np.isnan(new.values[:, 0])]
        rows = new.joined(self.held.take(~among(self.held.instants, replacing)))
        is_copy = np.diff(rows.instants, prepend=rows.instants[:1] - 1) == 0
        rows = rows.take(~(is_copy & np.isnan(rows.values[:, 0])))

        valued = rows.take(~np.isnan(rows.values[:, 0]))
        due = valued.positions
        if calendar.gathers and due.size and due[-1] > self.last and _ends_early(calendar, valued):
            due = due[due < due[-1]]
        ends = [*due[:1], *due[-1:], *([self.first, self.last] * (self.first <= self.last))]
        first, last = min(ends, default=0), max(ends, default=-1)
        is_due = (
            new.has(rows.positions) | (rows.positions < self.first) | (rows.positions > self.last)
        )
        is_given = (first <= rows.positions) & (rows.positions <= last)

        is_plain = np.zeros(len(is_given), bool)
        if not calendar.gathers:
            is_plain = calendar.instants(rows.positions, self.shift) == rows.instants
        is_held = is_given & ~is_plain & (rows.positions > last - RECENT_STEPS)
        is_held |= ~is_given & ~np.isnan(rows.values).all(axis=1)
        # A blank last row tells where rows without stamps go on, and no blank one is a zero.
        is_held[0 if absent == "zero" else -1 :] |= ~is_given[0 if absent == "zero" else -1 :]
        if is_held.sum() > _MAX_HELD_ROWS:
            is_held &= ~is_given | (rows.positions > rows.positions[is_held][-_MAX_HELD_ROWS - 1])
        whole_from = int(rows.positions[is_given & ~is_held].max(initial=self.whole_from - 1)) + 1
        steps, track = rows.take(is_given & is_due).merged(how), self
        if self.last < self.first and steps.positions.size:  # It begins with its first value.
            track = self.before(steps.positions[0], calendar, self.shift, self.held)
        return steps, replace(track, held=rows.take(is_held), whole_from=whole_from)

    def _is_whole(self, calendar: Calendar, new: Rows) -> Mask:
        """An old step's rows are gone, so new ones count only amid others that span the step."""
        is_kept = (new.positions >= self.whole_from) | (new.positions < self.first)
        if is_kept.all():
            return is_kept
        spacing = _spacing(new)
        outside = calendar.positions(np.add(new.instants[[0, -1]], [-max(spacing, 1), spacing]), 0)
        steps = distinct(new.positions, outside)
        is_near = np.diff(steps) <= _SPANNING_STEPS
        return is_kept | among(new.positions, steps[1:-1][is_near[:-1] & is_near[1:]])

    def check_width(self, values: Floats) -> None:
        if (given := values.shape[1] - 1) != (known := self.held.values.shape[1] - 1):
            raise ValueError(
                f"the rows have {given} column(s) of inputs, but the model learned with {known}; "
                "pass those"
            )

    def future(
        self, calendar: Calendar, key: Id, given: Rows, wanted: Integers, show: StampType
    ) -> Floats:
        """The inputs at these steps: from `given`, or else from rows that wait for their value."""
        waiting = self.held._replace(values=self.held.values[:, 1:])
        if not given.has(wanted).all():
            rows = waiting.take(~given.has(waiting.positions))
            given = given.joined(rows.merged(["last"] * rows.values.shape[1]))
        if not (has_row := given.has(wanted)).all():
            stamp, last = map(
                show.show, calendar.instants(wanted[[int(has_row.argmin()), -1]], self.shift)
            )
            raise ValueError(
                f"exog has no row for {name_of(key)} at {stamp}; add every step up to {last}, "
                "with NaN to repeat an input's last value"
                + ". If it is silent, carry it forward with start=, or retire it with del"
                * (key is not None)
            )
        return given.at(wanted)

    def spread(self, rows: Rows, absent: str | None) -> Rows:
        """`rows`, and one for every absent step that they newly enclose."""
        filled = np.r_[rows.positions[0] : self.first, self.last + 1 : rows.positions[-1] + 1]
        if len(filled) == np.sum((rows.positions < self.first) | (rows.positions > self.last)):
            return rows
        positions = distinct(rows.positions, filled)
        values = rows.at(positions)
        if absent == "zero":
            values[~rows.has(positions), 0] = 0
        return Rows(positions, values, positions)

    def passed(self, positions: Integers, ticks: Integers, present: Integers) -> Self:
        """Once the model has been given these steps. Those with the ticks `present` had rows."""
        first, last = min(self.first, int(positions[0])), max(self.last, int(positions[-1]))
        return replace(
            self, first=first, last=last, hours=self.hours.after(present, int(ticks.max()))
        )


def _spacing(rows: Rows) -> int:
    """That of evenly spaced readings; 0 for events."""
    gaps = np.diff(distinct(rows.instants)[-_SPACING_ROWS:])
    return int(np.median(gaps)) if len(gaps) > 1 and is_even(gaps) else 0


def _ends_early(calendar: Calendar, rows: Rows) -> bool:
    """Whether the last step's readings stop sooner than those of the steps before it did."""
    if not (spacing := _spacing(rows)):
        return False
    lasts = rows.instants[np.diff(rows.positions, append=rows.positions[-1] + 1) > 0]
    *before, left = calendar.remaining(lasts[-8:])
    return bool(left > 0.5 * spacing + (np.median(before) if len(before) > 2 else spacing))

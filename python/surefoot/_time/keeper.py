"""The calendar of a model and the tracks of its series, and how a table of rows is admitted."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Self

import numpy as np

from surefoot._time import checks, gathering, segments
from surefoot._time.calendar import Calendar
from surefoot._time.frequency import is_even
from surefoot._time.grids import make_grid
from surefoot._time.stamps import Integers, StampType
from surefoot._time.table import Id, Rows, Table
from surefoot._time.track import EARLIEST, Tracks


@dataclass(frozen=True)
class Timekeeper:
    #: As the user gave them. `duplicates` is None for a model that has no such argument.
    freq: str | int | None
    given_absent: str
    duplicates: str | None = None
    has_seasons: bool = True
    #: These are fixed by the first rows.
    calendar: Calendar | None = None
    absent: str | None = None
    #: That of the last rows.
    type: StampType = field(default_factory=StampType)
    #: In order. A series' number is its place here.
    ids: list[Id] = field(default_factory=list)
    #: None before the first series.
    tracks: Tracks | None = None

    def numbers(self, ids: list[Id]) -> Integers:
        """Each one's, or -1."""
        return np.fromiter(map(self._numbers.get, ids, repeat(-1)), np.int64, len(ids))

    def take(self, series: Integers) -> Self:
        """With only these series."""
        tracks = None if self.tracks is None else self.tracks.take(series)
        return replace(self, ids=[*map(self.ids.__getitem__, series.tolist())], tracks=tracks)

    def joined(self, ids: list[Id], tracks: Tracks) -> Self:
        """With these further series."""
        ids, tracks = self.ids + ids, tracks if self.tracks is None else self.tracks.then(tracks)
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64)
        return replace(self, ids=ids, tracks=tracks).take(order)

    def admit(
        self, table: Table, taken: int = 0, calendar: Calendar | None = None
    ) -> tuple[Self, Rows]:
        """Check a table that has rows, with the target first. It changes nothing.

        Returns the keeper from then on, and the steps to give its series' models. The model of a
        new series has already `taken` so many rows. A `calendar` has passed the table's stamps.
        """
        calendar = calendar or self.calendar_for(table, self.span())
        if self.tracks is not None:
            self.tracks.check_width(table.values)
        new, shifts = self.locate(table, calendar)
        keeper, is_fresh = self, self.numbers(table.ids) < 0
        if is_fresh.any():
            starts = new.positions[segments.is_new(new.series)][is_fresh]
            fresh = Tracks.before(starts, calendar, shifts[is_fresh], new.values.shape[1], taken)
            keeper = self.joined([*map(table.ids.__getitem__, np.flatnonzero(is_fresh))], fresh)
        new, tracks = new._replace(series=keeper.numbers(table.ids)[new.series]), keeper.tracks
        assert tracks is not None
        rows = checks.Admitted(new, keeper.ids, calendar, table.type)
        if not calendar.gathers:
            checks.refuse_duplicates(rows.with_recent(tracks), self._merging_remedy())
        absent = self.absent or self._find_absent(table, calendar)
        if self.freq is None and absent == "gap":
            checks.refuse_slower_frequency(rows, tracks)
        if not self.absent and self.given_absent == "auto" and absent == "gap":
            checks.refuse_sparse(rows, tracks)

        steps, tracks = gathering.gather(tracks, calendar, new, self.merging(table), absent)
        first = np.minimum(segments.firsts(*steps.pairs, tracks.first), tracks.first)
        last = np.maximum(segments.lasts(*steps.pairs, tracks.last), tracks.last)
        added = np.sum(tracks.first - first + last - tracks.last, dtype=float)
        checks.refuse_too_long(int(added) - len(steps.series), calendar)
        keeper = replace(keeper, calendar=calendar, absent=absent, type=table.type, tracks=tracks)
        return keeper, steps

    def last_position(self, steps: Rows) -> int:
        """Of any series, once it has taken `steps`."""
        last = int(steps.positions.max(initial=EARLIEST))
        if self.tracks is None:
            return last
        return int(self.tracks.last[self.tracks.has_begun].max(initial=last))

    def with_zeros(self, steps: Rows, table: Table, until: int = EARLIEST) -> Rows:
        """Where absent steps are zeros, every series that has begun goes on as far as any does.

        `steps` are those of `table`. `until` is the last position of the series in other keepers.
        """
        if self.absent != "zero" or self.calendar is None or self.tracks is None:
            return steps
        until = max(until, self.last_position(steps))
        steps, added = gathering.with_zeros(self.tracks, steps, until, self.merging(table))
        checks.refuse_too_long(added, self.calendar)
        return steps

    def span(self) -> list[int]:
        """The first and the last position that any series has passed, if there is one."""
        if self.tracks is None or not self.ids:
            return []
        ends = np.r_[self.tracks.first, self.tracks.last]
        return [int(ends.min()), int(ends.max())]

    def calendar_for(self, table: Table, span: list[int]) -> Calendar:
        # After a long silence a lone row is a stray, unless it is one more event of one series.
        has_events = (self.absent or self._find_absent(table, None)) == "zero"
        is_wary = self.freq is None or self.given_absent == "auto"
        is_wary &= not has_events or len({*self.ids[:2], *table.ids[:2]}) > 1
        if self.calendar is None:
            gaps = np.diff(table.instants)
            step = float(np.quantile(gaps, 0.5, method="lower")) if gaps.size else 1
            if self.freq:  # Events may lie much closer together than the steps.
                checks.refuse_other_kind(table, self.freq)
                step = make_grid(self.freq, 0).length
            checks.refuse_strays(table, (), step, is_wary=is_wary)
            calendar = Calendar.of(table, self.freq, gathers=self.duplicates not in (None, "raise"))
            return replace(calendar, has_seasons=self.has_seasons)
        calendar = self.calendar.taking(table)
        known = calendar.instants(np.array(span, np.int64), calendar.shift).tolist()
        checks.refuse_strays(table, known, calendar.length, is_wary=is_wary)
        checks.refuse_other_periods(table, calendar, self.type)
        return calendar

    def locate(self, table: Table, calendar: Calendar) -> tuple[Rows, Integers]:
        """The rows with their positions, and each series' shift. The series are the table's."""
        numbers, instants = self.numbers(table.ids), table.instants[table.stamp]
        shifts = _own_shifts(table, calendar) if (numbers < 0).any() else np.zeros_like(numbers)
        if self.tracks is not None:
            shifts[numbers >= 0] = self.tracks.shift[numbers[numbers >= 0]]
        if np.ptp(shifts):
            positions = calendar.positions(instants, shifts[table.series])
            stamps = calendar.instants(positions, shifts[table.series])
        else:  # Each stamp is then read once.
            positions = calendar.positions(table.instants, shifts[0])
            positions, stamps = (
                positions[table.stamp],
                calendar.instants(positions, shifts[0])[table.stamp],
            )
        if not calendar.gathers:
            checks.refuse_between_steps(table, calendar, stamps)
        return Rows(table.series, positions, table.values, instants), shifts

    def locate_inputs(self, table: Table) -> Rows:
        """For a table of the future, which has no target: one row a step, by its own series."""
        assert self.calendar
        if not table.ids:
            return Rows.none(table.values.shape[1])
        calendar = self.calendar.taking(table)
        rows = self.locate(table, calendar)[0]
        if not calendar.gathers:
            checks.refuse_duplicates(
                checks.Admitted(rows, table.ids, calendar, table.type), self._merging_remedy()
            )
        return rows.merged(self.merging(table, has_target=False))

    def merging(self, table: Table, *, has_target: bool = True) -> list[str]:
        """How each column's rows in a step are merged. Temperatures do not add up."""
        how = self.duplicates if self.duplicates in ("mean", "sum") else "last"
        inputs, each = range(table.values.shape[1] - has_target), "mean" if how == "sum" else how
        return [how] * has_target + ["last" if j in table.categories else each for j in inputs]

    @cached_property
    def _numbers(self) -> dict[Id, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    def _merging_remedy(self) -> str:
        return 'give duplicates="mean", "sum" or "last"' if self.duplicates else "use resample"

    def _find_absent(self, table: Table, calendar: Calendar | None) -> str:
        """Rows that are summed are events, unless they are evenly spaced readings."""
        if self.given_absent != "auto" or self.duplicates != "sum":
            return self.given_absent.replace("auto", "gap")
        gaps = table.gaps(table.instants[table.stamp])
        apart = gaps[gaps > 0]
        step = calendar.length if calendar else np.inf
        is_read = is_even(apart) and (len(apart) == len(gaps) or 2 * np.median(apart) <= step)
        return "gap" if is_read else "zero"


def _own_shifts(table: Table, calendar: Calendar) -> Integers:
    """A series has that of the others, unless its own stamps clearly lie elsewhere."""
    count, length = len(table.ids), calendar.length
    if calendar.gathers or ((places := calendar.places(table.instants)) == calendar.shift).all():
        return np.full(count, calendar.shift)
    places = places[table.stamp]
    own = calendar.usual_shifts(table.series, places, count)
    is_near = abs((own - calendar.shift + length // 2) % length - length // 2) < length / 10
    agreeing = np.bincount(table.series, places == own[table.series])
    is_weak = agreeing < np.maximum(np.bincount(table.series) / 2, 2)
    return np.where(is_near & is_weak, calendar.shift, own)

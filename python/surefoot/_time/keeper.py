"""The calendar of a model and the tracks of its series, and how a table of rows is admitted."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from surefoot._time import checks
from surefoot._time.calendar import Calendar
from surefoot._time.frequency import is_even
from surefoot._time.grids import make_grid
from surefoot._time.stamps import Integers, StampType
from surefoot._time.table import Id, Rows, Table
from surefoot._time.track import Track


@dataclass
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
    #: Where absent steps are zeros, the last position of any series.
    until: int = -(2**62)
    tracks: dict[Id, Track] = field(default_factory=dict)

    def admit(self, table: Table, taken: int = 0) -> tuple[Self, dict[Id, Rows]]:
        """Check a table that has rows, with the target first. It changes nothing.

        Returns the keeper from then on, and the steps to give each series' model. The model of a
        new series has already `taken` so many rows.
        """
        calendar = self.calendar_for(table)
        new, shifts = self.locate(table, calendar)
        empty = Rows.none(table.values.shape[1])
        tracks = self.tracks | {
            key: Track.before(int(rows.positions[0]), calendar, shifts[key], empty, taken)
            for key, rows in new.items()
            if key not in self.tracks
        }
        absent = self.absent or self._find_absent(table, calendar)
        if self.freq is None and absent == "gap":
            for key, rows in new.items():
                checks.refuse_slower_frequency(key, rows, tracks[key], calendar, table.type)
        if not self.absent and self.given_absent == "auto" and absent == "gap":
            checks.refuse_sparse(new, tracks, calendar, table.type)

        steps, lacking = {}, 0
        how = self.merging(table)
        for key, rows in new.items():
            steps[key], track = tracks[key].gather(calendar, rows, how, absent)
            tracks[key], given = track, steps[key].positions
            lacking += np.ptp([track.first, track.last, *given[:1], *given[-1:]])
            lacking -= track.last - track.first + len(given)
        checks.refuse_too_long(lacking, calendar)
        return replace(
            self, calendar=calendar, absent=absent, type=table.type, tracks=tracks
        ), steps

    def with_zeros(self, steps: dict[Id, Rows]) -> tuple[Self, dict[Id, Rows]]:
        """Where absent steps are zeros, every series that has begun goes on as far as any does."""
        if self.absent != "zero" or self.calendar is None:
            return self, steps
        until = max(
            [self.until, *(int(rows.positions.max(initial=self.until)) for rows in steps.values())]
        )
        steps, lacking = steps.copy(), 0
        for key, track in self.tracks.items():
            width = track.held.values.shape[1]
            rows = steps.get(key, Rows.none(width))
            if track.first <= (last := rows.positions.max(initial=track.last)) < until:
                blank = track.held.between(last + 1, until).merged(["last"] * width)
                zero = Rows(
                    np.array([until]), np.r_[0, [np.nan] * (width - 1)][None], np.array([until])
                )
                steps[key] = rows.then(blank).then(zero.take(~blank.has(zero.positions)))
                lacking += until - last
        checks.refuse_too_long(lacking, self.calendar)
        return replace(self, until=until), steps

    def calendar_for(self, table: Table) -> Calendar:
        # After a long silence a lone row is a stray, unless it is one more event of one series.
        has_events = (self.absent or self._find_absent(table, None)) == "zero"
        is_wary = self.freq is None or self.given_absent == "auto"
        is_wary &= not has_events or len({*self.tracks, *table.ids}) > 1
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
        ends = [end for track in self.tracks.values() for end in (track.first, track.last)]
        known = (
            calendar.instants(np.array([min(ends), max(ends)]), calendar.shift).tolist()
            if ends
            else ()
        )
        checks.refuse_strays(table, known, calendar.length, is_wary=is_wary)
        checks.refuse_other_periods(table, calendar, self.type)
        return calendar

    def locate(
        self, table: Table, calendar: Calendar, *, is_future: bool = False
    ) -> tuple[dict[Id, Rows], dict[Id, int]]:
        """Each series' rows with their positions, and its shift."""
        slices, instants = table.slices(), table.instants[table.stamp]
        shifts = {key: self.tracks[key].shift for key in slices if key in self.tracks}
        if len(shifts) < len(slices):
            places = calendar.places(table.instants)[table.stamp]
            shifts |= {key: _shift(calendar, places[slices[key]]) for key in slices.keys() - shifts}
        shift = np.array([shifts[key] for key in slices])[table.series]
        positions = calendar.positions(instants, shift)
        rows = Rows(positions, table.values, instants)
        new = {key: rows.take(part) for key, part in slices.items()}
        if not calendar.gathers:
            checks.refuse_between_steps(table, calendar, calendar.instants(positions, shift))
            merging = (
                'give duplicates="mean", "sum" or "last"' if self.duplicates else "use resample"
            )
            for key, each in new.items():
                track = None if is_future else self.tracks.get(key)
                checks.refuse_duplicates(key, each, track, calendar, table.type, merging)
        return new, shifts

    def locate_inputs(self, table: Table) -> dict[Id, Rows]:
        """For a table of the future, which has no target: one row a step."""
        assert self.calendar
        if not table.ids:
            return {}
        calendar = self.calendar.taking(table)
        how = self.merging(table, has_target=False)
        found = self.locate(table, calendar, is_future=True)[0]
        return {key: rows.merged(how) for key, rows in found.items()}

    def merging(self, table: Table, *, has_target: bool = True) -> list[str]:
        """How each column's rows in a step are merged. Temperatures do not add up."""
        how = self.duplicates if self.duplicates in ("mean", "sum") else "last"
        inputs = table.values.shape[1] - has_target
        each = "mean" if how == "sum" else how
        return [how] * has_target + [
            "last" if j in table.categories else each for j in range(inputs)
        ]

    def _find_absent(self, table: Table, calendar: Calendar | None) -> str:
        """Rows that are summed are events, unless they are evenly spaced readings."""
        if self.given_absent != "auto" or self.duplicates != "sum":
            return self.given_absent.replace("auto", "gap")
        gaps = table.gaps(table.instants[table.stamp])
        apart = gaps[gaps > 0]
        step = calendar.length if calendar else np.inf
        is_read = is_even(apart) and (len(apart) == len(gaps) or 2 * np.median(apart) <= step)
        return "gap" if is_read else "zero"


def _shift(calendar: Calendar, places: Integers) -> int:
    """A series has that of the others, unless its own stamps clearly lie elsewhere."""
    if calendar.gathers or (places == calendar.shift).all():
        return calendar.shift
    own, length = calendar.usual_shift(places), calendar.length
    is_near = abs((own - calendar.shift + length // 2) % length - length // 2) < length / 10
    return calendar.shift if is_near and np.sum(places == own) < max(len(places) / 2, 2) else own

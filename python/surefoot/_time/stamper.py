"""The stamps of a model of one series, whose rows may also come one at a time, or without any.

`taken` is always the model's next position, which counts ticks from its first row.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from surefoot._shared.arrays import Floats
from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.stamps import YEAR, Integers, Stamps, distinct
from surefoot._time.table import Rows, Table
from surefoot._time.track import Tracks

_EARLY_STAMPS = 12  # Fewer may show the wrong frequency: five weekdays look daily.
_LISTED_STEPS = (16, 4096)  # The least and the most that `is_next` lists in advance.


@dataclass
class Stamper:
    keeper: Timekeeper
    #: Of the index.
    name: str | None = None
    #: The instants so far, while they leave the frequency in doubt, and `taken` after the last.
    early: tuple[int, ...] | None = ()
    early_taken: int = 0
    #: The stamps of the model's positions from `_start` on, as far as they need no calendar.
    _listed: list[Any] = field(default_factory=list, init=False)
    _start: int = field(default=0, init=False)

    @property
    def calendar(self) -> Calendar:
        assert self.keeper.calendar
        return self.keeper.calendar

    @property
    def has_freq(self) -> bool:
        """One stamp shows none, so its calendar is only a stand-in."""
        return bool(self.keeper.ids) and (self.early is None or len(self.early) > 1)

    @property
    def tracks(self) -> Tracks:
        """They are of one series."""
        assert self.keeper.tracks
        return self.keeper.tracks

    def track(self, taken: int) -> Tracks:
        return self.tracks.caught_up(self.calendar, taken)

    def on(self, track: Tracks) -> Self:
        return replace(self, keeper=replace(self.keeper, ids=[None], tracks=track))

    def write(self, positions: Integers) -> Any:
        """The stamps of these steps, as an index."""
        instants = self.calendar.instants(positions, self.tracks.shift)
        return self.keeper.type.write(instants).rename(self.name)

    def is_next(self, stamp: Any, taken: int) -> bool:
        """Whether a row with this stamp, or with None, can go straight to the model."""
        if not self.keeper.tracks:
            return stamp is None
        if not 0 <= taken - self._start < len(self._listed):
            self._list_from(taken)
        if not self._listed or stamp is None:
            return bool(self._listed)
        return self.early is None and bool(stamp == self._listed[taken - self._start])

    def admit(self, table: Table, taken: int) -> tuple[Self, Rows, Integers]:
        """The stamper from then on, the steps for the model, and each row's position as it came."""
        keeper, early = self.keeper, self.early
        if early is not None:
            sample = distinct(np.array(early, np.int64), table.instants)
            is_told = keeper.freq or table.freq or table.type.kind == "period"
            if len(sample) == 1 and not is_told and table.type.kind != "integer":
                table = table._replace(freq="D")
            keeper = self._recounted(table, sample) if early else keeper
            early = None if is_told or len(sample) >= _EARLY_STAMPS else tuple(sample.tolist())
        if keeper.calendar and keeper.tracks:
            keeper = replace(keeper, tracks=keeper.tracks.caught_up(keeper.calendar, taken))
        keeper, steps = keeper.admit(table, taken)
        later = replace(self, keeper=keeper, early=early)
        track = later.tracks
        positions = later.calendar.positions(table.instants, track.shift)[table.stamp]
        if early:
            last = later.calendar.positions(np.array(early[-1:]), track.shift)
            later.early_taken = max(int((later.calendar.ticks(last) + 1 - track.base)[0]), 0)
        return later, steps, positions[table.order.argsort()]

    def admit_next(self, values: Floats, taken: int) -> tuple[Self, Rows, Integers]:
        """As `admit`, for rows without stamps. They are the open steps after the last row."""
        track = self.track(taken)
        track.check_width(values)
        waiting = track.held.take(track.held.positions > track.last)
        start = waiting.positions.max(initial=track.last[0], keepdims=True) + 1
        positions = track.upcoming(self.calendar, len(values), start)[0]
        rows = Rows(
            0 * positions, positions, values, self.calendar.instants(positions, track.shift)
        )
        track = replace(track, held=track.held.take(track.held.positions <= track.last))
        return self.on(track), rows.joined(waiting).merged(["last"] * values.shape[1]), positions

    def _recounted(self, table: Table, sample: Integers) -> Timekeeper:
        """With the frequency that all stamps show together. The model's rows stay as they are."""
        assert self.early
        keeper, rows = self.keeper, np.arange(len(sample))
        if keeper.calendar:
            keeper.calendar.taking(table)
        whole = Table.of([None], 0 * rows, Stamps(sample, table.type), rows)
        calendar = replace(keeper, calendar=None).calendar_for(whole._replace(freq=table.freq), [])
        positions = calendar.positions(np.array(self.early), calendar.shift)
        if keeper.calendar and (keeper.calendar.freq == calendar.freq or 0 in np.diff(positions)):
            return keeper
        shift, width = np.array([calendar.shift]), table.values.shape[1]
        track = Tracks.before(positions[-1:] + 1, calendar, shift, width, self.early_taken)
        return replace(keeper, calendar=calendar, ids=[None], tracks=track)

    def _list_from(self, taken: int) -> None:
        track, calendar = self.track(taken), self.calendar
        self.keeper = self.on(track).keeper
        count = np.clip(min(4 * len(self._listed), 20 * YEAR / calendar.length), *_LISTED_STEPS)
        positions = track.last + 1 + np.arange(int(count))
        ticks = calendar.ticks(positions)
        is_plain = track.hours.is_open(0 * ticks, ticks) & (
            ticks - track.base == taken + positions - positions[0]
        )
        is_plain &= (track.held.positions <= track.last).all()
        self._listed = self.write(positions)[np.minimum.accumulate(is_plain)].tolist()
        self._start = taken

"""From instants to the wall clock, and back."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surefoot._time.stamps import Integers, to_instants, to_times


@dataclass(frozen=True)
class Zone:
    """A zone by its name, or by the offsets that stamps have shown. The last holds from then on."""

    name: str | None = None
    #: The first and the last instant of each spell with one offset, and their offsets.
    instants: tuple[int, ...] = ()
    offsets: tuple[int, ...] = ()

    def to_wall(self, instants: Integers) -> Integers:
        if self.offsets:
            return instants + self._offsets_at(np.array(self.instants), instants)
        if self.name:
            return to_instants(to_times(instants, self.name).tz_localize(None))
        return instants

    def from_wall(self, wall: Integers) -> Integers:
        """The first instant at which the clocks have reached these times."""
        if self.offsets:
            larger = np.maximum(self.offsets, np.r_[self.offsets[0], self.offsets[:-1]])
            return wall - self._offsets_at(np.add(self.instants, larger), wall)
        if self.name:
            first = np.ones(len(wall), bool)
            return to_instants(to_times(wall).tz_localize(self.name, first, "shift_forward"))
        return wall

    def shown(self, instants: Integers, offsets: Integers) -> Self:
        """With what these stamps show. Where they have been seen before, the old offsets stay."""
        times, firsts = np.unique(np.r_[np.array(self.instants, np.int64), instants], True)
        offsets = np.r_[np.array(self.offsets, np.int64), offsets][firsts]
        changes = np.diff(offsets) != 0
        kept = np.r_[True, changes] | np.r_[changes, True]
        return replace(
            self, instants=tuple(times[kept].tolist()), offsets=tuple(offsets[kept].tolist())
        )

    def _offsets_at(self, starts: Integers, times: Integers) -> Integers:
        return np.array(self.offsets)[np.maximum(starts.searchsorted(times, "right") - 1, 0)]

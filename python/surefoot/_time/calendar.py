"""The steps of a model, and the stamps that belong to them.

Steps are numbered in two ways. A *position* counts real steps, so a day has 23 to 25 hourly ones. A
*tick* counts steps of the wall clock, so a day always has 24; a Forecaster learns by ticks, to keep
its seasons. The two differ only for steps of an hour or less, in a zone that changes its clocks.

A *shift* is the time from a step's edge to a series' stamp, as for hourly readings at half past.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from surefoot._shared.arrays import Floats
from surefoot._time import segments
from surefoot._time.frequency import infer_frequency
from surefoot._time.grids import SECONDS, EvenGrid, OffsetGrid, make_grid
from surefoot._time.segments import Mask
from surefoot._time.stamps import DAY, HOUR, Integers
from surefoot._time.table import Table
from surefoot._time.zones import Zone

_MAX_CYCLE = 100_000  # A Forecaster takes no longer season.
#: If this share of the stamps lie at one place in their steps, that is their place.
_USUAL_SHARE = 2 / 3


@dataclass(frozen=True)
class Calendar:
    """A frequency on a clock."""

    #: As pandas spells it, or a number for integer steps.
    freq: str | int
    zone: Zone
    #: `StampType.clock` of the stamps that it takes.
    clock: str
    #: A midnight in step 0, on the wall clock if the steps are over an hour; 0 for integers.
    origin: int
    #: That of most series.
    shift: int = 0
    #: Whether a row counts for the step that it falls in, as in `resample`, and not the nearest.
    gathers: bool = False
    #: Without them a tick is a position.
    has_seasons: bool = True

    @classmethod
    def of(cls, table: Table, freq: str | int | None, *, gathers: bool = False) -> Self:
        zone = Zone(table.type.zone)
        zone = zone if table.offsets is None else zone.shown(table.instants, table.offsets)
        wall = zone.to_wall(table.instants)
        freq = freq or table.freq or infer_frequency(table, wall)
        origin = np.zeros(1, np.int64) if isinstance(freq, int) else wall[:1] - wall[:1] % DAY
        origin = origin if make_grid(freq, origin[0]).length > HOUR else zone.from_wall(origin)
        edges = cls(freq, zone, table.type.clock, int(origin[0]), gathers=gathers)
        places = edges.places(table.instants)
        places = places[table.stamp] if np.ptp(places) else places[:1]
        return replace(edges, shift=int(edges.usual_shifts(0 * places, places, 1)[0]))

    def taking(self, table: Table) -> Self:
        """With the offsets that the table shows. It refuses stamps of another kind or zone."""
        if table.offsets is not None and (self.zone.name or "").startswith("UTC"):
            return replace(self, zone=self.zone.shown(table.instants, table.offsets))
        if table.type.clock != self.clock:
            series, stamp = table.describe(0)
            raise ValueError(
                f"the model has {self.clock}, but {series} comes with {table.type.clock}, such as "
                f"{stamp}; convert them, as with tz_convert or tz_localize, or start a new model"
            )
        return self

    @property
    def length(self) -> int:
        """Of a step, on average."""
        return self._grid.length

    @property
    def has_dates(self) -> bool:
        return self.clock not in ("integer steps", "durations")

    def places(self, instants: Integers) -> Integers:
        """How far these lie from the edges of the steps that they fall in."""
        times = self._axis.to_wall(instants)
        return times - self._grid.time(self._grid.number(times))

    def remaining(self, instants: Integers) -> Integers:
        """How far these lie from the ends of the steps that they fall in."""
        times = self._axis.to_wall(instants)
        return self._grid.end(self._grid.number(times)) - times

    def usual_shifts(self, series: Integers, places: Integers, count: int) -> Integers:
        """For each series, where most of its `places` lie."""
        length, median = self.length, segments.middles(series, places, count)[0]
        is_usual = segments.means(series, places == median[series], count) > _USUAL_SHARE
        if self.gathers or is_usual.all():
            return np.where(is_usual, median, 0).astype(np.int64)
        # Stamps that scatter around an edge lie at both ends of the step, so go round a circle.
        angles = 2 * np.pi * places / length
        x, y = (segments.means(series, wave(angles), count) for wave in (np.cos, np.sin))
        centre = np.arctan2(y, x) / (2 * np.pi) * length
        misses = (places - centre[series] + length / 2) % length - length / 2
        unit = np.where(segments.means(series, places % DAY, count), 1, DAY)  # Dates stay dates.
        is_edge = abs(centre) <= segments.medians(series, abs(misses), count)
        own = unit * np.round((centre + segments.medians(series, misses, count)) / unit)
        own = np.where(np.hypot(x, y) < 0.5, self._grid.middle, np.where(is_edge, 0, own))
        return np.where(is_usual, median, own).astype(np.int64)

    def positions(self, instants: Integers, shift: Any) -> Integers:
        """The steps that these count for. `shift` is one for all, or one for each."""
        nudge = 0 if self.gathers else self._grid.middle - shift
        nudge = np.where(4 * abs(nudge) < self.length, 0, nudge)  # A month's edges then hold.
        return (
            self._grid.number(self._axis.to_wall(instants) + nudge) if instants.size else instants
        )

    def instants(self, positions: Integers, shift: Any) -> Integers:
        """The stamps of these steps."""
        return (
            self._axis.from_wall(self._grid.time(positions) + shift)
            if positions.size
            else positions
        )

    def ticks(self, positions: Integers) -> Integers:
        """These skip the hour that spring skips, and repeat the one that autumn repeats."""
        if not self.has_ticks or not positions.size:
            return positions
        return self.zone.to_wall(self._grid.time(positions)) // self.length

    def of_ticks(self, ticks: Integers) -> Integers:
        """The first position at which each has been reached."""
        if not self.has_ticks or not ticks.size:
            return ticks
        return self._grid.number(self.zone.from_wall(ticks * self.length))

    def is_repeat(self, positions: Integers, ticks: Integers) -> Mask:
        return self.of_ticks(ticks) < positions

    def slots(self, positions: Integers, first_tick: int) -> Integers:
        """Each one's place among the ticks from `first_tick` on. A repeated hour shares one."""
        return np.maximum(self.ticks(positions) - first_tick, 0)

    def core_step(self) -> tuple[float, int] | None:
        """The step and its unit, if the core can count dates by them."""
        return self._grid.core_step() if self.has_dates else None

    def wall_seconds(self, ticks: Integers, shift: Integers) -> Floats:
        """The wall clock at these ticks, as a core takes it."""
        wall = ticks * self.length if self.has_ticks else self._grid.time(ticks)
        return (wall + shift * ((self.core_step() or (0, SECONDS))[1] == SECONDS)) / 1e6

    @cached_property
    def cycles(self) -> tuple[int, ...]:
        """The seasons of the calendar in ticks, shortest first. The last is a multiple of all."""
        cycles = self._grid.cycles() if self.has_dates else ()
        return cycles if max(cycles, default=0) <= _MAX_CYCLE else ()

    @cached_property
    def has_ticks(self) -> bool:
        return self.has_seasons and bool(self.zone.name) and HOUR % self.length == 0

    @cached_property
    def _axis(self) -> Zone:
        """Short steps are evenly spaced in UTC, and long ones on the wall clock."""
        return self.zone if self.length > HOUR else Zone()

    @cached_property
    def _grid(self) -> EvenGrid | OffsetGrid:
        return make_grid(self.freq, self.origin)

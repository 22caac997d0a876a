"""Frequencies: each cuts a time axis into numbered intervals, of which number 0 holds `origin`."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries import offsets
from pandas.tseries.frequencies import to_offset

from surefoot._time.stamps import DAY, YEAR, Integers, to_instants, to_times

#: As in `resample`, these intervals are named after their last day.
_NAMED_BY_END = (
    offsets.Week,
    offsets.MonthEnd,
    offsets.QuarterEnd,
    offsets.YearEnd,
    offsets.BMonthEnd,
    offsets.BQuarterEnd,
    offsets.BYearEnd,
)
#: Pandas has it that days differ in length, but on the wall clock they do not.
_EVEN = (offsets.Tick, offsets.Day)
#: The core's units of time.
SECONDS, _WEEKDAYS, _MONTHS = range(3)


class EvenGrid:
    """Intervals of one length: integer steps, and anything from microseconds to days."""

    def __init__(self, length: int, origin: int) -> None:
        self.length, self._origin = length, origin
        #: From an interval's name to its middle.
        self.middle = length // 2

    def number(self, times: Integers) -> Integers:
        return (times - self._origin) // self.length

    def time(self, numbers: Integers) -> Integers:
        return self._origin + numbers * self.length

    def end(self, numbers: Integers) -> Integers:
        return self.time(numbers + 1)

    def cycles(self) -> tuple[int, ...]:
        """The seasons that the calendar gives this frequency, in steps."""
        if self.length < DAY and DAY % self.length == 0:
            return DAY // self.length, 7 * DAY // self.length
        return {DAY: (7,), 7 * DAY: (52,)}.get(self.length, ())

    def core_step(self) -> tuple[float, int] | None:
        """The step and its unit, if the core can count by them."""
        return self.length / 1e6, SECONDS


class OffsetGrid:
    """Intervals that pandas has to count: months, business days and the like."""

    def __init__(self, offset: Any, origin: int) -> None:
        self._offset = offset
        self._by_end = isinstance(offset, _NAMED_BY_END)
        roll = offset.rollforward if self._by_end else offset.rollback
        self._origin = roll(to_times(np.array([origin]))[0])
        self._listed = 0, self._points(start=self._origin, periods=21)
        lengths = np.diff(self._listed[1])
        self.length = int(lengths.mean())
        self.middle = int(lengths.min()) // (-2 if self._by_end else 2)

    def number(self, times: Integers) -> Integers:
        first, points = self._listed
        if times.min() <= points[0] or times.max() >= points[-1]:
            low, high = to_times(np.array([times.min(), times.max()]))
            before = len(self._points(start=low, end=self._origin))
            first, points = self._list(
                -before - 1, len(self._points(start=self._origin, end=high)) + 1
            )
        if self._by_end:
            return first + np.searchsorted(points, times - times % DAY, "left")
        return first + np.searchsorted(points, times, "right") - 1

    def time(self, numbers: Integers) -> Integers:
        first, points = self._list(int(numbers.min()), int(numbers.max()))
        return points[numbers - first]

    def end(self, numbers: Integers) -> Integers:
        return self.time(numbers) + DAY if self._by_end else self.time(numbers + 1)

    def _list(self, low: int, high: int) -> tuple[int, Integers]:
        """A first number, and the times from it on. pandas counts slowly, so they are kept."""
        first, points = listed = self._listed
        if low < first or high >= first + len(points):
            low, high = min(low, first), max(high, first + len(points))
            start = self._origin + low * self._offset
            listed = self._listed = low, self._points(start=start, periods=high - low + 1)
        return listed

    def cycles(self) -> tuple[int, ...]:
        """The seasons that the calendar gives this frequency, in steps."""
        for period, counts in ((7 * DAY, (5, 40)), (YEAR, (52, 24, 12, 6, 4))):
            if (count := round(period / self.length)) in counts:
                return (count,)
        return ()

    def core_step(self) -> tuple[float, int] | None:
        """The step and its unit, if the core can count by them."""
        if isinstance(self._offset, offsets.Week):
            return self.length / 1e6, SECONDS
        unit = {"B": _WEEKDAYS} | dict.fromkeys(("MS", "ME", "BMS", "BME"), _MONTHS)
        code = self._offset.rule_code
        return (self._offset.n, unit[code]) if code in unit else None

    def _points(self, **span: Any) -> Integers:
        return to_instants(pd.date_range(**span, freq=self._offset, unit="us"))


def make_grid(freq: str | int, origin: int) -> EvenGrid | OffsetGrid:
    if isinstance(freq, int):
        return EvenGrid(freq, origin)
    offset = to_offset(freq)
    if isinstance(offset, _EVEN):
        return EvenGrid(offset.nanos // 1000, origin)
    return OffsetGrid(offset, origin)


def spell(freq: Any) -> str:
    """A frequency that pandas knows, as the text that a saved model keeps."""
    try:
        offset = to_offset(freq)
        is_spelled = to_offset(offset.freqstr) == offset
    except (TypeError, ValueError) as error:
        raise ValueError(
            f'freq is {freq!r}; spell it as pandas does, such as "15min", "h", "D", "B" or "MS" '
            f"({error})"
        ) from None
    if not is_spelled or offset.n < 1 or (isinstance(offset, _EVEN) and offset.nanos % 1000):
        raise ValueError(
            f"freq is {freq!r}, but it must be a positive number of microseconds, or have a name "
            'such as "B"; holidays need no calendar, since absent steps are gaps'
        )
    return str(offset.freqstr)

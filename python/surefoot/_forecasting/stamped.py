"""Forecasters on a calendar: one with stamps, or the series of a Fleet."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting.holidays import holidays_of
from surefoot._shared.arrays import Floats
from surefoot._shared.trace import FIELDS
from surefoot._time import segments
from surefoot._time.calendar import Calendar
from surefoot._time.segments import Mask
from surefoot._time.stamps import DAY, YEAR, Integers
from surefoot._time.table import Rows
from surefoot._time.track import Tracks

#: Columns of equal length.
Columns: TypeAlias = dict[str, NDArray[Any]]

#: What a forecast gives before the quantiles.
FORECAST_FIELDS = ("mean", "median", "lower", "upper")
#: A core gets the holidays of at most so many years, of which so many are this one or to come.
_MOST_YEARS, _COMING_YEARS = 50, 3


class Dates(NamedTuple):
    """What the cores need of a calendar."""

    #: Each series' wall clock at its position 0, in seconds.
    first_times: Floats
    step: float
    unit: int
    holidays: list[tuple[int, float]]


def calendar_season(calendar: Calendar) -> Any:
    return calendar.cycles if len(calendar.cycles) > 1 else calendar.cycles[0]


def takes_calendar_season(calendar: Calendar, season: Any, tracks: Tracks, rows: Rows) -> Mask:
    """For each series. "auto" does, and so does a season that counts only the open steps."""
    if not calendar.cycles or season in (None, "auto"):
        return np.full(len(tracks), bool(calendar.cycles and season))
    ticks = rows.series, calendar.ticks(rows.positions)
    hours = tracks.hours.after(ticks, segments.lasts(*ticks, tracks.hours.last))
    return hours.has_open_steps(np.min(season))


def check_dates(calendar: Calendar, country: str | None) -> None:
    needs_them = not calendar.has_dates or calendar.length < 2 * DAY
    if country and needs_them and not calendar.core_step():
        raise ValueError(
            f"holidays is {country!r}, but steps of {calendar.freq!r} in {calendar.clock} have no "
            "dates for them; give the rows dates at even steps, or pass the holidays as an input"
        )


def dates_of(
    calendar: Calendar,
    tracks: Tracks,
    positions: Integers,
    country: str | None,
    *,
    is_ahead: bool = False,
) -> Dates | None:
    """With the holidays that the models need for these positions."""
    if not (step := calendar.core_step()) or not tracks:
        return None
    days = []
    if country:
        newest = tracks.last.max()
        ends = np.array(
            [positions.min(initial=tracks.first.min()), newest, positions.max(initial=newest)]
        )
        first, last, end = (1970 + calendar.instants(ends, 0) // YEAR).astype(int).tolist()
        # A forecast that ends by next year needs no more than the model has.
        stop = min(max(last + _COMING_YEARS, end + _COMING_YEARS - is_ahead), 9999)
        days = holidays_of(country, range(max(first - 1, stop - _MOST_YEARS, 1), stop))
    return Dates(calendar.wall_seconds(tracks.base, tracks.shift), *step, days)


def unlearned(observed: Floats) -> Columns:
    """The fields of `Step` for steps that no model was asked about."""
    steps: Columns = {name: np.full(len(observed), np.nan) for name in FIELDS}
    return steps | {"is_outlier": np.zeros(len(observed), bool), "cleaned": observed.copy()}


class Lesson:
    """Rows for the models, with the absent steps that they enclose."""

    def __init__(self, calendar: Calendar, tracks: Tracks, rows: Rows, absent: str | None) -> None:
        self.steps = steps = tracks.spread(rows, absent)
        self._tracks, self._ticks = tracks, calendar.ticks(steps.positions)
        self._is_given = ~calendar.is_repeat(
            steps.positions, self._ticks
        )  # An hour is learned once.
        is_full = steps is rows or absent == "zero"
        self._has_row = np.ones(len(steps.series), bool) if is_full else rows.has(*steps.pairs)
        #: What the models get, at positions of their own.
        self.given = steps._replace(positions=self._ticks - tracks.base[steps.series]).take(
            self._is_given
        )

    def tracks_after(self, is_done: Mask | None = None) -> Tracks:
        """Once the models have all that is `given`, or those of its rows that are done."""
        rows: slice | Mask = slice(None)
        if is_done is not None:  # A repeated hour goes with the row before it.
            rows = np.r_[False, is_done][self._is_given.cumsum()]
        steps = self.steps.series[rows], self.steps.positions[rows]
        return self._tracks.passed(steps, self._ticks[rows], self._has_row[rows])

    def results(self, fields: Mapping[str, NDArray[Any]]) -> Columns:
        """The fields of `Step` for each of `steps`, from those of the rows that were `given`."""
        if self._is_given.all():
            return dict(fields)
        found, is_repeat = unlearned(self.steps.values[:, 0]), ~self._is_given
        ticks = self._ticks[is_repeat] - self._tracks.base[self.steps.series[is_repeat]]
        firsts = segments.places_among((self.steps.series[is_repeat], ticks), self.given.pairs)
        for name in FIELDS:
            found[name][self._is_given] = fields[name]
        for name in ("prediction", "lower", "upper"):  # It shares the first one's.
            found[name][is_repeat] = np.append(fields[name], np.nan)[firsts]
        return found

    def is_shown(self, is_learned: Mask, after: Tracks) -> Mask:
        """The steps that were new or changed, but for gaps outside the opening hours."""
        (series, positions), before = self.steps.pairs, self._tracks
        found = (positions > before.last[series]) | (positions < before.first[series])
        found[self._is_given] = is_learned
        is_gap = ~self._has_row
        if is_gap.any():
            found[is_gap] &= after.hours.is_open(series[is_gap], self._ticks[is_gap])
        return found


def by_slot(slots: Integers, values: Floats) -> Floats:
    """A row for every slot up to the last, NaN where there is none. The first of two counts."""
    wanted, firsts = np.unique(slots, return_index=True)
    spread = np.full((wanted[-1] + 1, values.shape[1]), np.nan)
    spread[wanted] = values[firsts]
    return spread

"""What a fleet has learned, and how a table of new rows changes that."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from surefoot._fleet.compiled import SeriesBatch
from surefoot._fleet.frames import Layout
from surefoot._fleet.ids import check_ids
from surefoot._fleet.reading import Reading
from surefoot._fleet.settings import Settings
from surefoot._forecasting import stamped
from surefoot._forecasting.levels import Levels
from surefoot._forecasting.stamped import Columns, Lesson
from surefoot._shared.arrays import Floats
from surefoot._shared.progress import Callback
from surefoot._time import segments
from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.segments import Mask
from surefoot._time.stamps import Integers
from surefoot._time.table import Id, Rows
from surefoot._time.track import EARLIEST, Tracks

#: The core learns in pieces, so that few series are held twice and Ctrl-C loses little. A piece has
#: at most so many new rows of one series, and for each thread about so many series and rows.
_SERIES_ROWS, _PIECE_SERIES, _PIECE_ROWS = 10_000, 64, 100_000
#: The numbers of a `Step`, in the core's order.
_NUMBERS = ("prediction", "lower", "upper", "outlier_score", "cleaned")


class Workers(NamedTuple):
    n_jobs: int
    #: It is told of the progress.
    report: Callback | None = None


@dataclass
class State:
    settings: Settings
    #: That of the last frame.
    layout: Layout
    keeper: Timekeeper
    #: For each of the keeper's ids, its Forecaster packed as bytes.
    models: NDArray[Any] = field(default_factory=lambda: np.empty(0, object))
    levels: Levels = field(default_factory=Levels)
    #: Of a file in a folder of shards: how many nights have changed each shard that it speaks for.
    nights: dict[int, int] | None = None

    @property
    def calendar(self) -> Calendar:
        assert self.keeper.calendar
        return self.keeper.calendar

    @property
    def tracks(self) -> Tracks:
        assert self.keeper.tracks is not None
        return self.keeper.tracks

    def check_ids(self, ids: list[Id]) -> None:
        new = np.flatnonzero(self.keeper.numbers(ids) < 0).tolist()
        check_ids(self.keeper.ids, [*map(ids.__getitem__, new)], self.settings.id_col)

    def admit(
        self, reading: Reading, calendar: Calendar | None = None, until: int = EARLIEST
    ) -> tuple[Timekeeper, Rows]:
        """Check a table, and give what `learn` takes. No frame is refused after this.

        A shard is given the `calendar` and the last position of its whole fleet.
        """
        keeper, rows = self.keeper, Rows.none(reading.table.values.shape[1])
        if reading.table.ids:  # An empty frame tells no types, so results have those of the last.
            self.check_ids(reading.table.ids)
            keeper, rows = keeper.admit(reading.table, 0, calendar)
            assert keeper.calendar
            stamped.check_dates(keeper.calendar, self.settings.holidays)
        rows = keeper.with_zeros(rows, reading.table, until)
        if reading.table.ids:
            self.layout, self.levels = reading.layout, reading.levels
        return keeper, rows

    def learn(self, keeper: Timekeeper, rows: Rows, workers: Workers) -> tuple[Integers, Columns]:
        """The steps that were new or changed: their series, and "position" and their results."""
        if keeper.tracks is None or keeper.calendar is None:
            return rows.series, stamped.unlearned(rows.values[:, 0]) | _columns_of(rows)
        lesson = Lesson(keeper.calendar, keeper.tracks, rows, keeper.absent)
        given, count = lesson.given, len(lesson.given.series)
        dates = stamped.dates_of(
            keeper.calendar, keeper.tracks, rows.positions, self.settings.holidays
        )
        numbers, flags = np.empty((len(_NUMBERS), count)), np.zeros((3, count), bool)
        (is_outlier, is_learned, is_done), is_known = flags, self._enrol(keeper, rows)
        try:
            for piece in _pieces(given, keeper.tracks, workers.n_jobs):
                starts = np.flatnonzero(segments.is_new(given.series[piece]))
                series = given.series[piece[starts]]
                batch = self._batch(series, dates, Workers(workers.n_jobs))
                found = batch.place(
                    np.r_[starts, len(piece)], given.positions[piece], given.values[piece]
                )
                numbers[:, piece], is_outlier[piece], is_learned[piece] = found[1:]
                self.models[series], is_done[piece] = np.array(found[0], object), True
                if workers.report:
                    workers.report(int(np.count_nonzero(is_done)), count)
            self.keeper = replace(keeper, tracks=lesson.tracks_after())
        except BaseException:
            self._keep_finished(lesson, is_done, is_known)
            raise
        fields = dict(zip(_NUMBERS, numbers, strict=True), is_outlier=is_outlier)
        columns = lesson.results(fields) | _columns_of(lesson.steps)
        is_shown = lesson.is_shown(is_learned, self.tracks)
        shown = slice(None) if is_shown.all() else is_shown
        return lesson.steps.series[shown], {name: each[shown] for name, each in columns.items()}

    def forecast(
        self,
        positions: Integers,
        exog: Floats,
        levels: Sequence[float],
        workers: Workers,
        *,
        cumulative: bool = False,
        parts: int = 0,
    ) -> tuple[Floats, Integers]:
        """See `SeriesBatch.forecast`. `positions` are (series, steps), and `exog` their rows."""
        if not len(positions):
            return np.empty((len(stamped.FORECAST_FIELDS) + len(levels) + parts, 0)), positions[
                :, 0
            ]
        calendar, tracks, holidays = self.calendar, self.tracks, self.settings.holidays
        dates = stamped.dates_of(calendar, tracks, positions, holidays, is_ahead=True)
        own = calendar.ticks(positions.ravel()).reshape(positions.shape) - tracks.base[:, None]
        batch = self._batch(slice(None), dates, workers)
        return batch.forecast(own, exog, levels, cumulative, parts)

    def keep(self, series: Integers) -> None:
        self.keeper, self.models = self.keeper.take(series), self.models[series]

    def _batch(
        self, series: Integers | slice, dates: stamped.Dates | None, workers: Workers
    ) -> SeriesBatch:
        dates = dates and dates._replace(first_times=dates.first_times[series])
        return SeriesBatch(self.models[series], dates, self.levels.names, *workers)

    def _enrol(self, keeper: Timekeeper, rows: Rows) -> Mask:
        """Take the keeper's new series, with blank models. Returns which series were known."""
        assert keeper.calendar
        assert keeper.tracks is not None
        tracks, old = keeper.tracks, self.keeper.numbers(keeper.ids)
        is_known, models = old >= 0, np.append(self.models, np.empty(1, object))[old]
        if self.keeper.tracks is not None:
            tracks = self.tracks.then(tracks).take(
                np.where(is_known, old, len(self.tracks) + np.arange(len(old)))
            )
        if (is_blank := ~is_known | ~tracks.has_begun).any():
            season = self.settings.season
            takes = stamped.takes_calendar_season(keeper.calendar, season, keeper.tracks, rows)
            if (is_blank & takes).any():
                models[is_blank & takes] = self.settings.blank_model(
                    stamped.calendar_season(keeper.calendar)
                )
            if (is_blank & ~takes).any():
                models[is_blank & ~takes] = self.settings.blank_model(season)
        self.keeper, self.models = replace(keeper, tracks=tracks), models
        return is_known

    def _keep_finished(self, lesson: Lesson, is_done: Mask, is_known: Mask) -> None:
        """After Ctrl-C. A series that has learned nothing stays as it was, or leaves if new."""
        count = len(is_known)
        has_learned = np.bincount(lesson.given.series[is_done], minlength=count) > 0
        tracks = self.tracks.then(lesson.tracks_after(is_done)).take(
            np.arange(count) + count * has_learned
        )
        self.keeper = replace(self.keeper, tracks=tracks)
        self.keep(np.flatnonzero(is_known | has_learned))


def _columns_of(steps: Rows) -> Columns:
    return {"position": steps.positions, "observed": steps.values[:, 0].copy()}


def _pieces(given: Rows, tracks: Tracks, n_jobs: int) -> Iterator[Integers]:
    """The rows of each. A series' rows that have passed all come in its first."""
    threads = n_jobs if n_jobs > 0 else os.cpu_count() or 1
    ahead = given.positions + (tracks.base - tracks.hours.last - 1)[given.series]
    rounds = ahead.clip(min=0) // _SERIES_ROWS
    order = np.argsort(rounds, kind="stable")
    starts = np.flatnonzero(segments.is_new(rounds[order], given.series[order]))
    shares = starts // (threads * _PIECE_ROWS), np.arange(len(starts)) // (threads * _PIECE_SERIES)
    cuts = starts[segments.is_new(rounds[order[starts]], *shares)]
    return iter(np.split(order, cuts)[1:])

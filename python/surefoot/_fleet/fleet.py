"""A table of timestamps goes in, and a table of forecasts comes out."""

import io
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from operator import attrgetter
from typing import IO, Any, Self

import numpy as np

from surefoot._fleet import backtest, files, future, results, scores
from surefoot._fleet.frames import Layout
from surefoot._fleet.settings import Settings
from surefoot._fleet.state import State
from surefoot._fleet.threads import Advance, map_series
from surefoot._forecasting.forecaster import Forecaster
from surefoot._forecasting.stamped import FORECAST_FIELDS, Columns
from surefoot._forecasting.steps_ahead import StepsAhead, part_places
from surefoot._shared.arguments import flag, integer
from surefoot._shared.arrays import Data, Floats, PathLike
from surefoot._shared.progress import progress_bar
from surefoot._shared.public import public
from surefoot._shared.turns import TakesTurns
from surefoot._time.stamper import Stamper
from surefoot._time.stamps import Integers
from surefoot._time.table import Id, Rows
from surefoot._time.track import Track


def _read_only(name: str) -> Any:
    return property(attrgetter(f"_state.settings.{name}"), doc="As it was given.")


@public("surefoot")
class Fleet(TakesTurns):
    """Forecast every series of a long table, night after night, without a refit or the history.

    It keeps a `Forecaster` and its stamps for each id. Frames are pandas or polars, with a row
    for each id and stamp in any order; one without `id_col` is one series. Results are of the kind
    last given, sorted by id and time. Seasons follow the wall clock of the time column's zone.

    ``fleet[id]`` is a copy of a series' Forecaster, and ``del fleet[id]`` retires the series.
    ``len``, ``in`` and iteration are over the ids. Of the arguments, `n_jobs` and `verbose` may be
    changed later.

    Parameters
    ----------
    horizon : int, default=1
        The steps that `forecast` gives for each series.
    freq : str or int, optional
        As pandas spells it, such as "15min", "B" or "ME", or a number for integer steps. By default
        the usual spacing of the first frame.
    season : "auto", None, int or (int, int), default="auto"
        "auto" reads the calendar: a day and a week for steps under a day, a week for days, and a
        year for weeks, months and quarters. At other frequencies each Forecaster finds its own.
    id_col, time_col, target_col : str, default="unique_id", "ds", "y"
        Ids are text, integers or categories. Stamps are times with or without a zone, dates,
        periods, ISO text or integer steps.
    exog_cols : sequence of str, default=()
        Columns of inputs that are known in advance, such as a price or a promotion. They may hold
        text, categories and booleans.
    duplicates : {"raise", "mean", "sum", "last"}, default="raise"
        What to do with several rows within one step. "raise" overlooks exact copies, and the others
        count them. "sum" takes the mean of the inputs.
    absent : {"auto", "gap", "zero"}, default="auto"
        What a step without a row is. "auto" is "zero" for events under ``duplicates="sum"``, and
        otherwise "gap"; a first frame that lacks most of its steps is refused.
    n_jobs : int, optional
        Threads; -1 is one for each core. The results do not depend on it.
    verbose : bool, default=False
        Show the progress of `run` and `backtest`.
    **forecaster_options
        For each `Forecaster`, such as `holidays` or `confidence_level`.
        `random_state` is 0 unless given.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from surefoot import Fleet
    >>> hours = pd.date_range("2024-01-01", "2024-01-20 23:00", freq="h")
    >>> shop = pd.DataFrame({"unique_id": "shop", "ds": hours, "y": 20 + 10 * abs(hours.hour - 4)})
    >>> fleet = Fleet(horizon=2)
    >>> steps = fleet.run(shop)
    >>> fleet.forecast()[["unique_id", "ds", "median"]].round({"median": -1})
      unique_id                  ds  median
    0      shop 2024-01-21 00:00:00    60.0
    1      shop 2024-01-21 01:00:00    50.0
    """

    horizon, freq, season = map(_read_only, ("horizon", "freq", "season"))
    id_col, time_col, target_col = map(_read_only, ("id_col", "time_col", "target_col"))
    exog_cols, duplicates, absent = map(_read_only, ("exog_cols", "duplicates", "absent"))

    def __init__(
        self,
        horizon: int = 1,
        *,
        freq: str | int | None = None,
        season: str | int | tuple[int, int] | None = "auto",
        id_col: str = "unique_id",
        time_col: str = "ds",
        target_col: str = "y",
        exog_cols: Sequence[str] = (),
        duplicates: str = "raise",
        absent: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
        **forecaster_options: Any,
    ) -> None:
        columns = id_col, time_col, target_col, exog_cols
        settings = Settings(
            horizon, freq, season, *columns, duplicates, absent, forecaster_options
        ).checked()
        self.n_jobs = None if n_jobs is None else integer(n_jobs, "n_jobs")
        if n_jobs == 0:
            raise ValueError("n_jobs is 0; pass a number of threads, or -1 for one for each core")
        self.verbose = bool(verbose)
        self._state = State(settings, Layout(id_col, time_col), settings.new_keeper())

    @property
    def freq_(self) -> str | int | None:
        """The frequency in use; None before the first rows."""
        return self._state.calendar.freq if self._state.keeper.calendar else None

    @property
    def absent_(self) -> str | None:
        """What an absent step is taken for, "gap" or "zero"; None before the first rows."""
        return self._state.keeper.absent

    def run(self, frame: Data) -> Data:
        """Learn the rows that are new, late or corrected. A bad frame changes no series.

        Rows that it has already learned change nothing, so a job may run twice. A new id starts a
        new model. After Ctrl-C the fleet keeps what it has learned: run the same frame again.

        Parameters
        ----------
        frame : DataFrame
            With the columns of ids, stamps, the target and `exog_cols`. Others are ignored.

        Returns
        -------
        DataFrame
            The id, the time, ``observed`` and the fields of `Step`, for each step that was new or
            changed. An absent step has a row too, without an observation.
        """
        with self._turn:
            state = self._state
            layout, table, levels = state.read(frame, "frame")
            steps = self._map("run", state.learn, state.admit(layout, table, levels))
            steps = steps or {key: [] for key in self}  # They give the ids their type.
            layout = replace(state.layout, library=layout.library)
            names = ("position", *results.STEP_COLUMNS)
            return results.to_frame(steps, names, layout, state.keeper.type, state.instants)

    def forecast(
        self,
        exog: Data = None,
        *,
        start: Any = None,
        quantiles: Sequence[float] = (),
        cumulative: bool = False,
    ) -> Data:
        """Predict the next `horizon` steps of every series. It changes nothing.

        Phases at which a series is closed, such as nights or Sundays, are left out.

        Parameters
        ----------
        exog : DataFrame, optional
            The ids, stamps and `exog_cols` of every step to forecast. Without ids it serves all
            series. NaN repeats a column's last value.
        start : stamp, optional
            The first stamp to forecast, to which silent series are carried forward. By default
            each series goes on from its own last value.
        quantiles : sequence of float, default=()
            Each adds a column, such as ``q0.1`` for 0.1.
        cumulative : bool, default=False
            Forecast each series' running total, as `Forecast.cumulative` does.

        Returns
        -------
        DataFrame
            The id, the time, and ``mean``, ``median``, ``lower`` and ``upper`` as in `Forecast`.
        """
        extra = future.quantile_columns(quantiles)
        return self._ahead(
            exog,
            start,
            (*FORECAST_FIELDS, *extra),
            lambda ahead: future.columns_of(ahead, extra),
            np.array([*extra.values()], float),
            cumulative=flag(cumulative, "cumulative"),
        )

    def explain(self, exog: Data = None, *, start: Any = None) -> Data:
        """What each median of `forecast` is made of. It takes the same `exog` and `start`.

        Returns
        -------
        DataFrame
            The id, the time, ``median``, and a column for each of `Forecast.parts`.
        """
        calendar = self._state.keeper.calendar
        places = part_places(
            self.exog_cols,
            has_year=bool(calendar and calendar.has_dates),
            has_holidays=bool(self._state.settings.holidays),
            taken=("median", "position"),
        )
        if shared := places.keys() & {self.id_col, self.time_col}:
            places = {
                f"{name} (part)" if name in shared else name: at for name, at in places.items()
            }

        def columns(ahead: StepsAhead) -> Columns:
            return {"median": ahead.median} | {
                name: ahead.parts[:, at] for name, at in places.items()
            }

        return self._ahead(exog, start, ("median", *places), columns, np.empty(0))

    def backtest(
        self, frame: Data, *, windows: int, step: int, quantiles: Sequence[float] = ()
    ) -> Data:
        """Forecast the end of `frame` from earlier cutoffs, on fresh models. It changes nothing.

        All ids share the cutoffs, and the last window ends at the frame's last stamp. A window
        knows the target up to its cutoff, and the true `exog_cols` beyond it.

        Parameters
        ----------
        frame : DataFrame
            As for `run`.
        windows : int
            How many cutoffs. A series has a window for each since its first row.
        step : int
            The steps from one cutoff to the next.
        quantiles : sequence of float, default=()
            As for `forecast`.

        Returns
        -------
        DataFrame
            The id, ``cutoff`` (the last stamp learned), the time, ``step`` (from 1), ``observed``,
            the columns of `forecast`, and ``naive``: the last short season, repeated.
        """
        settings, extra = self._state.settings, future.quantile_columns(quantiles)
        fresh = State(settings, self._state.layout, settings.new_keeper())
        layout, table, levels = fresh.read(frame, "frame")
        if not table.ids:
            raise ValueError("frame has no rows; pass the history to test on")
        history = fresh.admit(layout, table, levels)
        cutoffs = backtest.find_cutoffs(fresh, history.values(), windows, step)

        def test(key: Id, work: tuple[Track, Rows], advance: Advance) -> list[Columns]:
            return list(backtest.walk_forward(fresh, key, work, cutoffs, extra, advance))

        parts = self._map("backtest", test, history)
        fresh.keeper.tracks = {key: track for key, (track, _) in history.items()}
        return results.to_frame(
            parts, backtest.column_names(extra), layout, table.type, fresh.instants
        )

    def scores(self, backtest: Data) -> Data:
        """How each series did in a frame that `backtest` returned, over its observed steps.

        Returns
        -------
        DataFrame
            A row for each id. ``mae`` is the median's mean absolute error, and ``naive_mae`` that
            of ``naive``. ``bias`` is the mean less the observation, on average, and ``coverage``
            the share within the bounds. With quantiles, ``pinball`` is their mean pinball loss.
        """
        return scores.of_backtest(backtest, self.id_col, self.time_col)

    def events(self, steps: Data) -> Data:
        """The spikes, shifts and gaps in a frame that `run` returned.

        Returns
        -------
        DataFrame
            The id, and the columns of `Trace.events`.
        """
        layout, table = results.read_steps(steps, self.id_col, self.time_col)
        if not table.ids:  # It tells no types.
            layout = replace(self._state.layout, library=layout.library)
            nothing = dict.fromkeys(self, ())
            return results.to_frame(nothing, results.EVENT_COLUMNS, layout, self._state.keeper.type)
        parts = {key: [results.events_of(each)] for key, each in results.to_traces(table).items()}
        return results.to_frame(parts, results.EVENT_COLUMNS, layout, table.type)

    def save(self, path: PathLike) -> None:
        """Write every series to one file, atomically. `surefoot.load` reads it back.

        The file holds each series' recent history.
        """
        with files.replacing(path) as file:
            self._write(file)

    def __len__(self) -> int:
        return len(self._state.models)

    def __iter__(self) -> Iterator[Any]:
        with self._turn:
            return iter(sorted(self._state.models))

    def __contains__(self, key: object) -> bool:
        return key in self._state.models

    def __getitem__(self, key: Any) -> Forecaster:
        with self._turn:  # A copy, since the fleet would not know of rows fed to the model itself.
            model, keeper = copy(self._state.models[self._known(key)]), self._state.keeper
            model._stamper = Stamper(keeper, self.time_col, None).on(keeper.tracks[key])
            model._levels, model._input_names = self._state.levels, [*self.exog_cols] or None
            model._core.set_categories(model._levels.names)
            vars(model)["holidays"] = self._state.settings.holidays
            return model

    def __delitem__(self, key: Any) -> None:
        with self._turn:
            del self._state.models[self._known(key)], self._state.keeper.tracks[key]

    def __repr__(self) -> str:
        return f"<Fleet of {len(self)} series, horizon={self.horizon}, freq={self.freq_!r}>"

    def __getstate__(self) -> bytes:
        self._write(file := io.BytesIO())
        return file.getvalue()

    def __setstate__(self, saved: bytes) -> None:
        vars(self).update(vars(self._read(io.BytesIO(saved))))

    def _write(self, file: IO[bytes]) -> None:
        with self._turn:
            files.write(self._state, {"n_jobs": self.n_jobs, "verbose": self.verbose}, file)

    @classmethod
    def _read(cls, file: IO[bytes]) -> Self:
        fleet = cls.__new__(cls)
        fleet._state, running = files.read(file)
        fleet.n_jobs, fleet.verbose = running.get("n_jobs"), running.get("verbose", False)
        return fleet

    def _ahead(
        self,
        exog: Data,
        start: Any,
        names: Sequence[str],
        columns: Callable[[StepsAhead], Columns],
        levels: Floats,
        *,
        cumulative: bool = False,
    ) -> Data:
        with self._turn:
            state = self._state
            if state.keeper.calendar is None:
                raise ValueError("the fleet has no rows yet; call run(frame) first")
            positions = future.upcoming(state, start)
            inputs = future.inputs(state, exog, positions)

            def predict(key: Id, wanted: Integers, _: Advance) -> list[Columns]:
                ahead = state.forecast(key, wanted, inputs[key], levels, cumulative=cumulative)
                return [columns(ahead) | {"position": wanted}]

            parts = map_series(predict, positions, self.n_jobs)
            results.warn_if_unknown(parts)
            return results.to_frame(
                parts, ("position", *names), state.layout, state.keeper.type, state.instants
            )

    def _known(self, key: Id) -> Id:
        if key not in self:
            raise KeyError(f"the fleet has no series {key!r}; its first ids are {list(self)[:5]}")
        return key

    def _map(
        self,
        label: str,
        task: Callable[[Id, tuple[Track, Rows], Advance], list[Columns]],
        work: dict[Id, tuple[Track, Rows]],
    ) -> dict[Id, list[Columns]]:
        total = sum(len(rows.positions) for _, rows in work.values())
        with progress_bar(label, self.verbose) as draw:
            return map_series(task, work, self.n_jobs, draw and (lambda done: draw(done, total)))

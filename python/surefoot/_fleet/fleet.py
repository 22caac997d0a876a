"""A table of timestamps goes in, and a table of forecasts comes out."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from types import MappingProxyType
from typing import IO, Any, Self

import numpy as np

from surefoot._fleet import backtest, files, future, results, scores
from surefoot._fleet.compiled import unpacked
from surefoot._fleet.frames import Layout
from surefoot._fleet.reading import read_history
from surefoot._fleet.settings import Settings
from surefoot._fleet.state import State, Workers
from surefoot._forecasting.forecaster import Forecaster
from surefoot._forecasting.stamped import FORECAST_FIELDS
from surefoot._forecasting.steps_ahead import part_places
from surefoot._shared.arguments import flag, integer
from surefoot._shared.arrays import Data, PathLike
from surefoot._shared.progress import Callback, progress_bar
from surefoot._shared.wrapper import TakesTurns
from surefoot._time.stamper import Stamper
from surefoot._time.table import Id


def _read_only(name: str) -> Any:
    return property(attrgetter(f"_state.settings.{name}"), doc="As it was given.")


class Fleet(TakesTurns):
    """Forecast every series of a long table, night after night, from the new rows alone.

    It keeps a `Forecaster` and its stamps for each id. Frames are pandas, polars or Arrow, with a
    row for each id and stamp in any order; one without `id_col` is one series. Results are of the
    kind last given, sorted by id and time. Seasons follow the wall clock of the time column's zone.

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
    id_col : str or list of str, default="unique_id"
        Ids are text, integers or categories. With a list of columns, an id is a tuple.
    time_col : str, default="ds"
        Stamps are times with or without a zone, dates, periods, ISO text or integer steps.
    target_col : str, default="y"
        The values to forecast.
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
        Show the progress of `run`, `forecast`, `explain` and `backtest`.
    **forecaster_options
        For each `Forecaster`, such as `holidays` or `confidence_level`.
        Unless given, `random_state` is 0 and `hidden_layer_sizes` is ``()``.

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

    __module__ = "surefoot"

    horizon, freq, season = map(_read_only, ("horizon", "freq", "season"))
    id_col, time_col, target_col = map(_read_only, ("id_col", "time_col", "target_col"))
    exog_cols, duplicates, absent = map(_read_only, ("exog_cols", "duplicates", "absent"))
    #: The files that it was loaded from or saved to, as they then were. Replaced, never changed.
    _signatures: Mapping[Path, files.Signature] = MappingProxyType({})

    def __init__(
        self,
        horizon: int = 1,
        *,
        freq: str | int | None = None,
        season: str | int | tuple[int, int] | None = "auto",
        id_col: str | Sequence[str] = "unique_id",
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
        self._state = self._blank_state(settings)

    @property
    def freq_(self) -> str | int | None:
        """The frequency in use; None before the first rows."""
        with self._turn:
            return self._state.calendar.freq if self._state.keeper.calendar else None

    @property
    def absent_(self) -> str | None:
        """What an absent step is taken for, "gap" or "zero"; None before the first rows."""
        with self._turn:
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
        with self._turn, progress_bar("run", self.verbose) as draw:
            state = self._state
            reading = read_history(state.settings, state.levels, frame)
            layout, admitted = reading.layout, state.admit(reading)
            del reading
            series, steps = state.learn(*admitted, self._workers(draw))
            columns = {name: steps[name] for name in ("position", *results.STEP_COLUMNS)}
            layout = replace(state.layout, library=layout.library)
            return results.to_frame(state.keeper, layout, series, columns)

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
        ahead, unknown = self._forecast(
            exog, start, quantiles, cumulative=flag(cumulative, "cumulative")
        )
        results.warn_of_unknown(unknown)
        return ahead

    def explain(self, exog: Data = None, *, start: Any = None) -> Data:
        """What each median of `forecast` is made of. It takes the same `exog` and `start`.

        Returns
        -------
        DataFrame
            The id, the time, ``median``, and a column for each of `Forecast.parts`.
        """
        with self._turn:
            calendar = self._state.keeper.calendar
            places = part_places(
                self.exog_cols,
                has_year=bool(calendar and calendar.has_dates),
                has_holidays=bool(self._state.settings.holidays),
                taken=("median", "position"),
            )
            keys = {*self._state.settings.id_cols, self.time_col}
            parts = {f"{name} (part)" if name in keys else name: at for name, at in places.items()}
            ahead, unknown = self._forecast(exog, start, (), parts=parts)
        results.warn_of_unknown(unknown)
        return ahead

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
        fresh = self._blank_state(settings)
        reading = read_history(settings, fresh.levels, frame)
        if not reading.table.ids:
            raise ValueError("frame has no rows; pass the history to test on")
        keeper, rows = fresh.admit(reading)
        cutoffs = backtest.find_cutoffs(keeper, rows, settings.horizon, windows, step)
        with progress_bar("backtest", self.verbose) as draw:
            found = backtest.walk_forward(fresh, keeper, rows, cutoffs, extra, self._workers(draw))
        return results.to_frame(keeper, fresh.layout, *found, ("cutoff", "position"))

    def scores(self, backtest: Data) -> Data:
        """How each series did in a frame that `backtest` returned, over its observed steps.

        Returns
        -------
        DataFrame
            A row for each id. ``mae`` is the median's mean absolute error, and ``naive_mae`` that
            of ``naive``. ``bias`` is the mean less the observation, on average, and ``coverage``
            the share within the bounds. With quantiles, ``pinball`` is their mean pinball loss.
        """
        return scores.of_backtest(backtest, self._state.settings.id_cols, self.time_col)

    def events(self, steps: Data) -> Data:
        """The spikes, shifts and gaps in a frame that `run` returned.

        Returns
        -------
        DataFrame
            The id, and the columns of `Trace.events`.
        """
        state = self._state
        layout, table = results.read_steps(steps, state.settings.id_cols, self.time_col)
        if not table.ids:  # It tells no types.
            layout = replace(state.layout, library=layout.library)
            table = table._replace(ids=state.keeper.ids, type=state.keeper.type)
        return results.events_frame(table, layout)

    def save(self, path: PathLike) -> None:
        """Write every series to one file, atomically. `surefoot.load` reads it back.

        The file holds each series' recent history.

        Raises
        ------
        RuntimeError
            If the fleet was loaded from `path` or saved to it, and another job has replaced
            that file since.
        """
        with self._turn:
            source = Path(path).resolve()
            signature = files.save(self._state, self._running(), path, self._signatures.get(source))
            self._signatures = {**self._signatures, source: signature}

    def __len__(self) -> int:
        with self._turn:
            return len(self._state.keeper.ids)

    def __iter__(self) -> Iterator[Any]:
        with self._turn:
            return iter(self._state.keeper.ids)

    def __contains__(self, key: object) -> bool:
        with self._turn:
            return bool(self._state.keeper.numbers([key])[0] >= 0)

    def __getitem__(self, key: Any) -> Forecaster:
        with self._turn:
            state, number = self._state, self._number(key)
            core = Forecaster._compiled._from_bytes(unpacked(state.models[number]))
            core.set_categories(state.levels.names)
            saved = {"input_names": [*self.exog_cols] or None, "holidays": state.settings.holidays}
            model = Forecaster._restore(core, saved | {"levels": state.levels.names})
            track = state.tracks.take(np.array([number]))
            model._stamper = Stamper(state.keeper, self.time_col, None).on(track)
            return model

    def __delitem__(self, key: Any) -> None:
        with self._turn:
            self._state.keep(np.delete(np.arange(len(self)), self._number(key)))

    def __repr__(self) -> str:
        return f"<Fleet of {len(self)} series, horizon={self.horizon}, freq={self.freq_!r}>"

    def __copy__(self) -> Self:
        """A copy that learns on its own. The two share each series until it changes."""
        with self._turn:
            other = type(self).__new__(type(self))
            state = replace(self._state, models=self._state.models.copy())
            vars(other).update(self._running(), _state=state, _signatures=self._signatures)
            return other

    def __deepcopy__(self, memo: Any) -> Self:
        return self.__copy__()

    def __getstate__(self) -> bytes:
        with self._turn:
            files.write(self._state, self._running(), file := io.BytesIO())
        return file.getvalue()

    def __setstate__(self, saved: bytes) -> None:
        vars(self).update(vars(self._read(io.BytesIO(saved))))

    @staticmethod
    def _blank_state(settings: Settings) -> State:
        return State(settings, Layout(settings.id_cols, settings.time_col), settings.new_keeper())

    @classmethod
    def _read(cls, file: IO[bytes]) -> Self:
        fleet = cls.__new__(cls)
        fleet._state, running, signature = files.read(file)
        fleet.n_jobs, fleet.verbose = running.get("n_jobs"), running.get("verbose", False)
        if hasattr(file, "name"):
            fleet._signatures = {Path(os.fsdecode(file.name)).resolve(): signature}
        return fleet

    def _running(self) -> dict[str, Any]:
        return {"n_jobs": self.n_jobs, "verbose": self.verbose}

    def _workers(self, report: Callback | None = None) -> Workers:
        return Workers(1 if self.n_jobs is None else integer(self.n_jobs, "n_jobs") or 1, report)

    def _number(self, key: Id) -> int:
        if (number := int(self._state.keeper.numbers([key])[0])) < 0:
            raise KeyError(f"the fleet has no series {key!r}; its first ids are {list(self)[:5]}")
        return number

    def _forecast(
        self,
        exog: Data,
        start: Any,
        quantiles: Sequence[float],
        *,
        cumulative: bool = False,
        parts: Mapping[str, int] | None = None,
    ) -> tuple[Data, list[Id]]:
        """The frame, and the ids that have no value yet. With `parts` it is that of `explain`."""
        with self._turn, progress_bar("explain" if parts else "forecast", self.verbose) as draw:
            state, levels = self._state, future.quantile_columns(quantiles)
            if state.keeper.tracks is None:
                raise ValueError("the fleet has no rows yet; call run(frame) first")
            positions = future.upcoming(state, start)
            fields = state.forecast(
                positions,
                future.inputs(state, exog, positions),
                [*levels.values()],
                self._workers(draw),
                cumulative=cumulative,
                parts=1 + max(parts.values()) if parts else 0,
            )[0]
            columns = dict(zip((*FORECAST_FIELDS, *levels), fields, strict=False))
            median = columns["median"]
            if parts:
                columns = {"median": median} | {
                    name: fields[len(FORECAST_FIELDS) + at] for name, at in parts.items()
                }
            series = np.arange(len(positions)).repeat(self.horizon)
            unknown = [
                *map(
                    state.keeper.ids.__getitem__, np.flatnonzero(np.isnan(median[:: self.horizon]))
                )
            ]
            columns = {"position": positions.ravel()} | columns
            return results.to_frame(state.keeper, state.layout, series, columns), unknown

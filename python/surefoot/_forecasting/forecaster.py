"""Forecasts, intervals and outlier flags for one dirty series."""

import numbers
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting.arguments import (
    exog_mark_argument,
    exog_mark_options,
    plain_season,
    range_argument,
    range_options,
    season_argument,
    season_options,
)
from surefoot._forecasting.compiled import CompiledForecaster
from surefoot._forecasting.forecast import Forecast
from surefoot._forecasting.holidays import checked_country
from surefoot._forecasting.levels import Levels, may_hold_levels
from surefoot._forecasting.steps_ahead import StepsAhead, kept_levels, part_places
from surefoot._shared.arguments import Options, Seed, integer, integers, optional, real, seed_from
from surefoot._shared.arrays import Data, Floats, as_numbers, as_table, as_vector
from surefoot._shared.confidence import warn_if_unbounded
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import check_pairing, check_row, check_table, pandas_index
from surefoot._shared.marks import MissingValues, mark_options, split_marks, without_words
from surefoot._shared.steps import Step
from surefoot._shared.stream_model import StreamModel
from surefoot._shared.trace import FIELDS, Trace
from surefoot._time.arguments import checked_absent

if TYPE_CHECKING:  # It imports pandas, as `by_stamp` does.
    from surefoot._time.stamper import Stamper


class Forecaster(StreamModel):
    """Forecast one series as it arrives, with intervals and outlier flags.

    It needs no scaling, cleaning or tuning. A Kalman-trained model predicts and judges each next
    value. Forecasts come from a small pretrained network that reads a window of the last rows,
    less the effects of the calendar and the inputs. It is joined with that model where its record
    is better. The arguments are read-only attributes.

    Parameters
    ----------
    lags : int, default=8
        How many past differences of the series, and of each exogenous column, it reads.
    season : "auto", None, int or (int, int), default="auto"
        Steps per cycle, such as 24 for hourly data. That implies a long cycle of seven, the week; a
        pair gives both. "auto" reads the calendar if the rows have stamps, and else searches. With
        stamps and any season, the year and the month count too. 365 days mean the year.
    horizon : int, default=1
        The most steps that `forecast` gives.
    window : int or "auto", default="auto"
        The rows kept, up to a million. "auto" keeps those that a forecast reads: eight long cycles,
        at least 520, and 1,500 days. Steps under a day keep 400 days if they have inputs or
        holidays. A saved model holds them.
    holidays : str, optional
        A country such as "US" or "DE-BY", whose public holidays count for steps of a day or less.
        It needs stamps, and the ``holidays`` extra.
    freq : str or int, optional
        The step of stamped rows, as pandas spells it; by default their usual spacing. A number
        makes an index of integers count as stamps.
    absent : {"auto", "gap", "zero"}, default="auto"
        What a step without a stamped row is. "auto" is "gap", but refuses first rows that lack
        most of their steps.
    confidence_level : float, default=0.9
        The share of new observations that the intervals should hold.
    missing_values : float, str or a sequence of them, optional
        Values that stand for "missing", as NaN does. Customary marks such as -9999 are found
        without being named, and flagged; ``()`` stops that search.
    exog_missing_values : float, str, a sequence of them, "same" or None, default="same"
        Such values for the exogenous columns. Only `missing_values` can stop the search in those.
    value_range : (low, high), "auto" or None, default="auto"
        Predictions and bounds keep within it. "auto" keeps them at or above 0 while the good
        values have been, but for a few returns.
    max_burst : int, default=1
        The longest run of outliers to bridge. A longer run is followed as a real shift.
    outlier_threshold : float, default=6.0
        The error, in predictive standard deviations, beyond which a value is flagged; at least 3.
        Infinity turns off flags, the search for marks, and the one-step model's cleaning.
    dof : float, default=4.0
        Degrees of freedom of the noise model. Lower values learn less from large errors.
    hidden_layer_sizes : sequence of int, default=(8,)
        The one-step model's hidden layers. ``()`` leaves a linear model, which is faster, and
        ``(16,)`` does better on a strongly nonlinear system with little noise.
    random_state : int, Generator or RandomState, optional
        Seeds the one-step model's initial weights.

    Examples
    --------
    >>> import numpy as np
    >>> from surefoot import Forecaster
    >>> y = np.sin(np.arange(600) * np.pi / 12) + np.random.default_rng(0).normal(0, 0.05, 600)
    >>> y[400], y[450:460] = 99.0, np.nan
    >>> model = Forecaster(season=24, horizon=6, random_state=0)
    >>> trace = model.run(y)
    >>> np.flatnonzero(trace.is_outlier).tolist()
    [400]
    >>> round(model.forecast().mean[-1].item())
    1
    """

    __module__ = "surefoot"

    _compiled = CompiledForecaster
    _core: CompiledForecaster
    _lone_marks: ClassVar = {"missing_values": "lone_mark", "exog_missing_values": "lone_exog_mark"}
    #: Of an index of evenly spaced row numbers: the label of position 0, their step, and its name.
    _numbering: tuple[int, int, str | None] | None = None
    #: It is replaced, and never changed.
    _levels = Levels()
    #: The text in `missing_values`, for the series and for the inputs; None if there is none.
    _words: tuple[tuple[str, ...], tuple[str, ...]] | None = None

    lags: int
    season: int | tuple[int, int] | str | None
    horizon: int
    window: int | Literal["auto"]
    holidays: str | None
    absent: Literal["auto", "gap", "zero"]
    confidence_level: float
    missing_values: MissingValues
    exog_missing_values: MissingValues
    value_range: tuple[float | None, float | None] | Literal["auto"] | None
    max_burst: int
    outlier_threshold: float
    dof: float
    hidden_layer_sizes: Sequence[int]
    random_state: Seed

    def __init__(
        self,
        lags: int = 8,
        *,
        season: int | tuple[int, int] | str | None = "auto",
        horizon: int = 1,
        window: int | Literal["auto"] = "auto",
        holidays: str | None = None,
        freq: str | int | None = None,
        absent: Literal["auto", "gap", "zero"] = "auto",
        confidence_level: float = 0.9,
        missing_values: MissingValues = None,
        exog_missing_values: MissingValues = "same",
        value_range: tuple[float | None, float | None] | Literal["auto"] | None = "auto",
        max_burst: int = 1,
        outlier_threshold: float = 6.0,
        dof: float = 4.0,
        hidden_layer_sizes: Sequence[int] = (8,),
        random_state: Seed = None,
    ) -> None:
        core = CompiledForecaster(
            lags=integer(lags, "lags"),
            horizon=integer(horizon, "horizon"),
            window=optional(integer, window, "window"),
            confidence_level=real(confidence_level, "confidence_level"),
            max_burst=integer(max_burst, "max_burst"),
            outlier_threshold=real(outlier_threshold, "outlier_threshold"),
            dof=real(dof, "dof"),
            hidden_layer_sizes=integers(hidden_layer_sizes, "hidden_layer_sizes"),
            seed=seed_from(random_state),
            **season_options(season),
            **mark_options(missing_values),
            **exog_mark_options(exog_missing_values),
            **range_options(value_range),
        )
        given = {
            "season": season,
            "holidays": checked_country(holidays),
            "freq": freq,
            "absent": absent,
            "missing_values": missing_values,
            "exog_missing_values": exog_missing_values,
            "random_state": random_state,
        }
        self._adopt(core, self._spelling(given))

    @property
    def absent_(self) -> str | None:
        """What an absent step is taken for, "gap" or "zero"; None until a row has had a stamp."""
        return self._stamper.keeper.absent if self._stamper else None

    @property
    def seasons_(self) -> tuple[int, ...]:
        """The steps in the short and the long cycle; empty if there are none, or none found yet."""
        with self._turn:
            return self._core.seasons()

    def history(self) -> Any:
        """The rows in the window, from which forecasts are computed.

        Returns
        -------
        pandas.DataFrame
            The series and each exogenous column, by stamp, or else by the row's position. Marks
            and infinite values are NaN, and of a long gap only the start is kept. While it holds
            rows that were rebuilt from an older release's file, ``is_stand_in`` tells them.
        """
        import pandas as pd

        with self._turn:
            positions, values, inputs, stand_ins = self._core.history()
            names = [*(self._target_names or ["y"]), *self._named_inputs()]
            levels = self._levels
            index = pd.Index(positions, dtype=np.int64, name="position")
            if stamper := self._on_calendar:
                ticks = index.to_numpy() + stamper.tracks.base
                steps = stamper.calendar.of_ticks(ticks)
                is_real = stamper.calendar.ticks(steps) == ticks  # Spring skips an hour.
                index, values, inputs = (
                    stamper.write(steps[is_real]),
                    values[is_real],
                    inputs[is_real],
                )
                stand_ins = np.array(stand_ins, bool)[is_real].tolist()
        rows = pd.DataFrame(np.column_stack([values, inputs]), index, names)
        for place in levels.names:
            rows.isetitem(1 + place, levels.spelled(place, inputs[:, place]))
        return rows.assign(is_stand_in=stand_ins) if any(stand_ins) else rows

    def update(self, y: float, exog: Data = None) -> Step:
        """Predict one value, then learn from it.

        Parameters
        ----------
        y : float
            NaN is a missing value, and infinity an outlier. A slice of a Series brings its stamp.
        exog : array-like of shape (columns,), optional
            Inputs that are known at this step: numbers, booleans, text or categories. NaN repeats a
            column's last value, but a column of one value and blanks is a flag. The first call to
            `update` or `run` fixes the columns. A row of a pandas frame brings its stamp.

        Returns
        -------
        Step
            Its bounds are infinite for the first few values: 10 or so at 90%, 100 at 99%.
        """
        if self._words:
            y, exog = map(without_words, (y, exog), self._words)
        with self._turn:
            if self._levels.names or may_hold_levels(exog):
                with self._learning_levels(exog, is_row=True) as row:
                    return self._take_row(row, "exog", self._core.update, y)
            is_bare = self._stamper is None and (exog is None or type(exog) is np.ndarray)
            if is_bare and (isinstance(y, float) or not is_pandas(y)):
                return self._core.update(y, exog)
        return self._take_row(exog, "exog", self._core.update, y)

    def run(self, y: Data, exog: Data = None) -> Trace:
        """`update` on each row in turn. After Ctrl-C the model keeps the rows that it finished.

        Parameters
        ----------
        y : array-like of shape (n,)
            Values at equal steps, or with stamps in a pandas index. Those may come in any order,
            skip steps, and fill or correct the window.
        exog : array-like of shape (n,) or (n, columns), optional
            A row for each value of `y`, matched by position.

        Returns
        -------
        Trace
            On the rows of `y`, in their order. One that it had already learned has no prediction.
        """
        if self._words:
            y, exog = map(without_words, (y, exog), self._words)
        values = as_vector(y, "y")
        with self._turn:
            names = (
                check_table(exog, self._input_names, "exog"),
                check_table(y, self._target_names, "y"),
            )
            index, before = check_pairing(y=y, exog=exog), self.n_seen_
            try:
                with self._learning_levels(exog) as coded:
                    table = None if exog is None else as_table(coded, "exog", column_ok=True)
                    trace = self._run(values, table, index)
            finally:
                if self.n_seen_ > before:
                    self._input_names, self._target_names = names
            is_blank = len(values) and np.isnan(trace.cleaned).all()
            has_no_value = is_blank and np.isnan(self._core.history()[1]).all()
        warn_if_unbounded(np.inf if has_no_value else trace.upper[-1:], self.confidence_level)
        return trace

    def forecast(self, steps: int | None = None, exog: Data = None) -> Forecast:
        """Predict the next values. It changes nothing.

        Parameters
        ----------
        steps : int, optional
            At most `horizon`. By default the rows of `exog`, or else `horizon`.
        exog : array-like of shape (steps,) or (steps, columns), optional
            Needed if the model learned with it. NaN repeats a column's last value. Rows with stamps
            are matched by them.

        Returns
        -------
        Forecast
            Before the first value everything is NaN.
        """
        with self._turn:
            table = self._table(exog, row_ok=True)
            levels = kept_levels(self.confidence_level)
            steps = None if steps is None else integer(steps, "steps")
            if self._on_calendar:
                from surefoot._forecasting import by_stamp

                ahead, index = by_stamp.forecast(self, steps, table, pandas_index(exog), levels)
            elif self.holidays and self.n_seen_:
                raise ValueError(
                    f"holidays is {self.holidays!r}, but no row has had a stamp; run a pandas "
                    "Series with dates as its index, or pass the holidays as an input"
                )
            else:
                if steps is None:
                    steps = self.horizon if table is None else len(table)
                ahead = StepsAhead(*self._core.forecast(steps, table, levels))
                index = self._numbers(steps)
            has_dates = bool(self._on_calendar and self._on_calendar.calendar.has_dates)
            places = part_places(
                self._named_inputs(),
                has_year=has_dates or bool({365, 366} & {*self.seasons_}),
                has_holidays=bool(self.holidays),
            )
            return Forecast._of(ahead, levels, places, index, self.confidence_level)

    def simulate(self, exog: Data, history: Data = None) -> Floats:
        """Feed the one-step model its own predictions, for any length. It changes nothing.

        Parameters
        ----------
        exog : array-like of shape (steps,) or (steps, columns), or int
            The inputs at each step. For a model without any, the number of steps.
        history : tuple (y, exog), optional
            The rows just before the first step, in place of the model's own past. Give `lags` + 1
            or more, and with a season several cycles. A model without inputs takes ``(y, None)``.

        Returns
        -------
        ndarray of shape (steps,)
        """
        with self._turn:
            return self._simulate(exog, history)

    def _simulate(self, exog: Data, history: Data) -> Floats:
        if exog is None:
            raise ValueError("exog is None; pass the inputs, or without any the number of steps")
        table = None if isinstance(exog, numbers.Integral) else self._table(exog)
        steps = integer(exog, "exog") if table is None else len(table)
        index = pandas_index(exog)
        if history is None:
            if not self._on_calendar:
                return self._core.simulate(steps, table, None, None)
            from surefoot._forecasting import by_stamp

            return by_stamp.simulate(self, steps, table, index)
        if not isinstance(history, tuple | list) or len(history) != 2:
            raise TypeError(
                f"history must be a pair, got {type(history).__name__}; pass (y, exog) or (y, None)"
            )
        past = as_vector(
            without_words(history[0], self._words[0] if self._words else ()), "history"
        )
        if not past.size:
            raise ValueError("history has no rows; pass at least one, or leave history out")
        past_index, past_table = (
            check_pairing(y=history[0], exog=history[1]),
            self._table(history[1]),
        )
        if past_index is None and index is None:
            return self._core.simulate(steps, table, past, past_table)
        from surefoot._forecasting import by_stamp

        return by_stamp.simulate_after(self, steps, (table, index), (past, past_table, past_index))

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            return super().__getstate__() | {"_levels": self._levels.names}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_levels": Levels(state.get("_levels", {}))})
        if "_exog_names" in state:  # As format 1 called them, in files too.
            self._input_names = vars(self).pop("_exog_names")

    def _describe(self) -> dict[str, Any]:
        return super()._describe() | {"numbering": self._numbering, "levels": self._levels.names}

    def _adopt(self, core: CompiledForecaster, saved: dict[str, Any]) -> None:
        self._numbering, self._levels = saved.get("numbering"), Levels(saved.get("levels", {}))
        super()._adopt(core, {"input_names": saved.get("exog_names")} | saved)
        own = split_marks(self.missing_values).words
        inputs = (
            own
            if self.exog_missing_values == "same"
            else split_marks(self.exog_missing_values).words
        )
        self._words = (own, inputs) if own or inputs else None

    @classmethod
    def _arguments_of(cls, options: Options) -> dict[str, Any]:
        return super()._arguments_of(options) | {
            "season": season_argument(options),
            "exog_missing_values": exog_mark_argument(options),
            "value_range": range_argument(options),
        }

    @classmethod
    def _spelling(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """A calendar gives the core a season of its own."""
        season = plain_season(arguments["season"])
        return super()._spelling(arguments) | {
            "absent": checked_absent(arguments["absent"]),
            "holidays": arguments["holidays"],
            "season": season,
        }

    def _named_inputs(self) -> list[Any]:
        return self._input_names or [f"x{i}" for i in range(self._core.n_exog() or 0)]

    def _has_numbers(self, place: int) -> bool:
        return bool(np.isfinite(self._core.history()[2][:, place : place + 1]).any())

    def _coded(self, exog: Data, *, is_row: bool = False) -> tuple[Data, Levels]:
        """With numbers in place of levels, and the levels from then on. It changes nothing."""
        if exog is None or not (self._levels.names or may_hold_levels(exog)):
            return exog, self._levels
        levels = self._levels.copy()
        return levels.coded(exog, self._has_numbers, is_row=is_row), levels

    @contextmanager
    def _learning_levels(self, exog: Data, *, is_row: bool = False) -> Iterator[Data]:
        """Gives `exog` as numbers. A block that is refused leaves the levels as they were."""
        before = self._core, self._levels
        exog, self._levels = self._coded(exog, is_row=is_row)
        try:
            if self._levels.names.keys() != before[1].names.keys():
                self._core = type(self._core)._from_bytes(self._core._to_bytes())
                self._core.set_categories(self._levels.names)
            yield exog
        except (TypeError, ValueError):
            self._core, self._levels = before
            raise

    def _next_position(self) -> int:
        return self._core.next_position()

    def _new_stamper(self) -> "Stamper":
        from surefoot._time.keeper import Timekeeper
        from surefoot._time.stamper import Stamper

        return Stamper(Timekeeper(self.freq, self.absent))

    def _run(self, values: Floats, table: NDArray[Any] | None, index: Any) -> Trace:
        if (index is not None or self._stamper) and (table is None or len(table) == len(values)):
            from surefoot._forecasting import by_stamp

            if trace := by_stamp.run(self, values, table, index):
                return trace
        trace = self._core.run(values, table, index)
        if index is not None and len(index):
            self._follow_numbers(index)
        return trace

    def _take_by_stamp(self, row: Floats | None, index: Any, *y: Any) -> Step:
        if len(values := as_vector(y[0], "y")) != 1:
            raise ValueError(f"y must be one value, got {len(values)}; use run for several")
        trace = self._run(values, row, index)
        return Step(*(getattr(trace, name).item() for name in FIELDS))

    def _follow_numbers(self, index: Any) -> None:
        before, self._numbering = self._numbering, None
        if index.dtype.kind in "iu" and not index.hasnans:
            steps = (
                np.unique(np.diff(index.to_numpy(np.int64)))
                if len(index) > 1
                else [before[1] if before else 1]
            )
            if len(steps) == 1 and (step := int(steps[0])) > 0:
                first = int(index[-1]) - step * (self._next_position() - 1)
                self._numbering = first, step, index.name if isinstance(index.name, str) else None

    def _numbers(self, steps: int) -> Any:
        if self._numbering is None:
            return None
        import pandas as pd

        (first, step, name), start = self._numbering, self._next_position()
        return pd.RangeIndex(first + step * start, first + step * (start + steps), step, name=name)

    def _table(self, exog: Data, *, row_ok: bool = False) -> NDArray[Any] | None:
        """1-D inputs are one column; with `row_ok`, one row if the model has several columns."""
        if exog is None:
            return None
        exog = without_words(exog, self._words[1] if self._words else ())
        dimensions = np.ndim(exog) if may_hold_levels(exog) else as_numbers(exog, "exog").ndim
        is_row = row_ok and dimensions < (2 if (self._core.n_exog() or 0) > 1 else 1)
        (check_row if is_row else check_table)(exog, self._input_names, "exog")
        array = as_numbers(self._coded(exog, is_row=is_row)[0], "exog")
        return as_table(array.reshape(1, -1) if is_row else array, "exog", column_ok=True)

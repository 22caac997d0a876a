"""Forecasts, intervals and outlier flags for one dirty series."""

import numbers
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting.arguments import ForecasterArguments
from surefoot._forecasting.clock import Clock, read_clock
from surefoot._forecasting.compiled import CompiledForecaster
from surefoot._forecasting.forecast import Forecast, kept_levels
from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Data, Floats, as_numbers, as_table, as_vector
from surefoot._shared.confidence import warn_if_unbounded
from surefoot._shared.labels import check_pairing, check_row, check_table, pandas_index
from surefoot._shared.public import public
from surefoot._shared.steps import Step
from surefoot._shared.stream_model import StreamModel
from surefoot._shared.timeline import check_future, follow_rows
from surefoot._shared.trace import Trace
from surefoot._shared.warn import warn


@public("surefoot")
class Forecaster(ForecasterArguments, StreamModel):
    """Forecast one series as it arrives, with intervals and outlier flags.

    It needs no scaling, cleaning or tuning. A Kalman-trained model predicts and judges each next
    value. Forecasts come from a small pretrained network that reads a window of the last rows,
    joined with that model where its record is better. The arguments are read-only attributes.

    Parameters
    ----------
    lags : int, default=8
        How many past differences of the series, and of each exogenous column, it reads.
    season : int, (int, int) or "auto", optional
        Steps per cycle, such as 24 for hourly data. That implies a long cycle of seven, the week; a
        pair gives both. "auto" looks for them in the data.
    horizon : int, default=1
        The most steps that `forecast` gives.
    window : int or "auto", default="auto"
        The rows kept, up to a million. "auto" keeps those that a forecast reads: eight long cycles,
        and at least 520. A saved model holds them.
    confidence_level : float, default=0.9
        The share of new observations that the intervals should hold.
    missing_values : float or sequence of float, optional
        Values that stand for "missing", as NaN does. Customary marks such as -9999 are found
        without being named, and flagged; ``()`` stops that search.
    exog_missing_values : float or sequence of float, "same" or None, default="same"
        The same for the exogenous columns.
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

    _compiled = CompiledForecaster
    _core: CompiledForecaster
    _lone_marks: ClassVar = {"missing_values": "lone_mark", "exog_missing_values": "lone_exog_mark"}
    _index_hint = ", or use Fleet, which sorts rows by id and stamp, and skips the old ones"
    _clock: Clock | None = None
    _stamped = 0  # `n_seen_` at the clock's last stamp.

    @property
    def seasons_(self) -> tuple[int, ...]:
        """The steps in the short and the long cycle; empty if there are none, or none found yet."""
        return self._core.seasons()

    @property
    def marks_(self) -> tuple[float, ...]:
        """The marks for "missing" that it has found, in the series or in an exogenous column."""
        return self._core.marks()

    def history(self) -> Any:
        """The rows in the window, from which forecasts are computed.

        Returns
        -------
        pandas.DataFrame
            The series and each exogenous column, by the row's position among all rows taken. Marks
            and infinite values are NaN, and of a long gap only the start is kept. While it holds
            rows that were rebuilt from an older release's file, ``is_stand_in`` tells them.
        """
        import pandas as pd

        with self._turn:
            positions, values, inputs, stand_ins = self._core.history()
            names = [
                *(self._target_names or ["y"]),
                *(self._input_names or (f"x{i}" for i in range(inputs.shape[1]))),
            ]
        index = pd.Index(positions, dtype=np.int64, name="position")
        rows = pd.DataFrame(np.column_stack([values, inputs]), index, names)
        return rows.assign(is_stand_in=np.arange(len(rows)) < stand_ins) if stand_ins else rows

    def update(self, y: float, exog: Data = None) -> Step:
        """Predict one value, then learn from it.

        Parameters
        ----------
        y : float
            NaN is a missing value, and infinity an outlier.
        exog : array-like of shape (columns,), optional
            Inputs that are known at this step. NaN repeats a column's last value. The first call
            to `update` or `run` fixes the columns.

        Returns
        -------
        Step
            Its bounds are infinite for the first few values: 10 or so at 90%, 100 at 99%.
        """
        if exog is None or type(exog) is np.ndarray:
            with self._turn:
                return self._core.update(y, exog)
        return self._take_row(exog, "exog", self._core.update, y)

    def run(self, y: Data, exog: Data = None) -> Trace:
        """`update` on each row in turn. After Ctrl-C the model keeps the rows that it finished.

        Parameters
        ----------
        y : array-like of shape (n,)
            Values at equal steps. A pandas index that is irregular, or that does not go on from
            the last call's, gets a warning.
        exog : array-like of shape (n,) or (n, columns), optional
            A row for each value of `y`, matched by position.

        Returns
        -------
        Trace
        """
        values = as_vector(y, "y")
        table = None if exog is None else as_table(exog, "exog", column_ok=True)
        index = pandas_index(y, exog)
        with self._taking_rows(y, exog, "exog"):
            is_stamped = index is not None and len(index) > 0
            clock = read_clock(index, self._clock_now()) if is_stamped else None
            trace = self._core.run(values, table, index)
            if is_stamped:
                self._clock, self._stamped = clock, self.n_seen_
        if len(values) and np.isnan(trace.cleaned[-1]):
            warn(
                f"all {self.n_seen_} value(s) of y so far are missing, so every prediction is NaN; "
                "check the column, and missing_values"
            )
        warn_if_unbounded(trace.upper[-1:], self.confidence_level)
        return trace

    def forecast(self, steps: int | None = None, exog: Data = None) -> Forecast:
        """Predict the next values. It changes nothing.

        Parameters
        ----------
        steps : int, optional
            At most `horizon`. By default the rows of `exog`, or else `horizon`.
        exog : array-like of shape (steps,) or (steps, columns), optional
            Needed if the model learned with it. NaN repeats a column's last value.

        Returns
        -------
        Forecast
            Before the first value everything is NaN.
        """
        with self._turn:
            table = self._table(exog, row_ok=True)
            if steps is None:
                steps = self.horizon if table is None else len(table)
            levels = kept_levels(self.confidence_level)
            parts = self._core.forecast(integer(steps, "steps"), table, levels)
            ahead = Forecast._of(parts, levels, self._clock_now())
            self._check_future(exog)
        return ahead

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
        if exog is None:
            raise ValueError("exog is None; pass the inputs, or without any the number of steps")
        table = None if isinstance(exog, numbers.Integral) else self._table(exog)
        steps = integer(exog, "exog") if table is None else len(table)
        if history is None:
            self._check_future(exog)
            return self._core.simulate(steps, table, None, None)
        if not isinstance(history, tuple | list) or len(history) != 2:
            raise TypeError(
                f"history must be a pair, got {type(history).__name__}; pass (y, exog) or (y, None)"
            )
        past = as_vector(history[0], "history")
        if not past.size:
            raise ValueError("history has no rows; pass at least one, or leave history out")
        check_pairing(y=history[0], exog=history[1])
        follow_rows(None, pandas_index(*history), 0)
        return self._core.simulate(steps, table, past, self._table(history[1]))

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_exog_names" in state:  # As release 0.1.0 called them, in files too.
            self._input_names = vars(self).pop("_exog_names")

    def _describe(self) -> dict[str, Any]:
        return super()._describe() | {"clock": self._clock_now()}

    def _adopt(self, core: CompiledForecaster, saved: dict[str, Any]) -> None:
        super()._adopt(core, {"input_names": saved.get("exog_names")} | saved)
        if clock := saved.get("clock"):
            self._clock, self._stamped = clock, self.n_seen_ - clock["rows_since"]

    def _check_future(self, exog: Data) -> None:
        check_future(self._timeline, pandas_index(exog), self.n_seen_, "exog")

    def _clock_now(self) -> Clock | None:
        return self._clock and self._clock | {"rows_since": self.n_seen_ - self._stamped}

    def _table(self, exog: Data, *, row_ok: bool = False) -> NDArray[Any] | None:
        """1-D inputs are one column; with `row_ok`, one row if the model has several columns."""
        if exog is None:
            return None
        array = as_numbers(exog, "exog")
        is_row = row_ok and (
            array.ndim == 0 or (array.ndim == 1 and (self._core.n_exog() or 0) > 1)
        )
        (check_row if is_row else check_table)(exog, self._input_names, "exog")
        return as_table(array.reshape(1, -1) if is_row else array, "exog", column_ok=True)

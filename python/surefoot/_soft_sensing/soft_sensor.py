"""Estimates of a quantity that a lab measures rarely and late."""

from copy import copy
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Data, Floats, as_table, as_vector, refuse_times
from surefoot._shared.confidence import warn_if_unbounded
from surefoot._shared.labels import is_pandas
from surefoot._shared.options import Arguments, MissingValues, RandomSource, lists_arguments
from surefoot._shared.public import public
from surefoot._shared.stream_model import StreamModel
from surefoot._shared.warn import warn
from surefoot._soft_sensing.compiled import CompiledSoftSensor
from surefoot._soft_sensing.estimate import Estimate

if TYPE_CHECKING:  # It imports pandas.
    from surefoot._time.stamper import Stamper

# A record looks filled if more than this share of its labels repeat the row before. With less, a
# coarse analyser that reports at every row would be taken for one.
_MAX_REPEATS = 0.6
_LEAST_LABELS = 50  # With fewer, a calm hour would look the same.

Fields: TypeAlias = tuple[Floats, Floats, Floats, NDArray[np.bool_]]


@lists_arguments
class SoftSensorArguments(Arguments):
    _: KW_ONLY
    max_delay: int = 1000
    freq: str | int | None = None
    confidence_level: float = 0.9
    missing_values: MissingValues = None
    random_state: RandomSource = None


@public("surefoot")
class SoftSensor(SoftSensorArguments, StreamModel):
    """Estimate, at every row of sensor readings, a quantity that a lab measures rarely and late.

    It needs no scaling, lags or tuning. It replaces missing and spiked readings, doubts wild lab
    values, and its memory does not grow with the stream. The arguments are read-only attributes.

    Parameters
    ----------
    max_delay : int, default=1000
        The most rows by which a label may be late, up to 100,000. The model keeps that many rows,
        at 80 bytes for each input.
    freq : str or int, optional
        As for `Forecaster`. With stamps, delays and ages count steps, absent ones included.
    confidence_level : float, default=0.9
        The share of labels that the intervals should hold.
    missing_values : float or sequence of float, optional
        Values that stand for "missing" in inputs and labels, as NaN does.
    random_state : int, Generator or RandomState, optional
        Seeds the networks' initial weights.

    Examples
    --------
    >>> import numpy as np
    >>> from surefoot import SoftSensor
    >>> t = np.arange(2000)
    >>> X = np.c_[np.sin(t / 30), np.cos(t / 47)]
    >>> lab = np.where(t % 20 == 0, 5 + X[:, 0] - X[:, 1], np.nan)
    >>> model = SoftSensor(random_state=0)
    >>> history = model.run(X, lab, delay=10)
    >>> now = model.update([np.sin(2000 / 30), np.nan])
    >>> round(now.prediction, 1), now.bad_inputs.tolist()
    (4.2, [False, True])
    >>> model.label(42.0)
    True
    """

    _compiled = CompiledSoftSensor
    _core: CompiledSoftSensor
    #: The newest step that has had a label; None if an older release did not note it.
    _labelled: int | None = None

    def update(self, x: Data) -> Estimate[float]:
        """Take the next row of readings, and estimate the quantity at that row.

        Parameters
        ----------
        x : array-like of shape (inputs,)
            NaN is a missing reading. The first row fixes the inputs, of which there may be 100.
            A row of a pandas frame brings its stamp.

        Returns
        -------
        Estimate
        """
        refuse_times(x, "x")
        return Estimate(*self._take_row(x, "x", self._core.update), copy(self._input_names))

    def label(self, y: float, age: int = 0) -> bool:
        """Learn a lab value. Labels may come in any order.

        Parameters
        ----------
        y : float
            NaN teaches nothing.
        age : int, default=0
            How many rows before the newest one the sample was drawn; at most `max_delay`.

        Returns
        -------
        bool
            Whether the value looks wild, and is worth a second test. It then teaches little.
        """
        with self._turn:
            is_wild = self._core.label(y, integer(age, "age"))
            if not np.isnan(y):
                self._labelled = max(self._labelled or 0, self.n_seen_ - 1 - int(age))
            return is_wild

    def run(self, X: Data, y: Data, delay: int = 1) -> Estimate[Floats]:
        """Replay a record as it happened. After Ctrl-C the model keeps the rows that it finished.

        Parameters
        ----------
        X : array-like of shape (n, inputs) or (n,)
            Readings at equal steps, or with stamps in a pandas index. Those may come in any order
            and skip steps. A step that the model has passed has no estimate, but a label there is
            learned if it is newer than all others.
        y : array-like of shape (n,)
            Each lab value at the row where its sample was drawn, and NaN at the other rows.
            Labels that mostly repeat the row before, as filled ones do, get a warning.
        delay : int, default=1
            ``y[t]`` is first used at row ``t + delay``, even if that row comes in a later call.

        Returns
        -------
        Estimate
        """
        refuse_times(X, "X")
        table, labels = as_table(X, "X", column_ok=True), as_vector(y, "y")
        if is_pandas(X) and is_pandas(y) and len(X) != len(y):
            raise ValueError(
                f"X has {len(X)} rows but y has {len(y)}; pass y.reindex(X.index), after rounding "
                "the lab's times to those of X"
            )
        self._warn_if_filled(labels)
        with self._taking_rows(y, X, "X") as index:
            before, fields = self.n_seen_, self._run(table, labels, index, integer(delay, "delay"))
        estimate = Estimate(*fields, copy(self._input_names), index)
        if self.n_seen_ > before and np.isnan(estimate.prediction).all():
            warn(
                f"no label had arrived by the last of the {self.n_seen_} row(s) so far, so every "
                "prediction is NaN; check y, delay and missing_values"
            )
        warn_if_unbounded(estimate.upper[-1:], self.confidence_level)
        return estimate

    def _describe(self) -> dict[str, Any]:
        return super()._describe() | {"labelled": self._labelled}

    def _adopt(self, core: CompiledSoftSensor, saved: dict[str, Any]) -> None:
        super()._adopt(core, saved)
        self._labelled = saved.get("labelled", None if core.n_seen() else -1)

    def _run_steps(self, X: NDArray[Any], y: Floats, delay: int) -> Fields:
        before, fields = self.n_seen_, self._core.run(X, y, delay)
        if (given := np.flatnonzero(~np.isnan(y))).size:
            self._labelled = before + int(given[-1])
        return fields

    def _next_position(self) -> int:
        return self._core.n_seen()

    def _new_stamper(self) -> "Stamper":
        from surefoot._time.keeper import Timekeeper
        from surefoot._time.stamper import Stamper

        return Stamper(Timekeeper(self.freq, "gap", has_seasons=False))

    def _run(self, X: NDArray[Any], y: Floats, index: Any, delay: int) -> Fields:
        # Every row counts, with or without a label, so the column that stands for a target is full.
        tracks = self._stamper.keeper.tracks if self._stamper else None
        fits = len(X) == len(y) and (not tracks or tracks.held.values.shape[1] == 2 + X.shape[1])
        if not fits or (found := self._admit(index, np.zeros(len(y)), y, X)) is None:
            return self._run_steps(X, y, delay)  # The core refuses what does not fit.
        stamper, rows, positions = found
        last, before = int(stamper.tracks.last[0]), self.n_seen_
        steps = np.arange(last + 1, rows.positions.max(initial=last) + 1)
        values = rows.at(0 * steps, steps)
        self._core.run(values[:0, 2:], values[:0, 1], delay)  # It may refuse the delay.
        newest = before if self._labelled is None else self._labelled
        ages = last - rows.positions
        is_late = (ages >= 0) & (ages <= min(before - 2 - newest, self.max_delay))
        for age, label in zip(ages[is_late], rows.values[is_late, 1], strict=True):
            self.label(label, age)
        try:
            fields = self._run_steps(values[:, 2:], values[:, 1], delay)
        finally:
            if taken := self.n_seen_ - before:
                done = np.zeros(taken, np.int64), steps[:taken]
                self._stamper = stamper.on(stamper.tracks.passed(done, done[1], rows.has(*done)))
        places = np.maximum(positions - last, 0)  # A step that has passed gets the blank row.
        prediction, lower, upper = (np.r_[np.nan, each][places] for each in fields[:3])
        bad_inputs = np.vstack([np.zeros(X.shape[1], bool), fields[3].reshape(-1, X.shape[1])])
        return prediction, lower, upper, bad_inputs[places]

    def _take_by_stamp(self, row: Floats | None, index: Any, *y: Any) -> Any:
        assert row is not None
        *numbers, bad_inputs = self._run(row, np.full(1, np.nan), index, 1)
        return *(each.item() for each in numbers), bad_inputs[0]

    def _warn_if_filled(self, labels: Floats) -> None:
        with np.errstate(over="ignore"):  # A mark also holds once it has passed through float32.
            marks = np.asarray(self.missing_values or (), np.float32)
            is_given = np.isfinite(labels) & ~np.isin(labels.astype(np.float32), marks)
        given, repeats = is_given.sum(), (is_given[1:] & (labels[1:] == labels[:-1])).sum()
        if given >= _LEAST_LABELS and repeats > _MAX_REPEATS * given:
            warn(
                f"{repeats} of the {given} labels in y repeat the row before, and each is learned "
                "as a new lab value; if y was filled between labs, pass "
                "y.where(y != y.shift()), or list the filler in missing_values"
            )

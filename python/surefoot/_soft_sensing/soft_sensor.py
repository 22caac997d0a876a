"""Estimates of a quantity that a lab measures rarely and late."""

from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arguments import Seed, integer, real, seed_from
from surefoot._shared.arrays import Data, Floats, as_vector
from surefoot._shared.confidence import warn_if_unbounded
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import check_pairing, check_table, column_names, row_names
from surefoot._shared.marks import MissingValues, mark_options, split_marks
from surefoot._shared.stream_model import StreamModel
from surefoot._soft_sensing.compiled import CompiledSoftSensor
from surefoot._soft_sensing.estimate import Estimate
from surefoot._soft_sensing.lab import (
    Record,
    Results,
    Steps,
    by_row,
    check_lab,
    find_arrivals,
    record_of,
    rows_of,
)
from surefoot._soft_sensing.readings import Reader, stamped
from surefoot._tables.cells import Form

if TYPE_CHECKING:  # These import pandas.
    from surefoot._time.stamper import Stamper


class SoftSensor(StreamModel):
    """Estimate, at every row of sensor readings, a quantity that a lab measures rarely and late.

    It needs no scaling, lags or tuning. It replaces missing, spiked and stuck readings, doubts
    wild lab values, and its memory does not grow with the stream. The arguments are read-only
    attributes.

    Parameters
    ----------
    max_delay : int, default=1000
        The most rows by which a label may be late, up to 100,000. The model keeps that many rows,
        at 80 bytes for each input.
    freq : str or int, optional
        As for `Forecaster`. With stamps, delays and ages count steps, absent ones included.
    confidence_level : float, default=0.9
        The share of labels that the intervals should hold.
    missing_values : float, str or a sequence of them, optional
        Values that stand for "missing" in inputs and labels, as NaN and status words do. Customary
        marks such as -9999, and padding between labels, are found without being named; ``()`` stops
        that search.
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

    __module__ = "surefoot"

    _compiled = CompiledSoftSensor
    _core: CompiledSoftSensor
    #: It is replaced, and never changed.
    _reader = Reader()

    max_delay: int
    confidence_level: float
    missing_values: MissingValues

    def __init__(
        self,
        *,
        max_delay: int = 1000,
        freq: str | int | None = None,
        confidence_level: float = 0.9,
        missing_values: MissingValues = None,
        random_state: Seed = None,
    ) -> None:
        core = CompiledSoftSensor(
            max_delay=integer(max_delay, "max_delay"),
            confidence_level=real(confidence_level, "confidence_level"),
            seed=seed_from(random_state),
            **mark_options(missing_values),
        )
        given = {"freq": freq, "missing_values": missing_values, "random_state": random_state}
        self._adopt(core, self._spelling(given))

    def update(self, x: Data) -> Estimate[float]:
        """Take the next row of readings, and estimate the quantity at that row.

        Parameters
        ----------
        x : array-like of shape (inputs,)
            NaN or a status word is a missing reading. The first row fixes the inputs, of which
            there may be 100. A row of a frame brings its stamp.

        Returns
        -------
        Estimate
        """
        with self._turn:
            is_plain = type(x) is np.ndarray and x.dtype.kind == "f"
            if is_plain and self._stamper is None:  # It has no label to check.
                return Estimate(*self._core.update(x), copy(self._input_names))
            numbers = x if is_plain else self._reader.row(x)
            if numbers is not None:
                fields = self._take_row(x, "x", lambda _: self._core.update(numbers), cells=numbers)
                return Estimate(*fields, copy(self._input_names))
            if len(frame := _as_frame(x)) != 1:
                raise ValueError(
                    f"x must be one sample, got {len(frame)} rows; use run for several"
                )
            return Estimate(*_of_one_row(self._run(frame, None, 1)), copy(self._input_names))

    def label(self, y: Data, age: int = 0, *, at: Any = None) -> bool:
        """Learn a lab result. Results may come in any order, and one that comes twice counts once.

        Parameters
        ----------
        y : float
            NaN or a status word teaches nothing. A slice of a stamped Series brings its stamp.
        age : int, default=0
            How many rows before the newest one the sample was drawn; at most `max_delay`.
        at : timestamp, optional
            When the sample was drawn, in place of `age`. It counts for the nearest row.

        Returns
        -------
        bool
            Whether the value looks wild, and is worth a second test. It then teaches little.
        """
        with self._turn:
            age, reader = integer(age, "age"), self._reader
            if at is not None and age:
                raise ValueError(f"both age={age} and at={at!r} are given; pass one of them")
            if at is None and not age and self._on_calendar and self._has_stamps(y) and len(y) == 1:
                at = y.index[0]
            if at is not None:
                age = self._age_at(at)
            if not isinstance(y, float):
                y, reader = reader.table([y] if np.ndim(y) == 0 else y, "y", is_new=False)
            is_wild = self._core.label(y, age)
            vars(self)["_reader"] = reader
            return is_wild

    def run(self, X: Data, y: Data, delay: Any = None) -> Estimate[Floats]:
        """Replay a record as it happened. After Ctrl-C the model keeps the rows that it finished.

        Parameters
        ----------
        X : array-like of shape (n, inputs) or (n,)
            Readings at equal steps, or with stamps in a pandas index or in one column of times.
            Those may come in any order and skip steps. A step that the model has passed has no
            estimate. Status words such as "Bad Input" are missing readings.
        y : array-like
            The lab's results, with the stamps of their samples. Without stamps of its own it has a
            value for each row of X, and between results NaN, padding or the last one again.
        delay : int, duration or array-like
            How long a result takes, which must be given: a number of rows, a duration such as
            ``"45min"``, or for each value of `y` one of those or its time of arrival. A result is
            first used at the row where it is due, even if that row comes in a later call.

        Returns
        -------
        Estimate
        """
        if y is None:
            raise ValueError("y is None; pass the lab's results, with NaN or no rows for none")
        with self._turn:
            before, estimate = self.n_seen_, self._run(X, y, delay)
            has_no_label = self.n_seen_ > before and np.isnan(estimate.prediction).all()
        warn_if_unbounded(np.inf if has_no_label else estimate.upper[-1:], self.confidence_level)
        return estimate

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            return super().__getstate__() | {"_reader": self._saved_forms()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._restore_reader(state.get("_reader", {}))

    def _describe(self) -> dict[str, Any]:
        return super()._describe() | {"forms": self._saved_forms()}

    def _adopt(self, core: CompiledSoftSensor, saved: dict[str, Any]) -> None:
        super()._adopt(core, saved)
        self._restore_reader(saved.get("forms", {}))

    def _saved_forms(self) -> dict[int, tuple[Any, ...]]:
        return {place: tuple(form) for place, form in self._reader.forms.items()}

    def _restore_reader(self, saved: dict[int, tuple[Any, ...]]) -> None:
        forms = {place: Form(*form) for place, form in saved.items()}
        self._reader = Reader(split_marks(self.missing_values).words, forms)

    def _next_position(self) -> int:
        return self._core.n_seen()

    def _new_stamper(self) -> "Stamper":
        from surefoot._time.keeper import Timekeeper
        from surefoot._time.stamper import Stamper

        return Stamper(Timekeeper(self.freq, "gap", has_seasons=False))

    def _take_by_stamp(self, row: Floats | None, index: Any, *y: Any) -> Any:
        assert row is not None
        steps = self._steps(row, index)
        return _of_one_row(self._learn(steps, Results.none()))

    def _has_stamps(self, data: Data) -> bool:
        """Integers count only where they are the steps of the readings."""
        if not is_pandas(data):
            return False
        from surefoot._time.index import holds_times

        has_steps = isinstance(self.freq or self.freq_, int)
        return holds_times(data.index) or (has_steps and data.index.dtype.kind in "iu")

    def _age_at(self, stamp: Any) -> int:
        import pandas as pd

        if not (record := self._record()):
            raise ValueError(
                f"at is {stamp!r}, but no row has had a stamp; give age, or give update the rows "
                "of a stamped frame"
            )
        age = -1 - int(record.steps(record.instants(pd.Index([stamp]), "at"))[0])
        if age > self.max_delay:
            raise ValueError(
                f"at is {stamp}, which is {age} rows ago, but the model keeps only max_delay="
                f"{self.max_delay}; drop this result, or make a model with a larger max_delay"
            )
        return age

    def _run(self, X: Data, y: Data, delay: Any) -> Estimate[Floats]:
        """`y` is None for a row without a result. Nothing changes until all has been checked."""
        check_lab(y, delay)
        X, y, before = stamped(X), stamped(y), self.n_seen_
        names = check_table(X, self._input_names, "X")
        target = check_table(y, self._target_names, "y")
        table, reader = self._reader.table(X, "X", is_new=not before)
        values = np.full(len(table), np.nan)
        if y is not None:
            column, reader = reader.table(y, "y", is_new=not before)
            values = as_vector(column, "y")
        is_by_stamp = self._has_stamps(y) and (
            self._has_stamps(X) or (bool(self._on_calendar) and len(values) != len(table))
        )
        is_by_label = not is_by_stamp and len(values) != len(table)
        index = check_pairing(X=X, y=None if is_by_stamp or is_by_label else y)
        steps, is_given = self._steps(table, index), ~np.isnan(values)
        drawn = None
        if is_by_stamp and steps.record and is_given.any():
            drawn = steps.record.instants(y.index[is_given], "the index of y")
            samples = steps.record.steps(drawn)
        elif is_by_stamp and not is_given.any():
            samples = steps.places[:0]
        else:
            samples = steps.places[rows_of(y, X, len(values), len(table))[is_given]]
        arrivals = find_arrivals(delay, is_given, samples, steps.record, drawn)
        if (longest := (arrivals - samples).max(initial=0)) > self.max_delay:
            raise ValueError(
                f"delay is up to {longest} rows, but the model keeps only max_delay="
                f"{self.max_delay}; make a model with a larger max_delay, or resample to fewer rows"
            )
        results = Results(values[is_given], samples, arrivals)
        try:  # Readings from before the model's first row are skipped, and so are their results.
            estimate = self._learn(steps, results.take(samples >= -before))
        finally:
            if self.n_seen_ > before:
                self._input_names, self._target_names, self._reader = names, target, reader
        estimate.input_names, estimate.index = copy(self._input_names), index
        return estimate

    def _steps(self, table: NDArray[Any], index: Any) -> Steps:
        """It changes nothing."""
        tracks = self._stamper.keeper.tracks if self._stamper else None
        fits = not tracks or tracks.held.values.shape[1] == 1 + table.shape[1]
        # Every row counts, with or without a label, so the column that stands for a target is full.
        if fits and (found := self._admit(index, np.zeros(len(table)), table)):
            stamper, rows, positions = found
            record = record_of(stamper, self.n_seen_)
            record = record._replace(
                first=int(positions.min(initial=record.first)),
                last=int(positions.max(initial=record.last)),
            )
            new = np.arange(record.next, record.last + 1)
            return Steps(rows.at(0 * new, new)[:, 1:], positions - record.next, record, rows)
        return Steps(table, np.arange(len(table)), self._record() if fits else None, None)

    def _record(self) -> Record | None:
        stamper, taken = self._on_calendar, self.n_seen_
        return record_of(stamper.on(stamper.track(taken)), taken) if stamper else None

    def _learn(self, steps: Steps, results: Results) -> Estimate[Floats]:
        before, (table, places, record, rows) = self.n_seen_, steps
        try:
            *numbers, bad_inputs, is_result, is_wild = self._core.run(table, *results)
        finally:
            if record and rows and (taken := self.n_seen_ - before):
                done, stamper = (
                    (np.zeros(taken, np.int64), record.next + np.arange(taken)),
                    record.stamper,
                )
                self._stamper = stamper.on(stamper.tracks.passed(done, done[1], rows.has(*done)))
        if rows:
            at = np.maximum(places + 1, 0)  # A step that has passed gets the blank row.
            numbers = [np.r_[np.nan, each][at] for each in numbers]
            bad_inputs = np.vstack([np.zeros(table.shape[1], bool), bad_inputs])[at]
        estimate: Estimate[Floats] = Estimate(numbers[0], numbers[1], numbers[2], bad_inputs)
        estimate.labels, estimate.wild_labels = by_row(places, results, is_result, is_wild)
        return estimate


def _of_one_row(estimate: Estimate[Floats]) -> tuple[float, float, float, NDArray[np.bool_]]:
    numbers = estimate.prediction.item(), estimate.lower.item(), estimate.upper.item()
    return *numbers, estimate.bad_inputs[0]


def _as_frame(row: Data) -> Data:
    if is_pandas(row) and row.ndim == 1:
        return row.to_frame().T
    if column_names(row) is not None:
        return row
    if names := row_names(row):
        import pandas as pd

        return pd.DataFrame([row], columns=names)
    return np.array(row, object, ndmin=2)

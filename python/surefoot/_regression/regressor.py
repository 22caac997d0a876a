"""The self-tuning Kalman regressor, as a scikit-learn estimator and a stream model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sklearn.base import RegressorMixin

from surefoot._regression import order
from surefoot._regression.compiled import CompiledRegressor
from surefoot._shared.arguments import (
    Options,
    Seed,
    dtype_name,
    flag,
    integer,
    integers,
    optional,
    real,
    seed_from,
    text,
)
from surefoot._shared.arrays import Data, Floats, as_numbers, as_table, as_vector, as_weights
from surefoot._shared.confidence import warn_if_unbounded
from surefoot._shared.estimator import Estimator
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import (
    Names,
    check_row,
    column_names,
    pandas_index,
    row_names,
)
from surefoot._shared.marks import MissingValues, mark_options, split_marks, without_words
from surefoot._shared.progress import Callback, progress_bar
from surefoot._shared.steps import Step
from surefoot._shared.trace import Trace
from surefoot._shared.warn import warn_of_repeats
from surefoot._time import old_stamps

_UNLABELLED = (np.ndarray, list, tuple)


class KalmanMLPRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A small network, trained by an outlier-robust Kalman filter that tunes itself.

    It scales its data, learns its noise and calibrates its intervals. Use `fit` on a table, and
    `update`, `run` or `partial_fit` on a stream, where it also follows lasting changes.

    A new `confidence_level` or `outlier_threshold` takes effect at the next row. The model's other
    arguments wait for `fit`, and it warns if it goes on learning before then.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int, default=(20,)
        An empty one gives a robust linear model. A step costs the square of the weights.
    activation : {"tanh", "sigmoid", "relu"}, default="tanh"
    dof : float, default=4.0
        Degrees of freedom of the noise. Fewer are more robust; infinity is a plain EKF.
    method : {"ekf", "iterated", "unscented", "information"}, default="ekf"
        See `surefoot.core.KalmanFilter`.
    rank : int, optional
        For networks past a few thousand weights: keep a low-rank precision, at a linear cost.
    initial_variance, process_noise : float or "auto", default="auto"
        A weight's first variance and its drift per sample, in the standardised network.
    observation_noise : float or "auto", default="auto"
        The variance of ordinary noise, in the units of y. "auto" learns it.
    skip : bool, default=True
        Add a linear path from the inputs to the outputs.
    standardize : bool, default=True
        Turn it off only for data that is already of unit size.
    max_epochs : int or "auto", default="auto"
        The most passes of `fit`, which stops sooner once held-out rows stop improving.
    merge_repeats : bool, default=True
        Whether `fit` learns copies, near copies and forward-filled targets only once.
    confidence_level : float, default=0.9
        Of the bounds in a `Step` or a `Trace`.
    outlier_threshold : float, default=6.0
        The score above which a `Step` is flagged. It does not change what is learned.
    dtype : {"auto", "float64", "float32"}, default="auto"
        Of the covariance. "auto" is float32 from 500 weights, where that halves time and memory.
    missing_values : float, str, a sequence of them, or None, default=None
        Marks of absent inputs and targets, such as 0, NaN or "Bad Input". Customary ones such as
        -9999 are found without being named; ``()`` stops that search. An absent input repeats its
        last value in a stream and is the column's centre elsewhere; either way the interval widens.
    random_state : int, NumPy generator or None, default=None
        Seeds the initial weights and the shuffling.
    verbose : bool, default=False
        Draw a progress bar.

    Attributes
    ----------
    coef_ : ndarray of shape (inputs,) or (outputs, inputs)
        Without hidden layers, the slopes, in the data's units. A model that has a second learner
        for rows of another kind has none.
    intercept_ : float or ndarray of shape (outputs,)
        Without hidden layers, the prediction where all inputs are 0.
    row_weights_ : ndarray of shape (n,) or (n, outputs)
        After `fit`, each training row's weight: 1 if ordinary, and near 0 for an outlier.
    n_iter_ : int
        After `fit`, its number of epochs.
    marks_ : tuple of float
        The marks for "absent" that it has found in the inputs or the targets.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        If X had text column names.

    References
    ----------
    N. Vuković, M. Mitić and Z. Miljković (2015), for the filter, EKF-OR.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.linspace(-2, 2, 200).reshape(-1, 1)
    >>> y = X[:, 0] ** 2
    >>> y[50] = 1000
    >>> model = KalmanMLPRegressor(random_state=0).fit(X, y)
    >>> model.predict([[-1.0]]).round(1), int(model.row_weights_.argmin())
    (array([1.]), 50)
    >>> model.update([0.5], -99.0).is_outlier
    True
    """

    __module__ = "surefoot"

    _saved_attributes = (*Estimator._saved_attributes, "_flat", "_seen")
    _compiled = CompiledRegressor
    _core: CompiledRegressor
    _flat: bool  # Whether the first target was 1-D.
    _seen: order.Seen = None

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (20,),
        *,
        activation: str = "tanh",
        dof: float = 4.0,
        method: str = "ekf",
        rank: int | None = None,
        initial_variance: float | Literal["auto"] = "auto",
        process_noise: float | Literal["auto"] = "auto",
        observation_noise: float | Literal["auto"] = "auto",
        skip: bool = True,
        standardize: bool = True,
        confidence_level: float = 0.9,
        outlier_threshold: float = 6.0,
        dtype: DTypeLike = "auto",
        missing_values: MissingValues = None,
        max_epochs: int | Literal["auto"] = "auto",
        merge_repeats: bool = True,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.dof = dof
        self.method = method
        self.rank = rank
        self.initial_variance = initial_variance
        self.process_noise = process_noise
        self.observation_noise = observation_noise
        self.skip = skip
        self.standardize = standardize
        self.confidence_level = confidence_level
        self.outlier_threshold = outlier_threshold
        self.dtype = dtype
        self.missing_values = missing_values
        self.max_epochs = max_epochs
        self.merge_repeats = merge_repeats
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Forget everything and learn a table: X of shape (n, inputs), y (n,) or (n, outputs).

        Only the ratios of `sample_weight` count, and 0 leaves a row out.
        """
        with self._learning(X, y, sample_weight, afresh=True) as (core, inputs, targets, callback):
            core.learn(inputs, targets, as_weights(sample_weight, len(inputs)), True, callback)
            merged = core.n_merged()
        warn_of_repeats(merged)
        return self

    def partial_fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Learn more rows, once and in order, by stamp if they have any. Chunks change nothing.

        A NaN target is skipped, and so is a row of weight 0. Other weights count beside the mean
        of the recent ones. After Ctrl-C the model keeps the rows that it finished.
        """
        with self._learning(X, y, sample_weight) as (core, inputs, targets, callback):
            weights = as_weights(sample_weight, len(inputs))
            rows = order.by_stamp((X, y), len(inputs), len(targets))
            core.learn(
                inputs[rows],
                targets[rows],
                None if weights is None else weights[rows],
                False,
                callback,
            )
        return self

    def run(self, X: Data, y: Data) -> Trace:
        """Do `partial_fit`, and return what was predicted and flagged at each row.

        Rows that are stamped before those of an earlier `run` are skipped, and have no prediction.
        """
        with self._learning(X, y) as (core, inputs, targets, callback):
            index, names = pandas_index(y, X), column_names(y)
            rows, seen = order.unseen((X, y), len(inputs), targets, self._seen)
            trace = None
            if isinstance(rows, slice) or rows.size:
                trace = core.run(inputs[rows], targets[rows], callback, self._flat, index, names)
            self._seen = seen
        return order.as_given(trace, rows, self._shaped(targets), index=index, output_names=names)

    def update(self, x: Data, y: Data) -> Step:
        """Learn one sample: x of shape (inputs,), and y a number or of shape (outputs,).

        The Step holds the prediction and the bounds from before y was seen.
        """
        with self._turn:
            if self._must_compare:  # Asked here, since a short step cannot afford a call.
                self._follow_arguments()
            if self.missing_values is not None:
                x, y = self._without_words(x), self._without_words(y)
            if not hasattr(self, "_core"):
                return self._update_slowly(x, y)
            if type(x) not in _UNLABELLED and not self._is_known_row(x):
                return self._update_slowly(x, y)
            if isinstance(y, float):
                return self._core.update(x, y, self._flat)
            names = self._target_names if self._flat else self._check_sample_target(y)
            step = self._core.update(x, y, self._flat)
            if names is not self._target_names:
                self._target_names = names
            return step

    @overload
    def predict(self, X: Data, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: Data, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    @overload
    def predict(self, X: Data, return_std: bool) -> Floats | tuple[Floats, Floats]: ...
    def predict(self, X: Data, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """The predictions; with `return_std` also a new observation's calibrated deviation."""
        with self._turn:
            inputs = self._features(X)
            mean, std = self._core.predict(inputs, return_std)
            return (self._shaped(mean), self._shaped(std)) if return_std else self._shaped(mean)

    def predict_interval(self, X: Data, confidence_level: float | None = None) -> Floats:
        """Bounds for a new observation, of shape (n, 2) or (n, outputs, 2): lower, then upper.

        They are calibrated on the errors of up to 1,000 held-out or 2,000 recent rows. With too
        few for the level they are infinite, with a warning. The default level is the model's own.
        """
        with self._turn:
            inputs = self._features(X)
            level = self.confidence_level if confidence_level is None else confidence_level
            bounds = self._core.predict_interval(inputs, real(level, "confidence_level"))
            warn_if_unbounded(bounds, level)
            return self._shaped(bounds)

    @property
    def coef_(self) -> Floats:
        return self._coefficients()[..., :-1]

    @property
    def intercept_(self) -> float | Floats:
        return self._coefficients()[..., -1][()]

    @property
    def row_weights_(self) -> Floats:
        return self._shaped(self._last_fit()[1])

    @property
    def n_iter_(self) -> int:
        return self._last_fit()[0]

    @property
    def marks_(self) -> tuple[float, ...]:
        if not hasattr(self, "_core"):
            raise AttributeError("marks_ describes the data; call fit or update first")
        with self._turn:
            return self._core.marks()

    def _add_inputs(self, earlier: Floats) -> None:
        """Append unnamed inputs that have had these values so far. Nothing is forgotten."""
        is_marked = np.isin(earlier, split_marks(self.missing_values).numbers)
        self._core.add_inputs(np.where(is_marked, np.nan, earlier))
        self.n_features_in_ += len(earlier)

    def _without_words(self, data: Data) -> Data:
        marks = self.missing_values
        return data if marks is None else without_words(data, split_marks(marks).words)

    def _features(self, X: Data, *, reset: bool = False) -> NDArray[Any]:
        return super()._features(self._without_words(X), reset=reset)

    def _options(self) -> Options:
        marks = mark_options(self.missing_values)
        if split_marks(self.missing_values).words:  # They reach the core as NaN.
            marks["missing_values"] += (np.nan,)
        return {
            "hidden_layer_sizes": integers(self.hidden_layer_sizes, "hidden_layer_sizes"),
            "activation": text(self.activation, "activation"),
            "dof": real(self.dof, "dof"),
            "method": text(self.method, "method"),
            "rank": optional(integer, self.rank, "rank", None),
            "initial_variance": optional(real, self.initial_variance, "initial_variance"),
            "process_noise": optional(real, self.process_noise, "process_noise"),
            "observation_noise": optional(real, self.observation_noise, "observation_noise"),
            "skip": flag(self.skip, "skip"),
            "standardize": flag(self.standardize, "standardize"),
            "dtype": dtype_name(self.dtype),
            "max_epochs": optional(integer, self.max_epochs, "max_epochs"),
            "merge_repeats": flag(self.merge_repeats, "merge_repeats"),
            **marks,
            **self._midstream_options(),
        }

    def _midstream_options(self) -> Options:
        return {
            "confidence_level": real(self.confidence_level, "confidence_level"),
            "outlier_threshold": real(self.outlier_threshold, "outlier_threshold"),
        }

    def _is_known_row(self, x: Data) -> bool:
        """Whether x is one sample, with the labels that the model has learned."""
        names = row_names(x)
        if names is None or names != self._input_names:
            return False
        return isinstance(x, tuple) or getattr(x, "ndim", 2) == 1 or len(x) == 1

    def _update_slowly(self, x: Data, y: Data) -> Step:
        """For the first sample, and for one whose labels are not the learned ones."""
        if is_pandas(x) and x.ndim == 1:
            x = x.to_frame().T
        is_frame = column_names(x) is not None
        table = x if is_frame else [x] if row_names(x) else as_vector(x, "x")[np.newaxis]
        if len(table) != 1:
            raise ValueError(f"x must be one sample, got {len(table)} rows; use run for several")
        target = as_numbers(y, "y")
        target = target[np.newaxis] if target.ndim < 2 else target
        names = self._check_sample_target(y)
        with self._learning(table, target, quiet=True) as (core, inputs, targets, _):
            self._target_names = names
            return core.update(inputs, targets, self._flat)

    def _check_sample_target(self, y: Data) -> Names:
        """The labels of a lone value may as well be those of its row, so they say nothing."""
        if len(row_names(y) or ()) < 2:
            return self._target_names
        return check_row(y, self._target_names, "y")

    def _coefficients(self) -> Floats:
        with self._turn:
            if not hasattr(self, "_core") or self._core._options()["hidden_layer_sizes"]:
                raise AttributeError(
                    "coef_ and intercept_ need a linear model; fit one with hidden_layer_sizes=()"
                )
            if (found := self._core.coefficients()) is None:
                raise AttributeError(
                    "rows of two kinds have a learner each, so no one coef_ and intercept_ "
                    "describe the model; fit a model on the rows of each kind"
                )
            return found[0] if self._flat else found

    def _last_fit(self) -> tuple[int, Floats]:
        with self._turn:
            if hasattr(self, "_core") and (found := self._core.last_fit())[0] > 0:
                return found
            raise AttributeError("row_weights_ and n_iter_ describe a table; call fit first")

    def _shaped(self, values: Floats) -> Floats:
        return values[:, 0] if self._flat else values

    @contextmanager
    def _learning(
        self, X: Data, y: Data, weights: Data = None, *, afresh: bool = False, quiet: bool = False
    ) -> Iterator[tuple[CompiledRegressor, NDArray[Any], NDArray[Any], Callback | None]]:
        """Give the core and the converted data. A new core is kept only once it has learned."""
        label, stopped = type(self).__name__, None
        with self._all_or_nothing(), progress_bar(label, self.verbose and not quiet) as callback:
            is_new = afresh or not hasattr(self, "_core")
            if not is_new:
                self._follow_arguments()
            self._check_target(X, y, reset=is_new, sample_weight=weights)
            y = as_numbers(self._without_words(y), "y")
            targets, inputs = as_table(y, "y", column_ok=True), self._features(X, reset=is_new)
            if is_new:
                core = CompiledRegressor(**self._options(), seed=seed_from(self.random_state))
                self._flat, self._seen = y.ndim == 1, None
            else:
                core = self._core
            try:
                yield core, inputs, targets, callback
            except KeyboardInterrupt as interrupt:
                if afresh or not any(core.shape()):
                    raise
                stopped = interrupt
            self._core = core
        if stopped:
            raise stopped

    @classmethod
    def _restore(cls, core: CompiledRegressor, saved: dict[str, Any]) -> Self:
        inputs, outputs = core.shape()
        arguments = saved["arguments"] if saved else {}
        if inputs == 0:
            return cls(**cls._arguments_of(core._options()) | arguments)
        fitted = {"n_features_in_": inputs, "_flat": outputs == 1} | saved.get("fitted", {})
        fitted.setdefault("_seen", old_stamps.seen(fitted.get("_timeline")))
        return super()._restore(core, {"arguments": arguments, "fitted": fitted})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_timeline" in state:
            self._seen = old_stamps.seen(self.__dict__.pop("_timeline"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        marks = np.ravel(np.array(self.missing_values, dtype=object))
        tags.input_tags.allow_nan = any(mark != mark or isinstance(mark, str) for mark in marks)
        return tags

"""Classification on tables, with calibrated probabilities and a way to abstain."""

import math
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from surefoot._elms.base import ELMEstimator
from surefoot._elms.compiled import Elm
from surefoot._shared.arguments import Options, Seed, real
from surefoot._shared.arrays import Data, Floats, as_cells, as_weights
from surefoot._shared.confidence import warn_if_unbounded

_PLAIN_LABELS = (str, bytes, int, float, np.generic)


class ELMClassifier(ClassifierMixin, ELMEstimator):  # type: ignore[misc]
    """An Extreme Learning Machine that classifies, and says when it is not sure.

    It fits a squared hinge loss, each class against the rest, and calibrates its probabilities on
    leave-one-out outputs.

    A new `n_jobs` takes effect at once. The model's other arguments wait for `fit`, and
    `partial_fit` warns if they have changed.

    Parameters
    ----------
    n_neurons, features, merge_repeats, activation, ridge, solver, interval, adapt : various
        As for `ELMRegressor`.
    n_members, subset_size, cw_penalty, dtype, n_jobs, random_state : various
        As for `ELMRegressor`.
    class_weight : dict, "balanced" or None, default None
        Factors on the weights of each label's rows; 1 for a label that is left out. "balanced"
        gives every class the same total weight. Probabilities are for the weighted classes.
    verbose : bool, default False
        Draw a progress bar on stderr.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, sorted. There may be up to 1,000.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from surefoot import ELMClassifier
    >>> X, y = make_moons(2000, noise=0.3, random_state=0)
    >>> model = ELMClassifier(random_state=0).fit(X[:1000], y[:1000])
    >>> right = model.predict(X[1000:]) == y[1000:]
    >>> sure = model.is_confident(X[1000:], confidence_level=0.99)
    >>> bool(right[sure].mean() > 0.97 > right.mean())
    True
    """

    __module__ = "surefoot"

    _saved_attributes = (*ELMEstimator._saved_attributes, "classes_")
    classes_: NDArray[Any]

    def __init__(
        self,
        n_neurons: int | Literal["auto"] = "auto",
        *,
        features: str = "auto",
        merge_repeats: bool = True,
        activation: str = "tanh",
        ridge: float | Literal["auto"] = "auto",
        solver: str = "ridge",
        interval: str | None = "conformal",
        adapt: bool = True,
        n_members: int = 30,
        subset_size: int | Literal["auto"] = "auto",
        cw_penalty: float | Literal["auto"] = "auto",
        dtype: DTypeLike = "float64",
        n_jobs: int | None = None,
        random_state: Seed = None,
        class_weight: Mapping[Any, float] | Literal["balanced"] | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_neurons = n_neurons
        self.features = features
        self.merge_repeats = merge_repeats
        self.activation = activation
        self.ridge = ridge
        self.solver = solver
        self.interval = interval
        self.adapt = adapt
        self.n_members = n_members
        self.subset_size = subset_size
        self.cw_penalty = cw_penalty
        self.dtype = dtype
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.class_weight = class_weight
        self.verbose = verbose

    def fit(self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None) -> Self:
        """Learn from a table, forgetting earlier rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n, inputs)
            Numbers, text, categories, booleans and dates, with or without missing cells. A float64
            or float32 array, a memory map included, is not copied.
        y : array-like of shape (n,)
            Labels of at least two classes: whole numbers, strings or booleans.
        sample_weight : array-like of shape (n,), optional
            How much each row counts, in the fit and in the calibration. 0 removes a row.
        groups : array-like of shape (n,), optional
            A label for each row's subject, batch or site. Rows of one group never vouch for each
            other, so that the fit and its calibration are those for a new group.
        """
        with self._all_or_nothing():
            self._check_target(X, y, reset=True, sample_weight=sample_weight, groups=groups)
            (table, kinds), labels = self._first_table(X), as_labels(y, "y")
            self.classes_ = np.unique(labels)
            numbers = class_numbers(labels, self.classes_)
            weights = as_weights(sample_weight, len(labels))
            core = self._core_for(np.bincount(numbers, weights, len(self.classes_)), kinds)
            self._learn(core, X, table, numbers, weights, groups)
        return self

    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """Add rows to what has been learned, in memory that does not grow with them.

        It takes the arguments of `fit` but for `groups`, and may follow it. The first call fixes
        the kinds of the columns. The hidden layer is frozen once there are 10,000 rows, so those
        should be like the rest.

        Parameters
        ----------
        classes : array-like, optional
            Every label that will occur. The first call needs it unless its y holds them all.
        """
        with self._all_or_nothing():
            self._follow_arguments()
            first = not self.__sklearn_is_fitted__()
            self._check_target(X, y, reset=first, sample_weight=sample_weight)
            table, kinds = self._first_table(X) if first else (self._table(X, learns=True), {})
            labels = as_labels(y, "y")
            named = None if classes is None else np.unique(as_labels(classes, "classes"))
            if first:
                self.classes_ = np.unique(labels) if named is None else named
            elif named is not None and not np.array_equal(named, self.classes_):
                raise ValueError(
                    f"classes is {named.tolist()}, but was {self.classes_.tolist()} at first; "
                    "leave it out, or call fit to start again"
                )
            core = self._core_for(None, kinds) if first else self._core
            weights = as_weights(sample_weight, len(labels))
            self._learn(core, X, table, class_numbers(labels, self.classes_), weights)
        return self

    def predict(self, X: Data) -> NDArray[Any]:
        """The most probable label of each row."""
        model = self._snapshot()
        table = model._table(X)
        return model.classes_[model._core.predict(table)[:, 0].astype(np.intp)]

    def predict_proba(self, X: Data) -> Floats:
        """Calibrated probabilities, of shape (n, classes), in the order of `classes_`."""
        model = self._snapshot()
        table = model._table(X)
        return model._core.predict_proba(table)

    def decision_function(self, X: Data) -> Floats:
        """Calibrated logits: (n, classes), or the second class's as (n,) when there are two."""
        model = self._snapshot()
        table = model._table(X)
        logits = model._core.decision_function(table)
        return logits[:, 0] if len(model.classes_) == 2 else logits

    def is_confident(self, X: Data, confidence_level: float = 0.9) -> NDArray[np.bool_]:
        """Whether, at each row, the best class's interval lies above every other's.

        With two classes and the default intervals, about ``1 - confidence_level`` of all rows at
        most are both confident and wrong. So choose a level above the model's accuracy. Rows far
        outside the training data are not confident, whatever their probability.
        """
        model = self._snapshot()
        table = model._table(X)
        confident = model._core.is_confident(table, confidence_level)
        if not model._core.can_bound(confidence_level):
            warn_if_unbounded(np.inf, confidence_level)
        return confident

    def _core_for(self, totals: NDArray[Any] | None, kinds: Options) -> Elm:
        """A core for `classes_`. `totals` is the weight of each in all the data, if known."""
        if len(self.classes_) < 2:
            raise ValueError(
                f"y holds one class, {self.classes_.tolist()}; pass rows of at least two, or name "
                "them all with partial_fit(X, y, classes=...)"
            )
        return self._new_core(
            n_classes=len(self.classes_), class_weight=self._factors(totals), **kinds
        )

    @classmethod
    def _arguments_of(cls, options: Options) -> dict[str, Any]:
        """To a core, the labels are the class numbers."""
        weights = dict(enumerate(options["class_weight"])) or None
        return super()._arguments_of(options) | {"class_weight": weights}

    def _waiting_arguments(self) -> list[str]:
        held = np.array(self._core._options()["class_weight"])
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            # The totals are gone, but the inverses of balancing factors add up to their number.
            agrees = held.size > 0 and math.isclose(sum(1 / held[held > 0]), held.size)
        else:
            agrees = np.array_equal(self._factors(None), held)
        return super()._waiting_arguments() + ([] if agrees else ["class_weight"])

    def _factors(self, totals: NDArray[Any] | None) -> Data:
        weight, labels = self.class_weight, self.classes_.tolist()
        if weight is None:
            return ()
        if isinstance(weight, Mapping):
            if (unknown := set(weight) - set(labels)) and set(labels) - set(weight):
                raise ValueError(f"class_weight names {unknown}; use the labels {labels}")
            return [real(weight.get(label, 1), "class_weight") for label in labels]
        if not (isinstance(weight, str) and weight == "balanced"):
            raise ValueError(f"class_weight must be a dict, 'balanced' or None, got {weight!r}")
        if totals is None:
            raise ValueError(
                "class_weight='balanced' needs all the labels, and partial_fit sees only some; "
                "pass a dict of weights"
            )
        return totals.mean() / np.where(totals > 0, totals, np.inf)


def as_labels(y: Data, name: str) -> NDArray[Any]:
    """A 1-D array of labels, none of them missing."""
    labels: NDArray[Any] = column_or_1d(as_cells(y, name), warn=True)
    if labels.dtype == object and not all(isinstance(label, str) for label in labels):
        if odd := [label for label in labels if not isinstance(label, _PLAIN_LABELS)]:
            raise ValueError(
                f"Unknown label type: {name} holds {odd[0]!r}, but classes must be whole numbers, "
                f"strings or booleans; pass {name}.astype(str)"
            )
        if any(isinstance(label, str) for label in labels):
            raise TypeError(f"{name} mixes strings with other labels; convert them all to str")
        labels = np.array(labels.tolist())
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        row = np.flatnonzero(~np.isfinite(labels))[0]
        raise ValueError(f"{name} contains infinity at row {row}; drop that row")
    if (kind := type_of_target(labels, name, raise_unknown=True)) not in ("binary", "multiclass"):
        raise ValueError(
            f"Unknown label type: {kind}. {name} must hold classes; use ELMRegressor for numbers"
        )
    return labels


def class_numbers(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.intp]:
    """Each label's place among the sorted `classes`."""
    known = np.isin(labels, classes)
    if not known.all():
        row = int(known.argmin())
        raise ValueError(
            f"y holds {labels[row : row + 1].tolist()[0]!r} at row {row}, which is not one of "
            f"{classes.tolist()}; name every class in the first call, with classes=..."
        )
    return np.searchsorted(classes, labels)

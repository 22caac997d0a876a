"""Regression on tables, with an interval for every prediction."""

import math
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sklearn.base import RegressorMixin

from surefoot._elms.base import ELMEstimator
from surefoot._shared.arguments import Options, Seed, real
from surefoot._shared.arrays import Data, Floats, as_numbers, as_vector, as_weights
from surefoot._shared.confidence import warn_if_unbounded


class ELMRegressor(RegressorMixin, ELMEstimator):  # type: ignore[misc]
    """An Extreme Learning Machine that gives an interval with every prediction.

    A fixed hidden layer feeds a ridge regression. The defaults need no tuning: they read a raw
    table, learn which inputs matter, and choose the ridge and calibrate the intervals by exact
    leave-one-out, so no row is held back. Coverage is empirical, not guaranteed.

    A new `n_jobs` takes effect at once. The model's other arguments wait for `fit`, and
    `partial_fit` warns if they have changed.

    Parameters
    ----------
    n_neurons : int or "auto", default "auto"
        At most 8,192. "auto" is twice the rows, but from 64 to 512. More can pay on large tables;
        time grows with the square. In a table layer it counts the bumps, at most one for each row,
        and "auto" is half the rows, up to 768 if X has text, dates or missing cells.
    features : {"auto", "table", "random"}, default "auto"
        The hidden layer. "random" is the classic one, which suits smooth targets with little noise.
        "table" has ramps, bumps and boxes, and suits most real tables. "auto" takes "table" if X
        has text, dates or missing cells, and else the one with the lower leave-one-out error. It
        takes "random" if `activation`, `ridge`, `solver`, `interval` or `adapt` asks for it.
    merge_repeats : bool, default True
        Merge copies, near copies and forward-filled targets into the weight of their first row,
        and treat rows with the same X as a group.
    activation : {"tanh", "sigmoid", "relu"}, default "tanh"
        The random layer's function.
    ridge : float or "auto", default "auto"
        The penalty on the squared output weights. "auto" chooses it by leave-one-out, or by the
        evidence for Bayesian intervals. In a table layer it multiplies the learned ridges.
    solver : {"ridge", "pruned"}, default "ridge"
        "pruned" is OP-ELM, which keeps only the neurons that lower the leave-one-out error.
    interval : str or None, default "conformal"
        - "conformal": follows the noise, skew included; calibrated on leave-one-out errors.
        - "ensemble": the spread of refits on small subsets (Akusok et al.), calibrated likewise.
        - "jackknife": normal, with a second ELM for the noise.
        - "bayesian": normal, with constant noise; wider where the data is thin.
        - "constant": normal, of one width.
        - "confidence_weighted": CW-ELM; holds every training row, and is the same at any level.
        - None: the fastest fit; asking for a deviation or an interval is then an error.
    adapt : bool, default True
        Learn from a pilot fit which directions of the input the hidden weights should favour.
        False draws a plain random layer.
    n_members : int, default 30
        The number of refits, for "ensemble".
    subset_size : int or "auto", default "auto"
        The rows in each refit. "auto" is twice the effective number of parameters, but at least 20
        and at most half of the rows.
    cw_penalty : float or "auto", default "auto"
        The weight of CW-ELM's log barrier, relative to the residuals' variance. "auto" is 0.01.
    dtype : {"float64", "float32"}, default "float64"
        The precision of the main matrix product. "float32" is faster on long tables, but cannot
        follow a target that has almost no noise as closely. Results are float64 either way.
    n_jobs : int or None, default None
        Threads. None is one and -1 all cores. Results do not depend on it.
    random_state : int, NumPy generator or None, default None
        Seeds the hidden layer and the sampling of rows.
    dof : float, default inf
        Degrees of freedom of the noise. A finite value, such as 4, makes the fit robust to outliers
        in y, for several times the work.
    verbose : bool, default False
        Draw a progress bar on stderr.

    Attributes
    ----------
    features_ : str
        The layer in use.
    feature_importances_ : ndarray of shape (inputs,)
        Each column's share in how the predictions vary.
    n_neurons_ : int
        The neurons in use, after pruning.
    ridge_ : float
        The ridge in use.
    n_features_in_ : int
        The columns of X.
    feature_names_in_ : ndarray of str
        Their names, if X had any.

    References
    ----------
    A. Akusok et al., "Adding reliability to ELM forecasts by confidence intervals",
    Neurocomputing, 2016. doi:10.1016/j.neucom.2016.09.021

    Examples
    --------
    >>> from surefoot import ELMRegressor
    >>> from surefoot.data import make_heteroscedastic
    >>> from surefoot.intervals import coverage
    >>> X, y, _ = make_heteroscedastic(3000, random_state=0)
    >>> model = ELMRegressor(random_state=0).fit(X[:1000], y[:1000])
    >>> bounds = model.predict_interval(X[1000:], confidence_level=0.9)
    >>> bounds.shape
    (2000, 2)
    >>> round(coverage(y[1000:], bounds), 1)
    0.9
    """

    __module__ = "surefoot"

    _saved_attributes = (*ELMEstimator._saved_attributes, "_flat_target")
    _flat_target: bool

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
        dof: float = math.inf,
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
        self.dof = dof
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None) -> Self:
        """Learn from a table, forgetting earlier rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n, inputs)
            Numbers, text, categories, booleans and dates, with or without missing cells. A float64
            or float32 array, a memory map included, is not copied.
        y : array-like of shape (n,) or (n, outputs)
            Finite targets.
        sample_weight : array-like of shape (n,), optional
            How much each row counts, in the fit and in the calibration. 0 removes a row.
        groups : array-like of shape (n,), optional
            A label for each row's subject, batch or site. Rows of one group never vouch for each
            other, so that the fit and its calibration are those for a new group.
        """
        return self._add_rows(X, y, sample_weight, groups, reset=True)

    def partial_fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Add rows to what has been learned, in memory that does not grow with them.

        It takes the arguments of `fit` but for `groups`, and may follow it. The first call fixes
        the kinds of the columns. The hidden layer is frozen once there are 10,000 rows, so those
        should be like the rest.
        """
        with self._turn:
            self._follow_arguments()
            return self._add_rows(X, y, sample_weight, None, reset=not self.__sklearn_is_fitted__())

    @property
    def wild_rows_(self) -> NDArray[np.int64]:
        """The positions of the training rows that were left out for their wild targets.

        They count on through the calls of `partial_fit`. With a finite `dof` there are none.
        """
        return self._snapshot()._core.wild_rows()

    @overload
    def predict(self, X: Data, return_std: Literal[False] = False) -> Floats: ...
    @overload
    def predict(self, X: Data, return_std: Literal[True]) -> tuple[Floats, Floats]: ...
    def predict(self, X: Data, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """Predict the mean, shaped like y. `return_std` adds a new observation's deviation."""
        model = self._snapshot()
        table = model._table(X)
        mean = model._like_target(model._core.predict(table))
        return (mean, model._like_target(model._core.predict_std(table))) if return_std else mean

    def predict_interval(self, X: Data, confidence_level: float = 0.9) -> Floats:
        """Bound a new observation at each row.

        Parameters
        ----------
        X : array-like of shape (n, inputs)
            The rows.
        confidence_level : float, default 0.9
            The share of new observations to cover. One fit serves every level.

        Returns
        -------
        ndarray of shape (n, 2) or (n, outputs, 2)
            Lower and upper bounds. They are infinite, with a warning, if a calibrated method had
            too few rows for the level.
        """
        model = self._snapshot()
        table = model._table(X)
        bounds = model._core.predict_interval(table, confidence_level)
        warn_if_unbounded(bounds, confidence_level)
        return model._like_target(bounds)

    def predict_quantiles(self, X: Data, quantiles: Data) -> Floats:
        """Quantiles of a new observation at each row. They never cross.

        Each is an end of the interval that reaches it: 0.05 and 0.95 are the 90% interval.

        Returns
        -------
        ndarray of shape (n, len(quantiles)) or (n, outputs, len(quantiles))
        """
        model = self._snapshot()
        table = model._table(X)
        values = model._core.predict_quantiles(table, quantiles)
        widest = np.abs(2 * as_vector(quantiles, "quantiles") - 1).max()
        warn_if_unbounded(values, round(float(widest), 12))
        return model._like_target(values)

    def calibrate(self, X: Data, y: Data) -> Self:
        """Set the intervals from rows that the model has not learned from. Predictions stay.

        This is split conformal prediction. If later rows are exchangeable with these, an interval
        covers them with at least its level of probability. It lasts until the model learns more.
        """
        with self._all_or_nothing():
            table = self._snapshot()._table(X)
            self._check_target(X, y, reset=False)
            self._core.calibrate(table, as_numbers(y, "y"))
        return self

    def _options(self) -> Options:
        return super()._options() | {"dof": real(self.dof, "dof")}

    def _add_rows(
        self, X: Data, y: Data, sample_weight: Data, groups: Data, *, reset: bool
    ) -> Self:
        with self._all_or_nothing():
            self._check_target(X, y, reset=reset, sample_weight=sample_weight, groups=groups)
            table, kinds = self._first_table(X) if reset else (self._table(X, learns=True), {})
            core = self._new_core(**kinds) if reset else self._core
            targets = as_numbers(y, "y")
            if reset:
                self._flat_target = targets.ndim == 1
            self._learn(core, X, table, targets, as_weights(sample_weight, len(table)), groups)
        return self

    def _like_target(self, values: Floats) -> Floats:
        return values[:, 0] if self._flat_target else values

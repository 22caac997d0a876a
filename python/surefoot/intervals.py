"""Make and score prediction intervals. An interval's last axis is (lower, upper)."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from surefoot._shared.arrays import Data, Floats, as_numbers
from surefoot._shared.confidence import as_level
from surefoot._shared.nesting import unwrap

__all__ = [
    "conformal_quantile",
    "coverage",
    "interval_score",
    "mean_width",
    "normal_interval",
    "predict_interval",
    "scorer",
]

_BISECTIONS = 40  # They leave 1e-12 of the distance.


def predict_interval(model: Any, X: Data, confidence_level: float = 0.9) -> Floats:
    """The intervals of a model that may lie inside scikit-learn's wrappers, nested in any way.

    It sees through a Pipeline, a fitted search and a TransformedTargetRegressor. The target's
    transform must be monotone in each output. A bound that the transform cannot reach, such as a
    negative square root, stops at the edge of its range.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from surefoot import ELMRegressor
    >>> from surefoot.data import make_heteroscedastic
    >>> X, y, _ = make_heteroscedastic(200, random_state=0)
    >>> pipeline = make_pipeline(StandardScaler(), ELMRegressor(20, random_state=0)).fit(X, y)
    >>> predict_interval(pipeline, X).shape
    (200, 2)
    """
    inner, input_steps, target_steps = unwrap(model)
    if not hasattr(inner, "predict_interval"):
        raise TypeError(
            f"model ends in {type(inner).__name__}, which has no predict_interval; use "
            "ELMRegressor or KalmanMLPRegressor, and give a search refit=True"
        )
    for step in input_steps:
        X = step.transform(X)
    bounds: Floats = inner.predict_interval(X, confidence_level)
    for step in reversed(target_steps):
        ends = [_untransformed(step, bounds[..., side]) for side in (0, 1)]
        bounds = np.sort(np.stack(ends, axis=-1))  # A falling transform swaps them.
    return bounds


def scorer(confidence_level: float = 0.9) -> Callable[[Any, Data, Data], float]:
    """The negated `interval_score`, for the ``scoring`` of a search or a cross-validation.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from surefoot import ELMRegressor
    >>> from surefoot.data import make_heteroscedastic
    >>> X, y, _ = make_heteroscedastic(200, random_state=0)
    >>> cross_val_score(ELMRegressor(20, random_state=0), X, y, scoring=scorer(), cv=2).shape
    (2,)
    """
    return partial(_negated_score, confidence_level=as_level(confidence_level))


def normal_interval(mean: Data, std: Data, confidence_level: float = 0.9) -> Floats:
    """The central interval of a normal distribution, for each mean and deviation.

    Examples
    --------
    >>> normal_interval([0.0, 10.0], 1.0, 0.95).round(2).tolist()
    [[-1.96, 1.96], [8.04, 11.96]]
    """
    from scipy.special import ndtri  # Slow to import and needed only here.

    centre, deviation = _floats(mean, "mean"), _floats(std, "std")
    if (deviation < 0).any():
        raise ValueError(f"std must not be negative, got {np.nanmin(deviation)}; pass deviations")
    if deviation.ndim and centre.ndim and deviation.shape != centre.shape:
        raise ValueError(
            f"mean has shape {centre.shape} but std has {deviation.shape}; "
            "pass one deviation per mean, or one number"
        )
    half = -ndtri((1 - as_level(confidence_level)) / 2) * deviation
    return np.stack([centre - half, centre + half], axis=-1)


def conformal_quantile(scores: Data, confidence_level: float = 0.9) -> float:
    """The value that a new score stays under with probability `confidence_level`.

    It is the score of rank ⌈(n + 1) · level⌉, and infinite if there are fewer than that.

    Examples
    --------
    >>> conformal_quantile(range(1, 20), 0.9), conformal_quantile(range(1, 20), 0.99)
    (18.0, inf)
    """
    values = _floats(scores, "scores").ravel()
    if np.isnan(values).any():
        raise ValueError(f"scores contains NaN at position {np.isnan(values).argmax()}; drop it")
    # The slack keeps a product such as 100 × 0.07 = 7.000000000000001 from being rounded up.
    rank = math.ceil((len(values) + 1) * as_level(confidence_level) * (1 - 1e-14))
    return math.inf if rank > len(values) else float(np.partition(values, rank - 1)[rank - 1])


def coverage(y: Data, interval: Data) -> float:
    """The share of `y` that lies within its interval, ends included.

    Here and in the other scores, places where `y` or a bound is NaN are left out.

    Examples
    --------
    >>> coverage([1.0, 5.0], [[0.0, 2.0], [0.0, 2.0]])
    0.5
    """
    values, lower, upper = _observed(y, interval)
    return float(np.mean((lower <= values) & (values <= upper)))


def mean_width(interval: Data) -> float:
    """The mean distance from the lower bound to the upper.

    Examples
    --------
    >>> mean_width([[0.0, 2.0], [1.0, 5.0]])
    3.0
    """
    bounds = _bounds(interval)
    _, lower, upper = _observed(np.zeros(bounds.shape[:-1]), bounds)
    return float(np.mean(upper - lower))


def interval_score(y: Data, interval: Data, confidence_level: float = 0.9) -> float:
    """The mean width, plus 2 / (1 − level) times the mean distance by which `y` is missed.

    Lower is better, and the true central interval has the least: it rewards neither a narrow
    interval that misses nor a wide one that is safe. It is in the units of `y`.

    Examples
    --------
    >>> interval_score([1.0, 3.0], [[0.0, 2.0], [0.0, 2.0]], 0.5)
    4.0
    """
    penalty = 2 / (1 - as_level(confidence_level))
    values, lower, upper = _observed(y, interval)
    missed = np.maximum(lower - values, 0) + np.maximum(values - upper, 0)
    return float(np.mean(upper - lower + penalty * missed))


def _negated_score(model: Any, X: Data, y: Data, *, confidence_level: float) -> float:
    return -interval_score(y, predict_interval(model, X, confidence_level), confidence_level)


def _untransformed(transformer: Any, values: Floats) -> Floats:
    """The inverse transform of `values`, each first moved into the transform's range."""

    def inverse(table: Floats) -> Floats:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            undone = transformer.inverse_transform(table)
        return _floats(undone, "the inverse transform").reshape(table.shape)

    table = values.reshape(len(values), -1)
    lost = np.isnan(inverse(table)) & np.isfinite(table)
    if lost.any():  # As past the end of Box-Cox. Bisect for that end, from 0.
        inside, outside = np.where(lost, 0, table), table
        for _ in range(_BISECTIONS):
            middle = (inside + outside) / 2
            lost = np.isnan(inverse(middle))
            inside, outside = np.where(lost, inside, middle), np.where(lost, middle, outside)
        table = inside
    undone = inverse(table)
    folded = (table < 0) & (undone == inverse(np.abs(table)))  # Squaring hides a root's sign.
    return inverse(np.where(folded, 0, table)).reshape(values.shape)


def _floats(data: Data, name: str) -> Floats:
    return as_numbers(data, name).astype(np.float64, copy=False)


def _bounds(interval: Data) -> Floats:
    bounds = _floats(interval, "interval")
    if bounds.shape[-1:] != (2,):
        raise ValueError(f"interval has shape {bounds.shape}; its last axis must be (lower, upper)")
    return bounds


def _observed(y: Data, interval: Data) -> tuple[Floats, Floats, Floats]:
    """The values, lower bounds and upper bounds, at the places that have all three."""
    values, bounds = _floats(y, "y"), _bounds(interval)
    if values.squeeze().shape != bounds[..., 0].squeeze().shape:
        raise ValueError(
            f"y has shape {values.shape} but interval has {bounds.shape}; "
            f"pass an interval of shape {(*values.shape, 2)}"
        )
    table = np.column_stack([values.ravel(), bounds.reshape(-1, 2)])
    table = table[~np.isnan(table).any(axis=1)]
    if not len(table):
        raise ValueError("y and interval have no row without NaN; pass at least one")
    return table[:, 0], table[:, 1], table[:, 2]

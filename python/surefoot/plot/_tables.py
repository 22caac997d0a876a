"""Plots of a model on a table: its intervals, and the columns that it uses."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Data, Floats, as_table, as_vector
from surefoot._shared.labels import column_names
from surefoot._shared.nesting import unwrap
from surefoot.intervals import coverage, predict_interval

_LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def intervals(
    model: Any,
    X: Data,
    y: Data = None,
    *,
    confidence_level: float = 0.9,
    output: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Draw a model's predictions and intervals, with the observations that they miss marked.

    With one numeric input the band runs along it. Otherwise each row gets a bar, and the rows are
    sorted by their prediction.

    Parameters
    ----------
    model : fitted regressor
        Anything with `predict` that `surefoot.intervals.predict_interval` takes.
    X : array-like of shape (n, inputs)
        The rows to draw.
    y : array-like of shape (n,) or (n, outputs), optional
        What was observed there.
    confidence_level : float, default 0.9
        The intervals' level.
    output : int, default 0
        Which output to draw, if there are several.
    ax : matplotlib Axes, optional
        Where to draw; a new figure by default.
    """
    prediction = _one_output(model.predict(X), output)
    bounds = predict_interval(model, X, confidence_level).reshape(len(prediction), -1, 2)[:, output]
    ax = ax or plt.subplots(layout="constrained")[1]
    label = f"{100 * confidence_level:g}% interval"
    if (only := _only_input(X)) is not None:
        place = only
        order = np.argsort(place)
        ax.fill_between(place[order], *bounds[order].T, alpha=0.25, linewidth=0, label=label)
        ax.set_xlabel(str((column_names(X) or ["x"])[0]), parse_math=False)
    else:
        order = np.argsort(prediction)
        place = np.argsort(order).astype(float)
        ax.vlines(place, bounds[:, 0], bounds[:, 1], alpha=0.25, label=label)
        ax.set_xlabel("rows, by prediction")
    ax.plot(place[order], prediction[order], label="prediction", zorder=3)
    if y is not None:
        observed = _one_output(y, output)
        share = coverage(observed, bounds)
        missed = (observed < bounds[:, 0]) | (observed > bounds[:, 1])
        ax.plot(place[~missed], observed[~missed], ".", c="0.4", ms=3, label=f"inside: {share:.0%}")
        ax.plot(place[missed], observed[missed], ".", c="C3", ms=4, label="outside")
    ax.set_ylabel(str(getattr(y, "name", None) or "y"), parse_math=False)
    ax.legend()
    return ax


def calibration(
    model: Any,
    X: Data,
    y: Data,
    *,
    levels: Data = _LEVELS,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the share of `y` that a model's intervals cover against their level.

    A calibrated model lies on the diagonal, and one whose intervals are too narrow lies below it.

    Parameters
    ----------
    model : fitted regressor
        Anything that `surefoot.intervals.predict_interval` takes.
    X, y : array-like
        Rows that the model has not learned from. Several outputs are pooled.
    levels : sequence of float, default 0.1, 0.2, ..., 0.9, 0.95
        The confidence levels to try.
    label : str, optional
        The curve's name in the legend, for several models on one Axes.
    ax : matplotlib Axes, optional
        Where to draw; a new figure by default.
    """
    asked = np.sort(as_vector(levels, "levels"))
    covered = [coverage(y, predict_interval(model, X, level)) for level in asked]
    ax = ax or plt.subplots(layout="constrained")[1]
    ax.plot([0, 1], [0, 1], c="0.7", linewidth=1, zorder=1)
    ax.plot(asked, covered, "o-", ms=4, label=label)
    ax.set(xlabel="confidence level", ylabel="coverage", xlim=(0, 1), ylim=(0, 1))
    if label:
        ax.legend()
    return ax


def importances(model: Any, *, top: int = 20, ax: Axes | None = None) -> Axes:
    """Draw a model's `feature_importances_` as bars, the largest first.

    Parameters
    ----------
    model : fitted ELMRegressor or ELMClassifier
        It may lie inside a Pipeline, a fitted search or a TransformedTargetRegressor. The columns
        are those that reach it.
    top : int, default 20
        How many columns to show.
    ax : matplotlib Axes, optional
        Where to draw; a new figure by default.
    """
    if integer(top, "top") < 1:
        raise ValueError(f"top must be at least 1, got {top}; use 20 for the twenty largest")
    inner = unwrap(model).model
    shares = inner.feature_importances_
    names = getattr(inner, "feature_names_in_", [f"x{j}" for j in range(len(shares))])
    order = np.argsort(-shares, kind="stable")[:top][::-1]
    ax = ax or plt.subplots(layout="constrained")[1]
    ax.barh(range(len(order)), shares[order])
    ax.set_yticks(range(len(order)), [str(names[j]) for j in order], parse_math=False)
    ax.set_xlabel("share in how the predictions vary")
    return ax


def _only_input(X: Data) -> Floats | None:
    """The values of X, if it is one column of numbers without gaps."""
    table = np.asarray(X)
    if table.shape[1:] != (1,) or table.dtype.kind not in "biuf" or np.isnan(table).any():
        return None
    return as_vector(table, "X")


def _one_output(values: Data, output: int) -> Floats:
    table = as_table(values, "y", column_ok=True)
    if not 0 <= output < table.shape[1]:
        raise ValueError(f"output must be from 0 to {table.shape[1] - 1}, got {output}")
    return table[:, output]

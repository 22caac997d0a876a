"""Plots of a stream: what a model made of it, and what it expects next."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from surefoot._forecasting.forecast import Forecast
from surefoot._shared.arrays import Data, Floats, as_vector
from surefoot._shared.frames import is_pandas
from surefoot._shared.trace import Trace
from surefoot._soft_sensing.estimate import Estimate
from surefoot._soft_sensing.readings import Reader, stamped


def trace(
    trace: Trace, *, output: int | str = 0, last: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a series with its one-step predictions, their interval and the flagged points.

    The view fits the cleaned series. A flagged point beyond it is drawn on the edge.

    Parameters
    ----------
    trace : Trace
        From the ``run`` of a Forecaster or a KalmanMLPRegressor.
    output : int or str, default=0
        Which of several outputs, by position or by name.
    last : int, optional
        How many rows to show, from the end; by default all.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    rows = _last_rows(last, len(trace))
    ax = ax or plt.subplots(figsize=(9, 3.5), layout="constrained")[1]
    _draw_past(ax, trace, _column(trace, output), rows, [])
    ax.legend(loc="upper left", ncols=4, fontsize="small")
    return ax


def forecast(
    forecast: Forecast,
    trace: Trace | None = None,
    *,
    last: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a forecast's median in a fan of quantiles, after the end of the series that led to it.

    Parameters
    ----------
    forecast : Forecast
    trace : Trace, optional
        The run that came before.
    last : int, optional
        How many of its rows to show; by default five times the forecast's length, and at least 50.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    steps = len(forecast.mean)
    rows = _last_rows(last, max(5 * steps, 50))
    ax = ax or plt.subplots(figsize=(9, 3.5), layout="constrained")[1]
    times = _times(forecast.index, np.arange(1, steps + 1))
    if trace is not None:
        _draw_past(ax, trace, 0, rows, [forecast.mean, forecast.lower, forecast.upper])
        if forecast.index is None or trace.index is None:
            times = _continue(_times(trace.index, np.arange(len(trace))), steps)
    _draw_fan(ax, times, forecast)
    ax.legend(loc="upper left", ncols=6, fontsize="small")
    return ax


def estimate(
    estimate: Estimate[Floats], y: Data = None, *, last: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a soft sensor's estimates and their interval, and mark the rows with bad inputs.

    The view fits the estimates. A result that looked wild is a red cross, and one beyond the view
    is drawn on its edge.

    Parameters
    ----------
    estimate : Estimate
        From `SoftSensor.run`.
    y : array-like, optional
        Values to draw in place of the lab's results: one for each row, or a Series with stamps.
    last : int, optional
        How many rows to show, from the end; by default all.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    if np.ndim(estimate.prediction) == 0:
        raise ValueError("estimate is of one row; pass what SoftSensor.run returned")
    count = len(estimate.prediction)
    rows, all_times = _last_rows(last, count), _times(estimate.index, np.arange(count))
    times, prediction = all_times[rows], estimate.prediction[rows]
    labels = np.full(count, np.nan) if estimate.labels is None else estimate.labels
    is_wild = np.zeros(count, bool) if estimate.wild_labels is None else estimate.wild_labels
    ax = ax or plt.subplots(figsize=(9, 3.5), layout="constrained")[1]
    _draw_band(ax, times, estimate.lower[rows], estimate.upper[rows], "C0", "interval")
    ax.plot(times, prediction, color="C0", linewidth=1, label="estimate")
    shown = _fit_view(ax, prediction, (labels if y is None else _on_rows(y, estimate))[rows])
    ax.plot(
        times, np.where(is_wild[rows], np.nan, shown), "o", color="0.2", markersize=3, label="lab"
    )
    if (doubted := is_wild[rows]).any():
        crosses = _fit_view(ax, prediction, labels[rows][doubted])
        ax.plot(times[doubted], crosses, "x", color="C3", markersize=7, label="wild lab")
    bad = times[estimate.bad_inputs[rows].any(axis=1)]
    along_axis = ax.get_xaxis_transform()
    ax.plot(bad, np.zeros(len(bad)), "|", color="C3", transform=along_axis, label="bad input")
    ax.legend(loc="upper left", ncols=5, fontsize="small")
    return ax


def _on_rows(y: Data, estimate: Estimate[Floats]) -> Floats:
    """Stamped values go to the nearest rows."""
    values = as_vector(Reader().table(y := stamped(y), "y", is_new=False)[0], "y")
    index, count = estimate.index, len(estimate.prediction)
    if is_pandas(y) and index is not None and not y.index.equals(index):
        if index.dtype.kind != "M" or y.index.dtype.kind != "M":
            raise ValueError(
                "y and estimate have different indexes; leave y out for the lab's results"
            )
        on_rows, order, is_given = np.full(count, np.nan), index.argsort(), ~np.isnan(values)
        on_rows[order[index[order].get_indexer(y.index[is_given], "nearest")]] = values[is_given]
        return on_rows
    if len(values) != count:
        raise ValueError(f"y has {len(values)} values; pass {count}, with NaN between labs")
    return values


def _last_rows(last: int | None, default: int) -> slice:
    if last is not None and last < 1:
        raise ValueError(f"last must be positive, got {last}; leave it out for the default")
    return slice(-(last or default), None)


def _column(trace: Trace, output: int | str) -> int:
    count = 1 if trace.prediction.ndim == 1 else trace.prediction.shape[1]
    if isinstance(output, int | np.integer) and 0 <= output < count:
        return int(output)
    if output in (names := trace.output_names or []):
        return names.index(output)
    raise ValueError(f"output is {output!r}; pass one of {names or list(range(count))}")


def _times(index: Any, otherwise: Any) -> Any:
    """The index, if it can be an axis."""
    if hasattr(index, "to_timestamp"):
        return index.to_timestamp()
    return index if index is not None and index.dtype.kind in "iufM" else otherwise


def _continue(times: Any, steps: int) -> Any:
    gaps = sorted(times[-100:][1:] - times[-100:][:-1]) or [times[-1] - times[-1]]
    return [times[-1] + ahead * gaps[len(gaps) // 2] for ahead in range(1, steps + 1)]


def _draw_band(ax: Axes, times: Any, lower: Any, upper: Any, color: str, label: str | None) -> None:
    ax.fill_between(times, lower, upper, color=color, alpha=0.25, linewidth=0, label=label)


def _draw_fan(ax: Axes, times: Any, forecast: Forecast) -> None:
    """The interval, and within it the central half and four fifths of the outcomes."""
    bands: list[Any] = [(forecast.lower, forecast.upper)]
    if forecast._quantiles is not None:
        for tail in (0.1, 0.25):
            bands.append(forecast.quantile([tail, 1 - tail]).T.clip(*bands[0]))
    for lower, upper in bands:
        if len(times) == 1:
            ax.vlines(times, lower, upper, color="C1", alpha=0.25, linewidth=6)
        else:
            _draw_band(ax, times, lower, upper, "C1", None)
    marker = "." if len(times) < 10 else ""
    ax.plot(times, forecast.median, color="C1", marker=marker, label="forecast")


def _draw_past(ax: Axes, trace: Trace, column: int, rows: slice, also_in_view: list[Any]) -> None:
    def field(name: str) -> Any:
        return getattr(trace, name).reshape(len(trace), -1)[rows, column]

    times, cleaned, flagged = (
        _times(trace.index, np.arange(len(trace)))[rows],
        field("cleaned"),
        field("is_outlier"),
    )
    # Where the model kept a value, it is the cleaned one. This hides marks such as -200.
    kept = np.where(field("observed") == cleaned, cleaned, np.nan)
    _draw_band(ax, times, field("lower"), field("upper"), "C0", "interval")
    ax.plot(times, field("prediction"), color="C0", linewidth=1, label="prediction")
    ax.plot(times, kept, ".", color="0.2", markersize=2.5, label="observed")

    outliers = _fit_view(ax, np.concatenate([cleaned, *also_in_view]), field("observed")[flagged])
    ax.plot(times[flagged], outliers, "x", color="C3", markersize=5, label="outlier")


def _fit_view(ax: Axes, in_view: Floats, points: Floats) -> Floats:
    """Fit the view to `in_view`, and return `points` with those beyond it moved to its edge."""
    in_view = in_view[np.isfinite(in_view)]
    if not in_view.size or (span := np.ptp(in_view)) == 0:
        return points
    low, high = in_view.min() - 0.2 * span, in_view.max() + 0.2 * span
    ax.set_ylim(low - 0.04 * span, high + 0.2 * span)
    return points.clip(low, high)

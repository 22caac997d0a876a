"""Clean a finished series, with hindsight."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting.filling import fill
from surefoot._forecasting.forecaster import Forecaster
from surefoot._shared.arrays import Data, Floats, as_numbers
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import pandas_index
from surefoot._shared.marks import split_marks, without_words
from surefoot._shared.trace import is_missing
from surefoot._shared.warn import warn

#: A flagged value is a spike if both predictions lie within this share of its distance from what
#: its neighbours imply. Higher finds more spikes, and replaces more real peaks.
_AGREEMENT = 0.4
#: With hindsight, waiting to see whether a burst ends costs nothing. Longer ones count as real.
_MAX_BURST = 8


def clean(
    series: Data,
    *,
    season: str | int | tuple[int, int] | None = "auto",
    freq: str | int | None = None,
    **forecaster_options: Any,
) -> Data:
    """Replace the spikes of a series and fill its holes, from both sides.

    A spike is a value that a `Forecaster` flags, and that lies far from what both the past and the
    future predict. So a lasting shift stays, as does every other value.

    Parameters
    ----------
    series : array-like of shape (n,) or (n, columns)
        Values at equal steps or with stamps, and NaN for holes. Each column is cleaned on its own.
    season : "auto", None, int or (int, int), default="auto"
    freq : str or int, optional
        Both as for `Forecaster`.
    **forecaster_options
        Such as `missing_values`, `max_burst`, `outlier_threshold` or `value_range`.

    Returns
    -------
    array-like
        Of the same kind and with the same labels, as floats.

    Examples
    --------
    >>> import numpy as np
    >>> from surefoot import clean
    >>> wave = np.sin(np.arange(600) * np.pi / 12) + np.random.default_rng(0).normal(0, 0.02, 600)
    >>> y = wave.copy()
    >>> y[400], y[450:462] = 99.0, np.nan
    >>> bool(abs(clean(y) - wave).max() < 0.1)
    True
    """
    words = split_marks(forecaster_options.get("missing_values")).words
    values = as_numbers(without_words(series, words), "series")
    if values.ndim not in (1, 2):
        raise ValueError(f"series has the shape {values.shape}; pass a series, or one a column")
    options = {
        "random_state": 0,
        "max_burst": _MAX_BURST,
        "season": season,
        "freq": freq,
        **forecaster_options,
    }
    model = Forecaster(**options)  # Even an empty series has its arguments checked.
    if not values.size:
        return _like(series, values.copy())
    columns = values.reshape(len(values), -1)
    if table := model._read_stamps(pandas_index(series)):
        from surefoot._forecasting.by_stamp import on_grid

        grid, slots, options["season"] = on_grid(model, table, columns)
    else:
        grid, slots = columns, np.arange(len(columns))
    cleaned = np.column_stack([_clean_column(column, options) for column in grid.T])[slots]
    is_apart = np.isfinite(columns) & (
        columns != grid[slots]
    )  # In the hour that the clocks repeat.
    return _like(
        series, np.where(is_apart, columns, cleaned).astype(values.dtype).reshape(values.shape)
    )


def _clean_column(y: NDArray[Any], options: dict[str, Any]) -> Floats:
    y = y.astype(np.float64)
    model = Forecaster(**options)
    forward = model._core.run(y, None, None)
    seasons = model.seasons_
    if options["season"] == "auto":  # The way back knows them from its first step.
        options = options | {"season": seasons or None}
    backward = Forecaster(**options)._core.run(y[::-1], None, None)[::-1]

    is_present = np.isfinite(y) & ~is_missing(forward)
    is_good = is_present & ~forward.is_outlier & ~backward.is_outlier
    if not is_good.any():
        warn("a series has no value to fill from, so it stays as it is")
        return y
    while True:  # A flagged value that is let stand may clear its neighbours in turn.
        implied = fill(np.where(is_good, y, np.nan), seasons)
        # At a shift, one of the predictions sides with the value. At either end one is NaN.
        doubt = np.fmax(abs(forward.prediction - implied), abs(backward.prediction - implied))
        is_cleared = is_present & ~is_good & (doubt > _AGREEMENT * abs(y - implied))
        if not is_cleared.any():
            return np.where(is_good, y, implied.clip(*_limits(model, y[is_good])))
        is_good |= is_cleared


def _limits(model: Forecaster, good: Floats) -> tuple[float, float]:
    """The model's `value_range`, and never further out than the good values span."""
    allowed: Any = model.value_range or (-np.inf, np.inf)
    if allowed == "auto":
        allowed = 0 if good.min() >= 0 else -np.inf, np.inf
    low, high = np.clip([good.min() - np.ptp(good), good.max() + np.ptp(good)], *allowed)
    return low, high


def _like(original: Data, values: NDArray[Any]) -> Data:
    if is_pandas(original):
        labels = {"name": original.name} if values.ndim == 1 else {"columns": original.columns}
        return type(original)(values, index=original.index, **labels)
    if isinstance(original, list | tuple):
        return type(original)(values.tolist())
    other: Any = nw.from_native(original, pass_through=True, allow_series=True, eager_only=True)
    if isinstance(other, nw.Series):
        return nw.new_series(other.name, values, backend=other.implementation).to_native()
    if isinstance(other, nw.DataFrame):
        return nw.from_numpy(values, other.columns, backend=other.implementation).to_native()
    return values

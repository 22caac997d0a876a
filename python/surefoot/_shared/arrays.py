"""Turn data as users hold it into arrays that the core can view. The core checks the values."""

import os
import re
import sys
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.frames import kind_of
from surefoot._shared.labels import column_names

Floats: TypeAlias = NDArray[np.float64]
#: An array, a nested list, or a pandas or polars frame or series.
Data: TypeAlias = Any
PathLike: TypeAlias = str | os.PathLike[str]


_FLOAT64 = np.dtype(np.float64)


def is_absent(cell: object) -> bool:
    """Whether a cell is None or pandas.NA, told without importing pandas."""
    return cell is None or type(cell).__name__ == "NAType"


def as_numbers(data: Data, name: str) -> NDArray[Any]:
    """An aligned float64 or float32 array of any shape, with NaN for what is missing.

    An array that already is one, a memory map included, is not copied.
    """
    array = data if type(data) is np.ndarray else _as_array(data, name)
    if array.dtype is _FLOAT64 and array.flags.aligned:
        return array
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} is {array.dtype}; pass its real part")
    if array.dtype.kind not in "biuf":
        array = _from_objects(array, name, column_names(data))
    dtype = np.float32 if array.dtype == np.float32 else np.float64
    return np.require(array, dtype, ["ALIGNED"])


def as_table(data: Data, name: str, *, column_ok: bool = False) -> NDArray[Any]:
    """A 2-D array. With `column_ok`, a 1-D input is one column."""
    array = as_numbers(data, name)
    if array.ndim == 1 and column_ok:
        return array[:, np.newaxis]
    require_table(array.shape, name)
    return array


def require_table(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise ValueError(
            f"{name} must be 2-D, a row per sample, got shape {shape}. Reshape your data: "
            "to (n, 1) for one column, or to (1, n) for one sample, as frame.iloc[[i]] does"
        )


def as_vector(data: Data, name: str) -> Floats:
    """A 1-D float64 array, from a number, a sequence, or a table of one row or one column."""
    array = as_numbers(data, name)
    if array.ndim == 1 and array.dtype is _FLOAT64:
        return array
    if array.ndim > 2 or (array.ndim == 2 and 1 not in array.shape):
        raise ValueError(f"{name} must be 1-D, got shape {array.shape}; pass one row or one column")
    return array.astype(np.float64, copy=False).reshape(-1)


def as_weights(sample_weight: Data, rows: int) -> Floats | None:
    """A weight per row. As in scikit-learn, one number stands for all rows."""
    if sample_weight is None:
        return None
    weights = as_numbers(sample_weight, "sample_weight").astype(float, copy=False)
    if weights.shape not in ((), (rows,)):
        raise ValueError(
            f"sample_weight has shape {weights.shape} for {rows} rows; pass shape ({rows},)"
        )
    return np.broadcast_to(weights, rows)


def as_cells(data: Data, name: str) -> NDArray[Any]:
    """An array of labels of any type, such as classes or groups, none of them missing."""
    import pandas as pd

    cells = np.asarray(data)
    # Among text, NumPy would spell NaN out as "nan".
    is_spelled = cells.dtype.kind in "US" and not isinstance(data, np.ndarray)
    is_missing = pd.isna(np.asarray(data, object) if is_spelled else cells)
    if np.ma.isMaskedArray(data):
        is_missing = is_missing | np.ma.getmaskarray(data)
    if cells.ndim and is_missing.any():
        raise ValueError(
            f"{name} contains NaN, None or a masked value at row {np.argwhere(is_missing)[0, 0]}; "
            "drop that row, or give it a label"
        )
    return cells


def _as_array(data: Data, name: str) -> NDArray[Any]:
    library, is_frame = kind_of(data)
    if library == "pandas":
        return np.asarray(data.to_numpy())  # Many times quicker than np.asarray(data).
    if library == "polars" and is_frame:
        # Unlike pandas, polars would hand times over as bare numbers.
        for column, kind in zip(data.columns, data.dtypes, strict=True):
            if kind.is_temporal():
                raise TypeError(
                    f"{name} holds times in column {column!r}; drop it, or turn it into numbers "
                    "such as the hour"
                )
        return np.asarray(data.to_numpy())
    sparse = sys.modules.get("scipy.sparse")  # Whoever holds a sparse matrix has imported it.
    if sparse and sparse.issparse(data):
        raise TypeError(
            f"{name} is sparse, which is not supported; pass {name}.toarray(), or in a Pipeline "
            "give OneHotEncoder sparse_output=False"
        )
    has_masked_rows = isinstance(data, list | tuple) and data and np.ma.isMaskedArray(data[0])
    if has_masked_rows or np.ma.isMaskedArray(data):
        return np.ma.filled(np.ma.asarray(data).astype(np.float64), np.nan)
    try:
        return np.asarray(data)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths; make them equal") from error


def _from_objects(array: NDArray[Any], name: str, columns: list[Any] | None) -> Floats:
    """Convert cell by cell: this is where nullable, decimal and text columns end up."""
    if array.dtype.kind in "mM":
        raise TypeError(f"{name} holds times ({array.dtype}); convert them to numbers first")
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        pass
    numbers = np.empty(array.shape)
    for place, value in np.ndenumerate(array.astype(object)):
        try:
            numbers[place] = np.nan if is_absent(value) else float(value)
        except (TypeError, ValueError) as error:
            where = f" at row {place[0]}" if place else ""
            if len(place) > 1:
                where += f", column {columns[place[1]] if columns else place[1]!r}"
            raise type(error)(
                f"{name} holds {value!r}{where}, which is not a number ({error}); "
                + _remedy(value, name)
            ) from None
    return numbers


def _remedy(value: object, name: str) -> str:
    """What most likely mends a cell that is not a number."""
    if isinstance(value, Mapping):
        return f"pass pandas.Series({name}), or the values in the order of the columns"
    if isinstance(value, date | timedelta):
        return "move times to the index, or turn them into numbers such as the hour"
    if re.fullmatch(r"-?\d+,\d+|.*;.*", str(value)):
        return 'check the sep and decimal="," of the call that read the file'
    if name == "exog" and isinstance(value, str):
        return 'if these are levels, give the column astype("category") from its first rows on'
    other = (
        "use ELMClassifier for labels"
        if name == "y"
        else "encode the column, as OneHotEncoder does"
    )
    return f"list it in missing_values if it is a status, or {other}"

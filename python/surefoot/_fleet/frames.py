"""Long frames of any library, to and from NumPy columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surefoot._shared.arrays import Data, Floats, as_numbers
from surefoot._time.stamps import Integers, Stamps, StampType, read_stamps
from surefoot._time.table import Id, Table, name_of


@dataclass(frozen=True)
class Layout:
    """What a frame was like, so that results can be like it."""

    id_col: str | None
    time_col: str
    library: str = "pandas"
    ids_are_categories: bool = False

    def write(self, ids: Sequence[Id], counts: Sequence[int], columns: Mapping[str, Any]) -> Data:
        """A frame with `counts[i]` rows of `ids[i]`. Columns of times are pandas Indexes."""
        if self.id_col is not None:
            codes = np.repeat(np.arange(len(ids)), counts)
            labels = pd.Categorical.from_codes(codes, pd.Index(ids))
            as_given = labels if self.ids_are_categories else labels.categories.take(codes)
            columns = {self.id_col: as_given, **columns}
        if self.library == "pandas":
            return pd.DataFrame(columns, copy=False)
        converted = {name: self._from_pandas(name, column) for name, column in columns.items()}
        return nw.from_dict(converted).to_native()

    def _from_pandas(self, name: str, column: Any) -> Any:
        """By way of NumPy, since the libraries' own conversions need pyarrow."""
        library: Any = self.library
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            utc = self._from_pandas(name, column.tz_convert(None)).dt.replace_time_zone("UTC")
            zone = str(column.tz)  # Only pandas has zones that are a mere offset.
            return utc if zone.startswith("UTC") else utc.dt.convert_time_zone(zone)
        array = np.asarray(column)
        if array.dtype == object:  # Its type is stated, since it may be empty.
            dtype = nw.String if name == self.id_col else nw.Date
            series = nw.new_series(name, array.tolist(), dtype, backend=library)
        else:
            series = nw.new_series(name, array, backend=library)
        if isinstance(column, pd.Categorical):
            return series.cast(nw.Categorical)
        return series.fill_nan(None) if array.dtype.kind == "f" else series


class Frame:
    """A user's frame. `name` is the argument that it came as."""

    def __init__(self, native: Data, name: str) -> None:
        if isinstance(native, pd.Series) and native.name is not None:
            native = native.to_frame()
        if isinstance(native, pd.DataFrame):
            levels = [level for level in native.index.names if level and level not in native]
            native = native.reset_index(levels) if levels else native
        try:
            self._frame = nw.from_native(native, eager_only=True)
        except TypeError:
            raise TypeError(
                f"{name} must be a pandas or polars DataFrame in memory, got "
                f"{type(native).__name__}; collect it, or see surefoot.dask.forecast"
            ) from None
        self._name = name
        self.columns = self._frame.columns

    def read(
        self,
        id_col: str | None,
        time_col: str,
        marks: Mapping[str, Sequence[float]],
        coded: Callable[[str, Any], Floats | None] = lambda name, column: None,
    ) -> tuple[Layout, Table]:
        """The columns that `marks` names, each with NaN in place of its marks for "missing".

        `coded` gives the codes of a pandas Series that holds levels.
        """
        if lacking := [name for name in (time_col, *marks) if name not in self.columns]:
            raise ValueError(
                f"{self._name} lacks the column {lacking[0]!r}, and has {self.columns[:20]}; "
                "add it, as with reset_index, or set id_col, time_col, target_col and exog_cols"
            )
        id_col = id_col if id_col in self.columns else None
        series, ids = self._ids(id_col, time_col)
        table = Table.of(ids, series, *self._stamps(time_col, series, ids))
        table = table._replace(values=np.empty((len(series), len(marks))))
        for place, name in enumerate(marks):
            column = self._column(name).take(table.order)
            numbers = (
                _numbers(column, name, table) if (codes := coded(name, column)) is None else codes
            )
            is_mark = np.isin(numbers, np.array(marks[name], numbers.dtype))
            table.values[:, place] = np.where(is_mark, np.nan, numbers)
        has_categories = id_col is not None and self._frame.schema[id_col] in (
            nw.Categorical,
            nw.Enum,
        )
        return Layout(id_col, time_col, self._frame.implementation.value, has_categories), table

    def _column(self, name: str) -> Any:
        """As a pandas Series."""
        column = self._frame[name]
        if self._frame.implementation.is_pandas():
            return column.to_native()
        series = pd.Series(column.to_numpy())
        if column.dtype in (nw.Categorical, nw.Enum):
            return series.astype("category")
        if isinstance(column.dtype, nw.Datetime) and column.dtype.time_zone:
            return series.dt.tz_localize("UTC").dt.tz_convert(column.dtype.time_zone)
        return series

    def _distinct(self, name: str) -> tuple[Integers, Any]:
        """Each row's place among the column's distinct values, or -1 if missing, and those."""
        codes, values = pd.factorize(self._column(name))
        if isinstance(values, pd.CategoricalIndex):
            values = values.astype(values.categories.dtype)
        if isinstance(values, pd.DatetimeIndex) and self._frame[name].dtype == nw.Date:
            values = pd.Index(values.date)
        return codes, values

    def _ids(self, id_col: str | None, time_col: str) -> tuple[Integers, list[Id]]:
        if id_col is None:
            return np.zeros(len(self._frame), np.int64), [None] * bool(len(self._frame))
        codes, labels = self._distinct(id_col)
        if (codes < 0).any():
            row = int(np.argmax(codes < 0))
            raise ValueError(
                f"row {row} of {self._name}, at {self._column(time_col).iloc[row]}, has no "
                f"{id_col!r}; fill it in, or drop such rows"
            )
        held = pd.api.types.infer_dtype(labels)
        if held == "floating" and (labels % 1 == 0).all():  # Integers that once had a missing one.
            labels = labels.astype(np.int64)
        elif held not in ("string", "integer") and len(labels):
            raise TypeError(
                f"{id_col!r} holds {held} values such as {labels[0]!r}; ids must be all text or "
                "all integers, so convert them with astype(str)"
            )
        ids, ranks = np.unique(np.array(labels.tolist(), object), return_inverse=True)
        return ranks[codes], ids.tolist()

    def _stamps(self, time_col: str, series: Integers, ids: list[Id]) -> tuple[Stamps, Integers]:
        codes, stamps = self._distinct(time_col)

        def owner(code: int) -> str:
            return name_of(ids[series[np.argmax(codes == code)]])

        if (codes < 0).any():
            raise ValueError(
                f"{owner(-1)} has no stamp in {time_col!r} at row {np.argmax(codes < 0)} of "
                f"{self._name}; fill it in, or drop such rows"
            )
        if not len(stamps):
            return Stamps(codes, StampType()), codes
        return read_stamps(stamps, repr(time_col), owner), codes


def _numbers(column: Any, name: str, table: Table) -> NDArray[Any]:
    """`column` is in the order of `table`. Float32 stays, since its marks are rounded too."""
    if column.dtype.kind == "O":
        column = column.astype(object)
        is_bad = pd.to_numeric(column, errors="coerce").isna() & column.notna()
        if is_bad.any():
            row = int(np.argmax(is_bad))
            series, stamp = table.describe(row)
            raise ValueError(
                f"{series} has {column.iloc[row]!r} in {name!r} at {stamp}, which is not a number; "
                "check na_values and decimal in the call that read the file. If these are "
                'levels of an input, give it astype("category") from its first rows on'
            )
        column = pd.to_numeric(column)
    return as_numbers(column, name)

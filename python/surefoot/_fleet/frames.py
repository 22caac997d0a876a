"""Long frames of any library, to and from NumPy columns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from surefoot._fleet.ids import read_ids
from surefoot._shared.arrays import Data, Floats, as_numbers
from surefoot._shared.marks import Marks, without_words
from surefoot._time.stamps import Integers, Stamps, StampType, read_stamps
from surefoot._time.table import Id, Table, name_of


class Coded(NamedTuple):
    """A column, as a pandas Index of its distinct values and each row's place in that."""

    distinct: Any
    codes: Integers
    is_category: bool = False


@dataclass(frozen=True)
class Layout:
    """What a frame was like, so that results can be like it."""

    id_cols: tuple[str, ...]
    time_col: str
    library: str = "pandas"
    #: Those of `id_cols` that were categories.
    categories: tuple[str, ...] = ()

    def write(self, ids: Sequence[Id], series: Integers, columns: Mapping[str, Any]) -> Data:
        """A frame whose row i has ``ids[series[i]]``. A column is an array, or `Coded`."""
        parts = (
            zip(*ids, strict=True) if len(self.id_cols) > 1 and ids else [ids] * len(self.id_cols)
        )
        keys = {}
        for name, part in zip(self.id_cols, parts, strict=True):
            codes, labels = pd.Index(part).factorize(sort=True)
            keys[name] = Coded(labels, codes[series], name in self.categories)
        columns = {name: self._column(name, each) for name, each in (keys | dict(columns)).items()}
        if self.library == "pandas":
            return pd.DataFrame(columns, copy=False)
        return nw.from_dict(columns).to_native()

    def _column(self, name: str, column: Any) -> Any:
        if not isinstance(column, Coded):
            return column if self.library == "pandas" else self._from_pandas(name, column)
        distinct, codes, is_category = column
        if self.library == "pandas":
            return (
                pd.Categorical.from_codes(codes, distinct) if is_category else distinct.take(codes)
            )
        series = self._from_pandas(name, distinct)[codes]
        if is_category and self.library == "pyarrow":
            return _signed(series.cast(nw.Categorical).to_native())
        return series.cast(nw.Categorical) if is_category else series

    def _from_pandas(self, name: str, column: Any) -> Any:
        """By way of NumPy, since the libraries' own conversions need pyarrow."""
        library: Any = self.library
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            utc = self._from_pandas(name, column.tz_convert(None)).dt.replace_time_zone("UTC")
            zone = str(column.tz)  # Only pandas has zones that are a mere offset.
            return utc if zone.startswith("UTC") else utc.dt.convert_time_zone(zone)
        array = np.asarray(column)
        if array.dtype == object:  # Its type is stated, since it may be empty.
            dtype = nw.String if name in self.id_cols else nw.Date
            return nw.new_series(name, array.tolist(), dtype, backend=library)
        series = nw.new_series(name, array, backend=library)
        return series.fill_nan(None) if array.dtype.kind == "f" else series


class Frame:
    """A user's frame. `name` is the argument that it came as."""

    def __init__(self, native: Data, name: str) -> None:
        try:
            self._frame = nw.from_native(with_index_as_columns(native), eager_only=True)
        except TypeError:
            raise TypeError(
                f"{name} must be a pandas, polars or Arrow DataFrame in memory, got "
                f"{type(native).__name__}; collect it, or see surefoot.dask.forecast"
            ) from None
        self._name = name
        self.columns = self._frame.columns

    def read(
        self,
        id_cols: Sequence[str],
        time_col: str,
        marks: Mapping[str, Marks],
        coded: Callable[[str, Any], Floats | None] = lambda name, column: None,
    ) -> tuple[Layout, Table]:
        """The columns that `marks` names, each with NaN in place of its marks for "missing".

        Without any of `id_cols` it is one series. `coded` gives the codes of a pandas Series that
        holds levels.
        """
        id_cols = tuple(id_cols) if {*id_cols} & {*self.columns} else ()
        if lacking := [name for name in (*id_cols, time_col, *marks) if name not in self.columns]:
            raise ValueError(
                f"{self._name} lacks the column {lacking[0]!r}, and has {self.columns[:20]}; "
                "add it, as with reset_index, or set id_col, time_col, target_col and exog_cols. "
                "If there is a column for each date or each series, melt the table"
            )
        keys = {name: self._column(name) for name in id_cols}
        series, ids = np.zeros(len(self._frame), np.int64), [None] * bool(len(self._frame))
        if keys:
            series, ids = read_ids(
                keys,
                lambda row: f"row {row} of {self._name}, at {self._column(time_col).iloc[row]},",
            )
        table = Table.of(ids, series, *self._stamps(time_col, series, ids))
        table = table._replace(values=np.empty((len(series), len(marks))))
        for place, name in enumerate(marks):
            column = without_words(self._column(name), marks[name].words)
            numbers = (
                _numbers(column, name, table) if (codes := coded(name, column)) is None else codes
            )
            if marks[name].numbers:
                numbers = np.where(
                    np.isin(numbers, np.array(marks[name].numbers, numbers.dtype)), np.nan, numbers
                )
            table.values[:, place] = numbers[table.order]
        categories = tuple(name for name in keys if keys[name].dtype == "category")
        return Layout(id_cols, time_col, self._frame.implementation.value, categories), table

    def _column(self, name: str) -> Any:
        """As a pandas Series, in which Arrow's dictionaries are categories."""
        column = self._frame[name]
        if self._frame.implementation.is_pyarrow():
            return _signed(column.to_native()).to_pandas(date_as_object=False)
        if self._frame.implementation.is_pandas():
            native = column.to_native()
            if hasattr(getattr(native.dtype, "pyarrow_dtype", None), "index_type"):
                return _signed(native.array.__arrow_array__()).to_pandas()
            return native
        series = pd.Series(column.to_numpy())
        if column.dtype in (nw.Categorical, nw.Enum):
            return series.astype("category")
        if isinstance(column.dtype, nw.Datetime) and column.dtype.time_zone:
            return series.dt.tz_localize("UTC").dt.tz_convert(column.dtype.time_zone)
        return series

    def _stamps(self, time_col: str, series: Integers, ids: list[Id]) -> tuple[Stamps, Integers]:
        codes, stamps = pd.factorize(self._column(time_col))
        if isinstance(stamps, pd.CategoricalIndex):
            stamps = stamps.astype(stamps.categories.dtype)
        if isinstance(stamps, pd.DatetimeIndex) and self._frame[time_col].dtype == nw.Date:
            stamps = pd.Index(stamps.date)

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


def with_index_as_columns(frame: Data) -> Data:
    """The named levels of a pandas index count as columns."""
    if isinstance(frame, pd.Series) and frame.name is not None:
        frame = frame.to_frame()
    if not isinstance(frame, pd.DataFrame):
        return frame
    levels = [level for level in frame.index.names if level and level not in frame]
    return frame.reset_index(levels) if levels else frame


def _numbers(column: Any, name: str, table: Table) -> NDArray[Any]:
    """Float32 stays, since its marks are rounded too."""
    if column.dtype.kind in "OU":
        column = column.astype(object)
        is_bad = (pd.to_numeric(column, errors="coerce").isna() & column.notna()).iloc[table.order]
        if is_bad.any():
            row = int(np.argmax(is_bad))
            series, stamp = table.describe(row)
            raise ValueError(
                f"{series} has {column.iloc[table.order[row]]!r} in {name!r} at {stamp}, which is "
                "not a number; list it in missing_values, or check decimal in the call that read "
                'the file. If these are levels of an input, give it astype("category") from its '
                "first rows on"
            )
        column = pd.to_numeric(column)
    return as_numbers(column, name)


def _signed(column: Any) -> Any:
    """polars and narwhals give dictionaries unsigned codes, which older pyarrow cannot convert."""
    import pyarrow as pa

    if not pa.types.is_dictionary(column.type):
        return column
    return column.cast(pa.dictionary(pa.int32(), column.type.value_type))

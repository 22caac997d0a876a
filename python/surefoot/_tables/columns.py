"""A table as users hold it, as the numbers that the core reads (surefoot/elm_columns.hpp)."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arguments import Options
from surefoot._shared.arrays import Data, Floats, as_numbers
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import column_names
from surefoot._shared.warn import warn
from surefoot._tables import dates
from surefoot._tables.cells import Form, Kind, is_mark, read_cell

#: Rows that are read at once, which bounds the memory for their distinct texts.
_BLOCK_ROWS = 50_000
#: Up to this many rows, finding the distinct cells of each column costs more than it saves.
_FEW_ROWS = 16


def forms_to_options(forms: Sequence[Form]) -> Options:
    return {
        "time_columns": [j for j, form in enumerate(forms) if form.kind == Kind.TIME],
        "category_columns": [j for j, form in enumerate(forms) if form.kind == Kind.CATEGORY],
    }


def is_raw(X: Data) -> bool:
    """Whether X is a table whose types are not all numbers or booleans."""
    if is_pandas(X):
        return X.ndim == 2 and any(dtype.kind not in "biuf" for dtype in X.dtypes)
    frame = column_names(X) and nw.from_native(X, eager_only=True, pass_through=True)
    if isinstance(frame, nw.DataFrame):
        types = frame.schema.dtypes()
        return not all(dtype.is_numeric() or dtype == nw.Boolean for dtype in types)
    try:
        array = np.asarray(X)
    except ValueError:
        return False  # It is ragged, which reading it as numbers will say.
    return array.ndim == 2 and array.dtype.kind in "OUSTMm"


class Column:
    """Some rows of one column, from any kind of table."""

    def __init__(self, name: Any, cells: Data) -> None:
        import pandas as pd

        self.name, self.cells = name, pd.Series(cells, copy=False)
        dtype = self.cells.dtype
        self.is_declared = dtype.name.startswith(("category", "dictionary"))
        self.holds_numbers = dtype.kind in "biufcm" and not self.is_declared
        self.holds_times = dtype.kind == "M" and not isinstance(dtype, pd.ArrowDtype)

    def distinct(self) -> tuple[NDArray[np.intp], list[Any]]:
        """Each cell's place among the distinct values, or -1 if it is missing, and those values."""
        import pandas as pd

        is_arrow = self.is_declared and isinstance(self.cells.dtype, pd.ArrowDtype)
        try:
            places, values = pd.factorize(self.cells.astype(object) if is_arrow else self.cells)
        except TypeError as error:
            raise TypeError(
                f"column {self.name!r} of X holds an {error}; each cell of that argument must be a "
                "string, a date or a number"
            ) from None
        return places, values.tolist()

    def read(self, form: Form) -> Floats:
        """What `read_cell` gives for each cell."""
        if self.holds_numbers and form.kind == Kind.NUMBER:
            return _numbers(self.cells)
        if self.holds_times and form.kind == Kind.TIME:
            return _seconds(self.cells, form)
        places, values = self.distinct()
        read = [read_cell(value, form) for value in values]
        if None in read:
            raise _misfit(values[read.index(None)], form, self.name)
        cells: Floats = np.array([*read, np.nan])[places]
        return cells


def read_table(X: Data, forms: Sequence[Form]) -> Floats:
    table = np.empty((len(X), len(forms)), order="F")
    if 0 < len(X) <= _FEW_ROWS:
        for i, row in enumerate(_rows(X)):
            read = [*map(read_cell, row, forms)]
            if None in read:
                j = read.index(None)
                raise _misfit(row[j], forms[j], (column_names(X) or range(len(forms)))[j])
            table[i] = read
        return table
    for rows, block in blocks(X):
        for j, (column, form) in enumerate(zip(block, forms, strict=True)):
            table[rows, j] = column.read(form)
    return table


def warn_of_words(X: Data, table: Floats, forms: Sequence[Form]) -> None:
    """Many rows without one number or date are more likely another column than a fault."""
    if len(table) <= _FEW_ROWS:
        return
    is_empty = [np.isnan(column).all() for column in table.T]
    if not any(is_empty):
        return
    for column, form in compress(zip(columns_of(X, slice(1)), forms, strict=True), is_empty):
        cell = column.cells.iloc[0]
        if isinstance(cell, str) and not is_mark(cell) and not cell[0].isdigit():
            warn(
                f"column {column.name!r} of X held {form.describe()} in fit, but now only words "
                f"such as {cell!r}, which are missing cells; check that it is the same column"
            )


def describe_cell(X: Data, row: int, j: int) -> tuple[Any, Any]:
    """The name of a cell's column, and the cell as the user wrote it."""
    column = columns_of(X, slice(row, row + 1))[j]
    return column.name, column.cells.tolist()[0]


def blocks(X: Data) -> Iterator[tuple[slice, list[Column]]]:
    for start in range(0, max(len(X), 1), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        yield rows, columns_of(X, rows)


def _misfit(cell: Any, form: Form, name: Any) -> ValueError:
    return ValueError(
        f"X holds {cell!r} in column {name!r}, which is read as {form.describe()}; mend the cell "
        'or make it missing, or if the column holds labels, fit with it as astype("category")'
    )


def _rows(X: Data) -> Any:
    if is_pandas(X):
        return X.to_numpy(object).tolist()
    if column_names(X) is not None:
        return _eager(X).rows()
    if isinstance(X, np.ndarray) and X.dtype.kind in "Mm":
        return X  # As objects, nanoseconds would be bare numbers.
    return np.array(X, dtype=object)


def columns_of(X: Data, rows: slice = slice(None)) -> list[Column]:
    names = column_names(X)
    if is_pandas(X):
        parts = [cells for _, cells in X.iloc[rows].items()]
    elif names is not None:
        frame = _eager(X)[rows]
        parts = [*map(_unwrapped, frame.iter_columns())]
    else:
        parts = list((X[rows] if isinstance(X, np.ndarray) else np.array(X[rows], dtype=object)).T)
    return [Column(*each) for each in zip(names or range(len(parts)), parts, strict=True)]


def _unwrapped(series: Any) -> Data:
    """The cells of a narwhals series, with what NumPy would lose of them."""
    import pandas as pd

    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        return pd.Categorical(pd.Series(series.to_list(), dtype=object))
    if dtype == nw.Date:
        return pd.Series(series.to_list(), dtype=object)
    if dtype.is_integer() and series.null_count():  # Long ids would be rounded to floats.
        return pd.arrays.IntegerArray(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    if dtype == nw.Datetime and dtype.time_zone:
        instants = pd.DatetimeIndex(series.dt.convert_time_zone("UTC").to_numpy(), tz="UTC")
        return instants.tz_convert(dates.zone_named(dtype.time_zone))
    return series.to_numpy()


def _numbers(cells: Data) -> Floats:
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    is_nullable = not isinstance(cells.dtype, np.dtype)
    return as_numbers(cells.to_numpy(float, na_value=np.nan) if is_nullable else cells, "X")


def _seconds(times: Data, form: Form) -> Floats:
    import pandas as pd

    stamps = pd.DatetimeIndex(times).as_unit("us")
    if not form.is_literal:  # Before the zone changes, which may take them past the year 9999.
        seconds = stamps.asi8 / 1e6
        stamps = stamps.where((seconds >= dates.EARLIEST) & (seconds < dates.LATEST))
    if stamps.tz is not None and form.zone != dates.OWN_CLOCK:
        stamps = stamps.tz_convert(dates.zone_named(form.zone))
    read: Floats = np.where(stamps.isna(), np.nan, stamps.tz_localize(None).asi8 / 1e6)
    return read


def _eager(X: Data) -> nw.DataFrame[Any]:
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"X is a {type(X).__name__} whose columns are not all numbers; pass a pandas or polars "
            "DataFrame, or an Arrow Table"
        )
    return frame

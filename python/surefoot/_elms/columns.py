"""A table as users hold it, as the numbers that the core reads (surefoot/elm_columns.hpp)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from surefoot._elms.cells import Kind, kind_of, number_of, read_cell, text_of
from surefoot._elms.compiled import level_codes
from surefoot._shared.arrays import Data, Floats, as_numbers
from surefoot._shared.labels import column_names, is_pandas
from surefoot._shared.options import Options
from surefoot._shared.warn import warn

#: A category with this share of numbers, or of times, among its cells was most likely meant so.
_MOSTLY = 0.8
#: Rows that are read at once, which bounds the memory for their distinct texts.
_BLOCK_ROWS = 50_000
#: Up to this many rows, reading every cell costs less than what pandas charges for each column.
_FEW_ROWS = 16


#: For each kind: text that only looks like it, such as "$1,200" or "31/12/2020", and the remedy.
_LOOKALIKES = {
    Kind.NUMBER: (
        re.compile(r"[-+$€£ ]*\d+(([.,]\d{3})*[.,]\d+)? ?[%$€£]?"),
        'strip any units, and read the file with na_values=[...], thousands="," or decimal=","',
    ),
    Kind.TIME: (
        re.compile(r"(\d{1,4}([-/.])\w{1,3}\2\d{2,4}|\d\d?:\d\d)([ T:].*)?|\d{4}-[01]\d"),
        "convert it with pandas.to_datetime",
    ),
}


def kinds_to_options(kinds: list[Kind]) -> Options:
    return {
        "time_columns": [j for j, kind in enumerate(kinds) if kind == Kind.TIME],
        "category_columns": [j for j, kind in enumerate(kinds) if kind == Kind.CATEGORY],
    }


def kinds_from_options(options: Options, width: int) -> list[Kind]:
    named = dict.fromkeys(options["time_columns"], Kind.TIME)
    named |= dict.fromkeys(options["category_columns"], Kind.CATEGORY)
    return [named.get(j, Kind.NUMBER) for j in range(width)]


def is_raw(X: Data) -> bool:
    """Whether X is a table whose types are not all numbers or booleans."""
    if is_pandas(X):
        return X.ndim == 2 and any(dtype.kind not in "biuf" for dtype in X.dtypes)
    if column_names(X) is not None:
        import narwhals.stable.v2 as nw

        types = nw.from_native(X, eager_only=True).schema.dtypes()
        return not all(dtype.is_numeric() or dtype == nw.Boolean for dtype in types)
    try:
        array = np.asarray(X)
    except ValueError:
        return False  # It is ragged, which reading it as numbers will say.
    return array.ndim == 2 and array.dtype.kind in "OUSTMm"


class _Column:
    """Some rows of one column, read once for each of its distinct values."""

    def __init__(self, name: Any, cells: Data) -> None:
        import pandas as pd

        self.name, self.cells = name, pd.Series(cells, copy=False)
        if isinstance(self.cells.dtype, pd.PeriodDtype):
            self.cells = self.cells.dt.to_timestamp()
        if self.cells.dtype.kind == "m":
            self.cells = self.cells.dt.total_seconds()
        self.places: Any = None  # of each cell among the values; None for numbers and times
        self.values: list[Any] = []
        if self.cells.dtype.kind in "biufcM":
            return
        try:
            self.places, values = pd.factorize(self.cells)
        except TypeError as error:
            raise TypeError(
                f"column {name!r} of X holds an {error}; each cell of that argument must be a "
                "string, a date or a number"
            ) from None
        self.values = values.tolist()

    @cached_property
    def kinds(self) -> list[Kind | None]:
        """Of the distinct values."""
        kinds = [kind_of(value) for value in self.values]
        times = np.flatnonzero([kind == Kind.TIME for kind in kinds])
        if times.size:  # "2020-31-12" has only the form of one.
            for place in times[np.isnan(_seconds([self.values[i] for i in times]))]:
                kinds[place] = Kind.CATEGORY
        return kinds

    @property
    def kind(self) -> Kind:
        if self.cells.dtype.kind == "M":
            return Kind.TIME
        found = {kind for kind in self.kinds if kind is not None} or {Kind.NUMBER}
        return found.pop() if len(found) == 1 else Kind.CATEGORY

    def read_as(self, kind: Kind) -> Floats:
        if self.places is None and kind == self.kind:
            return _seconds(self.cells) if kind == Kind.TIME else _numbers(self.cells)
        if self.places is None:
            return _Column(self.name, self.cells.astype(object)).read_as(kind)
        if kind == Kind.CATEGORY:
            read = level_codes(map(text_of, self.values))
        else:
            self._require(kind)
            present = [
                v if k == kind else None for v, k in zip(self.values, self.kinds, strict=True)
            ]
            read = _seconds(present) if kind == Kind.TIME else np.array([*map(number_of, present)])
        cells: Floats = np.append(read, np.nan)[self.places]  # A missing cell's place is -1.
        return cells

    def doubt(self) -> str | None:
        """What to say of a column that looks like numbers or times which were read as text."""
        if self.places is None or self.kind == Kind.TIME:
            return None
        counts = np.bincount(self.places[self.places >= 0], minlength=len(self.values))
        unmarked = counts[[kind is not None for kind in self.kinds]].sum()
        cells = list(zip(self.values, self.kinds, strict=True))
        taken = "those cells are missing" if self.kind == Kind.NUMBER else "it is a category"
        for meant, (pattern, remedy) in _LOOKALIKES.items():
            odd = [value for value, kind in cells if kind != meant]
            alike = [
                kind == meant or (isinstance(value, str) and bool(pattern.fullmatch(value)))
                for value, kind in cells
            ]
            if odd and counts[alike].sum() > _MOSTLY * unmarked:
                return (
                    f"column {self.name!r} of X seems to hold {meant.name.lower()}s, but {odd[:3]} "
                    f"cannot be read so, and {taken}; if that is wrong, {remedy}"
                )
        return None

    def _require(self, kind: Kind) -> None:
        for value, own in zip(self.values, self.kinds, strict=True):
            if own not in (kind, None):
                raise ValueError(
                    f"X holds {value!r} in column {self.name!r}, which held {kind.name.lower()}s "
                    "when the model first learned; mend the cell, or make it missing"
                )


class Finding(NamedTuple):
    """A column's kind in some rows, and any doubt about it."""

    kind: Kind
    doubt: str | None


def survey(X: Data) -> list[Finding]:
    found = ([Finding(c.kind, c.doubt()) for c in columns] for _, columns in _blocks(X))
    return reduce(merge_surveys, found)


def merge_surveys(first: list[Finding], second: list[Finding]) -> list[Finding]:
    return [
        max(pair, key=lambda finding: (finding.kind, finding.doubt is not None))
        for pair in zip(first, second, strict=True)
    ]


def settle_kinds(found: list[Finding]) -> list[Kind]:
    """The kinds of a whole table, with a warning for each doubt."""
    for _, doubt in found:
        if doubt:
            warn(doubt)
    return [kind for kind, _ in found]


def read_table(X: Data, kinds: list[Kind]) -> Floats:
    table = np.empty((len(X), len(kinds)), order="F")
    if len(X) <= _FEW_ROWS:
        with suppress(ValueError):  # The columns below read any cell, or say what is wrong with it.
            for i, row in enumerate(_rows(X)):
                table[i] = [*map(read_cell, row, kinds)]
            return table
    for rows, columns in _blocks(X):
        for j, (column, kind) in enumerate(zip(columns, kinds, strict=True)):
            table[rows, j] = column.read_as(kind)
    return table


def describe_cell(X: Data, row: int, j: int) -> tuple[Any, Any]:
    """The name of a cell's column, and the cell as the user wrote it."""
    column = _columns(X, slice(row, row + 1))[j]
    return column.name, column.cells.tolist()[0]


def _rows(X: Data) -> Any:
    if is_pandas(X):
        return X.to_numpy(object)
    if column_names(X) is not None:
        import narwhals.stable.v2 as nw

        return nw.from_native(X, eager_only=True).rows()
    if isinstance(X, np.ndarray) and X.dtype.kind in "Mm":
        return X  # As objects, nanoseconds would be bare numbers.
    return np.array(X, dtype=object)


def _blocks(X: Data) -> Iterator[tuple[slice, list[_Column]]]:
    for start in range(0, max(len(X), 1), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        yield rows, _columns(X, rows)


def _columns(X: Data, rows: slice) -> list[_Column]:
    names = column_names(X)
    if is_pandas(X):
        parts = [cells for _, cells in X.iloc[rows].items()]
    elif names is not None:
        import narwhals.stable.v2 as nw

        frame = nw.from_native(X, eager_only=True)[rows]
        parts = [*map(_unwrapped, frame.iter_columns())]
    else:
        parts = list((X[rows] if isinstance(X, np.ndarray) else np.array(X[rows], dtype=object)).T)
    return [_Column(*each) for each in zip(names or range(len(parts)), parts, strict=True)]


def _unwrapped(series: Any) -> Data:
    """The cells of a narwhals series. NumPy would round long ids that have gaps to floats."""
    import pandas as pd

    if series.dtype.is_integer() and series.null_count():
        return pd.arrays.IntegerArray(series.fill_null(0).to_numpy(), series.is_null().to_numpy())
    return series.to_numpy()


def _numbers(cells: Data) -> Floats:
    is_nullable = not isinstance(cells.dtype, np.dtype)
    return as_numbers(cells.to_numpy(float, na_value=np.nan) if is_nullable else cells, "X")


def _seconds(times: Data) -> Floats:
    """A time without a zone is taken as UTC."""
    import pandas as pd

    stamps = pd.DatetimeIndex(pd.to_datetime(times, utc=True, format="ISO8601", errors="coerce"))
    seconds: Floats = np.where(stamps.isna(), np.nan, stamps.as_unit("us").asi8 / 1e6)
    return seconds

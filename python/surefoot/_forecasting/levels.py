"""Inputs that hold text or categories. The core gets a number for each level."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from surefoot._elms.compiled import level_codes
from surefoot._shared.arrays import Data, Floats, as_numbers, is_absent
from surefoot._shared.frames import is_pandas, kind_of
from surefoot._shared.labels import column_names, row_names
from surefoot._tables.cells import text_of

MAX_LEVELS = 1000
#: Such as "3,5", "$12" or "2024-01-31". A column that is mostly these has been read wrongly.
_NUMBER_LIKE = re.compile(r"\W*\d[\d\W]*(e[-+]?\d+)?|[-+]?(nan|inf)")


@dataclass
class Levels:
    """Levels match across case and outer spaces."""

    #: For each input that holds levels, by its place: the first spelling of each code.
    names: dict[int, dict[float, str]] = field(default_factory=dict)
    #: The inputs that have held numbers, for an owner that cannot ask its window.
    numbers: set[int] = field(default_factory=set)

    def copy(self) -> Self:
        return type(self)(
            {place: known.copy() for place, known in self.names.items()}, {*self.numbers}
        )

    def read(
        self, place: int, name: Any, column: Any, has_numbers: Callable[[int], bool]
    ) -> Floats | None:
        """The codes of a pandas Series or a list, or None if it holds numbers.

        The first cells that are not blank decide. `has_numbers(place)` tells if those were numbers.
        """
        is_declared = getattr(getattr(column, "dtype", None), "name", "") == "category"
        if isinstance(column, list):
            rows, cells = np.arange(len(column)), column
        elif column.dtype.kind in "OU" or place in self.names:
            rows, cells = column.factorize()
        else:
            return None
        texts = [_text(cell) for cell in cells]
        if place not in self.names:
            is_telling = _are_words(cells) or (is_declared and any(texts))
            if not is_telling or has_numbers(place):
                return None
        known = self.names.setdefault(place, {})
        codes = level_codes(text.casefold() for text in texts)
        codes[[not text for text in texts]] = np.nan
        for code, text in zip(codes.tolist(), texts, strict=True):
            if text:
                known.setdefault(code, text)
        if len(known) > MAX_LEVELS:
            raise ValueError(
                f"the input {name!r} has {len(known):,} levels, such as {max(texts)!r}, and the "
                f"limit is {MAX_LEVELS:,}; group them, or leave it out if it is an id or free text"
            )
        return np.asarray(np.append(codes, np.nan)[rows])

    def coded(self, exog: Data, has_numbers: Callable[[int], bool], *, is_row: bool) -> Data:
        """`exog` with its labels, and with codes in place of levels."""
        if is_row and np.size(exog) == np.shape(np.atleast_1d(exog))[-1]:
            cells = np.asarray(exog, object).ravel().tolist()
            for place, name in enumerate(row_names(exog) or range(len(cells))):
                codes = self.read(place, name, [cells[place]], has_numbers)
                cells[place] = cells[place] if codes is None else codes[0]
            return _row_like(exog, cells)
        frame = _as_frame(exog)
        for place, name in enumerate(frame):
            codes = self.read(place, name, frame.iloc[:, place], has_numbers)
            if codes is not None:
                frame.isetitem(place, codes)
        if np.ndim(exog) == 1 and is_pandas(exog):
            return frame.iloc[:, 0].rename(exog.name)
        return frame if is_pandas(exog) or column_names(exog) else as_numbers(frame, "exog")

    def spelled(self, place: int, codes: Floats) -> list[str | None]:
        return [self.names[place].get(code) for code in codes.tolist()]


def may_hold_levels(exog: Data) -> bool:
    """It is quick for numbers."""
    if exog is None or isinstance(exog, float):
        return False
    if kind_of(exog)[0] == "polars":
        kinds = exog.dtypes if column_names(exog) else [exog.dtype]
        return any(kind.base_type().__name__ in ("String", "Categorical", "Enum") for kind in kinds)
    if is_pandas(exog):
        return any(kind.kind in "OU" for kind in (exog.dtypes if exog.ndim > 1 else [exog.dtype]))
    if isinstance(exog, list | tuple):
        return any(map(may_hold_levels, exog))
    return isinstance(exog, str) or (isinstance(exog, np.ndarray) and exog.dtype.kind in "OUT")


def _text(cell: Any) -> str:
    return "" if is_absent(cell) or cell != cell else text_of(cell).strip()


def _are_words(cells: Sequence[Any]) -> bool:
    """Whether at least half of these distinct cells are."""
    filled = [cell for cell in cells if _text(cell)]
    words = [
        cell
        for cell in filled
        if isinstance(cell, str) and not _NUMBER_LIKE.fullmatch(cell.strip().lower())
    ]
    return 0 < len(filled) <= 2 * len(words)


def _as_frame(table: Data) -> Any:
    import pandas as pd

    if is_pandas(table):
        return pd.DataFrame(table).copy()
    if names := column_names(table):
        return pd.DataFrame({name: table[name].to_numpy() for name in names})
    if kind_of(table)[0] == "polars":
        return pd.DataFrame({table.name: table.to_numpy()})
    return pd.DataFrame(np.atleast_1d(np.asarray(table, object)))


def _row_like(row: Data, cells: list[Any]) -> Data:
    if is_pandas(row) and row.ndim == 1:
        return type(row)(cells, row.index, name=row.name)
    if names := column_names(row):
        import pandas as pd

        return pd.DataFrame([cells], row.index if is_pandas(row) else None, names)
    return row._make(cells) if hasattr(row, "_make") else cells

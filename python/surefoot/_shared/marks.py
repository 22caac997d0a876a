"""What `missing_values` lists. The core knows the numbers, and the words are blanked here."""

from collections.abc import Iterable, Sequence
from math import nan
from typing import Any, NamedTuple, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np

from surefoot._shared.arguments import Options, real
from surefoot._shared.arrays import Data
from surefoot._shared.frames import is_pandas

MissingValues: TypeAlias = float | str | Sequence[float | str] | None


class Marks(NamedTuple):
    numbers: tuple[float, ...] = ()
    words: tuple[str, ...] = ()


def split_marks(marks: Any, name: str = "missing_values") -> Marks:
    """Text that spells a number, such as "-9999", is that number."""
    numbers, words = [], []
    is_lone = isinstance(marks, str) or not isinstance(marks, Iterable)
    for mark in () if marks is None else [marks] if is_lone else marks:
        if not isinstance(mark, str):
            numbers.append(real(mark, name, "numbers or text"))
            continue
        try:
            numbers.append(float(mark))
        except ValueError:
            words.append(str(mark))
    return Marks(tuple(numbers), tuple(words))


def mark_options(marks: MissingValues) -> Options:
    """An empty list stops the search for marks."""
    listed = split_marks(marks)
    return {"missing_values": listed.numbers, "find_marks": marks is None or any(listed)}


def without_words(data: Data, words: tuple[str, ...]) -> Data:
    """The same kind of data with the same labels, in which these words are missing cells."""
    if not words or data is None:
        return data
    if isinstance(data, str):
        return nan if data in words else data
    if is_pandas(data):
        return data.mask(data.isin(words))
    if isinstance(data, np.ndarray):
        is_text = data.dtype.kind in "OUT"
        return np.array(without_words(data.tolist(), words), object) if is_text else data
    if isinstance(data, list | tuple):
        cells = [without_words(cell, words) for cell in data]
        return data._make(cells) if hasattr(data, "_make") else cells
    table = nw.from_native(data, pass_through=True, allow_series=True, eager_only=True)
    if not isinstance(table, nw.DataFrame | nw.Series):
        return data
    frame = table.to_frame() if isinstance(table, nw.Series) else table
    texts = [nw.col(name) for name, kind in frame.schema.items() if kind == nw.String]
    frame = frame.with_columns(nw.when(~text.is_in(words)).then(text) for text in texts)
    return (frame[table.name] if isinstance(table, nw.Series) else frame).to_native()

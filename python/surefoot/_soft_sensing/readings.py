"""A historian's export as numbers: its stamps may be a column, and status words are missing."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

import numpy as np

from surefoot._shared.arrays import Data, Floats, as_numbers, as_table
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import column_names
from surefoot._shared.marks import without_words
from surefoot._tables import dates
from surefoot._tables.cells import Form, Kind, is_mark, is_word, read_cell
from surefoot._tables.columns import Column, columns_of, is_raw
from surefoot._tables.forms import settle, survey

#: The place of the lab's values among the forms.
LAB = -1
_PLAIN = Form()
_STATES = {"on", "off", "true", "false", "open", "closed", "running", "stopped"}
_BELOW_LIMIT = re.compile(r"\s*(<|(n\.?d\.?|bdl|trace)\s*$)", re.IGNORECASE)


@dataclass(frozen=True)
class Reader:
    #: Those in `missing_values`, which may have digits.
    words: tuple[str, ...] = ()
    #: By column, where numbers have come with a unit or with other separators.
    forms: dict[int, Form] = field(default_factory=dict)

    def row(self, x: Data) -> Floats | None:
        """One sample. None if it takes `table` to read it."""
        if column_names(x) is not None and is_raw(x):  # It may have a column of times.
            return None
        if not self.forms:
            try:
                return as_numbers(x, "x")
            except (TypeError, ValueError):
                pass
        cells = np.asarray(without_words(x, self.words), object).ravel()
        read = [read_cell(cell, self.forms.get(j, _PLAIN)) for j, cell in enumerate(cells)]
        return None if None in read else np.array(read)

    def table(self, data: Data, name: str, *, is_new: bool) -> tuple[Floats, Self]:
        """The numbers, and the reader from then on. `name` is "y" for the lab's values.

        `is_new` says that the model has had no rows, so that a column has yet to show its kind.
        """
        data = without_words(data, self.words)
        try:
            if not self.forms or np.ma.isMaskedArray(data):
                return as_table(data, name, column_ok=True), self
        except ValueError:  # It may hold text.
            pass
        if is_pandas(data) and data.ndim == 1:
            data = data.to_frame()
        elif column_names(data) is None and (cells := np.asarray(data, object)).ndim == 1:
            data = cells[:, None]
        if not is_raw(data):
            return as_table(data, name), self
        read, forms = [], dict(self.forms)
        for place, column in enumerate(columns_of(data)):
            key = LAB if name == "y" else place
            numbers, form = _read(column, forms.get(key), name, is_new=is_new)
            read.append(numbers)
            if form != _PLAIN:
                forms[key] = form
        return np.column_stack(read), replace(self, forms=forms)


def stamped(data: Data) -> Data:
    """A frame with one column of times, as a pandas frame with that index. Other data stays."""
    if column_names(data) is None or not is_raw(data):
        return data
    import pandas as pd

    times = [j for j, column in enumerate(columns_of(data, slice(1))) if _is_time(column)]
    if len(times) != 1 or (is_pandas(data) and data.index.dtype.kind == "M"):
        return data
    columns = columns_of(data)
    stamps = columns.pop(times[0])
    frame = pd.DataFrame({j: column.cells.array for j, column in enumerate(columns)})
    frame.columns = [column.name for column in columns]
    return frame.set_axis(pd.Index(stamps.cells.infer_objects(), name=stamps.name))


def _is_time(column: Column) -> bool:
    cell = next(iter(column.cells), None)
    is_text = isinstance(cell, str) and bool(dates.ISO_DATE.fullmatch(cell.strip()))
    return is_text or column.holds_times or isinstance(cell, date)


def _read(column: Column, form: Form | None, name: str, *, is_new: bool) -> tuple[Floats, Form]:
    if column.holds_numbers:
        return column.read(_PLAIN), form or _PLAIN
    places, cells = column.distinct()
    words = [cell for cell in cells if isinstance(cell, str) and is_word(cell)]
    states = [word for word in words if not is_mark(word)]
    are_states = (is_new and len(states) > 1) or _STATES & {word.strip().lower() for word in states}
    if are_states and len(words) == len(cells):
        raise ValueError(
            f"column {column.name!r} of {name} holds only words, such as {states[0]!r}; "
            "map them to numbers if they are states, or else list them in "
            "missing_values"
        )
    if name == "y" and (small := [word for word in states if _BELOW_LIMIT.match(word)]):
        raise ValueError(
            f"y holds {small[0]!r}, which says that a result was small and not that it is missing; "
            "replace it by a number, such as half the limit, or list it in missing_values"
        )
    read = [read_cell(cell, form or _PLAIN) for cell in cells]
    if None in read and form is None:
        form = _settled(column.name, name, [cell for cell in cells if cell not in words])
        read = [read_cell(cell, form) for cell in cells]
    if None in read:
        raise ValueError(
            f"{name} holds {cells[read.index(None)]!r} in column {column.name!r}, which is read as "
            f"{(form or _PLAIN).describe()}; mend the cell, or list it in missing_values. Stamps "
            "belong in the index, as pandas.to_datetime gives them"
        )
    return np.array([*read, np.nan])[places], form or _PLAIN


def _settled(label: Any, name: str, cells: list[Any]) -> Form:
    import pandas as pd

    form = settle(survey(pd.Series(cells, dtype=object).to_frame(label))[0], name)
    return form if form.kind == Kind.NUMBER else _PLAIN

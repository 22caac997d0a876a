"""The names of columns and the index of rows, in every container. `_time` reads stamps.

Models match values by position. These checks refuse data where the labels say otherwise. They
change nothing: a model keeps the names that they return only once it has learned.
"""

from typing import Any, TypeAlias

import numpy as np

from surefoot._shared.frames import is_pandas, kind_of

#: A label for each column, in a form that can be saved; None for data without any.
Names: TypeAlias = list[Any] | None


_last_listed: tuple[Any, list[Any]] = None, []


def column_names(data: Any) -> list[Any] | None:
    """The column labels of a frame; None for anything else."""
    library, is_frame = kind_of(data)
    return _as_list(data.column_names if library == "arrow" else data.columns) if is_frame else None


def row_names(row: Any) -> Names:
    """The labels of one sample: a pandas Series, a namedtuple, or a frame of one row."""
    if is_pandas(row):
        return _as_list(row.index if row.ndim == 1 else row.columns)
    if isinstance(row, tuple):
        return list(getattr(row, "_fields", ())) or None
    return column_names(row)


def row_label(row: Any) -> Any:
    """What the index of its frame called one sample, or None."""
    if not is_pandas(row):
        return None
    return row.name if row.ndim == 1 else row.index[0] if len(row) == 1 else None


def value_label(value: Any) -> Any:
    """As `row_label`, for a pandas object of one value. A slice has it in its index."""
    label = value.index[0]
    return row_label(value) if isinstance(label, str) and not label[:1].isdigit() else label


def table_names(data: Any, argument: str) -> Names:
    """The labels of a frame, of a list of labelled rows, or of a lone column."""
    if isinstance(data, list | tuple):
        names = row_names(data[0]) if data else None
        for number, row in enumerate(data if names else ()):
            if (own := row_names(row)) not in (names, None):
                raise ValueError(
                    f"row {number} of {argument} has the columns {own}, but row 0 has {names}; "
                    "make a DataFrame of the rows, which lines them up"
                )
        return names
    library, is_frame = kind_of(data)
    if library and not is_frame and data.name not in (None, ""):
        return [data.name]
    return column_names(data)


def check_row(row: Any, learned: Names, argument: str) -> Names:
    """As `check_table`, for one sample. Equal labels cost one comparison."""
    names = row_names(row)
    return learned if names is None or names == learned else _compare(names, learned, argument)


def check_table(data: Any, learned: Names, argument: str) -> Names:
    """Refuse other columns than the `learned` ones, or another order. Returns those to remember."""
    names = table_names(data, argument)
    return learned if names is None or names == learned else _compare(names, learned, argument)


def pandas_index(*inputs: Any) -> Any:
    """The index of the first pandas object among the inputs, or None."""
    return next((data.index for data in inputs if is_pandas(data)), None)


def check_pairing(**inputs: Any) -> Any:
    """Refuse indexes that differ, unless one was reset.

    Returns the index that says most of the rows, or None.
    """
    indexes = [(name, data.index) for name, data in inputs.items() if is_pandas(data)]
    if not indexes:
        return None
    indexes.sort(key=lambda each: _is_numbering(each[1]))
    (leader, index), *others = indexes
    for name, other in others:
        if len(other) != len(index) or other.equals(index):
            continue  # The core refuses unequal lengths.
        if _is_numbering(other) and not index.isin(other).all():
            continue  # Its index was reset, or it never had one.
        for row, pair in enumerate(zip(index, other, strict=True)):
            if str(pair[0]) != str(pair[1]) and not _are_equal(*pair):
                raise ValueError(
                    f"{leader} and {name} have different indexes: row {row} is {pair[0]} in "
                    f"{leader} but {pair[1]} in {name}, and rows are paired by position; pass "
                    f"{name}.reindex({leader}.index), or {name}.to_numpy() if they are in step"
                )
    return index


def _as_list(labels: Any) -> list[Any]:
    """pandas keeps text labels in Arrow, and takes as long as a model's step to list them."""
    global _last_listed
    if getattr(labels, "nlevels", 0) != 1 or type(labels.array).__name__ != "ArrowStringArray":
        return list(labels)
    text, (known, names) = labels.array.__arrow_array__(), _last_listed
    if text is not known:  # It cannot change, and the rows of a frame all share it.
        _, names = _last_listed = text, text.to_pylist()
    return names.copy()


def _compare(given: list[Any], learned: Names, argument: str) -> Names:
    names = [_plain(label) for label in given]
    if learned is None:
        return names
    if len(names) == len(learned):
        # A namedtuple calls a column "_2" if its name is no identifier.
        places = [(f"_{j}", *pair) for j, pair in enumerate(zip(names, learned, strict=True))]
        if all(new == old or blank in (new, old) for blank, new, old in places):
            return learned
    # 0, 1, 2, ... are what pandas calls columns that have no names.
    unnamed = [each for each in (names, learned) if each == list(range(len(each)))]
    if unnamed and {*names} != {*learned}:
        return learned if unnamed[0] is names else names
    remedy = "those, in that order" if len(learned) > 1 else "that, or rename it if it is the same"
    raise ValueError(
        f"{argument} has the columns {names}, but the model learned with {learned}; pass {remedy}"
    )


def _plain(label: Any) -> Any:
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    label = label.item() if isinstance(label, np.generic) else label
    return label if type(label) in (int, float) and label == label else str(label)


def _is_numbering(index: Any) -> bool:
    """Whether it is 0, 1, 2, ..., which pandas gives to rows that have no labels."""
    return index.dtype.kind in "iu" and np.array_equal(index.to_numpy(), np.arange(len(index)))


def _are_equal(first: Any, second: Any) -> bool:
    same = first == second
    return isinstance(same, bool | np.bool_) and bool(same)  # pandas.NA is neither.

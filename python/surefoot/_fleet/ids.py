"""The ids of a frame's rows. No conversion may merge two of them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from surefoot._time.stamps import Integers
from surefoot._time.table import Id


def read_ids(columns: dict[str, Any], place: Callable[[int], str]) -> tuple[Integers, list[Id]]:
    """Each row's place among the distinct ids, and those in order. Several columns give tuples.

    The columns are pandas Series, and `place(row)` says where a row is.
    """
    (series, ids), *others = (_read_column(*each, place) for each in columns.items())
    if not others:
        return series, ids.tolist()
    parts = [ids]
    for codes, labels in others:
        series, pairs = pd.factorize(series * len(labels) + codes, sort=True)
        parts = [*(part[pairs // len(labels)] for part in parts), labels[pairs % len(labels)]]
    return series, list(zip(*parts, strict=True))


def check_ids(known: Sequence[Id], new: Sequence[Id], id_col: Any) -> None:
    """Refuse new ids that may be known ones, or each other, in another type or with spaces."""
    if not new:
        return
    if known and _kind(known[0]) != _kind(new[0]):
        ids = ["no ids" if key is None else f"ids such as {key!r}" for key in (known[0], new[0])]
        raise TypeError(
            f"the fleet has {ids[0]}, but the frame has {ids[1]} in {id_col!r}; "
            "give that column the type that it had before"
        )
    if str not in _kind(new[0]):
        return
    spellings = dict(zip(_stripped(known), known, strict=True))
    for key, plain in zip(new, _stripped(new), strict=True):
        if (other := spellings.setdefault(plain, key)) != key:
            raise ValueError(
                f"the ids {other!r} and {key!r} differ only in outer spaces; if they are one "
                f"series, give them one spelling in {id_col!r}, and else rename one"
            )


def _kind(key: Id) -> tuple[type, ...]:
    return tuple(map(type, key)) if isinstance(key, tuple) else (type(key),)


def _stripped(ids: Sequence[Id]) -> Any:
    if not ids or isinstance(ids[0], str):
        return map(str.strip, ids)
    return zip(*(map(str.strip, map(str, part)) for part in zip(*ids, strict=True)), strict=True)


def _read_column(name: str, column: Any, place: Callable[[int], str]) -> tuple[Integers, Any]:
    codes, labels = pd.factorize(column)
    if (codes < 0).any():
        raise ValueError(
            f"{place(int(np.argmax(codes < 0)))} has no {name!r}; fill it in, or drop such rows"
        )
    if isinstance(labels, pd.CategoricalIndex):
        labels = labels.astype(labels.categories.dtype)
    held = pd.api.types.infer_dtype(labels)
    if held == "floating" and (labels % 1 == 0).all():  # Integers that once had a missing one.
        numbers = np.array(labels.to_numpy(), getattr(labels.dtype, "numpy_dtype", None))
        numbers = numbers.astype(float) if numbers.dtype == object else numbers
        if (is_rounded := np.spacing(abs(numbers)) > 1).any():
            raise TypeError(
                f"{name!r} holds floats such as {numbers[is_rounded][0]:.17g}, which are too long "
                "to tell every id from the next; read the column as text or as integers"
            )
        labels = labels.astype(np.int64)
    elif held not in ("string", "integer") and len(labels):
        raise TypeError(
            f"{name!r} holds {held} values such as {labels[0]!r}; ids must be all text or "
            "all integers, so convert them with astype(str)"
        )
    plain = map(str if held == "string" else int, labels.tolist())
    ids, ranks = np.unique(np.array([*plain], object), return_inverse=True)
    return ranks[codes], ids

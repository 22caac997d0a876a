"""The order in which a regressor learns stamped rows. It needs no equal steps, and keeps ties."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arrays import Data
from surefoot._shared.frames import is_pandas
from surefoot._shared.trace import FIELDS, Trace

if TYPE_CHECKING:  # It imports pandas.
    from surefoot._time.table import Table

#: The first and the last instant with a target that `run` has learned, and its rows at the last.
Seen: TypeAlias = tuple[int, int, int] | None
Choice: TypeAlias = slice | NDArray[np.int64]


def by_stamp(given: tuple[Data, Data], *counts: int) -> Choice:
    """`given` are X and y, and `counts` their rows."""
    table = _read(given, *counts)
    return slice(None) if table is None else table.order


def unseen(
    given: tuple[Data, Data], count: int, targets: NDArray[Any], seen: Seen
) -> tuple[Choice, Seen]:
    """As `by_stamp`, without the rows that lie behind; and `seen` once the others are learned."""
    if (table := _read(given, count, len(targets))) is None:
        return slice(None), seen
    from surefoot._time.checks import refuse_strays
    from surefoot._time.stamps import DAY

    if table.type.kind != "duration":
        step = np.median(np.diff(table.instants)) if len(table.instants) > 1 else DAY
        refuse_strays(table, seen[:2] if seen else (), max(step, 4 * DAY), is_wary=True)
    instants = table.instants[table.stamp]
    if seen and instants.size and instants[-1] < seen[0] and not np.isnan(targets).all():
        raise ValueError(
            "all rows are stamped before the first that the model has run, so none would be "
            "learned; run the whole record through a new model, or give them to partial_fit"
        )
    start = int(instants.searchsorted(seen[1])) if seen else 0
    if seen and start:  # It reaches back, so it also repeats the rows of the last stamp.
        start = min(start + seen[2], int(instants.searchsorted(seen[1], "right")))
    rows, instants = table.order[start:], instants[start:]
    # Rows after the last target may come again with theirs.
    if (known := instants[~np.isnan(targets[rows]).all(axis=1)]).size:
        first, last, tied = seen or (int(known[0]), 0, 0)
        newest = int(known[-1])
        seen = first, newest, int(np.sum(instants == newest)) + tied * (last == newest)
    return rows, seen


def as_given(trace: Trace | None, rows: Choice, observed: NDArray[Any], **labels: Any) -> Trace:
    """The trace of `rows`, on all rows in the order that they came."""
    if trace is not None and isinstance(rows, slice):
        return trace
    observed = observed.astype(np.float64)
    whole: dict[str, Any] = {name: np.full(observed.shape, np.nan) for name in FIELDS}
    whole |= {"is_outlier": np.zeros(observed.shape, bool), "cleaned": observed.copy()}
    for name, column in whole.items() if trace is not None else ():
        column[rows] = getattr(trace, name)
    return Trace(**whole, observed=observed, **labels)


def _read(given: tuple[Data, Data], *counts: int) -> "Table | None":
    for data in filter(is_pandas, given) if len({*counts}) == 1 else ():  # Or the core refuses.
        from surefoot._time.index import read_index

        if table := read_index(data.index, has_ids=True):
            return table
    return None

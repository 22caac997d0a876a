"""The frames that a fleet returns, and reading them back."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from surefoot._fleet.frames import Frame, Layout
from surefoot._forecasting.stamped import Columns
from surefoot._shared.arrays import Data
from surefoot._shared.trace import FIELDS, Trace, find_events
from surefoot._shared.warn import warn
from surefoot._time.stamps import Integers, StampType
from surefoot._time.table import Id, Table, name_of

STEP_COLUMNS = ("observed", *FIELDS)
EVENT_COLUMNS = ("start", "end", "rows", "kind", "peak_score")

#: The columns that become stamps, and the types of all that are not floats.
_TIMES = ("position", "cutoff", "start", "end")
_TYPES = {"is_outlier": bool, "kind": str} | dict.fromkeys(("step", "rows", *_TIMES), np.int64)


def to_frame(
    parts: Mapping[Id, Sequence[Columns]],
    names: Iterable[str],
    layout: Layout,
    stamps: StampType,
    to_instants: Callable[[list[Id], list[int], Integers], Integers] | None = None,
) -> Data:
    """Each series' parts, one below the other. The column "position" becomes the time column.

    Columns of times hold what `to_instants` takes, by default instants.
    """
    ids = sorted(parts)
    columns = {}
    for name in names:
        pieces = [part[name] for key in ids for part in parts[key]]
        column = np.concatenate(pieces) if pieces else np.empty(0, _TYPES.get(name, float))
        counts = [sum(len(part[name]) for part in parts[key]) for key in ids]
        if name in _TIMES:
            codes, distinct = pd.factorize(
                to_instants(ids, counts, column) if to_instants else column
            )
            column = stamps.write(distinct).take(codes)
        columns[layout.time_col if name == "position" else name] = column
    return layout.write(ids, counts, columns)


def read_steps(steps: Data, id_col: str | None, time_col: str) -> tuple[Layout, Table]:
    return Frame(steps, "steps").read(id_col, time_col, dict.fromkeys(STEP_COLUMNS, ()))


def to_traces(table: Table) -> dict[Id, Trace]:
    """From what `read_steps` gives. The index of each holds instants."""
    columns = dict(zip(STEP_COLUMNS, table.values.T, strict=True))
    columns["is_outlier"] = columns["is_outlier"] == 1
    whole = Trace(**columns, index=table.instants[table.stamp])
    return {key: whole[rows] for key, rows in table.slices().items()}


def events_of(trace: Trace) -> Columns:
    events = find_events(trace)
    return events | {side: trace.index[events[side]] for side in ("start", "end")}


def warn_if_unknown(forecasts: Mapping[Id, Sequence[Columns]]) -> None:
    if unknown := [
        key for key, (part,) in forecasts.items() if not np.isfinite(part["median"]).all()
    ]:
        warn(
            f"{name_of(min(unknown))} has no value yet, so its forecast is NaN "
            f"({len(unknown)} such series); give it rows that are not missing"
        )

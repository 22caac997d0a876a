"""The frames that a fleet returns, and reading them back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from surefoot._fleet.frames import Coded, Frame, Layout
from surefoot._forecasting.stamped import Columns
from surefoot._shared.arrays import Data
from surefoot._shared.marks import Marks
from surefoot._shared.trace import FIELDS, Trace, find_events
from surefoot._shared.warn import warn
from surefoot._time import segments
from surefoot._time.keeper import Timekeeper
from surefoot._time.stamps import Integers, StampType
from surefoot._time.table import Id, Table, name_of

STEP_COLUMNS = ("observed", *FIELDS)


def to_frame(
    keeper: Timekeeper,
    layout: Layout,
    series: Integers,
    columns: Columns,
    times: Sequence[str] = ("position",),
) -> Data:
    """The columns in `times` hold positions. The one called "position" becomes the time column."""
    written: dict[str, object] = {}
    for name, column in columns.items():
        if name in times and keeper.calendar and keeper.tracks:
            column = keeper.calendar.instants(column, keeper.tracks.shift[series])
        written[layout.time_col if name == "position" else name] = (
            _stamps(column, keeper.type) if name in times else column
        )
    return layout.write(keeper.ids, series, written)


def read_steps(steps: Data, id_cols: Sequence[str], time_col: str) -> tuple[Layout, Table]:
    return Frame(steps, "steps").read(id_cols, time_col, dict.fromkeys(STEP_COLUMNS, Marks()))


def to_trace(table: Table) -> Trace:
    """From what `read_steps` gives. Its index holds instants."""
    columns = dict(zip(STEP_COLUMNS, table.values.T, strict=True))
    columns["is_outlier"] = columns["is_outlier"] == 1
    return Trace(**columns, index=table.instants[table.stamp])


def events_frame(table: Table, layout: Layout) -> Data:
    """An ordinary row without a value parts the series, so that no event runs into the next."""
    parting = np.zeros(len(STEP_COLUMNS))
    parting[[STEP_COLUMNS.index("observed"), STEP_COLUMNS.index("cleaned")]] = np.nan
    rows = np.insert(
        np.arange(len(table.series)), np.flatnonzero(segments.is_new(table.series))[1:], -1
    )
    trace = to_trace(
        table._replace(values=np.r_[table.values, parting[None]][rows], stamp=table.stamp[rows])
    )
    events = find_events(trace)
    stamps = {side: _stamps(trace.index[events[side]], table.type) for side in ("start", "end")}
    return layout.write(table.ids, table.series[rows[events["start"]]], events | stamps)


def warn_of_unknown(ids: Sequence[Id]) -> None:
    if ids:
        warn(
            f"{name_of(min(ids))} has no value yet, so its forecast is NaN "
            f"({len(ids)} such series); give it rows that are not missing"
        )


def _stamps(instants: Integers, kind: StampType) -> Coded:
    codes, distinct = pd.factorize(instants)
    return Coded(kind.write(distinct), codes)

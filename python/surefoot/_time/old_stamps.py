"""Upgrades what format 2 held of a model's stamps: a "timeline", and a Forecaster's "clock"."""

from dataclasses import replace
from typing import Any

import numpy as np

_DAY, _WEEK = 86_400, 604_800


def seen(timeline: Any) -> tuple[int, int, int] | None:
    """For a regressor."""
    is_time = timeline and timeline[0] == "time"
    return (round(timeline[1] * 1e6), round(timeline[2] * 1e6), 1) if is_time else None


def future(clock: Any, count: int) -> Any:
    """For a Forecast: the index of its steps, or None."""
    if not clock or clock["step"] is None:
        return None
    import pandas as pd

    last, step, first = clock["last"][-1], clock["step"], clock["rows_since"] + 1
    if isinstance(step, int):
        return _index(clock, last + step * np.arange(first, first + count))
    start = _index(clock, np.array([last]))[0]
    make = pd.timedelta_range if isinstance(start, pd.Timedelta) else pd.date_range
    return make(start, periods=first + count, freq=step, name=clock["name"], unit=start.unit)[
        first:
    ]


def _index(clock: dict[str, Any], numbers: Any) -> Any:
    """Of the whole numbers that pandas stores."""
    import pandas as pd

    dtype = pd.api.types.pandas_dtype(clock["dtype"])
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex.from_ordinals(numbers, freq=dtype.freq, name=clock["name"])
    return pd.Index(numbers, dtype if dtype.kind in "mM" else None, name=clock["name"])


def upgrade(model: Any, timeline: Any, clock: Any) -> None:
    """For a Forecaster or a SoftSensor that has its core."""
    if clock and clock["step"] and _follow_clock(model, clock):
        return
    if not timeline or timeline[0] not in ("time", "duration"):
        return
    _, first, last, step, hours, rows = timeline[:6]
    week = np.array([hours >> hour & 1 for hour in range(7 * 24)]).reshape(7, 24)
    is_full = (
        week.any(axis=1).all() if step >= _DAY else week.sum() >= min(168, _WEEK / (step or 1))
    )
    if step <= _DAY and last - first >= _WEEK and not is_full:
        model._counts_rows = True  # Its lags and its season count the open steps alone.
        return
    model._stamper = model._new_stamper()
    model._stamper.early = (round(last * 1e6),)
    model._stamper.early_taken = model._next_position() - (model.n_seen_ - rows)


def _follow_clock(model: Any, clock: dict[str, Any]) -> bool:
    import pandas as pd

    from surefoot._time.index import holds_years_or_epochs, read_index

    taken, last = model._next_position() - clock["rows_since"], np.array(clock["last"][-1:])
    index, step = _index(clock, last), clock["step"]
    if isinstance(index, pd.PeriodIndex):
        if step != 1:
            return False
        step = None
    if index.dtype.kind in "iu" and not holds_years_or_epochs(index, must_be_named=True):
        model._numbering = int(last[0]) - step * (taken - 1), step, clock["name"]
    elif table := read_index(index, takes_integers=True):
        early = (int(table.instants[0]),)
        stamper = replace(model._new_stamper(), name=clock["name"], early=early, early_taken=taken)
        table = table.holding(np.zeros((1, 1 + (model._core.n_exog() or 0))))._replace(freq=step)
        model._stamper = stamper.admit(table, model._next_position())[0]
    return True

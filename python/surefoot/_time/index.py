"""Read the stamps of a pandas index, if it holds any."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from surefoot._time.grids import spell
from surefoot._time.stamps import read_stamps
from surefoot._time.table import Table

_TIMES = ("datetime64", "datetime", "date", "period", "timedelta64", "timedelta")
#: Text that begins so is meant as a date. Any other text is a row's name.
_DATE = re.compile(r"\s*(\d{4}-\d\d\b|\d{1,4}([-/.])\w{1,9}\2\d{2,4}\b)")
#: The last level of a MultiIndex under one of these names divides time, and holds no ids.
_PARTS_OF_TIME = {"quarter", "month", "week", "day", "hour", "minute", "second", "period"}


def read_index(index: Any, *, takes_integers: bool = False, has_ids: bool = False) -> Table | None:
    """The rows as one series without columns; None if their labels are no stamps."""
    if index.nlevels > 1:
        index = _time_level(index, has_ids=has_ids)
    if index is None or not len(index):
        return None
    if isinstance(index, pd.CategoricalIndex):
        index = pd.Index(np.asarray(index))
    if not (holds_times(index) or (takes_integers and index.dtype.kind in "iu")):
        return None
    if index.hasnans:
        raise ValueError(f"row {index.isna().argmax()} has no stamp; fill it in, or drop such rows")
    rows, freq = np.arange(len(index)), None
    if getattr(index, "freq", None) and not isinstance(index, pd.PeriodIndex):
        with suppress(ValueError):  # It runs backwards, or has holidays of its own.
            freq = spell(index.freq)
    stamps = read_stamps(index, "the index", lambda _: "the series")
    return Table.of([None], 0 * rows, stamps, rows)._replace(freq=freq)


def holds_years_or_epochs(index: Any, *, must_be_named: bool = False) -> bool:
    """Whether these are integers that could hardly be row numbers, which have no name."""
    if index.nlevels > 1 or index.dtype.kind not in "iu" or not len(index) or index.hasnans:
        return False
    is_years = 1700 <= index.min() <= index.max() <= 2200 and (index.name or not must_be_named)
    return bool(is_years or index.min() >= 10**9)


def holds_times(index: Any) -> bool:
    held = pd.api.types.infer_dtype(index)
    return held in _TIMES or (held == "string" and any(map(_DATE.match, index.dropna()[:1])))


def _time_level(index: Any, *, has_ids: bool) -> Any:
    """None if time is spread over several levels, such as a year and a month."""
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    times = [level for level in levels if holds_times(level)]
    others = [level for level in levels if not holds_times(level) and level.nunique() > 1]
    if str(levels[-1].name).lower() in _PARTS_OF_TIME and not holds_times(levels[-1]):
        return None
    has_several = len(others) + len(times[:1]) > 1 and not holds_years_or_epochs(others[0])
    if has_several and not has_ids:
        one, other = others[0].unique()[:2].tolist()
        raise ValueError(
            f"the index holds several series, such as {one!r} and {other!r}; pass one at a time, "
            "or forecast them with a Fleet"
        )
    return max(times, key=pd.Index.nunique) if len(times) == 1 else None

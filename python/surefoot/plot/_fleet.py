"""Small panels of a fleet's series."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surefoot._fleet.frames import Frame
from surefoot._fleet.results import read_steps, to_trace
from surefoot._shared.arrays import Data
from surefoot._shared.marks import Marks
from surefoot._shared.trace import Trace
from surefoot._time.stamps import Integers, to_times
from surefoot._time.table import Table
from surefoot.plot._streams import _draw_band, _draw_past, _last_rows

_DEFAULT_PANELS, _MAX_PANELS = 6, 60


def fleet(
    steps: Data, forecast: Data = None, *, ids: Sequence[Any] | None = None, last: int = 200
) -> Figure:
    """Draw a panel for each of some series, with its history, its flags and its forecast.

    Parameters
    ----------
    steps : DataFrame
        From `Fleet.run`.
    forecast : DataFrame, optional
        From `Fleet.forecast`.
    ids : sequence, optional
        Up to 60 series; by default the first six.
    last : int, default=200
        How many steps of each history to show, from the end.

    Returns
    -------
    matplotlib.figure.Figure
    """
    id_cols, time_col = _key_columns(steps, "steps", "observed", "Fleet.run")
    past = read_steps(steps, id_cols, time_col)[1]
    whole, traces, rows = to_trace(past), past.slices(), _last_rows(last, last)
    futures = {}
    if forecast is not None:
        bands = dict.fromkeys(("median", "lower", "upper"), Marks())
        ahead = Frame(forecast, "forecast").read(id_cols, time_col, bands)[1]
        for key, each in ahead.slices().items():
            futures[key] = _axis(ahead.instants[ahead.stamp[each]], ahead), *ahead.values[each].T
    ids = _chosen(ids, [*traces, *(key for key in futures if key not in traces)])

    columns = min(len(ids), 2 if len(ids) < 9 else 3)
    lines = -(-len(ids) // columns)
    figure = plt.figure(figsize=(4 + 3 * columns, 0.6 + 2 * lines), layout="constrained")
    with plt.rc_context({"date.converter": "concise", "text.parse_math": False}):
        for number, key in enumerate(ids, 1):
            ax = figure.add_subplot(lines, columns, number)
            ax.set_title(_title(key), loc="left", fontsize="medium")
            trace = whole[traces[key]][rows] if key in traces else None
            _draw_panel(
                ax, trace and replace(trace, index=_axis(trace.index, past)), futures.get(key)
            )
    handles = {
        artist.get_label(): artist
        for ax in figure.axes
        for artist in ax.get_legend_handles_labels()[0]
    }
    figure.legend(handles=handles.values(), loc="outside upper center", ncols=5, frameon=False)
    return figure


def _draw_panel(ax: Axes, trace: Trace | None, future: tuple[Any, ...] | None) -> None:
    """`future` is the times, the median and the two bounds."""
    if trace:
        _draw_past(ax, trace, 0, slice(None), list(future[1:]) if future else [])
    if future:
        times, median, lower, upper = future
        _draw_band(ax, times, lower, upper, "C1", None)
        ax.plot(times, median, color="C1", marker="." if len(times) < 10 else "", label="forecast")


def _key_columns(frame: Data, name: str, first: str, source: str) -> tuple[list[str], str]:
    """The ids, if there are any, and the time come before the `first` other column."""
    columns = Frame(frame, name).columns
    if first not in columns[1:]:
        raise ValueError(f"{name} has the columns {columns}; pass a frame that {source} returned")
    *ids, time = columns[: columns.index(first)]
    return ids, time


def _title(key: Any) -> str:
    return "" if key is None else ", ".join(map(str, key)) if isinstance(key, tuple) else str(key)


def _chosen(ids: Sequence[Any] | None, known: list[Any]) -> list[Any]:
    ids = known[:_DEFAULT_PANELS] if ids is None else [ids] if np.isscalar(ids) else list(ids)
    if not 0 < len(ids) <= _MAX_PANELS:
        raise ValueError(f"there are {len(ids)} series to draw; choose 1 to {_MAX_PANELS} with ids")
    if unknown := [key for key in ids if key not in known]:
        raise ValueError(f"ids holds {unknown[0]!r}; choose among {known[:10]} and the like")
    return ids


def _axis(instants: Integers, table: Table) -> Any:
    """Times as the wall clock shows them."""
    if table.type.kind in ("integer", "duration"):
        return instants
    return to_times(instants, table.type.zone).tz_localize(None)

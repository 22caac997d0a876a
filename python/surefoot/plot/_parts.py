"""What a forecast is made of."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from surefoot._fleet.frames import Frame
from surefoot._forecasting.forecast import Forecast
from surefoot._shared.arrays import Data, Floats
from surefoot._shared.marks import Marks
from surefoot.plot._fleet import _axis, _chosen, _key_columns, _title
from surefoot.plot._streams import _times

_DEFAULT_SERIES = 3
#: The largest parts that get a colour. The rest are drawn as one.
_MAX_PARTS = 9
#: A part that never reaches this share of the forecast's range is left out.
_VISIBLE = 1e-3


def parts(explained: Forecast | Data, *, ids: Sequence[Any] | None = None) -> Figure:
    """Draw a forecast's median and its base, and under them the effects that lie between the two.

    Parameters
    ----------
    explained : Forecast or DataFrame
        From `Forecaster.forecast`, or from `Fleet.explain`.
    ids : sequence, optional
        Up to 60 of a frame's series; by default the first three.

    Returns
    -------
    matplotlib.figure.Figure
    """
    series = _series_of(explained)
    ids = _chosen([*series][:_DEFAULT_SERIES] if ids is None else ids, [*series])
    effects = _largest([series[key][1] for key in ids])
    figure = plt.figure(figsize=(9, 0.6 + 3.6 * len(ids)), layout="constrained")
    grid = figure.add_gridspec(2 * len(ids))
    with plt.rc_context({"date.converter": "concise", "text.parse_math": False}):
        for number, key in enumerate(ids):
            (times, own), top = series[key], figure.add_subplot(grid[2 * number])
            top.set_title(_title(key), loc="left", fontsize="medium")
            top.tick_params(labelbottom=False)
            marker = "." if len(times) < 40 else ""
            lines = top.plot(times, sum(own.values()), color="0.1", marker=marker)
            lines += top.plot(times, own["base"], color="0.55", linestyle="--")
            bottom = figure.add_subplot(grid[2 * number + 1], sharex=top)
            bars = _stack(
                bottom, times, [sum(own[name] for name in each) for each in effects.values()]
            )
        labels = ["forecast", "base", *effects]
        legend = figure.legend(
            [*lines, *bars], ["-"] * len(labels), loc="outside upper center", ncols=6, frameon=False
        )
        for text, label in zip(legend.get_texts(), labels, strict=True):
            text.set_text(label)  # A legend would hide a label that starts with an underscore.
    return figure


def _series_of(explained: Forecast | Data) -> dict[Any, tuple[Any, Mapping[Any, Floats]]]:
    """Each one's times and parts."""
    if isinstance(explained, Forecast):
        steps = np.arange(1, len(explained.mean) + 1)
        times = _times(explained.index, steps)
        return {
            None: (times.tz_localize(None) if times.dtype.kind == "M" else times, explained.parts)
        }
    frame = Frame(explained, "explained")
    if "base" not in frame.columns:
        raise ValueError("explained has no column 'base'; pass a frame that Fleet.explain returned")
    id_cols, time_col = _key_columns(explained, "explained", "median", "Fleet.explain")
    names = frame.columns[frame.columns.index("base") :]
    table = frame.read(id_cols, time_col, dict.fromkeys(names, Marks()))[1]
    return {
        key: (
            _axis(table.instants[table.stamp[rows]], table),
            dict(zip(names, table.values[rows].T, strict=True)),
        )
        for key, rows in table.slices().items()
    }


def _largest(series: list[Mapping[Any, Floats]]) -> dict[str, list[Any]]:
    """The label of each bar, and the parts that it adds up."""
    sizes = {
        name: max(abs(own[name]).max() / (np.ptp(sum(own.values())) + 1e-300) for own in series)
        for name in series[0]
        if name != "base"
    }
    shown = [name for name in sizes if sizes[name] > _VISIBLE]
    rest = sorted(shown, key=sizes.__getitem__)[:-_MAX_PARTS]
    return {str(name): [name] for name in shown if name not in rest} | (
        {"others": rest} if rest else {}
    )


def _stack(ax: Axes, times: Any, effects: list[Any]) -> list[Any]:
    """Gains go up from 0, and losses down."""
    width = 0.8 * min(np.diff(np.unique(times)), default=1)
    above, below, bars = np.zeros(len(times)), np.zeros(len(times)), []
    for number, effect in enumerate(effects):
        start = np.where(effect >= 0, above, below)
        bars.append(ax.bar(times, effect, width, start, color=f"C{number}", linewidth=0))
        above, below = above + effect.clip(min=0), below + effect.clip(max=0)
    ax.use_sticky_edges = False
    ax.axhline(0, color="0.3", linewidth=0.8)
    ax.set_ylabel("effect")
    return bars

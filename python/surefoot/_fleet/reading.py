"""A frame of history or of future inputs, as a Fleet's settings read it."""

from typing import Any, NamedTuple

import numpy as np

from surefoot._fleet.frames import Frame, Layout
from surefoot._fleet.settings import Settings
from surefoot._forecasting.levels import Levels
from surefoot._shared.arrays import Data, Floats
from surefoot._shared.marks import Marks, split_marks
from surefoot._time.table import Table

_LARGEST_INPUT = 1e100  # The core counts any beyond it as infinite.


class Reading(NamedTuple):
    layout: Layout
    table: Table
    #: With those of this frame.
    levels: Levels


def read_history(settings: Settings, levels: Levels, frame: Data) -> Reading:
    """The target is the first column. Its marks go now, before any is merged or scored."""
    given = Frame(frame, "frame")
    if settings.id_col != "unique_id" and not {*settings.id_cols} & {*given.columns}:
        raise ValueError(
            f"frame lacks the id_col {settings.id_col!r}, and has {given.columns[:20]}; correct "
            "the name, or for one series leave id_col out"
        )
    return _read(settings, levels, given, {settings.target_col: _marks(settings, "missing_values")})


def read_inputs(settings: Settings, levels: Levels, exog: Data) -> Reading:
    return _read(settings, levels, Frame(exog, "exog"), {})


def _marks(settings: Settings, name: str) -> Marks:
    return split_marks(settings.options.get(name), name)


def _read(settings: Settings, levels: Levels, frame: Frame, target: dict[str, Any]) -> Reading:
    names, levels = settings.exog_cols, levels.copy()

    def coded(name: str, cells: Any) -> Floats | None:
        if name not in names:
            return None
        return levels.read(names.index(name), name, cells, levels.numbers.__contains__)

    is_shared = settings.options.get("exog_missing_values", "same") == "same"
    marks = _marks(settings, "missing_values" if is_shared else "exog_missing_values")
    endless = tuple(mark for mark in marks.numbers if abs(mark) > _LARGEST_INPUT)
    columns = target | dict.fromkeys(names, Marks(endless, marks.words))
    layout, table = frame.read(settings.id_cols, settings.time_col, columns, coded)
    inputs = table.values[:, len(target) :]
    for row, place in np.argwhere(abs(inputs) > _LARGEST_INPUT)[:1]:
        series, stamp = table.describe(row)
        raise ValueError(
            f"{series} has {inputs[row, place]} in {names[place]!r} at {stamp}, which counts as "
            "infinity; pass NaN, or list the value in exog_missing_values"
        )
    levels.numbers |= {*np.flatnonzero(~np.isnan(inputs).all(axis=0)).tolist()} - {*levels.names}
    return Reading(layout, table._replace(categories=tuple(levels.names)), levels)

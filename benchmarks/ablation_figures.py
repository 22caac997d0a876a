"""What the ablation measures on one run of a model. Lower is better for every figure."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from common import Floats

LEVEL = 0.9
#: Added to the count of wrong flags, so that one flag more or less is a tenth and not a doubling.
FREE_FLAGS = 10

Figures: TypeAlias = dict[str, float]


class Case(NamedTuple):
    name: str
    #: Takes the seed.
    run: Callable[[int], Figures]


def figures(said: Any, y: Floats, rows: Any = slice(None), wild: Any = None) -> Figures:
    """`said` has a prediction and bounds for each row, and `y` is without its faults.

    `wild` marks the rows that should be flagged, where that is known.
    """
    prediction, lower, upper, y = said.prediction[rows], said.lower[rows], said.upper[rows], y[rows]
    missed_by = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    found = {
        "error": float(np.abs(prediction - y).mean()),
        "interval score": float(np.mean(upper - lower + 2 / (1 - LEVEL) * missed_by)),
    }
    if wild is not None:
        found["wrong flags"] = FREE_FLAGS + float((said.is_outlier != wild)[rows].sum())
    return found


def between(start: int, stop: int, rows: int) -> Any:
    return (start <= np.arange(rows)) & (np.arange(rows) < stop)

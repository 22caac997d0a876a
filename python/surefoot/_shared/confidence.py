"""Confidence levels: which are valid, and how many errors each needs."""

import math

import numpy as np

from surefoot._shared.arguments import real
from surefoot._shared.arrays import Floats
from surefoot._shared.warn import warn


def as_level(confidence_level: float) -> float:
    """The check for levels that never reach the core, which checks its own."""
    level = real(confidence_level, "confidence_level")
    if not 0 < level < 1:
        percent = level if 1 < level < 100 else 90
        raise ValueError(
            f"confidence_level must lie strictly between 0 and 1, got {level:g}; "
            f"use {percent / 100:g} for {percent:g}%"
        )
    return level


def warn_if_unbounded(bounds: Floats | float, confidence_level: float) -> None:
    """Explain infinite bounds."""
    if np.isinf(bounds).any():
        rows = math.ceil(confidence_level / (1 - confidence_level) - 1e-9)
        warn(
            f"some bounds are infinite: confidence_level={confidence_level} takes the errors of at "
            f"least {rows} rows to calibrate, and a missing target has none; learn from more rows, "
            "check missing_values, or lower the level"
        )

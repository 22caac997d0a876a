"""What the core says of the next steps, as arrays."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from surefoot._forecasting.compiled import running_total
from surefoot._shared.arguments import reals
from surefoot._shared.arrays import Floats

_TAIL = np.array([0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.025])
#: The core's parts, which those of the inputs follow.
_CALENDAR_PARTS = ("base", "year", "month", "dates", "holidays")


@cache
def kept_levels(confidence_level: float) -> Floats:
    """The levels whose quantiles a Forecast holds. It interpolates between them."""
    tail = np.r_[_TAIL, np.arange(1, 51) / 100, (1 - confidence_level) / 2]
    return np.unique(np.r_[tail, 1 - tail].round(15))


def checked_levels(given: Any, name: str) -> tuple[float, ...]:
    levels = reals(np.asarray(given).tolist(), name)
    if not all(_TAIL[0] <= level <= 1 - _TAIL[0] for level in levels):
        raise ValueError(
            f"{name} must lie from {_TAIL[0]:g} to {1 - _TAIL[0]:g}, got {given}; use 0.9 for 90%"
        )
    return levels


def part_places(
    inputs: Sequence[Any], *, has_year: bool, has_holidays: bool, taken: Sequence[str] = ()
) -> dict[Any, int]:
    """Each part's column among the core's. An input gives way to a name that is `taken`."""
    is_there = (True, has_year, has_year, has_year, has_holidays)
    places = {name: place for place, name in enumerate(_CALENDAR_PARTS) if is_there[place]}
    for place, name in enumerate(inputs, len(_CALENDAR_PARTS)):
        while name in places or name in taken:
            name = f"{name} (input)"
        places[name] = place
    return places


class StepsAhead(NamedTuple):
    mean: Floats
    median: Floats
    lower: Floats
    upper: Floats
    #: (steps, levels) and (steps, parts)
    quantiles: Floats
    parts: Floats
    #: The correlation of each step's error with the sum of those before it.
    persistence: Floats

    def total(self, levels: Floats, wanted: Floats, confidence_level: float) -> Self:
        """The running total, with quantiles at `wanted`. Its own are at `levels`."""
        steps = self.mean, self.quantiles, self.parts, self.persistence
        return type(self)(*running_total(*steps, levels, wanted, confidence_level))

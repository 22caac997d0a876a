"""The next values of a series: points, bounds, quantiles, parts and running totals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from surefoot._forecasting.steps_ahead import StepsAhead, checked_levels
from surefoot._shared.arrays import Floats
from surefoot._time import old_stamps


@dataclass(eq=False)
class Forecast:
    """The next values of a series.

    Attributes
    ----------
    median : ndarray of shape (steps,)
        The best points for absolute error. For counts they are whole numbers.
    mean : ndarray of shape (steps,)
        The expected values, which add up over steps. With sales on few days they lie far above
        the `median`.
    lower, upper : ndarray of shape (steps,)
        An interval for each new observation. It may be asymmetric, and holds mean and median.
    index : pandas.Index or None
        The future stamps, if the model learned rows that had any.
    parts : dict
        What the median is made of, by name. Each has shape (steps,), and they add up to it. "base"
        is the level, the trend and the short seasons. With stamps there are "year", "month" and
        single "dates", and perhaps "holidays". Each input has its effect against its usual value.
    confidence_level : float
        That of the interval.
    """

    __module__ = "surefoot"

    median: Floats
    mean: Floats
    lower: Floats
    upper: Floats
    index: Any = field(repr=False)
    parts: dict[Any, Floats] = field(repr=False)
    confidence_level: float = field(repr=False)
    #: (levels,) and (steps, levels). A forecast from a pickle of format 1 has none.
    _levels: Floats | None = field(default=None, repr=False)
    _quantiles: Floats | None = field(default=None, repr=False)
    #: How each step's error goes with those before it. A total has none.
    _persistence: Floats | None = field(default=None, repr=False)

    @classmethod
    def _of(
        cls,
        steps: StepsAhead,
        levels: Floats,
        places: dict[Any, int],
        index: Any,
        confidence_level: float,
    ) -> Self:
        return cls(
            median=steps.median,
            mean=steps.mean,
            lower=steps.lower,
            upper=steps.upper,
            index=index,
            parts={name: steps.parts[:, place].copy() for name, place in places.items()},
            confidence_level=confidence_level,
            _levels=levels,
            _quantiles=steps.quantiles,
            _persistence=steps.persistence if steps.persistence.size else None,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickles of formats 1 and 2 lack fields, and had a private median and clock."""
        old = dict(state)
        median = old.pop("_median", state["mean"])
        index = old_stamps.future(old.pop("_clock", None), len(median))
        lacking = {"median": median, "index": index, "parts": {"base": median}}
        vars(self).update(lacking | {"confidence_level": 0.9} | old)

    def cumulative(self) -> "Forecast":
        """The running total, with its own bounds and quantiles: the demand over a lead time.

        It allows for the errors that the steps share, which adding up bounds or variances does not.
        """
        if self._persistence is None or self._levels is None or self._quantiles is None:
            raise ValueError(
                "this Forecast does not know how its steps' errors go together, as a total or one "
                "from an older release does not; use what Forecaster.forecast returns"
            )
        parts, levels = np.column_stack([*self.parts.values()]), self._levels
        steps = StepsAhead(
            self.mean,
            self.median,
            self.lower,
            self.upper,
            self._quantiles,
            parts,
            self._persistence,
        )
        total = steps.total(levels, levels, self.confidence_level)
        places = {name: place for place, name in enumerate(self.parts)}
        return self._of(total, levels, places, self.index, self.confidence_level)

    def quantile(self, q: float | Sequence[float]) -> Floats:
        """The values that each step stays under with probability `q`. They never cross.

        Parameters
        ----------
        q : float or sequence of float
            From 0.0001 to 0.9999.

        Returns
        -------
        ndarray of shape (steps,) for a number, and (steps, len(q)) for a sequence
        """
        if self._levels is None or self._quantiles is None:
            raise ValueError("this Forecast holds no quantiles; get one from Forecaster.forecast")
        wanted = checked_levels(q, "q")
        found = np.array([np.interp(wanted, self._levels, step) for step in self._quantiles])
        return found if np.ndim(q) else found[:, 0]

    def to_frame(self) -> Any:
        """A pandas frame of mean, median, lower and upper, by `index` or else by the step ahead."""
        import pandas as pd

        index = self.index
        if index is None:
            index = pd.RangeIndex(1, len(self.mean) + 1, name="step")
        columns = ("mean", "median", "lower", "upper")
        return pd.DataFrame({name: getattr(self, name) for name in columns}, index)

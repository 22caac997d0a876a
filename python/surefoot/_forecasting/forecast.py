"""The next values of a series: points, bounds, quantiles, parts and running totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from surefoot._forecasting.steps_ahead import StepsAhead, checked_levels
from surefoot._shared.arrays import Floats
from surefoot._shared.public import public


@public("surefoot")
@dataclass(frozen=True, eq=False)
class Forecast:
    """The next values of a series.

    Attributes
    ----------
    mean : ndarray of shape (steps,)
        The expected values, which add up over steps. With sales on few days they lie far above
        the `median`.
    lower, upper : ndarray of shape (steps,)
        An interval for each new observation. It may be asymmetric, and holds mean and median.
    """

    mean: Floats
    lower: Floats
    upper: Floats

    # Not fields, so that the three above still unpack. A Forecast made by hand has none of them.
    _median = None  # type: Floats | None
    _levels = None  # type: Floats | None
    _quantiles = None  # type: Floats | None
    _index = None  # type: Any
    _parts = None  # type: dict[Any, Floats] | None
    _persistence = None  # type: Floats | None
    _confidence_level = 0.9

    @classmethod
    def _of(
        cls,
        steps: StepsAhead,
        levels: Floats,
        places: dict[Any, int],
        index: Any,
        confidence_level: float,
    ) -> Self:
        forecast = cls(steps.mean, steps.lower, steps.upper)
        vars(forecast).update(
            _median=steps.median,
            _levels=levels,
            _quantiles=steps.quantiles,
            _index=index,
            _parts={name: steps.parts[:, place].copy() for name, place in places.items()},
            _persistence=steps.persistence if steps.persistence.size else None,
            _confidence_level=confidence_level,
        )
        return forecast

    @property
    def median(self) -> Floats:
        """The best points for absolute error. For counts they are whole numbers."""
        return self.mean if self._median is None else self._median

    @property
    def index(self) -> Any:
        """The future stamps, if the model learned rows that had any; or None."""
        return self._index

    @property
    def parts(self) -> dict[Any, Floats]:
        """What the median is made of, by name. Each has shape (steps,), and they add up to it.

        "base" is the level, the trend and the short seasons. With stamps there are "year", "month"
        and single "dates", and perhaps "holidays". Each input has its effect against its usual
        value.
        """
        return {"base": self.median} if self._parts is None else dict(self._parts)

    def cumulative(self) -> "Forecast":
        """The running total, with its own bounds and quantiles: the demand over a lead time.

        It allows for the errors that the steps share, which adding up bounds or variances does not.
        """
        if self._persistence is None or self._levels is None or self._quantiles is None:
            raise ValueError(
                "this Forecast does not know how its steps' errors go together, as a total or one "
                "made by hand does not; call cumulative on what Forecaster.forecast returns"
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
        total = steps.total(levels, levels, self._confidence_level)
        places = {name: place for place, name in enumerate(self.parts)}
        return self._of(total, levels, places, self.index, self._confidence_level)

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

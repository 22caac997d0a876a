"""The next values of a series: points, bounds and quantiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from surefoot._shared.arguments import reals
from surefoot._shared.arrays import Floats
from surefoot._shared.public import public

_TAIL = np.array([0.0001, 0.0005, 0.001, 0.0025, 0.005, 0.025])


@cache
def kept_levels(confidence_level: float) -> Floats:
    """The levels whose quantiles a Forecast holds. It interpolates between them."""
    tail = np.r_[_TAIL, np.arange(1, 51) / 100, (1 - confidence_level) / 2]
    return np.unique(np.r_[tail, 1 - tail].round(15))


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

    @classmethod
    def _of(cls, parts: tuple[Floats, ...], levels: Floats, index: Any) -> Self:
        median, mean, lower, upper, quantiles = parts
        forecast = cls(mean, lower, upper)
        vars(forecast).update(_median=median, _levels=levels, _quantiles=quantiles, _index=index)
        return forecast

    @property
    def median(self) -> Floats:
        """The best points for absolute error. For counts they are whole numbers."""
        return self.mean if self._median is None else self._median

    @property
    def index(self) -> Any:
        """The future stamps, if the model learned rows that had any; or None."""
        return self._index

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
        given = np.asarray(q).tolist()
        levels, wanted = self._levels, np.array(reals(given, "q"))
        if not ((levels[0] <= wanted) & (wanted <= levels[-1])).all():
            raise ValueError(
                f"q must lie from {levels[0]:g} to {levels[-1]:g}, got {q}; use 0.9 for 90%"
            )
        found = np.array([np.interp(wanted, levels, step) for step in self._quantiles])
        return found[:, 0] if isinstance(given, int | float) else found

    def to_frame(self) -> Any:
        """A pandas frame of mean, median, lower and upper, by `index` or else by the step ahead."""
        import pandas as pd

        index = self.index
        if index is None:
            index = pd.RangeIndex(1, len(self.mean) + 1, name="step")
        columns = ("mean", "median", "lower", "upper")
        return pd.DataFrame({name: getattr(self, name) for name in columns}, index)

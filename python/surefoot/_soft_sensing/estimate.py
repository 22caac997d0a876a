"""What a SoftSensor says of one row, or of many."""

from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arrays import Floats

Values = TypeVar("Values", float, Floats)


@dataclass(eq=False)  # Not frozen, which would slow `update`.
class Estimate(Generic[Values]):
    """A SoftSensor's estimate: numbers from `update`, and arrays of shape (n,) from `run`.

    Attributes
    ----------
    prediction : float or ndarray
        NaN until the first label has arrived.
    lower, upper : float or ndarray
        An interval for the row's label. It is infinite for the first few labels: 11 or so at 90%.
    bad_inputs : ndarray of bool, of shape (inputs,) or (n, inputs)
        Which inputs were missing, spiked or stuck, and so replaced by their last good readings.
    input_names : list or None
        The columns that the model learned with.
    index : pandas.Index or None
        The index of a pandas input to `run`.
    labels : ndarray or None
        From `run`: each lab result at the row of its sample, and NaN at the other rows.
    wild_labels : ndarray of bool or None
        From `run`: the rows whose result looked wild.
    """

    __module__ = "surefoot"

    prediction: Values
    lower: Values
    upper: Values
    bad_inputs: NDArray[np.bool_]
    input_names: list[Any] | None = field(default=None, repr=False)
    index: Any = field(default=None, repr=False)
    labels: Floats | None = field(default=None, repr=False)
    wild_labels: NDArray[np.bool_] | None = field(default=None, repr=False)

    def to_frame(self) -> Any:
        """A pandas frame of prediction, lower, upper, and ``bad_<name>`` for each input.

        Inputs without names are numbered from 0.
        """
        import pandas as pd

        flags = np.atleast_2d(self.bad_inputs)
        names = [f"bad_{name}" for name in self.input_names or range(flags.shape[1])]
        frame = pd.DataFrame(flags, self.index, names)
        for place, name in enumerate(("prediction", "lower", "upper")):
            frame.insert(place, name, getattr(self, name))
        return frame

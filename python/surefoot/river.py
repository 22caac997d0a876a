"""KalmanMLPRegressor for river pipelines. It needs the ``river`` extra."""

import copy
import math
from collections.abc import Hashable, Sequence
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike
from river.base import Regressor

from surefoot._regression import regressor
from surefoot._shared.arrays import Floats, as_vector
from surefoot._shared.marks import MissingValues
from surefoot._shared.wrapper import TakesTurns

__all__ = ["KalmanMLPRegressor"]

Sample = dict[Hashable, Any]

#: The arguments that the estimator holds, and what it calls them.
_HELD = {
    name: name
    for name in regressor.KalmanMLPRegressor._defaults()
    if name not in ("max_epochs", "merge_repeats", "random_state", "verbose")
} | {"seed": "random_state"}


class KalmanMLPRegressor(TakesTurns, Regressor):  # type: ignore[misc]
    """`surefoot.KalmanMLPRegressor` behind river's ``learn_one`` and ``predict_one``.

    A new feature joins the network with weights of 0, so nothing is forgotten. The prediction is
    0.0 until something has been learned. The model scales its own inputs.

    The arguments are those of `surefoot.KalmanMLPRegressor` that matter to a stream, with `seed`
    for ``random_state``. `confidence_level` and `outlier_threshold` may be set or mutated at any
    time. Setting another on a model that has learned gives a warning at the next sample.

    Parameters
    ----------
    absent : {"auto", "last", "zero"}, default="auto"
        What a feature is in a sample that leaves it out: its last learned value, or 0. "auto" is 0
        for a feature that was first left out when it had only ever been 1, as a one-hot encoder's
        is, and else the last value.

    Attributes
    ----------
    estimator : surefoot.KalmanMLPRegressor
        The model itself, for intervals and for saving. Its columns are the features in their order
        of arrival, and then of their names. A new feature replaces it.

    Examples
    --------
    >>> model = KalmanMLPRegressor(seed=0)
    >>> for i in range(200):
    ...     model.learn_one({"speed": i % 10}, 2 * (i % 10))
    >>> round(model.predict_one({"speed": 4}))
    8
    """

    __module__ = "surefoot.river"

    estimator: regressor.KalmanMLPRegressor

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (20,),
        *,
        activation: str = "tanh",
        dof: float = 4.0,
        method: str = "ekf",
        rank: int | None = None,
        initial_variance: float | Literal["auto"] = "auto",
        process_noise: float | Literal["auto"] = "auto",
        observation_noise: float | Literal["auto"] = "auto",
        skip: bool = True,
        standardize: bool = True,
        confidence_level: float = 0.9,
        outlier_threshold: float = 6.0,
        dtype: DTypeLike = "auto",
        missing_values: MissingValues = None,
        seed: int | None = None,
        absent: Literal["auto", "last", "zero"] = "auto",
    ) -> None:
        self.estimator = regressor.KalmanMLPRegressor(
            hidden_layer_sizes,
            activation=activation,
            dof=dof,
            method=method,
            rank=rank,
            initial_variance=initial_variance,
            process_noise=process_noise,
            observation_noise=observation_noise,
            skip=skip,
            standardize=standardize,
            confidence_level=confidence_level,
            outlier_threshold=outlier_threshold,
            dtype=dtype,
            missing_values=missing_values,
            random_state=seed,
        )
        self.absent = absent
        self._last: Sample = {}
        #: The features that have only ever been 1, and those that were then left out.
        self._ones: set[Hashable] = set()
        self._sparse: set[Hashable] = set()

    # The estimator alone holds its arguments, so the two cannot disagree.
    def __getattr__(self, name: str) -> Any:
        if name not in _HELD:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.estimator, _HELD[name])

    def __setattr__(self, name: str, value: object) -> None:
        if name in _HELD:
            setattr(self.estimator, _HELD[name], value)
        else:
            object.__setattr__(self, name, value)

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *_HELD})

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._set_all(
            {"absent": "last", "_ones": set(), "_sparse": set()}
        )  # Older pickles lack these.
        self.estimator = state["estimator"]
        self._set_all(state)  # Format 1 pickled the arguments here as well.
        self.__dict__.pop("_kept", None)

    def clone(
        self, new_params: dict[str, Any] | None = None, include_attributes: bool = False
    ) -> Self:
        """A model with the same arguments but for `new_params`, as in river."""
        # river's own raises on an empty tuple, which is a model without hidden layers.
        arguments = copy.deepcopy(self._get_params() | (new_params or {}))
        clone = type(self)(**arguments)
        if include_attributes:
            clone.__dict__.update(copy.deepcopy(self.__getstate__()))
            clone._set_all(arguments)  # The copied estimator has brought the old ones.
        return clone

    def learn_one(self, x: Sample, y: float, w: float = 1) -> None:
        """Learn one sample. Its weight `w` counts beside the mean of the recent ones."""
        with self._turn:
            new = sorted((name for name in x if name not in self._last), key=str)
            sample = self._filled(x) | {name: x[name] for name in new}
            if not sample:
                return
            row = self._as_row(sample)
            estimator = self.estimator
            flags = {name for name in new if x[name] == 1}
            if new and self._last:
                # A feature that arrives as 1 is taken for a category's, which was 0 until now.
                was_zero = [name in flags or self.absent == "zero" for name in new]
                estimator = copy.copy(estimator)  # The sample may yet be refused.
                estimator._add_inputs(np.where(was_zero, 0, row[len(self._last) :]))
            if w == 1:
                estimator.update(row, y)
            else:
                estimator.partial_fit(row[np.newaxis], [y], [w])
            self.estimator, self._last = estimator, sample
            self._sparse |= self._ones - x.keys()
            self._ones = {name for name in self._ones if x.get(name) == 1} | flags

    def predict_one(self, x: Sample) -> float:
        """Predict one sample. A feature that has not been learned is ignored."""
        with self._turn:
            if not self._last:
                return 0.0
            prediction = float(self.estimator.predict(self._as_row(self._filled(x))[np.newaxis])[0])
            return 0.0 if math.isnan(prediction) else prediction

    @property
    def _mutable_attributes(self) -> set[str]:
        return {"confidence_level", "outlier_threshold"}

    def _set_all(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    def _filled(self, x: Sample) -> Sample:
        """The known features, in the order of the estimator's columns."""
        if self.absent == "zero":
            return {name: x.get(name, 0.0) for name in self._last}
        if self.absent not in ("auto", "last"):
            raise ValueError(f'absent must be "auto", "last" or "zero", got {self.absent!r}')
        zeros = dict.fromkeys(self._ones | self._sparse if self.absent == "auto" else (), 0.0)
        return {name: x.get(name, zeros.get(name, last)) for name, last in self._last.items()}

    def _as_row(self, sample: Sample) -> Floats:
        cells = self.estimator._without_words(list(sample.values()))
        for name, value in zip(sample, cells, strict=True):
            if isinstance(value, str) or (
                self.estimator.missing_values is None
                and (value is None or not math.isfinite(value))
            ):
                raise ValueError(
                    f"feature {name!r} of x is {value!r}; pass a finite number, leave it out, or "
                    "list NaN in missing_values"
                )
        return as_vector(cells, "x")

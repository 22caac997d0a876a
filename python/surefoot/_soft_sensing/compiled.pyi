from typing import Any

import numpy as np
from numpy.typing import NDArray

from surefoot._bridge import Model
from surefoot._shared.arrays import Data, Floats

class CompiledSoftSensor(Model):
    def __init__(self, **values: Any) -> None: ...
    def n_seen(self) -> int: ...
    def update(self, x: Data) -> tuple[float, float, float, NDArray[np.bool_]]: ...
    def label(self, y: Data, age: int) -> bool: ...
    def marks(self) -> tuple[float, ...]: ...
    def run(
        self,
        X: NDArray[Any],
        values: Floats,
        samples: NDArray[np.int64],
        arrivals: NDArray[np.int64],
    ) -> tuple[Floats, Floats, Floats, NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]: ...

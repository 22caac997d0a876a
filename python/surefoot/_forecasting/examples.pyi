from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arrays import Floats

def example(
    values: Floats, period: int, long_period: int, steps: Sequence[int], with_outputs: bool = False
) -> tuple[float, float, NDArray[np.float32], NDArray[np.float32], NDArray[np.float32]]: ...

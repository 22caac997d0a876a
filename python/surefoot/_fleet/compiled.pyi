from collections.abc import Callable, Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

from surefoot._forecasting.stamped import Dates
from surefoot._shared.arrays import Floats

def packed(file: bytes) -> bytes: ...
def unpacked(body: bytes) -> bytes: ...

class SeriesBatch:
    def __init__(
        self,
        series: Iterable[bytes],
        dates: Dates | None,
        categories: Iterable[int],
        n_jobs: int,
        callback: Callable[[int, int], object] | None,
    ) -> None: ...
    def place(
        self, edges: NDArray[Any], positions: NDArray[Any], values: Floats
    ) -> tuple[list[bytes], Floats, NDArray[Any], NDArray[Any]]: ...
    def forecast(
        self,
        positions: NDArray[Any],
        exog: Floats,
        levels: Sequence[float],
        is_cumulative: bool,
        parts: int,
    ) -> tuple[Floats, NDArray[Any]]: ...

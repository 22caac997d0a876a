"""The random numbers, processes and shapes of which synthetic series are made."""

import math
import random
from collections.abc import Mapping
from functools import cache
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

Floats: TypeAlias = NDArray[np.float64]
Item = TypeVar("Item")

#: Noise is cut from stored runs of this length, which is several times faster than drawing it.
_RUN_LENGTH = 300_000
_STORED_SHAPES = 2000


def smoothed(values: Floats, memory: float) -> Floats:
    """The exponential average over `memory` steps, from the first value."""
    keep = math.exp(-1 / memory)
    return np.asarray(values[0] + lfilter([1 - keep], [1, -keep], values - values[0]))


@cache
def _stored_run(half_octaves: int, freedom: int) -> Floats:
    keep = math.exp(-(2 ** (-half_octaves / 2)))
    shocks = np.random.default_rng([half_octaves + 100, freedom]).standard_t(freedom, _RUN_LENGTH)
    run = lfilter([math.sqrt(1 - keep**2)], [1, -keep], shocks / shocks.std())
    limit = 15 if half_octaves < 0 else 6  # Slow runs often end up in an exponent.
    return np.asarray(run.clip(-limit, limit))


@cache
def _stored_shapes(period: int, decay: float) -> Floats:
    amplitudes = np.arange(1.0, period // 2 + 1) ** -decay
    draws = np.random.default_rng([period, int(2 * decay)]).standard_normal(
        (_STORED_SHAPES, 2 * len(amplitudes))
    )
    shapes = np.fft.irfft(np.pad(draws.view(complex) * amplitudes, [(0, 0), (1, 0)]), period)
    return np.asarray(shapes / shapes.std())


class Dice:
    """Everything that it gives follows from the seed."""

    def __init__(self, seed: int) -> None:
        self.arrays = np.random.default_rng(seed)
        self._scalars = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self._scalars.random() < probability

    def uniform(self, low: float = 0, high: float = 1) -> float:
        return self._scalars.uniform(low, high)

    def normal(self, mean: float = 0, deviation: float = 1) -> float:
        return self._scalars.gauss(mean, deviation)

    def size(self, low: float, high: float) -> float:
        """Uniform in the logarithm."""
        return low * math.pow(high / low, self._scalars.random())

    def count(self, low: float, high: float) -> int:
        """A whole number from `low` to `high`, uniform in the logarithm."""
        return int(self.size(low, max(low, high) + 1))

    def index(self, end: int) -> int:
        return int(self._scalars.random() * end)

    def pick(self, *options: Item) -> Item:
        return options[self.index(len(options))]

    def weighted(self, weights: Mapping[Item, float]) -> Item:
        return self._scalars.choices(list(weights), list(weights.values()))[0]

    def sign(self) -> float:
        return self.pick(-1.0, 1.0)

    def hits(self, rows: int, probability: float) -> NDArray[np.bool_]:
        return self.arrays.random(rows) < probability

    def wander(self, rows: int, memory: float) -> Floats:
        """An AR(1) process of unit variance that forgets in `memory` steps, often heavy-tailed."""
        run = _stored_run(min(round(2 * math.log2(memory)), 22), self.pick(3, 5, 100))
        start = self.index(_RUN_LENGTH - rows)
        return run[start : start + rows] * self.sign()

    def noise(self, rows: int) -> Floats:
        return self.wander(rows, 0.01)

    def jumps(self, rows: int, probability: float) -> Floats:
        """A level that moves by about 1 at rare steps."""
        return np.cumsum(self.hits(rows, probability) * self.noise(rows))

    def oscillation(self, rows: int, period: float, memory: float) -> Floats:
        """An AR(2) process of unit variance."""
        keep = math.exp(-1 / memory)
        poles = [1, -2 * keep * math.cos(2 * math.pi / period), keep**2]
        wave = lfilter([1], poles, self.noise(rows + 50))[50:]
        return np.asarray(wave / wave.std())

    def shapes(self, count: int, period: int) -> Floats:
        """(count, period) cycles of about unit variance, all equally smooth."""
        stored = _stored_shapes(period, self.pick(0, 0.5, 1, 1, 1.5, 2, 3))
        return stored[self.arrays.integers(_STORED_SHAPES, size=count)]

    def shape(self, period: int) -> Floats:
        stored = _stored_shapes(period, self.pick(0, 0.5, 1, 1, 1.5, 2, 3))
        return np.array(stored[self.index(_STORED_SHAPES)])


def repeated(shape: Floats, rows: int) -> Floats:
    return shape[np.arange(rows) % len(shape)]

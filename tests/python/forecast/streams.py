"""Synthetic series for the Forecaster's tests."""

import numpy as np
from scipy.signal import lfilter

from surefoot import Forecaster
from surefoot._shared.trace import FIELDS

SEASONS = {"wave": None, "daily": 24, "resonant": None, "walk": None}


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def series(kind="wave", n=1500, seed=0):
    t, e = np.arange(n), noise(n, seed)
    return {
        "wave": 10 + np.sin(t * np.pi / 25) + 0.05 * e,
        "daily": 10 + np.sin(t * np.pi / 12) + 0.5 * np.sin(t * np.pi / 4) + 0.1 * e,
        "resonant": lfilter([1], [1, -1.5, 0.7], e),
        "walk": e.cumsum(),
    }[kind]


def plant(n=1500, seed=0, sensor_noise=0.002):
    """A second-order system with a delay, and its input."""
    u = lfilter([0.5], [1, -0.5], noise(n, seed))
    return lfilter([0, 0.2, 0.1], [1, -1.2, 0.45], u) + sensor_noise * noise(n, seed + 100), u


def eventful(n=900):
    """A series with an input that takes the model through every one of its states."""
    y, u = plant(n, sensor_noise=0.05)
    y[[5, 100, 333, 334, 499]] += [1e6, 30, -40, 50, 25]
    y[150:170] = y[[250, 497]] = u[[0, 120, 121]] = np.nan
    y[200:240], y[260] = y[199], np.inf
    y[420:520] += 300 * noise(100, 1)
    y[700:] += 50
    return y, u


def model(**options):
    return Forecaster(**{"random_state": 0, "season": None, **options})


def mae(a, b):
    return np.abs(a - b).mean()


def table(trace):
    """The fields of a Step or a Trace, side by side."""
    return np.column_stack([getattr(trace, name) for name in FIELDS])

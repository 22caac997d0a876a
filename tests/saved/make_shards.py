"""Save a small folder of shards with the installed release. The files never change."""

from pathlib import Path

import numpy as np
import pandas as pd

import surefoot
import surefoot.dask

FOLDER = Path(__file__).parent / "shards-2"
DAYS = 120


def rows(days):
    t, stamps = np.arange(days), pd.date_range("2024-01-01", periods=days)
    y = 50 + 20 * (t % 7 > 4) + np.sin(t**2)
    return pd.concat(pd.DataFrame({"unique_id": key, "ds": stamps, "y": y + key}) for key in (1, 2))


def fleet():
    return surefoot.Fleet(3, lags=1)


if __name__ == "__main__":
    surefoot.dask.forecast(fleet(), rows(DAYS), FOLDER, n_shards=3)

"""Save models that have learned stamped rows. Run it with the release whose files are wanted."""

import pickle

import numpy as np
import pandas as pd

import surefoot
from saved.make_files import HERE, current_version

LEARNED = 160
_HOURS = pd.date_range("2024-03-25", periods=24 * 30, freq="h", tz="Europe/Oslo")
INDEXES = {
    "hours": _HOURS[:200],
    "months": pd.period_range("2000-01", periods=200, freq="M"),
    "text": pd.date_range("2024-01-01", periods=200).astype(str),
    "numbers": pd.RangeIndex(200) * 2,
    "shop": _HOURS[(_HOURS.hour >= 9) & (_HOURS.hour < 21)][:200],
}


def rows(name):
    t = np.arange(200)
    return pd.Series(np.sin(t * np.pi / 6) + 0.1 * np.sin(t**2), INDEXES[name], name="y")


def run(model, y):
    if isinstance(model, surefoot.Forecaster):
        return model.run(y)
    delay = [1] if isinstance(model, surefoot.SoftSensor) else []
    return model.run((2 * y).rename("x").to_frame(), y, *delay)


def models():
    for name in INDEXES:
        yield (
            f"forecaster-{name}",
            surefoot.Forecaster(2, season=12, horizon=3, hidden_layer_sizes=()),
        )
    yield "soft_sensor-hours", surefoot.SoftSensor(max_delay=2)
    yield "regressor-hours", surefoot.KalmanMLPRegressor(())


if __name__ == "__main__":
    folder = HERE / f"stamped-{current_version()}"
    folder.mkdir()
    for name, model in models():
        run(model, rows(name.split("-")[1]).iloc[:LEARNED])
        model.save(folder / f"{name}.surefoot")
        if name in ("forecaster-hours", "regressor-hours"):
            (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))

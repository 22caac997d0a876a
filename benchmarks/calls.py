"""What a call on one row costs with pandas, beside the same call with an array."""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import common
import surefoot

INPUTS, HISTORY, ROWS, REPEATS = 8, 1000, 200, 15
RNG = np.random.default_rng(0)
STAMPS = pd.date_range("2024-01-01", periods=HISTORY + ROWS * REPEATS, freq="h")
FRAME = pd.DataFrame(RNG.normal(size=(len(STAMPS), INPUTS)), STAMPS).add_prefix("x")
TARGET = (np.tanh(FRAME["x0"]) + FRAME["x1"] + RNG.normal(0, 0.1, len(STAMPS))).to_numpy()
PAST = TARGET[:HISTORY]

#: How a model learns the history, what it does with a row, and whether that row is a table.
CALLS: dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any, float], object], bool]] = {
    "`KalmanMLPRegressor.update`, a Series": (
        lambda X: surefoot.KalmanMLPRegressor(random_state=0).partial_fit(X, PAST, 1),
        lambda model, x, y: model.update(x, y),
        False,
    ),
    "`KalmanMLPRegressor.predict`, a frame": (
        lambda X: surefoot.KalmanMLPRegressor(random_state=0).partial_fit(X, PAST, 1),
        lambda model, x, _: model.predict(x),
        True,
    ),
    "`ELMRegressor.predict`, a frame": (
        lambda X: surefoot.ELMRegressor(random_state=0).fit(X, PAST, 1),
        lambda model, x, _: model.predict(x),
        True,
    ),
    "`Forecaster.update`, a Series as `exog`": (
        lambda X: after_run(surefoot.Forecaster(season=24, random_state=0), PAST, X),
        lambda model, x, y: model.update(y, x),
        False,
    ),
    "`SoftSensor.update`, a Series": (
        lambda X: after_run(surefoot.SoftSensor(random_state=0), X, PAST, 1),
        lambda model, x, _: model.update(x),
        False,
    ),
}


def after_run(model: Any, *history: Any) -> Any:
    model.run(*history)
    return model


def feeder(model: Any, call: Callable[..., object], rows: Sequence[Any]) -> Callable[[], None]:
    """Each call passes the next `ROWS` rows, so that no row is seen twice and stamps go on."""
    samples = zip(rows, TARGET[HISTORY:].tolist(), strict=True)

    def feed() -> None:
        for x, y in itertools.islice(samples, ROWS):
            call(model, x, y)

    return feed


def one_row(data: Path) -> None:
    table = []
    for name, (learn, call, is_table) in CALLS.items():
        places = [slice(i, i + 1) if is_table else i for i in range(HISTORY, len(FRAME))]
        values = np.ascontiguousarray(FRAME)
        plain, labelled = common.best_seconds(
            feeder(learn(values[:HISTORY]), call, [values[place] for place in places]),
            feeder(learn(FRAME[:HISTORY]), call, [FRAME.iloc[place] for place in places]),
            repeats=REPEATS,
        )
        times = (f"{1e6 * seconds / ROWS:.1f} µs" for seconds in (plain, labelled))
        table.append((name, *times, f"{labelled / plain:.1f}"))
    common.publish("calls", ["One row", "With an array", "With pandas", "Ratio"], table)


if __name__ == "__main__":
    common.main(__doc__, one_row)

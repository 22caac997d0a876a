"""Time per observation of the Forecaster beside river's SNARIMAX, on one thread."""

import copy
import itertools
import pickle
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from river.time_series import SNARIMAX

from common import best_seconds, main, publish
from forecast_series import column
from surefoot import Forecaster


def step(data: Path) -> None:
    y = column(data, "nab_nyc_taxi", "value")[:5000]
    y = (y - y.mean()) / y.std()
    values, inputs = y.tolist(), np.random.default_rng(0).normal(size=(len(y), 2))

    def river() -> None:
        model = SNARIMAX(8, 1, 1)
        model.learn_one(values[0])
        for value in values[1:]:
            model.forecast(1)
            model.learn_one(value)

    def one_by_one() -> Forecaster:
        model = Forecaster(random_state=0)
        for value in values:
            model.update(value)
        return model

    def run(exog: Any = None, **options: Any) -> Forecaster:
        model = Forecaster(random_state=0, **options)
        model.run(y, exog)
        return model

    cases = {
        "`run`, defaults": run,
        "`update` in a Python loop": one_by_one,
        "`run`, `season=48`": lambda: run(season=48),
        "`run`, `season=48, horizon=24`": lambda: run(season=48, horizon=24),
        "`run`, two exogenous columns": lambda: run(inputs),
        "`run`, `hidden_layer_sizes=(16,)`": lambda: run(hidden_layer_sizes=(16,)),
        "`run`, `hidden_layer_sizes=()`": lambda: run(hidden_layer_sizes=()),
    }
    peer, *ours = best_seconds(river, *cases.values())
    rows = [
        [
            name,
            f"{1e6 * seconds / len(y):.1f}",
            f"{peer / seconds:.1f}×",
            len(pickle.dumps(make())) // 1000,
        ]
        for (name, make), seconds in zip(cases.items(), ours, strict=True)
    ]
    rows.append(["river, `forecast(1)` and `learn_one`", f"{1e6 * peer / len(y):.1f}", "1×", ""])
    publish("forecaster-speed", ["Call", "µs per step", "Speed against river", "Saved kB"], rows)


def horizons(data: Path) -> None:
    y = column(data, "nab_nyc_taxi", "value")
    values = ((y - y.mean()) / y.std()).tolist()

    def river() -> None:
        model = SNARIMAX(8, 1, 0)
        for value in values:
            model.learn_one(value)

    def run(horizon: int) -> Forecaster:
        model = Forecaster(season=24, horizon=horizon, random_state=0)
        model.run(y)
        return model

    def nightly(horizon: int) -> None:
        model = Forecaster(season=24, horizon=horizon, random_state=0)
        for part in np.array_split(y, 50):
            model.run(part)

    steps = [1, 6, 48, 720]
    calls = [partial(call, horizon) for call in (run, nightly) for horizon in steps]
    peer, *ours = best_seconds(river, *calls)
    rows = [
        [
            horizon,
            *(f"{1e6 * seconds / len(y):.1f}" for seconds in (whole, parts)),
            f"{parts / peer:.2f}",
            len(pickle.dumps(run(horizon))) // 1000,
        ]
        for horizon, whole, parts in zip(steps, ours[: len(steps)], ours[len(steps) :], strict=True)
    ]
    publish(
        "forecaster-horizon-cost",
        [
            "`horizon`",
            "µs per value, one `run`",
            "In 50 runs",
            "The latter over river's",
            "Saved kB",
        ],
        rows,
    )


def in_turn(data: Path) -> None:
    """A thousand models do not fit in the cache, so each step first fetches its covariance."""
    y = column(data, "nab_nyc_taxi", "value")
    models = [Forecaster(random_state=0) for _ in range(1000)]
    for start, model in enumerate(models):
        model.run(y[start : start + 100])
    lone = copy.deepcopy(models[0])

    def rounds(each: list[Forecaster], stride: int) -> Callable[[], None]:
        starts = itertools.count(100, stride)

        def update() -> None:
            values = y.take(next(starts) + np.arange(len(each)), mode="wrap").tolist()
            for model, value in zip(each, values, strict=True):
                model.update(value)

        return update

    one, many = best_seconds(rounds([lone] * 1000, 1000), rounds(models, 1), repeats=30)
    publish(
        "forecaster-in-turn",
        ["One model, µs per `update`", "1,000 models in turn", "Ratio"],
        [[f"{1e3 * one:.1f}", f"{1e3 * many:.1f}", f"{many / one:.1f}"]],
    )


if __name__ == "__main__":
    main(__doc__, step, in_turn, horizons)

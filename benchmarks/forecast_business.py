"""Business series beside Chronos-2 and mlforecast. It needs the extra `pretrained`."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from chronos import Chronos2Pipeline
from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.lag_transforms import RollingMean
from mlforecast.target_transforms import LocalStandardScaler
from mlforecast.utils import PredictionIntervals

from business_tasks import LEVELS, QUANTILES, BusinessTask, held_out_tasks, shaping_tasks
from common import best_seconds, geometric_mean, main, publish
from surefoot import Forecaster

DAILY_CONTEXT, FINER_CONTEXT = 1500, 2688  # The rows that Chronos-2 reads.
TREE_ROWS = 10_000  # Of each series, that LightGBM reads.


@cache
def pipeline() -> Any:
    torch.set_num_threads(1)
    return Chronos2Pipeline.from_pretrained("amazon/chronos-2", device_map="cpu")


def chronos(task: BusinessTask, history: pd.DataFrame, future: pd.DataFrame) -> pd.DataFrame:
    found = pipeline().predict_df(
        history.groupby("unique_id").tail(DAILY_CONTEXT if task.freq == "D" else FINER_CONTEXT),
        future_df=future if task.exog else None,
        id_column="unique_id",
        timestamp_column="ds",
        target="y",
        prediction_length=task.horizon,
        quantile_levels=LEVELS,
    )
    return found.rename(columns=dict(zip(map(str, LEVELS), QUANTILES, strict=True)))


def trees(task: BusinessTask, history: pd.DataFrame, future: pd.DataFrame) -> pd.DataFrame:
    """One recursive L1 model on lags, rolling means, dates and inputs, with conformal bounds."""
    is_weekly, season = task.freq.startswith("W"), task.season
    short = 1 if is_weekly else season
    lags = [1, 2, 3, 52] if is_weekly else [1, 2, 3, *range(season, 7 * season + 1, season)]
    dates = ["week", "month"] if is_weekly else ["dayofweek", "day", "dayofyear", "hour"]
    model = MLForecast(
        {"m": LGBMRegressor(objective="l1", n_jobs=1, verbose=-1, random_state=0)},
        task.freq,
        lags,
        {1: [RollingMean(2 * short), RollingMean(4 * short)]},
        dates,
        target_transforms=[LocalStandardScaler()],
    )
    history = history.groupby("unique_id").tail(TREE_ROWS)
    history = history.assign(y=history.groupby("unique_id")["y"].ffill()).dropna(subset="y")
    windows = PredictionIntervals(n_windows=2 if is_weekly else 4, h=task.horizon)
    model.fit(history, static_features=[], prediction_intervals=windows)
    widths = [90, 80, 60, 40, 20]
    found = model.predict(task.horizon, level=widths, X_df=future if task.exog else None)
    names = [*(f"m-lo-{each}" for each in widths), "m", *(f"m-hi-{each}" for each in widths[::-1])]
    return found.rename(columns=dict(zip(names, QUANTILES, strict=True)))


def compare(table: str, tasks: list[BusinessTask]) -> None:
    rows, ratios = [], []
    for task in tasks:
        methods = task.fleet(), partial(chronos, task), partial(trees, task)
        losses, coverages = np.transpose([task.score(each) for each in methods])
        ratios.append(losses / losses[1])
        cells = (f"{loss:.3f} ({held:.0%})" for loss, held in zip(losses, coverages, strict=True))
        rows.append([task.name, *cells])
    means = (f"{geometric_mean(column):.2f}" for column in np.transpose(ratios))
    rows.append(["**over Chronos-2's, geometric mean**", *means])
    publish(table, ["Task", "Fleet", "Chronos-2", "LightGBM"], rows)


def held_out(data: Path) -> None:
    compare("effects-held-out", held_out_tasks())


def shaping(data: Path) -> None:
    compare("effects-shaping", shaping_tasks(data))


def speed(data: Path) -> None:
    """28 days from 1,500, with three inputs: an item's price and events, and a made-up flag."""
    task = next(each for each in shaping_tasks(data) if each.name == "m5_intermittent")
    table = task.frame.groupby("unique_id").tail(DAILY_CONTEXT + task.horizon)
    table = table.assign(promo=1.0 * (np.random.default_rng(0).random(len(table)) < 0.1))
    task = task._replace(frame=table, windows=1, exog=[*task.exog, "promo"])
    history, future = next(task.splits())
    future, inputs = future.drop(columns="y"), list(task.exog)
    pasts = [rows.set_index("ds") for _, rows in history.groupby("unique_id")]
    plans = [rows[inputs].to_numpy() for _, rows in future.groupby("unique_id")]

    def learn() -> list[Forecaster]:
        fresh = [Forecaster(horizon=task.horizon, random_state=0) for _ in pasts]
        for model, rows in zip(fresh, pasts, strict=True):
            model.run(rows["y"], rows[inputs])
        return fresh

    def forecast(models: list[Forecaster]) -> object:
        return [model.forecast(exog=plan) for model, plan in zip(models, plans, strict=True)]

    calls = {
        "`Forecaster.forecast`": partial(forecast, learn()),
        "A new Forecaster's `run` and `forecast`": lambda: forecast(learn()),
        "Chronos-2, in a batch of eight": partial(chronos, task, history, future),
    }
    seconds = best_seconds(*calls.values(), repeats=3)
    rows = [
        [name, f"{1e3 * each / len(pasts):.3g}", f"{seconds[-1] / each:,.0f}"]
        for name, each in zip(calls, seconds, strict=True)
    ]
    publish("effects-speed", ["A series by", "ms", "Chronos-2's over it"], rows)


if __name__ == "__main__":
    main(__doc__, held_out, shaping, speed)

"""A Fleet's night: load, learn a day, forecast and save. The part `pretrained` needs that extra."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import surefoot
from common import best_seconds, main, publish
from fleet_series import daily_table, long_table, megabytes, stretches
from surefoot import Fleet

SERIES, SUBSET = 1000, 28  # The slow peers get the subset, and fit each series on its own.
STAGES = ("load", "run", "forecast", "save")


class Job(NamedTuple):
    name: str
    freq: str
    season: int
    horizon: int
    history: pd.DataFrame
    truth: np.ndarray  # (series, horizon)

    def split(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The rows before the last day, and those of it."""
        age = self.history.groupby("unique_id").cumcount(ascending=False)
        is_new = age < (24 if self.freq == "h" else 1)
        return self.history[~is_new], self.history[is_new]

    def mase(self, points: pd.Series) -> float:
        """Of the first series, as many as have forecasts."""
        found = points.to_numpy().reshape(-1, self.horizon)
        past = self.history["y"].to_numpy().reshape(len(self.truth), -1)[: len(found)]
        unit = abs(past[:, self.season :] - past[:, : -self.season]).mean(axis=1, keepdims=True)
        return float(np.mean(abs(found - self.truth[: len(found)]) / unit))


def jobs(data: Path, count: int) -> list[Job]:
    found = []
    for name, freq, season, horizon, table in [
        ("Hourly", "h", 24, 48, long_table(stretches(data, count, 8 * 168 + 48))),
        ("Daily", "D", 7, 28, daily_table(data, count, 1500 + 28)),
    ]:
        is_ahead = table.groupby("unique_id").cumcount(ascending=False) < horizon
        truth = table.loc[is_ahead, "y"].to_numpy().reshape(count, horizon)
        found.append(Job(name, freq, season, horizon, table[~is_ahead], truth))
    return found


def night(path: Path, rows: pd.DataFrame, n_jobs: int = 1, exog: Any = None) -> tuple[Any, Any]:
    """The medians, and the seconds of each stage. It saves beside `path`, so it can be repeated."""
    times = [time.perf_counter()]
    fleet = surefoot.load(path)
    fleet.n_jobs = n_jobs
    results = []
    for stage in (
        lambda: None,
        partial(fleet.run, rows),
        partial(fleet.forecast, exog),
        partial(fleet.save, f"{path}-next"),
    ):
        results.append(stage())
        times.append(time.perf_counter())
    return results[2]["median"], np.diff(times)


def cost(path: Path, rows: pd.DataFrame, n_jobs: int = 1, exog: Any = None) -> tuple[float, float]:
    """The seconds of a night, and the megabytes by which it makes the process grow."""
    warm = Fleet(2)  # Its imports and the network's weights are no part of a night.
    warm.run(long_table(np.ones((1, 40))))
    warm.forecast()
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds = megabytes("VmRSS"), night(path, rows, n_jobs, exog)[1].sum()
    return seconds, megabytes("VmHWM") - before


def in_a_new_process(call: Callable[[], Any]) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(call).result()


def trees(job: Job) -> pd.Series:
    from lightgbm import LGBMRegressor
    from mlforecast import MLForecast

    is_hourly = job.freq == "h"
    model = MLForecast(
        {"y": LGBMRegressor(objective="l1", n_jobs=1, verbose=-1, random_state=0)},
        job.freq,
        [1, 2, 3, 24, 48, 168] if is_hourly else [1, 2, 7, 14, 28, 364],
        date_features=["hour", "dayofweek", "day"]
        if is_hourly
        else ["dayofweek", "day", "dayofyear"],
    )
    return model.fit(job.history).predict(job.horizon)["y"]


def nights(data: Path) -> None:
    figures, stages = {}, []
    for job in jobs(data, SERIES):
        with tempfile.TemporaryDirectory() as folder:
            (past, rows), path, fleet = (
                job.split(),
                Path(folder, "fleet"),
                Fleet(job.horizon, n_jobs=-1),
            )
            fleet.run(past)
            fleet.save(path)
            found: list[Any] = []
            peer = best_seconds(lambda job=job, found=found: found.append(trees(job)), repeats=2)[0]
            runs = [[night(path, rows, n_jobs) for n_jobs in (1, 2)] for _ in range(5)]
            one, two = (min((each[k][1] for each in runs), key=np.sum) for k in (0, 1))
            memory, size = in_a_new_process(partial(cost, path, rows))[1], path.stat().st_size
        figures[job.name] = {
            "The Fleet's night": f"{one.sum():.2f} s",
            "mlforecast's": f"{peer:.1f} s",
            "Times faster": f"{peer / one.sum():.1f}",
            "The Fleet's MASE": f"{job.mase(runs[0][0][0]):.3f}",
            "mlforecast's MASE": f"{job.mase(found[0]):.3f}",
            "Two threads over one": f"{one.sum() / two.sum():.2f}",
            "File, for each series": f"{size / SERIES / 1e3:.1f} kB",
            "Memory, over the file's size": f"{1e6 * memory / size:.2f}",
        }
        stages.append([job.name, *(f"{1e6 * each / SERIES:.0f}" for each in one)])
    table = pd.DataFrame(figures)
    publish("fleet-night", ["", *table], table.reset_index().to_numpy().tolist())
    publish("fleet-stages", ["µs for each series", *STAGES], stages)


def growth(data: Path) -> None:
    """Daily series of 150 days with a price and a promotion, on two threads."""
    days, horizon, part, rng, costs = 150, 28, 5000, np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        path, fleet = Path(folder, "fleet"), Fleet(horizon, exog_cols=["price", "promo"], n_jobs=-1)
        new, plans = [], []
        for count in (10_000, 100_000):
            for first in range(len(fleet), count, part):
                promo, price = (
                    rng.random((part, days + horizon)) < 0.1,
                    rng.choice([4.0, 5], (part, days + horizon)),
                )
                table = long_table(rng.poisson(400 / price * (1 + promo)).astype(float), "D", first)
                table = table.assign(price=price.ravel(), promo=promo.ravel())
                day = np.tile(np.arange(days + horizon), part)
                fleet.run(table[day < days - 1])
                new.append(table[day == days - 1])
                plans.append(table[day >= days].drop(columns="y"))
            fleet.save(path)
            found = in_a_new_process(partial(cost, path, pd.concat(new), 2, pd.concat(plans)))
            costs.append([*found, path.stat().st_size / 1e6])
    lines = [
        [count, f"{seconds:.1f} s", f"{memory:,.0f} MB", f"{size:,.0f} MB"]
        for count, (seconds, memory, size) in zip(("10,000", "100,000"), costs, strict=True)
    ]
    lines.append(["Ratio", *(f"{b / a:.1f}" for a, b in zip(*costs, strict=True))])
    publish("fleet-growth", ["Series", "A night", "Memory", "File"], lines)


def pretrained(data: Path) -> None:
    """statsforecast and Chronos-2, on the first series."""
    from statsforecast import StatsForecast
    from statsforecast.models import MSTL, AutoETS

    from business_tasks import BusinessTask
    from forecast_business import chronos, pipeline

    pipeline()
    lines = []
    for job in jobs(data, SUBSET):
        classic = MSTL([24, 168], alias="y") if job.freq == "h" else AutoETS(7, alias="y")
        task = BusinessTask(job.name, job.history, job.freq, job.season, job.horizon, 1, 1)
        with tempfile.TemporaryDirectory() as folder:
            (past, rows), path, fleet = job.split(), Path(folder, "fleet"), Fleet(job.horizon)
            fleet.run(past)
            fleet.save(path)
            night(path, rows)
            calls = {
                "Fleet": lambda path=path, rows=rows: night(path, rows)[0],
                type(classic).__name__: lambda job=job, classic=classic: StatsForecast(
                    [classic], job.freq
                ).forecast(job.horizon, job.history)["y"],
                "Chronos-2": lambda task=task: chronos(task, task.frame, task.frame)["q0.5"],
            }
            for name, call in calls.items():
                start, points = time.perf_counter(), call()
                each = 1e3 * (time.perf_counter() - start) / SUBSET
                lines.append([job.name, name, f"{each:,.1f}", f"{job.mase(points):.3f}"])
    publish("fleet-peers", ["Series", "Method", "ms for each series", "MASE"], lines)


if __name__ == "__main__":
    main(__doc__, nights, growth, pretrained)

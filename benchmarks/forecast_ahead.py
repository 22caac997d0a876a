"""Forecasts many steps ahead on public sets, beside statsforecast. It times nothing."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from common import Floats, averages, main, publish
from forecast_series import nine_series, other_series, with_spikes
from forecast_tasks import Task, held_out_tasks, shaping_tasks, short_tasks
from surefoot import Forecaster

PEER_FORECASTS = 100  # Of a set with a season of up to 12.
SLOW_PEER_FORECASTS = 20  # Of a set with a longer one.
PEER_CYCLES = 56  # The most history that a peer gets, in seasons.
PEER_HISTORY = 12  # The least that a peer gets.

Forecasts = Iterator[tuple[Floats, Floats, Floats]]


def ours(
    task: Task, y: Floats, origins: list[int], spiked: bool = False, **options: Any
) -> Forecasts:
    season = task.season if task.season > 1 else None
    model = Forecaster(**{"season": season, "horizon": task.horizon, "random_state": 0} | options)
    seen = with_spikes(y, 0) if spiked else y
    for origin in origins:
        model.run(seen[model.n_seen_ : origin])
        ahead = model.forecast()
        yield ahead.median, ahead.lower, ahead.upper


def seasonal_naive(task: Task, y: Floats, origins: list[int]) -> Forecasts:
    for origin in origins:
        point = np.resize(y[origin - (task.naive_lag or task.season) : origin], task.horizon)
        yield point, point, point


def theirs(name: str, task: Task, y: Floats, origins: list[int]) -> Forecasts:
    from statsforecast import models

    for origin in origins:
        past = pd.Series(y[:origin][-PEER_CYCLES * max(task.season, 4) :])
        past = past.interpolate().dropna().to_numpy()
        if name == "MSTL":
            has_weeks = len(past) > 14 * task.season
            model = models.MSTL([task.season, 7 * task.season] if has_weeks else [task.season])
        else:
            model = getattr(models, name)(season_length=task.naive_lag or task.season)
        found = model.forecast(past, task.horizon, level=[90])
        floor = 0 if past.min() >= 0 else -np.inf
        point, lower, upper = (np.maximum(found[key], floor) for key in ("mean", "lo-90", "hi-90"))
        yield point, lower, upper


def groups(data: Path) -> dict[str, list[Task]]:
    return {
        "held-out": held_out_tasks(data),
        "shaping": shaping_tasks(data),
        "short": short_tasks(),
    }


def published(data: Path) -> None:
    """MASE beside the figures in published_mase.csv, whose sources the docs name."""
    known = pd.read_csv(Path(__file__).with_name("published_mase.csv"), index_col="set")
    every = groups(data)
    for name, tasks in [
        ("held-out", every["held-out"]),
        ("seen", every["shaping"] + every["short"]),
    ]:
        rows, ratios = [], []
        for task in (task for task in tasks if task.name in known.index):
            figures, naive = known.loc[task.name], task.score(seasonal_naive).mase
            if abs(naive / figures["Seasonal naive"] - 1) > 0.002:
                raise SystemExit(f"{task.name} is not the published set: naive has {naive:.3f}")
            mase = task.score(ours).mase
            history = np.median([len(y) for y in task.series]) - task.horizon
            cells = ["" if np.isnan(each) else f"{each:.2f}" for each in [mase, *figures]]
            rows.append([f"{task.name} ({history:.0f})", *cells])
            ratios.append([np.nan, *(mase / figures)])
        rows += averages(ratios, "ours over theirs, ")
        publish(f"ahead-published-{name}", ["Set (median history)", "Forecaster", *known], rows)


def sets(data: Path) -> None:
    variants = {"`hidden_layer_sizes=()`": {"hidden_layer_sizes": ()}}
    variants |= {'`season="auto"`': {"season": "auto"}, "With spikes": {"spiked": True}}
    for name, tasks in groups(data).items():
        rows = []
        for task in tasks:
            mase, msis, coverage = task.score(ours)
            cells = [f"{mase:.3f}", f"{msis:.2f}", f"{coverage:.1%}"]
            for options in variants.values():
                skipped = "spiked" in options and task.windows == 1
                found = np.nan if skipped else task.score(partial(ours, **options)).mase
                cells.append("" if skipped else f"{found / mase:.3f}")
            rows.append([f"{task.name} ({len(task.series):,})", *cells])
        publish(f"ahead-{name}", ["Set (series)", "MASE", "MSIS", "Coverage", *variants], rows)


def sampled(task: Task) -> Task:
    """Forecasts that are evenly spread over the series or the origins."""
    count = PEER_FORECASTS if (task.naive_lag or task.season) <= 12 else SLOW_PEER_FORECASTS
    if task.windows == 1:
        series = [y for y in task.series if len(y) >= task.horizon + PEER_HISTORY]
        return task._replace(series=series[:: max(1, len(series) // count)])
    windows = -(-count // len(task.series))
    return task._replace(windows=windows, stride=task.stride * (task.windows // windows))


def peers(data: Path) -> None:
    for name, tasks in [("held-out", held_out_tasks(data)), ("short", short_tasks())]:
        rows, ratios = [], []
        for task in map(sampled, tasks):
            suited = ["MSTL"] if task.season in (24, 48) else ["AutoETS", "AutoTheta"]
            own, found = task.score(ours), {p: task.score(partial(theirs, p)) for p in suited}
            best = min(found, key=lambda peer: found[peer].mase)
            best_msis = min(each.msis for each in found.values())
            ratios.append([own.mase / found[best].mase, own.msis / best_msis])
            coverages = f"{own.coverage:.0%}", f"{found[best].coverage:.0%}"
            rows.append([task.name, *(f"{each:.2f}" for each in ratios[-1]), best, *coverages])
        rows += [[*row, "", "", ""] for row in averages(ratios)]
        header = ["Set", "MASE / peer's", "MSIS / peer's", "Peer", "Coverage", "Peer's coverage"]
        publish(f"ahead-peers-{name}", header, rows)


def extremes(data: Path) -> None:
    """Long horizons and unusual seasons, on the last rows of hourly and daily series."""
    hourly = [task for task in held_out_tasks(data) if task.season == 24]
    hours = [y for task in hourly for y in task.series]
    stations = held_out_tasks(data)[-1].series
    cases = [
        *(("hourly", hours, 24, season, 1000) for season in (None, 24, 168)),
        *(("hourly", hours, 24, season, 48) for season in (None, 23, (24, 120), (24, 8766))),
        *(("daily", stations, 7, season, 365) for season in (7, (7, 364), (7, 365), 365)),
    ]
    rows = []
    for name, series, lag, season, horizon in cases:
        task = Task(name, series, lag, horizon, windows=8, stride=101)
        mase, msis, coverage = task.score(partial(ours, season=season))
        rows.append([name, f"`{season}`", horizon, f"{mase:.3f}", f"{msis:.2f}", f"{coverage:.1%}"])
    publish("ahead-extremes", ["Series", "`season`", "Steps", "MASE", "MSIS", "Coverage"], rows)


def tails(data: Path) -> None:
    """The share of the held-out sets' values beyond each quantile."""
    levels = np.array([0.0001, 0.001, 0.01, 0.05, 0.95, 0.99, 0.999, 0.9999])
    beyond = []
    for task in held_out_tasks(data):
        for y in task.series:
            model = Forecaster(season=task.season, horizon=task.horizon, random_state=0)
            for origin in len(y) - task.horizon - task.stride * np.arange(task.windows)[::-1]:
                model.run(y[model.n_seen_ : origin])
                truth = y[origin : origin + task.horizon, None]
                excess = (truth - model.forecast().quantile(levels)) * np.sign(levels - 0.5)
                beyond.append(excess[np.isfinite(truth[:, 0])] > 0)
    shares = [np.minimum(levels, 1 - levels), np.concatenate(beyond).mean(axis=0)]
    rows = [
        [name, *(f"{x:.3%}" for x in row)]
        for name, row in zip(["Due", "Found"], shares, strict=True)
    ]
    publish("ahead-tails", ["Level", *map(str, levels)], rows)


def cleaning(data: Path) -> None:
    """The one-step error with the default cleaning over that with none."""

    def cost(y: Floats, season: int | None) -> float:
        errors = [
            np.abs(
                Forecaster(season=season, outlier_threshold=each, random_state=0).run(y).prediction
                - y
            )
            for each in (6, np.inf)
        ]
        first = max(100, len(y) // 10)
        return float(np.nanmean(errors[0][first:]) / np.nanmean(errors[1][first:]))

    tasks = held_out_tasks(data) + shaping_tasks(data)
    liquor = pd.read_csv(data / "forecast" / "liquor_sales.csv.gz").iloc[:, -1].to_numpy(float)
    kinds = {
        "the one-step benchmark, and liquor sales": [
            *((each.values, each.season) for each in nine_series(data) + other_series()),
            (liquor, 12),
        ],
        "the long sets": [
            (y, task.season) for task in tasks if task.windows > 1 for y in task.series
        ],
        "the panels, from 200 values": [
            (y, task.season)
            for task in tasks
            if task.windows == 1
            for y in task.series
            if len(y) >= 200
        ],
    }
    rows = []
    for name, group in kinds.items():
        costs = np.array([cost(*each) for each in group])
        shares = [f"{np.mean(costs < limit):.1%}" for limit in (1.03, 1.08)]
        rows.append([name, len(costs), f"{np.median(costs):.3f}", *shares, f"{costs.max():.3f}"])
    publish(
        "ahead-cleaning",
        ["Series of", "Count", "Median", "Under 1.03", "Under 1.08", "Worst"],
        rows,
    )


if __name__ == "__main__":
    warnings.filterwarnings("ignore", ".*infinite")  # Of the Steps of very short series.
    main(__doc__, published, sets, peers, extremes, tails, cleaning)

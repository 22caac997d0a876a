"""Errors, coverage and flags of the Forecaster beside other methods. It times nothing."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import forecast_peers as peers
from common import Floats, geometric_mean, main, publish, rmse
from forecast_series import (
    Series,
    column,
    covered,
    error,
    nine_series,
    other_series,
    scored,
    with_spikes,
)
from surefoot import Forecaster, Trace

SEEDS = range(5)
GUARD_LIMITS = (4, 6, 10, 16)  # In mean errors. Each series gets the best in hindsight.


def runs(series: Series, *, spiked: bool, **options: Any) -> list[Trace]:
    """Each seed draws its own initial weights, and its own spikes."""
    return [
        Forecaster(season=series.season, random_state=seed, **options).run(
            with_spikes(series.values, seed) if spiked else series.values
        )
        for seed in SEEDS
    ]


def mean_error(traces: Iterable[Trace], y: Floats) -> float:
    return float(np.mean([error(trace.prediction, y) for trace in traces]))


def mean_coverage(traces: Iterable[Trace], y: Floats) -> str:
    return f"{np.mean([covered(trace.lower, trace.upper, y) for trace in traces]):.1%}"


def with_summary(names: Sequence[str], ratios: list[list[float]]) -> list[list[str]]:
    """Rows of ratios, then their geometric mean, their median and their worst."""
    table = np.array(ratios)
    rows = dict(zip(names, table, strict=True))
    rows["**geometric mean**"] = np.apply_along_axis(geometric_mean, 0, table)
    if "laser" in names:
        others = np.delete(table, names.index("laser"), axis=0)
        rows["**without the laser**"] = np.apply_along_axis(geometric_mean, 0, others)
    rows |= {"**median**": np.median(table, axis=0), "**worst**": table.max(axis=0)}
    return [[name, *(f"{x:.3f}" for x in row)] for name, row in rows.items()]


def beside(rows: list[list[str]], coverages: list[str]) -> list[list[str]]:
    return [[*row, last] for row, last in zip_longest(rows, coverages, fillvalue="")]


def best_autoregression(series: Series, seen: Floats, *limits: float) -> tuple[float, float]:
    """The least error over the guard's limits and the two sets of lags, and its limit."""
    return min(
        (error(peers.autoregression(seen, series.season, limit, weekly=long), series.values), limit)
        for limit, long in product(limits, {False, bool(series.season)})
    )


def against_peers(data: Path, *, spiked: bool) -> None:
    everything, ratios, coverages = nine_series(data), [], []
    for series in everything:
        y, season = series.values, series.season
        seen = with_spikes(y, 0) if spiked else y
        traces = runs(series, spiked=spiked)
        linear, limit = best_autoregression(series, seen, *(GUARD_LIMITS if spiked else [np.inf]))
        errors = [
            mean_error(traces, y),
            mean_error(runs(series, spiked=spiked, hidden_layer_sizes=()), y),
            error(peers.boosted_trees(seen, season, limit), y),
            linear,
            np.nanmin([error(each, y) for each in peers.snarimax(seen, season, limit)]),
            np.nanmin([error(each, y) for each in peers.holt_winters(seen, season, limit)]),
        ]
        if spiked:
            errors.append(best_autoregression(series, seen, np.inf)[0])
        ratios.append([each / error(peers.shifted(y, 1), y) for each in errors])
        coverages.append(mean_coverage(traces, y))
    methods = ["Forecaster", "Without hidden layers", "LightGBM", "AR", "SNARIMAX", "HoltWinters"]
    publish(
        f"forecaster-{'spikes' if spiked else 'clean'}",
        ["Series", *methods, *["AR, unguarded"] * spiked, "Forecaster's coverage"],
        beside(with_summary([series.name for series in everything], ratios), coverages),
    )


def clean(data: Path) -> None:
    against_peers(data, spiked=False)


def spikes(data: Path) -> None:
    against_peers(data, spiked=True)


def others(data: Path) -> None:
    everything, ratios, coverages = other_series(), [], []
    for series in everything:
        y, traces = series.values, runs(series, spiked=False)
        errors = [
            mean_error(traces, y),
            mean_error(runs(series, spiked=False, hidden_layer_sizes=()), y),
            mean_error(runs(series, spiked=True), y),
            best_autoregression(series, with_spikes(y, 0), *GUARD_LIMITS)[0],
        ]
        reference = best_autoregression(series, y, np.inf)[0]
        ratios.append([each / reference for each in errors])
        coverages.append(mean_coverage(traces, y))
    rows = with_summary([f"{each.name} ({len(each.values):,})" for each in everything], ratios)
    methods = ["Forecaster", "Without hidden layers", "With spikes", "Guarded AR with spikes"]
    publish("forecaster-others", ["Series (rows)", *methods, "Coverage"], beside(rows, coverages))


def ahead(series: Series, steps: int) -> tuple[float, float]:
    """The error `steps` ahead over that of (seasonal) naive, and the coverage there."""
    y, model = series.values, Forecaster(season=series.season, horizon=steps, random_state=0)
    first = max(scored(y).start - steps, 100)
    model.run(y[:first])
    forecasts = []
    for value in y[first : len(y) - steps + 1]:
        forecast = model.forecast()
        forecasts.append((forecast.median[-1], forecast.lower[-1], forecast.upper[-1]))
        model.update(value)
    mean, lower, upper = np.array(forecasts).T
    truth = y[first + steps - 1 :]
    lag = -(-steps // series.season) * series.season if series.season else steps
    naive = peers.shifted(y, lag)[first + steps - 1 :]
    ratio = np.abs(mean - truth).mean() / np.abs(naive - truth).mean()
    return float(ratio), float(((lower <= truth) & (truth <= upper)).mean())


def horizon(data: Path) -> None:
    rows = []
    for series in [*nine_series(data), *(each for each in other_series() if each.season)]:
        ratio, coverage = ahead(series, 24)
        against = "seasonal naive" if series.season else "persistence"
        rows.append([series.name, against, f"{ratio:.3f}", f"{coverage:.1%}"])
    publish("forecaster-horizon", ["Series", "Against", "Error ratio", "Coverage"], rows)


def inputs(data: Path) -> None:
    box = pd.read_csv(data / "silverbox.csv")
    tanks = [pd.read_csv(data / f"cascaded_tanks_{part}.csv") for part in ("train", "test")]
    rows = []
    for name, train, test in [
        ("Silverbox", box[40650:46650], box[105712:127400]),
        ("Tanks", *tanks),
    ]:
        y, one_step, free = train.y.to_numpy(), [], []
        for seed in SEEDS:
            model = Forecaster(random_state=seed)
            one_step.append(
                error(model.run(y, train.u).prediction, y) / error(peers.shifted(y, 1), y)
            )
            simulated = model.simulate(test.u[50:], history=(test.y[:50], test.u[:50]))
            free.append(rmse(test.y[50:].to_numpy(), simulated))
        spans = [f"{np.mean(x):.2g} ({min(x):.2g} to {max(x):.2g})" for x in (one_step, free)]
        rows.append([name, *spans, f"{test.y.std():.2g}"])
    header = ["System", "One-step error / persistence", "Simulation RMSE (V)", "Test deviation (V)"]
    publish("forecaster-inputs", header, rows)


def anomalies(data: Path) -> None:
    windows = pd.read_csv(data / "nab_windows.csv")

    def count(scores: dict[str, Floats], threshold: float) -> tuple[int, int]:
        found = outside = 0
        for file, score in scores.items():
            flags = (score > threshold) & (np.arange(len(score)) >= scored(score).start)
            for window in windows[windows.file == file].itertuples():
                found += flags[window.first_row : window.last_row + 1].any()
                flags[window.first_row : window.last_row + 1] = False
            outside += flags.sum()
        return int(found), int(outside)

    def score_all(score: Callable[[Floats, int | None], Floats]) -> dict[str, Floats]:
        return {
            file: score(
                column(data, file.removesuffix(".csv"), "value"), 48 if "taxi" in file else None
            )
            for file in windows.file.unique()
        }

    def residual_score(y: Floats, season: int | None) -> Floats:
        residual = pd.Series(y - peers.autoregression(y, season))
        return (residual.abs() / residual.expanding().std().shift()).to_numpy()

    ours = [
        score_all(
            lambda y, season, seed=seed: (
                Forecaster(season=season, random_state=seed).run(y).outlier_score
            )
        )
        for seed in SEEDS
    ]
    theirs, rows = score_all(residual_score), []
    for threshold in (6, 7, 8, 9, 10, 12):
        counts = np.array([count(scores, threshold) for scores in ours]).T
        spans = [" to ".join(map(str, sorted({each.min(), each.max()}))) for each in counts]
        rows.append([threshold, *spans, *count(theirs, threshold)])
    header = ["Score above", "Windows found", "Flags outside", "AR: found", "AR: outside"]
    publish("forecaster-anomalies", header, rows)


if __name__ == "__main__":
    main(__doc__, clean, spikes, others, horizon, inputs, anomalies)

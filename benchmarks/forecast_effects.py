"""The calendar and inputs: what they gain, what they cost where idle, and running totals."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import business_tasks
from common import Floats, best_seconds, geometric_mean, main, publish
from forecast_tasks import Task, held_out_tasks, shaping_tasks
from surefoot import Fleet, Forecaster

WEEK = np.array([0.9, 0.85, 0.9, 1, 1.2, 1.4, 0.75])
TOTAL_DAYS = 14


def demand(data: Path) -> None:
    """A day ahead from each third midnight of the second year, over last week's error."""

    def error(state: pd.DataFrame, columns: list[str]) -> float:
        y, exog = state["value"].to_numpy(), state[columns].to_numpy()
        model, errors = Forecaster(season=24, horizon=24, random_state=0), []
        for origin in range(365 * 24, len(y) - 23, 3 * 24):
            past, day = slice(model.n_seen_, origin), slice(origin, origin + 24)
            model.run(y[past], exog[past] if columns else None)
            ahead = model.forecast(exog=exog[day] if columns else None)
            errors.append(abs(y[day] - [ahead.median, y[origin - 168 : origin - 144]]).mean(axis=1))
        found, naive = np.mean(errors, axis=0)
        return float(found / naive)

    states = pd.read_csv(data / "forecast" / "aus_elec_hourly.csv.gz").groupby("id")
    found = {name: [error(state, []), error(state, ["temp", "holiday"])] for name, state in states}
    found["**mean**"] = np.mean([*found.values()], axis=0).tolist()
    rows = [[name, *(f"{each:.3f}" for each in errors)] for name, errors in found.items()]
    publish("effects-demand", ["State", "No inputs", "With temperature and holidays"], rows)


def plain_series(kind: str, rows: int, rng: np.random.Generator) -> Floats:
    week = WEEK[np.arange(rows) % 7]
    if kind == "noise around a week":
        return 100 * week + rng.normal(0, 10, rows)
    if kind == "a wandering level":
        return 100 * week * np.exp(rng.normal(0, 0.02, rows).cumsum() + rng.normal(0, 0.1, rows))
    if kind == "a random walk":
        return 1000 + rng.normal(size=rows).cumsum()
    return rng.poisson(0.6 * week * rng.gamma(1, 1, rows)).astype(float)


def idle(data: Path) -> None:
    """The pinball loss with dates and three junk inputs, over that with the week alone."""
    rows, ratios, horizon = [], [], 28
    for kind in ("noise around a week", "a wandering level", "a random walk", "rare sales"):
        for days in (120, 500, 1500):
            losses = np.zeros(2)
            for seed in range(40):
                rng = np.random.default_rng(seed)
                index = pd.date_range("2019-01-07", periods=days + horizon)
                y = pd.Series(plain_series(kind, len(index), rng), index)
                noise = rng.normal(size=(len(index), 2))
                junk = np.c_[noise[:, 0], noise[:, 1].cumsum(), rng.random(len(index)) < 0.1]
                bare, dated = (Forecaster(season=7, horizon=horizon, random_state=0) for _ in "ab")
                bare.run(y.to_numpy()[:days])
                dated.run(y[:days], junk[:days])
                deciles = business_tasks.DECILES
                for k, ahead in enumerate([bare.forecast(), dated.forecast(exog=junk[days:])]):
                    errors = y.to_numpy()[days:, None] - ahead.quantile(deciles)
                    losses[k] += np.maximum(deciles * errors, (deciles - 1) * errors).mean()
            ratios.append(losses[1] / losses[0])
        rows.append([kind, *(f"{each:.3f}" for each in ratios[-3:])])
    rows.append(["**geometric mean of all**", f"{geometric_mean(ratios):.3f}", "", ""])
    publish("effects-idle", ["Series", "120 days", "500 days", "1,500 days"], rows)


def stamps(data: Path) -> None:
    """MASE with made-up stamps, which tell nothing, over that without."""

    def forecasts(
        task: Task, y: Floats, origins: list[int], freq: str | None = None
    ) -> Iterator[tuple[Floats, Floats, Floats]]:
        model, past = (
            Forecaster(season=task.season, horizon=task.horizon, random_state=0),
            y[: origins[0]],
        )
        start = f"{1980 + len(y) % 17}-01-01"
        model.run(
            pd.Series(past, pd.date_range(start, periods=len(past), freq=freq)) if freq else past
        )
        ahead = model.forecast()
        yield ahead.median, ahead.lower, ahead.upper

    rows = []
    for task in shaping_tasks(data) + held_out_tasks(data):
        if task.name.startswith(("M3", "tourism")):
            freq = "MS" if task.season == 12 else "QS"
            dated = task.score(lambda *given, freq=freq: forecasts(*given, freq))
            rows.append([task.name, f"{dated.mase / task.score(forecasts).mase:.3f}"])
    publish("effects-stamps", ["Set", "MASE with stamps, over without"], rows)


def totals(data: Path) -> None:
    """How often the 90% interval holds the total of 14 days, from up to 40 origins a series."""
    rows, every = [], []
    for task in business_tasks.shaping_tasks(data):
        if task.freq != "D":
            continue
        task = task._replace(horizon=TOTAL_DAYS, step=TOTAL_DAYS + 1, windows=40)
        fleet, held = Fleet(TOTAL_DAYS, exog_cols=task.exog), []
        for history, future in task.splits():
            fleet.run(history.groupby("unique_id").tail(task.step) if held else history)
            steps, total = (fleet.forecast(future, cumulative=each) for each in (False, True))
            truth = future.groupby("unique_id")["y"].sum()
            sums, last = steps.groupby("unique_id").sum(True), total.groupby("unique_id").last()
            variances = ((steps["upper"] - steps["lower"]) / 2) ** 2
            reach = np.sqrt(variances.groupby(steps["unique_id"]).sum())
            bounds = [
                (last["lower"], last["upper"]),
                (sums["lower"], sums["upper"]),
                (sums["mean"] - reach, sums["mean"] + reach),
            ]
            held.append([truth.between(*pair).mean() for pair in bounds])
        every.append(np.mean(held, axis=0))
        rows.append([task.name, *(f"{each:.0%}" for each in every[-1])])
    rows.append(["**mean**", *(f"{each:.0%}" for each in np.mean(every, axis=0))])
    publish("effects-totals", ["Task", "`cumulative`", "Sum of bounds", "Sum of variances"], rows)


def growth(data: Path) -> None:
    """The time of a forecast of 28 days with three inputs, by the rows in the window."""
    rng, calls = np.random.default_rng(0), {}
    for days in (750, 1500, 3000, 6000, 12_000):
        index = pd.date_range("1980-01-07", periods=days + 28)
        exog = np.c_[rng.random(len(index)) < 0.2, rng.normal(size=(len(index), 2))]
        y = plain_series("a wandering level", len(index), rng) * np.exp(exog @ [0.3, 0.1, 0.05])
        model = Forecaster(horizon=28, window=days)
        model.run(pd.Series(y, index)[:days], exog[:days])
        calls[days] = lambda model=model, future=exog[days:]: model.forecast(exog=future)
    seconds = best_seconds(*calls.values(), repeats=30)
    publish(
        "effects-growth",
        ["Days", *(f"{days:,}" for days in calls)],
        [["ms", *(f"{1e3 * each:.1f}" for each in seconds)]],
    )


if __name__ == "__main__":
    main(__doc__, demand, idle, stamps, totals, growth)

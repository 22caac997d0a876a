"""Fleet: accuracy, the cost over bare Forecasters, a night beside peers, and Dask."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import surefoot
from common import Floats, best_seconds, main, publish
from surefoot import Fleet

ZONE = "Australia/Melbourne"
WEEK = 168
HOURLY_FILES = ("etth1", "etth2", "pedestrian", "i94_traffic", "buildings", "valencia_air")


def long_table(series: Floats, freq: str = "h", first_id: int = 0) -> pd.DataFrame:
    """From (series, rows)."""
    count, rows = series.shape
    stamps = pd.date_range("2024-01-01", periods=rows, freq=freq)
    ids = np.repeat([f"meter {first_id + k:05}" for k in range(count)], rows)
    return pd.DataFrame({"unique_id": ids, "ds": np.tile(stamps, count), "y": series.ravel()})


def stretches(data: Path, count: int, rows: int) -> Floats:
    """(count, rows): random stretches of 22 real hourly series, with gaps interpolated."""
    tables = [pd.read_csv(data / "forecast" / f"{f}.csv.gz", index_col=0) for f in HOURLY_FILES]
    columns = [t[name].interpolate().dropna().to_numpy(float) for t in tables for name in t]
    rng, found = np.random.default_rng(0), []
    while len(found) < count:
        y = columns[len(found) % len(columns)]
        stretch = y[rng.integers(len(y) - rows) :][:rows]
        if np.mean(stretch[24:] == stretch[:-24]) < 0.9:  # Some sensors are stuck for months.
            found.append(stretch)
    return np.array(found)


def on_a_wall_grid(rows: pd.DataFrame, cutoffs: pd.Series) -> Floats:
    """The day after each cutoff, from a Forecaster on a grid of wall-clock hours made by hand."""
    wall = rows.set_index(rows["ts"].dt.tz_localize(None))["value"]
    wall = wall[~wall.index.duplicated()].asfreq("h")
    model = surefoot.Forecaster(season=24, horizon=25, random_state=0)
    days = []
    for cutoff in cutoffs:
        known = (cutoff.tz_localize(None) - wall.index[0]) // pd.Timedelta("1h") + 1
        model.run(
            wall.reindex(pd.date_range(wall.index[0], periods=known, freq="h")).to_numpy()[
                model.n_seen_ :
            ]
        )
        hours = pd.date_range(cutoff, periods=25, freq="h").tz_localize(None)
        ahead = (hours[1:] - hours[0]) // pd.Timedelta("1h")
        days.append(model.forecast().median[np.maximum(ahead - 1, 0)])
    return np.concatenate(days)


def accuracy(data: Path) -> None:
    """A day ahead, on each of the last 600 days."""
    lines = []
    for name in ("melbourne_pedestrian", "aus_elec_hourly"):
        table = pd.read_csv(data / "forecast" / f"{name}.csv.gz")
        table["ts"] = pd.to_datetime(table["ts"], utc=True).dt.tz_convert(ZONE)
        fleet = Fleet(24, id_col="id", time_col="ts", target_col="value")
        for key, found in fleet.backtest(table, windows=600, step=24).groupby("id"):
            rows = table[table["id"] == key]
            wall = rows["value"].groupby(rows["ts"].dt.tz_localize(None)).first()
            week_before = found["ts"].dt.tz_localize(None) - pd.Timedelta("7D")
            points = {
                "fleet": found["median"].to_numpy(),
                "week": wall.reindex(week_before).to_numpy(),
                "grid": on_a_wall_grid(rows, found["cutoff"].drop_duplicates()),
            }
            errors = pd.DataFrame(points, found.index).sub(found["observed"], axis=0).abs().dropna()
            offsets = found["ts"].dt.tz_localize(None) - found["ts"].dt.tz_convert(None)
            after_change = (offsets.diff(WEEK).abs() > pd.Timedelta(0))[errors.index]
            whole, changed = errors.mean(), errors[after_change].mean()
            covered = found["observed"].between(found["lower"], found["upper"])[errors.index]
            ratios = whole["fleet"] / whole["week"], changed["fleet"] / changed["grid"]
            lines.append([key, *(f"{each:.2f}" for each in ratios), f"{covered.mean():.0%}"])
    header = ["Series", "Error over last week's", "After clock changes, over a grid's", "Coverage"]
    publish("fleet-accuracy", header, lines)


def speed(data: Path) -> None:
    """500 shuffled series of 2,000 rows."""
    series = stretches(data, 500, 2000)
    table = long_table(series).sample(frac=1, random_state=0)

    def bare() -> object:
        models = [surefoot.Forecaster(season=(24, WEEK), random_state=0) for _ in series]
        return [model.run(y) for model, y in zip(models, series, strict=True)]

    calls = {
        "Bare Forecasters on arrays": bare,
        "`Fleet.run`": lambda: Fleet().run(table),
        "`Fleet.run` on two threads": lambda: Fleet(n_jobs=2).run(table),
    }
    seconds = best_seconds(*calls.values(), repeats=3)
    lines = [
        [name, f"{s:.1f} s", f"{s / seconds[0]:.2f}"]
        for name, s in zip(calls, seconds, strict=True)
    ]
    publish("fleet-speed", ["", "Time", "Over the bare ones'"], lines)


def peak_megabytes() -> float:
    """On Linux. `getrusage` would start from the peak of the parent process."""
    kibibytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return int(kibibytes) * 1024 / 1e6


def cost_of(series: Floats) -> tuple[float, float]:
    """The seconds and megabytes of a run and a forecast, in a process of its own."""
    Fleet(24).run(long_table(series[:1]))
    before, table = peak_megabytes(), long_table(series)
    start, fleet = time.perf_counter(), Fleet(24)
    fleet.run(table)
    fleet.forecast()
    return time.perf_counter() - start, peak_megabytes() - before


def growth(data: Path) -> None:
    series = stretches(data, 2000, 500)
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        small, large = pool.map(cost_of, [series[:200], series])
    lines = [
        [count, f"{s:.1f} s", f"{mb:,.0f} MB"]
        for count, (s, mb) in [("200", small), ("2,000", large)]
    ]
    lines.append(["Ratio", *(f"{b / a:.1f}" for a, b in zip(small, large, strict=True))])
    publish("fleet-growth", ["Series", "Time", "Memory"], lines)


def night(data: Path) -> None:
    """1,000 hourly series with eight weeks of history, forecast two days ahead."""
    from lightgbm import LGBMRegressor
    from mlforecast import MLForecast
    from mlforecast.target_transforms import LocalStandardScaler
    from statsforecast import StatsForecast
    from statsforecast.models import MSTL

    known, horizon, sample = 8 * WEEK, 48, 110  # MSTL is slow, and fits each series on its own.
    series = stretches(data, 1000, known + horizon)
    history, truth = long_table(series[:, :known]), series[:, known:]
    unit = abs(series[:, 24:known] - series[:, : known - 24]).mean(axis=1, keepdims=True)
    is_new = history["ds"] > history["ds"].max() - pd.Timedelta("1D")
    trees = LGBMRegressor(objective="l1", n_jobs=1, verbose=-1, random_state=0)
    lags = [1, 2, 3, *range(24, WEEK + 1, 24), 2 * WEEK]
    boosted = MLForecast(
        {"y": trees},
        "h",
        lags,
        date_features=["hour", "dayofweek"],
        target_transforms=[LocalStandardScaler()],
    )
    mstl = StatsForecast([MSTL([24, WEEK], alias="y")], "h")

    with tempfile.TemporaryDirectory() as folder:
        path, fleet = Path(folder, "fleet"), Fleet(horizon, n_jobs=-1)
        fleet.run(history[~is_new])
        fleet.n_jobs = 1
        fleet.save(path)

        def update() -> pd.Series:
            fleet = surefoot.load(path)
            fleet.run(history[is_new])
            fleet.save(path)
            return fleet.forecast()["median"]

        calls = {
            "Fleet: load, learn a day, forecast, save": update,
            "statsforecast's MSTL, refitted": lambda: mstl.forecast(
                horizon, history[: sample * known]
            )["y"],
            "mlforecast with LightGBM, refitted": lambda: boosted.fit(history).predict(horizon)[
                "y"
            ],
        }
        results = {}
        for name, call in calls.items():
            start = time.perf_counter()
            points = call().to_numpy().reshape(-1, horizon)
            seconds = (time.perf_counter() - start) * len(series) / len(points)
            results[name] = seconds, np.mean(abs(points[:sample] - truth[:sample]) / unit[:sample])
    ours = next(iter(results.values()))[0]
    lines = [
        [name, f"{s:.1f} s", f"{s / ours:.1f}", f"{e:.3f}"] for name, (s, e) in results.items()
    ]
    publish("fleet-night", ["", "Time", "Over the Fleet's", "MASE"], lines)


def corrections(data: Path) -> None:
    """A night of 200 hourly series that appends a day, beside one that also corrects the last."""
    lines = []
    for weeks in (10, 4):  # The window holds eight.
        history = long_table(stretches(data, 200, weeks * WEEK))
        age = (history["ds"].max() - history["ds"]).dt.days
        with tempfile.TemporaryDirectory() as folder:
            fleet = Fleet(48)
            fleet.run(history.assign(y=history["y"].mask(age == 1, history["y"] / 10))[age > 0])
            fleet.save(Path(folder, "before"))

            def update(rows: pd.DataFrame, folder: str = folder) -> None:
                fleet = surefoot.load(Path(folder, "before"))
                fleet.run(rows)
                fleet.forecast()
                fleet.save(Path(folder, "after"))

            nights = (partial(update, history[age < days]) for days in (1, 2))
            plain, corrected = best_seconds(*nights, repeats=3)
        lines.append(
            [f"{weeks} weeks", f"{plain:.2f} s", f"{corrected:.2f} s", f"{corrected / plain:.1f}"]
        )
    publish("fleet-corrections", ["History", "Appending", "Correcting too", "Ratio"], lines)


def shards(data: Path) -> None:
    """Two nights of 20,000 daily series on two worker processes, and in one Fleet."""
    import dask.dataframe as dd
    from distributed import Client

    days = stretches(data, 20_000, 61 * 24).reshape(20_000, 61, 24).sum(axis=2)
    table = long_table(days, "D").sample(frac=1, random_state=0)
    nights = [rows for _, rows in table.groupby(table["ds"] == table["ds"].max())]
    arguments = {"horizon": 7, "hidden_layer_sizes": ()}
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client,
    ):
        client.run(lambda: surefoot.dask.forecast.__name__)
        idle = max(client.run(lambda: peak_megabytes()).values())
        for rows in nights:
            start = time.perf_counter()
            ahead = surefoot.dask.forecast(Fleet(**arguments), dd.from_pandas(rows, 8), folder)
            seconds = time.perf_counter() - start
        memory = max(client.run(lambda: peak_megabytes()).values()) - idle
        size = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
        ahead = ahead.compute()
    fleet = Fleet(**arguments, n_jobs=-1)
    fleet.run(table)
    same = (fleet.forecast() == ahead).all(axis=1).groupby(ahead["unique_id"]).all().sum()
    publish(
        "fleet-shards",
        ["Second night", "All 64 files", "A worker grows by", "Same as in one Fleet"],
        [
            [
                f"{seconds:.1f} s",
                f"{size:,.0f} MB",
                f"{memory:.0f} MB",
                f"{same:,} of {len(fleet):,}",
            ]
        ],
    )


if __name__ == "__main__":
    main(__doc__, accuracy, speed, growth, night, corrections, shards)

"""Fleet: accuracy, a night of corrections, and Dask."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import surefoot
from common import Floats, best_seconds, main, publish
from fleet_series import long_table, megabytes, stretches
from surefoot import Fleet

ZONE = "Australia/Melbourne"
WEEK = 168


def on_a_wall_grid(rows: pd.DataFrame, cutoffs: pd.Series) -> Floats:
    """The day after each cutoff, from a Forecaster on a grid of wall-clock hours made by hand."""
    wall = rows.set_index(rows["ts"].dt.tz_localize(None))["value"]
    wall = wall[~wall.index.duplicated()].asfreq("h")
    model = surefoot.Forecaster(season=24, horizon=25, hidden_layer_sizes=(), random_state=0)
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
    arguments = {"horizon": 7}
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client,
    ):
        client.run(lambda: surefoot.dask.forecast.__name__)
        idle = max(client.run(lambda: megabytes("VmHWM")).values())
        for rows in nights:
            start = time.perf_counter()
            ahead = surefoot.dask.forecast(Fleet(**arguments), dd.from_pandas(rows, 8), folder)
            seconds = time.perf_counter() - start
        memory = max(client.run(lambda: megabytes("VmHWM")).values()) - idle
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
    main(__doc__, accuracy, corrections, shards)

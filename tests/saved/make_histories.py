"""Save Forecasters and Fleets with long seasonal histories, and the truth that follows them.

Run it with the release whose files are wanted. Beside each model, a CSV file holds the rows of its
next four forecasts, with that release's medians. The files never change.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import surefoot
from saved.make_files import HERE, current_version

FORECASTS = 4
WEEK = np.array([0.9, 0.85, 0.9, 1, 1.2, 1.4, 0.6])


def wander(rng, rows, keep):
    return lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=rows))


def load(rng, rows=24 * 100):
    t = np.arange(rows)
    works = (t // 24 % 7 < 5) * np.exp(-(((t % 24 - 13) / 5) ** 4))
    usual = 100 + 15 * np.sin(t * np.pi / 12 - 2) + 60 * works
    return pd.DataFrame({"y": usual * np.exp(0.04 * wander(rng, rows, 0.9))})


def heated_load(rng):
    rows = load(rng)
    cold = 5 * wander(rng, len(rows), 0.98)
    return rows.assign(y=rows.y + 3 * cold, cold=cold)


def sales(rng, rows=900):
    usual = 200 * WEEK[np.arange(rows) % 7] * np.exp(0.1 * wander(rng, rows, 0.99))
    return pd.DataFrame({"y": rng.poisson(usual) * 1.0})


def promoted_sales(rng):
    rows = sales(rng)
    promotion = 1.0 * (rng.random(len(rows)) < 0.1)
    return rows.assign(y=rows.y + 150 * promotion, promotion=promotion)


def rare_sales(rng, rows=900):
    return pd.DataFrame({"y": (rng.random(rows) < 0.2) * rng.poisson(5, rows) * 1.0})


def turnover(rng, rows=240):
    t = np.arange(rows)
    season = 1 + 0.1 * np.sin(t * np.pi / 6) + 0.4 * (t % 12 == 11)
    return pd.DataFrame({"y": 500 * 1.003**t * season * (1 + 0.03 * rng.normal(size=rows))})


FORECASTERS = {
    "load": (load, {"season": 24, "horizon": 24}),
    "load_next_hour": (load, {"season": 24, "horizon": 1}),
    "load_found": (load, {"season": "auto", "horizon": 24}),
    "heated_load": (heated_load, {"season": 24, "horizon": 24}),
    "promoted_sales": (promoted_sales, {"season": 7, "horizon": 14}),
    "rare_sales": (rare_sales, {"season": 7, "horizon": 28}),
    "turnover": (turnover, {"season": 12, "horizon": 12}),
    "heated_load_found": (heated_load, {"season": "auto", "horizon": 24}),
    "rare_sales_no_season": (rare_sales, {"season": None, "horizon": 28}),
}
FLEETS = {
    "fleet_load": (load, "h", 24),
    "fleet_sales": (sales, "D", 14),
    "fleet_promoted_sales": (promoted_sales, "D", 14),
}


def inputs_of(rows):
    return [name for name in rows if name not in ("unique_id", "ds", "y", "median")]


def learn(model, rows):
    if isinstance(model, surefoot.Fleet):
        model.run(rows)
    else:
        model.run(rows.y.to_numpy(), rows[inputs_of(rows)] if inputs_of(rows) else None)


def next_medians(model, truth):
    """The medians of the next forecasts, in the order of `truth`. The model learns its rows."""
    is_fleet, inputs = isinstance(model, surefoot.Fleet), inputs_of(truth)
    steps = truth.groupby("unique_id").cumcount() if is_fleet else np.arange(len(truth))
    medians = pd.Series(np.nan, truth.index)
    for _, rows in truth.groupby(steps // model.horizon):
        if is_fleet:
            ahead = model.forecast(rows.drop(columns="y") if inputs else None)["median"].to_numpy()
        else:
            ahead = model.forecast(exog=rows[inputs] if inputs else None).median
        medians[rows.index] = ahead
        learn(model, rows)
    return medians


def models():
    """Each one's name, the model before any row, its rows, and which of them are still to come."""
    small = {"hidden_layer_sizes": (2,), "lags": 4, "random_state": 0}
    for seed, (name, (draw, options)) in enumerate(FORECASTERS.items()):
        rows = draw(np.random.default_rng(seed))
        is_ahead = rows.index >= len(rows) - FORECASTS * options["horizon"]
        yield name, surefoot.Forecaster(**options, **small), rows, is_ahead
    for name, (draw, freq, horizon) in FLEETS.items():
        parts = [draw(np.random.default_rng(10 + key)).assign(unique_id=key) for key in range(2)]
        stamps = pd.date_range("2022-01-03", periods=len(parts[0]), freq=freq)
        rows = pd.concat([part.assign(ds=stamps) for part in parts], ignore_index=True)
        fleet = surefoot.Fleet(horizon, exog_cols=inputs_of(rows), **small)
        yield name, fleet, rows, rows.ds >= stamps[-FORECASTS * horizon]


if __name__ == "__main__":
    folder = HERE / f"histories-{current_version()}"
    folder.mkdir(exist_ok=True)
    for name, model, rows, is_ahead in models():
        if (folder / f"{name}.surefoot").exists():
            continue
        learn(model, rows[~is_ahead])
        model.save(folder / f"{name}.surefoot")
        truth = rows[is_ahead].round(dict.fromkeys(["y", *inputs_of(rows)], 3))
        medians = next_medians(model, truth).round(3)
        truth.assign(median=medians).to_csv(folder / f"{name}.csv", index=False)

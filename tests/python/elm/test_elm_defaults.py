"""What the ELMs get right without options: wild targets, means, intervals and levels."""

import warnings

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot.dask
from surefoot import ELMClassifier, ELMRegressor
from surefoot.intervals import coverage

SEEDS = range(3)


def model(neurons=48, **arguments):
    return ELMRegressor(neurons, random_state=0, **arguments)


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    truth = 60 + 10 * X[:, 0] + 5 * np.sin(2 * X[:, 1])
    return X, truth + rng.normal(size=rows), truth


def error(fit):
    X, _, truth = table(500, 99)
    return np.sqrt(np.mean((fit.predict(X) - truth) ** 2))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("rows", "spoil"),
    [
        ([7], lambda y: 1e200),
        ([3, 250, 599], lambda y: y * [7.7, 40, 300]),
        (range(5, 600, 50), lambda y: 10 * y),
        (range(5, 600, 100), lambda y: y * [10, 100, 1000, 10, 100, 1000]),
        (range(5, 600, 60), lambda y: -9999),
        (range(4), lambda y: 1000 * y),
        (range(6), lambda y: 1.7e9 + 1e6 * y),
    ],
    ids=["huge", "strays", "slips", "mixed slips", "codes", "large slips", "stamps"],
)
def test_wild_targets_are_named_and_left_out(rows, spoil, seed):
    X, y, _ = table(600, seed)
    clean, rows = model().fit(X, y), list(rows)
    y[rows] = spoil(y[rows])
    with pytest.warns(UserWarning, match=f"{len(rows)} row.*wild target"):
        fit = model().fit(X, y)
    assert fit.wild_rows_.tolist() == rows
    assert clean.wild_rows_.size == 0
    assert error(fit) < 1.5 * error(clean)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("way", ["fit", "stream"])
@pytest.mark.parametrize("kind", ["claims", "bulk orders", "lognormal"])
def test_real_long_tails_stay(kind, way, seed):
    rng = np.random.default_rng(seed)
    X, is_rare = rng.normal(size=(12_000, 2)), rng.random(12_000) < 0.01
    y = {
        "claims": is_rare * rng.gamma(2, 700, 12_000),
        "bulk orders": np.where(is_rare, rng.uniform(300, 2000, 12_000), rng.gamma(10, 2, 12_000)),
        "lognormal": rng.lognormal(0, 1, 12_000),
    }[kind]
    fit, step = model(12, interval=None), 500 if way == "stream" else 12_000
    with warnings.catch_warnings(action="ignore"):
        for start in range(0, 12_000, step):
            fit.partial_fit(X[start : start + step], y[start : start + step])
    assert y[fit.wild_rows_].sum() < 0.03 * y.sum()
    assert fit.predict(X).mean() == pytest.approx(y.mean(), rel=0.08)


@pytest.mark.filterwarnings("ignore:.*wild target")
@pytest.mark.parametrize("rows", [300, 3000])
def test_a_power_law_seldom_loses_a_row(rows):
    losses = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(rows, 2))
        for y in (1 + rng.pareto(1.5, rows), rng.lognormal(0, 2, rows)):
            losses += model(12, features="random").fit(X, y).wild_rows_.size > 0
    assert losses <= 2


@pytest.mark.filterwarnings("ignore:.*wild target")
@pytest.mark.parametrize("step", [10, 200])
def test_a_stream_follows_a_change_of_unit(step):
    X, y, _ = table(11_000)
    fit = model(16, adapt=False).fit(X[:10_000], y[:10_000])
    for start in range(10_000, 11_000, step):
        fit.partial_fit(X[start : start + step], 10 * y[start : start + step])
    assert fit.wild_rows_.size == 0


@pytest.mark.parametrize("way", ["fit", "chunks", "dask", "small dask"])
def test_wild_targets_beyond_the_sample(way):
    rows = 6000 if way == "small dask" else 26_000
    X, y, _ = table(rows)
    wild = np.arange(11, rows, 400)
    y[wild] *= 100
    fit = model(32, features="random")
    with warnings.catch_warnings(record=True, action="always") as said:
        if way == "chunks":
            for start in range(0, rows, 2000):
                fit.partial_fit(X[start : start + 2000], y[start : start + 2000])
        elif way == "fit":
            fit.fit(X, y)
        else:
            surefoot.dask.fit(fit, da.from_array(X, chunks=(2500, 3)), y)
    assert "wild target" in str(said[0].message)
    assert_array_equal(fit.wild_rows_, wild)
    assert error(fit) < 1.5 * error(model(32, features="random").fit(*table(rows)[:2]))


def test_single_rows_leave_a_stray_out_and_take_a_new_level_in():
    X, y, _ = table(10_300)
    fit = model(16, adapt=False, dtype="float32").fit(X[:10_000], y[:10_000])
    with pytest.warns(UserWarning, match=r"\[10000\]"):
        fit.partial_fit(X[10_000:10_001], [1e60])
    with warnings.catch_warnings(action="ignore"):
        for i in range(10_001, 10_300):
            fit.partial_fit(X[i : i + 1], y[i : i + 1] + 5000)
    assert fit.wild_rows_.tolist() == [10_000]
    assert fit.predict(X).mean() == pytest.approx(60 + 5000 * 299 / 10_300, rel=0.03)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_mean_of_a_low_risk_group_is_unbiased(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"risk": rng.choice(["low", "high"], 4000), "age": rng.random(4000)})
    y = (rng.random(4000) < np.where(X.risk == "low", 0.05, 0.4)) * rng.gamma(4, 250, 4000)
    both = X.assign(y=y, mean=model().fit(X, y).predict(X)).groupby("risk")[["y", "mean"]].mean()
    assert_allclose(both["mean"], both["y"], rtol=0.1)


def test_predictions_stop_where_the_target_piles_up():
    X, y, _ = table(1500)
    y = np.clip(4 * (y - 48), 0, 100)
    fit = model().fit(X[:1000], y[:1000])
    found = np.c_[fit.predict(X), fit.predict_interval(X), fit.predict_quantiles(X, [0.5])]
    assert (found.min(), found.max()) == (0, 100)
    assert np.mean(found[:, 0] == 0) > 0.03


def test_the_end_of_a_grid_is_no_pile_beyond_the_inputs():
    X = np.repeat(np.arange(10.0), 30)[:, None]
    fit = model(merge_repeats=False).fit(X, 2 * X[:, 0] - 9)
    assert fit.predict([[10.0]])[0] > 9.5


def stores(rows, count, seed, first=0):
    rng = np.random.default_rng([seed, first])
    store, x = first + rng.integers(0, count, rows), rng.normal(size=rows)
    effect = np.random.default_rng(seed).normal(0, 10, first + count)[store]
    X = pd.DataFrame({"store": [f"s{k}" for k in store], "x": x})
    return X, effect + 5 * x + rng.normal(size=rows)


@pytest.mark.filterwarnings("ignore:column 'store' of X holds only levels")
@pytest.mark.parametrize("lack", ["nothing", "level", "cell"])
def test_an_interval_knows_what_a_row_lacks(lack):
    covered = []
    for seed in SEEDS:
        X, y = stores(3000, 30, seed)
        fit = model().fit(X[:1500], y[:1500])
        X, y = stores(1500, 500, seed, 30) if lack == "level" else (X[1500:], y[1500:])
        X = X.assign(x=np.nan) if lack == "cell" else X
        covered.append(coverage(y, fit.predict_interval(X)))
    assert 0.85 < np.mean(covered) < 0.99


def test_an_interval_widens_for_later_dates():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"day": pd.date_range("2020", periods=900)})
    y = np.arange(900) / 10 + rng.normal(size=900)
    assert coverage(y[600:], model().fit(X[:600], y[:600]).predict_interval(X[600:])) > 0.85


def test_a_noisy_level_has_a_wider_interval():
    rng = np.random.default_rng(0)
    store = rng.integers(0, 150, 9000)
    X = pd.DataFrame({"store": [f"s{k}" for k in store], "x": rng.normal(size=9000)})
    y = X.x + rng.normal(0, np.where(store % 5 == 0, 4, 1))
    fit, is_noisy = model().fit(X[:6000], y[:6000]), (store % 5 == 0) & (X.index >= 6000)
    assert coverage(y[is_noisy], fit.predict_interval(X[is_noisy])) > 0.8


@pytest.mark.parametrize("way", ["fit", "chunks"])
def test_levels_are_learned_from_all_rows(way):
    X, y = stores(62_000, 6000, 0)
    fit, step = model(16, interval=None), 12_000 if way == "chunks" else 60_000
    for start in range(0, 60_000, step):
        fit.partial_fit(X[start : start + step], y[start : start + step])
    assert np.sqrt(np.mean((fit.predict(X[60_000:]) - y[60_000:]) ** 2)) < 2.5  # 10 without them


def test_dates_give_the_day_of_the_month_and_the_days_between():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2019-01-01") + pd.to_timedelta(rng.integers(0, 1500, 1200), "D")
    nights = rng.integers(1, 15, 1200)
    X = pd.DataFrame({"start": start, "end": start + pd.to_timedelta(nights, "D")})
    y = 10 * nights + 60 * (start.day <= 3) + rng.normal(size=1200)
    assert model().fit(X[:800], y[:800]).score(X[800:], y[800:]) > 0.97


def test_a_wide_table_is_screened():
    rng = np.random.default_rng(0)
    X = (rng.random((1200, 700)) < 0.03).astype(float)
    X[:, -2:] = rng.normal(size=(1200, 2))
    y = 2 * (X[:, -1] > 0.5) + 2 * np.abs(X[:, -2]) + rng.normal(0, 0.2, 1200)
    fit = model(interval=None).fit(X[:800], y[:800])
    assert fit.score(X[800:], y[800:]) > 0.93
    assert fit.feature_importances_[-2:].sum() > 0.9


@pytest.mark.parametrize("seed", SEEDS)
def test_the_chances_of_a_rare_class(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12_000, 4))
    chance = 1 / (1 + np.exp(6 - 1.5 * X[:, 0] - X[:, 1]))
    fit = ELMClassifier(64, features="table", random_state=0)
    found = fit.fit(X[:8000], rng.random(8000) < chance[:8000]).predict_proba(X[8000:])
    true = np.c_[1 - chance, chance][8000:]
    assert np.sum(true * np.log(found)) / np.sum(true * np.log(true)) < 1.07


def test_sizes_in_letters_and_numbers_are_levels():
    X = pd.DataFrame({"size": ["S", "M", "L", "XL", *map(str, range(28, 50))] * 20})
    y = X["size"].map({"S": 10, "M": 20, "L": 30, "XL": 40}).fillna(0)
    assert_allclose(model(merge_repeats=False).fit(X, y).predict(X[:4]), y[:4], atol=2.5)


@pytest.mark.parametrize("seed", range(3))
def test_slips_are_found_beside_a_real_long_tail(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6000, 2))
    y = 60 + 5 * X[:, 0] + rng.normal(size=6000)
    y[3::150] += rng.uniform(100, 900, 40)
    y[7::300] *= 100
    with pytest.warns(UserWarning, match="wild target"):
        fit = ELMRegressor(16, random_state=0).fit(X, y)
    assert fit.wild_rows_.tolist() == list(range(7, 6000, 300))

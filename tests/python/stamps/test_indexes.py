"""Every model of one series puts its rows where a pandas index says."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot

pytestmark = pytest.mark.filterwarnings("error", "ignore:some bounds")

HOURS = pd.date_range("2024-03-04", periods=24 * 60, freq="h")
DAYS = pd.date_range("2024-01-01", periods=200)
SHOP = HOURS[(HOURS.hour >= 9) & (HOURS.hour < 18) & (HOURS.day_of_week < 6)]
STAMPS = {
    "times": HOURS[:90],
    "zoned": pd.date_range("2024-03-29", periods=90, freq="h", tz="Europe/Oslo"),
    "months": pd.date_range("2015-01-01", periods=90, freq="MS"),
    "periods": pd.period_range("2015-01", periods=90, freq="M"),
    "durations": pd.timedelta_range("1s", periods=90, freq="s"),
    "arrow": HOURS[:90].astype("timestamp[us][pyarrow]"),
    "text": DAYS[:90].astype(str),
    "dates": pd.Index(DAYS[:90].date),
    "years": pd.Index(np.arange(1930, 2020), name="year"),
    "epoch": pd.Index(1_700_000_000 + 3600 * np.arange(90)),
    "one id": pd.MultiIndex.from_product([["shop"], DAYS[:90]]),
}
MAKE = {
    "forecaster": lambda: surefoot.Forecaster(horizon=5, hidden_layer_sizes=(), random_state=0),
    "soft_sensor": lambda: surefoot.SoftSensor(max_delay=5, random_state=0),
    "regressor": lambda: surefoot.KalmanMLPRegressor((), random_state=0),
}
EVEN = ["forecaster", "soft_sensor"]  # These have a grid of equal steps.
every_index = pytest.mark.parametrize("index", STAMPS.values(), ids=STAMPS)


def table(index):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(len(index), 2)), index, ["a", "b"])


def run(model, X):
    y = X["a"] + X["b"]
    given = {surefoot.Forecaster: (y, X), surefoot.SoftSensor: (X, y, 1)}.get(type(model), (X, y))
    found = model.run(*given)
    assert found.index.equals(X.index)
    return found.prediction


def after(name, *tables):
    model = MAKE[name]()
    for each in tables:
        run(model, each)
    return model


def update(model, row):
    is_forecaster = isinstance(model, surefoot.Forecaster)
    step = model.update(np.sum(np.asarray(row)), row) if is_forecaster else model.update(row)
    return step.prediction


@every_index
@pytest.mark.parametrize("name", MAKE)
def test_rows_are_sorted_and_results_keep_the_callers_order(name, index):
    if name == "regressor" and index.dtype.kind == "i":
        index = DAYS[:90]  # It takes no integers for stamps.
    X, order = table(index), np.random.default_rng(0).permutation(90)
    assert_array_equal(run(MAKE[name](), X.iloc[order]), run(MAKE[name](), X)[order])


@every_index
def test_clean_sorts_and_minds_absent_steps(index):
    y = table(index)["a"].cumsum()
    y.iloc[[30, 60]] = np.nan, 99
    kept = np.random.default_rng(0).permutation(np.r_[:28, 30:90])
    holed = y.copy()
    holed.iloc[28:30] = np.nan
    found = surefoot.clean(y.iloc[kept], season=None)
    assert found.equals(surefoot.clean(holed, season=None).iloc[kept])
    assert found.max() < 50


@every_index
@pytest.mark.parametrize("name", EVEN)
def test_an_overlap_is_skipped_and_a_hole_is_a_gap_even_after_saving(name, index, tmp_path):
    X = table(index)
    holed = X.copy()
    holed.iloc[60:63] = np.nan
    first, right = after(name, X[:59], X[59:60]), run(MAKE[name](), holed)
    first.save(tmp_path / "model")
    for model in (pickle.loads(pickle.dumps(first)), surefoot.load(tmp_path / "model"), first):
        found = run(model, X.iloc[np.r_[50:60, 63:90]])
        assert np.isnan(found[:10]).all()
        assert_allclose(found[10:], right[63:])
        assert model.n_seen_ == 90 + (name == "forecaster" and index is STAMPS["zoned"])


def test_the_regressor_skips_earlier_stamps_in_run_but_learns_ties_and_late_targets(tmp_path):
    X = table(DAYS[:20].repeat(5))
    y, model = X["a"] + X["b"], after("regressor", X[:47])
    model.save(tmp_path / "model")
    model = surefoot.load(tmp_path / "model")
    assert np.isnan(run(model, X[:72])).tolist() == [True] * 47 + [False] * 25
    model.run(X[72:], y[72:].where(np.arange(72, 100) < 90))
    run(model, X[80:])
    assert_allclose(model.coef_, after("regressor", X).coef_, atol=1e-3)
    before = model.coef_
    assert np.isnan(run(model, X)).all()
    assert_array_equal(model.coef_, before)
    assert not np.allclose(model.partial_fit(X[:50], -y[:50]).coef_, before, rtol=0, atol=1e-9)


@pytest.mark.parametrize("ids", [["north", "south"], [7, 8]])
@pytest.mark.parametrize("name", EVEN)
def test_two_ids_are_refused_where_steps_are_equal(name, ids):
    index = pd.MultiIndex.from_product([ids, DAYS[:30]])
    for each in (index, index.swaplevel().sort_values()):
        with pytest.raises(ValueError, match=f"several series, such as {ids[0]!r} and {ids[1]!r}"):
            after(name, table(each))
        assert np.isfinite(run(MAKE["regressor"](), table(each))[-1])


@pytest.mark.parametrize(
    "index",
    [
        pd.MultiIndex.from_product([range(2015, 2020), range(1, 13)]),
        pd.MultiIndex.from_product([DAYS[:3], range(20)], names=["date", "hour"]),
        pd.RangeIndex(1800, 1860)[::-1],
        pd.Index(np.random.default_rng(0).permutation(300)[:60]),
        pd.Index([f"row {i}" for i in range(60)]),
    ],
)
@pytest.mark.parametrize("name", MAKE)
def test_other_labels_are_no_stamps(name, index):
    found = run(after(name, table(index)), table(index))
    assert_array_equal(found, run(after(name, table(range(60))), table(range(60))))


BAD = {
    "not iso": (DAYS[60:90].strftime("%d.%m.%Y"), r"'01.03.2024' .* not an ISO date.*format="),
    "no stamp": (DAYS[60:90].insert(3, pd.NaT), "row 3 has no stamp"),
    "stray": (DAYS[60:90].insert(3, pd.Timestamp("2042")), "stray stamp.* to 2042-01-01"),
    "wrong month": (DAYS[60:90].insert(3, pd.Timestamp("2024-08-03")), "stray stamp"),
    "twice": (DAYS[60:90].insert(3, DAYS[70]), "two values .* 2024-03-11.* resample"),
    "faster": (pd.date_range(DAYS[60], periods=30, freq="h"), "if the frequency has changed"),
    "slower": (DAYS[60::7], "are 7 steps apart"),
    "a zone": (DAYS[60:90].tz_localize("UTC"), "without a zone, but .* tz_convert"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_stamps_change_nothing(fault):
    index, message = BAD[fault]
    for name in (
        MAKE
        if fault in ("not iso", "no stamp", "stray", "wrong month")
        else EVEN[: 1 + (fault != "slower")]
    ):
        model = after(name, table(DAYS[:60]))
        before = pickle.dumps(model)
        with pytest.raises(ValueError, match=message):
            run(model, table(index))
        assert pickle.dumps(model) == before


@pytest.mark.parametrize("index", [HOURS[:200], SHOP[:200], STAMPS["zoned"], STAMPS["months"]])
@pytest.mark.parametrize("way", ["series", "frame", "array"])
def test_single_rows_go_on_with_or_without_their_stamps(way, index):
    X, start = table(index), len(index) - 60
    model, found = after("forecaster", X[:start]), []
    for i in range(start, len(X) - 5):
        row = {"series": X.iloc[i], "frame": X.iloc[[i]], "array": X.to_numpy()[i]}[way]
        found.append(update(model, row))
    assert np.isnan(update(model, X.iloc[-8]))
    assert_allclose([*found, *run(model, X[-5:])], run(MAKE["forecaster"](), X)[start:])


@pytest.mark.parametrize("name", EVEN)
@pytest.mark.parametrize(
    ("index", "freq"),
    [(HOURS[:40], "h"), (pd.bdate_range("2024-01-05", periods=40), "B"), (STAMPS["months"], "MS")],
)
def test_rows_that_come_singly_from_the_start_show_their_frequency(name, index, freq):
    model, X = MAKE[name](), table(pd.DatetimeIndex(list(index)))
    update(model, X.iloc[0])
    assert model.freq_ is None
    for i in np.r_[1:30, 31:40]:
        update(model, X.iloc[i])
    assert (model.freq_, 40 <= model.n_seen_ <= 46) == (freq, True)
    if name == "forecaster":
        assert model.seasons_[0] == {"h": 24, "B": 5, "MS": 12}[freq]
        assert model.history().index[-1] == index[39]


@pytest.mark.parametrize("index", [*STAMPS.values(), SHOP[:180]], ids=[*STAMPS, "shop"])
def test_future_inputs_are_matched_by_stamp(index):
    X = table(index)
    model, future = after("forecaster", X[:-10]), X[-10:-5]
    right = model.forecast(exog=future.to_numpy())
    for given in (future, future[::-1], X):
        assert_array_equal(model.forecast(exog=given).mean, right.mean)
    assert_array_equal(model.simulate(future[::-1]), model.simulate(future.to_numpy())[::-1])
    for call in (lambda exog: model.forecast(exog=exog), model.simulate):
        for wrong in (X[-20:-15], X[-8:-3]):
            with pytest.raises(ValueError, match="exog has no row for the series at"):
                call(wrong)


@pytest.mark.parametrize("season", ["auto", 9, (9, 54)])
def test_a_shop_is_forecast_for_its_opening_hours(season):
    y = pd.Series(100.0 * (SHOP.hour == 12) + 50, SHOP) + table(SHOP)["a"]
    model = surefoot.Forecaster(season=season, horizon=20)
    model.run(y[:-20])
    ahead = model.forecast()
    assert ahead.index.equals(SHOP[-20:])
    assert abs(ahead.median - y[-20:]).max() < 8
    assert (model.season, model.seasons_) == (season, (24, 168))


def test_blank_last_rows_wait_for_their_values_but_unstamped_ones_follow_them():
    y = table(DAYS)["a"]
    model = surefoot.Forecaster(horizon=3, random_state=0)
    trace = model.run(y.where(y.index < DAYS[-3]))
    assert np.isfinite(trace.prediction[-3:]).all()
    assert model.forecast().index.equals(DAYS[-3:])
    model.update(1.0)
    assert model.history()["a"].tail(5).fillna(0).tolist() == [y.iloc[-4], 0, 0, 0, 1]


def test_sparse_rows_are_refused_until_absent_says_what_they_are():
    sold = pd.Series(1.0, DAYS[np.random.default_rng(0).random(200) < 0.2])
    with pytest.raises(ValueError, match='most steps .* absent="zero" or absent="gap"'):
        surefoot.Forecaster().run(sold)
    for absent, level in (("zero", 0.2), ("gap", 1)):
        model = surefoot.Forecaster(horizon=14, absent=absent)
        assert model.absent_ is None
        model.run(sold)
        assert (model.absent_, model.forecast().mean.mean()) == (absent, pytest.approx(level, 0.4))


def test_pairs_in_another_order_and_another_target_are_refused():
    X = table(DAYS)
    model = surefoot.Forecaster()
    with pytest.raises(ValueError, match=r"different indexes.*reindex"):
        model.run(X["a"], X["b"][::-1])
    model.run(X["a"][:100])
    with pytest.raises(ValueError, match=r"\['b'\], but the model learned with \['a'\]"):
        model.run(X["b"][100:])


@pytest.mark.parametrize("cut", [lambda X, i: X["a"].iloc[[i]], lambda X, i: X[["a"]].iloc[i]])
def test_a_lone_value_brings_its_stamp(cut):
    X, model = table(DAYS), surefoot.Forecaster()
    model.run(X["a"][:50])
    for i in (50, 53, 51):
        model.update(cut(X, i))
    assert model.history()["a"][50:].equals(X["a"][50:54].mask(DAYS[50:54] == DAYS[52]))


def test_a_soft_sensor_learns_labels_that_come_with_a_later_overlap():
    X = table(HOURS[:600])
    y, model = (X["a"] + 30 * (np.arange(600) > 200))[::5].reindex(X.index), surefoot.SoftSensor()
    for end in range(60, 601, 20):
        rows = X.index[end - 60 : end]
        found = model.run(X.loc[rows], y[rows].mask(rows >= rows[-20]), 1)
    assert abs(found.prediction[-20:] - X["a"][-20:] - 30).mean() < 1

"""Quantiles, the mean, the range of values, and the stamps of a forecast."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import surefoot

from .streams import eventful, model, noise, series


def forecast_of(y, **options):
    forecaster = model(**{"horizon": 6, **options})
    forecaster.run(y)
    return forecaster.forecast()


def test_the_quantiles_of_normal_noise():
    """Each forecast follows its last rows, which may be calm or loud, so several are averaged."""
    forecasts = [forecast_of(50 + noise(1000, seed)) for seed in range(20)]
    ahead, levels = forecasts[0], [0.05, 0.25, 0.5, 0.8, 0.95]
    found = np.mean([each.quantile(levels) for each in forecasts], axis=0)
    assert_allclose(found, np.tile(50 + norm.ppf(levels), (6, 1)), atol=0.3)
    assert_allclose(ahead.quantile([0.05, 0.95]).T, [ahead.lower, ahead.upper])
    assert_array_equal(ahead.quantile(0.5), ahead.median)
    assert np.mean([abs(each.mean - each.median) for each in forecasts]) < 0.1


def test_skewed_noise_moves_the_mean_and_the_bounds():
    forecasts = list(map(forecast_of, 10 + np.random.default_rng(0).exponential(size=(20, 1000))))
    mean, median, lower, upper = np.mean([each.to_frame().T for each in forecasts], axis=0)
    assert_allclose([mean - 11, median - 10 - np.log(2)], 0, atol=0.15)
    assert (mean > median + 0.08).all()
    assert (upper - median > 1.5 * (median - lower)).all()


@pytest.mark.filterwarnings("ignore:some bounds")
def test_quantiles_never_cross_and_the_bounds_hold_both_points():
    forecaster, levels = model(season=12, horizon=5), np.linspace(0.001, 0.999, 41)
    for chunk in np.array_split(eventful()[0], 60):
        forecaster.run(chunk)
        ahead = forecaster.forecast()
        assert (np.diff(ahead.quantile(levels)) >= 0).all()
        for points in (ahead.mean, ahead.median):
            assert ((ahead.lower <= points) & (points <= ahead.upper)).all()


@pytest.mark.parametrize("q", [0, 1, 90, np.nan, [0.5, -1]])
def test_a_bad_level_is_refused(q):
    with pytest.raises(ValueError, match=r"q must lie.*0\.9 for 90%"):
        forecast_of(series()).quantile(q)


def test_the_range_of_values():
    y = np.abs(noise(500))
    assert forecast_of(y).lower.min() == 0
    assert forecast_of(y, value_range=None).quantile(0.001).max() < 0
    assert forecast_of(np.r_[y[:99], -0.1, y]).quantile(0.001).max() < 0
    narrow = forecast_of(y, value_range=(0.5, 1))
    assert (narrow.lower.min(), narrow.upper.max()) == (0.5, 1)


@pytest.mark.parametrize("wild", [slice(0, 1), slice(200, 201), slice(200, 210)])
def test_wild_negative_values_do_not_lift_the_floor(wild):
    y = np.abs(noise(500))
    y[wild] = -9999
    assert forecast_of(y).quantile(0.001).min() == 0


INDEXES = [
    pd.date_range("2021-03-25", periods=80, freq="h", tz="Europe/Berlin", name="time"),
    pd.date_range("2021", periods=80, freq="ME", unit="s"),
    pd.bdate_range("2021-01-04", periods=80),
    pd.period_range("2021", periods=80, freq="Q"),
    pd.timedelta_range(0, periods=80, freq="15min"),
    pd.Index(np.arange(1800, 2200, 5)),
]


@pytest.mark.parametrize("index", INDEXES)
def test_the_index_goes_on_through_chunks_updates_and_saving(index, tmp_path):
    y, forecaster = pd.Series(series(n=80), index[np.arange(80)]), model(horizon=6)
    for rows in (slice(0, 60), slice(60, 65), slice(65, 66)):
        forecaster.run(y.iloc[rows])
    for value in y.iloc[66:74]:
        forecaster.update(value)
    forecaster.save(tmp_path / "model")
    for each in (surefoot.load(tmp_path / "model"), pickle.loads(pickle.dumps(forecaster))):
        frame = each.forecast().to_frame()
        assert list(frame) == ["mean", "median", "lower", "upper"]
        pd.testing.assert_index_equal(frame.index, index[74:])


@pytest.mark.filterwarnings("ignore:some bounds")
def test_rows_that_come_one_by_one_show_their_frequency():
    forecaster = model()
    for day in range(1, 5):
        forecaster.run(pd.Series([1.0], pd.to_datetime([f"2021-01-0{day}"])))
    assert forecaster.forecast().index.tolist() == [pd.Timestamp("2021-01-05")]


def test_rows_that_have_only_names_give_steps():
    ahead = forecast_of(pd.Series(series(n=40), [f"row {i}" for i in range(40)]))
    assert ahead.index is None
    assert ahead.to_frame().index.tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("spike", [60.0, 200.0, -40.0])
@pytest.mark.parametrize("seed", range(3))
def test_a_wild_last_value_moves_neither_the_mean_nor_the_bounds(spike, seed):
    y = 20 + np.sin(np.arange(300) / 4) + np.random.default_rng(seed).normal(0, 0.1, 300)
    spiked, blank = (forecast_of(np.r_[y, last]) for last in (spike, np.nan))
    for field in ("mean", "lower", "upper"):
        assert np.abs(getattr(spiked, field) - getattr(blank, field)).max() < 0.3


@pytest.mark.parametrize("freq", ["h", "D", "B", "MS"])
def test_the_index_has_the_frequency(freq):
    stamps = pd.date_range("2024-01-01", periods=100, freq=freq)
    assert forecast_of(pd.Series(noise(100), stamps)).index.freq == freq

"""What the pretrained network has to get right of demand: launches, closures, lumps, few values."""

import numpy as np
import pytest

from .streams import mae, model, noise

pytestmark = pytest.mark.filterwarnings("ignore:some bounds")
seeds = pytest.mark.parametrize("seed", range(3))
WEEK = np.array([1, 0.9, 0.95, 1.1, 1.3, 1.5, 0.7])


def forecast_of(y, horizon, season=7, **options):
    forecaster = model(season=season, horizon=horizon, hidden_layer_sizes=(), **options)
    forecaster.run(y)
    return forecaster.forecast()


def coverage(panel, horizon, season=7, **options):
    aheads = [forecast_of(y[:-horizon], horizon, season, **options) for y in panel]
    lower, upper = np.array([[each.lower, each.upper] for each in aheads]).swapaxes(0, 1)
    return np.mean((lower <= panel[:, -horizon:]) & (panel[:, -horizon:] <= upper))


@pytest.mark.parametrize("days", [20, 90])
def test_a_launch_after_zeros_has_honest_bounds(days):
    sales = np.random.default_rng(0).poisson(30, (20, days + 14))
    assert 0.85 < coverage(np.c_[np.zeros((20, 200)), sales], 14) < 0.99


@pytest.mark.parametrize("days", [100, 1000])
def test_a_dead_item_sells_nothing(days):
    ahead = forecast_of(np.r_[np.random.default_rng(0).poisson(80, 500), np.zeros(days)], 28)
    assert ahead.median.max() == 0
    assert ahead.mean.mean() < (1 if days == 100 else 0.01)


@seeds
@pytest.mark.parametrize("closed", [1, 2, 3])
def test_closed_days_are_no_new_level(closed, seed):
    usual = 300 * WEEK[np.arange(507) % 7]
    y = np.random.default_rng(seed).poisson(usual[:500]) * (np.arange(500) < 500 - closed)
    assert (forecast_of(y, 7).median > 0.7 * usual[500:]).all()


@seeds
@pytest.mark.parametrize("rows", [1, 2])
def test_after_an_event_or_a_shift_the_bounds_span_both_levels(rows, seed):
    usual = 100 + 20 * np.sin(np.arange(24 * 31) * np.pi / 12)
    y = usual[:-24] + 2 * noise(720, seed) + 150 * (np.arange(720) >= 720 - rows)
    ahead = forecast_of(y, 24, 24)
    assert (ahead.lower < usual[-24:]).all()
    assert (ahead.upper > usual[-24:] + 100).all()


def test_a_shift_that_has_lasted_is_followed():
    usual = 100 + 20 * np.sin(np.arange(24 * 31) * np.pi / 12) + 150 * (np.arange(744) > 660)
    assert mae(forecast_of(usual[:-24] + 2 * noise(720), 24, 24).median, usual[-24:]) < 8


def test_a_first_week_shows_the_closed_day():
    ahead = forecast_of([820, 790, 805, 950, 1100, 600, 0], 7)
    assert ahead.median[0] > 500
    assert ahead.median[6] < 300


@seeds
def test_a_yearly_peak_is_believed_the_third_time(seed):
    usual = 200 + 150 * (np.arange(156) % 52 == 48)
    ahead = forecast_of(usual[:140] + 6 * noise(140, seed), 16, 52)
    np.testing.assert_allclose(ahead.median, usual[140:], rtol=0.15)


def test_a_shift_starts_again_after_an_idle_weekend():
    t = np.arange(48 * 50)
    works = (t // 48 % 7 < 5) & (t % 48 >= 14) & (t % 48 < 34)
    y = np.where(works, 60 + 12 * noise(len(t)), 2 + 0.1 * noise(len(t), 1))
    median = forecast_of(y[:-48], 48, 48).median
    assert mae(median, np.where(works, 60, 2)[-48:]) < 3


@pytest.mark.parametrize(("share", "spread"), [(0.05, 0.5), (0.15, 0.9), (0.4, 0.7)])
def test_the_means_of_lumpy_sales_add_up(share, spread):
    rng = np.random.default_rng(0)
    sales = (rng.random((60, 400)) < share) * rng.lognormal(2.5, spread, (60, 400)).round()
    found = np.mean([forecast_of(y, 28).mean for y in sales])
    assert found == pytest.approx(sales.mean(), rel=0.1)


@pytest.mark.parametrize("pack", [1, 12])
@pytest.mark.parametrize("rate", [0.1, 0.4, 2])
def test_bounds_on_counts_are_counts_and_hold(rate, pack):
    sales = pack * np.random.default_rng(0).poisson(rate, (40, 314))
    assert coverage(sales, 14) > 0.9
    assert (forecast_of(sales[0], 14).quantile([0.5, 0.9, 0.99]) % pack == 0).all()


def test_a_return_does_not_lift_the_floor():
    y = np.random.default_rng(0).poisson(0.3, 400) * 9.0
    y[350] = -2
    ahead = forecast_of(y, 14)
    assert (ahead.lower == 0).all()
    assert ahead.quantile(0.0001).min() >= -2


def test_only_a_measurement_heads_through_zero():
    falling = 40.3 - 0.4 * np.arange(120) + 0.2 * noise(120)
    ahead = forecast_of(falling[:100], 20, None)
    assert (ahead.lower < falling[100:]).mean() > 0.8
    assert ahead.median.min() == ahead.mean.min() == 0
    assert forecast_of(np.round(10 * falling[:100]), 20, None).lower.min() == 0


@pytest.mark.parametrize("y", [[7.5], [-40.5], [120, 135], [3.2, 3.9, 3.4], [10.5, 10.5]])
def test_a_few_values_get_wide_finite_bounds(y):
    ahead = forecast_of(y, 6, None)
    assert np.isfinite(ahead.quantile([0.0001, 0.9999])).all()
    assert ahead.upper[-1] - ahead.lower[-1] > 0.1 * abs(y[-1])
    assert ahead.lower[0] < y[-1] < ahead.upper[0]


def test_short_series_that_grow_or_shrink_are_covered():
    rates = np.repeat([0.06, -0.06], 100)[:, None] + 0.04 * noise(200 * 20).reshape(200, 20)
    for half in np.split(100 * np.exp(rates.cumsum(axis=1)), 2):
        assert coverage(half, 6, None) > 0.8


@pytest.mark.parametrize("season", [2, 3, 17, 101, 365, (6, 30), (24, 120), (7, 364)])
def test_any_season_is_forecast_a_thousand_steps(season):
    longest = np.max(season)
    t = np.arange(max(12 * longest, 500) + 1000)
    usual = 20 + sum(noise(cycle, cycle)[t % cycle] for cycle in np.atleast_1d(season))
    y = usual + 0.1 * noise(len(t))
    ahead = forecast_of(y[:-1000], 1000, season)
    assert mae(ahead.median, usual[-1000:]) < 0.12
    assert np.mean((ahead.lower < y[-1000:]) & (y[-1000:] < ahead.upper)) > 0.85


def test_a_negative_value_that_recurs_is_no_return():
    y = np.where(np.arange(24 * 40) % 24 == 2, -50 + noise(24 * 40), 0)
    assert forecast_of(y, 24, 24).median[2] == pytest.approx(-50, abs=3)


def test_a_shift_far_beyond_the_noise_is_within_the_bounds():
    ahead = forecast_of(np.r_[20 + 0.001 * noise(500), 80, 80.001, 80, 79.999], 3, None)
    assert (ahead.upper > 70).all()


def test_inputs_are_not_rounded_to_the_packs_of_the_past():
    x, forecaster = 10 * np.random.default_rng(0).integers(1, 4, 500), model(horizon=2)
    forecaster.run(10 * x, x)
    np.testing.assert_allclose(forecaster.forecast(exog=[14, 26]).median, [140, 260], atol=10)


@pytest.mark.parametrize(("season", "rows"), [(52, 104), (365, 250), (1440, 1000)])
def test_inputs_count_long_before_a_long_season_has_passed(season, rows):
    x, forecaster = noise(rows + 6), model(season=season, horizon=6)
    y = 50 + 8 * x + 0.2 * noise(rows + 6, 1)
    forecaster.run(y[:rows], x[:rows])
    assert mae(forecaster.forecast(exog=x[rows:]).median, y[rows:]) < 1.5

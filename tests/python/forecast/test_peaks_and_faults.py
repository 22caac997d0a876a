"""What is large but real is learned, and what is large and wrong leaves no mark."""

import numpy as np
import pytest

from .streams import mae, model, noise, plant, series

seeds = pytest.mark.parametrize("seed", range(3))


def daily_forecasts(y, start, **options):
    """A forecast of each day from its midnight, and the days' values."""
    forecaster, found = model(season=24, horizon=24, **options), []
    forecaster.run(y[: 24 * start])
    days = y[24 * start :].reshape(-1, 24)
    for day in days:
        found.append(forecaster.forecast())
        forecaster.run(day)
    return found, days


def over_seasonal_naive(y, start):
    """The error a day ahead, and then one step ahead."""
    found, days = daily_forecasts(y, start)
    naive = np.nanmean(np.abs(y[24 * start :] - y[24 * start - 24 : -24]))
    next_step = model(season=24).run(y).prediction[24 * start :].reshape(-1, 24)
    return [
        np.nanmean(np.abs(each - days)) / naive for each in ([f.median for f in found], next_step)
    ]


@seeds
def test_a_nightly_job_is_learned(seed):
    is_job = np.arange(24 * 30) % 24 == 2
    y = 100 + noise(len(is_job), seed) + 50 * is_job
    trace = model(season=24).run(y)
    np.testing.assert_allclose(trace.prediction[96:], (100 + 50 * is_job)[96:], rtol=0.05)
    assert not trace.is_outlier[96:].any()
    ahead = [each.median for each in daily_forecasts(y, 4)[0]]
    np.testing.assert_allclose(np.ravel(ahead), (100 + 50 * is_job)[96:], rtol=0.05)


def test_a_job_that_fails_to_run_is_flagged_and_leaves_no_mark():
    y = 100 + noise(24 * 30) + 50 * (np.arange(24 * 30) % 24 == 2)
    y[24 * 20 + 2] -= 50
    trace = model(season=24).run(y)
    assert np.flatnonzero(trace.is_outlier[96:]).tolist() == [24 * 16 + 2]
    np.testing.assert_allclose(trace.prediction[24 * 20 + 3 :], y[24 * 20 + 3 :], rtol=0.06)


@seeds
def test_decembers_are_learned_as_sales_grow(seed):
    t = np.arange(300)
    y = 500 * 1.004**t * (1 + 0.45 * (t % 12 == 11)) * (1 + 0.015 * noise(300, seed))
    trace = model(season=12).run(y)
    assert not trace.is_outlier[47::12].any()
    assert np.mean(np.abs(trace.prediction / y - 1)[47::12]) < 0.05


@seeds
@pytest.mark.parametrize("kind", ["day shift", "meter that resets"])
def test_edges_that_recur_are_forecast(kind, seed):
    hour = np.arange(24 * 60) % 24
    shape = 50 * ((hour >= 8) & (hour < 17)) if kind == "day shift" else 5 * hour
    assert max(over_seasonal_naive(10 + shape + noise(len(hour), seed), 20)) < 1


@seeds
@pytest.mark.parametrize("lift", [20, 100])
@pytest.mark.parametrize("length", [1, 3])
def test_a_promotion_is_learned_from_three_events(lift, length, seed):
    u = np.zeros(200)
    for start in (60, 110, 170):
        u[start : start + length] = 1
    forecaster = model(horizon=14)
    forecaster.run(100 + lift * u + noise(200, seed), u)
    for step in range(14):
        planned = np.arange(14) == step
        np.testing.assert_allclose(
            forecaster.forecast(exog=planned).median, 100 + lift * planned, atol=0.2 * lift
        )


@seeds
@pytest.mark.parametrize("fault", ["marks", "stuck on 3e38", "kW"])
def test_a_faulty_input_is_got_over(fault, seed):
    y, u = plant(3000, seed, sensor_noise=0.05)
    u = 500 + 100 * u
    dirty, end = u.copy(), 1500
    if fault == "marks":
        dirty[end - 10 : end] = -9999
    elif fault == "kW":
        dirty[end:] /= 1000
    else:
        dirty[end - 500 : end] = 3e38
    after = slice(end + 500, end + 1000)
    errors = [mae(model().run(y, each).prediction[after], y[after]) for each in (dirty, u)]
    assert errors[0] < 1.25 * errors[1]


@pytest.mark.parametrize("value", [-9999, 0])
@pytest.mark.parametrize("max_burst", [1, 8])
@pytest.mark.parametrize("length", [3, 10, 20])
@pytest.mark.parametrize("season", [None, 24])
def test_no_good_reading_is_lost_after_a_run_of_bad_ones(value, max_burst, length, season):
    y = 100 + 20 * np.sin(np.arange(560) * np.pi / 12) + noise(560)
    for end in range(480, 504, 2):
        dirty = y[: end + 24].copy()
        dirty[end - length : end] = value
        forecaster = model(season=season, horizon=24, max_burst=max_burst, hidden_layer_sizes=(4,))
        lost = forecaster.run(dirty).cleaned[end:] != dirty[end:]
        assert lost.sum() <= (2 if max_burst > 1 else 0)
        assert not season or mae(forecaster.forecast().median, y[end + 24 : end + 48]) < 3


@seeds
def test_a_spell_of_noise_leaves_little_mark_a_day_ahead(seed):
    y = series("daily", 24 * 50, seed)
    dirty = y.copy()
    dirty[960:1020] += 50 * noise(60, seed + 10)
    found, days = daily_forecasts(dirty, 45)
    assert mae(np.array([each.median for each in found]), days) < 0.25


@seeds
def test_a_weekly_job_is_learned(seed):
    is_job = np.arange(168 * 8) % 168 == 50
    y = 100 + noise(len(is_job), seed) + 50 * is_job
    trace = model(season=24).run(y)
    np.testing.assert_allclose(
        trace.prediction[168 * 4 :], (100 + 50 * is_job)[168 * 4 :], rtol=0.06
    )
    assert not trace.is_outlier[168 * 4 :].any()


@seeds
@pytest.mark.parametrize("rest", [slice(-48, -24), slice(-32, -24), slice(-72, -48)])
def test_the_season_goes_on_after_a_rest(rest, seed):
    y = series("daily", 24 * 40, seed)
    dirty = y.copy()
    dirty[rest] = y[rest.start]
    forecaster = model(season=24, horizon=24)
    forecaster.run(dirty[:-24])
    assert mae(forecaster.forecast().median, y[-24:]) < 0.6 * mae(y.mean(), y)


@pytest.mark.parametrize("share", [0.05, 0.1, 0.2])
def test_the_means_of_rare_sales_add_up(share):
    sums = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        y = (rng.random(730) < share) * rng.poisson(5, 730)
        forecaster = model(season=7, horizon=28)
        forecaster.run(y[:40])
        young = forecaster.forecast()
        assert np.isfinite(young.upper).all()
        assert (young.lower >= 0).all()
        forecaster.run(y[40:])
        sums.append(forecaster.forecast().mean.sum())
    assert np.mean(sums) == pytest.approx(28 * 5 * share, rel=0.15)


@seeds
def test_values_only_in_working_hours(seed):
    hour = np.arange(24 * 120) % 24
    y = 50 + 20 * np.sin(hour / 2) + 2 * noise(len(hour), seed)
    y[(hour < 8) | (hour > 17)] = np.nan
    found, days = daily_forecasts(y, 60)
    assert np.isfinite([each.upper for each in found]).all()
    opening = model(season=24).run(y).prediction[24 * 60 + 8 :: 24]
    assert mae(opening, days[:, 8]) < 4
    assert max(over_seasonal_naive(y, 60)) < 1


def test_the_first_hour_after_closed_nights_and_sundays():
    t = np.arange(24 * 40)
    y = 50 + 20 * np.sin(t * np.pi / 12) + noise(len(t))
    is_open = (t % 24 >= 8) & (t % 24 <= 17) & (t // 24 % 7 < 6)
    prediction = model(season=24).run(np.where(is_open, y, np.nan)).prediction
    assert mae(prediction[8::24][-14:], y[8::24][-14:]) < 2.5


def test_a_schedule_without_noise_is_forecast():
    y = np.where(np.arange(24 * 21) % 24 == 0, 20.0, 50.0)
    found, days = daily_forecasts(y, 20)
    np.testing.assert_allclose(found[0].median, days[0], atol=1)


def test_a_holiday_among_day_shifts_is_followed_at_once():
    hour = np.arange(24 * 30) % 24
    y = (
        10
        + noise(len(hour))
        + 50 * ((hour >= 8) & (hour < 17) & (np.arange(len(hour)) // 24 != 25))
    )
    assert (np.abs(model(season=24).run(y).prediction - y)[24 * 25 :] > 25).sum() == 1


def test_the_season_outlasts_a_long_outage():
    y = noise(24, 1)[np.arange(3000) % 24] + 0.05 * noise(3000)
    dirty = np.where((np.arange(3000) // 1000) == 1, y[999], y)
    assert mae(model(season=24).run(dirty).prediction[2010:2048], y[2010:2048]) < 0.3


def test_the_season_outlasts_a_spell_of_noise():
    y = noise(24, 1)[np.arange(1500) % 24] + 0.05 * noise(1500)
    dirty = y + 100 * noise(1500, 2) * (np.arange(1500) // 200 == 5)
    assert mae(model(season=24).run(dirty).prediction[1250:1350], y[1250:1350]) < 0.3


def test_a_long_outage_is_forecast_to_go_on():
    y = series("daily", 1100)
    y[1000:] = y[999]
    forecaster = model(season=24, horizon=24)
    forecaster.run(y)
    assert mae(forecaster.forecast().median, y[-1]) < 0.2


def test_wild_first_values_leave_no_mark_a_day_ahead():
    y = series("daily", 24 * 12)
    dirty = np.r_[1e9, -9999, y[2:]]
    found, days = daily_forecasts(dirty, 8)
    assert mae(np.array([each.median for each in found]), days) < 0.25
    assert np.max([each.upper - each.lower for each in found]) < 2


def test_a_short_ramp_goes_on():
    forecaster = model(horizon=5)
    forecaster.run(np.arange(10, 201, 10))
    np.testing.assert_allclose(forecaster.forecast().median, np.arange(210, 251, 10), atol=3)


def test_bounds_follow_the_hour():
    hour = np.arange(24 * 500) % 24
    usual = 5 + 1000 * np.exp(-(((hour - 13) / 4) ** 2))
    y = usual * (1 + 0.15 * noise(len(hour)))
    found, days = daily_forecasts(y, 100, confidence_level=0.8)
    lower, upper = np.array([[each.lower, each.upper] for each in found]).swapaxes(0, 1)
    covered = ((lower <= days) & (days <= upper)).mean(axis=0)[usual[:24] > 200]
    assert covered.min() > 0.68
    assert covered.max() < 0.9

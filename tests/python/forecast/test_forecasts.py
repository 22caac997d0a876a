"""Accuracy against known optima, horizons, intervals and simulation."""

import pickle

import numpy as np
import pytest

from .streams import SEASONS, eventful, mae, model, noise, plant, series


def rolling(forecaster, y, start, u=None):
    """Forecasts from every origin after `start`, as (origins, steps) arrays, and the truth."""
    steps = forecaster.horizon
    forecaster.run(y[:start], None if u is None else u[:start])
    rows = []
    for at in range(start, len(y) - steps):
        ahead = forecaster.forecast(exog=None if u is None else u[at : at + steps])
        rows.append([ahead.median, ahead.lower, ahead.upper, y[at : at + steps]])
        forecaster.update(y[at], None if u is None else u[at])
    return np.transpose(rows, (1, 0, 2))


def test_it_nears_the_best_predictor_of_an_autoregression():
    y = series("resonant", 4000)
    best = 1.5 * y[999:-1] - 0.7 * y[998:-2]
    assert mae(model().run(y).prediction[1000:], y[1000:]) < 1.02 * mae(best, y[1000:])


def test_the_network_learns_what_a_linear_model_cannot():
    y = [0.3]
    for _ in range(2999):
        y.append(3.9 * y[-1] * (1 - y[-1]))
    y = np.array(y)
    network, linear = (
        mae(model(hidden_layer_sizes=sizes).run(y).prediction[2000:], y[2000:])
        for sizes in [(8,), ()]
    )
    assert network < 0.1 * linear


def test_a_season_and_its_week_are_used():
    t = np.arange(6000)
    y = noise(12, 1)[t % 12] + noise(84, 2)[t % 84] + 0.05 * noise(6000)
    prediction = model(season=12, hidden_layer_sizes=()).run(y).prediction
    assert mae(prediction[3000:], y[3000:]) < 0.1 * mae(y[2988:-12], y[3000:])


@pytest.mark.parametrize("kind", SEASONS)
@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_one_step_coverage(kind, level):
    y = series(kind, 4000)
    trace = model(season=SEASONS[kind], confidence_level=level).run(y)
    covered = ((trace.lower <= y) & (y <= trace.upper))[500:].mean()
    assert abs(covered - level) < 0.07 * np.sqrt(level * (1 - level))


def test_each_step_ahead_nears_the_best_predictor_and_covers():
    y = series("resonant", 5000)
    mean, lower, upper, truth = rolling(model(horizon=12), y, 1000)
    past = [y[998:4986], y[999:4987]]
    for _ in range(12):
        past.append(1.5 * past[-1] - 0.7 * past[-2])
    best = np.abs(np.transpose(past[2:]) - truth).mean(axis=0)
    assert (np.abs(mean - truth).mean(axis=0) < 1.06 * best).all()
    assert np.abs(((lower <= truth) & (truth <= upper)).mean(axis=0) - 0.9).max() < 0.05


def test_beyond_a_season_it_beats_seasonal_naive_despite_spikes():
    y = series("daily", 2500)
    dirty = np.where(np.arange(2500) % 37 == 36, 20, y)
    mean, *_ = rolling(model(season=24, horizon=30), dirty, 1500)
    assert mae(mean[:, -1], y[1529:-1]) < 0.9 * mae(y[1481:-49], y[1529:-1])


def test_steps_ahead_use_the_inputs_and_cover():
    y, u = plant(3000, sensor_noise=0.02)
    mean, lower, upper, truth = rolling(model(horizon=10), y, 1000, u)
    assert mae(mean[:, -1], truth[:, -1]) < 0.05 * y.std()
    assert abs(((lower <= truth) & (truth <= upper))[:, -1].mean() - 0.9) < 0.03


def test_a_gap_widens_the_steps_ahead():
    forecaster = model(horizon=5)
    forecaster.run(series("walk"))
    before = forecaster.forecast()
    forecaster.run(np.full(100, np.nan))
    after = forecaster.forecast()
    assert (after.upper - after.lower > 2 * (before.upper - before.lower)).all()


@pytest.mark.parametrize("horizon", [1, 3])
def test_where_the_one_step_model_is_far_ahead_it_gives_the_forecast(horizon):
    y, u = plant(300)
    forecaster = model(horizon=horizon)
    forecaster.run(y[:-1], u[:-1])
    median = forecaster.forecast(exog=u[-1:]).median[0]
    assert median == pytest.approx(forecaster.update(y[-1], u[-1]).prediction, abs=1e-3)


def test_fewer_steps_are_the_start_of_the_whole_forecast():
    forecaster = model(horizon=8)
    forecaster.run(series())
    np.testing.assert_array_equal(forecaster.forecast(3).upper, forecaster.forecast().upper[:3])


def test_the_horizon_does_not_change_one_step_predictions():
    y, u = eventful()
    short, long = (model(season=12, horizon=steps).run(y, u) for steps in (1, 20))
    np.testing.assert_array_equal(short.upper, long.upper)


def test_too_few_rows_give_a_step_infinite_bounds_and_say_how_many_it_takes():
    forecaster = model(confidence_level=0.99, horizon=2, value_range=None)
    with pytest.warns(UserWarning, match="at least 99 rows"):
        trace = forecaster.run(series(n=10))
    assert np.isinf(trace.upper[1:]).all()
    assert np.isfinite(forecaster.forecast().upper).all()


def test_before_any_row_the_forecast_is_unknown():
    assert np.isnan(model(horizon=3).forecast().mean).tolist() == [True] * 3


@pytest.mark.parametrize("value", [7, -0.25])
def test_a_constant_series_goes_on(value):
    forecaster = model(horizon=3)
    forecaster.run(np.full(200, value))
    ahead = forecaster.forecast()
    np.testing.assert_allclose([ahead.mean, ahead.lower, ahead.upper], value, rtol=1e-4)


def test_inputs_far_outside_the_data_widen_the_intervals():
    y, u = plant()
    forecaster = model(horizon=3)
    forecaster.run(y, u)
    usual, far = (forecaster.forecast(exog=np.full(3, value)) for value in (0, 30 * np.ptp(u)))
    assert (far.upper - far.lower > 1.5 * (usual.upper - usual.lower)).all()


def test_an_infinite_threshold_cleans_nothing():
    y = series()
    y[1000] = 1e3
    trace = model(outlier_threshold=np.inf).run(y)
    assert not trace.is_outlier.any()
    np.testing.assert_array_equal(trace.cleaned, y)


def test_simulation_from_its_own_past_and_from_a_history():
    y, u = plant(4000)
    forecaster = model()
    forecaster.run(y[:2000], u[:2000])
    before = pickle.dumps(forecaster)
    onward = forecaster.simulate(u[2000:])
    elsewhere = forecaster.simulate(u[3020:], history=(y[3000:3020], u[3000:3020]))
    assert mae(onward, y[2000:]) < 0.03 * y.std()
    assert mae(elsewhere[:5], y[3020:3025]) < 0.03 * y.std()
    assert mae(elsewhere, y[3020:]) < 0.03 * y.std()
    assert pickle.dumps(forecaster) == before


def test_simulation_of_a_plant_that_rests_between_set_points():
    from scipy.signal import lfilter

    u = np.repeat(np.random.default_rng(0).uniform(-1, 1, 40), 200) + 0.002 * noise(8000, 1)
    y = lfilter([0, 0, 0.1], [1, -0.9], u) + 0.002 * noise(8000, 2)
    forecaster = model()
    forecaster.run(y[:6000], u[:6000])
    assert mae(forecaster.simulate(u[6000:]), y[6000:]) < 0.15 * y.std()


def test_simulation_without_inputs_goes_on_with_the_season():
    y = series("daily", 2100)
    forecaster = model(season=24)
    forecaster.run(y[:2000])
    assert mae(forecaster.simulate(100), y[2000:]) < 0.25
    assert mae(forecaster.simulate(48, history=(y[:250], None)), y[250:298]) < 0.25
    assert np.abs(forecaster.simulate(50_000) - 10).max() < 10

"""What plants do to KalmanMLPRegressor: idle hours, outages, changed units and local changes."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from .surface import NOISE, data, error_of, model, rms


def machine(n, seed, rows_an_hour=1):
    """It runs for 8 hours of 24."""
    rng = np.random.default_rng(seed)
    on = np.arange(n) // rows_an_hour % 24 // 8 == 1
    X = np.where(on[:, None], 5 + rng.normal(size=(n, 3)), 0.001 * rng.normal(size=(n, 3)))
    return X, X @ [2, 1, 1] + on * np.sin(X[:, 0]) + NOISE * rng.normal(size=n)


@pytest.mark.parametrize("rows_an_hour", [1, 6])
def test_a_machine_that_is_mostly_off_is_learned_in_a_stream(seed, rows_an_hour):
    X, y = machine(3000, seed, rows_an_hour)
    fitted = model(seed)
    trace = fitted.run(X, y)
    assert rms((trace.prediction - y)[2000:]) < 2 * NOISE
    assert trace.is_outlier[2000:].mean() < 0.01
    assert rms(fitted.predict(X) - y) < 2 * NOISE


def test_a_machine_that_is_mostly_off_is_learned_from_a_table(seed):
    (X, y), (X_new, y_new) = machine(1500, seed), machine(1500, seed + 9)
    fitted = model(seed, max_epochs=8).fit(X, y)
    assert rms(fitted.predict(X_new) - y_new) < 2 * NOISE
    lower, upper = fitted.predict_interval(X_new).T
    assert 0.8 < ((lower <= y_new) & (y_new <= upper))[y_new > 5].mean() < 0.97
    assert fitted.row_weights_[y > 5].mean() > 0.9


def test_a_specialist_resumes_to_the_bit(seed):
    X, y = machine(900, seed)
    whole, first = model(seed).run(X, y), model(seed).partial_fit(X[:612], y[:612])
    rest = pickle.loads(pickle.dumps(first)).run(X[612:], y[612:])
    assert rms(rest.prediction - y[612:]) < 5 * NOISE
    assert_array_equal(rest.upper, whole.upper[612:])


def test_an_input_that_changes_from_watts_to_kilowatts(seed):
    X, y = data(8000, seed)
    X[1500:, 0] /= 1000
    errors = model(seed).run(X, y).prediction - y
    assert rms(errors[3000:3500]) < 1.3 * NOISE
    assert rms(errors[6000:]) < 1.08 * NOISE


@pytest.mark.parametrize("length", [140, 220, 254, 400])
def test_an_outage_of_the_target_leaves_no_harm(seed, length):
    X, y = data(3500 + length, seed)
    y[1000 : 1000 + length] = 65535
    assert rms((model(seed).run(X, y).prediction - y)[-500:]) < 1.3 * NOISE


@pytest.mark.parametrize(("share", "rows"), [(0.16, 1000), (0.05, 3000)])
def test_a_change_in_one_corner_is_learned(seed, share, rows):
    X, y = data(2000 + rows, seed)
    y[2000:] += 30 * NOISE * (X[2000:, 0] > 1.5 - 3 * share)
    X_new, y_new = data(5000, seed + 9)
    inside = X_new[:, 0] > 1.5 - 3 * share
    errors = abs(model(seed).partial_fit(X, y).predict(X_new) - y_new - 30 * NOISE * inside)
    assert (errors[inside] < 5 * NOISE).mean() > 0.8
    assert (errors[~inside] < 5 * NOISE).mean() > 0.98


@pytest.mark.parametrize("jump", [100 * NOISE, 2000 * NOISE])
def test_a_rare_regime_in_a_table_is_learned(seed, jump):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6000, 4))
    rare = X[:, 3] > 1.9
    y = np.sin(X[:, 0]) + X[:, 1] / 2 + jump * rare + NOISE * rng.normal(size=6000)
    errors = (model(seed, max_epochs=20).fit(X[:2000], y[:2000]).predict(X) - y)[2000:]
    assert abs(errors[rare[2000:]]).mean() < 0.2 * jump
    assert rms(errors[X[2000:, 3] < 1.7]) < 2 * NOISE


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_rows_of_garbage_and_wild_targets_are_no_regime(seed, learn):
    (X, y), rng = data(2000, seed), np.random.default_rng(seed + 9)
    garbage, wild = rng.random(2000) < 0.15, rng.random(2000) < 0.2
    for table in (
        (np.where(garbage[:, None], 65535, X), np.where(garbage, 65535, y)),
        (X, y + wild * rng.uniform(-50, 50, 2000)),
    ):
        assert error_of(getattr(model(seed, max_epochs=5), learn)(*table)) < 1.3 * NOISE


def test_a_narrow_peak_without_noise_is_learned_in_a_stream(seed):
    X = np.random.default_rng(seed).uniform(-2, 2, (4000, 2))
    y = np.exp(-2 * (X**2).sum(axis=1))
    assert rms((model(seed).run(X, y).prediction - y)[3000:]) < 0.1 * y.std()


def test_short_bursts_that_recur_stay_outliers(seed):
    X, y = data(5000, seed)
    burst = (np.arange(5000) % 100 < 10) & (np.arange(5000) >= 1000)
    trace = model(seed).run(X, np.where(burst, 65535, y))
    assert trace.is_outlier[burst].all()
    assert rms((trace.prediction - y)[1000:]) < 1.3 * NOISE


def test_a_regime_with_one_target_value_has_finite_scores(seed):
    X, y = data(3000, seed)
    y[X[:, 0] > 1.2] = 50
    trace = model(seed).run(X, y)
    assert np.isfinite(trace.outlier_score[20:]).all()
    assert (abs(trace.prediction - y)[2000:] < 5 * NOISE).mean() > 0.97


def test_outliers_that_a_gate_could_learn_by_heart_are_no_regime(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1300, 20))
    y = X[:, 0] + NOISE * rng.normal(size=1300)
    wild = np.arange(300) % 10 == 0
    fitted = model(seed, hidden_layer_sizes=()).fit(X[:300], y[:300] + 50 * wild)
    assert fitted.row_weights_[wild].max() < 0.1
    assert rms(fitted.predict(X[300:]) - y[300:]) < 1.3 * NOISE

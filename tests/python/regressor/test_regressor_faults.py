"""Data that breaks robust online learners, and what KalmanMLPRegressor must make of it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from .surface import NOISE, data, error_of, many_seeds, model, rms, truth


@pytest.fixture(scope="module")
def clean_error(seed):
    return error_of(model(seed).fit(*data(1200, seed)))


def test_clean_fit_is_near_the_noise(seed, clean_error):
    assert clean_error < 1.15 * NOISE


@pytest.mark.parametrize("low", [-20, 10])
def test_30_percent_gross_outliers(seed, clean_error, low):
    X, y = data(1200, seed)
    rng = np.random.default_rng(seed + 10)
    shift = (rng.random(1200) < 0.3) * rng.uniform(low, 20, 1200)
    fitted = model(seed).fit(X, y + shift)
    assert error_of(fitted) < 1.3 * clean_error
    assert fitted.row_weights_[abs(shift) > 2].max() < 0.1
    assert fitted.row_weights_[shift == 0].mean() > 0.9
    assert np.diff(fitted.predict_interval(X)).mean() < 6 * NOISE


@many_seeds
def test_30_percent_gross_outliers_in_a_stream(seed):
    X, y = data(4000, seed)
    rng = np.random.default_rng(seed + 10)
    shift = (rng.random(4000) < 0.3) * rng.uniform(-20, 20, 4000)
    dirty = model(seed)
    trace = dirty.run(X, y + shift)
    assert error_of(dirty) < 1.3 * error_of(model(seed).partial_fit(X, y))
    # Until the model is good, these outliers are the noise's tail. That can take 2,000 rows.
    assert trace.is_outlier[1000:][abs(shift[1000:]) > 3].mean() > 0.9
    assert trace.is_outlier[2000:][abs(shift[2000:]) > 3].mean() > 0.99
    assert trace.is_outlier[1000:][shift[1000:] == 0].mean() < 0.005


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_wild_rows_of_x(seed, learn):
    X, y = data(2000, seed)
    clean = error_of(getattr(model(seed), learn)(X, y))
    X[::20] += 1e4 * np.random.default_rng(seed + 10).normal(size=(100, 3))
    assert error_of(getattr(model(seed), learn)(X, y)) < 1.2 * clean


def test_a_skewed_input_keeps_its_tail(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(sigma=1.3, size=(2000, 1))
    y = 2 * X[:, 0] + NOISE * rng.normal(size=2000)
    assert model(seed).fit(X, y).predict([[50.0]])[0] == pytest.approx(100, rel=0.05)


def test_misfit_is_not_taken_for_outliers():
    robust, plain = (
        np.mean([error_of(model(dof=dof).fit(*data(1000, seed, 0)), 0) for seed in range(2)])
        for dof in (4, np.inf)
    )
    assert robust < 1.5 * plain


@pytest.mark.parametrize(
    "change", [lambda y: -y, lambda y: y + 20 * y.std(), lambda y: 1e3 * y, lambda y: 1e9 + y]
)
@pytest.mark.parametrize("start", ["fit", "partial_fit"])
def test_a_lasting_change_is_flagged_then_tracked(seed, change, start):
    fitted = getattr(model(seed), start)(*data(3000, seed))
    X, y = data(600, seed=seed + 110)
    trace = fitted.run(X, change(y))
    # A change of sign hardly moves a target near 0, so only the rows that it moves can be flagged.
    assert trace.is_outlier[:12][abs(change(y) - y)[:12] > 15 * NOISE].all()
    assert trace.is_outlier[300:].mean() < 0.02
    assert rms((trace.prediction - change(y))[300:]) / change(y).std() < 1.6 * NOISE / y.std()


def test_a_passing_burst_costs_nothing(seed):
    X, y = data(3600, seed)
    calm = model(seed).run(X, y)
    y[3000:3040] += 30
    assert rms((model(seed).run(X, y).prediction - y)[3060:]) < 1.1 * rms(
        (calm.prediction - y)[3060:]
    )


def test_intervals_follow_a_jump_in_the_noise(seed):
    fitted = model(seed).partial_fit(*data(3000, seed, noise=0.01))
    X, y = data(2000, seed=seed + 110, noise=1)
    trace = fitted.run(X, y)
    assert 0.86 < np.mean(((trace.lower <= y) & (y <= trace.upper))[500:]) < 0.94
    assert rms((trace.prediction - truth(X))[500:]) < 0.35


@pytest.mark.parametrize("noise", [NOISE, 0])
def test_a_million_steps_on_one_input_erase_nothing(noise):
    fitted = model(hidden_layer_sizes=(12,)).partial_fit(*data(3000))
    before = error_of(fitted)
    X = np.full((1_000_000, 3), 0.5)
    fitted.partial_fit(X, truth(X) + noise * np.random.default_rng(0).normal(size=len(X)))
    assert error_of(fitted) < 1.1 * before
    X, y = data(200, seed=2)
    trace = fitted.run(X, y)
    assert rms(trace.prediction - y) < 1.3 * before
    assert trace.is_outlier.sum() <= 2


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_a_column_that_wakes_late_is_learned(seed, unit):
    X, y = data(3000, seed)
    late = np.random.default_rng(seed + 10).normal(size=3000) * (np.arange(3000) >= 1000)
    errors = model(seed).run(np.c_[X, unit * late], y + late).prediction - y - late
    assert abs(errors[1000:1100]).max() < 3
    assert rms(errors[2000:]) < 1.4 * NOISE


def test_a_target_that_wakes_late_is_learned(seed):
    X, y = data(3000, seed)
    y[:1000] = 7
    trace = model(seed).run(X, y)
    assert_array_equal(trace.prediction[1:1000], 7)
    assert rms((trace.prediction - y)[2000:]) < 1.4 * NOISE


def test_inputs_that_leave_their_range_for_good(seed):
    X, y = data(4000, seed)
    X[2000:] = 50 * X[2000:] + 1000
    assert rms((model(seed).run(X, y).prediction - y)[3000:]) < 1.4 * NOISE


def test_a_clock_among_the_inputs(seed):
    X, y = data(20_000, seed)
    errors = model(seed).run(np.c_[X, np.arange(20_000)], y).prediction - y
    assert rms(errors[10_000:]) < 1.4 * NOISE


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
@pytest.mark.parametrize("share", [0.05, 0.2])
def test_a_mostly_zero_target_is_unbiased(seed, learn, share):
    X, _ = data(4000, seed)
    rng = np.random.default_rng(seed + 10)
    y = (rng.random(4000) < share * (1 + X[:, 0] / 1.5)) * rng.exponential(size=4000)
    assert abs(getattr(model(seed), learn)(X, y).predict(X).mean() - y.mean()) < 0.1 * y.std()


def test_rows_sorted_by_target(seed, clean_error):
    X, y = data(1200, seed)
    assert error_of(model(seed).fit(X[y.argsort()], np.sort(y))) < 1.05 * clean_error


def test_nan_targets_are_skipped(seed):
    X, y = data(1500, seed)
    holes = np.where(np.arange(1500) % 3 == 0, np.nan, y)
    gapped, seen = model(seed), ~np.isnan(holes)
    trace = gapped.run(X, holes)
    assert_allclose(
        gapped.predict(X), model(seed).partial_fit(X[seen], y[seen]).predict(X), atol=1e-9
    )
    assert_array_equal(trace.cleaned[~seen], trace.prediction[~seen])
    assert not trace.is_outlier[~seen].any()

    half = model(seed).partial_fit(X, np.c_[y, np.full(1500, np.nan)])
    assert rms(half.predict(X)[:, 0] - y) < 1.3 * NOISE


def test_degenerate_tables(seed):
    X, y = data(300, seed)
    padded = np.c_[X, X[:, 0], np.full(300, 0.3)]
    assert rms(model(seed).fit(padded, y).predict(padded) - y) < 1.5 * NOISE
    assert_array_equal(model(seed).fit(X, np.full(300, 2.5)).predict_interval(X), 2.5)
    wide = np.random.default_rng(seed).normal(size=(12, 30))
    assert model(seed).fit(wide, wide[:, 0]).score(wide, wide[:, 0]) > 0.5
    assert model(seed).fit([[1.0]], [3.0]).predict([[2.0]]) == 3


def test_a_target_that_sticks_and_recovers(seed):
    X, y = data(5000, seed)
    y[2000:3000] = y[1999]
    trace = model(seed).run(X, y)
    assert np.isfinite([trace.lower[20:], trace.outlier_score[20:]]).all()
    assert rms((trace.prediction - y)[3500:]) < 1.4 * NOISE


def test_steady_drift_raises_the_process_noise(seed):
    X, y = data(6000, seed)
    y += X[:, 0] * np.cos(np.arange(6000) / 150)
    tuned, fixed = (
        rms((model(seed, process_noise=q).run(X, y).prediction - y)[2000:]) for q in ("auto", 3e-7)
    )
    assert tuned < 0.85 * fixed


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_outliers_in_several_outputs_of_one_row(seed, learn):
    rng = np.random.default_rng(seed + 20)
    X = rng.normal(size=(2000, 3))
    Y = np.sin(X @ (0.6 * rng.normal(size=(3, 3)))) + NOISE * rng.normal(size=(2000, 3))
    dirty = Y + (rng.random(Y.shape) < 0.3) * rng.uniform(-20, 20, Y.shape)
    clean, robust = (
        rms(
            getattr(model(seed, max_epochs=8), learn)(X[:1500], t[:1500]).predict(X[1500:])
            - Y[1500:]
        )
        for t in (Y, dirty)
    )
    assert robust < 1.3 * clean


@pytest.mark.parametrize(
    "start",
    [
        np.r_[1e-6, np.zeros(100), np.random.default_rng(1).normal(size=1899)],
        np.sin(np.arange(2000) / 100) ** 3,
    ],
    ids=["false start", "smooth start"],
)
@many_seeds
def test_a_column_that_wakes_with_tiny_values(seed, start):
    X, y = data(3000, seed)
    late = np.r_[np.zeros(1000), start]
    errors = model(seed).run(np.c_[X, late], y + late).prediction - y - late
    assert abs(errors[1000:]).max() < 5
    assert rms(errors[2200:]) < 1.5 * NOISE


def test_a_narrow_peak_is_not_taken_for_outliers(seed):
    X = np.random.default_rng(seed).uniform(-2, 2, (2500, 2))
    y = np.exp(-2 * (X**2).sum(axis=1))
    robust, plain = (
        rms(
            model(seed, dof=dof, max_epochs=20).fit(X[:1500], y[:1500]).predict(X[1500:]) - y[1500:]
        )
        for dof in (4, np.inf)
    )
    assert robust < 1.5 * plain
    assert robust < 0.02 * y.std()


def test_a_column_whose_first_values_are_all_tiny_is_scaled_again(seed):
    X, y = data(1500, seed)
    late = np.random.default_rng(seed + 10).normal(size=1500) * np.repeat(
        [0, 1e-6, 1], [1000, 140, 360]
    )
    assert rms((model(seed).run(np.c_[X, late], y + late).prediction - y - late)[1140:]) < 3 * NOISE

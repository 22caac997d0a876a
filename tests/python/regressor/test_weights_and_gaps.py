"""KalmanMLPRegressor's sample_weight, missing_values and coefficients."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from .surface import NOISE, data, error_of, model, rms

both_ways = pytest.mark.parametrize("learn", ["fit", "partial_fit"])


def linear(n=1500):
    rng = np.random.default_rng(0)
    X = rng.normal([1000, 0], [50, 0.01], (n, 2))
    return X, 7 + X @ [0.02, -300] + NOISE * rng.normal(size=n)


@both_ways
def test_coefficients_are_in_the_units_of_the_data(learn):
    X, y = linear()
    X = np.c_[X, np.full(len(y), 3.0)]
    fitted = getattr(model(hidden_layer_sizes=()), learn)(X, y + 50 * (np.arange(len(y)) % 20 == 9))
    assert_allclose(fitted.coef_, [0.02, -300, 0], rtol=0.02)
    assert isinstance(fitted.intercept_, float)
    assert_allclose(X @ fitted.coef_ + fitted.intercept_, fitted.predict(X))
    two = getattr(model(hidden_layer_sizes=()), learn)(X, np.c_[y, -y])
    assert_allclose(X @ two.coef_.T + two.intercept_, two.predict(X))


def test_only_a_fitted_linear_model_has_coefficients():
    for other in (model(hidden_layer_sizes=()), model().partial_fit(*data(20))):
        with pytest.raises(AttributeError, match=r"hidden_layer_sizes=\(\)"):
            _ = other.coef_


@both_ways
def test_weights_give_weighted_least_squares(learn):
    X, y = linear(3000)
    heavy = np.arange(3000) % 2 == 0
    y, weights = y + heavy * X[:, 1] * 100, np.where(heavy, 9.0, 1.0)
    fitted = getattr(model(hidden_layer_sizes=(), dof=np.inf), learn)(X, y, weights)
    design = np.c_[X, np.ones(3000)] * np.sqrt(weights)[:, None]
    assert_allclose(fitted.coef_, np.linalg.lstsq(design, y * np.sqrt(weights))[0][:2], rtol=0.02)


@both_ways
def test_only_ratios_of_weights_count_and_zero_drops_a_row(learn):
    X, y = data(400)
    kept = np.arange(400) % 4 > 0
    weighted = getattr(model(max_epochs=3), learn)(X, np.where(kept, y, 99), 1024.0 * kept)
    plain = getattr(model(max_epochs=3), learn)(X[kept], y[kept])
    assert_array_equal(weighted.predict_interval(X), plain.predict_interval(X))
    if learn == "fit":
        assert_array_equal(weighted.row_weights_[kept], plain.row_weights_)
        assert not weighted.row_weights_[~kept].any()


@both_ways
@pytest.mark.parametrize("weights", [[1, -1], [1, np.nan], [1, np.inf], [1, 1, 1]])
def test_bad_weights_change_nothing(learn, weights):
    fitted = model().partial_fit(*data(20))
    before = pickle.dumps(fitted)
    with pytest.raises(ValueError, match="sample_weight"):
        getattr(fitted, learn)(*data(2), weights)
    assert pickle.dumps(fitted) == before


def with_holes(n, mark):
    (X, y), rng = data(n), np.random.default_rng(1)
    X[:5, 1] = mark
    return (np.where(rng.random(part.shape) < 0.05, mark, part) for part in (X, y))


@both_ways
def test_marked_cells_cost_little_whatever_the_mark(learn):
    fits = [
        getattr(model(missing_values=mark, max_epochs=6), learn)(
            *(part.astype("f4") for part in with_holes(2500, mark))
        )
        for mark in (np.nan, -999.9, np.inf)
    ]
    assert error_of(fits[0]) < 1.3 * NOISE
    assert error_of(fits[0]) == error_of(fits[1]) == error_of(fits[2])


def test_an_absent_input_is_held_in_a_stream_and_central_elsewhere():
    X, y = linear()
    fitted = model(hidden_layer_sizes=(), missing_values=-1).partial_fit(X, y)
    mean, std = fitted.predict([[-1, 0], [1000, 0]], return_std=True)
    assert mean[0] == pytest.approx(mean[1], abs=0.2)
    assert std == pytest.approx([1, NOISE], rel=0.2)
    seen, held = fitted.update([1100, 0], np.nan), fitted.update([-1, 0], -1)
    assert held.prediction == seen.prediction == held.cleaned
    assert held.upper - held.lower > 5 * (seen.upper - seen.lower)


def test_an_input_that_drops_out_leaves_no_harm():
    X, y = data(2600)
    X[2000:2200, 0] = np.nan
    trace = model(missing_values=np.nan).run(X, y)
    assert trace.is_outlier[2000:].mean() < 0.02
    assert rms((trace.prediction - y)[2200:]) < 1.3 * NOISE


def test_gaps_and_weights_resume_to_the_bit():
    (X, y), weights = with_holes(400, np.nan), np.random.default_rng(2).random(400)
    whole, parts = (
        model(missing_values=np.nan).partial_fit(X, y, weights),
        model(missing_values=np.nan),
    )
    for rows in np.split(np.arange(400), 50):
        parts = pickle.loads(pickle.dumps(parts.partial_fit(X[rows], y[rows], weights[rows])))
    assert_array_equal(parts.predict_interval(X), whole.predict_interval(X))


@both_ways
def test_a_column_or_an_output_may_be_absent_throughout(learn):
    X, y = data(1000)
    X, Y = np.c_[X, np.full(1000, np.nan)], np.c_[y, np.full(1000, np.nan)]
    fitted = getattr(model(missing_values=np.nan, max_epochs=5), learn)(X, Y)
    assert rms(fitted.predict(X)[:, 0] - y) < 1.4 * NOISE


def test_what_is_not_listed_is_still_refused():
    with pytest.raises(ValueError, match="X contains NaN at row 0"):
        model(missing_values=-1).fit([[np.nan], [1]], [1, 2])
    with pytest.raises(ValueError, match="nothing to learn"):
        model(missing_values=-1).fit([[0], [1]], [-1, -1])


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_gaps_in_training_do_not_narrow_the_bounds_of_a_row_without_inputs(learn):
    X, _ = data(2000)
    y = X @ [1, 2, 0] + 0.01 * np.random.default_rng(1).normal(size=2000)
    X[1::10, 0] = X[2::10, 1] = np.nan
    fitted = getattr(model(hidden_layer_sizes=(), missing_values=np.nan), learn)(X, y)
    _, std = fitted.predict(np.full((1, 3), np.nan), return_std=True)
    assert std[0] > 0.5 * y.std()


def test_a_stuck_logger_with_an_empty_cell_does_not_narrow_the_intervals():
    X, y = data(3000)
    fitted = model(missing_values=np.nan).partial_fit(X[:2000], y[:2000])
    fitted.partial_fit(np.tile([*X[1999, :2], np.nan], (3000, 1)), np.full(3000, y[1999]))
    lower, upper = fitted.predict_interval(X[2000:]).T
    assert ((lower <= y[2000:]) & (y[2000:] <= upper)).mean() > 0.75


def test_rows_of_next_to_no_weight_are_no_lasting_change():
    X, y = data(2000)
    is_light = np.arange(2000) >= 1500
    fitted = model().partial_fit(X, y + 20 * is_light, np.where(is_light, 1e-9, 1))
    assert rms(fitted.predict(X) - y) < 2 * NOISE


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_rows_of_two_kinds_have_no_coefficients(learn):
    rng = np.random.default_rng(0)
    is_on = np.arange(2400) % 24 < 8
    X = np.where(is_on[:, None], rng.normal(5, 1, (2400, 2)), rng.normal(0, 0.001, (2400, 2)))
    y = np.where(is_on, X @ [1, 2] + rng.normal(0, 0.1, 2400), rng.normal(0, 0.001, 2400))
    fitted = getattr(model(hidden_layer_sizes=()), learn)(X, y)
    with pytest.raises(AttributeError, match="two kinds"):
        _ = fitted.coef_

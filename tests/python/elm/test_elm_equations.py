"""The compiled ELM against plain NumPy, on the hidden output that it reports."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import lars_path

from cores import core_elm
from reference import elm as reference
from reference.elm_tables import table

X, y = table(150)
X_new, _ = table(37, seed=1)
Y = np.column_stack([y, 100 * X[:, 0] ** 2 + 10 * table(150, seed=2)[1]])


def fitted(neurons=30, X=X, y=y, weights=None, **arguments):
    model = core_elm(neurons, random_state=0, **arguments)
    model.fit(X, y, weights)
    return model


# Sizes around the edges of the kernels' tiles, panels and blocks.
@pytest.mark.parametrize(("rows", "neurons"), [(3, 1), (5, 11), (129, 13), (300, 67), (2500, 150)])
def test_weighted_ridge(rows, neurons):
    X, y = table(rows)
    Y, weights = np.column_stack([y, X[:, 0]]), np.random.default_rng(0).uniform(0.1, 3, rows)
    model = fitted(neurons, X, Y, weights, ridge=0.1, adapt=False, interval=None)
    expected = reference.Ridge(model.hidden(X), Y, 0.1, weights).predict(model.hidden(X_new))
    assert_allclose(model.predict(X_new), expected, atol=1e-9)
    assert_allclose(model.predict(X_new[:1]), expected[:1], atol=1e-9)


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-9), ("float32", 1e-3)])
def test_rows_beyond_the_sample_are_summed(dtype, tolerance):
    X, y = table(30_000)
    weights = np.arange(len(y)) % 7
    model = fitted(20, X, y, weights, ridge=1.0, adapt=False, interval=None, dtype=dtype)
    expected = reference.Ridge(model.hidden(X), y, 1.0, weights).predict(model.hidden(X_new))
    assert_allclose(model.predict(X_new)[:, 0], expected, atol=tolerance)


@pytest.mark.parametrize("neurons", [10, 70, 200])
def test_the_ridge_minimises_the_leave_one_out_error(neurons):
    model = fitted(neurons)
    H, spacing = model.hidden(X), 1e14 ** (1 / 31)
    errors = {k: reference.press(H, y, model.ridge * spacing**k) for k in range(-4, 5)}
    assert errors[0] <= min(errors.values()) * (1 + 1e-5) < errors[4]


def test_constant_is_the_error_of_refits_without_each_row():
    model = fitted(interval="constant")
    errors = reference.errors_by_refitting(model.hidden(X), y, model.ridge)
    assert_allclose(model.predict_std(X_new), np.sqrt(np.mean(errors**2)), rtol=1e-8)
    width = np.diff(model.predict_interval(X_new, 0.95))
    assert_allclose(width[..., 0], 2 * 1.959963985 * model.predict_std(X_new))


def test_bayesian_is_the_fixed_point_of_the_evidence():
    model = fitted(interval="bayesian")
    ridge, noise = reference.evidence_updates(model.hidden(X), y, 1.0)
    leverage = reference.Ridge(model.hidden(X), y, ridge).leverage(model.hidden(X_new))
    assert model.ridge == pytest.approx(ridge, rel=1e-3)
    assert_allclose(model.predict_std(X_new)[:, 0], np.sqrt(noise * (1 + leverage)), rtol=1e-3)


# From 128 neurons the leverage is in single precision, unless the ridge is too small for that.
@pytest.mark.parametrize(("neurons", "ridge"), [(53, 1e-2), (129, 1e-2), (211, 1e-4), (211, 1e-7)])
@pytest.mark.parametrize("weight", [1e-18, 1, 1e18])
def test_a_new_rows_leverage(neurons, ridge, weight):
    weights = np.full(len(y), weight)
    model = fitted(neurons, weights=weights, ridge=ridge * weight, interval="bayesian", adapt=False)
    leverage = reference.Ridge(model.hidden(X), y, ridge).leverage(model.hidden(X_new))
    noise = model.predict_std(X_new)[:, 0] / np.sqrt(1 + leverage)
    assert_allclose(noise, noise.mean(), rtol=2e-5)
    assert_allclose(model.predict_std(X_new[:1]), model.predict_std(X_new)[:1], rtol=2e-5)


def test_leave_one_out_holds_where_rows_nearly_fit_themselves():
    X, y = table(60, inputs=10)
    model = fitted(200, X, y, ridge=1e-4, interval="constant", adapt=False)
    errors = reference.errors_by_refitting(model.hidden(X), y, 1e-4)
    assert_allclose(model.predict_std(X[:1]), np.sqrt(np.mean(errors**2)), rtol=1e-5)


def test_conformal_on_few_rows_is_a_quantile_of_studentised_errors():
    model = fitted(X=X[:39], y=y[:39], ridge=0.1)
    H = model.hidden(X[:39])
    fit = reference.Ridge(H, y[:39], 0.1)
    scores = np.abs(reference.errors_by_refitting(H, y[:39], 0.1)) * np.sqrt(1 - fit.leverage(H))
    half = np.sort(scores)[35] * np.sqrt(1 + fit.leverage(model.hidden(X_new / 2)))  # ⌈40 · 0.9⌉
    assert_allclose(np.diff(model.predict_interval(X_new / 2))[:, 0, 0], 2 * half, rtol=1e-8)


@pytest.mark.parametrize("penalty", [0.01, 1.0])
@pytest.mark.parametrize("solver", ["ridge", "pruned"])
def test_confidence_weighted_matches_cvxpy(penalty, solver):
    model = fitted(interval="confidence_weighted", cw_penalty=penalty, solver=solver)
    residuals = y - model.predict(X)[:, 0]
    half_width = reference.confidence_weighted(model.hidden(X), residuals, penalty)
    widths = np.diff(model.predict_interval(X_new))[:, 0, 0]
    assert_allclose(widths, 2 * half_width(model.hidden(X_new)), rtol=1e-3)
    assert np.all(np.abs(residuals) <= np.diff(model.predict_interval(X))[:, 0, 0] / 2 + 1e-12)
    assert_array_equal(model.predict_interval(X_new, 0.5), model.predict_interval(X_new, 0.99))


def test_the_reference_ranks_one_output_as_lars_does():
    H = fitted(12).hidden(X)
    unit = (H - H.mean(0)) / H.std(0)
    # Once a coefficient crosses zero, scikit-learn leaves the plain LARS path.
    assert reference.lars_order(H, y[:, None])[:4] == lars_path(unit, y - y.mean())[1][:4]


@pytest.mark.parametrize("targets", [y[:, None], Y])
def test_pruning_is_op_elm(targets):
    H = fitted(40, y=targets, ridge=1e-6).hidden(X)
    kept = reference.op_elm(H, targets, 1e-6)
    model = fitted(40, y=targets, ridge=1e-6, solver="pruned")
    assert model.n_neurons == len(kept) < 40
    assert_allclose(model.hidden(X), H[:, kept], atol=1e-12)
    expected = reference.Ridge(H[:, kept], targets, 1e-6).predict(H[:, kept])
    assert_allclose(model.predict(X), expected, atol=1e-5)


def test_a_robust_fit_is_nearly_a_fixed_point_of_its_weights():
    X, y = table(2000)
    y[::10] += 15
    model = fitted(40, X, y, dof=4, ridge=0.01)
    H, prediction = model.hidden(X), model.predict(X)[:, 0]
    again = reference.Ridge(H, y, 0.01, reference.student_weights(y - prediction, 4)).predict(H)
    assert np.abs(again - prediction).mean() < 0.01
    assert np.abs(reference.Ridge(H, y, 0.01).predict(H) - prediction).mean() > 1

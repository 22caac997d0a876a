"""What the table of streams in docs/regression.md says, where no other test holds it."""

import pickle

import numpy as np
import pytest

from .surface import NOISE, data, error_of, model, rms, truth


def test_the_first_rows(seed):
    trace = model(seed).run(*data(20, seed))
    assert np.flatnonzero(np.isfinite(trace.prediction)).tolist() == [*range(1, 20)]
    assert np.flatnonzero(trace.outlier_score > 0).tolist() == [*range(8, 20)]
    assert np.flatnonzero(np.isfinite(trace.upper)).tolist() == [*range(11, 20)]


def test_fit_rejects_a_nan_target():
    X, y = data(50)
    y[30] = np.nan
    with pytest.raises(ValueError, match="y contains NaN"):
        model().fit(X, y)


@pytest.mark.parametrize(("name", "value"), [("y", np.inf), ("X", np.nan), ("X", -np.inf)])
def test_a_value_that_is_not_finite_refuses_the_whole_call(name, value):
    fitted, rows = model().partial_fit(*data(50)), dict(zip("Xy", data(50, 1), strict=True))
    before, rows[name][30] = pickle.dumps(fitted), value
    with pytest.raises(ValueError, match=f"{name} contains"):
        fitted.run(**rows)
    assert pickle.dumps(fitted) == before


@pytest.mark.parametrize(
    ("share", "size", "signs"),
    [(0.05, 10, [1]), (0.1, 30, [1]), (0.2, 100, [1]), (0.3, 100, [-1, 1])],
)
def test_the_most_outliers_that_are_flagged(seed, share, size, signs):
    (X, y), rng = data(3000, seed), np.random.default_rng(seed + 100)
    wild = rng.random(3000) < share
    flags = model(seed).run(X, y + wild * size * NOISE * rng.choice(signs, 3000)).is_outlier
    assert flags[2000:][wild[2000:]].mean() > 0.85


@pytest.mark.parametrize(("deviations", "is_learned"), [(4, True), (30, False)])
def test_a_row_with_a_far_input_is_not_learned(seed, deviations, is_learned):
    X, y = data(1000, seed)
    fitted, far = model(seed).partial_fit(X, y), [[deviations * X[:, 0].std(), 0, 0]]
    before = fitted.predict(far)
    fitted.run(far, before + NOISE)
    assert (abs(fitted.predict(far) - before) > NOISE / 100) == is_learned


def test_a_small_change_is_followed_as_drift(seed):
    X, y = data(3500, seed)
    trace = model(seed).run(X, y + 2 * NOISE * (np.arange(3500) >= 2000))
    assert trace.is_outlier[2000:].mean() < 0.01
    assert (trace.prediction - truth(X))[3000:].mean() == pytest.approx(2 * NOISE, rel=0.25)


def test_an_input_in_a_new_unit_is_scaled_anew_in_time(seed):
    X, y = data(2500, seed)
    X[1500:, 0] /= 1000
    assert rms((model(seed).run(X, y).prediction - y)[2200:]) < 2 * NOISE


def test_a_stuck_target_is_predicted_and_got_over(seed):
    X, y = data(3000, seed)
    y[2000:2500] = y[1999]
    fitted = model(seed)
    assert np.median(abs(fitted.run(X, y).prediction - y)[2100:2500]) < NOISE / 2
    assert error_of(fitted) < 1.3 * NOISE


@pytest.mark.parametrize("mark", [65535, -9999, -20])
def test_marks_are_absent_without_being_named_and_flagged_in_the_target(seed, mark):
    (X, y), rows = data(1500, seed), np.arange(1500)
    X, y, is_off = X + 2, y + 10, rows >= 1400
    X[(rows % 10 == 9) & (rows > 20), 1], y[is_off] = mark, mark
    found, told = model(seed), model(seed, missing_values=mark)
    trace = found.run(X, y)
    np.testing.assert_array_equal(trace.cleaned, told.run(X, y).cleaned)
    np.testing.assert_array_equal(found.predict_interval(X), told.predict_interval(X))
    assert trace.is_outlier[is_off].all()
    assert found.marks_ == (mark,)
    assert model(seed, missing_values=()).partial_fit(X, y).marks_ == ()


def test_a_table_is_searched_for_marks_as_a_whole(seed):
    X, y = data(3000, seed)
    X = np.c_[X, np.arange(3000), 1000 + 200 * X[:, 0]]  # A row number passes through 999.
    X[::10, 4] = -200
    assert model(seed, max_epochs=1).fit(X, y).marks_ == (-200,)


def test_replicates_are_held_out_together(seed):
    rng, k = np.random.default_rng(seed), np.arange(400).repeat(5)
    X = rng.normal(size=(400, 6))[k]
    y = X[:, 0] + rng.normal(size=400)[k] + rng.normal(0, 0.5, 2000)
    lower, upper = model(seed).fit(X[:500], y[:500]).predict_interval(X[500:]).T
    assert ((lower <= y[500:]) & (y[500:] <= upper)).mean() > 0.75

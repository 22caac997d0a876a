"""The table layer, and the choice between it and the random one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot
from cores import core_elm
from reference.elm_tables import METHODS, orders, table, truth
from surefoot import ELMRegressor
from surefoot.intervals import coverage


def model(neurons=64, **arguments):
    return ELMRegressor(neurons, **{"features": "table", "random_state": 0} | arguments)


def steps(rows, seed=0, noise=0.2):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(rows, 5))
    return X, 2.0 * ((X[:, 0] > 0.7) & (X[:, 1] < 0.4)) + X[:, 2] + noise * rng.normal(size=rows)


X, y = steps(1500)
X_new, truth_new = steps(2000, seed=1, noise=0)


def error(prediction):
    return np.sqrt(np.mean((prediction - truth_new) ** 2))


def test_auto_takes_the_better_layer():
    stepped = model(features="auto").fit(X, y)
    assert stepped.features_ == "table"
    assert error(stepped.predict(X_new)) < 0.6 * error(
        model(features="random").fit(X, y).predict(X_new)
    )
    smooth, _ = table(600)
    automatic, random = (
        model(200, features=f).fit(smooth, truth(smooth)) for f in ("auto", "random")
    )
    assert_array_equal(automatic.predict_interval(smooth), random.predict_interval(smooth))


@pytest.mark.parametrize(
    "setting",
    [
        {"adapt": False},
        {"solver": "pruned"},
        {"activation": "relu"},
        {"interval": "bayesian"},
        {"ridge": 1.0},
    ],
    ids=str,
)
def test_the_papers_settings_keep_the_random_layer(setting):
    assert model(20, features="auto", **setting).fit(X, y).features_ == "random"


def test_the_core_keeps_the_random_layer():
    core = core_elm(20)
    core.fit(X, y)
    assert core.features == "random"


def test_bad_settings():
    with pytest.raises(ValueError, match="features must be one of.*'trees'"):
        model(features="trees").fit(X, y)
    with pytest.raises(ValueError, match="pruned.*features='table'"):
        model(solver="pruned").fit(X, y)


def test_it_is_a_ridge_on_its_neurons():
    """The sums that the design puts together for boxes, and those of later rows, are H's own."""
    X, y = steps(12_000)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    core = core_elm(30, features="table", ridge=1e-7, interval=None, random_state=0)
    for rows in (slice(10_000), slice(10_000, None)):
        core.partial_fit(X[rows], y[rows], weights[rows])
        seen = slice(rows.stop)
        H = np.c_[core.hidden(X[seen]), np.ones(len(y[seen]))]
        assert set(H[:, -2]) == {0, 1}  # a box
        residuals = y[seen] - core.predict(X[seen])[:, 0]
        assert_allclose(H.T @ (weights[seen] * residuals), 0, atol=1e-3)


def test_bumps_are_gaussian_in_the_ramps():
    x = np.linspace(0, 1, 40)[:, None]
    core = core_elm(40, features="table", adapt=False, random_state=0)
    core.fit(x, np.sin(5 * x))
    ramps, bumps = np.split(core.hidden(x), [-40], axis=1)
    centres = ramps[bumps.argmax(axis=0)]
    assert_allclose([ramps[:, :-1].var(axis=0).sum(), ramps[:, -1].var()], 1)
    assert_allclose(
        bumps, np.exp(-0.15 * ((ramps[:, None] - centres) ** 2).sum(axis=2)), atol=1e-12
    )


@pytest.mark.parametrize("method", METHODS)
def test_every_interval_method(method):
    X_new, y_new = steps(2000, seed=1)
    assert coverage(y_new, model(30, interval=method).fit(X, y).predict_interval(X_new)) > 0.86


def test_outliers_weights_outputs_and_float32():
    clean = error(model().fit(X, y).predict(X_new))
    is_wild = np.arange(len(y)) % 10 == 0
    dirty = y + is_wild * np.random.default_rng(0).uniform(-30, 30, len(y))
    assert error(model(dof=4).fit(X, dirty).predict(X_new)) < 1.5 * clean
    assert error(model().fit(X, dirty, np.where(is_wild, 1e-6, 1)).predict(X_new)) < 1.3 * clean
    assert error(model(dtype="float32").fit(X, y).predict(X_new)) < 1.05 * clean
    both = model().fit(X, np.c_[1e6 * (X[:, 3] + steps(1500, seed=2)[1]), y]).predict(X_new)
    assert error(both[:, 1]) < 1.3 * clean


def prices(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(rows, 3))
    mean = np.exp(3 * X[:, 0] + X[:, 1])
    return X, mean * rng.gamma(4, 1 / 4, rows), mean


def test_a_skewed_target_keeps_its_mean_and_its_floor():
    (X, y, _), (X_new, y_new, mean) = prices(3000, 0), prices(4000, 1)
    fit = model().fit(X, y)
    prediction, std = fit.predict(X_new, return_std=True)
    assert prediction.mean() == pytest.approx(mean.mean(), rel=0.03)
    assert np.median(std / (mean / 2)) == pytest.approx(1, abs=0.1)
    assert 0.88 < coverage(y_new, fit.predict_interval(X_new)) < 0.92
    assert fit.predict_interval(X_new, 0.999).min() >= 0
    assert_array_equal(model(interval=None).fit(X, y).predict(X_new), prediction)
    assert_allclose(
        model().fit(X * 1e-3, y * 1e5).predict(X_new * 1e-3), prediction * 1e5, rtol=1e-6
    )


def test_intervals_widen_outside_the_data():
    width = np.diff(model().fit(X, y).predict_interval([[0.5] * 5, [0.5, 0.5, 20, 0.5, 0.5]]))
    assert width[1] > 5 * width[0]


@pytest.mark.parametrize("features", ["random", "table"])
def test_a_small_wide_table_is_covered(features):
    covered = []
    for seed in range(6):
        X, y = table(1150, seed, noise=1.0, inputs=40)
        fit = model(features=features, random_state=seed).fit(X[:150], y[:150])
        covered.append(coverage(y[150:], fit.predict_interval(X[150:])))
    assert 0.87 < np.mean(covered) < 0.94


def test_threads_and_stopping_change_no_bit(tmp_path):
    X, y = orders(11_000)
    original = model(20).fit(X[:10_000], y[:10_000])
    original.save(tmp_path / "model", keep_rows=True)
    others = [surefoot.load(tmp_path / "model")]
    others.append(model(20, n_jobs=3).fit(X[:10_000], y[:10_000]))
    expected = original.partial_fit(X[10_000:], y[10_000:]).predict_interval(X[:50])
    for other in others:
        assert_array_equal(
            other.partial_fit(X[10_000:], y[10_000:]).predict_interval(X[:50]), expected
        )


@pytest.mark.parametrize("features", ["random", "table"])
def test_a_file_for_predictions_alone_is_small(features, tmp_path):
    X, y = table(600, inputs=17)
    fit = model(512, features=features, interval=None).fit(X, y)
    fit.save(tmp_path / "model", trainable=False)
    assert (tmp_path / "model").stat().st_size < 110_000
    light = surefoot.load(tmp_path / "model")
    assert_array_equal(light.predict(X), fit.predict(X))
    with pytest.raises(AttributeError, match="trainable=False"):
        _ = light.feature_importances_

"""How KalmanFilter behaves: faults, limits, interruption and resuming."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot
from surefoot.core import KalmanFilter, Mlp
from surefoot.data import burst_noise, lag_matrix

FORMS = [
    {},
    {"dtype": "float32"},
    {"rank": 5},
    {"method": "iterated"},
    {"method": "unscented"},
    {"method": "information"},
]


def make(sizes=(2, 4, 2), **options):
    network = Mlp(sizes)
    options = {"p0": 0.1, "q0": 1e-6, "r0": 1e-2, "dof": 4} | options
    return KalmanFilter(network, network.initial_weights(0), **options)


def data(n=1000, outputs=2):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (n, 2))
    return X, np.sin(X + X[:, ::-1] ** 2)[:, :outputs] + 0.05 * rng.normal(size=(n, outputs))


def test_robust_filter_beats_the_plain_one_under_bursts():
    clean = np.sin(np.arange(800) / 15)
    errors = {4: [], np.inf: []}
    for seed in range(10):
        noisy = clean + burst_noise(800, burst=0.3, random_state=seed)[0]
        for dof, found in errors.items():
            model = make((3, 10, 1), dof=dof, r0=1e-3)
            model.run(*lag_matrix(noisy, 3))
            X, y = lag_matrix(clean, 3)
            found.append(np.std(model.predict(X)[:, 0] - y))
    assert np.mean(errors[4]) < 0.8 * np.mean(errors[np.inf])


@pytest.mark.parametrize("form", FORMS)
def test_chunks_saves_and_reads_change_no_bit(form, tmp_path):
    X, Y = data(700)
    Y[::9, 0] = Y[::13] = np.nan
    whole = make(**form)
    expected = whole.run(X, Y)

    model = make(**form)
    parts = [[model.update(X[0], Y[0])], model.run(X[1:8], Y[1:8])]
    model.predict(X, return_std=True), model.covariance, model.save(tmp_path / "filter")
    parts.append(model.run(X[8:500], Y[8:500]))
    model.save(tmp_path / "filter")
    for resumed in (surefoot.load(tmp_path / "filter"), pickle.loads(pickle.dumps(model)), model):
        assert_array_equal(np.vstack([*parts, resumed.run(X[500:], Y[500:])]), expected)
        assert pickle.dumps(resumed) == pickle.dumps(whole)


def test_nan_skips_the_step_or_the_output():
    model = make()
    weights, covariance = model.weights, model.covariance
    model.update([1, 2], [np.nan, np.nan])
    assert_array_equal(model.weights, weights)
    assert_array_equal(model.covariance, covariance)
    for _ in range(50):
        model.update([1, 2], [1, np.nan])
    assert model.predict([[1, 2]])[0, 0] == pytest.approx(1, abs=0.01)
    assert model.weights[-1] == weights[-1]  # The second output's bias.
    assert model.noise[1].tolist() == [0, 1e-2]


def test_noise_marks_the_outlier():
    X, Y = data()
    Y[900, 1] = 50
    noise = make().run(X, Y, return_noise=True)[1]
    assert np.unravel_index(noise.argmax(), noise.shape) == (900, 1)
    assert noise[900, 1] == pytest.approx(50**2 / 5, rel=0.05)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("dof", [4, np.inf])
def test_extreme_variances_stay_finite_and_positive(form, dof):
    steps = 2_000_000 if form in FORMS[:2] else 5_000
    model = make((2, 4, 1), p0=1e6, q0=0, r0=1e-12, dof=dof, **form)
    model.run(*data(steps, 1))
    assert np.isfinite(model.weights).all()
    assert (np.diag(model.covariance) >= 0).all()


@pytest.mark.parametrize(("p0", "r0"), [(1, 1e-8), (1e6, 0.01)])
@pytest.mark.parametrize("sizes", [(3, 10, 1), (8, 1), (8, 20, 1), (2, 4, 2)])
@pytest.mark.parametrize("spread", [1, 1e-4], ids=["independent", "collinear"])
def test_float32_stays_definite_without_process_noise(p0, r0, sizes, spread):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (5000, 1)) + spread * rng.uniform(-1, 1, (5000, sizes[0]))
    Y = np.sin(X.mean(axis=1, keepdims=True) + np.arange(sizes[-1]))
    model = make(sizes, p0=p0, q0=0, r0=r0, dof=np.inf, dtype="float32")
    errors = model.run(X, Y) - Y
    deviations = np.sqrt(np.diag(model.covariance))
    assert np.linalg.eigvalsh(model.covariance / np.outer(deviations, deviations))[0] > 0
    assert np.std(errors[-1000:]) < 0.3 * np.std(Y)


@pytest.mark.parametrize("form", FORMS)
def test_huge_samples_leave_a_robust_filter_usable(form):
    X, Y = data()
    model = make(**form)
    model.run(X, Y)
    for x, y in (([0, 0], [1e300, 0]), ([0, 0], [1e12, -1e12]), ([1e300, -1e300], [0, 0])):
        model.update(x, y)
    assert np.std(model.predict(X) - Y) < 0.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"p0": 0}, "p0 must be positive.*got 0"),
        ({"q0": -1}, "q0 .*got -1"),
        ({"r0": np.nan}, "r0 .*got nan"),
        ({"r0": "small"}, "r0 must be a number, got 'small'"),
        ({"dof": -1}, "dof must be positive, got -1; use infinity"),
        ({"method": "ukf"}, "method must be one of .*'unscented'.*got 'ukf'"),
        ({"max_iter": 0}, "max_iter .*got 0"),
        ({"tol": -1}, "tol .*got -1"),
        ({"rank": 0}, "rank .*got 0"),
        ({"rank": 2.5}, "rank must be a whole number"),
        ({"rank": 2, "method": "unscented"}, "rank=2"),
        ({"rank": 2, "method": "information"}, "rank=2"),
        ({"dtype": "int8"}, "dtype .*got 'int8'"),
        ({"sizes": [3]}, "sizes must list"),
        ({"sizes": [3, 0, 1]}, "sizes .*got 0"),
        ({"sizes": [8, 20_000, 1]}, "200001 weights.*rank"),
        ({"sizes": [8, 200, 1], "method": "unscented"}, "2001 weights.*1500"),
    ],
)
def test_impossible_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(**options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.update([1], [0, 0]), "x has 1 value.*takes 2"),
        (lambda f: f.update([1, np.nan], [0, 0]), "x contains NaN at position 1"),
        (lambda f: f.update([1, 1], [0, np.inf]), "y contains infinity.*pass NaN"),
        (lambda f: f.update(np.eye(2), [0, 0]), r"x must be 1-D, got shape \(2, 2\)"),
        (
            lambda f: f.run([[1, 1], [1, np.inf]], np.eye(2)),
            "X contains infinity at row 1, column 1",
        ),
        (lambda f: f.run(np.eye(2), [[0, 0]]), "X has 2 rows but Y has 1"),
        (lambda f: f.run(np.eye(2), [0, 0]), r"Y has shape \(2, 1\)"),
        (lambda f: f.run(np.empty((0, 2)), np.empty((0, 2))), "at least one row"),
        (lambda f: f.predict([1, 2]), "X must be 2-D"),
        (lambda f: f.predict([["a", 1]]), "X holds 'a' at row 0, column 0"),
        (lambda f: f.network.forward([1, 2], [[1, 2]]), "weights has 2 value"),
    ],
)
def test_bad_data_leaves_the_filter_as_it_was(call, message):
    model = make()
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        call(model)
    assert pickle.dumps(model) == before


def test_rank_makes_a_large_network_possible():
    model = make((8, 20_000, 1), rank=2)
    x = np.ones(8)
    model.update(x, 1.0)
    assert np.isfinite(model.predict([x], return_std=True)).all()
    with pytest.raises(ValueError, match="too large to write out"):
        model.covariance  # noqa: B018


def test_unconstructed_objects_raise():
    with pytest.raises(AttributeError):
        KalmanFilter.__new__(KalmanFilter).update([1], 1)
    with pytest.raises(RuntimeError, match="empty"):
        KalmanFilter(Mlp.__new__(Mlp), [], p0=1, q0=0, r0=1)


def test_weight_order():
    network = Mlp([2, 1, 1], "relu", skip=True)
    assert_allclose(network.forward([1, 2, 3, 4, 5, 6, 7], [[10, 100]]), 4 * 213 + 5 + 760)
    assert pickle.loads(pickle.dumps(network)).sizes == (2, 1, 1)

"""KalmanMLPRegressor as an estimator: its interface, intervals and invariances."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import surefoot
from surefoot import KalmanMLPRegressor
from surefoot.data import make_heteroscedastic


def model(**options):
    return KalmanMLPRegressor(**{"hidden_layer_sizes": (6,), "random_state": 0} | options)


def data(n=600, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2))
    return X, np.tanh(X[:, 0]) + X[:, 1] / 2 + 0.1 * rng.normal(size=n)


def eventful(n=900):
    """Two outputs with gaps, a late column and a shift, so that row 500 falls inside a trial."""
    X, y = data(n)
    X = np.c_[X, X[:, 0] ** 2 * (np.arange(n) > 490)]
    Y = np.c_[y + 50 * (np.arange(n) > 400), -y]
    Y[::7, 1] = Y[::31] = np.nan
    return X, Y


def coverage(y, lower, upper):
    return np.mean((lower <= y) & (y <= upper))


@parametrize_with_checks(
    [KalmanMLPRegressor(hidden_layer_sizes=(5,))],
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": "Repeated rows are shuffled differently."
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_pipeline_and_grid_search():
    X, y = data(200)
    grid = {"kalmanmlpregressor__hidden_layer_sizes": [(), (6,)]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model()), grid, cv=2).fit(X, y)
    assert search.best_estimator_[-1].hidden_layer_sizes == (6,)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_coverage(level):
    X, y, _ = make_heteroscedastic(9000, random_state=0)
    slack = 0.08 * np.sqrt(level * (1 - level))
    bounds = model().fit(X[:3000], y[:3000]).predict_interval(X[3000:], level)
    assert coverage(y[3000:], *bounds.T) == pytest.approx(level, abs=slack + 0.005)
    trace = model(confidence_level=level).run(X, y)
    assert coverage(y[500:], trace.lower[500:], trace.upper[500:]) == pytest.approx(
        level, abs=slack / 2
    )


def test_deviation_is_that_of_the_noise():
    X, y = data(2000)
    assert model().fit(X, y).predict(X, True)[1].mean() == pytest.approx(0.1, rel=0.1)


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_intervals_nest_and_widen_far_away(learn):
    X, y = data()
    fitted, far = getattr(model(), learn)(X, y), 30 * np.ptp(X, axis=0) * np.sign(X[:20])
    narrow, middle, wide = (fitted.predict_interval(far, level) for level in (0.5, 0.9, 0.99))
    assert (np.diff(np.c_[wide[:, 0], middle[:, 0], narrow, middle[:, 1], wide[:, 1]]) > 0).all()
    assert np.diff(middle).min() > 1.5 * np.diff(fitted.predict_interval(X)).mean()


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
def test_too_few_rows_give_infinite_bounds(learn):
    X, y = data(10)
    fitted = getattr(model(), learn)(X, y)
    with pytest.warns(UserWarning, match="99 rows"):
        assert_array_equal(fitted.predict_interval(X[:1], 0.99), [[-np.inf, np.inf]])
    with pytest.raises(ValueError, match="got 90; use 0.9"):
        fitted.predict_interval(X, 90)


@pytest.mark.parametrize("learn", ["fit", "partial_fit"])
@pytest.mark.parametrize(("scale", "shift"), [(1e6, 1e9), (1e-9, 0)])
def test_units_do_not_matter(learn, scale, shift):
    X, y = data()
    expected = getattr(model(), learn)(X, y).predict_interval(X)
    moved = X * [scale, 1] + [shift, 0]
    found = getattr(model(), learn)(moved, y * scale + shift).predict_interval(moved)
    assert_allclose((found - shift) / scale, expected, atol=1e-5)


@given(st.lists(st.integers(1, 899), max_size=4, unique=True), st.sampled_from([None, 4]))
def test_any_chunking_with_saves_between_gives_the_same_bits(cuts, rank):
    X, Y = eventful()
    whole, chunked = model(rank=rank), model(rank=rank)
    expected, frames = whole.run(X, Y).to_frame(), []
    for rows in np.split(np.arange(len(X)), sorted({1, 8, 500, *cuts})):
        frames.append(chunked.run(X[rows], Y[rows]).to_frame())
        chunked.predict(X[:2], return_std=True)
        chunked = pickle.loads(pickle.dumps(chunked))
    pd.testing.assert_frame_equal(pd.concat(frames, ignore_index=True), expected, check_exact=True)
    assert pickle.dumps(chunked._core) == pickle.dumps(whole._core)


@given(
    arrays(np.float64, st.tuples(st.integers(1, 40), st.just(3))), st.sampled_from(["fit", "run"])
)
def test_any_array_is_learned_or_refused(table, learn):
    fitted, X, y = model(), table[:, :2], table[:, 2]
    allowed = np.isfinite(X).all() and (np.isfinite(y) | (np.isnan(y) & (learn == "run"))).all()
    if not allowed:
        with pytest.raises(ValueError, match="contains"):
            getattr(fitted, learn)(X, y)
        assert vars(fitted) == vars(model())
        return
    getattr(fitted, learn)(X, y)
    prediction = pickle.loads(pickle.dumps(fitted)).predict(X)
    assert np.isfinite(prediction).all() or not abs(table).max() < 1e100


def test_update_is_one_row_of_run():
    X, y = data(300)
    single, trace = model(), model().run(X, y)
    steps = [single.update(x if i % 2 else list(x), y[i]) for i, x in enumerate(X)]
    for name in trace.to_frame():
        assert_array_equal([getattr(step, name) for step in steps], getattr(trace, name))
    assert type(steps[-1].prediction) is float
    assert np.isnan(steps[0].prediction)
    assert np.isfinite(trace.prediction[1:]).all()
    assert np.isfinite(trace.upper[12:]).all()
    assert pickle.loads(pickle.dumps(steps[-1])).lower == steps[-1].lower
    assert model().update(X[0], [1.0, 2.0]).cleaned.tolist() == [1, 2]


def test_pandas_in_and_out(tmp_path):
    X, y = data(100)
    index = pd.date_range("2024-01-01", periods=100, freq="h")
    X, Y = pd.DataFrame(X, index, ["a", "b"]), pd.DataFrame({"u": y, "v": -y}, index)
    fitted = model()
    frame = fitted.run(X, Y).to_frame()
    assert frame.index.equals(index)
    assert list(frame["upper"].columns) == ["u", "v"]
    assert fitted.predict_interval(X).shape == (100, 2, 2)
    fitted.save(tmp_path / "model")
    loaded = surefoot.load(tmp_path / "model")
    assert loaded.get_params() == fitted.get_params()
    assert_array_equal(loaded.update(X.iloc[0], Y.iloc[0]).upper, fitted.update(X[:1], Y[:1]).upper)
    for wrong in (X[["b", "a"]][:1], X.iloc[0][["b", "a"]]):
        with pytest.raises(ValueError, match=r"\['a', 'b'\], not \['b', 'a'\]"):
            loaded.update(wrong, [0, 0])


@pytest.mark.parametrize(("units", "chosen"), [(20, "float64"), (150, "float32")])
def test_auto_is_float32_for_a_large_network(units, chosen):
    X, y = data(200)
    models = {
        dtype: model(hidden_layer_sizes=(units,), dtype=dtype).partial_fit(X, y)
        for dtype in ("auto", "float64", "float32")
    }
    loaded = pickle.loads(pickle.dumps(models.pop("auto")))
    found = loaded.run(X, y).prediction
    assert loaded.dtype == "auto"
    for dtype, other in models.items():
        expected = other.run(X, y).prediction
        assert np.array_equal(found, expected) == (dtype == chosen)
        assert_allclose(found, expected, atol=0.01 * y.std())


def test_explicit_numbers_override_auto():
    X, y = data()
    y = 100 * y
    assert model(max_epochs=2).fit(X, y).n_iter_ <= 2
    assert model(initial_variance=1e-9).fit(X, y).score(X, y) < 0.6
    assert model(observation_noise=1e10).fit(X, y).score(X, y) < 0.6
    assert model(observation_noise=100).fit(X, y).score(X, y) > 0.97
    drifting = y + np.arange(600) / 5
    slow, quick = (
        np.std(
            (model(process_noise=q, observation_noise=100).run(X, drifting).prediction - drifting)[
                300:
            ]
            ** 2
        )
        for q in (0, 1e-4)
    )
    assert quick < slow / 2


@pytest.mark.parametrize(
    "options",
    [
        {"method": "iterated"},
        {"method": "unscented"},
        {"method": "information"},
        {"rank": 10},
        {"dtype": np.float32},
        {"activation": "relu", "skip": False},
        {"activation": "sigmoid", "hidden_layer_sizes": (4, 3)},
        {"standardize": False},
    ],
)
def test_every_option_learns(options):
    X, y = data()
    assert model(max_epochs=4, **options).fit(X, y).score(X, y) > 0.95
    assert model(**options).partial_fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden_layer_sizes": (0,)}, "hidden_layer_sizes .*got 0"),
        ({"hidden_layer_sizes": "big"}, "hidden_layer_sizes must be whole numbers"),
        ({"hidden_layer_sizes": (50_000,)}, "weights.*rank"),
        ({"process_noise": "high"}, "process_noise must be a number or \"auto\", got 'high'"),
        ({"observation_noise": 0}, "observation_noise .*got 0"),
        ({"dtype": "float16"}, "dtype must be 'auto', .*got 'float16'"),
        ({"max_epochs": 0}, "max_epochs .*got 0"),
        ({"confidence_level": 90}, "use 0.9"),
        ({"outlier_threshold": -1}, "outlier_threshold .*got -1"),
    ],
)
def test_a_failed_fit_keeps_the_old_model(options, message):
    X, y = data(50)
    fitted = model().fit(X, y)
    before = fitted.predict(X)
    with pytest.raises((ValueError, TypeError), match=message):
        fitted.set_params(**options).fit(np.c_[X, X], y)
    assert_array_equal(fitted.predict(X), before)


def test_set_params_waits_for_the_next_fit():
    X, y = data(100)
    with pytest.warns(UserWarning, match="wait for fit"):
        changed = model().partial_fit(X, y).set_params(dof=1.0).partial_fit(X, y)
    assert_array_equal(changed.predict(X), model().partial_fit(X, y).partial_fit(X, y).predict(X))


def test_verbose_draws_a_bar(capsys):
    model(verbose=True).fit(*data(50))
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(3))
def test_an_input_with_two_noisy_states_is_learned(seed):
    rng = np.random.default_rng(seed)
    is_open = rng.random(1000) < 0.4
    inputs = np.c_[rng.normal(size=1000), is_open + rng.normal(0, 0.003, 1000)]
    target = inputs[:, 0] + 3 * is_open + rng.normal(0, 0.1, 1000)
    fit = KalmanMLPRegressor(random_state=seed).fit(inputs[:700], target[:700])
    assert fit.score(inputs[700:], target[700:]) > 0.98


def test_intervals_have_the_level_of_the_model():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(300, 2))
    fit = KalmanMLPRegressor((), confidence_level=0.5).fit(inputs, rng.normal(size=300))
    assert np.array_equal(fit.predict_interval(inputs), fit.predict_interval(inputs, 0.5))


def test_a_record_that_ends_before_all_learned_rows_is_refused():
    rng, hours = np.random.default_rng(0), pd.date_range("2024-01-01", periods=200, freq="h")
    inputs = pd.DataFrame(rng.normal(size=(200, 2)), hours)
    fit = KalmanMLPRegressor(())
    fit.run(inputs[100:], inputs[100:][0])
    with pytest.raises(ValueError, match="stamped before the first"):
        fit.run(inputs[:100], inputs[:100][0])

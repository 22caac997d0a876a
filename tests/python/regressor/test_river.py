import numpy as np
import pytest
from river import checks, datasets, evaluate, linear_model, metrics, preprocessing, time_series

import surefoot
from surefoot.river import KalmanMLPRegressor

MODEL = KalmanMLPRegressor((5,), seed=0)


@pytest.mark.parametrize(
    "check", list(checks.yield_checks(MODEL)), ids=lambda check: check.__name__
)
def test_rivers_own_checks(check):
    check(MODEL.clone())


def test_progressive_validation_beats_a_linear_model():
    ours, linear = (
        evaluate.progressive_val_score(
            datasets.synth.Friedman(seed=0).take(1500), model, metrics.MAE()
        )
        for model in (
            KalmanMLPRegressor(seed=0),
            preprocessing.StandardScaler() | linear_model.LinearRegression(),
        )
    )
    assert ours.get() < 0.7 * linear.get()


def test_features_go_by_name():
    model, plain = KalmanMLPRegressor(seed=0), surefoot.KalmanMLPRegressor(random_state=0)
    assert model.predict_one({"a": 1}) == 0.0
    for i in range(30):
        model.learn_one({"b": i % 3, "a": i % 5}, i % 3 - i % 5)
        plain.update([i % 5, i % 3], i % 3 - i % 5)
    assert model.predict_one({"b": 1}) == plain.predict([[4, 1]])[0]
    assert model.predict_one({"b": 1, "unseen": 5}) == model.predict_one({"b": 1})
    with pytest.raises(ValueError, match="feature 'a' of x is 'high'"):
        model.learn_one({"a": "high"}, 0)
    with pytest.raises(ValueError, match='absent must be "auto", "last" or "zero"'):
        KalmanMLPRegressor(absent="mean").learn_one({"a": 1}, 0)


def late_error(model, samples):
    errors = []
    for x, y in samples:
        errors.append(abs(model.predict_one(x) - y))
        model.learn_one(x, y)
    return np.mean(errors[-300:])


def shops():
    """The third opens after 500 rows, and the fourth after 1,000."""
    rng = np.random.default_rng(0)
    for i in range(1800):
        shop = rng.integers(min(4, 2 + i // 500))
        yield "abcd"[shop], [1, 5, -3, 9][shop] + 0.1 * rng.normal()


@pytest.mark.parametrize("drop_zeros", [False, True])
def test_categories_that_come_late_are_learned(drop_zeros):
    model = preprocessing.OneHotEncoder(drop_zeros=drop_zeros) | KalmanMLPRegressor((5,), seed=0)
    assert late_error(model, (({"shop": shop}, y) for shop, y in shops())) < 0.12


def test_dicts_may_leave_zeros_out():
    model = KalmanMLPRegressor((5,), seed=0, absent="zero")
    assert late_error(model, (({shop: 2.5}, y) for shop, y in shops())) < 0.12


def test_a_sensor_that_comes_late_is_learned():
    rng = np.random.default_rng(0)
    samples = (
        ({"a": a, "b": 1000 + b}, a + b) if i > 500 else ({"a": a}, a)
        for i, (a, b) in enumerate(rng.normal(size=(1200, 2)))
    )
    assert late_error(KalmanMLPRegressor((5,), seed=0), samples) < 0.1


def test_a_bad_sample_adds_no_feature():
    model = KalmanMLPRegressor(seed=0)
    model.learn_one({"a": 1}, 1)
    with pytest.raises(ValueError, match="sample_weight"):
        model.learn_one({"a": 1, "b": 2}, 1, w=-1)
    model.learn_one({"a": 2}, 2)
    assert model.estimator.n_features_in_ == 1


def test_weights_pull_the_prediction():
    model = KalmanMLPRegressor((), dof=np.inf, seed=0)
    for i in range(600):
        model.learn_one({"a": i % 5}, i % 2, w=1 + 2 * (i % 2))
    assert model.predict_one({"a": 2}) == pytest.approx(0.75, abs=0.05)


def test_it_serves_snarimax():
    model = time_series.SNARIMAX(2, 0, 0, regressor=KalmanMLPRegressor((), seed=0))
    wave = np.sin(np.arange(403) / 2)
    for y in wave[:400]:
        model.learn_one(y)
    assert model.forecast(3) == pytest.approx(wave[400:], abs=0.05)


def test_a_model_without_hidden_layers_is_cloned():
    linear = KalmanMLPRegressor(hidden_layer_sizes=(), seed=3)
    for clone in (linear.clone(), KalmanMLPRegressor().clone(linear._get_params())):
        assert (clone.hidden_layer_sizes, clone.seed) == ((), 3)


@pytest.mark.parametrize("options", [{}, {"rank": 10}, {"hidden_layer_sizes": (8, 4)}])
def test_a_new_feature_forgets_nothing(options):
    model, rng = KalmanMLPRegressor(seed=0, **options), np.random.default_rng(0)
    for x in rng.uniform(-3, 3, 1500):
        model.learn_one({"x": x}, 5 * np.sin(x) + 50 * (x < -2.5) + rng.normal(0, 0.1))
    grid = np.linspace(-3, 1, 30)
    before = [model.predict_one({"x": x}) for x in grid]
    model.learn_one({"x": 2.5, "new": 0.3}, np.nan)
    np.testing.assert_allclose([model.predict_one({"x": x}) for x in grid], before)
    for x, new in zip(rng.uniform(2, 3, 500), rng.normal(size=500), strict=True):
        model.learn_one({"x": x, "new": new}, 5 * np.sin(x) + rng.normal(0, 0.1))
    after = [model.predict_one({"x": x, "new": 0.3}) for x in grid]
    assert np.median(abs(np.subtract(after, before))) < 0.3

"""By default a file or a pickle holds no training row, and the model still learns."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import surefoot
from surefoot import ELMClassifier, ELMRegressor, KalmanMLPRegressor


def table(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 3)), columns=[*"abc"])
    X["shop"] = pd.Categorical(900_000_000 + rng.zipf(1.3, rows) % 99_999_999)
    return X, (10 * X.a + 5 * np.sin(2 * X.b) + rng.normal(size=rows)).to_numpy()


def held(values, saved):
    return sum(value.tobytes() in saved for value in np.asarray(values, float))


def carried(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("kind", [ELMRegressor, ELMClassifier])
@pytest.mark.parametrize("rows", [400, 10_200])
def test_a_pickle_has_no_row_and_no_rare_level_and_predicts_the_same(kind, rows):
    X, y = table(rows + 205)
    y = y > 0 if kind is ELMClassifier else y
    model = kind(24, random_state=0).fit(X[:rows], y[:rows])
    model.partial_fit(X[rows:-5], y[rows:-5]).partial_fit(X[-5:], y[-5:])  # The last rows wait.
    saved, counts = pickle.dumps(model), X.shop.value_counts()
    assert held(X.a[-600:], saved) == 0
    assert held(counts.index[counts < 3], saved) == 0
    assert held(counts.index[:5], saved) == 5
    call = "predict_proba" if kind is ELMClassifier else "predict_interval"
    for loaded in (pickle.loads(saved), carried(pickle.loads(saved))):
        assert_array_equal(getattr(loaded, call)(X[:300]), getattr(model, call)(X[:300]))
        assert loaded.feature_importances_ == pytest.approx(model.feature_importances_, abs=0.05)


@pytest.mark.parametrize(("first", "then", "limit"), [(10_000, 6000, 1.03), (100, 3000, 1.1)])
def test_a_model_without_its_rows_goes_on_learning(first, then, limit):
    X, y = table(first + then + 2000)
    kept = ELMRegressor(64, random_state=0).fit(X[:first], y[:first])
    loaded = carried(kept)
    for start in range(first, first + then, 500):
        for model in (kept, loaded):
            model.partial_fit(X[start : start + 500], y[start : start + 500])
    errors = [np.std(model.predict(X[-2000:]) - y[-2000:]) for model in (loaded, kept)]
    assert errors[0] < limit * errors[1]
    assert 0.87 < surefoot.intervals.coverage(y[-2000:], loaded.predict_interval(X[-2000:])) < 0.93


def test_a_copy_keeps_the_rows_but_its_pickle_does_not():
    X, y = table(400)
    model = ELMRegressor(16, random_state=0).fit(X[:200], y[:200])
    twin = copy.copy(model)
    assert held(X.a, pickle.dumps(twin)) == 0
    found = [each.partial_fit(X[200:], y[200:]).predict(X) for each in (twin, model)]
    assert_array_equal(*found)


def test_an_untrainable_file_cannot_keep_rows(tmp_path):
    model = ELMRegressor(8).fit(*table(60))
    with pytest.raises(ValueError, match="keep_rows is True, but trainable is False"):
        model.save(tmp_path / "model", trainable=False, keep_rows=True)


@pytest.mark.parametrize("rows", [40, 300, 3000])
def test_a_kalman_regressor_holds_no_row_of_its_fit(rows):
    X, y = table(rows)
    saved = pickle.dumps(KalmanMLPRegressor(random_state=0).fit(X[[*"abc"]], y))
    assert held(X.a, saved) + held(y, saved) <= 6  # Extremes and medians.


@pytest.mark.filterwarnings("ignore:.*wild target")
def test_the_intervals_of_a_nightly_job_follow_the_noise():
    X, y = table(32_000)
    y = y + np.random.default_rng(1).normal(0, 3, 32_000) * (X.index >= 10_000)
    model = ELMRegressor(16, adapt=False, random_state=0).fit(X[:10_000], y[:10_000])
    for start in range(10_000, 30_000, 1000):
        model = carried(model).partial_fit(X[start : start + 1000], y[start : start + 1000])
    assert surefoot.intervals.coverage(y[-2000:], model.predict_interval(X[-2000:])) > 0.8

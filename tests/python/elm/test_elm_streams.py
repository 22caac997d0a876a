"""More rows than memory: partial_fit, memory maps, and saving in between."""

import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot
from cores import core_elm
from reference import elm as reference
from reference.elm_tables import METHODS, blobs, error, table
from surefoot import ELMClassifier, ELMRegressor
from surefoot.intervals import coverage


def model(neurons=40, **arguments):
    return ELMRegressor(neurons, random_state=0, **arguments)


def feed(model, X, y, size, **arguments):
    for start in range(0, len(y), size):
        model.partial_fit(X[start : start + size], y[start : start + size], **arguments)
    return model


def test_until_the_layer_freezes_partial_fit_is_fit():
    X, y = table(10_000)
    assert_array_equal(
        feed(model(), X, y, 2500).predict_interval(X), model().fit(X, y).predict_interval(X)
    )


def test_every_row_of_a_stream_is_in_the_solution():
    X, y = table(31_000)
    core = core_elm(20, ridge=0.5, adapt=False, random_state=0)
    for rows in np.split(np.arange(len(y)), [1, 8, 9000, 9001, 21_000, 30_993]):
        core.partial_fit(X[rows], y[rows])
        H = core.hidden(X[: rows[-1] + 1])
        expected = reference.Ridge(H, y[: len(H)], 0.5).predict(core.hidden(X[:20]))
        assert_allclose(core.predict(X[:20])[:, 0], expected, atol=1e-8)


@pytest.mark.parametrize("dof", [np.inf, 4])
def test_a_stream_that_starts_small_ends_accurate_and_calibrated(dof):
    X, y = table(40_000)
    if dof == 4:
        y[::30] += 50
    stream = model(64, dof=dof).partial_fit(X[:32], y[:32])
    feed(stream, X[32:], y[32:], 5000)
    assert error(stream) < 0.02  # a tenth of the noise
    X_new, y_new = table(4000, seed=1)
    y_new[::30] += 50 * (dof == 4)
    assert 0.88 < coverage(y_new, stream.predict_interval(X_new)) < 0.92


def test_intervals_catch_up_with_a_stream():
    X, y = table(60_000, noise=1.0)
    stream = feed(model(adapt=False).fit(*table(10_000, seed=2)), X, y, 10_000)
    assert coverage(y, stream.predict_interval(X)) > 0.86


def test_the_model_stops_growing():
    stream, sizes = model(10, adapt=False), []
    for seed in range(4):
        sizes.append(len(pickle.dumps(stream.partial_fit(*table(25_000, seed)))))
    assert max(sizes) - min(sizes) < 100


def test_a_classifier_streams():
    X, y, truth = blobs(30_000)
    labels = np.array(["a", "b", "c"])[y]
    stream = ELMClassifier(30, adapt=False, random_state=0)
    stream.partial_fit(X[:1], labels[:1], classes=["c", "a", "b"])
    feed(stream, X[1:], labels[1:], 6000)
    assert np.abs(stream.predict_proba(X) - truth).sum(axis=1).mean() < 0.08
    before = stream.predict_proba(X[:9])
    with pytest.raises(ValueError, match="'d' at row 1.*classes="):
        stream.partial_fit(X[:2], ["a", "d"])
    with pytest.raises(ValueError, match="classes is"):
        stream.partial_fit(X[:2], ["a", "b"], classes=["a", "b"])
    assert_array_equal(stream.predict_proba(X[:9]), before)
    with pytest.raises(ValueError, match="balanced"):
        ELMClassifier(class_weight="balanced").partial_fit(X, y)


@pytest.mark.parametrize(("dtype", "order"), [("float64", "C"), ("float32", "F")])
def test_a_memory_map_is_not_copied(tmp_path, dtype, order):
    X, y = table(100_000, inputs=10)
    np.save(tmp_path / "X.npy", X.astype(dtype, order=order))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()
    fit = model(10, adapt=False, interval=None).fit(mapped, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < mapped.nbytes / 20
    assert_array_equal(
        fit.predict(X[:9]),
        model(10, adapt=False, interval=None).fit(np.array(mapped), y).predict(X[:9]),
    )


def reopen(model, path, **arguments):
    model.save(path, **arguments)
    return surefoot.load(path)


@pytest.mark.parametrize("start", [500, 10_500])
@pytest.mark.parametrize(
    "arguments",
    [*({"interval": m} for m in METHODS), {"dof": 4, "solver": "pruned", "dtype": "float32"}],
    ids=str,
)
def test_stopping_with_the_rows_changes_no_bit(tmp_path, start, arguments):
    X, y = table(start * 3 // 2)
    Y = np.column_stack([y, X[:, 0]])
    original = model(12, adapt=False, **arguments).fit(X[:start], Y[:start])
    models = [original, reopen(original, tmp_path / "model", keep_rows=True), copy.copy(original)]
    for rows in (slice(start, start + 7), slice(start + 7, None)):
        results = [m.partial_fit(X[rows], Y[rows]).predict_interval(X[:30]) for m in models]
        assert_array_equal(results[0], results[1])
        assert_array_equal(results[0], results[2])


def test_names_labels_and_arguments_come_back(tmp_path):
    X, y, _ = blobs(300)
    frame, labels = pd.DataFrame(X, columns=["u", "v"]), np.array(["a", "b", "c"])[y]
    original = ELMClassifier(20, class_weight={"a": 2}, random_state=3).fit(frame, labels)
    loaded = reopen(original, tmp_path / "model", keep_rows=True)
    assert loaded.get_params() == original.get_params()
    assert list(loaded.feature_names_in_) == ["u", "v"]
    for each in (original, loaded):
        each.partial_fit(frame[:99], labels[:99])
    for call in ("predict", "predict_proba", "is_confident"):
        assert_array_equal(getattr(loaded, call)(frame), getattr(original, call)(frame))


@pytest.mark.parametrize("classes", [0, 3])
def test_a_file_from_the_core_opens_as_an_estimator(tmp_path, classes):
    X, y, _ = blobs(300)
    core = core_elm(20, n_classes=classes, solver="pruned", random_state=5)
    core.fit(X, y)
    loaded = reopen(core, tmp_path / "model")
    kind = ELMClassifier if classes else ELMRegressor
    assert (
        loaded.get_params()
        == kind(20, features="random", solver="pruned", random_state=5).get_params()
    )
    assert_array_equal(loaded.predict(X), core.predict(X)[:, 0])


@pytest.mark.parametrize("method", METHODS)
def test_a_file_holds_rows_only_on_request(tmp_path, method):
    X, y = table(300)
    original = model(interval=method).fit(X, y)
    original.save(tmp_path / "whole", keep_rows=True)
    original.save(tmp_path / "usual")
    original.save(tmp_path / "light", trainable=False)
    for name, holds_rows in (("whole", True), ("usual", False), ("light", False)):
        saved = (tmp_path / name).read_bytes()
        assert all((value.tobytes() in saved) == holds_rows for value in (*X[:20].ravel(), *y[:20]))
    light = surefoot.load(tmp_path / "light")
    assert_array_equal(light.predict_interval(X), original.predict_interval(X))
    with pytest.raises(ValueError, match="trainable=False"):
        light.partial_fit(X, y)
    assert error(light.fit(X, y)) == error(original)
    original.partial_fit(X, y)

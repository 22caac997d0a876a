"""partial_fit with a row at a time, which puts off the solve."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot
from cores import core_elm
from reference import elm as reference
from reference.elm_tables import METHODS, blobs, orders, table
from surefoot import ELMClassifier, ELMRegressor

X, y = table(2400)
START = 2000  # Nothing is renewed before 2,500 rows.


def fitted(neurons=21, **arguments):
    return ELMRegressor(neurons, adapt=False, random_state=0, **arguments).fit(X[:START], y[:START])


def feed(model, first, last):
    for i in range(START + first, START + last):
        model.partial_fit(X[i : i + 1], y[i : i + 1])
    return model


def test_every_row_is_in_the_next_prediction():
    weights = np.random.default_rng(0).choice([0, 0.5, 1, 3], len(y))
    Y = np.column_stack([y, X[:, 0] ** 2])
    core = core_elm(21, ridge=0.5, adapt=False, random_state=0)
    core.fit(X[:START], Y[:START], weights[:START])
    H = core.hidden(X)
    for end in range(START + 1, len(y)):
        core.partial_fit(X[end - 1 : end], Y[end - 1 : end], weights[end - 1 : end])
        if end % 10 < 3:
            expected = reference.Ridge(H[:end], Y[:end], 0.5, weights[:end]).predict(H[:9])
            assert_allclose(core.predict(X[:9]), expected, atol=1e-9)


@pytest.mark.parametrize(
    "arguments",
    [*({"interval": m} for m in METHODS), {"dof": 4}, {"solver": "pruned"}, {"features": "table"}],
    ids=str,
)
def test_rows_give_what_their_chunk_gives(arguments):
    rows = fitted(**arguments)
    chunk = copy.deepcopy(rows).partial_fit(X[START : START + 50], y[START : START + 50])
    assert_allclose(feed(rows, 0, 50).predict_interval(X), chunk.predict_interval(X), atol=1e-6)


def test_rows_of_classes_give_what_their_chunk_gives():
    X, y, _ = blobs(1050)
    rows = ELMClassifier(20, class_weight={0: 3}, random_state=0).fit(X[:1000], y[:1000])
    chunk = copy.deepcopy(rows).partial_fit(X[1000:], y[1000:])
    for i in range(1000, 1050):
        rows.partial_fit(X[i : i + 1], y[i : i + 1])
    assert_allclose(rows.predict_proba(X), chunk.predict_proba(X), atol=1e-6)


def test_the_layer_is_renewed_at_the_row_that_makes_it_due():
    model = ELMRegressor(10, adapt=False, random_state=0).fit(X[:80], y[:80])
    chunk = copy.deepcopy(model).partial_fit(X[80:100], y[80:100])
    for i in range(80, 100):
        model.partial_fit(X[i : i + 1], y[i : i + 1])
    assert_array_equal(model.predict_interval(X), chunk.predict_interval(X))


@pytest.mark.parametrize("interval", ["conformal", None])
def test_neither_predicting_nor_saving_changes_a_later_bit(tmp_path, interval):
    quiet, busy = fitted(interval=interval), fitted(interval=interval)
    for i in range(0, 150, 3):
        feed(busy, i, i + 3).predict(X[:1])
        if i % 30 == 0:
            busy.save(tmp_path / "model", keep_rows=True)
            busy = surefoot.load(tmp_path / "model") if i % 60 else copy.copy(busy)
        if i % 50 == 0:
            assert_array_equal(
                busy.predict(X), feed(fitted(interval=interval), 0, i + 3).predict(X)
            )
    assert_array_equal(busy.predict(X), feed(quiet, 0, 150).predict(X))


def test_an_untrainable_file_has_learned_the_last_rows_and_does_not_hold_them(tmp_path):
    model = feed(fitted(), 0, 5)
    model.save(tmp_path / "model", trainable=False)
    assert X[START, 0].tobytes() not in (tmp_path / "model").read_bytes()
    light = surefoot.load(tmp_path / "model")
    assert_array_equal(light.predict_interval(X), model.predict_interval(X))


def test_a_calibration_holds_until_the_next_row():
    model, plain = feed(fitted(), 0, 5), feed(fitted(), 0, 6)
    before = model.predict(X)
    model.calibrate(X[-300:], y[-300:] + 5)
    assert_array_equal(model.predict(X), before)
    assert np.diff(model.predict_interval(X)).mean() > 5
    assert_array_equal(feed(model, 5, 6).predict_interval(X), plain.predict_interval(X))


@pytest.mark.parametrize(
    ("row", "target", "message"),
    [
        (X[0], np.nan, "y contains"),
        (X[0] * np.inf, 0, "X contains"),
    ],
)
def test_a_bad_row_is_refused_by_the_call_that_brings_it(row, target, message):
    model, spared = (feed(fitted(dtype="float32"), 0, 5) for _ in range(2))
    with pytest.raises(ValueError, match=message):
        model.partial_fit([row], [target])
    assert_array_equal(feed(model, 5, 140).predict(X), feed(spared, 5, 140).predict(X))


def test_threads_that_predict_see_one_state_or_another():
    model, twin = fitted(), fitted()
    states = {feed(twin, i, i + 1).predict(X[:4]).tobytes() for i in range(150)}
    feed(model, 0, 1)
    with ThreadPoolExecutor(3) as pool:
        learning = pool.submit(feed, model, 1, 150)
        seen = set(pool.map(lambda _: model.predict(X[:4]).tobytes(), range(300)))
    assert seen <= states
    assert_array_equal(learning.result().predict(X), twin.predict(X))


def test_a_level_that_a_frozen_robust_fit_cannot_learn_is_named():
    X, y = orders(10_010)
    model = ELMRegressor(10, adapt=False, dof=4, random_state=0).fit(X[:10_000], y[:10_000])
    late = X.assign(shop="late")
    for i in range(10_000, 10_009):
        model.partial_fit(late[i : i + 1], y[i : i + 1])
    with pytest.warns(UserWarning, match="'shop'.*'late'.*frozen"):
        model.partial_fit(late[-1:], y[-1:])

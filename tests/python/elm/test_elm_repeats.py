"""Rows that must not vouch for each other: repeats, and groups."""

import warnings

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.datasets import load_diabetes
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, cross_val_score

import surefoot.dask
from cores import core_elm
from reference.elm import Ridge
from reference.elm_tables import blobs, error, table
from surefoot import ELMClassifier, ELMRegressor, KalmanMLPRegressor
from surefoot.intervals import coverage

X_all, y_all = load_diabetes(return_X_y=True)
X, y, X_new, y_new = X_all[:300], y_all[:300], X_all[300:], y_all[300:]

MODELS = {
    "random": lambda **more: ELMRegressor(features="random", random_state=0, **more),
    "table": lambda **more: ELMRegressor(features="table", random_state=0, **more),
    "kalman": lambda **more: KalmanMLPRegressor(random_state=0, **more),
}
each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)
each_layer = pytest.mark.parametrize("features", ["random", "table"])


def merging():
    return pytest.warns(UserWarning, match="only repeat an earlier row.*merge_repeats=False")


def assert_as_good_as(fit, clean):
    assert fit.score(X_new, y_new) > clean.score(X_new, y_new) - 0.03
    assert coverage(y_new, fit.predict_interval(X_new)) > 0.87


@each_model
@pytest.mark.parametrize(("copies", "jitter"), [(2, 0), (5, 0.01)])
def test_copies(make, copies, jitter):
    rng = np.random.default_rng(0)
    many = np.tile(X, (copies, 1))
    many += jitter * X.std(axis=0) * rng.normal(size=many.shape)
    with merging():
        fit = make().fit(many, np.tile(y, copies))
    assert_as_good_as(fit, make().fit(X, y))


LABELS = {
    "text": lambda rows: [f"row {i}" for i in rows],
    "number": lambda rows: rows,
    "shuffled": lambda rows: np.random.default_rng(0).permutation(rows) * 7,
    "hours": lambda rows: rows / 60,
    "time": lambda rows: pd.to_datetime(rows, unit="h"),
}


def labelled(X, label, first=0):
    return pd.DataFrame(X).add_prefix("x").assign(id=LABELS[label](first + np.arange(len(X))))


@pytest.mark.parametrize("label", LABELS)
def test_copies_that_differ_in_a_label(label):
    with merging():
        fit = ELMRegressor(random_state=0).fit(labelled(np.tile(X, (2, 1)), label), np.tile(y, 2))
    clean = ELMRegressor(random_state=0).fit(labelled(X, label), y)
    new = labelled(X_new, label, first=600)
    assert fit.score(new, y_new) > clean.score(new, y_new) - 0.03
    assert coverage(y_new, fit.predict_interval(new)) > 0.87


def test_the_kalman_regressor_sees_through_a_row_number():
    with merging():
        MODELS["kalman"](max_epochs=2).fit(labelled(np.tile(X, (2, 1)), "number"), np.tile(y, 2))


@each_layer
def test_replicates_are_groups(features):
    who = np.repeat(np.arange(100), 3)
    noisy = y[who] + 10 * np.random.default_rng(0).normal(size=300)
    with warnings.catch_warnings(action="error"):
        fit = MODELS[features]().fit(X[who], noisy)
    assert_as_good_as(fit, MODELS[features]().fit(X[who], noisy, groups=who))


def test_the_search_can_be_switched_off():
    fit = MODELS["random"](merge_repeats=False).fit(np.tile(X, (2, 1)), np.tile(y, 2))
    assert coverage(y_new, fit.predict_interval(X_new)) < 0.5


@each_layer
def test_the_same_chunk_again(features):
    clean, stream = MODELS[features]().fit(X, y), MODELS[features]().partial_fit(X, y)
    for _ in range(2):
        with merging():
            stream.partial_fit(X, y)
    assert_as_good_as(stream, clean)


def test_copies_in_other_chunks_of_dask():
    with merging():
        fit = surefoot.dask.fit(
            MODELS["table"](), da.from_array(np.tile(X, (2, 1)), chunks=(300, 10)), np.tile(y, 2)
        )
    assert_as_good_as(fit, MODELS["table"]().fit(X, y))


@each_layer
def test_more_copies_than_the_sample_holds(features):
    fit = MODELS[features](n_neurons=200).fit(np.tile(X, (80, 1)), np.tile(y, 80))
    assert_as_good_as(fit, MODELS[features](n_neurons=200).fit(X, y))


def test_oversampling_stays_as_weight():
    X, y = table(400, inputs=8)
    rows = np.r_[np.arange(400), np.repeat(np.arange(200), 3)]
    core = core_elm(30, ridge=0.1, adapt=False, random_state=0)
    core.fit(X[rows], y[rows])
    assert core.n_merged == 600
    expected = Ridge(core.hidden(X), y, 0.1, np.bincount(rows)).predict(core.hidden(X))
    assert_allclose(core.predict(X)[:, 0], expected, atol=1e-9)


def test_the_kalman_regressor_weighs_every_row_that_it_was_given():
    with merging():
        fit = MODELS["kalman"](max_epochs=2).fit(np.tile(X, (80, 1)), np.tile(y, 80))
    assert_array_equal(
        fit.row_weights_, np.tile(MODELS["kalman"](max_epochs=2).fit(X, y).row_weights_, 80)
    )


@each_layer
def test_a_classifier_on_tripled_rows(features):
    X, y, _ = blobs(2300, distance=1.0)
    X = np.c_[X, np.random.default_rng(1).normal(size=(2300, 4))]
    model = ELMClassifier(features=features, random_state=0)
    clean = log_loss(y[300:], model.fit(X[:300], y[:300]).predict_proba(X[300:]))
    with merging():
        model.fit(np.tile(X[:300], (3, 1)), np.tile(y[:300], 3))
    assert log_loss(y[300:], model.predict_proba(X[300:])) < 1.03 * clean


def slow_process(rows, seed):
    rng = np.random.default_rng(seed)
    X = np.zeros((rows, 5))
    for t in range(1, rows):
        X[t] = 0.97 * X[t - 1] + 0.24 * rng.normal(size=5)
    return X, X[:, 0] - X[:, 1] + 0.5 * np.sin(X[:, 2]) + 0.4 * rng.normal(size=rows)


@each_model
def test_a_forward_filled_lab_value(make):
    (X, y), (X_new, y_new) = slow_process(3000, 0), slow_process(3000, 1)
    with merging():
        fit = make().fit(X, np.repeat(y[::20], 20))
    assert fit.score(X_new, y_new) > 0.8
    assert coverage(y_new, fit.predict_interval(X_new)) > 0.85


def honest_tables():
    rng = np.random.default_rng(0)
    X, y = table(1000)
    replicated = np.repeat(X[:20], 50, axis=0)
    yield "a few settings", replicated, replicated[:, 0] + 0.3 * rng.normal(size=1000)
    some = X[np.r_[:600, :400]]
    yield "some replicates", some, some[:, 0] + 0.3 * rng.normal(size=1000)
    levels = rng.integers(3, size=(1000, 4))
    yield "all categorical", levels, levels.sum(axis=1) + rng.integers(2, size=1000)
    yield "sorted and rounded", X[np.argsort(y)], np.sort(y).round(1)
    yield "mostly zero", X, np.maximum(y - 1, 0)
    yield "a step without noise", X[:, :1], 1.0 * (X[:, 0] > 0)
    yield "a curve without noise", X[:, :1], np.sin(3 * X[:, 0])
    yield "a slow process", *slow_process(1000, 0)


@pytest.mark.parametrize("case", honest_tables(), ids=lambda case: case[0])
@pytest.mark.parametrize("numbered", [False, True])
def test_independent_rows_are_left_alone(case, numbered):
    _, X, y = case
    X = np.c_[X, np.arange(len(X))] if numbered else X
    with warnings.catch_warnings(action="error"):
        fits = [
            ELMRegressor(10, adapt=False, merge_repeats=merges, random_state=0).fit(X, y)
            for merges in (True, False)
        ]
    assert_array_equal(fits[0].predict(X), fits[1].predict(X))


def subjects(count, visits, seed):
    """Traits that tell a subject from all others, and an effect of its own that they do not."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(count), visits)
    X = np.c_[rng.normal(size=(count, 5))[who], rng.normal(size=len(who))]
    return X, X[:, 0] + X[:, 5] + rng.normal(size=count)[who] + 0.3 * rng.normal(size=len(who)), who


@each_layer
@pytest.mark.parametrize("dof", [np.inf, 4])
def test_groups_calibrate_for_new_subjects(features, dof):
    (X, y, who), (X_new, y_new, _) = subjects(100, 10, 0), subjects(2000, 1, 1)
    model = MODELS[features](n_neurons=200, dof=dof)

    model.fit(X, y, groups=[f"subject {each}" for each in who])
    assert 0.87 < coverage(y_new, model.predict_interval(X_new)) < 0.95
    assert model.score(X_new, y_new) > 0.55  # The truth has 0.65.


@each_layer
def test_groups_calibrate_a_classifier(features):
    (X, y, who), (X_new, y_new, _) = subjects(100, 10, 0), subjects(2000, 1, 1)
    model = ELMClassifier(200, features=features, random_state=0)
    alone = log_loss(y_new > 0, model.fit(X, y > 0).predict_proba(X_new))
    grouped = log_loss(y_new > 0, model.fit(X, y > 0, groups=who).predict_proba(X_new))
    assert grouped < 0.48 < alone


def test_a_grouped_fit_goes_on_learning(tmp_path):
    X, y = table(1500)
    ELMRegressor(50, random_state=0).fit(X[:300], y[:300], groups=np.arange(300) // 3).save(
        tmp_path / "m"
    )
    model = surefoot.load(tmp_path / "m")
    before = error(model)
    assert error(model.partial_fit(X[300:], y[300:])) < before


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        (np.zeros(300), "one group"),
        (np.arange(7), "7 values but X has 300"),
        ([None, *range(299)], "masked value at row 0"),
        (X, r"shape \(300, 10\)"),
    ],
)
def test_bad_groups(groups, message):
    fit = ELMRegressor(10, random_state=0).fit(X, y)
    before = fit.predict(X)
    with pytest.raises(ValueError, match=f"groups.*{message}"):
        fit.fit(X, y, groups=groups)
    assert_array_equal(fit.predict(X), before)


def test_routed_groups_must_be_requested_or_declined():
    def scores(model):
        groups = np.arange(300) // 3
        return cross_val_score(model, X, y, cv=GroupKFold(2), params={"groups": groups})

    with config_context(enable_metadata_routing=True):
        with pytest.raises(ValueError, match="groups.*not explicitly set"):
            scores(ELMRegressor(10))
        for is_wanted in (True, False):
            assert np.isfinite(scores(ELMRegressor(10).set_fit_request(groups=is_wanted))).all()

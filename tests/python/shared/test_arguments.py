"""A model does what its arguments say, and the core has the same defaults."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

import surefoot
import surefoot.river
from surefoot import ELMClassifier, ELMRegressor, Forecaster, KalmanMLPRegressor, SoftSensor
from surefoot._shared import metadata
from surefoot.core import KalmanFilter

# These tests give the same rows again and again.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.*only repeat an earlier row")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 2))
y = X[:, 0] + 0.1 * RNG.normal(size=300)
LABELS = np.where(y > 0.5, "high", "low")


def regressor(**arguments):
    return KalmanMLPRegressor((3,), **{"random_state": 0} | arguments).partial_fit(X, y)


def reloaded(model, path):
    model.save(path)
    return surefoot.load(path)


def from_a_stale_file(model, path):
    """As release 0.1.0 saved it: with the new arguments beside a core that has the old ones."""
    model._core._save(path, model._describe())
    return surefoot.load(path)


@pytest.fixture(
    params=[
        lambda model, path: model,
        lambda model, path: copy.copy(model),
        lambda model, path: pickle.loads(pickle.dumps(model)),
        reloaded,
        from_a_stale_file,
    ],
    ids=["itself", "copy", "pickle", "file", "stale file"],
)
def carried(request, tmp_path):
    return lambda model: request.param(model, tmp_path / "model")


@pytest.mark.parametrize(
    "cls", [Forecaster, SoftSensor, KalmanMLPRegressor, KalmanFilter, ELMRegressor, ELMClassifier]
)
def test_every_argument_is_documented(cls):
    entries = [line.split(" : ")[0] for line in inspect.getdoc(cls).splitlines() if " : " in line]
    assert {*inspect.signature(cls).parameters} <= {n for e in entries for n in e.split(", ")}


@pytest.mark.parametrize(
    "model",
    [
        Forecaster(random_state=0),
        SoftSensor(random_state=0),
        KalmanMLPRegressor(random_state=0).partial_fit(X, y),
        ELMRegressor(random_state=0).fit(X, y),
    ],
)
def test_cpp_has_the_defaults_of_python(model):
    assert model._core._options() == type(model._core)()._options()


def test_a_constructor_names_what_it_does_not_take():
    with pytest.raises(TypeError, match="ELMRegressor.*'neurons'"):
        ELMRegressor(neurons=3)
    with pytest.raises(TypeError, match="Forecaster.*positional"):
        Forecaster(8, 24)
    with pytest.raises(AttributeError, match="dof is read-only"):
        Forecaster().dof = 4


@pytest.mark.parametrize("call", ["update", "run"])
def test_midstream_arguments_hold_from_the_next_row(carried, call):
    model = regressor().set_params(confidence_level=0.99)
    model.outlier_threshold = 1e6
    model = carried(model)
    expected = model.predict_interval(X[:1], 0.99)[0]
    step = model.update(X[0], 50.0) if call == "update" else model.run(X[:1], [50.0])
    assert np.ravel([step.lower, step.upper]) == pytest.approx(expected)
    assert step.outlier_score > 6
    assert not step.is_outlier


def test_a_saved_core_has_the_midstream_arguments(tmp_path):
    loaded = reloaded(regressor().set_params(confidence_level=0.99), tmp_path / "model")
    assert loaded._core._options()["confidence_level"] == 0.99


@pytest.mark.parametrize("value", [90, "high"])
def test_a_bad_midstream_argument_stops_learning_and_changes_nothing(value):
    model = regressor()
    before = pickle.dumps(model._core)
    model.set_params(confidence_level=value, outlier_threshold=3)
    for _ in range(2):
        with pytest.raises((TypeError, ValueError), match="confidence_level"):
            model.update(X[0], 1.0)
    assert pickle.dumps(model._core) == before
    assert model.set_params(confidence_level=0.8).update(X[0], 99.0).is_outlier


@pytest.mark.parametrize(
    ("make", "target", "name", "value"),
    [
        (regressor, y, "dof", 1.0),
        (regressor, y, "rank", 3),
        (regressor, y, "random_state", 1),
        (lambda: ELMRegressor(8).fit(X, y), y, "n_neurons", 9),
        (lambda: ELMRegressor(8).fit(X, y), y, "interval", None),
        (lambda: ELMClassifier(8).fit(X, LABELS), LABELS, "class_weight", {"low": 2}),
        (lambda: ELMClassifier(8).fit(X, LABELS), LABELS, "class_weight", "balanced"),
    ],
)
def test_other_arguments_warn_once_that_they_wait_for_fit(carried, make, target, name, value):
    model = make()
    unchanged = carried(copy.copy(model))
    model = carried(model.set_params(**{name: value}))
    model.predict(X)
    with pytest.warns(UserWarning, match=f"{name}=.* will wait for fit") as caught:
        model.partial_fit(X, target)
    assert caught[0].filename == __file__
    model.partial_fit(X, target)
    unchanged.partial_fit(X, target).partial_fit(X, target)
    assert_array_equal(model.predict(X), unchanged.predict(X))


@pytest.mark.parametrize(
    "model",
    [
        KalmanMLPRegressor([3], dof=4, dtype=np.float32, rank=None, max_epochs=2),
        KalmanMLPRegressor(3, process_noise=0, random_state=np.random.default_rng(0), max_epochs=2),
        ELMRegressor(8, n_jobs=1, interval=None, random_state=np.int8(1)),
        ELMClassifier(8, class_weight="balanced"),
        ELMClassifier(8, class_weight={True: 3}),
    ],
)
def test_unchanged_arguments_do_not_warn(carried, model):
    model = carried(copy.copy(model).fit(X, y > 0.5))
    model.set_params(**model.get_params()).partial_fit(X, y > 0.5)
    assert model.score(X, y > 0.5) > 0


def test_a_refit_and_a_search_do_not_warn():
    model = regressor(max_epochs=2).set_params(dof=8.0).fit(X, y).partial_fit(X, y)
    assert GridSearchCV(model, {"dof": [2.0, 4.0]}, cv=2).fit(X, y).score(X, y) > 0.9


def test_comparing_arguments_draws_no_random_number():
    source = np.random.default_rng(0)
    model = regressor(random_state=source).set_params(confidence_level=0.8)
    before = source.bit_generator.state
    model.update(X[0], y[0])
    assert source.bit_generator.state == before


def test_an_elms_threads_change_at_once(carried):
    model = carried(ELMRegressor(8).fit(X, y).set_params(n_jobs=2))
    model.predict(X)
    assert model._core._options()["n_jobs"] == 2
    with pytest.raises(ValueError, match="n_jobs must not be 0"):
        model.set_params(n_jobs=0).predict(X)
    with pytest.raises(ValueError, match="n_jobs"):
        model.partial_fit(X, y)


def test_an_argument_that_a_file_or_a_pickle_lacks_takes_the_cores_value(tmp_path):
    model = ELMRegressor(8, adapt=False).fit(X, y)
    saved, state = metadata.decode(model._describe().encode()), model.__getstate__()
    del saved["arguments"]["adapt"], state["adapt"]
    model._core._save(tmp_path / "model", metadata.encode(saved))
    unpickled = ELMRegressor.__new__(ELMRegressor)
    unpickled.__setstate__(state)
    for old in (surefoot.load(tmp_path / "model"), unpickled):
        assert old.partial_fit(X, y).get_params() == model.get_params()


def test_the_river_adapter_follows_its_attributes():
    model = surefoot.river.KalmanMLPRegressor((3,), seed=0)
    model.dof = 5.0  # Nothing is learned yet.
    model.learn_one({"a": 1.0}, 1.0)
    model.mutate({"confidence_level": 0.99})
    model = pickle.loads(pickle.dumps(model))
    model = model.clone({"outlier_threshold": 9.0}, include_attributes=True)
    model.learn_one({"a": 2.0}, 2.0)
    held = model.estimator._core._options()
    assert (held["dof"], held["confidence_level"], held["outlier_threshold"]) == (5, 0.99, 9)
    with pytest.raises(ValueError, match="not a mutable"):
        model.mutate({"dof": 3.0})
    model.dof = 3.0
    with pytest.warns(UserWarning, match="dof=3.0 will wait for fit"):
        model.learn_one({"a": 3.0}, 3.0)

"""Copies and pickles of every public class."""

import copy
import pickle
import pickletools

import numpy as np
import pytest

import surefoot
import surefoot.river
from surefoot.core import KalmanFilter, Mlp

X = np.random.default_rng(0).normal(size=(60, 2))
y = X[:, 0] * X[:, 1]
NETWORK = Mlp([2, 3, 1])

#: How to make each model, and how to teach it.
MODELS = {
    "forecaster": (lambda: surefoot.Forecaster(random_state=0), lambda m: m.run(y)),
    "regressor": (lambda: surefoot.KalmanMLPRegressor((3,)), lambda m: m.partial_fit(X, y)),
    "elm_regressor": (lambda: surefoot.ELMRegressor(8), lambda m: m.partial_fit(X, y)),
    "elm_classifier": (lambda: surefoot.ELMClassifier(8), lambda m: m.partial_fit(X, y > 0)),
    "filter": (
        lambda: KalmanFilter(NETWORK, NETWORK.initial_weights(0), p0=1, q0=0, r0=1),
        lambda m: m.run(X, y),
    ),
    "river": (surefoot.river.KalmanMLPRegressor, lambda m: m.learn_one({"a": 1.0}, 2.0)),
}


def learned(name):
    make, teach = MODELS[name]
    model = make()
    teach(model)
    return model


def our_names(value):
    """The names in this package that the pickle of a value holds, with their modules."""
    opcodes = pickletools.genops(pickle.dumps(value, protocol=3))  # The last to spell them out.
    names = [text for opcode, text, _ in opcodes if opcode.name == "GLOBAL"]
    return [name.replace(" ", ".") for name in names if name.startswith("surefoot")]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("name", MODELS)
def test_a_copy_learns_on_its_own(name, duplicate):
    original, teach = learned(name), MODELS[name][1]
    before, twin = pickle.dumps(original), duplicate(original)
    assert type(twin) is type(original)
    teach(twin)
    assert pickle.dumps(original) == before
    teach(original)
    assert pickle.dumps(original) != before


def test_pickles_name_only_public_modules_and_classes():
    forecaster = learned("forecaster")
    results = [forecaster.run(y), forecaster.update(1.0), forecaster.forecast()]
    values = [*results, NETWORK, *map(learned, MODELS), *(make() for make, _ in MODELS.values())]
    for value in values:
        names = our_names(value)
        assert f"{type(value).__module__}.{type(value).__name__}" in names
        assert [name for name in names if "._" in name] == []
        assert type(pickle.loads(pickle.dumps(value))) is type(value)

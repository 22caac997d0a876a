"""Save a small model of each kind and state, in the format of the installed release.

It adds only what the format's folder lacks. The files never change: they test that old files open.
"""

import copy
import json
import pickle
import struct
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import surefoot
import surefoot.river
from surefoot._elms.compiled import Elm
from surefoot.core import KalmanFilter, Mlp

HERE = Path(__file__).parent
INTERVALS = ["conformal", "ensemble", "confidence_weighted", "bayesian", "jackknife", "constant"]


def rows(first, last):
    """Data from a formula, since a random generator's stream may change between releases."""
    t = np.arange(first, last)
    X = pd.DataFrame({"a": np.sin(t * np.pi / 6), "b": np.cos(0.37 * t)})
    return X, (X["a"] * X["b"] + X["a"] + 0.1 * np.sin(t**2)).to_numpy()


def labels(y):
    return np.array(["low", "mid", "high"])[np.digitize(y, [-0.3, 0.3])]


def filters():
    X, y = rows(0, 80)
    network = Mlp([2, 2, 1], "sigmoid", skip=True)
    yield "mlp", network
    forms = {
        "dense": {},
        "float32": {"dtype": "float32", "method": "iterated"},
        "unscented": {"method": "unscented"},
        "information": {"method": "information"},
        "low_rank": {"rank": 3},
    }
    for name, form in forms.items():
        model = KalmanFilter(
            network, network.initial_weights(0), p0=1, q0=1e-5, r0=0.01, dof=4, **form
        )
        model.run(X, y)
        yield f"filter_{name}", model


def regressors():
    X, y = rows(0, 80)
    regressor = surefoot.KalmanMLPRegressor((2,), random_state=0).fit(X, y)
    yield "regressor_table", regressor
    yield "regressor_on_trial", regressor.partial_fit(X[:30], y[:30] + 20)
    several = surefoot.KalmanMLPRegressor((2,), random_state=0)
    yield "regressor_outputs", several.partial_fit(X, np.c_[y, 3 - y])
    given = surefoot.KalmanMLPRegressor((2,), rank=3, process_noise=1e-5, random_state=0)
    yield "regressor_low_rank", given.partial_fit(X, y)
    X, y = rows(-400, 80)
    cornered = surefoot.KalmanMLPRegressor((2,), missing_values=-9999, random_state=0)
    yield "regressor_specialist", cornered.partial_fit(X, y + 20 * (X["b"] > 0.9), 2 + X["a"])


def forecasters():
    def after(values, inputs=False, **options):
        model = surefoot.Forecaster(2, hidden_layer_sizes=(2,), random_state=0, **options)
        if len(values):
            model.run(values, rows(80 - len(values), 80)[0][["b"]] if inputs else None)
        return model

    y = rows(-400, 80)[1]
    seasonal = {"inputs": True, "season": 12, "horizon": 3}
    yield "forecaster", after(np.r_[y[-80:-20], np.nan, y[-19:-1], 30], **seasonal)
    yield "forecaster_new", after([])
    yield "forecaster_warm_up", after(y[-12:], horizon=2)
    yield "forecaster_plain", after(y, missing_values=-9999)
    yield "forecaster_seasonal", after(y, **seasonal | {"horizon": 14})
    yield "forecaster_far", after(y, horizon=50)
    yield "forecaster_gap", after(np.r_[y[:-5], [np.nan] * 5], horizon=3)
    yield "forecaster_stuck", after(np.r_[y[:-12], [y[-13]] * 12], horizon=3)
    yield "forecaster_suspect", after(np.r_[y[:-2], 30, 31], horizon=3, max_burst=4)
    yield (
        "forecaster_marked",
        after(np.r_[y[:-9], -9999, y[-8:]], season="auto", horizon=12, window=300),
    )
    dated = surefoot.Forecaster(2, hidden_layer_sizes=(), horizon=3, holidays="NO", random_state=0)
    days = pd.date_range("2023-01-01", periods=len(y))
    dated.run(pd.Series(y, days), pd.DataFrame({"b": np.where(y > 1, "TV", None)}, days))
    yield "forecaster_dated", dated
    noisy = np.r_[y[:-60], 100 * np.sin(np.arange(60) ** 2)]
    yield "forecaster_shelved", after(noisy, season=12)


def long_rows(first, last):
    """Two series by the hour. The clocks go back soon after row 80."""
    stamps = pd.Timestamp("2024-10-23 15:00", tz="Europe/Oslo") + pd.to_timedelta(
        range(first, last), "h"
    )
    y = rows(first, last)[1]
    return pd.concat(pd.DataFrame({"unique_id": k, "ds": stamps, "y": k * y}) for k in (1, 2))


def fleets():
    fleet = surefoot.Fleet(6, season=12, lags=2, hidden_layer_sizes=(2,))
    fleet.run(long_rows(-40, 80))
    yield "fleet", fleet


def soft_sensors():
    X, y = rows(0, 80)
    model = surefoot.SoftSensor(max_delay=5, random_state=0)
    model.run(X, np.where(np.arange(80) % 2, y, np.nan), delay=3)  # The last label is still due.
    yield "soft_sensor", model


def elms():
    X, y = rows(0, 80)
    for name in INTERVALS:
        yield f"elm_{name}", surefoot.ELMRegressor(6, interval=name, random_state=0).fit(X, y)
    yield "elm_pruned", surefoot.ELMRegressor(6, solver="pruned", dof=4, random_state=0).fit(X, y)
    yield "elm_classifier", surefoot.ELMClassifier(6, random_state=0).fit(X, labels(y))
    yield "elm_robust", surefoot.ELMRegressor(6, dof=4, random_state=0).fit(X, np.c_[y, 3 - y])
    yield "elm_untrainable", surefoot.ELMRegressor(6, random_state=0).fit(X, y)
    raw = surefoot.ELMRegressor(6, random_state=0).fit(X.assign(b=X["b"].mask(y > 1)), y)
    yield "elm_table", raw.calibrate(*rows(90, 140))
    with warnings.catch_warnings(action="ignore"):  # One target is wild.
        doubting = surefoot.ELMRegressor(6, random_state=0).fit(X, np.r_[-9999, y[1:]])
    yield "elm_with_rows", doubting
    yield "elm_unfitted", Elm(n_neurons=6, features="random")
    X, y = rows(-10_000, 80)
    long = surefoot.ELMRegressor(6, interval="constant", random_state=0)
    yield "elm_frozen", long.fit(X.round(1), y.round(1))


def models():
    for family in (filters, regressors, forecasters, fleets, soft_sensors, elms):
        yield from family()


def pickled():
    """An object of each class that pickles, and each model's state where they differ."""
    X, y = rows(0, 80)
    core = Elm(n_neurons=6, features="random")
    core.fit(X, y)
    adapter = surefoot.river.KalmanMLPRegressor((2,), seed=0)
    for sample, target in zip(X.to_dict("records"), y, strict=True):
        adapter.learn_one(sample, target)
    forecaster = surefoot.Forecaster(horizon=2, random_state=0)
    yield "results", [forecaster.run(y), forecaster.update(0.5), forecaster.forecast()]
    yield "river", adapter
    yield "core_elm", core
    yield "regressor_unfitted", surefoot.KalmanMLPRegressor((2,), random_state=0)
    kept = ["mlp", "filter_dense", "regressor_outputs", "elm_conformal", "elm_classifier"]
    yield from soft_sensors()
    yield from (
        each for each in models() if each[0] in [*kept, "forecaster", "forecaster_gap", "fleet"]
    )


def _inputs(model, X):
    return X[["b"]] if model._core.n_exog() else None


def said(model):
    """What a model says of new rows: its points, and any lower and upper bounds.

    Of a Forecaster or a Fleet that is the next Step. Formats 1 and 2 recorded whole forecasts,
    whose first steps were that Step.
    """
    X, _ = rows(80, 90)
    if isinstance(model, Mlp):
        return {"points": model.forward(np.linspace(-1, 1, model.n_weights), X)}
    if isinstance(model, KalmanFilter):
        return {"points": model.predict(X, return_std=True)}
    if isinstance(model, surefoot.Forecaster):
        step = copy.copy(model).update(0, _inputs(model, X[:1]))
        return {"points": [step.prediction], "bounds": [[step.lower, step.upper]]}
    if isinstance(model, surefoot.Fleet):
        steps = copy.copy(model).run(long_rows(80, 81))
        return {"points": np.c_[steps["prediction"], steps["ds"].dt.hour]}
    if isinstance(model, surefoot.SoftSensor):
        now = copy.copy(model).update(X.iloc[0])
        return {"points": [now.prediction], "bounds": [[now.lower, now.upper]]}
    if isinstance(model, surefoot.river.KalmanMLPRegressor):
        return {"points": [model.predict_one(sample) for sample in X.to_dict("records")]}
    if isinstance(model, surefoot.ELMClassifier):
        return {"points": model.predict_proba(X)}
    if not getattr(model, "is_fitted", hasattr(model, "n_features_in_")):
        return {}
    return {"points": model.predict(X), "bounds": model.predict_interval(X)}


def error_after_learning(model):
    """The mean error on 300 more rows: as a stream learns them, or after `partial_fit` on them."""
    if isinstance(model, surefoot.Fleet):
        steps = model.run(long_rows(80, 380))
        return (steps["prediction"] - steps["observed"]).abs().mean()
    X, y = rows(80, 380)
    if np.shape(said(model).get("points"))[1:] == (2,):
        y = np.c_[y, 3 - y]
    if isinstance(model, surefoot.river.KalmanMLPRegressor):
        model, X = model.estimator, X.to_numpy()
    if isinstance(model, surefoot.ELMClassifier):
        chances = model.partial_fit(X, labels(y)).predict_proba(X)
        return np.abs(chances - (labels(y)[:, None] == model.classes_)).mean()
    if isinstance(model, surefoot.Forecaster):
        found = model.run(y, _inputs(model, X)).prediction
    elif isinstance(model, surefoot.SoftSensor):
        found = model.run(X, y, delay=1).prediction
    elif isinstance(model, surefoot.KalmanMLPRegressor):
        found = model.run(X, y).prediction
    elif isinstance(model, KalmanFilter):
        found = model.run(X, y)
    else:
        model.partial_fit(X, y)
        found = model.predict(X)
    return np.nanmean(np.abs(found.reshape(y.shape) - y))


def can_learn(path):
    return path.stem not in ("mlp", "elm_untrainable")


def open_file(path):
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else surefoot.load(path)


def current_version():
    with tempfile.TemporaryDirectory() as folder:
        Mlp([1, 1]).save(Path(folder, "model"))
        return struct.unpack_from("<I", Path(folder, "model").read_bytes(), 8)[0]


def add_files(folder):
    folder.mkdir(exist_ok=True)
    for name, model in models():
        if not (path := folder / f"{name}.surefoot").exists():
            ways = {"elm_untrainable": {"trainable": False}, "elm_with_rows": {"keep_rows": True}}
            model.save(path, **ways.get(name, {}))
    for name, model in pickled():
        if not (path := folder / f"{name}.pickle").exists():
            path.write_bytes(pickle.dumps(model))
    for path in [*folder.glob("*.surefoot"), *folder.glob("*.pickle")]:
        if path.stem == "results" or path.with_suffix(".json").exists():
            continue
        model = open_file(path)
        expected = {key: np.asarray(value).tolist() for key, value in said(model).items()}
        expected["class"] = type(model).__name__
        if can_learn(path):
            expected["error"] = error_after_learning(model)
        path.with_suffix(".json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "some bounds are infinite")
    add_files(HERE / f"format-{current_version()}")

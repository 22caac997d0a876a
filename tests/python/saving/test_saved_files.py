"""What any release stored opens, predicts the same, and goes on learning at least as well.

It need not learn the same bits. A Forecaster keeps its next Step, and its forecasts are new.
"""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import surefoot
from saved.make_files import HERE, can_learn, current_version, error_after_learning, open_file, said
from saved.make_histories import next_medians
from surefoot import _bridge

pytestmark = pytest.mark.filterwarnings("ignore:some bounds are infinite")

FILES = sorted(
    path
    for path in HERE.glob("format-*/*")
    if path.suffix != ".json" and path.with_suffix(".json").exists()
)
HISTORIES = sorted(HERE.glob("histories-*/*.surefoot"))


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


def expected_of(path):
    return json.loads(path.with_suffix(".json").read_text())


@each(FILES)
def test_it_opens_and_predicts_the_same(path):
    model, expected = open_file(path), expected_of(path)
    assert type(model).__name__ == expected["class"]
    if hasattr(model, "n_features_in_"):
        assert list(model.feature_names_in_) == ["a", "b"]
    if hasattr(model, "classes_"):
        assert list(model.classes_) == ["high", "low", "mid"]

    found, steps = said(model), slice(None)
    if isinstance(model, surefoot.Forecaster | surefoot.Fleet):
        steps = slice(None, None, len(expected["points"]) // len(found["points"]))
    assert set(found) == set(expected) - {"class", "error"}
    if "points" in found:
        assert_allclose(found["points"], expected["points"][steps], rtol=1e-5, atol=1e-6)
    if "bounds" in found:
        bounds = np.array(expected["bounds"][steps])
        is_recalibrated = path.parent.name == "format-1" and isinstance(model, surefoot.Forecaster)
        slack = np.nan_to_num(np.diff(bounds), posinf=0) / 4 if is_recalibrated else 1e-6
        is_near = np.vectorize(np.isclose)(found["bounds"], bounds, atol=slack, equal_nan=True)
        assert (is_near | np.isinf(bounds)).all()


@each(HISTORIES)
def test_its_next_forecasts_are_as_good_as_those_of_its_release(path):
    truth = pd.read_csv(path.with_suffix(".csv"))
    if "ds" in truth:
        truth["ds"] = pd.to_datetime(truth["ds"])
    released = truth.pop("median")
    found = next_medians(surefoot.load(path), truth)
    # docs/saving.md gives the errors of these three.
    limit = 1.2 if path.stem in ("load", "turnover", "heated_load_found") else 1.1
    assert (found - truth.y).abs().mean() < limit * (released - truth.y).abs().mean()


@pytest.mark.parametrize("name", ["rare_sales", "rare_sales_no_season"])
def test_the_means_of_an_upgraded_model_add_up(name):
    mean = surefoot.load(HERE / "histories-2" / f"{name}.surefoot").forecast().mean
    assert mean.mean() == pytest.approx(0.2 * 5, rel=0.35)


def test_an_upgraded_window_tells_its_stand_ins():
    rebuilt = surefoot.load(HERE / "histories-2" / "load.surefoot")
    assert rebuilt.history()["is_stand_in"].tolist() == [True] * 8 * 168
    assert rebuilt.history().index[-1] == rebuilt.n_seen_ - 1
    assert (
        "is_stand_in" not in surefoot.load(HERE / "histories-2" / "load_found.surefoot").history()
    )
    kept_by_fleet = surefoot.load(HERE / "histories-2" / "fleet_load.surefoot")[0].history()
    assert (~kept_by_fleet["is_stand_in"]).sum() == 200


@each([path for path in FILES if path.stem.startswith("forecaster") and "new" not in path.stem])
def test_an_old_forecaster_forecasts_with_finite_bounds(path):
    model = open_file(path)
    ahead = model.forecast(exog=np.zeros(model.horizon) if model._core.n_exog() else None)
    assert np.isfinite([ahead.lower, ahead.upper]).all()
    assert (ahead.lower < ahead.upper).all()


@each([path for path in FILES if can_learn(path)])
def test_it_goes_on_learning_as_well(path):
    assert error_after_learning(open_file(path)) < 1.05 * expected_of(path)["error"]


@each([path for path in FILES if path.suffix == ".surefoot"])
def test_it_is_the_same_when_saved_again(path, tmp_path):
    model = open_file(path)
    model.save(tmp_path / "again")
    np.testing.assert_equal(said(surefoot.load(tmp_path / "again")), said(model))


@each(sorted(HERE.glob("format-*/results.pickle")))
def test_pickled_results_open(path):
    trace, step, ahead = open_file(path)
    assert isinstance(trace, surefoot.Trace)
    assert trace.to_frame().shape == (80, 6)
    assert isinstance(step, surefoot.Step)
    assert step.cleaned == (step.prediction if step.is_outlier else 0.5)
    assert isinstance(ahead, surefoot.Forecast)
    assert ((ahead.lower < ahead.mean) & (ahead.mean < ahead.upper)).all()


def test_every_kind_has_a_file_in_the_current_format():
    def kinds(pattern):
        paths = HERE.glob(f"{pattern}/*.surefoot")
        return {_bridge.read_saved(path)[0] for path in paths if path.stem != "fleet"}

    assert kinds(f"format-{current_version()}") == kinds("format-*")


def test_an_old_river_model_takes_a_new_feature():
    model, sample = open_file(HERE / "format-1" / "river.pickle"), {"a": 0.5, "b": 0.5}
    before = model.predict_one(sample)
    model.learn_one(sample | {"c": 2.0}, np.nan)
    assert model.predict_one(sample) == pytest.approx(before)

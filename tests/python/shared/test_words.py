"""Text that `missing_values` lists is a missing cell, in every stream model and container."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import surefoot

WORDS = ["Bad Input", "Error 502"]
CLEAN = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)).round(3), columns=[*"aby"])
CLEAN.iloc[[30, 50], 0] = CLEAN.iloc[[40], 2] = np.nan
TEXT = CLEAN.astype(str).where(CLEAN.notna(), "Bad Input")
TEXT.iloc[50, 0] = "Error 502"
FORMS = {
    "pandas": lambda table: (table[["a", "b"]], table["y"]),
    "polars": lambda table: (pl.from_pandas(table[["a", "b"]]), pl.from_pandas(table["y"])),
    "lists": lambda table: (table.to_numpy()[:, :2].tolist(), table["y"].tolist()),
}
MODELS = {
    surefoot.Forecaster: lambda model, X, y: model.run(y, X),
    surefoot.KalmanMLPRegressor: lambda model, X, y: model.run(X, y),
    surefoot.SoftSensor: lambda model, X, y: model.run(X, y, 1),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize("kind", MODELS)
def test_listed_words_are_missing_also_after_saving(kind, form, tmp_path):
    run, model = MODELS[kind], kind(missing_values=WORDS, random_state=0)
    right = run(kind(missing_values=np.nan, random_state=0), *FORMS["pandas"](CLEAN)).prediction
    run(model, *form(TEXT[:35]))
    model.save(tmp_path / "model")
    for again in surefoot.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)):
        assert_array_equal(run(again, *form(TEXT[35:])).prediction, right[35:])
        assert list(again.missing_values) == WORDS


def test_single_rows_a_fleet_and_clean_take_them():
    assert np.isnan(surefoot.Forecaster(missing_values="Off").update("Off").outlier_score)
    regressor = surefoot.KalmanMLPRegressor(missing_values="Off").fit(CLEAN[["b"]], CLEAN["b"])
    assert np.isfinite(regressor.update(["Off"], "Off").cleaned)
    assert_array_equal(surefoot.clean(TEXT["y"], missing_values=WORDS), surefoot.clean(CLEAN["y"]))
    days = pd.date_range("2024", periods=80)
    found, right = (
        surefoot.Fleet(3, exog_cols=["a"], missing_values=WORDS).run(table.assign(ds=days))
        for table in (TEXT, CLEAN)
    )
    pd.testing.assert_frame_equal(found, right)

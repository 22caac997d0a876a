"""Data as users hold it, bad arguments, and the limits."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from surefoot import Forecaster

from .streams import model, noise, plant, series, table

Y = np.round(20 * series(n=200))
U = np.column_stack([np.round(5 * noise(200)), noise(200, 1) > 0])


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = {
    "list": lambda a: a.tolist(),
    "read-only": read_only,
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=0)[::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "big-endian": lambda a: a.astype(">f8"),
    "float32": lambda a: a.astype(np.float32),
    "integer": lambda a: a.astype(np.int16),
    "column": lambda a: a.reshape(len(a), -1),
    "pandas": pd.DataFrame,
    "nullable": lambda a: pd.DataFrame(a).astype("Int64"),
    "polars": lambda a: pl.Series(a) if a.ndim == 1 else pl.DataFrame(a),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_gives_the_same_as_a_float_array(form):
    results = []
    for convert in (form, np.asarray):
        forecaster = model(horizon=3)
        trace = forecaster.run(convert(Y), convert(U))
        simulated = forecaster.simulate(convert(U), history=(convert(Y[:9]), convert(U[:9])))
        results.append([table(trace), forecaster.forecast(3, convert(U[:3])).upper, simulated])
    for ours, expected in zip(*results, strict=True):
        np.testing.assert_array_equal(ours, expected)


def test_booleans_and_lone_samples_in_any_form():
    flags = U[:, 1] > 0
    expected = table(model().run(flags.astype(float), U))
    forecaster, frame = model(), pd.DataFrame(U, columns=["a", "b"])
    rows = [[U[i], U[i].tolist(), frame.iloc[i], frame.iloc[[i]]][i % 4] for i in range(200)]
    steps = [table(forecaster.update(*sample)) for sample in zip(flags, rows, strict=True)]
    np.testing.assert_array_equal(np.vstack(steps), expected)
    assert forecaster.forecast(exog=U[0]).mean == forecaster.forecast(exog=U[:1]).mean


@pytest.mark.parametrize(
    ("gap", "marks"),
    [(None, None), (pd.NA, None), (-200, -200), (-1, [-200, -1]), (np.inf, np.inf)],
)
def test_marks_for_missing_are_nan(gap, marks):
    y, u = Y.astype(object), U.astype(object) + 100
    y[50], u[60, 0] = gap, gap
    filled = U + 100
    filled[60, 0] = filled[59, 0]
    expected = model().run(np.where(np.arange(200) == 50, np.nan, Y), filled)
    trace = model(missing_values=marks).run(y, u)
    np.testing.assert_array_equal(table(trace), table(expected))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-01", periods=200, freq="h", tz="Europe/Rome"),
        pd.DatetimeIndex(pd.date_range("2024", periods=200, freq="MS").tolist()),
        pd.DatetimeIndex(pd.date_range("2024", periods=200, freq="B").tolist()),
        pd.to_datetime(np.arange(200) + 0.05 * noise(200), unit="s"),
        pd.period_range("2024", periods=200, freq="Q"),
        pd.timedelta_range(0, periods=200, freq="s"),
        pd.Index(np.random.default_rng(0).permutation(200)),
    ],
)
def test_a_regular_index_comes_back_without_a_warning(index):
    assert model().run(pd.Series(Y, index)).to_frame().index.equals(index)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"confidence_level": 90}, "got 90; use 0.9"),
        ({"lags": 0}, "lags must be from 1 to 500, got 0"),
        ({"lags": 2.5}, "lags must be a whole number, got 2.5"),
        ({"lags": 10**9}, "lags must be from"),
        ({"season": 1}, "season must be from 2"),
        ({"season": 10**12}, "season must be from 2 to 100000"),
        ({"horizon": 10**6}, "horizon must be from 1 to 1000"),
        ({"max_burst": 0}, "max_burst must be from 1"),
        ({"outlier_threshold": np.nan}, "outlier_threshold must be"),
        ({"dof": -1}, "dof must be positive, got -1"),
        ({"missing_values": [None]}, "missing_values must be numbers or text, got None"),
        ({"hidden_layer_sizes": (0,)}, "hidden_layer_sizes must be positive"),
        ({"hidden_layer_sizes": (2,) * 50}, "50 layers"),
        ({"hidden_layer_sizes": (450, 450)}, "limit of 5000.*rank"),
        ({"hidden_layer_sizes": (2**62, 2**62)}, "limit of 5000"),
        ({"random_state": -1}, "random_state must not be negative"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Forecaster(**options)


FRAME = pd.DataFrame(U, columns=["a", "b"])
INFINITE = np.where(np.arange(200)[:, None] == 150, [0, np.inf], U)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.forecast(5, U[:5]), "make it with horizon=5"),
        (lambda m: m.forecast(0), "steps must be positive"),
        (lambda m: m.forecast(), r"pass exog of shape \(3, 2\)"),
        (lambda m: m.forecast(3, U[:2]), "2 row.*pass 3"),
        (lambda m: m.forecast(2, FRAME[["b", "a"]][:2]), r"learned with \['a', 'b'\]"),
        (lambda m: m.update(1.0), r"pass exog of shape \(1, 2\)"),
        (lambda m: m.update([1, 2], U[0]), "y has 2 values"),
        (lambda m: m.update("high", U[0]), "y holds 'high'"),
        (lambda m: m.update(1.0, FRAME.iloc[0][::-1]), "has the columns"),
        (lambda m: m.run(Y), r"pass exog of shape \(200, 2\)"),
        (lambda m: m.run(Y, U[:, 0]), "1 column.*learned with 2"),
        (lambda m: m.run(Y, U[1:]), "199 row.*pass 200"),
        (lambda m: m.run([], U[:1]), "1 row.*pass 0"),
        (lambda m: m.run(U, U), r"y must be 1-D, got shape \(200, 2\)"),
        (lambda m: m.run(Y, INFINITE), "inf at row 150, column 1"),
        (lambda m: m.run(Y, FRAME.rename(columns={"b": "c"})), "'c'"),
        (lambda m: m.run(Y, FRAME.assign(b="on")), "'on' at row 0, column 'b'"),
        (lambda m: m.simulate(5), r"pass exog of shape \(5, 2\)"),
        (lambda m: m.simulate(None), "exog is None"),
        (lambda m: m.simulate(10**12), "number of steps must be from 1"),
        (lambda m: m.simulate(U, history=Y), "history must be a pair"),
        (lambda m: m.simulate(U, history=(Y, None)), "history's exog"),
        (lambda m: m.simulate(U, history=([], None)), "history has no rows"),
        (lambda m: m.simulate(U, history=([np.nan], U[:1])), "no finite value"),
    ],
)
def test_a_bad_call_says_what_to_pass_and_changes_nothing(call, message):
    forecaster = model(horizon=3)
    forecaster.run(Y, FRAME)
    before = pickle.dumps(forecaster)
    with pytest.raises((ValueError, TypeError), match=message):
        call(forecaster)
    assert pickle.dumps(forecaster) == before


def test_inputs_cannot_join_later():
    forecaster = model()
    forecaster.run(Y)
    with pytest.raises(ValueError, match="leave exog out"):
        forecaster.run(Y, U)


@pytest.mark.parametrize(("columns", "message"), [(400, "limit of 5000"), (5000, "exog columns")])
def test_too_many_inputs_are_refused_and_fix_nothing(columns, message):
    forecaster = model()
    with pytest.raises(ValueError, match=message):
        forecaster.run(Y[:3], np.zeros((3, columns)))
    np.testing.assert_array_equal(table(forecaster.run(Y)), table(model().run(Y)))


def test_simulation_needs_a_model():
    with pytest.raises(ValueError, match="first run it"):
        model().simulate(5)


def test_arguments_are_read_only_and_shown():
    forecaster = Forecaster(4, season=7, missing_values=-200)
    assert repr(forecaster) == "Forecaster(lags=4, season=7, missing_values=-200.0)"
    with pytest.raises(AttributeError, match="read-only"):
        forecaster.horizon = 3


@pytest.mark.parametrize(
    "options",
    [{"lags": 1}, {"lags": 30, "season": 2}, {"hidden_layer_sizes": (6, 4)}, {"dof": np.inf}],
)
def test_unusual_options_learn(options):
    y, u = plant()
    trace = model(horizon=2, **options).run(y, u)
    assert np.abs(trace.prediction - y)[1000:].mean() < 0.3 * np.abs(np.diff(y)).mean()


def test_a_mark_is_matched_in_float32():
    y = Y.astype(np.float32)
    y[150] = -999.9
    assert np.isnan(model(missing_values=-999.9).run(y).outlier_score[150])


def test_the_inputs_may_have_their_own_marks():
    flag = (U[:, 0] > 0).astype(float)
    expected = model().run(Y, flag).prediction
    spared = model(missing_values=0, exog_missing_values=None)
    np.testing.assert_array_equal(spared.run(Y, flag).prediction, expected)
    np.testing.assert_array_equal(
        model(exog_missing_values=0).run(Y, flag).prediction,
        model().run(Y, np.where(flag, 1, np.nan)).prediction,
    )
    assert not np.array_equal(model(missing_values=0).run(Y, flag).prediction[1:], expected[1:])


def test_an_empty_chunk_changes_nothing_and_rows_are_counted():
    forecaster = model()
    assert len(forecaster.run([])) == 0
    forecaster.run(np.r_[np.nan, Y], np.r_[U[:1], U])
    assert len(forecaster.run([], U[:0])) == 0
    assert forecaster.n_seen_ == len(Y) + 1


def test_nothing_but_nan_gets_a_warning():
    with pytest.warns(UserWarning, match="infinite"):
        model().run(np.full(30, np.nan))


@pytest.mark.parametrize(("hidden", "lags"), [((), 500), ((8,), 500), ((16,), 286)])
def test_the_stated_limits_on_lags(hidden, lags):
    Forecaster(lags, season=24, hidden_layer_sizes=hidden).update(1.0)
    with pytest.raises(ValueError, match=f"lags.*{lags + 1}"):
        Forecaster(lags + 1, season=24, hidden_layer_sizes=hidden)

"""The rows that a Forecaster keeps, and the marks that it finds among them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from surefoot import Forecaster

from .streams import mae, model, noise, plant, series, table

pytestmark = pytest.mark.filterwarnings("ignore:some bounds")


def after(y, exog=None, **options):
    forecaster = model(**options)
    forecaster.run(y, exog)
    return forecaster


@pytest.mark.parametrize(
    ("options", "rows"),
    [({}, 1500), ({"season": 24}, 9600), ({"season": (5, 200)}, 1600), ({"window": 70}, 70)],
)
def test_the_history_is_the_last_rows_as_they_came(options, rows):
    y, u = plant(10_000)
    y[-10], u[-5] = 50, np.nan
    frame = pd.DataFrame({"level": y, "pump": u}).rename_axis("position")
    kept = after(frame["level"], frame[["pump"]], **options).history()
    pd.testing.assert_frame_equal(kept, frame[-rows:], check_index_type=False)


@pytest.mark.parametrize(
    ("freq", "options", "rows"),
    [
        (None, {"season": None}, 520),
        (None, {"season": 24}, 1344),
        ("h", {}, 1344),
        ("h", {"holidays": "US"}, 9600),
        ("D", {}, 1500),
        ("2D", {"season": 5}, 600),
    ],
)
def test_without_inputs_the_window_goes_by_the_calendar(freq, options, rows):
    y = pd.Series(noise(10_000), freq and pd.date_range("1970-01-01", periods=10_000, freq=freq))
    assert len(after(y, **{"season": "auto"} | options).history()) == rows


def test_columns_without_names_and_no_rows():
    assert list(after(noise(5), np.zeros((5, 2))).history()) == ["y", "x0", "x1"]
    assert model().history().shape == (0, 1)


def test_a_forecast_does_not_depend_on_rows_before_the_window():
    y = series("daily", 60)
    first, second = (after(np.r_[start, y[-15:]], window=15, horizon=4) for start in ([1], [90, 7]))
    assert_array_equal(first.forecast().upper, second.forecast().upper)


@pytest.mark.parametrize("gap", [100, 5000, 100_001])
def test_a_long_gap_does_not_push_the_history_out(gap):
    y = series("daily", 1400 + gap + 30)
    seen = np.r_[y[:1400], np.full(gap, np.nan), y[-30:-24]]
    forecaster = after(seen, season=24, horizon=24)
    assert forecaster.history()["y"].count() > 1200
    assert forecaster.history().index[-1] == len(seen) - 1
    assert mae(forecaster.forecast().median, y[-24:]) < 0.17


@pytest.mark.parametrize(
    ("window", "message"),
    [(1, "from 2 to 1000000"), (10**7, "from 2 to 1000000"), ("all", 'a whole number or "auto"')],
)
def test_a_bad_window_is_refused(window, message):
    with pytest.raises((TypeError, ValueError), match=f"window must be {message}"):
        Forecaster(window=window)


def test_the_limit_on_the_window_counts_the_inputs():
    forecaster = model(window=1_000_000)
    with pytest.raises(ValueError, match="with 19 exog column.*952380 at most"):
        forecaster.update(1.0, np.zeros(19))
    forecaster.update(1.0, np.zeros(18))


@pytest.mark.parametrize("horizon", [1, 5, 40, 300])
def test_a_long_run_skips_only_what_would_leave_no_trace(horizon):
    y, u = plant(9000)
    whole, pieces = after(y, u, horizon=horizon), model(horizon=horizon)
    for at in range(0, len(y), 100):
        pieces.run(y[at : at + 100], u[at : at + 100])
    assert pickle.dumps(whole) == pickle.dumps(pieces)


CODES = [-9999, -999.9, -99, 9999, 999.99, 65535, 6553.5, -32768, 2**31 - 1, 3.4028235e38, -200, -1]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("mark", CODES)
def test_a_mark_is_missing_and_flagged(mark, dtype):
    y, is_mark = series("daily", 600).astype(dtype), np.isin(np.arange(600) // 10, [20, 59])
    dirty, blank = (np.where(is_mark, each, y).astype(dtype) for each in (mark, np.nan))
    found, told = model(season=24, horizon=24), model(season=24, horizon=24)
    trace = found.run(dirty)
    assert_array_equal(trace.prediction, told.run(blank).prediction)
    assert trace.is_outlier[is_mark].all()
    assert_array_equal(found.forecast().upper, told.forecast().upper)
    assert pickle.loads(pickle.dumps(found)).marks_ == (dirty[-1],)


def test_marks_from_the_first_row_on():
    forecaster = after(np.r_[np.full(30, -9999), series(n=50)], horizon=3)
    assert forecaster.history()["y"].min() > 8


def test_marks_in_an_input_and_in_its_plan():
    y, u = plant()
    dirty, blank = (np.where(np.arange(len(u)) % 100 == 99, each, u) for each in (-9999, np.nan))
    found, told = model(horizon=2), model(horizon=2)
    assert_array_equal(table(found.run(y, dirty)), table(told.run(y, blank)))
    assert found.marks_ == (-9999,)
    assert_array_equal(found.forecast(exog=[1, -9999]).median, told.forecast(exog=[1, 1]).median)


def real_values():
    rng, t = np.random.default_rng(0), np.arange(600)
    yield "a job at 100", np.where(t % 24 == 2, 100, 5 + 0.1 * noise(600))
    yield "closed days", np.where(t % 50 == 49, 0, 500 + noise(600))
    yield "a cap", np.minimum(800 + 100 * noise(600), 999.9)
    yield "uptime", np.where(t % 100 < 20, 20 + noise(600), 99.9)
    yield "a price", np.where(t % 30 < 5, 399, 999)
    yield "a list price", np.where(t % 4 < 2, 999, rng.integers(349, 450, 600))
    yield "a block size", np.where(t < 400, 2 ** rng.integers(11, 14, 600), 32768)
    yield "a return", np.where(t == 300, -1, (rng.random(600) < 0.2) * rng.integers(5, 20, 600))
    yield "a first frost", 20 - t / 20 + noise(600)
    yield "a weak signal", np.round(-95 + 2 * noise(600))
    yield "a fall below 0", np.where(t < 300, 50, -50) + noise(600)


@pytest.mark.parametrize("y", dict(real_values()).values(), ids=dict(real_values()))
def test_real_values_are_no_marks(y):
    assert after(y).marks_ == ()


@pytest.mark.parametrize("options", [{"missing_values": ()}, {"outlier_threshold": np.inf}])
def test_the_search_for_marks_can_be_stopped(options):
    forecaster = pickle.loads(pickle.dumps(model(**options)))
    forecaster.run(np.r_[series(n=100), np.full(20, -9999)])
    assert forecaster.marks_ == ()
    assert forecaster.history()["y"].iloc[-1] == -9999

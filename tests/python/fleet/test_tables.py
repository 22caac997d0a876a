"""Data as users hold it gives the forecast of the clean table."""

import copy
import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import surefoot

from .long_tables import POINTS, QUICK, ZONE, fleet_of, hours, numbers, stamps_of, table

CLEAN = table(hours())
DAILY = table(pd.date_range("2024-01-01", periods=100), period=7)


def with_ids(ids):
    return CLEAN.assign(unique_id=CLEAN["unique_id"].map(dict(zip("abc", ids, strict=True))))


def test_each_series_is_a_forecaster():
    fleet = fleet_of()
    steps, ahead = fleet.run(CLEAN), fleet.forecast(quantiles=[0.1, 0.9])
    assert list(ahead) == ["unique_id", "ds", *POINTS, "q0.1", "q0.9"]
    assert (len(fleet), list(fleet), fleet.freq_) == (3, ["a", "b", "c"], "h")
    assert stamps_of(ahead) == list(pd.date_range("2024-01-21", periods=6, freq="h"))
    for key, rows in CLEAN.groupby("unique_id"):
        model = surefoot.Forecaster(season=(24, 168), horizon=6, random_state=0, **QUICK)
        trace, expected = model.run(rows["y"]), model.forecast()
        both = pd.concat([rows[["unique_id", "ds"]], trace.to_frame(observed=True)], axis=1)
        assert_frame_equal(steps[steps["unique_id"] == key], both)
        found = ahead[ahead["unique_id"] == key]
        assert_array_equal(numbers(found).T, [getattr(expected, name) for name in POINTS])
        assert_array_equal(found[["q0.1", "q0.9"]], expected.quantile([0.1, 0.9]))
        assert_array_equal(fleet[key].forecast().median, expected.median)


HOURLY_FORMS = {
    "shuffled": CLEAN.sample(frac=1, random_state=0),
    "newest first": CLEAN[::-1],
    "exact repeats": pd.concat([CLEAN, CLEAN[100:700]]),
    "other columns": CLEAN.assign(note="x")[["y", "note", "ds", "unique_id"]],
    "in the index": CLEAN.set_index(["unique_id", "ds"]),
    "a series": CLEAN.set_index(["unique_id", "ds"])["y"],
    "integer ids": with_ids([2, 10, 2**63 - 1]),
    "float ids": with_ids([2.0, 10.0, 11.0]),
    "object ids": CLEAN.astype({"unique_id": object}),
    "categories": CLEAN.astype({"unique_id": pd.CategoricalDtype(["z", "c", "b", "a"])}),
    "categories of stamps": CLEAN.astype({"ds": "category"}),
    "nullable": with_ids([1, 2, 3]).convert_dtypes(),
    "arrow types": CLEAN.convert_dtypes(dtype_backend="pyarrow"),
    "seconds": CLEAN.astype({"ds": "datetime64[s]"}),
    "nanoseconds": CLEAN.astype({"ds": "datetime64[ns]"}),
    "objects": CLEAN.astype({"ds": object, "y": object}),
    "utc": CLEAN.assign(ds=CLEAN["ds"].dt.tz_localize("UTC")),
    "zoned": CLEAN.assign(ds=CLEAN["ds"].dt.tz_localize("Asia/Kathmandu")),
    "half past": CLEAN.assign(ds=CLEAN["ds"] + pd.Timedelta("30min")),
    "text": CLEAN.astype({"ds": str}),
    "text with an offset": CLEAN.assign(ds=CLEAN["ds"].dt.strftime(" %Y-%m-%dT%H:%M+05:30")),
    "periods": CLEAN.assign(ds=CLEAN["ds"].dt.to_period("h")),
    "polars": pl.from_pandas(CLEAN),
    "polars text": pl.from_pandas(CLEAN.astype({"ds": str})),
    "polars categories": pl.from_pandas(CLEAN).cast({"unique_id": pl.Enum(["c", "b", "a"])}),
    "polars zoned": pl.from_pandas(CLEAN.assign(ds=CLEAN["ds"].dt.tz_localize(ZONE))),
    "arrow": pa.table(CLEAN),
}
DAILY_FORMS = {
    "dates": DAILY.assign(ds=DAILY["ds"].dt.date),
    "text": DAILY.astype({"ds": str}),
    "periods": DAILY.assign(ds=DAILY["ds"].dt.to_period("D")),
    "mornings": DAILY.assign(ds=(DAILY["ds"] + pd.Timedelta("6h")).dt.tz_localize(ZONE)),
    "polars dates": pl.from_pandas(DAILY).cast({"ds": pl.Date}),
    "arrow dates": DAILY.astype({"ds": "date32[pyarrow]"}),
}


@pytest.mark.parametrize(
    ("clean", "frame"),
    [pytest.param(CLEAN, frame, id=name) for name, frame in HOURLY_FORMS.items()]
    + [pytest.param(DAILY, frame, id=f"daily {name}") for name, frame in DAILY_FORMS.items()],
)
def test_a_form_of_the_table_gives_the_same_forecast(clean, frame, tmp_path):
    fleet = fleet_of()
    steps = fleet.run(frame)
    assert len(steps) == len(clean)
    assert len(fleet.events(steps)) == len(fleet.events(fleet_of().run(clean)))
    fleet.save(tmp_path / "fleet")
    ahead = surefoot.load(tmp_path / "fleet").forecast()
    assert type(ahead) is (pd.DataFrame if isinstance(frame, pd.Series) else type(frame))
    assert_array_equal(numbers(ahead), numbers(fleet_of(clean).forecast()))


@pytest.mark.parametrize(
    "frame",
    [HOURLY_FORMS[name] for name in ("integer ids", "seconds", "zoned", "half past", "periods")]
    + [DAILY_FORMS["dates"], DAILY_FORMS["mornings"]],
)
def test_results_have_the_ids_and_stamps_of_the_frame(frame):
    assert_frame_equal(fleet_of().run(frame)[["unique_id", "ds"]], frame[["unique_id", "ds"]])


@pytest.mark.parametrize("frame", [HOURLY_FORMS["polars zoned"], DAILY_FORMS["polars dates"]])
def test_polars_results_have_them_too_and_null_for_nan(frame):
    frame = frame.cast({"unique_id": pl.Categorical})
    fleet = fleet_of()
    steps = fleet.run(frame)
    assert steps.schema == fleet.run(frame).schema == fleet.run(frame[:0]).schema
    assert steps.select("unique_id", "ds").equals(frame.select("unique_id", "ds"))
    assert steps.schema["ds"] == frame.schema["ds"]
    assert steps["prediction"].null_count() == 3


@pytest.mark.parametrize("spacing", [1, 3600])
def test_integer_steps(spacing):
    ahead = fleet_of(table(7 + spacing * np.arange(480)), season=(24, 168)).forecast()
    assert stamps_of(ahead) == list(7 + spacing * np.arange(480, 486))
    assert_array_equal(numbers(ahead), numbers(fleet_of(CLEAN).forecast()))


def test_a_frame_without_ids_is_one_series():
    fleet = fleet_of(CLEAN[:480].drop(columns="unique_id"))
    expected = fleet_of(CLEAN[:480]).forecast().drop(columns="unique_id")
    assert_frame_equal(copy.copy(fleet).forecast(), expected)
    assert fleet[None].horizon == 6


def test_absent_rows_are_gaps():
    absent = (np.random.default_rng(1).random(len(CLEAN)) < 0.2) & (CLEAN["ds"].dt.hour % 23 > 0)
    as_nan, as_mark = (CLEAN.assign(y=CLEAN["y"].mask(absent, mark)) for mark in (np.nan, -999))
    expected = fleet_of().run(as_nan)
    assert_frame_equal(fleet_of().run(CLEAN[~absent]), expected)
    assert_frame_equal(fleet_of(missing_values=-999).run(as_mark), expected)
    assert_frame_equal(fleet_of().run(as_nan.convert_dtypes()), expected)
    assert_frame_equal(fleet_of().run(pl.from_pandas(as_nan)).to_pandas(), expected)


def test_a_float32_mark_is_matched():
    marked = CLEAN.assign(y=CLEAN["y"].mask(CLEAN.index == 50, -999.9).astype(np.float32))
    assert np.isnan(fleet_of(missing_values=-999.9).run(marked)["observed"][50])


@given(
    start=st.sampled_from(["2024-04-05", "2024-10-04"]),
    cuts=st.lists(st.integers(40, 60), max_size=4),
    overlap=st.integers(0, 30),
    n_jobs=st.sampled_from([None, 2, -1]),
)
def test_any_nights_give_what_one_run_gives(start, cuts, overlap, n_jobs):
    """The cuts fall round a change of the clocks."""
    stamps = hours(4, start, ZONE)
    frame, whole = table(stamps, "ab"), fleet_of()
    expected = whole.run(frame)
    fleet, parts, edges = fleet_of(n_jobs=n_jobs), [], [0, *sorted(cuts), len(stamps)]
    for first, last in pairwise(edges):
        parts.append(fleet.run(frame[frame["ds"].isin(stamps[max(first - overlap, 0) : last])]))
        fleet = pickle.loads(pickle.dumps(fleet))
    steps = pd.concat(parts).sort_values(["unique_id", "ds"], ignore_index=True)
    names = ["ds", "observed", "outlier_score", "cleaned"]
    assert_frame_equal(steps[names], expected[names])
    assert_frame_equal(fleet.forecast(), whole.forecast())


def test_a_night_run_twice_and_an_empty_night_change_nothing():
    fleet = fleet_of(CLEAN)
    before = pickle.dumps(fleet)
    for frame in (CLEAN, CLEAN[:0]):
        steps = fleet.run(frame)
        assert len(steps) == len(fleet.events(steps)) == 0
        assert_frame_equal(steps, fleet_of().run(CLEAN)[:0])
        assert pickle.dumps(fleet) == before


@pytest.mark.filterwarnings("ignore:.*too few values")
def test_series_that_start_late_stop_or_have_one_row():
    ragged = pd.concat([CLEAN[200:480], CLEAN[480:800], CLEAN[-1:]])
    fleet = fleet_of(ragged)
    ahead = fleet.forecast()
    assert [stamps_of(ahead, key)[0] for key in "abc"] == [hours(21)[i] for i in (480, 320, 480)]
    for key, rows in ragged.groupby("unique_id"):
        alone = fleet_of(rows, freq="h").forecast()
        assert_array_equal(numbers(ahead[ahead["unique_id"] == key]), numbers(alone))

    silent = fleet["b"]
    silent.run(np.full(160, np.nan))
    carried = fleet.forecast(start="2024-01-21").query("unique_id == 'b'")
    assert list(carried["ds"]) == list(silent.forecast().index)
    assert_array_equal(numbers(carried), numbers(silent.forecast().to_frame()))
    assert_frame_equal(fleet.forecast(), ahead)
    del fleet["b"]
    assert "b" not in fleet
    assert_array_equal(numbers(fleet.forecast()), numbers(ahead[ahead["unique_id"] != "b"]))


def test_a_series_without_values_gets_a_warning():
    fleet = fleet_of(CLEAN.assign(y=CLEAN["y"].mask(CLEAN["unique_id"] == "b")))
    with pytest.warns(UserWarning, match="series 'b' has no value yet"):
        assert fleet.forecast()["median"].isna().sum() == 6


@pytest.mark.parametrize("rule", ["mean", "sum", "last"])
def test_rows_within_a_step_are_merged_as_resample_does(rule):
    fine = table(pd.date_range("2024-01-01 00:15", periods=799, freq="15min"), "a")
    fine.loc[103:106, "y"] = np.nan
    steps = fleet_of(freq="h", duplicates=rule).run(fine.sample(frac=1, random_state=0))
    by_hour = fine.set_index("ds")["y"].resample("h")
    expected = by_hour.agg(rule).where(by_hour.count() > 0)
    assert list(steps["ds"]) == list(expected.index)
    np.testing.assert_allclose(steps["observed"], expected, rtol=1e-12)


def test_inputs_are_matched_by_id_and_stamp():
    frame = CLEAN.assign(price=np.random.default_rng(2).normal(size=len(CLEAN)))
    frame["y"] += 5 * frame["price"]
    past = frame[frame["ds"] < "2024-01-20"]
    fleet = fleet_of(past, exog_cols=["price"])
    ahead = fleet.forecast(pl.from_pandas(frame.drop(columns="y")[::-1]))
    model = surefoot.Forecaster(season=(24, 168), horizon=6, random_state=0, **QUICK)
    model.run(frame["y"][:456], frame["price"][:456])
    assert_array_equal(ahead["median"][:6], model.forecast(exog=frame["price"][456:462]).median)
    shared = fleet.forecast(frame[:480].drop(columns="unique_id"))
    assert_frame_equal(shared[:6], ahead[:6])


def test_events_are_those_of_each_trace():
    frame = CLEAN.assign(y=CLEAN["y"] + 90 * (CLEAN.index == 300)).drop(index=[900, 901])
    fleet = fleet_of()
    events = fleet.events(fleet.run(frame))
    assert list(events) == ["unique_id", "start", "end", "rows", "kind", "peak_score"]
    found = events[events["start"] > "2024-01-08"].drop(columns="peak_score")
    assert found.to_numpy().tolist() == [
        ["a", hours()[300], hours()[300], 1, "spike"],
        ["b", hours()[420], hours()[421], 2, "gap"],
    ]

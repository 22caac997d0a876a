"""Ids as frames hold them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from surefoot import plot

from .long_tables import fleet_of, hours, numbers, table

FRAME = table(hours(4), "abc")
KEYED = FRAME.assign(
    store=FRAME["unique_id"].map({"a": 1, "b": 1, "c": 2}),
    item=FRAME["unique_id"].map({"a": "tea", "b": "yam", "c": "tea"}).astype("category"),
).drop(columns="unique_id")


@pytest.mark.parametrize("held", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_several_columns_make_one_id(held):
    fleet = fleet_of(id_col=["store", "item"])
    steps = fleet.run(held(KEYED.sample(frac=1, random_state=0)))
    fleet = pickle.loads(pickle.dumps(fleet))
    found = fleet.forecast()
    assert list(fleet) == [(1, "tea"), (1, "yam"), (2, "tea")]
    assert_array_equal(numbers(found), numbers(fleet_of(FRAME).forecast()))
    assert [str(item) for item in found["item"]][::6] == ["tea", "yam", "tea"]
    assert len(fleet.scores(fleet.backtest(held(KEYED), windows=2, step=3))) == 3
    assert plot.fleet(steps, found, ids=[(2, "tea")]).axes[0].get_title("left") == "2, tea"
    del fleet[1, "yam"]
    assert fleet[2, "tea"].n_seen_ == 96
    with pytest.raises(ValueError, match="lacks the column 'item'"):
        fleet.run(KEYED.drop(columns="item"))
    with pytest.raises(TypeError, match="the type that it had"):
        fleet.run(KEYED.astype({"store": str}))


@pytest.mark.parametrize("in_pandas", [False, True])
def test_arrow_dictionaries_and_nulls(in_pandas):
    def held(frame):
        arrow = pa.Table.from_pandas(frame.astype({"unique_id": "category"}))
        return arrow.to_pandas(types_mapper=pd.ArrowDtype) if in_pandas else arrow

    frame = FRAME.assign(y=FRAME["y"].round().astype("Int64").mask(FRAME.index == 7))
    assert_array_equal(
        numbers(fleet_of(held(frame)).forecast()), numbers(fleet_of(frame).forecast())
    )
    with pytest.raises(ValueError, match="row 9 .* has no 'unique_id'"):
        fleet_of(held(frame.assign(unique_id=frame["unique_id"].mask(frame.index == 9))))


@pytest.mark.parametrize(
    ("dtype", "first"), [("uint64", 2**64 - 3), (object, 10**30), ("Int64", 2**60)]
)
def test_long_integers_stay_apart(dtype, first):
    ids = [first + k for k in range(3)]
    fleet = fleet_of(
        FRAME.assign(unique_id=pd.array([key for key in ids for _ in range(96)], dtype))
    )
    assert (
        list(pickle.loads(pickle.dumps(fleet)))
        == fleet.forecast()["unique_id"][::6].tolist()
        == ids
    )


@pytest.mark.parametrize("first", [np.float64(2**53), np.float32(2**24)])
def test_floats_that_may_have_merged_are_refused(first):
    with pytest.raises(TypeError, match="too long"):
        fleet_of(FRAME[:96].assign(unique_id=first))


def test_an_id_with_a_stray_space_is_refused_with_both_spellings():
    with pytest.raises(ValueError, match="'b' and 'b '"):
        fleet_of(FRAME, FRAME[:1].assign(unique_id="b "))


def test_a_wide_table_is_told_to_melt():
    with pytest.raises(ValueError, match="melt"):
        fleet_of(FRAME.pivot(index="ds", columns="unique_id", values="y"))


def test_events_end_with_their_series():
    fleet = fleet_of()
    steps = fleet.run(FRAME)
    steps.loc[[95, 96], "is_outlier"] = True
    events = fleet.events(steps)
    assert events[["unique_id", "rows"]].to_numpy().tolist() == [["a", 1], ["b", 1]]


def test_a_series_that_only_opens_on_mondays_is_forecast_for_mondays():
    frame = table(pd.date_range("2024-01-01", periods=140), "ab")
    found = fleet_of(
        frame[(frame["unique_id"] == "a") | (frame["ds"].dt.day_of_week == 0)]
    ).forecast()
    assert found["ds"].dt.day_of_week[6:].tolist() == [0] * 6

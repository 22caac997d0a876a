"""However the rows arrive, the forecast is that of the final table."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

from surefoot import Fleet, Forecaster

pytestmark = pytest.mark.filterwarnings("ignore:some bounds", "ignore:all .* missing")

QUICK = {"horizon": 5, "lags": 2, "hidden_layer_sizes": (4,), "random_state": 0}
FREQUENCIES = ["15min", "h", "6h", "D", "B", "W-THU", "MS", "ME", "QS", 1]
ZONES = [None, "UTC", "Europe/Oslo", "America/New_York"]
POINTS = ["mean", "median", "lower", "upper"]


def final_table(rng, freq, ids):
    """With absent rows and blank values. In a zone, the clocks change within it."""
    count = rng.integers(30, 110)
    stamps = np.arange(count) + 17
    if freq != 1:
        zone, start = rng.choice(ZONES), str(rng.choice(["2023-10-28 18:00", "2024-03-09 20:00"]))
        start = pd.Timestamp(start) if freq in ("15min", "h", "6h") else pd.Timestamp(start[:10])
        stamps = pd.date_range(start, periods=count, freq=freq, tz=zone)
    parts = []
    for key in ids:
        x = rng.normal(size=count)
        y = 50 + 5 * np.sin(np.arange(count)) + x + rng.normal(size=count)
        rows = pd.DataFrame({"unique_id": key, "ds": stamps, "y": y, "x": x})
        parts.append(rows[rng.random(count) > 0.1])
    return pd.concat(parts, ignore_index=True), stamps


def arrivals(rng, table):
    """Pieces in any order, which overlap. Wrong and blank values come before the right ones."""
    cuts = np.sort(rng.integers(0, len(table), rng.integers(2, 6)))
    order = (
        rng.permutation(len(table)) if rng.random() < 0.4 else np.argsort(table["ds"].to_numpy())
    )
    pieces = [table.iloc[rows] for rows in np.split(order, cuts) if len(rows)]
    pieces += [
        table.sample(frac=0.2, random_state=rng),
        table.sample(5, random_state=rng).assign(y=np.nan),
    ]
    wrong = table.sample(8, random_state=rng)
    wrong = wrong.assign(y=wrong["y"] * rng.choice([np.nan, 0.1, 100], 8))
    return [wrong, *(pieces[i] for i in rng.permutation(len(pieces)))]


def contained(frame, container):
    is_time = frame["ds"].dtype.kind == "M"
    if container == "text" and is_time and frame["ds"].dt.tz is None:
        return frame.assign(ds=frame["ds"].astype(str))
    return pl.from_pandas(frame) if container == "polars" else frame


@pytest.mark.parametrize("seed", range(60))
def test_a_fleet_does_not_mind_the_order_of_arrival(seed):
    rng, freq = np.random.default_rng(seed), FREQUENCIES[seed % len(FREQUENCIES)]
    table, _ = final_table(rng, freq, "ab")
    container = rng.choice(["pandas", "polars", "text"])
    arguments = QUICK | {"freq": freq, "absent": rng.choice(["gap", "zero"]).item()}
    whole, pieced = Fleet(**arguments), Fleet(**arguments)
    whole.run(contained(table, container))
    for piece in arrivals(rng, table):
        pieced.run(contained(piece, container))
        pieced = pickle.loads(pickle.dumps(pieced))
    right, found = whole.forecast(), pieced.forecast()
    assert list(found["ds"]) == list(right["ds"])
    assert_allclose(found[POINTS].to_numpy(), right[POINTS].to_numpy(), rtol=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_nor_does_a_forecaster_with_inputs(seed):
    rng, freq = np.random.default_rng(1000 + seed), FREQUENCIES[seed % len(FREQUENCIES)]
    table, _ = final_table(rng, freq, "a")
    arguments = QUICK | {"freq": freq, "absent": rng.choice(["gap", "zero"]).item()}
    whole, pieced = Forecaster(**arguments), Forecaster(**arguments)
    whole.run(*(table.set_index("ds")[name] for name in "yx"))
    for piece in arrivals(rng, table):
        pieced.run(*(piece.set_index("ds")[name] for name in "yx"))
    right, found = (model.forecast(exog=np.ones(5)).to_frame() for model in (whole, pieced))
    assert found.index.equals(right.index)
    assert_allclose(found, right, rtol=1e-9)


@pytest.mark.parametrize("how", ["sum", "mean", "last"])
@pytest.mark.parametrize("seed", range(4))
def test_finer_rows_may_come_in_several_calls(how, seed):
    rng = np.random.default_rng(seed)
    stamps = pd.date_range("2024-01-01", periods=24 * 40, freq="h")
    table = pd.DataFrame({"ds": stamps, "y": rng.gamma(2, size=len(stamps))})
    right = Fleet(**QUICK)
    right.run(table.resample("D", on="ds").agg(how).reset_index())
    fleet = Fleet(**QUICK, freq="D", duplicates=how, absent="gap")
    for piece in arrivals(rng, table):
        fleet.run(piece)
    assert_allclose(fleet.forecast()[POINTS], right.forecast()[POINTS], rtol=1e-6)


def daily(days, **ids):
    stamps = pd.date_range("2020-01-01", periods=days)
    noise = np.random.default_rng(0).normal(size=days)
    parts = [
        pd.DataFrame({"unique_id": key, "ds": stamps, "y": level + noise})
        for key, level in ids.items()
    ]
    return pd.concat(parts, ignore_index=True)


def test_run_returns_the_steps_that_were_new_or_changed():
    table, fleet = daily(100, a=50, b=80), Fleet(**QUICK)
    fleet.run(table.drop([40, 99]))
    table.loc[150, "y"] += 1
    steps = fleet.run(table)
    assert steps[["unique_id", "ds"]].equals(
        table.loc[[40, 99, 150], ["unique_id", "ds"]].reset_index(drop=True)
    )
    assert not len(fleet.run(table))


def test_a_full_window_is_corrected_and_what_is_older_is_skipped():
    table = daily(1800, a=50)
    wrong = table.assign(y=table["y"].mask(table.index >= 1790, 5.0))
    right, fleet = Fleet(**QUICK), Fleet(**QUICK)
    right.run(table)
    fleet.run(wrong)
    assert len(fleet.run(table[-30:])) == 10
    assert_allclose(fleet.forecast()[POINTS], right.forecast()[POINTS], atol=0.7)
    before = fleet.forecast()
    assert not len(fleet.run(table[:100].assign(y=0.0)))
    assert fleet.forecast().equals(before)


def test_a_till_log_has_zeros_up_to_the_last_sale_of_any_item():
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2023") + pd.to_timedelta(np.sort(rng.integers(0, 200 * 86400, 400)), "s")
    log = pd.DataFrame(
        {
            "unique_id": np.where(np.arange(400) < 300, rng.choice([*"ab"], 400), "b"),
            "ds": times,
            "y": 1.0,
        }
    )
    fleet = Fleet(**QUICK, freq="D", duplicates="sum")
    for night in (log[:320], log[320:350], log[350:]):
        fleet.run(night)
    sums = log.pivot_table("y", log["ds"].dt.floor("D"), "unique_id", "sum").asfreq("D")
    sums = sums.fillna(0).where(sums.notna().cummax()).melt(value_name="y", ignore_index=False)
    right = Fleet(**QUICK)
    right.run(sums.dropna().reset_index())
    assert fleet.absent_ == "zero"
    assert list(fleet.forecast()["ds"]) == list(right.forecast()["ds"])
    assert_allclose(fleet.forecast()[POINTS], right.forecast()[POINTS])


def test_a_night_is_not_refused_because_a_series_has_gone_quiet():
    table, fleet = daily(400, a=50, b=80), Fleet(**QUICK)
    fleet.run(table[table["ds"] < "2020-03-01"])
    later = table[table["ds"] >= "2020-03-01"]
    later = later[
        (later["unique_id"] == "a") | (np.random.default_rng(0).random(len(later)) < 0.03)
    ]
    for _, month in later.groupby(later["ds"].dt.to_period("M")):
        fleet.run(month)
    assert fleet.forecast().query("unique_id == 'b'")["median"].between(77, 83).all()


def test_a_late_receipt_does_not_replace_an_old_days_total():
    seconds = np.sort(np.random.default_rng(0).integers(0, 120 * 86400, 2000))
    log = pd.DataFrame({"ds": pd.Timestamp("2024") + pd.to_timedelta(seconds, "s"), "y": 1.0})
    fleet = Fleet(**QUICK, freq="D", duplicates="sum")
    fleet.run(log)
    before = fleet[None].history()["y"]
    late = pd.to_datetime(["2024-01-10 12:00", "2024-01-20 12:00", "2024-04-20 12:00"])
    fleet.run(pd.DataFrame({"ds": late, "y": 1.0}))
    changes = fleet[None].history()["y"] - before
    assert changes[changes != 0].to_dict() == {pd.Timestamp("2024-04-20"): 1}
    fleet.run(log[:500].assign(y=2.0))
    assert fleet[None].history()["y"]["2024-01-20"] == 2 * before["2024-01-20"]


@pytest.mark.parametrize(("days", "weeks"), [(200, 40), (201, 40), (204, 40), (205, 41)])
def test_a_week_of_business_days_waits_for_its_friday(days, weeks):
    table = pd.DataFrame({"ds": pd.bdate_range("2024-01-01", periods=days), "y": 1.0})
    assert Fleet(freq="W", duplicates="sum").run(table)["observed"].tolist() == [5] * weeks


def test_periods_of_four_or_five_weeks_are_refused_with_a_remedy_that_keeps_them_apart():
    stamps = pd.Timestamp("2020-01-25") + pd.to_timedelta(np.cumsum([28, 28, 35] * 16), "D")
    with pytest.raises(ValueError, match=r"from 2020-02-22.* four or five weeks; number them"):
        Fleet().run(pd.DataFrame({"ds": stamps, "y": 1.0}))

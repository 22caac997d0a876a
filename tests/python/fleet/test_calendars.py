"""Frequencies, clock changes and opening hours."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.tseries.holiday import USFederalHolidayCalendar

from surefoot import Forecaster

from .long_tables import QUICK, ZONE, fleet_of, hours, numbers, stamps_of, table

pytestmark = pytest.mark.filterwarnings("ignore:.*too few values")

SEASONS = {
    "15min": (96, 672),
    "h": (24, 168),
    "6h": (4, 28),
    "D": 7,
    "B": 5,
    "W": 52,
    "W-WED": 52,
    **dict.fromkeys(["MS", "ME", "BMS", "BME"], 12),
    **dict.fromkeys(["QS", "QE", "QS-FEB", "BQE"], 4),
    **dict.fromkeys(["250ms", "7min", "3D", "2W", "4W", "30D", "YS", "YE", "YE-JUN"], "auto"),
    "2ME": 6,
    **dict.fromkeys(["SMS", "SME", "SMS-16"], 24),
}


@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize("freq", SEASONS)
def test_a_frequency_is_continued_across_absent_rows(freq, is_given):
    stamps = pd.date_range("1961-02-03", periods=66, freq=freq)
    frame = table(stamps[:60], "a").drop(index=[1, 20, 21, 37])
    fleet = fleet_of(frame[:40], frame[38:], freq=freq if is_given else None)
    assert stamps_of(fleet.forecast()) == list(stamps[60:])
    assert (fleet["a"].season, fleet["a"].n_seen_) == (SEASONS[freq], 60)


@pytest.mark.parametrize("freq", ["15min", "D", "W", "M", "Q", "Q-MAR", "Y"])
@pytest.mark.parametrize("rows", [1, 30])
def test_periods_state_their_frequency(freq, rows):
    stamps = pd.period_range("2001-02-03", periods=rows + 6, freq=freq)
    assert stamps_of(fleet_of(table(stamps[:rows])).forecast()) == list(stamps[rows:])


@pytest.mark.parametrize(
    ("stamps", "freq"),
    [
        (pd.date_range("2001-01-01", periods=36, freq="MS") + pd.Timedelta("14D"), None),
        (pd.date_range("2001-01-01", periods=36, freq="ME") + pd.Timedelta("23:59:59"), None),
        (pd.date_range("2001-01-01", periods=36, freq="W-MON"), "W"),
        (pd.date_range("2001-01-01 16:00", periods=36, freq="B", tz="America/New_York"), None),
        (pd.date_range("2001-01-01", periods=36, freq="MS", tz=ZONE), None),
        (pd.date_range("2001-01-01", periods=36, freq="SMS-16") + pd.Timedelta("4D"), None),
        (pd.date_range("2001-01-01", periods=36, freq="15D"), None),
        (pd.date_range("2001-01-01", periods=36, freq="bh"), "bh"),
        (pd.bdate_range("2001-01-01", periods=36, freq="C", weekmask="Mon Wed Fri"), None),
        (pd.date_range("2001-01-01", periods=8, freq="ME"), None),
        (pd.date_range("2001-02-01", periods=8, freq="MS"), None),
        (pd.date_range("2024-03-10", periods=32, freq="D", tz=ZONE), None),
    ],
)
def test_stamps_keep_their_place_in_the_step(stamps, freq):
    assert stamps_of(fleet_of(table(stamps[:-6]), freq=freq).forecast()) == list(stamps[-6:])


@pytest.mark.parametrize(
    ("first", "then", "freq"),
    [("M", "Q", None), ("M", "D", None), ("Q", "Q-JAN", None), ("M", "Y", "MS"), (None, "Q", None)],
)
def test_periods_of_another_unit_are_refused(first, then, freq):
    past = pd.period_range(end="2003-12", periods=30, freq=first or "M")
    fleet = fleet_of(table(past if first else past.to_timestamp()), freq=freq)
    before = pickle.dumps(fleet)
    with pytest.raises(ValueError, match=f"frequency has changed.*series 'a'.*periods of '{then}"):
        fleet.run(table(pd.period_range("2004-03-01", periods=1, freq=then)))
    assert pickle.dumps(fleet) == before
    fleet.run(table(pd.period_range("2004-01", periods=2, freq=first or "M")))


def test_a_day_whose_midnight_is_skipped():
    days = pd.date_range("2024-02-01", periods=44)
    stamps = days.tz_localize("America/Havana", nonexistent="shift_forward")
    assert stamps_of(fleet_of(table(stamps[:-6])).forecast()) == list(stamps[-6:])
    assert stamps_of(fleet_of().run(table(stamps))) == list(stamps)


def test_holidays_are_gaps_in_trading_days():
    trading = pd.offsets.CustomBusinessDay(calendar=USFederalHolidayCalendar())
    fleet = fleet_of(horizon=2)
    steps = fleet.run(table(pd.date_range("2024-01-02", "2024-03-01", freq=trading), "a"))
    assert list(steps["ds"][steps["observed"].isna()].astype(str)) == ["2024-01-15", "2024-02-19"]
    assert list(fleet.forecast()["ds"].astype(str)) == ["2024-03-04", "2024-03-05"]


@pytest.mark.parametrize("seed", range(5))
def test_sparse_sales_are_daily_and_never_closed(seed):
    frame = table(pd.date_range("2024-01-01", periods=90)).sample(frac=0.2, random_state=seed)
    ahead = fleet_of(frame, horizon=14, absent="gap").forecast()
    assert (ahead.groupby("unique_id")["ds"].diff().dropna() == pd.Timedelta("1D")).all()


def test_each_shop_is_forecast_for_its_own_opening_hours():
    stamps = hours(42, "2024-03-04", ZONE)
    shop = stamps[(stamps.hour >= 8) & (stamps.hour <= 17) & (stamps.day_of_week < 6)]
    frame = pd.concat([table(shop, "a"), table(stamps, "b")], ignore_index=True)
    is_past = frame["ds"] < pd.Timestamp("2024-04-06 12:00", tz=ZONE)
    fleet = fleet_of(horizon=20)
    steps = fleet.run(frame[is_past])
    assert steps["observed"].notna().all()
    ahead = fleet.forecast().merge(frame[~is_past], how="left")
    assert stamps_of(ahead) == stamps_of(frame[~is_past])[:20]
    assert stamps_of(ahead, "b") == stamps_of(frame[~is_past], "b")[:20]
    assert (ahead["median"] - ahead["y"]).abs().groupby(ahead["unique_id"]).mean().max() < 2


def test_a_sunday_that_opens_is_learned_and_forecast_once_it_is_a_habit():
    days = pd.date_range("2024-01-01", periods=48)
    fleet = fleet_of(table(days[days.day_of_week < 6], "a"), horizon=7)
    assert 6 not in {stamp.day_of_week for stamp in stamps_of(fleet.forecast())}
    assert len(fleet.run(table(pd.to_datetime(["2024-02-18"]), "a"))) == 1
    assert 6 not in {stamp.day_of_week for stamp in stamps_of(fleet.forecast())}
    fleet.run(table(pd.date_range("2024-02-19", periods=14), "a"))
    assert 6 in {stamp.day_of_week for stamp in stamps_of(fleet.forecast())}


@pytest.mark.parametrize("freq", ["h", "15min"])
@pytest.mark.parametrize("start", ["2024-03-30", "2024-09-28"])
def test_the_model_learns_the_wall_clock(start, freq):
    end = pd.Timestamp(start) + pd.Timedelta("10D")
    frame = table(pd.date_range(start, end, freq=freq, tz=ZONE), "a")
    fleet = fleet_of()
    steps = fleet.run(frame)
    assert list(steps["ds"]) == list(frame["ds"])
    assert_array_equal(steps["observed"], frame["y"])
    assert steps["prediction"][1:].notna().all()

    wall = frame["y"].set_axis(frame["ds"].dt.tz_localize(None))
    model = Forecaster(season=SEASONS[freq], horizon=6, random_state=0, **QUICK)
    model.run(wall[~wall.index.duplicated()].asfreq(freq))
    assert_array_equal(fleet.forecast()["median"], model.forecast().median)


@pytest.mark.parametrize("day", ["2024-04-07", "2024-10-06"])
@pytest.mark.parametrize("known", range(5))
def test_the_horizon_counts_real_steps_on_days_of_25_and_23_hours(day, known):
    stamps = hours(32, pd.Timestamp(day) - pd.Timedelta("30D"), ZONE)
    frame, cut = table(stamps, "a"), 30 * 24 + known
    ahead = fleet_of(frame[:cut], horizon=24).forecast()
    assert stamps_of(ahead) == list(stamps[cut : cut + 24])
    assert np.abs(ahead["median"] - frame["y"].to_numpy()[cut : cut + 24]).mean() < 1.5
    if day == "2024-04-07" and known <= 2:
        twice = numbers(ahead[ahead["ds"].dt.hour == 2])
        assert_array_equal(twice[0], twice[1])


def test_a_daily_sum_holds_all_25_hours():
    frame = table(hours(4, "2024-04-06", ZONE)[:73], "a").assign(y=1.0)
    assert list(fleet_of(freq="D", duplicates="sum").run(frame)["observed"]) == [24, 25, 24]


@pytest.mark.parametrize(
    "start", ["2024-01-22", "2024-01-21 23:10", pd.Timestamp("2024-01-21 13:00", tz="UTC")]
)
def test_start_is_read_on_the_fleets_clock(start):
    ahead = fleet_of(table(hours(tz=ZONE))).forecast(start=start)
    assert stamps_of(ahead)[0] == pd.Timestamp("2024-01-22", tz=ZONE)


def test_an_unfinished_day_that_another_series_has_passed_is_its_sum_so_far():
    stamps = hours(31)
    frame = pd.concat([table(stamps[:-18], "a"), table(stamps, "b")]).assign(y=1.0)
    steps = fleet_of(freq="D", duplicates="sum", absent="zero").run(frame)
    assert steps.groupby("unique_id")["observed"].last().tolist() == [6, 24]


def test_a_retired_series_draws_no_other_on_with_zeros():
    fleet = fleet_of(table(pd.date_range("2024-08-01", periods=5), "a"), freq="D", absent="zero")
    del fleet["a"]
    assert len(fleet.run(table(pd.date_range("2024-01-01", periods=40), "b"))) == 40

"""The calendar, holidays and inputs: what a forecast makes of them, and how it explains itself."""

import copy
import pickle
import sys

import holidays
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot
from surefoot import Forecaster

WEEK = np.array([0.9, 0.85, 0.9, 1, 1.2, 1.4, 0.75])


def days(count, end="2024-12-31", freq="D", **more):
    return pd.date_range(end=end, periods=count, freq=freq, **more)


def shop(index, seed=0, noise=0.04):
    rng = np.random.default_rng(seed)
    return pd.Series(500 * WEEK[index.dayofweek] * rng.lognormal(0, noise, len(index)), index), rng


def ahead(y, exog=None, steps=14, **options):
    model = Forecaster(horizon=steps, random_state=0, **options)
    model.run(y[:-steps], None if exog is None else exog[:-steps])
    return model.forecast(exog=None if exog is None else exog[-steps:])


def assert_same(first, second):
    assert_array_equal([first.median, first.upper], [second.median, second.upper])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("multiplies", [False, True])
def test_parts_recover_each_true_effect(seed, multiplies):
    index, rng = days(1500), np.random.default_rng(seed)
    exog = pd.DataFrame(
        {"promo": rng.random(1500) < 0.15, "price": rng.choice([4, 5, 5, 6], 1500)}, index
    )
    public = holidays.country_holidays("US", years=range(2020, 2025))
    true = pd.DataFrame(
        {
            "year": 0.15 * np.sin(2 * np.pi * index.dayofyear / 365.25),
            "month": 0.08 * np.cos(2 * np.pi * (index.day - 1) / index.days_in_month),
            "dates": 0.4 * ((index.month == 9) & (index.day == 17)),
            "holidays": -0.3 * np.array([day in public for day in index]),
            "promo": 0.25 * exog["promo"],
            "price": -0.1 * (exog["price"] - 5),
        },
        index,
    )
    base, total = 500 * WEEK[index.dayofweek], true.sum(axis=1)
    lift = base * np.expm1(total) if multiplies else 500 * total
    found = ahead(base + lift + rng.normal(0, 10, 1500), exog, 150, holidays="US")
    assert list(found.parts) == ["base", *true]
    assert_allclose(sum(found.parts.values()), found.median)
    for name in true:
        due = (true[name] * lift / total).to_numpy()[-150:]
        assert found.parts[name] @ due / (due @ due) == pytest.approx(1, abs=0.15), name


@pytest.mark.parametrize("season", ["auto", 7, (7, 365), 365])
def test_daily_data_has_a_year(season):
    y, _ = shop(days(1500))
    y *= 1 + 0.5 * np.sin(2 * np.pi * np.arange(1500) / 365.25)
    assert abs(ahead(y, steps=120, season=season).median / y[-120:] - 1).mean() < 0.05


def test_a_cycle_of_365_is_the_year_without_stamps_too_and_none_turns_it_off():
    y, _ = shop(days(1500))
    y *= 1 + 0.5 * np.sin(2 * np.pi * np.arange(1500) / 365.25)
    assert abs(ahead(y.to_numpy(), steps=120, season=(7, 365)).median / y[-120:] - 1).mean() < 0.05
    assert not ahead(y, season=None).parts["year"].any()


@pytest.mark.parametrize("freq", ["D", "B"])
@pytest.mark.parametrize("zone", [None, "Pacific/Auckland"])
def test_good_friday_is_found_without_a_flag(freq, zone):
    index = days(1300, "2024-04-05", freq, tz=zone)
    y, _ = shop(index)
    fridays = [
        pd.Timestamp(year, 1, 1) + pd.offsets.Easter() - pd.Timedelta("2D")
        for year in range(2018, 2025)
    ]
    y[index.tz_localize(None).isin(fridays)] /= 2
    assert_allclose(ahead(y).median, y[-14:], rtol=0.17)


def test_weeks_have_their_peaks_and_months_their_length():
    weeks = days(170, "2024-12-27", "W-FRI")
    y = pd.Series(np.random.default_rng(0).normal(100, 3, 170), weeks)
    y += 60 * (np.arange(170) % 52 == 165 % 52)
    assert_allclose(ahead(y, steps=8).median, y[-8:], atol=15)
    y = shop(days(4383), noise=0.01)[0].resample("MS").sum()
    dated, bare = (
        abs(ahead(each, steps=12, season=12).median - y[-12:]).mean() for each in (y, y.array)
    )
    assert dated < 0.7 * bare


def test_a_holiday_turns_a_working_day_into_a_sunday():
    hours = days(400 * 24, "2024-07-04 23:00", "h", tz="America/New_York")
    public = holidays.country_holidays("US", years=[2023, 2024])
    works = (
        (hours.dayofweek < 5) & ~pd.Index(hours.date).isin(public) & hours.hour.isin(range(8, 18))
    )
    y = pd.Series(100 + 100 * works + np.random.default_rng(0).normal(0, 5, len(hours)), hours)
    assert_allclose(ahead(y, steps=48, holidays="US").median, y[-48:], atol=25)


@pytest.mark.parametrize("closed", [0, False, "closed"])
def test_a_closed_shop_sells_exactly_nothing(closed):
    y, rng = shop(days(500))
    is_closed = rng.random(500) < 0.03
    is_closed[[-16, -15, -10]] = True
    state = np.where(is_closed, closed, {0: 1, "closed": "open"}[closed])
    found = ahead(y.mask(is_closed, 0), state)
    assert not np.array([found.mean, found.upper])[:, is_closed[-14:]].any()
    assert_allclose(found.median, y.mask(is_closed, 0)[-14:], rtol=0.15)
    assert found.parts["x0"][4] == pytest.approx(-y.iloc[-10], rel=0.15)


def test_a_sunday_without_sales_stays_so_under_a_promotion():
    y, rng = shop(days(500))
    promo, is_sunday = np.repeat(rng.random(50) < 0.3, 10), y.index.dayofweek == 6
    promo[-10:] = True
    found = ahead((y + 200 * promo).mask(is_sunday, 0).round(), promo)
    assert found.median[is_sunday[-14:]].max() < 5
    assert found.parts["x0"][-1] == pytest.approx(200, rel=0.15)


def promoted():
    y, rng = shop(days(400))
    is_on = rng.random(400) < 0.1
    is_on[-14:] = np.arange(14) == 3
    return y + 300 * is_on, is_on


@pytest.mark.parametrize(
    "spelled",
    [
        lambda on: np.where(on, 1, np.nan),
        lambda on: np.where(on, 20, np.nan),
        lambda on: np.where(on, np.arange(400) % 2 + 20, np.nan),
        lambda on: np.where(on, True, None),
        lambda on: np.where(on, "tv", "none"),
        lambda on: np.where(on, "tv", "").tolist(),
        lambda on: np.where(on, np.resize(["TV", " tv"], 400), None),
        lambda on: pd.Series(np.where(on, 7, 3), dtype="category"),
        lambda on: pl.DataFrame(
            {"offer": np.where(on, "a", "0")}, schema={"offer": pl.Categorical}
        ),
        lambda on: pl.Series("offer", np.where(on, "tv", "none")),
    ],
)
def test_a_flag_counts_however_it_is_written(spelled):
    y, is_on = promoted()
    assert_allclose(ahead(y, spelled(is_on)).median, ahead(y, is_on).median, rtol=0.02)


def test_text_may_come_row_by_row_and_after_blanks():
    y, is_on = promoted()
    exog = pd.DataFrame({"offer": np.where(is_on, "tv", None), "n": 1.5 * is_on[::-1]}, y.index)
    whole, rows = (Forecaster(horizon=14, random_state=0) for _ in "ab")
    trace = whole.run(y[:-14], exog[:-14])
    for t in range(386):
        rows.update(y.iloc[t], exog.iloc[t])
    assert_allclose(rows.forecast(exog=exog[-14:]).median, whole.forecast(exog=exog[-14:]).median)
    assert rows.history()["offer"].fillna("").tolist() == exog["offer"][:-14].fillna("").tolist()
    assert trace.is_outlier[200:][is_on[200:-14]].mean() < 0.2


def test_blanks_that_only_come_with_zeros_are_no_flag():
    sold = pd.Series(np.random.default_rng(0).poisson(0.7, 500), days(500))
    price = np.where(sold > 0, 2.5, np.nan)
    price[-14:] = 2.5
    assert ahead(sold, price).mean.mean() == pytest.approx(0.7, abs=0.2)


@pytest.mark.parametrize(("usual", "new"), [("tv", "radio"), (0, 1)])
def test_a_level_never_seen_has_no_effect_and_widens_the_bounds(usual, new):
    y, is_on = promoted() if usual else (shop(days(400))[0], np.zeros(400, bool))
    exog = np.where(is_on, usual, "none" if usual else 0).astype(object)
    plain = ahead(y, exog)
    exog[-6] = new
    found = ahead(y, exog)
    assert found.median[8] == pytest.approx(plain.median[8], rel=0.01)
    assert (found.upper - found.lower)[8] > 1.3 * (plain.upper - plain.lower)[8]


@pytest.mark.parametrize("fault", [1e9, -1e30, 1e99])
def test_wild_cells_spoil_no_effect(fault):
    y, is_on = promoted()
    exog = np.c_[is_on, np.random.default_rng(1).normal(size=400)]
    clean = ahead(y, exog)
    y.iloc[[50, 200]] = exog[120, 1] = fault
    assert_allclose(ahead(y, exog).median, clean.median, rtol=0.04)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_do_not_matter(unit):
    y, is_on = promoted()
    found = ahead(y * unit, is_on / unit).parts["x0"]
    assert_allclose(found / unit, ahead(y, is_on).parts["x0"], atol=1)


@pytest.mark.parametrize("seed", range(40))
def test_any_rows_give_ordered_forecasts_whose_parts_add_up(seed):
    rng = np.random.default_rng(seed)
    rows, columns = int(rng.choice([4, 12, 40, 200, 900])), rng.choice([1, 3, 30])
    index = days(rows, freq=rng.choice(["h", "D", "B", "W", "MS", "QS"]))
    y = rng.poisson(rng.choice([0.02, 1, 50]), rows) * rng.choice([1, -0.5])
    y = pd.Series(y, index).mask(
        (rng.random(rows) < rng.choice([0, 0.4])) & (np.arange(rows) < rows - 4)
    )
    exog = rng.poisson(rng.choice([0.01, 0.5, 9], columns), (rows, columns)) * 1.0
    exog[rng.random(exog.shape) < rng.choice([0, 0.5, 1], columns)] = np.nan
    steps = ahead(y, exog, 3, holidays="DE-BY", hidden_layer_sizes=())
    for found in steps, steps.cumulative():
        assert np.isfinite([found.lower, found.upper]).all()
        assert (np.diff(found.quantile([0.01, 0.3, 0.5, 0.99])) >= 0).all()
        assert_allclose(sum(found.parts.values()), found.median, atol=1e-9)


def test_junk_costs_little():
    losses = np.zeros(2)
    for seed in range(12):
        y, rng = shop(days(800), seed, 0.1)
        found = ahead(y.to_numpy(), season=7), ahead(y, rng.normal(size=(800, 3)))
        losses += [abs(each.median - y[-14:]).mean() for each in found]
    assert losses[1] < 1.03 * losses[0]


@pytest.mark.parametrize("drift", [0, 0.03])
def test_the_interval_of_a_total_holds(drift):
    held = []
    for seed in range(150):
        y, rng = shop(days(300), seed, 0.1)
        y = y.to_numpy() * np.exp(rng.normal(0, drift, 300).cumsum())
        steps = ahead(y, season=7, hidden_layer_sizes=())
        total = steps.cumulative()
        held.append(total.lower[-1] <= y[-14:].sum() <= total.upper[-1])
    assert 0.83 <= np.mean(held) <= 0.97
    assert_allclose(total.mean, steps.mean.cumsum())
    assert_allclose([total.lower[0], total.median[0]], [steps.lower[0], steps.median[0]])
    with pytest.raises(ValueError, match="as a total"):
        total.cumulative()


def test_levels_and_holidays_are_saved(tmp_path):
    y, is_on = promoted()
    exog = pd.DataFrame({"year": np.where(is_on, "TV", "none")}, y.index)
    model = Forecaster(horizon=14, holidays="US", random_state=0)
    model.run(y[:-14], exog[:-14])
    before, expected = pickle.dumps(model), model.forecast(exog=exog[-14:])
    assert pickle.dumps(model) == before
    assert expected.parts["year (input)"][3] > 250
    model.save(tmp_path / "model")
    for other in surefoot.load(tmp_path / "model"), pickle.loads(before), copy.copy(model):
        assert other.holidays == "US"
        assert_same(other.forecast(exog=exog[-14:]), expected)
        assert other.history().equals(model.history())
    assert_same(pickle.loads(pickle.dumps(expected)).cumulative(), expected.cumulative())


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"id {k}" for k in range(1001)], "1,001 levels.*limit is 1,000"),
        (["1.5", "2", "Bad Input"], "'Bad Input' at row 2"),
        (["1,5", "2,5"], "decimal"),
    ],
)
def test_text_that_is_no_category_is_refused(cells, message):
    model = Forecaster()
    with pytest.raises(ValueError, match=message):
        model.run(np.ones(len(cells)), cells)
    model.run(np.arange(30.0), np.arange(30.0))
    assert model.history()["x0"].tolist() == list(range(30))
    with pytest.raises(ValueError, match="'tv'"):
        model.run([1.0], ["tv"])


def test_holidays_name_their_remedies(monkeypatch):
    with pytest.raises(ValueError, match="'Atlantis'.*list_supported_countries"):
        Forecaster(holidays="Atlantis")
    with pytest.raises(ValueError, match="'US-ZZ'"):
        Forecaster(holidays="US-ZZ")
    with pytest.raises(ValueError, match="no row has had a stamp"):
        ahead(np.arange(50.0), holidays="US")
    with pytest.raises(ValueError, match="integer steps have no dates"):
        ahead(pd.Series(np.arange(50.0)), holidays="US", freq=1)
    monkeypatch.setitem(sys.modules, "holidays", None)
    with pytest.raises(ImportError, match="pip install holidays"):
        Forecaster(holidays="US")


def steady(rows=800):
    return pd.Series(np.random.default_rng(0).poisson(50, rows), days(rows)), np.arange(rows)


@pytest.mark.parametrize(("usual", "other"), [(3.99, 4.29), (0, 1), ("none", "tv")])
def test_one_stock_out_is_no_closure(usual, other):
    y, t = steady()
    y.iloc[500:503] = 0
    exog = np.where(((t >= 500) & (t < 503)) | (t >= 790), other, usual)
    assert ahead(y, exog).upper.min() > 10


@pytest.mark.parametrize(("usual", "other", "lift"), [(0, 1, 2), ("none", "tv", 2), (1, 0, 0)])
def test_blanks_ahead_do_not_prolong_an_event(usual, other, lift):
    y, t = steady()
    is_on = (t % 11 == 785 % 11) & (t <= 785)
    exog = np.where(t > 785, None, np.where(is_on, other, usual).astype(object))
    assert_allclose(ahead(y * np.where(is_on, lift, 1), exog).median, 50, atol=8)


@pytest.mark.parametrize("rows", [430, 650])
def test_the_bounds_allow_that_last_years_burst_was_an_accident(rows):
    y, _ = steady(rows)
    y.iloc[-385:-365] *= 3
    assert ahead(y, steps=28).lower.max() < 60


def test_a_new_holiday_may_be_open_or_closed():
    y = steady(71)[0].set_axis(pd.date_range("2023-11-15", periods=71))
    y[["2023-11-23", "2023-12-25", "2024-01-01"]] = 0
    day = ahead(y, holidays="US").to_frame().loc["2024-01-15"]
    assert day["lower"] == 0
    assert day["upper"] > 55


def test_a_dropped_item_stays_unsold_under_promotions():
    y, t = steady()
    assert ahead(y * (1 + (t % 5 == 0)) * (t < 600), t % 5 == 0).mean.sum() < 1


@pytest.mark.parametrize("first", [1, "tv"])
def test_a_first_event_after_blanks_widens_the_bounds(first):
    y, t = steady()
    found = ahead(y, np.where(t == 795, first, None))
    assert (found.upper - found.lower)[9] > 1.25 * (found.upper - found.lower)[8]

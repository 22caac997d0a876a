"""What a planner asks of a Fleet: parts, totals, scores, and inputs as tables hold them."""

import pickle

import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from surefoot import Fleet, Forecaster, plot

DAYS = pd.date_range(end="2024-12-31", periods=420)
ARGUMENTS = {"horizon": 14, "holidays": "US", "hidden_layer_sizes": ()}
INPUTS = ["offer", "price"]


def sales(names=("a", "$b$")):
    rng, tables = np.random.default_rng(0), []
    for name in names:
        offer = rng.choice(["none", "tv", "mail"], len(DAYS), p=[0.7, 0.15, 0.15])
        price = rng.choice([4.0, 5.0], len(DAYS))
        y = (
            200
            + 80 * (offer == "tv")
            + 30 * (offer == "mail")
            - 20 * price
            + rng.normal(0, 3, len(DAYS))
        )
        tables.append(
            pd.DataFrame({"unique_id": name, "ds": DAYS, "y": y, "offer": offer, "price": price})
        )
    table = pd.concat(tables).sort_values(["unique_id", "ds"], ignore_index=True)
    return table, table[table["ds"] < DAYS[-14]], table[table["ds"] >= DAYS[-14]]


def learned(past):
    fleet = Fleet(**ARGUMENTS, exog_cols=INPUTS)
    fleet.run(past)
    return fleet


def test_explain_gives_the_parts_of_the_median():
    _, past, future = sales()
    fleet = learned(past)
    parts = fleet.explain(future)
    assert list(parts) == [
        "unique_id",
        "ds",
        "median",
        "base",
        "year",
        "month",
        "dates",
        "holidays",
        *INPUTS,
    ]
    assert_array_equal(parts["median"], fleet.forecast(future)["median"])
    assert_allclose(parts.loc[:, "base":].sum(axis=1), parts["median"])
    assert_allclose(parts["offer"], future["offer"].map({"none": 0, "tv": 80, "mail": 30}), atol=5)
    assert fleet.explain(future, start=DAYS[-14]).equals(parts)


def test_it_gives_what_a_forecaster_gives_and_so_does_its_copy_of_one():
    _, past, future = sales(["a"])
    fleet, alone = learned(past), Forecaster(**ARGUMENTS, random_state=0)
    alone.run(past.set_index("ds")["y"], past.set_index("ds")[INPUTS])
    total = pickle.loads(pickle.dumps(fleet)).forecast(future, quantiles=[0.95], cumulative=True)
    for model in alone, fleet["a"]:
        expected = model.forecast(exog=future[INPUTS]).cumulative()
        assert_allclose(
            total[["mean", "median", "q0.95"]].T,
            [expected.mean, expected.median, expected.quantile(0.95)],
        )


@pytest.mark.parametrize(
    "held",
    [
        lambda table: table.astype({"offer": "category"}),
        lambda table: table.astype({"offer": "string"}).sample(frac=1, random_state=0),
        lambda table: table.assign(offer=table["offer"].str.upper()),
        lambda table: pl.from_pandas(table).cast({"offer": pl.Categorical}),
    ],
)
def test_levels_in_any_container(held):
    _, past, future = sales()
    assert_array_equal(
        learned(held(past)).forecast(future)["median"], learned(past).forecast(future)["median"]
    )


def test_rows_of_one_step_take_their_last_level():
    _, past, future = sales(["a"])
    halves = pd.concat([past.assign(offer="tv"), past.assign(ds=past["ds"] + pd.Timedelta("1h"))])
    fleet = Fleet(**ARGUMENTS, exog_cols=INPUTS, freq="D", duplicates="mean")
    fleet.run(halves)
    assert_allclose(fleet.forecast(future)["median"], learned(past).forecast(future)["median"])


def test_a_backtest_never_sees_past_its_cutoff():
    table = sales()[0]
    fleet, is_later = Fleet(**ARGUMENTS, exog_cols=INPUTS), table["ds"] > DAYS[-22]
    tests = [
        fleet.backtest(each, windows=2, step=7, quantiles=[0.1, 0.9])
        for each in (table, table.assign(y=table["y"].mask(is_later, 0)))
    ]
    first, changed = (each[each["cutoff"] == DAYS[-22]].drop(columns="observed") for each in tests)
    assert first.equals(changed)
    direct = learned(table[~is_later]).forecast(table[is_later], quantiles=[0.1, 0.9])
    assert_array_equal(first[list(direct)], direct)


def test_scores_are_means_over_the_observed_steps():
    table = sales()[0]
    table.loc[415, "y"] = np.nan
    fleet = Fleet(**ARGUMENTS, exog_cols=INPUTS)
    test = fleet.backtest(table, windows=3, step=7, quantiles=[0.2])
    rows = test.dropna(subset="observed")
    below = rows["observed"] - rows["q0.2"]
    losses = {
        "mae": abs(rows["median"] - rows["observed"]),
        "naive_mae": abs(rows["naive"] - rows["observed"]),
        "bias": rows["mean"] - rows["observed"],
        "coverage": rows["observed"].between(rows["lower"], rows["upper"]),
        "pinball": np.maximum(0.2 * below, -0.8 * below),
    }
    expected = pd.DataFrame(losses).groupby(rows["unique_id"]).mean().reset_index()
    pd.testing.assert_frame_equal(fleet.scores(test), expected)
    assert "pinball" not in fleet.scores(pl.from_pandas(test.drop(columns="q0.2"))).columns
    with pytest.raises(ValueError, match="Fleet.backtest"):
        fleet.scores(table)


def test_a_series_without_future_inputs_is_named():
    table, _, future = sales()
    fleet = learned(
        table[(table["ds"] < DAYS[-14]) & ((table["unique_id"] == "a") | (table["ds"] < DAYS[-30]))]
    )
    with pytest.raises(ValueError, match=r"series '\$b\$'.*start=.*del"):
        fleet.forecast(future)
    assert len(fleet.forecast(future, start=DAYS[-14])) == 28


def test_too_many_levels_change_nothing():
    _, past, future = sales("abc")
    fleet = learned(past[past["ds"] < DAYS[20]])
    before = pickle.dumps(fleet)
    with pytest.raises(ValueError, match="'offer' has 1,2.. levels"):
        fleet.run(past.assign(offer=past.index.map("note {}".format)))
    fleet.forecast(future.assign(offer="new"), start=DAYS[-14])
    assert pickle.dumps(fleet) == before


def test_the_plot_has_dates_and_keeps_names_as_they_are():
    _, past, future = sales()
    fleet = learned(past)
    figure = plot.parts(fleet.explain(future).rename(columns={"price": "_$ a $"}))
    figure.canvas.draw()
    assert {"forecast", "base", "offer", "_$ a $"} <= {
        text.get_text() for text in figure.legends[0].texts
    }
    assert [ax.get_title("left") for ax in figure.axes[::2]] == ["$b$", "a"]
    assert not figure.axes[0]._left_title.get_parse_math()
    alone = plot.parts(fleet["a"].forecast(exog=future[INPUTS][-14:]))
    assert matplotlib.dates.num2date(alone.axes[1].get_xlim()[0]).year == 2024
    with pytest.raises(ValueError, match="Fleet.explain"):
        plot.parts(fleet.forecast(future))
    plt.close("all")

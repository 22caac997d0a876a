"""What the tables of docs/fleet.md say, where no other test holds it."""

import numpy as np
from numpy.testing import assert_array_equal

from .long_tables import fleet_of, hours, numbers, stamps_of, table

PAST = table(hours(), "a")


def test_a_new_id_gets_a_new_model():
    newcomer = table(hours(5, "2024-01-21"), "b")
    ahead = fleet_of(PAST, newcomer).forecast()
    assert_array_equal(numbers(ahead[:6]), numbers(fleet_of(PAST).forecast()))
    assert_array_equal(numbers(ahead[6:]), numbers(fleet_of(newcomer).forecast()))


def test_a_blank_end_does_not_move_the_forecast_on():
    fleet = fleet_of(PAST, table(hours(1, "2024-01-21"), "a").assign(y=np.nan))
    assert stamps_of(fleet.forecast()) == list(hours(1, "2024-01-21")[:6])


def test_nan_in_exog_repeats_the_last_value():
    past = PAST.assign(price=np.random.default_rng(2).normal(size=len(PAST)))
    fleet = fleet_of(past.assign(y=past["y"] + 5 * past["price"]), exog_cols=["price"])
    day = table(hours(1, "2024-01-21"), "a")
    absent, held, other = (
        numbers(fleet.forecast(day.assign(price=price)))
        for price in (np.nan, past["price"].iloc[-1], 2.0)
    )
    assert_array_equal(absent, held)
    assert not np.allclose(absent, other)

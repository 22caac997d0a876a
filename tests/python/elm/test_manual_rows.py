"""What the table of columns in docs/tables.md says, where no other test holds it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from surefoot import ELMRegressor

CODES = pd.Series(np.random.default_rng(0).integers(0, 20, 2000) * 2)
TARGET = CODES + np.random.default_rng(1).normal(size=2000)


def predictions(column, new):
    fit = ELMRegressor(20, features="table", random_state=0).fit(column.to_frame("x"), TARGET)
    return fit.predict(pd.DataFrame({"x": new}))


@pytest.mark.parametrize(
    "form",
    [lambda x: x.astype(str), lambda x: pd.to_timedelta(x, "h")],
    ids=["text", "durations"],
)
def test_what_is_read_as_a_number_has_values_between_those_seen(form):
    assert_allclose(predictions(form(CODES), form(pd.Series([5, 33]))), [5, 33], atol=1)


def test_a_letter_makes_numbers_levels():
    seen, *unseen = predictions("z" + CODES.astype(str), ["z4", "z5", "z33"])
    assert seen == pytest.approx(4, abs=1)
    assert_array_equal(*unseen)


def test_missing_is_a_level():
    column = ("z" + CODES.astype(str)).mask(CODES == 38)
    missing, unseen = predictions(column, [None, "new"])
    assert missing == pytest.approx(38, abs=1)
    assert unseen == pytest.approx(TARGET.mean(), abs=3)


def test_ids_are_read_as_nothing():
    ids = pd.Series([f"order {i}" for i in range(2000)])
    assert np.ptp(predictions(ids, ids)) == 0

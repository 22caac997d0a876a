"""`clean` replaces spikes, fills holes, and leaves the rest."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from surefoot import clean
from surefoot._forecasting import filling

T = np.arange(700)
WAVE = 50 + 20 * np.sin(T * np.pi / 12)
Y = WAVE + np.random.default_rng(0).normal(size=len(T))


def changed(y, **options):
    return np.flatnonzero(clean(y, **options) != y).tolist()


@pytest.mark.parametrize("value", [-9999, 200, np.inf, np.nan])
def test_spikes_anywhere_are_replaced_and_nothing_else(value):
    rows = [0, 12, 300, 302, 680, 699]
    y = np.where(np.isin(T, rows), value, Y)
    assert changed(y) == rows
    assert abs(clean(y) - WAVE)[rows].max() < 3


@pytest.mark.parametrize(
    "extra", [0, 100 * (T > 400), 100 * (T > 3), 100 * (T > 697), 100 * (T % 24 == 2)]
)
def test_shifts_and_peaks_that_recur_stay(extra):
    assert changed(Y + extra, season=24) == []


def test_options_reach_the_forecaster():
    burst = Y + 100 * ((T >= 400) & (T < 405))
    assert changed(burst, max_burst=1) == []
    assert changed(burst) == [*range(400, 405)]
    assert changed(np.where(burst > Y, -1, Y), missing_values=-1) == [*range(400, 405)]
    assert changed(Y + 100 * (T == 400), outlier_threshold=np.inf) == []
    with pytest.raises(TypeError, match="sesaon"):
        clean([], sesaon=24)


@pytest.mark.parametrize("length", [1, 3, 12])
@pytest.mark.parametrize(
    ("y", "most"),
    [
        (Y + 15 * (T % 24 > 16), 0.75),
        (lfilter([1], [1, -1.8, 0.9], Y - WAVE), 0.9),
        (np.cumsum(Y - WAVE), 1.1),
    ],
    ids=["seasonal", "smooth", "random walk"],
)
def test_holes_beside_interpolation(y, most, length):
    is_hole = (T - 2) % (4 * length + 5) < length
    holed = pd.Series(y).mask(is_hole)
    ours, straight = (abs(each - y).sum() for each in (clean(holed), holed.interpolate()))
    assert ours < most * straight


def test_the_correction_is_that_of_dense_least_squares():
    x, holes = Y[:60] / 10, np.array([0, 1, 20, 21, 22, 30, 59])
    lags, coefficients = np.array([1, 5, 2]), np.array([0.5, 0.2, -0.3])

    def errors(x):
        t, both = np.arange(5, 59), (np.diff(x), np.diff(x[::-1]))
        return np.concatenate([d[t] - d[t[:, None] - lags] @ coefficients for d in both])

    slopes = np.column_stack([errors(unit) for unit in np.eye(60)[holes]])
    expected = np.linalg.lstsq(slopes, -errors(x), rcond=None)[0]
    assert_allclose(filling._correction(x, holes, lags, coefficients, False), expected, atol=1e-4)


@given(st.lists(st.sampled_from([np.nan, np.inf, 0, 0, 1, 5, 1e30]), max_size=80))
def test_any_series_comes_back_whole_and_not_negative(values):
    cleaned = np.array(clean([*values, 2.0, 2.0]))
    assert (np.isfinite(cleaned) & (cleaned >= 0)).all()


def test_a_unit_changes_nothing_and_a_range_holds():
    y = np.where(T % 96 < 9, np.nan, Y)
    assert_allclose(clean(y * 1024), clean(y) * 1024, rtol=1e-6)
    assert clean(y, value_range=(None, 60))[np.isnan(y)].max() == 60


def test_the_result_is_of_the_kind_given():
    y = np.where(T == 5, np.nan, Y)
    expected, hours = clean(y), pd.date_range("2024", periods=len(y), freq="h")
    assert np.isnan(y[5])
    assert clean(y.tolist()) == expected.tolist()
    assert clean(y.astype(np.float32)).dtype == np.float32
    assert_array_equal(clean(np.ma.masked_invalid(y)), expected)
    series = pd.Series(y, hours, name="kW", dtype="Float64")
    pd.testing.assert_series_equal(clean(series), pd.Series(expected, hours, name="kW"))
    frame, cleaned = {"a": y, "b": T}, {"a": expected, "b": T * 1.0}
    pd.testing.assert_frame_equal(clean(pd.DataFrame(frame, hours)), pd.DataFrame(cleaned, hours))
    assert clean(pl.DataFrame(frame, nan_to_null=True)).equals(pl.DataFrame(cleaned))
    assert clean(pl.Series("kW", y)).equals(pl.Series("kW", expected), check_names=True)
    assert clean(series[:0]).empty


def test_a_series_without_values_gets_a_warning():
    with pytest.warns(UserWarning, match="no value to fill from"):
        assert np.isnan(clean(np.full(9, np.nan))).all()

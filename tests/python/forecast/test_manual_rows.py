"""What the table of dirty data in docs/forecasting.md says, where no other test holds it."""

import os

import numpy as np
import pytest

from .streams import mae, model, noise, series

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("SUREFOOT_SEEDS", "3"))))


def flagged(trace, start=100):
    return (np.flatnonzero(trace.is_outlier[start:]) + start).tolist()


def test_a_run_of_marks_is_missing_and_one_of_other_values_is_a_shift(seed):
    y, is_off = series(n=700, seed=seed), np.arange(700) // 20 == 30
    assert mae(model().run(np.where(is_off, -9999, y)).prediction[is_off], y[is_off]) < 1
    shifted = model().run(np.where(is_off, 5000, y))
    np.testing.assert_allclose(shifted.prediction[605:620], 5000, atol=1)


def test_a_new_nightly_job_is_flagged_three_times(seed):
    y, jobs = 100 + noise(24 * 30, seed), np.arange(24 * 20 + 2, 24 * 30, 24)
    y[jobs] += 50
    trace = model(season=24).run(y)
    assert flagged(trace) == jobs[:3].tolist()
    np.testing.assert_allclose(trace.prediction[jobs[3:]], 150, rtol=0.05)


def test_a_promotion_is_flagged_twice(seed):
    days = [150, 210, 290, 340, 420]
    u = np.isin(np.arange(450), days)
    trace = model().run(100 + 50 * u + noise(450, seed), u)
    assert flagged(trace) == days[:2]
    np.testing.assert_allclose(trace.prediction[days[2:]], 150, rtol=0.05)


def test_rare_jumps_are_flagged_once_and_followed_at_once(seed):
    y = np.arange(6000) // 300 % 2 + 0.01 * noise(6000, seed)
    trace, jumps = model().run(y), np.arange(3000, 6000, 300)
    assert flagged(trace, 3000) == jumps.tolist()
    np.testing.assert_allclose(trace.cleaned[jumps], y[jumps - 1], atol=0.1)
    np.testing.assert_allclose(trace.prediction[jumps + 1], y[jumps + 1], atol=0.1)


def test_a_stuck_sensor_is_not_flagged(seed):
    y = series(n=900, seed=seed)
    y[600:] = y[600]
    assert flagged(model().run(y)) == []


def test_bounds_widen_in_a_spell_of_noise_and_predictions_recover(seed):
    y = series(n=900, seed=seed)
    dirty = y + 5 * noise(900, seed + 10) * (np.arange(900) // 100 == 6)
    calm, trace = model().run(y), model().run(dirty)
    width = trace.upper - trace.lower
    assert width[660:700].min() > 20 * width[599]
    assert mae(trace.prediction[730:780], y[730:780]) < 2 * mae(calm.prediction[730:], y[730:])


def test_bounds_hold_at_the_restart_after_a_reading_has_decayed(seed):
    running = 50 + 10 * np.sin(np.arange(1440) * np.pi / 12) + noise(1440, seed)
    y = np.r_[running[:1200], 50 * 0.9 ** np.arange(720), running[1200:]]
    trace = model(season=24).run(y)
    assert ((trace.lower <= y) & (y <= trace.upper))[1920:2020].mean() > 0.75

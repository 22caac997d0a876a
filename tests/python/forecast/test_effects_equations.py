"""The compiled effects and totals against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

from reference import effects
from surefoot import Forecaster
from surefoot._forecasting.steps_ahead import StepsAhead, kept_levels


@pytest.mark.parametrize("seed", range(6))
def test_the_effect_of_a_flag(seed):
    rng, past = np.random.default_rng(seed), 201 + 17 * seed
    flag = (rng.random(past + 14) < 0.15).astype(float)
    flag[past + 3] = 1
    week = np.resize([0, 1, 0, 2, 4, 6, -5], len(flag))
    y = week + flag * (5 + week) - 2 * np.roll(flag, 1) + rng.normal(0, 0.3, len(flag)).cumsum()
    y += rng.standard_t(4, len(flag)) - y.mean()
    model = Forecaster(season=7, horizon=14, random_state=0)
    model.run(y[:past], flag[:past])
    found = model.forecast(exog=flag[past:]).parts["x0"]
    assert_allclose(found, effects.effect(y[:past], flag)[past:], atol=0.02)
    assert abs(found).max() > 1


@pytest.mark.parametrize("shared", [0, 0.3, 0.9])
def test_the_total_of_normal_steps_is_normal(shared):
    levels, wanted = kept_levels(0.9), np.array([0.01, 0.1, 0.5, 0.95])
    mean, deviation = np.arange(20.0), np.linspace(1, 3, 20)
    quantiles = mean[:, None] + deviation[:, None] * norm.ppf(levels)
    steps = StepsAhead(mean, mean, mean, mean, quantiles, mean[:, None], np.full(20, float(shared)))
    total, spread = steps.total(levels, wanted, 0.9), 0
    for step in range(20):
        spread = np.sqrt(spread**2 + deviation[step] ** 2 + 2 * shared * spread * deviation[step])
        expected = mean[: step + 1].sum() + spread * norm.ppf(wanted)
        assert_allclose(total.quantiles[step], expected, atol=0.12 * spread)

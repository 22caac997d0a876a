"""The compiled features and network against plain NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from reference import ahead
from surefoot._forecasting.examples import example

from .streams import model, noise

STEPS = [0, 1, 5, 6, 23, 40, 170, 999, 5000]


def weekly_load(rows):
    t = np.arange(rows)
    y = (5 + 3 * np.sin(t * np.pi / 12) * (t // 24 % 7 < 5)) * np.exp(0.05 * noise(rows))
    y[[50, 300, rows - 2]] += [30, 1e9, 8]
    y[[7, 100, 101, 102, 400]] = np.nan
    return y


def sales(rows):
    rng = np.random.default_rng(0)
    return (rng.random(rows) < 0.3) * rng.poisson(6, rows) * (np.arange(rows) > 20) * 1.0


CASES = {
    "two cycles": (weekly_load(900), 24, 168),
    "a long cycle of no whole days": (weekly_load(700), 10, 168),
    "no long cycle yet": (100 + np.sin(np.arange(40)) + noise(40).cumsum(), 12, 84),
    "either sign": (np.sin(np.arange(300) * np.pi / 2) + noise(300), 4, 28),
    "no season": (noise(520).cumsum(), 0, 0),
    "rare sales": (sales(200), 7, 49),
    "one cycle": (np.array([19, 18.5, 18, 24, 25, 11.5, 0]), 7, 49),
    "three values": (np.array([3, 4.5, 4]), 12, 84),
    "one value": (np.array([-2.5]), 0, 0),
    "zeros": (np.zeros(60), 7, 49),
}
cases = pytest.mark.parametrize(("y", "period", "long_period"), CASES.values(), ids=CASES)


@cases
def test_the_features(y, period, long_period):
    centre, unit, origin, steps, _ = example(y, period, long_period, STEPS)
    context, o, expected = ahead.features(y, period, long_period, STEPS)
    assert_allclose([centre, unit], [context.centre, context.unit], rtol=1e-5)
    fields = np.r_[o.levels.ravel(), o.ages, o.slopes, o.means, o.level, o.noise, o.floor, o.inputs]
    assert_allclose(origin, fields, rtol=1e-3, atol=2e-3)
    rows = [np.r_[s.effects, s.gains, s.plain, s.terms, s.lead, s.inputs] for s in expected]
    assert_allclose(steps.reshape(len(STEPS), -1), rows, rtol=1e-3, atol=5e-3)


@cases
def test_the_network(y, period, long_period):
    found = example(y, period, long_period, STEPS, with_outputs=True)[-1].reshape(len(STEPS), -1)
    _, origin, steps = ahead.features(y, period, long_period, STEPS)
    expected = np.array([ahead.predict(origin, step) for step in steps])
    assert (abs(found - expected) < 2e-3 * np.ptp(expected, axis=1, keepdims=True) + 1e-5).all()


def test_a_forecast_without_a_record_is_that_of_the_network():
    y, levels = 50 + noise(15).cumsum(), np.array([0.01, 0.05, 0.3, 0.5, 0.975])
    forecaster = model(season=4, horizon=6, value_range=None)
    forecaster.run(np.r_[y, np.nan])
    context, origin, steps = ahead.features(y, 4, 28, range(1, 7))
    outputs = context.centre + context.unit * np.array([ahead.predict(origin, s) for s in steps])
    expected = [np.interp(logit(levels), logit(ahead.LEVELS), row[:-1]) for row in outputs]
    assert_allclose(forecaster.forecast().quantile(levels), expected, rtol=1e-4)
    assert_allclose(forecaster.forecast().mean, outputs[:, -1], rtol=1e-4)

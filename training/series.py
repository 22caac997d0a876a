"""Draws a synthetic series, with the season and the horizon that a user might give for it."""

from typing import NamedTuple

import numpy as np

from training.business import business
from training.dice import Dice, Floats
from training.plain import rare_sales, signal, steady
from training.rhythms import rhythm

#: How often each period is drawn. 1 is no season, and 0 is any of the odd ones.
_PERIODS = {1: 16, 4: 9, 12: 18, 7: 11, 52: 6, 24: 23, 48: 5, 96: 3, 0: 9}
_ODD_PERIODS = (2, 3, 5, 6, 8, 10, 13, 17, 20, 26, 30, 36, 60, 72, 101, 144, 168, 168, 288, 365)
_DAYS = (24, 48, 96, 72, 144, 288)
_LONGEST = 6000


class Series(NamedTuple):
    values: Floats
    period: int  # 1 without a season.
    long_period: int
    horizon: int
    #: The expected values where they are known, which teach the mean far sooner; else the values.
    means: Floats


def draw_series(dice: Dice) -> Series:
    period = dice.weighted(_PERIODS) or dice.pick(*_ODD_PERIODS)
    is_odd = period not in _PERIODS
    is_day = period in _DAYS or dice.chance(0.35 * (is_odd and period > 2) + 0.02 * (period == 12))
    week = dice.pick(2, 3, 4, 5, 5, 6, 12, 30) if dice.chance(0.3 if is_odd else 0.02) else 7
    rows = min(_history_length(dice, period, is_day=is_day), _LONGEST)
    horizon = _horizon(dice, period, rows, is_day=is_day)
    rows += horizon

    if dice.chance(0.14 if period in (7, 12, 52) else 0.02):
        values, means = rare_sales(dice, rows, period)
    elif dice.chance(0.11 if rows > 100 else 0.02):
        values, means = steady(dice, rows, period, week * period)
    else:
        smooth = _moving(dice, rows, period, week, is_day=is_day)
        values = means = _as_recorded(dice, _with_life_cycle(dice, smooth))
    return Series(values, period, week * period, horizon, means)


def _moving(dice: Dice, rows: int, period: int, week: int, *, is_day: bool) -> Floats:
    if dice.chance(0.3 if period == 1 and rows > 70 else 0.05):
        return signal(dice, rows, period)
    if period == 168:
        return rhythm(dice, rows, 24, 7)
    if is_day and dice.chance(0.97):
        return rhythm(dice, rows, period, week)
    if period == 1 and rows > 200 and dice.chance(0.15):  # Nobody named the season.
        return rhythm(dice, rows, dice.pick(7, 12, 24, 48), 7)
    return business(dice, rows, period)


def _history_length(dice: Dice, period: int, *, is_day: bool) -> int:
    if is_day:
        return period * dice.count(30, 80)
    if period == 1:
        return dice.count(14, dice.pick(50, 50, 900))
    if period in (4, 12):
        return dice.count(*{4: (14, 160), 12: (36, 400)}[period])
    return dice.count(max(70, 2 * period), max(1000, 20 * period))


def _horizon(dice: Dice, period: int, rows: int, *, is_day: bool) -> int:
    if dice.chance(0.06 if rows > 200 else 0.01):
        return dice.count(50, min(2000, 10 * rows))
    if is_day:
        return dice.pick(period, 2 * period, 2 * period, 48, 48, dice.pick(12, 7 * period))
    usual = {1: (6, 6, 8, 14), 4: (8, 8, 12)}.get(period, (12, 18, 24, 28, max(period, 13)))
    return dice.pick(*usual) * (3 if rows > 200 and dice.chance(0.15) else 1)


def _with_life_cycle(dice: Dice, values: Floats) -> Floats:
    """A few products are launched late, fade or are dropped."""
    if values.min() < 0 or not dice.chance(0.07):
        return values
    rows = len(values)
    since = np.arange(rows) - rows * dice.uniform(0.05, 0.95)
    launch = 1 - np.exp(-np.maximum(since, 0) / dice.size(0.1, rows / 10))
    fading = np.exp(-np.maximum(since, 0) / (rows * dice.size(0.05, 1)))
    return np.asarray(values * dice.pick(launch, launch, fading, since < 0))


def _as_recorded(dice: Dice, values: Floats) -> Floats:
    """Counted, rounded, capped, or measured from another zero."""
    spread = values.std() + 1e-9
    if values.min() >= 0 and dice.chance(0.2):
        rates = values * dice.size(2, 1000) / (values.mean() + 1e-9)
        return np.asarray(dice.arrays.poisson(rates), float)
    if dice.chance(0.3):
        return np.asarray(np.round(values / spread * dice.size(3, 3000)))
    if dice.chance(0.02):
        return np.minimum(values, np.quantile(values, dice.uniform(0.6, 0.98)))
    if dice.chance(0.1):
        return np.asarray(dice.sign() * (values - values.mean() - spread * dice.normal()))
    return values

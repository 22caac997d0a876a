"""Sales, prices and indicators by the day, week, month, quarter or year."""

import numpy as np
from scipy.signal import lfilter

from training.dice import Dice, Floats, repeated


def business(dice: Dice, rows: int, period: int) -> Floats:
    """A trend, times a season, business cycles and noise."""
    year = _steps_per_year(dice, rows, period)
    volatility = np.exp(dice.pick(0, 0.25, 0.5) * dice.wander(rows, dice.size(4, 100)))
    if rows < 150 and dice.chance(0.5):  # A short record has often been a calm one.
        volatility *= np.exp(dice.uniform(0, 1.6) * (np.arange(rows) / rows - 0.6))
    # Some series, such as a bank's balances, move far more smoothly than sales do.
    quiet = dice.size(0.01, 0.3) if dice.chance(0.3 if year > 12 else 0.12) else 1
    is_aggregate = year == 1 or dice.chance(0.4)
    noise = quiet * (dice.size(0.002, 0.1) if is_aggregate else dice.size(0.02, 0.45))

    logs = noise * volatility * dice.noise(rows) * dice.chance(0.6 if year == 1 else 0.9)
    if dice.chance(0.5):
        memory = max(0.7, year * dice.size(0.05, 2))
        logs += quiet**0.5 * dice.size(0.005, 0.1) * dice.wander(rows, memory)
    if dice.chance(0.08):
        logs += dice.size(0.02, 0.3) * dice.oscillation(rows, dice.size(5, 60), dice.size(5, 200))
    if period > 1 and dice.chance(0.8 if quiet == 1 and period != 52 else 0.45):
        logs += _season(dice, rows, period, max(noise, 0.01))
    logs += _calendar(dice, rows, period, noise)

    trend = _trend(dice, rows, year, volatility)
    values = trend * np.exp(logs.clip(-4, 3)) if dice.chance(0.8) else trend + logs * trend.mean()
    return _with_closures(dice, values, period) if period in (5, 6, 7) else values


def _steps_per_year(dice: Dice, rows: int, period: int) -> int:
    if period == 1:
        return dice.pick(1, 1, 1, 4) if rows < 70 else dice.pick(4, 12, 52, 250)
    return dice.pick(100, 365) if period in (5, 6, 7) else period


def _trend(dice: Dice, rows: int, year: int, volatility: Floats) -> Floats:
    """Most series grow, at a yearly rate that drifts and sometimes breaks."""
    rate = np.full(rows, dice.chance(0.8) * dice.normal(0.037, 0.045))
    if rows < 12 * year + 10 and dice.chance(0.2):  # A young product.
        rate += dice.size(0.05, 0.4)
    if dice.chance(0.75):
        rate += dice.size(0.008, 0.08) * dice.wander(rows, year * dice.size(0.4, 12))
    if dice.chance(0.3):
        rate += dice.size(0.02, 0.1) * dice.jumps(rows, min(1 / (year * 12), 3 / rows))
    moves = rate / year
    if dice.chance(0.85):
        moves += dice.size(0.01, 0.12) / np.sqrt(year) * volatility * dice.noise(rows)
    logs = np.cumsum(moves)
    if dice.chance(0.4):
        logs += dice.size(0.02, 0.3) * dice.jumps(rows, dice.size(0.5 / rows, 0.1))
    if year <= 12 and dice.chance(0.35):  # A slump or a boom, which builds up and may pass.
        since = np.maximum(np.arange(rows) - rows * dice.uniform() ** 0.5, 0) / year
        passing = np.exp(-since / dice.size(1, 30)) * (1 - np.exp(-since / dice.size(0.3, 2)))
        logs += dice.size(0.05, 0.5) * dice.pick(-1, -1, 1) * passing
    logs = dice.size(0.4, 2) * (logs - logs.min())
    logs *= 4 / max(logs.max(), 4)
    return np.asarray(dice.pick(np.exp(logs), 1 + logs, (1 + logs / 2) ** 2))


def _season(dice: Dice, rows: int, period: int, noise: float) -> Floats:
    cycles = rows // period + 1
    shape = dice.shape(period)
    if dice.chance(0.3):
        shape[dice.index(period)] += dice.pick(-2, 2, 4)
    shapes = np.tile(shape, (cycles, 1))
    if dice.chance(0.8):
        change = lfilter([1], [1, -dice.pick(0.7, 0.95, 1)], dice.shapes(cycles, period), axis=0)
        shapes += dice.size(0.02, 0.3) * change * min(1, (30 / cycles) ** 0.5)
    shapes *= np.exp(dice.pick(0, 0.1, 0.3) * dice.wander(cycles, 15))[:, None]
    return min(0.5, noise * dice.size(0.4, 8)) * shapes.ravel()[:rows]


def _calendar(dice: Dice, rows: int, period: int, noise: float) -> Floats:
    """Feasts, paydays, promotions, and cycles that the period does not name."""
    logs = np.zeros(rows)
    if period >= 7 and dice.chance(0.25 if period > 12 else 0.05):
        peaks = np.zeros(period)
        for _ in range(dice.count(1, 5)):
            peaks[dice.index(period)] = dice.size(0.15, 1) * dice.pick(1, 1, 1, -1)
        logs += repeated(peaks, rows) * (1 + dice.size(0.02, 0.3) * dice.noise(rows))
    if period == 52 and dice.chance(0.2):
        days_of_month = (np.arange(rows) * 360 / 52.18).astype(int) % 30
        logs += noise * dice.size(1, 6) * dice.shape(30)[days_of_month]
    if period == 7 and dice.chance(0.5):
        logs += dice.size(0.02, 0.3) * repeated(dice.shape(365), rows)
    if period == 7 and dice.chance(0.15):
        logs += dice.size(0.03, 0.3) * repeated(dice.shape(dice.pick(14, 28, 30)), rows)
    if period in (7, 52) and dice.chance(0.15):
        length = dice.count(1, period // 7 + 4)
        is_promoted = dice.hits(rows // length + 1, dice.size(0.02, 0.3)).repeat(length)
        logs += dice.size(0.1, 1) * is_promoted[:rows]
    return logs


def _with_closures(dice: Dice, values: Floats, period: int) -> Floats:
    rows = len(values)
    if dice.chance(0.25):
        values = values * (np.arange(rows) % period != dice.index(period))
    if dice.chance(0.55):
        starts = dice.hits(rows, dice.size(0.003, 0.03))
        is_holiday = starts | np.roll(starts & dice.hits(rows, 0.3), 1)
        share = dice.pick(
            np.ones(rows), dice.uniform(0.1, 0.8) * dice.arrays.uniform(0.5, 1.2, rows)
        )
        values = values * (1 - is_holiday * share)
    return values

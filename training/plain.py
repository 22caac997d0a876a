"""Series that are not smooth demand: rare sales, and signals from instruments."""

import numpy as np

from training.dice import Dice, Floats, repeated, smoothed


def rare_sales(dice: Dice, rows: int, period: int) -> tuple[Floats, Floats]:
    """Mostly zeros, at a rate that may wander, start late or die out; and their expected values."""
    age = np.arange(rows) / rows
    logs = np.zeros(rows)
    if dice.chance(0.65):
        logs += dice.size(0.1, 1) * dice.wander(rows, dice.size(3, 100))
        logs += dice.normal(-0.45, 0.9) * (age - 0.5)
    if period > 1 and dice.chance(0.3):
        logs += dice.size(0.1, 1) * repeated(dice.shape(period), rows)
    rate = dice.size(0.01 if rows > 150 else 0.04, 3) * np.exp(logs.clip(-9, 4))
    if dice.chance(0.25):
        rate *= np.where((age < dice.uniform()) == dice.chance(0.55), dice.pick(0, 0.1), 1)
    if rows > 150 and dice.chance(0.2):  # Out of stock.
        rate *= dice.wander(rows, dice.size(10, 60)) < dice.uniform(0.5, 1.5)

    if dice.chance(0.5 if rows > 150 else 0.25):
        usual, spread, odds = dice.size(2, 300), dice.uniform(0.1, 1.1), 1 - np.exp(-rate)
        sizes = usual * dice.arrays.lognormal(-(spread**2) / 2, spread, rows)
        sales = (dice.arrays.random(rows) < odds) * (sizes.round() if dice.chance(0.7) else sizes)
        return sales, odds * usual
    evenness, pack = dice.size(0.5, 50), float(dice.pick(1, 1, 1, 1, 1, 2, 6))
    orders = dice.arrays.poisson(rate * dice.arrays.gamma(evenness, 1 / evenness, rows))
    return orders * pack, rate * pack


def steady(dice: Dice, rows: int, period: int, long_period: int) -> tuple[Floats, Floats]:
    """A fixed season under independent noise, and its expected values."""
    shape = np.zeros(rows)
    if period > 1 and dice.chance(0.8):
        shape += repeated(_schedule(dice, period), rows)
        if long_period < min(rows / 2, 400) and dice.chance(0.25):
            shape += dice.size(0.2, 1.5) * repeated(dice.shape(long_period), rows)
    if dice.chance(0.3):
        rates = dice.size(0.5, 1000) * np.exp(dice.size(0.05, 0.5) * shape.clip(-4, 4))
        return dice.arrays.poisson(rates).astype(float), rates
    noise = dice.pick(dice.arrays.normal(size=rows), dice.noise(rows))
    if dice.chance(0.45):
        evenness = dice.size(0.5, 8)
        noise = dice.pick(1, 1, 1, -1) * (dice.arrays.gamma(evenness, size=rows) - evenness)
        noise /= evenness**0.5
    usual = dice.size(0.5, 50) * shape
    usual += dice.pick(0, 1, 1, 1, 1) * (dice.size(4, 200) - usual.min())
    return usual + noise, usual


def signal(dice: Dice, rows: int, period: int) -> Floats:
    """A sum of textbook processes, at any distance from 0."""
    time = np.arange(rows)
    values = np.zeros(rows)
    if dice.chance(0.8):
        noise = dice.arrays.exponential(size=rows) if dice.chance(0.15) else dice.noise(rows)
        values += dice.size(0.02, 1) * (
            dice.arrays.normal(size=rows) if dice.chance(0.4) else noise
        )
    if dice.chance(0.3):
        drift = dice.wander(rows, dice.size(1, 500))
        values += smoothed(drift, dice.size(1, 20)) if dice.chance(0.4) else drift
    if dice.chance(0.15):
        values += dice.size(0.05, 1) * np.cumsum(dice.noise(rows))
    if dice.chance(0.15):
        values += dice.oscillation(rows, dice.size(4, 100), dice.size(3, 300))
    if dice.chance(0.12):
        values += dice.size(1, 20) * dice.jumps(rows, dice.size(1 / rows, 0.05))
    if dice.chance(0.3):
        values += dice.sign() * dice.size(1 / rows, 1) * time
    if period > 1 and dice.chance(0.7):
        values += dice.size(0.3, 20) * repeated(_schedule(dice, period), rows)
    if dice.chance(0.2):  # It may cross 0 late, as a temperature does in autumn.
        return np.asarray(values - values[int(rows * dice.uniform(0.6, 1)) - 1])
    return values + dice.pick(0, 1, 1, 1) * dice.size(1, 100) * (values.std() or 1)


def _schedule(dice: Dice, period: int) -> Floats:
    """A smooth cycle, a job that runs for some steps, or a meter that resets."""
    phase = np.roll(np.arange(period), dice.index(period))
    job = dice.size(1, 10) * (phase < dice.count(1, period / 2))
    return np.asarray(dice.pick(dice.shape(period), dice.shape(period), job, 3 * phase / period))

"""What happens to a history before it reaches the network. The future is scored without it."""

import numpy as np

from training.dice import Dice, Floats


def with_shift(dice: Dice, values: Floats, origin: int, period: int) -> Floats:
    """The whole series, with a large shift shortly before the origin. Unlike a fault, it lasts."""
    if dice.chance(0.25) and origin > 10 * period + 50:  # The sensor has died, or the shop.
        start = origin - dice.count(2 * period + 6, 8 * period + 40)
        rest = dice.pick(values[start], min(values.min(), 0))
        return np.concatenate([values[:start], np.full(len(values) - start, rest)])
    start = max(1, origin - dice.count(1, dice.pick(4, 20 + period, 20 + 8 * period)))
    return np.concatenate([values[:start], _moved(dice, values[start:], values[:origin])])


def with_turn(dice: Dice, values: Floats, origin: int, year: int) -> Floats:
    """The whole series, with a recession or a burst of inflation that starts about at the origin.

    The smoother a record, the more of its risk is a turn that it has not yet seen.
    """
    start = origin + dice.uniform(-0.5 * year, 0.6 * (len(values) - origin))
    since = np.maximum(np.arange(len(values)) - start, 0) / year
    size = dice.size(0.04, 0.35) * dice.sign()
    return np.asarray(values * np.exp(size * (1 - np.exp(-since / dice.size(0.4, 2)))))


def with_faults(dice: Dice, history: Floats, period: int) -> Floats:
    """A copy that may have spikes, outages, gaps, and an event in its last rows."""
    values, rows, spread = history.copy(), len(history), history.std()
    if dice.chance(0.18):
        hit = np.flatnonzero(dice.hits(rows, dice.size(0.003, 0.06)))
        signs = np.where(dice.hits(len(hit), dice.pick(0.5, 0.5, 1)), 1, -1)
        values[hit] += spread * dice.size(1, 8) * signs * dice.arrays.uniform(0.5, 1.5, len(hit))
        if history.min() >= 0 and dice.chance(0.5):
            values = np.maximum(values, 0)
    if rows > 4 and dice.chance(0.02):
        values[dice.pick(0, rows - 1, dice.index(rows))] += (
            dice.sign() * spread * dice.size(10, 1e6)
        )
    if rows > 6 and dice.chance(0.045):
        length = dice.pick(1, 1, 1, 2, 2, 2, 3, 3, 4)
        values[-length:] = _moved(dice, values[-length:], history) * dice.chance(0.8)
    if period >= 12 and rows > 10 * period and dice.chance(0.03):  # Closed or stuck just now.
        length = dice.count(period / 4, 2.2 * period)
        values[-length:] = dice.pick(min(history.min(), 0), values[-length])
    if rows > 30 and dice.chance(0.15):
        length = dice.count(1, rows / 8)
        end = rows - dice.pick(dice.count(2, rows - length), 2 + dice.index(rows - length - 2))
        spell = slice(max(end - length, 0), end)
        loud = values[spell] + spread * dice.size(1, 50) * dice.noise(len(values[spell]))
        moved = _moved(dice, values[spell], history)
        values[spell] = dice.pick(np.nan, np.nan, 0.0, values[spell.start], loud, loud, moved)
    if dice.chance(0.06):
        values[dice.hits(rows, dice.size(0.01, 0.4))] = np.nan
    return values


def opening_hours(dice: Dice, rows: int, period: int) -> Floats:
    """1 while a shop is open, and NaN for the same part of every cycle."""
    closed = dice.count(1, 0.6 * period) if period < 12 else int(period * dice.uniform(0.25, 0.65))
    return np.where((np.arange(rows) + dice.index(period)) % period < closed, np.nan, 1)


def _moved(dice: Dice, values: Floats, history: Floats) -> Floats:
    if dice.chance(0.6):
        return np.asarray(values * dice.size(1.2, dice.pick(3, 3, 30)) ** dice.sign())
    moved = values + dice.sign() * history.std() * dice.size(1, 20)
    return np.asarray(np.maximum(moved, 0) if history.min() >= 0 else moved)

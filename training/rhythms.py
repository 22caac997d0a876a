"""Series within the day: loads, footfall, machines and weather. A day has `day` steps."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from training.dice import Dice, Floats, repeated, smoothed


def rhythm(dice: Dice, rows: int, day: int, week: int) -> Floats:
    """`week` is the number of days in the long cycle."""
    kinds: dict[Callable[[Dice, int, int, int], Floats], float] = {
        _any_rhythm: 34,
        _smooth_meter: 12,
        _environment: 12,
        _crowd: 16,
        _grid_load: 11,
        _shift_work: 11,
        _household: 7,
        _sunshine: 5,
    }
    days = rows // day + 2
    start = dice.index(day)
    values = dice.weighted(kinds)(dice, days, day, week)[start : start + rows]
    if day % 24 == 0 and dice.chance(0.06):  # The clocks change, and the stamps do not.
        at = int(rows * dice.uniform() ** 0.5)
        values[at:] = np.roll(values, dice.pick(-1, 1) * (day // 24))[at:]
    return values


def _weekdays(dice: Dice, days: int, week: int) -> NDArray[np.int64]:
    """Each day's place in the week. A holiday passes for the last day."""
    places = (np.arange(days) + dice.index(week)) % week
    places[dice.hits(days, dice.pick(0, 0.015, 0.04))] = week - 1
    if dice.chance(0.12):
        start = dice.index(days)
        places[start : start + dice.count(2, 10)] = week - 1
    return places


def _bump(day: int, hour: float, width: float) -> Floats:
    distance = (np.arange(day) * 24 / day - hour + 12) % 24 - 12
    return np.asarray(np.exp(-0.5 * (distance / width) ** 2))


def _plateau(day: int, start: float, end: float, edge: float) -> Floats:
    hours = np.arange(day) * 24 / day
    return np.asarray((np.tanh((hours - start) / edge) - np.tanh((hours - end) / edge)) / 2)


def _episodes(dice: Dice, rows: int, day: int) -> Floats:
    """Storms, outages and festivals: mostly 0, and up to 1 for some hours or days."""
    return (dice.wander(rows, day * dice.size(0.1, 2)) - dice.uniform(0.8, 2)).clip(0, 1)


def _disturbance(dice: Dice, rows: int, day: int) -> Floats:
    """Noise of about unit size, on every time scale from a step to weeks."""
    volatility = dice.pick(0, 0.2, 0.5) * dice.wander(rows, day * dice.size(0.3, 10))
    volatility += dice.pick(0, 0.3, 0.6) * repeated(dice.shape(day), rows)
    quick = dice.size(0.03, 1) * dice.noise(rows)
    quick += dice.size(0.3, 1.5) * dice.wander(rows, day * dice.size(0.04, 0.5))
    slow = dice.size(0.1, 2.5) * dice.wander(rows, day * dice.size(0.5, 40))
    if dice.chance(0.5):
        slow = smoothed(slow, day * dice.size(0.04, 0.4))
    if dice.chance(0.25):
        slope = dice.size(0.06, 2) / day * dice.wander(rows, day * dice.size(3, 100))
        slow += np.cumsum(slope)
    if dice.chance(0.25):
        slow += dice.size(1, 6) * dice.jumps(rows, dice.size(0.5, 20) / rows)
    return np.asarray(quick * np.exp(volatility.clip(-3, 2.5)) + slow)


def _changing_days(dice: Dice, days: int, day: int, shape: Floats, *, drifts: bool) -> Floats:
    """(days, day) changes of about unit size, in the amplitude of `shape` and in three others."""
    amounts = dice.wander(4 * days, dice.size(2, 80)).reshape(4, days).T
    amounts = np.cumsum(amounts, axis=0) / 2 if drifts else amounts
    return np.asarray(amounts @ np.vstack([shape, dice.shapes(3, day) / 1.7]))


def _any_rhythm(dice: Dice, days: int, day: int, week: int) -> Floats:
    rows, shapes = days * day, dice.shapes(week + 2, day)
    table = np.tile(shapes[0], (week, 1))
    if dice.chance(0.62):
        other = dice.size(0.15, 1)
        rest_day = 0.6 * shapes[1] + dice.uniform(-1.2, 0.3)
        table[dice.pick(-2, -2, -2, -1) :] = (1 - other * dice.uniform()) * shapes[
            0
        ] + other * rest_day
        table += dice.size(0.02, 0.3) * (shapes[2:] + 0.6 * dice.noise(week)[:, None])
    strength = np.exp(dice.size(0.01, 0.3) * dice.wander(days, dice.size(0.5, 20)))
    by_day = table[_weekdays(dice, days, week)] * strength[:, None]
    by_day += dice.size(0.02, 0.4) * _changing_days(dice, days, day, shapes[0], drifts=False)
    usual = by_day.ravel() * dice.chance(0.95)
    if dice.chance(0.45):
        usual -= (usual - usual.min()) * _episodes(dice, rows, day) * dice.pick(1, 1, 0.5, -0.5)
    rest = dice.size(0.04, 1.5) * _disturbance(dice, rows, day)
    if dice.chance(0.45):
        return np.asarray(usual + rest + dice.size(2, 30))
    if dice.chance(0.7):
        return np.asarray(np.exp((dice.size(0.1, 1) * (usual + rest)).clip(-6, 5)))
    return np.asarray(np.logaddexp(0, 2 * usual + dice.normal()) * np.exp((rest / 2).clip(-4, 2)))


def _smooth_meter(dice: Dice, days: int, day: int, week: int) -> Floats:
    """Each day is nearly the last, and the shape and the level drift steadily."""
    rows, shape, quiet = days * day, dice.shape(day), dice.size(0.01, 0.3)
    drifts = dice.chance(0.7)
    change = quiet * dice.size(0.02, 0.4)
    by_day = shape + change * _changing_days(dice, days, day, shape, drifts=drifts)
    if dice.chance(0.15):
        by_day += dice.size(0.02, 0.5) * dice.shapes(week, day)[np.arange(days) % week]
    level = dice.wander(days, dice.size(2, 80))
    level = change * dice.size(0.5, 6) * (np.cumsum(level) / 2 if drifts else level)
    values = by_day.ravel() + np.interp(np.arange(rows) / day, np.arange(days), level)
    values += quiet * dice.size(0.02, 0.3) * _disturbance(dice, rows, day)
    return np.asarray(values + dice.size(3, 30))


def _environment(dice: Dice, days: int, day: int, week: int) -> Floats:
    """Air, water and temperatures: the weather moves them more than the hour does."""
    rows = days * day
    strength = np.exp(dice.size(0.1, 0.6) * dice.wander(rows, day * dice.size(0.5, 10)))
    usual = dice.size(0.1, 2) * smoothed(strength, day / 4) * repeated(dice.shape(day), rows)
    if dice.chance(0.3):
        usual -= dice.size(0.1, 0.6) * (_weekdays(dice, days, week) >= week - 2).repeat(day)
    quick = dice.size(0.3, 1.2) * dice.wander(rows, day * dice.size(0.08, 0.4))
    fronts = dice.size(0.3, 1.2) * dice.wander(rows, day * dice.size(0.5, 4))
    seasons = dice.size(0.2, 2) * dice.wander(rows, day * dice.size(10, 80))
    weather = smoothed(quick + fronts + seasons, dice.size(0.2, day / 8 + 0.3))
    values = usual + weather + dice.size(0.02, 0.5) * dice.noise(rows)
    if dice.chance(0.5):
        return np.asarray(values + dice.size(2, 20))
    return np.asarray(np.logaddexp(0, values + dice.uniform(0, 3)) ** dice.uniform(1, 2))


def _busy_day(dice: Dice, day: int, *, commutes: bool) -> Floats:
    shape = _plateau(day, dice.uniform(5.5, 10), dice.uniform(17, 23), dice.size(0.6, 2.5))
    shape += dice.size(0.05, 1) * _bump(day, dice.uniform(12, 15), dice.size(0.8, 3))
    for hour in (8, 17) if commutes else ():
        shape += dice.size(0.2, 4) * _bump(day, dice.normal(hour, 0.6), dice.size(0.6, 1.5))
    return shape + dice.size(0.01, 0.15)


def _crowd(dice: Dice, days: int, day: int, week: int) -> Floats:
    """People and vehicles: rush hours on workdays, fewer in bad weather."""
    rows = days * day
    table = np.tile(_busy_day(dice, day, commutes=dice.chance(0.8)), (week, 1))
    table[-2:] = dice.size(0.15, 1.6) * _busy_day(dice, day, commutes=False)
    table[-1] *= dice.uniform(0.6, 1.1)
    table[-3:-1] += dice.size(0.03, 0.6) * _bump(day, 22, 2)
    table *= np.exp(dice.size(0.01, 0.12) * (dice.shapes(week, day) + dice.noise(week)[:, None]))
    noise = dice.size(0.03, 0.3)
    by_day = table[_weekdays(dice, days, week)]
    by_day *= np.exp(noise * dice.size(0.1, 1) * dice.wander(days, dice.size(0.3, 20)))[:, None]
    values = by_day.ravel() * np.exp((noise * 0.7 * _disturbance(dice, rows, day)).clip(-3, 2))
    values *= 1 - dice.pick(0, 0.3, 0.6, 0.9) * _episodes(dice, rows, day)
    if dice.chance(0.4):
        values *= 1 + dice.size(0.3, 5) * _episodes(dice, rows, day // 4 + 1) ** 2
    if dice.chance(0.7):
        return np.asarray(dice.arrays.poisson(values * dice.size(10, 3000)), float)
    return np.asarray(values)


def _grid_load(dice: Dice, days: int, day: int, week: int) -> Floats:
    """A region or a building, which heats and cools as the weather goes."""
    rows = days * day
    active = _busy_day(dice, day, commutes=dice.chance(0.5))
    table = np.tile(active / active.max(), (week, 1))
    table[-2:] = dice.uniform(0.1, 0.9) * np.roll(table[0], dice.index(day // 12 + 1))
    table[-1] *= dice.uniform(0.8, 1)
    activity = table[_weekdays(dice, days, week)].ravel()

    fronts = smoothed(dice.wander(rows, day * dice.size(1, 4)), day * dice.size(0.1, 0.5))
    swing = np.exp(0.3 * smoothed(dice.wander(rows, day), day / 4))
    warmth = fronts + swing * repeated(2 * _bump(day, 15, 4), rows) * dice.uniform(0.3, 1)
    warmth += dice.normal(-0.5) + dice.normal() * np.arange(rows) / (60 * day)
    cooling = np.logaddexp(0, 2 * warmth - 1) ** dice.uniform(1, 1.5)
    heating = np.logaddexp(0, -2 * warmth - 1)
    climate = dice.size(0.01, 0.2) * cooling + dice.size(0.01, 0.2) * heating
    values = dice.size(0.2, 2.5) + activity + climate * (dice.uniform(0.2, 1) + activity)
    return np.asarray(
        values * np.exp((dice.size(0.003, 0.06) * _disturbance(dice, rows, day)).clip(-2, 2))
    )


def _shift_work(dice: Dice, days: int, day: int, week: int) -> Floats:
    """A plant that idles at night and on rest days, and is noisy while it works."""
    rows, hours = days * day, np.arange(day) * 24 / day
    start, end = dice.uniform(5, 9), dice.uniform(14, 22.5)
    starts = start + dice.size(0.01, 0.4) * dice.noise(days)
    ends = end + dice.size(0.01, 2.5) * dice.wander(days, dice.size(0.3, 5))
    places = _weekdays(dice, days, week)
    odds = np.full(week, dice.pick(1, 1, 0.97, 0.9))
    odds[-2:] = dice.pick(0, 0, 0.2, 0.5, 1), dice.pick(0, 0, 0, 0.1, 0.3)
    works = dice.arrays.random(days) < odds[places]
    ends -= (places >= week - 2) * dice.pick(0, 0.4) * (end - start)
    is_on = (works[:, None] & (hours >= starts[:, None]) & (hours < ends[:, None])).ravel()

    shape = np.exp(dice.size(0.02, 0.3) * dice.shape(day))
    for hour in (12, 17)[: dice.index(3)]:
        shape[np.abs(hours - hour - 0.4) < 0.5] *= dice.uniform(0.05, 0.7)
    effort = np.exp(dice.size(0.02, 0.3) * dice.wander(days, dice.size(0.3, 10)))
    noise = dice.size(0.01, 0.45) * dice.wander(rows, dice.size(0.2, day / 10 + 1))
    busy = (shape * effort[:, None]).ravel() * (np.exp(noise) if dice.chance(0.5) else 1 + noise)
    idle = dice.size(0.02, 0.5) * np.exp(
        (dice.size(0.01, 0.1) * _disturbance(dice, rows, day)).clip(-2, 2)
    )
    values = idle * dice.chance(0.9) + is_on * busy.clip(0, 5)
    # Overtime, or a machine left on, may last into the next morning.
    for late in np.flatnonzero(works & dice.hits(days, dice.pick(0, 0.03, 0.1, 0.2))):
        first = int((late + np.clip(ends[late], start, 24) / 24) * day)
        values[first : first + int(dice.size(1, 12) * day / 24)] += dice.size(0.1, 1)
    return smoothed(values, dice.size(0.3, 2)) if dice.chance(0.25) else np.asarray(values)


def _household(dice: Dice, days: int, day: int, week: int) -> Floats:
    """A low base load, and appliances that are likelier to run at some hours."""
    rows = days * day
    table = np.tile(_busy_day(dice, day, commutes=True), (week, 1))
    if dice.chance(0.5):
        table[-2:] = _busy_day(dice, day, commutes=False)
    awake = (table / table.mean())[_weekdays(dice, days, week)].ravel()
    awake *= 1 - dice.pick(0, 1) * _episodes(dice, rows, 4 * day)
    starts = dice.arrays.random(rows) < dice.size(0.03, 0.3) * awake
    bursts = smoothed(starts * dice.arrays.lognormal(0, 0.6, rows), dice.size(0.3, 3))
    base = (1 + dice.size(0.1, 1.5) * awake) * np.exp(
        dice.size(0.05, 0.25) * _disturbance(dice, rows, day).clip(-8, 8)
    )
    return np.asarray(base + dice.size(0.5, 8) * bursts)


def _sunshine(dice: Dice, days: int, day: int, _week: int) -> Floats:
    """Nothing at night, and by day a clear sky's curve under clouds."""
    rows = days * day
    summer = np.sin(2 * np.pi * (np.arange(rows) / (365 * day) + dice.uniform()))
    sun = np.sin(2 * np.pi * np.arange(rows) / day) + dice.uniform(0, 0.4) * summer
    clouds = dice.size(0.7, 2.5) * dice.wander(rows, day * dice.size(0.2, 2))
    clouds += dice.size(0.1, 1) * dice.wander(rows, dice.size(0.5, 4)) - dice.uniform(0, 2.5)
    clearness = 0.55 - 0.45 * np.tanh(clouds / 2)
    return np.asarray(np.maximum(sun, 0) ** dice.uniform(1, 1.6) * clearness)

"""The SoftSensor's part of the ablation: each row of the manual's table, and real plants."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import lfilter

from ablation_figures import FREE_FLAGS, Case, Figures, between, figures
from common import Floats, corrupt
from soft_sensor import SCHEDULES, TARGETS, read
from surefoot import SoftSensor

ROWS, FAULT, EVERY, DELAY = 4000, 2400, 20, 10
AFTER = slice(FAULT, None)


def plant(seed: int, rows: int = ROWS) -> tuple[Floats, Floats]:
    """Three sensors by the minute, and what the lab would measure at each."""
    rng = np.random.default_rng(seed)
    causes = lfilter([0.02], [1, -1.87, 0.873], rng.normal(size=(rows + 5, 3)), 0)
    y = 95 + 2 * np.tanh(causes[:-5, 0]) - causes[:-5, 1] + 0.5 * causes[5:, 2]
    return 10 + causes[5:] + rng.normal(0, 0.02, (rows, 3)), y + rng.normal(0, 0.05, rows)


def sampled(y: Floats) -> Floats:
    return np.where(np.arange(len(y)) % EVERY == 0, y, np.nan)


def replay(
    seed: int, X: Floats, labels: Floats, y: Floats, rows: Any = AFTER, bad: Any = None
) -> Figures:
    """`bad` marks the readings that should be named."""
    found = SoftSensor(random_state=seed).run(X, labels, DELAY)
    if bad is None:
        return figures(found, y, rows)
    wrong = FREE_FLAGS + float((found.bad_inputs != bad)[rows].sum())
    return figures(found, y, rows) | {"wrong flags": wrong}


def first_labels(seed: int) -> Figures:
    X, y = plant(seed, 1200)
    return replay(seed, X, sampled(y), y, slice(300, None))


def spoiled_readings(spoil: Callable[[Floats], Any], length: int, seed: int) -> Figures:
    (X, y), rng = plant(seed), np.random.default_rng(seed + 100)
    bad = lfilter(np.ones(length), 1, rng.random(X.shape) < 0.01, 0) > 0
    return replay(seed, np.where(bad, spoil(X), X), sampled(y), y, bad=bad)


def lost_sensor(length: int, is_stuck: bool, seed: int) -> Figures:
    X, y = plant(seed)
    bad = between(FAULT, FAULT + length, ROWS)[:, None] & (np.arange(3) == 0)
    return replay(
        seed, np.where(bad, X[FAULT - 1] if is_stuck else np.nan, X), sampled(y), y, bad=bad
    )


def after_an_outage(seed: int) -> Figures:
    X, y = plant(seed)
    X[FAULT - 400 : FAULT, 0] = np.nan
    return replay(seed, X, sampled(y), y, slice(FAULT + 31, FAULT + 600))


def idle_sensor(is_there: Any, seed: int) -> Figures:
    X, y = plant(seed)
    idle = np.where(is_there, np.random.default_rng(seed + 100).normal(size=ROWS), np.nan)
    return replay(seed, np.c_[X, idle], sampled(y), y)


def switches(seed: int) -> Figures:
    X, y = plant(seed)
    is_on = np.cumsum(np.random.default_rng(seed + 100).random(ROWS) < 0.01) % 2
    X, y = np.c_[X, is_on, np.round(2 * X[:, 0])], y + is_on
    return replay(seed, X, sampled(y), y, bad=False)


def steps(seed: int) -> Figures:
    X, y = plant(seed)
    setting = 5.0 * (np.arange(ROWS) // 210 % 2)
    X[:, 2] += setting
    return replay(seed, X, sampled(y + setting / 2), y + setting / 2, bad=False)


def wild_labels(share: float, seed: int) -> Figures:
    X, y = plant(seed)
    is_wild = np.random.default_rng(seed + 100).random(ROWS) < share
    return replay(seed, X, sampled(np.where(is_wild, y / 10, y)), y)


def shift(length: int, seed: int) -> Figures:
    X, y = plant(seed)
    y += 10 * between(FAULT, FAULT + length, ROWS)
    return replay(seed, X, sampled(y), y, slice(FAULT, FAULT + 400))


def padded(pad: Callable[[Floats], Floats], seed: int) -> Figures:
    X, y = plant(seed)
    return replay(seed, X, pad(sampled(y)), y)


def late_sensor(seed: int) -> Figures:
    X, y = plant(seed, 9000)
    X[:5400, 1] = np.nan
    return replay(seed, X, sampled(y), y, slice(7000, None))


def new_unit(factor: float, seed: int) -> Figures:
    X, y = plant(seed, 12_000)
    X[5400:, 1] *= factor
    return replay(seed, X, sampled(y), y, slice(9000, None))


def synthetic_plants() -> Iterator[Case]:
    rows = np.arange(ROWS)
    cases: dict[str, Callable[[int], Figures]] = {
        "its first labels": first_labels,
        "missing readings": partial(spoiled_readings, lambda X: np.nan, 1),
        "spiked readings": partial(spoiled_readings, lambda X: X + 8, 1),
        "runs of −9999": partial(spoiled_readings, lambda X: -9999, 5),
        "an outage": partial(lost_sensor, 200, False),
        "after an outage": after_an_outage,
        "a stuck sensor": partial(lost_sensor, 200, True),
        "a dead sensor": partial(idle_sensor, rows < 100),
        "a sensor that reports rarely": partial(idle_sensor, rows % 60 == 0),
        "a switch and a coarse sensor": switches,
        "real steps in a reading": steps,
        "wild labels": partial(wild_labels, 0.03),
        "a lasting shift of the labels": partial(shift, ROWS),
        "a passing shift of the labels": partial(shift, 100),
        "labels filled forward": partial(padded, lambda y: y[rows // EVERY * EVERY]),
        "labels padded with 0": partial(padded, np.nan_to_num),
        "a sensor that starts late": late_sensor,
        "a reading from W to kW": partial(new_unit, 1e-3),
        "a reading from kW to W": partial(new_unit, 1e3),
    }
    return (Case(*each) for each in cases.items())


def real_plant(data: Path, target: str, schedule: str, is_spiked: bool, seed: int) -> Figures:
    """Spikes strike 5% of the readings and the labels."""
    X, y, labels, delay = read(data, target, schedule)
    if is_spiked:
        rng = np.random.default_rng(seed + 100)
        sizes = rng.choice([-1, 1], X.shape) * rng.uniform(3, 8, X.shape) * X.std(axis=0)
        X = X + (rng.random(X.shape) < 0.05) * sizes
        labels = labels + corrupt(y, seed, 0.05) - y
    found = SoftSensor(random_state=seed).run(X, labels, delay)
    return figures(found, y, slice(len(y) // 5, None))


def real_plants(data: Path) -> Iterator[Case]:
    for schedule in SCHEDULES:
        for target in TARGETS:
            for is_spiked in (False, True):
                run = partial(real_plant, data, target, schedule, is_spiked)
                yield Case(f"{target}, labelled {schedule}{', spiked' * is_spiked}", run)

"""The Forecaster's part of the ablation: each row of the manual's table, and real series."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.signal import lfilter

from ablation_figures import Case, Figures, between, figures
from common import Floats
from forecast_series import nine_series, scored, with_spikes
from surefoot import Forecaster

ROWS, FAULT = 1440, 960
AFTER = slice(FAULT, None)
REAL_ROWS = 4000
HORIZON, ORIGINS = 24, 20


def noise(seed: int, rows: int = ROWS) -> Floats:
    return np.random.default_rng(seed).normal(size=rows)


def load(seed: int) -> Floats:
    """Two months of hours, with a daily shape and noise that lingers."""
    t = np.arange(ROWS)
    shape = 20 * np.sin(t * np.pi / 12) + 8 * np.sin(t * np.pi / 4)
    return 100 + shape + lfilter([1], [1, -0.6], noise(seed))


def track(
    seed: int, seen: Floats, y: Floats, rows: Any = AFTER, wild: Any = None, **options: Any
) -> Figures:
    exog = options.pop("exog", None)
    model = Forecaster(**{"season": 24, "random_state": seed} | options)
    return figures(model.run(seen, exog), y, rows, wild)


def spikes(share: float, seed: int) -> Figures:
    y, rng = load(seed), np.random.default_rng(seed + 100)
    wild = rng.random(ROWS) < share
    return track(seed, y + wild * rng.choice([-80, 80], ROWS), y, wild=wild)


def early_spike(seed: int) -> Figures:
    y = load(seed)
    return track(seed, np.where(np.arange(ROWS) == seed % 5, 10 * y, y), y, slice(24, 200))


def replaced(value: float, length: int, is_wild: bool, seed: int) -> Figures:
    """The figures are of the days after a run of one value."""
    y, is_off = load(seed), between(FAULT, FAULT + length, ROWS)
    rows = slice(FAULT + length * (not is_wild), FAULT + length + 72)
    return track(seed, np.where(is_off, value, y), y, rows, wild=is_off & is_wild)


def scattered_gaps(seed: int) -> Figures:
    y = load(seed)
    seen = np.where(np.random.default_rng(seed + 100).random(ROWS) < 0.1, np.nan, y)
    return track(seed, seen, y, wild=False)


def closed_nights(seed: int) -> Figures:
    y, hour = load(seed), np.arange(ROWS) % 24
    is_open = (hour >= 8) & (hour < 18)
    return track(seed, np.where(is_open, y, np.nan), y, is_open & between(FAULT, ROWS, ROWS))


def job(period: int, seed: int) -> Figures:
    y = load(seed) + 50 * (np.arange(ROWS) % period == 2)
    return track(seed, y, y, wild=False)


def decembers(seed: int) -> Figures:
    t = np.arange(240)
    y = 500 * 1.004**t * (1 + 0.45 * (t % 12 == 11)) * (1 + 0.015 * noise(seed, 240))
    return track(seed, y, y, slice(48, None), wild=False, season=12)


def shift_among_spikes(seed: int) -> Figures:
    y = load(seed) + 80 * between(FAULT, ROWS, ROWS)
    wild = (np.random.default_rng(seed + 100).random(ROWS) < 0.05) & between(0, FAULT - 10, ROWS)
    return track(seed, y + 80 * wild, y, slice(FAULT + 5, FAULT + 100), wild)


def failed_job(seed: int) -> Figures:
    is_skipped = np.arange(ROWS) == FAULT + 2
    y = load(seed) + 50 * ((np.arange(ROWS) % 24 == 2) & ~is_skipped)
    return track(seed, y, y, slice(FAULT + 3, FAULT + 75), wild=is_skipped)


def holiday(seed: int) -> Figures:
    hour = np.arange(ROWS) % 24
    y = 10 + noise(seed) + 50 * ((hour >= 8) & (hour < 17) & ~between(FAULT, FAULT + 24, ROWS))
    return track(seed, y, y, slice(FAULT, FAULT + 72))


def promotions(seed: int) -> Figures:
    is_on = np.random.default_rng(seed + 100).random(730) < 0.03
    y = 100 + 50 * is_on + 3 * noise(seed, 730)
    return track(seed, y, y, slice(365, None), wild=False, season=7, exog=is_on)


def plant(fault: Callable[[Floats], Floats], rows: slice, seed: int) -> Figures:
    pump = lfilter([0.5], [1, -0.5], noise(seed, 2400))
    y = lfilter([0, 0.2, 0.1], [1, -1.2, 0.45], pump) + 0.05 * noise(seed + 100, 2400)
    logged = 500 + 100 * pump
    logged[1200:] = fault(logged[1200:])
    return track(seed, y, y, rows, wild=False, season=None, exog=logged)


def resting_plant(seed: int) -> Figures:
    pump = lfilter([0.5], [1, -0.5], noise(seed, 2400)) * ~between(1200, 1800, 2400)
    y = lfilter([0, 0.2, 0.1], [1, -1.2, 0.45], pump) + 0.005 * noise(seed + 100, 2400)
    return track(seed, y, y, slice(1800, 2000), wild=False, season=None, exog=pump)


def shift(size: float, seed: int) -> Figures:
    y = load(seed) + size * between(FAULT, ROWS, ROWS)
    return track(seed, y, y, slice(FAULT + 5, FAULT + 100), wild=False)


def bridged_burst(seed: int) -> Figures:
    y, wild = load(seed), between(FAULT, FAULT + 6, ROWS)
    return track(seed, y + 100 * wild, y, slice(FAULT, FAULT + 72), wild, max_burst=8)


def shift_past_max_burst(seed: int) -> Figures:
    y = load(seed) + 100 * between(FAULT, ROWS, ROWS)
    return track(seed, y, y, slice(FAULT + 10, FAULT + 72), wild=False, max_burst=8)


def followed_burst(seed: int) -> Figures:
    y = load(seed)
    seen = y + 100 * between(FAULT - 10, FAULT, ROWS)
    return track(seed, seen, y, slice(FAULT + 1, FAULT + 72), wild=False)


def square_wave(width: int, seed: int) -> Figures:
    y = np.arange(3000) // width % 2 + 0.01 * noise(seed, 3000)
    return track(seed, y, y, slice(1500, None), wild=False, season=None)


def coarse(seed: int) -> Figures:
    y = np.round(0.2 * noise(seed).cumsum())
    return track(seed, y, y, wild=False, season=None)


def stuck(seed: int) -> Figures:
    y = load(seed)
    y[FAULT - 240 : FAULT] = y[FAULT - 241]
    return track(seed, y, y, slice(FAULT - 230, FAULT + 72), wild=False)


def stop(seed: int) -> Figures:
    """A filtered reading decays for two weeks."""
    y = load(seed)
    y[FAULT - 336 : FAULT] = 100 * 0.9 ** np.arange(336)
    return track(seed, y, y, slice(FAULT + 5, FAULT + 100), wild=False)


def noisy_spell(rows: slice, seed: int) -> Figures:
    y = load(seed) + 100 * noise(seed + 100) * between(FAULT - 100, FAULT, ROWS)
    return track(seed, y, y, rows, wild=False)


def long_simulation(seed: int) -> Figures:
    model = Forecaster(season=24, random_state=seed)
    model.run(y := load(seed))
    return {"error": float(np.abs(model.simulate(6 * ROWS) - np.tile(y, 6)).mean())}


def wild_last_value(seed: int) -> Figures:
    model, y = Forecaster(season=24, horizon=HORIZON, random_state=seed), load(seed)
    model.run(np.r_[y[:FAULT], 10 * y[FAULT]])
    return {"error": float(np.abs(model.forecast().mean - y[FAULT + 1 :][:HORIZON]).mean())}


def synthetic_series() -> Iterator[Case]:
    cases: dict[str, Callable[[int], Figures]] = {
        "1% spikes": partial(spikes, 0.01),
        "5% spikes": partial(spikes, 0.05),
        "a spike among the first values": early_spike,
        "a spike just before a forecast": wild_last_value,
        "a run of −9999": partial(replaced, -9999, 20, True),
        "ten hours at 0": partial(replaced, 0, 10, False),
        "a gap of a week": partial(replaced, np.nan, 168, False),
        "scattered gaps": scattered_gaps,
        "closed nights": closed_nights,
        "a nightly job": partial(job, 24),
        "a weekly job": partial(job, 168),
        "Decembers": decembers,
        "a job that fails to run": failed_job,
        "a holiday among day shifts": holiday,
        "promotions": promotions,
        "an input that sticks": partial(
            plant, lambda u: np.r_[np.full(300, u[0]), u[300:]], slice(1500, 1900)
        ),
        "an input from W to kW": partial(plant, lambda u: u / 1000, slice(1500, None)),
        "an input from kW to W": partial(plant, lambda u: u * 1000, slice(1200, None)),
        "a plant that rests": resting_plant,
        "a shift of 10 deviations": partial(shift, 15),
        "a shift of 500 deviations": partial(shift, 750),
        "a shift among spikes": shift_among_spikes,
        "a burst within `max_burst`": bridged_burst,
        "a shift past `max_burst`": shift_past_max_burst,
        "a burst that is followed": followed_burst,
        "frequent jumps": partial(square_wave, 25),
        "rare jumps": partial(square_wave, 300),
        "a coarse sensor": coarse,
        "a stuck sensor": stuck,
        "a restart after a stop": stop,
        "a simulation of a year": long_simulation,
        "a spell of noise": partial(noisy_spell, slice(FAULT - 100, FAULT)),
        "after a spell of noise": partial(noisy_spell, slice(FAULT + 30, FAULT + 130)),
    }
    return (Case(*each) for each in cases.items())


def one_step(y: Floats, season: int | None, is_spiked: bool, seed: int) -> Figures:
    return track(seed, with_spikes(y, seed) if is_spiked else y, y, scored(y), season=season)


def steps_ahead(y: Floats, season: int, seed: int) -> Figures:
    model, start, found = Forecaster(season=season, horizon=HORIZON, random_state=seed), 0, []
    seen = with_spikes(y, seed)
    for origin in np.linspace(len(y) // 4 + seed, len(y) - HORIZON, ORIGINS).astype(int):
        model.run(seen[start:origin])
        ahead, start = model.forecast(), origin
        found.append([y[origin : origin + HORIZON], ahead.median, ahead.lower, ahead.upper])
    truth, median, lower, upper = np.concatenate(found, axis=1)
    return figures(SimpleNamespace(prediction=median, lower=lower, upper=upper), truth)


def real_series(data: Path) -> Iterator[Case]:
    for name, values, season in nine_series(data):
        y = values[:REAL_ROWS]
        for is_spiked in (False, True):
            yield Case(f"{name}{', spiked' * is_spiked}", partial(one_step, y, season, is_spiked))
        if season:
            yield Case(f"{name}, spiked, {HORIZON} steps ahead", partial(steps_ahead, y, season))

"""The regressor's part of the ablation: each row of the manual's table, and real data."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ablation_figures import Case, Figures, between, figures
from common import Floats, corrupt, read_uci, uci_splits
from forecast_series import scored
from regressor_faults import NOISE, surface
from surefoot import KalmanMLPRegressor

STREAMS = ["concrete", "energy", "yacht", "wine_red", "kin8nm", "power", "protein"]
STREAM_ROWS = 2500
TABLES = ["yacht", "concrete"]
ROWS, CHANGE = 4000, 2000
AFTER = slice(CHANGE, None)


def stream(
    seed: int, X: Floats, seen: Floats, y: Floats, rows: object = AFTER, wild: object = None
) -> Figures:
    return figures(KalmanMLPRegressor(random_state=seed).run(X, seen), y, rows, wild)


def predicted(model: KalmanMLPRegressor, X: Floats, y: Floats) -> Figures:
    lower, upper = np.moveaxis(model.predict_interval(X), -1, 0)
    return figures(SimpleNamespace(prediction=model.predict(X), lower=lower, upper=upper), y)


def extra(seed: int) -> np.random.Generator:
    return np.random.default_rng(seed + 100)


def first_rows(seed: int) -> Figures:
    X, y = surface(300, seed)
    trace = KalmanMLPRegressor(random_state=seed).run(X, y)
    return figures(trace, y, slice(12, None)) | {"wrong flags": 10.0 + trace.is_outlier.sum()}


def missing_targets(seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    return stream(seed, X, np.where(extra(seed).random(ROWS) < 0.3, np.nan, y), y)


def outliers(share: float, size: float, signs: list[int], seed: int) -> Figures:
    (X, y), rng = surface(ROWS, seed), extra(seed)
    wild = rng.random(ROWS) < share
    return stream(seed, X, y + wild * size * NOISE * rng.choice(signs, ROWS), y, wild=wild)


def outliers_in_two_outputs(seed: int) -> Figures:
    (X, y), rng = surface(ROWS, seed), extra(seed)
    both, wild = np.c_[y, X[:, 0] - y], rng.random((ROWS, 1)) < 0.1
    return stream(seed, X, both + wild * rng.uniform(-20, 20, (ROWS, 2)), both)


def wild_inputs(seed: int) -> Figures:
    (X, y), rng = surface(ROWS, seed), extra(seed)
    is_wild = rng.random(ROWS) < 0.02
    X[is_wild, 0] = rng.uniform(-100, 100, is_wild.sum())
    return stream(seed, X, y, y, ~is_wild & between(CHANGE, ROWS, ROWS), wild=False)


def wild_inputs_are_no_outliers(seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    X[CHANGE::50, 0] = extra(seed).uniform(20, 100, (ROWS - CHANGE) // 50)
    return {"wrong flags": stream(seed, X, y, y, wild=False)["wrong flags"]}


def skewed_input(seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    load = extra(seed).lognormal(0, 1.3, ROWS)
    return stream(seed, np.c_[X, load], y + load, y + load)


def lasting_change(change: Callable[[Floats], Floats], seed: int) -> Figures:
    X, y = surface(3000, seed)
    y[AFTER] = change(y[AFTER])
    return stream(seed, X, y, y, slice(CHANGE + 50, None), wild=False)


def burst(seed: int) -> Figures:
    X, y = surface(3000, seed)
    return stream(seed, X, y + 30 * between(CHANGE - 100, CHANGE - 20, 3000), y, wild=False)


def louder(factor: float, seed: int) -> Figures:
    X, y = surface(3000, seed)
    y[AFTER] += factor * NOISE * extra(seed).normal(size=1000)
    return stream(seed, X, y, y, wild=False)


def machine(rows: int, seed: int) -> tuple[Floats, Floats]:
    """It runs for 8 hours of 24, and a row is ten minutes."""
    rng = np.random.default_rng(seed)
    on = np.arange(rows) // 6 % 24 // 8 == 1
    X = np.where(on[:, None], 5 + rng.normal(size=(rows, 3)), 0.001 * rng.normal(size=(rows, 3)))
    return X, X @ [2, 1, 1] + on * np.sin(X[:, 0]) + NOISE * rng.normal(size=rows)


def exact_then_noisy(seed: int) -> Figures:
    """A total that was computed from the inputs is measured from some day on."""
    X = surface(6000, seed)[0]
    y = X @ [1, 2, 3] + 0.01 * extra(seed).normal(size=6000) * between(5000, 6000, 6000)
    model = KalmanMLPRegressor((), random_state=seed)
    return figures(model.run(X, y), y, slice(5000, None), wild=False)


def high_level(seed: int) -> Figures:
    X, y = surface(CHANGE, seed)
    seen = y + 1e4 * (extra(seed).random(CHANGE) < 0.01)
    model = KalmanMLPRegressor(random_state=seed).partial_fit(X, seen)
    return {"width at 99.5%": float(np.diff(model.predict_interval(X[:100], 0.995)).mean())}


def idle_input_in_a_new_range(seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    y += extra(seed).normal(size=ROWS)
    idle = extra(seed + 100).normal(size=ROWS) + 1e4 * between(1500, ROWS, ROWS)
    return stream(seed, np.c_[X, idle], y, y)


def working_hours(seed: int) -> Figures:
    X, y = machine(ROWS, seed)
    return stream(seed, X, y, y, wild=False)


def corner(seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    y[AFTER] += 30 * NOISE * (X[AFTER, 0] > 1)
    return stream(seed, X, y, y)


def new_unit(factor: float, seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    X[1500:, 0] *= factor
    return stream(seed, X, y, y, slice(2200, None))


def stuck_target(mark: float | None, seed: int) -> Figures:
    X, y = surface(3000, seed)
    seen = np.where(between(1500, CHANGE, 3000), mark or y[1499], y)
    return stream(seed, X, seen, y, slice(CHANGE + 100, None))


def drift(seed: int) -> Figures:
    X, y = surface(ROWS, seed)
    y += X[:, 0] * np.cos(np.arange(ROWS) / 150)
    return stream(seed, X, y, y)


def growing_input(seed: int) -> Figures:
    X, y = surface(10_000, seed)
    return stream(seed, np.c_[X, np.arange(10_000)], y, y)


def late_input(is_smooth: bool, seed: int) -> Figures:
    X, y = surface(3000, seed)
    moves = np.sin(np.arange(1000) / 100) ** 3 if is_smooth else extra(seed).normal(size=1000)
    late = np.r_[np.zeros(CHANGE), moves]
    return stream(seed, np.c_[X, 1000 * late], y + late, y + late, wild=False)


def late_target(seed: int) -> Figures:
    X, y = surface(3000, seed)
    y[:CHANGE] = 7
    return stream(seed, X, y, y, slice(CHANGE + 50, None))


def rare_target(seed: int) -> Figures:
    """Such a target is forecast by its mean."""
    X, rng = surface(ROWS, seed)[0], extra(seed)
    chance = 0.2 * (1 + X[:, 0] / 1.5)
    y = (rng.random(ROWS) < chance) * rng.exponential(size=ROWS)
    return {"error": stream(seed, X, y, chance)["error"]}


def standstill(noise: float, seed: int) -> Figures:
    """A week of minutes at one set point."""
    X, y = surface(CHANGE + 10_300, seed)
    still = slice(CHANGE, -300)
    X[still], y[still] = 0.5, np.sin(1) + 0.25 + noise * extra(seed).normal(size=10_000)
    return stream(seed, X, y, y, slice(-300, None), wild=False)


def fitted_machine(seed: int) -> Figures:
    model = KalmanMLPRegressor(random_state=seed).fit(*machine(1000, seed))
    return predicted(model, *machine(1000, seed + 100))


def fitted_rare_kind(seed: int) -> Figures:
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6000, 4))
    y = np.sin(X[:, 0]) + X[:, 1] / 2 + NOISE * (100 * (X[:, 3] > 1.9) + rng.normal(size=6000))
    model = KalmanMLPRegressor(random_state=seed).fit(X[:2000], y[:2000])
    return predicted(model, X[2000:], y[2000:])


def fitted_valve(seed: int) -> Figures:
    """An input that is open or shut, and read with a little noise."""
    X, y = surface(3000, seed)
    is_open = extra(seed).random(3000) < 0.4
    X = np.c_[X, is_open + extra(seed + 100).normal(0, 0.003, 3000)]
    y += 20 * NOISE * is_open
    model = KalmanMLPRegressor(random_state=seed).fit(X[:2000], y[:2000])
    return predicted(model, X[2000:], y[2000:])


def synthetic_streams() -> Iterator[Case]:
    cases: dict[str, Callable[[int], Figures]] = {
        "its first rows": first_rows,
        "NaN in y": missing_targets,
        "5% outliers of 10 deviations": partial(outliers, 0.05, 10, [1]),
        "10% outliers of 30": partial(outliers, 0.1, 30, [1]),
        "20% outliers of 100": partial(outliers, 0.2, 100, [1]),
        "30% outliers of 100, on both sides": partial(outliers, 0.3, 100, [-1, 1]),
        "outliers in two outputs": outliers_in_two_outputs,
        "wild inputs, on the other rows": wild_inputs,
        "wild inputs, on their own rows": wild_inputs_are_no_outliers,
        "a skewed input": skewed_input,
        "a lasting shift": partial(lasting_change, lambda y: y + 20),
        "a change of sign": partial(lasting_change, lambda y: -y),
        "a small change": partial(lasting_change, lambda y: y + 2 * NOISE),
        "a passing burst": burst,
        "30 times the noise": partial(louder, 30),
        "exact targets that turn noisy": exact_then_noisy,
        "1% gross outliers": high_level,
        "an idle input in a new range": idle_input_in_a_new_range,
        "working hours": working_hours,
        "a change in one corner": corner,
        "an input from W to kW": partial(new_unit, 1e-3),
        "an input from kW to W": partial(new_unit, 1e3),
        "a target of 65535": partial(stuck_target, 65535),
        "a target stuck at its last value": partial(stuck_target, None),
        "steady drift": drift,
        "an input that keeps growing": growing_input,
        "an input that was constant": partial(late_input, False),
        "an input that starts gently": partial(late_input, True),
        "a target that was constant": late_target,
        "a target that is mostly 0": rare_target,
        "inputs that stand still": partial(standstill, NOISE),
        "one row repeated": partial(standstill, 0),
    }
    return (Case(*each) for each in cases.items())


def real_stream(X: Floats, y: Floats, is_shuffled: bool, is_spiked: bool, seed: int) -> Figures:
    """The files' own order has runs of like rows and jumps between them, as a plant's log has."""
    order = np.random.default_rng(seed).permutation(len(y)) if is_shuffled else np.arange(len(y))
    X, y = X[order[:STREAM_ROWS]], y[order[:STREAM_ROWS]]
    return stream(seed, X, corrupt(y, seed) if is_spiked else y, y, scored(y))


def real_streams(data: Path) -> Iterator[Case]:
    for name in STREAMS:
        X, y = read_uci(data, name)
        for is_shuffled, order in ((True, "shuffled"), (False, "in order")):
            for is_spiked in (False, True):
                run = partial(real_stream, X, y, is_shuffled, is_spiked)
                yield Case(f"{name} {order}{', spiked' * is_spiked}", run)


def real_table(splits: list[tuple[Floats, ...]], is_spiked: bool, seed: int) -> Figures:
    X, y, X_test, y_test = splits[seed]
    model = KalmanMLPRegressor(random_state=seed).fit(X, corrupt(y, seed) if is_spiked else y)
    return predicted(model, X_test, y_test)


def tables(data: Path) -> Iterator[Case]:
    yield Case("working hours, in `fit`", fitted_machine)
    yield Case("a rare kind of rows, in `fit`", fitted_rare_kind)
    yield Case("an input with two states, in `fit`", fitted_valve)
    for name in TABLES:
        splits = list(islice(uci_splits(data, name), 10))
        for is_spiked in (False, True):
            run = partial(real_table, splits, is_spiked)
            yield Case(f"{name}{', spiked' * is_spiked}, in `fit`", run)

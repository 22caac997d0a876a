"""Turns synthetic series into the network's examples, by the library's own features."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._forecasting.examples import example
from training.dice import Dice, Floats
from training.faults import opening_hours, with_faults, with_shift, with_turn
from training.series import Series, draw_series

Singles: TypeAlias = NDArray[np.float32]

STEPS = 4  # Drawn for each origin.
_ORIGINS = 3  # Drawn for each series.
#: A longer history of equal values shows no scale for a change to come, so none is asked of it.
_FLAT = 20
_TURNS = 0.12  # A year.
_FARTHEST_TARGET = 1e4  # In the context's units.


class Examples(NamedTuple):
    origins: Singles  # (count, fields of OriginFeatures)
    steps: Singles  # (count, STEPS, fields of StepFeatures)
    targets: Singles  # (count, STEPS, 2): the value and its mean, in each context's units


def make_examples(count: int, seed: int) -> Examples:
    stream = _examples(Dice(seed))
    return Examples(*map(np.stack, zip(*(next(stream) for _ in range(count)), strict=True)))


def _examples(dice: Dice) -> Iterator[Examples]:
    while True:
        series = draw_series(dice)
        for _ in range(_ORIGINS):
            history, future, means = _split(dice, series)
            seen, due = np.flatnonzero(history == history), np.flatnonzero(future == future)
            if len(seen) == 0 or len(due) == 0:
                continue
            if (
                len(seen) > _FLAT
                and _is_flat(history[seen])
                and (future[due] != history[seen[0]]).any()
            ):
                continue
            # One step from each quarter of the horizon, with more of the near ones.
            places = ((np.arange(STEPS) + dice.arrays.random(STEPS)) / STEPS) ** 1.4
            steps = due[(places * len(due)).astype(int)]
            centre, unit, origin, rows, _ = example(
                history[seen[0] : seen[-1] + 1],
                series.period * (series.period > 1),
                series.long_period,
                (steps + len(history) - 1 - seen[-1]).tolist(),
            )
            targets = (np.array([future[steps], means[steps]]).T - centre) / unit
            targets = targets.clip(-_FARTHEST_TARGET, _FARTHEST_TARGET)
            yield Examples(origin, rows.reshape(STEPS, -1), targets.astype(np.float32))


def _split(dice: Dice, series: Series) -> tuple[Floats, Floats, Floats]:
    """A history with its faults, no longer than the library reads; the future; and its means."""
    values, period, long_period, horizon, means = series
    origin = int((len(values) - horizon) * (1 - 0.55 * dice.uniform() ** 1.5))
    length = 8 * max(long_period * (period > 1), 65)
    if dice.chance(0.12):
        length = dice.pick(
            dice.count(1, 30 * period), dice.count(period, 3 * period), dice.count(3, 30 * period)
        )
    start = max(0, origin - length)
    values, means = values[start : origin + horizon], means[start : origin + horizon]
    origin -= start
    if origin > 6 and dice.chance(0.045):
        values = means = with_shift(dice, values, origin, period)
    is_yearly = period in (4, 12) or (period == 1 and origin < 70)
    if is_yearly and values.min() > 0 and dice.chance(min(_TURNS * horizon / period, 0.3)):
        turned = with_turn(dice, values, origin, period)
        values = means = turned.round() if (values == values.round()).all() else turned
    history, future = with_faults(dice, values[:origin], period), values[origin:]
    if period > 4 and dice.chance(0.025):
        is_open = opening_hours(dice, len(values), period)
        history, future = history * is_open[:origin], future * is_open[origin:]
    return history, future, means[origin:]


def _is_flat(values: Floats) -> bool:
    return bool(values[0] == values[-1] and (values == values[0]).all())

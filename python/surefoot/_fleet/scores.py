"""How each series did in a backtest."""

import re
from collections.abc import Sequence

import numpy as np

from surefoot._fleet.frames import Frame
from surefoot._shared.arrays import Data, Floats
from surefoot._shared.marks import Marks

_NEEDED = ("observed", "mean", "median", "lower", "upper", "naive")
_QUANTILE = re.compile(r"q\d[\d.e-]*")


def of_backtest(backtest: Data, id_cols: Sequence[str], time_col: str) -> Data:
    frame = Frame(backtest, "backtest")
    if lacking := [name for name in _NEEDED if name not in frame.columns]:
        raise ValueError(
            f"backtest lacks the column {lacking[0]!r}; pass a frame that Fleet.backtest returned"
        )
    levels = [
        name for name in frame.columns if _QUANTILE.fullmatch(str(name)) and name not in id_cols
    ]
    layout, table = frame.read(id_cols, time_col, dict.fromkeys((*_NEEDED, *levels), Marks()))
    observed, mean, median, lower, upper, naive = table.values.T[: len(_NEEDED)]
    losses = {
        "mae": abs(median - observed),
        "naive_mae": abs(naive - observed),
        "bias": mean - observed,
        "coverage": ((lower <= observed) & (observed <= upper)) + 0 * (observed - median),
    }
    if levels:
        shares = np.array([float(name[1:]) for name in levels])
        errors = observed[:, None] - table.values[:, len(_NEEDED) :]
        losses["pinball"] = np.maximum(shares * errors, (shares - 1) * errors).mean(axis=1)

    def by_series(loss: Floats) -> Floats:
        counts = np.isfinite(loss)
        rows = np.bincount(table.series[counts], minlength=len(table.ids))
        sums = np.bincount(table.series[counts], loss[counts], len(table.ids))
        return np.asarray(sums / np.where(rows, rows, np.nan))

    columns = {name: by_series(loss) for name, loss in losses.items()}
    return layout.write(table.ids, np.arange(len(table.ids)), columns)

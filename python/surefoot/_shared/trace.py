"""The record of a run over a stream."""

from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arrays import Floats

FIELDS = ("prediction", "lower", "upper", "outlier_score", "is_outlier", "cleaned")


@dataclass(frozen=True, eq=False)
class Trace:
    """A `Step` for each row of a stream, as arrays of shape (n,) or (n, outputs).

    ``trace[a:b]`` is a Trace of some rows. Integers are positions. Other bounds are labels of
    `index`, and then both ends count, as in ``trace["2024-03":"2024-04"]``.

    Attributes
    ----------
    prediction, lower, upper, outlier_score, is_outlier, cleaned : ndarray
        As in `Step`.
    observed : ndarray
        The targets as they came.
    index : pandas.Index or None
        The index of a pandas input.
    output_names : list or None
        The columns of a target that was a DataFrame.
    """

    __module__ = "surefoot"

    prediction: Floats
    lower: Floats
    upper: Floats
    outlier_score: Floats
    is_outlier: NDArray[np.bool_]
    cleaned: Floats
    _: KW_ONLY
    observed: Floats = field(repr=False)
    index: Any = field(default=None, repr=False)
    output_names: list[Any] | None = field(default=None, repr=False)

    def __len__(self) -> int:
        return len(self.prediction)

    def __getitem__(self, rows: slice) -> Self:
        if not isinstance(rows, slice):
            raise TypeError(
                f"a Trace takes a slice such as trace[10:20], got {rows!r}; "
                "for other selections use its arrays or to_frame()"
            )
        rows = slice(self._bound(rows.start, "left"), self._bound(rows.stop, "right"), rows.step)
        arrays = {name: getattr(self, name)[rows] for name in (*FIELDS, "observed")}
        return replace(self, **arrays, index=None if self.index is None else self.index[rows])

    def to_frame(self, observed: bool = False) -> Any:
        """The fields of `Step` as a pandas DataFrame, on the index of a pandas input.

        With several outputs the columns are (field, output).

        Parameters
        ----------
        observed : bool, default=False
            Whether to put the targets first, as they came.
        """
        import pandas as pd

        names = ("observed", *FIELDS) if observed else FIELDS
        if self.prediction.ndim == 1:
            return pd.DataFrame({name: getattr(self, name) for name in names}, index=self.index)
        parts = {
            name: pd.DataFrame(getattr(self, name), index=self.index, columns=self.output_names)
            for name in names
        }
        return pd.concat(parts, axis=1, names=["field", "output"])

    def events(self) -> Any:
        """A pandas DataFrame with a row for each run of flagged values, or of missing ones.

        Returns
        -------
        DataFrame
            ``start`` and ``end`` are the run's first and last row, as labels of `index` if there
            is one. ``rows`` is its length and ``peak_score`` its highest `outlier_score`. ``kind``
            is "gap" for missing values, "spike" if the series then came back nearer its old level
            than the flagged one, and otherwise "shift", as it is until a good value follows.
            With several outputs, ``output`` comes first.
        """
        import pandas as pd

        if self.prediction.ndim == 2:
            names = self.output_names or range(self.prediction.shape[1])
            parts = {name: self._output(column).events() for column, name in enumerate(names)}
            stacked = pd.concat(parts.values()).reset_index(drop=True)
            stacked.insert(0, "output", [name for name in parts for _ in parts[name].index])
            return stacked
        events = find_events(self)
        if self.index is not None:
            events |= {side: self.index[events[side]].to_flat_index() for side in ("start", "end")}
        return pd.DataFrame(events)

    def _bound(self, bound: Any, side: str) -> Any:
        if bound is None or isinstance(bound, Integral):
            return bound
        if self.index is None:
            raise TypeError(
                f"{bound!r} is not a position, and this Trace has no index; "
                "slice with integers, or give run a pandas Series"
            )
        rows = self.index.slice_indexer(*((bound, None) if side == "left" else (None, bound)))
        return rows.start if side == "left" else rows.stop

    def _output(self, column: int) -> Self:
        arrays = {name: getattr(self, name)[:, column] for name in (*FIELDS, "observed")}
        return replace(self, **arrays, output_names=None)


def is_missing(trace: Trace) -> NDArray[np.bool_]:
    """Where the target was NaN or a mark for "missing": the model neither scored nor kept it."""
    missing: NDArray[np.bool_] = np.isnan(trace.outlier_score) & (trace.observed != trace.cleaned)
    return missing & ~trace.is_outlier


def find_events(trace: Trace) -> dict[str, NDArray[Any]]:
    """The columns of `Trace.events` for one output, with positions for `start` and `end`."""
    missing = is_missing(trace)
    state = trace.is_outlier + 2 * missing
    start = np.flatnonzero((state > 0) & (np.diff(state, prepend=0) != 0))
    end = np.flatnonzero((state > 0) & (np.diff(state, append=0) != 0))

    good = np.flatnonzero(state == 0)
    after = np.append(trace.observed[good], np.nan)[np.searchsorted(good, end)]
    # The prediction stands for the old level, since it follows the season and the trend.
    came_back = abs(after - trace.prediction[start]) < abs(after - trace.observed[end])
    scores = np.where(trace.is_outlier, trace.outlier_score, np.nan)
    return {
        "start": start,
        "end": end,
        "rows": end - start + 1,
        "kind": np.select([missing[start], came_back], ["gap", "spike"], "shift"),
        "peak_score": np.fmax.reduceat(scores, start),
    }

"""Puts a lab's results on the rows of the readings, and works out when each is known."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Data, Floats
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import column_names

if TYPE_CHECKING:  # These import pandas.
    from surefoot._time.stamper import Stamper
    from surefoot._time.stamps import Stamps
    from surefoot._time.table import Rows

Mask: TypeAlias = NDArray[np.bool_]

_DELAYS = 'a number of rows, a duration such as "45min", or each result\'s time of arrival'


class Results(NamedTuple):
    """Steps count from the first that the model has not taken, so earlier ones are negative."""

    values: Floats
    #: The step of each sample, and the first step whose estimate may use its result.
    samples: NDArray[np.int64]
    arrivals: NDArray[np.int64]

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0), np.empty(0, np.int64), np.empty(0, np.int64))

    def take(self, kept: NDArray[np.bool_]) -> Self:
        return type(self)(self.values[kept], self.samples[kept], self.arrivals[kept])


class Record(NamedTuple):
    """The stamped steps that a result may be for, as positions on the stamper's calendar."""

    stamper: "Stamper"
    first: int
    last: int
    #: The first that the model has not taken.
    next: int

    def instants(self, stamps: Any, name: str) -> NDArray[np.int64]:
        """Of a pandas Index, which must be on the clock of the readings or in another zone."""
        from surefoot._time.stamps import read_stamps

        if stamps.hasnans:
            raise ValueError(f"a result has no stamp in {name}; fill it in, or drop that result")
        read: Stamps = read_stamps(stamps, name, lambda _: "a result")
        own = self.stamper.keeper.type
        if read.type.clock != own.clock and not (read.type.zone and own.zone):
            raise ValueError(
                f"the readings have {own.clock}, but {name} has {read.type.clock}, such as "
                f"{stamps[0]}; give both a zone with tz_localize, or convert one of them"
            )
        return read.instants

    def stamps(self, steps: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.stamper.calendar.instants(steps + self.next, self.stamper.tracks.shift)

    def steps(self, instants: NDArray[np.int64]) -> NDArray[np.int64]:
        """The nearest to each sample. It refuses one that is a step or more outside the record."""
        before, after = self.stamps(np.array([self.first - 1, self.last + 1]) - self.next)
        if (is_outside := (instants <= before) | (instants >= after)).any():
            ends = self.stamper.write(np.array([self.first, self.last]))
            raise ValueError(
                f"{is_outside.sum()} lab stamp(s), such as {self.show(instants[is_outside][0])}, "
                f"lie outside the record of readings, which is from {ends[0]} to {ends[1]}; check "
                "their dates and zone, or pass only the results within the record"
            )
        return np.asarray(self._nearest(instants).clip(self.first, self.last) - self.next)

    def reached(self, instants: NDArray[np.int64]) -> NDArray[np.int64]:
        """The first step that is not before each."""
        steps = self._nearest(instants) - self.next
        return steps + (self.stamps(steps) < instants)

    def show(self, instant: int) -> str:
        return self.stamper.keeper.type.show(instant)

    def _nearest(self, instants: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.stamper.calendar.positions(instants, self.stamper.tracks.shift)


class Steps(NamedTuple):
    """The readings of a call, at equal steps from the first that the model has not taken."""

    table: NDArray[Any]
    #: The step of each row as it came.
    places: NDArray[np.int64]
    #: Both are None for readings without stamps.
    record: Record | None
    rows: "Rows | None"


def record_of(stamper: "Stamper", taken: int) -> Record:
    last = int(stamper.tracks.last[0])
    return Record(stamper, last + 1 - taken, last, last + 1)


def rows_of(y: Data, X: Data, values: int, rows: int) -> NDArray[np.int64]:
    """The row of X for each value of y. Results without stamps may name their rows by label."""
    if values == rows or not values:
        return np.arange(values)
    if is_pandas(X) and is_pandas(y) and X.index.is_unique:
        found: NDArray[np.int64] = X.index.get_indexer(y.index)
        if (found >= 0).all() and not np.array_equal(y.index, np.arange(values)):
            return found
    raise ValueError(
        f"X has {rows} row(s) and y has {values}; give both an index of stamps, or give y a value "
        "for each row, with NaN where there is no label"
    )


def by_row(
    places: NDArray[np.int64], results: Results, is_result: Mask, is_wild: Mask
) -> tuple[Floats, Mask]:
    """A result at an absent step goes to the next row. Of several in a row, a wild one shows."""
    labels, wild_rows = np.full(len(places), np.nan), np.zeros(len(places), bool)
    if len(places) and len(results.values):
        order = np.argsort(places, kind="stable")
        rows = order[places[order].searchsorted(results.samples).clip(max=len(places) - 1)]
        is_shown = is_result & (results.samples >= places.min())
        is_wild = is_shown & is_wild
        labels[rows[is_shown]] = results.values[is_shown]
        labels[rows[is_wild]], wild_rows[rows[is_wild]] = results.values[is_wild], True
    return labels, wild_rows


def check_lab(y: Data, delay: Any) -> None:
    """Of `y` as it came, while its index is still that of a delay from the same table."""
    is_paired = is_pandas(delay) and is_pandas(y) and delay.index.isin(y.index).all()
    if is_paired and len(delay) == len(y) and not delay.index.equals(y.index):
        raise ValueError("delay and y are in different orders; pass delay.reindex(y.index)")
    if len(names := column_names(y) or ()) > 2:
        raise ValueError(
            f"y has the columns {names}; pass only the results and the times of their samples, as "
            'lab.set_index("sampled")["purity"] does, and any times of arrival as delay'
        )


def find_arrivals(
    delay: Any,
    is_given: NDArray[np.bool_],
    samples: NDArray[np.int64],
    record: Record | None,
    drawn: NDArray[np.int64] | None,
) -> NDArray[np.int64]:
    """For the values of `y` that are given. They were `drawn` at these instants, if any."""
    if delay is None:
        raise ValueError(f"delay is missing, and no data can tell it; pass {_DELAYS}")
    is_lone = np.ndim(delay) == 0
    if (
        is_lone
        and not isinstance(delay, str | timedelta | np.timedelta64)
        and not _is_offset(delay)
    ):
        return samples + _rows(integer(delay, "delay", _DELAYS))
    import pandas as pd

    delays = pd.Index([_duration(delay)] * len(samples)) if is_lone else _each(delay, is_given)
    if not len(samples):
        return samples
    if delays.hasnans:
        raise ValueError("a result has no value in delay; fill it in, or drop that result")
    if delays.dtype.kind in "iuf":
        _rows(delays.min())
        return np.asarray(samples + np.ceil(delays.to_numpy(float)).clip(max=2**53), np.int64)
    if record is None or record.stamper.keeper.type.kind == "integer":
        raise ValueError(
            f"delay is in time, such as {delays[0]}, but the readings have no times; give X an "
            "index of stamps, or give delay in rows"
        )
    drawn = record.stamps(samples) if drawn is None else drawn
    if delays.dtype.kind == "m":
        known = drawn + delays.as_unit("us").asi8
    else:
        known = record.instants(delays, "delay")
    if (is_early := known < drawn).any():
        raise ValueError(
            f"delay has the result of {record.show(drawn[is_early][0])} arrive at "
            f"{record.show(known[is_early][0])}, before its sample was drawn; check its zone, and "
            "that the index of y holds the times of sampling"
        )
    return np.asarray(np.maximum(record.reached(known), samples + 1))


def _is_offset(delay: Any) -> bool:
    return hasattr(type(delay), "freqstr") and hasattr(type(delay), "nanos")


def _rows(delay: int) -> int:
    if delay < 1:
        raise ValueError(f"delay must be at least 1 row, got {delay}; 1 is the very next row")
    return min(delay, 2**53)


def _duration(delay: Any) -> Any:
    import pandas as pd

    try:
        # pandas would take a bare number for nanoseconds.
        if not isinstance(delay, str) or not re.fullmatch(r"[\d\s.]*", delay):
            return pd.Timedelta(delay.nanos if _is_offset(delay) else delay)
    except ValueError:
        pass
    raise ValueError(f"delay is {delay!r}; pass {_DELAYS}")


def _each(delay: Data, is_given: NDArray[np.bool_]) -> Any:
    """An Index with the entry of each result."""
    import pandas as pd

    if len(delay) != len(is_given):
        raise ValueError(
            f"delay has {len(delay)} values and y has {len(is_given)}; pass one for each value of "
            "y, in the same order"
        )
    cells = delay.to_list() if hasattr(delay, "to_list") and not is_pandas(delay) else delay
    return pd.Index(pd.Series(cells)[is_given].infer_objects())

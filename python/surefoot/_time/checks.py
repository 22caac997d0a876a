"""What may be wrong with new rows. Each refusal names the series, the stamp and a remedy."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from surefoot._time import segments
from surefoot._time.calendar import Calendar
from surefoot._time.gathering import RECENT_STEPS
from surefoot._time.stamps import DAY, HOUR, YEAR, Integers, StampType, distinct, to_instants
from surefoot._time.table import Id, Rows, Table, name_of
from surefoot._time.track import Tracks

#: No series at all may be silent for longer. Yearly ones get more years, and fast ones less.
_MAX_GAP, _MAX_GAP_STEPS, _MAX_INTEGER_GAP = 5 * YEAR, (12, 1_000_000), 100_000
_MAX_TRUSTED_GAP = 200  # Steps that may always be absent, if the user has said what they are.
#: Up to this many stamps are strays if they lie the second number of steps from all others, and
#: further than those span or most of a year.
_STRAYS, _STRAY_STEPS, _STRAY_TIME = 2, 100, 300 * DAY
#: A wrong month puts a stamp at least so many steps, and so long, after the rows that it came with.
_SLIP_STEPS, _SLIP_TIME = 25, 28 * DAY
#: So many equal distances, of at least so many steps, are another frequency. Months count as equal.
_OTHER_GAPS, _OTHER_STEPS, _SAME_SPACING = 4, 3, 1.12
_SPARSE_ROWS = 10  # Fewer rows do not show how many are absent.
_MAX_ABSENT_STEPS = 50_000_000  # Each takes about 100 bytes while the results are made.


class Admitted(NamedTuple):
    """New rows, and what a message needs to name them."""

    rows: Rows
    ids: Sequence[Id]
    calendar: Calendar
    stamps: StampType

    def with_recent(self, tracks: Tracks) -> Self:
        """With the recent rows of other stamps: those held, or else each step's own."""
        new, held, calendar = self.rows, tracks.held, self.calendar
        ages = tracks.last[new.series] - new.positions
        holds_none = np.bincount(held.series, minlength=len(tracks))[new.series] == 0
        old = new.take(holds_none & (ages >= 0) & (ages < RECENT_STEPS))
        old = old.take(tracks.hours.had_row(old.series, calendar.ticks(old.positions)))
        old = old._replace(instants=calendar.instants(old.positions, tracks.shift[old.series]))
        old = old.then(held.take(new.has(*held.pairs)))
        if old.series.size:
            old = old.take(~segments.is_among(old.stamps, new.stamps))
        return self._replace(rows=new.joined(old))


def max_gap(step: float, stamps: StampType) -> int:
    """In steps of this length."""
    is_integer = stamps.kind == "integer"
    return _MAX_INTEGER_GAP if is_integer else int(np.clip(_MAX_GAP / step, *_MAX_GAP_STEPS))


def refuse_other_kind(table: Table, freq: str | int) -> None:
    if isinstance(freq, int) != (table.type.kind == "integer"):
        raise ValueError(
            f"freq is {freq!r}, but the rows have {table.type.clock}; "
            'give a number for integer steps, and text such as "h" for times'
        )


def refuse_strays(table: Table, known: Sequence[int], step: float, *, is_wary: bool) -> None:
    """`known` are the first and the last instant that any series has passed, if any has.

    It reads no calendar, since listing the steps up to a far stamp would be slow.
    """
    most = max(max_gap(step, table.type), 0 if is_wary else _MAX_TRUSTED_GAP)
    low, high = known or (np.inf, -np.inf)
    times = distinct(table.instants, np.array(known, np.int64))
    gaps = np.diff(times) * ((times[:-1] < low) | (times[1:] > high))
    for at in np.flatnonzero(gaps > min(_SLIP_STEPS, most) * step):
        is_late = times[at + 1] > high if known else 2 * (at + 1) >= len(times)
        far, rest = (times[at + 1 :], times[: at + 1])[:: 1 if is_late else -1]
        is_lone = is_wary and len(far) <= _STRAYS < len(rest) + len(known)
        is_far = gaps[at] > max(_STRAY_STEPS * step, min(np.ptp(rest), _STRAY_TIME))
        is_slip = is_late and len(table.instants) > len(far) and gaps[at] > _SLIP_TIME
        if gaps[at] > most * step:
            remedy = f"a gap may have {most:,} steps, so correct or drop that row"
        elif is_lone and (is_far or is_slip):
            remedy = f"correct or drop that row; if it is right, send {_STRAYS + 1} such stamps"
        else:
            continue
        row = np.argmax(table.instants[table.stamp] == times[at + is_late])
        one, other = map(table.type.show, times[at : at + 2])
        raise ValueError(
            f"{table.describe(int(row))[0]} has a stray stamp: from {one} to {other} there is no "
            f"row of any series; {remedy}"
        )


def refuse_other_periods(table: Table, calendar: Calendar, before: StampType) -> None:
    """One period tells its frequency."""
    if table.type.kind != "period":
        return
    periods = pd.period_range(table.type.write(table.instants[:1])[0], periods=3)
    gaps = np.diff(calendar.positions(to_instants(periods.to_timestamp()), calendar.shift))
    is_changed = before.kind == "period" and before.unit != table.type.unit
    if is_changed or not (calendar.gathers or (gaps == 1).all()):
        series, stamp = table.describe(0)
        held = f"periods of {before.unit!r}" if is_changed else f"steps of {calendar.freq!r}"
        raise ValueError(
            f"the frequency has changed: the model has {held}, but {series} comes with periods "
            f"of {table.type.unit!r}, such as {stamp}; resample them, or start a new model"
        )


def refuse_between_steps(table: Table, calendar: Calendar, stamps: Integers) -> None:
    """`stamps` are those of the rows' steps. Only a calendar with closed days leaves room."""
    if (is_far := abs(table.instants[table.stamp] - stamps) > 0.55 * calendar.length).any():
        series, stamp = table.describe(int(np.argmax(is_far)))
        raise ValueError(
            f"{series} has a row at {stamp}, between the steps of the frequency "
            f'{calendar.freq!r}; drop it, or start a new model with a freq that has it, such as "D"'
        )


def refuse_duplicates(admitted: Admitted, merging: str) -> None:
    """Only copies may share a step, and a step's stamp may not change. `merging` is a remedy."""
    rows, ids, calendar, stamps = admitted
    if segments.is_new(*rows.pairs).all():
        return
    rows = rows.take(~np.isnan(rows.values[:, 0]))
    is_copy = np.isclose(rows.values[1:], rows.values[:-1], 0, 0, True).all(axis=1)
    at = np.flatnonzero(
        ~segments.is_new(*rows.pairs)[1:] & ~(is_copy & (np.diff(rows.instants) == 0))
    )
    if not at.size:
        return
    series = rows.series[at[0]]
    key, at = ids[series], at[rows.series[at] == series]
    one, other = rows.instants[at[0] : at[0] + 2]
    where, remedy = stamps.show(one), f"drop one, or to merge them {merging}"
    if one != other:
        where += f" and {stamps.show(other)}"
        is_finer = len(at) > max(np.sum(rows.series == series) / 20, 2)
        remedy = (
            f"if the frequency has changed, start a new model; to merge them {merging}"
            if is_finer
            else "correct or drop one; if periods differ in length, number them, with freq=1"
        )
    elif stamps.clock == "times without a zone" and 0 < (rows.instants[at] % DAY).max() < 4 * HOUR:
        remedy = (
            "if the clocks went back, give the stamps their zone, for each series in the order of "
            f'time: tz_localize("Europe/Oslo", ambiguous="infer"); else {remedy}'
        )
    elif key is None:
        remedy = f"if these are several series, give a Fleet their id_col; else {remedy}"
    raise ValueError(
        f"{name_of(key)} has two values for one step of {calendar.freq!r}, at {where}; {remedy}"
    )


def refuse_slower_frequency(admitted: Admitted, tracks: Tracks) -> None:
    """For a series that had most steps, or has never had another spacing. A quiet one passes.

    So does one that only ever opens once in the calendar's longest cycle, as on Mondays.
    """
    (new, ids, calendar, stamps), hours, count = admitted, tracks.hours, len(tracks)
    series, ends = new.series[segments.is_last(new.series)], segments.lasts(*new.pairs, tracks.last)
    ticks = calendar.ticks(ends[series])
    is_near = segments.lasts(*segments.gaps(new.pairs), np.full(count, _OTHER_STEPS)) < _OTHER_STEPS
    series = series[
        ~is_near[series] & ~((ticks > hours.last[series]) & hours.had_row(series, ticks - 1))
    ]
    if not series.size:
        return
    new = new.take(np.isin(new.series, series))
    series, gaps = segments.gaps(
        segments.union(hours.ticks(series), (new.series, calendar.ticks(new.positions)))
    )
    last = segments.lasts(series, gaps, np.ones(count, np.int64))
    is_alike = abs(np.log(gaps / last[series])) < np.log(_SAME_SPACING)
    is_slower = (
        np.bincount(series, is_alike & (segments.from_end(series) < _OTHER_GAPS), count)
        == _OTHER_GAPS
    )
    is_slower &= (last >= _OTHER_STEPS) & (
        segments.means(series, is_alike | (gaps == 1), count) > 0.9
    )
    is_slower &= segments.means(series, gaps == max(calendar.cycles, default=0), count) < 1
    for first in np.flatnonzero(is_slower)[:1]:
        stamp = stamps.show(new.instants[new.series == first][-1])
        raise ValueError(
            f"the frequency is {calendar.freq!r}, but up to {stamp} the stamps of "
            f"{name_of(ids[first])} are {last[first]:,} steps apart; give it a model of its own, "
            "or if its other steps are only absent, start a new one and give freq"
        )


def refuse_sparse(admitted: Admitted, tracks: Tracks) -> None:
    """Where most open steps are absent, they are as likely zeros as gaps."""
    new, ids, calendar, stamps = admitted
    new = new.take(segments.is_new(*new.pairs))
    gaps = segments.gaps(new.pairs)[1]
    if len(gaps) < _SPARSE_ROWS or 2 * np.sum(gaps > 1) <= len(gaps):
        return
    ticks = new.series, calendar.ticks(new.positions)
    hours = tracks.hours.after(ticks, segments.lasts(*ticks, tracks.hours.last))
    skips = np.flatnonzero((np.diff(hours.open_until(*ticks)) > 1) & (np.diff(new.series) == 0))
    if 2 * len(skips) > len(gaps):
        series = int(np.bincount(new.series[skips]).argmax())
        stamp = stamps.show(new.instants[skips[new.series[skips] == series][0]])
        raise ValueError(
            f"most steps of {calendar.freq!r} have no row, as after {stamp} in "
            f'{name_of(ids[series])}; say what they are with absent="zero" or absent="gap", or '
            "give a longer freq"
        )


def refuse_too_long(steps: int, calendar: Calendar) -> None:
    if steps > _MAX_ABSENT_STEPS:
        raise ValueError(
            f"at freq={calendar.freq!r} the rows lack {steps:,} steps, and one call bridges "
            f"{_MAX_ABSENT_STEPS:,}; use a longer step, or pass the rows in parts"
        )

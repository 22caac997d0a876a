"""Which rows make steps that the models can be given now, and which are held."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from surefoot._time import segments
from surefoot._time.calendar import Calendar
from surefoot._time.frequency import EVEN_SHARE, JITTER
from surefoot._time.segments import Mask
from surefoot._time.stamps import Integers
from surefoot._time.table import Rows
from surefoot._time.track import EARLIEST, Tracks

#: The rows of this many last steps are kept as they came, up to the second number of rows.
RECENT_STEPS, _MAX_HELD_ROWS = 64, 100_000
_SPANNING_STEPS = 3  # A frame spans a step if it has rows this near on both sides.
_SPACING_ROWS = 40  # The last rows that tell whether readings are evenly spaced.
_ENDING_STEPS = 8  # The last steps that tell when the readings of a step end.


def gather(
    tracks: Tracks, calendar: Calendar, new: Rows, how: Sequence[str], absent: str
) -> tuple[Rows, Tracks]:
    """The steps, and the tracks with the rows that they hold. `how` merges each column's rows."""
    is_sent = np.bincount(new.series, minlength=len(tracks))[tracks.held.series] > 0
    new = new.take(_is_whole(tracks, calendar, new)) if calendar.gathers else new
    rows = _with_held(new, tracks.held.take(is_sent))
    series, positions = rows.pairs
    first, last = _due_span(tracks, calendar, rows.take(~np.isnan(rows.values[:, 0])))
    is_given = (first[series] <= positions) & (positions <= last[series])
    is_due = (positions < tracks.first[series]) | (positions > tracks.last[series])
    is_due |= new.has(series, positions) if is_sent.any() else True

    is_held = is_given & (positions > last[series] - RECENT_STEPS)
    if not calendar.gathers:  # A row that has its step's own stamp needs no keeping.
        is_held[is_held] = (
            calendar.instants(positions[is_held], tracks.shift[series[is_held]])
            != rows.instants[is_held]
        )
    is_held |= ~is_given & ~np.isnan(rows.values).all(axis=1)
    # A blank last row tells where rows without stamps go on, and no blank one is a zero.
    is_held |= ~is_given & (segments.is_last(series) | (absent == "zero"))
    if is_held.sum() > _MAX_HELD_ROWS:
        held = rows.take(is_held)
        too_many = held.take(segments.from_end(held.series) == _MAX_HELD_ROWS)
        limit = segments.lasts(*too_many.pairs, np.full(len(tracks), EARLIEST))
        is_held &= ~is_given | (positions > limit[series])
    is_dropped = is_given & ~is_held
    dropped = segments.lasts(series[is_dropped], positions[is_dropped], tracks.whole_from - 1)

    steps = rows.take(is_given & is_due).merged(how)
    tracks = replace(
        _begun_at(tracks, calendar, steps),
        whole_from=np.maximum(tracks.whole_from, dropped + 1),
        held=rows.take(is_held).joined(tracks.held.take(~is_sent)),
    )
    return steps, tracks


def with_zeros(tracks: Tracks, steps: Rows, until: int, how: Sequence[str]) -> tuple[Rows, int]:
    """The steps that take every series that has begun as far as `until`, and how many that adds."""
    last = np.maximum(segments.lasts(*steps.pairs, tracks.last), tracks.last)
    is_behind = (tracks.first <= last) & (last < until)
    held, width = tracks.held, steps.values.shape[1]
    is_between = (last[held.series] < held.positions) & (held.positions <= until)
    waiting = held.take(is_behind[held.series] & is_between).merged(how)
    series = np.flatnonzero(is_behind)
    series = series[~waiting.has(series, np.full(len(series), until))]
    ends, zeros = np.full(len(series), until), np.full((len(series), width), np.nan)
    zeros[:, 0] = 0
    found = steps.then(waiting).then(Rows(series, ends, zeros, ends))
    return found.take(segments.order_of(found.pairs)), int(np.sum(until - last[is_behind]))


def _with_held(new: Rows, held: Rows) -> Rows:
    """A value replaces the held rows of its stamp, and a blank copy of a stamp says nothing."""
    rows = new
    if held.series.size:
        valued = new.take(~np.isnan(new.values[:, 0]))
        rows = new.joined(held.take(~segments.is_among(held.stamps, valued.stamps)))
    return rows.take(segments.is_new(*rows.stamps) | ~np.isnan(rows.values[:, 0]))


def _due_span(tracks: Tracks, calendar: Calendar, valued: Rows) -> tuple[Integers, Integers]:
    """The first and the last position that each model will have."""
    if calendar.gathers:
        newest = segments.lasts(*valued.pairs, tracks.last)
        waits = (newest > tracks.last) & _ends_early(calendar, valued, len(tracks))
        valued = valued.take(valued.positions <= (newest - waits)[valued.series])
    first = np.where(tracks.has_begun, tracks.first, -EARLIEST)
    last = np.where(tracks.has_begun, tracks.last, EARLIEST)
    return (
        np.minimum(first, segments.firsts(*valued.pairs, first)),
        np.maximum(last, segments.lasts(*valued.pairs, last)),
    )


def _begun_at(tracks: Tracks, calendar: Calendar, steps: Rows) -> Tracks:
    """A series begins with its first value."""
    if tracks.has_begun.all():
        return tracks
    starts = segments.firsts(*steps.pairs, tracks.first)
    fresh = Tracks.before(starts, calendar, tracks.shift, steps.values.shape[1])
    numbers = np.arange(len(tracks))
    return tracks.then(fresh).take(np.where(tracks.has_begun, numbers, numbers + len(tracks)))


def _is_whole(tracks: Tracks, calendar: Calendar, new: Rows) -> Mask:
    """An old step's rows are gone, so new ones count only amid others that span the step."""
    series, positions = new.pairs
    is_kept = (positions >= tracks.whole_from[series]) | (positions < tracks.first[series])
    if is_kept.all():
        return is_kept
    spacing = _spacings(new, len(tracks))[series]
    before, after = segments.is_new(series), segments.is_last(series)
    steps = segments.union(
        new.pairs,
        (series[before], calendar.positions((new.instants - spacing.clip(min=1))[before], 0)),
        (series[after], calendar.positions((new.instants + spacing)[after], 0)),
    )
    is_near = (np.diff(steps[0]) == 0) & (np.diff(steps[1]) <= _SPANNING_STEPS)
    is_spanned = np.r_[False, is_near] & np.r_[is_near, False]
    return np.asarray(is_kept | is_spanned[segments.places_among(new.pairs, steps)])


def _spacings(rows: Rows, count: int) -> Integers:
    """That of each series' evenly spaced readings; 0 for events."""
    rows = rows.take(segments.is_new(*rows.stamps))
    series, gaps = segments.gaps(rows.take(segments.from_end(rows.series) < _SPACING_ROWS).stamps)
    usual = np.nan_to_num(segments.medians(series, gaps, count))
    is_even = segments.means(series, abs(gaps / usual[series] - 1) < JITTER, count) > EVEN_SHARE
    return np.where(is_even & (np.bincount(series, minlength=count) > 1), usual, 0).astype(np.int64)


def _ends_early(calendar: Calendar, rows: Rows, count: int) -> Mask:
    """Whether each series' last readings stop sooner than those of the steps before did."""
    if not (spacing := _spacings(rows, count)).any():
        return np.zeros(count, bool)
    ends = rows.take(segments.is_last(*rows.pairs))
    ends = ends.take(segments.from_end(ends.series) < _ENDING_STEPS)
    left, is_earlier = calendar.remaining(ends.instants), ~segments.is_last(ends.series)
    usual = segments.medians(ends.series[is_earlier], left[is_earlier], count)
    usual = np.where(np.bincount(ends.series[is_earlier], minlength=count) > 2, usual, spacing)
    return (spacing > 0) & (segments.lasts(ends.series, left, spacing) > 0.5 * spacing + usual)

"""Tell a table's frequency from its stamps."""

import numpy as np
import pandas as pd

from surefoot._time.grids import make_grid, spell
from surefoot._time.stamps import DAY, YEAR, Integers, to_instants, to_times
from surefoot._time.table import Table

#: Rows may be absent, but past this many steps from one to the next the steps are a coincidence.
_MAX_MEDIAN_STEPS = 50
#: The usual distance is the step only if it divides this share of those that are as long or longer.
#: For Mondays, Wednesdays and Fridays it does not.
_WHOLE_SHARE = 0.9
#: Stamps may miss their step by this share of it, and the usual distance be rounded by the second.
JITTER, _ROUNDING = 0.25, 0.02
EVEN_SHARE = 0.75  # Of evenly spaced distances, more than this share lie within the jitter.
#: The round lengths of a step, in seconds: those that divide a minute, an hour or a day, and weeks.
_ROUND = [n * unit for unit in (0.001, 0.01, 1, 60) for n in (1, 2, 5, 10, 15, 20, 25, 30, 50)]
_ROUND += [3600 * hours for hours in (1, 2, 3, 4, 6, 8, 12, 24, 168, 336)]
#: How far from whole months two monthly stamps may lie: February, and a weekend at either end.
_MONTH_SLACK = 5 * DAY
#: The days on which a month may be cut in two, and the days in either part.
_MID_MONTH = range(13, 19)
_HALF_MONTH = (12 * DAY, 19 * DAY)
#: Daily rows that skip every weekend over this long are business days.
_BUSINESS_EVIDENCE = 14 * DAY
_MONTH_NAMES = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")


def infer_frequency(table: Table, wall: Integers) -> str | int:
    """As pandas spells it, or a number for integer steps. `wall` are the distinct stamps."""
    if table.type.kind == "period":  # They state their frequency, but in other words.
        periods = pd.period_range(table.type.write(table.instants[:1])[0], periods=30)
        wall = to_instants(periods.to_timestamp())
        return _of_times(wall, np.diff(wall), np.diff(_months(wall)))

    gaps, months = table.gaps(wall[table.stamp]), table.gaps(_months(wall)[table.stamp])
    gaps, months = gaps[gaps > 0], months[gaps > 0]
    if table.type.kind == "integer":
        _refuse_dates_as_numbers(wall)
        return _usual_gap(gaps, 1) if gaps.size else 1
    if not gaps.size:
        raise ValueError(
            'no series has two stamps, so the frequency is unknown; give it as freq="h"'
        )
    try:
        return _of_times(wall, gaps, months)
    except ValueError as error:
        series, stamp = table.describe(0)
        raise ValueError(
            f"the frequency of {series}, from {stamp} on, is unknown: {error}"
        ) from None


def is_even(gaps: Integers) -> bool:
    """Whether most of these distances are about the same."""
    return bool(gaps.size and np.mean(abs(gaps / np.median(gaps) - 1) < JITTER) > EVEN_SHARE)


def _months(wall: Integers) -> Integers:
    return wall.view("datetime64[us]").astype("datetime64[M]").view(np.int64)


def _refuse_dates_as_numbers(steps: Integers) -> None:
    """20240131 is no step: the next day is 70 further on."""
    for name, form, example, padded in (
        ("dates", "%Y%m%d%H", 2024013100, ""),
        ("dates", "%Y%m%d", 20240131, ""),
        ("dates", "%Y%m", 202401, ""),
        ("years and weeks", "%G%V%u", 202401, "1"),
    ):
        if len(steps) > 1 and (abs(steps / example - 1) < 0.05).all():
            texts = [f"{step}{padded}" for step in steps]
            if pd.to_datetime(texts, format=form, errors="coerce").notna().all():
                raise ValueError(
                    f"the stamps look like {name}, such as {steps[0]}; convert them with "
                    f'pd.to_datetime(stamps{padded and " * 10 + 1"}, format="{form}"), '
                    "or give freq=1 if they are steps"
                )


def _of_times(wall: Integers, gaps: Integers, month_gaps: Integers) -> str:
    """`wall` are the distinct stamps, and `gaps` the distances between the rows of each series."""
    if len(gaps) > 8 and np.isin(gaps, [28 * DAY, 35 * DAY, 42 * DAY]).all() and np.ptp(gaps):
        raise ValueError(
            "its periods have four or five weeks; number them 1, 2, 3 and give freq=1, "
            'or give freq="MS" if there is one in each month'
        )
    months = np.round(gaps / (YEAR / 12)).astype(np.int64)
    is_monthly = (months > 0) & (abs(gaps - months * YEAR / 12) < _MONTH_SLACK)
    if len(wall) <= 4 or (gaps % gaps.min()).any() or not is_even(gaps):  # Not every four weeks.
        if is_monthly.mean() > 0.5:
            return _of_months(wall, _usual_gap(months[is_monthly], 1))
        if len(gaps) > 4 and (month_gaps > 0).all() and (month_gaps == 1).mean() > _WHOLE_SHARE:
            return "MS"  # On any day of the month.
    if _HALF_MONTH[0] <= np.median(gaps) <= _HALF_MONTH[1] and np.ptp(gaps % gaps.min()):
        freq, offsets = _best_fit(wall, [f"SM{side}-{day}" for side in "SE" for day in _MID_MONTH])
        if (offsets == np.median(offsets)).mean() > _WHOLE_SHARE:  # Else they are sparse days.
            return freq

    gap = _usual_gap(gaps, 10**6)
    if gap == DAY and np.ptp(wall) >= _BUSINESS_EVIDENCE and to_times(wall).day_of_week.max() < 5:
        return "B"
    return spell(f"{gap // DAY}D" if gap % DAY == 0 else pd.Timedelta(gap, "us"))


def _of_months(wall: Integers, months: int) -> str:
    """Starts or ends, of all days or of business days: whichever the stamps follow best."""
    unit, count, anchor = "M", months, ""
    if months in (3, 12):
        month = to_times(wall[:1]).month[0]
        unit, count, anchor = "QY"[months == 12], 1, f"-{_MONTH_NAMES[month - 1]}"

    names = [f"{count}{business}{unit}{side}{anchor}" for business in ("", "B") for side in "SE"]
    return _best_fit(wall, names)[0]


def _best_fit(wall: Integers, names: list[str]) -> tuple[str, Integers]:
    """The frequency in whose steps the stamps keep their place best, and those places."""
    days = wall - wall % DAY
    grids = {name: make_grid(name, int(days[0])) for name in names}
    places = {name: days - grid.time(grid.number(days)) for name, grid in grids.items()}

    def misfit(name: str) -> tuple[float, float]:
        return abs(places[name] - np.median(places[name])).mean(), abs(places[name]).mean()

    best = min(names, key=misfit)
    return spell(best), places[best]


def _usual_gap(gaps: Integers, second: int) -> int:
    """The distance between most rows, or where many are absent the one that divides them all."""
    median = int(np.quantile(gaps, 0.5, method="lower"))
    longer = gaps[gaps >= median]
    if (gaps == median).mean() > 0.5 and (longer % median == 0).mean() > _WHOLE_SHARE:
        return median
    usual = gaps[abs(gaps / median - 1) < JITTER].mean()
    rounded = min((second * each for each in _ROUND), key=lambda each: abs(each - usual))
    step = round(rounded if abs(rounded / usual - 1) < _ROUNDING else usual)
    steps = np.maximum(np.round(gaps / step), 1)
    if np.mean(abs(gaps / step - steps) < JITTER) > _WHOLE_SHARE:
        return step
    divisor = int(np.gcd.reduce(gaps))
    if median > _MAX_MEDIAN_STEPS * divisor:
        raise ValueError(
            "the stamps are not evenly spaced; gather the rows with resample, give a Fleet freq "
            "and duplicates, or pass to_numpy() to take them as equal steps"
        )
    return divisor

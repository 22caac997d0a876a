"""An error names the series, the stamp and the remedy, and no series changes."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from surefoot import Fleet

from .long_tables import ZONE, fleet_of, hours, table

PAST, NIGHT = table(hours()), table(hours(1, "2024-01-21"))


def changed(column, value, frame=NIGHT):
    """Row 30 is series b at 06:00."""
    return frame.assign(**{column: frame[column].astype(object).mask(frame.index == 30, value)})


BAD_NIGHTS = {
    "two values": (
        pd.concat([NIGHT, changed("y", 1.0)]),
        r"series 'b' has two values .* at 2024-01-21 06:00:00; .* merge .* duplicates=",
    ),
    "faster": (
        table(pd.date_range("2024-01-21", periods=9, freq="15min")),
        r"series 'a' .* 2024-01-21 00:15:00.* if the frequency has changed",
    ),
    "slower": (
        table(pd.date_range("2024-01-21", periods=5, freq="D")),
        r"up to 2024-01-25 00:00:00 the stamps of series 'a' are 24 steps apart",
    ),
    "not iso": (
        changed("ds", "01/02/2024 06:00", NIGHT.astype({"ds": str})),
        r"series 'b' has '01/02/2024 06:00' .* not an ISO date.* format=",
    ),
    "one series turns daily": (
        pd.concat([table(hours(5, "2024-01-21"), "a"), table(hours(5, "2024-01-21")[::24], "b")]),
        r"series 'b' are 24 steps apart; give it a model of its own",
    ),
    "a millisecond early": (
        pd.concat([NIGHT, changed("ds", pd.Timestamp("2024-01-21 05:59:59.999"))[30:31]]),
        r"series 'b' has two values .* 05:59:59.999.*; correct or drop one",
    ),
    "next year": (changed("ds", pd.Timestamp("2025-01-21 06:00")), r"series 'b' has a stray stamp"),
    "no stamp": (changed("ds", None), r"series 'b' has no stamp in 'ds' at row 30.* drop"),
    "no id": (changed("unique_id", None), r"row 30 .* 2024-01-21 06:00:00, has no 'unique_id'"),
    "null id": (pl.from_pandas(changed("unique_id", None)), r"row 30 .* has no 'unique_id'"),
    "far future": (
        changed("ds", pd.Timestamp("2042-01-21 06:00")),
        r"series 'b' has a stray stamp.* to 2042-01-21 06:00:00.* drop that row",
    ),
    "far past": (changed("ds", pd.Timestamp(0)), r"series 'b' has a stray stamp: from 1970-01-01"),
    "only a stray": (table(hours(1, "2099-01-01")[:1], "c"), r"series 'c' has a stray stamp"),
    "a new stray": (table(hours(1, "2099-01-01")[:1], "z"), r"series 'z' has a stray stamp"),
    "a zone": (
        table(hours(1, "2024-01-21", "UTC")),
        r"without a zone, but series 'a' comes with times in the zone UTC.*tz_convert",
    ),
    "integer steps": (table(np.arange(5)), r"comes with integer steps"),
    "half steps": (table(np.arange(5) / 2), r"series 'a' has 0.5 in 'ds', which is not a whole"),
    "durations": (table(pd.to_timedelta(range(5), "h")), r"comes with durations"),
    "text value": (changed("y", "1,5"), r"series 'b' has '1,5' in 'y' at 2024-01-21 06:00:00"),
    "other ids": (table(hours(1, "2024-01-21"), [1, 2]), r"ids such as 'a', but .* such as 1"),
    "mixed ids": (changed("unique_id", 7), r"all text or all integers"),
    "no ids": (NIGHT[:24].drop(columns="unique_id"), r"the frame has no ids"),
    "no target": (NIGHT.rename(columns={"y": "kW"}), r"lacks the column 'y', .*'kW'.*target_col"),
    "an array": (np.zeros((5, 3)), r"must be a pandas, polars or Arrow DataFrame"),
    "lazy": (pl.from_pandas(NIGHT).lazy(), r"got LazyFrame; collect it"),
}


@pytest.mark.parametrize("name", BAD_NIGHTS)
def test_a_bad_night_changes_nothing(name):
    fleet, (frame, message) = fleet_of(PAST), BAD_NIGHTS[name]
    before = pickle.dumps(fleet)
    with pytest.raises((TypeError, ValueError), match=message):
        fleet.run(frame)
    assert pickle.dumps(fleet) == before


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (
            table(hours(3, "2024-04-06", ZONE).tz_localize(None)),
            r"at 2024-04-07 02:00:00.*tz_localize.*duplicates=",
        ),
        (PAST.rename(columns={"unique_id": "meter"}), "give a Fleet their id_col"),
        (PAST[:1], r"frequency is unknown; give it"),
        (
            table(hours(2) + pd.to_timedelta(np.random.default_rng(0).random(48), "h")),
            r"not evenly spaced.*resample",
        ),
        (table(np.r_[:50, 10**6]), "stray stamp"),
        (
            table(np.r_[:500, 1000 : 2 * 10**7 : 90_000, 2 * 10**7 + np.arange(9)]),
            r"lack 59,.* one call bridges",
        ),
        (table([20240130, 20240131, 20240201]), 'look like dates.*format="%Y%m%d"'),
        (table([202411, 202412, 202501]), 'look like dates.*format="%Y%m"'),
        (table(pd.date_range("2001", periods=50, freq="MS").insert(0, "1970")), "stray stamp"),
    ],
)
def test_a_bad_first_frame_fixes_no_calendar(frame, message):
    fleet = fleet_of()
    with pytest.raises(ValueError, match=message):
        fleet.run(frame)
    assert (len(fleet), fleet.freq_) == (0, None)


def test_a_row_between_steps_counts_for_the_nearest():
    for stamp in ("2024-01-21 06:17", "2024-01-21 05:59:59.999"):
        night = changed("ds", pd.Timestamp(stamp))
        assert fleet_of(PAST).run(night).equals(fleet_of(PAST).run(NIGHT))


def test_another_zone_is_refused():
    fleet = fleet_of(table(hours(tz=ZONE)))
    with pytest.raises(ValueError, match=f"zone {ZONE}, but .* zone UTC"):
        fleet.run(table(hours(1, "2024-01-21", "UTC")))


@pytest.mark.parametrize(
    ("exog", "message"),
    [
        (None, r"learned with \['price'\]"),
        (NIGHT, "exog lacks the column 'price'"),
        (NIGHT.assign(price=1).drop(index=27), "no row for series 'b' at 2024-01-21 03:00:00"),
        (NIGHT.assign(price=1)[:48], "no row for series 'c' at 2024-01-21 00:00:00"),
        (NIGHT.assign(price=1)[:0], "no row for series 'a'"),
    ],
)
def test_future_inputs_must_be_whole(exog, message):
    with pytest.raises(ValueError, match=message):
        fleet_of(PAST.assign(price=1.0), exog_cols="price").forecast(exog)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"exog": NIGHT}, "takes no exog"),
        ({"quantiles": [10, 90]}, "from 0.0001 to 0.9999, got .10"),
        ({"start": "2024-01-20"}, "series 'a' ends at 2024-01-20 23:00:00; start after"),
        ({"start": "2099-01-01"}, "can be carried 43,830 steps"),
        ({"start": "21/01/2024"}, "not an ISO date"),
        ({"start": 5}, "the fleet has times without a zone"),
        ({"start": pd.NaT}, "start is NaT"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(ValueError, match=message):
        fleet_of(PAST).forecast(**arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"horizon": 0}, "horizon"),
        ({"freq": "hourly"}, "spell it as pandas does"),
        ({"freq": "-1h"}, "positive"),
        ({"freq": 0}, "positive"),
        ({"season": "weekly"}, "season"),
        ({"absent": "nan"}, '"gap" or "zero"'),
        ({"duplicates": "first"}, "pass one of"),
        ({"exog_cols": ["y"]}, "must all differ"),
        ({"time_col": "mean"}, "which the results have"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"confidence_level": 90}, "confidence_level"),
        ({"horizn": 3}, "horizn"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Fleet(**arguments)


def test_other_misuse():
    with pytest.raises(ValueError, match="no rows yet"):
        Fleet().forecast()
    with pytest.raises(ValueError, match="freq is 1, but the rows have times"):
        Fleet(freq=1).run(PAST)
    with pytest.raises(KeyError, match=r"no series 'z'.*\['a', 'b', 'c'\]"):
        fleet_of(PAST)["z"]
    with pytest.raises(AttributeError):
        Fleet().horizon = 3


def test_a_mistyped_id_column_does_not_merge_the_series():
    with pytest.raises(ValueError, match=r"lacks the id_col 'Unique_id'.*'unique_id'"):
        fleet_of(PAST, id_col="Unique_id", duplicates="sum")


def test_the_sum_of_an_unfinished_step_waits():
    fleet = fleet_of(PAST[:-18], freq="D", duplicates="sum")
    assert fleet["c"].history().index[-1] == pd.Timestamp("2024-01-19")
    assert fleet.run(PAST[-18:])["observed"].tolist() == [pytest.approx(PAST["y"][-24:].sum())]


@pytest.mark.parametrize(("form", "freq"), [("%Y%m%d%H", "h"), ("%G%V", "W")])
def test_other_dates_as_numbers_are_refused(form, freq):
    with pytest.raises(ValueError, match="the stamps look like"):
        fleet_of(table(pd.date_range("2021", periods=150, freq=freq).strftime(form).astype(int)))

"""Readings and lab results as a historian gives them have the estimates of a clean table."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import surefoot
from surefoot import SoftSensor

from .plant import DELAY, EVERY, numbers, plant, replay

pytestmark = pytest.mark.filterwarnings("error", "ignore:some bounds")

X, TRUTH, LAB = plant(1200)
X, LAB = X.round(4), LAB + 95
LAB[800] /= 10
TIMES = pd.date_range("2025-03-29 12:00", periods=len(X), freq="min", name="time")
SENSORS = pd.DataFrame(X, TIMES, ["heat", "feed", "reflux"])
ON_ROWS = pd.Series(LAB, TIMES, name="purity")
RESULTS = ON_ROWS.dropna()
JITTER = pd.to_timedelta(np.random.default_rng(0).integers(-25, 25, len(RESULTS)), "s")
JITTERED = RESULTS.set_axis(RESULTS.index + JITTER)
ARRIVALS = pd.Series(RESULTS.index + pd.Timedelta(DELAY * 60 - 20, "s"), JITTERED.index)
RIGHT = replay(X, LAB)


def in_zone(data, zone):
    return data.tz_localize("UTC").tz_convert(zone)


def with_commas(data):
    return data.map(lambda value: f"{value} bar".replace(".", ","))


JOBS = {
    "own stamps": (SENSORS, JITTERED, DELAY),
    "a duration": (SENSORS, RESULTS, f"{DELAY}min"),
    "a NumPy duration": (SENSORS, RESULTS, np.timedelta64(DELAY, "m")),
    "an offset": (SENSORS, RESULTS, pd.offsets.Minute(DELAY)),
    "arrivals": (SENSORS, JITTERED, ARRIVALS),
    "arrivals as text": (SENSORS, JITTERED, ARRIVALS.astype(str).tolist()),
    "a delay each": (SENSORS, RESULTS, [DELAY] * len(RESULTS)),
    "newest first": (SENSORS, JITTERED[::-1], ARRIVALS[::-1]),
    "sent twice": (SENSORS, pd.concat([RESULTS, JITTERED]), DELAY),
    "two zones": (in_zone(SENSORS, "Europe/Oslo"), in_zone(RESULTS, "America/Lima"), DELAY),
    "columns of stamps": (SENSORS.reset_index(), RESULTS.reset_index(), f"{DELAY}min"),
    "all text": (SENSORS.reset_index().astype(str), RESULTS.reset_index().astype(str), DELAY),
    "units and commas": (with_commas(SENSORS), with_commas(RESULTS), DELAY),
    "polars": (pl.from_pandas(SENSORS.reset_index()), pl.from_pandas(RESULTS.reset_index()), DELAY),
    "row labels": (SENSORS.reset_index(drop=True), pd.Series(LAB).dropna(), DELAY),
    "filled forward": (SENSORS, ON_ROWS.ffill(), DELAY),
    "filled on other stamps": (SENSORS, ON_ROWS.ffill()[::2], DELAY),
    "padded with 0": (X, np.nan_to_num(LAB), DELAY),
    "padded with -1": (X, np.nan_to_num(LAB, nan=-1), DELAY),
    "padded with 9999": (SENSORS, ON_ROWS.fillna(9999), DELAY),
    "padded on other stamps": (SENSORS, ON_ROWS.fillna(0)[::5], DELAY),
    "padded with words": (SENSORS, ON_ROWS.astype(object).fillna("No Sample"), DELAY),
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_it_is_the_clean_job(job):
    found = SoftSensor(random_state=0).run(*job)
    assert_array_equal(numbers(found), numbers(RIGHT))
    assert_array_equal(found.labels, LAB)
    assert np.flatnonzero(found.wild_labels).tolist() == [800]


@pytest.mark.parametrize("lab", [JITTERED, ON_ROWS.ffill(), ON_ROWS.fillna(0)])
def test_nightly_runs_may_send_the_whole_lab_table_again(lab, tmp_path):
    model, found = SoftSensor(max_delay=100, random_state=0), []
    for end in range(75, 1201, 75):
        rows = SENSORS[max(end - 100, 0) : end]
        known = lab[: rows.index[-1] + pd.Timedelta("29s")]
        found.append(model.run(rows, known, DELAY).prediction[-75:])
        model.save(tmp_path / "model")
        model = surefoot.load(tmp_path / "model")
    assert_array_equal(np.concatenate(found), RIGHT.prediction)


def test_live_labels_by_stamp_are_the_replay():
    model, found, verdicts = SoftSensor(random_state=0), [], {}
    for t, (_, row) in enumerate(SENSORS.astype(object).iterrows()):
        if t % EVERY == DELAY:
            stamp, value = JITTERED.index[t // EVERY], JITTERED.iloc[t // EVERY]
            verdicts[t - DELAY] = model.label(value, at=stamp)
            assert model.label(JITTERED[t // EVERY :][:1]) == verdicts[t - DELAY]
        found.append(model.update(row))
    assert_array_equal(numbers(*found), numbers(RIGHT))
    assert [t for t, is_wild in verdicts.items() if is_wild] == [800]


@pytest.mark.parametrize("lab", [ON_ROWS.ffill(), ON_ROWS.fillna(0)])
def test_live_fills_and_padding_are_no_results(lab):
    model, found = SoftSensor(random_state=0), []
    for row, value in zip(X, lab, strict=True):
        found.append(model.update(row).prediction)
        model.label(value)
    assert np.abs(found - (TRUTH + 95))[600:].mean() < 0.25


def test_equal_results_and_real_zeros_count():
    coarse = np.maximum(np.round(2 * TRUTH), 0)
    for lab in np.where(np.isnan(LAB), np.nan, coarse), np.round(30 * TRUTH):
        model = SoftSensor(random_state=0)
        labels = model.run(X, lab, 1).labels
        assert_array_equal(labels[100:], lab[100:])
        assert model.marks_ == ()


def test_status_words_are_missing_readings_in_runs_and_in_rows():
    worded, blank = SENSORS.astype(object), SENSORS.copy()
    worded.iloc[[700, 701, 1199], 1] = ["Bad Input", "I/O Timeout", "Comm Fail"]
    blank.iloc[[700, 701, 1199], 1] = np.nan
    model = SoftSensor(random_state=0)
    found = model.run(worded[:-1], RESULTS, DELAY), model.update(worded.iloc[-1])
    assert_array_equal(numbers(*found), numbers(replay(blank, RESULTS)))


def test_rows_keep_the_form_and_the_stamps_of_their_frame():
    frame = with_commas(SENSORS).reset_index()
    model = SoftSensor(random_state=0)
    model.run(frame[:-2], RESULTS, DELAY)
    model = pickle.loads(pickle.dumps(model))
    found = model.update(frame.iloc[-2]), model.update(frame[-1:])
    assert_array_equal(numbers(*found), numbers(RIGHT)[-2:])


LATER, NEW = SENSORS[600:], RESULTS[60:]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.run(LATER[:-100], NEW, 1), "10 lab stamp.*outside the record"),
        (lambda m: m.run(LATER, NEW.shift(-1, "D"), 1), "outside the record"),
        (lambda m: m.run(LATER, NEW.tz_localize("UTC"), 1), "without a zone.*zone UTC"),
        (lambda m: m.run(LATER, NEW, ARRIVALS[60:].dt.tz_localize("UTC")), "delay has times in"),
        (lambda m: m.run(LATER, NEW, NEW.index - pd.Timedelta("1h")), "before its sample"),
        (lambda m: m.run(LATER, NEW, NEW.index.to_series()[::-1]), "different orders"),
        (lambda m: m.run(LATER, NEW, NEW.index[1:]), "delay has 59 values and y has 60"),
        (lambda m: m.run(LATER, NEW, "10"), "delay is '10'"),
        (lambda m: m.run(LATER, NEW, "1D"), "1440 rows.*max_delay=1000"),
        (lambda m: m.run(LATER, NEW.astype(object).mask(NEW < 50, "<0.1"), 1), "'<0.1'"),
        (lambda m: m.run(LATER, NEW.astype(object).mask(NEW < 50, "ND"), 1), "was small"),
        (lambda m: m.run(LATER, NEW.reset_index().assign(id=1), 1), "pass only the results"),
        (lambda m: m.label(95, at="2025-03-30"), "outside the record"),
        (lambda m: m.label(95, at=TIMES[590].tz_localize("UTC")), "without a zone"),
        (lambda m: m.label(95, 3, at=TIMES[590]), "both age=3 and at"),
    ],
)
def test_a_refusal_changes_nothing(call, message):
    model = SoftSensor(random_state=0)
    model.run(SENSORS[:600], RESULTS[:60], DELAY)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        call(model)
    assert pickle.dumps(model) == before


def test_what_cannot_be_read_is_refused():
    with pytest.raises(ValueError, match="'pump' of X holds only words"):
        replay(SENSORS.assign(pump=np.where(X[:, 0] > 0, "On", "Off")), RESULTS)
    with pytest.raises(ValueError, match="readings have no times"):
        SoftSensor().run(X, LAB, "5min")
    with pytest.raises(ValueError, match="no row has had a stamp"):
        SoftSensor().label(1.0, at=TIMES[0])


@pytest.mark.parametrize("floor", [0, 0.5])
def test_results_at_a_reporting_floor_are_no_padding(floor):
    is_up = np.random.default_rng(0).random(len(RESULTS)) < 0.2
    lab = (RESULTS / 20).where(is_up, floor)
    assert np.isfinite(SoftSensor().run(SENSORS, lab, 1).labels).sum() == len(lab)


@pytest.mark.parametrize("lab", [ON_ROWS[:30].fillna(0), ON_ROWS[:30].ffill()[::2]])
def test_the_first_three_results_show_padding_and_fills(lab):
    assert_array_equal(replay(SENSORS[:30], lab).labels, LAB[:30])


def test_a_wild_result_that_comes_again_two_rows_off_counts_once():
    again = pd.concat([RESULTS, RESULTS[[TIMES[800]]].shift(2, "min")])
    assert_array_equal(numbers(replay(SENSORS, again)), numbers(RIGHT))


def test_a_wild_result_shows_in_the_call_that_has_its_row():
    assert np.flatnonzero(replay(X[:802], LAB[:802]).wild_labels).tolist() == [800]


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
def test_a_frame_of_one_row_brings_its_stamp_and_a_night_may_have_no_result(library):
    frame, lab = library(SENSORS.reset_index()), library(RESULTS.reset_index())
    model = SoftSensor(random_state=0)
    model.run(frame[:1192], lab, DELAY)
    found = model.run(frame[1192:1199], lab[:0], DELAY), model.update(frame[1199:])
    assert_array_equal(numbers(*found), numbers(RIGHT)[1192:])


def test_a_sensor_that_fails_to_zero_has_its_last_good_reading_stand_in():
    failed = X + 20
    failed[1000:, 0] = 0
    blank = np.where(failed == 0, np.nan, failed)
    found, right = (replay(each, LAB).prediction[1020:] for each in (failed, blank))
    assert np.abs(found - right).max() < 0.5

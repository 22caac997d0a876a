"""The SoftSensor's accuracy, on a sound plant and on one with each kind of fault."""

import os

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from surefoot import SoftSensor

from .plant import DELAY, EVERY, error, numbers, plant, replay


@pytest.fixture(params=range(int(os.environ.get("SUREFOOT_SEEDS", "3"))))
def record(request):
    return plant(seed=request.param)


def test_it_learns_a_late_curved_plant_and_bounds_its_labels(record):
    X, truth, lab = record
    found = replay(X, lab)
    assert error(found, truth) < 0.12
    inside = (found.lower <= lab) & (lab <= found.upper)
    assert 0.86 < inside[1500::EVERY].mean() < 0.94
    assert found.bad_inputs.mean() < 0.005


def test_it_follows_a_cause_without_a_sensor(record):
    X, truth, lab = record
    unmeasured = 3 * np.sin(np.arange(len(X)) / 300)
    assert error(replay(X, lab + unmeasured), truth + unmeasured) < 0.25


def test_units_and_origins_do_not_matter(record):
    X, _, lab = record
    moved = replay(X * [1e-6, 1, 1e6] + [0, 300, 0], 1e3 * lab - 50)
    assert_allclose((moved.prediction + 50) / 1e3, replay(X, lab).prediction, atol=1e-5)


@pytest.mark.parametrize("fault", [np.nan, np.inf, 8, -1e30])
def test_bad_cells_are_named_and_cost_little(record, fault):
    X, truth, lab = record
    rng = np.random.default_rng(1)
    hit = rng.random(X.shape) < 0.02
    hit[:10] = False
    found = replay(np.where(hit, X + fault * rng.uniform(0.5, 2, X.shape), X), lab)
    assert found.bad_inputs[hit].mean() > 0.95
    assert found.bad_inputs[~hit].mean() < 0.005
    assert error(found, truth) < 1.2 * error(replay(X, lab), truth)


def test_switches_and_coarse_sensors_are_not_spikes():
    t = np.arange(3000)
    flicker = 20.0 + (np.random.default_rng(0).random(3000) < 0.05)
    found = replay(np.c_[t // 100 % 2, flicker, np.ones(3000)], np.sin(t / 50))
    assert not found.bad_inputs.any()


def test_a_real_step_of_an_input_is_held_back_for_one_row(record):
    X, _, lab = record
    X[2000:, 0] += 30
    assert (np.flatnonzero(replay(X, lab).bad_inputs[1900:2100, 0]) + 1900).tolist() == [2000]


def test_an_outage_leaves_little_harm(record):
    X, truth, lab = record
    later, sound = slice(2400, None), replay(X, lab)
    X[2000:2200, 1] = np.nan
    assert error(replay(X, lab), truth, later) < 1.25 * error(sound, truth, later)


@pytest.mark.parametrize("lab_goes_on", [True, False])
def test_the_bounds_widen_while_all_inputs_are_absent(record, lab_goes_on):
    X, truth, lab = record
    X[2000:2200] = np.nan
    if not lab_goes_on:
        lab[2000:2200] = np.nan
    found = replay(X, lab)
    assert ((found.lower <= truth) & (truth <= found.upper))[2000:2200].mean() > 0.5
    width = found.upper[1990:] - found.lower[1990:]
    assert width[20] > 3 * truth.std()
    assert width[250] < 2 * width[0]


@pytest.mark.parametrize("before", [np.nan, 0.0])
def test_an_input_that_starts_late_is_taken_up(before):
    X, truth, lab = plant(6000)
    X[:3000, 1] = before
    assert error(replay(X, lab), truth, slice(5500, None)) < 0.25


@pytest.mark.parametrize("factor", [1e-3, 1e3])
@pytest.mark.parametrize("what", ["input", "label"])
def test_a_change_of_units_is_outlived(what, factor):
    X, truth, lab = plant(10_000)
    for column in [X[:, 1]] if what == "input" else [truth, lab]:
        column[3000:] *= factor
    late = slice(9000, None)
    assert error(replay(X, lab), truth, late) < 0.2 * truth[late].std()


@pytest.mark.parametrize("slip", [5, -1e9, np.inf])
def test_a_wild_label_is_called_so_and_does_little_harm(record, slip):
    X, truth, lab = record
    model = SoftSensor(random_state=0)
    model.run(X[:2006], lab[:2006], 1)
    assert not model.label(truth[2004], age=1)
    assert model.label(truth[2005] + slip)
    assert np.abs(model.run(X[2006:], lab[2006:], 1).prediction - truth[2006:]).max() < 0.8


@pytest.mark.parametrize("slips", [(50, -40), (1000, 50), (-1e9, 20), (20, 1e9)])
def test_two_wild_labels_in_a_row_do_not_vouch_for_each_other(record, slips):
    X, truth, lab = record
    model = SoftSensor(random_state=0)
    model.run(X[:2006], lab[:2006], 1)
    assert model.label(truth[2004] + slips[0], age=1)
    assert model.label(truth[2005] + slips[1])
    assert np.abs(model.run(X[2006:], lab[2006:], 1).prediction - truth[2006:]).max() < 1


def test_the_return_from_two_wild_labels_that_agree_is_believed_at_once(record):
    X, _, lab = record
    model = SoftSensor(random_state=0)
    model.run(X[:1980], lab[:1980], 1)
    called_wild = []
    for first, slip in [(1980, 50), (1990, 50), (2000, 0)]:
        model.run(X[first : first + EVERY], np.full(EVERY, np.nan), 1)
        called_wild.append(model.label(lab[first] + slip, age=EVERY - 1))
    assert called_wild == [True, False, False]


@pytest.mark.parametrize("place", range(3))
def test_a_wild_label_among_the_first_is_outlived(place):
    X, truth, lab = plant()
    lab[place * EVERY] = 1e9
    assert error(replay(X, lab), truth) < 0.15


def test_a_lasting_shift_is_believed_at_its_second_label(record):
    X, truth, lab = record
    truth[2000:] += 20
    lab[2000:] += 20
    miss = np.abs(replay(X, lab).prediction - truth)
    assert miss[2000 + DELAY] > 15
    assert miss[2000 + 3 * EVERY + DELAY :].max() < 5


def test_a_constant_label_is_held_until_it_moves():
    X, truth, lab = plant(6000)
    lab[:2000:EVERY] = 7
    found = replay(X, lab)
    assert_allclose(found.prediction[DELAY:2000], 7)
    assert error(found, truth, slice(5500, None)) < 0.4


@pytest.mark.filterwarnings("error")
def test_marks_are_missing_values_also_in_float32(record):
    X, _, lab = (part.astype(np.float32) for part in record)
    X[::17, 0] = np.nan
    marked = (np.nan_to_num(part, nan=-999.9) for part in (X, lab))
    assert_array_equal(numbers(replay(*marked, missing_values=-999.9)), numbers(replay(X, lab)))


def test_a_sensor_that_reports_rarely_does_not_stop_the_learning(record):
    X, truth, lab = record
    slow = np.where(np.arange(len(X)) % 50 == 1, X[:, 0], np.nan)
    assert error(replay(np.c_[X, slow], lab), truth) < 0.15


def test_a_dead_sensor_does_not_stop_the_learning(record):
    X, truth, lab = record
    dead = np.where(np.arange(len(X)) < 30, X[:, 0], np.nan)
    assert error(replay(np.c_[X, dead], lab), truth, slice(2000, None)) < 0.15


@pytest.mark.parametrize("present", [1, 2, 22])
def test_a_sensor_that_reports_in_spells_does_not_stop_the_learning(record, present):
    X, truth, lab = record
    rows = np.arange(len(X))
    useless = np.where(rows % 30 < present, np.sin(rows**2), np.nan)
    assert error(replay(np.c_[X, useless], lab), truth) < 0.15


def test_an_estimate_does_not_share_its_names_with_the_model():
    row = pd.Series({"heat": 1.0, "feed": 2.0})
    model = SoftSensor()
    model.update(row).input_names.reverse()
    assert model.update(row).input_names == ["heat", "feed"]


@pytest.mark.parametrize("mark", [-9999, 65535, -1])
def test_runs_of_a_mark_are_missing_without_being_named(record, mark):
    X, _, lab = record
    X, is_off = X + 20, (np.arange(len(X)) % 500 > 494)[:, None] & (np.arange(3) == 1)
    model = SoftSensor(random_state=0)
    found = model.run(np.where(is_off, mark, X), lab, DELAY)
    assert_array_equal(numbers(found), numbers(replay(np.where(is_off, np.nan, X), lab)))
    assert model.marks_ == (mark,)


def test_a_stuck_sensor_is_named_and_widens_the_bounds(record):
    X, truth, lab = record
    X[2000:2200, 0] = X[1999, 0]
    found = replay(X, lab)
    assert found.bad_inputs[2010:2200, 0].all()
    assert found.bad_inputs[2200:].mean() < 0.005
    assert ((found.lower <= truth) & (truth <= found.upper))[2000:2200].mean() > 0.7


def test_a_valve_that_shuts_again_and_a_held_reading_are_not_stuck(record):
    X, _, lab = record
    rows = np.arange(len(X))
    valve, held = np.where(rows % 400 < 300, X[:, 0], 0), X[rows // 15 * 15, 1]
    assert replay(np.c_[X, valve, held], lab).bad_inputs[500:].mean() < 0.005

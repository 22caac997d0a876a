"""The SoftSensor's calls: the timing of labels, refusals, frames, saving and the plot."""

import copy
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import surefoot
from surefoot import SoftSensor, plot

from .plant import DELAY, EVERY, error, numbers, plant, replay

X, TRUTH, LAB = plant(1200)
TIMES = pd.date_range("2025-01-01", periods=len(X), freq="min")
FRAME = pd.DataFrame(X, TIMES, ["heat", "feed", "reflux"])
early = pytest.mark.filterwarnings("ignore:some bounds are infinite")


def test_run_is_update_and_label():
    model, estimates = SoftSensor(random_state=0), []
    for t, row in enumerate(X):
        if t >= DELAY:
            model.label(LAB[t - DELAY], age=DELAY - 1)
        estimates.append(model.update(row))
    assert_array_equal(numbers(*estimates), numbers(replay(X, LAB)))
    assert model.n_seen_ == len(X)


def test_it_is_unknown_then_holds_the_first_label_then_gets_bounds():
    found = replay(X, LAB)
    assert np.isnan(numbers(found)[:DELAY, :3]).all()
    assert found.prediction[DELAY : DELAY + EVERY] == pytest.approx(LAB[0])
    assert np.isinf(found.upper[DELAY : 10 * EVERY]).all()
    assert np.isfinite(found.upper[11 * EVERY :]).all()


@pytest.mark.parametrize("delay", [1, 7, 300])
def test_a_label_first_counts_when_it_arrives(delay):
    other = LAB.copy()
    other[600:] += 0.1
    first, second = (SoftSensor(random_state=0).run(X, y, delay) for y in (LAB, other))
    assert_array_equal(numbers(first)[: 600 + delay], numbers(second)[: 600 + delay])
    assert first.prediction[600 + delay] != second.prediction[600 + delay]


def test_labels_may_come_out_of_order():
    readings, truth, lab = plant()
    rows = np.flatnonzero(~np.isnan(lab))
    arrivals = rows + np.random.default_rng(0).integers(0, 50, len(rows))
    assert (np.diff(arrivals) < 0).mean() > 0.2
    model, predictions = SoftSensor(max_delay=50, random_state=0), []
    for t, reading in enumerate(readings):
        predictions.append(model.update(reading).prediction)
        for row in rows[arrivals == t]:
            model.label(lab[row], age=t - row)
    found = surefoot.Estimate(np.array(predictions), None, None, None)
    assert error(found, truth) < 0.15


def test_an_older_label_does_not_replace_the_one_that_is_held():
    model = SoftSensor(random_state=0)
    for _ in range(9):
        model.update([1.0])
    model.label(10.0, age=2)
    model.label(20.0, age=8)
    assert model.update([1.0]).prediction < 15


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda m: m.label(1.0, age=301), ValueError, "age is 301.*max_delay=300"),
        (lambda m: m.label(1.0, age=200), ValueError, "age is 200.*before the first"),
        (lambda m: m.label(1.0, age=-1), ValueError, "age must not be negative"),
        (lambda m: m.label(1.0, age=1.5), TypeError, "age must be a whole number"),
        (lambda m: m.label([1.0, 2.0]), ValueError, "y has 2 values"),
        (lambda m: m.update([1.0, 2.0]), ValueError, "x has 2 input.*learned with 3"),
        (lambda m: m.update(FRAME.iloc[0, ::-1]), ValueError, "x has the columns"),
        (lambda m: m.run(FRAME.iloc[:, ::-1], LAB, 1), ValueError, "X has the columns"),
        (lambda m: m.run(X[:, :2], LAB, 1), ValueError, "X has 2 input"),
        (lambda m: m.run(X, LAB[::EVERY], 1), ValueError, "1200 row.*y has 120"),
        (lambda m: m.run(X, LAB), ValueError, "delay is missing"),
        (lambda m: m.run(X, LAB, delay=0), ValueError, "delay.*0"),
        (lambda m: m.run(X, LAB, delay=301), ValueError, "delay.*301"),
        (lambda m: setattr(m, "max_delay", 5), AttributeError, "read-only"),
    ],
)
def test_a_refused_call_changes_nothing(call, kind, message):
    model = SoftSensor(max_delay=300, random_state=0)
    model.run(FRAME[:200], LAB[:200], 1)
    before = pickle.dumps(model)
    with pytest.raises(kind, match=message):
        call(model)
    assert pickle.dumps(model) == before


def test_limits_and_a_label_before_any_row():
    with pytest.raises(ValueError, match="max_delay.*100001"):
        SoftSensor(max_delay=100_001)
    with pytest.raises(ValueError, match="number of inputs.*101"):
        SoftSensor().update(np.zeros(101))
    with pytest.raises(ValueError, match="before the first"):
        SoftSensor().label(1.0)


def test_names_come_from_the_first_row_that_is_taken():
    model = SoftSensor()
    with pytest.raises(ValueError, match="delay"):
        model.run(FRAME, LAB, delay=0)
    assert model.update([1.0, 2.0]).input_names is None


def test_a_record_without_labels_gets_a_warning():
    with pytest.warns(UserWarning, match="infinite"):
        replay(X, np.full(len(X), np.nan))


def test_frames_give_the_same_numbers_with_their_names():
    found = replay(FRAME, pd.Series(LAB, TIMES).astype("Float64"))
    frame = found.to_frame()
    assert list(frame) == ["prediction", "lower", "upper", "bad_heat", "bad_feed", "bad_reflux"]
    assert frame.index.equals(TIMES)
    assert_array_equal(frame.to_numpy(float), numbers(replay(X, LAB)))
    assert SoftSensor().update([1.0, np.nan]).to_frame()["bad_1"].tolist() == [True]


@early
@pytest.mark.parametrize("way", ["file", "pickle", "copy"])
@pytest.mark.parametrize("cut", [0, 3, 42, 1002])
def test_it_resumes_bit_for_bit_with_labels_still_to_arrive(way, cut, tmp_path):
    dirty, lab = FRAME.copy(), LAB.copy()
    dirty.iloc[1001:1003, 0], dirty.iloc[995:1010, 1], lab[990] = [50, -50], np.nan, 30
    model = SoftSensor(max_delay=20, random_state=0)
    start = model.run(dirty[:cut], lab[:cut], DELAY)
    if way == "file":
        model.save(tmp_path / "model")
        again = surefoot.load(tmp_path / "model")
    else:
        again = pickle.loads(pickle.dumps(model)) if way == "pickle" else copy.copy(model)
    assert repr(again) == "SoftSensor(max_delay=20, random_state=0)"
    rest = again.run(dirty[cut:], lab[cut:], DELAY)
    assert_array_equal(numbers(start, rest), numbers(replay(dirty, lab)))
    assert model.n_seen_ == cut
    with pytest.raises(ValueError, match="has the columns"):
        again.update(FRAME.iloc[0, ::-1])


def test_its_state_does_not_grow():
    model, sizes = SoftSensor(max_delay=50, random_state=0), []
    for _ in range(3):
        model.run(X, TRUTH, delay=50)
        sizes.append(len(pickle.dumps(model)))
    assert len(set(sizes)) == 1


def test_the_plot_shows_estimates_labels_and_bad_rows():
    dirty, lab = FRAME.copy(), LAB.copy()
    dirty.iloc[1150, 0], lab[1100] = np.nan, 1e6
    found = replay(dirty, lab)
    ax = plot.estimate(found, last=200)
    lines = {line.get_label(): line for line in ax.lines}
    assert_array_equal(lines["estimate"].get_ydata(), found.prediction[-200:])
    assert_array_equal(lines["lab"].get_ydata(), np.where(lab < 1e6, lab, np.nan)[-200:])
    assert list(lines["wild lab"].get_xdata()) == [TIMES[1100]]
    assert lines["wild lab"].get_ydata()[0] < ax.get_ylim()[1] < 10
    stamped = plot.estimate(found, pd.Series(lab, TIMES).dropna()[::-1], last=200)
    assert_array_equal(stamped.lines[1].get_ydata(), lines["lab"].get_ydata())
    assert list(lines["bad input"].get_xdata()) == [TIMES[1150]]
    with pytest.raises(ValueError, match="y has 3 values"):
        plot.estimate(found, lab[:3])
    with pytest.raises(ValueError, match="different indexes"):
        plot.estimate(found, pd.Series(lab))
    with pytest.raises(ValueError, match="one row"):
        plot.estimate(SoftSensor().update([1.0]))
    plt.close("all")

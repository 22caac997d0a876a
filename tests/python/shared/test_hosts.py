"""The Kalman models in a user's program: any array type, threads, forks, Ctrl-C, little memory."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from surefoot import KalmanMLPRegressor
from surefoot.core import KalmanFilter, Mlp

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and resource limits")
RNG = np.random.default_rng(0)
X, Y = RNG.integers(2, size=(60, 3)).astype(float), RNG.integers(2, size=60).astype(float)


def make_filter(hidden=4):
    network = Mlp([3, hidden, 1])
    return KalmanFilter(network, network.initial_weights(0), p0=0.1, q0=1e-6, r0=0.1, dof=4)


def make_regressor(hidden=4):
    return KalmanMLPRegressor((hidden,), random_state=0)


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), offset=1).reshape(values.shape)


FORMS = {
    "read-only": read_only,
    "fortran": np.asfortranarray,
    "strided": lambda v: np.repeat(v[::-1], 2, axis=0)[::-2],
    "unaligned": unaligned,
    **{
        kind: lambda v, kind=kind: v.astype(kind)
        for kind in (">f8", "f4", "f2", "i8", "u1", "?", "O")
    },
    "list": np.ndarray.tolist,
    "masked": np.ma.masked_invalid,
    "column": lambda v: v.reshape(len(v), -1),
    "pandas": lambda v: pd.DataFrame(v) if v.ndim == 2 else pd.Series(v),
    "nullable": lambda v: pd.DataFrame(v).convert_dtypes(),
    "polars": lambda v: pl.DataFrame(v) if v.ndim == 2 else pl.Series(v),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_data_in_any_form_gives_the_same_bits(form):
    for make, learn in ((make_filter, "run"), (make_regressor, "run"), (make_regressor, "fit")):
        plain, other = make(), make()
        getattr(plain, learn)(X, Y)
        getattr(other, learn)(form(X), form(Y))
        plain.update(X[0], Y[0])
        other.update(
            form(X[0]) if form not in (FORMS["polars"], FORMS["nullable"]) else form(X[:1]),
            form(Y[:1]),
        )
        assert_array_equal(np.ravel(other.predict(form(X))), np.ravel(plain.predict(X)))


def test_pandas_missing_values_are_nan():
    y = pd.Series([1, None, 0], dtype="Int64")
    assert np.isnan(make_regressor().run(X[:3], y).observed[1])
    holes = pd.DataFrame({"a": y, "b": [0.5, 1, 2]}).convert_dtypes()
    with pytest.raises(ValueError, match="X contains NaN at row 1, column 0"):
        make_regressor().fit(holes, [1, 2, 3])


@pytest.mark.parametrize("learn", ["fit", "partial_fit", "run"])
def test_a_bad_table_is_refused_before_any_row_is_learned(learn):
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = make_regressor().partial_fit(frame, Y)
    before, last = pickle.dumps(model), np.arange(60) == 59
    cases = [
        (frame.assign(b="high"), Y, "'high' at row 0, column 'b'"),
        (frame.assign(c=np.where(last, np.inf, 0)), Y, "infinity at row 59, column 2"),
        (frame, np.where(last, np.inf, Y), "y contains infinity at row 59"),
        (frame, Y[1:], "60 rows but y has 59"),
        (frame[:0], Y[:0], r"shape=\(0, 3\)"),
    ]
    if learn == "fit":
        cases.append((frame, np.where(last, np.nan, Y), "y contains NaN at row 59"))
    else:
        cases.append((frame.rename(columns={"c": "d"}), Y, "- d"))
        cases.append((frame[["a", "b"]], Y, "- c"))
        cases.append((frame, np.c_[Y, Y], r"y has shape \(60, 2\)"))
    for table, target, message in cases:
        with pytest.raises(ValueError, match=message):
            getattr(model, learn)(table, target)
        assert pickle.dumps(model) == before


@pytest.mark.parametrize("make", [make_filter, make_regressor])
def test_two_threads_take_turns(make):
    shared, alone = make(), make()
    long_x, long_y = np.tile(X, (100, 1)), np.tile(Y, 100)
    for model in (shared, alone):
        model.run(X, Y)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (shared.run(long_x, long_y), shared.predict(X)), range(8)))
    for _ in range(8):
        alone.run(long_x, long_y)
    assert_array_equal(shared.predict(X), alone.predict(X))


def interrupted(call):
    """Press Ctrl-C during a call that would take minutes."""
    rows = 1_000_000
    long_x, long_y = RNG.normal(size=(rows, 3)), RNG.normal(size=rows)
    timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            call(long_x, long_y)
    finally:
        timer.cancel()


@pytest.mark.parametrize("make", [make_filter, make_regressor])
def test_ctrl_c_keeps_the_finished_rows(make):
    model = make(300)
    interrupted(model.run)
    assert np.isfinite(model.predict(X)).all()
    assert pickle.dumps(model) != pickle.dumps(make(300))


def test_ctrl_c_in_fit_keeps_the_old_model():
    model = make_regressor(300).partial_fit(X[:, :2], Y)
    before = pickle.dumps(model)
    interrupted(model.fit)
    assert pickle.dumps(model) == before


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fork_after_a_fit_and_many_workers():
    threads = len(os.listdir("/proc/self/task"))
    expected = make_regressor().fit(X, Y).predict(X)
    assert len(os.listdir("/proc/self/task")) <= threads
    jobs = (joblib.delayed(make_regressor().fit)(X, Y) for _ in range(8))
    for model in joblib.Parallel(8, backend="multiprocessing", timeout=60)(jobs):
        assert_array_equal(model.predict(X), expected)


@linux_only
def test_size_limits_hold_under_a_memory_cap():
    script = """
import resource, numpy as np, pytest
from surefoot import KalmanMLPRegressor
from surefoot.core import KalmanFilter, Mlp
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 200_000_000,) * 2)
for hidden, options in [
    (2_001, {}), (20_000, {}), (151, {"method": "information"}), (10**5, {"rank": 500}),
    (10**6 + 1, {"rank": 1}), (10**12, {"rank": 1}),
]:
    with pytest.raises(ValueError, match="rank"):
        KalmanMLPRegressor((hidden,), **options).fit(np.eye(8), np.arange(8))
    with pytest.raises(ValueError, match="rank"):
        network = Mlp([8, hidden, 1])
        KalmanFilter(network, np.zeros(network.n_weights), p0=1, q0=0, r0=1, **options)
with pytest.raises(MemoryError):
    KalmanMLPRegressor((1900,)).fit(np.eye(8), np.arange(8))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("x", "y", "remedy"),
    [
        ({"a": 1}, 0, r"pandas.Series\(x\)"),
        ([pd.Timestamp("2024-01-01"), 1], 0, "move times to the index"),
        ([1], "high", "ELMClassifier"),
    ],
)
def test_a_cell_that_is_no_number_gets_a_fitting_remedy(x, y, remedy):
    with pytest.raises((TypeError, ValueError), match=remedy):
        make_regressor().update(x, y)

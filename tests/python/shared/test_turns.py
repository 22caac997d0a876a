"""Every model beside other threads, a fork, the interpreter's exit and Ctrl-C."""

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

import surefoot
from cores import core_elm
from surefoot.core import KalmanFilter, Mlp

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, timers or affinity")
RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 3))
Y = X @ [1.0, 2.0, -3.0] + RNG.normal(0, 0.1, 200)


class Slow:
    """An array that calls `pause` when it is read, and so holds a call in its middle."""

    def __init__(self, values, pause):
        self.values, self.pause = values, pause

    def __array__(self, dtype=None, copy=None):
        self.pause()
        return self.values


def test_predict_during_a_refit_that_adds_a_class():
    labels = np.where(Y > 0, "c", "b")
    model = surefoot.ELMClassifier(8, adapt=False, random_state=0).fit(X, labels)
    inside, go_on = threading.Event(), threading.Event()
    weights = Slow(np.ones(200), lambda: (inside.set(), go_on.wait()))
    with ThreadPoolExecutor(2) as pool:
        refit = pool.submit(model.fit, X, np.where(Y < -4, "a", labels), weights)
        inside.wait(60)
        asked = pool.submit(model.predict, X)
        wait([asked], 0.3)
        go_on.set()
    assert_array_equal(asked.result(), refit.result().predict(X))


@pytest.mark.parametrize(
    ("make", "y"),
    [
        (lambda: surefoot.KalmanMLPRegressor((), random_state=0), Y),
        (lambda: surefoot.ELMRegressor(8, adapt=False, merge_repeats=False, random_state=0), Y),
        (lambda: surefoot.ELMClassifier(8, merge_repeats=False, random_state=0), Y > 0),
    ],
)
def test_two_first_chunks_are_both_learned(make, y):
    both = threading.Barrier(2, timeout=0.3)

    def meet():
        with contextlib.suppress(threading.BrokenBarrierError):
            both.wait()

    shared, alone = make(), make().partial_fit(X, y).partial_fit(X, y)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(shared.partial_fit, [Slow(X, meet)] * 2, [y] * 2))
    assert shared._core._to_bytes() == alone._core._to_bytes()


#: Sets `model`, and `learn`, which takes far longer than any test waits.
LEARNING = {
    "filter": """
network = surefoot.core.Mlp([3, 300, 1])
model = surefoot.core.KalmanFilter(network, network.initial_weights(0), p0=1, q0=0, r0=1)
learn = lambda: model.run(X, y)""",
    "regressor": "model = surefoot.KalmanMLPRegressor((300,)); learn = lambda: model.fit(X, y)",
    "forecaster": "model = surefoot.Forecaster(100); learn = lambda: model.run(y)",
    "soft_sensor": "model = surefoot.SoftSensor(); learn = lambda: model.run(np.tile(X, 8), y, 1)",
    "elm": "model = surefoot.ELMRegressor(4000, n_jobs=2); learn = lambda: model.fit(X, y)",
    "fleet": """
import pandas as pd
model = surefoot.Fleet(lags=100)
learn = lambda: model.run(pd.DataFrame({"ds": range(len(y)), "y": y}))""",
}
SCRIPT = """
import os, pickle, signal, threading, time, numpy as np, surefoot, surefoot.core
X = np.random.default_rng(0).normal(size=(500_000, 3)); y = X[:, 0].copy()
{learning}
thread = threading.Thread(target=learn, daemon=True)
start = time.process_time()
thread.start()
while time.process_time() < start + 0.5:
    assert thread.is_alive()
    time.sleep(0.02)

if (child := os.fork()) == 0:
    signal.alarm(60)
    try:
        pickle.dumps(model)
    except RuntimeError as error:
        print(error, flush=True)
    surefoot.Forecaster().run(y[:200])
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0

class Lingering:  # The thread gets the time to ask for the GIL of an interpreter that is ending.
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
import sys; sys.lingering = Lingering()
"""


@linux_only
@pytest.mark.parametrize("learning", LEARNING.values(), ids=LEARNING)
def test_a_fork_and_then_the_exit_while_a_daemon_thread_learns(learning):
    command = [sys.executable, "-c", SCRIPT.format(learning=learning)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    assert "forked in the middle of a call" in done.stdout


def interrupt(call, *arguments):
    """Ctrl-C after 50 ms of the process's own time, however busy the machine."""
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            call(*arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


WIDE = RNG.normal(size=(200, 500))


@linux_only
@pytest.mark.parametrize("rank", [None, 10])
def test_ctrl_c_within_a_row_of_500_outputs_takes_that_row_back(rank):
    network = Mlp([3, 500])
    model = KalmanFilter(network, network.initial_weights(0), p0=1, q0=1, r0=1, dof=4, rank=rank)
    before = pickle.dumps(model)
    interrupt(model.run, X, WIDE)
    assert pickle.dumps(model) == before


@linux_only
def test_the_regressor_takes_it_back_too():
    model = surefoot.KalmanMLPRegressor((), random_state=0)
    interrupt(model.partial_fit, X, WIDE)
    assert not hasattr(model, "n_features_in_")
    before = pickle.dumps(model.partial_fit(X[:1], WIDE[:1]))
    interrupt(model.run, X[1:], WIDE[1:])
    assert pickle.dumps(model) == before


@linux_only
def test_all_cores_are_those_that_the_process_may_use():
    cores, counts = os.sched_getaffinity(0), []
    inputs = RNG.normal(size=(30_000, 3))
    try:
        os.sched_setaffinity(0, [min(cores)])
        core_elm(400, adapt=False, n_jobs=-1).fit(
            inputs, inputs[:, 0], progress=lambda *_: counts.append(psutil.Process().num_threads())
        )
    finally:
        os.sched_setaffinity(0, cores)
    assert max(counts) == counts[0]

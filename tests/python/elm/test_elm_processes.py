"""Signals, threads, forks, memory limits and damaged files."""

import os
import signal
import struct
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from joblib import Parallel, delayed
from numpy.testing import assert_allclose, assert_array_equal

import surefoot
from cores import core_elm
from reference import elm as reference
from reference.elm_tables import table
from surefoot import ELMRegressor

X, y = table(300)
linux = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, signals or resource limits")


def model(neurons=20, **arguments):
    return ELMRegressor(neurons, adapt=False, random_state=0, **arguments)


def run(script):
    start = "import numpy as np, os, resource, signal, surefoot\n"
    start += "from surefoot import ELMRegressor\n"  # Before any limit or measure of memory.
    start += "X = np.random.default_rng(0).normal(size=(5000, 3)); y = X[:, 0]\n"
    done = subprocess.run(
        [sys.executable, "-c", start + script], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@linux
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("call", ["fit", "partial_fit", "predict_interval"])
def test_ctrl_c(call, jobs):
    fit = model(512, n_jobs=jobs).fit(X, y)
    before = fit.predict_interval(X)
    long_X, long_y = np.broadcast_to(X[:1], (5_000_000, 3)), np.broadcast_to(y[:1], 5_000_000)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        getattr(fit, call)(*([long_X] if call == "predict_interval" else [long_X, long_y]))
    assert_array_equal(fit.predict_interval(X), before)


def test_progress_rises_to_the_total_and_can_stop_a_fit():
    core, seen = core_elm(20, n_jobs=2), []
    core.fit(*table(50_000), progress=lambda done, total: seen.append(done / total))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)
    before = core.predict(X)
    with pytest.raises(ZeroDivisionError):
        core.fit(X, y, progress=lambda done, total: 1 / (total - done))
    assert_array_equal(core.predict(X), before)


def test_threads_that_share_a_model_take_turns():
    X, y = table(14_000)
    fit = model(ridge=1.0).fit(X[:10_000], y[:10_000])

    def learn(start):
        fit.partial_fit(X[start : start + 100], y[start : start + 100])
        return fit.predict_interval(X[:200])

    with ThreadPoolExecutor(4) as pool:
        assert np.isfinite(list(pool.map(learn, range(10_000, 14_000, 100)))).all()
    H = fit._core.hidden(X)
    assert_allclose(fit.predict(X), reference.Ridge(H, y, 1.0).predict(H), atol=1e-8)


@linux
def test_no_thread_outlives_a_call_and_a_fork_works():
    script = """
threads = len(os.listdir("/proc/self/task"))
fit = surefoot.ELMRegressor(20, n_jobs=2).fit(X, y)
assert len(os.listdir("/proc/self/task")) <= threads + 1  # The kernel may list one that just ended.
if (child := os.fork()) == 0:
    os._exit(0 if fit.fit(X, y).score(X, y) > 0.99 else 1)
print(os.waitpid(child, 0)[1])
"""
    assert run(script) == "0\n"


def test_by_default_a_fit_starts_no_thread():
    counts, core = [], core_elm(200)
    core.fit(*table(30_000), progress=lambda *_: counts.append(psutil.Process().num_threads()))
    assert max(counts) == counts[0]


@linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_more_joblib_workers_than_cores():
    expected = model(n_jobs=2).fit(X, y).predict(X)
    jobs = (delayed(model(n_jobs=2).fit)(X, y) for _ in range(8))
    for fit in Parallel(8, backend="multiprocessing", timeout=60)(jobs):
        assert_array_equal(fit.predict(X), expected)


@linux
def test_size_limits_and_a_full_disk(tmp_path):
    script = f"""
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (200 << 20),) * 2)
wide = np.broadcast_to(1.0, (5000, 200_000))
for arguments, inputs, targets in [
    (dict(n_neurons=200_000), X, y),
    (dict(), wide, y),
    (dict(), X, wide),
    (dict(interval="jackknife"), X, wide[:, :900]),
    (dict(n_neurons=8192), X, y),
]:
    try:
        surefoot.ELMRegressor(**arguments).fit(inputs, targets)
    except (ValueError, MemoryError) as error:
        print(type(error).__name__, error)

fit = surefoot.ELMRegressor(20, adapt=False).fit(X, y)
fit.save({str(tmp_path / "model")!r})
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    fit.fit(X, -y).save({str(tmp_path / "model")!r})
except OSError:
    print("OSError")
"""
    neurons, inputs, outputs, jackknife, within_limits, disk = run(script).splitlines()
    assert "n_neurons must be from 1 to 8192" in neurons
    assert "rank" in neurons
    assert "columns of X must be from 1 to 131072" in inputs
    assert "columns of y must be from 1 to 1000" in outputs
    assert "interval='jackknife' would hold" in jackknife
    assert within_limits.startswith("MemoryError")
    assert disk == "OSError"
    assert surefoot.load(tmp_path / "model").predict([[1, 0, 0]]) > 0
    assert os.listdir(tmp_path) == ["model"]


def resealed(data):
    return data[:-4] + struct.pack("<I", zlib.crc32(data[:-4]))


def with_huge_size(data):
    at = data.index(b"priority\0d") + 10
    return resealed(data[:at] + struct.pack("<q", 1 << 40) + data[at + 8 :])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-100], "cut short"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged"),
        (with_huge_size, "oversized"),
        (lambda data: resealed(data[:8] + b"\x63" + data[9:]), "newer"),
    ],
)
def test_a_damaged_file_says_what_is_wrong(tmp_path, damage, message):
    path = tmp_path / "model"
    model().fit(X, y).save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        surefoot.load(path)

"""Saving, threads, processes and Ctrl-C."""

import copy
import multiprocessing
import os
import pickle
import signal
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed

import surefoot

from .streams import eventful, model, plant, series, table

OPTIONS = {"season": 12, "horizon": 4, "max_burst": 3}


def test_a_model_that_is_saved_after_every_row_goes_on_bit_for_bit():
    y, u = eventful()
    straight, resumed, steps = model(**OPTIONS), model(**OPTIONS), []
    for sample in zip(y, u, strict=True):
        resumed = pickle.loads(pickle.dumps(resumed))
        steps.append(table(resumed.update(*sample)))
    np.testing.assert_array_equal(np.vstack(steps), table(straight.run(y, u)))
    np.testing.assert_array_equal(
        resumed.forecast(4, u[1:5]).upper, straight.forecast(4, u[1:5]).upper
    )


def test_a_file_keeps_the_arguments_and_the_column_names(tmp_path):
    y, u = eventful()
    frame = pd.DataFrame({"valve": u})
    original = model(missing_values=-200, **OPTIONS)
    original.run(y[:500], frame[:500])
    original.save(tmp_path / "model")
    loaded = surefoot.load(tmp_path / "model")
    assert repr(loaded) == repr(original)
    with pytest.raises(ValueError, match="valve"):
        loaded.run(y[500:], frame[500:].rename(columns={"valve": "pump"}))
    np.testing.assert_array_equal(*(table(m.run(y[500:], frame[500:])) for m in (loaded, original)))


def test_a_file_from_cpp_has_no_metadata_and_loads(tmp_path):
    original = model(random_state=5, missing_values=[1, 2], hidden_layer_sizes=(3,), **OPTIONS)
    original._core.save(tmp_path / "model")
    assert repr(surefoot.load(tmp_path / "model")) == repr(original)


def test_a_deep_copy_is_independent():
    original = model()
    original.run(series())
    twin = copy.deepcopy(original)
    assert original.update(10.0).prediction == twin.update(11.0).prediction
    assert original.forecast().mean != twin.forecast().mean


def test_the_state_does_not_grow_with_the_stream():
    y, u = eventful()
    forecaster, sizes = model(hidden_layer_sizes=(2,), **OPTIONS), []
    for _ in range(40):
        forecaster.run(y, u)
        sizes.append(len(pickle.dumps(forecaster)))
    assert max(sizes[20:]) <= 1.1 * max(sizes[:20])


def with_field(data, name, value):
    """The file with another whole number in a field, and a checksum to match."""
    at = data.index(name.encode() + b"\0q") + len(name) + 10
    body = data[:at] + struct.pack("<q", value) + data[at + 8 : -4]
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-100], "cut short"),
        (lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], "damaged"),
        (lambda data: data[:8] + struct.pack("<I", 99) + data[12:], "newer"),
        (lambda data: with_field(data, "horizon", 1000), "damaged"),
        (lambda data: with_field(data, "season", 100_000), "oversized"),
        (lambda data: with_field(data, "lags", 2**40), "damaged"),
        (lambda data: with_field(data, "exog_columns", 100), "oversized"),
        (lambda data: with_field(data, "time", -1), "damaged"),
    ],
)
def test_a_bad_file_says_what_is_wrong(tmp_path, damage, message):
    forecaster, path = model(**OPTIONS), tmp_path / "model"
    forecaster.run(*plant(100))
    forecaster.save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        surefoot.load(path)


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_old_file(tmp_path):
    import resource

    forecaster, path = model(), tmp_path / "model"
    forecaster.save(path)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    forecaster.run(series())
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            forecaster.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before


def test_threads_that_share_a_model_take_turns():
    y, shared, alone = series(), model(), model()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (shared.run(y), shared.forecast()), range(8)))
    alone.run(np.tile(y, 8))
    assert shared.forecast().upper == alone.forecast().upper


@pytest.mark.parametrize("prefer", ["threads", "processes"])
def test_more_workers_than_cores(prefer):
    y = series()
    results = Parallel(
        8, backend={"threads": "threading"}.get(prefer, "multiprocessing"), timeout=60
    )(delayed(model().run)(y) for _ in range(8))
    for trace in results:
        np.testing.assert_array_equal(table(trace), table(model().run(y)))


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="needs fork and /proc")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_starts_no_threads_and_works_after_a_fork():
    threads, forecaster = len(os.listdir("/proc/self/task")), model()
    forecaster.run(series())
    assert len(os.listdir("/proc/self/task")) <= threads
    child = multiprocessing.get_context("fork").Process(target=forecaster.run, args=(series(),))
    child.start()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("call", ["run", "simulate"])
def test_ctrl_c_stops_a_long_call_and_leaves_a_usable_model(call):
    y = series()
    forecaster = model(hidden_layer_sizes=(60,))
    forecaster.run(y)
    work = {"run": np.tile(y, 600), "simulate": 20_000_000}[call]
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        getattr(forecaster, call)(work)
    assert np.abs(forecaster.run(y).prediction - y)[100:].mean() < 0.07

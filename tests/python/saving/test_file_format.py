"""The saved format, read as docs/saving.md describes it, and what happens when saving fails."""

import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import surefoot
from saved.make_files import HERE
from surefoot.core import KalmanFilter, Mlp

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs resource limits or links")


@pytest.fixture
def model():
    network = Mlp([2, 2, 1], "sigmoid", skip=True)
    model = KalmanFilter(network, network.initial_weights(0), p0=0.1, q0=0, r0=0.01)
    model.run(np.random.default_rng(0).normal(size=(20, 2)), np.arange(20) / 20)
    return model


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "modèle.surefoot")
    return tmp_path / "modèle.surefoot"


def fields(data):
    """A dict of each scope, and a list of each list."""
    at, found = 0, []
    while at < len(data):
        end = data.index(0, at)
        code, count = struct.unpack_from("<cq", data, end + 1)
        layout = f"<{count}{code.decode().replace('{', 's')}"
        value = struct.unpack_from(layout, data, end + 10)
        found.append((data[at:end].decode(), fields(value[0]) if code == b"{" else value))
        at = end + 10 + struct.calcsize(layout)
    return dict(found) if all(name for name, _ in found) else [item for _, item in found]


def resealed(data):
    data = data[:12] + struct.pack("<Q", len(data)) + data[20:-4]
    return data + struct.pack("<I", zlib.crc32(data))


def test_layout_is_as_documented(model, path):
    data = path.read_bytes()
    assert struct.unpack_from("<8sIQ", data) == (b"SUREFOOT", 3, len(data))
    assert resealed(data) == data
    found = fields(data[20:-4])
    assert found["kind"] == (b"kalman_filter",)
    assert found["options"]["r0"] == (0.01,)
    assert_array_equal(found["weights"], model.weights)
    below = np.tril_indices(11, -1)
    gain = found["pending"][0]["gain"]
    triangle = found["triangle"] - np.outer(gain, gain)[below]
    assert_array_equal(triangle, model.covariance[below])


@pytest.fixture(params=["format-1", "current"])
def any_format(request, path):
    if request.param == "format-1":
        path.write_bytes((HERE / "format-1" / "filter_dense.surefoot").read_bytes())
    return path


def replaced(data, old, new):
    assert old in data
    return resealed(data.replace(old, new))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: b"", "cut short"),
        (lambda d: d[:10], "cut short"),
        (lambda d: d[:-1], "cut short"),
        (lambda d: d + b"\0", "oversized"),
        (lambda d: b"x,y\n1,2\n" * 9, "not a saved surefoot model"),
        (lambda d: resealed(d[:8] + struct.pack("<I", 99) + d[12:]), "format 99, newer.*upgrade"),
        (lambda d: replaced(d, b"kalman_filter", b"kalman_future"), "newer.*upgrade"),
        (lambda d: d[:12] + struct.pack("<Q", 2**60) + d[20:], "oversized"),
        (lambda d: replaced(d, b"sizes\0q\3\0\0\0\0\0", b"sizes\0q\3\0\0\0\0\1"), "oversized"),
        (
            lambda d: replaced(d, struct.pack("<3q", 2, 2, 1), struct.pack("<3q", 2, 4000, 1)),
            "oversized",
        ),
        (lambda d: replaced(d, b"sigmoid", b"unheard"), "damaged.*activation"),
    ],
)
def test_a_bad_file_says_what_is_wrong(any_format, damage, message):
    path = any_format
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=message):
        surefoot.load(path)


def test_an_unknown_field_means_a_newer_release(path):
    data = path.read_bytes()
    path.write_bytes(resealed(data[:-4] + b"novel\0d" + struct.pack("<qd", 1, 0.5) + data[-4:]))
    with pytest.raises(ValueError, match="'novel', which is newer.*upgrade"):
        surefoot.load(path)


# A Forecaster has more to save than it had then.
SAME_STATE = [p for p in sorted(HERE.glob("format-1/*.surefoot")) if "forecaster" not in p.stem]


@pytest.mark.parametrize("old", SAME_STATE, ids=lambda p: p.stem)
def test_a_file_is_at_most_a_tenth_larger_than_in_format_1(old, tmp_path):
    surefoot.load(old).save(tmp_path / "new")
    assert (tmp_path / "new").stat().st_size <= 1.1 * old.stat().st_size + 900  # for new fields


def test_every_flipped_bit_is_noticed(any_format):
    path = any_format
    data = path.read_bytes()
    for at in range(len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :])
        with pytest.raises(ValueError, match="damaged" if at >= 20 else "saved"):
            surefoot.load(path)


def test_file_errors_are_pythons_own(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        surefoot.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        model.save(tmp_path / "absent" / "model")
    with pytest.raises(IsADirectoryError):
        model.save(tmp_path)


@posix_only
@pytest.mark.parametrize("handler", ["SIG_IGN", "SIG_DFL"], ids=["disk full", "process killed"])
def test_a_failed_save_leaves_the_old_file(path, handler):
    before = path.read_bytes()
    script = f"""
import resource, signal, sys, surefoot
model = surefoot.load(sys.argv[1])
model.update([1, 1], 1)
signal.signal(signal.SIGXFSZ, signal.{handler})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
model.save(sys.argv[1])
"""
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert path.read_bytes() == before
    if handler == "SIG_IGN":
        assert "OSError" in done.stderr
        assert list(path.parent.iterdir()) == [path]
    else:
        assert done.returncode < 0


@posix_only
def test_saving_keeps_links_and_permissions(model, path):
    path.chmod(0o600)
    link = path.with_name("latest")
    link.symlink_to(path)
    model.update([1, 1], 1)
    model.save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600
    assert_array_equal(surefoot.load(path).weights, model.weights)


@pytest.mark.parametrize("seed", [np.random.RandomState(1), np.random.default_rng(1), np.int8(1)])
def test_arguments_come_back(seed, tmp_path):
    model = surefoot.KalmanMLPRegressor([3, 2], dof=np.inf, dtype=np.float32, random_state=seed)
    model.partial_fit([[1.0]], [[1.0]]).save(tmp_path / "model")
    loaded = surefoot.load(tmp_path / "model")
    assert (loaded.hidden_layer_sizes, loaded.dof, loaded.dtype) == ([3, 2], np.inf, "float32")
    assert loaded.predict([[1.0]]).shape == (1, 1)
    X, y = np.eye(5), np.arange(5)
    assert_array_equal(loaded.fit(X, y).predict(X), model.fit(X, y).predict(X))


@pytest.mark.parametrize(
    ("old", "new"),
    [(b'["pos", 624]', b'["pos", 999]'), (b'["<u4", [', b'["U99999",[')],
    ids=["position", "item size"],
)
def test_made_up_metadata_is_refused(old, new, tmp_path):
    model = surefoot.KalmanMLPRegressor((1,)).partial_fit([[1.0]], [1.0])
    text = model.set_params(random_state=np.random.RandomState(0))._describe().encode()
    assert old in text
    model._core._save(tmp_path / "model", text.replace(old, new).decode())
    with pytest.raises(ValueError, match="damaged"):
        surefoot.load(tmp_path / "model")

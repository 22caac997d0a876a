"""A fleet's file, its copies, progress and Ctrl-C."""

import _thread
import copy
import itertools
import os
import pickle
import pickletools
import time
import zipfile

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import surefoot
from surefoot._fleet import state
from surefoot._forecasting import stamped

from .long_tables import fleet_of, hours, table

PAST, NIGHT = table(hours(10), "ab"), table(hours(1, "2024-01-11"), "ab")


@pytest.fixture
def path(tmp_path):
    fleet_of(PAST).save(tmp_path / "fleet")
    return tmp_path / "fleet"


def test_arguments_survive_saving_before_any_rows(tmp_path):
    arguments = {"season": (4, 12), "freq": "2h", "duplicates": "sum", "n_jobs": 2, "verbose": True}
    fleet_of(missing_values=[-1, np.float32(-2)], **arguments).save(tmp_path / "fleet")
    fleet = surefoot.load(tmp_path / "fleet")
    assert {name: getattr(fleet, name) for name in arguments} == arguments
    fleet.run(PAST)
    assert fleet["a"].missing_values == (-1, -2)


def test_copies_learn_on_their_own():
    fleet = fleet_of(PAST)
    before = fleet.forecast()
    copy.copy(fleet).run(NIGHT)
    fleet["a"].update(5.0)
    assert_frame_equal(fleet.forecast(), before)
    texts = [text for _, text, _ in pickletools.genops(pickle.dumps(fleet)) if type(text) is str]
    assert texts == ["surefoot", "Fleet"]


def test_a_member_is_an_ordinary_model(path):
    with zipfile.ZipFile(path) as archive:
        model = surefoot.load(archive.extract("1.surefoot", path.parent))
    assert list(model.forecast().median) == list(fleet_of(PAST).forecast()["median"][6:])


def test_damage_is_refused_or_harmless(path):
    whole, expected = path.read_bytes(), fleet_of(PAST).forecast()
    places = [*range(60), *range(60, len(whole), 9973), *range(len(whole) - 300, len(whole))]
    refused = 0
    for place in places:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        try:
            fleet = surefoot.load(path)
        except ValueError:
            refused += 1
        else:
            assert_frame_equal(fleet.forecast(), expected)
    assert refused > len(places) / 3
    path.write_bytes(whole[:-1])
    with pytest.raises(ValueError, match="cut short"):
        surefoot.load(path)


def test_other_archives_are_refused(path):
    with zipfile.ZipFile(path) as archive:
        head = archive.read("fleet.json")
    for content, method, message in [
        (head.replace(b'["version", 2]', b'["version", 3]'), zipfile.ZIP_STORED, "upgrade"),
        (head, zipfile.ZIP_DEFLATED, "compressed"),
        (b"[]", zipfile.ZIP_STORED, "not a saved Fleet"),
    ]:
        with zipfile.ZipFile(path, "w", method) as archive:
            archive.writestr("fleet.json", content)
        with pytest.raises(ValueError, match=message):
            surefoot.load(path)


def test_a_failed_save_leaves_the_old_file_and_no_draft(path, monkeypatch):
    def fail(descriptor):
        raise OSError("the disk is full")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="full"):
        fleet_of(PAST, NIGHT).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="modes and links")
def test_saving_keeps_the_mode_and_writes_through_a_link(path):
    path.chmod(0o600)
    (link := path.with_name("link")).symlink_to(path)
    fleet_of(PAST[:240]).save(link)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, len(surefoot.load(path))) == (0o600, 1)


def test_verbose_shows_progress(capsys):
    fleet_of(PAST, verbose=True).backtest(PAST, windows=2, step=1)
    run, backtest, _ = capsys.readouterr().err.split("\n")
    assert "run [" in run
    assert "100%" in run
    assert "100%" in backtest


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_after_ctrl_c_the_same_frame_goes_on(n_jobs, monkeypatch):
    frame, fleet, calls = table(hours(10), "abcdefgh"), fleet_of(n_jobs=n_jobs), itertools.count()
    run = stamped.learn

    def interrupted(*arguments):
        if (call := next(calls)) == 5:
            _thread.interrupt_main()
        time.sleep(0.1 * (call >= 5))
        return run(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(state, "_PIECE_ROWS", 50)
        patch.setattr(stamped, "learn", interrupted)
        with pytest.raises(KeyboardInterrupt):
            fleet.run(frame)
    learned = sum(fleet[key].n_seen_ for key in fleet)
    assert 0 < learned < len(frame)
    assert len(fleet.run(frame)) == len(frame) - learned
    assert_frame_equal(fleet.forecast(), fleet_of(frame).forecast())

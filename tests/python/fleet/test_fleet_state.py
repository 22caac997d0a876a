"""A fleet's file, its copies, progress and Ctrl-C."""

import copy
import itertools
import os
import pickle
import pickletools
import sys
import zipfile

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import surefoot
from surefoot._fleet import state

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


def test_a_job_does_not_save_over_what_another_has_saved(path):
    first, second = surefoot.load(path), surefoot.load(path)
    for frame in NIGHT[:30], NIGHT:
        first.run(frame)
        first.save(path)
    second.run(NIGHT[:5])
    with pytest.raises(RuntimeError, match="another job has replaced"):
        second.save(path)
    assert_frame_equal(surefoot.load(path).forecast(), first.forecast())
    assert list(path.parent.iterdir()) == [path]
    second.save(path.with_name("other"))
    os.utime(path, (0, 0))
    first.save(path)


def test_a_fleet_that_created_a_file_does_not_save_over_another_job(tmp_path):
    creator, path = fleet_of(PAST), tmp_path / "fleet"
    creator.save(path)
    creator.save(tmp_path / "backup")
    other = surefoot.load(path)
    other.run(NIGHT)
    other.save(path)
    with pytest.raises(RuntimeError, match="another job has replaced"):
        copy.deepcopy(creator).save(path)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("sizes", None, "twice"),
        ("sizes", np.array([2**60, 1]).tobytes(), "sizes of its models"),
        ("sizes", np.array([-5, 5]).tobytes(), "sizes of its models"),
        ("ids.json", b'["a", "a"]', "out of order"),
        ("ids.json", b'["a"]', "damaged"),
        ("tracks/held_series", np.array([9]).tobytes(), "damaged"),
    ],
)
def test_made_up_members_are_refused(path, member, content, message):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {member: content or members[member]}).items():
            archive.writestr(name, data)
        if content is None:
            archive.writestr(member, members[member])
    with pytest.raises(ValueError, match=message):
        surefoot.load(path)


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
    def fail(*_):
        raise OSError("the disk is full")

    before = path.read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "writestr", fail)
    with pytest.raises(OSError, match="full"):
        fleet_of(PAST, NIGHT).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="modes and links")
def test_saving_keeps_the_mode_and_writes_through_a_link(path):
    path.chmod(0o640)
    group = 12345 if os.geteuid() == 0 else os.getgroups()[-1]
    os.chown(path, -1, group)
    (link := path.with_name("link")).symlink_to(path)
    fleet_of(PAST[:240]).save(link)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, len(surefoot.load(path))) == (0o640, 1)
    assert path.stat().st_gid == group
    for model in surefoot.Forecaster(), fleet_of():
        path.unlink()
        model.save(link)
        assert link.is_symlink()
        assert path.exists()


def test_verbose_shows_progress(capsys):
    fleet = fleet_of(PAST, verbose=True)
    fleet.forecast()
    fleet.backtest(PAST, windows=2, step=1)
    lines = [line.split("\r")[-1].split() for line in capsys.readouterr().err.split("\n")[:-1]]
    assert [(line[0], line[1][:4]) for line in lines] == [
        (f"{name}:", "100%") for name in ("run", "forecast", "backtest")
    ]


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("pieces", [1, 3, 9])
@pytest.mark.parametrize("arguments", [{}, {"duplicates": "mean", "freq": "2h"}])
def test_after_ctrl_c_the_same_frame_goes_on(n_jobs, pieces, arguments, monkeypatch):
    frame, calls, batch = table(hours(10), "abcdefgh"), itertools.count(), state.SeriesBatch
    first = frame[(frame["unique_id"] > "e") & (frame["ds"] < "2024-01-03 05:00")]
    fleet, whole = (fleet_of(first, n_jobs=n_jobs, **arguments) for _ in "ab")

    def interrupted(*arguments):
        if next(calls) == pieces:
            raise KeyboardInterrupt
        return batch(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(state, "_SERIES_ROWS", 30)
        patch.setattr(state, "_PIECE_SERIES", 1)
        patch.setattr(state, "SeriesBatch", interrupted)
        with pytest.raises(KeyboardInterrupt):
            fleet.run(frame)
    assert fleet.forecast()["median"].notna().all()
    assert 0 < len(fleet.run(frame)) < len(whole.run(frame))
    assert pickle.dumps(fleet) == pickle.dumps(whole)


def test_no_python_runs_for_each_series(tmp_path):
    def calls_in_a_night(count):
        frame, calls = table(hours(1), range(count)), itertools.count()
        fleet_of(frame[frame["ds"].dt.hour < 20]).save(tmp_path / "fleet")
        sys.setprofile(lambda frame, event, argument: event == "call" and next(calls))
        try:
            fleet = surefoot.load(tmp_path / "fleet")
            fleet.run(frame[frame["ds"].dt.hour > 17])
            fleet.forecast()
            fleet.save(tmp_path / "fleet")
        finally:
            sys.setprofile(None)
        return next(calls)

    calls_in_a_night(2)
    assert calls_in_a_night(2000) - calls_in_a_night(1000) < 2000

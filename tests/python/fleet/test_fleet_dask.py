"""A fleet in shards gives what one Fleet gives."""

import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.callbacks import Callback
from distributed import Client
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import surefoot.dask
from saved import make_shards
from surefoot._fleet import partitions

from .long_tables import ZONE, fleet_of, hours, numbers, table

STAMPS = hours(10, "2024-03-30", ZONE)
FRAME = table(STAMPS, "abcdefg").assign(price=lambda frame: np.cos(frame.index))
PAST, NIGHT = FRAME[FRAME["ds"] < STAMPS[190]], FRAME[FRAME["ds"].isin(STAMPS[180:220])][:200]


def night(frame, folder, exog=None, n_shards=5, **arguments):
    parts = dd.from_pandas(frame.sample(frac=1, random_state=0), npartitions=3, sort=False)
    fleet = fleet_of(**arguments)
    return surefoot.dask.forecast(fleet, parts, folder, exog=exog, n_shards=n_shards).compute()


def assert_same(found, expected):
    assert (
        found[["unique_id", "ds"]].to_numpy().tolist() == expected.iloc[:, :2].to_numpy().tolist()
    )
    assert_array_equal(numbers(found), numbers(expected))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("n_shards", [1, 16])
def test_nights_with_silent_series_and_empty_shards(n_shards, tmp_path):
    assert_same(night(PAST, tmp_path, None, n_shards), fleet_of(PAST).forecast())
    expected = fleet_of(PAST, NIGHT).forecast()
    assert_same(night(NIGHT, tmp_path, None, n_shards), expected)
    before = contents(tmp_path)
    for again in (NIGHT, NIGHT[:0]):
        assert_same(night(again, tmp_path, None, n_shards), expected)
        assert contents(tmp_path) == before
    assert sum(len(surefoot.load(path)) for path in tmp_path.iterdir()) == 7


@pytest.mark.parametrize("ids", [int, "category"])
def test_other_ids_and_a_shard_of_one_row(ids, tmp_path):
    frame = PAST[:-189].assign(unique_id=lambda rows: rows["unique_id"].map(ord).astype(ids))
    with warnings.catch_warnings(action="ignore"):
        assert_same(night(frame, tmp_path, None, 16), fleet_of(frame).forecast())


@pytest.mark.parametrize("exog", [FRAME, FRAME[:240].drop(columns="unique_id")])
def test_inputs(exog, tmp_path):
    found = night(PAST, tmp_path, exog, exog_cols=["price"])
    assert_same(found, fleet_of(PAST, exog_cols=["price"]).forecast(exog))


def test_the_last_duplicate_is_the_last_in_the_frame(tmp_path):
    frame = pd.concat([PAST.assign(y=0.0), PAST], ignore_index=True)
    fleet, parts = fleet_of(duplicates="last"), dd.from_pandas(frame, npartitions=4)
    found = surefoot.dask.forecast(fleet, parts, tmp_path, n_shards=3).compute()
    assert_same(found, fleet_of(PAST).forecast())


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        (NIGHT, {"n_shards": 6}, "n_shards is 6, but .* has 5"),
        (NIGHT, {"horizon": 7}, "horizon is 7, but .* has 6"),
        (NIGHT, {"dof": 9}, "dof is 9.0, but"),
        (NIGHT.drop(columns="y"), {}, "lacks the column 'y'"),
        (NIGHT.drop(columns="unique_id"), {}, "lacks the column 'unique_id'"),
        (pd.concat([NIGHT, NIGHT[-1:].assign(y=0.0)]), {}, "series 'e' has two values"),
    ],
)
def test_an_error_changes_no_shard(frame, arguments, message, tmp_path):
    night(PAST, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=message):
        night(frame, tmp_path, **arguments)
    assert contents(tmp_path) == before


def test_a_worker_that_dies_midway_changes_nothing(tmp_path):
    def die_after_the_first_save(flag):
        from surefoot._fleet import files

        write = files.write

        def write_and_die(*arguments):
            write(*arguments)
            flag.touch()
            os._exit(1)

        files.write = write_and_die

    folder = tmp_path / "shards"
    # One worker, which is started again: a second would spend a timeout on calling the dead one.
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None, timeout=120) as client:
        night(PAST, folder)
        client.run(die_after_the_first_save, tmp_path / "died")
        found = night(NIGHT, folder)
    assert (tmp_path / "died").exists()
    assert_same(found, fleet_of(PAST, NIGHT).forecast())
    assert_same(night(NIGHT[:0], folder), found)


def offers(frame):
    return frame.assign(
        offer=np.where(frame.index % 7, "0", np.where(frame["unique_id"] == "a", "tv", "0"))
    )


KINDS = {
    "plain": (lambda frame: frame, {}),
    "categories": (lambda frame: frame.astype({"unique_id": "category"}), {}),
    "two ids": (
        lambda frame: frame.assign(site=frame["unique_id"].map(ord) % 2),
        {"id_col": ["site", "unique_id"]},
    ),
    "dates and objects": (
        lambda frame: frame.assign(
            ds=frame["ds"].dt.date, unique_id=frame["unique_id"].map(ord).astype(object)
        ),
        {"duplicates": "mean"},
    ),
    "text with offsets": (lambda frame: frame.assign(ds=frame["ds"].map(str)), {}),
    "events": (
        lambda frame: frame.iloc[::5].iloc[:-9],
        {"duplicates": "sum", "freq": "6h", "absent": "zero"},
    ),
    "levels that one shard shows": (offers, {"exog_cols": ["offer"]}),
}


def test_two_workers_give_the_frames_of_one_fleet(tmp_path):
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, timeout=120):
        for name, (held, arguments) in KINDS.items():
            fleet, exog = fleet_of(**arguments), held(FRAME) if "exog_cols" in arguments else None
            for frame, start in (held(PAST), None), (held(NIGHT), STAMPS[226]):
                asked = {"exog": exog, "start": start, "quantiles": [0.1]}
                asked["start"] = None if name == "dates and objects" else start
                found = surefoot.dask.forecast(
                    fleet_of(**arguments), frame, tmp_path / name, n_shards=3, **asked
                )
                fleet.run(frame)
                assert_frame_equal(found.compute(), fleet.forecast(**asked), obj=name)


def test_a_sample_of_a_long_first_night_finds_the_calendar(tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "_SAMPLE_ROWS", 100)
    monkeypatch.setattr(partitions, "_LEAST_SAMPLE_SERIES", 1)
    assert_same(night(PAST[7:], tmp_path), fleet_of(PAST[7:]).forecast())


@pytest.mark.parametrize(
    "bad",
    [
        NIGHT[:1].assign(unique_id="new", ds=STAMPS[0] + pd.Timedelta("9000D")),
        NIGHT[:20].assign(unique_id=7),
        NIGHT[:20].assign(unique_id="b "),
        NIGHT[:20].assign(unique_id="new", ds=lambda rows: rows["ds"].dt.tz_convert("UTC")),
    ],
)
def test_an_empty_shard_refuses_what_one_fleet_does(bad, tmp_path):
    with pytest.raises((TypeError, ValueError)) as expected:
        fleet_of(PAST).run(bad)
    night(PAST, tmp_path, None, 16)
    with pytest.raises(expected.type) as found:
        night(bad, tmp_path, None, 16)
    assert str(found.value) == str(expected.value)


@pytest.mark.parametrize("harm", ["lost", "cut short", "stale", "swapped", "no manifest"])
def test_a_harmed_folder_names_the_file(harm, tmp_path):
    night(PAST, tmp_path, None, 2)
    before, shard = contents(tmp_path), tmp_path / "shard-1-of-2.surefoot"
    night(FRAME, tmp_path, None, 2)
    shard = tmp_path / "new-shard-of-2.surefoot" if harm == "no manifest" else shard
    spoiled = {
        "cut short": shard.read_bytes()[:999],
        "stale": before[shard.name],
        "swapped": (tmp_path / "shard-0-of-2.surefoot").read_bytes(),
    }
    shard.write_bytes(spoiled[harm]) if harm in spoiled else shard.unlink()
    with pytest.raises((OSError, ValueError), match=shard.name):
        night(FRAME, tmp_path, None, 2)


def test_a_user_may_retire_a_series_or_give_up_a_shard(tmp_path):
    night(PAST, tmp_path, None, 2)
    first, second = sorted(tmp_path.glob("shard-*"))
    shard = surefoot.load(first)
    retired, *kept = shard
    del shard[retired]
    shard.save(first)
    first.chmod(0o640)
    surefoot.Fleet().save(second)
    found = night(FRAME[FRAME["unique_id"].isin(kept)], tmp_path, None, 2)
    assert sorted({*found["unique_id"]}) == kept
    assert first.stat().st_mode & 0o777 == 0o640


def test_a_second_job_is_refused_and_a_killed_one_blocks_none(tmp_path):
    refusals = []

    def second_job(*_):
        with pytest.raises(RuntimeError, match="another job") as refused:
            night(FRAME, tmp_path)
        refusals.append(refused)

    with Callback(finish=second_job):
        surefoot.dask.forecast(fleet_of(), PAST, tmp_path, n_shards=5)
    assert refusals
    killed = "import os, sys; from surefoot._fleet.folder import Folder\n"
    subprocess.run(
        [
            sys.executable,
            "-c",
            killed + "with Folder(sys.argv[1], 5).in_use(): os._exit(0)",
            tmp_path,
        ],
        check=True,
    )
    assert list(tmp_path.glob(".drafts-*"))
    assert_same(night(NIGHT, tmp_path), fleet_of(PAST, NIGHT).forecast())
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("url", ["s3://bucket/shards", Path("gs://bucket"), "zip::file://a"])
def test_a_url_is_refused(url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="URL"):
        night(PAST, url)
    assert not contents(tmp_path)


def test_a_released_folder_goes_on(tmp_path):
    folder = shutil.copytree(make_shards.FOLDER, tmp_path / "shards")
    rows = make_shards.rows(make_shards.DAYS + 4)
    tonight = rows.groupby("unique_id").tail(4).groupby("unique_id").head(1)
    found = surefoot.dask.forecast(make_shards.fleet(), tonight, folder, n_shards=3).compute()
    expected = rows.groupby("unique_id").tail(3)
    assert found["ds"].tolist() == expected["ds"].tolist()
    assert abs(found["median"].to_numpy() - expected["y"]).mean() < 2
    (lost := next(folder.glob("shard-*"))).unlink()
    with pytest.raises(FileNotFoundError, match=lost.name):
        surefoot.dask.forecast(make_shards.fleet(), tonight, folder, n_shards=3)


SUMMED = {"freq": "D", "duplicates": "sum", "absent": "zero"}


@pytest.mark.parametrize("hours_of_b", [24 * 30 + 6, 24 * 31, 24 * 20])
def test_an_unfinished_day_is_as_in_one_fleet(hours_of_b, tmp_path):
    stamps = hours(33)
    frame = pd.concat([table(stamps[: 24 * 30 + 6], "a"), table(stamps[:hours_of_b], "d")])
    later = table(stamps[24 * 30 + 6 : 24 * 31 + 6], "a")
    for frames in ([frame], [frame, later]):
        found = night(frames[-1], tmp_path, None, 2, **SUMMED)
        assert_same(found, fleet_of(*frames, **SUMMED).forecast())


def test_a_shard_of_another_folder_is_refused(tmp_path):
    night(PAST, tmp_path / "own", None, 2)
    night(table(hours(10, "2023-01-01", ZONE), "abcdefg"), tmp_path / "other", None, 2)
    shutil.copy(tmp_path / "other" / "shard-0-of-2.surefoot", tmp_path / "own")
    with pytest.raises(ValueError, match=r"shard-0-of-2\.surefoot is of another folder"):
        night(NIGHT, tmp_path / "own", None, 2)


def test_a_series_in_the_wrong_shard_is_refused(tmp_path):
    night(PAST, tmp_path, None, 2)
    for path in tmp_path.glob("shard-*"):
        (shard := surefoot.load(path)).run(table(STAMPS[:190], "z"))
        shard.save(path)
    with pytest.raises(ValueError, match="holds series 'z', which belongs in another"):
        night(NIGHT, tmp_path, None, 2)


def test_a_folder_without_series_gives_every_column(tmp_path):
    columns = list(night(PAST, tmp_path, None, 2))
    for path in tmp_path.glob("shard-*"):
        shard = surefoot.load(path)
        for key in list(shard):
            del shard[key]
        shard.save(path)
    assert list(night(NIGHT[:0], tmp_path, None, 2)) == columns

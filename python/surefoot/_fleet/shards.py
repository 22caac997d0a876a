"""A fleet too large for one machine: a Fleet file for each shard of the ids, and a Dask task."""

import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from surefoot._fleet.fleet import Fleet
from surefoot._fleet.frames import Frame
from surefoot._fleet.state import State
from surefoot._forecasting.forecaster import Forecaster
from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Data, PathLike
from surefoot._shared.saving import load

_MAX_SHARDS = 100_000
#: The first night takes the calendar from this many series, those with the most rows.
_SAMPLE_SERIES = 100
#: Columns that travel through the shuffle: where a row goes, and where it came from.
_SHARD, _ORDER = "__shard", "__order"


def forecast(
    fleet: Fleet, frame: Data, folder: PathLike, *, exog: Data = None, n_shards: int = 64
) -> Data:
    """Run a night's rows through a fleet that lives in `folder`, and forecast every series.

    It computes at once, on Dask's own scheduler or on your `distributed.Client`. A task holds one
    shard, and the results are those of one `Fleet`. No file changes until every task has succeeded,
    and a night may be run twice.

    Parameters
    ----------
    fleet : Fleet
        A new one, which gives the arguments. They must be the same every night.
    frame : Dask or pandas DataFrame
        As for `Fleet.run`, with a column of ids. It may be partitioned in any way.
    folder : str or path
        Where the shards are kept, each as a file that `surefoot.load` opens. This process and all
        workers must see it, and only one job at a time may use it.
    exog : Dask or pandas DataFrame, optional
        As for `Fleet.forecast`.
    n_shards : int, default=64
        Fixed by the first night, and at most 100,000. More shards take less memory each.

    Returns
    -------
    Dask DataFrame
        As from `Fleet.forecast`. Its rows are held by this process.
    """
    if not isinstance(fleet, Fleet) or len(fleet):
        raise TypeError(f"fleet must be a new Fleet, which only gives the arguments, got {fleet!r}")
    if not 1 <= integer(n_shards, "n_shards") <= _MAX_SHARDS:
        raise ValueError(f"n_shards must be from 1 to {_MAX_SHARDS:,}, got {n_shards}; use 64")
    folder = Path(folder).resolve()
    frame = _as_dask(frame, "frame")
    fleet._state.read(frame._meta, "frame")  # It may lack a column.
    if fleet.id_col not in frame.columns:
        raise ValueError(f"frame lacks the column {fleet.id_col!r}; name the ids with id_col")
    frame = frame[[fleet.id_col, fleet.time_col, fleet.target_col, *fleet.exog_cols]]
    paths = [folder / f"shard-{k}-of-{n_shards}.surefoot" for k in range(n_shards)]
    blank_path = folder / f"new-shard-of-{n_shards}.surefoot"
    blank = _blank(fleet, frame, blank_path)
    if blank.absent_ == "zero":
        _follow_last_stamp(blank, frame)
    shared = dask.delayed(blank, traverse=False)  # One copy in the graph, for all tasks.
    rows = _shards(frame, fleet.id_col, n_shards)
    inputs = [None] * n_shards
    if exog is not None:
        inputs = _shards(_as_dask(exog, "exog"), fleet.id_col, n_shards)

    folder.mkdir(parents=True, exist_ok=True)
    with _drafts_in(folder) as drafts:
        nights = [
            dask.delayed(_night)(shared, *each, drafts)
            for each in zip(paths, rows, inputs, strict=True)
        ]
        forecasts = [each for each in dask.compute(*nights) if each is not None]
        blank.save(blank_path)
        for path in paths:
            if (drafts / path.name).exists():
                (drafts / path.name).replace(path)
    whole = pd.concat(forecasts).sort_values([fleet.id_col, fleet.time_col], ignore_index=True)
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_pandas(whole, npartitions=frame.npartitions)


@contextmanager
def _drafts_in(folder: Path) -> Iterator[Path]:
    """A folder for the tasks to write in, which is gone afterwards."""
    drafts = Path(tempfile.mkdtemp(prefix=".drafts-", dir=folder))
    try:
        drafts.chmod(folder.stat().st_mode)  # Workers may run as another user.
        yield drafts
    finally:
        # When a task fails, others may still be running. They cannot write to a renamed folder.
        shutil.rmtree(drafts.rename(f"{drafts}-closed"), ignore_errors=True)


def _as_dask(frame: Data, name: str) -> Any:
    if isinstance(frame, pd.DataFrame):
        frame = dd.from_pandas(frame, npartitions=1, sort=False)
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(
            f"{name} must be a Dask or pandas DataFrame, got {type(frame).__name__}; convert it"
        )
    return frame if frame.index.name in (None, *frame.columns) else frame.reset_index()


def _blank(fleet: Fleet, frame: Any, path: Path) -> Fleet:
    """What each shard starts as: no series, but the arguments and the calendar that all share."""
    settings = fleet._state.settings
    if path.exists():
        blank: Fleet = load(path)
        given, kept = (_arguments(each) for each in (fleet, blank))
        if given["absent"] == repr("auto"):  # It stands for whatever the first night fixed.
            del given["absent"]
        for name in given:
            if given[name] != kept[name]:
                raise ValueError(
                    f"{name} is {given[name]}, but the fleet in {path.parent} has "
                    f"{kept[name]}; pass that, or use a new folder"
                )
        return blank
    for other in path.parent.glob("new-shard-of-*.surefoot"):
        raise ValueError(
            f"n_shards is {path.stem.split('-')[-1]}, but the fleet in {path.parent} has "
            f"{other.stem.split('-')[-1]}; pass that, or use a new folder"
        )
    ids = frame[fleet.id_col]
    longest = ids.value_counts(split_out=1).nlargest(_SAMPLE_SERIES).compute().index.tolist()
    layout, table, levels = fleet._state.read(frame[ids.isin(longest)].compute(), "frame")
    if not table.ids:
        raise ValueError(f"frame has no rows, and {path.parent} has no fleet; pass the history")
    blank = Fleet()
    keeper = replace(settings.new_keeper().admit(table)[0], tracks={})
    blank._state = State(settings, layout, keeper, levels=levels)
    return blank


def _follow_last_stamp(blank: Fleet, frame: Any) -> None:
    """Where absent steps are zeros, a shard's series go on as far as those of any other."""
    keeper = blank._state.keeper
    stamps = frame.dropna(subset=blank.target_col)[[blank.time_col]].drop_duplicates().compute()
    table = Frame(stamps, "frame").read(None, blank.time_col, {})[1]
    if table.ids:
        calendar = keeper.calendar_for(table)
        keeper.until = max(
            keeper.until, int(calendar.positions(table.instants[-1:], calendar.shift)[0])
        )


def _arguments(fleet: Fleet) -> dict[str, Any]:
    """With the Forecaster's defaults, which one call may spell out and another not."""
    settings = fleet._state.settings
    model = Forecaster(**settings.options)
    arguments = {name: getattr(model, name) for name in model._listed} | vars(settings)
    return {name: repr(value) for name, value in arguments.items() if name != "options"}


def _shards(frame: Any, id_col: str, n_shards: int) -> list[Any]:
    """The rows of each shard, delayed. A frame without ids goes to all."""
    if id_col not in frame.columns:
        return list(frame.repartition(npartitions=1).to_delayed()) * n_shards
    meta = frame._meta.assign(**{_SHARD: 0, _ORDER: 0})
    labelled = frame.map_partitions(_label, id_col, n_shards, meta=meta)
    return list(labelled.set_index(_SHARD, divisions=[*range(n_shards), n_shards - 1]).to_delayed())


def _label(rows: Any, id_col: str, n_shards: int, partition_info: Any = None) -> Any:
    """The hash is of the id's text, so that no type of column and no release of pandas moves it."""
    codes, ids = pd.factorize(rows[id_col], use_na_sentinel=False)
    texts = (f"{key:.0f}" if isinstance(key, float) else str(key) for key in ids)
    shards = np.array([zlib.crc32(text.encode()) % n_shards for text in texts], np.int64)
    order = (partition_info["number"] << 32) + np.arange(len(rows))
    return rows.assign(**{_SHARD: shards[codes], _ORDER: order})


def _night(blank: Fleet, path: Path, rows: Any, exog: Any, drafts: Path) -> Any:
    """It reads `path` and writes only a draft, so it may be run again at any time."""
    fleet = load(path) if path.exists() else copy(blank)
    fleet._state.keeper.until = blank._state.keeper.until
    has_changed = len(fleet.run(_in_order(rows))) or len(rows)  # Some rows only wait.
    if not len(fleet):
        return None
    ahead = fleet.forecast(None if exog is None else _in_order(exog))
    if has_changed:
        fleet.save(drafts / path.name)
    return ahead


def _in_order(rows: Any) -> Any:
    """As they were before the shuffle, for ``duplicates="last"``."""
    return rows.sort_values(_ORDER) if _ORDER in rows else rows

"""A Dask frame's rows: a survey of them, a sample of its series, and their way to the shards."""

import zlib
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from surefoot._fleet.frames import Frame, with_index_as_columns
from surefoot._fleet.settings import Settings
from surefoot._shared.arrays import Data
from surefoot._shared.marks import split_marks
from surefoot._time.stamps import Integers
from surefoot._time.table import Id

#: The first night finds the calendar on all rows, or on whole series with about so many.
_SAMPLE_ROWS = 1_000_000
_LEAST_SAMPLE_SERIES = 10
#: Columns that travel through the shuffle: where a row goes, and where it came from.
_SHARD, _ORDER = "__shard", "__order"


def as_dask(frame: Data, name: str) -> Any:
    if isinstance(frame := with_index_as_columns(frame), pd.DataFrame):
        frame = dd.from_pandas(frame.reset_index(drop=True), npartitions=1, sort=False)
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(
            f"{name} must be a Dask or pandas DataFrame, got {type(frame).__name__}; convert it"
        )
    return frame if frame.index.name in (None, *frame.columns) else frame.reset_index()


def survey(frame: Any, settings: Settings) -> Any:
    """Delayed: few rows that show every id, stamp and level, and how many rows there are."""
    parts = [dask.delayed(_survey)([(part, 0)], settings) for part in frame.to_delayed()]
    return dask.delayed(_survey)(parts, settings)


def sample(frame: Any, settings: Settings, surveyed: Any, count: int) -> Any:
    """The rows of all series, or of a share of them and of the earliest."""
    if count <= _SAMPLE_ROWS:
        return frame.compute()
    ids = list(settings.id_cols)
    hashes = _hashes(surveyed, ids)
    table = Frame(surveyed, "frame").read((), settings.time_col, {})[1]
    share = max(_SAMPLE_ROWS / count, _LEAST_SAMPLE_SERIES / len(np.unique(hashes)))
    chosen = np.r_[hashes[hashes < share * 2**32], hashes[table.order[0]]]
    return frame.map_partitions(lambda rows: rows[np.isin(_hashes(rows, ids), chosen)]).compute()


def by_shard(frame: Any, ids: list[str], n_shards: int) -> list[Any]:
    """The rows of each shard, delayed. A frame without ids goes to all."""
    if not {*ids} <= {*frame.columns}:
        return list(frame.repartition(npartitions=1).to_delayed()) * n_shards
    meta = frame._meta.assign(**{_SHARD: 0, _ORDER: 0})
    labelled = frame.map_partitions(_label, ids, n_shards, meta=meta)
    return list(labelled.set_index(_SHARD, divisions=[*range(n_shards), n_shards - 1]).to_delayed())


def shards_of(ids: list[Id], n_shards: int) -> Integers:
    keys = pd.DataFrame(ids)  # Tuples become a column for each part.
    return _hashes(keys, list(keys.columns)) % n_shards


def in_order(rows: Any) -> Any:
    """As they were before the shuffle, for ``duplicates="last"``."""
    return rows.sort_values(_ORDER) if _ORDER in rows else rows


def _survey(parts: list[tuple[Any, int]], settings: Settings) -> tuple[Any, int]:
    """Each part comes with the rows that it stands for, or with 0 if it is whole."""
    rows = pd.concat([part for part, _ in parts if len(part)] or [parts[0][0]], ignore_index=True)
    # A category must stay one, though the partitions may each have their own levels.
    rows = rows.astype(
        {name: "category" for name, kind in parts[0][0].dtypes.items() if kind == "category"}
    )
    target, marks = rows[settings.target_col], split_marks(settings.options.get("missing_values"))
    has_value = target.notna() & ~target.isin([*marks.numbers, *marks.words])
    shown = [rows[list(settings.id_cols)], rows[[settings.time_col]].assign(**{_ORDER: has_value})]
    for name in settings.exog_cols:
        shown.append(rows[name].notna() if rows[name].dtype.kind in "biuf" else rows[name])
    is_kept = ~np.logical_and.reduce([each.duplicated().to_numpy() for each in shown])
    return rows[is_kept], sum(count or len(part) for part, count in parts)


def _hashes(rows: Any, ids: list[str]) -> Integers:
    """They are of the ids' text, so that no type of column and no release of pandas moves them."""
    hashes = np.zeros(len(rows), np.int64)
    for name in ids:
        codes, labels = pd.factorize(rows[name], use_na_sentinel=False)
        texts = (f"{key:.0f}" if isinstance(key, float) else str(key) for key in labels)
        own = np.array([zlib.crc32(text.encode()) for text in texts], np.int64)
        hashes = (1_000_003 * hashes + own[codes]) % 2**32
    return hashes


def _label(rows: Any, ids: list[str], n_shards: int, partition_info: Any = None) -> Any:
    order = (partition_info["number"] << 32) + np.arange(len(rows))
    return rows.assign(**{_SHARD: _hashes(rows, ids) % n_shards, _ORDER: order})

"""A fleet too large for one machine: a Fleet file for each shard of the ids, and a Dask task.

What concerns all series is settled first, in this process, on a survey of the rows. So a shard
refuses and forecasts as one Fleet would.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd

from surefoot._bridge import open_draft
from surefoot._fleet import files, future, partitions, results
from surefoot._fleet.fleet import Fleet
from surefoot._fleet.folder import Folder, ShardSummary, summarize
from surefoot._fleet.reading import read_history
from surefoot._fleet.settings import Settings
from surefoot._fleet.state import State
from surefoot._forecasting.forecaster import Forecaster
from surefoot._forecasting.stamped import FORECAST_FIELDS
from surefoot._shared.arguments import integer
from surefoot._shared.arrays import Data, PathLike
from surefoot._time import saving
from surefoot._time.table import Id
from surefoot._time.track import EARLIEST

_MAX_SHARDS = 100_000


def forecast(
    fleet: Fleet,
    frame: Data,
    folder: PathLike,
    *,
    exog: Data = None,
    n_shards: int = 64,
    start: Any = None,
    quantiles: Sequence[float] = (),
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
        As for `Fleet.run`, with its columns of ids. It may be partitioned in any way. It is
        computed up to three times, so persist it first if that is costly.
    folder : str or path
        Where the shards are kept, each as a file that `surefoot.load` opens. This process and all
        workers must see it. A second job in it is refused, and so is a URL.
    exog : Dask or pandas DataFrame, optional
        As for `Fleet.forecast`.
    n_shards : int, default=64
        Fixed by the first night, and at most 100,000. More shards take less memory each.
    start, quantiles : optional
        As for `Fleet.forecast`.

    Returns
    -------
    Dask DataFrame
        As from `Fleet.forecast`. Its rows are held by this process.
    """
    if not isinstance(fleet, Fleet) or len(fleet):
        raise TypeError(f"fleet must be a new Fleet, which only gives the arguments, got {fleet!r}")
    if not 1 <= integer(n_shards, "n_shards") <= _MAX_SHARDS:
        raise ValueError(f"n_shards must be from 1 to {_MAX_SHARDS:,}, got {n_shards}; use 64")
    settings, place = fleet._state.settings, Folder(folder, n_shards)
    future.quantile_columns(quantiles)
    with dask.config.set({"dataframe.convert-string": False}):
        frame, ids = partitions.as_dask(frame, "frame"), list(settings.id_cols)
        if not read_history(settings, fleet._state.levels, frame._meta).layout.id_cols:
            raise ValueError(f"frame lacks the column {fleet.id_col!r}; name the ids with id_col")
        frame = frame[[*ids, settings.time_col, settings.target_col, *settings.exog_cols]]
        rows, inputs = partitions.by_shard(frame, ids, n_shards), [None] * n_shards
        if exog is not None:
            inputs = partitions.by_shard(partitions.as_dask(exog, "exog"), ids, n_shards)

        with place.in_use() as drafts:
            manifest, before = _settle(settings, place, frame)
            until: Any = EARLIEST
            if manifest.keeper.absent == "zero":
                blank = dask.delayed(manifest, traverse=False)
                ends = map(partial(dask.delayed(_last_position), blank), place.shards, rows)
                until = dask.delayed(max)([*ends])
            shared = dask.delayed((manifest, drafts, start, quantiles), traverse=False)
            nights = dask.compute(
                *(
                    dask.delayed(_night)(
                        shared, until, k, place.shards[k], before[k].nights, rows[k], inputs[k]
                    )
                    for k in range(n_shards)
                )
            )
            tables, written, unknown = zip(*nights, strict=True)
            place.commit(manifest, before, {k: draft for k, draft in enumerate(written) if draft})
        results.warn_of_unknown([key for each in unknown for key in each])
        whole = pd.concat([each for each in tables if len(each)] or tables[:1])
        whole = whole.sort_values(ids, kind="stable", ignore_index=True)
        whole = whole.astype(dict.fromkeys(manifest.layout.categories, "category"))
        return dd.from_pandas(whole, npartitions=frame.npartitions)


def _settle(settings: Settings, place: Folder, frame: Any) -> tuple[State, list[ShardSummary]]:
    """Make the checks that need all series. Returns the manifest from then on, and each shard's."""
    if state := place.read_manifest():
        _check_arguments(settings, state.settings, place.path)
    nights = (state and state.nights) or {}
    before, (survey, count) = dask.compute(
        [
            dask.delayed(summarize)(path, k, len(place.shards), nights.get(k))
            for k, path in enumerate(place.shards)
        ],
        partitions.survey(frame, settings),
    )
    for path, shard in zip(place.shards, before, strict=True):
        if state and shard.origin not in (None, state.calendar.origin):
            raise ValueError(
                f"the shard {path} is of another folder; restore the whole folder from one copy"
            )
    span = [end for shard in before for end in shard.span]
    if state is None:
        if not count:
            raise ValueError(f"frame has no rows, and {place.path} has no fleet; pass the history")
        state = replace(Fleet._blank_state(settings), nights={})
        sample = partitions.sample(frame, settings, survey, count)
        keeper = state.admit(read_history(settings, state.levels, sample))[0]
        state.keeper, span = replace(keeper, ids=[], tracks=None), keeper.span()

    layout, table, levels = read_history(state.settings, state.levels, survey)
    if table.ids:
        known = replace(state.keeper, ids=sorted(key for shard in before for key in shard.ids))
        replace(state, keeper=known).check_ids(table.ids)
        calendar = known.calendar_for(table, span and [min(span), max(span)])
        state.keeper = replace(known, calendar=calendar, type=table.type, ids=[])
        state.layout, state.levels = layout, levels
    return state, before


def _check_arguments(settings: Settings, kept: Settings, path: Path) -> None:
    given, known = _arguments(settings), _arguments(kept)
    if settings.absent == "auto":  # It stands for whatever the first night fixed.
        del given["absent"]
    if "hidden_layer_sizes" not in settings.options:  # The first release had another default.
        del given["hidden_layer_sizes"]
    for name in given:
        if given[name] != known[name]:
            raise ValueError(
                f"{name} is {given[name]}, but the fleet in {path} has {known[name]}; "
                "pass that, or use a new folder"
            )


def _arguments(settings: Settings) -> dict[str, Any]:
    """With the Forecaster's defaults, which one call may spell out and another not."""
    model: Forecaster = settings.new_model(settings.season)
    arguments = {name: getattr(model, name) for name in model._defaults()} | vars(settings)
    return {name: repr(value) for name, value in arguments.items() if name != "options"}


def _open_shard(manifest: State, path: Path, *, has_models: bool = True) -> State:
    """The manifest with the shard's series."""
    if not path.exists():
        return replace(manifest)
    with path.open("rb") as file:
        own = files.read(file, has_models=has_models).state
    keeper = replace(manifest.keeper, ids=own.keeper.ids, tracks=own.keeper.tracks)
    return replace(manifest, keeper=keeper, models=own.models)


def _last_position(manifest: State, path: Path, rows: Any) -> int:
    state = _open_shard(manifest, path, has_models=False)
    reading = read_history(state.settings, state.levels, partitions.in_order(rows))
    keeper, steps = state.admit(reading, manifest.calendar)
    return keeper.last_position(steps)


def _night(
    shared: tuple[State, Path, Any, Sequence[float]],
    until: int,
    number: int,
    path: Path,
    nights: int,
    rows: Any,
    exog: Any,
) -> tuple[Any, str | None, list[Id]]:
    """The forecast, the draft if the shard has changed, and the ids that have no value yet.

    It reads `path` and writes only a draft, so it may be run again at any time.
    """
    manifest, drafts, start, quantiles = shared
    fleet = Fleet()
    fleet._state = state = _open_shard(manifest, path)
    state.nights, keeper = {number: nights + 1}, state.keeper
    reading = read_history(state.settings, state.levels, partitions.in_order(rows))
    admitted = state.admit(reading, manifest.calendar, until)
    has_steps = len(state.learn(*admitted, fleet._workers())[0]) > 0
    state.keeper = replace(state.keeper, type=manifest.keeper.type)
    if not state.keeper.ids:
        names = ("position", *FORECAST_FIELDS, *future.quantile_columns(quantiles))
        empty = dict.fromkeys(names, np.empty(0)) | {"position": admitted[1].positions}
        return results.to_frame(state.keeper, state.layout, admitted[1].series, empty), None, []

    state.layout = replace(manifest.layout, categories=())
    ahead, unknown = fleet._forecast(
        None if exog is None else partitions.in_order(exog), start, quantiles
    )
    state.layout = manifest.layout
    # Some rows only wait.
    if (
        not has_steps
        and keeper.tracks
        and saving.of_tracks(keeper.tracks) == saving.of_tracks(state.tracks)
    ):
        return ahead, None, unknown
    with open(draft := open_draft(path, drafts), "wb") as file:
        files.write(state, fleet._running(), file)
    return ahead, draft, unknown

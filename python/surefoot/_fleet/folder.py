"""A folder of shards. Its manifest is a Fleet without series, which counts each shard's nights."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from surefoot._bridge import commit_draft
from surefoot._fleet import files
from surefoot._fleet.partitions import shards_of
from surefoot._fleet.state import State
from surefoot._shared.arrays import PathLike
from surefoot._time.table import Id, name_of

#: Such as "s3://", or what pathlib leaves of it. A drive's letter is too short.
_URL = re.compile(r"[a-z][a-z0-9+.-]+:(/|:)", re.IGNORECASE)
_DRAFTS = ".drafts-"


class ShardSummary(NamedTuple):
    ids: list[Id]
    #: See `Timekeeper.span`.
    span: list[int]
    nights: int
    signature: files.Signature
    #: That of its calendar, from which its positions count.
    origin: int | None = None


class Folder:
    def __init__(self, path: PathLike, n_shards: int) -> None:
        if _URL.match(os.fspath(path)):
            raise ValueError(
                f"folder is the URL {os.fspath(path)!r}, but shards need a file system that can "
                "replace a file atomically; pass a path that all workers have mounted"
            )
        self.path = Path(path).resolve()
        self.shards = [self.path / f"shard-{k}-of-{n_shards}.surefoot" for k in range(n_shards)]
        self._manifest = self.path / f"new-shard-of-{n_shards}.surefoot"
        self._signature: files.Signature = None

    @contextmanager
    def in_use(self) -> Iterator[Path]:
        """Keep other jobs out, and give a folder for drafts, which is gone afterwards."""
        self.path.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(files.locked(self.path, waits=False))
            except BlockingIOError:
                raise RuntimeError(
                    f"another job is using {self.path}; run this one when that has ended"
                ) from None
            for left in self.path.glob(f"{_DRAFTS}*"):  # Those of a job that was killed.
                shutil.rmtree(left, ignore_errors=True)
            drafts = Path(tempfile.mkdtemp(prefix=_DRAFTS, dir=self.path))
            # When a task fails, others may still be running. They cannot write to a renamed folder.
            stack.callback(
                lambda: shutil.rmtree(drafts.rename(f"{drafts}-closed"), ignore_errors=True)
            )
            drafts.chmod(self.path.stat().st_mode)  # Workers may run as another user.
            yield drafts

    def read_manifest(self) -> State | None:
        """None for a new folder."""
        if self._manifest.exists():
            with self._manifest.open("rb") as file:
                state, _, self._signature = files.read(file)
            state.nights = state.nights or {}  # The first release counted none.
            return state
        for other in sorted(self.path.glob("*shard-*of-*.surefoot"))[:1]:
            if (count := other.stem.split("-")[-1]) != str(len(self.shards)):
                raise ValueError(
                    f"n_shards is {len(self.shards)}, but the fleet in {self.path} has {count}; "
                    "pass that, or use a new folder"
                )
            raise ValueError(f"the manifest {self._manifest} is missing; restore it from a copy")
        return None

    def commit(
        self, manifest: State, before: list[ShardSummary], drafts: Mapping[int, str]
    ) -> None:
        """A job that is killed here leaves each shard old or new. The night can be run again."""
        expected = {self.shards[k]: before[k].signature for k in drafts}
        for path, signature in (expected | {self._manifest: self._signature}).items():
            if files.signature_of(path) != signature:
                raise RuntimeError(
                    f"another job has changed {path} meanwhile; run this night again"
                )
        if self._signature is None:
            files.save(manifest, {}, self._manifest)
        for number, draft in drafts.items():
            commit_draft(draft, self.shards[number])
        manifest.nights = {
            number: shard.nights + (number in drafts)
            for number, shard in enumerate(before)
            if number in drafts or shard.signature is not None
        }
        files.save(manifest, {}, self._manifest)


def summarize(path: Path, number: int, n_shards: int, nights: int | None) -> ShardSummary:
    """Refuse a shard that is not the one which the manifest knows, and which had so many nights."""
    if not path.exists():
        if nights is not None:
            raise FileNotFoundError(
                f"the shard {path} is missing, and its series with it; restore it from a copy. "
                "To start them afresh, save a Fleet() there"
            )
        return ShardSummary([], [], 0, None)
    with path.open("rb") as file:
        state, _, signature = files.read(file, has_models=False)
    if state.keeper.calendar is None:
        return ShardSummary([], [], nights or 0, signature)
    if (own := (state.nights or {number: 0}).get(number, -1)) < (nights or 0):
        raise ValueError(
            f"the shard {path} is "
            + ("another one" if own < 0 else f"{(nights or 0) - own} night(s) behind its folder")
            + "; restore the whole folder from one copy, and run the nights since"
        )
    ids = state.keeper.ids
    for stray in np.flatnonzero(shards_of(ids, n_shards) != number)[:1]:
        raise ValueError(
            f"the shard {path} holds {name_of(ids[stray])}, which belongs in another; open the "
            "shard, `del` that series and save it, and pass new series in the night's frame"
        )
    return ShardSummary(ids, state.keeper.span(), own, signature, state.calendar.origin)

"""A fleet's file: a ZIP archive of a head, the ids, the tracks' arrays and the packed models."""

import io
import json
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from surefoot._bridge import commit_draft, open_draft
from surefoot._fleet import version_1
from surefoot._fleet.frames import Layout
from surefoot._fleet.settings import Settings
from surefoot._fleet.state import State
from surefoot._forecasting.levels import Levels
from surefoot._shared import metadata
from surefoot._shared.arrays import PathLike
from surefoot._time import saving
from surefoot._time.table import Id

#: Its models have format 3.
_VERSION = 2
_HEAD, _TRACKS = "fleet.json", "tracks/"
_MEMBER_BYTES = 1 << 20  # Of models, about. So reading and writing take little memory.
#: What reading an archive with any content may raise.
_DAMAGE = (
    zipfile.BadZipFile,
    ArithmeticError,
    AssertionError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)

#: It differs between two files that differ; None for no file.
Signature: TypeAlias = int | None


class Saved(NamedTuple):
    state: State
    #: The arguments that change no result.
    running: dict[str, Any]
    signature: Signature


def write(state: State, running: dict[str, Any], file: IO[bytes]) -> Signature:
    head = {
        "version": _VERSION,
        "settings": asdict(state.settings),
        "layout": asdict(state.layout),
        "running": running,
        "time": saving.of_keeper(state.keeper),
        "levels": state.levels.names,
        "numbers": sorted(state.levels.numbers),
        "nights": state.nights,
    }
    sizes = np.fromiter(map(len, state.models), np.int64, len(state.models))
    members = {_HEAD: metadata.encode(head), "ids.json": json.dumps(state.keeper.ids)}
    arrays = {} if state.keeper.tracks is None else saving.of_tracks(state.keeper.tracks)
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has no time of day, so equal fleets make equal files.
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
        for name, array in arrays.items():
            archive.writestr(zipfile.ZipInfo(_TRACKS + name), array)
        archive.writestr(zipfile.ZipInfo("sizes"), sizes.tobytes())
        for number, series in enumerate(_groups(sizes)):
            archive.writestr(zipfile.ZipInfo(f"models/{number}"), b"".join(state.models[series]))
        return _signature(archive)


def read(file: IO[bytes], *, has_models: bool = True) -> Saved:
    """Without the models it is quick, and tells only the ids and their places in time."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            # Compressed or overlapping members could unpack to any size.
            if sum(member.file_size for member in members) > file.seek(0, os.SEEK_END) or any(
                member.compress_type != zipfile.ZIP_STORED for member in members
            ):
                raise ValueError("its members are compressed or oversized")
            if len({member.filename for member in members}) < len(members):
                raise ValueError("it has a member twice")
            head = metadata.decode(archive.read(_HEAD))
            if (version := head["version"]) <= _VERSION:
                state = (
                    version_1.upgrade(head, archive)
                    if version == 1
                    else _restore(head, archive, has_models)
                )
                _check_order(state.keeper.ids)
                return Saved(state, dict(head["running"]), _signature(archive))
    except _DAMAGE as error:
        raise ValueError(
            f"{getattr(file, 'name', 'this')} is not a saved Fleet, or it is damaged or cut short "
            f"({error}); restore the file from a copy"
        ) from error
    raise ValueError(
        f"the saved Fleet has format {version}, newer than this release; upgrade surefoot"
    )


def signature_of(path: PathLike) -> Signature:
    try:
        with zipfile.ZipFile(path) as archive:
            return _signature(archive)
    except FileNotFoundError:
        return None
    except zipfile.BadZipFile:
        return 0


def save(
    state: State, running: dict[str, Any], path: PathLike, expected: Signature = None
) -> Signature:
    """Replace the file atomically. With a signature, a file that is there must still have it."""
    draft = open_draft(path)
    try:
        with open(draft, "wb") as file:
            signature = write(state, running, file)
        if expected is None or not os.path.exists(path):
            commit_draft(draft, path)
            return signature
        with locked(path, waits=True):
            if signature_of(path) != expected:
                raise RuntimeError(
                    f"another job has replaced {path} since this fleet last read or wrote it, and "
                    "saving would lose what that job learned; load it again and run your rows "
                    "once more, or save under another name"
                )
            commit_draft(draft, path)
        return signature
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def locked(path: PathLike, *, waits: bool) -> Iterator[None]:
    """Hold a file or a folder against other jobs. The system lets go of it if the process dies.

    Raises BlockingIOError if it is held, unless it `waits`.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        except BlockingIOError:
            raise
        except OSError:  # Some network file systems have no locks. The signatures still hold.
            pass
        yield
    finally:
        os.close(handle)


def _signature(archive: zipfile.ZipFile) -> int:
    return hash(tuple((member.CRC, member.file_size) for member in archive.infolist()))


def _groups(sizes: Any) -> list[slice]:
    """The series of each member."""
    starts = np.unique((sizes.cumsum() - sizes) // _MEMBER_BYTES, return_index=True)[1].tolist()
    return list(map(slice, starts, [*starts[1:], len(sizes)]))


def _check_order(ids: list[Id]) -> None:
    if len({*map(type, ids)}) > 1 or len({*ids}) < len(ids) or sorted(ids) != ids:
        raise ValueError("its ids are out of order")


def _restore(head: dict[str, Any], archive: zipfile.ZipFile, has_models: bool) -> State:
    settings, keeper = Settings(**head["settings"]).checked(), saving.to_keeper(head["time"])
    levels = Levels(dict(head["levels"]), {*head["numbers"]})
    state = State(settings, Layout(**head["layout"]), keeper, levels=levels, nights=head["nights"])
    ids = list(json.loads(archive.read("ids.json")))
    ids = [*map(tuple, ids)] if len(settings.id_cols) > 1 else ids
    names = [name for name in archive.namelist() if name.startswith(_TRACKS)]
    if ids or names:
        arrays = {name.removeprefix(_TRACKS): archive.read(name) for name in names}
        state.keeper = saving.with_tracks(keeper, ids, arrays, 1 + len(settings.exog_cols))
    sizes = np.frombuffer(archive.read("sizes"), np.int64).reshape(len(ids))
    if (sizes <= 0).any():
        raise ValueError("the sizes of its models are wrong")
    state.models = np.empty(len(ids), object)
    for number, series in enumerate(_groups(sizes) if has_models else ()):
        data, own = archive.read(f"models/{number}"), sizes[series].tolist()
        if sum(own) != len(data):
            raise ValueError("the sizes of its models are wrong")
        state.models[series] = np.array([*map(io.BytesIO(data).read, own)], object)
    return state

"""A fleet's file: a ZIP archive of a head, and of each series' model and place on the calendar."""

import os
import secrets
import stat
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from surefoot._fleet import version_1
from surefoot._fleet.frames import Layout
from surefoot._fleet.settings import Settings
from surefoot._fleet.state import State
from surefoot._forecasting.forecaster import Forecaster
from surefoot._forecasting.levels import Levels
from surefoot._shared import metadata
from surefoot._shared.arrays import PathLike
from surefoot._time import saving

_VERSION = 2
_HEAD = "fleet.json"
#: What reading an archive with any content may raise.
_DAMAGE = (
    zipfile.BadZipFile,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def write(state: State, running: dict[str, Any], file: IO[bytes]) -> None:
    """`running` are arguments that change no result. It takes memory for one series at a time."""
    head = {
        "version": _VERSION,
        "settings": asdict(state.settings),
        "layout": asdict(state.layout),
        "running": running,
        "time": saving.of_keeper(state.keeper),
        "levels": state.levels.names,
        "ids": sorted(state.models),
    }
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has no time of day, so equal fleets make equal files.
        archive.writestr(zipfile.ZipInfo(_HEAD), metadata.encode(head))
        for number, key in enumerate(sorted(state.models)):
            track = metadata.encode(saving.of_track(state.keeper.tracks[key]))
            archive.writestr(zipfile.ZipInfo(f"{number}.json"), track)
            archive.writestr(
                zipfile.ZipInfo(f"{number}.surefoot"), state.models[key]._core._to_bytes()
            )


def read(file: IO[bytes]) -> tuple[State, dict[str, Any]]:
    try:
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            # Compressed or overlapping members could unpack to any size.
            if sum(member.file_size for member in members) > file.seek(0, os.SEEK_END) or any(
                member.compress_type != zipfile.ZIP_STORED for member in members
            ):
                raise ValueError("its members are compressed or oversized")
            head = metadata.decode(archive.read(_HEAD))
            if head["version"] <= _VERSION:
                return _restore(head, archive), dict(head["running"])
    except _DAMAGE as error:
        raise ValueError(
            f"this is not a saved Fleet, or it is damaged or cut short ({error}); "
            "restore the file from a copy"
        ) from error
    raise ValueError(
        f"the saved Fleet has format {head['version']}, newer than this release; upgrade surefoot"
    )


@contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole and on the disk."""
    target = Path(path).resolve()  # Write through a link, not over it.
    if target.exists() and not target.is_file():
        raise IsADirectoryError(f"{path} is not a regular file; pass the path of one")
    old_mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    draft = target.with_name(f".surefoot-{secrets.token_hex(8)}")
    try:
        mode = 0o666 if old_mode is None else old_mode
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old_mode is not None:
            draft.chmod(old_mode)  # The umask may have narrowed it.
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _restore(head: dict[str, Any], archive: zipfile.ZipFile) -> State:
    is_old = head["version"] == 1
    settings = Settings(**{"absent": "gap"} | head["settings"]).checked()
    layout = Layout(**{name: value for name, value in head["layout"].items() if name != "stamps"})
    keeper = (
        version_1.keeper(head, settings.new_keeper()) if is_old else saving.to_keeper(head["time"])
    )
    state = State(settings, layout, keeper, levels=Levels({} if is_old else dict(head["levels"])))
    for number, key in enumerate(head["ids"] if keeper.calendar else ()):
        saved = metadata.decode(archive.read(f"{number}.json"))
        model = archive.read(f"{number}.surefoot")
        if is_old:
            core, track = version_1.series(
                saved, model, state.calendar, 1 + len(settings.exog_cols)
            )
        else:
            core, track = (
                Forecaster._compiled._from_bytes(model),
                saving.to_track(saved, state.calendar),
            )
        state.models[key], keeper.tracks[key] = Forecaster._restore(core, {}), track
    return state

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

import numpy as np

from surefoot._fleet.calendar import Calendar
from surefoot._fleet.frames import Layout
from surefoot._fleet.opening import OpeningHours
from surefoot._fleet.rows import Rows
from surefoot._fleet.series import SeriesModel
from surefoot._fleet.settings import Settings
from surefoot._fleet.stamps import StampType
from surefoot._fleet.state import State
from surefoot._forecasting.compiled import upgraded
from surefoot._forecasting.forecaster import Forecaster
from surefoot._shared import metadata
from surefoot._shared.arrays import Floats, PathLike

#: The models in version 1 have no window.
_VERSION = 2
_UPGRADED_STEPS = 5000  # The furthest back that their recent rows are taken into one.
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
        "calendar": state.calendar and asdict(state.calendar),
        "ids": sorted(state.series),
    }
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has no time of day, so equal fleets make equal files.
        archive.writestr(zipfile.ZipInfo(_HEAD), metadata.encode(head))
        for number, key in enumerate(sorted(state.series)):
            series = state.series[key]
            archive.writestr(zipfile.ZipInfo(f"{number}.json"), metadata.encode(_describe(series)))
            archive.writestr(zipfile.ZipInfo(f"{number}.surefoot"), series.model._core._to_bytes())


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


def _describe(series: SeriesModel) -> dict[str, Any]:
    return {
        "position": series.position,
        "tick": series.tick,
        "hours": vars(series.hours) | {"seen": np.packbits(series.hours.seen).tobytes()},
        "recent_positions": series.recent.positions.tobytes(),
        "recent_values": series.recent.values.tobytes(),
    }


def _restore(head: dict[str, Any], archive: zipfile.ZipFile) -> State:
    layout = Layout(**head["layout"] | {"stamps": StampType(**head["layout"]["stamps"])})
    state = State(Settings(**head["settings"]).checked(), layout)
    if head["calendar"] is None:
        return state
    state.calendar = Calendar(**head["calendar"])
    phases = max(state.calendar.cycles, default=1)
    for number, key in enumerate(head["ids"]):
        saved = metadata.decode(archive.read(f"{number}.json"))
        seen = np.unpackbits(np.frombuffer(saved["hours"]["seen"], np.uint8), count=phases)
        positions = np.frombuffer(saved["recent_positions"], np.int64)
        recent = Rows(positions, np.frombuffer(saved["recent_values"]).reshape(len(positions), 1))
        model = archive.read(f"{number}.surefoot")
        if head["version"] == 1:
            model = upgraded(model, _by_tick(recent, state.calendar, saved["tick"]))
        state.series[key] = SeriesModel(
            Forecaster._restore(Forecaster._compiled._from_bytes(model), {}),
            saved["position"],
            saved["tick"],
            OpeningHours(**saved["hours"] | {"seen": seen.astype(bool)}),
            recent,
        )
    return state


def _by_tick(recent: Rows, calendar: Calendar, last_tick: int) -> Floats:
    """The values as the model took them, with NaN in the gaps."""
    ages = last_tick - calendar.ticks(recent.positions)
    is_near = (ages >= 0) & (ages < _UPGRADED_STEPS)
    values = np.full(ages[is_near].max(initial=-1) + 1, np.nan)
    values[ages[is_near]] = recent.values[is_near, 0]
    return values[::-1]

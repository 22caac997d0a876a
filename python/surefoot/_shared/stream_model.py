"""What `Forecaster` and `SoftSensor` share: fixed arguments, and their rows' labels and stamps."""

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from surefoot._shared import metadata
from surefoot._shared.arrays import Data, Floats, PathLike, as_vector
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import (
    Names,
    check_row,
    row_label,
    value_label,
)
from surefoot._shared.marks import split_marks
from surefoot._shared.wrapper import Wrapper
from surefoot._time import old_stamps
from surefoot._time.arguments import checked_freq

if TYPE_CHECKING:  # These import pandas.
    from surefoot._time.stamper import Stamper
    from surefoot._time.stamps import Integers
    from surefoot._time.table import Rows, Table

Result = TypeVar("Result")
_NUMBERS = (float, int, np.number)


class StreamModel(Wrapper):
    """A model of rows at equal steps. It has its core from the start."""

    #: The arguments that may be one mark or several, and the names that a file notes this under.
    _lone_marks: ClassVar[dict[str, str]] = {"missing_values": "lone_mark"}

    freq: str | int | None
    _input_names: Names = None
    _target_names: Names = None
    #: None until a row has had a stamp.
    _stamper: "Stamper | None" = None
    #: An older release let it learn stamped rows with regular breaks as equal steps.
    _counts_rows = False

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._defaults():
            raise AttributeError(
                f"{name} is read-only; make a new {type(self).__name__}({name}={value!r})"
            )
        super().__setattr__(name, value)

    @property
    def freq_(self) -> str | int | None:
        """The frequency in use; None until the rows' stamps have shown one."""
        stamper = self._stamper
        return stamper.calendar.freq if stamper and stamper.has_freq else None

    @property
    def n_seen_(self) -> int:
        """The steps taken so far, missing ones included."""
        with self._turn:
            return int(self._core.n_seen())

    @property
    def marks_(self) -> tuple[float, ...]:
        """The marks for "missing" that it has found, in the target or in an input."""
        with self._turn:
            return tuple(self._core.marks())

    def save(self, path: PathLike) -> None:
        """Write the whole model to `path`, atomically. `surefoot.load` reads it back.

        The file holds the model's recent rows.
        """
        with self._turn:
            self._core._save(path, metadata.encode(self._describe()))

    def __repr__(self) -> str:
        given = {name: getattr(self, name) for name in self._defaults()}
        changed = [f"{k}={v!r}" for k, v in given.items() if v != self._defaults()[k]]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            return super().__getstate__() | {"_stamper": self._saved_stamper()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(
            {k: v for k, v in state.items() if k not in ("_timeline", "_clock", "_stamped")}
        )
        clock = state.get("_clock")
        clock = clock and clock | {"rows_since": self.n_seen_ - state["_stamped"]}
        self._restore_stamps(state.get("_stamper"), state.get("_timeline"), clock)

    def _describe(self) -> dict[str, Any]:
        labels = {
            name: getattr(self, f"_{name}")
            for name in ("input_names", "target_names", "counts_rows")
        }
        return self._spelling(vars(self)) | labels | {"stamper": self._saved_stamper()}

    def _saved_stamper(self) -> dict[str, Any] | None:
        if self._stamper is None:
            return None
        from surefoot._time.saving import of_stamper

        return of_stamper(self._stamper)

    def _restore_stamps(self, stamper: Any, timeline: Any, clock: Any) -> None:
        try:
            if stamper:
                from surefoot._time.saving import to_stamper

                self._stamper = to_stamper(stamper)
            old_stamps.upgrade(self, timeline, clock)
        except (AssertionError, LookupError, TypeError, ValueError) as error:
            raise ValueError(
                f"the saved model is damaged: its stamps are unreadable ({error}); "
                "restore the file from a copy"
            ) from error

    @classmethod
    def _restore(cls, core: Any, saved: dict[str, Any]) -> Self:
        model = cls.__new__(cls)
        model._adopt(core, saved)
        return model

    def _adopt(self, core: Any, saved: dict[str, Any]) -> None:
        """`saved` holds any of what `_describe` gives."""
        arguments = self._defaults() | self._arguments_of(core._options())
        arguments = {name: saved.get(name, value) for name, value in arguments.items()}
        for name, key in self._lone_marks.items():
            if saved.get(key):
                arguments[name] = arguments[name][0]
        vars(self).update(arguments)
        self._core = core
        self._input_names, self._target_names = saved.get("input_names"), saved.get("target_names")
        self._counts_rows = saved.get("counts_rows", False)
        self._restore_stamps(saved.get("stamper"), saved.get("timeline"), saved.get("clock"))

    @classmethod
    def _spelling(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """What the core's options do not tell of how the arguments were given."""
        lone = {key: isinstance(arguments[n], numbers.Real) for n, key in cls._lone_marks.items()}
        marks = {
            name: split_marks(arguments[name], name)
            for name in cls._lone_marks
            if arguments[name] is not None
        }
        return {
            **{
                name: (*each.numbers, *each.words)
                for name, each in marks.items()
                if each.words and each.words != ("same",)
            },
            "random_state": arguments["random_state"],
            "freq": checked_freq(arguments["freq"]),
            **lone,
        }

    @property
    def _on_calendar(self) -> "Stamper | None":
        """The stamper, once it has a track. An upgraded one may know only its last stamp."""
        return self._stamper if self._stamper and self._stamper.keeper.tracks else None

    def _next_position(self) -> int:
        """That of the step which the core would take next."""
        raise NotImplementedError

    def _new_stamper(self) -> "Stamper":
        raise NotImplementedError

    def _take_by_stamp(self, row: Floats | None, index: Any, *y: Any) -> Any:
        """`update` for a row that is not simply the next step."""
        raise NotImplementedError

    def _read_stamps(self, index: Any) -> "Table | None":
        """Most integer labels are row numbers, which may be filtered or counted afresh."""
        if index is None or self._counts_rows:
            return None
        from surefoot._time.index import holds_years_or_epochs, read_index

        may_tell = isinstance(self.freq_, int) or not (self.n_seen_ or self.freq)
        is_step = isinstance(self.freq, int) or (
            may_tell and holds_years_or_epochs(index, must_be_named=not self.freq_)
        )
        return read_index(index, takes_integers=is_step)

    def _admit(self, index: Any, *columns: Floats) -> "tuple[Stamper, Rows, Integers] | None":
        """See `Stamper.admit`. None if the rows are simply the next steps. It changes nothing."""
        if table := self._read_stamps(index):
            stamper = self._stamper or self._new_stamper()
            found = stamper.admit(table.holding(*columns), self._next_position())
            found[0].name = index.name if isinstance(index.name, str) else stamper.name
            return found
        if self._on_calendar and len(columns[0]):
            return self._on_calendar.admit_next(np.column_stack(columns), self._next_position())
        return None

    def _take_row(
        self, row: Data, argument: str, learn: Callable[..., Result], *y: Any, cells: Data = None
    ) -> Result:
        """Check a row's labels, and call ``learn(*y, row)`` if it is the next step.

        `cells` are its numbers, if the caller has read them.
        """
        with self._turn:
            names, stamp, stamper = self._input_names, None, self._stamper
            if row is not None and type(row) is not np.ndarray:
                names, stamp = check_row(row, names, argument), row_label(row)
            if y and not isinstance(y[0], _NUMBERS) and is_pandas(y[0]) and y[0].size == 1:
                stamp, y = value_label(y[0]) if stamp is None else stamp, (np.ravel(y[0])[0],)
            if isinstance(stamp, _NUMBERS) and not isinstance(self.freq or self.freq_, int):
                stamp = None  # It is a row number.
            if stamper is None:
                is_next = stamp is None or self._counts_rows
            else:  # A stamped row without a value waits for it.
                is_next = stamper.is_next(stamp, self._next_position()) and (
                    stamp is None or not y or (isinstance(y[0], _NUMBERS) and y[0] == y[0])
                )
            if is_next:
                result = learn(*y, row)
            else:
                import pandas as pd

                index = None if stamp is None else pd.Index([stamp])
                result = self._take_by_stamp(
                    None
                    if row is None
                    else as_vector(row if cells is None else cells, argument)[None],
                    index,
                    *y,
                )
            vars(self)["_input_names"] = names  # Quicker than through the guard on the arguments.
            return result

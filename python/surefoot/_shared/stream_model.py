"""What `Forecaster` and `SoftSensor` share: fixed arguments, and the labels of what they learn."""

import numbers
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from surefoot._shared import metadata
from surefoot._shared.arrays import Data, PathLike
from surefoot._shared.labels import Names, check_pairing, check_row, check_table
from surefoot._shared.timeline import Timeline, follow_row, follow_rows
from surefoot._shared.wrapper import Wrapper

Result = TypeVar("Result")


class StreamModel(Wrapper):
    """A model of rows at equal steps. It has its core from the start."""

    #: The arguments that may be one mark or several, and the names that a file notes this under.
    _lone_marks: ClassVar[dict[str, str]] = {}
    #: How a warning about the index ends.
    _index_hint: ClassVar[str] = ""

    _input_names: Names = None
    _target_names: Names = None

    def _take(self, arguments: dict[str, Any]) -> None:
        core = self._compiled(self._to_options(arguments))  # type: ignore[call-arg]
        self._adopt(core, self._spelling(arguments))

    @property
    def n_seen_(self) -> int:
        """The rows taken so far, missing ones included. An interrupted `run` resumes there."""
        rows: int = self._core.n_seen()
        return rows

    def save(self, path: PathLike) -> None:
        """Write the whole model to `path`, atomically. `surefoot.load` reads it back.

        The file holds the model's recent rows.
        """
        with self._turn:
            self._core._save(path, metadata.encode(self._describe()))

    def __repr__(self) -> str:
        given = {name: getattr(self, name) for name in self._listed}
        changed = [f"{k}={v!r}" for k, v in given.items() if v != self._listed[k].default]
        return f"{type(self).__name__}({', '.join(changed)})"

    def _describe(self) -> dict[str, Any]:
        labels = ("input_names", "target_names", "timeline")
        return self._spelling(vars(self)) | {name: getattr(self, f"_{name}") for name in labels}

    @classmethod
    def _restore(cls, core: Any, saved: dict[str, Any]) -> Self:
        model = cls.__new__(cls)
        model._adopt(core, saved)
        return model

    def _adopt(self, core: Any, saved: dict[str, Any]) -> None:
        """`saved` holds any of what `_describe` gives."""
        arguments = self._arguments_of(core)
        arguments["random_state"] = saved.get("random_state", arguments["random_state"])
        for name, key in self._lone_marks.items():
            if saved.get(key):
                arguments[name] = arguments[name][0]
        vars(self).update(arguments)
        self._core = core
        self._input_names, self._target_names = saved.get("input_names"), saved.get("target_names")
        self._timeline = Timeline(*line) if (line := saved.get("timeline")) else None

    @classmethod
    def _spelling(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """What the core's options do not tell of how the arguments were given."""
        lone = {key: isinstance(arguments[n], numbers.Real) for n, key in cls._lone_marks.items()}
        return {"random_state": arguments["random_state"], **lone}

    def _take_row(self, row: Data, argument: str, learn: Callable[..., Result], *y: Any) -> Result:
        """Check a row's labels, and call ``learn(*y, row)``."""
        with self._turn:
            if row is None or type(row) is np.ndarray:
                return learn(*y, row)
            names = check_row(row, self._input_names, argument)
            timeline = follow_row(self._timeline, row, self._core.n_seen())
            result = learn(*y, row)
            state = vars(self)  # Quicker than through the guard on the arguments.
            state["_input_names"], state["_timeline"] = names, timeline
            return result

    @contextmanager
    def _taking_rows(self, y: Data, inputs: Data, argument: str) -> Iterator[None]:
        """Check the labels of many rows. They are remembered if the block learns a row."""
        with self._turn:
            names = check_table(inputs, self._input_names, argument)
            target = check_table(y, self._target_names, "y", may_rename=True)
            index, before = check_pairing(y=y, **{argument: inputs}), self.n_seen_
            timeline = follow_rows(self._timeline, index, before, self._index_hint)
            try:
                yield
            finally:
                if self.n_seen_ > before:
                    self._input_names, self._target_names = names, target
                    # Ctrl-C leaves it short of the last stamp.
                    if timeline is None or timeline.rows == self.n_seen_:
                        self._timeline = timeline

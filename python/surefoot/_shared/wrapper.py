"""What every Python model has: a lock, and a compiled model that is pickled as bytes."""

import copy
import inspect
from functools import cache
from typing import Any, ClassVar, Self

from surefoot._bridge import Model
from surefoot._shared.arguments import Options
from surefoot._shared.turn import Turn


class TakesTurns:
    """Threads use a model's state only ``with self._turn``. Its compiled model has no lock."""

    _turn: Turn

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        """The lock is made here, since loading and unpickling call no constructor."""
        model = super().__new__(cls)
        vars(model)["_turn"] = Turn()
        return model

    def __getstate__(self) -> Any:
        with self._turn:
            return {name: value for name, value in vars(self).items() if name != "_turn"}

    def __copy__(self) -> Self:
        """A copy that learns on its own."""
        return copy.deepcopy(self)


class Wrapper(TakesTurns):
    """A model whose learned state is one compiled model, `_core`, once it has any."""

    _compiled: ClassVar[type[Model]]
    _core: Any

    @classmethod
    @cache
    def _defaults(cls) -> dict[str, Any]:
        """The constructor's arguments."""
        _, *parameters = inspect.signature(cls.__init__).parameters.values()
        return {parameter.name: parameter.default for parameter in parameters}

    @classmethod
    def _arguments_of(cls, options: Options) -> dict[str, Any]:
        """Those that would make a core with these options. Most have their option's name."""
        defaults, named = cls._defaults(), options | {"random_state": options["seed"]}
        if "find_marks" in options and not options["missing_values"]:
            named["missing_values"] = None if options["find_marks"] else ()
        return {
            name: "auto" if value is None and defaults[name] == "auto" else value
            for name, value in named.items()
            if name in defaults
        }

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            state: dict[str, Any] = super().__getstate__()
            return state | {"_core": self._core._to_bytes()} if "_core" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An argument that is newer than the pickle takes the core's value, or else its default."""
        vars(self).update(self._defaults(), **state)
        if "_core" in state:
            if isinstance(self._core, bytes):  # Format 1 pickled the compiled object.
                self._core = self._compiled._from_bytes(self._core)
            for name, value in self._arguments_of(self._core._options()).items():
                vars(self)[name] = state.get(name, value)

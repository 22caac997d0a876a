"""Pickles and copies of the Python models."""

import copy
from typing import Any, Self

from surefoot._shared.options import Arguments
from surefoot._shared.turns import TakesTurns


class Wrapper(Arguments, TakesTurns):
    """A model whose learned state is one compiled model, `_core`, once it has any.

    The core is pickled as bytes, so a pickle names no private class.
    """

    _core: Any

    def __copy__(self) -> Self:
        """A copy that learns on its own."""
        return copy.deepcopy(self)

    def __getstate__(self) -> dict[str, Any]:
        with self._turn:
            state: dict[str, Any] = super().__getstate__()
            if "_core" in state:
                state["_core"] = self._core._to_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An argument that is newer than the pickle takes the core's value, or else its default."""
        vars(self).update({name: each.default for name, each in self._listed.items()}, **state)
        if "_core" in state:
            if isinstance(self._core, bytes):  # Release 0.1.0 pickled the compiled object.
                self._core = self._compiled._from_bytes(self._core)
            for name, value in self._arguments_of(self._core).items():
                vars(self)[name] = state.get(name, value)

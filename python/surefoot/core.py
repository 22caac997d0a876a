"""The network and its Kalman filter, with nothing automatic in them."""

import typing as _typing

from surefoot._regression.compiled_filter import Mlp
from surefoot._regression.filter import KalmanFilter

__all__ = ["KalmanFilter", "Mlp"]

if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Pickles of format 2 name the ELM's private core here."""
        if name != "Elm":
            raise AttributeError(f"module 'surefoot.core' has no attribute {name!r}")
        from surefoot._elms.compiled import Elm

        return Elm

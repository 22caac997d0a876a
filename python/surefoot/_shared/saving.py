"""Open a saved model of any kind."""

import os
from functools import cache
from pkgutil import resolve_name
from typing import Any

from surefoot._bridge import read_saved
from surefoot._shared import metadata
from surefoot._shared.arrays import PathLike

#: A fleet is a ZIP archive of models, and every other file is one model.
_FLEET_START = b"PK"
#: A file's kind -> its compiled class, and what wraps one given its metadata (None: nothing does).
#: A file that C++ made has no metadata, and the wrapper gets an empty dict. They are given by name,
#: so that a file imports only its own family.
_KINDS = {
    "mlp": ("surefoot.core:Mlp", None),
    "kalman_filter": ("surefoot.core:KalmanFilter", None),
    "forecaster": (
        "surefoot._forecasting.compiled:CompiledForecaster",
        "surefoot:Forecaster._restore",
    ),
    "elm": ("surefoot._elms.compiled:Elm", "surefoot._elms.loading:wrap"),
    "kalman_mlp_regressor": (
        "surefoot._regression.compiled:CompiledRegressor",
        "surefoot:KalmanMLPRegressor._restore",
    ),
    "soft_sensor": (
        "surefoot._soft_sensing.compiled:CompiledSoftSensor",
        "surefoot:SoftSensor._restore",
    ),
}
_resolve = cache(resolve_name)


def load(path: PathLike) -> Any:
    """Read a model that `save` wrote, in Python or in C++.

    Unlike unpickling, this runs no code from the file.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    model
        Of the class that was saved, ready to predict and to go on learning.

    Raises
    ------
    ValueError
        If the file is damaged, cut short, oversized or from a newer release. It says which.
    """
    with open(os.fspath(path), "rb") as file:
        if file.read(len(_FLEET_START)) == _FLEET_START:
            return _resolve("surefoot:Fleet._read")(file)
    kind, data = read_saved(path)
    if kind not in _KINDS:
        raise ValueError(
            f"the saved model is of kind {kind[:40]!r}, newer than this release; upgrade surefoot"
        )
    compiled, wrap = _KINDS[kind]
    core = _resolve(compiled)._from_bytes(data)
    if wrap is None:
        return core
    saved, core._metadata = metadata.decode(core._metadata), b""
    try:
        return _resolve(wrap)(core, saved)
    except (LookupError, TypeError) as error:
        raise ValueError(
            f"the saved model is damaged: its metadata does not fit it ({error!r}); "
            "restore the file from a copy"
        ) from error

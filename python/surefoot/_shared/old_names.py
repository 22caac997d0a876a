"""The private names that pickles of format 1 hold. No new module may take one."""

import sys
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pkgutil import resolve_name
from typing import Any

#: Old module -> old name -> where it is now.
_MOVED = {
    "surefoot._elm": {"Elm": "surefoot._elms.compiled:Elm"},
    "surefoot._elm_classifier": {"ELMClassifier": "surefoot:ELMClassifier"},
    "surefoot._elm_regressor": {"ELMRegressor": "surefoot:ELMRegressor"},
    "surefoot._forecast": {"Forecaster": "surefoot._forecasting.compiled:CompiledForecaster"},
    "surefoot._forecaster": {"Forecast": "surefoot:Forecast", "Forecaster": "surefoot:Forecaster"},
    "surefoot._kalman": {"KalmanFilter": "surefoot.core:KalmanFilter", "Mlp": "surefoot.core:Mlp"},
    "surefoot._kalman_regressor": {"KalmanMLPRegressor": "surefoot:KalmanMLPRegressor"},
    "surefoot._online": {"Regressor": "surefoot._regression.compiled:CompiledRegressor"},
    "surefoot._steps": {"Step": "surefoot:Step"},
    "surefoot._trace": {"Trace": "surefoot:Trace"},
}


def register() -> None:
    """Make each old module importable. It imports a name only when asked for it."""
    for name in _MOVED:
        sys.modules[name] = module = module_from_spec(ModuleSpec(name, None))
        vars(module)["__getattr__"] = partial(_find, name)


def _find(module: str, name: str) -> Any:
    if name not in _MOVED[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return resolve_name(_MOVED[module][name])

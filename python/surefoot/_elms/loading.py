"""Give a loaded `Elm` its estimator back."""

from typing import Any

import numpy as np

from surefoot._elms.classifier import ELMClassifier
from surefoot._elms.compiled import Elm
from surefoot._elms.regressor import ELMRegressor


def wrap(core: Elm, saved: dict[str, Any]) -> Elm | ELMRegressor | ELMClassifier:
    """A model that C++ or a bare core saved has at most names. Then the core says what it can."""
    if not core.is_fitted:
        return core
    n_classes = core._options()["n_classes"]
    fitted: dict[str, Any] = {
        "n_features_in_": core.n_inputs,
        "_other_names": saved.get("input_names"),
        "_target_names": saved.get("target_names"),
    }
    if n_classes:
        fitted["classes_"] = np.arange(n_classes)
    else:
        fitted["_flat_target"] = core.n_outputs == 1
    kind = ELMClassifier if n_classes else ELMRegressor
    return kind._restore(core, {"arguments": {}, "fitted": fitted} | saved)

"""What the scikit-learn estimators share: input checks, changed arguments, roll-back, saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from surefoot._shared import metadata
from surefoot._shared.arguments import Options, Seed
from surefoot._shared.arrays import Data, PathLike, as_table, require_table
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import Names, check_pairing, check_table, column_names, table_names
from surefoot._shared.warn import warn
from surefoot._shared.wrapper import Wrapper


class Estimator(Wrapper, BaseEstimator):  # type: ignore[misc]
    """An estimator that has a `_core` once it is fitted. Its arguments may be set at any time."""

    #: The fitted attributes that the core does not hold. Those that exist are saved beside it.
    _saved_attributes: ClassVar[tuple[str, ...]] = (
        "n_features_in_",
        "feature_names_in_",
        "_other_names",
        "_target_names",
    )

    #: Whether the core may lag behind the arguments: one was set, or the model was loaded.
    _must_compare = False

    random_state: Seed
    n_features_in_: int
    feature_names_in_: NDArray[Any]
    #: The inputs' labels where scikit-learn keeps none: numbers, tuples, a namedtuple's fields.
    _other_names: Names = None
    _target_names: Names = None

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self._defaults():
            return object.__setattr__(self, name, value)
        with self._turn:
            object.__setattr__(self, name, value)
            if hasattr(self, "_core"):
                self._must_compare = True

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in super().__getstate__().items() if k != "_must_compare"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_core" in state:
            self._must_compare = True

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_core")

    def save(self, path: PathLike) -> None:
        """Write the fitted model to `path`, atomically. `surefoot.load` reads it back."""
        with self._turn:
            check_is_fitted(self)
            self._apply_midstream()
            self._core._save(path, self._describe())

    def _describe(self) -> str:
        fitted = {name: vars(self)[name] for name in self._saved_attributes if name in vars(self)}
        return metadata.encode({"arguments": self.get_params(deep=False), "fitted": fitted})

    @classmethod
    def _restore(cls, core: Any, saved: dict[str, Any]) -> Self:
        """Wrap a loaded core. `saved` holds "arguments" and "fitted", as `_describe` wrote them.

        An argument that it lacks takes the core's value.
        """
        estimator = cls(**cls._arguments_of(core._options()) | saved["arguments"])
        estimator._core, estimator._must_compare = core, True
        for name in cls._saved_attributes:
            if name in saved["fitted"]:
                setattr(estimator, name, saved["fitted"][name])
        return estimator

    def _options(self) -> Options:
        """The arguments as the core takes them, each checked for its type; all but the seed."""
        raise NotImplementedError

    def _midstream_options(self) -> Options:
        """Those of them that may change once the model has learned."""
        raise NotImplementedError

    def _apply_midstream(self) -> None:
        if self._must_compare:
            self._core._set_options(self._midstream_options())

    def _waiting_arguments(self) -> list[str]:
        """Those that differ from the core's."""
        wanted, held = self._options(), self._core._options()
        if isinstance(self.random_state, Integral):
            wanted["seed"] = int(self.random_state)
        names = {"seed": "random_state", "find_marks": "missing_values"}
        # By their text, so that NaN equals NaN.
        return [names.get(key, key) for key in wanted if repr(wanted[key]) != repr(held[key])]

    def _follow_arguments(self) -> None:
        """Before the core learns more: apply what may change midstream, and warn of the rest."""
        if not self._must_compare:
            return
        self._apply_midstream()
        if waiting := {f"{name}={getattr(self, name)!r}" for name in self._waiting_arguments()}:
            warn(
                f"the new {' and '.join(sorted(waiting))} will wait for fit, and until then the "
                "model goes on learning as before; call fit or make a new model, or set the old "
                "value again"
            )
        self._must_compare = False

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Take a turn, and put the attributes back if the block fails or is interrupted."""
        with self._turn:
            before = vars(self).copy()
            try:
                yield
            except BaseException:
                self.__dict__ = before
                raise

    def _features(self, X: Data, *, reset: bool = False) -> NDArray[Any]:
        """X as a table. `reset` records its width and names; otherwise they must match."""
        if not reset and not hasattr(self, "_core"):
            check_is_fitted(self)
        table = as_table(X, "X")
        self._check_columns(X, table.shape, reset=reset)
        return table

    def _check_columns(self, X: Data, shape: tuple[int, ...], *, reset: bool = False) -> None:
        """The checks of `_features`, for a table of this shape. They read no cell of X."""
        require_table(shape, "X")
        if 0 in shape:
            what = "feature" if shape[0] else "sample"
            raise ValueError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
        learned, names = None if reset else self._input_names, table_names(X, "X")
        is_frame = column_names(X) is not None
        is_ours = not reset and (self._other_names or (names and not (is_frame and is_pandas(X))))
        if is_ours:  # scikit-learn is sure to read only the text names of a pandas frame.
            check_table(X, learned, "X")
        if (is_ours or (not reset and names == learned)) and shape[1] == self.n_features_in_:
            return
        try:
            given = X if is_frame and not is_ours else np.empty((1, shape[1]))
            validate_data(self, given, reset=reset, skip_check_array=True)
        except ValueError as error:
            if reset:
                raise
            raise ValueError(
                f"{error}\nPass the columns that it learned from, in their order: "
                f"{learned or self.n_features_in_}, not {names or shape[1]}."
            ) from None
        if reset:
            is_kept = hasattr(self, "feature_names_in_")
            self._other_names = None if is_kept else check_table(X, None, "X")
        else:
            check_table(X, learned, "X")

    @property
    def _input_names(self) -> Names:
        names = vars(self).get("feature_names_in_")
        return self._other_names if names is None else np.asarray(names).tolist()

    def _check_target(self, X: Data, y: Data, *, reset: bool, **per_row: Data) -> Any:
        """Check the labels of y and of what else comes with each row, and return the index."""
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        learned = None if reset else self._target_names
        self._target_names = check_table(y, learned, "y")
        if not reset and self._input_names is None:  # The first labels are those to keep to.
            self._other_names = check_table(X, None, "X")
        return check_pairing(X=X, y=y, **per_row)

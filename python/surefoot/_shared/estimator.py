"""What the scikit-learn estimators share: input checks, changed arguments, roll-back, saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from surefoot._shared import metadata
from surefoot._shared.arrays import Data, PathLike, as_table, require_table
from surefoot._shared.labels import Names, check_pairing, check_table, column_names, table_names
from surefoot._shared.options import Options
from surefoot._shared.turn import Turn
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

    #: Whether the core may lag behind the arguments: since one was set, or the model was loaded,
    #: nothing has handed over the midstream ones, or compared the rest.
    _must_apply = _must_compare = False

    n_features_in_: int
    feature_names_in_: NDArray[Any]
    #: The inputs' labels where scikit-learn keeps none: numbers, tuples, a namedtuple's fields.
    _other_names: Names = None
    _target_names: Names = None

    def _take(self, arguments: dict[str, Any]) -> None:
        for name, value in arguments.items():
            object.__setattr__(self, name, value)
        self.__dict__.setdefault("_turn", Turn())  # Now, so that a refused call adds no attribute.
        self._doubt_core()

    def __setattr__(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)
        if name in self._listed:
            self._doubt_core()

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: state[name] for name in state if name not in ("_must_apply", "_must_compare")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._doubt_core()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_core")

    def save(self, path: PathLike) -> None:
        """Write the fitted model to `path`, atomically. `surefoot.load` reads it back."""
        with self._turn:
            check_is_fitted(self)
            self._offer_arguments()
            self._core._save(path, self._describe())

    def _describe(self) -> str:
        fitted = {name: vars(self)[name] for name in self._saved_attributes if name in vars(self)}
        return metadata.encode({"arguments": self.get_params(deep=False), "fitted": fitted})

    @classmethod
    def _restore(cls, core: Any, saved: dict[str, Any]) -> Self:
        """Wrap a loaded core. `saved` holds "arguments" and "fitted", as `_describe` wrote them.

        An argument that it lacks takes the core's value.
        """
        estimator = cls(**cls._arguments_of(core) | saved["arguments"])
        estimator._core = core
        estimator._doubt_core()
        for name in cls._saved_attributes:
            if name in saved["fitted"]:
                setattr(estimator, name, saved["fitted"][name])
        return estimator

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._translations()}

    def _doubt_core(self) -> None:
        if hasattr(self, "_core"):
            self._must_apply = self._must_compare = True

    def _apply_midstream(self) -> None:
        arguments = {name: getattr(self, name) for name in self._midstream()}
        self._core._set_options(self._to_options(arguments))

    def _follow_arguments(self) -> None:
        """Before the core learns more: apply what may change midstream, and warn of the rest."""
        if not self._must_compare:
            return
        self._apply_midstream()
        held = self._core._options()
        if waiting := [
            f"{name}={value!r}"
            for name, value in self._arguments().items()
            if not self._agrees(name, value, held)
        ]:
            warn(
                f"the new {' and '.join(waiting)} will wait for fit, and until then the model goes "
                "on learning as before; call fit or make a new model, or set the old value again"
            )
        self._must_apply = self._must_compare = False

    def _offer_arguments(self) -> None:
        """Before a call that learns nothing, and that a bad argument therefore must not stop."""
        if not self._must_apply:
            return
        try:
            self._apply_midstream()
        except (TypeError, ValueError) as error:
            warn(f"{error}. The model keeps its old value")
        self._must_apply = False

    def _agrees(self, name: str, value: Any, held: Options) -> bool:
        """Whether a core with these options does what the argument says."""
        translation = self._translations()[name]
        try:
            wanted = self._to_options({name: value}) if translation.is_definite(value) else {}
        except (TypeError, ValueError):
            return False
        return all(repr(held[key]) == repr(wanted[key]) for key in wanted)  # NaN equals NaN here.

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

    def _snapshot(self) -> Self:
        """The fitted model as it is now, to predict with while other threads refit this one."""
        with self._turn:
            if not hasattr(self, "_core"):
                check_is_fitted(self)
            self._offer_arguments()  # Predictions use threads too.
            twin = object.__new__(type(self))
            twin.__dict__ = vars(self).copy()
        return twin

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
        is_ours = not reset and (self._other_names or (names and not is_frame))
        if is_ours:  # scikit-learn reads only a frame's text names.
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
        self._target_names = check_table(y, learned, "y", may_rename=True)
        if not reset and self._input_names is None:  # The first labels are those to keep to.
            self._other_names = check_table(X, None, "X")
        return check_pairing(X=X, y=y, **per_row)

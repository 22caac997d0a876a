"""What `ELMRegressor` and `ELMClassifier` share."""

import copy
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray
from sklearn.utils.validation import check_is_fitted

from surefoot._elms.compiled import Elm
from surefoot._shared.arguments import (
    Options,
    dtype_name,
    flag,
    integer,
    optional,
    real,
    seed_from,
    text,
)
from surefoot._shared.arrays import Data, Floats, PathLike, as_cells, as_table
from surefoot._shared.estimator import Estimator
from surefoot._shared.frames import is_pandas
from surefoot._shared.progress import progress_bar
from surefoot._shared.warn import warn, warn_of_repeats
from surefoot._tables.cells import Form, Kind, saved_forms
from surefoot._tables.columns import (
    describe_cell,
    forms_to_options,
    is_raw,
    read_table,
    warn_of_words,
)
from surefoot._tables.forms import settle, survey


class ELMEstimator(Estimator):
    _compiled = Elm
    _core: Elm
    n_neurons: int | Literal["auto"]
    features: str
    merge_repeats: bool
    activation: str
    ridge: float | Literal["auto"]
    solver: str
    interval: str | None
    adapt: bool
    n_members: int
    subset_size: int | Literal["auto"]
    cw_penalty: float | Literal["auto"]
    dtype: DTypeLike
    n_jobs: int | None
    verbose: bool

    _saved_attributes = (*Estimator._saved_attributes, "_forms")
    #: Each column's `Form` as a plain tuple; none after a fit on numbers alone. It is None in a
    #: model from C++ or from an earlier release, whose columns are read literally.
    _forms: tuple[tuple[Any, ...], ...] | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.categorical = True
        return tags

    @property
    def features_(self) -> str:
        """The layer in use: "table" or "random"."""
        return self._snapshot()._core.features

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share in how the predictions vary. The shares add up to 1.

        It is the mean squared change when the column takes its value from another training row.
        Each access predicts up to 1,000 rows for every column.
        """
        core = self._snapshot()._core
        try:
            return core.feature_importances()
        except ValueError as error:
            raise AttributeError(str(error)) from None

    @property
    def n_neurons_(self) -> int:
        """The neurons in use, after pruning. Of a table layer, its bumps."""
        return self._snapshot()._core.n_neurons

    @property
    def ridge_(self) -> float:
        """The ridge in use."""
        return self._snapshot()._core.ridge

    def save(self, path: PathLike, trainable: bool = True, *, keep_rows: bool = False) -> None:
        """Write the fitted model to `path`, atomically. `surefoot.load` reads it back.

        The loaded model predicts the same. By default the file, like a pickle, holds no row.

        Parameters
        ----------
        path : str or path
            The file.
        trainable : bool, default True
            Keep the sums that `partial_fit` needs. Without them the file is about half as large.
        keep_rows : bool, default False
            Also keep **up to 20,000 training rows**, so that the loaded model learns exactly as
            this one would.
        """
        model, keep_rows = self._snapshot(), flag(keep_rows, "keep_rows")
        core = model._core.saving_training_rows() if keep_rows else model._core
        if not flag(trainable, "trainable"):
            if keep_rows:
                raise ValueError("keep_rows is True, but trainable is False; pass only one of them")
            core = core.without_training_rows()
        core._save(path, model._describe())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Unlike a pickle, a copy keeps the rows."""
        twin = type(self).__new__(type(self))
        with self._turn:
            twin.__dict__.update(copy.deepcopy(vars(self), memo))
        return twin

    def _options(self) -> Options:
        return {
            "n_neurons": optional(integer, self.n_neurons, "n_neurons"),
            "features": text(self.features, "features"),
            "merge_repeats": flag(self.merge_repeats, "merge_repeats"),
            "activation": text(self.activation, "activation"),
            "ridge": optional(real, self.ridge, "ridge"),
            "solver": text(self.solver, "solver"),
            "interval": "none" if self.interval is None else text(self.interval, "interval"),
            "adapt": flag(self.adapt, "adapt"),
            "n_members": integer(self.n_members, "n_members"),
            "subset_size": optional(integer, self.subset_size, "subset_size"),
            "cw_penalty": optional(real, self.cw_penalty, "cw_penalty"),
            "dtype": dtype_name(self.dtype),
            **self._midstream_options(),
        }

    def _midstream_options(self) -> Options:
        threads = optional(integer, self.n_jobs, "n_jobs", None)
        return {"n_jobs": 1 if threads is None else threads}

    @classmethod
    def _arguments_of(cls, options: Options) -> dict[str, Any]:
        return super()._arguments_of(options) | {
            "interval": None if options["interval"] == "none" else options["interval"],
            "n_jobs": None if options["n_jobs"] == 1 else options["n_jobs"],
        }

    def _new_core(self, **options: Any) -> Elm:
        return Elm(**self._options(), **options, seed=seed_from(self.random_state))

    def _snapshot(self) -> Self:
        """The fitted model as it is now, to predict with while other threads refit this one."""
        with self._turn:
            if not hasattr(self, "_core"):
                check_is_fitted(self)
            self._apply_midstream()  # Predictions use threads too.
            twin = object.__new__(type(self))
            twin.__dict__ = vars(self) | {"_core": self._core.__copy__()}
        return twin

    def _first_table(self, X: Data) -> tuple[NDArray[Any], Options]:
        """X as the core reads it, and the options that say which kind each column is."""
        if not is_raw(X):
            self._forms = ()
            return self._features(X, reset=True), {}
        self._check_columns(X, _shape(X), reset=True)
        forms = [*map(settle, survey(X))]
        self._forms = tuple(map(tuple, forms))
        return read_table(X, forms), forms_to_options(forms)

    def _column_forms(self) -> tuple[Form, ...]:
        if self._forms:
            return saved_forms(self._forms)
        times, categories = self._core.column_kinds()
        kinds = dict.fromkeys(times, Kind.TIME) | dict.fromkeys(categories, Kind.CATEGORY)
        columns, is_literal = range(self._core.n_inputs), self._forms is None
        return saved_forms(tuple((kinds.get(j, Kind.NUMBER), is_literal) for j in columns))

    def _table(self, X: Data, *, learns: bool = False) -> NDArray[Any]:
        """X as the fitted core reads it."""
        if not any(self._core.column_kinds()):
            cells = X.to_numpy() if is_pandas(X) else X  # Asking for its types takes far longer.
            if not (is_raw(cells) and is_raw(X)):
                table = as_table(cells, "X")
                self._check_columns(X, table.shape)
                return table
        self._check_columns(X, _shape(X))
        forms = self._column_forms()
        table = read_table(X, forms)
        warn_of_words(X, table, forms)
        if not learns:
            _warn_of_unseen(self._core, X, table)
        return table

    def _learn(
        self,
        core: Elm,
        X: Data,
        table: NDArray[Any],
        y: NDArray[Any],
        weights: Floats | None,
        groups: Data = None,
    ) -> None:
        """Add `table`, which is X as read, to `core`. That is the model from then on."""
        merged = core.n_merged if core.is_fitted else 0
        wild = core.wild_rows() if core.is_fitted else np.empty(0, np.int64)
        with progress_bar(type(self).__name__, self.verbose) as progress:
            if groups is None:
                core.partial_fit(table, y, weights, progress=progress)
            else:
                core.fit(table, y, weights, groups=_group_numbers(groups), progress=progress)
        self._core = core
        warn_of_repeats(core.n_merged - merged)
        if (now := core.wild_rows()).size:
            warn_of_wild(now[~np.isin(now, wild)])
        _warn_of_unlearned(core, X, table)


def warn_of_wild(rows: NDArray[np.int64]) -> None:
    if rows.size:
        warn(
            f"{rows.size} row(s) have a wild target, such as a code or a slipped decimal point, "
            f"and were left out: {rows[:5].tolist()}; `wild_rows_` lists all. Mend or drop them"
        )


def _shape(X: Data) -> tuple[int, ...]:
    return X.shape if hasattr(X, "shape") else np.array(X, dtype=object).shape


def _warn_of_unseen(core: Elm, X: Data, table: NDArray[Any]) -> None:
    for j in core._unseen_columns(table):
        name, cell = describe_cell(X, int(np.isnan(table[:, j]).argmin()), j)
        warn(
            f"column {name!r} of X holds only levels that the model has not learned, such as "
            f"{cell!r}, so it takes them all for an average one; if they are not new, spell or "
            "code them as they were in fit"
        )


def _warn_of_unlearned(core: Elm, X: Data, table: NDArray[Any]) -> None:
    for j, value in core.unlearned_values():
        rows = np.flatnonzero(np.isclose(table[:, j], value, rtol=0, atol=0, equal_nan=True))
        if rows.size:
            name, cell = describe_cell(X, int(rows[0]), j)
            warn(
                f"column {name!r} of X now holds {cell!r}, which it lacked when the layer was "
                "frozen, so the model cannot learn its effect; call fit on rows that include it, "
                "or shuffle the stream"
            )


def _group_numbers(groups: Data) -> NDArray[Any]:
    import pandas as pd

    labels = as_cells(groups, "groups")
    if labels.ndim != 1:
        raise ValueError(f"groups has shape {labels.shape}; pass one label per row, as a 1-D array")
    numbers: NDArray[Any] = pd.factorize(labels)[0]
    return numbers

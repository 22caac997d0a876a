"""ELMs and fleets on Dask, which the ``dask`` extra installs."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import dask.array
import dask.dataframe as dd
import numpy as np
from dask.delayed import Delayed, delayed
from dask.utils import key_split
from numpy.typing import NDArray

from surefoot._elms.base import warn_of_wild
from surefoot._elms.classifier import ELMClassifier, as_labels, class_numbers
from surefoot._elms.compiled import Elm, merge_summaries
from surefoot._elms.regressor import ELMRegressor
from surefoot._fleet.shards import forecast
from surefoot._shared.arrays import Data
from surefoot._shared.frames import is_pandas
from surefoot._shared.labels import check_pairing
from surefoot._shared.warn import warn_of_repeats
from surefoot._tables.cells import Form
from surefoot._tables.columns import forms_to_options, is_raw, read_table
from surefoot._tables.forms import merge_surveys, settle, survey

__all__ = ["fit", "forecast"]

_BARRIERS = ("barrier", "shuffle-barrier")

Model = TypeVar("Model", ELMRegressor, ELMClassifier)


def fit(model: Model, X: Data, y: Data) -> Model:
    """Fit `model` to a table that Dask holds in chunks, and return it.

    One pass draws a uniform sample of 20,000 rows from all chunks, on which this process designs
    the hidden layer. The next adds up the sums of least squares over the chunks. So the order of
    the rows does not matter. A robust fit or a classifier takes up to four passes more.

    The passes run on Dask's own scheduler, or on the `distributed.Client` if there is one, with one
    thread per task. Each computes X and y anew: persist them first if that is costly or random.

    Parameters
    ----------
    model : ELMRegressor or ELMClassifier
        Fitted in place, as by its `fit`. It is left as it was if anything fails.
    X : Dask array or DataFrame of shape (n, inputs)
        As for `fit`. Text columns take one more pass, which finds their forms.
    y : Dask array, Series or DataFrame of shape (n,) or (n, outputs)
        Partitioned as X is. An array of known chunks, or a NumPy array, is chunked to match.

    Examples
    --------
    >>> import dask.array as da
    >>> import surefoot.dask
    >>> X = da.random.default_rng(0).uniform(-1, 1, (40_000, 3), chunks=(10_000, 3))
    >>> model = surefoot.ELMRegressor(50, random_state=0)
    >>> model = surefoot.dask.fit(model, X, X[:, 0] * X[:, 1])
    >>> model.predict([[0.5, 0.6, 0.0]]).round(2)
    array([0.3])
    """
    if not isinstance(model, ELMRegressor | ELMClassifier):
        raise TypeError(
            f"model must be an ELMRegressor or an ELMClassifier, got {type(model).__name__}; "
            "other models learn in order, so feed them the chunks with partial_fit"
        )
    X, y = _chunked_alike(X, y)
    with model._all_or_nothing():
        # Only the width and the names of the columns are read here.
        model._check_columns(X._meta, (1, X.shape[1]), reset=True)
        model._check_target(None, getattr(y, "_meta", y), reset=True)
        forms: list[Form] = _find_forms(X)
        model._forms = tuple(map(tuple, forms))
        classes = None
        if isinstance(model, ELMClassifier):
            counts = _reduce(Counter.__add__, [delayed(_count)(part) for part in _chunks(y)])
            model.classes_ = classes = np.unique(np.array(list(counts), dtype=_label_type(y)))
            totals = np.array([counts[label] for label in classes.tolist()])
            core = model._core_for(totals, forms_to_options(forms))
        else:
            model._flat_target = y.ndim == 1
            core = model._new_core(**forms_to_options(forms))
        pairs = _pairs(X, y)
        while not core.is_fitted:
            shared = delayed(core, traverse=False)  # One copy in the graph, for all tasks.
            parts = [
                delayed(_summarize)(shared, pair, forms, classes, number)
                for number, pair in enumerate(pairs)
            ]
            core = core._absorb(_reduce(merge_summaries, parts))
        model._core = core
        warn_of_repeats(core.n_merged)
        warn_of_wild(core.wild_rows())
    return model


def _chunked_alike(X: Data, y: Data) -> tuple[Data, Data]:
    if not dask.is_dask_collection(X) or getattr(X, "ndim", None) != 2:
        raise TypeError(
            f"X must be a 2-D Dask array or a Dask DataFrame, got {type(X).__name__} of "
            f"{getattr(X, 'ndim', '?')} dimension(s); for data in memory use model.fit"
        )
    X = _whole_rows(X)
    heights = getattr(X, "chunks", [[np.nan]])[0]
    if not np.isnan(heights).any() and _is_array_of(y, sum(heights)):
        y = dask.array.asarray(y).rechunk({0: heights})
    if not dask.is_dask_collection(y) or (y := _whole_rows(y)).npartitions != X.npartitions:
        raise ValueError(
            f"y must be a Dask collection with the rows of X in the same {X.npartitions} chunks, "
            f"got {type(y).__name__} in {getattr(y, 'npartitions', 0)}; take both from one table"
        )
    return X, y


def _chunks(data: Data) -> list[Delayed]:
    return list(np.ravel(data.to_delayed()))


def _pairs(X: Data, y: Data) -> list[Delayed]:
    """Each chunk of X with its chunk of y."""
    if not all(isinstance(data, dd.DataFrame | dd.Series) for data in (X, y)):
        if _shuffles(X) != _shuffles(y):
            raise ValueError(
                "X and y come from separate shuffles, each of which orders its rows anew, so they "
                "would be mispaired; pass the columns of one frame, or persist it first"
            )
        return list(map(delayed(_pair), _chunks(X), _chunks(y)))
    # Planned apart, the two would each get a shuffle of their own, with another order of rows.
    return _chunks(
        dd.map_partitions(
            _pair,
            X.clear_divisions(),
            y.clear_divisions(),
            meta=X._meta,
            enforce_metadata=False,
            align_dataframes=False,
        )
    )


def _shuffles(data: Data) -> set[Any]:
    """The shuffles whose order is left to chance. Each has one task at which all rows wait."""
    return {key for key in data.__dask_graph__() if key_split(key) in _BARRIERS}


def _pair(X: Data, y: Data) -> tuple[Data, Data]:
    return X, y


def _whole_rows(data: Data) -> Data:
    return data.rechunk({1: -1}) if hasattr(data, "rechunk") and data.ndim == 2 else data


def _is_array_of(data: Data, rows: int) -> bool:
    return isinstance(data, np.ndarray | dask.array.Array) and data.shape[:1] == (rows,)


def _label_type(y: Data) -> Any:
    return y.dtype if isinstance(y, dask.array.Array) else None


def _find_forms(X: Data) -> list[Form]:
    if not is_raw(X._meta):
        return [Form() for _ in range(X.shape[1])]
    found = _reduce(merge_surveys, [delayed(survey)(chunk) for chunk in _chunks(X)])
    return [*map(settle, found)]


def _count(labels: Data) -> Counter[Any]:
    if not len(labels):
        return Counter()
    classes, counts = np.unique(as_labels(labels, "y"), return_counts=True)
    return Counter(dict(zip(classes.tolist(), counts.tolist(), strict=True)))


def _summarize(
    core: Elm, pair: tuple[Data, Data], forms: list[Form], classes: NDArray[Any] | None, number: int
) -> bytes:
    X, y = pair
    try:
        _check_order(X, y)
        if any(form.kind for form in forms) or is_raw(X):
            X = read_table(X, forms)
        if classes is not None and len(y):
            y = class_numbers(as_labels(y, "y"), classes)
        return core._summarize(X, y, number)
    except ValueError as error:
        raise ValueError(f"in chunk {number}: {error}") from None


def _check_order(X: Data, y: Data) -> None:
    """X and y may come from two tables, each in an order of its own."""
    if not is_pandas(X) or not is_pandas(y) or X.index.equals(y.index):
        return
    if X.index.sort_values().equals(y.index.sort_values()):
        raise ValueError("X and y hold their rows in different orders; take both from one table")
    check_pairing(X=X, y=y)


def _reduce(merge: Callable[[Any, Any], Any], parts: Sequence[Delayed]) -> Any:
    """Compute a fixed binary tree, so that the result is the same on any workers."""

    def tree(parts: Sequence[Delayed]) -> Delayed:
        half = len(parts) // 2
        return delayed(merge)(tree(parts[:half]), tree(parts[half:])) if half else parts[0]

    return tree(parts).compute()

"""Awkward and bad input, for both estimators."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from reference.elm_tables import METHODS, error, table
from surefoot import ELMClassifier, ELMRegressor

X, y = table(120)
X = np.round(4 * X)  # Every dtype holds these exactly.
y = np.round(y)
both = pytest.mark.parametrize("kind", [ELMRegressor, ELMClassifier])


def model(kind=ELMRegressor, **arguments):
    return kind(**{"n_neurons": 20, "random_state": 0} | arguments)


def answer(model, X):
    return model.predict_proba(X) if isinstance(model, ELMClassifier) else model.predict_interval(X)


def read_only(values):
    values = values.copy()
    values.flags.writeable = False
    return values


def as_pandas(values, dtype=None):
    if values.ndim == 1:
        return pd.Series(values, dtype=dtype)
    return pd.DataFrame(values, columns=list("abc"), dtype=dtype)


FORMS = {
    "read-only": read_only,
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "big-endian": lambda a: a.astype(">f8"),
    "float32": lambda a: a.astype(np.float32),
    "int8": lambda a: a.astype(np.int8),
    "list": lambda a: a.tolist(),
    "pandas": as_pandas,
    "nullable": lambda a: as_pandas(a, "Int64"),
    "polars": lambda a: pl.Series(a) if a.ndim == 1 else pl.DataFrame(a, schema=list("abc")),
}


@both
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_of_array(kind, form):
    expected = answer(model(kind, adapt=False).fit(X, y), X)
    assert_array_equal(answer(model(kind, adapt=False).fit(form(X), form(y)), form(X)), expected)


@both
def test_booleans(kind):
    expected = answer(model(kind).fit(1.0 * (X > 0), 1.0 * (y > 0)), 1.0 * (X > 0))
    assert_array_equal(answer(model(kind).fit(X > 0, y > 0), X > 0), expected)


def test_y_as_a_column():
    flat, column = model().fit(X, y), model().fit(X, y[:, None])
    assert_array_equal(column.predict(X), flat.predict(X)[:, None])
    assert_array_equal(column.predict_interval(X), flat.predict_interval(X)[:, None])
    with pytest.warns(UserWarning, match="column-vector"):
        classifier = model(ELMClassifier).fit(X, y[:, None])
    assert_array_equal(classifier.predict(X), model(ELMClassifier).fit(X, y).predict(X))


@pytest.mark.parametrize(("scale", "shift"), [(1e6, 1e9), (1e-9, 0), (1e300, 0), (1e-290, 0)])
@pytest.mark.parametrize("dof", [np.inf, 4])
def test_units_do_not_matter(scale, shift, dof):
    X, y = table(300)
    X[:, 0] = np.exp(2 * X[:, 0])
    expected = model(dof=dof).fit(X, y).predict_interval(X)
    bounds = model(dof=dof).fit(X, y * scale + shift).predict_interval(X)
    assert_allclose((bounds - shift) / scale, expected, atol=1e-6)
    X[:, :2] = X[:, :2] * scale + shift
    assert_allclose(model(dof=dof).fit(X, y).predict_interval(X), expected, atol=1e-6)


@both
def test_wrong_columns(kind):
    frame = as_pandas(X)
    fit = model(kind).fit(frame, y)
    for rows, message in [
        (frame[["b", "a", "c"]], r"order.*\['a', 'b', 'c'\]"),
        (frame.rename(columns={"b": "z"}), "- z"),
        (frame.assign(b="k7"), "column 'b'"),
        (frame[["a", "b"]], "- c"),
        (frame[:0], r"shape=\(0, 3\)"),
    ]:
        with pytest.raises(ValueError, match=f"(?s){message}"):
            fit.predict(rows)
        with pytest.raises(ValueError, match=f"(?s){message}"):
            fit.partial_fit(rows, y[: len(rows)])
    with pytest.raises(ValueError, match="2 features.*expecting 3"):
        model(kind).fit(X, y).predict(X[:, :2])


@both
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("call", ["fit", "partial_fit"])
def test_values_that_are_not_finite_are_refused_whole(kind, value, call):
    fit = model(kind).fit(X, y)
    before = answer(fit, X)
    bad_X, bad_y = np.tile(X, (50, 1)), np.tile(y, 50)
    bad_X[5999, 2] = np.inf
    with pytest.raises(ValueError, match="X contains .* row 5999, column 2"):
        getattr(fit, call)(bad_X, bad_y)
    with pytest.raises(ValueError, match="X contains .* row 5999, column 2"):
        fit.predict(bad_X)
    bad_y[7] = value
    with pytest.raises(ValueError, match="y contains .* row 7"):
        getattr(fit, call)(X, bad_y[:120])
    assert_array_equal(answer(fit, X), before)


@both
@pytest.mark.parametrize(
    "weights", [-np.ones(120), np.zeros(120), np.ones(3), [np.nan] * 120, 1e300, 1e-300]
)
def test_bad_weights(kind, weights):
    fit = model(kind)
    with pytest.raises(ValueError, match="sample_weight"):
        fit.fit(X, y, sample_weight=weights)
    with pytest.raises(NotFittedError):
        fit.predict(X)


def test_constant_and_repeated_columns():
    X, y = table(400, inputs=5)
    X[:, 3], X[:, 4] = 7.0, X[:, 0]
    fit = model(n_neurons=100).fit(X[:300], y[:300])
    assert fit.score(X[300:], y[300:]) > 0.9


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("arguments", [{}, {"dof": 4, "solver": "pruned"}], ids=str)
def test_nothing_to_learn(method, arguments):
    fit = model(interval=method, **arguments)
    assert_allclose(fit.fit(X, np.full(120, 0.1)).predict_interval(X + 1), 0.1, atol=1e-9)
    bounds = fit.fit(np.ones((120, 2)), y).predict_interval([[1, 1], [5, 9]])
    assert np.all((bounds[:, 0] < y.mean()) & (y.mean() < bounds[:, 1]))
    assert coverage_of(bounds[0]) > 0.7
    assert fit.fit(X[:1], [3.0]).predict(X) == pytest.approx(3.0)


def coverage_of(bounds):
    return np.mean((bounds[0] <= y) & (y <= bounds[1]))


@pytest.mark.parametrize("rows", [30, 80])
def test_more_columns_than_rows(rows):
    X, y = table(rows + 1000, inputs=200)
    y = y + 5 * X[:, 0]
    fit = ELMRegressor(random_state=0).fit(X[:rows], y[:rows])
    bounds = fit.predict_interval(X[rows:])
    assert fit.score(X[rows:], y[rows:]) > (-0.5 if rows == 30 else 0.5)
    assert np.mean((bounds[:, 0] < y[rows:]) & (y[rows:] < bounds[:, 1])) > 0.8


def test_rows_sorted_by_target():
    X, y = table(25_000)
    order = np.argsort(y)
    assert error(model(n_neurons=64).fit(X[order], y[order])) < 1.5 * error(
        model(n_neurons=64).fit(X, y)
    )


def test_a_level_in_percent():
    with pytest.raises(ValueError, match="got 90; use 0.9"):
        model().fit(X, y).predict_interval(X, 90)
    with pytest.raises(ValueError, match="got 90; use 0.9"):
        model(ELMClassifier).fit(X, y).is_confident(X, 90)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("n_neurons", v) for v in (0, 2.5, "many", 200_000, 10**30)),
        *(("ridge", v) for v in (-1, np.nan, None)),
        *(("n_jobs", v) for v in (0, 1.5, 10**6)),
        *(
            (name, "other")
            for name in ("activation", "solver", "interval", "dtype", "adapt", "dof")
        ),
        *((name, 0) for name in ("dof", "n_members", "subset_size", "cw_penalty")),
        ("random_state", -1),
    ],
)
def test_bad_arguments_are_named_and_change_nothing(name, value):
    fit = model(adapt=False).fit(X, y)
    before = fit.predict(X)
    with pytest.raises((ValueError, TypeError), match=name):
        fit.set_params(**{name: value}).fit(X[:, :2], y)
    assert_array_equal(fit.set_params(n_jobs=1).predict(X), before)

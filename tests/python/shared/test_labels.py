"""Names, indexes and masks are used or refused by every model, in every container."""

import pickle
from collections import namedtuple
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import surefoot
import surefoot.river
from surefoot.core import KalmanFilter, Mlp

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 3))
Y = X @ [1.0, 2.0, -3.0] + RNG.normal(0, 0.1, 80)
DAYS = pd.date_range("2024-01-01", periods=80)
SAME, SWAPPED = [0, 1, 2], [1, 0, 2]


class Use(NamedTuple):
    """How to make a model, teach it rows, ask about rows, and teach it one row."""

    make: object
    learn: object
    ask: object = None
    step: object = None


def make_filter(outputs=1):
    network = Mlp([3, outputs])
    return KalmanFilter(network, network.initial_weights(0), p0=1, q0=0, r0=0.1)


def classes(y):
    return y > 0


def predict(model, X):
    return model.predict(X)


def partial_fit(model, X, y):
    model.partial_fit(X, y)


def run(model, X, y):
    model.run(X, y)


def update(model, x, y):
    model.update(x, y)


MODELS = {
    "forecaster": Use(
        lambda: surefoot.Forecaster(horizon=80, hidden_layer_sizes=(), random_state=0),
        lambda m, X, y: m.run(y, X),
        lambda m, X: m.forecast(exog=X).mean,
        lambda m, x, y: m.update(y, x),
    ),
    "soft_sensor": Use(
        lambda: surefoot.SoftSensor(max_delay=5, random_state=0),
        lambda m, X, y: m.run(X, y, 1),
        lambda m, X: pickle.loads(pickle.dumps(m)).run(X, Y, 1).prediction,
        lambda m, x, y: m.update(x),
    ),
    "regressor": Use(lambda: surefoot.KalmanMLPRegressor((), random_state=0), run, predict, update),
    "elm_regressor": Use(
        lambda: surefoot.ELMRegressor(8, adapt=False, merge_repeats=False, random_state=0),
        partial_fit,
        predict,
    ),
    "elm_classifier": Use(
        lambda: surefoot.ELMClassifier(8, adapt=False, merge_repeats=False, random_state=0),
        lambda m, X, y: m.partial_fit(X, classes(y)),
        lambda m, X: m.predict_proba(X),
    ),
    "filter": Use(make_filter, run, predict, update),
}
STEPPING = [name for name, use in MODELS.items() if use.step]


def text(order):
    return ["abcd"[j] for j in order]


def frame(values, order):
    return pd.DataFrame(values, columns=text(order))


def tuples(values, order):
    return list(map(namedtuple("Row", text(order))._make, values))


def levels(order):
    return pd.MultiIndex.from_product([["t"], text(order)])


#: Each makes a table from its values and the numbers of its columns.
TABLES = {
    "pandas": frame,
    "objects": lambda v, order: pd.DataFrame(v, columns=pd.Index(text(order), dtype=object)),
    "numbered": lambda v, order: pd.DataFrame(v, columns=order),
    "integers": lambda v, order: pd.DataFrame(v, columns=np.add(order, 10)),
    "dates": lambda v, order: pd.DataFrame(v, columns=DAYS[order]),
    "levels": lambda v, order: pd.DataFrame(v, columns=levels(order)),
    "polars": lambda v, order: pl.DataFrame(v, text(order), orient="row"),
    "arrow": lambda v, order: pa.table(list(v.T), text(order)),
    "arrow batch": lambda v, order: pa.record_batch(list(v.T), text(order)),
    "namedtuples": tuples,
    "series": lambda v, order: [pd.Series(row, text(order)) for row in v],
}
ROWS = {
    **{f"{name} row": lambda v, o, make=make: make(v[None], o) for name, make in TABLES.items()},
    "series": lambda v, order: pd.Series(v, text(order)),
    "numbered": lambda v, order: pd.Series(v, order),
    "levels": lambda v, order: pd.Series(v, levels(order)),
    "namedtuple": lambda v, order: tuples([v], order)[0],
}
del ROWS["namedtuples row"], ROWS["series row"]


def taught(name, X=X, y=Y):
    model = MODELS[name].make()
    MODELS[name].learn(model, X, y)
    return model


def refuses(model, call, *arguments, match="order"):
    before = pickle.dumps(model)
    with pytest.raises((ValueError, TypeError), match=match):
        call(model, *arguments)
    assert pickle.dumps(model) == before


def with_copies(model, folder):
    model.save(folder / "model")
    return model, pickle.loads(pickle.dumps(model)), surefoot.load(folder / "model")


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("name", MODELS)
def test_reordered_columns_are_refused_even_after_saving(name, table, tmp_path):
    use, expected = MODELS[name], MODELS[name].ask(taught(name), X)
    for model in with_copies(taught(name, table(X, SAME)), tmp_path):
        assert_array_equal(use.ask(model, table(X, SAME)).ravel(), expected.ravel())
        refuses(model, use.ask, table(X[:, SWAPPED], SWAPPED))
        refuses(model, use.learn, table(X[:, SWAPPED], SWAPPED), Y)


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("name", STEPPING)
def test_a_reordered_row_is_refused(name, row):
    use = MODELS[name]
    model, plain = use.make(), use.make()
    for x, y in zip(X[:20], Y, strict=False):
        use.step(model, row(x, SAME), y)
        use.step(plain, x, y)
    refuses(model, use.step, row(X[0, SWAPPED], SWAPPED), 1.0)
    assert core_bytes(model) == core_bytes(plain)


def core_bytes(model):
    return model.weights.tobytes() if isinstance(model, KalmanFilter) else model._core._to_bytes()


@pytest.mark.parametrize("name", STEPPING)
def test_a_row_is_held_to_the_names_of_a_table(name):
    model, step = taught(name, frame(X, SAME)), MODELS[name].step
    for row in ("series", "namedtuple", "polars row"):
        step(model, ROWS[row](X[0], SAME), 1.0)
        refuses(model, step, ROWS[row](X[0], SWAPPED), 1.0)
    refuses(model, step, ROWS["series"](X[0], [0, 1, 3]), 1.0, match="'d'")


@pytest.mark.parametrize("name", MODELS)
def test_other_names_are_refused_whether_text_or_numbers(name):
    use = MODELS[name]
    refuses(taught(name, frame(X, SAME)), use.ask, frame(X, [0, 1, 3]), match="'d'")
    model, other = taught(name, TABLES["integers"](X, SAME)), TABLES["integers"](X, [0, 1, 3])
    refuses(model, use.ask, other, match=r"\[10, 11, 13\].*\[10, 11, 12\]")


@pytest.mark.parametrize("name", MODELS)
def test_names_that_come_after_bare_arrays_are_kept(name):
    model = taught(name)
    MODELS[name].learn(model, tuples(X, SAME), Y)
    refuses(model, MODELS[name].learn, tuples(X, SWAPPED), Y)


@pytest.mark.filterwarnings("ignore:X has feature names")
@pytest.mark.parametrize("name", MODELS)
def test_a_frame_that_comes_after_bare_arrays_fixes_the_names(name):
    model, table = taught(name), pd.DataFrame(X[::-1] + 0.1, columns=["a", "b", "c"])
    MODELS[name].learn(model, table, Y[::-1])
    refuses(model, MODELS[name].learn, table[["c", "b", "a"]], Y)


@pytest.mark.parametrize("name", STEPPING)
def test_itertuples_may_rename_what_is_no_identifier(name):
    table = pd.DataFrame(X, columns=["flow rate", "b", "c"])
    model, step = taught(name, table), MODELS[name].step
    step(model, next(table.itertuples(index=False)), 1.0)
    refuses(model, step, next(table[["b", "flow rate", "c"]].itertuples(index=False)), 1.0)


@pytest.mark.parametrize("name", MODELS)
def test_dicts_and_rows_that_disagree_are_refused(name):
    model, use = taught(name), MODELS[name]
    for table in (frame(X, SAME).to_dict("list"), frame(X, SAME).to_dict("records")):
        refuses(model, use.learn, table, Y, match=r"pandas\.")
    refuses(model, use.learn, tuples(X[:40], SAME) + tuples(X[40:], SWAPPED), Y, match="row 40")
    if use.step:
        refuses(model, use.step, {"a": 1, "b": 2, "c": 3}, 1.0, match=r"pandas\.Series")


def test_river_matches_features_by_name():
    first, second = (surefoot.river.KalmanMLPRegressor((), seed=0) for _ in range(2))
    for sample, y in zip(frame(X, SAME).to_dict("records"), Y, strict=True):
        first.learn_one(sample, y)
        second.learn_one(dict(reversed(sample.items())), y)
    assert first.predict_one(sample) == second.predict_one(sample)


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
@pytest.mark.parametrize("name", ["regressor", "elm_regressor", "filter"])
def test_reordered_targets_are_refused(name, table, tmp_path):
    use, targets = MODELS[name], np.c_[Y, -Y, 2 * Y]
    first = make_filter(3) if name == "filter" else use.make()
    use.learn(first, X, table(targets, SAME))
    for model in with_copies(first, tmp_path):
        use.learn(model, X, table(targets, SAME))
        refuses(model, use.learn, X, table(targets, SWAPPED))


@pytest.mark.parametrize("name", ["regressor", "filter"])
def test_the_reordered_targets_of_one_sample_are_refused(name):
    model = make_filter(3) if name == "filter" else MODELS[name].make()
    for _ in range(2):
        model.update(X[0], ROWS["series"](X[1], SAME))
        refuses(model, update, X[0], ROWS["series"](X[1], SWAPPED))


@pytest.mark.parametrize("name", ["regressor", "elm_regressor"])
def test_fit_forgets_the_names(name):
    model = taught(name, TABLES["integers"](X, SAME), frame(X, SAME))
    model.fit(X, X)
    MODELS[name].learn(model, TABLES["integers"](X, SWAPPED), frame(X, SWAPPED))


@pytest.mark.parametrize(
    "series", [lambda y, n: pd.Series(y, name=n), lambda y, n: pl.Series(n, y)]
)
@pytest.mark.parametrize("name", sorted({*MODELS} - {"forecaster", "soft_sensor"}))
def test_a_target_of_another_name_is_refused(name, series, tmp_path):
    for model in with_copies(taught(name, y=series(Y, "north")), tmp_path):
        MODELS[name].learn(model, X, series(Y, "north"))
        refuses(model, MODELS[name].learn, X, series(Y, "south"), match="'south'.*'north'")


@pytest.mark.parametrize(
    ("of_x", "of_y", "pair"),
    [
        (pd.RangeIndex(80), np.r_[0:5, 6, 5, 7:80], "row 5 is 6 in [yY] but 5 in"),
        (DAYS, DAYS[::-1], "row 0 is 2024-0"),
    ],
)
@pytest.mark.parametrize("name", MODELS)
def test_the_same_labels_in_another_order_are_refused(name, of_x, of_y, pair):
    if name == "soft_sensor" and of_x is DAYS:
        of_x, of_y, pair = pd.Index([*map("r{}".format, range(80))]), None, "row 0 is r0"
        of_y = of_x[::-1]  # Its results go by their stamps.
    with pytest.raises(ValueError, match=f"different indexes.*{pair}"):
        taught(name, pd.DataFrame(X, of_x), pd.Series(Y, of_y))


@pytest.mark.parametrize("name", sorted({*MODELS} - {"soft_sensor"}))
def test_other_labels_are_refused(name):
    with pytest.raises(ValueError, match="different indexes.*01-08"):
        taught(name, pd.DataFrame(X, DAYS + pd.Timedelta(days=7)), pd.Series(Y, DAYS))


@pytest.mark.parametrize(
    ("of_x", "of_y"),
    [
        (None, DAYS),
        (None, np.arange(80) * 3),
        (DAYS.tz_localize("UTC"),) * 2,
        (DAYS, DAYS.as_unit("s")),
    ],
)
@pytest.mark.parametrize("name", MODELS)
def test_an_index_that_agrees_or_was_reset_is_taken(name, of_x, of_y):
    model = taught(name, pd.DataFrame(X, of_x), pd.Series(Y, of_y))
    plain = taught(name, y=pd.Series(Y, of_y))
    assert_array_equal(MODELS[name].ask(model, X), MODELS[name].ask(plain, X))


@pytest.mark.parametrize(
    ("name", "argument"),
    [(name, "sample_weight") for name in ("regressor", "elm_regressor", "elm_classifier")]
    + [(name, "groups") for name in ("elm_regressor", "elm_classifier")],
)
def test_weights_and_groups_are_checked_too(name, argument):
    model, values = MODELS[name].make(), np.arange(80) % 8 + 1
    y = classes(Y) if name == "elm_classifier" else Y
    with pytest.raises(ValueError, match=f"X and {argument} have different indexes"):
        model.fit(pd.DataFrame(X, DAYS), y, **{argument: pd.Series(values, DAYS[::-1])})
    masked = {argument: np.ma.array(values, mask=np.arange(80) == 7)}
    refuses(model, lambda m: m.fit(X, y, **masked), match="7")


@pytest.mark.parametrize("rows", [False, True])
@pytest.mark.parametrize("name", ["forecaster", "soft_sensor", "elm_regressor", "elm_classifier"])
def test_masked_inputs_are_missing(name, rows):
    hidden = RNG.random(X.shape) < 0.05
    masked = np.ma.array(np.where(hidden, 1e6, X), mask=hidden)
    model, plain = (
        taught(name, list(masked) if rows else masked),
        taught(name, masked.filled(np.nan)),
    )
    assert core_bytes(model) == core_bytes(plain)


@pytest.mark.parametrize("name", STEPPING)
def test_masked_targets_are_missing(name):
    masked = np.ma.array(Y, mask=np.arange(80) % 9 == 8)
    assert core_bytes(taught(name, y=masked)) == core_bytes(taught(name, y=masked.filled(np.nan)))


WORDS = ["no", "yes", "no"] * 26


@pytest.mark.parametrize(
    "labels",
    [
        [*WORDS, "no", np.nan],
        [*WORDS, "no", None],
        pd.Series([*WORDS, "no", None]),
        pd.Series([*WORDS, "no", None], dtype="category"),
        pd.Series([0, 1, 0] * 26 + [0, None], dtype="Int64"),
        pl.Series([*WORDS, "no", None]),
        pa.array([True, False] * 39 + [True, None]),
        np.ma.array([*WORDS, "no", "no"], mask=np.arange(80) == 79),
        np.ma.array(np.arange(80) % 2, mask=np.arange(80) == 79),
    ],
)
def test_a_missing_label_is_no_class_and_no_group(labels):
    model = taught("elm_classifier")
    refuses(model, lambda m: m.fit(X, labels), match="y contains .* at row 79")
    refuses(model, lambda m: m.fit(X, Y > 0, groups=labels), match="groups contains .* at row 79")


TIMED = pl.DataFrame({"when": DAYS.to_numpy(), "a": X[:, 0], "b": X[:, 1]})


@pytest.mark.parametrize("name", ["forecaster", "regressor", "filter"])
def test_a_polars_column_of_times_is_no_number(name):
    refuses(MODELS[name].make(), MODELS[name].learn, TIMED, Y, match="times in column 'when'")
    with pytest.raises(TypeError, match="times in column 'when'"):
        surefoot.clean(TIMED)

"""Tables as users hold them: text, categories, booleans, dates and missing cells."""

import copy
import io
import pickle
import warnings

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import surefoot.dask
from cores import core_elm
from reference.elm_tables import orders
from surefoot import ELMClassifier, ELMRegressor
from surefoot._tables.cells import Form, Kind
from surefoot._tables.columns import read_table
from surefoot.intervals import coverage

frame, y = orders(1200)
new, y_new = orders(2000, seed=1)


def model(neurons=64, **arguments):
    return ELMRegressor(neurons, random_state=0, **arguments)


def rmse(fit, X=new, y=y_new):
    return np.sqrt(np.mean((fit.predict(X) - y) ** 2))


@pytest.fixture(scope="module")
def fit():
    return model().fit(frame, y)


def test_every_kind_is_learned(fit):
    assert fit.features_ == "table"
    assert rmse(fit) < 0.34
    assert 0.87 < coverage(y_new, fit.predict_interval(new)) < 0.93


def test_the_random_layer_reads_them_too():
    assert rmse(model(300, features="random").fit(frame, y)) < 0.45


def test_classes():
    classifier = ELMClassifier(64, random_state=0).fit(frame, np.digitize(y, [1, 2]))
    assert classifier.score(new, np.digitize(y_new, [1, 2])) > 0.78


FORMS = {
    "polars": pl.from_pandas,
    "polars in ms": lambda f: pl.from_pandas(f).cast({"day": pl.Datetime("ms")}),
    "polars dates": lambda f: pl.from_pandas(f).cast({"day": pl.Date, "shop": pl.Categorical}),
    "nanoseconds": lambda f: f.astype({"day": "datetime64[ns]"}),
    "zoned": lambda f: f.assign(day=f.day.dt.tz_localize("UTC")),
    "periods": lambda f: f.assign(day=f.day.dt.to_period("D")),
    "date objects": lambda f: f.assign(day=f.day.dt.date),
    "nullable": lambda f: f.convert_dtypes(),
    "arrow": lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda f: f.astype(object),
    "other codes": lambda f: f.assign(size=f["size"].astype(str).astype("category")),
    "csv": lambda f: pd.read_csv(io.StringIO(f.to_csv(index=False)), float_precision="round_trip"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_any_form_of_frame(fit, form):
    assert_array_equal(fit.predict(form(new)), fit.predict(new))
    assert_array_equal(fit.predict(form(new[:1])), fit.predict(new[:1]))
    quick = model(10, adapt=False)
    assert_array_equal(quick.fit(form(frame), y).predict(new), quick.fit(frame, y).predict(new))


STAMPS = pd.to_datetime(["1969-07-20 20:17:40.25", None, "2021-10-31 01:30:00.00"])
COLUMNS = {
    "single": np.float32([0.1, np.nan, 3]),
    "nullable": pd.array([2**53 + 1, None, 3]),
    "flags": [True, None, False],
    "marks": ["1.5", "N/A", " 2e3"],
    "text": ["a", None, "3"],
    "coded": pd.Categorical([7, None, 8]),
    "stamps": STAMPS,
    "nanoseconds": STAMPS.as_unit("ns"),
    "zoned": STAMPS.tz_localize("UTC").tz_convert("Europe/Paris"),
    "dates": STAMPS.date,
    "months": STAMPS.to_period("M"),
    "iso": ["2020-02-29", "?", "2020-03-01T10:00:00.5+02:00"],
    "no date": ["2020-02-30", "2020-02-01", None],
    "open ends": np.array(["9999-12-31", "0001-01-01", "2020-01-01"], "M8[ms]"),
    "arrow stamps": pd.array(STAMPS.tz_localize("UTC"), pd.ArrowDtype(pa.timestamp("us", "CET"))),
    "spans": pd.to_timedelta(["1.5s", None, "2D"]),
}


@pytest.mark.parametrize("cells", COLUMNS.values(), ids=COLUMNS)
@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("form", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas, np.array])
@pytest.mark.parametrize(
    "how", [{"is_literal": True}, {"zone": "Asia/Tokyo"}, {"zone": ""}], ids=str
)
def test_few_rows_are_read_as_many_are(cells, kind, form, how):
    def read(X):
        try:
            return read_table(X, [Form(kind, **how)])[:3].tobytes()
        except ValueError as error:
            return str(error).partition(" in column ")[2]

    many = form(pd.concat(10 * [pd.DataFrame({"x": cells})], ignore_index=True))
    assert read(many[:3]) == read(many)


@pytest.mark.parametrize("form", [np.array, lambda f: f.to_numpy().tolist()])
def test_a_table_without_names(fit, form):
    assert_array_equal(model().fit(form(frame), y).predict(form(new)), fit.predict(new))


def test_the_core_keeps_the_kinds_and_levels(fit, tmp_path):
    fit.save(tmp_path / "model", trainable=False)
    for twin in (surefoot.load(tmp_path / "model"), pickle.loads(pickle.dumps(fit))):
        assert_array_equal(twin.predict_interval(new), fit.predict_interval(new))


def test_levels_that_the_core_got_as_numbers(tmp_path):
    X = np.random.default_rng(0).integers(9, size=(200, 1))
    core = core_elm(10, category_columns=[0], random_state=0)
    core.fit(X, np.sin(X))
    core.save(tmp_path / "model")
    assert_array_equal(surefoot.load(tmp_path / "model").predict(X), core.predict(X)[:, 0])
    with pytest.raises(ValueError, match="category_columns.*from 0 to 0, got 3"):
        core_elm(category_columns=[3]).fit(X, X)
    with pytest.raises(ValueError, match="column 0 twice"):
        core_elm(category_columns=[0], time_columns=[0])


def test_an_unseen_level_is_an_average_one(fit):
    with pytest.warns(UserWarning, match="only levels"):
        unseen = fit.predict(new.assign(shop="new"))
    assert_array_equal(unseen, fit.predict(new.assign(shop=None)))
    assert abs(unseen.mean() - y_new.mean()) < 0.2


@pytest.mark.parametrize("rows", [2, 2000])
@pytest.mark.parametrize(
    "change", [{"shop": lambda f: f.shop + "x"}, {"size": lambda f: f["size"].cat.codes}]
)
def test_a_column_in_another_code_is_named(fit, change, rows):
    with pytest.warns(UserWarning, match=f"'{next(iter(change))}'.*only levels") as caught:
        fit.predict_interval(new[:rows].assign(**change))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("error")
def test_some_new_levels_are_no_reason_to_warn(fit):
    fit.predict(new[:1].assign(shop="new"))
    fit.predict(new[:3].assign(shop=["new", "newer", "shop 1"]))
    fit.predict(new[:3].assign(shop=["new", None, None]))
    copy.deepcopy(fit).partial_fit(new[:3].assign(shop="new"), y_new[:3])
    with_ids = model(10, adapt=False).fit(frame.assign(id=[f"a{i}" for i in frame.index]), y)
    with_ids.predict(new.assign(id=[f"b{i}" for i in new.index]))


def test_a_missing_cell_where_there_was_none_is_the_median():
    whole = frame.dropna()
    fit = model().fit(whole, y[whole.index])
    expected = fit.predict(new.assign(load=whole.load.median()))
    assert_allclose(fit.predict(new.assign(load=np.nan)), expected, atol=0.02)  # To one rank.
    assert np.isfinite(fit.predict_interval(new.assign(day=pd.NaT, rush=None))).all()


@pytest.mark.parametrize("mark", ["N/A", ".", "I/O Timeout", "#DIV/0!"])
def test_numbers_with_a_mark_for_missing(fit, mark):
    def marked(rows):
        return rows.assign(load=[mark if np.isnan(x) else repr(x) for x in rows.load])

    other = model().fit(marked(frame), y)
    assert_array_equal(other.predict(marked(new)), fit.predict(new))


def test_a_column_of_nothing_but_words_is_named(fit):
    with pytest.warns(UserWarning, match="'load'.*only words such as 'heavy'") as caught:
        predicted = fit.predict(new.assign(load="heavy"))
    assert caught[0].filename == __file__
    assert_array_equal(predicted, fit.predict(new.assign(load=np.nan)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame])
def test_a_time_of_day_is_a_number(form):
    stamps = pd.date_range("2020-01-01", periods=100, freq="611s")
    X, seconds = form({"at": list(stamps.time)}), 611.0 * np.arange(100)
    assert model(10).fit(X[::2], seconds[::2]).score(X[1::2], seconds[1::2]) > 0.99


def test_labels_with_underscores_are_not_numbers():
    X = pd.DataFrame({"cell": ["1_11", "11_1"] * 50})
    assert model(10).fit(X, [0, 1] * 50).score(X, [0, 1] * 50) > 0.99


def test_an_id_does_no_harm(fit):
    def named(rows, start):
        return rows.assign(id=[f"order {start + i}" for i in range(len(rows))])

    other = model().fit(named(frame, 0), y)
    assert rmse(other, named(new, 9999)) < 1.01 * rmse(fit)


def test_thousands_of_levels_are_learned_without_a_leak():
    (X, y), (X_new, y_new) = orders(8000, shops=1500), orders(3000, seed=1, shops=1500)
    fit = model().fit(X, y)
    assert rmse(fit, X_new, y_new) < 0.75 * rmse(
        model().fit(X.assign(shop=0), y), X_new.assign(shop=0), y_new
    )
    assert 0.88 < coverage(y_new, fit.predict_interval(X_new)) < 0.96


def test_a_holiday_is_the_same_day_in_a_leap_year():
    days = pd.DataFrame({"day": pd.date_range("1990-01-01", "2004-12-31")})
    sales = 5.0 * (days.day.dt.strftime("%m-%d") == "12-25")
    noisy = sales + np.random.default_rng(0).normal(size=len(days)) / 10
    assert np.abs(model().fit(days, noisy).predict(days) - sales).max() < 0.3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"load": "3 kg"}, "'3 kg' in column 'load', which is read as numbers"),
        ({"day": "2020-13-45"}, "'2020-13-45' in column 'day', which is read as times"),
        ({"day": 3.5}, "3.5 in column 'day', which is read as times"),
        ({"load": pd.Timestamp("2020-01-01")}, "column 'load', which is read as numbers"),
        ({"load": np.inf}, "X contains inf"),
    ],
)
def test_a_column_of_another_kind(fit, change, message):
    with pytest.raises(ValueError, match=message):
        fit.predict(new.assign(**change))


def test_columns_in_another_order(fit):
    with pytest.raises(ValueError, match="order"):
        fit.predict(new[new.columns[::-1]])


def test_a_stream_with_a_frozen_layer_is_nearly_a_batch_fit():
    X, y = orders(40_000)
    stream = model()
    with warnings.catch_warnings(action="error"):
        for start in range(0, len(y), 10_000):
            stream.partial_fit(X[start : start + 10_000], y[start : start + 10_000])
    assert rmse(stream) < 1.02 * rmse(model().fit(X, y))
    assert 0.88 < coverage(y_new, stream.predict_interval(new)) < 0.92


@pytest.mark.parametrize(
    ("change", "message"), [({"shop": "late"}, "'shop'.*'late'"), ({"valve": 7.5}, "'valve'.*7.5")]
)
def test_what_a_robust_fit_cannot_learn_after_the_freeze_is_named(change, message):
    X, y = orders(10_500)
    X["valve"] = 0.0
    stream = model(10, adapt=False, dof=4).partial_fit(X[:10_000], y[:10_000])
    with pytest.warns(UserWarning, match=f"{message}.*frozen") as caught:
        stream.partial_fit(X[10_000:].assign(**change), y[10_000:])
    assert caught[0].filename == __file__


def test_dask_partitions_share_no_dictionary():
    X, y = orders(25_000)
    X["shop"] = X.shop.str.replace("shop 1", "1")  # The first partition's shops are all numbers.
    parts = dd.from_pandas(X.assign(y=y).sort_values("shop", ignore_index=True), npartitions=5)
    fit = surefoot.dask.fit(model(), parts[list(X)], parts["y"])
    assert rmse(fit, new.assign(shop=new.shop.str.replace("shop 1", "1"))) < 0.32

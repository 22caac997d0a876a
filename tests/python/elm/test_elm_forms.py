"""Cells as people write them: the form that a fit settles, and how later tables are read by it."""

import copy
import pickle
from zoneinfo import ZoneInfo

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils import get_tags

import surefoot.dask
from surefoot import ELMClassifier, ELMRegressor, KalmanMLPRegressor
from surefoot._elms.compiled import level_codes
from surefoot._tables.cells import Kind
from surefoot._tables.columns import read_table
from surefoot._tables.forms import merge_surveys, settle, survey

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

rng = np.random.default_rng(0)
AMOUNTS = rng.normal(0, 3000, 60).round(2)
WHOLE = rng.choice(np.arange(100, 9000), 60, replace=False)
TIMES = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 10**6, 60), "min")
CONTAINERS = [lambda X: X, pl.from_pandas, pa.Table.from_pandas]


def column(cells):
    return pd.DataFrame({"x": cells})


def form_of(X):
    return settle(survey(X)[0])


def read(cells, later=None, container=CONTAINERS[0]):
    """The later cells by the form of the first ones. Each must read the same alone."""
    forms = [form_of(container(column(cells)))]
    X = column(cells if later is None else later)
    together = read_table(container(pd.concat(20 * [X], ignore_index=True)), forms)[: len(X), 0]
    alone = [read_table(container(X)[i : i + 1], forms)[0, 0] for i in range(len(X))]
    assert_array_equal(alone, together)
    return together


def seconds(times):
    return np.asarray(times, "M8[s]").astype(float)


NUMBERS = {
    "dollars": "${:,.2f}".format,
    "debits": lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})",
    "sign first": lambda x: f"{'-' * (x < 0)}£{abs(x)}",
    "code": "CHF {:,.2f}".format,
    "swiss": lambda x: f"{x:,.2f}".replace(",", "'"),
    "unit": "{} kg".format,
    "area": "{} m2".format,
    "volts": "{}V".format,
    "percent": "{}%".format,
    "comma": lambda x: str(x).replace(".", ","),
    "german": lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")),
    "french": lambda x: f"{x:,.2f}".translate(str.maketrans(",.-", "\u202f,\u2212")),
}


@pytest.mark.parametrize("write", NUMBERS.values(), ids=NUMBERS)
def test_numbers_among_words(write):
    cells = [*map(write, AMOUNTS.tolist()), "Bad", "#DIV/0!", "", None]
    assert_array_equal(read(cells), [*AMOUNTS, *4 * [np.nan]])


@pytest.mark.parametrize("style", ["${:,}", "{:,}", "{}kg", "{} A", "{}.", "{} sq ft"])
def test_whole_numbers(style):
    assert_array_equal(read([*map(style.format, WHOLE)]), WHOLE)


def test_one_word_among_a_few_numbers_is_no_level():
    assert_array_equal(read([*"123" * 5, "Bad"])[-2:], [3, np.nan])


def test_the_fit_settles_what_one_cell_would_not():
    assert read(["1,5", "2,25"], ["1,200"]) == 1.2
    assert read(["1,000,000", "2,500"], ["1,200"]) == 1200
    assert read(["$5", "$7"], ["$1,200"]) == 1200
    assert read(["$5", "$7"], [3.5]) == 3.5
    assert read(["31/12/2020"], ["01/02/2021"]) == seconds(["2021-02-01"])
    assert read(["12/31/2020"], ["01/02/2021"]) == seconds(["2021-01-02"])
    assert read(["12/31/2020"], ["2021-03-04"]) == seconds(["2021-03-04"])


DAYS = ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y"]


@pytest.mark.parametrize("day", [*DAYS, "%Y-%m-%d", "%d%b%Y"])
@pytest.mark.parametrize("clock", ["", " %H:%M", " %I:%M:%S %p", " %H:%M UTC"])
def test_dates_among_words(day, clock):
    times = TIMES if clock else TIMES.normalize()
    assert_array_equal(read([*times.strftime(day + clock), "open"]), [*seconds(times), np.nan])


def test_months_and_times_of_day():
    for style in ("%Y-%m", "%b %Y", "%m/%Y"):
        assert_array_equal(read(TIMES.strftime(style)), seconds(TIMES.to_numpy().astype("M8[M]")))
    assert_array_equal(read(["8:30", "12:00:05", "1:00 PM"]), [30600, 43205, 46800])


@pytest.mark.parametrize("mark", ["9999-12-31", "0000-00-00", "0001-01-01 00:00:00", "31/12/9999"])
def test_a_placeholder_date_is_missing(mark):
    cells = [mark, *TIMES.strftime("%d/%m/%Y %H:%M" if "/" in mark else "%Y-%m-%d %H:%M")]
    assert_array_equal(read(cells), [np.nan, *seconds(TIMES)])


LABELS = {
    "prefix": [f"s{n}" for n in WHOLE],
    "word and number": [f"shop {n}" for n in WHOLE],
    "suffix": [f"{n}A" for n in WHOLE],
    "invoices": [*map(str, WHOLE), "C5363", "C5364", "8512A"],
    "zips": [f"{n:05}" for n in WHOLE],
    "long": [str(10**17 + n) for n in WHOLE],
    "phones": [f"555-{n}" for n in WHOLE],
    "streets": [f"{n} {['Elm', 'Oak', 'Ash'][n % 3]}" for n in WHOLE],
    "versions": [f"{1 + n % 3}.{1 + n % 7}.{10 + n % 9}" for n in WHOLE],
    "seasons": [f"{n}-{n % 100 + 1:02}" for n in range(2000, 2014)] * 3,
    "top coded": ["1", "2", "3", "4+"] * 5,
    "many top coded": [*"12345678", "9+"] * 5,
    "rooms": ["2 bed", "3 bed", "4 bed", "studio"] * 5,
    "ranges": ["18-24", "25-34", "35-44"],
    "titles": ["300", "1984", "Up", "Jaws", "Heat"],
    "declared": pd.Categorical(WHOLE),
}


@pytest.mark.parametrize("cells", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize("container", CONTAINERS)
def test_labels_stay_levels(cells, container):
    X = column(cells)
    if container is pl.from_pandas and isinstance(cells, pd.Categorical):
        X = X.astype(str).astype("category")  # polars has only categories of text.
    assert form_of(container(X)).kind == Kind.CATEGORY
    assert len(set(read(X.x, container=container))) == len(set(cells))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*map(str, AMOUNTS), "<0.5"], "'<0.5' in column 'x'.*mend.*category"),
        ([*map("{} kg".format, WHOLE), "3 lb"], "'3 lb' in column 'x'.*kg"),
        ([*map("${}".format, WHOLE), *map("£{}".format, WHOLE)], "in column 'x'"),
        ([*map("{}%".format, WHOLE), "0.05"], "'0.05' in column 'x'"),
        ([*map(str, AMOUNTS), "1,5"], "'1,5' in column 'x'"),
        (["1,200", "3,400"], "'x'.*'1,200'.*decimal.*thousands"),
        (["1.200 €", "3.400 €"], "'x'.*'1.200 €'.*decimal.*thousands"),
        (["01/01/2020", "01/02/2020"], "'x'.*'01/02/2020'.*to_datetime"),
        ([*TIMES.strftime("%d/%m/%Y"), "12/31/2020"], "'12/31/2020' in column 'x'"),
        (TIMES.strftime("%Y-%d-%m"), "in column 'x'.*%Y-%m-%d"),
    ],
)
def test_what_is_not_settled_is_refused_and_the_model_stays(cells, message):
    model = ELMRegressor(5, random_state=0).fit(column([*map("${}".format, WHOLE)]), WHOLE)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match=message):
        model.fit(column(cells), np.arange(len(cells)))
    assert pickle.dumps(model) == before


def test_levels_match_across_spellings_unless_the_fit_told_them_apart():
    cells = ["North", "a", "A", "01234"] * 3 + ["NORTH"]
    assert len(set(read(cells, ["North", "north ", " NORTH"]))) == 1
    lower, upper, spaced = read(cells, ["a", "A", " A"])
    assert lower != upper == spaced
    assert read(cells, [1234]) == read(cells, ["01234"])
    assert form_of(column(cells)).spellings == ("A", "a")


def test_a_form_lists_no_ids():
    ids = [f"{letter}{n}" for letter in "kK" for n in range(200)]
    assert form_of(column(ids * 2)).spellings == ()
    assert form_of(column(ids * 3)).spellings == ()
    assert len(set(read(ids * 3, ["k1", "K1"]))) == 2


def test_a_survey_is_bounded_and_the_same_in_any_chunks():
    X = column([f"k{n}" for n in np.random.default_rng(0).integers(0, 20_000, 30_000)])
    assert merge_surveys(survey(X[:9000]), survey(X[9000:])) == survey(X)
    assert len(survey(X)[0].texts) == 5000


@pytest.mark.parametrize("zone", ["Australia/Sydney", ZoneInfo("Europe/Paris"), "+05:30"])
@pytest.mark.parametrize("container", CONTAINERS)
def test_times_are_on_the_wall_clock_of_the_fit(zone, container):
    if container is pl.from_pandas and zone == "+05:30":
        zone = "Asia/Kolkata"  # polars has no such offsets.
    local = TIMES.tz_localize("UTC").tz_convert(zone)
    wall = local.tz_localize(None)
    for later in (local, wall, local.tz_convert("America/Lima"), local.astype(str)):
        assert_array_equal(read(local, later, container), seconds(wall))
    assert_array_equal(read(local.astype(str), container=container), seconds(wall))


def test_an_offset_is_not_passed_on_to_later_rows():
    cells = ["2024-01-01T05:00+05:00", "2024-01-01T05:00"]
    assert_array_equal(read(TIMES, cells), seconds(["2024-01-01T00", "2024-01-01T05"]))


@pytest.mark.parametrize(
    "container",
    [*CONTAINERS, lambda X: pa.Table.from_pandas(X).to_pandas(types_mapper=pd.ArrowDtype)],
)
def test_a_null_in_a_dictionary_is_missing(container):
    cells = pd.Categorical(["x", None, "y"])
    assert_array_equal(read(cells, container=container), read(cells))
    assert np.isnan(read(cells)[1])


def test_the_forms_go_with_the_model(tmp_path):
    X = pd.DataFrame({"cost": [*map(NUMBERS["german"], AMOUNTS)], "on": TIMES.strftime("%d/%m/%Y")})
    y = AMOUNTS / 3000 + seconds(TIMES) / 1e7
    model = ELMRegressor(10, random_state=0).fit(X, y)
    row = pd.DataFrame({"cost": ["1.200 €"], "on": ["01/02/2021"]})
    plain = pd.DataFrame({"cost": [1200.0], "on": pd.to_datetime(["2021-02-01"])})
    model.save(tmp_path / "model")
    parts = dd.from_pandas(X.assign(y=y), npartitions=30)
    spread = surefoot.dask.fit(ELMRegressor(10, random_state=0), parts[list(X)], parts["y"])
    loaded, unpickled = surefoot.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))
    for twin in (loaded, unpickled, copy.copy(model), spread):
        assert twin._forms == model._forms
        assert_allclose(twin.predict(row), twin.predict(plain))
    assert b"surefoot._elms" not in pickle.dumps(model)


def test_a_model_without_forms_reads_literally():
    X = pd.DataFrame({"shop": ["A", "b"] * 30, "n": AMOUNTS, "at": TIMES})
    model = ELMRegressor(10, random_state=0).fit(X, AMOUNTS)
    del model._forms
    row = pd.DataFrame({"shop": ["A "], "n": ["007"], "at": ["9999-12-31T02:00+02:00"]})
    expected = [*level_codes(["A "]), 7, *seconds(["9999-12-31"])]
    assert_array_equal(pickle.loads(pickle.dumps(model))._table(row), [expected])
    with pytest.raises(ValueError, match="'Bad' in column 'n'"):
        model.predict(row.assign(n="Bad"))


def test_words_in_a_column_that_was_empty_are_refused():
    with pytest.raises(ValueError, match="'north' in column 'x'"):
        read([None, None], ["north"])


def test_intervals_as_classes_get_a_remedy():
    with pytest.raises(ValueError, match=r"Interval.*y\.astype\(str\)"):
        ELMClassifier().fit(column(AMOUNTS), pd.cut(AMOUNTS, 3))


def test_tags_say_what_the_models_take():
    assert get_tags(ELMRegressor()).input_tags.categorical
    for marks, allowed in [(np.nan, True), ([-9999, np.nan], True), (-9999, False), (None, False)]:
        assert get_tags(KalmanMLPRegressor(missing_values=marks)).input_tags.allow_nan is allowed

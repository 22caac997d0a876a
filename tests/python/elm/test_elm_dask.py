import os
import pickle
import sys
import warnings

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import surefoot.dask
from reference import elm as reference
from reference.elm_tables import blobs, error, table
from surefoot import ELMClassifier, ELMRegressor
from surefoot.intervals import coverage

X, y = table(60_000)
X_new, y_new = table(5000, seed=1)


def model(neurons=64, **arguments):
    return ELMRegressor(neurons, random_state=0, **arguments)


def chunked(values, rows=7000):
    return da.from_array(values, chunks=rows)


def assert_as_good_as_one_machine(fit):
    rmse = [
        np.sqrt(np.mean((m.predict(X_new) - y_new) ** 2))
        for m in (fit, model(fit.n_neurons).fit(X, y))
    ]
    assert rmse[0] < 1.03 * rmse[1]
    assert 0.88 <= coverage(y_new, fit.predict_interval(X_new)) <= 0.92


def test_the_sums_hold_every_row_whatever_the_chunks():
    inputs = da.from_array(X, chunks=((1, 0, 25_000, 34_999), 2))
    targets = np.column_stack([y, -y])
    fit = surefoot.dask.fit(model(20, ridge=1.0, adapt=False), inputs, chunked(targets))
    hidden = fit._core.hidden
    assert_allclose(
        fit.predict(X_new),
        reference.Ridge(hidden(X), targets, 1.0).predict(hidden(X_new)),
        atol=1e-8,
    )


def test_a_small_table_and_numpy_targets():
    fit = surefoot.dask.fit(model(), chunked(X[:900], 200), y[:900])
    assert error(fit) < 0.15
    assert error(pickle.loads(pickle.dumps(fit)).partial_fit(X[900:5000], y[900:5000])) < error(fit)


def test_a_robust_fit_of_a_frame():
    frame = pd.DataFrame(X, columns=list("abc")).assign(y=y + 50 * (np.arange(len(y)) % 10 == 0))
    parts = dd.from_pandas(frame, npartitions=6)
    parts = parts.map_partitions(
        lambda part: part[part.index >= 10_000]
    )  # The first partition is now empty.
    fit = surefoot.dask.fit(model(dof=4), parts[list("abc")], parts["y"])
    assert list(fit.feature_names_in_) == list("abc")
    assert fit.score(pd.DataFrame(X_new, columns=list("abc")), y_new) > 0.95


def test_a_classifier_whose_chunks_each_hold_one_class():
    X, y, truth = blobs(30_000)
    frame = pd.DataFrame(X, columns=["u", "v"]).assign(label=np.array(["a", "b", "c"])[y])
    parts = dd.from_pandas(frame.sort_values("label", ignore_index=True), npartitions=7)
    fit = ELMClassifier(30, class_weight="balanced", random_state=0)
    surefoot.dask.fit(fit, parts[["u", "v"]], parts["label"])
    assert list(fit.classes_) == ["a", "b", "c"]
    assert np.abs(fit.predict_proba(frame[["u", "v"]]) - truth).sum(axis=1).mean() < 0.08


def test_bad_input_leaves_the_model():
    fit = model(10).fit(X[:99, :2], y[:99])
    before, holed = fit.predict(X_new[:, :2]), X.copy()
    holed[7003, 1] = np.inf
    for inputs, targets, message in [
        (chunked(holed), y, "chunk 1: X contains inf.* at row 3, column 1"),
        (X, y, "model.fit"),
        (chunked(X), chunked(y[:-9000]), "same 9 chunks"),
        (chunked(X), chunked(y[:-1]), "chunk 8: X has 4000 rows but y has 3999"),
        (chunked(X[:0]), y[:0], "no rows"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            surefoot.dask.fit(fit, inputs, targets)
    assert_array_equal(fit.predict(X_new[:, :2]), before)
    with pytest.raises(TypeError, match="ELMRegressor"):
        surefoot.dask.fit(object(), chunked(X), y)


@pytest.mark.skipif(sys.platform == "win32", reason="starts worker processes")
def test_two_worker_processes_sorted_rows_and_a_death(tmp_path):
    order = np.argsort(X[:, 0])
    inputs, targets = chunked(X[order]), chunked(y[order])
    expected = surefoot.dask.fit(model(), inputs, targets)
    assert_as_good_as_one_machine(expected)

    def die_on_second_visit(block, block_id=None):
        """Ends the worker in the pass that sums, and notes who computed what."""
        if block_id[0] == 5:
            visits = len(list(tmp_path.glob("visit-*")))
            (tmp_path / f"visit-{visits}").write_text(str(os.getpid()))
            if visits == 1:
                os._exit(1)
        return block

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        fit = surefoot.dask.fit(
            model(), inputs.map_blocks(die_on_second_visit, meta=X[:0]), targets
        )
    workers = [int(path.read_text()) for path in sorted(tmp_path.glob("visit-*"))]
    assert len(workers) >= 3
    assert workers[1] not in (workers[2], os.getpid())
    assert_array_equal(fit.predict_interval(X_new), expected.predict_interval(X_new))


@pytest.mark.parametrize("fresh", [model, lambda: ELMClassifier(30, random_state=0)])
def test_the_columns_of_a_frame_that_was_just_merged(fresh):
    inputs = pd.DataFrame(X[:6000], columns=list("abc"))
    target = y[:6000] if fresh is model else y[:6000] > np.median(y)
    left = dd.from_pandas(inputs.reset_index(), npartitions=6)
    right = pd.DataFrame({"y": target}).reset_index().sample(frac=1, random_state=0)
    merged = left.merge(dd.from_pandas(right, npartitions=5, sort=False), on="index")
    with dask.config.set(scheduler="threads", num_workers=4):
        fit = surefoot.dask.fit(fresh(), merged[list("abc")], merged["y"])
    assert fit.score(inputs, target) > 0.9


def test_arrays_from_a_merged_frame_are_refused_until_it_is_persisted():
    rows = pd.DataFrame({"x": X[:300, 0], "y": 2 * X[:300, 0]}).reset_index()
    left, right = (dd.from_pandas(rows[["index", name]], npartitions=3) for name in "xy")
    merged = left.merge(right, on="index")
    with pytest.raises(ValueError, match="separate shuffles"):
        surefoot.dask.fit(model(), merged[["x"]].values, merged["y"].values)
    merged = merged.persist()
    with warnings.catch_warnings(action="error"):
        fit = surefoot.dask.fit(model(), merged[["x"]].values, merged["y"].values)
    assert fit.score(X[:300, :1], rows["y"]) > 0.99


def test_frames_that_are_indexed_apart_are_refused():
    inputs = dd.from_pandas(pd.DataFrame(X[:200], np.arange(200) + 1), npartitions=2)
    target = dd.from_pandas(pd.Series(y[:200], np.arange(200) + 8), npartitions=2)
    with pytest.raises(ValueError, match="different indexes"):
        surefoot.dask.fit(model(), inputs, target)


@pytest.mark.parametrize("form", ["array", "frame"])
@pytest.mark.filterwarnings("ignore:Dask annotations")
def test_annotated_retries(form, tmp_path):
    def fail_once(part):
        if len(part) and not (tmp_path / "failed").exists():
            (tmp_path / "failed").touch()
            raise OSError("the disk is busy")
        return part

    if form == "array":
        inputs, target = chunked(X[:900], 300).map_blocks(fail_once, meta=X[:0]), y[:900]
    else:
        frame = dd.from_pandas(pd.DataFrame(X[:900]).assign(y=y[:900]), npartitions=3)
        frame = frame.map_partitions(fail_once, meta=frame._meta)
        inputs, target = frame[[0, 1, 2]], frame["y"]
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 60}
    client = Client(processes=False, protocol="tcp", n_workers=1, threads_per_worker=1, **options)
    with client, dask.annotate(retries=2):
        fit = surefoot.dask.fit(model(), inputs, target)
    assert (tmp_path / "failed").exists()
    assert error(fit) < 0.15


def test_rows_that_were_shuffled_apart_are_refused():
    parts = dd.from_pandas(pd.DataFrame({"x": X[:200, 0], "y": y[:200]}), npartitions=2)
    with pytest.raises(ValueError, match="different orders"):
        surefoot.dask.fit(model(), parts[["x"]], parts["y"].map_partitions(lambda part: part[::-1]))


def test_a_dask_frame_with_swapped_columns_is_refused():
    table = pd.DataFrame(X[:200]).add_prefix("x")
    fit = model().fit(table, y[:200])
    with pytest.raises(ValueError, match="order"):
        fit.predict(dd.from_pandas(table.iloc[:, ::-1], npartitions=2))

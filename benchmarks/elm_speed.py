"""The ELM's speed and memory, on one thread unless a part says otherwise."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil

import machine
from common import Floats, best_seconds, geometric_mean, main, publish, uci_splits
from elm_peers import CQR, UCI, hpelm_network
from interpreter import interpreter
from surefoot import ELMRegressor
from surefoot._elms.compiled import Elm

plain = partial(ELMRegressor, 512, ridge=1e-3, adapt=False, interval=None, random_state=0)


def friedman(rows: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Friedman's first function: ten inputs, of which five matter, and noise of deviation 1."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 10))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2
    return X, y + 10 * X[:, 3] + 5 * X[:, 4] + rng.normal(size=rows)


@contextmanager
def elsewhere(**variables: str) -> Iterator[Callable[[str], None]]:
    """An `interpreter` that has `plain` and `friedman`."""
    with interpreter(**variables) as run:
        run("import functools, numpy as np, surefoot; Floats = np.ndarray")
        run(f"plain = functools.partial(surefoot.ELMRegressor, *{plain.args}, **{plain.keywords})")
        run(inspect.getsource(friedman))
        yield run


def one_row(data: Path) -> None:
    """Means over a run of calls, so that `partial_fit` pays for the solves that it puts off."""
    (X, y), (more, targets) = friedman(20_000), friedman(1024, seed=1)
    frame = pd.DataFrame(X).add_prefix("x")
    on_array, on_frame = (
        ELMRegressor(features="random", random_state=0).fit(each, y) for each in (X, frame)
    )
    raw = pd.read_csv(data / "tables" / "hotel.csv.gz", nrows=2000)
    on_raw = ELMRegressor(random_state=0).fit(raw.iloc[:, :-1], raw.iloc[:, -1])

    def learn(i: int) -> ELMRegressor:
        return on_array.partial_fit(more[i : i + 1], targets[i : i + 1])

    array_row, frame_row, raw_row = X[:1], frame[:1], raw.iloc[:1, :-1]
    calls = {  # each with the place of the call that it is compared to
        "`predict`, array": (lambda _: on_array.predict(array_row), 0),
        "`predict`, frame": (lambda _: on_frame.predict(frame_row), 0),
        "`predict`, raw frame": (lambda _: on_raw.predict(raw_row), 0),
        "`predict_interval`": (lambda _: on_array.predict_interval(array_row), 3),
        "`partial_fit`": (learn, 3),
        "`partial_fit` and `predict_interval` in turns": (
            lambda i: learn(i).predict_interval(array_row),
            3,
        ),
    }

    def repeat(call: Callable[[int], object]) -> None:
        for i in range(len(more)):
            call(i)

    times = best_seconds(*(partial(repeat, call) for call, _ in calls.values()), repeats=3)
    names = list(calls)
    rows = [
        (
            name,
            f"{1e6 * t / len(more):.0f} µs",
            *((f"{t / times[base]:.1f}", names[base]) if name != names[base] else ("", "")),
        )
        for (name, (_, base)), t in zip(calls.items(), times, strict=True)
    ]
    publish("elm-one-row", ["One row", "Time", "Ratio", "To"], rows)


def hpelm(data: Path) -> None:
    X, y = friedman(100_000)
    rows = []
    for dtype, precision in [("float64", "double"), ("float32", "single")]:
        own, peer = best_seconds(
            lambda dtype=dtype: plain(dtype=dtype).fit(X, y),
            lambda p=precision: hpelm_network(10, 512, norm=1.0, precision=p).train(X, y, "r"),
        )
        rows.append((dtype, f"{own:.2f} s", f"{peer:.2f} s", f"{peer / own:.2f}×"))
    publish("elm-hpelm", ["Precision", "surefoot", "hpelm", "Faster by"], rows)


def gram(data: Path) -> None:
    """With one input and relu, all but a few percent of a row's time is HᵀH."""
    with elsewhere(SUREFOOT_MAX_ISA="avx2") as run:
        run("X, y = friedman(120_000)")
        code = "plain(activation='relu').fit(X[:{0}, :1], y[:{0}])"
        fits = (partial(run, code.format(n)) for n in (20_000, 120_000))
        few, many = best_seconds(*fits, repeats=10)
    rate, peak = 100_000 * 512 * 513 / (many - few) / 1e9, machine.peak_gflops()
    row = (f"{rate:.1f} GFLOP/s", f"{peak:.1f} GFLOP/s", f"{rate / peak:.0%}")
    publish("elm-gram", ["HᵀH, 512 neurons", "This core's AVX2 peak", "Share"], [row])


def cqr(data: Path) -> None:
    rows, ratios = [], []
    for name in UCI:
        X, y, X_test, _ = next(uci_splits(data, name))
        own, peer = ELMRegressor(features="random", random_state=0), CQR(0)
        fits = best_seconds(partial(own.fit, X, y), lambda X=X, y=y: CQR(0).fit(X, y))
        peer.fit(X, y)
        calls = (partial(model.predict_interval, X_test[:1]) for model in (own, peer))
        one_row = best_seconds(*calls, repeats=100)
        ratios.append((fits[0] / fits[1], one_row[1] / one_row[0]))
        fit_cells = (*(f"{1e3 * t:.0f} ms" for t in fits), f"{ratios[-1][0]:.2f}")
        rows.append(
            (name, *fit_cells, *(f"{1e6 * t:.0f} µs" for t in one_row), f"{ratios[-1][1]:.0f}×")
        )
    fit, row = map(geometric_mean, np.transpose(ratios))
    rows.append(("Geometric mean", "", "", f"**{fit:.2f}**", "", "", f"**{row:.0f}×**"))
    publish(
        "elm-cqr", ["Set", "Fit", "CQR's", "Time / CQR's", "One row", "CQR's", "Faster by"], rows
    )


def layers(data: Path) -> None:
    """What trying both layers costs, and looking for repeats."""
    rows = []
    for name in UCI:
        X, y, _, _ = next(uci_splits(data, name))
        settings = ({}, {"features": "random"}, {"features": "random", "merge_repeats": False})
        fits = (partial(ELMRegressor(random_state=0, **each).fit, X, y) for each in settings)
        both, searched, plain = best_seconds(*fits, repeats=3)
        rows.append(
            (name, f"{1e3 * plain:.0f} ms", f"{searched / plain:.2f}", f"{both / plain:.2f}")
        )
    publish(
        "elm-layers", ["Set", "Random layer alone", "With the search for repeats", "Default"], rows
    )


def threads(data: Path) -> None:
    X, y = friedman(500_000)
    fits = (
        partial(ELMRegressor(features="random", n_jobs=jobs, random_state=0).fit, X, y)
        for jobs in (1, 2)
    )
    one, two = best_seconds(*fits, repeats=3)
    row = (f"{one:.2f} s", f"{two:.2f} s", f"{one / two:.2f}×")
    publish("elm-threads", ["One thread", "Two threads", "Faster by"], [row])


def watched_fit(folder: Path, n: int) -> tuple[float, int]:
    """The seconds that a fit takes, and the most that its process grows meanwhile."""
    X, y = np.load(folder / "X.npy"), np.load(folder / "y.npy")
    process, sizes, start = psutil.Process(), [], time.perf_counter()
    Elm(features="random").fit(
        X[:n], y[:n], progress=lambda *_: sizes.append(process.memory_info().rss)
    )
    return time.perf_counter() - start, max(sizes) - sizes[0]


def rows(data: Path) -> None:
    """Each fit gets a new process, whose allocator has no freed memory to use again."""
    results = []
    with TemporaryDirectory() as folder:
        for name, values in zip("Xy", friedman(2_000_000), strict=True):
            np.save(Path(folder) / name, values)
        for n in (200_000, 2_000_000):
            with get_context("spawn").Pool(1) as pool:
                seconds, growth = pool.apply(watched_fit, (Path(folder), n))
            results.append((f"{n:,}", f"{seconds:.2f} s", f"{growth / 1e6:.0f} MB"))
    publish("elm-rows", ["Rows", "Fit", "Memory beyond the input"], results)


if __name__ == "__main__":
    main(__doc__, one_row, hpelm, gram, cqr, layers, threads, rows)

"""The time and memory of one filter step, beside OpenBLAS, JAX, filterpy and scikit-learn."""

import ctypes
import itertools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from scipy.linalg import blas

import common
import machine
from common import Floats, best_seconds, publish
from surefoot.core import KalmanFilter, Mlp
from surefoot.data import burst_noise

NETWORKS = [(3, 10, 1), (3, 10, 10, 1), (8, 50, 1), (8, 200, 1)]
P0, Q0, R0 = 0.1, 1e-6, 1e-3
Job = Callable[[], object]


def stream(network: Mlp, n: int = 0) -> tuple[Floats, Floats]:
    """A smooth function under burst noise; by default enough rows for some 20 ms of filtering."""
    n = n or int(np.clip(2e8 / network.n_weights**2, 100, 20_000))
    X = np.random.default_rng(0).uniform(-1, 1, (n, network.sizes[0]))
    return X, np.sin(X.sum(axis=1)) / 2 + burst_noise(n, random_state=0)[0]


def make_filter(network: Mlp, **options: Any) -> KalmanFilter:
    return KalmanFilter(network, network.initial_weights(0), p0=P0, q0=Q0, r0=R0, **options)


def our_job(network: Mlp, X: Floats, y: Floats, **options: Any) -> Job:
    model = make_filter(network, **options)
    return lambda: model.run(X, y)


def blas_job(n_weights: int, steps: int) -> Job:
    P, h = np.asfortranarray(np.eye(n_weights)), np.full(n_weights, 0.01)
    out, symv, syr = np.empty(n_weights), blas.dsymv, blas.dsyr

    def job() -> None:
        for _ in range(steps):  # Positional arguments and no allocation: scipy at its cheapest.
            symv(1.0, P, h, 0.0, out, 0, 1, 0, 1, 1, 1)
            syr(-1e-9, out, 1, 1, 0, n_weights, P, 1)

    return job


def jax_job(network: Mlp, X: Floats, y: Floats) -> Job:
    """A plain EKF as a jitted scan. It must end at the same weights as ours."""
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    sizes, n = network.sizes, network.n_weights

    def forward(w: Any, units: Any) -> Any:
        for depth, (cols, rows) in enumerate(itertools.pairwise(sizes), 2):
            matrix, bias, w = jnp.split(w, [rows * cols, rows * cols + rows])
            units = matrix.reshape(rows, cols) @ units + bias
            units = jnp.tanh(units) if depth < len(sizes) else units
        return units[0]

    def step(state: Any, sample: Any) -> Any:
        w, P = state
        prediction, h = jax.value_and_grad(forward)(w, sample[0])
        cross = P @ h + Q0 * h
        gain = cross / (h @ cross + R0)
        P = P + Q0 * jnp.eye(n) - jnp.outer(gain, cross)
        return (w + gain * (sample[1] - prediction), P), prediction

    scan = jax.jit(lambda state, samples: jax.lax.scan(step, state, samples)[1])
    start, samples = (jnp.array(network.initial_weights(0)), P0 * jnp.eye(n)), (X, y)
    ours = make_filter(network).run(X, y)[:50, 0]
    np.testing.assert_allclose(scan(start, samples)[:50], ours, atol=1e-8)
    return lambda: scan(start, samples).block_until_ready()


def filterpy_job(network: Mlp, X: Floats, y: Floats) -> Job:
    """filterpy's update alone, on our compiled network; its O(n³) predict is left out."""
    from filterpy.kalman import ExtendedKalmanFilter

    ekf = ExtendedKalmanFilter(network.n_weights, 1)
    ekf.x, ekf.P, ekf.R = network.initial_weights(0), P0 * ekf.P, R0 * ekf.R

    def job() -> None:
        for x, target in zip(X, y, strict=True):
            ekf.update(
                target, network.jacobian, lambda w, x: network.forward(w, [x])[0], None, x, x
            )

    return job


def sklearn_job(network: Mlp, X: Floats, y: Floats) -> Job:
    from sklearn.neural_network import MLPRegressor

    model = MLPRegressor(hidden_layer_sizes=network.sizes[1:-1], activation="tanh")
    return lambda: [model.partial_fit(X[i : i + 1], y[i : i + 1]) for i in range(len(y))]


def resident_bytes() -> int:
    ctypes.CDLL(None).malloc_trim(0)  # Or a filter that reuses freed memory would look smaller.
    return int(psutil.Process().memory_info().rss)


def label(sizes: Sequence[int]) -> str:
    return "-".join(map(str, sizes))


def steps(data: Path) -> None:
    ratios, shares = [], []
    for network in map(Mlp, NETWORKS):
        n, (X, y) = network.n_weights, stream(network)
        jobs = [our_job(network, X, y, dof=4), our_job(network, X, y), blas_job(n, len(y))]
        jobs.append(our_job(network, X, y, dof=4, dtype="float32"))
        robust, plain, pair, single = np.array(best_seconds(*jobs, repeats=25)) / len(y)
        cells = f"{robust * 1e6:.2f}", f"{pair / robust:.2f}×", f"{robust / plain:.2f}"
        ratios.append([label(network.sizes), n, *cells, f"{robust / single:.2f}×"])
        gflops, triangle = 3e-9 * n * n / robust, 4 * n * n
        traffic = 1e-9 * triangle / robust / machine.bandwidth(triangle)
        passes = 1e9 * robust * machine.read_bandwidth(triangle) / triangle
        peak = f"{gflops / machine.peak_gflops():.0%}"
        shares.append([n, f"{gflops:.1f}", peak, f"{traffic:.0%}", f"{passes:.1f}×"])
    header = ["Network", "Weights", "EKF-OR step, µs", "Faster than dsymv + dsyr"]
    publish("filter-steps", [*header, "EKF-OR / EKF time", "float32 faster by"], ratios)
    header = ["Weights", "GFLOP/s", "Share of the FMA peak", "Share of the bandwidth"]
    publish("filter-limits", [*header, "Time over a read-only pass"], shares)


def peers(data: Path) -> None:
    rows = []
    for network in map(Mlp, NETWORKS):
        X, y = stream(network)
        few = max(2, len(y) // 100)
        jobs = [our_job(network, X, y, dof=4), jax_job(network, X, y)]
        jobs += [make(network, X[:few], y[:few]) for make in (filterpy_job, sklearn_job)]
        ours, *others = np.array(best_seconds(*jobs, repeats=3)) / [len(y), len(y), few, few]
        rows.append([label(network.sizes), *(f"{time / ours:,.1f}×" for time in others)])
    publish("filter-peers", ["Network", "JAX scan", "filterpy", "scikit-learn `partial_fit`"], rows)


def overheads(data: Path) -> None:
    network = Mlp(NETWORKS[0])
    X, y = stream(network)
    samples, update = list(zip(X, y, strict=True)), make_filter(network, dof=4).update

    def one_by_one() -> None:
        for x, target in samples:
            update(x, target)

    singly, together = best_seconds(one_by_one, our_job(network, X, y, dof=4), repeats=15)
    rows = [["One `update` from Python adds", f"{(singly - together) / len(y) * 1e6:.2f} µs"]]

    network = Mlp((8, 500, 1))
    X, y = stream(network, 20)
    before = resident_bytes()
    model = make_filter(network, dof=4)
    model.run(X, y)
    used = (resident_bytes() - before) / (4 * network.n_weights**2)
    rows.append([f"Memory at {network.n_weights:,} weights / one triangle of P", f"{used:.2f}"])
    publish("filter-overheads", ["Measure", "Result"], rows)


def low_rank(data: Path) -> None:
    rows, first = [], None
    our_job(Mlp((8, 5, 1)), *stream(Mlp((8, 5, 1)), 40), rank=10)()  # Loads the code.
    for hidden in (1000, 10_000):
        network = Mlp((8, hidden, 1))
        X, y = stream(network, 40)
        before = resident_bytes()
        job = our_job(network, X, y, dof=4, rank=10)
        cost = np.array([best_seconds(job)[0] / len(y), resident_bytes() - before])
        first = cost if first is None else first
        del job
        rows.append([f"{network.n_weights:,}", f"{cost[0] * 1e3:.2f}", f"{cost[1] / 1e6:.1f}"])
    rows.append(["Ratio", *(f"{ratio:.1f}×" for ratio in cost / first)])
    publish("filter-low-rank", ["Weights", "Step at rank 10, ms", "Memory, MB"], rows)


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # JAX has no other limit on threads.
    common.main(__doc__, low_rank, overheads, steps, peers)

"""The regression of a series on one flag, in plain NumPy: a daily pace, no dates, and sums.

docs/methods/effects.md has the equations.
"""

import numpy as np

DOF, WEEK = 6, 7


def running_mean(u, w, decay, period=1):
    """At each row, the weighted mean of the rows a multiple of `period` before it."""
    lags = np.subtract.outer(np.arange(len(w)), np.arange(len(w)))
    counts = (lags > 0) & (lags % period == 0)
    memory = np.where(counts, decay ** np.abs(lags // period - 1.0), 0) * w
    return u @ memory.T / (memory.sum(axis=1) + 1e-3)


def profile(u, w):
    phases = np.arange(len(w))[:, None] % WEEK == np.arange(WEEK)
    return (u * w) @ phases / (w @ phases)


def guesses(columns, w):
    """The columns less their profiles, and the four guesses of them; all with a mean of 0."""
    u = columns - profile(columns, w)[..., np.arange(len(w)) % WEEK]
    same = running_mean(u, w, 0.8, WEEK)
    found = [u, *(running_mean(u, w, decay) for decay in (0.05, 0.75, 0.96))]
    found = np.array([*found, same - running_mean(same, w, 0.75)])
    return found - (found @ w / w.sum())[..., None]


def prewhitener(target, w):
    """The filter, what it leaves of the target, and how many rows count as one."""
    u, *g = guesses(target, w)
    g = np.array(g)
    pull = 10 * min(u**2 @ w, (u - g[0]) ** 2 @ w) / w.sum()
    normal, right = g * w @ g.T + pull * np.eye(4), g * w @ u + pull * np.r_[0.35, 0.4, 0.25, 0]
    a, others = np.linalg.solve(normal, right), [0, 1, 3]
    if a[2] < 0:
        a[2], a[others] = 0, np.linalg.solve(normal[others][:, others], right[others])
    e = (u - a @ g) * np.sqrt(w)
    overlap = 1 + 2 * sum((1 - lag / 15) * e[lag:] @ e[:-lag] for lag in range(1, 15)) / (e @ e)
    return lambda x: np.tensordot(np.r_[1, -a], guesses(x, w), 1), u - a @ g, max(overlap, 1)


def student_weights(errors, widening=1):
    size = widening * max(
        1.48 * np.quantile(abs(errors), 0.5, method="lower"), 0.9 * abs(errors).mean()
    )
    return np.minimum((DOF + 1) / (DOF + (errors / size) ** 2), 1)


def flag_blocks(x, shape):
    """`x` runs two rows past the horizon."""
    rows = np.arange(len(x) - 2)
    near = np.array([x[np.maximum(rows - lag, 0)] for lag in (-2, -1, 1, 2)])
    x, shape = x[rows], shape[rows % WEEK]
    phases = (rows % WEEK == np.arange(WEEK)[:, None]) - 1 / WEEK
    beside = near * (x == 0)
    return [[x], [x * shape], x * phases, beside, beside * shape, x * near[[2, 1]]]


def effect(y, flag):
    """Its effect on every row. `flag` runs on over the horizon, and is mostly 0."""
    past, z = len(y), (y - y.mean()) / y.std()
    rows, most, w = past - WEEK - 2, 0.1 * np.ptp(z) ** 2, np.ones(past)
    x = list(flag)
    for _ in range(2):
        x.append(np.median([x[-WEEK], x[-2 * WEEK], x[-3 * WEEK]]))
    usual = profile(z, w)
    trend = np.minimum(np.arange(len(flag)) / past, 1) - 0.5
    blocks = [*flag_blocks(np.array(x), (usual - usual.min()) / (2 * usual.std())), [trend]]
    X, sizes = np.concatenate(blocks), np.array([len(each) for each in blocks])
    block, factor = np.repeat(np.arange(len(blocks)), sizes), np.ones(sizes.sum())
    hurdle = 1 + (2 + 1.5 * np.sqrt(sizes) + 50 / rows) / sizes
    w, rest, noise, live = student_weights(prewhitener(z, w)[1]), z, None, factor > 0

    for _ in range(3):
        whiten, _, overlap = prewhitener(rest, w)
        F, target = whiten(X[:, :past]), whiten(z)
        gram = F * w @ F.T
        first, noise = noise is None, noise or overlap * (target**2 @ w) / rows
        left = noise * sizes / (np.bincount(block, gram.diagonal()) + 1e-9)
        variance = 30 * left if first else variance  # noqa: F821
        for update in range(3):
            live &= (variance > 1e-3 * np.minimum(left, most))[block]
            prior, A = np.minimum(variance[block] * factor, most)[live], gram[live][:, live] / noise
            covariance = np.linalg.inv(A + np.diag(1 / prior + 1e-5 * A.diagonal()))
            beta, used = np.zeros((2, len(X)))
            beta[live] = covariance @ (F[live] * w @ target) / noise
            used[live] = 1 - covariance.diagonal() / prior
            errors = target - beta @ F
            if update < 2:
                signal = np.bincount(block, beta**2 / factor)
                variance = np.minimum(signal / (np.bincount(block, used) + 1e-12) / hurdle, most)
                student = (DOF + beta**2 / (variance[block] + 1e-30)) / (DOF + used)
                factor = np.where(sizes[block] > 3, student, 1)
                noise = overlap * (errors**2 @ w) / (rows - used.sum())
        found = beta[:-1] @ X[:-1]
        rest, w = z - found[:past], student_weights(errors, np.sqrt(rows / (rows - used.sum())))
    return y.std() * found

"""The pretrained network's features and forward pass, in plain NumPy and double precision."""

import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

LEVELS = np.array([0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999])
AGES = [0, 1, 2, 3, 4, 6, 8, 12, 18, 24, 36, 48, 96, 192, 384, 10**9]
WEIGHTS = Path(__file__).parents[2] / "cpp" / "src" / "forecast" / "ahead" / "weights.cpp"


def lower_median(x):
    return np.sort(x)[(len(x) - 1) // 2] if len(x) else 0


def rank_quantile(x, level):
    return np.sort(x)[int(level * len(x))] if len(x) else 0


def mean(w, x, first, end=None):
    rows = slice(max(first, 0), None if end is None else max(end, 0))
    return np.average(x[rows], weights=w[rows]) if len(x[rows]) else 0


def differences(w, x, lag, span, function):
    t = np.arange(max(lag, len(x) - span), len(x))
    return np.average(function(x[t] - x[t - lag]), weights=w[t]) if len(t) else 0


def change(w, x, lag, span, slope=0, cap=np.inf):
    return differences(w, x, lag, span, lambda d: np.minimum(abs(d - slope * lag), cap))


def by_phase(x, period, cycles):
    """Rows of the median, the spread, the low and the high. Phase 0 is that of the next step."""
    found = []
    for phase in range(period):
        same = np.sort(x[len(x) - period + phase :: -period][:cycles])
        centre, trim = np.median(same), len(same) // 10
        low, high = same[trim], same[-1 - trim]
        found.append([centre, abs(same.clip(low, high) - centre).mean(), low, high])
    return np.transpose(found)


def moving_mean(x, period):
    half = min(period // 2, (len(x) - 1) // 2)
    kernel = np.ones(2 * half + 1)
    kernel[[0, -1]] = 0.5 if 2 * half == period else 1
    inner = np.convolve(x, kernel / kernel.sum(), "valid")
    span, reach = min(2 * period, len(inner) - 1), np.arange(1, half + 1)
    head, tail = np.array([inner[span] - inner[0], inner[-1] - inner[-1 - span]]) / max(
        span, period
    )
    return np.r_[inner[0] - head * reach[::-1], inner, inner[-1] + tail * reach]


def filled(x, period, longest):
    x = x.copy()
    for t in np.flatnonzero(np.isnan(x)):
        lag = longest if t > longest else period if t > period else 1
        x[t] = x[t - lag] + (0.8 * (x[t - 1] - x[t - 1 - lag]) if lag > 1 else 0)
    return x


def despiked(x, period, cycle):
    n, clean = len(x), x.copy()
    lag = cycle if n >= 4 * cycle else period if n >= 4 * period else 1
    adjusted = x
    if lag > 1:
        adjusted = x - by_phase(x - moving_mean(x, lag), lag, 28)[0][(np.arange(n) - n) % lag]
    limit = 3 * rank_quantile(abs(np.diff(adjusted))[-200:], 0.8)
    if n < 8 or limit < 1e-4:
        return clean
    excess = adjusted - np.pad(np.median(sliding_window_view(adjusted, 7), axis=1), 3, "edge")
    for t in np.flatnonzero(abs(excess) > limit):
        others = [s for s in (t - period, t + period, t - cycle, t + cycle) if 0 <= s < n]
        if period == 1 or not (excess[others] / excess[t] >= 0.5).any():
            clean[t] -= excess[t]
    return clean


def read_context(y, period, long_period):
    n, seen = len(y), y[~np.isnan(y)]
    period = period if 0 < period <= n else 1
    long_period = long_period if period > 1 and n >= long_period else period
    repeated = long_period if n >= 2 * long_period else period
    w, block = np.where(np.isnan(y), 0.02, 1), max(repeated, 3)

    centre, steps = lower_median(seen[-9:]), abs(np.diff(seen))
    blocks = [b[~np.isnan(b)] for b in y[n % block :].reshape(-1, block)]
    ranges = [np.ptp(b) for b in blocks if len(b)]
    reach = max(lower_median(ranges[-5:]), lower_median(steps[steps > 0][-31:])) or abs(centre) or 1
    if n > 1 and abs(y[-1] - y[-2]) < abs(y[-1] - centre) / 2:
        reach = max(reach, abs(y[-1] - centre) / 1000)
    bounded = ((y - centre) / reach).clip(-1000, 1000)

    raw, cycle, span = filled(bounded, period, period), period, n - long_period - period
    if repeated > period and span > 0:
        before, at, after = (
            change(w, raw, long_period + k * period, span, cap=1) for k in (-1, 0, 1)
        )
        if at < (1 - span**-0.5) * (before + after) / 2:
            raw, cycle = filled(bounded, period, long_period), long_period
    clean, recent = despiked(raw, period, cycle), max(3 * cycle, 24)
    size = 0.7 * change(w, clean, period, recent) + 0.28 * change(w, clean, period, n, cap=2)
    size += 0.02 * change(w, raw, period, n, cap=1) + 0.1 / (n - period + 1)

    believed = y[(y >= 0) | ((y < 0) & (clean == raw))]
    zeros, is_whole = (believed == 0).sum(), (believed == believed.round()).all()
    has_floor = (believed < 0).sum() <= max(zeros // 4, is_whole * len(believed) // 100)
    has_floor &= -believed.clip(None, 0).sum() <= 0.05 * believed.clip(0).sum()
    has_floor &= not re.search("111", "".join(map(str, 1 * (believed < 0))))
    return SimpleNamespace(
        n=n, w=w, period=period, long_period=long_period, cycle=cycle, recent=recent,
        near=max(period, 8), centre=centre, unit=reach * size, reach=1 / size,
        zero=-centre / (reach * size), raw=raw / size, clean=clean / size,
        kept=np.r_[clean[:-4], raw[-4:]] / size, is_zero=1.0 * (y == 0), is_whole=is_whole,
        has_floor=has_floor, is_firm=has_floor and (is_whole or zeros > 1),
    )  # fmt: skip


def read_views(c):
    """Each view as (adjusted, profile, multiplies), and the spreads of both cycles."""
    views = [(c.kept, np.zeros(1), False)]
    if c.period == 1:
        return views * 9, [np.zeros(1)] * 2
    t, spreads = np.arange(c.n), []
    for period, memories in ((c.period, [(0.35, 5), (0.85, 2)]), (c.cycle, [(0.65, 2), (0.95, 1)])):
        trend, phase = moving_mean(c.clean, period), (t - c.n) % period
        spreads.append(by_phase(c.clean - trend, period, 28)[1])
        for multiplies in (False, c.has_floor):
            d = c.clean - trend
            d = (d / np.maximum(trend - c.zero, 0.02)).clip(-30, 30) if multiplies else d
            centre, spread = by_phase(d, period, 28)[:2, phase]
            for decay, clip in memories:
                clipped = d.clip(centre - clip * spread, centre + clip * spread)
                apart = abs(np.arange(c.n + period)[:, None] - t)
                weights = c.w * (apart % period == 0) * decay ** (apart // period - 1.0)
                weights[t, t] = 1e-4
                others, profile = np.split(weights @ clipped / weights.sum(axis=1), [c.n])
                adjusted = c.kept - others
                if multiplies:
                    miss = c.kept - trend - others * (trend - c.zero)
                    adjusted = trend + miss * 1.1 / (np.maximum(1 + others, 0) + 0.1)
                views.append((adjusted, profile, multiplies))
    return views, spreads


class Inputs(list):
    def __init__(self, noise):
        self.noise = noise

    def numbers(self, *values):
        self.extend(values)

    def differences(self, *values):
        self.extend(1.5 * value / self.noise for value in values)

    def sizes(self, *values):
        self.extend(30 * max(value, 0) / self.noise for value in values)

    def ratios(self, base, *values):
        self.extend((value - base) / (min(value, base) + 0.01) for value in values)

    def logs(self):
        return np.sign(np.array(self, float)) * np.log1p(np.abs(np.array(self, float)))


def smoother_errors(w, z, slope):
    rates, total, errors = np.array([0.03, 0.1, 0.3, 0.6]), 0, np.zeros(5)
    levels = np.full(4, z[0])
    for weight, value, step in zip(w[1:], z[1:], np.diff(z), strict=True):
        total = 0.99 * total + weight
        errors = 0.99 * errors + weight * abs(np.r_[value - levels, step - slope])
        levels = levels + np.maximum(rates, 1 / (total + 1)) * (value - levels)
        slope = (slope + step) / 2
    return errors / max(total, 1)


def describe_origin(c, views, spreads):
    n, w, m, raw, clean = c.n, c.w, c.period, c.raw, c.clean

    def gap(x, lag, span, slope=0, cap=np.inf):
        return change(w, x, min(lag, max(n - 2, 1)), span, slope, cap)

    def roughness(x):
        spans = [(1, n, 0, 2 * c.reach), (m // 3 + 1, n, 0, 2 * c.reach)]
        spans += [(1, 2 * c.near), (m // 3 + 1, 2 * c.near)]
        return [gap(x, *each) for each in [*spans, (m // 2 + 1, c.recent)]]

    def blocks(x):
        return np.array([mean(w, x, n - AGES[b + 1], n - AGES[b]) for b in range(15)])

    def line(x):
        return np.polyfit(np.arange(1 - len(x), 1), x, 1) if len(x) > 1 else (0, x[0])

    rough = np.array([roughness(view[0]) for view in views])
    shares = softmax(-8 * np.log(rough[:, 0] + rough[:, 1] + 0.02))
    z = shares @ [view[0] for view in views]
    level, steps = rank_quantile(z[-5:], 0.5), np.diff(z, prepend=z[0])
    noise = (
        0.8 * gap(z, 1, c.recent) + 0.2 * gap(z, 1, n, 0, 2 * c.reach) + 0.01 + (n - m + 1) ** -2.0
    )
    rises = [
        differences(w, clean, *each, np.asarray) for each in ((m, m), (m, 4 * m), (c.cycle, m))
    ]
    ages = np.array(
        [(AGES[b] + min(n, AGES[b + 1]) - 1) / 2 if AGES[b] < n else -1 for b in range(15)]
    )
    means = [mean(w, raw, n - span) for span in (m * (12 // m + 1), m * (60 // m + 1), n)]
    slopes = [steps[-1], (z[-1] - z[0]) / max(n - 1, 1)]
    slopes += [line(z[-span:])[0] for span in (4, 8, 16, 36, 96, n)]
    for span in (max(m, 9), 3 * m + 20):
        newest = ((clean[m:] - clean[:-m]) / m)[::-1][:span]
        slopes.append(rank_quantile(newest[:: len(newest) // 64 + 1], 0.5))
    changes = [change(w, z, min(2**k, (n + 1) // 2), 1200) for k in range(10)]

    x = Inputs(noise)
    for kind, blended in enumerate(roughness(z)):
        x.ratios(blended, *rough[:, kind])
        x.sizes(blended)
    x.differences(*(blocks(z) - level) * (ages >= 0), *np.r_[steps[::-1], np.zeros(8)][:8])
    for t in range(n - 1, n - 5, -1):
        x.differences(raw[t] - clean[t] if t >= 0 else 0, raw[t] - clean[t - m] if t >= m else 0)
    x.differences(*4 * np.array(slopes))
    x.ratios(noise, *changes, *(gap(z, lag, 600, slopes[1]) for lag in (1, 2, 4, 8)))
    x.ratios(noise, *(gap(z, 1, span, slopes[-1]) for span in (4, 12, 48)))
    x.ratios(noise, *smoother_errors(w[-200:], z[-200:], slopes[1]))
    x.differences(*rises)
    x.sizes(gap(clean, m, 4 * c.near, rises[1] / m), gap(clean, c.cycle, c.recent))
    x.sizes(gap(clean, c.cycle, c.near, rises[2] / c.cycle), gap(clean, c.long_period, c.recent))
    x.sizes(*(change(np.ones(n), clean[m:] - clean[:-m], lag, c.recent) for lag in (1, m)))

    moved = np.flatnonzero(c.is_zero == 0)
    start, rest = (moved[0], n - 1 - moved[-1]) if len(moved) else (n, n)
    x.numbers(*(3 * mean(w, c.is_zero, n - span) for span in (4, 12, 36, n)))
    x.numbers(
        20 * (1 - mean(w, c.is_zero, 0)), rest, n - start, 20 * (1 - mean(w, c.is_zero, start))
    )
    x.numbers(np.argmax(np.r_[raw[::-1] != raw[-1], True]) - 1)
    x.numbers(20 * (1 - w[-c.near :].mean()), 20 * (1 - w.mean()))
    x.differences(raw[-600:].min() - level, raw[-600:].max() - level, *np.array(means) - level)
    around = z - mean(w, z, n - 600)
    for tail in [
        *(d[-600:] for d in (raw - means[-1], raw - clean, steps, around)),
        around[-2 * c.near :],
    ]:
        x.sizes(*(np.sqrt(np.mean(side**2)) for side in (tail.clip(0), tail.clip(None, 0))))
    x.sizes(1, c.reach, spreads[1][-1])
    x.numbers(n, m - 1, n / m - 1, m > 1, c.cycle > m, c.has_floor, c.is_firm)
    x.sizes((c.has_floor or n < 8) * abs(level - c.zero) / 3, c.is_whole / c.unit)
    return SimpleNamespace(
        levels=np.array([blocks(view[0]) for view in views]), ages=ages, slopes=np.array(slopes),
        means=np.array(means), level=level, noise=noise, floor=c.zero if c.is_firm else -1e9,
        inputs=x.logs(), shares=shares, z=z, rises=rises, line=line(z), changes=changes,
    )  # fmt: skip


def pool_like_days(c, effect, spread, table):
    """The rows of `table` averaged over like days, and how many those are."""

    def around(x):
        return sum(np.roll(x, k * (c.period // 8)) for k in range(-2, 3))

    is_pooled = c.cycle % c.period == 0 and c.cycle <= 14 * c.period
    shifts = range(0, c.cycle if is_pooled else 1, c.period)
    distances = np.array([around(abs(np.roll(effect, -shift) - effect)) for shift in shifts])
    likeness = np.exp(-2 * np.minimum(distances / (around(spread) + 0.01), 4) ** 2)
    rolled = np.array([np.roll(table, -shift, axis=1) for shift in shifts])
    return (likeness[:, None] * rolled).sum(0) / likeness.sum(0), likeness.sum(0)


def describe_step(c, views, spreads, o, step):
    m, raw, clean, lead = c.period, c.raw, c.clean, min(step + 1, 2000)

    def at(profile, ahead=step):
        return profile[..., ahead % profile.shape[-1]]

    def effects_at(ahead):
        return np.array([at(p, ahead) * (o.level - c.zero if mul else 1) for _, p, mul in views])

    def same_phase(period):
        return np.arange(c.n - period + step % period, -1, -period)

    effects, blend = effects_at(step), [o.shares @ effects_at(step + k) for k in range(-2, 3)]
    steadiest = np.array([effects_at(p)[-1] for p in range(c.cycle)])
    long_many = by_phase(clean, c.cycle, 8 if c.cycle > m else 60)
    pooled, days = pool_like_days(c, steadiest, spreads[1], np.vstack([long_many, steadiest]))
    rows, long_rows, periods = same_phase(m), same_phase(c.cycle)[:8], (lead - 1) // m + 1
    last, last_rise = clean[rows[0]], raw[-1] - clean[max(c.n - 1 - m, 0)]
    plain = np.array([
        raw[rows[0]], *(last + periods * rise for rise in (*o.rises[:2], last_rise)),
        clean[long_rows[0]] + o.rises[2], clean[same_phase(c.long_period)[0]],
        *(at(by_phase(clean, *each)[0]) for each in ((m, 3), (m, 7), (c.cycle, 4))),
        at(long_many[0]), at(pooled[0]), o.z[-1] + lead * o.slopes[1] + blend[2],
        o.line[1] + lead * o.line[0] + blend[2], rank_quantile(clean[-max(c.cycle, 24) :], 0.5),
        c.zero if c.is_firm else o.level,
    ])  # fmt: skip
    terms = np.array([
        (blend[1] + blend[3]) / 2 - blend[2], (blend[0] + blend[4]) / 2 - blend[2],
        last - clean[rows[:2][-1]], o.z[rows[0]] - o.level, o.z[long_rows[0]] - o.level,
        at(pooled[4]) - effects[-1], periods * ((last - clean[rows[:5][-1]]) / 4 - o.rises[1]),
    ])  # fmt: skip

    x, guess, short_many = Inputs(o.noise), o.level + blend[2], at(by_phase(clean, m, 21))
    x.differences(*effects - blend[2], *plain - guess, *terms, blend[2])
    x.sizes(at(spreads[0]), at(spreads[1]), at(pooled[1]))
    x.numbers(at(days) - 1)
    for centre, _, low, high in (short_many, at(pooled[:4])):
        x.sizes(centre - low, high - centre)
    x.differences(short_many[0] - guess)
    octave = min(np.log2(lead), 8.999)
    x.sizes(*np.interp([octave, octave - 1], range(10), o.changes))
    x.numbers(3 * c.is_zero[long_rows].mean(), c.w[long_rows].sum())
    x.sizes(guess - raw[long_rows].min(), raw[long_rows].max() - guess)
    x.sizes(c.has_floor * (guess - c.zero) / 3)
    x.numbers(
        lead - 1,
        2 / lead,
        (lead - 1) / m,
        periods - 1,
        4 * lead / c.n,
        4 * (step + 1) % (4 * m) / m,
    )
    gains = np.array([at(profile) * multiplies for _, profile, multiplies in views])
    return SimpleNamespace(
        effects=effects, gains=gains, plain=plain, terms=terms, lead=lead, inputs=x.logs()
    )


def features(y, period, long_period, steps):
    context = read_context(y, period, long_period)
    views, spreads = read_views(context)
    origin = describe_origin(context, views, spreads)
    return context, origin, [describe_step(context, views, spreads, origin, step) for step in steps]


def read_arrays(source):
    found = re.findall(r"k(\w+)\[\] = \{(.*?)\}", source, re.DOTALL)
    return {name: np.array(text.replace("f", "").split(","), float) for name, text in found}


@cache
def stored():
    return read_arrays(WEIGHTS.read_text())


def layer(name, x):
    codes, scales, biases = (stored()[name + part] for part in ("Codes", "Scales", "Biases"))
    return biases + scales * (codes.reshape(len(scales), -1) @ x)


def predict(o, s):
    """The quantiles at LEVELS, and then the mean."""

    def scaled(name, x):
        return (x - stored()[f"{name}Centres"]) * stored()[f"{name}Gains"]

    hidden = layer("Read", scaled("Origin", o.inputs)).clip(0)
    gain, bias = np.split(layer("Brief", hidden + layer("Think", hidden).clip(0)), 2)
    hidden = (bias + (1 + gain) * layer("Step", scaled("Step", s.inputs))).clip(0)
    outputs = layer("Out", hidden + layer("Mix", hidden).clip(0))
    parts = np.split(outputs, np.cumsum([24, 15, 5, 10, 1, 10, 7]))
    choice, recency, mixture, gaps, (scale,), trust, amount, (nudge,) = parts

    recency = softmax(4 * recency - np.arange(15) / 2 - 60 * (o.ages < 0))
    span, lives = s.lead + recency @ o.ages, np.array([1, 300, 3, 8, 16, 36, 96, 300, 24, 96])
    level = o.levels @ recency + 0.1 * trust @ (o.slopes * span / (1 + span / lives))
    candidates = np.r_[level + s.effects + s.gains * (level - o.level), s.plain]
    scale = o.noise * s.lead**0.25 * np.exp(np.clip(scale, -7, 7))
    median = softmax(4 * choice - 2 * (np.arange(24) >= 9)) @ candidates
    median += scale * (0.2 * nudge + 0.3 * amount @ (s.terms / (2 * scale + abs(s.terms))))
    rises = np.r_[0, np.cumsum(scale * np.exp(gaps.clip(-10, 7)))]
    quantiles = median + rises - rises[5]
    floored, masses = quantiles.clip(o.floor), np.diff(np.r_[0, (LEVELS[1:] + LEVELS[:-1]) / 2, 1])
    return np.r_[quantiles, softmax(4 * mixture) @ np.r_[o.means, floored[5], masses @ floored]]

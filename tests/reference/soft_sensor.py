"""The SoftSensor of docs/methods/soft-sensor.md in plain NumPy, for a record without outages."""

import numpy as np

from . import kalman

PAST = 31  # Rows, and also the window of every sliding scale.
#: The means read of each input, whether as changes, hidden units, and process noise.
DESIGNS = [(1, False, 12, 1e-5), (5, False, 0, 1e-4), (5, False, 4, 1e-5), (5, True, 4, 1e-5)]


def deviation(values):
    return 1.48 * np.quantile(np.abs(values[-PAST:]), 0.5, method="lower")


def clean(readings):
    """The past (rows, 5) of one input, whose first reading is good, and where it was bad."""
    kept, changes, last, spikes, bad = [readings[0]] * PAST, [], np.nan, 0, []
    for value in readings:
        is_bad = np.isnan(value)
        if not is_bad:
            low, high = min(kept[-PAST:]), max(kept[-PAST:])
            is_bad = (
                len(changes) >= 5
                and spikes < 3
                and min(abs(value - kept[-1]), abs(value - last)) > 4 * deviation(changes)
                and abs(value - (low + high) / 2) > 0.75 * (high - low)
            )
            if value not in (last, kept[-1]):
                changes.append(value - kept[-1])
            spikes, last = (spikes + 1) * is_bad, value
        kept.append(kept[-1] if is_bad else value)
        bad.append(is_bad)
    windows = np.lib.stride_tricks.sliding_window_view(kept[1:], PAST)[:, ::-1]
    means = [part.mean(axis=1) for part in np.split(windows, [1, 3, 7, 15], axis=1)]
    return np.transpose(means), bad


class Model:
    """EKF-OR that learns its noise, and believes a large error where it is unsure."""

    def __init__(self, inputs, design, random_weights):
        self.spans, self.of_change, hidden, self.drift = design
        n, level = inputs * self.spans + 1, 0.01 if self.of_change else 0.3
        direct = np.r_[np.full(n - 1, 0.1), level]
        if hidden:
            network = kalman.Network([n, hidden, 1], skip=True)
            gains = np.repeat([0.5, 1, 0.1, 1], [n * hidden, hidden, hidden, n + 1])
            w = gains * random_weights([n, hidden, 1])
            self.prior = np.r_[np.full((n + 2) * hidden, 0.2), level, direct]
        else:
            network, w, self.prior = kalman.Network([n, 1]), np.zeros(n + 1), np.r_[direct, level]
        self.network, self.w, self.P = network, w, np.diag(self.prior)
        self.R, self.count = 0.25, 0

    def learn(self, z, target):
        (output,), (h,) = self.network(self.w, z)
        e, C, R = target - output, h @ self.P @ h, self.R
        omega = settle(e, C, R)
        noise = R + (omega - R) * R / (R + 10 * C) if omega > R else omega
        gain = self.P @ h / (C + noise)
        self.w, self.P = self.w + gain * e, self.P - np.outer(gain, gain) * (C + noise)
        self.P += np.diag(self.drift * self.prior)

        is_outlier, left = e**2 > 12 * (C + R), omega / (C + omega)
        self.count += 1
        if not is_outlier:
            rate = max(0.02, 1 / (self.count + 5))
            self.R = max(1e-4, R + rate * (R / omega * left * (left * e**2 + C) - R))


def settle(e, C, R):
    """The noise Ω that the variational loop gives one error, with 4 degrees of freedom."""
    left, last = 1, np.inf
    for _ in range(20):
        omega = (4 * R + (left * e) ** 2 + left * C) / 5
        left, likelihood = omega / (C + omega), -(e**2 / (C + omega) + np.log(C + omega)) / 2
        if abs(likelihood - last) < 1e-4:
            break
        last = likelihood
    return omega


def scaler(values):
    """The centre, scale and fence of a column without ties."""
    median = np.median(values)
    robust = 1.4826 * np.median(abs(values - median))
    if robust == 0:
        return median, 0, np.inf
    low, lower, upper, high = np.quantile(values, [0.1, 0.25, 0.75, 0.9])
    if 1 / 3 < (quartiles := (upper - lower) / 1.349) / robust < 3:
        robust = quartiles
    robust = np.clip((high - low) / 2.563, robust, 10 * robust)
    fence = 10 * robust
    for distance in np.sort(abs(values - median)):
        fence = min(2 * distance, 100 * robust) if fence / 2 < distance <= fence else fence
    values = values[abs(values - median) <= fence]
    return values.mean(), values.std(), (fence + abs(values.mean() - median)) / values.std()


class Panel:
    """A context is (past, the anchor's past, the anchor's label)."""

    def __init__(self, random_weights):
        self.random_weights, self.examples = random_weights, []

    def standardize(self, distance, columns):
        z, fence = distance / self.scale[columns], self.fence[columns]
        return np.where(np.isfinite(z), np.clip(z, -fence, fence), 0)

    def read(self, model, past, anchor_past, anchor_label):
        """The model's inputs, and the label that an output of 0 stands for."""
        origin = anchor_past if model.of_change else self.centre[:-1, None]
        z = self.standardize((past - origin).T, slice(-1)).T[:, : model.spans]
        z = np.r_[z.ravel(), self.standardize(anchor_label - self.centre[-1], -1)]
        return z, anchor_label if model.of_change else self.centre[-1]

    def guess(self, context):
        guesses = []
        for model in self.models:
            z, origin = self.read(model, *context)
            guesses.append(origin + self.scale[-1] * model.network(model.w, z)[0][0])
        return np.r_[guesses, context[2]]

    def learn(self, context, label):
        self.examples.append((context, label))
        lessons = self.examples[-1:]
        if len(self.examples).bit_count() == 1:
            table = np.array([np.r_[each[0][:, 0], y] for each, y in self.examples])
            self.centre, self.scale, self.fence = np.transpose([scaler(c) for c in table.T])
            lessons = self.examples
            self.models = [
                Model(len(context[0]), design, lambda sizes, i=i: self.random_weights(sizes, i))
                for i, design in enumerate(DESIGNS)
            ]
        for each, y in lessons:
            for model in self.models:
                z, origin = self.read(model, *each)
                if np.isfinite(origin) and self.scale[-1] > 0:
                    model.learn(z, self.standardize(y - origin, -1))


@np.errstate(divide="ignore", invalid="ignore")
def replay(X, labels, delay, random_weights):
    """The estimates and bad inputs, where there are under 512 labels and none is wild.

    `random_weights(sizes, i)` gives the standard random weights of the `i`th model's network.
    """
    pasts, bad = zip(*map(clean, X.T), strict=True)
    pasts = np.stack(pasts, axis=1)
    panel, anchor = Panel(random_weights), (np.full_like(pasts[0], np.nan), np.nan)
    losses, errors, said = np.ones(5), [], []
    for t, past in enumerate(pasts):
        if t >= delay and not np.isnan(label := labels[t - delay]):
            context, guesses, estimate = said[t - delay]
            if not np.isnan(estimate):
                errors.append(label - estimate)
                if len(errors) >= 5:
                    loss = np.minimum(abs(guesses - label) / (6 * deviation(errors)), 10)
                    losses += max(0.03, 1 / (len(errors) + 6)) * (loss - losses)
            panel.learn(context, label)
            anchor = context[0], label
        context = (past, *anchor)
        guesses = panel.guess(context) if panel.examples else np.full(5, np.nan)
        said.append((context, guesses, np.average(guesses, weights=(losses + 1e-9) ** -6)))
    return np.array([estimate for *_, estimate in said]), np.transpose(bad)

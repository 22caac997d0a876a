"""The generator, the examples and the export. Only the last two tests need PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reference import ahead
from surefoot._forecasting.examples import example
from training.dice import Dice
from training.examples import STEPS, make_examples
from training.export import as_source
from training.faults import with_faults, with_shift
from training.series import draw_series


@pytest.fixture(scope="module")
def drawn():
    dice = Dice(0)
    return [draw_series(dice) for _ in range(1500)]


def test_series_are_finite_and_longer_than_their_horizon(drawn):
    for series in drawn:
        assert np.isfinite(series.values).all()
        assert len(series.values) > series.horizon + 10
        assert series.long_period % series.period == 0


def test_series_span_what_users_may_give(drawn):
    def share(has):
        return np.mean([has(series) for series in drawn])

    assert share(lambda s: s.period == 1) > 0.1
    assert share(lambda s: s.period not in (1, 4, 7, 12, 24, 48, 52, 96)) > 0.05
    assert share(lambda s: s.long_period != 7 * s.period) > 0.02
    assert share(lambda s: s.horizon > 500) > 0.01
    assert share(lambda s: np.mean(s.values == 0) > 0.5) > 0.04
    assert share(lambda s: s.values.min() < 0) > 0.05
    assert share(lambda s: s.values[-1] < s.values[0]) > 0.25


def test_faults_leave_the_truth_alone_and_shifts_last(drawn):
    dice = Dice(1)
    for series in drawn[:300]:
        before = series.values.copy()
        assert len(with_faults(dice, series.values, series.period)) == len(before)
        assert_array_equal(series.values, before)
    level = 10 + np.sin(np.arange(100))
    assert (with_shift(dice, level, 80, 1)[79:] != level[79:]).all()


def test_examples_are_finite_and_follow_from_the_seed():
    first, again, other = (make_examples(400, seed) for seed in (1, 1, 2))
    assert first.targets.shape == (400, STEPS, 2)
    for part, same in zip(first, again, strict=True):
        assert np.isfinite(part).all()
        assert_array_equal(part, same)
    assert not np.array_equal(first.targets, other.targets)


def test_the_source_holds_the_weights_to_eight_bits():
    rng = np.random.default_rng(0)
    weights, biases = rng.normal(size=(5, 40)).astype("f4"), rng.normal(size=5).astype("f4")
    inputs = (rng.normal(size=(500, 4)) @ rng.normal(size=(4, 40)) + 1).astype("f4")
    arrays = ahead.read_arrays(
        as_source({"origin": (biases, -biases)}, {"read": (weights, biases, inputs)})
    )
    assert_allclose(arrays["OriginGains"], -biases, rtol=1e-5)
    scales = arrays["ReadScales"][:, None]
    stored = inputs @ (scales * arrays["ReadCodes"].reshape(5, 40) - weights).T
    plainly = inputs @ (scales * np.round(weights / scales) - weights).T
    assert abs(stored + arrays["ReadBiases"] - biases).mean() < 0.5 * abs(plainly).mean()


def test_pytorch_computes_what_the_library_does():
    torch = pytest.importorskip("torch")
    from training.model import Network, Scaling

    def stored(name):
        return torch.tensor(ahead.stored()[name], dtype=torch.float32)

    network = Network(make_examples(10, 0))
    network.origin_scaling = Scaling(stored("OriginCentres"), stored("OriginGains"))
    network.step_scaling = Scaling(stored("StepCentres"), stored("StepGains"))
    for name, layer in network.layers.items():
        codes, scales = stored(f"{name.title()}Codes"), stored(f"{name.title()}Scales")
        layer.weight.data = scales[:, None] * codes.reshape(len(scales), -1)
        layer.bias.data = stored(f"{name.title()}Biases")
    y = np.random.default_rng(0).poisson(2 + np.arange(200) % 7) * 1.0
    _, _, origin, steps, outputs = example(y, 7, 49, range(9), with_outputs=True)
    found = network(torch.tensor(origin)[None], torch.tensor(steps).reshape(1, 9, -1))
    joined = torch.cat([found.quantiles, found.mean[None]])[..., 0].T.detach()
    assert_allclose(joined, outputs.reshape(9, -1), atol=1e-3)


def test_the_trainer_lowers_the_loss():
    torch = pytest.importorskip("torch")
    from training.train import Trainer

    torch.manual_seed(0)
    examples = make_examples(256, 0)
    trainer, batch = Trainer(examples), [torch.from_numpy(part) for part in examples]
    losses = [trainer.learn(batch, 0.003) for _ in range(40)]
    assert losses[-1] < 0.8 * losses[0]

"""The network in PyTorch. cpp/src/forecast/ahead/network.cpp has the same equations."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from training.examples import Examples

LEVELS = (0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)
_MEDIAN = len(LEVELS) // 2
_VIEWS, _BLOCKS, _SLOPES, _PLAIN, _TERMS, _MEANS = 9, 15, 10, 15, 7, 3
# The sizes of the fields of OriginFeatures and StepFeatures before their inputs, and of Outputs.
_ORIGIN = (_VIEWS * _BLOCKS, _BLOCKS, _SLOPES, _MEANS, 1, 1, 1)
_STEP = (_VIEWS, _VIEWS, _PLAIN, _TERMS, 1)
_OUTPUTS = (_VIEWS + _PLAIN, _BLOCKS, _MEANS + 2, len(LEVELS) - 1, 1, _SLOPES, _TERMS, 1)
_GRADIENT_LIMIT = 3.0  # For one example. Ordinary ones stay well below.
_ORIGIN_WIDTH, _STEP_WIDTH = 160, 112


def _column(values: list[float]) -> Tensor:
    return torch.tensor(values)[:, None, None]


_HANDICAPS = _column([0.0] * _VIEWS + [2.0] * _PLAIN)
_BLOCK_HANDICAPS = _column([block / 2 for block in range(_BLOCKS)])
_SLOPE_LIVES = _column([1.0, 300, 3, 8, 16, 36, 96, 300, 24, 96])
_LEVELS = _column(list(LEVELS))
_MASSES = torch.cat([_column([0.0]), (_LEVELS[1:] + _LEVELS[:-1]) / 2, _column([1.0])]).diff(dim=0)
#: Sums the gaps outwards from the median.
_OUTWARDS = torch.tensor(
    [
        [float(_MEDIAN <= gap < knot) - (knot <= gap < _MEDIAN) for gap in range(len(LEVELS) - 1)]
        for knot in range(len(LEVELS))
    ]
)


class Scaling(NamedTuple):
    centres: Tensor
    gains: Tensor

    def __call__(self, inputs: Tensor) -> Tensor:
        return (inputs - self.centres) * self.gains


def _scaling_of(inputs: Tensor) -> Scaling:
    return Scaling(inputs.mean(0), 1 / inputs.std(0).clamp(min=0.1))


class Prediction(NamedTuple):
    """In the context's units. The last two axes are the step and the origin."""

    quantiles: Tensor
    mean: Tensor
    floor: Tensor


class Network:
    def __init__(self, sample: Examples) -> None:
        """The sample sets the scaling of the inputs."""
        self.origin_scaling = _scaling_of(torch.from_numpy(sample.origins[:, sum(_ORIGIN) :]))
        self.step_scaling = _scaling_of(
            torch.from_numpy(sample.steps[:, :, sum(_STEP) :]).flatten(0, 1)
        )
        self.layers = {
            "read": nn.Linear(len(self.origin_scaling.gains), _ORIGIN_WIDTH),
            "think": nn.Linear(_ORIGIN_WIDTH, _ORIGIN_WIDTH),
            "brief": nn.Linear(_ORIGIN_WIDTH, 2 * _STEP_WIDTH),
            "step": nn.Linear(len(self.step_scaling.gains), _STEP_WIDTH),
            "mix": nn.Linear(_STEP_WIDTH, _STEP_WIDTH),
            "out": nn.Linear(_STEP_WIDTH, sum(_OUTPUTS)),
        }
        for parameter in self.layers["out"].parameters():
            nn.init.zeros_(parameter)

    def __call__(
        self, origins: Tensor, steps: Tensor, seen: dict[str, Tensor] | None = None
    ) -> Prediction:
        """`seen` gets each layer's inputs."""
        layers, steps, seen = self.layers, steps.transpose(0, 1), {} if seen is None else seen

        def through(name: str, inputs: Tensor) -> Tensor:
            seen[name] = inputs
            return layers[name].forward(inputs)

        hidden = through("read", self.origin_scaling(origins[:, sum(_ORIGIN) :])).relu()
        gain, bias = through("brief", hidden + through("think", hidden).relu()).chunk(2, -1)
        hidden = through("step", self.step_scaling(steps[..., sum(_STEP) :]).contiguous())
        hidden = torch.addcmul(bias, hidden, 1 + gain).relu()
        seen["out"] = hidden = (hidden + through("mix", hidden).relu()).flatten(0, 1)
        # From here on the origins are the last axis, so that short sums run on whole vectors.
        outputs = torch.addmm(layers["out"].bias[:, None], layers["out"].weight, hidden.T)
        return _assemble(
            outputs.unflatten(1, steps.shape[:2]),
            origins[:, : sum(_ORIGIN)].T.contiguous()[:, None],
            steps[..., : sum(_STEP)].permute(2, 0, 1).contiguous(),
        )


def _bounded(gradient: Tensor) -> Tensor:
    """A wild ingredient gives its weight a gradient that would drown the rest of the batch."""
    limit = _GRADIENT_LIMIT / gradient[0].numel()
    return gradient.clamp(-limit, limit)


def _assemble(outputs: Tensor, origin: Tensor, step: Tensor) -> Prediction:
    choice, recency, mixture, gaps, scale, trust, amount, nudge = torch.split(outputs, [*_OUTPUTS])
    for weights in (choice, recency, trust) if outputs.requires_grad else ():
        weights.register_hook(_bounded)
    levels, ages, slopes, means, level, noise, floor = torch.split(origin, [*_ORIGIN])
    effects, gains, plain, terms, lead = torch.split(step, [*_STEP])

    recency = (4 * recency - (_BLOCK_HANDICAPS + 60 * (ages < 0))).softmax(0)
    span = lead + (recency * ages).sum(0)
    drift = 0.1 * span * (trust * slopes / (1 + span / _SLOPE_LIVES)).sum(0)
    rises = (recency * (levels - level).unflatten(0, (_VIEWS, _BLOCKS))).sum(1) + drift
    candidates = torch.cat([torch.addcmul(effects, rises, 1 + gains), plain - level])
    scale = noise * lead**0.25 * scale.clamp(-7, 7).exp()
    bounded_terms = terms / (2 * scale.detach() + terms.abs())
    correction = scale * (0.2 * nudge + 0.3 * (amount * bounded_terms).sum(0))
    median = level + ((4 * choice - _HANDICAPS).softmax(0) * candidates).sum(0) + correction

    gaps = scale * gaps.clamp(-10, 7).exp()
    quantiles = median + (_OUTWARDS @ gaps.flatten(1)).unflatten(1, gaps.shape[1:])
    floored = quantiles.detach().maximum(floor)
    points = [
        means.expand(-1, *lead.shape[1:]),
        floored[_MEDIAN, None],
        (_MASSES * floored).sum(0, True),
    ]
    return Prediction(quantiles, ((4 * mixture).softmax(0) * torch.cat(points)).sum(0), floor)


#: Each level's pinball loss counts in inverse proportion to its deviation, and the median's more.
#: The outermost count less, since few examples bear on them.
_LEVEL_WEIGHTS = (
    0.5 / (_LEVELS * (1 - _LEVELS)).sqrt() * _column([0.3, 0.6, 1, 1, 1, 2.5, 1, 1, 1, 0.6, 0.3])
)


def loss(prediction: Prediction, targets: Tensor) -> Tensor:
    """The pinball loss of the quantiles, and Huber's loss of the mean."""
    quantiles, mean, floor = prediction
    targets, means = targets.permute(2, 1, 0).contiguous()
    quantiles = quantiles + 0.98 * (floor - quantiles).relu()  # The rest keeps a gradient.
    known = quantiles.detach()
    # Dividing by the forecast's own width keeps the hardest examples from ruling.
    width = (known[-3] - known[2]) / 4 + 0.05
    errors = targets - quantiles
    slopes = (_LEVELS - (errors.detach() < 0).float()) * _LEVEL_WEIGHTS / width**0.8
    # The mean deviation is small beside the width for rare sales, and so is their mean.
    spread = (_MASSES * (known - known[_MEDIAN]).abs()).sum(0) + 0.03
    squares = nn.functional.huber_loss(mean / spread, means / spread, reduction="none", delta=10.0)
    # An expected value has none of a single value's noise, so it may count for more.
    losses = (errors * slopes).mean(0) + torch.where(means == targets, 0.05, 0.5) * squares
    # The gradient counts every example, but a few unforeseeable ones would rule the figure.
    return (losses - (losses.detach() - 3).relu()).mean()

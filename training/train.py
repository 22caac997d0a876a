"""Train the Forecaster's network on synthetic series, and write its weights as C++."""

import argparse
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.examples import Examples, Singles, make_examples
from training.export import as_source
from training.model import Network, loss

# One process makes a round's examples while the other learns from those of the last few rounds.
ROUND_EXAMPLES = 40_000
ROUND_BATCHES = 400
REMEMBERED_ROUNDS = 24
BATCH = 512
RATE = 0.002
MOMENTUM = 0.95
DECAY = 0.05
WARM_UP = 100  # Batches in which the rate rises. It then falls in a straight line to 0.


def rounds_of_examples(rounds: int, seed: int) -> Iterator[Examples]:
    seeds = np.random.SeedSequence(seed).generate_state(rounds).tolist()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as maker:
        coming = maker.submit(make_examples, ROUND_EXAMPLES, seeds[0])
        for later in seeds[1:]:
            ready, coming = coming, maker.submit(make_examples, ROUND_EXAMPLES, later)
            yield ready.result()
        yield coming.result()


class Trainer:
    """Muon (Jordan et al. 2024) for the hidden layers' weights, and AdamW for the rest.

    PyTorch's own Muon works in bfloat16, which is slow on CPUs that lack it.
    """

    def __init__(self, sample: Examples) -> None:
        self.network = Network(sample)
        layers = self.network.layers
        self._matrices = [layer.weight for name, layer in layers.items() if name != "out"]
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._others = [layers["out"].weight, *(layer.bias for layer in layers.values())]
        self._adam = torch.optim.AdamW(self._others, fused=True)

    def learn(self, batch: list[Tensor], rate: float) -> float:
        """Take one step on the origins, steps and targets, and return their loss."""
        value, parameters = loss(self.network(*batch[:2]), batch[2]), self._matrices + self._others
        torch.autograd.backward(value)
        torch.nn.utils.clip_grad_norm_(parameters, 0.5, error_if_nonfinite=True, foreach=True)
        self._adam.param_groups[0]["lr"] = rate / 2
        self._adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
                assert matrix.grad is not None
                momentum.lerp_(matrix.grad, 1 - MOMENTUM)
                step = orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))
                # The factor gives the step about the size of one of Adam's.
                matrix.mul_(1 - rate * DECAY).sub_(step, alpha=0.2 * rate * max(step.shape) ** 0.5)
        for parameter in parameters:
            parameter.grad = None
        return float(value.item())


def orthogonalised(matrix: Tensor) -> Tensor:
    """With singular values near 1, by four Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.square().sum().sqrt() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315) @ matrix
    return matrix


def train(rounds: int, seed: int) -> Network:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    start = time.monotonic()
    for done, fresh in enumerate(rounds_of_examples(rounds, seed)):
        if done == 0:
            trainer = Trainer(fresh)
            memory = [torch.empty(REMEMBERED_ROUNDS, *part.shape) for part in fresh]
        for kept, part in zip(memory, fresh, strict=True):
            kept[done % REMEMBERED_ROUNDS] = torch.from_numpy(part)
        held = min(done + 1, REMEMBERED_ROUNDS) * ROUND_EXAMPLES
        losses = []
        for count, rows in enumerate(
            torch.randint(held, (ROUND_BATCHES, BATCH)), done * ROUND_BATCHES
        ):
            rate = RATE * min((count + 1) / WARM_UP, 1 - count / (rounds * ROUND_BATCHES))
            losses.append(
                trainer.learn([kept.flatten(0, 1).index_select(0, rows) for kept in memory], rate)
            )
        seconds = time.monotonic() - start
        print(
            f"Round {done + 1} of {rounds}: loss {np.mean(losses):.4f}, {seconds:.0f} s", flush=True
        )
    return trainer.network


def source_of(network: Network, sample: Examples) -> str:
    """The rounding of the weights is fitted to what each layer gets from the sample."""
    seen: dict[str, Tensor] = {}
    network(torch.from_numpy(sample.origins), torch.from_numpy(sample.steps), seen)

    def array(tensor: Tensor) -> Singles:
        return np.asarray(tensor.detach())

    scalings = {"origin": network.origin_scaling, "step": network.step_scaling}
    return as_source(
        {name: (array(each.centres), array(each.gains)) for name, each in scalings.items()},
        {
            name: (array(layer.weight), array(layer.bias), array(seen[name].flatten(0, -2)))
            for name, layer in network.layers.items()
        },
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the C++ file to write")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    network = train(arguments.rounds, arguments.seed)
    arguments.output.write_text(source_of(network, make_examples(ROUND_EXAMPLES, arguments.seed)))

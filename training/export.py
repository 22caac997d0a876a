"""Writes weights as the C++ source that cpp/src/forecast/ahead/weights.hpp describes."""

import textwrap
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from training.examples import Singles

_DAMPING = 0.001
_HEAD = """\
// Written by `make train`, from synthetic series alone. Do not edit.
#include "forecast/ahead/weights.hpp"

// clang-format off
namespace surefoot::detail {
namespace {
"""


def quantised(
    weights: Singles, biases: Singles, inputs: Singles
) -> tuple[NDArray[np.int8], Singles, Singles]:
    """Codes (outputs, inputs), and a scale and a bias for each output. `inputs` are sample rows.

    Plain rounding costs several percent of accuracy. So each column's error is made good by the
    later columns that are correlated with it, as in GPTQ (Frantar et al. 2022).
    """
    scales = np.maximum(np.abs(weights).max(axis=1), np.float32(1e-20)) / np.float32(127)
    covariance = np.cov(inputs.T)
    covariance += np.eye(len(covariance)) * (_DAMPING * covariance.diagonal().mean() + 1e-12)
    factor = np.linalg.cholesky(np.linalg.inv(covariance)).T
    codes = (weights / scales[:, None]).astype(np.float64)
    for j, row in enumerate(factor):
        rounded = codes[:, j].round().clip(-127, 127)
        codes[:, j + 1 :] -= np.outer(codes[:, j] - rounded, row[j + 1 :] / row[j])
        codes[:, j] = rounded
    lost = (weights - codes * scales[:, None]) @ inputs.mean(axis=0)
    return codes.astype(np.int8), scales, (biases + lost).astype(np.float32)


def as_source(
    scalings: Mapping[str, tuple[Singles, Singles]],
    layers: Mapping[str, tuple[Singles, Singles, Singles]],
) -> str:
    """From centres and gains, and from what `quantised` takes, in the order of StoredNetwork."""
    arrays, members = [], []
    for name, (centres, gains) in scalings.items():
        arrays += [
            _floats(f"k{name.title()}Centres", centres),
            _floats(f"k{name.title()}Gains", gains),
        ]
        members.append(f"{{k{name.title()}Centres, k{name.title()}Gains}}")
    for name, layer in layers.items():
        codes, scales, biases = quantised(*layer)
        stem = f"k{name.title()}"
        arrays.append(_array("std::int8_t", f"{stem}Codes", map(str, codes.ravel())))
        arrays += [_floats(f"{stem}Scales", scales), _floats(f"{stem}Biases", biases)]
        members.append(
            f"{{{codes.shape[1]}, {len(codes)}, {stem}Codes, {stem}Scales, {stem}Biases}}"
        )
    network = "const StoredNetwork kStoredNetwork{\n    " + ",\n    ".join(members) + "};\n"
    parts = [_HEAD, *arrays, "}  // namespace\n", network, "}  // namespace surefoot::detail\n"]
    return "\n".join(parts)


def _floats(name: str, values: Singles) -> str:
    return _array("float", name, (f"{value:.5e}f" for value in values))


def _array(kind: str, name: str, items: Iterable[str]) -> str:
    lines = textwrap.wrap(", ".join(items), 130, break_on_hyphens=False)
    return f"constexpr {kind} {name}[] = {{\n" + "\n".join(lines).replace(" ", "") + "};\n"

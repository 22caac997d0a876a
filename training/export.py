"""Writes weights as the C++ source that cpp/src/forecast/ahead/weights.hpp describes."""

import textwrap
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from training.examples import Singles

_HEAD = """\
// Written by `make train`, from synthetic series alone. Do not edit.
#include "forecast/ahead/weights.hpp"

// clang-format off
namespace surefoot::detail {
namespace {
"""


def quantised(weights: Singles) -> tuple[NDArray[np.int8], Singles]:
    """Codes (outputs, inputs), and a scale for each output."""
    scales = np.maximum(np.abs(weights).max(axis=1), np.float32(1e-20)) / np.float32(127)
    return np.round(weights / scales[:, None]).astype(np.int8), scales


def as_source(
    scalings: Mapping[str, tuple[Singles, Singles]], layers: Mapping[str, tuple[Singles, Singles]]
) -> str:
    """From centres and gains, and from weights and biases, each in the order of StoredNetwork."""
    arrays, members = [], []
    for name, (centres, gains) in scalings.items():
        arrays += [
            _floats(f"k{name.title()}Centres", centres),
            _floats(f"k{name.title()}Gains", gains),
        ]
        members.append(f"{{k{name.title()}Centres, k{name.title()}Gains}}")
    for name, (weights, biases) in layers.items():
        codes, scales = quantised(weights)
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

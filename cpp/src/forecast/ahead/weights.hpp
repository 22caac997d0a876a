// The network's weights, as `make train` writes them into weights.cpp.
#pragma once

#include <cstdint>

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

// output = bias + scale · (codes · inputs). Eight bits a weight keep a static program small.
struct StoredLayer {
  Index inputs;
  Index outputs;
  const std::int8_t* codes;  // (outputs, inputs)
  const float* scales;       // (outputs)
  const float* biases;       // (outputs)
};

// A layer that reads features takes gain · (input − centre).
struct StoredScaling {
  const float* centres;
  const float* gains;
};

struct StoredNetwork {
  StoredScaling origin_scaling, step_scaling;
  StoredLayer read, think, brief, step, mix, out;
};

extern const StoredNetwork kStoredNetwork;

}  // namespace surefoot::detail

// The features as rows of floats, for the training and the tests. It is no part of the public API.
#pragma once

#include <vector>

#include <surefoot/export.hpp>
#include <surefoot/matrix.hpp>

namespace surefoot::detail {

struct Example {
  double centre;  // A value is centre + unit · x.
  double unit;
  std::vector<float> origin;   // An OriginFeatures.
  std::vector<float> steps;    // A StepFeatures for each step.
  std::vector<float> outputs;  // If asked for, the network's Prediction for each step.
};

// `values` must start and end with a number. `steps` count from 0 for the next.
SUREFOOT_EXPORT Example make_example(VectorView values, Index period, Index long_period,
                                     const std::vector<Index>& steps, bool with_outputs);

}  // namespace surefoot::detail

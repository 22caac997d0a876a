// The pretrained network: two small perceptrons, trained on synthetic series by `make train`.
//
//   origin:  a = relu(read · inputs),   (gain, bias) = brief · (a + relu(think · a))
//   step:    s = relu(bias + (1 + gain) ∘ (step · inputs)),   outputs = out · (s + relu(mix · s))
//
// The outputs are no values of the series. They weigh the features' ingredients, so the network
// need not learn to copy a number, and a forecast is as precise as the series is regular.
#pragma once

#include <array>

#include "forecast/ahead/features.hpp"
#include "forecast/ahead/quantiles.hpp"

namespace surefoot::detail {

// One step's forecast, in the context's units. The quantiles may pass a floor.
struct Prediction {
  std::array<float, kKnots> quantiles;
  float mean;
};

class ForecastNetwork {
 public:
  static constexpr Index kMaxWidth = 256;  // Of any layer.

  // The origin must outlive the calls of `predict`.
  explicit ForecastNetwork(const OriginFeatures& origin);

  void predict(const StepFeatures* steps, Index count, Prediction* out) const;

 private:
  const OriginFeatures& origin_;
  std::array<float, kMaxWidth> brief_;  // The gain, then the bias.
};

}  // namespace surefoot::detail

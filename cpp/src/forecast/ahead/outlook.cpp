#include "forecast/ahead/outlook.hpp"

namespace surefoot::detail {
namespace {

const std::vector<double>& values_of(const Window& window, Index origin, Cycles cycles) {
  thread_local std::vector<double> values;
  window.read(origin, context_length(cycles), gap_cycle(cycles), values);
  return values;
}

const Features& features_of(const std::vector<double>& values, Cycles cycles) {
  thread_local Features features;
  features.read(values, cycles);
  return features;
}

}  // namespace

Outlook::Outlook(const Window& window, Index origin, Cycles cycles)
    : Outlook(values_of(window, origin, cycles), cycles) {}

Outlook::Outlook(const std::vector<double>& values, Cycles cycles)
    : features_(features_of(values, cycles)), network_(features_.origin()) {}

void Outlook::predict(const Index* steps, Index count, StepOutlook* out) const {
  constexpr Index kBatch = 16;
  const Context& context = features_.context();
  const double centre = context.centre;
  StepFeatures features[kBatch];
  Prediction predictions[kBatch];
  for (Index first = 0; first < count; first += kBatch) {
    const Index size = std::min(kBatch, count - first);
    for (Index i = 0; i < size; ++i) features_.steps().describe(steps[first + i], features[i]);
    network_.predict(features, size, predictions);
    for (Index i = 0; i < size; ++i) {
      StepOutlook& step = out[first + i];
      for (Index k = 0; k < kKnots; ++k)
        step.quantiles[k] = centre + context.unit * predictions[i].quantiles[k];
      step.mean = centre + context.unit * predictions[i].mean;
    }
  }
}

}  // namespace surefoot::detail

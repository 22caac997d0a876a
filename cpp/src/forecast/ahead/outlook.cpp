#include "forecast/ahead/outlook.hpp"

#include <cmath>

#include "forecast/tracking/lag_state.hpp"

namespace surefoot::detail {
namespace {

struct Scratch {
  std::vector<double> values, column, effects;
  Features features;
};

Scratch& scratch() {
  thread_local Scratch mine;
  return mine;
}

// Adds to each of the rows from `first` to `last` what the column is known to add, beyond its
// median. So the usual rows stay as they are, zeros and whole numbers included.
void add_effects(const Window& window, Index first, Index last, Index column,
                 const KnownEffects& known, std::vector<double>& effects) {
  std::vector<double>& seen = scratch().column;
  seen.clear();
  for (Index row = first; row <= last; ++row) {
    if (!std::isnan(window.inputs(row)[column])) seen.push_back(window.inputs(row)[column]);
  }
  if (seen.empty()) return;
  std::nth_element(seen.begin(), seen.begin() + seen.size() / 2, seen.end());
  const double usual = seen[seen.size() / 2];
  double input = usual;
  effects.resize(last + 1 - first);
  for (Index row = first; row <= last; ++row) {
    if (!std::isnan(window.inputs(row)[column])) input = window.inputs(row)[column];
    effects[row - first] += known.input_step(column, input - usual);
  }
}

}  // namespace

Outlook::Outlook(const Window& window, Index origin, Cycles cycles, const KnownEffects& effects)
    : features_(read(window, origin, cycles, effects)), network_(features_.origin()) {}

const Features& Outlook::read(const Window& window, Index origin, Cycles cycles,
                              const KnownEffects& known) {
  Scratch& work = scratch();
  std::vector<double>&values = work.values, &effects = work.effects;
  // A long gap is shortened by whole long cycles, so that every phase stays.
  const Index span = context_length(cycles), long_period = std::max<Index>(cycles.long_period, 1);
  const Index cycle = long_period * std::max<Index>(span / 16 / long_period, 1);
  window.read(origin, span, cycle, values);

  const Index first = std::max<Index>(origin + 1 - span, 0), newest = length(values) - 1;
  effects.clear();
  for (Index i = 0; i < window.columns(); ++i) {
    if (known.input_step(i, 1) != 0) add_effects(window, first, origin, i, known, effects);
  }
  const auto each_row = [&](auto visit) { window.walk_back(origin, span, cycle, visit); };
  if (!effects.empty()) {
    input_effect_ = effects.back();
    each_row([&](Index row, Index age) {
      values[newest - age] =
          clip(window.value(row) - effects[std::max(row, first) - first], kLargestValue);
    });
  }
  work.features.read(values, cycles);

  const Context& context = work.features.context();
  if (effects.empty()) {
    support_ = context.support;
  } else {
    each_row([&](Index row, Index age) {
      if (context.is_believed(newest - age, window.value(row))) support_.see(window.value(row));
    });
  }
  if (window.columns() > 0) support_.forget_packs();
  return work.features;
}

void Outlook::predict(const Index* steps, Index count, StepOutlook* out) const {
  constexpr Index kBatch = 16;
  const Context& context = features_.context();
  const double centre = context.centre + input_effect_;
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

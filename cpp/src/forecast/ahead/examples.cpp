#include "forecast/ahead/examples.hpp"

#include <cmath>
#include <cstring>

#include "forecast/ahead/network.hpp"
#include "forecast/options.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

template <class T>
std::vector<float> as_floats(const T* items, std::size_t count) {
  std::vector<float> floats(count * sizeof(T) / sizeof(float));
  std::memcpy(floats.data(), items, count * sizeof(T));
  return floats;
}

}  // namespace

Example make_example(VectorView given, Index period, Index long_period,
                     const std::vector<Index>& steps, bool with_outputs) {
  std::vector<double> values(given.size());
  given.read(values.data());
  const auto is_wild = [](double value) { return std::abs(value) > 1e100; };
  if (values.empty() || std::isnan(values[0] + values.back()) ||
      std::any_of(values.begin(), values.end(), is_wild)) {
    fail("values must start and end with a number, and lie within ±1e100");
  }
  check_range("period", period, 0, kMaxSeason, "use 0 for none");
  if (period > 0)
    check_range("long_period", long_period, period + 1, kImpliedCycles * kMaxSeason,
                "use 7 periods");
  check_range("the number of steps", length(steps), 1, kMaxHorizon, "pass fewer");

  thread_local Features features;
  features.read(values, {period, long_period});
  std::vector<StepFeatures> rows(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    check_range("a step", steps[i], 0, Archive::kMaxCount, "count from 0 for the next");
    features.steps().describe(steps[i], rows[i]);
  }
  Example example{features.context().centre,
                  features.context().unit,
                  as_floats(&features.origin(), 1),
                  as_floats(rows.data(), rows.size()),
                  {}};
  if (with_outputs) {
    std::vector<Prediction> outputs(rows.size());
    const ForecastNetwork network(features.origin());
    network.predict(rows.data(), length(rows), outputs.data());
    example.outputs = as_floats(outputs.data(), outputs.size());
  }
  return example;
}

}  // namespace surefoot::detail

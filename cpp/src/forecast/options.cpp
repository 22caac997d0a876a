#include "forecast/options.hpp"

#include <algorithm>
#include <cmath>

#include "forecast/tracking/one_step_model.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kMaxLayers = 8;
constexpr Index kMaxWeights = 5'000;

struct WeightCounts {
  double network;
  double linear;
};

WeightCounts count_weights(const ForecasterOptions& options, bool is_seasonal, Index columns) {
  const OneStepModel::Inputs counts =
      OneStepModel::count_inputs(options.lags, is_seasonal, columns);
  const auto inputs = static_cast<double>(counts.network);
  double count = options.hidden_layer_sizes.empty() ? 0 : inputs, width = inputs;
  for (const Index size : options.hidden_layer_sizes) {
    count += (width + 1) * static_cast<double>(size);
    width = static_cast<double>(size);
  }
  return {count + width + 1, static_cast<double>(counts.linear + 1)};
}

void check_seasons(const ForecasterOptions& options) {
  if (options.long_season &&
      *options.long_season <= options.season.value_or(*options.long_season)) {
    fail("season's long cycle is ", *options.long_season,
         "; give a shorter one before it, such as (24, 168)");
  }
}

void check_value_range(const ForecasterOptions& options) {
  const double least = options.min_value.value_or(-kInfinity);
  if (least < options.max_value) return;
  fail("value_range must be (low, high) with low below high, got (", least, ", ", options.max_value,
       "); use infinity for an open end");
}

}  // namespace

void check_hidden_layers(const std::vector<Index>& sizes) {
  if (static_cast<Index>(sizes.size()) > kMaxLayers) {
    fail("hidden_layer_sizes has ", sizes.size(), " layers; use at most ", kMaxLayers);
  }
  for (const Index size : sizes) {
    if (size < 1) fail("hidden_layer_sizes must be positive, got ", size, "; use (8,) or ()");
  }
}

void check_options(const ForecasterOptions& options, Index columns) {
  validate(options);
  check_seasons(options);
  check_value_range(options);
  if (options.window > largest_window(columns)) {
    fail("window is ", *options.window, ", but with ", columns, " exog column(s) it can be ",
         largest_window(columns), " at most; keep fewer rows");
  }
  const auto [network, linear] =
      count_weights(options, options.season || options.find_season, columns);
  const double weights = std::max(network, linear);
  if (weights > kMaxWeights) {
    fail("hidden_layer_sizes, lags=", options.lags, " and ", columns, " exog column(s) need ",
         weights, " weights, past the limit of ", kMaxWeights,
         "; lower them, or train KalmanMLPRegressor with rank on a lag_matrix");
  }
}

bool searches_season(const ForecasterOptions& options) {
  return options.find_season && !options.season;
}

Cycles given_cycles(const ForecasterOptions& options) {
  const Index period = options.season.value_or(0);
  return {period, options.long_season.value_or(kImpliedCycles * period)};
}

double least_saved_bytes(const ForecasterOptions& options, Cycles cycles, Index columns) {
  const auto [network, linear] = count_weights(options, cycles.period > 0, columns);
  const double covariances = (network * (network - 1) + linear * (linear - 1)) / 2;
  return 8 * (covariances + static_cast<double>(2 * cycles.long_period));
}

}  // namespace surefoot::detail

#pragma once

#include <surefoot/kalman_mlp_regressor.hpp>

#include "support/options.hpp"

namespace surefoot::detail {

// Network and FilterSettings check those without a rule.
template <class Visit>
void list_options(KalmanMlpRegressorOptions& options, Visit&& visit) {
  constexpr const char* kOrAuto = "or leave it on 'auto'";
  const auto valid_threshold = [](const char* name, double value) {
    if (value > 0) return;
    fail(name, " must be positive, got ", value,
         "; it counts standard deviations, and infinity flags nothing");
  };
  visit("hidden_layer_sizes", options.hidden_layer_sizes);
  visit("activation", options.activation);
  visit("dof", options.dof);
  visit("method", options.method);
  visit("rank", options.rank);
  visit("initial_variance", options.initial_variance, positive(kOrAuto));
  visit("process_noise", options.process_noise, not_negative(kOrAuto));
  visit("observation_noise", options.observation_noise, positive(kOrAuto));
  visit("skip", options.skip);
  visit("standardize", options.standardize);
  visit("max_epochs", options.max_epochs, in_range(1, 1'000'000, kOrAuto));
  visit("confidence_level", options.confidence_level, valid_level(), kMidstream);
  visit("outlier_threshold", options.outlier_threshold, valid_threshold, kMidstream);
  visit("dtype", options.dtype);
  visit("seed", options.seed);
  visit("missing_values", options.missing_values);
  visit("merge_repeats", options.merge_repeats);
  visit("find_marks", options.find_marks);
}

}  // namespace surefoot::detail

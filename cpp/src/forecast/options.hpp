// The Forecaster's options and size limits.
#pragma once

#include <surefoot/forecaster.hpp>

#include "forecast/cycles.hpp"
#include "support/options.hpp"

namespace surefoot::detail {

inline constexpr Index kMaxLags = 500;
inline constexpr Index kMaxSeason = 100'000;
inline constexpr Index kMaxHorizon = 1'000;
inline constexpr Index kMaxBurst = 1'000;
inline constexpr Index kMaxWindow = 1'000'000;
inline constexpr Index kMaxWindowCells = 20'000'000;

// A row takes about two cells, and one more for each input.
inline Index largest_window(Index columns) {
  return std::min(kMaxWindow, kMaxWindowCells / (2 + columns));
}

void check_hidden_layers(const std::vector<Index>& sizes);

template <class Visit>
void list_options(ForecasterOptions& options, Visit&& visit) {
  const auto valid_threshold = [](const char* name, double value) {
    if (value >= 3) return;
    fail(name, " must be at least 3, got ", value,
         "; to flag smaller errors, compare outlier_score with a threshold of your own");
  };
  visit("lags", options.lags, in_range(1, kMaxLags, "use season for a long cycle"));
  visit("season", options.season,
        in_range(2, kMaxSeason, "give the steps in one cycle, or leave it out"));
  visit("horizon", options.horizon,
        in_range(1, kMaxHorizon, "resample the series, or use simulate, to look further"));
  visit("confidence_level", options.confidence_level, valid_level());
  visit("missing_values", options.missing_values);
  visit("max_burst", options.max_burst, in_range(1, kMaxBurst, "mark a longer outage as missing"));
  visit("outlier_threshold", options.outlier_threshold, valid_threshold);
  visit("dof", options.dof, valid_dof());
  visit("hidden_layer_sizes", options.hidden_layer_sizes,
        [](const char*, const std::vector<Index>& sizes) { check_hidden_layers(sizes); });
  visit("seed", options.seed);
  visit("long_season", options.long_season,
        in_range(3, kImpliedCycles * kMaxSeason, "give the steps in the long cycle"));
  visit("find_season", options.find_season);
  visit("min_value", options.min_value);
  visit("max_value", options.max_value);
  visit("exog_shares_missing_values", options.exog_shares_missing_values);
  visit("exog_missing_values", options.exog_missing_values);
  visit("find_marks", options.find_marks);
  visit("window", options.window,
        in_range(2, kMaxWindow, "leave it out to keep what a forecast reads"));
}

// Throws std::invalid_argument unless a model with this many exogenous columns is within limits.
void check_options(const ForecasterOptions& options, Index columns);

bool searches_season(const ForecasterOptions& options);

// Those that the options give; none if they are to be found.
Cycles given_cycles(const ForecasterOptions& options);

// A lower bound on the size of such a model when saved, and near its size in memory.
double least_saved_bytes(const ForecasterOptions& options, Cycles cycles, Index columns);

}  // namespace surefoot::detail

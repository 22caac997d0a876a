// Learns or forecasts many series in one call, on the library's threads. The caller's arrays hold
// one series after another. A call changes no series: learning gives new ones.
#pragma once

#include "forecast/packed.hpp"

namespace surefoot::detail {

struct Batch {
  std::vector<std::string_view> series;  // See PackedSeries.
  std::optional<Calendar> calendar;      // Each series has it, but for its own first time.
  const double* first_times = nullptr;   // (series)
  std::vector<Index> categories;
  Index n_jobs = 1;
  Progress progress;  // It counts series.
};

struct BatchRows {
  const Index* edges;      // (series + 1) Series i has the rows from edges[i] to edges[i + 1].
  const Index* positions;  // (rows) As for `Forecaster::place`.
  MatrixView values;       // (rows, 1 + columns) by rows; the target comes first
  // The results.
  double* steps;              // (5, rows) the numbers of each Step, in the order of its fields
  unsigned char* outliers;    // (rows)
  unsigned char* is_learned;  // (rows)
};

SUREFOOT_EXPORT std::vector<std::string> place_batch(const Batch& batch, const BatchRows& rows);

struct BatchSteps {
  Index steps;
  const Index* positions;  // (series, steps) As for `forecast_at`.
  MatrixView exog;         // (series × steps, columns)
  std::vector<double> levels;
  bool is_cumulative;
  // The results: the mean, the median, the bounds, the quantiles, and perhaps the parts.
  Index fields;
  double* results;  // (fields, series, steps)
  Index* seasons;   // (series) The steps in the short cycle, or 1.
};

SUREFOOT_EXPORT void forecast_batch(const Batch& batch, const BatchSteps& steps);

}  // namespace surefoot::detail

// Statistics of a series of floats, of which the network's features are made.
//
// A phase counts from the end: phase 0 of any period is that of the next step.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "kernels/kernels.hpp"

namespace surefoot::detail {

using Row = std::vector<float>;

template <class Values>
Index length(const Values& values) {
  return static_cast<Index>(values.size());
}

// Of `count` values, which it rearranges; 0 if there are none. It does not interpolate.
float rank_quantile(float* values, Index count, float level);

// Weights of a series' rows, and means under them. A mean of no rows is 0.
class RowWeights {
 public:
  // `weight(t)` gives that of each row.
  template <class Weight>
  void assign(Index rows, Weight weight) {
    weights_.resize(rows);
    totals_.resize(rows + 1);
    for (Index t = 0; t < rows; ++t) totals_[t + 1] = totals_[t] + (weights_[t] = weight(t));
  }

  const Row& values() const { return weights_; }

  // The mean of the weights themselves over the last `span` rows.
  float share(Index span) const;

  // The mean of x from row `first` to before `end`. Rows before 0 are left out.
  float mean(const Row& x, Index first, Index end) const;

  // The mean of x[t] − x[t − lag] over the last `span` rows.
  float rise(const Row& x, Index lag, Index span) const;

  // The mean of min(|x[t] − x[t − lag] − slope · lag|, cap) over the last `span` rows.
  float change(const Row& x, Index lag, Index span, float slope = 0,
               float cap = std::numeric_limits<float>::max()) const;

 private:
  float total(Index first, Index end) const;

  Row weights_;
  std::vector<double> totals_;
};

// Of the last `cycles` values at each phase. All are (period).
struct PhaseMedians {
  Row centre;     // The median.
  Row low, high;  // The extremes, once the outer tenth on either side is left out.
  Row spread;     // The mean distance from the median, with those tenths moved in.

  // x has at least `period` rows.
  void measure(const Row& x, Index period, Index cycles);
};

// The centred mean over one period, continued in a straight line at both ends.
void moving_mean(const Row& x, Index period, Row& out);

// The median of the 7 rows around each row. x has at least 7.
void moving_median(const Row& x, Row& out);

// Calls `body(first, phase, count)` for each run of rows within one cycle, oldest first.
template <class Body>
void for_each_cycle(Index rows, Index period, Body body) {
  const Index partial = rows % period;
  if (partial > 0) body(Index{0}, period - partial, partial);
  for (Index first = partial; first < rows; first += period) body(first, Index{0}, period);
}

}  // namespace surefoot::detail

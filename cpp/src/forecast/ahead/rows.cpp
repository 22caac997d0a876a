#include "forecast/ahead/rows.hpp"

#include <cmath>

namespace surefoot::detail {
namespace {

// Room for a table, which a thread keeps so that it allocates nothing once warm.
float* scratch(Index size) {
  thread_local Row table;
  if (length(table) < size) table.resize(size);
  return table.data();
}

}  // namespace

float rank_quantile(float* values, Index count, float level) {
  if (count == 0) return 0;
  float* const at = values + static_cast<Index>(level * static_cast<float>(count));
  std::nth_element(values, at, values + count);
  return *at;
}

float RowWeights::total(Index first, Index end) const {
  return static_cast<float>(totals_[end] - totals_[first]);
}

float RowWeights::share(Index span) const {
  const Index end = length(weights_), count = std::min(span, end);
  return total(end - count, end) / static_cast<float>(count);
}

float RowWeights::mean(const Row& x, Index first, Index end) const {
  first = std::max<Index>(first, 0);
  if (first >= end) return 0;
  return kernels().ahead.dot(&weights_[first], &x[first], end - first) / total(first, end);
}

float RowWeights::rise(const Row& x, Index lag, Index span) const {
  const Index end = length(x), first = std::max(lag, end - span);
  if (first >= end) return 0;
  const auto dot = kernels().ahead.dot;
  return (dot(&weights_[first], &x[first], end - first) -
          dot(&weights_[first], &x[first - lag], end - first)) /
         total(first, end);
}

float RowWeights::change(const Row& x, Index lag, Index span, float slope, float cap) const {
  const Index end = length(x), first = std::max(lag, end - span);
  if (first >= end) return 0;
  return kernels().ahead.distance(&weights_[first], &x[first], &x[first - lag],
                                  slope * static_cast<float>(lag), cap, end - first) /
         total(first, end);
}

void PhaseMedians::measure(const Row& x, Index period, Index cycles) {
  for (Row* row : {&centre, &low, &high}) row->resize(period);
  spread.assign(period, 0);
  const Index rows = std::min(length(x), cycles * period);
  const auto measure_phases = [&](Index first, Index width, Index count) {
    float* const table = scratch(count * width);
    for (Index k = 0; k < count; ++k)
      std::copy_n(&x[length(x) - (k + 1) * period + first], width, table + k * width);
    kernels().ahead.sort_columns(table, count, width);
    std::copy_n(table + count / 10 * width, width, &low[first]);
    std::copy_n(table + (count - 1 - count / 10) * width, width, &high[first]);
    const float *lower = table + (count - 1) / 2 * width, *upper = table + count / 2 * width;
    float *const middle = &centre[first], *const distance = &spread[first];
    for (Index p = 0; p < width; ++p) middle[p] = (lower[p] + upper[p]) / 2;
    const float share = 1 / static_cast<float>(count);
    for (Index k = 0; k < count; ++k) {
      const float* const row = table + std::clamp(k, count / 10, count - 1 - count / 10) * width;
      for (Index p = 0; p < width; ++p) distance[p] += share * std::abs(row[p] - middle[p]);
    }
  };
  // The last phases have one value more, from a first cycle that is not whole.
  const Index partial = rows % period;
  measure_phases(0, period - partial, rows / period);
  if (partial > 0) measure_phases(period - partial, partial, rows / period + 1);
}

void moving_mean(const Row& x, Index period, Row& out) {
  const Index rows = length(x), half = std::min(period / 2, (rows - 1) / 2), last = rows - 1 - half;
  out.resize(rows);
  const double trim = 2 * half == period ? 0.5 : 0;  // The two ends share a phase.
  const double share = 1 / (static_cast<double>(2 * half + 1) - 2 * trim);
  double sum = 0;
  for (Index t = 0; t < 2 * half; ++t) sum += x[t];
  for (Index t = half; t <= last; ++t) {
    const double oldest = x[t - half], newest = x[t + half];
    out[t] = static_cast<float>(share * (sum + newest - trim * (oldest + newest)));
    sum += newest - oldest;
  }
  const Index span = std::min(2 * period, last - half);
  const auto run = static_cast<float>(std::max(span, period));
  const float head = (out[half + span] - out[half]) / run;
  const float tail = (out[last] - out[last - span]) / run;
  for (Index i = 1; i <= half; ++i) {
    out[half - i] = out[half] - static_cast<float>(i) * head;
    out[last + i] = out[last] + static_cast<float>(i) * tail;
  }
}

void moving_median(const Row& x, Row& out) {
  constexpr Index kSpan = 7, kHalf = kSpan / 2;
  const Index count = length(x) - kSpan + 1;
  float* const table = scratch(kSpan * count);
  for (Index k = 0; k < kSpan; ++k) std::copy_n(&x[k], count, table + k * count);
  kernels().ahead.sort_columns(table, kSpan, count);
  const float* const medians = table + kHalf * count;
  out.resize(x.size());
  std::fill_n(out.begin(), kHalf, medians[0]);
  std::fill_n(std::copy_n(medians, count, out.begin() + kHalf), kHalf, medians[count - 1]);
}

}  // namespace surefoot::detail

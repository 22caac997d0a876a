#include "elm/columns/screen.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "elm/layer/ramps.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kBins = 8;

// targets: (outputs, rows), with a weighted mean of 0 and a weighted sum of squares of 1
double score(const Vector& values, const Matrix& targets, const Vector& weights) {
  Vector sorted = values;
  std::sort(sorted.begin(), sorted.end());
  const Vector knots = quantile_knots(sorted, kBins);
  if (knots.size() < 2) return -1e9;
  Matrix sums(length(knots) + 1, targets.rows());
  Vector totals(sums.rows());
  for (Index i = 0; i < length(values); ++i) {
    const Index bin = std::lower_bound(knots.begin(), knots.end(), values[i]) - knots.begin();
    totals[bin] += weights[i];
    for (Index c = 0; c < targets.rows(); ++c) sums(bin, c) += weights[i] * targets(c, i);
  }
  double explained = 0, bins = 0;
  for (Index bin = 0; bin < sums.rows(); ++bin) {
    if (totals[bin] == 0) continue;
    explained += dot(sums.row(bin), sums.row(bin), sums.cols()) / totals[bin];
    ++bins;
  }
  const double freedom = std::max(bins - 1, 1.0) * static_cast<double>(targets.rows());
  return (explained * static_cast<double>(values.size()) - freedom) / std::sqrt(freedom);
}

}  // namespace

Indices screen_inputs(const Matrix& inputs, const Matrix& targets, const Vector& weights,
                      Index most, Executor& executor) {
  Matrix standard = transposed(targets);
  for (Index c = 0; c < standard.rows(); ++c) {
    double* row = standard.row(c);
    const double mean = weighted_mean(column(targets, c), weights);
    double squares = 1e-300;
    for (Index i = 0; i < standard.cols(); ++i) squares += weights[i] * square(row[i] -= mean);
    for (Index i = 0; i < standard.cols(); ++i) row[i] /= std::sqrt(squares);
  }
  Vector scores(inputs.cols());
  executor.for_each(inputs.cols(),
                    [&](Index k) { scores[k] = score(column(inputs, k), standard, weights); });
  Indices best(inputs.cols());
  std::iota(best.begin(), best.end(), Index{0});
  std::stable_sort(best.begin(), best.end(),
                   [&](Index a, Index b) { return scores[a] > scores[b]; });
  best.resize(std::min(most, length(best)));
  std::sort(best.begin(), best.end());
  return best;
}

}  // namespace surefoot::detail::elm

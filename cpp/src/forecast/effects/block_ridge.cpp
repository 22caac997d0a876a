#include "forecast/effects/block_ridge.hpp"

#include <algorithm>
#include <cmath>

#include "elm/algebra.hpp"
#include "forecast/ahead/rows.hpp"

namespace surefoot::detail {
namespace {

// In units of the variance that the rows leave to one of its coefficients, a block starts with
// this, and has vanished under the second.
constexpr double kFirstVariance = 30, kLeastVariance = 1e-3;
constexpr double kRounding = 1e-5;  // The products are summed in single precision.
constexpr Index kLeastForStudent = 4;
constexpr Index kUpdates = 2;

// Each update divides a block's variance by this, which is about what chance alone may give so many
// columns. With less, junk inputs cost more; with more, weak effects are lost.
double hurdle_for(double columns, double rows) {
  return 1 + (2 + 1.5 * std::sqrt(columns) + 50 / rows) / std::max(columns, 1.0);
}

}  // namespace

void BlockRidge::fit(const RidgeProblem& problem) {
  const auto& [gram, target, blocks, rows, overlap, most_variance] = problem;
  const Index columns = length(blocks), count = blocks.back() + 1;
  const double squares = gram(target, target);
  if (noise == 0) noise = overlap * squares / rows + 1e-12;
  std::vector<double> sizes(count), floors(count, 1e-9);
  for (Index j = 0; j < columns; ++j) {
    ++sizes[blocks[j]];
    floors[blocks[j]] += gram(j, j);
  }
  variances.resize(std::min(length(variances), count));
  for (Index b = 0; b < count; ++b) {
    const double left = noise * sizes[b] / floors[b];
    if (b == length(variances)) variances.push_back(kFirstVariance * left);
    floors[b] = kLeastVariance * std::min(left, most_variance);
  }
  std::vector<double> all_factors = factors;
  all_factors.resize(columns, 1);

  const Progress silent;
  Executor executor(1, silent, 0);
  for (Index update = 0;; ++update) {
    live.clear();
    factors.clear();
    std::vector<double> priors;
    for (Index j = 0; j < columns; ++j) {
      if (!(variances[blocks[j]] > floors[blocks[j]])) continue;
      live.push_back(j);
      factors.push_back(all_factors[j]);
      priors.push_back(std::min(variances[blocks[j]] * all_factors[j], most_variance));
    }
    const Index size = length(live);
    coefficients.clear();
    spent = 0;
    if (size == 0) return;
    Matrix precision(size, size), cross(1, size);
    for (Index i = 0; i < size; ++i) {
      for (Index j = i; j < size; ++j) precision(i, j) = gram(live[j], live[i]) / noise;
      precision(i, i) += 1 / priors[i] + kRounding * precision(i, i);
      cross(0, i) = gram(target, live[i]) / noise;
    }
    double damping = 1e-6 / most_variance;
    root = elm::damped_inverse_root(precision, damping, executor);
    const Matrix solved = elm::solve_rows(root, cross);
    coefficients.assign(solved.data(), solved.data() + size);

    std::vector<double> used(size), signal(count), used_by(count, 1e-12);
    double left = squares;  // The sum of the squared errors.
    for (Index i = 0; i < size; ++i) {
      const double beta = coefficients[i], *const row = root.row(i) + i;
      used[i] = std::clamp(1 - elm::dot(row, row, size - i) / priors[i], 1e-9, 1.0);
      spent += used[i];
      used_by[blocks[live[i]]] += used[i];
      signal[blocks[live[i]]] += beta * beta / factors[i];
      left -= beta * (noise * (cross(0, i) + beta / priors[i]) +
                      kRounding * gram(live[i], live[i]) * beta);
    }
    if (update == kUpdates) return;

    for (Index b = 0; b < count; ++b) {
      const double hurdle = hurdle_for(sizes[b], rows);
      variances[b] = std::min(signal[b] / (used_by[b] * hurdle), most_variance);
    }
    for (Index i = 0; i < size; ++i) {
      const Index b = blocks[live[i]];
      const double score = coefficients[i] * coefficients[i] / (variances[b] + 1e-30);
      if (sizes[b] >= kLeastForStudent)
        all_factors[live[i]] = (kEffectsDof + score) / (kEffectsDof + used[i]);
    }
    noise = overlap * std::max(left, 1e-6 * squares) / std::max(rows - spent, rows / 4) + 1e-12;
  }
}

}  // namespace surefoot::detail

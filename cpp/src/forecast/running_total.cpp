#include "forecast/running_total.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "forecast/ahead/rows.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

using Reals = std::vector<double>;

constexpr Index kPaths = 987,
                kLatticeStride = 610;  // Fibonacci numbers give the most even lattice.
constexpr Index kLatticeTurn = 389;    // From step to step.
constexpr double kMostStretch = 3;
constexpr Index kTailPaths = 5;  // Beyond the outer ones, a quantile goes on in a straight line.

Reals normal_scores(VectorView levels) {
  Reals scores(levels.size());
  for (Index i = 0; i < levels.size(); ++i) scores[i] = normal_quantile(levels[i]);
  return scores;
}

const Reals& path_scores() {
  static const Reals scores = [] {
    Reals levels(kPaths);
    for (Index i = 0; i < kPaths; ++i) levels[i] = (static_cast<double>(i) + 0.5) / kPaths;
    return normal_scores(levels);
  }();
  return scores;
}

// The line through two of the points (x, y).
double on_line(const Reals& x, const Reals& y, Index from, Index to, double at) {
  return y[from] + (y[to] - y[from]) * (at - x[from]) / (x[to] - x[from]);
}

double interpolate(const Reals& x, const Reals& y, double at) {
  const Index above = std::upper_bound(x.begin() + 1, x.end() - 1, at) - x.begin();
  return std::clamp(on_line(x, y, above - 1, above, at), y[above - 1], y[above]);
}

// (steps, wanted)
Matrix total_quantiles(const Distribution& steps, VectorView levels, VectorView wanted) {
  const MatrixView quantiles = steps.quantiles;
  const Reals &scores = path_scores(), given = normal_scores(levels), asked = normal_scores(wanted);
  Matrix found(quantiles.rows(), wanted.size(), kNan);
  Reals totals(kPaths), draws(kPaths), step(levels.size());
  double least = 0, most = 0;
  bool is_whole = true;
  for (Index h = 0; h < quantiles.rows(); ++h) {
    quantiles.read_row(h, step.data());
    least += step.front();
    most += step.back();
    if (!std::isfinite(most - least)) break;
    for (const double value : step) is_whole = is_whole && value == std::floor(value);

    const double shared = h == 0 ? 1 : std::clamp(steps.persistence[h], -1.0, 1.0);
    const double own = std::sqrt(1 - shared * shared);
    for (Index i = 0; i < kPaths; ++i) {
      const double draw = scores[(i * kLatticeStride + h * kLatticeTurn) % kPaths];
      draws[i] = interpolate(given, step, shared * scores[i] + own * draw) - step.front();
    }
    // The quantiles of a slow mover say little of its mean, so the draws are stretched to have it.
    const double drawn = std::accumulate(draws.begin(), draws.end(), 0.0) / kPaths;
    const double stretch = drawn > 0 ? std::clamp((steps.mean[h] - step.front()) / drawn,
                                                  1 / kMostStretch, kMostStretch)
                                     : 1;
    for (Index i = 0; i < kPaths; ++i) totals[i] += step.front() + stretch * draws[i];
    std::sort(totals.begin(), totals.end());
    for (Index j = 0; j < length(asked); ++j) {
      const double score = asked[j];
      const double value = h == 0                   ? interpolate(given, step, score)
                           : score < scores.front() ? on_line(scores, totals, 0, kTailPaths, score)
                           : score > scores.back()
                               ? on_line(scores, totals, kPaths - 1, kPaths - 1 - kTailPaths, score)
                               : interpolate(scores, totals, score);
      found(h, j) = std::clamp(is_whole ? std::round(value) : value, least, most);
    }
  }
  return found;
}

}  // namespace

const Reals& total_levels() {
  static const Reals levels = [] {
    Reals found = {0.0001, 0.0005, 0.001, 0.0025, 0.005};
    for (int percent = 1; percent <= 50; ++percent) found.push_back(percent / 100.0);
    found.insert(std::upper_bound(found.begin(), found.end(), 0.025), 0.025);
    for (Index i = length(found) - 2; i >= 0; --i) found.push_back(1 - found[i]);
    return found;
  }();
  return levels;
}

Distribution running_total(const Distribution& steps, const Reals& levels, Reals wanted,
                           double confidence) {
  const Index asked = length(wanted), count = length(steps.mean);
  wanted.insert(wanted.end(), {0.5, (1 - confidence) / 2, (1 + confidence) / 2});
  const Matrix found = total_quantiles(steps, levels, wanted);
  Distribution total{{}, steps.mean, {}, {}, Matrix(count, asked), steps.parts, {}};
  std::partial_sum(total.mean.begin(), total.mean.end(), total.mean.begin());
  for (Index h = 0; h < count; ++h) {
    std::copy_n(found.row(h), asked, total.quantiles.row(h));
    total.median.push_back(found(h, asked));
    total.lower.push_back(std::min(found(h, asked + 1), total.mean[h]));
    total.upper.push_back(std::max(found(h, asked + 2), total.mean[h]));
    total.parts(h, 0) = total.median[h];
    for (Index part = 1; part < total.parts.cols(); ++part) {
      total.parts(h, part) += h > 0 ? total.parts(h - 1, part) : 0;
      total.parts(h, 0) -= total.parts(h, part);
    }
  }
  return total;
}

}  // namespace surefoot::detail

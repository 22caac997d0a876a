#include "forecast/plain_smoother.hpp"

#include <cmath>

#include "forecast/effects/prewhitener.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kLeastRows = 520, kCycles = 8;  // That it reads.
constexpr Index kOrigins = 512;
constexpr float kLargestError = 4;  // In deviations, so that no one event sets a correlation.
// Each correlation is drawn to the one before, as by so many origins, and the first to the second.
constexpr double kPull = 3, kUsualCorrelation = 0.3;

}  // namespace

PlainSmoother::PlainSmoother(const Row& values, const Row& weights, Index season, Index cycle) {
  const Index rows = std::min(length(values), std::max(kLeastRows, kCycles * cycle));
  adjusted_.assign(values.end() - rows, values.end());
  weights_.assign(weights.end() - rows, weights.end());
  if (rows < 2 * cycle) cycle = 1;
  Row sums(cycle), totals(cycle, 1e-9f);
  for_each_cycle(rows, cycle, [&](Index first, Index phase, Index count) {
    for (Index i = 0; i < count; ++i) {
      sums[phase + i] += weights_[first + i] * adjusted_[first + i];
      totals[phase + i] += weights_[first + i];
    }
  });
  for_each_cycle(rows, cycle, [&](Index first, Index phase, Index count) {
    for (Index i = 0; i < count; ++i) adjusted_[first + i] -= sums[phase + i] / totals[phase + i];
  });
  const auto [last, quick, slow] = level_decays(season);
  const std::array<float, kLevels> decays = {last, quick, slow, 1 - (1 - slow) / 10};
  std::array<float, kLevels> level{}, weight{};
  for (Row& each : levels_) each.resize(rows);
  for (Index t = 0; t < rows; ++t) {
    for (Index k = 0; k < kLevels; ++k) {
      level[k] = decays[k] * level[k] + (weights_[t] * adjusted_[t] + Prewhitening::kTiny);
      weight[k] = decays[k] * weight[k] + (weights_[t] + Prewhitening::kTiny);
      levels_[k][t] = level[k] / weight[k];
    }
  }
}

double PlainSmoother::mean_error(Index lead) const {
  const Index count = length(adjusted_) - lead;
  if (count < 1) return 0;
  float least = std::numeric_limits<float>::max();
  for (const Row& level : levels_)
    least =
        std::min(least, kernels().ahead.distance(&weights_[lead], &adjusted_[lead], level.data(), 0,
                                                 std::numeric_limits<float>::max(), count));
  return least / static_cast<double>(count);
}

// Totals go by the mean, so the level is the one with the least squared error.
std::vector<double> PlainSmoother::persistence(Index steps) const {
  const Index rows = length(adjusted_), reach = std::min(steps, rows / 2), lead = (reach + 1) / 2;
  std::pair<float, Index> best{std::numeric_limits<float>::max(), 0};
  Row misses(rows - lead);
  for (Index k = 0; k < kLevels; ++k) {
    for (Index t = lead; t < rows; ++t)
      misses[t - lead] = weights_[t] * (adjusted_[t] - levels_[k][t - lead]);
    best = std::min(best, {kernels().ahead.dot(misses.data(), misses.data(), length(misses)), k});
  }
  const Row& level = levels_[best.second];
  const float limit = kLargestError * std::sqrt(best.first / static_cast<float>(misses.size()));
  const Index origins = std::min(rows - reach, kOrigins), first = rows - reach - origins;
  const Row ones(origins, 1);
  Row sums(origins);
  const auto dot = [&](const Row& a, const Row& b) {
    return kernels().ahead.dot(a.data(), b.data(), origins);
  };
  std::vector<double> found(steps);
  for (Index h = 0; h < steps; ++h) {
    const auto earlier = static_cast<double>(h), count = static_cast<double>(origins);
    const double usual = found[h] = h > 1 ? found[h - 1] : h * kUsualCorrelation;
    if (h >= reach) continue;
    const float *const values = &adjusted_[first + 1 + h], *const weights =
                                                               &weights_[first + 1 + h];
    for (Index i = 0; i < origins; ++i)
      misses[i] = weights[i] * std::min(std::max(values[i] - level[first + i], -limit), limit);
    // A steady bias is the smoother's own: the network follows a trend.
    const auto bias = static_cast<float>(dot(ones, misses) / count);
    for (Index i = 0; i < origins; ++i) misses[i] -= bias;
    const double scale = std::sqrt(static_cast<double>(dot(misses, misses)) * dot(sums, sums));
    const double independent = count / (earlier + 1);
    if (scale > 0)
      found[h] = (independent * dot(misses, sums) / scale + kPull * usual) / (independent + kPull);
    for (Index i = 0; i < origins; ++i) sums[i] += misses[i];
  }
  return found;
}

}  // namespace surefoot::detail

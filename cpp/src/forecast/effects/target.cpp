#include "forecast/effects/target.hpp"

#include <algorithm>
#include <cmath>

#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kLeastRows = 8;
// A value this many times the usual range from the median is left out, so that floats hold the
// rest.
constexpr double kFence = 100;
constexpr double kReturns = 0.01;   // This share of negative values may be read as 0.
constexpr double kRareSales = 0.2;  // The least share of zeros.
// The logarithm's shift in means: a little, and more the more values are 0.
constexpr double kLeastShift = 0.02, kShiftPerZero = 2;

// The median, and the distance from it that a tenth of the other values pass.
std::pair<double, double> centre_and_reach(std::vector<double> values) {
  const double centre = quantile(values, 0.5);
  values.erase(std::remove(values.begin(), values.end(), centre), values.end());
  for (double& value : values) value = std::abs(value - centre);
  return {centre, values.empty() ? 0 : quantile(values, 0.9)};
}

TargetScale standardised(std::vector<double> values, double count, std::optional<double> shift) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const double range = *most - *least;
  double squares = 0;
  for (const double value : values) squares += (value / range) * (value / range);
  TargetScale scale{shift, range * std::sqrt(squares / count), Row(values.size()), 0};
  scale.range = range / scale.unit;
  for (Index t = 0; t < length(values); ++t)
    scale.values[t] = static_cast<float>(values[t] / scale.unit);
  return scale;
}

}  // namespace

EffectsTarget::EffectsTarget(std::vector<double> given)
    : values(std::move(given)), seen(values.size()) {
  std::vector<double> work;
  std::copy_if(values.begin(), values.end(), std::back_inserter(work),
               [](double x) { return x == x; });
  if (length(work) < kLeastRows) return;
  const auto [centre, reach] = centre_and_reach(work);
  if (reach == 0) return;
  double negatives = 0, zero_share = 0, offset = 0;
  for (Index t = 0; t < length(values); ++t) {
    if (!(std::abs(values[t] - centre) <= kFence * reach)) continue;
    seen[t] = 1;
    ++count;
    offset += values[t] - centre;
    zero_share += values[t] == 0;
    negatives += values[t] < 0;
  }
  mean = centre + offset / count;
  zero_share /= count;
  work.resize(values.size());
  for (Index t = 0; t < length(values); ++t) {
    if (seen[t] == 0) values[t] = mean;
    work[t] = values[t] - mean;
  }
  scales.push_back(standardised(work, count, std::nullopt));

  if (negatives > kReturns * count || mean <= 0) return;
  has_rare_sales = zero_share > kRareSales;
  const double shift = mean * (kLeastShift + kShiftPerZero * zero_share);
  for (double& value : work) value = std::log1p(std::max(value, -mean) / (mean + shift));
  scales.push_back(standardised(work, count, shift));
}

}  // namespace surefoot::detail

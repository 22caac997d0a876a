#include "robust/scaler.hpp"

#include <algorithm>
#include <cmath>

#include "support/ablation.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

// A normal's deviation is the first times its median absolute deviation (MAD), and its
// interquartile and interdecile ranges are the others times its deviation.
constexpr double kMadToDeviation = 1.4826;
constexpr double kQuartileRange = 1.349;
constexpr double kDecileRange = 2.563;

// In robust deviations. An input beyond the fence is a gross error, and one within it is data.
constexpr double kFence = 10;

// A value within the fence moves it out to this multiple of its distance. A wider gap ends the
// tail.
constexpr double kTailGap = 2;

// No tail moves the fence past this, or a few rows would make the whole scale.
constexpr double kMaxFence = 100;

// While the interquartile deviation is within this factor of the MAD's, it serves. Beyond that,
// outliers or ties have reached a quartile, and the MAD serves.
constexpr double kMaxQuartileRatio = 3;

// A difference below this share of the centre is rounding; a larger one is variation.
constexpr double kRounding = 1e-15;

constexpr Index kMaxSavedCount = 1 << 20;  // A larger count means a damaged file.
constexpr double kMaxDistance = 1e300;     // Keeps the scale finite.

double first_fence() { return uses_rule("fence on inputs") ? kFence : kInfinity; }

// The distances from the centre that are more than rounding.
std::vector<double> distances(const Scaler& scaler, const std::vector<double>& values) {
  std::vector<double> found;
  for (const double value : values) {
    if (!scaler.differs(value) && uses_rule("ties are left out of the scale")) continue;
    found.push_back(std::min(std::abs(value - scaler.centre), kMaxDistance));
  }
  return found;
}

// The median, and the interquartile deviation unless outliers on one side have reached a quartile.
// Where most values are tied, only the others can tell the scale.
Scaler robust(std::vector<double>& values) {
  values.erase(std::remove_if(values.begin(), values.end(), [](double v) { return std::isnan(v); }),
               values.end());
  if (values.empty()) return {kNan, 0};
  Scaler scaler;
  scaler.centre = quantile(values, 0.5);
  std::vector<double> moved = distances(scaler, values);
  scaler.mostly_tied = !moved.empty() && 2 * moved.size() < values.size();
  scaler.scale = moved.empty() ? 0 : kMadToDeviation * quantile(moved, 0.5);
  if (moved.empty() || scaler.mostly_tied) return scaler;
  const double quartiles = (quantile(values, 0.75) - quantile(values, 0.25)) / kQuartileRange;
  const bool agree =
      quartiles > scaler.scale / kMaxQuartileRatio && quartiles < kMaxQuartileRatio * scaler.scale;
  if (agree || !uses_rule("MAD when outliers reach a quartile")) scaler.scale = quartiles;
  return scaler;
}

}  // namespace

Scaler Scaler::for_input(std::vector<double> values) {
  Scaler scaler = robust(values);
  if (scaler.is_constant()) return scaler;
  // The MAD of an input with two states is the noise of one, and would fence the other out.
  const double deciles = (quantile(values, 0.9) - quantile(values, 0.1)) / kDecileRange;
  if (uses_rule("deciles widen an input's scale"))
    scaler.scale = std::clamp(deciles, scaler.scale, kFence * scaler.scale);

  std::vector<double> tail;
  for (double& value : values) {
    value = scaler.apply(value);
    if (std::abs(value) > kFence / kTailGap) tail.push_back(std::abs(value));
  }
  std::sort(tail.begin(), tail.end());
  double fence = first_fence();
  if (std::isfinite(fence) && uses_rule("the fence follows a tail without gaps")) {
    for (const double distance : tail) {
      if (distance <= fence) fence = std::min(kTailGap * distance, kMaxFence);
    }
  }

  double count = 0, sum = 0, squares = 0;
  for (const double z : values) {
    if (std::abs(z) > fence) continue;
    count += 1;
    sum += z;
    squares += z * z;
  }
  const double mean = count > 0 ? sum / count : 0;
  const double variance = count > 0 ? squares / count - mean * mean : 0;
  const double deviation = variance > 0 ? std::sqrt(variance) : 1;
  scaler.centre += mean * scaler.scale;
  scaler.scale *= deviation;
  scaler.fence = (fence + std::abs(mean)) / deviation;
  return scaler;
}

Scaler Scaler::for_target(std::vector<double> values) { return robust(values); }

bool Scaler::differs(double value) const {
  return std::abs(value - centre) > kRounding * std::abs(centre);
}

void Scaler::estimate_scale(std::vector<double> values, bool fenced) {
  std::vector<double> moved = distances(*this, values);
  if (moved.empty()) return;
  mostly_tied = 2 * moved.size() < values.size();
  scale = kMadToDeviation * quantile(moved, 0.5);
  if (fenced) fence = first_fence();
}

void Scaler::serialize(Archive& archive) {
  archive.field("centre", centre);
  archive.field("scale", scale);
  archive.field("fence", fence);
  archive.field("mostly_tied", mostly_tied);
  archive.field("settling_count", settling_count, 0, kMaxSavedCount);
  archive.field("outside_count", outside_count, 0, kMaxSavedCount);
  archive.check(scale >= 0 && fence > 0, "scale");
}

}  // namespace surefoot::detail

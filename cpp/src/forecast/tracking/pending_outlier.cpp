#include "forecast/tracking/pending_outlier.hpp"

#include <algorithm>
#include <cmath>

namespace surefoot::detail {
namespace {

// A real jump stirs a series up: these shares of it add to the next error's deviation.
constexpr double kStirAfterShift = 0.05;
constexpr double kStirAfterShock = 0.15;
constexpr double kShiftNoise = 1.3;  // After a shift, the level itself is one noisy value.
// The next point may be wild itself. Then it fits no cause, and the odds stay as they were.
constexpr double kWildShare = 0.1;

// Student's t with 4 degrees of freedom.
double density(double error, double scale) {
  const double base = 1 + error / scale * (error / scale) / 4;
  return 0.375 / (base * base * std::sqrt(base) * scale);
}

}  // namespace

Cause PendingOutlier::lead() const {
  if (odds[kSpike] >= 0.5) return kSpike;
  return odds[kShift] > odds[kShock] ? kShift : kShock;
}

Odds PendingOutlier::weigh(const std::array<double, kCauses>& errors, double ordinary,
                           double held) const {
  const double scales[] = {held, std::hypot(kShiftNoise * ordinary, kStirAfterShift * jump),
                           std::hypot(ordinary, kStirAfterShock * jump)};
  const double wild = kWildShare / (4 * (std::abs(jump) + ordinary));
  Odds after;
  double total = 0;
  for (std::size_t i = 0; i < kCauses; ++i) {
    total += after[i] = odds[i] * (1 + density(errors[i], scales[i]) / wild);
  }
  for (double& probability : after) probability /= total;
  return after;
}

void PendingOutlier::serialize(Archive& archive) {
  archive.part("shifted", shifted);
  archive.part("shocked", shocked);
  archive.array("looks", looks.data(), 3);
  archive.array("odds", odds.data(), kCauses);
  archive.field("is_habit", is_habit);
  archive.field("jump", jump);
  archive.field("length", length);
  archive.field("patience", patience);
}

Cause likeliest(const Odds& odds) {
  return static_cast<Cause>(std::max_element(odds.begin(), odds.end()) - odds.begin());
}

}  // namespace surefoot::detail

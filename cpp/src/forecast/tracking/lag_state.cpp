#include "forecast/tracking/lag_state.hpp"

#include <cmath>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr double kAverageRates[] = {0.3, 0.05};
constexpr double kKnownRange = 4;  // In spreads. A shift beyond it takes the centre along.
constexpr double kFreeRange = 8;   // In spreads. No prediction goes further from the centre.

}  // namespace

void SeriesScale::serialize(Archive& archive) {
  archive.field("step_scale", step);
  archive.field("spread", spread);
  archive.field("centre_rate", centre_rate);
}

void LagState::push(double value, double usual_step, const SeriesScale& scale) {
  const double step = value - level;
  level = value;
  std::copy_backward(steps.begin(), steps.end() - 1, steps.end());
  steps[0] = step;
  for (std::size_t i = 0; i < above_average.size(); ++i) {
    above_average[i] = (1 - kAverageRates[i]) * (above_average[i] + step - usual_step);
  }
  above_centre = (1 - scale.centre_rate) * (above_centre + step);
}

void LagState::shift_to(double value, const SeriesScale& scale) {
  const double jump = value - level;
  level = value;
  if (std::abs(above_centre + jump) < kKnownRange * scale.spread) above_centre += jump;
}

double LagState::confine(double prediction, const SeriesScale& scale) const {
  const double range = std::max(kFreeRange * scale.spread, std::abs(above_centre));
  const double step = prediction - level;
  const double room = clip(above_centre + step, range) - above_centre;
  return std::abs(above_centre + step) <= range || !uses_rule("predictions stay in range")
             ? prediction
             : level + room;
}

void LagState::serialize(Archive& archive) {
  archive.field("level", level);
  archive.array("steps", steps);
  archive.array("above_average", above_average.data(), 2);
  archive.field("above_centre", above_centre);
}

}  // namespace surefoot::detail

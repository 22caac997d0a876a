#include "forecast/tracking/lag_state.hpp"

#include <cmath>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr double kAverageRates[] = {0.3, 0.05};
constexpr double kLargestStep = 20;  // In typical steps. The rest of a larger one acts as a shift.
constexpr double kKnownRange = 4;    // In spreads. A shift beyond it takes the centre along.
constexpr double kFreeRange = 8;     // In spreads. No prediction goes further from the centre.

}  // namespace

void SeriesScale::serialize(Archive& archive) {
  archive.field("step_scale", step);
  archive.field("spread", spread);
  archive.field("centre_rate", centre_rate);
}

void LagState::push(double value, double usual_step, const SeriesScale& scale) {
  const double step = uses_rule("a huge step is a shift")
                          ? clip(value - level, kLargestStep * scale.step)
                          : value - level;
  if (step != value - level) shift_to(value - step, scale);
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

void LagState::bridge(Index count, double error) {
  const double share = error / static_cast<double>(count + 1);
  for (Index i = 0; i < std::min(count, static_cast<Index>(steps.size())); ++i) steps[i] += share;
  for (std::size_t i = 0; i < above_average.size(); ++i) {
    const double keep = 1 - kAverageRates[i];
    above_average[i] += share * keep * (1 - std::pow(keep, count)) / kAverageRates[i];
  }
  level += error - share;
  above_centre += error - share;
}

void LagState::move_towards(const LagState& other, double share) {
  const auto move = [share](double& value, double target) { value += share * (target - value); };
  move(level, other.level);
  for (std::size_t i = 0; i < steps.size(); ++i) move(steps[i], other.steps[i]);
  for (std::size_t i = 0; i < above_average.size(); ++i) {
    move(above_average[i], other.above_average[i]);
  }
  move(above_centre, other.above_centre);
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

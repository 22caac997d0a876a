#include "forecast/tracking/history.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "robust/stuck_detector.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// In a gap the model's own faults add up too, however little the first guess matters. Each step
// adds at least this variance, in units of a one-step error's, and this much more per step of the
// gap.
constexpr double kLeastGapVariance = 0.1;
constexpr double kGapVarianceGrowth = 0.02;
constexpr double kLostCentre = 3;  // In spreads from the last values' mean.
constexpr double kRangeDrift =
    0.002;  // The share by which the series' variance grows per unseen step.

}  // namespace

History::History(Index lags, Cycles cycles, Index horizon)
    : lags_(lags), probe_(lags), season_(cycles, horizon + lags + StuckDetector::kRepeats) {}

double History::added_variance(double response) const {
  if (unseen_ == 0) return doubt_ * response * response;
  return std::max(response * response,
                  kLeastGapVariance + kGapVarianceGrowth * static_cast<double>(unseen_));
}

// No worse than two independent draws from the series' range, which may slowly drift.
double History::widen(double variance, double deviation, const SeriesScale& scale) const {
  const double range = std::min(scale.spread / deviation, kHuge * kHuge);
  const double drift = 1 + kRangeDrift * static_cast<double>(unseen_);
  return std::sqrt(1 + std::min(variance, 2 * range * range * drift));
}

double History::gap_deviation(double deviation, const SeriesScale& scale) const {
  return unseen_ == 0 ? 0 : deviation * widen(gap_variance_, deviation, scale);
}

Expectation History::expect(double mean, double probed_mean, double deviation,
                            const SeriesScale& scale) const {
  if (!probe()) return {mean, deviation};
  const double response = clip((probed_mean - mean) / nudge_, kHuge);
  const double widening = widen(gap_variance_ + added_variance(response), deviation, scale);
  return {mean, deviation * widening, widening, response};
}

void History::restart(double level) {
  lags_.above_centre += level - lags_.level;
  lags_.level = level;
  lags_.above_average = {};
  std::fill(lags_.steps.begin(), lags_.steps.end(), 0.0);
  time_ = 0;
  season_.restart();
  end_gap();
}

void History::extend(LagState& other, double value, const SeriesScale& scale) const {
  other.push(value, season_.usual_step(time_, time_), scale);
}

void History::append(double value, const SeriesScale& scale) {
  extend(lags_, value, scale);
  season_.record(time_++, lags_.steps[0]);
}

void History::append_observation(double value, const SeriesScale& scale) {
  end_gap();
  append(value, scale);
}

void History::append_guess(const Expectation& expected, const SeriesScale& scale) {
  if (unseen_ == 0) {
    probe_ = lags_;
    nudge_ = expected.deviation;
    doubt_ = 1;
    gap_variance_ = expected.widening * expected.widening - 1;
    extend(probe_, expected.mean + nudge_, scale);
  } else {
    gap_variance_ += added_variance(expected.response);
    extend(probe_, expected.mean + expected.response * nudge_, scale);
  }
  append(expected.mean, scale);
  if (++unseen_ > static_cast<Index>(lags_.steps.size())) season_.carry_last(1, time_);
}

// `run` is how many repeats this one makes. A flat stretch shorter than the season may be part of
// it, like the night for a solar panel. A longer one is an outage, and is taken out again.
void History::append_repeat(double value, Index run, const SeriesScale& scale) {
  SeriesScale fixed = scale;
  fixed.centre_rate = 0;
  const Index outage = season_.period() + StuckDetector::kRepeats;
  lags_.push(value, 0, fixed);
  end_gap();
  if (run < outage || !uses_rule("an outage stays out of the season")) {
    season_.record(time_, 0);
  } else {
    season_.carry_last(run == outage ? outage : 1, time_ + 1);
  }
  ++time_;
}

void History::adopt(const LagState& other) {
  lags_ = other;
  end_gap();
}

void History::read_again(const std::vector<double>& values, const std::vector<double>& known,
                         const SeriesScale& scale) {
  const auto count = static_cast<Index>(values.size());
  const Index cycle = std::max<Index>(season_.long_period(), 1);
  LagState lags(static_cast<Index>(lags_.steps.size()));
  lags.level = values[0];
  for (Index row = 1; row < count; ++row) {
    const Index back = count - row;
    lags.level += known[row];
    // The profiles are read at the next time with this phase, since their past is gone.
    lags.push(values[row], season_.usual_step(time_ + cycle - 1 - (back - 1) % cycle, time_ - 1),
              scale);
    if (back <= cycle) season_.rewrite(time_ - back, lags.steps[0]);
  }
  // The weights were learned around the old centre. It stays, unless a false shift took it along.
  const double mean =
      std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count);
  const double centre = lags_.centre();
  adopt(lags);
  set_centre(std::abs(centre - mean) > kLostCentre * scale.spread ? mean : centre);
}

void History::follow_scale(double factor) {
  season_.rescale(factor);
  for (double& distance : lags_.above_average) distance *= std::min(factor, 1.0);
}

void History::end_gap() {
  unseen_ = 0;
  doubt_ = gap_variance_ = 0;
}

void History::serialize(Archive& archive) {
  archive.part("lags", lags_);
  archive.part("probe", probe_);
  archive.part("season", season_);
  archive.field("time", time_);
  archive.field("unseen", unseen_);
  archive.field("doubt", doubt_);
  archive.field("nudge", nudge_);
  archive.field("gap_variance", gap_variance_);
}

}  // namespace surefoot::detail

#include "forecast/ahead/context.hpp"

#include <array>
#include <cmath>

namespace surefoot::detail {
namespace {

// In reaches from the centre. A value further out counts as lying here, so that floats can hold the
// rest, and no feature overflows.
constexpr double kFence = 1000;
constexpr double kFarthestZero = 1e7;  // In units. Further out, 0 has no bearing on the forecast.

constexpr float kGapWeight = 0.02f;
constexpr float kGapMemory = 0.8f;  // Per step, of the last value's lead over the cycle before.

// A spike lies this many times further from its neighbours than 80% of the last steps were long.
constexpr float kSpike = 3;
constexpr Index kSpikeSteps = 200;
constexpr Index kSpikeCycles = 28;  // For the season that is taken out first.
constexpr float kUsualSteps = 0.8f;
constexpr float kRecurrence =
    0.5f;  // A neighbouring cycle with this share of a spike vouches for it.
constexpr Index kUnjudgedRows = 4;

// The unit's shares of the recent changes, of all, and of all with their spikes. The last is in
// reaches, and counts for one change.
constexpr float kRecentShare = 0.7f, kOverallShare = 0.28f, kRawShare = 0.02f, kUnitPrior = 0.1f;

// The lower median of up to N values.
template <std::size_t N>
class FewValues {
 public:
  bool is_full() const { return count_ == N; }
  void add(double value) { values_[count_++] = value; }

  double median() {
    if (count_ == 0) return 0;
    std::nth_element(values_.begin(), values_.begin() + (count_ - 1) / 2, values_.begin() + count_);
    return values_[(count_ - 1) / 2];
  }

 private:
  std::array<double, N> values_;
  std::size_t count_ = 0;
};

double last_level(const std::vector<double>& values) {
  FewValues<9> last;
  for (Index t = length(values) - 1; t >= 0 && !last.is_full(); --t) {
    if (!std::isnan(values[t])) last.add(values[t]);
  }
  return last.median();
}

// The median range of the last blocks. A peak that recurs counts in full, and a lone one not at
// all.
double usual_range(const std::vector<double>& values, Index block) {
  FewValues<5> ranges;
  for (Index end = length(values); end >= block && !ranges.is_full(); end -= block) {
    double least = std::numeric_limits<double>::max(), most = -least;
    for (Index t = end - block; t < end; ++t) {
      least = std::min(least, values[t]);  // In this order, NaN changes neither.
      most = std::max(most, values[t]);
    }
    if (least <= most) ranges.add(most - least);
  }
  return ranges.median();
}

// The median of the last changes that were not 0.
double usual_change(const std::vector<double>& values) {
  FewValues<31> changes;
  double later = values.back();
  for (Index t = length(values) - 2; t >= 0 && !changes.is_full(); --t) {
    if (std::isnan(values[t]) || values[t] == later) continue;
    changes.add(std::abs(later - values[t]));
    later = values[t];
  }
  return changes.median();
}

}  // namespace

void Context::read(const std::vector<double>& values, Cycles cycles) {
  const Index count = length(values);
  period = cycles.period > 0 && count >= cycles.period ? cycles.period : 1;
  long_period = period > 1 && count >= cycles.long_period ? cycles.long_period : period;
  const Index repeated = count >= 2 * long_period ? long_period : period;

  weights.assign(count, [&](Index t) { return std::isnan(values[t]) ? kGapWeight : 1; });
  bound(values, std::max<Index>(repeated, 3));
  fill_gaps(values, period);
  cycle = repeated > period && has_long_cycle() ? long_period : period;
  if (cycle > period) fill_gaps(values, cycle);
  remove_spikes();
  rescale();

  support = {};
  is_zero.resize(count);
  for (Index t = 0; t < count; ++t) {
    is_zero[t] = values[t] == 0;
    if (is_believed(t, values[t])) support.see(values[t]);
  }
  kept = clean;
  const Index judged = std::max<Index>(count - kUnjudgedRows, 0);
  std::copy(raw.begin() + judged, raw.end(), kept.begin() + judged);
}

// Leaves `raw` in units of the reach.
void Context::bound(const std::vector<double>& values, Index block) {
  centre = last_level(values);
  unit = std::max(usual_range(values, block), usual_change(values));
  if (unit == 0) unit = centre == 0 ? 1 : std::abs(centre);
  // Two last values that agree may be a new level, however far.
  const double last = values.back() - centre,
               before = values[values.size() - 1 - (values.size() > 1)] - centre;
  if (std::abs(last - before) < std::abs(last) / 2) unit = std::max(unit, std::abs(last) / kFence);
  raw.resize(values.size());
  const double inverse = 1 / unit;
  for (Index t = 0; t < rows(); ++t)
    raw[t] =
        static_cast<float>(std::min(kFence, std::max(-kFence, (values[t] - centre) * inverse)));
}

// Whether values are nearer those a long cycle ago than those one short cycle either side of that,
// by more than chance would make them.
bool Context::has_long_cycle() const {
  const Index span = rows() - long_period - period;
  if (span < 1) return false;
  const auto change = [&](Index lag) { return weights.change(raw, lag, span, 0, 1); };
  const float beside = (change(long_period - period) + change(long_period + period)) / 2;
  return change(long_period) < (1 - 1 / std::sqrt(static_cast<float>(span))) * beside;
}

void Context::fill_gaps(const std::vector<double>& values, Index longest) {
  for (Index t = 1; t < rows(); ++t) {
    if (!std::isnan(values[t])) continue;
    const Index lag = t > longest ? longest : t > period ? period : 1;
    raw[t] = raw[t - lag] + (lag > 1 ? kGapMemory * (raw[t - 1] - raw[t - 1 - lag]) : 0);
  }
}

// A spike leaves the running median of the seasonally adjusted values, and no neighbouring cycle
// has its like.
void Context::remove_spikes() {
  clean = raw;
  const Index count = rows(), lag = count >= 4 * cycle ? cycle : count >= 4 * period ? period : 1;
  if (count < 8) return;
  adjusted_ = raw;
  if (lag > 1) {
    moving_mean(raw, lag, excess_);
    for (Index t = 0; t < count; ++t) excess_[t] = raw[t] - excess_[t];
    season_.measure(excess_, lag, kSpikeCycles);
    for_each_cycle(count, lag, [&](Index first, Index phase, Index width) {
      for (Index i = 0; i < width; ++i) adjusted_[first + i] -= season_.centre[phase + i];
    });
  }

  std::array<float, kSpikeSteps> steps;
  const Index taken = std::min(count - 1, kSpikeSteps);
  for (Index i = 0; i < taken; ++i)
    steps[i] = std::abs(adjusted_[count - 1 - i] - adjusted_[count - 2 - i]);
  const float limit = kSpike * rank_quantile(steps.data(), taken, kUsualSteps);
  constexpr float kRounding = 1e-4f;  // Where most steps are 0, the rest are the series itself.
  if (limit < kRounding) return;

  moving_median(adjusted_, excess_);
  for (Index t = 0; t < count; ++t) excess_[t] = adjusted_[t] - excess_[t];
  for (Index t = 0; t < count; ++t) {
    if (std::abs(excess_[t]) <= limit) continue;
    bool recurs = false;
    for (const Index other : {t - period, t + period, t - cycle, t + cycle}) {
      recurs = recurs || (period > 1 && 0 <= other && other < count &&
                          excess_[other] / excess_[t] >= kRecurrence);
    }
    if (!recurs) clean[t] -= excess_[t];
  }
}

// The unit becomes the usual change over one period. It is never 0: on few values, or on values
// that repeat exactly, a share of the reach stands in.
void Context::rescale() {
  const float change =
      kRecentShare * weights.change(clean, period, recent()) +
      kOverallShare * weights.change(clean, period, rows(), 0, kLargestUsualChange) +
      kRawShare * weights.change(raw, period, rows(), 0, 1) +
      kUnitPrior / static_cast<float>(rows() - period + 1);
  reach = 1 / change;
  for (float& value : raw) value *= reach;
  for (float& value : clean) value *= reach;
  unit *= change;
  zero = static_cast<float>(std::clamp(-centre / unit, -kFarthestZero, kFarthestZero));
}

}  // namespace surefoot::detail

#include "forecast/ahead/views.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kMedianCycles = 28;
constexpr float kLeastHeight = 0.02f;  // In units. A trend nearer 0 gives no larger ratios.
constexpr float kLargestRatio = 30;
constexpr float kLeastFactor = 0.1f;  // Added to a factor, so that none divides by 0.
constexpr float kOwnWeight = 1e-4f;   // A phase with one value is adjusted by that.

}  // namespace

void Views::read(const Context& context) {
  constexpr Memory kMemories[2][2] = {{{0.35f, 5}, {0.85f, 2}}, {{0.65f, 2}, {0.95f, 1}}};
  const Index plain = context.period > 1 ? 1 : kViews;
  for (Index v = 0; v < plain; ++v) {
    views_[v].adjusted = context.kept;
    views_[v].profile.assign(1, 0);
    views_[v].multiplies = false;
  }
  for (Row& spread : spreads_) spread.assign(1, 0);

  for (int is_long = 0; is_long < 2 && context.period > 1; ++is_long) {
    const Index period = is_long ? context.cycle : context.period;
    View* const group = &views_[1 + 4 * is_long];
    moving_mean(context.clean, period, trend_);
    for (const bool multiplies : {false, true}) {
      View* const pair = group + 2 * multiplies;
      if (multiplies && !context.support.has_floor()) {
        std::copy_n(group, 2, pair);
        continue;
      }
      detrend(context, period, multiplies);
      if (!multiplies) spreads_[is_long] = medians_.spread;
      for (int is_slow = 0; is_slow < 2; ++is_slow) {
        pair[is_slow].multiplies = multiplies;
        fit(context, kMemories[is_long][is_slow], pair[is_slow]);
      }
    }
  }
}

void Views::detrend(const Context& context, Index period, bool multiplies) {
  const Index rows = context.rows();
  const float zero = context.zero;
  detrended_.resize(rows);
  for (Index t = 0; t < rows; ++t) detrended_[t] = context.clean[t] - trend_[t];
  if (multiplies) {
    for (Index t = 0; t < rows; ++t) {
      const float ratio = detrended_[t] / std::max(trend_[t] - zero, kLeastHeight);
      detrended_[t] = std::min(std::max(ratio, -kLargestRatio), kLargestRatio);
    }
  }
  medians_.measure(detrended_, period, kMedianCycles);
}

void Views::fit(const Context& context, Memory memory, View& view) {
  const Index rows = context.rows(), period = length(medians_.centre);
  const float* const weights = context.weights.values().data();
  const float decay = memory.decay, clip = memory.clip, zero = context.zero;

  clipped_.resize(rows);
  for_each_cycle(rows, period, [&](Index first, Index phase, Index width) {
    const float *centre = &medians_.centre[phase], *spread = &medians_.spread[phase];
    for (Index i = 0; i < width; ++i) {
      const float distance = detrended_[first + i] - centre[i], limit = clip * spread[i];
      clipped_[first + i] = centre[i] + std::min(std::max(distance, -limit), limit);
    }
  });

  // Weighted sums over the earlier cycles and over the later ones, and the sums of their weights.
  for (Row* row : {&sums_, &totals_, &later_sums_, &later_totals_}) row->resize(rows + period);
  std::fill_n(sums_.begin(), period, 0.f);
  std::fill_n(totals_.begin(), period, 0.f);
  std::fill_n(&later_sums_[rows - period], period, 0.f);
  std::fill_n(&later_totals_[rows - period], period, 0.f);
  const auto carry = [&](Row& sums, Row& totals, Index from, Index to, Index width) {
    const float *weight = weights + from, *value = &clipped_[from];
    const float *sum = &sums[from], *total = &totals[from];
    float* __restrict next_sum = &sums[to], * __restrict next_total = &totals[to];
    for (Index i = 0; i < width; ++i) next_sum[i] = decay * sum[i] + weight[i] * value[i];
    for (Index i = 0; i < width; ++i) next_total[i] = decay * total[i] + weight[i];
  };
  for (Index first = 0; first < rows; first += period)
    carry(sums_, totals_, first, first + period, std::min(period, rows - first));
  for (Index end = rows; end > period; end -= period) {
    const Index first = std::max(end - period, period);
    carry(later_sums_, later_totals_, first, first - period, end - first);
  }

  view.profile.resize(period);
  for (Index p = 0; p < period; ++p) view.profile[p] = sums_[rows + p] / totals_[rows + p];

  Row& others = clipped_;
  for (Index t = 0; t < rows; ++t) {
    others[t] = (sums_[t] + later_sums_[t] + kOwnWeight * clipped_[t]) /
                (totals_[t] + later_totals_[t] + kOwnWeight);
  }
  view.adjusted.resize(rows);
  if (!view.multiplies) {
    for (Index t = 0; t < rows; ++t) view.adjusted[t] = context.kept[t] - others[t];
    return;
  }
  for (Index t = 0; t < rows; ++t) {
    const float miss = context.kept[t] - trend_[t] - others[t] * (trend_[t] - zero);
    view.adjusted[t] =
        trend_[t] + miss * (1 + kLeastFactor) / (std::max(1 + others[t], 0.f) + kLeastFactor);
  }
}

}  // namespace surefoot::detail

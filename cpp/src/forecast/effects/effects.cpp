#include "forecast/effects/effects.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "forecast/plain_smoother.hpp"
#include "forecast/tracking/lag_state.hpp"
#include "robust/averages.hpp"

namespace surefoot::detail {
namespace {

// A phase that was 0 in each of so many last cycles has no effects, as a shop's Sunday has none.
constexpr Index kLeastIdleCycles = 8, kMostIdleCycles = 26;
constexpr double kLargestFactor = 30;  // The logarithm of any effect that multiplies.

// The normal quantiles at the knots.
constexpr Knots kNormal = {-3.090, -2.326, -1.645, -1.282, -0.674, 0,
                           0.674,  1.282,  1.645,  2.326,  3.090};

// The first and the last row, but for a run of zeros at either end that is clearly the longest.
// That is the time before a launch, or after the item was dropped.
std::pair<Index, Index> selling_rows(const std::vector<double>& values, Index cycle) {
  Index first = -1, last = -1, zeros = 0, leading = 0, longest = 0;
  for (Index t = 0; t < length(values); ++t) {
    zeros += values[t] == 0;
    if (!(std::abs(values[t]) > 0)) continue;
    (first < 0 ? leading : longest) = std::max(longest, std::exchange(zeros, 0));
    last = t;
    if (first < 0) first = t;
  }
  const Index limit = longest + std::max({longest / 2, 2 * cycle, kLeastIdleCycles});
  return {leading > limit ? first : 0, zeros > limit ? last : length(values) - 1};
}

}  // namespace

Effects::Effects(const Window& window, const Matrix& future, const RowMeaning& meaning,
                 Index first_position, Cycles cycles)
    : timeline_(window, future, meaning, first_position, cycles),
      inputs_(read_inputs(timeline_, meaning)),
      is_idle_(idle_phases()),
      given_(timeline_.values) {
  const Index past = timeline_.past;
  for (Index t = 0; t < past; ++t) {
    if (!closure_at(t)) continue;
    given_[t] = kNan;
    was_closed_ = true;
  }
  const auto has_value = [](double value) { return !std::isnan(value); };
  if (std::none_of(given_.begin(), given_.end(), has_value)) given_ = timeline_.values;
  const auto [launch, last_sale] = selling_rows(given_, timeline_.cycle);
  has_stopped_ = last_sale < past - 1;
  const auto is_idle = [&, first = launch, last = last_sale](Index t) {
    return given_[t] == 0 && (t < first || t > last || is_idle_[t % timeline_.cycle]);
  };
  adjusted_ = given_;
  for (Index t = 0; t < past; ++t) {
    if (timeline_.is_stand_in[t] || is_idle(t)) adjusted_[t] = kNan;
  }
  fitted_ = fit_effects(adjusted_, timeline_, inputs_, meaning.calendar.has_value());

  const Index end = given_.rend() - std::find_if(given_.rbegin(), given_.rend(), has_value);
  const Index reach =
      std::max<Index>(end - context_length(without_year(cycles, meaning.calendar)), 0);
  const Index first =
      std::find_if(given_.begin() + reach, given_.end(), has_value) - given_.begin();
  adjusted_.assign(given_.begin() + first, given_.begin() + end);
  for (Index t = first; t < end && fitted_; ++t) {
    if (std::isnan(given_[t]) || is_idle(t)) continue;
    const double effect = -fitted_->total[t] - fitted_->excess[t];
    adjusted_[t - first] =
        clip(fitted_->plus(given_[t], fitted_->shift ? clip(effect, kLargestFactor) : effect),
             kLargestValue);
  }
  given_ = {given_.begin() + first, given_.begin() + end};
  closed_since_ = past - end;
}

std::vector<bool> Effects::idle_phases() const {
  const Index cycle = timeline_.cycle, past = timeline_.past;
  std::vector<bool> is_idle(cycle);
  for (Index last = past - 1; last >= past - cycle && cycle > 1; --last) {
    Index zeros = 0, t = last;
    for (; t >= 0 && zeros < kMostIdleCycles && !(std::abs(timeline_.values[t]) > 0); t -= cycle)
      zeros += timeline_.values[t] == 0;
    is_idle[last % cycle] = zeros >= (t < 0 ? kLeastIdleCycles : kMostIdleCycles);
  }
  // A series that has stopped altogether has no such habit.
  if (std::count(is_idle.begin(), is_idle.end(), false) == 0) is_idle.flip();
  return is_idle;
}

std::optional<Index> Effects::closure_at(Index row) const {
  for (const EffectInput& input : inputs_) {
    if (input.is_closed[row] && !input.is_unseen[row]) return input.part;
  }
  return {};
}

std::optional<Index> Effects::closure(Index step) const {
  return closure_at(timeline_.first_ahead() + step);
}

void Effects::put_back(Index step, StepOutlook& ahead, double* parts) const {
  const Index row = timeline_.first_ahead() + step;
  if (has_stopped_ || is_idle_[row % timeline_.cycle]) return;
  const double base = ahead.median();
  if (const std::optional<Index> closing = closure(step)) {
    parts[*closing] = -base;
    return;
  }
  // An unseen level may act as the others do, and it at least doubles the variance.
  double variance = fitted_ ? fitted_->doubts[step] : 0, widening = fitted_ ? fitted_->widening : 1;
  bool may_close = false;  // Every other holiday was closed.
  for (const EffectInput& input : inputs_) {
    if (!input.is_unseen[row]) continue;
    may_close = may_close || input.is_closed[row];
    widening = std::hypot(widening, 1);
    variance += fitted_ ? fitted_->sizes[input.part] * fitted_->sizes[input.part] : 0;
  }
  const bool multiplies = fitted_ && fitted_->shift;
  const double doubt = std::sqrt(multiplies ? std::min(variance, 1.0) : variance);
  for (Index k = 0; k < kKnots; ++k) {
    const double more = doubt * kNormal[k];
    const double distance = std::hypot(widening * (ahead.quantiles[k] - base),
                                       multiplies ? fitted_->plus(base, more) - base : more);
    ahead.quantiles[k] = base + (k < kMedianKnot ? -distance : distance);
  }
  if (fitted_) add_effects(step, ahead, parts);
  for (Index k = 0; k < kMedianKnot && may_close; ++k)
    ahead.quantiles[k] = std::min(ahead.quantiles[k], 0.0);
}

void Effects::add_effects(Index step, StepOutlook& ahead, double* parts) const {
  const Index row = timeline_.first_ahead() + step;
  const bool multiplies = fitted_->shift.has_value();
  const double base = ahead.median();
  const double total = fitted_->total[row],
               effect = multiplies ? clip(total, kLargestFactor) : total;
  const Knots plain = ahead.quantiles;
  for (double& quantile : ahead.quantiles) quantile = fitted_->plus(quantile, effect);
  // As in a mixture, the outer quantiles allow that last year's change does not come again.
  const double without = effect - (multiplies ? clip(fitted_->unconfirmed[step], kLargestFactor)
                                              : fitted_->unconfirmed[step]);
  for (Index k = 0; k <= kLowerKnot; ++k) {
    double &lower = ahead.quantiles[k], &upper = ahead.quantiles[kKnots - 1 - k];
    lower = std::min(lower, fitted_->plus(plain[k + 2], without));
    upper = std::max(upper, fitted_->plus(plain[kKnots - 3 - k], without));
  }
  ahead.mean = fitted_->plus(ahead.mean, effect);
  // Factors share the change in proportion to their sizes.
  const double* const own = fitted_->parts.row(step);
  const double sum = std::accumulate(own, own + fitted_->parts.cols(), 0.0);
  const double worth = !multiplies            ? 1
                       : std::abs(sum) > 1e-4 ? (ahead.median() - base) / sum
                                              : base + *fitted_->shift;
  for (Index part = 0; part < fitted_->parts.cols(); ++part) parts[part] = worth * own[part];
}

std::vector<double> Effects::gains(const std::vector<Index>& leads) const {
  std::vector<double> found(leads.size(), 1);
  // The record charges the network for the closed days, which it is never asked about.
  if (was_closed_ && timeline_.has_season) return std::vector<double>(leads.size(), 0);
  if (!fitted_) return found;
  const PlainSmoother whole(fitted_->whole, fitted_->weights, timeline_.season, timeline_.cycle);
  const PlainSmoother rest(fitted_->rest, fitted_->weights, timeline_.season, timeline_.cycle);
  for (Index i = 0; i < length(leads); ++i) {
    const double with = fitted_->widening * rest.mean_error(leads[i]),
                 without = whole.mean_error(leads[i]);
    // On a smooth plant the smoother lags, which overstates the gain.
    if (with < without)
      found[i] = timeline_.has_season ? with / without : std::sqrt(with / without);
  }
  return found;
}

}  // namespace surefoot::detail

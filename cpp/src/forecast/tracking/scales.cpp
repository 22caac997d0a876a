#include "forecast/tracking/scales.hpp"

#include <algorithm>
#include <cmath>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// Least rates of forgetting. The series' scale must be steady, since weights are learned in it.
constexpr double kSeriesRate = 0.001;
constexpr double kFastRate = 0.1;
constexpr double kSlowRate = 0.005;
constexpr double kUsualRate = 0.003;  // Also of the habitual jumps.
constexpr double kRepeatRate = 0.01;

constexpr Index kStartSteps = 20;     // How many steps the starting scale counts for.
constexpr Index kStartErrors = 5;     // And how many errors.
constexpr double kLimit = 4;          // In deviations: the most that one value counts for.
constexpr double kRest = 0.3;         // A smaller share of the typical step is no movement.
constexpr double kLeastError = 1e-3;  // In typical steps.

// The latest errors are unusual once they are this many times larger or smaller than the usual.
constexpr double kUnusual = 3;
// Errors below this share of a typical step are not loud: the model still has the series.
constexpr double kLeastLoud = 0.7;
// The typical step slides to the raw changes once they and the errors are this many times too
// large, and slides back when they are. It goes this share of the way at each change.
constexpr double kOffStep = 3;
constexpr double kSlideRate = 0.2;
// A model is lost once its errors have been this many times the usual for this many steps.
constexpr double kWorse = 1.6;
constexpr Index kSettling = 128;
// Changes that are merely small are a calm spell, unless by these factors, without and with inputs.
constexpr double kSmallStep = 10;
constexpr double kRestingStep = 500;

constexpr double kMaxSpread = 10;  // In typical steps, during a slide.
// An average error may lie this many times from its sliding median while that is unusual.
constexpr double kSlack = 1.4;
constexpr double kUsualErrorRate = 0.002;

// A decay has settled once its steps have shrunk to this share of its first. With less, the scales
// follow it further down, and the restart finds the bounds shut.
constexpr double kSettled = 0.01;
// A step that shrinks by a larger factor has followed a jump, and is no decay.
constexpr double kFastestFade = 4;

void follow(double& deviation, double value, double rate) {
  deviation +=
      rate * (kMeanToDeviation * std::min(std::abs(value), kLimit * deviation) - deviation);
}

}  // namespace

bool RawChanges::see(double value) {
  const double change = values_ > 0 ? value - last_ : 0;
  const bool is_fading = change != 0 && change_ / change >= 1 && change_ / change < kFastestFade;
  const bool has_settled = is_fading && std::abs(change_) < kSettled * std::abs(first_change_) &&
                           uses_rule("a reading that has settled is at rest");
  if (!is_fading) first_change_ = change;
  change_ = change;
  const bool repeated = values_ > 0 && (change == 0 || has_settled);
  if (values_ > 0 && !repeated) sizes_.add(change);
  last_ = value;
  ++values_;
  return repeated;
}

void RawChanges::serialize(Archive& archive) {
  sizes_.serialize(archive);
  archive.field("last_value", last_);
  archive.field("change", change_);
  archive.field("first_change", first_change_);
  archive.field("values", values_);
  archive.check(std::abs(last_) <= kLargestValue, "last_value");
}

void Scales::start(double step, double spread) {
  series_ = {step, spread, averaging_rate(kStartSteps, kSeriesRate)};
  fast_error_ = slow_error_ = usual_error_ = step;

  latest_errors_.fill(step);
}

// A series that often repeats itself moves in quanta, and one quantum is no surprise.
double Scales::floor() const {
  return std::max(uses_rule("a quantum is no surprise") ? repeats_ / 2 : 0, kLeastError) *
         series_.step;
}

double Scales::deviation() const { return std::max((fast_error_ + slow_error_) / 2, floor()); }

Errors Scales::errors() const {
  const double latest = latest_error();
  if (latest > kUnusual * usual_error_ && latest > kLeastLoud * series_.step)
    return Errors::kLouder;
  return kUnusual * latest < usual_error_ || sliding_ > 0 ? Errors::kQuieter : Errors::kUsual;
}

bool Scales::is_lost() const { return worse_for_ > kSettling; }

void Scales::see_repeat(bool repeated) { repeats_ += kRepeatRate * (repeated - repeats_); }

void Scales::see_history(const LagState& lags) {
  const double rate = averaging_rate(++steps_ + kStartSteps, kSeriesRate);
  if (std::abs(lags.steps[0]) > kRest * series_.step ||
      !uses_rule("a rest does not wear the scale down")) {
    follow(series_.step, lags.steps[0], rate);
  }
  follow(series_.spread, lags.above_centre, rate);
  series_.spread = std::max(series_.spread, series_.step / 2);
  series_.centre_rate = sliding_ > 0 ? kSlideRate : rate;
}

void Scales::see_error(double error) {
  const double size = kMeanToDeviation * std::min(std::abs(error), kLimit * deviation());
  const Index count = ++errors_ + kStartErrors;
  fast_error_ += averaging_rate(count, kFastRate) * (size - fast_error_);
  slow_error_ += averaging_rate(count, kSlowRate) * (size - slow_error_);
  jump_variance_ *= 1 - averaging_rate(count, kUsualRate);
}

void Scales::see_habitual_jump(double jump) {
  jump_variance_ += averaging_rate(errors_ + kStartErrors, kUsualRate) * jump * jump;
}

double Scales::slide(double error, double change, bool has_inputs) {
  latest_errors_.add(error);
  if (!uses_rule("scales slide")) return 1;
  const double latest = latest_error();
  const double rate = averaging_rate(latest_errors_.count() - SlidingScale::kWindow + kStartErrors,
                                     kUsualErrorRate);
  usual_error_ *= std::pow(latest / usual_error_, rate);

  const Errors state = errors();
  worse_for_ = std::clamp<Index>(worse_for_ + (latest > kWorse * usual_error_ ? 1 : -1), 0,
                                 kSettling + SlidingScale::kWindow);
  if (state != Errors::kUsual) {
    for (double* average : {&fast_error_, &slow_error_})
      *average = std::clamp(*average, latest / kSlack, latest * kSlack);
    jump_variance_ *= 1 - kFastRate;
  }

  const double ratio = change / series_.step;
  const bool is_larger = state == Errors::kLouder && ratio > kOffStep;
  const bool may_be_resting = has_inputs && worse_for_ < SlidingScale::kWindow &&
                              uses_rule("a plant may rest with its inputs");
  const bool is_back = kOffStep * ratio < 1 && change < kOffStep * former_step_ && !may_be_resting;
  const bool is_smaller = (may_be_resting ? kRestingStep : kSmallStep) * ratio < 1;
  if (is_larger && sliding_ == 0) former_step_ = series_.step;
  if (is_larger || is_back || is_smaller) sliding_ = SlidingScale::kWindow;
  if (sliding_ == 0) return 1;
  --sliding_;
  steps_ = 0;
  const double factor = is_back ? ratio : std::pow(ratio, kSlideRate);
  series_.step *= factor;
  series_.spread = std::clamp(series_.spread, series_.step / 2, kMaxSpread * series_.step);
  return factor;
}

void Scales::serialize(Archive& archive) {
  archive.part("scale", series_);
  archive.field("fast_error", fast_error_);
  archive.field("slow_error", slow_error_);
  archive.field("jump_variance", jump_variance_);
  archive.field("repeats", repeats_);
  archive.field("steps_seen", steps_);
  archive.field("errors_seen", errors_);

  archive.field("former_step", former_step_);
  archive.field("worse_for", worse_for_);
  archive.field("sliding", sliding_);
  archive.field("usual_error", usual_error_);
  archive.part("latest_errors", latest_errors_);
}

}  // namespace surefoot::detail

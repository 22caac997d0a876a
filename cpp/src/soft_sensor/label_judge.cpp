#include "soft_sensor/label_judge.hpp"

#include <algorithm>
#include <cmath>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// In deviations of the recent errors. Less doubts more real changes, and more lets more slips in.
constexpr double kFar = 6;

// With fewer errors than this the deviation is a guess, and no label is far.
constexpr Index kLeastErrors = 5;

// The first far label of a class is wild, and one real change is enough to reverse that.
constexpr double kFirstSlipShare = 0.55;
constexpr double kSlipRate = 0.2;

// A label sides with one value against another if it is this many times nearer to it. With less,
// two slips in a row pass more often for a change.
constexpr double kClearlyNearer = 2;

// Labels are few, so each must move the intervals a good deal. Less leaves them narrow for longer.
constexpr double kCalibrationRate = 0.1;

bool sides_with(double label, double value, double other) {
  return kClearlyNearer * std::abs(label - value) < std::abs(label - other);
}

}  // namespace

LabelJudge::LabelJudge(double confidence_level)
    : calibration_(confidence_level, /*window=*/1, kCalibrationRate) {
  slip_shares_.fill(kFirstSlipShare);
}

double LabelJudge::far_error(bool is_stale) const {
  const SlidingScale& errors = errors_[is_stale];
  return errors.count() < kLeastErrors ? kInfinity : kFar * errors.deviation();
}

double LabelJudge::half_width(bool is_stale) const {
  const double factor = calibration_.half_width();
  return std::isinf(factor) ? factor : factor * errors_[is_stale].deviation();
}

void LabelJudge::start_outage(double added_deviation) {
  const auto& sound = errors_[false];
  if (sound.count() > 0) errors_[true].fill(std::hypot(sound.deviation(), added_deviation));
}

Index LabelJudge::classify(double far_errors) {
  const double size = std::abs(far_errors);
  if (!(size > 1)) return kNotFar;
  return static_cast<Index>(std::min<double>(std::log2(size), kSizes - 1)) +
         (far_errors < 0) * kSizes;
}

// Learns whether the label before, which was far, was a slip. One far from both tells nothing.
void LabelJudge::settle_last(double label) {
  const double to_label = std::abs(label - last_label_);
  if (to_label > kFar * std::abs(last_label_ - last_estimate_)) return;
  const bool was_slip = std::abs(label - last_estimate_) < to_label;
  slip_shares_[last_class_] += kSlipRate * (was_slip - slip_shares_[last_class_]);
}

bool LabelJudge::judge(double label, double estimate, bool is_stale) {
  const bool agrees = sides_with(label, last_label_, last_estimate_) &&
                      uses_rule("two labels that agree are a change");
  const bool returns = sides_with(label, former_estimate_, estimate) &&
                       uses_rule("a label that returns is not wild");
  if (last_class_ != kNotFar && uses_rule("like labels set the odds")) settle_last(label);

  const double error = label - estimate;
  last_class_ = classify(error / far_error(is_stale));
  if (last_class_ == kNotFar || returns) {
    former_estimate_ = kNan;
  } else if (std::isnan(former_estimate_)) {
    former_estimate_ = estimate;
  }
  if (agrees || returns) last_class_ = kNotFar;
  last_label_ = label;
  last_estimate_ = estimate;

  SlidingScale& errors = errors_[is_stale];
  if (errors.count() > 0) calibration_.add(error == 0 ? 0 : std::abs(error) / errors.deviation());
  errors.add(error);
  return last_class_ != kNotFar && slip_shares_[last_class_] > 0.5;
}

void LabelJudge::serialize(Archive& archive) {
  archive.part("errors", errors_[false]);
  archive.part("stale_errors", errors_[true]);
  archive.field("former_estimate", former_estimate_);
  archive.part("calibration", calibration_);
  archive.array("slip_shares", slip_shares_);
  archive.field("last_class", last_class_, kNotFar, 2 * kSizes - 1);
  archive.field("last_label", last_label_);
  archive.field("last_estimate", last_estimate_);
}

}  // namespace surefoot::detail

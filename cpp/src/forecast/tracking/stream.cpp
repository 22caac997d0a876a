#include "forecast/tracking/stream.hpp"

#include <algorithm>
#include <cmath>

#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {

SeriesStream::SeriesStream(const ForecasterOptions& options, Cycles cycles, Index columns)
    : lags_(options.lags),
      level_(options.confidence_level),
      threshold_(options.outlier_threshold),
      exogenous_(columns, options.lags),
      effects_(cycles, columns),
      warmup_(options.outlier_threshold),
      tracker_(options, cycles, columns),
      range_(options),
      calibration_(options.confidence_level, 1),
      work_(tracker_.model().workspace()) {}

KnownStep SeriesStream::read_inputs(Exogenous& exogenous, const double* exog, Index ahead) const {
  if (ahead == 0) {
    exogenous.learn(exog, tracker_.scales().is_lost());
  } else {
    exogenous.push(exog);
  }
  KnownStep known = effects_.step(exogenous, ahead);
  if (tracker_.is_in_outage()) known = {0, known.of_inputs};
  return known;
}

Expectation SeriesStream::expect(const StepContext& context, StepScratch& work) const {
  return is_tracking_ ? tracker_.expect(context, work) : warmup_.expect();
}

double SeriesStream::half_width(double deviation) const {
  const Index errors = values() - 1;
  if (errors < 1 || conformal_rank(errors, level_) > errors) return kInfinity;
  return calibration_.tracked_half_width() * deviation * effects_.phase_spread();
}

double SeriesStream::score(double value, const Expectation& expected) const {
  if (std::abs(value) > kLargestValue) return Calibration::kLargestScore;
  const double error = std::abs(value - expected.mean);
  // The edges of a square wave are too rare to move a robust deviation, yet they are no outliers.
  const double jumps = std::sqrt(tracker_.scales().jump_variance());
  // Calibration never sharpens the score: a flagged value must be one that the tracker doubted.
  const double stretch = std::max(calibration_.deviation(), 1.0) * effects_.phase_noise();
  const double score = error == 0
                           ? 0
                           : std::min(error / std::hypot(stretch * expected.deviation, jumps),
                                      Calibration::kLargestScore);
  return is_tracking_ || warmup_.can_judge() ? score : std::min(score, threshold_);
}

Step SeriesStream::update(double given, const double* exog) {
  const KnownStep known = read_inputs(exogenous_, exog);
  const StepContext context{exogenous_, known, effects_.phase_noise()};
  const Expectation expected = expect(context, work_);
  const double width = half_width(expected.deviation);
  const double deviation = expected.deviation * effects_.phase_spread();
  const bool is_infinite = std::abs(given) > kLargestValue;
  const double value = is_infinite ? kNan : given, error = value - expected.mean;

  const double surprise = score(given, expected);
  const bool is_jump = surprise > threshold_;
  const bool is_return = is_jump && tracker_.is_return(value, expected);
  const bool is_outlier = is_infinite || (is_jump && !is_return);
  const double prediction = range_.confine(expected.mean);
  const Step step{prediction,
                  range_.confine(expected.mean - width, (1 - level_) / 2),
                  range_.confine(expected.mean + width),
                  is_return ? threshold_ : surprise,
                  is_outlier || std::isnan(value) ? prediction : value,
                  is_outlier};

  const bool was_stuck = tracker_.is_stuck();
  learn_effects(value, expected);
  if (is_tracking_) {
    tracker_.observe(value, expected, context, work_);
  } else {
    warmup_.observe(value);
  }

  // Intervals are for the series, not for its faults: an outlier counts only if it is followed.
  const bool counts = !std::isnan(value) && (!is_outlier || (is_tracking_ && follows()));
  const bool is_stuck = was_stuck && tracker_.is_stuck();
  if (counts && !is_stuck && deviation > 0) calibration_.add(std::abs(error) / deviation);
  if (is_return) range_.forget_unsettled();
  if (counts || (follows() && !std::isnan(value))) range_.see(value);
  if (is_tracking_ && !tracker_.may_return()) range_.settle();

  if (!is_tracking_ && warmup_.is_done()) start_tracking();
  last_ = {!std::isnan(value), counts ? value : kNan, known};
  if (std::abs(value) > 0) exogenous_.count_cells(exog);
  return step;
}

void SeriesStream::read_again(const std::vector<double>& values, const Matrix& inputs) {
  std::vector<double> known(values.size());
  exogenous_.restart();
  for (Index row = 0; row < inputs.rows(); ++row) {
    exogenous_.push(inputs.row(row));
    known[row] = effects_.past_step(exogenous_, inputs.rows() - row);
  }
  tracker_.read_again(values, known);
}

void SeriesStream::start_tracking() {
  const Warmup::Summary summary = warmup_.summarise();
  tracker_.start(summary, warmup_.raw(), Exogenous(exogenous_.count(), lags_), work_);
  range_.forget_unsettled();
  for (const double value : summary.values) range_.see(value);
  is_tracking_ = true;
}

void SeriesStream::learn_effects(double value, const Expectation& expected) {
  const double error = value - expected.mean;
  if (!std::isnan(error) && !tracker_.is_in_outage()) {
    const double step_error = (value - raw().last()) - (expected.mean - level());
    effects_.see(exogenous_, {error, step_error, is_tracking_ ? expected.deviation : kInfinity,
                              tracker_.scales().repeats()});
  }
  effects_.advance(std::isnan(value));
}

void SeriesStream::serialize(Archive& archive) {
  archive.field("is_tracking", is_tracking_);

  archive.part("exogenous", exogenous_);
  archive.part("warmup", warmup_);
  archive.part("tracker", tracker_);
  archive.part("calibration", calibration_);
  archive.part("range", range_);
  archive.part("known_effects", effects_);
}

}  // namespace surefoot::detail

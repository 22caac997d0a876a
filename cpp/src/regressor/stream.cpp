#include "regressor/stream.hpp"

#include <algorithm>
#include <cmath>

#include "robust/averages.hpp"
#include "robust/sliding_scale.hpp"
#include "support/ablation.hpp"
#include "support/marks.hpp"

namespace surefoot::detail {
namespace {

// The errors that `predict_interval` ranks. More bound higher levels, and fewer are more recent.
constexpr Index kErrorWindow = 2000;

// More follows a change of noise sooner, and less gives steadier intervals.
constexpr double kCalibrationRate = 0.03;

// In units of √(C + R). A larger error is an outlier, however wide the intervals have become.
constexpr double kGrossError = 15;

// In the same units. Larger errors count towards an alarm, and smaller ones against it.
constexpr double kLargeError = 3;

// Before this many rows the scale is a guess, so no row gets a score or a flag.
constexpr Index kRowsBeforeScores = 8;

// A row's weight counts beside the mean weight, which forgets at this rate. With more, a run of
// heavy rows soon counts as ordinary.
constexpr double kWeightForgetting = 1e-3;

// The rows that the alarm's rates remember. With fewer, short bursts start trials; with more, a
// change is followed later.
constexpr double kAlarmMemory = 16;

// A rate above this starts a trial, which takes 15 rows in a row. Scattered outliers stay below.
constexpr double kAlarm = 0.6;

// A rate above this says that the cause of an alarm is present, and one below that it is not.
constexpr double kRaisedRate = kAlarm / 2;

// A challenger starts on this many rows. More would reach back to before the change.
constexpr Index kAlarmRows = 14;

// The rows that the refusal rate remembers. With fewer, a few stray outliers start a specialist.
constexpr double kRefusalMemory = 64;

// Above this rate, which takes three refusals close together, a specialist starts.
constexpr double kSomeRefusals = 0.04;

// Below this rate one that is not ahead is dropped, to save its time.
constexpr double kFewRefusals = 0.001;

// A column that moves by less than this share of its scale has a new unit, as from W to kW.
constexpr double kMinSpread = 0.02;

// It goes by changes over half of the recent rows, so that a slow sweep counts in full.
bool has_stale_scale(const RecentRows& recent, const Scalers& scalers) {
  constexpr Index kLag = RecentRows::kCapacity / 2, kStride = kLag / SlidingScale::kWindow;
  Index col = 0;
  for (const std::vector<Scaler>* columns : {&scalers.inputs, &scalers.targets}) {
    for (const Scaler& scaler : *columns) {
      SlidingScale changes;
      for (Index age = 0; age < kLag; age += kStride) {
        const double change = recent.cell(age, col) - recent.cell(age + kLag, col);
        if (std::isfinite(change)) changes.add(change);
      }
      ++col;
      const double deviation = changes.deviation() / std::sqrt(2.0);
      if (deviation > 0 && deviation < kMinSpread * scaler.scale) return true;
    }
  }
  return false;
}

// A light row is that much less evidence of a change.
void update_rate(double& rate, bool event, const Row& row, double memory) {
  update_share(rate, event, std::min(row.weight, 1.0) / memory);
}

}  // namespace

RegressorStream::RegressorStream(const RegressorConfig& config)
    : RegressorStream(config, ScaledFilter(config)) {}

RegressorStream::RegressorStream(const RegressorConfig& config, Start start)
    : RegressorStream(config, ScaledFilter(std::move(start.learner))) {
  specialist_ = std::move(start.specialist);
  for (std::size_t i = 0; i < calibrations_.size(); ++i) calibrations_[i].restart(start.errors[i]);
  mean_weight_ = start.mean_weight;
  weight_count_ = RecentRows::kCapacity;
}

RegressorStream::RegressorStream(const RegressorConfig& config, ScaledFilter model)
    : config_(config),
      marks_(config.options.find_marks, config.network.inputs() + config.network.outputs()),
      model_(std::move(model)),
      recent_(config.network.inputs(), config.network.outputs()),
      calibrations_(config.network.outputs(),
                    Calibration(config.options.confidence_level, kErrorWindow, kCalibrationRate,
                                kGrossError)),
      targets_(config.network.outputs()),
      large_error_rate_(config.network.outputs()) {}

void RegressorStream::set_options(const KalmanMlpRegressorOptions& options) {
  config_.options = options;
  for (Calibration& calibration : calibrations_) calibration.set_level(options.confidence_level);
}

// The one that a challenger has to beat on this row.
const Learner& RegressorStream::holder() const {
  return specialist_ && specialist_->takes_row() ? specialist_->learner() : model_.learner();
}

const Learner& RegressorStream::leader() const {
  return challenger_ && challenger_->is_ahead() ? challenger_->rival().learner() : holder();
}

const Learner& RegressorStream::predictor() const {
  return challenger_ && challenger_->is_ahead() ? challenger_->rival().learner() : model_.learner();
}

void RegressorStream::predict(MatrixView x, double* mean, double* scale, Ticker& ticker) const {
  const Learner& learner = predictor();
  learner.predict(x, mean, scale, ticker);
  if (specialist_ && &learner == &model_.learner()) {
    specialist_->overrule(learner, x, mean, scale, ticker);
  }
}

void RegressorStream::widen(VectorView earlier) {
  const Index inputs = config_.network.inputs();
  config_ = RegressorConfig(config_.options, inputs + earlier.size(), config_.network.outputs());
  marks_.insert(inputs, earlier.size());
  model_.widen(config_, earlier);
  if (specialist_) specialist_->widen(config_, earlier);
  challenger_.reset();
  recent_.widen(earlier);
}

void RegressorStream::step(double* x, const double* y, double weight, Step* steps) {
  const Index inputs = config_.network.inputs(), outputs = config_.network.outputs();
  const auto is_mark = [&](Index col, double value) {
    return weight > 0 ? marks_.see(col, value) : marks_.knows(col, value);
  };
  for (Index i = 0; i < inputs; ++i) {
    if (is_mark(i, x[i])) x[i] = kNan;
  }
  for (Index i = 0; i < outputs; ++i) targets_[i] = is_mark(inputs + i, y[i]) ? kNan : y[i];
  take({x, targets_.data(), weight}, steps);
  for (Index i = 0; i < outputs; ++i) {
    if (same_value(targets_[i], y[i]) || std::isinf(config_.options.outlier_threshold)) continue;
    steps[i].outlier_score = Calibration::kLargestScore;
    steps[i].is_outlier = true;
  }
}

void RegressorStream::take(Row row, Step* steps) {
  if (!row.teaches(config_.network.outputs()) || is_stuck(row)) {
    model_.learner().look(row.x);
    if (specialist_) specialist_->look(row.x, model_.learner());
    if (challenger_) challenger_->rival().learner().look(row.x);
    return judge(row.y, steps, false);
  }
  row.weight = relative_weight(row.weight);
  recent_.push(row);
  model_.look(config_, recent_);
  if (specialist_) specialist_->look(row.x, model_.learner());
  if (challenger_) challenger_->rival().look(config_, recent_);
  judge(row.y, steps, true);
  // Even at a small weight, enough of a rival's rows would bend the model out of shape.
  const bool handed_over = &leader() != &model_.learner() &&
                           model_.age() == RecentRows::kCapacity &&
                           uses_rule("the model leaves a rival's rows alone");
  if (challenger_) challenger_->score(row.y, holder());

  const bool alarm = update_alarm(row);
  teach_specialist(row);
  if (!handed_over) model_.learn(config_, recent_);
  if (challenger_) {
    challenger_->rival().learn(config_, recent_);
    if (challenger_->is_round_over()) review_challenger();
  } else if (alarm) {
    // Weights are worth keeping only while the inputs are what they were.
    start_challenger(out_of_range_rate_ < kRaisedRate &&
                     uses_rule("the challenger starts from the model's weights"));
  } else if (recent_.is_renewed() && config_.options.standardize &&
             uses_rule("a stale scale starts a challenger") &&
             has_stale_scale(recent_, model_.learner().scalers())) {
    start_challenger(false);
  }
}

// A logger that repeats one row would teach the model that there is no noise.
bool RegressorStream::is_stuck(const Row& row) {
  const Index inputs = config_.network.inputs(), outputs = config_.network.outputs();
  rows_.see(recent_.size() > 0 && std::equal(row.x, row.x + inputs, recent_.row(0).x, same_value) &&
            std::equal(row.y, row.y + outputs, recent_.row(0).y, same_value));
  return rows_.is_stuck() && uses_rule("repeated rows are skipped");
}

// Only the ratios of weights count. Otherwise large ones would let every outlier in.
double RegressorStream::relative_weight(double weight) {
  if (++weight_count_ == 1) mean_weight_ = weight;
  if (weight == mean_weight_) return 1;
  const double rate = averaging_rate(static_cast<double>(weight_count_), kWeightForgetting);
  mean_weight_ += rate * (weight - mean_weight_);
  return weight / mean_weight_;
}

void RegressorStream::judge(const double* y, Step* steps, bool calibrate) {
  const Learner& learner = leader();
  const bool young = model_.age() < kRowsBeforeScores && uses_rule("no flags in the first rows");
  const double threshold = young ? kInfinity : config_.options.outlier_threshold;
  for (std::size_t i = 0; i < large_error_rate_.size(); ++i) {
    Calibration& calibration = calibrations_[i];
    const double error = std::abs(y[i] - learner.prediction(i)), scale = learner.scale(i);
    steps[i] = calibration.judge(learner.prediction(i), scale, y[i], threshold);
    if (young) steps[i].outlier_score = kNan;
    // A constant target has no scale, so its errors count only towards the first finite bounds.
    if (calibrate && (scale > 0 || (error == 0 && !calibration.is_ready())))
      calibration.add(error == 0 ? 0 : error / scale);
  }
}

// While the model warms up its scalers still change, and with them what it refuses.
void RegressorStream::teach_specialist(const Row& row) {
  if (model_.age() < RecentRows::kCapacity) return;
  const Learner& model = model_.learner();
  update_rate(refusal_rate_, model.refuses(row.y), row, kRefusalMemory);
  if (specialist_) {
    specialist_->learn(config_, row, model);
    if (refusal_rate_ < kFewRefusals && !specialist_->is_ahead()) specialist_.reset();
  } else if (refusal_rate_ > kSomeRefusals && uses_rule("refused rows start a specialist")) {
    specialist_.emplace(config_, model);
  }
}

bool RegressorStream::update_alarm(const Row& row) {
  const double* y = row.y;
  const Learner& learner = model_.learner();
  update_rate(out_of_range_rate_, !learner.is_inside(), row, kAlarmMemory);
  bool alarm = out_of_range_rate_ > kAlarm && uses_rule("inputs out of range start a challenger");
  for (std::size_t i = 0; i < large_error_rate_.size(); ++i) {
    if (std::isnan(y[i])) continue;
    const bool large = std::abs(y[i] - learner.prediction(i)) > kLargeError * learner.scale(i);
    update_rate(large_error_rate_[i], large, row, kAlarmMemory);
    alarm |= large_error_rate_[i] > kAlarm && uses_rule("large errors start a challenger");
  }
  return alarm;
}

void RegressorStream::start_challenger(bool warm_start) {
  challenger_.emplace(ScaledFilter(config_, recent_, kAlarmRows, model_.learner(), warm_start),
                      kAlarmRows);
}

// A model whose inputs have left its range learns no more, however well it still predicts.
void RegressorStream::review_challenger() {
  const bool is_shut_out =
      out_of_range_rate_ > kAlarm && uses_rule("a model out of range is replaced");
  if (is_shut_out || challenger_->has_won_round()) {
    model_ = std::move(challenger_->rival());
    specialist_.reset();
    refusal_rate_ = 0;
  }
  challenger_.reset();
  std::fill(large_error_rate_.begin(), large_error_rate_.end(), 0.0);
  out_of_range_rate_ = 0;
}

void RegressorStream::serialize(Archive& archive) {
  archive.part("marks", marks_);
  archive.part("model", model_, config_);
  bool on_trial = challenger_.has_value();
  archive.field("on_trial", on_trial);
  if (on_trial && archive.loading()) challenger_.emplace(ScaledFilter(config_));
  if (on_trial) challenger_->serialize(archive, config_);
  if (archive.loading() && archive.has("specialist"))
    specialist_.emplace(config_, model_.learner());
  if (specialist_) archive.part("specialist", *specialist_, config_);
  archive.part("recent_rows", recent_);
  archive.parts("calibrations", calibrations_);
  archive.field("mean_weight", mean_weight_);
  archive.field("weight_count", weight_count_);
  rows_.serialize(archive, "repeats");
  archive.array("large_error_rate", large_error_rate_);
  archive.field("out_of_range_rate", out_of_range_rate_);
  archive.field("refusal_rate", refusal_rate_);
}

}  // namespace surefoot::detail

// The regressor on a stream: it judges each row, learns it, and puts rivals on trial.
//
// A robust filter takes a lasting change for a run of outliers, and would never follow it. So there
// are three reasons to start a rival:
//
//   most recent rows err widely or pass a fence    a challenger, on those rows
//   a column's scale has become far too large      a challenger, on new scales
//   more than a few rows are refused               a specialist, for such rows alone
//
// Each predicts while it is clearly ahead. A challenger replaces the model or is dropped at the end
// of its round. Until then the model is untouched, so a passing burst costs nothing.
#pragma once

#include <optional>
#include <vector>

#include "regressor/specialist.hpp"
#include "robust/calibration.hpp"
#include "robust/mark_detector.hpp"
#include "robust/stuck_detector.hpp"

namespace surefoot::detail {

class RegressorStream {
 public:
  // What a fit hands over.
  struct Start {
    Learner learner;
    std::optional<Specialist> specialist;
    std::vector<std::vector<double>> errors;  // For each output, scaled errors of held-out rows.
    double mean_weight;
  };

  explicit RegressorStream(const RegressorConfig& config);
  RegressorStream(const RegressorConfig& config, Start start);

  // It overwrites the marks that it finds among the inputs.   x: (inputs); y, steps: (outputs)
  void step(double* x, const double* y, double weight, Step* steps);

  // Takes further inputs, which have had these values so far. Any challenger is dropped.
  void widen(VectorView earlier);

  // In each input, and then in each target.
  MarkSearch& marks() { return marks_; }
  const MarkSearch& marks() const { return marks_; }

  // For rows that are not of the stream, as `Learner::predict`.
  void predict(MatrixView x, double* mean, double* scale, Ticker& ticker) const;

  // The learner that predicts those rows, but for any that a specialist takes.
  const Learner& predictor() const;
  bool has_specialist() const { return specialist_ && specialist_->is_ahead(); }

  // Only the options that may change midstream differ from the current ones.
  void set_options(const KalmanMlpRegressorOptions& options);

  const RegressorConfig& config() const { return config_; }
  const Calibration& calibration(Index output) const { return calibrations_[output]; }

  void serialize(Archive& archive);

 private:
  RegressorStream(const RegressorConfig& config, ScaledFilter model);
  const Learner& holder() const;
  const Learner& leader() const;
  void take(Row row, Step* steps);
  bool is_stuck(const Row& row);
  double relative_weight(double weight);
  void judge(const double* y, Step* steps, bool calibrate);
  void teach_specialist(const Row& row);
  bool update_alarm(const Row& row);
  void start_challenger(bool warm_start);
  void review_challenger();

  RegressorConfig config_;
  MarkSearch marks_;
  ScaledFilter model_;
  std::optional<Trial> challenger_;
  std::optional<Specialist> specialist_;
  RecentRows recent_;
  std::vector<Calibration> calibrations_;
  std::vector<double> targets_;  // Scratch.

  double mean_weight_ = 1;
  Index weight_count_ = 0;
  StuckDetector rows_;
  std::vector<double> large_error_rate_;  // Recent share of large errors, per output.
  double out_of_range_rate_ = 0;          // Recent share of rows with an input beyond its fence.
  double refusal_rate_ = 0;               // Share of rows that the model refuses, over more rows.
};

}  // namespace surefoot::detail

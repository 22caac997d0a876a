// The one-step model from the first row on: the warm-up, then the tracker, with intervals.
// The arguments have been checked, and missing values are NaN.
#pragma once

#include <surefoot/forecaster.hpp>

#include "forecast/tracking/exogenous.hpp"
#include "forecast/tracking/known_effects.hpp"
#include "forecast/tracking/tracker.hpp"
#include "forecast/tracking/value_range.hpp"
#include "forecast/tracking/warmup.hpp"
#include "robust/calibration.hpp"

namespace surefoot::detail {

class SeriesStream {
 public:
  // What it made of the last row. It is not saved.
  struct LastRow {
    bool has_value = false;
    double believed = kNan;  // The value, unless it was missing or is held to be a spike.
    KnownStep known;
  };

  SeriesStream(const ForecasterOptions& options, Cycles cycles, Index columns);

  const Exogenous& exogenous() const { return exogenous_; }
  const KnownEffects& effects() const { return effects_; }
  const ValueRange& range() const { return range_; }
  // Null during the warm-up.
  const Tracker* tracker() const { return is_tracking_ ? &tracker_ : nullptr; }

  // How many values it has taken that were not missing.
  Index values() const { return raw().values(); }

  const LastRow& last() const { return last_; }

  // The column's numbers stand for levels.
  void set_category(Index column) { exogenous_.set_category(column); }

  Step update(double value, const double* exog);

  // Replaces the past that the tracker predicts from by these last rows, which have no gaps.
  void read_again(const std::vector<double>& values, const Matrix& inputs);

  // Reads the inputs of the step `ahead` after the next into `exogenous`, which holds those before,
  // and returns what is known of that step.
  KnownStep read_inputs(Exogenous& exogenous, const double* exog, Index ahead = 0) const;

  void serialize(Archive& archive);

 private:
  const RawChanges& raw() const { return is_tracking_ ? tracker_.raw() : warmup_.raw(); }
  double level() const { return is_tracking_ ? tracker_.origin().level : warmup_.expect().mean; }
  bool follows() const { return is_tracking_ ? tracker_.follows() : warmup_.follows(); }

  Expectation expect(const StepContext& context, StepScratch& work) const;
  double half_width(double deviation) const;
  double score(double value, const Expectation& expected) const;
  void start_tracking();
  void learn_effects(double value, const Expectation& expected);

  Index lags_;
  double level_;
  double threshold_;
  bool is_tracking_ = false;

  Exogenous exogenous_;
  KnownEffects effects_;
  Warmup warmup_;
  Tracker tracker_;
  ValueRange range_;
  Calibration calibration_;
  LastRow last_;
  StepScratch work_;
};

}  // namespace surefoot::detail

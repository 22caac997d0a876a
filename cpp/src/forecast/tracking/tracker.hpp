// Decides what each observation is, and keeps the history that the one-step model predicts from.
//
// mode.hpp has its modes, and docs/methods/tracker.md the method.
#pragma once

#include <surefoot/forecaster.hpp>

#include "forecast/tracking/history.hpp"
#include "forecast/tracking/known_effects.hpp"
#include "forecast/tracking/mode.hpp"
#include "forecast/tracking/one_step_model.hpp"
#include "forecast/tracking/outlier_type_prior.hpp"
#include "forecast/tracking/pending_outlier.hpp"
#include "forecast/tracking/warmup.hpp"
#include "robust/stuck_detector.hpp"

namespace surefoot::detail {

// What is known of a step before its value comes.
struct StepContext {
  const Exogenous& exogenous;  // Already holds the step's row.
  KnownStep known;
  double phase_noise;  // See KnownEffects.
};

class Tracker {
 public:
  Tracker(const ForecasterOptions& options, Cycles cycles, Index columns);

  // Learns the warm-up's values.
  void start(const Warmup::Summary& summary, const RawChanges& raw, const Exogenous& no_inputs,
             StepScratch& work);

  const OneStepModel& model() const { return model_; }
  const History& history() const { return history_; }
  const Scales& scales() const { return scales_; }
  const RawChanges& raw() const { return raw_; }

  Mode mode() const { return mode_; }
  bool is_stuck() const { return mode_ == Mode::kStuck; }

  // Whether it has been stuck for longer than a cycle, so that the season no longer applies.
  bool is_in_outage() const { return stuck_.run() > history_.season().period() && is_stuck(); }

  // The past that the next prediction goes by, and whether it ends in the last observation.
  const LagState& origin() const;
  bool follows() const;

  Expectation expect(const StepContext& context, StepScratch& work) const;

  // Whether the value is back near where the series was before a recent jump. However large its
  // error, it is then no outlier.
  bool is_return(double value, const Expectation& expected) const;
  bool may_return() const { return raw_.changes() < former_until_; }

  // Takes the value, NaN if there is none. `expected` and `work` are as `expect` just left them.
  void observe(double value, Expectation expected, StepContext context, StepScratch& work);

  // See History::read_again. It drops whatever it was in doubt about.
  void read_again(const std::vector<double>& values, const std::vector<double>& known);

  void serialize(Archive& archive);

 private:
  bool is_holding() const { return mode_ == Mode::kHolding; }
  void move(Event event) { mode_ = next_mode(mode_, event); }
  // Whether the prediction is outside the range that the series had before the last jump.
  bool is_away(const Expectation& expected) const;
  double predict(const LagState& lags, const Exogenous& exogenous, StepScratch& work) const;
  Expectation expect_trusted(const Exogenous& exogenous, StepScratch& work) const;

  void take(double value, const Expectation& expected, const StepContext& context,
            bool follows_surprise, StepScratch& work);
  void learn(double value, const Expectation& expected, const StepScratch& work);
  void open(double value, const Expectation& expected);
  void judge(double value, const Exogenous& exogenous, StepScratch& work);
  void close(Cause cause);

  Index max_burst_;
  double surprise_;  // The score beyond which a value is held until the next one comes.
  double threshold_;

  Mode mode_ = Mode::kFollowing;
  OneStepModel model_;
  History history_;
  RawChanges raw_;
  Scales scales_;
  OutlierTypePrior type_prior_;
  PendingOutlier pending_;  // Of the mode kHolding.
  StuckDetector stuck_;
  Index strain_ = 0;  // Grows with each surprise that follows on another.
  LagState former_;   // Before the last jump, as is the next.
  double former_spread_ = 0;
  Index former_until_ = 0;     // The count of raw changes at which that is forgotten.
  Index unsettled_until_ = 0;  // Likewise, of a return from far away.
};

}  // namespace surefoot::detail

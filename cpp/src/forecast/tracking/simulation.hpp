// The one-step model, running free on its own predictions.
#pragma once

#include <surefoot/forecaster.hpp>

#include "forecast/tracking/stream.hpp"

namespace surefoot::detail {

class Simulation {
 public:
  // Starts where the stream stands, which must outlive it and be past its warm-up.
  explicit Simulation(const SeriesStream& stream);

  // Forgets the past, to be given another by `follow`.
  void restart(double level);

  // Each takes one step.   exog: (columns)
  void follow(double value, const double* exog);
  double step(const double* exog);

 private:
  double predict(const double* exog);

  const OneStepModel& model_;
  SeriesScale scale_;
  History history_;
  Exogenous exogenous_;
  const KnownEffects& effects_;
  const ValueRange& range_;
  Index ahead_ = 0;  // Steps past the stream's next one.
  bool knows_phase_ = true;
  StepScratch work_;
};

}  // namespace surefoot::detail

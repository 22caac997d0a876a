// The one-step model: a blend of a network, a linear model and persistence. All predict the next
// difference, in units of the typical step, from these inputs:
//
//   the last differences | the level above its centre and averages | season | exog | more season
//
// The network's cost is quadratic in its inputs, so it reads only the front of that list.
#pragma once

#include <vector>

#include <surefoot/forecaster.hpp>

#include "forecast/tracking/exogenous.hpp"
#include "forecast/tracking/lag_state.hpp"
#include "forecast/tracking/scales.hpp"
#include "forecast/tracking/season.hpp"
#include "robust/expert.hpp"
#include "robust/rivals.hpp"

namespace surefoot::detail {

// All that the model knows when it predicts the value at `time`.
struct Situation {
  const LagState& lags;
  const SeriesScale& scale;
  const Season& season;
  const Exogenous& exogenous;
  Index time;
  Index known;  // The last time that `season` may be read at.
};

// The model's weights at one moment.
struct StepWeights {
  std::vector<double> network;
  std::vector<double> linear;
  Blend<3> blend;

  void serialize(Archive& archive);
};

// Memory for one prediction, so that const calls can overlap and steps allocate nothing.
struct StepScratch {
  std::vector<double> inputs;
  Network::Workspace network;
  Network::Workspace linear;
  double network_step = 0;
  double linear_step = 0;
};

class OneStepModel {
 public:
  struct Inputs {
    Index network;
    Index linear;
  };
  static Inputs count_inputs(Index lags, bool is_seasonal, Index columns);

  OneStepModel(const ForecasterOptions& options, bool is_seasonal, Index columns);

  StepScratch workspace() const;
  void copy_weights(StepWeights& weights) const;

  // The predicted level, by the current weights or by earlier ones. The inputs and each expert's
  // answer stay in `work`.
  double predict(const Situation& situation, StepScratch& work) const;
  double predict(const Situation& situation, const StepWeights& weights, StepScratch& work) const;

  // Learns the step that followed the prediction in `work`. While the errors are unusual, the
  // linear model and the blend forget quickly.
  //   step, deviation: in typical steps
  void learn(const StepScratch& work, double step, double deviation, Errors errors);

  void serialize(Archive& archive);

 private:
  double predict(const Situation& situation, const double* network, const double* linear,
                 const Blend<3>& blend, StepScratch& work) const;

  Inputs inputs_;
  Expert network_;
  Expert linear_;
  Blend<3> blend_;
};

}  // namespace surefoot::detail

#include "forecast/tracking/one_step_model.hpp"

#include <algorithm>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kLevelInputs = 3;
constexpr Index kSeasonInputs = 3;
constexpr Index kMoreSeasonInputs = 8;
constexpr Index kExogenousBudget = 18;  // Exogenous inputs of the network, past one lag per column.
constexpr double kInputLimit = 8;       // In typical steps.
constexpr double kCentreLimit = 5;      // In spreads.

// How fast the blend forgets, usually and while the errors are unusual.
constexpr double kBlendRate = 0.005;
constexpr double kQuickBlendRate = 0.03;
// The linear model's process noise is then multiplied by this times the errors' variance, which
// leaves it a memory of some 50 steps.
constexpr double kQuickDrift = 500;

// Prior variances and process noise, as in ExpertOptions. The linear model may take the large
// weights of a resonant series and then holds still; the network starts cautious and keeps moving.
constexpr double kNetworkDirect = 0.03;
constexpr double kNetworkHidden = 0.1;
constexpr double kNetworkDrift = 2e-5;
constexpr double kLinearDirect = 0.4;
constexpr double kLinearDrift = 3e-6;
constexpr double kBias = 0.002;
// Factors on the direct weights' variances. Those of lags fall with the lag.
constexpr double kLagPrior = 5;
constexpr double kProfilePrior = 10;
constexpr double kExogenousPrior = 3;

void read_inputs(const Situation& now, double* out) {
  const auto put = [&](double change) { *out++ = clip(change / now.scale.step, kInputLimit); };
  const Index period = now.season.period();
  const auto step = [&](Index lag) { put(now.season.step(now.time - lag, now.known)); };
  const auto usual = [&](Index lag) { put(now.season.usual_step(now.time - lag, now.known)); };

  for (const double change : now.lags.steps) put(change);
  *out++ = clip(now.lags.above_centre / now.scale.spread, kCentreLimit);
  put(now.lags.above_average[0] / 2);
  put(now.lags.above_average[1] / 4);
  if (period) {
    usual(0);
    step(period);
    step(period + 1);
  }
  out = std::copy(now.exogenous.inputs().begin(), now.exogenous.inputs().end(), out);
  if (period) {
    for (const Index lag : {-1, 1, 2}) usual(lag);
    const Index week = now.season.long_period();
    for (const Index lag : {period - 1, 2 * period, week - 1, week, week + 1}) step(lag);
  }
}

// Prior variances of the inputs' direct weights: near lags and the profile likely matter most.
std::vector<double> direct_priors(const ForecasterOptions& options, bool is_seasonal, Index columns,
                                  Index inputs, double variance) {
  std::vector<double> priors;
  for (Index lag = 1; lag <= options.lags; ++lag)
    priors.push_back(kLagPrior / static_cast<double>(lag));
  priors.insert(priors.end(), kLevelInputs, 1.0);
  if (is_seasonal) priors.insert(priors.end(), {kProfilePrior, 1.0, 1.0});
  priors.insert(priors.end(), columns, 1.0);
  for (Index lag = 1; lag <= options.lags; ++lag) {
    priors.insert(priors.end(), columns, kExogenousPrior / static_cast<double>(lag));
  }
  priors.resize(inputs, 1.0);
  for (double& prior : priors) prior *= variance;
  return priors;
}

}  // namespace

void StepWeights::serialize(Archive& archive) {
  archive.array("network_weights", network);
  archive.array("linear_weights", linear);
  archive.part("blend", blend);
}

OneStepModel::Inputs OneStepModel::count_inputs(Index lags, bool is_seasonal, Index columns) {
  const Index own = lags + kLevelInputs + (is_seasonal ? kSeasonInputs : 0);
  const Index rows = columns ? std::clamp<Index>(kExogenousBudget / columns, 2, lags + 1) : 0;
  return {own + columns * rows, own + columns * (lags + 1) + (is_seasonal ? kMoreSeasonInputs : 0)};
}

OneStepModel::OneStepModel(const ForecasterOptions& options, bool is_seasonal, Index columns)
    : inputs_(count_inputs(options.lags, is_seasonal, columns)),
      network_({direct_priors(options, is_seasonal, columns, inputs_.network, kNetworkDirect),
                kBias, kNetworkDrift, options.dof, options.hidden_layer_sizes, kNetworkHidden,
                options.seed}),
      linear_({direct_priors(options, is_seasonal, columns, inputs_.linear, kLinearDirect), kBias,
               kLinearDrift, options.dof}) {}

StepScratch OneStepModel::workspace() const {
  return {std::vector<double>(inputs_.linear), network_.network().workspace(),
          linear_.network().workspace()};
}

void OneStepModel::copy_weights(StepWeights& weights) const {
  weights.network = network_.weights();
  weights.linear = linear_.weights();
  weights.blend = blend_;
}

double OneStepModel::predict(const Situation& situation, StepScratch& work) const {
  return predict(situation, network_.weights().data(), linear_.weights().data(), blend_, work);
}

double OneStepModel::predict(const Situation& situation, const StepWeights& weights,
                             StepScratch& work) const {
  return predict(situation, weights.network.data(), weights.linear.data(), weights.blend, work);
}

double OneStepModel::predict(const Situation& situation, const double* network,
                             const double* linear, const Blend<3>& blend, StepScratch& work) const {
  read_inputs(situation, work.inputs.data());
  work.network_step = *network_.network().forward(network, work.inputs.data(), work.network);
  work.linear_step = *linear_.network().forward(linear, work.inputs.data(), work.linear);
  const auto& shares = blend.weights();
  const double step = shares[0] * work.network_step + shares[1] * work.linear_step;
  const LagState& lags = situation.lags;
  return lags.confine(lags.level + situation.scale.step * step, situation.scale);
}

void OneStepModel::learn(const StepScratch& work, double step, double deviation, Errors errors) {
  const bool is_unusual =
      errors != Errors::kUsual && uses_rule("the linear model hurries after a change");
  blend_.see({(step - work.network_step) / deviation, (step - work.linear_step) / deviation,
              step / deviation},
             is_unusual ? kQuickBlendRate : kBlendRate);
  if (is_unusual) {
    network_.set_noise(deviation);
    linear_.set_noise(deviation);
  }
  network_.learn(work.inputs.data(), step);
  linear_.learn(work.inputs.data(), step, is_unusual ? 1 + kQuickDrift * deviation * deviation : 1);
}

void OneStepModel::serialize(Archive& archive) {
  archive.part("network", network_);
  archive.part("linear", linear_);
  archive.part("blend", blend_);
}

}  // namespace surefoot::detail

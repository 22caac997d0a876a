#include "regressor/config.hpp"

#include <algorithm>

#include "regressor/options.hpp"

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// A weight's initial variance. More fits the first rows harder, and less learns more slowly.
constexpr double kPrior = 0.3;

// The output layer's weights share this variance, where that gives each less than kPrior.
// With more, a wide layer starts so unsure that it fits early outliers.
constexpr double kOutputLayerPrior = 2;

// The noise loop stops at a relative change below this. Less costs rounds, and more leaves
// outliers some of their weight.
constexpr double kNoiseLoopTolerance = 1e-3;

// Tuning says what each of these does, and what more or less of it would.
constexpr double kProcessNoise = 1e-6;
constexpr double kNoiseRate = 0.005;
constexpr double kEarlyNoiseGain = 3;

// A squared error below this, half the target's deviation, may be misfit. A larger one may not.
constexpr double kMisfitBound = 0.25;

// From this many weights dtype "auto" is float32, which there halves a step's time. Saved models
// rely on the number: it says which type their covariance has.
constexpr Index kLeastFloat32Weights = 500;

std::string covariance_type(const std::string& dtype, Index weights) {
  if (dtype == "auto") return weights < kLeastFloat32Weights ? "float64" : "float32";
  if (dtype == "float64" || dtype == "float32") return dtype;
  fail("dtype must be 'auto', 'float64' or 'float32', got '", dtype, "'");
}

std::vector<Index> layer_sizes(std::vector<Index> hidden, Index inputs, Index outputs) {
  check_range("the number of columns of X", inputs, 1, Network::kMaxWeights, "pass a table");
  check_range("the number of outputs", outputs, 1, Network::kMaxWeights, "pass a target");
  hidden.insert(hidden.begin(), inputs);
  hidden.push_back(outputs);
  return hidden;
}

}  // namespace

RegressorConfig::RegressorConfig(const KalmanMlpRegressorOptions& given, Index inputs,
                                 Index outputs)
    : options(given),
      // Without a hidden layer the skip path would only repeat the output layer.
      network(layer_sizes(given.hidden_layer_sizes, inputs, outputs), given.activation,
              given.skip && !given.hidden_layer_sizes.empty(), "hidden_layer_sizes") {
  validate(given);
  const double prior = given.initial_variance.value_or(kPrior);

  settings.dof = given.dof;
  settings.method = given.method;
  settings.tol = kNoiseLoopTolerance;
  settings.rank = given.rank;
  settings.dtype = covariance_type(given.dtype, network.n_weights());
  settings.check(network);

  tuning.process_noise = given.process_noise ? *given.process_noise / prior : kProcessNoise;
  tuning.noise_rate = given.observation_noise ? 0 : kNoiseRate;
  tuning.early_gain = kEarlyNoiseGain;
  tuning.misfit_bound = given.observation_noise ? 0 : kMisfitBound;
}

std::vector<double> RegressorConfig::priors() const {
  std::vector<double> variances(network.n_weights(), options.initial_variance.value_or(kPrior));
  // An explicit p0 or q0 holds for every weight alike.
  if (options.initial_variance || options.process_noise || options.hidden_layer_sizes.empty())
    return variances;
  if (!uses_rule("smaller prior for a wide output layer")) return variances;
  const auto width = static_cast<double>(options.hidden_layer_sizes.back());
  std::fill(variances.begin() + network.output_weights_at(),
            variances.begin() + network.output_bias_at(),
            std::min(kPrior, kOutputLayerPrior / width));
  return variances;
}

}  // namespace surefoot::detail

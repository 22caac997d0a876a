#include "robust/expert.hpp"

#include <algorithm>

namespace surefoot::detail {
namespace {

// See Tuning. Series change their noise faster than tables do, and real jumps must be believed.
constexpr double kNoiseRate = 0.02;
constexpr double kLeastNoise = 1e-4;
constexpr double kTrust = 10;

// Factors on the first layer's random weights and on the last's.
constexpr double kInputGain = 0.5;
constexpr double kOutputGain = 0.05;

// Units start in their linear range and the output near 0, so the first forecast is persistence.
std::vector<double> initial_weights(const Network& network, std::uint64_t seed) {
  if (!network.skip()) return std::vector<double>(network.n_weights());
  Random random(seed);
  std::vector<double> weights = network.initial_weights(random, kOutputGain);
  for (Index i = 0; i < network.inputs() * network.sizes()[1]; ++i) weights[i] *= kInputGain;
  return weights;
}

TunedFilter make_filter(const ExpertOptions& options) {
  const bool is_linear = options.hidden_sizes.empty();
  std::vector<Index> sizes = {static_cast<Index>(options.direct.size())};
  sizes.insert(sizes.end(), options.hidden_sizes.begin(), options.hidden_sizes.end());
  sizes.push_back(1);
  const Network network(sizes, "tanh", !is_linear, "hidden_layer_sizes");

  std::vector<double> prior(network.n_weights(), options.hidden);
  prior[network.output_bias_at()] = options.bias;
  std::copy(options.direct.begin(), options.direct.end(),
            prior.begin() + (is_linear ? 0 : network.skip_at()));

  FilterSettings settings;
  settings.dof = options.dof;
  Tuning tuning;
  tuning.process_noise = options.drift;
  tuning.noise_rate = kNoiseRate;
  tuning.least_noise = kLeastNoise;
  tuning.trust = kTrust;
  return {network, settings, tuning, initial_weights(network, options.seed), prior};
}

}  // namespace

Expert::Expert(const ExpertOptions& options) : filter_(make_filter(options)) {}

void Expert::learn(const double* inputs, double target, double drift) {
  filter_.look(inputs);
  filter_.learn(&target, drift);
}

void Expert::set_noise(double deviation) {
  filter_.noise().variance = std::max(deviation * deviation, kLeastNoise);
}

}  // namespace surefoot::detail

#include "robust/tuned_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// A squared error above this many times C + R leaves R alone; a smaller one updates it.
constexpr double kGate = 12;

// The early rate starts as if R's initial value came from 2h plus this many samples. With more, a
// poor initial value lasts longer; with fewer, the first error replaces it.
constexpr double kPriorSamples = 3;

// Errors are judged against this many times the misfit, where that exceeds R. More lets small
// outliers in, and less leaves hard regions unlearned.
constexpr double kMisfitFactor = 3;

// Each output's noise is tempered apart. That would turn a full Ω away from the error that it is
// meant to absorb, and let an outlier in two outputs through.
FilterSettings with_diagonal_noise(FilterSettings settings) {
  settings.diagonal_noise = uses_rule("each output is weighed apart");
  return settings;
}

}  // namespace

TunedFilter::TunedFilter(const Network& network, const FilterSettings& settings,
                         const Tuning& tuning, std::vector<double> weights,
                         std::vector<double> prior)
    : filter_(network, with_diagonal_noise(settings), std::move(weights), prior),
      tuning_(tuning),
      prior_(std::move(prior)),
      noise_(network.outputs()),
      process_noise_(prior_.size()),
      spread_(network.outputs()),
      nominal_(spread_) {}

const double* TunedFilter::look(const double* x) {
  const double* prediction = filter_.look(x);
  const Innovation& sample = filter_.sample();
  for (Index i = 0; i < sample.k; ++i) spread_[i] = sample.spread[i * sample.k + i];
  return prediction;
}

void TunedFilter::learn(const double* y, double excitation, double weight) {
  for (std::size_t i = 0; i < noise_.size(); ++i) {
    const double misfit = uses_rule("misfit is not an outlier") ? noise_[i].misfit : 0;
    nominal_[i] = std::max({noise_[i].variance, kMisfitFactor * misfit, noise_[i].tolerance});
  }
  if (!filter_.weigh(y, nominal_.data())) return;
  Innovation& sample = filter_.sample();
  for (Index i = 0; i < sample.k; ++i) sample.noise[i * sample.k + i] = temper(i) / weight;
  filter_.learn();
  diffuse(excitation);
}

// Learns the noise of one observed output, and returns the variance that its gain should use.
double TunedFilter::temper(Index row) {
  const Innovation& sample = filter_.sample();
  Noise& noise = noise_[sample.observed[row]];
  const double squared = sample.error[row] * sample.error[row];
  const double spread = sample.spread[row * sample.k + row], nominal = noise.variance;
  const double weight = sample.nominal[row] / sample.noise[row * sample.k + row];
  const double omega = nominal / weight;

  const double trust =
      uses_rule("large errors count where the model is unsure") ? tuning_.trust : 0;
  const bool gated = squared > kGate * (spread + sample.nominal[row]);
  noise.count += 1;
  const double early_rate =
      tuning_.early_gain / (noise.count + (2 * tuning_.early_gain + kPriorSamples));
  const double rate = std::max(tuning_.noise_rate,
                               uses_rule("faster noise learning at the start") ? early_rate : 0);
  if (squared < tuning_.misfit_bound) noise.misfit += rate * (squared - noise.misfit);
  if (!(gated && uses_rule("outliers do not update the noise")) && tuning_.noise_rate > 0) {
    const double left = omega / (spread + omega);
    noise.variance += rate * (weight * left * (left * squared + spread) - nominal);
    if (uses_rule("floor on the noise"))
      noise.variance = std::max(noise.variance, tuning_.least_noise);
  }
  return omega > nominal ? nominal + (omega - nominal) * nominal / (nominal + trust * spread)
                         : omega;
}

void TunedFilter::diffuse(double excitation) {
  if (excitation != excitation_) {
    excitation_ = excitation;
    const double rate = tuning_.process_noise * excitation;
    for (std::size_t i = 0; i < prior_.size(); ++i) process_noise_[i] = rate * prior_[i];
  }
  filter_.belief().covariance->diffuse(process_noise_.data());
}

void TunedFilter::take_over(const TunedFilter& narrower, Index first) {
  const Network& network = filter_.network();
  std::vector<Index> places(network.n_weights());
  std::iota(places.begin(), places.end(), 0);
  for (Index i = 0; i < network.inputs() - narrower.filter_.network().inputs(); ++i)
    network.for_weights_of(first + i, [&](Index at) { places[at] = -1; });
  places.erase(std::remove(places.begin(), places.end(), -1), places.end());
  filter_.belief().embed(narrower.filter_.belief(), places);
  noise_ = narrower.noise_;
}

void TunedFilter::serialize(Archive& archive) {
  filter_.serialize(archive);
  archive.list("noise", static_cast<Index>(noise_.size()), [&](Index output) {
    Noise& noise = noise_[output];
    archive.field("variance", noise.variance);
    archive.field("count", noise.count);
    archive.field("misfit", noise.misfit);
    archive.field("tolerance", noise.tolerance);
  });
}

}  // namespace surefoot::detail

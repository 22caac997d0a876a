// One model under the self-tuning filter: a network with a skip path, or a linear model.
#pragma once

#include <cstdint>
#include <vector>

#include "robust/tuned_filter.hpp"

namespace surefoot::detail {

struct ExpertOptions {
  // Prior variances. The direct weights, one per input, are those of the linear part.
  std::vector<double> direct;
  double bias = 0;
  double drift = 0;  // Process noise per step, as a share of the prior.
  double dof = 0;

  std::vector<Index> hidden_sizes = {};
  double hidden = 0;
  std::uint64_t seed = 0;
};

class Expert {
 public:
  explicit Expert(const ExpertOptions& options);

  const Network& network() const { return filter_.filter().network(); }
  const std::vector<double>& weights() const { return filter_.filter().belief().mean; }

  // `drift` multiplies the process noise.
  void learn(const double* inputs, double target, double drift = 1);

  // For errors whose size has changed faster than the filter could learn it.
  void set_noise(double deviation);

  void serialize(Archive& archive) { filter_.serialize(archive); }

 private:
  TunedFilter filter_;
};

}  // namespace surefoot::detail

// EKF-OR that learns its own nominal noise, for inputs and targets of about unit size.
//
// Per output, R ← (1 − a) R + a S R/Ω at the rate a = max(noise_rate, 1/(t + 5)): the EM step of
// Student's t, taken online. Samples with e² > 12 (C + R) leave R alone.
#pragma once

#include <vector>

#include "filter/filter.hpp"

namespace surefoot::detail {

struct Tuning {
  // Per step, as a share of each weight's prior variance. More follows drift sooner, and less
  // remembers longer.
  double process_noise = 1e-6;

  // The least rate at which R is learned. More follows the noise sooner, less gives a steadier R,
  // and 0 keeps R fixed.
  double noise_rate = 0.005;

  // R's floor. Below it, exact data would make any later error an outlier.
  double least_noise = 1e-6;

  // h in the early rate h/(t + 2h + 3). At 1, R is a plain mean; above, it forgets the first
  // errors.
  double early_gain = 1;

  // κ. Where Ω > R the gain uses R + (Ω − R) R/(R + κ C): a large error is believed where the model
  // is unsure, so that misfit is not taken for outliers.
  double trust = 0;

  // Squared errors below this bound, small beside the target's spread, may be misfit. Errors are
  // judged against three times their mean square where it exceeds R, which follows only the bulk of
  // the errors. Otherwise the hard regions of a smooth function are left behind as outliers.
  double misfit_bound = 0;
};

class TunedFilter {
 public:
  // What is learned about one output's noise.
  struct Noise {
    double variance = 1;   // R
    double count = 0;      // t
    double misfit = 0;     // The mean of the squared errors below the misfit bound.
    double tolerance = 0;  // A floor for the variance that errors are judged against.
  };

  //   weights, prior: (n_weights), the initial mean and variances
  TunedFilter(const Network& network, const FilterSettings& settings, const Tuning& tuning,
              std::vector<double> weights, std::vector<double> prior);

  // Predicts every output, and sets `variance`, C + R. Valid until the next `look`.
  const double* look(const double* x);
  double variance(Index output = 0) const { return spread_[output] + noise_[output].variance; }

  // Learns the target (outputs) of the last `look`, at most once; it need not be called at all.
  // NaN skips an output. `excitation` scales the process noise that follows.
  // `weight` divides the noise in the gain, once the sample has been judged.
  void learn(const double* y, double excitation = 1, double weight = 1);

  // For a new filter. It takes all that one with fewer inputs has learned. Its further inputs,
  // from `first` on, get weights of 0.
  void take_over(const TunedFilter& narrower, Index first);

  Noise& noise(Index output = 0) { return noise_[output]; }
  const Noise& noise(Index output = 0) const { return noise_[output]; }
  const std::vector<double>& prior() const { return prior_; }
  Filter& filter() { return filter_; }
  const Filter& filter() const { return filter_; }

  // Saves or loads the learned state. What the constructor was given is the owner's to save.
  void serialize(Archive& archive);

 private:
  double temper(Index row);
  void diffuse(double excitation);

  Filter filter_;
  Tuning tuning_;
  std::vector<double> prior_;
  std::vector<Noise> noise_;

  double excitation_ = -1;  // What `process_noise_` was computed for.
  std::vector<double> process_noise_, spread_, nominal_;
};

}  // namespace surefoot::detail

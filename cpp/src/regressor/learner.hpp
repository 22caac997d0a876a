// A tuned filter behind its scalers: it takes and gives numbers in the user's units.
#pragma once

#include <functional>
#include <vector>

#include "regressor/config.hpp"
#include "regressor/drift_detector.hpp"
#include "robust/scaler.hpp"

namespace surefoot::detail {

struct Scalers {
  std::vector<Scaler> inputs, targets;
};

// They change nothing if the config says not to standardise.
//   column: gives the values of an input, or after those of a target
Scalers estimate_scalers(const RegressorConfig& config,
                         const std::function<std::vector<double>(Index)>& column);

// Inputs beyond a fence are clipped to it, and an absent input, NaN, is filled in. What was cut
// off, and the effect that an absent input would have, add to the predictive variance. The row is
// learned with that much less weight.
class Learner {
 public:
  // Starts from the config's random weights, or from `weights` if there are any.
  Learner(const RegressorConfig& config, Scalers scalers, std::vector<double> weights = {});

  // The same learner for a config with further inputs, which have had the values `earlier`.
  Learner widened(const RegressorConfig& config, VectorView earlier) const;

  // In their order of time, an absent input repeats its last value and rows can show drift.
  // Shuffled, it is the column's centre.
  enum class Order { kShuffled, kInTime };

  // Sets `prediction` and `scale` for x (inputs).
  void look(const double* x, Order order = Order::kInTime);
  double prediction(Index output) const { return prediction_[output]; }
  double scale(Index output) const { return scale_[output]; }  // √(C + R)

  // About the x of the last `look`: its standardised values, and whether all lay inside the fences.
  const std::vector<double>& z() const { return z_; }
  bool is_inside() const { return excess_ == 0; }

  // Whether that row, with this target (outputs), would teach next to nothing.
  bool refuses(const double* y) const;

  // Learns the target of the last `look`. NaN skips an output.
  void learn(const double* y, double weight = 1);

  // Moves the settled fences out, where the x of the last `look` lay inside them but near.
  void widen_fences(const double* x);

  // Each follows a change of a column's scale. An input's weights get their prior variance again.
  void doubt_weights_of(Index input);
  void set_noise_bounds(Index output);

  // While it is not robust, it takes no error for an outlier.
  void set_robust(bool robust);

  // z (inputs) ← x, scaled and clipped, with 0 for NaN. Returns the sum of the squares cut off.
  double standardize(const double* x, double* z) const;

  // Without hidden layers: a row for each output, of the slopes and then the intercept.
  Matrix coefficients() const;

  // Allocates, and changes nothing.   x: (rows, inputs); mean, scale (or null): (rows, outputs)
  void predict(MatrixView x, double* mean, double* scale, Ticker& ticker) const;

  Scalers& scalers() { return scalers_; }
  const Scalers& scalers() const { return scalers_; }
  const std::vector<double>& weights() const { return filter_.filter().belief().mean; }

  void serialize(Archive& archive);

 private:
  void add_absence_variance(const double* x, double* z, double* variance) const;
  double excitation();

  Scalers scalers_;
  std::optional<double> fixed_noise_;
  TunedFilter filter_;
  std::optional<DriftDetector> drift_;  // None if the process noise was given.
  std::vector<double> mean_input_;      // A running mean of z.

  Order order_ = Order::kInTime;
  double largest_z_ = 0;
  double excess_ = 0;
  std::vector<double> z_, last_z_, target_, prediction_, scale_, errors_, doubt_;
};

}  // namespace surefoot::detail

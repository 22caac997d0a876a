// Turns a model's own predictive variance into deviations and intervals that hold.
//
// A filter's C + R covers only 65 to 80% at a nominal 90%. So this class watches *scaled errors*,
// |error| / √(C + R), each made before its sample was learned, and gives factors for √(C + R).
// Quantiles are tracked by ln q += rate (miss − (1 − level)), which holds the long-run coverage
// whatever the errors do.
//
// Errors beyond 6 deviations are outliers. Up to 2% of all errors may be such and still count, as
// the tail of the noise. Any more are contamination, and do not widen the intervals.
#pragma once

#include <vector>

#include <surefoot/trace.hpp>

#include "io/archive.hpp"
#include "support/checks.hpp"
#include "support/ring.hpp"

namespace surefoot::detail {

class Calibration {
 public:
  static constexpr double kLargestScore = 1e12;

  // `level` is that of `half_width()`. Other levels use the last `window` errors.
  // A higher `rate` follows a change of noise sooner, and a lower one gives steadier intervals.
  // A model whose own scale is robust gives `gross`: a scaled error beyond it is an outlier
  // whatever the deviation, so that heavy contamination cannot first inflate it and then pass.
  explicit Calibration(double level, Index window = 2000, double rate = 0.03,
                       double gross = kInfinity);

  void add(double scaled_error);

  // Goes on at another level, from the errors in the window.
  void set_level(double level);

  // Starts again from errors that are alike in kind, such as those of held-out rows.
  void restart(std::vector<double> scaled_errors);

  // Whether there are enough errors to bound the level.
  bool is_ready() const { return errors_.count() >= min_count_; }

  // The factor that gives a standard deviation: that of a normal with the same 90% interval.
  double deviation() const { return deviation_; }

  // The factor that gives half an interval's width; infinite while there are too few errors.
  double half_width() const;
  double half_width(double level) const;  // Allocates.

  // The same, but with too few errors it is near that of a normal distribution.
  double tracked_half_width() const { return width_ * deviation_; }

  // The Step of an observation, which may be NaN. It does not `add` the error.
  //   scale: √(C + R), in the units of the prediction
  Step judge(double prediction, double scale, double observation, double outlier_threshold) const;

  void serialize(Archive& archive);

 private:
  double level_;
  double rate_;
  double gross_;
  double normal_width_;  // Half the interval of a standard normal.
  Index min_count_;      // The fewest errors that can bound the level.

  double deviation_ = 1;
  double width_;  // In deviations, as are the errors.
  double outlier_rate_ = 0;
  double recent_outlier_rate_ = 0;
  Ring<float> errors_;
};

}  // namespace surefoot::detail

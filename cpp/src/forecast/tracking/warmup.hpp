// The start of a stream, until it has moved enough to show its scale. It predicts the last value.
#pragma once

#include <vector>

#include "forecast/tracking/history.hpp"
#include "forecast/tracking/scales.hpp"

namespace surefoot::detail {

class Warmup {
 public:
  struct Summary {
    std::vector<double> values;  // The last steps, with gaps and outliers filled.
    double centre;
    double spread;
  };

  explicit Warmup(double outlier_threshold) : threshold_(outlier_threshold) {}

  const RawChanges& raw() const { return raw_; }
  bool is_done() const;

  // Whether the prediction is the last observation.
  bool follows() const { return unseen_ == 0; }

  // Whether a deviation rests on enough values to call anything an outlier.
  bool can_judge() const;

  // The mean is NaN before the first value. The deviation is 0 until the series has moved.
  Expectation expect() const;

  // NaN is a missing value.
  void observe(double value);

  Summary summarise() const;

  void serialize(Archive& archive);

 private:
  double threshold_;
  RawChanges raw_;
  std::vector<double> values_;  // What was predicted after each of the last steps.
  Index unseen_ = 0;
};

}  // namespace surefoot::detail

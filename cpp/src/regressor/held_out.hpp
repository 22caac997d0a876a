// The rows of a fold that a learner does not see, and its errors on them.
#pragma once

#include <optional>
#include <vector>

#include "regressor/specialist.hpp"
#include "regressor/table.hpp"

namespace surefoot::detail {

using Errors = std::vector<std::vector<double>>;  // A list for each output.

// In the target's deviations. It keeps squares finite, and a sum from swallowing ordinary errors.
inline constexpr double kMaxTargetZ = 1e6;

// Of absolute errors, in the target's deviations.
struct ErrorSummary {
  double median = 0;
  double mean = 0;
  double mean_square = 0;
  double capped_mean = 0;  // Each outlier adds a constant to it.
};

// It judges the targets that are present, in rows inside the learner's fences.
class HeldOut {
 public:
  //   targets: (outputs), the scalers whose deviations are the errors' units
  HeldOut(Matrix x, Matrix y, const Learner& learner, const std::vector<Scaler>& targets);

  ErrorSummary score(const Learner& learner, const std::optional<Specialist>& specialist,
                     Ticker& ticker);

  // Those of the last `score`, over √(C + R).
  Errors scaled_errors() const;

 private:
  double error(Index cell, double unit) const;

  Matrix x_, y_, mean_, scale_;
  const std::vector<Scaler>& targets_;
  Rows cells_;  // Positions in y.
};

}  // namespace surefoot::detail

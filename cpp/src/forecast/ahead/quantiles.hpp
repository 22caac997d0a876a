// A distribution as its quantiles at a few levels, the knots. Between and beyond them a quantile is
// linear in the logit of its level, which makes the tails exponential.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

inline constexpr Index kKnots = 11;
inline constexpr Index kMedianKnot = kKnots / 2;
inline constexpr Index kLowerKnot = 2, kUpperKnot = 8;  // Of the 90% interval.
inline constexpr double kKnotLevels[kKnots] = {0.001, 0.01, 0.05, 0.1,  0.25, 0.5,
                                               0.75,  0.9,  0.95, 0.99, 0.999};

using Knots = std::array<double, kKnots>;

// A level, as a place among the knots.
class QuantileLevel {
 public:
  // The level lies strictly between 0 and 1.
  explicit QuantileLevel(double level) {
    while (below_ + 2 < kKnots && kKnotLevels[below_ + 1] <= level) ++below_;
    const auto logit = [](double p) { return std::log(p / (1 - p)); };
    const double start = logit(kKnotLevels[below_]);
    share_ = (logit(level) - start) / (logit(kKnotLevels[below_ + 1]) - start);
  }

  double of(const Knots& knots) const {
    const double value = knots[below_] + share_ * (knots[below_ + 1] - knots[below_]);
    return share_ > 1 ? value : std::min(value, knots[below_ + 1]);  // Rounding must not cross.
  }

 private:
  Index below_ = 0;
  double share_;
};

}  // namespace surefoot::detail

// How far predictions may go, in the user's units.
//
// They stop at an end of the target's range where rows pile up, as at a count's 0. Elsewhere they
// pass it by at most half of the range. Both limits give way for inputs outside their own range.
#pragma once

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

class TargetLimits {
 public:
  TargetLimits() = default;  // none
  explicit TargetLimits(const Matrix& y);

  // Widens the range by these rows.
  void admit(MatrixView y);

  // Whether any of the values (rows, outputs) lies outside the range.
  bool are_passed(const Matrix& values) const;

  // remoteness: see InputScaler
  double at_piles(double value, Index output, double remoteness) const;
  double of_mean(double value, Index output, double remoteness) const;

  void serialize(Archive& archive, Index outputs);

 private:
  // An end is a limit for rows that are less remote than its `hold`.
  enum Fact : Index { kLeast, kMost, kLeastHold, kMostHold, kFacts };

  Matrix facts_;  // (outputs, kFacts)
};

}  // namespace surefoot::detail::elm

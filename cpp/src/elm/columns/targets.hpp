// From y to the network's targets, and back.
//
// Regression targets are shifted and scaled. A class becomes +1 on its own output and −1 on the
// others; two classes share one output.
//
// A target that is skewed and not negative may be learned as its square root, under which prices
// and counts are more nearly additive. Squaring gives back quantiles. The mean is f² plus the
// root's variance, which for counts and claims is about linear in f. So it is a curve c + b f + a
// f².
#pragma once

#include <surefoot/elm_options.hpp>

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

class TargetCoder {
 public:
  TargetCoder() = default;
  TargetCoder(const Matrix& y, const ElmOptions& options, bool may_take_roots);

  Index columns() const { return classes_ ? 1 : outputs(); }
  Index outputs() const { return length(scale_); }
  bool takes_roots() const { return !rooted_.empty(); }
  Matrix encode(MatrixView y) const;

  // Of a quantile, of a prediction, and of a deviation about a prediction.
  double decode(double value, Index output) const;
  Matrix decode(Matrix values) const;
  double decode_mean(double prediction, Index output) const;
  double decode_deviation(double deviation, double prediction, Index output) const;

  // Sets what the roots' decoding needs, from rows and their held-out predictions.
  void match_means(const Matrix& y, const Matrix& held_out, const Vector& importance);

  void serialize(Archive& archive, const ElmOptions& options);

 private:
  bool is_rooted(Index output) const;
  double transformed(double y, Index output) const;

  Index classes_ = 0;
  Vector centre_, scale_;
  Indices rooted_;                                 // outputs, ascending
  Vector mean_factor_, mean_slope_, mean_offset_;  // (outputs) a, b and c
  Vector floor_;  // (outputs) 0 for a root, unless negative targets have come since
};

}  // namespace surefoot::detail::elm

// What is known of one category column: its levels of kLeastLevelRows rows or more, and the mean
// target of each.
//
// A training row must not meet its own target in that mean. So rows fall into kFolds folds, and
// learn from the means of the other folds. New rows get the means of all.
#pragma once

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

// With more, the mean of the other folds gives a row's own target away to leave-one-out.
inline constexpr Index kFolds = 3;
inline constexpr Index kNewRow = kFolds;  // the fold of a row that is not learned from

// A row's fold, from its key (see Rows).
Index fold_of(double key);

// A missing cell is a level like any other.
double level_of(double cell);

// The levels that at least `least` cells have, the commonest first.
Vector common_levels(Vector cells, Index least);

class Levels {
 public:
  Levels() = default;
  // targets: (rows, outputs), of which there may be none
  Levels(const Vector& cells, const Matrix& targets, const Vector& weights, const Vector& keys);

  Index outputs() const { return means_.cols() / (kFolds + 1); }
  bool has(double cell) const;

  // Less the mean of all rows, and shrunk towards it. So it is 0 for an unknown level.
  double mean(double cell, Index output, Index fold) const;

  // The differences between the folds' means would give single targets away.
  void forget_folds();

  void serialize(Archive& archive);

 private:
  Index place(double cell) const;
  void join_folds(Index level);

  Vector levels_;  // ascending
  Matrix means_;   // (levels, outputs · (kFolds + 1))
};

}  // namespace surefoot::detail::elm

// Tells wild targets from a long tail, by the errors of a fit.
//
// A suspect's error stands apart from the tail of the others by a gap. Errors are taken between
// square roots where targets are not negative. Of the suspects on one side, these are wild:
//
//   codes     −999, 99999 and the like
//   slips     rows that powers of ten bring back to errors as small as the usual ones
//   strays    a few rows that lie over twice as far out as every other target
//
// A power law has gaps too. So a stray must also lie beyond the end of a Pareto tail through the
// targets, and so must a slip where the noise is so large that any target would come back.
// The rest are a group with a spread of its own, such as bulk orders, and stay. Where most targets
// are one value, such as a claim of 0, the others are judged among themselves.
#pragma once

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

// y and `predicted` are (rows, outputs), in the user's units.
class WildJudge {
 public:
  WildJudge() = default;  // suspects nothing
  WildJudge(const Matrix& y, const Matrix& predicted);

  Indices suspects(MatrixView y, const Matrix& predicted) const;

  // The places of the wild rows, ascending. They are among these, of `total` rows in all. It
  // remembers the suspects that stay. Where suspects `are_common`, only codes are wild.
  Indices judge(MatrixView y, const Matrix& predicted, Index total, bool are_common = false);

  void serialize(Archive& archive, Index outputs);

 private:
  // Of one output, on the scale of its errors.
  struct Tail {
    double is_rooted = 0;
    double pile = 0, has_pile = 0;  // the target that most rows have
    double shift = 0, deviation = 0, bar = 0;
    double centre = 0, reach = 0;  // of the targets that stay
    double middle = 0, end = 0;    // the median target, and how far from it a Pareto tail ends
    double least = 0, most = 0;    // of all targets
    double kept_below = 0, kept_above = 0;  // suspects that have stayed

    void fit(const Vector& y, const Vector& predicted);
    double scaled(double y) const;
    double error(double y, double predicted) const;
    bool suspects(double y, double predicted) const;
    double least_square(double y, double predicted) const;
    void judge_side(Indices rows, const Vector& y, const Vector& predicted, Index few,
                    bool are_common, double& kept, Indices& wild);
  };

  std::vector<Tail> tails_;
};

}  // namespace surefoot::detail::elm

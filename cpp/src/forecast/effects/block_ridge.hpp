// A ridge regression in which each block of columns has a prior variance of its own, found by
// MacKay's update as in the ELM's table layer:
//
//   variance ← Σ β² / Σ γ,   γ = 1 − posterior variance / prior variance
//
// A block must explain more than chance would to keep its variance, so an idle one vanishes. Within
// a large block the prior is Student's t: one date may matter where the others do not.
#pragma once

#include <vector>

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

inline constexpr double kEffectsDof = 6;  // Of the Student's t that rows and coefficients follow.

struct RidgeProblem {
  const Matrix& gram;  // Its lower triangle. The columns come first, and then targets.
  Index target;
  const std::vector<Index>& blocks;  // Of each column.
  double rows;
  double overlap;        // How many rows count as one.
  double most_variance;  // Of any coefficient.
};

struct BlockRidge {
  // Fits, from the variances and factors that it has. Further blocks and columns start afresh.
  void fit(const RidgeProblem& problem);

  std::vector<double> variances;  // (blocks)
  double noise = 0;               // Its variance; 0 before the first fit.
  double spent = 0;               // Degrees of freedom.

  // The columns that have not vanished, and for each of them:
  std::vector<Index> live;
  std::vector<double> coefficients;
  std::vector<double> factors;  // On its block's variance.
  Matrix root;                  // Upper triangular. Times its transpose it is their covariance.
};

}  // namespace surefoot::detail

// The distribution of the running total of a forecast's steps.
//
// Bounds do not add up, and neither do variances: a level that is too low is so at every step. So
// paths are drawn through a Gaussian copula, in which each step has a correlation with the total
// before it. The draws are a lattice, sorted again at each step (array-RQMC), and need no seed.
#pragma once

#include <surefoot/forecaster.hpp>

namespace surefoot::detail {

// Levels that lie close enough together to draw paths from.
const std::vector<double>& total_levels();

// `steps` has its quantiles at `levels`, which rise, and the result has its own at `wanted`.
SUREFOOT_EXPORT Distribution running_total(const Distribution& steps,
                                           const std::vector<double>& levels,
                                           std::vector<double> wanted, double confidence);

}  // namespace surefoot::detail

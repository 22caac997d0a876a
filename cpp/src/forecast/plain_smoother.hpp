// A fixed seasonal profile and an exponentially smoothed level. It forecasts nothing for users, but
// its errors from every past origin are cheap, and much like the network's.
#pragma once

#include <array>

#include "forecast/ahead/rows.hpp"

namespace surefoot::detail {

class PlainSmoother {
 public:
  // `cycle` is the profile's length.   values, weights: (rows)
  PlainSmoother(const Row& values, const Row& weights, Index season, Index cycle);

  // So many steps ahead, with the level that does best there; 0 if the rows are too few.
  double mean_error(Index lead) const;

  // For each step ahead, the correlation of its error with the sum of the errors before it.
  std::vector<double> persistence(Index steps) const;

 private:
  static constexpr Index kLevels = 4;

  Row adjusted_, weights_;           // The last rows, without the profile.
  std::array<Row, kLevels> levels_;  // From the last value to nearly the mean of all.
};

}  // namespace surefoot::detail

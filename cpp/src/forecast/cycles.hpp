#pragma once

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

// The steps in the short and the long cycle, such as a day and a week; both 0 without a season.
struct Cycles {
  Index period = 0;
  Index long_period = 0;

  bool operator==(const Cycles& other) const {
    return period == other.period && long_period == other.long_period;
  }
};

// A season alone implies a long cycle of this many, as a day implies a week.
inline constexpr Index kImpliedCycles = 7;

}  // namespace surefoot::detail

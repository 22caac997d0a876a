// What one pass over rows finds. It adds up over parts of a table.
#pragma once

#include "elm/columns/level_effects.hpp"
#include "elm/sums.hpp"

namespace surefoot::detail::elm {

struct Pass {
  Sums sums;
  Indices wild;          // the numbers of the rows that it has left out
  LevelEffects effects;  // on the residuals of the rows outside the sample

  void add(const Pass& other) {
    sums.add(other.sums);
    wild.insert(wild.end(), other.wild.begin(), other.wild.end());
    effects.add(other.effects);
  }
};

}  // namespace surefoot::detail::elm

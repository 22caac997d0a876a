// Nine ways to take the season out of a context. The network decides which to believe.
//
//   0       none
//   1 to 4  the short cycle: added, quick and slow to change; multiplied, quick and slow
//   5 to 8  the same for `Context::cycle`, with longer memories
//
// A profile is an exponentially weighted mean of the detrended values at each phase. A row is
// adjusted by the profile of the other cycles alone, so a view that overfits looks no smoother.
#pragma once

#include <array>

#include "forecast/ahead/context.hpp"

namespace surefoot::detail {

inline constexpr Index kViews = 9;

struct View {
  Row adjusted;  // (rows)
  Row profile;   // (period) by phase
  bool multiplies = false;

  // At `step`, from 0 for the next, the view expects level + effect(step, level − zero).
  float effect(Index step, float height) const {
    return profile[step % length(profile)] * (multiplies ? height : 1);
  }
};

class Views {
 public:
  void read(const Context& context);

  const View& operator[](Index view) const { return views_[view]; }

  // The mean distance of the detrended values from their median, by phase of the short cycle and
  // of `Context::cycle`.
  const Row& short_spread() const { return spreads_[0]; }
  const Row& long_spread() const { return spreads_[1]; }

 private:
  struct Memory {
    float decay;  // Per cycle.
    float clip;   // The furthest that a value counts from its phase's median, in spreads.
  };

  void detrend(const Context& context, Index period, bool multiplies);
  void fit(const Context& context, Memory memory, View& view);

  std::array<View, kViews> views_;
  std::array<Row, 2> spreads_;

  Row trend_, detrended_, clipped_, sums_, totals_, later_sums_, later_totals_;
  PhaseMedians medians_;
};

}  // namespace surefoot::detail

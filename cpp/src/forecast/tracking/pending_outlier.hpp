// One surprise, from the point that opens it to the point that explains it.
#pragma once

#include <array>

#include "forecast/tracking/lag_state.hpp"
#include "forecast/tracking/outlier_type_prior.hpp"

namespace surefoot::detail {

struct PendingOutlier {
  // The history as it would be after a shift and after a shock. After a spike it is the trusted
  // one.
  LagState shifted;
  LagState shocked;
  Looks looks{};
  Odds odds{};
  bool is_habit = false;
  double jump = 0;     // The first point's error.
  Index length = 0;    // Points held so far.
  Index patience = 1;  // The most points that it may hold.

  explicit PendingOutlier(Index lags) : shifted(lags), shocked(lags) {}

  // The cause that predictions go by until the verdict.
  Cause lead() const;

  // The odds once the next point is in.
  //   errors: that point against each cause's prediction
  //   ordinary, held: deviations of an ordinary error, and of one after the points held
  Odds weigh(const std::array<double, kCauses>& errors, double ordinary, double held) const;

  void serialize(Archive& archive);
};

Cause likeliest(const Odds& odds);

}  // namespace surefoot::detail

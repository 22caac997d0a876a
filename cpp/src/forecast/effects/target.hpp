// The series as the regression reads it: in units of its deviation, and perhaps as a logarithm.
#pragma once

#include <optional>
#include <vector>

#include "forecast/ahead/rows.hpp"

namespace surefoot::detail {

struct TargetScale {
  std::optional<double> shift;  // Of ln(value + shift); none for the value itself.
  double unit;
  Row values;    // (past)
  double range;  // Of those.
};

struct EffectsTarget {
  // NaN is a row that is not to be fitted.
  explicit EffectsTarget(std::vector<double> given);

  std::vector<double> values;  // With the mean in the gaps.
  Row seen;                    // 1 or 0
  double count = 0, mean = 0;
  bool has_rare_sales = false;  // It keeps to 0 and above, and often is 0.
  // The values themselves, and their logarithm if they keep to 0 and above. There is none if the
  // values are too few or all equal.
  std::vector<TargetScale> scales;
};

}  // namespace surefoot::detail

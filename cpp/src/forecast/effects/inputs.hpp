// An exogenous column or the holidays, read for the regression: its blanks, its levels, its scale,
// and the values at which the series is closed.
#pragma once

#include <vector>

#include "forecast/effects/features.hpp"
#include "forecast/effects/timeline.hpp"

namespace surefoot::detail {

struct EffectInput {
  Index part;
  // (rows + margin) 0 at the median or the commonest level, and about 1 at an unusual value. It is
  // empty if the input has never changed.
  Row line;
  bool is_flag = false;     // It has had two values, or is a category.
  std::vector<Row> levels;  // A flag for each of the unusual levels, if there are several.
  // If blanks may mean "none": where there is a value, and the value with 0 for a blank.
  std::vector<Row> without_blanks;
  std::vector<bool> is_closed;  // (rows) It has a value that always meant 0.
  std::vector<bool> is_unseen;  // (rows) It has a level that the past has not had.
};

std::vector<EffectInput> read_inputs(const Timeline& timeline, const RowMeaning& meaning);

}  // namespace surefoot::detail

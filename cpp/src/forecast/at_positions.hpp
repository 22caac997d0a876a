// Forecasts of chosen steps, as a calendar with opening hours or a later start asks for them.
#pragma once

#include <surefoot/forecaster.hpp>

namespace surefoot::detail {

// A row for each position. They may come twice, and one that has passed counts as the next. The
// horizon counts all steps, so it may end before the positions do. A copy of the model is then
// carried on through the gap, as it is through any gap before the first.
//   positions: (rows);  exog: (rows, columns)
SUREFOOT_EXPORT Distribution forecast_at(const Forecaster& model, const Index* positions,
                                         MatrixView exog, VectorView levels);

}  // namespace surefoot::detail

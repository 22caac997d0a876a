// Picks the inputs of a wide table that tell most of the targets, each on its own.
#pragma once

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

// The places of the best `most` inputs, ascending. An input's score is how far the F statistic of
// the targets, over bins between its quantiles, exceeds chance.
Indices screen_inputs(const Matrix& inputs, const Matrix& targets, const Vector& weights,
                      Index most, Executor& executor);

}  // namespace surefoot::detail::elm

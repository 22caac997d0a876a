// The inputs' columns: each one's line, hinges, leads and lags, and products with the phase.
#pragma once

#include "forecast/effects/inputs.hpp"

namespace surefoot::detail {

// How far each row's phase lies above the same time of the week's quietest day, and within a day
// above the mean. A flag times such a shape lets a holiday turn a working day into a Sunday.
//   profile, shares: (cycle) the mean of the series at each phase, and the share of its rows seen
std::vector<Row> season_shapes(const Row& profile, const Row& shares, const Timeline& timeline);

void add_input_features(FeatureTable& table, const std::vector<EffectInput>& inputs,
                        const Timeline& timeline, const std::vector<Row>& shapes);

}  // namespace surefoot::detail

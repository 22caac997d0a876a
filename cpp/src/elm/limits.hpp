// Sizes that docs/tables.md and docs/scaling.md promise.
#pragma once

#include <surefoot/matrix.hpp>

namespace surefoot::detail::elm {

inline constexpr Index kMaxNeurons = 8192;            // HᵀH then takes 512 MB.
inline constexpr Index kMaxWeights = Index{1} << 26;  // in one layer, or in one ensemble
inline constexpr Index kMaxOutputs = 1000;            // or classes
inline constexpr Index kMaxMembers = 1000;
inline constexpr Index kMaxJobs = 1024;
inline constexpr double kWeightRange = 1e20;  // The largest row weight is within this factor of 1.

inline constexpr Index kSampleRows = 20000;  // kept for the pilot, the ridge and the intervals
inline constexpr Index kFreezeRows = 10000;  // partial_fit draws its last layer at this many rows
inline constexpr Index kFewRows = 50;        // too few to learn a layer or a noise model from

// Rarer levels are pooled, since what is known of them would give single rows away.
inline constexpr Index kLeastLevelRows = 3;
inline constexpr Index kMaxLevels = Index{1} << 18;  // of one category, that have an effect

inline constexpr Index kMaxTableInputs = 300;     // A table with more columns is screened.
inline constexpr Index kMaxProbedColumns = 1000;  // With more, it costs too much to try each.

// Whether an end of a target's range with so many of the rows on it is a hard bound.
inline bool is_pile(Index ties, Index rows) { return ties >= 10 && ties >= rows / 50; }

}  // namespace surefoot::detail::elm

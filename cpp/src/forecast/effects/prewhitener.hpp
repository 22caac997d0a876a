// The one filter that target and features both pass through. It removes what the past alone can
// tell, so that the level neither absorbs an effect nor poses as one.
//
// With u a column less its weighted mean at each phase, the result is u − Σ aₖ gₖ. The guesses g
// are running means of u: of the last value, of a quick and a slow level, and of the same phase
// of the short and the long cycle, each less its own quick level. The weights a are fitted to the
// target by least squares.
#pragma once

#include <array>

#include "forecast/ahead/rows.hpp"
#include "forecast/effects/timeline.hpp"
#include "kernels/dense.hpp"

namespace surefoot::detail {

// Per step, of the last value, the quick level and the slow level. Their memory is in days.
std::array<float, 3> level_decays(Index season);

class Prewhitener {
 public:
  // Fits the weights a.   weights, target: (past); a gap has the weight 0
  Prewhitener(const Timeline& timeline, const Row& weights, const Row& target);

  // What the filter leaves of the target.
  const Row& target_errors() const { return target_errors_; }

  // How many rows tell as much as one independent row. Within a day the levels are read hours
  // before the row, so its error overlaps its neighbours'.
  double overlap() const;

  // The share of a lasting change that the levels take up.
  float level_share() const { return std::min(blend_[0] + blend_[1] + blend_[2], 1.0f); }

  // Each column has at least `past` rows.
  std::vector<Row> filter(const std::vector<const Row*>& columns) const;

  // The lower triangle of the filtered columns' weighted products.
  Matrix gram(const std::vector<const Row*>& columns) const;

  // The weighted mean at each phase.   (cycle)
  Row profile(const Row& column) const;

 private:
  using Blend = std::array<float, Prewhitening::kGuesses>;

  void run(const Row* const* columns, const Blend* blends, Index count, bool is_weighted,
           float* panel) const;
  std::vector<Row> filter(const std::vector<const Row*>& columns, const Blend* blends) const;

  Index rows_, season_, cycle_, lead_;
  std::array<float, 3> decays_;
  Row weights_, roots_;
  Row inverses_;        // (past, guesses) 1 over the weight behind each running mean
  Row phase_inverses_;  // (cycle)
  Blend blend_{};
  Row target_errors_;
};

}  // namespace surefoot::detail

// What a surprising point may be, and how such points have turned out in this series.
//
// The three causes are Tsay's additive outlier, level shift and innovational outlier.
#pragma once

#include <array>

#include "io/archive.hpp"
#include "support/ring.hpp"

namespace surefoot::detail {

enum Cause : std::size_t {
  kSpike,  // The reading is wrong, and the series goes on as predicted.
  kShift,  // The series goes on as predicted, but from the new level.
  kShock,  // The series really moved so, and its dynamics respond.
};
inline constexpr std::size_t kCauses = 3;

// A probability per cause.
using Odds = std::array<double, kCauses>;

// What a surprise looks like. Two that lie about 1 apart count as alike.
using Looks = std::array<double, 3>;

// score: the error in deviations.  jump, above_centre: the error and the point, in spreads.
Looks looks_of(double score, double jump, double above_centre);

// The last 128 surprises.
class OutlierTypePrior {
 public:
  struct Precedent {
    // The outcomes of like surprises, averaged with a weak prior: the larger, the likelier a spike.
    Odds odds;
    // Set when there were several like it, and most were real, or most were spikes.
    bool is_habit;
    bool is_known_fault;
  };
  Precedent consult(const Looks& looks) const;

  void add(const Looks& looks, const Odds& outcome);

  void serialize(Archive& archive);

 private:
  static constexpr Index kKept = 128;

  Ring<double> entries_{kKept, std::tuple_size_v<Looks> + kCauses};  // Looks, and then outcome.
};

}  // namespace surefoot::detail

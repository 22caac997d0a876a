#include "forecast/tracking/outlier_type_prior.hpp"

#include <algorithm>
#include <cmath>

#include "io/saved_ring.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr double kBandwidth = 0.7;    // Surprises that differ by a factor of 2 count as alike.
constexpr double kUnlike = 25;        // A squared distance beyond which the weight is negligible.
constexpr double kPriorWeight = 0.3;  // In surprises.
constexpr double kFamiliar = 3;       // This many like surprises make a precedent,
constexpr double kClearShare = 0.75;  // if this share of them turned out alike.

// The prior gives a spike even odds at this score, and never more than this chance. Of the rest, a
// shift gets the first share, plus the second times the chance of a spike.
constexpr double kEvenScore = 10;
constexpr double kMaxSpikeChance = 0.8;
constexpr double kShiftShare = 0.2;
constexpr double kShiftSlope = 0.6;

}  // namespace

Looks looks_of(double score, double jump, double above_centre) {
  return {std::log(score) / kBandwidth, std::log(std::abs(jump)) / kBandwidth,
          std::asinh(above_centre) / kBandwidth};
}

OutlierTypePrior::Precedent OutlierTypePrior::consult(const Looks& looks) const {
  const double calm = kEvenScore / std::exp(looks[0] * kBandwidth);
  const double spike = std::min(1 / (1 + calm * calm), kMaxSpikeChance);
  const double shift = kShiftShare + kShiftSlope * spike;
  Odds odds = {spike, shift * (1 - spike), (1 - shift) * (1 - spike)};
  double total = 1;
  for (Index age = 0; age < entries_.size() && uses_rule("like surprises set the odds"); ++age) {
    const double* const entry = entries_.row(age);
    double distance = 0;
    for (std::size_t i = 0; i < looks.size(); ++i)
      distance += (entry[i] - looks[i]) * (entry[i] - looks[i]);
    if (distance > kUnlike) continue;
    const double weight = std::exp(-distance / 2) / kPriorWeight;
    for (std::size_t i = 0; i < kCauses; ++i) odds[i] += weight * entry[looks.size() + i];
    total += weight;
  }
  for (double& probability : odds) probability /= total;
  const bool is_familiar = total * kPriorWeight > kFamiliar;
  return {odds, is_familiar && odds[kSpike] < 1 - kClearShare,
          is_familiar && odds[kSpike] > kClearShare};
}

void OutlierTypePrior::add(const Looks& looks, const Odds& outcome) {
  std::copy(outcome.begin(), outcome.end(), std::copy(looks.begin(), looks.end(), entries_.push()));
}

void OutlierTypePrior::serialize(Archive& archive) {
  serialize_ring(archive, entries_, "surprises", "record");
}

}  // namespace surefoot::detail

#include "forecast/combiner.hpp"

#include <cmath>

namespace surefoot::detail {
namespace {

constexpr double kPower = 6;
// The logarithm of the handicap is this over the root of the origins' count. With less, a short
// series gives the free run a share by chance, and its bounds hold too little.
constexpr double kHandicap = 0.8;
// An origin at which both models erred more than this many times their upper quartile counts no
// more than that. Otherwise one spell of faults would make them look alike.
constexpr double kSharedFailure = 4;
constexpr double kNeighbour = 0.5;  // The weight of the next rungs' errors in a rung's.
// The network's bounds go this share of the way, on a log scale, to those that would have held.
// More lifts the lowest coverages, and costs the interval score the noise of 32 origins.
constexpr double kTracking = 0.35;
constexpr double kLeastWidening = 0.9;
constexpr double kMostWidening = 2;
constexpr float kHeldShare = 0.9f;     // That the knots at 5% and 95% should hold.
constexpr double kLargestRatio = 1e6;  // Of two errors, which keeps their logarithms finite.
constexpr double kLeastShare = 1e-9;   // Of the network, so that nothing divides by 0.
// The record takes over the bounds by this power of how far the free run is past an equal share. A
// lower one loses the network's skew and its widths by the hour sooner.
constexpr double kTakeOverPower = 4;

// The quantiles of Student's t with 4 degrees of freedom, whose mean size is 1.
constexpr Knots kErrorShape = {-7.173, -3.747, -2.132, -1.533, -0.741, 0,
                               0.741,  1.533,  2.132,  3.747,  7.173};

// The scored origins of one rung, with their weights.
class ScoredOrigins {
 public:
  ScoredOrigins(const Record& record, Index rung, double gain) : gain_(gain) {
    std::array<double, Record::kOrigins> sizes;
    for (Index origin = 0; origin < Record::kOrigins; ++origin) {
      const Record::Errors& errors = record.errors(rung, origin);
      if (!std::isfinite(errors.network + errors.free_run)) continue;
      sizes[count_] = weights_[count_] =
          std::min(std::abs(errors.network), std::abs(errors.free_run));
      errors_[count_++] = &errors;
    }
    if (count_ == 0) return;
    const auto usual = sizes.begin() + 3 * count_ / 4;
    std::nth_element(sizes.begin(), usual, sizes.begin() + count_);
    const double limit = kSharedFailure * *usual;
    for (Index i = 0; i < count_; ++i)
      weights_[i] = weights_[i] > limit && limit > 0 ? limit / weights_[i] : 1;
  }

  Index count() const { return count_; }

  // Of the point in which the free run has this share.
  double mean_error(double share) const {
    double sum = 0;
    for (Index i = 0; i < count_; ++i)
      sum += weights_[i] *
             std::abs((1 - share) * gain_ * errors_[i]->network + share * errors_[i]->free_run);
    return sum / static_cast<double>(count_);
  }

 private:
  std::array<const Record::Errors*, Record::kOrigins> errors_;
  std::array<double, Record::kOrigins> weights_;
  double gain_;
  Index count_ = 0;
};

// a / b, where two exact models tie.
double ratio(double a, double b) {
  return a == b ? 1 : std::clamp(a / b, 1 / kLargestRatio, kLargestRatio);
}

double widening_of(const Record& record) {
  std::array<float, Record::kMaxRungs * Record::kOrigins> misses;
  Index count = 0;
  for (Index rung = 0; rung < length(record.ladder()); ++rung) {
    for (Index origin = 0; origin < Record::kOrigins; ++origin) {
      const Record::Errors& errors = record.errors(rung, origin);
      if (errors.bound > 0 && std::isfinite(errors.network))
        misses[count++] =
            static_cast<float>(std::min(std::abs(errors.network) / errors.bound, kLargestRatio));
    }
  }
  const double filled = static_cast<double>(count) / (length(record.ladder()) * Record::kOrigins);
  const double needed = rank_quantile(misses.data(), count, kHeldShare);
  return std::clamp(std::pow(needed, kTracking * filled), kLeastWidening, kMostWidening);
}

}  // namespace

Combiner::Combiner(const Record& record, const std::vector<double>& gains, double deviation)
    : ladder_(record.ladder()), widening_(widening_of(record)) {
  const Index rungs = length(ladder_);
  std::vector<ScoredOrigins> samples;
  std::vector<double> edges;  // ln(the network's mean error / the free run's)
  for (Index rung = 0; rung < rungs; ++rung) {
    const ScoredOrigins& sample = samples.emplace_back(record, rung, gains[rung]);
    edges.push_back(sample.count() ? std::log(ratio(sample.mean_error(0), sample.mean_error(1)))
                                   : 0);
  }
  for (Index rung = 0; rung < rungs; ++rung) {
    Verdict& verdict = verdicts_[rung];
    const ScoredOrigins& sample = samples[rung];
    if (sample.count() == 0) {
      verdict = rung > 0 ? further(verdicts_[rung - 1], ladder_[rung - 1], ladder_[rung])
                         : Verdict{record.head_start(), 1, deviation / kMeanToDeviation};
      continue;
    }
    const auto edge_at = [&](Index other) {
      return edges[0 <= other && other < rungs && samples[other].count() ? other : rung];
    };
    const double edge =
        (edges[rung] + kNeighbour * (edge_at(rung - 1) + edge_at(rung + 1))) / (1 + 2 * kNeighbour);
    verdict.share = 1 / (1 + std::exp(kPower * (kHandicap / std::sqrt(sample.count()) - edge)));
    verdict.share += record.head_start() * (1 - verdict.share);
    verdict.error = sample.mean_error(verdict.share);
    const double trust = static_cast<double>(sample.count()) / Record::kOrigins;
    verdict.narrowing = 1 + trust * (std::min(ratio(verdict.error, sample.mean_error(0)), 1.0) - 1);
  }
}

// Errors are taken to add up as a random walk's do.
Combiner::Verdict Combiner::further(Verdict verdict, Index from, Index to) {
  verdict.error *= std::sqrt(static_cast<double>(to) / static_cast<double>(from));
  return verdict;
}

Combiner::Verdict Combiner::at(Index lead) const {
  const Index above = std::lower_bound(ladder_.begin(), ladder_.end(), lead) - ladder_.begin();
  if (above == length(ladder_)) return further(verdicts_[above - 1], ladder_.back(), lead);
  if (ladder_[above] == lead) return verdicts_[above];
  const Verdict &low = verdicts_[above - 1], &high = verdicts_[above];
  const double way = static_cast<double>(lead - ladder_[above - 1]) /
                     static_cast<double>(ladder_[above] - ladder_[above - 1]);
  const auto between = [way](double from, double to) { return from + way * (to - from); };
  return {between(low.share, high.share), between(low.narrowing, high.narrowing),
          between(low.error, high.error)};
}

StepOutlook Combiner::operator()(const StepOutlook& network, FreeStep free_run, Index lead) const {
  const auto [share, narrowing, error] = at(lead);
  const double network_share = std::max(1 - share, kLeastShare);
  const double take_over = std::pow(std::max(2 * share - 1, 0.0), kTakeOverPower);

  // The smaller its share, the less far it may pull the point out of the network's interval. So it
  // lifts no forecast off 0 where the network is sure of 0, as in a solar panel's night.
  const double narrower = std::min(network.below(), network.above());
  const double limit = (narrower + take_over * error) / (network_share * network_share);
  const double median = network.median() + share * clip(free_run.value - network.median(), limit);

  const double spread = std::min(error, (network.below() + network.above()) / 2);
  StepOutlook joint;
  for (Index k = 0; k < kKnots; ++k) {
    const double distance = widening_ * narrowing * (network.quantiles[k] - network.median());
    joint.quantiles[k] =
        median + free_run.novelty * (distance + take_over * (spread * kErrorShape[k] - distance));
  }
  joint.mean = median + (1 - take_over) * (network.mean - network.median());

  // As in a mixture, the network may be right with its share: a tail of probability p reaches at
  // least to the network's own of p / share. So after an event the bounds span both levels.
  for (Index k = 0, inner = 1; k < kMedianKnot; ++k, inner = std::max(inner, k + 1)) {
    while (inner <= kMedianKnot && kKnotLevels[inner] * network_share < kKnotLevels[k]) ++inner;
    if (inner > kMedianKnot) break;
    double &lower = joint.quantiles[k], &upper = joint.quantiles[kKnots - 1 - k];
    lower = std::min(lower, network.quantiles[inner]);
    upper = std::max(upper, network.quantiles[kKnots - 1 - inner]);
  }
  return joint;
}

}  // namespace surefoot::detail

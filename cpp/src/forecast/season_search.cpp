#include "forecast/season_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "forecast/tracking/lag_state.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kLeastRows = 16;
// The next search comes after 1/this more rows, and after twice as many once searches are dear.
constexpr Index kGrowth = 8, kDearRows = 512;
constexpr double kLeastCycles = 3;
constexpr double kLeastLongCycles = 2.5;
constexpr Index kMaxMultiple = 31;
constexpr double kLeastLeft = 1e-12;  // Of the variance, so that a perfect fit has a finite ratio.
constexpr double kTail = 0.02;        // This share of the differences is clipped on each side.
// In normal deviations, beyond the largest that chance gives among so many candidates.
constexpr double kClearEvidence = 1.2;
// A period that is k times longer must explain this power of k times more.
constexpr double kThrift = 0.3;

// Differences over one step show sharp cycles best, but bury a long smooth one in their noise.
constexpr Index kLags[] = {1, 8, 48};

double dot(const double* a, const double* b, Index count) {
  return std::transform_reduce(a, a + count, b, 0.0);
}

// The differences over some lag, clipped, centred and scaled, with 0 for a missing one.
class Differences {
 public:
  Differences(const std::vector<double>& values, Index lag) : lag_(lag) {
    std::vector<double> seen;
    for (std::size_t i = lag; i < values.size(); ++i) {
      steps_.push_back(values[i] - values[i - lag]);
      if (std::abs(steps_.back()) <= kLargestValue) seen.push_back(steps_.back());
    }
    if (seen.empty()) return;
    const double low = quantile(seen, kTail), high = quantile(seen, 1 - kTail);
    if (!(low < high)) return;
    double mean = 0;
    for (const double step : seen)
      mean += std::clamp(step, low, high) / static_cast<double>(seen.size());
    for (double& step : steps_) {
      step =
          std::abs(step) <= kLargestValue ? (std::clamp(step, low, high) - mean) / (high - low) : 0;
      total_ += step * step;
    }
  }

  Index lag() const { return lag_; }
  double count() const { return total_ > 0 ? static_cast<double>(steps_.size()) : 0; }

  struct Fit {
    double share;     // Of the variance, less what chance would explain.
    double evidence;  // An F statistic, as a normal score.
  };

  // How much more the phases of `period` explain than those of `within`, which divides it.
  Fit fit(Index period, Index within) {
    const double before = within > 1 ? explained(within) : 0, after = explained(period);
    const auto added = static_cast<double>(period - within);
    const double left = count() - static_cast<double>(period);
    const double ratio =
        (after - before) / added / (std::max(total_ - after, kLeastLeft * total_) / left);
    if (!(ratio > 1)) return {0, 0};
    // Paulson's approximation.
    const double root = std::cbrt(ratio), above = 2 / (9 * added), below = 2 / (9 * left);
    return {(after - before) / total_ * (1 - 1 / ratio),
            ((1 - below) * root - (1 - above)) / std::sqrt(above + below * root * root)};
  }

  // Where what the period leaves is correlated, so are the phases, and chance explains more at
  // times. This is whether that inflates the evidence by less than `limit`.
  bool is_inflated_under(Index period, double limit) {
    explained(period);
    const auto size = static_cast<Index>(steps_.size());
    const double share = static_cast<double>(period) / count();
    left_.resize(size);
    for (Index start = 0; start < size; start += period) {
      for (Index i = 0, end = std::min(period, size - start); i < end; ++i)
        left_[start + i] = steps_[start + i] - share * sums_[i];
    }
    const auto product = [&](Index lag) {
      return dot(left_.data() + lag, left_.data(), size - lag);
    };
    const double square = product(0);
    double sum = 1;
    for (Index lag = 1; lag <= lag_ && square > 0 && sum < limit * limit; ++lag)
      sum += 2 * std::pow(product(lag) / square, 2);
    return sum < limit * limit;
  }

 private:
  double explained(Index period) {
    const auto size = static_cast<Index>(steps_.size());
    sums_.assign(period, 0);
    for (Index start = 0; start < size; start += period) {
      for (Index i = 0, end = std::min(period, size - start); i < end; ++i)
        sums_[i] += steps_[start + i];
    }
    // The first phases have one value more.
    const auto squares = [&](Index first, Index end, Index count) {
      return dot(sums_.data() + first, sums_.data() + first, end - first) /
             static_cast<double>(count);
    };
    return squares(0, size % period, size / period + 1) +
           squares(size % period, period, size / period);
  }

  Index lag_;
  std::vector<double> steps_, sums_, left_;
  double total_ = 0;
};

using Fit = Differences::Fit;

// The multiple of `within`, up to `most`, that clearly explains more than it does, and the most for
// its length; or 0.
Index best_period(Differences& differences, Index within, double most) {
  const double bar =
      kClearEvidence + std::sqrt(2 * std::log(std::max(most / static_cast<double>(within), 1.0)));
  Index best = 0;
  double best_merit = 0;
  for (Index period = 2 * within; static_cast<double>(period) <= most; period += within) {
    if (period < 2 * differences.lag()) continue;
    const Fit fit = differences.fit(period, within);
    const double merit = fit.share / std::pow(period, kThrift);
    if (merit > best_merit && fit.evidence > bar &&
        differences.is_inflated_under(period, fit.evidence / bar)) {
      best = period;
      best_merit = merit;
    }
  }
  return best;
}

}  // namespace

Cycles find_cycles(const std::vector<double>& values) {
  for (const Index lag : kLags) {
    Differences differences(values, lag);
    const Index period = best_period(differences, 1, differences.count() / kLeastCycles);
    if (period == 0) continue;
    const double most =
        std::min<double>(differences.count() / kLeastLongCycles, kMaxMultiple * period);
    const Index longer = best_period(differences, period, most);
    return {period, longer ? longer : kImpliedCycles * period};
  }
  return {};
}

// After kMaxRows it looks again each time that the rows have doubled, so a long stream pays little.
bool SeasonSearch::is_due(const Window& window) const {
  const Index more = (searched_ < kDearRows ? 1 : 2) * searched_ / kGrowth;
  const Index next =
      searched_ < kMaxRows ? std::clamp(searched_ + more, kLeastRows, kMaxRows) : 2 * searched_;
  return !is_over_ && window.steps() >= next;
}

bool SeasonSearch::search(const Window& window) {
  searched_ = window.steps();
  const Index last = window.last_value_row(window.rows());
  if (last < 0) return false;
  std::vector<double> values;
  window.read(last, kMaxRows, kMaxRows, values);
  const Cycles before = std::exchange(cycles_, find_cycles(values));
  is_over_ = cycles_.period > 0 && (searched_ >= kMaxRows || window.is_full());
  return !(cycles_ == before);
}

void SeasonSearch::serialize(Archive& archive) {
  archive.field("period", cycles_.period, 0, kMaxRows);
  archive.field("long_period", cycles_.long_period, 2 * cycles_.period,
                kMaxMultiple * cycles_.period);
  archive.field("is_over", is_over_);
  archive.field("searched", searched_, 0, Window::kMaxSteps);
}

}  // namespace surefoot::detail

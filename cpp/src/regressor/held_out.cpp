#include "regressor/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/ablation.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

// In the target's deviations. Without it outliers make the loss noisy, and training stops too soon.
constexpr double kLossCap = 3;

}  // namespace

HeldOut::HeldOut(Matrix x, Matrix y, const Learner& learner, const std::vector<Scaler>& targets)
    : x_(std::move(x)), y_(std::move(y)), mean_(y_), scale_(y_), targets_(targets) {
  std::vector<double> z(x_.cols());
  for (Index row = 0; row < x_.rows(); ++row) {
    if (learner.standardize(x_.row(row), z.data()) > 0) continue;
    for (Index i = 0; i < y_.cols(); ++i) {
      if (!std::isnan(y_(row, i))) cells_.push_back(row * y_.cols() + i);
    }
  }
}

double HeldOut::error(Index cell, double unit) const {
  const double size = std::abs(y_.data()[cell] - mean_.data()[cell]);
  return size == 0 ? 0 : std::min(kMaxTargetZ, size / unit);
}

ErrorSummary HeldOut::score(const Learner& learner, const std::optional<Specialist>& specialist,
                            Ticker& ticker) {
  Ticker unmetered([&ticker](Index, Index) { return ticker.advance(0), true; }, 0);
  learner.predict(x_, mean_.data(), scale_.data(), unmetered);
  if (specialist) specialist->overrule(learner, x_, mean_.data(), scale_.data(), unmetered);
  const auto count = static_cast<double>(cells_.size());
  ErrorSummary summary;
  std::vector<double> sizes;
  for (const Index cell : cells_) {
    const double size = sizes.emplace_back(error(cell, targets_[cell % y_.cols()].scale));
    summary.mean += size / count;
    const bool is_capped = size > kLossCap && uses_rule("cap on the held-out loss");
    summary.capped_mean += (is_capped ? kLossCap : size) / count;
    summary.mean_square += size * size / count;
  }
  if (!sizes.empty()) summary.median = quantile(sizes, 0.5);
  return summary;
}

Errors HeldOut::scaled_errors() const {
  Errors errors(y_.cols());
  for (const Index cell : cells_) {
    errors[cell % y_.cols()].push_back(error(cell, scale_.data()[cell]));
  }
  return errors;
}

}  // namespace surefoot::detail

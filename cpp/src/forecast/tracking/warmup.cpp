#include "forecast/tracking/warmup.hpp"

#include <algorithm>
#include <cmath>

#include "support/ablation.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

// It ends once there are this many values, and this many changes among them.
constexpr Index kValues = 20;
constexpr Index kChanges = 8;
constexpr double kWild = 6;  // In spreads from the median of those values.

}  // namespace

bool Warmup::is_done() const {
  return raw_.values() >= kValues && raw_.changes() >= kChanges && unseen_ == 0 && !values_.empty();
}

bool Warmup::can_judge() const { return raw_.values() >= kChanges; }

Expectation Warmup::expect() const {
  const double widening = std::sqrt(static_cast<double>(1 + unseen_));
  return {values_.empty() ? kNan : values_.back(), raw_.typical() * widening, widening};
}

void Warmup::observe(double value) {
  const bool is_missing = std::isnan(value);
  if (is_missing && values_.empty()) return;
  const Expectation expected = expect();
  const bool is_held = can_judge() && unseen_ == 0 &&
                       std::abs(value - expected.mean) > threshold_ * expected.deviation;
  if (!is_missing) raw_.see(value);
  unseen_ = is_missing || is_held ? unseen_ + 1 : 0;
  if (static_cast<Index>(values_.size()) == kValues) values_.erase(values_.begin());
  values_.push_back(unseen_ ? expected.mean : value);
}

Warmup::Summary Warmup::summarise() const {
  std::vector<double> sorted = values_;
  const double centre = quantile(sorted, 0.5);
  for (double& value : sorted) value = std::abs(value - centre);
  Summary summary{values_, centre, kMedianToDeviation * quantile(sorted, 0.5) + raw_.typical()};
  // The first values came too early to be judged.
  double before = centre;
  for (double& value : summary.values) {
    if (std::abs(value - centre) > kWild * summary.spread &&
        uses_rule("wild first values are dropped"))
      value = before;
    before = value;
  }
  return summary;
}

void Warmup::serialize(Archive& archive) {
  archive.part("changes", raw_);
  archive.field("first_values", values_);
  archive.check(static_cast<Index>(values_.size()) <= kValues && all_finite(values_),
                "first_values");
  archive.field("unseen", unseen_);
}

}  // namespace surefoot::detail

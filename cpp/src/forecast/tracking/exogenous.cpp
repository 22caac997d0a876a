#include "forecast/tracking/exogenous.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "robust/averages.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr double kScaleRate = 0.001;  // Slow, since weights are learned in these units.
constexpr double kActivityRate = 0.03;
constexpr double kFence = 8;        // In spreads. A value beyond it counts as lying on it.
constexpr double kLeastStep = 0.2;  // In spreads: a smooth input's differences are not blown up.
constexpr double kEvent = 2.5;  // In average steps. A 0/1 input that is on 15% of the time passes.

// The averages are compared with the last kWindow changes after every kCheckEvery.
constexpr Index kWindow = 32;
constexpr Index kCheckEvery = 8;

constexpr double kCollapse = 30;  // An input that spreads this many times less has another unit.

}  // namespace

double InputScale::bounded(double value) const { return clip(value - centre, kFence * spread); }

void InputScale::learn(double value, double last, bool is_lost) {
  activity += kActivityRate * ((value != last) - activity);
  if (spread == 0) centre = last;
  if (value == last) return;
  if (spread == 0) {
    spread = step = std::abs(value - last);
    seen = 1;
  }
  const double rate = averaging_rate(++seen, kScaleRate), distance = bounded(value);
  step += rate * (kMeanToDeviation * std::abs(distance - bounded(last)) - step);
  // Root mean square, so that a rare pulse stays within the fence.
  spread *= std::sqrt(1 + rate * (distance / spread * (distance / spread) - 1));
  centre += rate * distance;

  latest.reserve(kWindow);
  if (static_cast<Index>(latest.size()) == kWindow) latest.erase(latest.begin());
  latest.push_back(value);
  if (++changes % kCheckEvery == 0 && uses_rule("an input's scale slides")) slide(is_lost);
}

// The spread widens if a quarter of the window lies beyond the fence. The scale moves to a window
// that has collapsed, unless that is a mere rest: only if the model is lost, or the first value was
// wild.
void InputScale::slide(bool is_lost) {
  const auto count = static_cast<Index>(latest.size());
  std::array<double, kWindow> sizes{};
  const auto ranked = [&](Index rank, auto size_at) {
    for (Index i = 0; i < count; ++i) sizes[i] = size_at(i);
    std::nth_element(sizes.begin(), sizes.begin() + rank, sizes.begin() + count);
    return sizes[rank];
  };
  const double median = ranked(count / 2, [&](Index i) { return latest[i]; });
  const double reach =
      ranked(3 * (count - 1) / 4, [&](Index i) { return std::abs(latest[i] - median); });
  const bool has_left = std::abs(median - centre) + reach > kFence * spread;
  const bool has_collapsed = kCollapse * reach < spread && (is_lost || changes <= kWindow);
  if (reach == 0 || !(has_left || has_collapsed)) return;
  seen = count;
  if (!has_collapsed) {  // It may be a new set point, so the old range stays in.
    spread = std::abs(median - centre) / 2 + reach;
    return;
  }
  centre = median;
  spread = reach;
  step = kMedianToDeviation *
         ranked(count / 2, [&](Index i) { return std::abs(latest[i] - latest[i - (i > 0)]); });
}

void InputScale::serialize(Archive& archive) {
  archive.field("centre", centre);
  archive.field("spread", spread);
  archive.field("step", step);
  archive.field("seen", seen);
  archive.field("activity", activity);
  archive.field("changes", changes);
  archive.field("latest", latest);
  archive.check(static_cast<Index>(latest.size()) <= kWindow && all_finite(latest) &&
                    0 <= changes && changes <= Archive::kMaxCount,
                "latest");
}

Exogenous::Exogenous(Index count, Index lags) : columns_(count), inputs_(count * (1 + lags)) {}

bool Exogenous::is_event(Index column) const {
  const InputScale& scale = columns_[column].scale;
  return std::abs(change(column)) > kEvent * scale.activity * scale.step / kMeanToDeviation;
}

// Levels are usual up to half the fence, and differences up to twice that.
double Exogenous::novelty() const {
  double excess = 0;
  for (std::size_t i = 0; i < inputs_.size() && uses_rule("far inputs widen the bounds"); ++i) {
    excess = std::max(excess, std::abs(inputs_[i]) / (i < columns_.size() ? 1 : 2) - kFence / 2);
  }
  return std::sqrt(1 + excess * excess);
}

void Exogenous::push(const double* row) {
  const Index width = count();
  if (width == 0) return;
  std::copy_backward(inputs_.begin() + width, inputs_.end() - width, inputs_.end());
  for (Index i = 0; i < width; ++i) {
    Column& column = columns_[i];
    const InputScale& scale = column.scale;
    const double cell = column.reader.read(row[i]), value = std::isnan(cell) ? column.last : cell;
    if (!column.has_past) column.last = value;
    column.has_past = column.has_past || !std::isnan(cell);
    if (scale.spread > 0) {
      const double step = scale.bounded(value) - scale.bounded(column.last);
      inputs_[i] = scale.bounded(value) / scale.spread;
      inputs_[width + i] = clip(step / std::max(scale.step, kLeastStep * scale.spread), 2 * kFence);
    }
    column.change = value - column.last;
    column.last = value;
  }
}

void Exogenous::learn(const double* row, bool is_lost) {
  for (Index i = 0; i < count(); ++i) {
    Column& column = columns_[i];
    column.reader.see(row[i]);
    const double cell = column.reader.read(row[i]);
    if (column.has_past)
      column.scale.learn(std::isnan(cell) ? column.last : cell, column.last, is_lost);
  }
  push(row);
}

void Exogenous::count_cells(const double* row) {
  for (Index i = 0; i < count(); ++i) columns_[i].reader.count(row[i]);
}

void Exogenous::restart() {
  std::fill(inputs_.begin(), inputs_.end(), 0.0);
  for (Column& column : columns_) column.has_past = false;
}

void Exogenous::serialize(Archive& archive) {
  archive.list("columns", count(), [&](Index i) {
    archive.field("last", columns_[i].last);
    columns_[i].scale.serialize(archive);
    columns_[i].reader.serialize(archive);
    archive.field("has_past", columns_[i].has_past);
  });
  archive.array("inputs", inputs_);
}

}  // namespace surefoot::detail

#include "elm/columns/target_limits.hpp"

#include <algorithm>

#include "elm/limits.hpp"

namespace surefoot::detail::elm {
namespace {

// An end with this many times the rows of the next value is no mere point of a grid, and holds for
// inputs up to one range outside theirs. Another pile holds only inside it.
constexpr Index kSteepPile = 3;
constexpr double kSteepHold = 1, kGridHold = 1e-9;

// In ranges of the target: for inputs within their range, and more for each range outside it.
constexpr double kMargin = 0.5, kMarginGrowth = 10;

template <class Sorted>
double hold_of(Sorted end, Sorted other_end) {
  const auto next = std::find_if(end, other_end, [&](double value) { return value != *end; });
  if (next == other_end || !is_pile(next - end, other_end - end)) return 0;
  return next - end >= kSteepPile * std::count(next, other_end, *next) ? kSteepHold : kGridHold;
}

}  // namespace

TargetLimits::TargetLimits(const Matrix& y) : facts_(y.cols(), kFacts) {
  for (Index c = 0; c < y.cols(); ++c) {
    Vector values = column(y, c);
    std::sort(values.begin(), values.end());
    facts_(c, kLeast) = values.front();
    facts_(c, kMost) = values.back();
    facts_(c, kLeastHold) = hold_of(values.begin(), values.end());
    facts_(c, kMostHold) = hold_of(values.rbegin(), values.rend());
  }
}

void TargetLimits::admit(MatrixView y) {
  for (Index c = 0; c < facts_.rows(); ++c) {
    double* facts = facts_.row(c);
    for (Index i = 0; i < y.rows(); ++i) {
      if (y(i, c) < facts[kLeast]) facts[kLeast] = y(i, c), facts[kLeastHold] = 0;
      if (y(i, c) > facts[kMost]) facts[kMost] = y(i, c), facts[kMostHold] = 0;
    }
  }
}

bool TargetLimits::are_passed(const Matrix& values) const {
  for (Index c = 0; c < facts_.rows(); ++c) {
    for (Index i = 0; i < values.rows(); ++i) {
      if (values(i, c) < facts_(c, kLeast) || values(i, c) > facts_(c, kMost)) return true;
    }
  }
  return false;
}

double TargetLimits::at_piles(double value, Index output, double remoteness) const {
  if (facts_.rows() == 0) return value;
  const double* facts = facts_.row(output);
  if (remoteness < facts[kLeastHold]) value = std::max(value, facts[kLeast]);
  return remoteness < facts[kMostHold] ? std::min(value, facts[kMost]) : value;
}

double TargetLimits::of_mean(double value, Index output, double remoteness) const {
  if (facts_.rows() == 0 || remoteness >= kSteepHold) return value;
  const double* facts = facts_.row(output);
  const double margin = (facts[kMost] - facts[kLeast]) * (kMargin + kMarginGrowth * remoteness);
  value = std::min(std::max(value, facts[kLeast] - margin), facts[kMost] + margin);
  return at_piles(value, output, remoteness);
}

void TargetLimits::serialize(Archive& archive, Index outputs) {
  if (archive.loading() ? archive.has("limits") : facts_.rows() > 0)
    serialize_sized(archive, "limits", facts_, outputs, kFacts);
}

}  // namespace surefoot::detail::elm

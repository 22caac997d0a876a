#include "elm/wild_targets.hpp"

#include <algorithm>
#include <cmath>

#include "robust/mark_detector.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kLeastRows = 20;     // Fewer show no tail.
constexpr double kMostWild = 0.03;   // A larger share of the rows is itself the tail.
constexpr double kTailSpan = 5;      // The tail is fitted from this many times that share on.
constexpr double kGap = 2;           // times the tail's end, or the farthest other target
constexpr double kLeastErrors = 8;   // A suspect is this many median errors off,
constexpr double kLeastSpreads = 1;  // and this many median distances between the targets.

// More rows than this on one side, or than one in kRowsPerStray, are no strays.
constexpr Index kMostStrays = 3, kRowsPerStray = 2000;

// In deviations, true slips come back to a mean squared error of 1. That of n rows may be up to
// kSlipSquare, or kSlipErrors standard errors above 1.
constexpr double kSlipSquare = 2, kSlipErrors = 2.5, kMaxSquare = 9;
constexpr double kSureGroup = 10;    // Once so many suspects have stayed, later ones are no slips.
constexpr double kParetoMargin = 3;  // mean spacings; one true tail in twenty goes further
constexpr double kAbsurdGap = 1e4;   // times the farthest other target: no group lies so far out

// A real group seldom lies this far out, and slips there do most harm. They may fit less well.
constexpr double kFarGap = 400, kFarSlack = 2;

// A deviation of up to this share of the prediction is small against a power of ten: for a few
// rows, and for more.
constexpr double kSharpForFew = 0.12, kSharpForMore = 0.25;
constexpr int kMaxSlipPower = 9;

// A `few` rows that do not come back at all may be strays among the slips.
bool are_slips(const Vector& squares, Index few, double slack) {
  double total = 0, count = 0;
  Index excused = std::min(few, length(squares) / 3);
  for (const double value : squares) {
    if (value > kMaxSquare && excused-- > 0) continue;
    total += std::min(value, kMaxSquare), ++count;
  }
  return total < slack * std::max(kSlipSquare * count, count + kSlipErrors * std::sqrt(2 * count));
}

// Where an exponential tail has one row left, and `margin` of its mean spacings on. Sorts them.
double tail_end(Vector& values, double margin) {
  std::sort(values.begin(), values.end());
  const double top = std::max(kMostWild * static_cast<double>(values.size()), 2.0);
  const double high = values.rbegin()[static_cast<Index>(top)];
  const double low = values.rbegin()[static_cast<Index>(kTailSpan * top)];
  return high + (high - low) * (std::log(top) + margin) / std::log(kTailSpan);
}

double median(Vector values) { return quantile(values, 0.5); }

}  // namespace

double WildJudge::Tail::scaled(double y) const {
  return is_rooted > 0 ? std::copysign(std::sqrt(std::abs(y)), y) : 0.25 * y;  // No overflow.
}

double WildJudge::Tail::error(double y, double predicted) const {
  return scaled(y) - scaled(is_rooted > 0 ? std::max(predicted, 0.0) : predicted) - shift;
}

bool WildJudge::Tail::suspects(double y, double predicted) const {
  return bar > 0 && std::abs(error(y, predicted)) > bar && !(has_pile > 0 && y == pile);
}

void WildJudge::Tail::fit(const Vector& y, const Vector& predicted) {
  least = *std::min_element(y.begin(), y.end()), most = *std::max_element(y.begin(), y.end());
  pile = median(y);
  has_pile = 2 * std::count(y.begin(), y.end(), pile) > length(y);
  Vector errors = y, distances, targets;
  is_rooted = quantile(errors, kMostWild) >= 0;
  errors.clear();
  for (Index i = 0; i < length(y); ++i) {
    if ((has_pile > 0 && y[i] == pile) || !std::isfinite(predicted[i])) continue;
    errors.push_back(error(y[i], predicted[i]));
    distances.push_back(scaled(y[i]));
    targets.push_back(0.25 * y[i]);
  }
  const Index rows = length(errors);
  if (rows < kLeastRows) return;
  shift = median(errors), centre = median(distances);
  for (double& value : errors) value = std::abs(value - shift);
  for (double& value : distances) value = std::abs(value - centre);
  middle = median(targets);
  for (double& value : targets) value = std::log(std::abs(value - middle) + 1e-300);
  end = std::exp(std::min(tail_end(targets, kParetoMargin), 700.0));
  const double last = tail_end(errors, 0);
  bar = std::max({kGap * last, kLeastErrors * errors[rows / 2], kLeastSpreads * median(distances)});
  if (!(bar > 0)) return;

  errors.erase(std::upper_bound(errors.begin(), errors.end(), last), errors.end());
  for (double& value : errors) value = square(value / bar);
  deviation = bar * std::sqrt(sum(errors) / static_cast<double>(errors.size()));
  for (Index i = 0; i < length(y); ++i) {
    if (!suspects(y[i], predicted[i])) reach = std::max(reach, std::abs(scaled(y[i]) - centre));
  }
}

// The least squared error, in deviations, that a power of ten gives.
double WildJudge::Tail::least_square(double y, double predicted) const {
  double best = kInfinity;
  const bool is_outside = predicted < least || predicted > most;
  if (is_outside && least <= y && y <= most) return best;  // It is the prediction that is wild.
  for (int power = -kMaxSlipPower; power <= kMaxSlipPower; ++power) {
    const double mended = y * std::pow(10.0, power);
    // Enough powers bring any target to 0, which is as good as any small prediction.
    if (kGap * std::abs(scaled(mended)) < std::abs(scaled(predicted)) + shift) continue;
    if (std::abs(scaled(mended)) < deviation) continue;
    best = std::min(best, square(error(mended, predicted) / deviation));
  }
  return best;
}

void WildJudge::Tail::judge_side(Indices rows, const Vector& y, const Vector& predicted, Index few,
                                 bool are_common, double& kept, Indices& wild) {
  const auto take_wild = [&](const auto& is_wild) {
    const auto first =
        std::stable_partition(rows.begin(), rows.end(), [&](Index i) { return !is_wild(i); });
    wild.insert(wild.end(), first, rows.end());
    rows.erase(first, rows.end());
  };
  take_wild([&](Index i) { return is_customary_code(y[i]); });

  const auto distance = [&](Index i) { return std::abs(scaled(y[i]) - centre); };
  const auto is_beyond = [&](Index i) { return std::abs(0.25 * y[i] - middle) > end; };
  const auto lies_past = [&](Index i, double gap) {
    return distance(i) > reach * (is_rooted > 0 ? std::sqrt(gap) : gap) && is_beyond(i);
  };

  Vector squares;
  for (const Index i : rows) squares.push_back(least_square(y[i], predicted[i]));
  const bool are_far =
      std::all_of(rows.begin(), rows.end(), [&](Index i) { return lies_past(i, kFarGap); });
  if (!are_common && kept < kSureGroup && are_slips(squares, few, are_far ? kFarSlack : 1)) {
    const double sharp = length(rows) > few ? kSharpForMore : kSharpForFew;
    take_wild([&](Index i) {
      return least_square(y[i], predicted[i]) < square(bar / deviation) &&
             (is_beyond(i) || deviation < sharp * std::abs(scaled(predicted[i])));
    });
  }

  if (!are_common) take_wild([&](Index i) { return lies_past(i, kAbsurdGap); });

  std::stable_sort(rows.begin(), rows.end(),
                   [&](Index a, Index b) { return distance(a) > distance(b); });
  const auto reach_from = [&](Index k) {
    return k < length(rows) ? std::max(distance(rows[k]), reach) : reach;
  };
  Index strays = std::min(few, length(rows));
  const auto is_apart = [&](Index k) {
    return is_beyond(rows[k]) && distance(rows[k]) > kGap * reach_from(k + 1);
  };
  while (strays > 0 && !is_apart(strays - 1)) --strays;
  // Beside a real long tail, slips pass their test only by themselves.
  squares.clear();
  for (Index k = 0; k < length(rows) && !are_common; ++k) {
    squares.push_back(least_square(y[rows[k]], predicted[rows[k]]));
    if (k >= few && is_apart(k) && are_slips(squares, few, 1)) strays = k + 1;
  }
  wild.insert(wild.end(), rows.begin(), rows.begin() + strays);
  reach = reach_from(strays);
  kept += static_cast<double>(length(rows) - strays);
}

WildJudge::WildJudge(const Matrix& y, const Matrix& predicted) : tails_(y.cols()) {
  for (Index c = 0; c < y.cols(); ++c) tails_[c].fit(column(y, c), column(predicted, c));
}

Indices WildJudge::suspects(MatrixView y, const Matrix& predicted) const {
  Indices found;
  for (Index i = 0; i < y.rows(); ++i) {
    Index c = 0;
    while (c < length(tails_) && !tails_[c].suspects(y(i, c), predicted(i, c))) ++c;
    if (c < length(tails_)) found.push_back(i);
  }
  return found;
}

Indices WildJudge::judge(MatrixView y, const Matrix& predicted, Index total, bool are_common) {
  const Index few = std::max(kMostStrays, total / kRowsPerStray);
  Indices wild;
  for (Index c = 0; c < length(tails_); ++c) {
    Tail& tail = tails_[c];
    const Vector expected = column(predicted, c);
    Vector own(y.rows());
    Indices below, above;
    for (Index i = 0; i < y.rows(); ++i) {
      own[i] = y(i, c);
      if (!tail.suspects(own[i], expected[i])) continue;
      (tail.error(own[i], expected[i]) < 0 ? below : above).push_back(i);
    }
    tail.judge_side(below, own, expected, few, are_common, tail.kept_below, wild);
    tail.judge_side(above, own, expected, few, are_common, tail.kept_above, wild);
  }
  return ascending_set(std::move(wild));
}

void WildJudge::serialize(Archive& archive, Index outputs) {
  if (archive.loading() && archive.has("tails")) tails_.resize(outputs);
  archive.list("tails", length(tails_), [&](Index c) {
    Tail& tail = tails_[c];
    archive.field("is_rooted", tail.is_rooted);
    archive.field("pile", tail.pile);
    archive.field("has_pile", tail.has_pile);
    archive.field("shift", tail.shift);
    archive.field("deviation", tail.deviation);
    archive.field("bar", tail.bar);
    archive.field("centre", tail.centre);
    archive.field("reach", tail.reach);
    archive.field("middle", tail.middle);
    archive.field("end", tail.end);
    archive.field("least", tail.least);
    archive.field("most", tail.most);
    archive.field("kept_below", tail.kept_below);
    archive.field("kept_above", tail.kept_above);
    archive.check(!std::isnan(tail.centre) && !std::isinf(tail.centre), "centre");
  });
}

}  // namespace surefoot::detail::elm

#include "robust/mark_detector.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "robust/averages.hpp"
#include "support/ablation.hpp"
#include "support/random.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kBlock = 1024;
constexpr std::size_t kMaxListed = 8;
// Until the other values have changed this often their range is unknown, and only a code that no
// measurement could be counts as a mark.
constexpr Index kKnownChanges = 8;
// Far is this many usual changes outside the range. With fewer, a first frost would be a mark.
constexpr double kFar = 5;
// A negative value that recurs exactly among positive ones need lie only this far, and one that is
// listed already only this far.
constexpr double kFarIfRecurring = 2;
constexpr double kFarIfListed = 1;
// A positive code must also be this many times the largest value, since a cap lies just above it
// and a list price not far. One that was there from the start must be further still.
constexpr double kAboveCap = 4;
constexpr double kAboveFirstValue = 20;
constexpr double kLeastNegative = -1;  // One nearer to 0 is a sensor's offset, as in a shut line.
constexpr double kChangeRate = 0.02;
constexpr double kChangeLimit = 10;  // The most that one change counts for, in usual ones.
constexpr double kLeastNines = 999;  // And −99.

// Within the rounding of a float.
bool is_near(double value, double code) { return std::abs(value - code) <= 1e-7 * code; }

bool is_all_nines(double size) {
  double above = 100;
  while (above < size && above < 1e15) above *= 10;
  if (size < above - 1) return false;
  for (const double last_digit : {1.0, 0.1, 0.01, 0.001}) {
    if (size == above - last_digit || size == static_cast<float>(above - last_digit)) return true;
  }
  return false;
}

bool is_integer_limit(double value) {
  for (const double limit :
       {32767.0, -32767.0, -32768.0, 65535.0, 2147483647.0, -2147483648.0, 4294967295.0}) {
    for (const double unit : {1, 10, 100}) {
      if (value == limit / unit || value == static_cast<float>(limit / unit)) return true;
    }
  }
  return false;
}

// Text often rounds the largest float, as far as 3.4e38.
bool is_float_limit(double size) {
  return (3.4e38 <= size && size <= 3.4029e38) || is_near(size, 9.96921e36) ||
         is_near(size, 9.9e37) || is_near(size, 9.91e37);
}

bool holds(const std::vector<double>& values, double value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

}  // namespace

bool is_customary_code(double value) {
  const double size = std::abs(value);
  return (is_all_nines(size) && (value < 0 || value >= kLeastNines)) || is_integer_limit(value) ||
         is_float_limit(size);
}

MarkDetector::Range MarkDetector::range() const {
  return {std::min(blocks_[0].least, blocks_[1].least), std::max(blocks_[0].most, blocks_[1].most)};
}

bool MarkDetector::is_far_code(double value) const {
  const auto [least, most] = range();
  const bool is_far = value < least - kFar * change_ ||
                      (value > most + kFar * change_ &&
                       value > (value == early_code_ ? kAboveFirstValue : kAboveCap) * most);
  if (!is_far || !is_customary_code(value)) return false;
  if (changes_ >= kKnownChanges || is_float_limit(std::abs(value))) return true;
  return value <= -kLeastNines && value < kAboveCap * least;
}

bool MarkDetector::is_lone_negative(double value) const {
  if (value > kLeastNegative || changes_ < kKnownChanges) return false;
  const double least = range().least;
  if (least < 0 || (negative_ != 0 && value != negative_)) return false;
  const bool recurs = value == negative_ && least > 0;
  const double far = holds(marks_, value) ? kFarIfListed : recurs ? kFarIfRecurring : kFar;
  return value < least - far * change_;
}

bool MarkDetector::knows(double value) const {
  return is_far_code(value) || (value == negative_ && is_lone_negative(value));
}

bool MarkDetector::see(double value) {
  if (std::isnan(value) || !uses_rule("a mark is missing")) return false;
  if (!is_far_code(value)) {
    if (!is_lone_negative(value)) {
      learn(value);
      return false;
    }
    negative_ = value;
  }
  if (!holds(marks_, value) && marks_.size() < kMaxListed) marks_.push_back(value);
  return true;
}

// The codes come last, when the range is known. Shuffled, the changes tell the column's spread.
void MarkDetector::survey(const std::vector<double>& column) {
  std::vector<double> values;
  for (const Index row : Random().permutation(static_cast<Index>(column.size())))
    values.push_back(column[row]);
  const auto codes = std::stable_partition(values.begin(), values.end(),
                                           [](double value) { return !is_customary_code(value); });
  // A column of codes alone, such as prices of 999 and 9999, has no other values to lie far from.
  const bool are_judged = codes != values.begin();
  for (auto at = values.begin(); at != values.end(); ++at) {
    if (at < codes || are_judged) see(*at);
    blocks_[0] = range();
  }
  // A saved model is to hold no cell of the table but its extremes.
  blocks_[1] = blocks_[0];
  if (values_ > 0) last_ = blocks_[0].least / 2 + blocks_[0].most / 2;
}

void MarkDetector::learn(double value) {
  if (value < 0 && range().least >= 0) {
    if (negative_ == 0) negative_ = value;
    if (value == negative_) return;
    marks_.erase(std::remove(marks_.begin(), marks_.end(), negative_), marks_.end());
    widen_range(std::exchange(negative_, 0));  // It was not the only one.
  }
  if (changes_ < kKnownChanges && value > 0 && is_customary_code(value)) early_code_ = value;
  if (value == early_code_ && value > 0) return;
  if (values_ > 0 && value != last_) {
    const double size = std::abs(value - last_);
    const double bounded = changes_ > 0 ? std::min(size, kChangeLimit * change_) : size;
    change_ += averaging_rate(static_cast<double>(++changes_), kChangeRate) * (bounded - change_);
  }
  last_ = value;
  if (++values_ % kBlock == 0) blocks_ = {Range(), blocks_[0]};
  widen_range(value);
}

void MarkDetector::widen_range(double value) {
  blocks_[0] = {std::min(blocks_[0].least, value), std::max(blocks_[0].most, value)};
}

void MarkDetector::serialize(Archive& archive) {
  archive.list("blocks", 2, [&](Index i) {
    archive.field("least", blocks_[i].least);
    archive.field("most", blocks_[i].most);
  });
  archive.field("values", values_);
  archive.field("changes", changes_);
  archive.field("last", last_);
  archive.field("change", change_);
  archive.field("negative", negative_);
  archive.field("early_code", early_code_);
  archive.field("marks", marks_);
}

void MarkSearch::survey(Index column, const std::vector<double>& values) {
  if (is_on()) detectors_[column].survey(values);
}

void MarkSearch::insert(Index column, Index count) {
  if (is_on()) detectors_.insert(detectors_.begin() + column, count, {});
}

std::vector<double> MarkSearch::marks() const {
  std::vector<double> found;
  for (const MarkDetector& detector : detectors_) {
    for (const double mark : detector.marks()) {
      if (!holds(found, mark)) found.push_back(mark);
    }
  }
  return found;
}

void MarkSearch::serialize(Archive& archive) {
  const bool is_blank =
      std::all_of(detectors_.begin(), detectors_.end(), std::mem_fn(&MarkDetector::is_blank));
  if (archive.loading() ? archive.has("detectors") : !is_blank)
    archive.parts("detectors", detectors_);
}

}  // namespace surefoot::detail

#include "soft_sensor/lab_book.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "robust/averages.hpp"
#include "robust/mark_detector.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// A record is filled forward if more than this share of its values repeat the one before. A lab
// that reports few digits repeats itself too, but one of its values stands alone in fewer changes
// than this.
constexpr double kFilledShare = 0.4;
constexpr Index kChangesPerSingle = 10;
constexpr double kRepeatRate = 0.002;

// An analyser reports at every row if more than this share of neighbouring rows differ. A result
// that is filled forward for just one row gives a half.
constexpr double kLiveShare = 0.6;

// Padding takes this many votes, which one result gives where no two have ever come together. With
// fewer, chance would pass for it.
constexpr Index kLeastVotes = 3;
constexpr Index kMaxVotes = 12;  // More would keep a padding for long after it has ended.

// Padding is far if it lies this many times further from a result than the result before does.
constexpr double kFarPadding = 5;

// After this many values the habits are known, and a new record gets no look ahead.
constexpr Index kKnownCount = 1000;

// An equal result is the same one if it is this many times nearer than the result before that.
constexpr Index kNearer = 4;

void follow(double& share, Index& count, bool event) {
  update_share(share, event, averaging_rate(static_cast<double>(++count), kRepeatRate));
}

}  // namespace

void LabHabits::see(Index row, double value) {
  if (row < rows_[0]) return;
  const bool is_repeat = value == values_[0];
  if (rows_[0] >= 0) {
    follow(evidence_.repeat_share, evidence_.count, is_repeat);
    if (row == rows_[0] + 1) follow(evidence_.live_share, evidence_.neighbours, !is_repeat);
    evidence_.changes += !is_repeat;
    evidence_.singles += !is_repeat && values_[0] != values_[1] && rows_[1] >= 0;
  }
  if (!is_repeat && value == values_[1]) {
    vote(row, value);
  } else if (rows_[0] >= 0 &&
             (is_repeat ? !may_pad(value) : !may_pad(value) == !may_pad(values_[0]))) {
    evidence_.has_pairs = true;
    evidence_.votes /= 2;
  }
  rows_[1] = std::exchange(rows_[0], row);
  values_[1] = std::exchange(values_[0], value);
}

// `value` has come on both sides of the last one.
void LabHabits::vote(Index row, double value) {
  if (!may_pad(value)) return;
  evidence_.padding = value;
  const double result = values_[0], step = std::abs(result - std::exchange(lone_result_, result));
  const bool is_blank = row - rows_[1] <= 2 && (value >= 0 || result > 0);
  const bool is_far = std::abs(result - value) > kFarPadding * step;
  Index votes = -1;
  if (!evidence_.has_pairs && (is_blank || is_far)) {
    votes = is_blank ? kLeastVotes : 1;
  } else if (is_blank) {
    votes = 1;
  }
  evidence_.votes = std::clamp<Index>(evidence_.votes + votes, 0, kMaxVotes);
}

bool LabHabits::fills_forward() const {
  return evidence_.changes > 1 && evidence_.repeat_share > kFilledShare &&
         kChangesPerSingle * evidence_.singles < evidence_.changes;
}

bool LabHabits::may_pad(double value) const {
  return evidence_.votes > 0 ? value == evidence_.padding : value <= 0 || is_customary_code(value);
}

bool LabHabits::is_live() const {
  return evidence_.live_share > kLiveShare && std::isnan(padding());
}

double LabHabits::padding() const {
  return evidence_.votes >= kLeastVotes && uses_rule("padding is no result") ? evidence_.padding
                                                                             : kNan;
}

void LabHabits::serialize(Archive& archive) {
  archive.field("repeat_share", evidence_.repeat_share);
  archive.field("count", evidence_.count);
  archive.field("live_share", evidence_.live_share);
  archive.field("neighbours", evidence_.neighbours);
  archive.field("singles", evidence_.singles, 0, Archive::kMaxCount / kChangesPerSingle);
  archive.field("changes", evidence_.changes);
  archive.field("padding", evidence_.padding);
  archive.field("has_pairs", evidence_.has_pairs);
  archive.field("votes", evidence_.votes, 0, kMaxVotes);
  archive.field("last_row", rows_[0], -1);
  archive.field("row_before", rows_[1], -1);
  archive.array("values", values_, 2);
  archive.field("lone_result", lone_result_);
}

void LabHabits::look_ahead(const std::vector<LabResult>& results) {
  if (evidence_.count >= kKnownCount) return;
  LabHabits ahead = *this;
  for (const LabResult& result : results) {
    if (result.row > rows_[0]) ahead.see(result.row, result.value);
  }
  evidence_ = ahead.evidence_;
}

LabBook::Result* LabBook::find(Index row, double value) {
  for (auto [at, end] = results_.equal_range(row); at != end; ++at) {
    if (at->second.value == value) return &at->second;
  }
  return nullptr;
}

LabBook::Entry LabBook::enter(Index row, double value) {
  if (find(row, value)) return Entry::kSentTwice;
  habits_.see(row, value);
  if (value == padding()) return Entry::kNoResult;
  if (const auto next = results_.lower_bound(row); next != results_.begin()) {
    auto& [first_row, last] = *std::prev(next);
    const bool has_former = std::prev(next) != results_.begin();
    const Index near = has_former ? (first_row - std::prev(next, 2)->first) / kNearer : 0;
    const bool is_next =
        row <= last.last_row + std::max<Index>(near, 1) || last.last_row > first_row;
    const bool is_held = habits_.fills_forward() || (is_next && !habits_.is_live());
    if (value == last.value && is_held &&
        uses_rule("a result that is filled forward counts once")) {
      last.last_row = std::max(last.last_row, row);
      return Entry::kNoResult;
    }
  }
  results_.emplace(row, Result{value, row});
  return Entry::kNew;
}

Verdict& LabBook::verdict(Index row, double value) {
  Result* const listed = find(row, value);
  return (listed ? *listed : results_.emplace(row, Result{value, row})->second).verdict;
}

bool LabBook::may_have_had(Index row, Index rows) const {
  return row < unlisted_rows_ || (row < rows - 1 - max_delay_ && row <= habits_.newest_row());
}

// The last one beyond reach stays, since it may still be filled forward.
void LabBook::prune(Index rows) {
  while (results_.size() > 1 && std::next(results_.begin())->first < rows - 1 - max_delay_)
    results_.erase(results_.begin());
}

void LabBook::serialize(Archive& archive) {
  archive.part("habits", habits_);
  archive.field("unlisted_rows", unlisted_rows_);
  std::vector<Index> spans;  // (results, 3): the first row, the last, and the verdict
  std::vector<double> values;
  for (const auto& [row, result] : results_) {
    spans.insert(spans.end(), {row, result.last_row, static_cast<Index>(result.verdict)});
    values.push_back(result.value);
  }
  archive.field("spans", spans);
  archive.field("values", values);
  archive.check(spans.size() == 3 * values.size(), "spans");
  for (std::size_t i = 0; archive.loading() && i < values.size(); ++i) {
    const Index* span = &spans[3 * i];
    archive.check(0 <= span[0] && span[0] <= span[1] && span[1] <= Archive::kMaxCount &&
                      0 <= span[2] && span[2] <= static_cast<Index>(Verdict::kWild),
                  "spans");
    results_.emplace(span[0], Result{values[i], span[1], static_cast<Verdict>(span[2])});
  }
}

}  // namespace surefoot::detail

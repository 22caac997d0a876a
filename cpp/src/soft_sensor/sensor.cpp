#include "soft_sensor/sensor.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// A far jump, in deviations of the recent changes; about 6 deviations of a sensor that is all
// noise. Less holds back more real moves.
constexpr double kFarJump = 4;

// With fewer changes than this their deviation is a guess, and no jump is far.
constexpr Index kLeastChanges = 5;

// The recent range is widened by this share on each side. With less, the small jumps of a very
// smooth sensor are spikes.
constexpr double kRangeMargin = 0.25;

// After this many spikes in a row the next reading is believed. More hold back a fast move longer.
constexpr Index kMaxSpikeRun = 3;

// An outage is a gap between these lengths, and over twice a recent one: a sensor that reports
// rarely or in spells has none. A longer gap is taken to last, and the models must do without.
constexpr Index kLeastOutage = 8;
constexpr Index kMaxOutage = 500;

// Runs of mean length m are stuck from 8 m², since a coarse sensor dwells longest where it turns.
// With less, that passes for a fault. The second number caps the factor on m.
constexpr double kStuckRun = 8;
constexpr double kMaxStuckRatio = 30;
constexpr double kRunRate = 0.01;

}  // namespace

bool Sensor::is_stuck() const {
  const double limit = std::min(kStuckRun * usual_run_, kMaxStuckRatio) * usual_run_;
  return static_cast<double>(run_) >= limit && changes_.count() >= SlidingScale::kWindow &&
         last_reading_ != rests_[0] && last_reading_ != rests_[1] &&
         uses_rule("a stuck sensor is out");
}

void Sensor::follow_repeats(double value) {
  if (value != last_reading_) {
    if (is_stuck()) rests_ = {last_reading_, rests_[0]};
    const double run = std::clamp(static_cast<double>(run_), 1.0, kMaxStuckRatio * usual_run_);
    usual_run_ +=
        averaging_rate(static_cast<double>(changes_.count() + 1), kRunRate) * (run - usual_run_);
    run_ = 0;
  }
  ++run_;
}

bool Sensor::is_spike(double value) const {
  if (changes_.count() < kLeastChanges || !uses_rule("a spiked reading is replaced")) return false;
  if (spike_run_ >= kMaxSpikeRun && uses_rule("a run of spikes is believed")) return false;
  double jump = std::abs(value - cleaned_.front());
  if (uses_rule("two readings that agree are a step"))
    jump = std::min(jump, std::abs(value - last_reading_));
  if (jump <= kFarJump * changes_.deviation()) return false;
  if (!uses_rule("a spike lies outside the recent range")) return true;
  const auto [least, most] = std::minmax_element(cleaned_.begin(), cleaned_.end());
  const double margin = kRangeMargin * (*most - *least);
  return value < *least - margin || value > *most + margin;
}

bool Sensor::read(double value) {
  bool is_good = false;
  if (!std::isnan(value)) {
    if (std::isnan(cleaned_.front())) cleaned_.fill(value);
    is_good = !is_spike(value);
    spike_run_ = is_good ? 0 : spike_run_ + 1;
    if ((value != last_reading_ && value != cleaned_.front()) ||
        !uses_rule("repeats are left out of the changes"))
      changes_.add(value - cleaned_.front());
    follow_repeats(value);
    last_reading_ = value;
    if (is_stuck()) {
      is_good = false;
      // If the run began with a spike, its first place still holds the last good reading.
      if (1 < run_ && run_ <= kPastRows)
        std::fill_n(cleaned_.begin(), run_ - 2, cleaned_[run_ - 2]);
    }
  }
  std::copy_backward(cleaned_.begin(), cleaned_.end() - 1, cleaned_.end());
  if (is_good) cleaned_.front() = value;
  if (!std::isnan(cleaned_.front())) follow_gap(is_good);
  return !is_good;
}

void Sensor::follow_gap(bool is_good) {
  if (is_good && gap_ >= kLeastOutage / 2) {
    last_gap_ = gap_;
    // By then the models have learned for as long as this gap could pause them.
    rows_to_forget_ = std::min(gap_, kMaxOutage) + 2 * kPastRows;
  } else if (is_good) {
    rows_to_forget_ = std::max<Index>(rows_to_forget_ - 1, 0);
    if (rows_to_forget_ == 0) last_gap_ = 0;
  }
  gap_ = is_good ? 0 : gap_ + 1;
  const bool is_outage = kLeastOutage <= gap_ &&
                         (gap_ <= kMaxOutage || !uses_rule("a dead sensor is done without")) &&
                         (last_gap_ < gap_ / 2 || !uses_rule("gaps that recur are no outage"));
  stale_rows_ = is_outage ? kPastRows : std::max<Index>(stale_rows_ - 1, 0);
}

void Sensor::summarize(double* means) const {
  for (Index span = 0; span < kSpans; ++span) {
    const Index length = Index{1} << span;
    const double* first = &cleaned_[length - 1];
    means[span] = std::accumulate(first, first + length, 0.0) / static_cast<double>(length);
  }
}

void Sensor::serialize(Archive& archive) {
  archive.array("cleaned", cleaned_);
  archive.field("last_reading", last_reading_);
  archive.field("spike_run", spike_run_, 0, kMaxSpikeRun);
  archive.field("run", run_);
  archive.field("usual_run", usual_run_);
  archive.array("rests", rests_);
  archive.field("gap", gap_);
  archive.field("last_gap", last_gap_);
  archive.field("rows_to_forget", rows_to_forget_);
  archive.field("stale_rows", stale_rows_, 0, kPastRows);
  archive.part("changes", changes_);
}

}  // namespace surefoot::detail

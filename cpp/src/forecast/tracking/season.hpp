// The differences of the last long cycle, and their running average at each phase: the profile. A
// second profile holds what the first misses at each phase of the long cycle, such as a Sunday's
// late morning. It counts as far as it has predicted those misses.
#pragma once

#include <algorithm>
#include <vector>

#include "forecast/cycles.hpp"
#include "io/archive.hpp"

namespace surefoot::detail {

// The latest values of a series, by their time.
class TimeRing {
 public:
  explicit TimeRing(Index size) : values_(size) {}

  double operator[](Index time) const { return values_[place(time)]; }

  void set(Index time, double value) {
    const Index at = place(time);
    values_[at] = value;
    lap_ = time - at;
  }

  void serialize(Archive& archive, const char* name) { archive.array(name, values_); }

 private:
  // A division here would be a third of a recursive forecast's time.
  Index place(Index time) const {
    const auto size = static_cast<Index>(values_.size());
    const Index at = time - lap_ + (time < lap_ ? size : 0);
    return 0 <= at && at < size ? at : time % size;
  }

  std::vector<double> values_;
  Index lap_ = 0;  // A recent multiple of the size.
};

class Season {
 public:
  // Without a season everything reads 0. Writes and forecasts may start up to `slack` steps before
  // the newest time.
  Season(Cycles cycles, Index slack);

  Index period() const { return cycles_.period; }
  Index long_period() const { return cycles_.long_period; }

  // What happened at `time`, as known at `known`: a later time reads the last season up to `known`.
  double step(Index time, Index known) const { return read(steps_, time, known); }

  // The difference that the profiles expect at `time`.
  double usual_step(Index time, Index known) const {
    return read(profile_, time - period(), known) + long_share_ * long_miss(time, known);
  }

  // Times come in order, though they may go back by up to `slack` to correct the past.
  void record(Index time, double step);

  // Changes a difference within the last long cycle, and no profile.
  void rewrite(Index time, double step) {
    if (knows(time)) steps_.set(time, step / unit_);
  }

  // Records the usual steps for the `count` times before `end`, so that an outage does not erase
  // the season.
  void carry_last(Index count, Index end) {
    for (Index time = end - count; time < end; ++time) record(time, usual_step(time, time));
  }

  // Whether `time` is on record.
  bool knows(Index time) const { return period() > 0 && time >= start_; }

  // Multiplies all that is on record, as for a change of unit.
  void rescale(double factor) { unit_ = std::clamp(unit_ * factor, 1 / kMaxUnit, kMaxUnit); }

  // For a clock that starts again at 0.
  void restart() { start_ = 0; }

  void serialize(Archive& archive);

 private:
  static constexpr double kMaxUnit = 1e100;

  double read(const TimeRing& ring, Index time, Index known) const {
    if (period() == 0) return 0;
    if (time > known) time -= period();
    if (time > known) time -= (time - known + period() - 1) / period() * period();
    return time < start_ ? 0 : unit_ * ring[time];
  }

  double long_miss(Index time, Index known) const {
    if (period() == 0) return 0;
    do time -= long_period();
    while (time > known);
    return time < start_ ? 0 : unit_ * long_profile_[time];
  }

  Cycles cycles_;
  Index start_ = 0;
  double unit_ = 1;  // Of the rings.
  TimeRing steps_;
  TimeRing profile_;
  TimeRing long_profile_;
  // The regression of the misses on the long profile: its slope, and the two sums.
  double long_share_ = 0, long_product_ = 0, long_square_ = 0;
};

}  // namespace surefoot::detail

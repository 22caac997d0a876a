// One input: its readings without gaps and spikes, and a summary of their past.
//
// A spike lies outside the sensor's recent range, and far from both the last good reading and the
// very last one. So a real step is held back for one row. A Forecaster would clean a little better,
// and triple the time of a row.
//
// A sensor is stuck once it has held one value for far longer than it usually does. A value at
// which it has rested before, such as a shut valve's, is believed.
#pragma once

#include <array>

#include "robust/sliding_scale.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {

// Readings and labels past this count as infinite, so that no square overflows.
inline constexpr double kLargestReading = 1e100;

class Sensor {
 public:
  // The past is the means of 1, 2, 4, 8 and 16 readings, end to end and the newest first. So a few
  // weights can match any delay and lag within 31 rows.
  static constexpr Index kSpans = 5;
  static constexpr Index kPastRows = (1 << kSpans) - 1;

  Sensor() { cleaned_.fill(kNan); }

  // Takes a reading, which is finite or NaN. Returns whether it is bad; the last good one then
  // stands in.
  bool read(double value);

  // Whether its past holds part of an outage, in which the last good reading misleads.
  bool is_stale() const { return stale_rows_ > 0; }

  // NaN until there has been a good reading.   means: (kSpans)
  void summarize(double* means) const;

  void serialize(Archive& archive);

 private:
  bool is_spike(double value) const;
  bool is_stuck() const;
  void follow_repeats(double value);
  void follow_gap(bool is_good);

  std::array<double, kPastRows> cleaned_;  // The newest first.
  double last_reading_ = kNan;             // Good or not.
  Index spike_run_ = 0;
  Index run_ = 0;                               // Readings that have had the last value,
  double usual_run_ = 1;                        // and how many usually do.
  std::array<double, 2> rests_ = {kNan, kNan};  // The last values at which it was taken for stuck.
  Index gap_ = 0;                               // Rows since the last good reading,
  Index last_gap_ = 0;                          // the length of the gap before,
  Index rows_to_forget_ = 0;  // and the good rows after which that no longer counts.
  Index stale_rows_ = 0;
  // Repeats are left out, so that the steps of a switch or of a coarse sensor are usual.
  SlidingScale changes_;
};

}  // namespace surefoot::detail

// The last values of a series as the network reads them: bounded, scaled, with gaps filled and a
// second copy without spikes. A value is `centre + unit · x`.
#pragma once

#include <vector>

#include "forecast/ahead/rows.hpp"
#include "forecast/cycles.hpp"
#include "forecast/support.hpp"

namespace surefoot::detail {

// The most steps that the network reads: eight long cycles, and at least 520.
inline Index context_length(Cycles cycles) { return 8 * std::max<Index>(cycles.long_period, 65); }

// A long gap is shortened by multiples of this, so that every phase stays.
inline Index gap_cycle(Cycles cycles) {
  const Index long_period = std::max<Index>(cycles.long_period, 1);
  return long_period * std::max<Index>(context_length(cycles) / 16 / long_period, 1);
}

// In reaches. Over the whole context, no change counts for more.
inline constexpr float kLargestUsualChange = 2;

class Context {
 public:
  // The values start and end with a number, and NaN is a gap. It allocates nothing once warm.
  void read(const std::vector<double>& values, Cycles cycles);

  Index rows() const { return length(raw); }
  // The spans over which the last few rows, and the last few cycles, are summed up.
  Index near() const { return std::max<Index>(period, 8); }
  Index recent() const { return std::max<Index>(3 * cycle, 24); }

  // Whether the value of row t tells where the series can lie. A negative spike does not.
  bool is_believed(Index t, double value) const {
    return value >= 0 || (value < 0 && clean[t] == raw[t]);
  }

  double centre = 0;
  double unit = 1;
  Support support;
  float zero = 0;   // Where 0 lies.
  float reach = 1;  // The usual range within a cycle.

  Index period = 1;       // The short cycle if one has passed, else 1.
  Index long_period = 1;  // The long cycle if one has passed, else `period`.
  Index cycle = 1;        // The long cycle if the values clearly have it, else `period`.

  RowWeights weights;  // 1 for a value, and nearly 0 for a gap.
  Row raw;
  Row clean;
  Row kept;     // `clean`, but `raw` in the last rows: only the network can tell an event there.
  Row is_zero;  // 1 or 0

 private:
  void bound(const std::vector<double>& values, Index block);
  bool has_long_cycle() const;
  void fill_gaps(const std::vector<double>& values, Index lag);
  void remove_spikes();
  void rescale();

  PhaseMedians season_;
  Row adjusted_, excess_;
};

}  // namespace surefoot::detail

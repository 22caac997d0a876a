// Large steps that the phase of the season, or an event in an input, announces: a nightly job,
// December's sales, a promotion.
//
// The models read clipped inputs and distrust large errors, so they would never learn these. Here
// an effect is learned as soon as it has recurred: when the last three errors at a phase, or at an
// input's events, agree with each other and not with 0. It is in the data's units, and is kept out
// of the lags.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "forecast/tracking/exogenous.hpp"
#include "forecast/tracking/season.hpp"

namespace surefoot::detail {

struct RecurringEffect {
  // Returns what it has added to the value.   noise: the deviation of an ordinary error
  double see(double error, double noise);

  std::array<double, 3> errors{};  // The newest first.
  double value = 0;
  double on_trial =
      0;  // What the last error added. It may have been chance, so the next must bear it out.
};

// A step in the series that is known in advance.
struct KnownStep {
  double of_phase = 0;
  double of_inputs = 0;
  // Of the first part, what only makes up for the guesses in a gap, and does not move the series.
  double after_gap = 0;

  double total() const { return of_phase + of_inputs; }
};

// Whether an error is mostly a known step that did not come.
inline bool failed_to_come(double step, double error) {
  constexpr double kNearer = 4;
  return kNearer * std::abs(error + step) < std::abs(error);
}

// How a prediction missed.
struct Miss {
  double error;
  double
      step_error;  // The raw step less the predicted one, and so blind to what was cleaned before.
  double deviation;  // Of an ordinary error; infinite while nothing may be concluded.
  double repeats;    // The share of values that repeat the last, on which nothing errs.
};

class KnownEffects {
 public:
  KnownEffects(Cycles cycles, Index inputs);

  // The step into the value that comes `ahead` after the next one. `exogenous` holds its row.
  KnownStep step(const Exogenous& exogenous, Index ahead = 0) const;

  // The same for the value that came `back` before the next one.
  double past_step(const Exogenous& exogenous, Index back) const;

  double phase_step(Index ahead) const;

  // The step that a change in one input is known to bring.
  double input_step(Index column, double change) const;

  // How many times larger than elsewhere the errors are at the next value's phase. Bounds go by the
  // first, and flags by the second, which is at least 1.
  double phase_spread() const;
  double phase_noise() const { return std::max(phase_spread(), 1.0); }

  // Learns from the next value, if it is there.
  void see(const Exogenous& exogenous, const Miss& miss);

  // Goes on to the next value, whether or not one was seen.
  void advance(bool was_missing);

  void serialize(Archive& archive);

 private:
  struct Phase {
    RecurringEffect effect;
    double noise = 1;
    double visits = 0;
    // Where the same gap ends here cycle after cycle, as a shop's night does, the step that the
    // guesses in it leave out.
    double after_gap = 0;
    double gaps = 0;
  };
  struct LongPhase {
    RecurringEffect effect;
  };
  struct Input {
    RecurringEffect effect;  // Per unit of the input.
    double reach = 0;        // The size of the change that it was learned from.
  };

  Index period() const { return static_cast<Index>(phases_.size()); }

  void see_after_gap(const Miss& miss);

  std::vector<Phase> phases_;
  std::vector<LongPhase> long_phases_;
  std::vector<Input> inputs_;
  Index phase_ = 0, long_phase_ = 0;
  bool is_after_gap_ = true;
  double missed_ =
      0;  // A phase's step that failed to come, so that the step back is not due either.
};

}  // namespace surefoot::detail

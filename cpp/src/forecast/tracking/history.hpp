// The trusted past of the series, and how unsure it is where guesses stand in for observations.
//
// The doubt is measured with a probe: a second past in which the first guess was one deviation
// higher. The gap g between the two predictions, in deviations, is the model's impulse response.
// Its squares add up to the variance in a gap.
#pragma once

#include "forecast/tracking/known_effects.hpp"
#include "forecast/tracking/lag_state.hpp"
#include "forecast/tracking/season.hpp"

namespace surefoot::detail {

// A one-step prediction.
struct Expectation {
  double mean = 0;
  double deviation = 0;
  double widening = 1;  // The deviation over that of an ordinary step.
  double response = 0;  // g

  Expectation widened(double factor) const {
    return {mean, deviation * factor, widening * factor, response};
  }
};

class History {
 public:
  History(Index lags, Cycles cycles, Index horizon);

  const LagState& lags() const { return lags_; }
  const Season& season() const { return season_; }
  Index time() const { return time_; }  // Of the next value.

  // How many of the newest values are guesses.
  Index unseen() const { return unseen_; }

  // Of the newest value, if that is a guess, given the deviation of a one-step error.
  double gap_deviation(double deviation, const SeriesScale& scale) const;

  // Null when nothing is in doubt.
  const LagState* probe() const { return doubt_ > 0 ? &probe_ : nullptr; }

  // Completes a prediction from the trusted past and, if there is one, from the probe.
  Expectation expect(double mean, double probed_mean, double deviation,
                     const SeriesScale& scale) const;

  // Forgets the lags and the season, and keeps the centre.
  void restart(double level);
  void set_centre(double centre) { lags_.above_centre = lags_.level - centre; }

  // Moves the level by a step that was known in advance, and so is no news to the lags.
  void announce(KnownStep step) {
    for (LagState* lags : {&lags_, &probe_}) {
      lags->level += step.total();
      lags->above_centre += step.after_gap;
    }
  }

  // Follows the series' scale, which has slid by this factor.
  void follow_scale(double factor);

  // Each of these takes one step in time.
  void append(double value, const SeriesScale& scale);
  void append_observation(double value, const SeriesScale& scale);
  void append_guess(const Expectation& expected, const SeriesScale& scale);
  void append_repeat(double value, Index run, const SeriesScale& scale);

  // Replaces the past by another telling of it.
  void adopt(const LagState& other);

  // Replaces the lags, and the season's last differences, by those of these last values. The
  // profiles stay. `known` holds the known step into each value.
  void read_again(const std::vector<double>& values, const std::vector<double>& known,
                  const SeriesScale& scale);

  // Appends a value to such another telling. Call it before the step in time.
  void extend(LagState& other, double value, const SeriesScale& scale) const;

  void serialize(Archive& archive);

 private:
  double added_variance(double response) const;
  double widen(double variance, double deviation, const SeriesScale& scale) const;

  void end_gap();

  LagState lags_;
  LagState probe_;
  Season season_;
  Index time_ = 0;
  Index unseen_ = 0;
  double doubt_ = 0;  // The first guess's variance, in units of an ordinary error's.
  double nudge_ = 1;  // How much higher the probe's guess is.
  double gap_variance_ = 0;
};

}  // namespace surefoot::detail

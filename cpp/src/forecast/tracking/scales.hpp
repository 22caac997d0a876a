// Running robust scales of a series. Every threshold in the Forecaster is a multiple of one of
// them, which makes it indifferent to the units of the data.
//
// Each is a slow average, which is precise, tethered to a sliding median, which is quick. So they
// follow a change of any size within some 20 steps, either way, and nothing is ever reset.
#pragma once

#include "forecast/tracking/lag_state.hpp"
#include "io/archive.hpp"
#include "robust/sliding_scale.hpp"

namespace surefoot::detail {

// The differences between raw observations. It depends on no model, so it stays right when the
// model has lost the series.
class RawChanges {
 public:
  // Returns whether the value repeats the last one. So does a filtered reading that has settled.
  bool see(double value);

  void correct_last(double value) { last_ = value; }

  double last() const { return last_; }
  Index values() const { return values_; }
  Index changes() const { return sizes_.count(); }

  // The deviation of the latest differences that were not 0; itself 0 before the first.
  double typical() const { return sizes_.deviation(); }

  void serialize(Archive& archive);

 private:
  SlidingScale sizes_;
  double last_ = 0;
  // The last difference, and the first of the run in which each has shrunk and kept its sign.
  double change_ = 0, first_change_ = 0;
  Index values_ = 0;
};

// How the latest errors compare with those of the last few hundred steps.
enum class Errors { kUsual, kLouder, kQuieter };

// The scale of the trusted history, and the size of the errors made on it.
class Scales {
 public:
  void start(double step, double spread);

  const SeriesScale& series() const { return series_; }

  // Of a one-step error.
  double deviation() const;

  Errors errors() const;

  // Whether the errors have been larger than usual for longer than a plant takes to settle.
  bool is_lost() const;

  // Of the jumps that are a habit of the series, spread over all steps.
  double jump_variance() const { return jump_variance_; }

  double repeats() const { return repeats_; }

  void see_repeat(bool repeated);
  void see_history(const LagState& lags);
  void see_habitual_jump(double jump);

  // An error that is no spike, for the averages.
  void see_error(double error);

  // Any error of a value that changed, for the sliding median.
  //   change: the typical raw change
  // Returns the factor by which the typical step has slid.
  double slide(double error, double change, bool has_inputs);

  void serialize(Archive& archive);

 private:
  double floor() const;
  double latest_error() const { return std::max(latest_errors_.deviation(), floor()); }

  SeriesScale series_;
  double fast_error_ = 1;
  double slow_error_ = 1;
  SlidingScale latest_errors_;
  double usual_error_ = 1;  // Follows the sliding median on a log scale.

  double jump_variance_ = 0;
  double repeats_ = 0;      // Share of observations that equal the one before.
  double former_step_ = 0;  // Before the last slide up.
  Index worse_for_ = 0;
  Index sliding_ = 0;  // Changes left in the slide of the typical step.
  Index steps_ = 0;
  Index errors_ = 0;
};

}  // namespace surefoot::detail

// What every interval method is. To add one, write its file and name it in method.cpp.
//
// An interval is [prediction − factor · below, prediction + factor · above]. The spreads `below`
// and `above` depend on the row but not on the level, and the factor on the level but not on the
// row. So one fit serves every level, and the intervals nest.
#pragma once

#include <memory>
#include <string_view>

#include <surefoot/elm_options.hpp>

#include "elm/readout.hpp"

namespace surefoot::detail::elm {

// Spreads never fall under this, so that a perfect fit still has quotients.
inline constexpr double kLeastSpread = 1e-14;

// The sampled training rows, as a method learns from them. All is in the network's units.
struct CalibrationRows {
  const ElmOptions& options;
  const Readout& readout;
  const Table& table;
  const Evaluation& fit;
  Matrix levels;   // see InputCoder::pooled_levels
  Matrix errors;   // (rows, outputs) leave-one-out residuals, as far as intervals must cover them
  Matrix clipped;  // the whole residuals, but a robust fit's outliers are cut down
  double total_rows;
  double optimism;  // how much larger new rows' errors are, since the layer has seen these targets
  Random& random;
  Executor& executor;

  Index rows() const { return table.size(); }
  Index outputs() const { return errors.cols(); }

  // Each output's weighted mean of tamed² · (1 − leverage)^power. Power 2 is the fit's own error.
  Vector mean_squares(int power) const;
};

// A block of new rows.
struct Query {
  const Readout& readout;
  Matrix inputs;
  Matrix hidden;  // centred
  Matrix prediction;
  Vector remoteness;  // see InputScaler
  Matrix levels;      // see InputCoder::pooled_levels
  Matrix lacking;     // see Blanks::variance
};

struct Spread {
  Matrix below, above;  // (rows, outputs)
};

class IntervalMethod {
 public:
  virtual ~IntervalMethod() = default;

  virtual void fit(const CalibrationRows& calibration) = 0;
  virtual Spread spread(const Query& query) const = 0;
  virtual void serialize(Archive& archive, const Readout& readout) = 0;

  // By default the spread is the deviation of a normal distribution.
  virtual double factor(Index output, double level) const;

  // Whether `spread` reads what a Query lacks.
  virtual bool minds_blanks() const { return false; }

  // May cut off parts of the bounds that the target cannot reach.
  virtual void trim(const Query& /*query*/, Interval& /*bounds*/) const {}

  // The deviation of a new observation, over the mean of the two spreads.
  virtual double deviation_factor(Index /*output*/) const { return 1; }
};

struct IntervalEntry {
  const char* name;
  std::unique_ptr<IntervalMethod> (*make)();  // null for "none"
  bool ridge_by_evidence;
};

const IntervalEntry& find_method(std::string_view name);

}  // namespace surefoot::detail::elm

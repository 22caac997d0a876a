// All that a fitted Elm needs to predict. Each call takes one block of checked rows.
#pragma once

#include "elm/columns/inputs.hpp"
#include "elm/columns/target_limits.hpp"
#include "elm/columns/targets.hpp"
#include "elm/intervals/blanks.hpp"
#include "elm/intervals/ranked.hpp"
#include "elm/logistic.hpp"
#include "elm/logits.hpp"

namespace surefoot::detail::elm {

struct Predictor {
  InputCoder inputs;
  TargetCoder targets;
  TargetLimits limits;
  Readout readout;
  LevelEffects effects;  // on the residuals of the rows that the layer was not designed from
  Blanks blanks;
  std::shared_ptr<IntervalMethod> interval;  // Null for "none". It does not change once fitted.
  Vector stretch;                            // (outputs) a factor on `interval`'s widths, or none
  LogitMap logit_map;                        // for a classifier
  LogisticReadout logistic;                  // for two classes under a table layer
  std::optional<RankedScores> new_scores;  // of rows given to `calibrate`; they overrule `interval`

  // In the network's units: with the effects of levels, without them, and from one to the other.
  Matrix outputs(MatrixView x) const { return with_effects(network_outputs(x), x); }
  Matrix network_outputs(MatrixView x) const;
  Matrix with_effects(Matrix outputs, MatrixView x, double sign = 1) const;

  Matrix mean(MatrixView x) const;
  Matrix deviation(MatrixView x) const;
  Interval bounds(MatrixView x, const Vector& factors) const;

  // (rows, outputs · quantiles), with an output's quantiles side by side.
  Matrix quantiles(MatrixView x, const Vector& probabilities) const;

  // What `new_scores` takes, from rows that were not learned from.
  RankedScores score(const Sample& rows, Executor& executor) const;

  // Each output's mean squared error on such rows, over what `interval` expects.
  Vector scaled_squares(const Sample& rows, Executor& executor) const;

  Matrix logits(MatrixView x) const;
  Matrix classes(MatrixView x) const;
  Matrix confident(MatrixView x, const Vector& factors) const;  // 1 or 0

  // What each output's spread is multiplied by at this level.
  Vector factors(double confidence_level) const;

 private:
  double stretch_of(Index output) const { return stretch.empty() ? 1 : stretch[output]; }
  Query query(MatrixView x) const;
  Interval output_bounds(const Query& query, const Spread& spread, const Vector& factors) const;
  Interval decoded_bounds(const Query& query, const Spread& spread, const Vector& factors) const;
};

}  // namespace surefoot::detail::elm

// Finds the effects of the calendar and the inputs: fixed features under a ridge, as in an ELM.
//
// There are two or three fits. Before each the rows get Student's t weights by their errors. The
// first chooses whether effects add or multiply, and its errors choose the calendar's finer
// columns.
#pragma once

#include <optional>

#include "forecast/effects/inputs.hpp"

namespace surefoot::detail {

// Effects are in the series' units if they add, and else in those of ln(value + shift).
struct FittedEffects {
  std::optional<double> shift;  // None if they add.
  std::vector<double> total;    // (rows)
  // (past) The share of each error that is put down to an event which was not of the usual size.
  std::vector<double> excess;
  Matrix parts;                // (horizon, parts)
  std::vector<double> doubts;  // (horizon) The variance that the effects add.
  // (horizon) The year's change since the origin, where that time of year has passed only once.
  std::vector<double> unconfirmed;
  std::vector<double> sizes;  // (parts) The root mean square of each where it is not 0.
  double widening;            // Makes up for the noise that the fit took from the past.
  // (past) The series as fitted with and without the effects, and the weights of its rows.
  Row whole, rest, weights;

  double plus(double value, double effect) const {
    return value + (shift ? (value + *shift) * std::expm1(effect) : effect);
  }
};

// Nothing if no effect is left.   values: (past), NaN for a row that is not to be fitted
std::optional<FittedEffects> fit_effects(const std::vector<double>& values,
                                         const Timeline& timeline,
                                         const std::vector<EffectInput>& inputs, bool has_dates);

}  // namespace surefoot::detail

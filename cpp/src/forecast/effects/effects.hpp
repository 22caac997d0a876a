// The layer of effects around the network: they are taken out of the past, the network forecasts
// the rest, and they are put back.
#pragma once

#include "forecast/ahead/outlook.hpp"
#include "forecast/effects/regression.hpp"

namespace surefoot::detail {

class Effects {
 public:
  // The arguments are Timeline's.
  Effects(const Window& window, const Matrix& future, const RowMeaning& meaning,
          Index first_position, Cycles cycles);

  // The past without effects, and as it came. Closed rows are gaps, and both ends have values.
  const std::vector<double>& adjusted() const { return adjusted_; }
  const std::vector<double>& given() const { return given_; }
  // The closed rows between those and the window's last value.
  Index closed_since() const { return closed_since_; }

  // Turns the network's forecast of a step into the series'.   parts: (parts), but for the base
  void put_back(Index step, StepOutlook& ahead, double* parts) const;

  // The part of an input that closes the series at this step, if one does.
  std::optional<Index> closure(Index step) const;

  // For each number of steps ahead, the error of a plain smoother with the effects over that
  // without.
  std::vector<double> gains(const std::vector<Index>& leads) const;

 private:
  std::optional<Index> closure_at(Index row) const;
  void add_effects(Index step, StepOutlook& ahead, double* parts) const;
  std::vector<bool> idle_phases() const;

  Timeline timeline_;
  std::vector<EffectInput> inputs_;
  std::vector<bool> is_idle_;  // (cycle)
  bool has_stopped_ = false, was_closed_ = false;
  std::optional<FittedEffects> fitted_;
  std::vector<double> adjusted_, given_;
  Index closed_since_ = 0;
};

}  // namespace surefoot::detail

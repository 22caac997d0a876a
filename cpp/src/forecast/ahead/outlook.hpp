// The pretrained network's forecast from one row of the window, in the data's units.
//
// The network reads no inputs. So their known effects are taken out of the values, and the forecast
// is that of a future in which the inputs stay as they are at the origin.
#pragma once

#include "forecast/ahead/network.hpp"
#include "forecast/tracking/known_effects.hpp"
#include "forecast/window.hpp"

namespace surefoot::detail {

// One step's distribution. The quantiles may pass a floor.
struct StepOutlook {
  Knots quantiles;
  double mean;

  double median() const { return quantiles[kMedianKnot]; }
  // How far the 90% interval reaches below and above the median.
  double below() const { return median() - quantiles[kLowerKnot]; }
  double above() const { return quantiles[kUpperKnot] - median(); }

  void shift(double by) {
    for (double& quantile : quantiles) quantile += by;
    mean += by;
  }
};

// It borrows its thread's memory, so a thread has one at a time. It allocates nothing once warm.
class Outlook {
 public:
  // Row `origin` has a value.
  Outlook(const Window& window, Index origin, Cycles cycles, const KnownEffects& effects);

  // Of the values that it has read, as they came.
  const Support& support() const { return support_; }

  // Steps count from 0 for the one after the origin.   steps, out: (count)
  void predict(const Index* steps, Index count, StepOutlook* out) const;

 private:
  const Features& read(const Window& window, Index origin, Cycles cycles,
                       const KnownEffects& effects);

  double input_effect_ = 0;  // At the origin.
  Support support_;
  const Features& features_;
  ForecastNetwork network_;
};

}  // namespace surefoot::detail

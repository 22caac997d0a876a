// The pretrained network's forecast, in the data's units.
#pragma once

#include "forecast/ahead/network.hpp"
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
};

// It borrows its thread's memory, so a thread has one at a time. It allocates nothing once warm.
class Outlook {
 public:
  // Row `origin` has a value.
  Outlook(const Window& window, Index origin, Cycles cycles);
  // The values start and end with a number, and NaN is a gap.
  Outlook(const std::vector<double>& values, Cycles cycles);

  const Context& context() const { return features_.context(); }

  // Steps count from 0 for the one after the origin.   steps, out: (count)
  void predict(const Index* steps, Index count, StepOutlook* out) const;

 private:
  const Features& features_;
  ForecastNetwork network_;
};

}  // namespace surefoot::detail

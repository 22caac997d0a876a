#include "forecast/tracking/simulation.hpp"

#include <cmath>

namespace surefoot::detail {

Simulation::Simulation(const SeriesStream& stream)
    : model_(stream.tracker()->model()),
      scale_(stream.tracker()->scales().series()),
      history_(stream.tracker()->history()),
      exogenous_(stream.exogenous()),
      effects_(stream.effects()),
      range_(stream.range()),
      work_(model_.workspace()) {
  scale_.centre_rate = 0;
  history_.adopt(stream.tracker()->origin());
}

void Simulation::restart(double level) {
  history_.restart(level);
  exogenous_.restart();
  knows_phase_ = false;
}

double Simulation::predict(const double* exog) {
  exogenous_.push(exog);
  const KnownStep known = effects_.step(exogenous_, ahead_++);
  history_.announce(knows_phase_ ? known : KnownStep{0, known.of_inputs});
  const Index time = history_.time();
  return model_.predict({history_.lags(), scale_, history_.season(), exogenous_, time, time - 1},
                        work_);
}

void Simulation::follow(double value, const double* exog) {
  const double prediction = predict(exog);
  history_.append(std::abs(value) <= kLargestValue ? value : prediction, scale_);
}

double Simulation::step(const double* exog) {
  const double prediction = predict(exog);
  history_.append(prediction, scale_);
  return range_.confine(prediction);
}

}  // namespace surefoot::detail

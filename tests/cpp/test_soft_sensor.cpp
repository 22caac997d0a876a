#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include <surefoot/surefoot.hpp>

#include "check.hpp"

namespace {

using surefoot::Estimate;
using surefoot::Index;
using surefoot::SoftSensor;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

std::vector<double> readings(Index t) { return {std::sin(t / 13.0), 50 + std::cos(t / 29.0)}; }
double truth(Index t) { return 2 * readings(t - 3)[0] - readings(t)[1]; }

// Gives the rows from `first` to before `end`, with a label every 10 rows, 4 rows late.
Estimate feed(SoftSensor& model, Index first, Index end) {
  Estimate estimate{};
  for (Index t = first; t < end; ++t) {
    estimate = model.update(readings(t));
    if (t % 10 == 4) model.label(truth(t - 4) + 0.02 * std::sin(1.0 * t * t), 4);
  }
  return estimate;
}

}  // namespace

TEST(soft_sensor_learns_from_late_labels_and_names_what_is_bad) {
  SoftSensor model;
  CHECK(std::isnan(feed(model, 0, 5).prediction));
  const Estimate last = feed(model, 5, 2000);
  CHECK_NEAR(last.prediction, truth(1999), 0.1);
  CHECK(last.lower < last.prediction && last.prediction < last.upper);
  CHECK(last.upper - last.lower < 0.3);

  CHECK(model.update(std::vector{readings(2000)[0], kNan}).bad_inputs == std::vector{false, true});
  CHECK(model.update(std::vector{9.0, readings(2001)[1]}).bad_inputs == std::vector{true, false});
  CHECK(model.label(0));
}

TEST(soft_sensor_goes_on_bit_for_bit_from_bytes_and_from_a_copy) {
  SoftSensor model;
  feed(model, 0, 203);
  SoftSensor loaded = SoftSensor::from_bytes(model.to_bytes()), copy = model;
  for (SoftSensor* each : {&model, &loaded, &copy}) feed(*each, 203, 700);
  CHECK(loaded.to_bytes() == model.to_bytes());
  CHECK(copy.to_bytes() == model.to_bytes());
  CHECK_THROWS(surefoot::FormatError, SoftSensor::from_bytes(surefoot::Forecaster().to_bytes()));
}

TEST(soft_sensor_keeps_the_labels_of_a_run_until_they_are_due) {
  SoftSensor model;
  const std::vector<double> x = {1};
  model.run(x, std::vector{7.0}, 4);
  model.run(x, std::vector{7.0 + 1e-13}, 2);  // Given later, and due sooner.
  CHECK(std::isnan(model.update(x).prediction));
  CHECK_NEAR(model.update(x).prediction, 7, 1e-12);
}

TEST(soft_sensor_refuses_bad_arguments_and_stays_as_it_was) {
  surefoot::SoftSensorOptions options;
  options.max_delay = 20;
  SoftSensor model(options);
  feed(model, 0, 50);
  const std::string before = model.to_bytes();
  CHECK_THROWS(std::invalid_argument, model.label(1, 21));
  CHECK_THROWS(std::invalid_argument, model.label(1, -1));
  CHECK_THROWS(std::invalid_argument, model.update(std::vector{1.0}));
  CHECK(model.to_bytes() == before);
  CHECK(model.n_inputs() == 2 && model.n_seen() == 50);
}

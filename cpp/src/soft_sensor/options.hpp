// The SoftSensor's options and size limits.
#pragma once

#include <surefoot/soft_sensor.hpp>

#include "support/options.hpp"

namespace surefoot::detail {

inline constexpr Index kMaxSensors = 100;
inline constexpr Index kMaxDelay = 100'000;

template <class Visit>
void list_options(SoftSensorOptions& options, Visit&& visit) {
  visit("max_delay", options.max_delay,
        in_range(1, kMaxDelay, "it counts rows, so average them to a longer step"));
  visit("confidence_level", options.confidence_level, valid_level());
  visit("missing_values", options.missing_values);
  visit("seed", options.seed);
  visit("find_marks", options.find_marks);
}

}  // namespace surefoot::detail

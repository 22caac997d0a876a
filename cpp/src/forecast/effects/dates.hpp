// What a Calendar says of a position, and the arithmetic of the Gregorian calendar.
// A day counts from 1 January 1970.
#pragma once

#include <optional>

#include <surefoot/calendar.hpp>

#include "forecast/cycles.hpp"
#include "io/archive.hpp"

namespace surefoot::detail {

inline constexpr double kDaysInYear = 365.2425;

// Throws std::invalid_argument.
void check_calendar(const Calendar& calendar);

void serialize_calendar(Archive& archive, std::optional<Calendar>& calendar);

// A day and a week for steps under a day, a week for days, and a year for weeks and months.
Cycles cycles_of(const Calendar& calendar);

// The usual step in days. A weekday counts as one.
double days_per_step(const Calendar& calendar);

Index day_of(const Calendar& calendar, Index position);

// 0 for Monday.
Index weekday_of(Index day);

struct Date {
  explicit Date(Index day);

  // Moves to any other day. It is quick within a month.
  void move_to(Index other);

  Index day;
  Index month;         // From 0.
  Index in_month;      // From 0.
  Index month_length;  // In days.
  Index from_easter;   // Days after that year's Western Easter Sunday.
};

}  // namespace surefoot::detail

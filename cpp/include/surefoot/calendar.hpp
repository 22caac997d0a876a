// The dates of a Forecaster's rows.
#pragma once

#include <vector>

#include <surefoot/matrix.hpp>

namespace surefoot {

enum class TimeUnit {
  kSeconds,
  kWeekdays,  // Monday to Friday.
  kMonths,
};

struct Holiday {
  Index day;    // Days since 1970 began.
  double name;  // Any number that its recurrences share, such as `level_code("Christmas Day")`.
};

// Times are on the wall clock, on which every day has 24 hours.
struct Calendar {
  double first_time = 0;  // Of position 0, in seconds since 1970 began.
  double step = 86'400;   // From one row to the next. Weekdays and months are whole.
  TimeUnit unit = TimeUnit::kSeconds;
  // Past and future ones, by rising day. They count for steps of a day or less.
  std::vector<Holiday> holidays = {};
};

}  // namespace surefoot

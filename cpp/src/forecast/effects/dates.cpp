#include "forecast/effects/dates.hpp"

#include <algorithm>
#include <cmath>

#include "forecast/options.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

constexpr double kSecondsInDay = 86'400;
constexpr double kFarthestTime = 1e13;  // About 300,000 years, in seconds.
constexpr double kFarthestDay = 1e12;   // Later days count as this one, so that nothing overflows.
constexpr Index kMaxHolidays = 100'000;

Index floor_div(Index a, Index b) { return a / b - (a % b < 0); }
Index floor_mod(Index a, Index b) { return a - b * floor_div(a, b); }

Index whole(double days) {
  return static_cast<Index>(std::floor(std::clamp(days, -kFarthestDay, kFarthestDay)));
}

// Months count from January 1970. A year that starts in March has its leap day last.
Index first_day(Index month) {
  constexpr Index kMonthsTo1970 = 1970 * 12 - 2, kDaysTo1970 = 719'468;  // From March of year 0.
  const Index year = floor_div(month + kMonthsTo1970, 12);
  const Index since_march = floor_mod(month + kMonthsTo1970, 12);
  const Index leap_days = floor_div(year, 4) - floor_div(year, 100) + floor_div(year, 400);
  return 365 * year + leap_days + (153 * since_march + 2) / 5 - kDaysTo1970;
}

Index month_of(Index day) {
  Index month = whole(static_cast<double>(day) * 12 / kDaysInYear) + 1;
  while (first_day(month) > day) --month;
  return month;
}

// The Sunday after the first full moon of spring, by the Gregorian epact.
Index easter(Index year) {
  const Index golden = floor_mod(year, 19), century = floor_div(year, 100);
  const Index correction = century - floor_div(century, 4) - floor_div(8 * century + 13, 25);
  Index moon = floor_mod(19 * golden + 15 + correction, 30);  // Days after 21 March.
  moon -= moon == 29 || (moon == 28 && golden > 10);
  const Index full_moon = first_day(12 * (year - 1970) + 2) + 20 + moon;
  return full_moon + 7 - (weekday_of(full_moon) + 1) % 7;
}

}  // namespace

void check_calendar(const Calendar& calendar) {
  if (!(std::abs(calendar.first_time) <= kFarthestTime)) {
    fail("first_time must be within ", kFarthestTime, " of 0, got ", calendar.first_time,
         "; give seconds since 1970 began");
  }
  check_range("the unit of time", static_cast<Index>(calendar.unit), 0,
              static_cast<Index>(TimeUnit::kMonths), "give seconds, weekdays or months");
  const bool is_counted = calendar.unit != TimeUnit::kSeconds;
  if (!(0 < calendar.step && calendar.step <= kFarthestTime) ||
      (is_counted && calendar.step != std::floor(calendar.step))) {
    fail("step must be positive, and whole for weekdays and months, got ", calendar.step,
         "; a day is 86400 seconds");
  }
  check_range("the number of holidays", static_cast<Index>(calendar.holidays.size()), 0,
              kMaxHolidays, "give those of the window and the horizon");
  Index before = -Archive::kMaxCount;
  for (const Holiday& holiday : calendar.holidays) {
    if (holiday.day <= before || !std::isfinite(holiday.name)) {
      fail("holidays must have rising days and finite names, got ", holiday.name, " on day ",
           holiday.day, "; sort them, and give each day one name");
    }
    before = holiday.day;
  }
}

void serialize_calendar(Archive& archive, std::optional<Calendar>& calendar) {
  if (archive.has("calendar")) calendar.emplace();
  if (!calendar) return;
  archive.scope("calendar", [&] {
    auto unit = static_cast<Index>(calendar->unit);
    std::vector<Index> days;
    std::vector<double> names;
    for (const Holiday& holiday : calendar->holidays) {
      days.push_back(holiday.day);
      names.push_back(holiday.name);
    }
    archive.field("first_time", calendar->first_time);
    archive.field("step", calendar->step);
    archive.field("unit", unit, 0, static_cast<Index>(TimeUnit::kMonths));
    archive.field("holidays", days);
    archive.field("names", names);
    if (!archive.loading()) return;
    archive.check(days.size() == names.size(), "names");
    calendar->unit = static_cast<TimeUnit>(unit);
    for (std::size_t i = 0; i < days.size(); ++i) calendar->holidays.push_back({days[i], names[i]});
    check_calendar(*calendar);
  });
}

Cycles cycles_of(const Calendar& calendar) {
  const double in_day = kSecondsInDay / calendar.step;
  double period = calendar.unit == TimeUnit::kMonths ? 12 / calendar.step : 0;
  if (calendar.unit == TimeUnit::kWeekdays && calendar.step == 1) period = 5;
  if (calendar.unit == TimeUnit::kSeconds)
    period = in_day == 1 ? 7 : days_per_step(calendar) == 7 ? 52 : in_day;
  if (period < 2 || period != std::floor(period) || kImpliedCycles * period > kMaxSeason) return {};
  return {static_cast<Index>(period), kImpliedCycles * static_cast<Index>(period)};
}

double days_per_step(const Calendar& calendar) {
  if (calendar.unit == TimeUnit::kSeconds) return calendar.step / kSecondsInDay;
  return calendar.step * (calendar.unit == TimeUnit::kMonths ? kDaysInYear / 12 : 1);
}

Index day_of(const Calendar& calendar, Index position) {
  const double steps = static_cast<double>(position) * calendar.step;
  if (calendar.unit == TimeUnit::kSeconds)
    return whole((calendar.first_time + steps) / kSecondsInDay);
  const Index first = whole(calendar.first_time / kSecondsInDay);
  if (calendar.unit == TimeUnit::kMonths) return first_day(month_of(first) + whole(steps));
  const Index since_monday = std::min<Index>(weekday_of(first), 4) + whole(steps);
  return first - weekday_of(first) + 7 * floor_div(since_monday, 5) + floor_mod(since_monday, 5);
}

Index weekday_of(Index day) { return floor_mod(day + 3, 7); }

Date::Date(Index of) : day(of) {
  const Index months = month_of(day), first = first_day(months);
  month = floor_mod(months, 12);
  in_month = day - first;
  month_length = first_day(months + 1) - first;
  from_easter = day - easter(1970 + floor_div(months, 12));
}

void Date::move_to(Index other) {
  const Index later = other - day;
  day = other;
  in_month += later;
  from_easter += later;
  if (in_month < 0 || in_month >= month_length) *this = Date(other);
}

}  // namespace surefoot::detail

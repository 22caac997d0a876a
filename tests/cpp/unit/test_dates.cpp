#include "forecast/effects/dates.hpp"

#include "../check.hpp"

using surefoot::Calendar;
using surefoot::Index;
using surefoot::TimeUnit;
using surefoot::detail::Date;
using surefoot::detail::day_of;

TEST(easter_falls_where_the_almanac_has_it) {
  // 1954-04-18, 1981-04-19, 2008-03-23, 2024-03-31 and 2038-04-25.
  for (const Index day : {-5737, 4126, 13'961, 19'813, 24'951}) CHECK(Date(day).from_easter == 0);
}

TEST(dates_follow_the_leap_years) {
  const Date leap(11'016), common(-25'509);  // 2000-02-29 and 1900-02-28.
  CHECK(leap.month == 1 && leap.in_month == 28 && leap.month_length == 29);
  CHECK(common.month == 1 && common.in_month == 27 && common.month_length == 28);
  Date moved(-30'000);
  for (Index day = -30'000; day < 30'000; day += 3) {
    moved.move_to(day);
    CHECK(moved.in_month == Date(day).in_month && moved.from_easter == Date(day).from_easter);
  }
}

TEST(steps_count_seconds_weekdays_or_months) {
  constexpr Index kFriday = 19'720;  // 2023-12-29
  constexpr double kNoon = (kFriday + 0.5) * 86'400;
  CHECK(day_of(Calendar{kNoon, 3600}, 11) == kFriday &&
        day_of(Calendar{kNoon, 3600}, 12) == kFriday + 1);
  const Calendar weekdays{kNoon, 1, TimeUnit::kWeekdays}, months{kNoon, 1, TimeUnit::kMonths};
  CHECK(day_of(weekdays, 1) == kFriday + 3 && day_of(weekdays, -5) == kFriday - 7);
  CHECK(day_of(months, 0) == kFriday - 28 && day_of(months, 3) == kFriday + 3 + 60);
}

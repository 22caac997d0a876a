// The window and the steps to forecast as one run of equal steps, on which effects are fitted.
#pragma once

#include <optional>
#include <vector>

#include "forecast/effects/dates.hpp"
#include "forecast/window.hpp"

namespace surefoot::detail {

// What the caller has said of the rows, beyond their numbers.
struct RowMeaning {
  std::optional<Calendar> calendar;
  std::vector<Index> categories;  // The exogenous columns whose numbers stand for levels.
};

// How long a step is. Without a calendar it is told from the season.
enum class Pace { kIntraday, kDaily, kWeekly, kMonthly, kOther };
Pace pace_of(const std::optional<Calendar>& calendar, Cycles cycles);

// The rows that effects should be fitted on; 0 if there can be none.
Index rows_for_effects(const RowMeaning& meaning, Cycles cycles, Index columns);

// The cycles that the network reads. It leaves a year of days to the effects.
Cycles without_year(Cycles cycles, const std::optional<Calendar>& calendar);

struct Timeline {
  static constexpr Index kMaxRows = 100'000;  // Of the past. Older rows are not read.

  // The window has a value, and its step 0 is at `first_position`.   future: (steps, columns)
  Timeline(const Window& window, const Matrix& future, const RowMeaning& meaning,
           Index first_position, Cycles cycles);

  Index rows() const { return inputs.cols(); }
  Index first_ahead() const { return rows() - horizon; }
  // Features look this far past the last row.
  Index margin() const { return 2 * day; }

  Index past = 0;  // The rows up to the last value.
  Index horizon;
  std::vector<double> values;     // (past), NaN in gaps
  std::vector<bool> is_stand_in;  // (past)
  Matrix inputs;                  // (columns, rows)
  std::vector<Index> days;        // (rows + margin) with a calendar; without, perhaps days from 0

  Pace pace;
  bool has_season;   // Without one the calendar has no year and no month.
  Index season = 1;  // The short cycle. A year of weeks is fitted as effects, and so is none.
  Index cycle = 1;   // The longest that the past holds often enough for a profile.
  Index day = 1;     // Steps in a day, and 1 for longer steps.
};

}  // namespace surefoot::detail

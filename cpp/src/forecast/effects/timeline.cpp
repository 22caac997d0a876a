#include "forecast/effects/timeline.hpp"

#include <algorithm>

#include "forecast/ahead/context.hpp"

namespace surefoot::detail {
namespace {

// With half as many days the loss on daily sales is a tenth higher.
constexpr Index kDailyRows = 1500, kSlowerRows = 600;
// Each holiday has then passed once.
constexpr Index kIntradayDays = 400, kMaxIntradayRows = 40'000;

bool is_year(Index steps) { return steps == 365 || steps == 366; }

Index steps_in_day(const std::optional<Calendar>& calendar, Cycles cycles) {
  if (calendar) return cycles_of(*calendar).period;
  return cycles.period % (7 * 24) == 0 ? cycles.period / 7 : cycles.period;
}

}  // namespace

Pace pace_of(const std::optional<Calendar>& calendar, Cycles cycles) {
  const Index period = cycles.period;
  if (!calendar) {
    if (period > 0 && period % 24 == 0) return Pace::kIntraday;
    return period == 7 ? Pace::kDaily : period == 52 ? Pace::kWeekly : Pace::kOther;
  }
  if (calendar->unit == TimeUnit::kMonths && calendar->step == 1) return Pace::kMonthly;
  const double days = days_per_step(*calendar);
  if (days >= 1) return days == 1 ? Pace::kDaily : days == 7 ? Pace::kWeekly : Pace::kOther;
  const Index day = steps_in_day(calendar, cycles);
  return day > 0 && period > 0 && period % day == 0 ? Pace::kIntraday : Pace::kOther;
}

Index rows_for_effects(const RowMeaning& meaning, Cycles cycles, Index columns) {
  const std::optional<Calendar>& calendar = meaning.calendar;
  const bool has_inputs = columns > 0 || (calendar && !calendar->holidays.empty());
  if (pace_of(calendar, cycles) == Pace::kIntraday) {
    return has_inputs * std::min(kIntradayDays * steps_in_day(calendar, cycles), kMaxIntradayRows);
  }
  const double days = calendar ? days_per_step(*calendar) : 0;
  if (!has_inputs && cycles.period == 0) return 0;
  if (days > 1) return kSlowerRows;
  return has_inputs || days == 1 || is_year(cycles.long_period) ? kDailyRows : 0;
}

Cycles without_year(Cycles cycles, const std::optional<Calendar>& calendar) {
  if (pace_of(calendar, cycles) != Pace::kDaily) return cycles;
  if (is_year(cycles.period)) return cycles_of(*calendar);
  return is_year(cycles.long_period) ? Cycles{cycles.period, kImpliedCycles * cycles.period}
                                     : cycles;
}

Timeline::Timeline(const Window& window, const Matrix& future, const RowMeaning& meaning,
                   Index first_position, Cycles given)
    : horizon(future.rows()), pace(pace_of(meaning.calendar, given)), has_season(given.period > 0) {
  const Cycles cycles = without_year(given, meaning.calendar);
  const Index whole = gap_cycle(cycles), origin = window.last_value_row(window.rows());
  const Index gap = Window::shortened(window.steps() - window.step(origin), whole) - 1;
  std::vector<std::pair<Index, Index>> valued;  // The rows with values and their ages.
  window.walk_back(origin, kMaxRows, whole,
                   [&](Index row, Index age) { valued.emplace_back(row, age); });
  past = valued.back().second + 1;
  if (pace == Pace::kIntraday) day = steps_in_day(meaning.calendar, cycles);
  if (pace != Pace::kWeekly) season = day > 1 ? day : std::max<Index>(cycles.period, 1);
  cycle = day > 1 && past >= 3 * 7 * day ? 7 * day : past >= 2 * season ? season : 1;

  values.assign(past, kNan);
  is_stand_in.resize(past);
  inputs = Matrix(window.columns(), past + gap + horizon, kNan);
  std::vector<Index> steps(rows() + margin());
  for (Index t = first_ahead(); t < length(steps); ++t)
    steps[t] = window.steps() + t - first_ahead();
  for (Index t = first_ahead(); t < rows(); ++t) {
    for (Index i = 0; i < inputs.rows(); ++i) inputs(i, t) = future(t - first_ahead(), i);
  }
  // Each row with a value, and the part of the gap after it that is kept.
  Index end = first_ahead();
  for (auto [row, age] : valued) {
    const Index first = past - 1 - age, step = window.step(row);
    values[first] = window.value(row);
    is_stand_in[first] = window.kind(row) == Window::Kind::kStandIn;
    for (Index t = first; t < end; ++t) steps[t] = step + t - first;
    for (; row < window.rows() && window.step(row) - step < end - first; ++row) {
      for (Index i = 0; i < inputs.rows(); ++i)
        inputs(i, first + window.step(row) - step) = window.inputs(row)[i];
    }
    end = first;
  }

  if (!meaning.calendar && !(pace == Pace::kDaily && is_year(given.long_period))) return;
  days = std::move(steps);
  const Calendar daily, &calendar = meaning.calendar ? *meaning.calendar : daily;
  for (Index& step : days) step = day_of(calendar, first_position + step);
}

}  // namespace surefoot::detail

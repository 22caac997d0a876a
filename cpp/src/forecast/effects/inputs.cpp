#include "forecast/effects/inputs.hpp"

#include <algorithm>
#include <map>

#include "robust/averages.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

using Cells = std::vector<double>;

constexpr double kNone = -kInfinity;  // The level of a blank, and of a day without a holiday.
constexpr Index kMaxLevels = 40;      // With columns of their own. Rarer ones share the flag.
constexpr double kLeastBlanks = 0.05;

// Values count as at most this many times the range of the middle 90% from the median. Ahead they
// may pass the past's range by the second share of it.
constexpr double kFence = 8, kReach = 0.25;

// A value means "closed" if this share of its rows are 0, with a log probability under the second.
constexpr double kClosedShare = 0.98, kClosedChance = -9;
// It takes two spells. For a switch, so many days of one count as another.
constexpr double kLeastSpells = 2, kDaysPerSpell = 14;

// Whether a blank may mean "none", as after a left merge. Rows without a sale often have no inputs
// at all, and such blanks would give the value away.
bool blanks_may_count(const Cells& cells, const Timeline& timeline) {
  double rows[2] = {}, blanks[2] = {};
  for (Index t = 0; t < timeline.past; ++t) {
    if (std::isnan(timeline.values[t]) || timeline.is_stand_in[t]) continue;
    rows[timeline.values[t] == 0] += 1;
    blanks[timeline.values[t] == 0] += std::isnan(cells[t]);
  }
  return blanks[0] > rows[0] * std::max(kLeastBlanks, blanks[1] / (2 * rows[1] + 4));
}

// Each blank repeats the last value, and the first ones take `first`.
void repeat_last(Cells& cells, double first) {
  for (double& cell : cells) first = cell = std::isnan(cell) ? first : cell;
}

void fill_blanks(Cells& cells, double with) {
  std::replace_if(cells.begin(), cells.end(), [](double x) { return std::isnan(x); }, with);
}

// An event that the blanks ahead repeat ends once it has lasted as long as the longest in the past.
//   cells: without blanks;  given: with them
void end_last_event(Cells& cells, const double* given, double usual, Index past) {
  Index longest = 0;
  for (Index t = 0, spell = 0; t < length(cells); ++t) {
    spell = cells[t] == usual ? 0 : spell + 1;
    if (t < past) longest = std::max(longest, spell);
    // An event that has never ended may be the new state.
    if (t == past - 1 && spell == longest &&
        std::count_if(&cells[0], &cells[past], [&](double x) { return x != usual; }) == spell)
      return;
    if (t >= past && std::isnan(given[t]) && spell > longest) cells[t] = usual;
  }
}

// Marks the rows that `has(t)` picks, if they were 0 beyond chance. A spell counts once, since one
// price or one promotion may meet one stock-out.
template <class Has>
bool find_closure(const Timeline& timeline, Has has, bool is_switch, EffectInput& input) {
  double rows[2] = {}, zeros[2] = {}, spells = 0;
  for (Index t = 0; t < timeline.past; ++t) {
    if (std::isnan(timeline.values[t])) continue;
    const bool is_picked = has(t);
    rows[is_picked] += 1;
    zeros[is_picked] += timeline.values[t] == 0;
    spells += is_picked && (t == 0 || !has(t - 1));
    if (rows[1] - zeros[1] > (1 - kClosedShare) * static_cast<double>(timeline.past)) return false;
  }
  spells += is_switch * std::floor(rows[1] / kDaysPerSpell / static_cast<double>(timeline.day));
  if (spells < kLeastSpells || zeros[1] < kClosedShare * rows[1] || zeros[0] == rows[0] ||
      spells * std::log((zeros[0] + 1) / (rows[0] + 2)) >= kClosedChance) {
    return false;
  }
  for (Index t = 0; t < timeline.rows(); ++t) input.is_closed[t] = input.is_closed[t] || has(t);
  return true;
}

// Past the horizon a flag does what it did at that phase, and a number stays.
void extend(Row& line, bool is_flag, const Timeline& timeline) {
  const Index rows = timeline.rows(), cycle = timeline.cycle;
  line.resize(rows + timeline.margin(), line.back());
  for (Index t = rows; t < length(line) && is_flag && rows > 4 * cycle; ++t)
    line[t] =
        static_cast<float>(median_of(line[t - cycle], line[t - 2 * cycle], line[t - 3 * cycle]));
}

// `cells` has no blanks, and `given` has. An unseen level is the usual one. Holidays have no
// `given`, and any of them counts.
void read_levels(Cells cells, const double* given, const Timeline& timeline, EffectInput& input) {
  std::map<double, std::pair<Index, Index>> seen;  // −count, and the first row
  for (Index t = 0; t < timeline.past; ++t) --seen.try_emplace(cells[t], 0, t).first->second.first;
  std::vector<std::pair<Index, Index>> order;
  for (const auto& level : seen) order.push_back(level.second);
  std::sort(order.begin(), order.end());
  const bool any_counts = !given;
  const double usual = any_counts ? kNone : cells[order[0].second];
  if (given) end_last_event(cells, given, usual, timeline.past);

  Row line(cells.size());
  for (Index t = 0; t < length(cells); ++t) {
    const bool is_unseen = t >= timeline.past && seen.count(cells[t]) == 0;
    if (t < timeline.rows()) input.is_unseen[t] = is_unseen;
    line[t] = cells[t] != usual && (any_counts || !is_unseen);
  }
  if (length(order) < 2) return;
  input.is_flag = true;
  input.line = std::move(line);
  if (length(cells) == timeline.rows()) extend(input.line, true, timeline);
  find_closure(timeline, [&](Index t) { return input.line[t] > 0; }, true, input);
  order.resize(std::min(length(order), 1 + kMaxLevels));
  for (const auto& [count, first] : order) {
    const auto has = [&, level = cells[first]](Index t) { return cells[t] == level; };
    if (find_closure(timeline, has, length(order) == 2, input)) continue;
    if (cells[first] == usual || length(order) == 2) continue;
    Row& flag = input.levels.emplace_back(timeline.rows());
    for (Index t = 0; t < length(flag); ++t) flag[t] = has(t);
  }
}

// The line of an input that has no blanks, and whether it is a flag.
std::pair<Row, bool> scaled(const Cells& cells, Index past) {
  Cells sample(cells.begin(), cells.begin() + past);
  const auto [least, most] = std::minmax_element(sample.begin(), sample.end());
  double low = *least, high = *most;
  if (low == high) return {};
  const bool is_flag =
      std::all_of(sample.begin(), sample.end(), [&](double x) { return x == low || x == high; });
  double middle = 2 * std::count(sample.begin(), sample.end(), low) >= past ? low : high;
  if (!is_flag) {
    const double usual = quantile(sample, 0.95) - quantile(sample, 0.05);
    middle = quantile(sample, 0.5);
    if (usual > 0) {
      low = std::max(low, middle - kFence * usual);
      high = std::min(high, middle + kFence * usual);
    }
  }
  const double range = high - low;
  Row line(cells.size());
  for (Index t = 0; t < length(cells); ++t) {
    line[t] = static_cast<float>(
        (std::clamp(cells[t], low - kReach * range, high + kReach * range) - middle) / range);
  }
  double sum = 0, squares = 0;
  for (Index t = 0; t < past; ++t) {
    sum += line[t] / static_cast<double>(past);
    squares += line[t] * line[t] / static_cast<double>(past);
  }
  const auto factor = is_flag ? 1 : static_cast<float>(0.5 / std::sqrt(squares - sum * sum));
  for (float& value : line) value *= factor;
  return {std::move(line), is_flag};
}

void read_numbers(const double* column, const Timeline& timeline, EffectInput& input) {
  Cells cells(column, column + timeline.rows());
  const Index past = timeline.past;
  Cells given(cells.begin(), cells.begin() + past);
  given.erase(std::remove_if(given.begin(), given.end(), [](double x) { return std::isnan(x); }),
              given.end());
  for (Index t = past; t < timeline.rows() && given.empty(); ++t)
    input.is_unseen[t] = !std::isnan(cells[t]);
  if (given.empty()) return;
  const auto [least, most] = std::minmax_element(given.begin(), given.end());
  const double low = *least, high = *most;
  if (length(given) < past && blanks_may_count(cells, timeline)) {
    if (low == high) {
      fill_blanks(cells, low == 0);
    } else {
      Cells present(cells.size()), zeroed = cells;
      for (Index t = 0; t < length(cells); ++t) present[t] = !std::isnan(cells[t]);
      fill_blanks(zeroed, 0);
      input.without_blanks = {scaled(present, past).first, scaled(zeroed, past).first};
    }
  }
  repeat_last(cells, length(given) < past ? quantile(given, 0.5) : low);
  const Index lows = std::count(&cells[0], &cells[past], low);
  if (low < high && lows + std::count(&cells[0], &cells[past], high) == past)
    end_last_event(cells, column, 2 * lows >= past ? low : high, past);
  std::tie(input.line, input.is_flag) = scaled(cells, past);
  if (input.line.empty()) {
    for (Index t = past; t < timeline.rows(); ++t) input.is_unseen[t] = cells[t] != low;
    return;
  }
  extend(input.line, input.is_flag, timeline);
  for (const double end : {low, high})
    find_closure(
        timeline, [&](Index t) { return cells[t] == end; }, input.is_flag && low == 0 && high == 1,
        input);
}

Cells holiday_names(const std::vector<Holiday>& holidays, const std::vector<Index>& days) {
  Cells names;
  auto next = holidays.begin();
  for (const Index day : days) {
    while (next != holidays.end() && next->day < day) ++next;
    names.push_back(next != holidays.end() && next->day == day ? next->name : kNone);
  }
  return names;
}

}  // namespace

std::vector<EffectInput> read_inputs(const Timeline& timeline, const RowMeaning& meaning) {
  std::vector<EffectInput> inputs;
  const auto next = [&](Index part) -> EffectInput& {
    const std::vector<bool> none(timeline.rows());
    return inputs.emplace_back(EffectInput{part, {}, false, {}, {}, none, none});
  };
  for (Index i = 0; i < timeline.inputs.rows(); ++i) {
    if (std::count(meaning.categories.begin(), meaning.categories.end(), i) == 0) {
      read_numbers(timeline.inputs.row(i), timeline, next(kFirstInputPart + i));
      continue;
    }
    Cells cells(timeline.inputs.row(i), timeline.inputs.row(i) + timeline.rows());
    if (blanks_may_count(cells, timeline)) fill_blanks(cells, kNone);
    const auto first = std::find_if(cells.begin(), cells.end(), [](double x) { return x == x; });
    repeat_last(cells, first == cells.end() ? kNone : *first);
    read_levels(cells, timeline.inputs.row(i), timeline, next(kFirstInputPart + i));
  }
  const std::optional<Calendar>& calendar = meaning.calendar;
  if (calendar && !calendar->holidays.empty() && days_per_step(*calendar) <= 1)
    read_levels(holiday_names(calendar->holidays, timeline.days), nullptr, timeline,
                next(kHolidaysPart));
  return inputs;
}

}  // namespace surefoot::detail

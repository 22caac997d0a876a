#include "forecast/effects/calendar_features.hpp"

#include <algorithm>

namespace surefoot::detail {
namespace {

// The span of the fitted days from which each cycle is tried. Over less than a year and a bit, the
// year cannot be told from a trend.
constexpr double kYearSpan = 1.05 * kDaysInYear, kMonthSpan = 100, kMonthlySpan = 35 * 30;

constexpr int kWeeks = 52;
constexpr Index kBroadHarmonics = 2, kYearHarmonics = 8;
constexpr int kLastDays = 3;                      // Of a month. They count from its end.
constexpr int kEasterFrom = -51, kEasterTo = 61;  // From Carnival to Corpus Christi.

// In deviations, what one of 52 weeks, and one of about 1,000 dates, needs to get a column.
constexpr double kWeekScore = 2.7, kDateScore = 3.1;
constexpr Index kMaxDates = 40;
constexpr float kLargestScore = 2.5;  // Of one row, so that no single one makes a date.

// The errors' ranks, spread about as normal scores are. A skewed series passes no test by its tail.
Row rank_scores(const Row& errors, const Row& seen) {
  constexpr float kLogitToNormal = 0.588f;
  std::vector<std::pair<float, int>> order;
  for (Index t = 0; t < length(errors); ++t) {
    if (seen[t] > 0) order.emplace_back(errors[t], static_cast<int>(t));
  }
  std::sort(order.begin(), order.end());
  Row scores(errors.size());
  const auto count = static_cast<float>(order.size());
  for (Index rank = 0; rank < length(order); ++rank) {
    const float below = static_cast<float>(rank) + 0.5f;
    scores[order[rank].second] = std::clamp(kLogitToNormal * std::log(below / (count - below)),
                                            -kLargestScore, kLargestScore);
  }
  return scores;
}

void add_flags(FeatureTable& table, const std::vector<int>& key, int groups) {
  for (int group = 0; group < groups; ++group)
    table.add_each([&](Index t) { return key[t] == group; });
}

}  // namespace

CalendarFeatures::CalendarFeatures(const Timeline& timeline, const Row& seen, bool has_dates)
    : timeline_(timeline), seen_(seen), has_dates_(has_dates) {
  if (timeline.days.empty() || !timeline.has_season) return;
  const std::vector<Index>& days = timeline.days;
  const Index first = std::find(seen.begin(), seen.end(), 1.0f) - seen.begin();
  const auto span = static_cast<double>(days[timeline.past - 1] - days[first]);
  const bool is_fine = timeline.pace == Pace::kDaily || timeline.pace == Pace::kWeekly;
  has_year_ = is_fine && span > kYearSpan;
  has_month_ = is_fine && has_dates && span > kMonthSpan;
  is_monthly_ = timeline.pace == Pace::kMonthly && span > kMonthlySpan;
  Date date(days.back());
  for (Index t = 0; t < timeline.rows() && (has_year_ || has_month_ || is_monthly_); ++t) {
    date.move_to(days[t]);
    dates_.push_back(date);
  }
}

template <class Group>
CalendarFeatures::Key CalendarFeatures::key(Group group) const {
  Key groups(dates_.size());
  for (Index t = 0; t < length(dates_); ++t) groups[t] = static_cast<int>(group(dates_[t]));
  return groups;
}

// From 0 to 52. Weekly rows near the origin's time of year lie in the middle of their weeks.
double CalendarFeatures::week_of(const Date& date) const {
  const double middle = timeline_.pace == Pace::kWeekly ? 3.5 : 0;
  const double years =
      (static_cast<double>(date.day - dates_[timeline_.past - 1].day) + middle) / kDaysInYear;
  const double part = years - static_cast<double>(static_cast<Index>(years));
  return (part + (part < 0)) * kWeeks;
}

// The network has the season of the months. Their weekdays and Easter move from year to year.
void CalendarFeatures::add_month_lengths(FeatureTable& table) const {
  table.open_block(kMonthPart);
  table.add_each([&](Index t) { return dates_[t].month_length == 29; });
  table.open_block(kMonthPart);
  for (Index weekday = 0; weekday < 7; ++weekday) {
    table.add_each([&](Index t) {
      const Index extra = dates_[t].month_length - 28;
      return (weekday_of(dates_[t].day - weekday) < extra) - static_cast<double>(extra) / 7;
    });
  }
  table.open_block(kDatesPart);
  for (const auto& [from, to] : {std::pair<Index, Index>{-8, 0}, {0, 2}}) {
    table.add_each([&, from = from, to = to](Index t) {
      const Date& start = dates_[t];
      const Index inside =
          std::min(to, start.from_easter + start.month_length) - std::max(from, start.from_easter);
      return static_cast<double>(std::max<Index>(inside, 0)) / static_cast<double>(to - from);
    });
  }
}

void CalendarFeatures::add_smooth(FeatureTable& table) const {
  const bool is_weekly = timeline_.pace == Pace::kWeekly;
  Row turns(dates_.size());
  if (is_monthly_) add_month_lengths(table);
  if (has_year_) {
    for (Index t = 0; t < length(turns); ++t)
      turns[t] = static_cast<float>(week_of(dates_[t]) / kWeeks);
    Index count = 0;
    for (Row& wave : waves(turns, kYearHarmonics)) {
      if (count == 0 || count == 2 * kBroadHarmonics) table.open_block(kYearPart);
      table.add(std::move(wave));
      ++count;
    }
  }
  if (has_year_ && is_weekly) {
    table.open_block(kYearPart);
    add_flags(table, key([&](const Date& date) { return week_of(date); }), kWeeks);
    table.open_block(kDatesPart);
    add_flags(table, key([](const Date& date) { return std::floor(date.from_easter / 7.0) + 2; }),
              4);
  }
  if (!has_month_) return;
  for (Index t = 0; t < length(turns); ++t)
    turns[t] = static_cast<float>(dates_[t].in_month) / static_cast<float>(dates_[t].month_length);
  table.open_block(kMonthPart);
  for (Row& wave : waves(turns, is_weekly ? 2 : 3)) table.add(std::move(wave));
}

// Each group's sum of scores, in deviations; NaN for a group without rows.
std::vector<double> CalendarFeatures::group_scores(const Key& key, const Row& scores) const {
  const Index groups = *std::max_element(key.begin(), key.end()) + 1;
  std::vector<double> sums(groups), counts(groups);
  for (Index t = 0; t < length(scores); ++t) {
    if (key[t] < 0) continue;
    sums[key[t]] += scores[t];
    counts[key[t]] += seen_[t];
  }
  for (Index group = 0; group < groups; ++group)
    sums[group] = counts[group] > 0 ? std::abs(sums[group]) / std::sqrt(counts[group]) : kNan;
  return sums;
}

// Whether chi-squared lies a deviation above what it would be if the groups did not differ.
bool CalendarFeatures::is_telling(const Key& key, const Row& scores) const {
  double squares = 0, groups = 0;
  for (const double score : group_scores(key, scores)) {
    if (std::isnan(score)) continue;
    squares += score * score;
    ++groups;
  }
  return squares > groups + std::sqrt(2 * groups);
}

std::vector<Row> CalendarFeatures::odd_dates(const Row& scores, std::vector<bool>& taken) const {
  std::vector<Key> keys;
  const bool is_weekly = timeline_.pace == Pace::kWeekly;
  if (is_weekly) {
    keys.push_back(key([&](const Date& date) { return week_of(date); }));
  } else {
    keys.push_back(key([](const Date& date) { return 31 * date.month + date.in_month; }));
    keys.push_back(key([](const Date& date) {  // Such as the fourth Thursday.
      return 35 * date.month + date.in_month / 7 * 7 + weekday_of(date.day);
    }));
    keys.push_back(key([](const Date& date) {  // Such as the last Monday.
      return date.month_length - date.in_month <= 7 ? 7 * date.month + weekday_of(date.day) : -1;
    }));
    keys.push_back(key([](const Date& date) {
      return date.from_easter <= kEasterTo ? std::max<Index>(date.from_easter - kEasterFrom, -1)
                                           : -1;
    }));
  }
  std::vector<std::tuple<double, Index, Index>> found;  // −score, key, group
  for (Index k = 0; k < length(keys); ++k) {
    const std::vector<double> groups = group_scores(keys[k], scores);
    for (Index group = 0; group < length(groups); ++group) {
      if (groups[group] > (is_weekly ? kWeekScore : kDateScore))
        found.emplace_back(-groups[group], k, group);
    }
  }
  std::sort(found.begin(), found.end());
  found.resize(std::min(length(found), kMaxDates));

  std::vector<Row> columns;
  for (const auto& [score, k, group] : found) {
    std::vector<Index> rows;
    for (auto at = keys[k].begin();
         (at = std::find(at, keys[k].end(), static_cast<int>(group))) != keys[k].end(); ++at)
      rows.push_back(at - keys[k].begin());
    Index fresh = 0;  // Most of its rows must not have a column yet.
    for (const Index t : rows) fresh += t >= length(taken) ? 0 : taken[t] ? -1 : 1;
    if (fresh <= 0) continue;
    Row& column = columns.emplace_back(dates_.size());
    for (const Index t : rows) {
      column[t] = 1;
      if (t < length(taken)) taken[t] = true;
    }
  }
  return columns;
}

std::vector<bool> CalendarFeatures::add_fine(FeatureTable& table, const Row& errors,
                                             const std::vector<Row>& shapes) const {
  std::vector<bool> taken(errors.size());
  if (!has_year_ && !has_month_) return taken;
  const Row scores = rank_scores(errors, seen_);
  const bool is_daily = timeline_.pace == Pace::kDaily;
  const Key days = key([](const Date& date) {
    const Index left = date.month_length - date.in_month;
    return left <= kLastDays ? 31 - left : date.in_month;
  });
  if (is_daily && has_month_ && is_telling(days, scores)) {
    table.open_block(kMonthPart);
    add_flags(table, days, 31);
  }
  if (!has_year_) return taken;

  // A week's column is a tent, which falls to 0 at the weeks beside it.
  const Key weeks = key([&](const Date& date) { return week_of(date); });
  if (is_daily && is_telling(weeks, scores)) {
    table.open_block(kYearPart);
    std::vector<Row> tents(kWeeks, Row(dates_.size()));
    for (Index t = 0; t < length(dates_); ++t) {
      const auto later = static_cast<float>(week_of(dates_[t]) - weeks[t]);
      tents[weeks[t] % kWeeks][t] = 1 - later;
      tents[(weeks[t] + 1) % kWeeks][t] = later;
    }
    for (Row& tent : tents) table.add(std::move(tent));
  }

  const std::vector<Row> odd = has_dates_ ? odd_dates(scores, taken) : std::vector<Row>();
  if (odd.empty()) return taken;
  table.open_block(kDatesPart);
  for (const Row& column : odd) table.add(column);
  for (const Row& shape : shapes) {  // A holiday takes more from a working day.
    float mean = 0;
    for (Index t = 0; t < timeline_.cycle; ++t)
      mean += shape[t] / static_cast<float>(timeline_.cycle);
    table.open_block(kDatesPart);
    for (const Row& column : odd) {
      // A date that keeps its weekday would only get its own column again.
      const auto first = std::find(column.begin(), column.end(), 1.0f);
      const auto second = std::find(first + 1, column.end(), 1.0f);
      if (second == column.end() || (second - first) % timeline_.cycle == 0) continue;
      table.add_each([&](Index t) { return column[t] * (shape[t] - mean); });
    }
  }
  return taken;
}

}  // namespace surefoot::detail

// The calendar's columns: the year, the month, and single dates.
//
// Smooth waves are always tried. The finer columns are many, so they join only if the errors of a
// first fit show them: the weeks of the year, the days of the month, and each date whose errors
// agree from year to year, such as 25 December, the fourth Thursday of November or Good Friday.
#pragma once

#include "forecast/effects/features.hpp"
#include "forecast/effects/timeline.hpp"

namespace surefoot::detail {

class CalendarFeatures {
 public:
  // Without `has_dates` the timeline's days count from any day, and so tell only the year.
  //   seen: (past) 1 for each row that is fitted, and else 0
  CalendarFeatures(const Timeline& timeline, const Row& seen, bool has_dates);

  void add_smooth(FeatureTable& table) const;

  // Returns for each past row whether it has got a column for its date.
  //   errors: (past);  shapes: see `season_shapes`
  std::vector<bool> add_fine(FeatureTable& table, const Row& errors,
                             const std::vector<Row>& shapes) const;

 private:
  using Key = std::vector<int>;  // The group that each row falls in, or −1.

  template <class Group>
  Key key(Group group) const;
  std::vector<double> group_scores(const Key& key, const Row& scores) const;
  bool is_telling(const Key& key, const Row& scores) const;
  std::vector<Row> odd_dates(const Row& scores, std::vector<bool>& taken) const;
  double week_of(const Date& date) const;
  void add_month_lengths(FeatureTable& table) const;

  const Timeline& timeline_;
  const Row& seen_;
  std::vector<Date> dates_;
  bool has_dates_, has_year_ = false, has_month_ = false, is_monthly_ = false;
};

}  // namespace surefoot::detail

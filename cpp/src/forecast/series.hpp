// One series: its window, the one-step model that tracks it, and the forecasts of the two together.
// The arguments have been checked. NaN is a missing value, and infinity one that is also flagged.
#pragma once

#include <optional>

#include "forecast/effects/effects.hpp"
#include "forecast/record.hpp"
#include "forecast/season_search.hpp"
#include "forecast/tracking/stream.hpp"
#include "forecast/window.hpp"

namespace surefoot::detail {

class Series {
 public:
  // `search` is there if the options ask for one.
  Series(const ForecasterOptions& options, const std::optional<SeasonSearch>& search, Index columns,
         const RowMeaning& meaning);

  // The window then has room for the rows that the effects need.
  void set_meaning(const RowMeaning& meaning);

  const Window& window() const { return window_; }
  const SeriesStream& stream() const { return stream_; }
  Cycles cycles() const;
  Cycles network_cycles() const { return without_year(cycles(), meaning_.calendar); }
  bool has_values() const { return window_.last_value_row(window_.rows()) >= 0; }

  // `given` is the value as it came.   exog: (columns);  rows_to_come: see Record::advance
  Step update(double value, double given, const double* exog, Index rows_to_come);

  // Takes a window in which rows have changed, up to the step `newest`. The one-step model keeps
  // its weights, and reads its lags again.
  void revise(Window window, Index newest);

  // It has values.   exog: (steps, columns)
  Distribution forecast(const Matrix& exog, const std::vector<double>& levels,
                        Index first_position) const;

  void serialize(Archive& archive) const;
  static Series load(Archive& archive, const ForecasterOptions& options, Index columns,
                     const RowMeaning& meaning);

 private:
  Index capacity(Index columns) const;
  void learn_again(Index rows_to_come);
  void set_categories();
  Distribution forecast_from(const Window& window, bool skips_wild_end, const Matrix& exog,
                             const std::vector<double>& levels, Index first_position) const;
  std::optional<Effects> find_effects(const Window& window, const Matrix& exog,
                                      Index first_position) const;
  void join_free_run(std::vector<StepOutlook>& ahead, Index gap, const Matrix& exog,
                     const std::vector<double>& gains) const;
  void serialize_parts(Archive& archive);

  ForecasterOptions options_;
  RowMeaning meaning_;
  std::optional<SeasonSearch> search_;
  Window window_;
  SeriesStream stream_;
  Record record_;
};

}  // namespace surefoot::detail

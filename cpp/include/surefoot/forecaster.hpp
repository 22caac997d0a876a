// Forecasts, intervals and outlier flags for one dirty series, learned as it arrives.
// docs/forecasting.md shows its use, and docs/methods/forecaster.md how it works.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <surefoot/calendar.hpp>
#include <surefoot/matrix.hpp>
#include <surefoot/model.hpp>
#include <surefoot/progress.hpp>
#include <surefoot/trace.hpp>

namespace surefoot {

namespace detail {
struct PackedSeries;
}

struct ForecasterOptions {
  Index lags = 8;               // Past differences of the series, and of each exogenous column.
  std::optional<Index> season;  // Steps per cycle, such as 24 for hourly data.
  Index horizon = 1;            // The most steps that `distribution` gives.
  double confidence_level = 0.9;
  std::vector<double> missing_values;  // Read as NaN, also where rounded to float.
  Index max_burst = 1;                 // The longest run of outliers to bridge.
  double outlier_threshold = 6.0;      // In predictive standard deviations.
  double dof = 4.0;                    // Of the noise model; lower distrusts large errors more.
  std::vector<Index> hidden_layer_sizes = {8};
  std::uint64_t seed = 0;

  std::optional<Index> long_season = {};  // Steps per long cycle; by default 7 seasons.
  bool find_season = true;                // Looks for both in the data, unless `season` is given.
  // Predictions and bounds keep within these. Without `min_value` they stay at or above 0 while
  // every good value has.
  std::optional<double> min_value = {};
  double max_value = std::numeric_limits<double>::infinity();
  bool exog_shares_missing_values = true;  // Whether `missing_values` holds for exogenous columns.
  std::vector<double> exog_missing_values = {};  // Read as NaN in those alone.
  // Whether to find marks for "missing" that are not listed, such as −9999, in every column.
  bool find_marks = true;
  std::optional<Index> window = {};  // The rows kept; by default those that a forecast reads.
};

// Each vector is (steps), and NaN before the first observation. The median is the best point for
// absolute error, and the mean is the expected value. The bounds hold both.
struct Distribution {
  std::vector<double> median;
  std::vector<double> mean;
  std::vector<double> lower;
  std::vector<double> upper;
  Matrix quantiles;  // (steps, levels)
  // (steps, 5 + columns) What the median is made of: the base, the year, the month, single dates,
  // the holidays, and each exogenous column.
  Matrix parts;
  // The correlation of each step's error with the sum of the errors before it.
  std::vector<double> persistence;
};

// The rows that a Forecaster keeps, oldest first. Of a long gap it keeps only the start.
struct KeptRows {
  std::vector<Index> positions;   // See `Forecaster::place`.
  std::vector<double> values;     // NaN where missing, infinite or a mark.
  Matrix exog;                    // (rows, columns)
  std::vector<bool> is_stand_in;  // Whether it was rebuilt from the state in an older file.
};

// What `Forecaster::place` made of each row. A row that was not new or changed has no prediction,
// and neither has a changed one once the window has lost the first rows.
struct Placement {
  Trace trace;
  std::vector<bool> is_learned;
};

// An exogenous row belongs to the step that it helps to predict. The first call to `update` or
// `run` fixes the number of columns, which may be none. NaN in a column repeats its last value,
// but a column of one value and many NaNs is a flag.
class SUREFOOT_EXPORT Forecaster final : public Model {
 public:
  explicit Forecaster(const ForecasterOptions& options = {});
  Forecaster(const Forecaster&);
  Forecaster(Forecaster&&) noexcept;
  Forecaster& operator=(const Forecaster&);
  Forecaster& operator=(Forecaster&&) noexcept;
  ~Forecaster() override;

  static Forecaster load(const std::filesystem::path& path);
  static Forecaster from_bytes(std::string_view bytes);

  const ForecasterOptions& options() const;

  // The number of exogenous columns; nothing before the first row.
  std::optional<Index> n_exog() const;

  // The steps in the short and the long cycle; empty without a season.
  std::vector<Index> seasons() const;

  // The rows taken so far, missing ones included.
  Index n_seen() const;

  // The marks for "missing" that it has found, in the series or in an exogenous column.
  std::vector<double> marks() const;

  KeptRows history() const;

  // Gives the rows dates, so that forecasts know the year, the month and the holidays. Before the
  // first row it also sets a season that was to be found. Call it again to add later holidays.
  void set_calendar(const Calendar& calendar);

  // Says that the numbers in these exogenous columns stand for levels, as `level_code`'s do. Call
  // it before a column's first number.
  void set_categories(const std::vector<Index>& columns);

  // Predicts, then learns. NaN is a missing value, and infinity an outlier.   exog: (columns)
  Step update(double y, VectorView exog = {});

  // The same for many rows.   y: (rows), exog: (rows, columns)
  Trace run(VectorView y, MatrixView exog = {}, const Progress& progress = {});

  // Learns rows at rising positions. A position counts steps, and the first row that `update` or
  // `run` takes has 0. Steps that are left out are gaps. A row at a position that has passed fills
  // or corrects the window, where NaN erases nothing; one that is older than the window is skipped.
  // While the window holds all rows, the model is then as if they had come in order.
  //   positions, y: (rows), exog: (rows, columns)
  Placement place(const std::vector<Index>& positions, VectorView y, MatrixView exog = {},
                  const Progress& progress = {});

  // That of the row that `update` would take.
  Index next_position() const;

  // The next `steps` values, at most `horizon` of them, with the quantiles at `levels`, each
  // between 0 and 1.   exog: (steps, columns)
  Distribution distribution(Index steps, MatrixView exog = {}, VectorView levels = {}) const;

  // That of the running total, such as the demand over a lead time. Its base takes up what the
  // other parts leave of its median.
  Distribution cumulative(Index steps, MatrixView exog = {}, VectorView levels = {}) const;

  // Feeds the one-step model its own predictions for any number of steps, and learns nothing. It
  // starts from the model's own past, or else from `history`.
  //   exog: (steps, columns), history: (rows), history_exog: (rows, columns)
  std::vector<double> simulate(Index steps, MatrixView exog = {}, VectorView history = {},
                               MatrixView history_exog = {}, const Progress& progress = {}) const;

 private:
  friend struct detail::PackedSeries;
  struct Impl;
  explicit Forecaster(std::unique_ptr<Impl> impl);

  static Forecaster read(detail::Archive& archive);
  const char* kind() const override;
  void write(detail::Archive& archive) const override;

  std::unique_ptr<Impl> impl_;
};

}  // namespace surefoot

// The exogenous inputs: filled in where missing, scaled, and kept with their lags.
#pragma once

#include <vector>

#include "forecast/tracking/flag_reader.hpp"
#include "io/archive.hpp"

namespace surefoot::detail {

// One input's scale. Only a value that differs from the last teaches it, so neither a rest nor a
// sensor that is stuck on a wild value moves it.
struct InputScale {
  double centre = 0;
  double spread = 0;    // 0 until the input first moves.
  double step = 0;      // The deviation of its changes.
  double activity = 1;  // The share of steps at which it changes.
  Index seen = 0;       // Changes that the averages rest on.
  Index changes = 0;
  std::vector<double> latest;  // The values after the latest changes, oldest first.

  // The distance from the centre, cut off at the fence.
  double bounded(double value) const;

  // `is_lost`: the model errs far more than it used to.
  void learn(double value, double last, bool is_lost);

  void serialize(Archive& archive);

 private:
  void slide(bool is_lost);
};

class Exogenous {
 public:
  Exogenous(Index count, Index lags);

  Index count() const { return static_cast<Index>(columns_.size()); }

  // (1 + lags, count): each column's level, then its differences, newest first.
  const std::vector<double>& inputs() const { return inputs_; }

  // The newest row's change in a column, in the data's units, and whether that was an event: a
  // change far larger than the average step's.
  double change(Index column) const { return columns_[column].change; }
  bool is_event(Index column) const;

  // How much wider an interval should be because the inputs lie outside their usual range.
  double novelty() const;

  void set_category(Index column) { columns_[column].reader.set_category(); }

  // See FlagReader::count.   row: (count)
  void count_cells(const double* row);

  // Appends a row (count), in which NaN repeats the column's last value.
  void push(const double* row);

  // The same, and the scales follow the data. See InputScale::learn.
  void learn(const double* row, bool is_lost);

  // Forgets the lags and keeps the scales, as if each column had always stood at its next value.
  void restart();

  void serialize(Archive& archive);

 private:
  struct Column {
    FlagReader reader;
    InputScale scale;
    double last = 0;
    double change = 0;  // Of the newest row, and not saved.
    bool has_past = false;
  };

  std::vector<Column> columns_;
  std::vector<double> inputs_;
};

}  // namespace surefoot::detail

// From the columns of X to the inputs of a layer, which are standardised numbers without gaps.
//
//   number    Itself. A missing cell is the median.
//   time      The same, and the weekday, the days of the year and the month, the hour, and how long
//             after each of the two time columns before it.
//   category  A flag for each of the commonest levels, and the level's mean target.
//
// A number or a time that is missing now and then also gets a flag for that.
#pragma once

#include <map>

#include <surefoot/elm_columns.hpp>
#include <surefoot/elm_options.hpp>

#include "elm/columns/level_effects.hpp"
#include "elm/columns/levels.hpp"
#include "elm/columns/scaling.hpp"
#include "elm/sample.hpp"

namespace surefoot::detail::elm {

class InputCoder {
 public:
  InputCoder() = default;
  // targets: the sample's, in the network's units. With `screens`, a wide table keeps its best
  // inputs.
  InputCoder(const Sample& sample, const Matrix& targets, const ElmOptions& options, bool screens,
             Executor& executor);

  Index columns() const { return columns_; }
  Index size() const { return length(inputs_); }

  // Ascending. The others were screened out.
  Indices used_columns() const;
  bool is_category(Index column) const;
  bool is_time(Index column) const;

  // Whether the cell is a missing number, or a level that the layer does not know.
  bool lacks(Index column, double cell) const;

  // x with a column that every row lacks, and inputs with a time's own value at its mean.
  Matrix blanked(Matrix x, Index column) const;
  Matrix without_value(Matrix inputs, Index column) const;

  // (rows, categories) The levels, with NaN for those that have a flag; and with one level for all
  // that the layer does not know.
  Matrix unflagged_levels(MatrixView x) const;
  Matrix pooled_levels(MatrixView x) const;
  Index categories() const { return length(categories_); }

  void forget_folds();  // see Levels

  // For each input, a number that the flags of one category share and no other input has.
  Indices families() const;

  // (rows, size). Rows that are learned from give their `keys`, and new rows none.
  Matrix apply(MatrixView x, const Vector& keys = {}) const;

  // See InputScaler.
  Vector remoteness(MatrixView x) const { return scaler_.remoteness(unscaled(x, {})); }

  // Values that have become common in `x`, but that no input tells from others.
  std::vector<ColumnValue> unlearned(const Matrix& x, bool learns_levels) const;

  // See Elm::unseen_columns.
  Indices unseen_columns(MatrixView x, const LevelEffects& effects) const;

  void serialize(Archive& archive, const ElmOptions& options);

 private:
  // Files hold these numbers.
  enum Reading : Index {
    kValue,
    kIsMissing,
    kIsLevel,
    kLevelMean,
    kWeekday,
    kDay,
    kHour,
    kDayOfMonth,
    kSince
  };
  struct Input {
    Index column;
    Reading reading;
    double level = 0;  // for kIsLevel
    Index output = 0;  // for kLevelMean
    Index other = 0;   // the column of the earlier time, for kSince
  };

  Index category_of(Index column) const;  // its place among the categories
  void note_kinds(const ElmOptions& options);
  void add_number(Index column, const Vector& cells);
  void add_category(Index column, const Sample& sample, const Matrix& targets, Index most_flags);
  double read(const Input& input, MatrixView x, Index row, Index fold) const;
  Matrix unscaled(MatrixView x, const Vector& keys) const;
  void serialize_inputs(Archive& archive);

  Index columns_ = 0;
  Indices categories_, times_;  // columns, ascending
  std::vector<Input> inputs_;
  std::map<Index, Levels> levels_;  // by column
  InputScaler scaler_;
};

}  // namespace surefoot::detail::elm

#include "elm/columns/inputs.hpp"

#include <algorithm>
#include <cmath>

#include "elm/columns/screen.hpp"
#include "elm/limits.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr double kUnknownLevel = -1e300;  // No code is this, nor is a missing cell's level.
constexpr Index kEarlierTimes = 2;        // columns that each time is compared with

// A category has at most kMaxFlags flags, and fewer where all together would pass kAllFlags.
constexpr Index kMaxFlags = 40, kAllFlags = 1600;

constexpr Index kFewLevels = 4;       // Flags alone serve this many.
constexpr Index kMaxMeanOutputs = 8;  // Further outputs or classes get no means of their own.

// A robust fit's targets are in median distances from their median. Wild ones count as this.
constexpr double kMaxAveraged = 8;

constexpr Index kLeastUnlearned = 10;  // rows with a new value, before it is worth a word

constexpr double kSecondsPerHour = 3600, kSecondsPerDay = 24 * kSecondsPerHour;

double modulo(double value, double period) { return value - period * std::floor(value / period); }

// Days since the last 1 March, so that a date has the same number in a leap year.
double day_of_year(double days) {
  constexpr double kMarch2000 = 11017, kFourCenturies = 146097, kCentury = 36524, kFourYears = 1461,
                   kYear = 365;
  double day = modulo(days - kMarch2000, kFourCenturies);
  day -= kCentury * std::min(std::floor(day / kCentury), 3.0);
  day = modulo(day, kFourYears);
  return day - kYear * std::min(std::floor(day / kYear), 3.0);
}

// From March on, every five months have 153 days.
double day_of_month(double days) {
  const double day = day_of_year(days), month = std::floor((5 * day + 2) / 153);
  return day - std::floor((153 * month + 2) / 5);
}

Matrix averaged_targets(const Matrix& targets) {
  Matrix part(targets.rows(), std::min(targets.cols(), kMaxMeanOutputs));
  for (Index i = 0; i < part.rows(); ++i) {
    for (Index c = 0; c < part.cols(); ++c)
      part(i, c) = std::clamp(targets(i, c), -kMaxAveraged, kMaxAveraged);
  }
  return part;
}

bool contains(const Indices& columns, Index column) {
  return std::binary_search(columns.begin(), columns.end(), column);
}

}  // namespace

InputCoder::InputCoder(const Sample& sample, const Matrix& targets, const ElmOptions& options,
                       bool screens, Executor& executor)
    : columns_(sample.x.cols()) {
  note_kinds(options);
  const Index categories = std::max(length(options.category_columns), Index{1});
  const Index most_flags = std::clamp(kAllFlags / categories, kFewLevels, kMaxFlags);
  const Matrix averaged = averaged_targets(targets);
  for (Index j = 0; j < columns_; ++j) {
    executor.poll();
    if (is_category(j)) {
      add_category(j, sample, averaged, most_flags);
    } else {
      add_number(j, column(sample.x, j));
    }
  }
  scaler_ = InputScaler(unscaled(sample.x, sample.keys), executor);
  if (!screens || columns_ <= kMaxTableInputs) return;
  const std::vector<Input> all = inputs_;
  const Indices best = screen_inputs(apply(sample.x, sample.keys), averaged, sample.importance,
                                     kMaxTableInputs, executor);
  inputs_.clear();
  for (const Index k : best) inputs_.push_back(all[k]);
  scaler_ = InputScaler(unscaled(sample.x, sample.keys), executor);
}

void InputCoder::note_kinds(const ElmOptions& options) {
  categories_ = ascending_set(options.category_columns);
  times_ = ascending_set(options.time_columns);
}

Index InputCoder::category_of(Index j) const {
  return std::lower_bound(categories_.begin(), categories_.end(), j) - categories_.begin();
}

bool InputCoder::is_category(Index j) const { return contains(categories_, j); }
bool InputCoder::is_time(Index j) const { return contains(times_, j); }

void InputCoder::add_number(Index j, const Vector& cells) {
  inputs_.push_back({j, kValue});
  const auto is_missing = [](double cell) { return std::isnan(cell); };
  if (std::count_if(cells.begin(), cells.end(), is_missing) >= kLeastLevelRows)
    inputs_.push_back({j, kIsMissing});
  if (!is_time(j)) return;
  inputs_.insert(inputs_.end(), {{j, kWeekday}, {j, kDay}, {j, kHour}, {j, kDayOfMonth}});
  const Index place = std::lower_bound(times_.begin(), times_.end(), j) - times_.begin();
  for (Index k = std::max(place - kEarlierTimes, Index{0}); k < place; ++k)
    inputs_.push_back({j, kSince, 0, 0, times_[k]});
}

void InputCoder::add_category(Index j, const Sample& sample, const Matrix& targets,
                              Index most_flags) {
  const Vector cells = column(sample.x, j);
  Vector flagged = common_levels(cells, kLeastLevelRows);
  // Without a common level it is an id. It keeps one input, which is 0 for every row.
  if (flagged.empty()) return inputs_.push_back({j, kIsLevel, kInfinity});
  flagged.resize(std::min(length(flagged), most_flags));
  for (const double level : flagged) inputs_.push_back({j, kIsLevel, level});
  const bool has_means = length(common_levels(cells, 1)) > kFewLevels;
  levels_[j] = Levels(cells, has_means ? targets : Matrix(), sample.importance, sample.keys);
  for (Index c = 0; c < levels_[j].outputs(); ++c) inputs_.push_back({j, kLevelMean, 0, c});
}

double InputCoder::read(const Input& input, MatrixView x, Index row, Index fold) const {
  const double cell = x(row, input.column);
  switch (input.reading) {
    case kValue:
      return cell;
    case kIsMissing:
      return std::isnan(cell);
    case kIsLevel:
      return level_of(cell) == input.level;
    case kLevelMean:
      return levels_.at(input.column).mean(cell, input.output, fold);
    case kWeekday:  // From Monday; 1970 began on a Thursday.
      return modulo(std::floor(cell / kSecondsPerDay) + 3, 7);
    case kDay:
      return day_of_year(std::floor(cell / kSecondsPerDay));
    case kHour:
      return modulo(cell, kSecondsPerDay) / kSecondsPerHour;
    case kDayOfMonth:
      return day_of_month(std::floor(cell / kSecondsPerDay));
    case kSince:
      return half_offset(cell, x(row, input.other));
  }
  return kNan;
}

Matrix InputCoder::unscaled(MatrixView x, const Vector& keys) const {
  Matrix values(x.rows(), size());
  for (Index i = 0; i < x.rows(); ++i) {
    const Index fold = keys.empty() ? kNewRow : fold_of(keys[i]);
    for (Index k = 0; k < size(); ++k) values(i, k) = read(inputs_[k], x, i, fold);
  }
  return values;
}

Matrix InputCoder::apply(MatrixView x, const Vector& keys) const {
  return scaler_.apply(unscaled(x, keys));
}

Indices InputCoder::used_columns() const {
  Indices used;
  for (const Input& input : inputs_) {
    used.push_back(input.column);
    if (input.reading == kSince) used.push_back(input.other);
  }
  return ascending_set(std::move(used));
}

bool InputCoder::lacks(Index j, double cell) const {
  if (!is_category(j)) return std::isnan(cell);
  const auto found = levels_.find(j);
  return found == levels_.end() || !found->second.has(cell);
}

Matrix InputCoder::blanked(Matrix x, Index j) const {
  for (Index i = 0; i < x.rows(); ++i) x(i, j) = is_category(j) ? kUnknownLevel : kNan;
  return x;
}

Matrix InputCoder::without_value(Matrix inputs, Index j) const {
  for (Index k = 0; k < size(); ++k) {
    if (inputs_[k].column != j || inputs_[k].reading != kValue) continue;
    for (Index i = 0; i < inputs.rows(); ++i) inputs(i, k) = 0;
  }
  return inputs;
}

Matrix InputCoder::unflagged_levels(MatrixView x) const {
  Matrix levels(x.rows(), categories());
  for (Index k = 0; k < categories(); ++k) {
    for (Index i = 0; i < x.rows(); ++i) levels(i, k) = level_of(x(i, categories_[k]));
  }
  for (const Input& input : inputs_) {
    if (input.reading != kIsLevel || !is_category(input.column)) continue;
    const Index k = category_of(input.column);
    for (Index i = 0; i < x.rows(); ++i) {
      if (levels(i, k) == input.level) levels(i, k) = kNan;
    }
  }
  return levels;
}

Matrix InputCoder::pooled_levels(MatrixView x) const {
  Matrix levels(x.rows(), categories());
  for (Index k = 0; k < categories(); ++k) {
    const Index j = categories_[k];
    for (Index i = 0; i < x.rows(); ++i)
      levels(i, k) = lacks(j, x(i, j)) ? kUnknownLevel : level_of(x(i, j));
  }
  return levels;
}

void InputCoder::forget_folds() {
  for (auto& each : levels_) each.second.forget_folds();
}

Indices InputCoder::families() const {
  Indices family(size());
  for (Index k = 1; k < size(); ++k) {
    const Input &input = inputs_[k], &before = inputs_[k - 1];
    family[k] = family[k - 1] + !(input.reading == kIsLevel && input.column == before.column);
  }
  return family;
}

std::vector<ColumnValue> InputCoder::unlearned(const Matrix& x, bool learns_levels) const {
  std::vector<ColumnValue> found;
  for (const auto& [j, levels] : levels_) {
    if (learns_levels) break;
    for (const double level : common_levels(column(x, j), kLeastUnlearned)) {
      if (!levels.has(level)) found.push_back({j, level == level_of(kNan) ? kNan : level});
    }
  }
  for (Index k = 0; k < size(); ++k) {
    if (inputs_[k].reading != kValue || !scaler_.is_constant(k)) continue;
    for (Index i = 0, others = 0; i < x.rows() && others < kLeastUnlearned; ++i) {
      const double cell = x(i, inputs_[k].column);
      others += scaler_.differs(k, cell);
      if (others == kLeastUnlearned) found.push_back({inputs_[k].column, cell});
    }
  }
  return found;
}

Indices InputCoder::unseen_columns(MatrixView x, const LevelEffects& effects) const {
  Indices found;
  for (const auto& [j, levels] : levels_) {
    const Index k = category_of(j);
    Index row = 0, unseen = 0;
    for (; row < x.rows(); ++row) {
      if (std::isnan(x(row, j))) continue;
      if (levels.has(x(row, j)) || effects.knows(k, x(row, j))) break;
      ++unseen;
    }
    if (row == x.rows() && unseen > 1) found.push_back(j);
  }
  return found;
}

void InputCoder::serialize(Archive& archive, const ElmOptions& options) {
  scaler_.serialize(archive);
  if (archive.loading()) {
    note_kinds(options);
    columns_ = scaler_.size();
    for (Index j = 0; j < columns_; ++j) inputs_.push_back({j, kValue});
  }
  // Plain numbers have an input for each column, and nothing more to save.
  const bool is_plain = size() == columns_ && categories_.empty() && times_.empty();
  if (archive.loading() ? !archive.has("columns") : is_plain) return;
  archive.field("columns", columns_, 1, kMaxWeights);
  archive.list("categories", length(options.category_columns), [&](Index k) {
    const Index j = options.category_columns[k];
    archive.check(j < columns_, "categories");
    bool has_levels = levels_.count(j) > 0;
    archive.field("has_levels", has_levels);
    if (has_levels) levels_[j].serialize(archive);
  });
  serialize_inputs(archive);
}

void InputCoder::serialize_inputs(Archive& archive) {
  archive.list("inputs", size(), [&](Index k) {
    Input& input = inputs_[k];
    Index reading = input.reading;
    archive.field("column", input.column, 0, columns_ - 1);
    archive.field("reading", reading, kValue, kSince);
    if (archive.loading()) input.reading = static_cast<Reading>(reading);
    if (reading == kIsLevel) archive.field("level", input.level);
    if (reading == kSince) archive.field("other", input.other, 0, columns_ - 1);
    if (reading != kLevelMean) return;
    archive.check(levels_.count(input.column) > 0, "reading");
    archive.field("output", input.output, 0, levels_.at(input.column).outputs() - 1);
  });
}

}  // namespace surefoot::detail::elm

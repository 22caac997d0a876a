#include "elm/intervals/blanks.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "elm/limits.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

// The rows that are predicted for each column, and for all columns together.
constexpr Index kLeastRows = 24, kMostRows = 300, kAllRows = 4000;

constexpr Index kMaxSmallLevel = 64;  // rows; a larger level has its own flag, and costs their cube

// A variance from few levels may well be too small, so one from k is taken 1 + kFewLevels/k times.
// The errors' quantile goes with their own tails, which make it about a tenth too low for a normal
// change.
constexpr double kFewLevels = 4, kTailAllowance = 1.2;

// At u spans outside the times that were seen, a trend may be off by this many u of its deviation.
// A line that stopped there would be off by 3.5.
constexpr double kTrendError = 2;

Vector mean_squares(const Matrix& a, const Matrix& b) {
  Vector squares(a.cols());
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index c = 0; c < a.cols(); ++c)
      squares[c] += square(a(i, c) - b(i, c)) / static_cast<double>(a.rows());
  }
  return squares;
}

// The rows of the first small levels, level by level. None if most rows are in large ones.
std::vector<Indices> small_levels(const Vector& cells) {
  std::map<double, Indices> rows;
  for (Index i = 0; i < length(cells); ++i) rows[level_of(cells[i])].push_back(i);
  Index small = 0;
  for (const auto& each : rows)
    small += length(each.second) <= kMaxSmallLevel ? length(each.second) : 0;
  std::vector<Indices> levels;
  for (Index i = 0, taken = 0; 2 * small > length(cells) && i < length(cells) && taken < kMostRows;
       ++i) {
    const Indices& own = rows[level_of(cells[i])];
    if (own.front() != i || length(own) > kMaxSmallLevel) continue;
    levels.push_back(own);
    taken += length(own);
  }
  return levels;
}

// How much larger the squared errors of whole levels are, left out and hidden, than those of rows.
// Leaving out the rows g moves a prediction by −k(x, g) (W⁻¹ − k(g, g))⁻¹ r, for k = 1/Σw + hᵀPh′.
Vector new_level_variance(const InputCoder& coder, const Readout& readout, const Matrix& x, Index j,
                          const Table& table, const Evaluation& fit) {
  const std::vector<Indices> levels = small_levels(column(x, j));
  if (levels.size() < 2) return Vector(readout.outputs());
  Indices rows;
  for (const Indices& level : levels) rows.insert(rows.end(), level.begin(), level.end());
  const Matrix hidden = readout.hidden(coder.apply(coder.blanked(take_rows(x, rows), j)));
  const Matrix blank = times(hidden, readout.root(), Shape::kUpper);
  const Matrix own =
      times(readout.hidden(take_rows(table.inputs, rows)), readout.root(), Shape::kUpper);
  const auto kernel = [&](const Matrix& side, Index a, Index b) {
    return 1 / readout.total_weight() + dot(side.row(a), own.row(b), own.cols());
  };

  Matrix predicted = readout.predict(hidden);
  Executor executor(1, {}, 0);
  Index first = 0;
  for (const Indices& level : levels) {
    const Index count = length(level);
    Matrix rest(count, count), residuals(readout.outputs(), count);
    double ridge = 0;
    for (Index a = 0; a < count; ++a) {
      for (Index b = a; b < count; ++b) rest(a, b) = -kernel(own, first + a, first + b);
      rest(a, a) += 1 / table.weights[level[a]];
      ridge += 1e-9 / table.weights[level[a]];
      for (Index c = 0; c < residuals.rows(); ++c)
        residuals(c, a) = table.targets(level[a], c) - fit.fitted(level[a], c);
    }
    const Matrix pulls = solve_rows(damped_inverse_root(rest, ridge, executor), residuals);
    for (Index a = 0; a < count; ++a) {
      for (Index b = 0; b < count; ++b) {
        const double link = kernel(blank, first + a, first + b);
        for (Index c = 0; c < pulls.rows(); ++c) predicted(first + a, c) -= link * pulls(c, b);
      }
    }
    first += count;
  }
  const Matrix targets = take_rows(table.targets, rows);
  Vector gained = mean_squares(targets, predicted);
  add_scaled(-1, mean_squares(targets, take_rows(fit.held_out, rows)).data(), gained.data(),
             length(gained));
  return gained;
}

}  // namespace

Blanks::Blanks(const InputCoder& coder, const Readout& readout, const Matrix& x, const Table& table,
               const Evaluation& fit, Executor& executor) {
  const Indices used = coder.used_columns();
  if (length(used) > kMaxProbedColumns) return;
  lacking_ = trend_ = Matrix(x.cols(), readout.outputs());
  span_ = Matrix(x.cols(), 2);
  const Index count = std::clamp(kAllRows / length(used), kLeastRows, kMostRows);
  const Matrix rows = middle_rows(x, 0, std::min(x.rows(), count));
  const auto predict = [&](const Matrix& inputs) {
    return readout.predict(readout.hidden(inputs));
  };
  const Matrix inputs = coder.apply(rows), usual = predict(inputs);
  // Left-out errors of groups are those of new levels already, and a robust fit's hold outliers.
  const bool leaves_levels_out = table.groups.empty() && table.weights == table.importance;

  executor.for_each(length(used), [&](Index k) {
    const Index j = used[k];
    const Vector cells = column(x, j);
    if (coder.is_time(j)) {
      std::copy_n(mean_squares(usual, predict(coder.without_value(inputs, j))).begin(),
                  trend_.cols(), trend_.row(j));
      span_(j, 0) = kInfinity, span_(j, 1) = -kInfinity;
      for (const double cell : cells)
        span_(j, 0) = std::fmin(span_(j, 0), cell), span_(j, 1) = std::fmax(span_(j, 1), cell);
    }
    const auto lacks = [&](double cell) { return coder.lacks(j, cell); };
    if (std::count_if(cells.begin(), cells.end(), lacks) >= kFewRows) return;
    const Vector hidden = mean_squares(usual, predict(coder.apply(coder.blanked(rows, j))));
    const Vector unseen = coder.is_category(j) && leaves_levels_out
                              ? new_level_variance(coder, readout, x, j, table, fit)
                              : hidden;
    const auto levels = static_cast<double>(common_levels(cells, 1).size());
    const double allowance = kTailAllowance * (coder.is_category(j) ? 1 + kFewLevels / levels : 1);
    for (Index c = 0; c < lacking_.cols(); ++c)
      lacking_(j, c) = allowance * std::max(hidden[c], unseen[c]);
  });
}

Matrix Blanks::variance(const InputCoder& coder, const LevelEffects& effects, MatrixView x) const {
  if (lacking_.size() == 0) return {};
  const Index outputs = lacking_.cols();
  Matrix result(x.rows(), outputs);
  for (Index j = 0, category = 0; j < x.cols(); ++j) {
    const bool is_category = coder.is_category(j);
    const double first = span_(j, 0), last = span_(j, 1);
    for (Index i = 0; i < x.rows(); ++i) {
      const double cell = x(i, j);
      if (coder.lacks(j, cell) && !(is_category && effects.knows(category, level_of(cell)))) {
        add_scaled(1, lacking_.row(j), result.row(i), outputs);
      } else if (first < last && (cell < first || cell > last)) {
        const double spans = std::max(first - cell, cell - last) / (last - first);
        add_scaled(square(kTrendError * std::min(spans, 1.0)), trend_.row(j), result.row(i),
                   outputs);
      }
    }
    category += is_category;
  }
  return result;
}

void Blanks::serialize(Archive& archive, Index columns, Index outputs) {
  if (archive.loading() ? !archive.has("blank_variances") : lacking_.size() == 0) return;
  serialize_sized(archive, "blank_variances", lacking_, columns, outputs);
  serialize_sized(archive, "trend_variances", trend_, columns, outputs);
  serialize_sized(archive, "time_spans", span_, columns, 2);
}

}  // namespace surefoot::detail::elm

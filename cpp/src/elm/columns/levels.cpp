#include "elm/columns/levels.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <surefoot/elm_columns.hpp>

#include "elm/limits.hpp"
#include "support/hash.hpp"
#include "support/random.hpp"

namespace surefoot::detail::elm {
namespace {

// A level of this many rows has one mean for all folds. A row's own share in it is then less harm
// than three values that tell the folds apart.
constexpr double kManyRows = 50;

constexpr double kPriorRows = 3;  // at the mean of all rows, which every level starts with

}  // namespace

Index fold_of(double key) { return Random(hash_of(key)).below(kFolds); }

double level_of(double cell) {
  return std::isnan(cell) ? std::numeric_limits<double>::lowest() : cell;
}

Vector common_levels(Vector cells, Index least) {
  for (double& cell : cells) cell = level_of(cell);
  std::sort(cells.begin(), cells.end());
  std::vector<std::pair<Index, double>> counted;
  for (auto run = cells.begin(); run != cells.end();) {
    const auto end = std::upper_bound(run, cells.end(), *run);
    if (end - run >= least) counted.emplace_back(run - end, *run);
    run = end;
  }
  std::sort(counted.begin(), counted.end());
  Vector levels;
  for (const auto& each : counted) levels.push_back(each.second);
  return levels;
}

Levels::Levels(const Vector& cells, const Matrix& targets, const Vector& weights,
               const Vector& keys)
    : levels_(common_levels(cells, kLeastLevelRows)),
      means_(length(levels_), targets.cols() * (kFolds + 1)) {
  std::sort(levels_.begin(), levels_.end());
  const double mean_weight = sum(weights) / static_cast<double>(weights.size());
  Vector centre(targets.cols());
  for (Index c = 0; c < outputs(); ++c) centre[c] = weighted_mean(column(targets, c), weights);

  Matrix counts(length(levels_), kFolds + 1, kPriorRows);
  for (Index i = 0; i < length(cells); ++i) {
    const Index level = place(cells[i]), own = fold_of(keys[i]);
    if (level < 0) continue;
    const double weight = weights[i] / mean_weight;
    for (Index fold = 0; fold <= kFolds; ++fold) {
      if (fold == own) continue;
      counts(level, fold) += weight;
      for (Index c = 0; c < outputs(); ++c) {
        double& mean = means_(level, c * (kFolds + 1) + fold);
        mean += weight / counts(level, fold) * (targets(i, c) - centre[c] - mean);
      }
    }
  }
  for (Index level = 0; level < length(levels_); ++level) {
    if (counts(level, kNewRow) >= kManyRows) join_folds(level);
  }
}

void Levels::join_folds(Index level) {
  for (Index c = 0; c < outputs(); ++c) {
    double* means = &means_(level, c * (kFolds + 1));
    std::fill_n(means, kFolds, means[kNewRow]);
  }
}

void Levels::forget_folds() {
  for (Index level = 0; level < means_.rows(); ++level) join_folds(level);
}

Index Levels::place(double cell) const {
  const auto found = std::lower_bound(levels_.begin(), levels_.end(), level_of(cell));
  return found != levels_.end() && *found == level_of(cell) ? found - levels_.begin() : -1;
}

bool Levels::has(double cell) const { return place(cell) >= 0; }

double Levels::mean(double cell, Index output, Index fold) const {
  const Index level = place(cell);
  return level < 0 ? 0 : means_(level, output * (kFolds + 1) + fold);
}

void Levels::serialize(Archive& archive) {
  archive.field("levels", levels_);
  archive.field("means", means_);
  archive.check(outputs() == 0 || means_.rows() == length(levels_), "means");
}

}  // namespace surefoot::detail::elm

double surefoot::level_code(std::string_view text) {
  std::int32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  if (text == std::to_string(number)) return number;
  // FNV-1a, whose bits SplitMix64 then stirs.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return static_cast<double>(detail::Random(hash).bits() >> 11);
}

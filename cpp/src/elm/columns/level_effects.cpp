#include "elm/columns/level_effects.hpp"

#include <algorithm>
#include <cmath>

#include "elm/limits.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr int kSweeps = 4;                // of backfitting, which by then moves little
constexpr Index kMaxEffectOutputs = 8;    // Further ones get no effects.
constexpr double kLeastFreedom = 10;      // rows beyond one a level, to tell the noise from
constexpr double kMaxLeverage = 0.5;      // Nested categories count a row more than once.
constexpr double kMaxGainTimesRow = 1e4;  // Without noise the ridge would be 0.

}  // namespace

LevelEffects::Tally LevelEffects::Tally::merged(const Tally& other) const {
  Tally both{{}, squares + other.squares, 0};
  both.entries.reserve(entries.size() + other.entries.size());
  auto own = entries.begin();
  for (Entry entry : other.entries) {
    for (; own != entries.end() && own->level < entry.level; ++own) both.entries.push_back(*own);
    if (own != entries.end() && own->level == entry.level) {
      entry.rows += own->rows, entry.weight += own->weight, entry.sum += own->sum;
      ++own;
    }
    both.entries.push_back(entry);
  }
  both.entries.insert(both.entries.end(), own, entries.end());
  both.choose_ridge();
  return both;
}

// The levels must differ by one standard error more than noise would make them.
void LevelEffects::Tally::choose_ridge() {
  double between = 0, rows = 0, weight = 0;
  for (const Entry& entry : entries)
    between += square(entry.sum) / entry.weight, rows += entry.rows, weight += entry.weight;
  const auto count = static_cast<double>(entries.size());
  gain = 0;
  if (rows - count < kLeastFreedom) return;
  const double noise = std::max(squares - between, 0.0) / (rows - count);
  const double signal = between - (count + std::sqrt(2 * count)) * noise;
  if (signal > 0) gain = std::min(signal / noise, kMaxGainTimesRow * rows) / weight;
}

// What is left of `squares` is about what the other levels have put there.
void LevelEffects::Tally::drop_rare(Index most) {
  double between = 0, rows = 0;
  for (const Entry& entry : entries)
    between += square(entry.sum) / entry.weight, rows += entry.rows;
  const double noise =
      (squares - between) / std::max(rows - static_cast<double>(entries.size()), 1.0);
  std::vector<Entry> kept;
  squares = 0;
  for (const Entry& entry : entries) {
    if (entry.rows < kLeastLevelRows || length(kept) == most) continue;
    kept.push_back(entry);
    squares += square(entry.sum) / entry.weight + (entry.rows - 1) * noise;
  }
  entries = std::move(kept);
}

const LevelEffects::Entry* LevelEffects::Tally::find(double level) const {
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [&](const Entry& entry) { return entry.level < level; });
  const bool is_there = found != entries.end() && found->level == level;
  return is_there && found->rows >= kLeastLevelRows ? &*found : nullptr;
}

void LevelEffects::learn(const Matrix& levels, const Matrix& values, const Vector& weights) {
  const auto is_level = [](double level) { return !std::isnan(level); };
  if (std::none_of(levels.data(), levels.data() + levels.size(), is_level)) return;
  const Index outputs = std::min(values.cols(), kMaxEffectOutputs);
  categories_ = levels.cols();
  tallies_.resize(outputs * categories_);
  for (Index c = 0; c < outputs; ++c) learn_output(c, levels, column(values, c), weights);
}

void LevelEffects::learn_output(Index output, const Matrix& levels, Vector rest,
                                const Vector& weights) {
  struct Category {
    std::vector<std::pair<double, Index>> rows;  // level and row, ascending
    Vector effects;                              // of those rows
    Tally all;
  };
  std::vector<Category> categories(categories_);
  for (Index j = 0; j < categories_; ++j) {
    for (Index i = 0; i < levels.rows(); ++i) {
      if (!std::isnan(levels(i, j)) && weights[i] > 0)
        categories[j].rows.emplace_back(levels(i, j), i);
    }
    std::sort(categories[j].rows.begin(), categories[j].rows.end());
    categories[j].effects.resize(categories[j].rows.size());
  }
  for (int sweep = 0; sweep < (categories_ > 1 ? kSweeps : 1); ++sweep) {
    for (Index j = 0; j < categories_; ++j) {
      auto& [rows, effects, all] = categories[j];
      Tally own;
      for (Index k = 0; k < length(rows); ++k) {
        const auto [level, i] = rows[k];
        rest[i] += effects[k];
        if (own.entries.empty() || own.entries.back().level != level)
          own.entries.push_back({level});
        Entry& entry = own.entries.back();
        entry.rows += 1, entry.weight += weights[i], entry.sum += weights[i] * rest[i];
        own.squares += weights[i] * square(rest[i]);
      }
      all = tallies_[output * categories_ + j].merged(own);
      auto entry = all.entries.begin();
      for (Index k = 0; k < length(rows); ++k) {
        while (entry->level < rows[k].first) ++entry;
        effects[k] = entry->rows < kLeastLevelRows ? 0 : all.shrunk(*entry, entry->sum);
        rest[rows[k].second] -= effects[k];
      }
    }
  }
  for (Index j = 0; j < categories_; ++j) {
    Tally& tally = tallies_[output * categories_ + j] = std::move(categories[j].all);
    if (length(tally.entries) > kMaxLevels) tally.drop_rare(kMaxLevels / 2);
  }
}

void LevelEffects::add(const LevelEffects& other) {
  if (other.is_empty()) return;
  categories_ = other.categories_;
  tallies_.resize(other.tallies_.size());
  for (Index k = 0; k < length(tallies_); ++k) {
    tallies_[k] = tallies_[k].merged(other.tallies_[k]);
    if (length(tallies_[k].entries) > kMaxLevels) tallies_[k].drop_rare(kMaxLevels / 2);
  }
}

bool LevelEffects::knows(Index category, double level) const {
  return !is_empty() && tallies_[category].find(level);
}

Matrix LevelEffects::operator()(const Matrix& levels, Index outputs) const {
  Matrix effects(levels.rows(), outputs);
  if (levels.cols() != categories_) return effects;  // A made-up file may disagree with itself.
  for (Index k = 0; k < length(tallies_); ++k) {
    for (Index i = 0; tallies_[k].gain > 0 && i < levels.rows(); ++i) {
      if (const Entry* entry = tallies_[k].find(levels(i, k % categories_)))
        effects(i, k / categories_) += tallies_[k].shrunk(*entry, entry->sum);
    }
  }
  return effects;
}

Matrix LevelEffects::left_out(const Matrix& levels, const Matrix& values,
                              const Vector& weights) const {
  Matrix effects = (*this)(levels, values.cols()), leverage(effects.rows(), effects.cols());
  for (Index k = 0; k < length(tallies_); ++k) {
    for (Index i = 0; i < levels.rows(); ++i) {
      if (const Entry* entry = tallies_[k].find(levels(i, k % categories_)))
        leverage(i, k / categories_) += tallies_[k].shrunk(*entry, weights[i]);
    }
  }
  for (Index i = 0; i < effects.size(); ++i) {
    const double share = std::min(leverage.data()[i], kMaxLeverage);
    effects.data()[i] = (effects.data()[i] - share * values.data()[i]) / (1 - share);
  }
  return effects;
}

LevelEffects LevelEffects::without_rare_levels() const {
  LevelEffects common = *this;
  const auto is_rare = [](const Entry& entry) { return entry.rows < kLeastLevelRows; };
  for (Tally& tally : common.tallies_) {
    if (std::any_of(tally.entries.begin(), tally.entries.end(), is_rare))
      tally.drop_rare(kMaxLevels);
  }
  return common;
}

void LevelEffects::Tally::serialize(Archive& archive) {
  static constexpr double Entry::* kFields[] = {&Entry::level, &Entry::rows, &Entry::weight,
                                                &Entry::sum};
  constexpr auto kCount = static_cast<Index>(std::size(kFields));
  Matrix table(length(entries), kCount);
  for (Index i = 0; i < table.size(); ++i)
    table.data()[i] = entries[i / kCount].*kFields[i % kCount];
  archive.field("entries", table);
  archive.field("squares", squares);
  archive.field("gain", gain);
  if (!archive.loading()) return;
  archive.check(table.cols() == kCount && all_finite(table), "entries");
  entries.resize(table.rows());
  for (Index i = 0; i < table.size(); ++i)
    entries[i / kCount].*kFields[i % kCount] = table.data()[i];
  for (Index i = 1; i < length(entries); ++i)
    archive.check(entries[i - 1].level < entries[i].level, "entries");
}

void LevelEffects::serialize(Archive& archive, Index categories, Index outputs) {
  if (archive.loading() && archive.has("tallies")) {
    categories_ = categories;
    tallies_.resize(std::min(outputs, kMaxEffectOutputs) * categories);
  }
  archive.parts("tallies", tallies_);
}

}  // namespace surefoot::detail::elm

#include "forecast/effects/prewhitener.hpp"

#include <algorithm>

#include "filter/cholesky.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kGuesses = Prewhitening::kGuesses, kSlowLevel = 2;
constexpr float kLeastWeight = 1e-3f;  // Behind a running mean, which so fades to 0 in a long gap.
constexpr Index kLeastCycles = 4;      // For a running mean at each phase.

constexpr Index kLeastLags = 14;  // Over which errors may be correlated.

// The weights a are drawn to those of a plain smoother, as by this many rows. The pull goes by the
// size of the changes if that is less than the values', or a random walk would keep its drifts.
constexpr double kPlainBlend[kGuesses] = {0.35, 0.4, 0.25, 0, 0}, kPull = 10;

Row& scratch(Index size) {
  thread_local Row panels;
  if (length(panels) < size || length(panels) > 4 * size + 1'000'000) panels = Row(size);
  return panels;
}

}  // namespace

std::array<float, 3> level_decays(Index season) {
  const float steps = std::max(static_cast<float>(season) / 7, 1.0f);
  return {0.05f, 1 - 0.25f / steps, 1 - 0.04f / steps};
}

Prewhitener::Prewhitener(const Timeline& timeline, const Row& weights, const Row& target)
    : rows_(timeline.past),
      season_(std::min(timeline.season, rows_)),
      cycle_(timeline.cycle),
      lead_(std::max<Index>(std::min(timeline.day / 3, rows_ / 4), 1)),
      decays_(level_decays(timeline.season)),
      weights_(weights),
      roots_(rows_),
      inverses_(rows_ * kGuesses),
      phase_inverses_(cycle_, 1e-9f) {
  const bool has_season = season_ > 1 && rows_ >= kLeastCycles * season_;
  const bool has_cycle = cycle_ > season_ && rows_ >= kLeastCycles * cycle_;
  Row of_season(season_), of_cycle(cycle_);
  std::array<float, 3> of_level{};
  for (Index t = 0, short_phase = 0, phase = 0; t < rows_; ++t) {
    const float weight = weights[t] + Prewhitening::kTiny;
    float* const inverse = &inverses_[t * kGuesses];
    for (Index k = 0; k < 3; ++k)
      inverse[k] = 1 / ((of_level[k] = decays_[k] * of_level[k] + weight) + kLeastWeight);
    inverse[3] = has_season ? 1 / (of_season[short_phase] + kLeastWeight) : 0;
    inverse[4] = has_cycle ? 1 / (of_cycle[phase] + kLeastWeight) : 0;
    of_season[short_phase] = Prewhitening::kPhaseDecay * of_season[short_phase] + weight;
    of_cycle[phase] = Prewhitening::kPhaseDecay * of_cycle[phase] + weight;
    phase_inverses_[phase] += weights[t];
    roots_[t] = std::sqrt(weights[t]);
    if (++short_phase == season_) short_phase = 0;
    if (++phase == cycle_) phase = 0;
  }
  for (float& total : phase_inverses_) total = 1 / total;

  // The target as it is, and less each guess alone.
  std::array<Blend, 1 + kGuesses> units{};
  for (Index k = 0; k < kGuesses; ++k) units[1 + k][k] = 1;
  std::vector<Row> guesses = filter(std::vector<const Row*>(units.size(), &target), units.data());
  const Row& u = guesses[0];
  Row weighted(rows_);
  double products[1 + kGuesses][1 + kGuesses];
  for (Index k = 0; k <= kGuesses; ++k) {
    for (Index t = 0; t < rows_ && k > 0; ++t) guesses[k][t] = u[t] - guesses[k][t];
    for (Index t = 0; t < rows_; ++t) weighted[t] = weights[t] * guesses[k][t];
    for (Index j = 0; j <= k; ++j)
      products[k][j] = products[j][k] =
          kernels().ahead.dot(weighted.data(), guesses[j].data(), rows_);
  }
  const double change = products[0][0] - 2 * products[0][1] + products[1][1];
  const double pull = kPull * std::min(products[0][0], change) /
                          kernels().ahead.dot(roots_.data(), roots_.data(), rows_) +
                      1e-12;
  double blend[kGuesses];
  // A negative weight on the slow level would follow a smooth year so well as to hide it.
  for (const bool has_slow_level : {true, false}) {
    const auto product = [&](Index k, Index j) {
      return has_slow_level || (k != 1 + kSlowLevel && j != 1 + kSlowLevel) ? products[k][j] : 0;
    };
    double normal[kGuesses * kGuesses], lower[kGuesses * kGuesses];
    for (Index k = 0; k < kGuesses; ++k) {
      for (Index j = 0; j < kGuesses; ++j)
        normal[k * kGuesses + j] = product(1 + k, 1 + j) + pull * (k == j);
      blend[k] = product(1 + k, 0) + pull * kPlainBlend[k] * (has_slow_level || k != kSlowLevel);
    }
    factor(normal, kGuesses, lower);
    solve(lower, kGuesses, blend);
    if (blend[kSlowLevel] >= 0) break;
  }
  target_errors_ = u;
  for (Index k = 0; k < kGuesses; ++k) {
    blend_[k] = static_cast<float>(blend[k]);
    for (Index t = 0; t < rows_; ++t) target_errors_[t] -= blend_[k] * guesses[1 + k][t];
  }
}

// Newey and West's estimate.
double Prewhitener::overlap() const {
  const Index lags = std::min<Index>(std::max(2 * lead_, kLeastLags), rows_ / 8);
  Row errors(rows_);
  for (Index t = 0; t < rows_; ++t) errors[t] = roots_[t] * target_errors_[t];
  const auto product = [&](Index lag) {
    return kernels().ahead.dot(errors.data(), errors.data() + lag, rows_ - lag);
  };
  double sum = 0;
  for (Index lag = 1; lag <= lags; ++lag)
    sum += (1 - static_cast<double>(lag) / static_cast<double>(lags + 1)) * product(lag);
  return std::max(1 + 2 * sum / (product(0) + 1e-30), 1.0);
}

// Filters up to a panel's width of columns, each with its own weights a.
void Prewhitener::run(const Row* const* columns, const Blend* blends, Index count, bool is_weighted,
                      float* panel) const {
  const Index width = dense().float_panel_width;
  Row room((2 * cycle_ + season_ + lead_) * width), blend(kGuesses * width);
  const float* starts[kGramPadding];
  for (Index j = 0; j < count; ++j) {
    starts[j] = columns[j]->data();
    for (Index k = 0; k < kGuesses; ++k) blend[k * width + j] = (blends ? blends[j] : blend_)[k];
  }
  dense().prewhiten({rows_, count, season_, cycle_, lead_, starts, weights_.data(),
                     is_weighted ? roots_.data() : nullptr, inverses_.data(),
                     phase_inverses_.data(), decays_.data(), blend.data(), panel},
                    room.data());
}

std::vector<Row> Prewhitener::filter(const std::vector<const Row*>& columns,
                                     const Blend* blends) const {
  const Index width = dense().float_panel_width;
  std::vector<Row> filtered(columns.size(), Row(rows_));
  Row& panel = scratch(rows_ * width);
  for (Index first = 0; first < length(columns); first += width) {
    const Index count = std::min(width, length(columns) - first);
    run(&columns[first], blends ? blends + first : nullptr, count, false, panel.data());
    for (Index j = 0; j < count; ++j) {
      for (Index t = 0; t < rows_; ++t) filtered[first + j][t] = panel[t * width + j];
    }
  }
  return filtered;
}

std::vector<Row> Prewhitener::filter(const std::vector<const Row*>& columns) const {
  return filter(columns, nullptr);
}

Matrix Prewhitener::gram(const std::vector<const Row*>& columns) const {
  const Index width = dense().float_panel_width, count = length(columns);
  Row& panels = scratch(rows_ * (count + width));
  for (Index first = 0; first < count; first += width)
    run(&columns[first], nullptr, std::min(width, count - first), true, &panels[first * rows_]);
  Matrix products(count, count);
  dense().gram_of_panels(panels.data(), rows_, count, products.data());
  return products;
}

Row Prewhitener::profile(const Row& column) const {
  const Index span = cycle_ * (1 + 64 / cycle_);  // Whole cycles, and long enough for vectors.
  Row means(span);
  for (Index first = 0; first < rows_; first += span) {
    const Index count = std::min(span, rows_ - first);
    for (Index k = 0; k < count; ++k) means[k] += weights_[first + k] * column[first + k];
  }
  for (Index k = span - 1; k >= cycle_; --k) means[k - cycle_] += means[k];
  means.resize(cycle_);
  for (Index k = 0; k < cycle_; ++k) means[k] *= phase_inverses_[k];
  return means;
}

}  // namespace surefoot::detail

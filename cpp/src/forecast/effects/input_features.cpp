#include "forecast/effects/input_features.hpp"

#include <algorithm>
#include <numeric>

namespace surefoot::detail {
namespace {

// With more inputs, or more cells, each gets only its line. That bounds the time and the memory.
constexpr Index kMaxRichInputs = 24, kMaxRichCells = 1'000'000;
constexpr Index kMaxPaired = 6;  // With more inputs there are no products of two.
constexpr Index kRowsForSixHinges = 200;
constexpr float kKnownPhase = 0.2f;  // The share of its rows that a phase needs to have a shape.
constexpr float kBusiest = 3;        // Times the average, that a level may count at a busy hour.

Row smoothed(const Row& x, float decay) {
  Row out(x.size());
  float level = x[0];
  for (Index t = 0; t < length(x); ++t)
    out[t] = level = decay * level + (1 - decay) * x[t] + 1e-20f;
  return out;
}

class InputColumns {
 public:
  InputColumns(FeatureTable& table, const Timeline& timeline, const std::vector<Row>& shapes)
      : table_(table), timeline_(timeline), shapes_(shapes), is_intraday_(timeline.day > 1) {
    const Index season = timeline.season;
    Row turns(season);
    for (Index k = 0; k < season; ++k)
      turns[k] = static_cast<float>(k) / static_cast<float>(season);
    if (season > 7) phases_ = waves(turns, 4);
    for (Index k = 0; k < season && 1 < season && season <= 7; ++k)
      phases_.emplace_back(season, -1 / static_cast<float>(season))[k] += 1;
    for (Row& phase : phases_) {
      phase.resize(timeline.rows());
      for (Index t = season; t < length(phase); ++t) phase[t] = phase[t - season];
    }
  }

  void add(const EffectInput& input, bool is_rich) {
    part_ = input.part;
    const Row& x = input.line;
    table_.open_block(part_);
    table_.add_each([&](Index t) { return x[t]; });
    for (const Row& column : input.without_blanks) {
      table_.open_block(part_);
      if (!column.empty()) table_.add(column);
    }
    if (!is_rich) return;
    add_levels(input.levels);
    table_.open_block(part_);
    for (const Row& shape : shapes_) table_.add_product(x, shape);
    input.is_flag ? add_for_flag(x) : add_for_number(x);
  }

 private:
  Row earlier(const Row& x, Index steps) const {
    Row out(timeline_.rows());
    for (Index t = 0; t < length(out); ++t) out[t] = x[std::max<Index>(t - steps, 0)];
    return out;
  }

  Row knots(const Row& x, std::initializer_list<float> levels) const {
    Row sample(x.begin(), x.begin() + timeline_.past), found;
    for (const float level : levels)
      found.push_back(rank_quantile(sample.data(), length(sample), level));
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  // Each is 0 at the median, and rises away from it beyond its knot.
  std::vector<Row> hinges(const Row& x, const Row& at) const {
    std::vector<Row> found;
    for (const float knot : at) {
      Row& hinge = found.emplace_back(timeline_.rows());
      const float way = knot >= 0 ? 1 : -1;
      for (Index t = 0; t < length(hinge); ++t) hinge[t] = std::max(way * (x[t] - knot), 0.0f);
    }
    return found;
  }

  void add_with_hinges(const Row& x, const Row& at) {
    table_.add_each([&](Index t) { return x[t]; });
    for (Row& hinge : hinges(x, at)) table_.add(std::move(hinge));
  }

  void add_by_phase(const Row& x, Index most) {
    for (Index k = 0; k < std::min(length(phases_), most); ++k) table_.add_product(x, phases_[k]);
  }

  // Within a day a level counts in proportion to how busy the hour is.
  void add_levels(const std::vector<Row>& levels) {
    Row busy(timeline_.rows(), 1);
    if (is_intraday_ && !shapes_.empty() && !levels.empty()) {
      const Row& shape = shapes_[0];
      const float mean = std::accumulate(shape.begin(), shape.begin() + timeline_.cycle, 0.0f) /
                         static_cast<float>(timeline_.cycle);
      for (Index t = 0; t < length(busy) && mean > 0; ++t)
        busy[t] = std::clamp(shape[t] / mean, 0.0f, kBusiest);
    }
    table_.open_block(part_);
    for (const Row& level : levels) table_.add_product(level, busy);
  }

  // The days before and after an event, and the inner days of a long one.
  void add_for_flag(const Row& x) {
    table_.open_block(part_);
    add_by_phase(x, 8);
    std::vector<Row> beside;
    for (const Index days : {-2, -1, 1, 2}) {
      if (std::abs(days) == 2 && timeline_.pace != Pace::kDaily) continue;
      Row& near = beside.emplace_back(earlier(x, days * timeline_.day));
      for (Index t = 0; t < length(near); ++t) near[t] *= x[t] == 0;
    }
    table_.open_block(part_);
    for (const Row& near : beside) table_.add(near);
    table_.open_block(part_);
    for (Index k = 0; k < length(beside) && !shapes_.empty(); ++k)
      table_.add_product(beside[k], shapes_[0]);
    if (is_intraday_) return;
    table_.open_block(part_);
    for (const Index steps : {1, -1}) {
      const Row other = earlier(x, steps);
      table_.add_each([&](Index t) { return x[t] * std::abs(other[t]); });
    }
  }

  // Buildings answer the weather with a delay, so there are averages of the recent values too.
  void add_for_number(const Row& x) {
    const Row many = timeline_.past > kRowsForSixHinges
                         ? knots(x, {0.05f, 0.2f, 0.4f, 0.6f, 0.8f, 0.95f})
                         : knots(x, {0.25f, 0.5f, 0.75f});
    const Row two = knots(x, {0.3f, 0.7f});
    table_.open_block(part_);
    for (Row& hinge : hinges(x, many)) table_.add(std::move(hinge));
    table_.open_block(part_);
    add_by_phase(x, timeline_.season > 7 ? 4 : 7);
    if (!is_intraday_) {
      table_.open_block(part_);
      add_with_hinges(earlier(x, 1), two);
      const Row recent = smoothed(x, 0.8f);
      table_.add_each([&](Index t) { return recent[t]; });
      return;
    }
    for (const Row& hinge : hinges(x, two)) add_by_phase(hinge, 4);
    for (const float per_day : {8.0f, 1.0f}) {
      table_.open_block(part_);
      add_with_hinges(smoothed(x, std::max(1 - per_day / static_cast<float>(timeline_.day), 0.1f)),
                      many);
    }
    table_.open_block(part_);
    const Row later = earlier(x, -std::max<Index>(timeline_.day / 12, 1));
    table_.add_each([&](Index t) { return later[t] - x[t]; });
  }

  FeatureTable& table_;
  const Timeline& timeline_;
  const std::vector<Row>& shapes_;
  bool is_intraday_;
  std::vector<Row> phases_;  // A contrast for each phase of a short season, or else waves.
  Index part_ = kBasePart;
};

}  // namespace

std::vector<Row> season_shapes(const Row& profile, const Row& shares, const Timeline& timeline) {
  const Index cycle = timeline.cycle, day = timeline.day;
  if (cycle == 1) return {};
  float total = 0, known = 0, squares = 0;
  for (Index k = 0; k < cycle; ++k) {
    total += shares[k] > kKnownPhase ? profile[k] : 0;
    known += shares[k] > kKnownPhase;
  }
  Row above(cycle);
  for (Index k = 0; k < cycle; ++k) {
    above[k] = shares[k] > kKnownPhase ? profile[k] - total / known : 0;
    squares += above[k] * above[k] / static_cast<float>(cycle);
  }
  if (squares < 1e-12f) return {};

  std::vector<Row> shapes;
  const bool has_week = day > 1 ? cycle > day : timeline.pace == Pace::kDaily;
  if (has_week) {
    Row totals(cycle / day);
    for (Index k = 0; k < cycle; ++k) totals[k / day] += above[k];
    const Index quietest = std::min_element(totals.begin(), totals.end()) - totals.begin();
    Row& shape = shapes.emplace_back(cycle);
    for (Index k = 0; k < cycle; ++k) shape[k] = above[k] - above[quietest * day + k % day];
  }
  if (!has_week || day > 1) shapes.push_back(above);
  for (Row& shape : shapes) {
    for (float& value : shape) value /= 2 * std::sqrt(squares);
    shape.resize(timeline.rows());
    for (Index t = cycle; t < length(shape); ++t) shape[t] = shape[t - cycle];
  }
  return shapes;
}

void add_input_features(FeatureTable& table, const std::vector<EffectInput>& inputs,
                        const Timeline& timeline, const std::vector<Row>& shapes) {
  std::vector<const EffectInput*> moving;
  for (const EffectInput& input : inputs) {
    if (!input.line.empty()) moving.push_back(&input);
  }
  const Index count = length(moving);
  if (count == 0) return;
  InputColumns columns(table, timeline, shapes);
  for (const EffectInput* input : moving)
    columns.add(*input, count <= kMaxRichInputs && count * timeline.past <= kMaxRichCells);
  for (Index i = 1; i < count && count <= kMaxPaired; ++i) {
    if (i == 1) table.open_block(kBasePart);
    for (Index j = 0; j < i; ++j) {
      table.add_product(moving[i]->line, moving[j]->line);
      table.columns.back().part = moving[i]->part;
      table.columns.back().other_part = moving[j]->part;
    }
  }
}

}  // namespace surefoot::detail

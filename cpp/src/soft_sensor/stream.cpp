#include "soft_sensor/stream.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/saved_ring.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// A rival's loss remembers about 30 labels. With fewer the weights jump, and with more they are
// late.
constexpr double kLossRate = 0.03;

// In far errors. With more, one label could decide for long.
constexpr double kMaxLoss = 10;

}  // namespace

PlantStream::PlantStream(const SoftSensorOptions& options, Index inputs)
    : marks_(options.find_marks, inputs + 1),
      blank_row_{RowContext(inputs)},
      sensors_(inputs),
      rows_(options.max_delay + 1),
      anchor_(inputs),
      panel_(inputs, options.seed),
      judge_(options.confidence_level) {}

Index PlantStream::count_stale() const {
  return std::count_if(sensors_.begin(), sensors_.end(), std::mem_fn(&Sensor::is_stale));
}

PlantStream::Standings& PlantStream::standings_of(const Row& row) {
  return standings_[row.is_stale && uses_rule("an outage has its own standings")];
}

Estimate PlantStream::update(const double* x) {
  const Index were_stale = count_stale();
  Row& row = *rows_.push(blank_row_);
  std::vector<bool> bad_inputs(sensors_.size());
  for (Index i = 0; i < inputs(); ++i) {
    const bool is_missing = std::abs(x[i]) > kLargestReading || marks_.see(i, x[i]);
    bad_inputs[i] = sensors_[i].read(is_missing ? kNan : x[i]);
    sensors_[i].summarize(&row.context.now.past[i * Sensor::kSpans]);
  }
  const Index stale = count_stale();
  row.is_stale = stale > 0;
  if (stale > were_stale && uses_rule("an outage widens the bounds")) {
    // Each input is taken to explain an equal share of the label's variance, and an old reading
    // differs from the true one by twice a reading's variance.
    const double share = static_cast<double>(stale) / static_cast<double>(inputs());
    judge_.start_outage(std::sqrt(2 * share) * panel_.label_deviation());
  }
  row.context.anchor = anchor_;
  row.guesses = panel_.guess(row.context);
  row.estimate = standings_of(row).mix(row.guesses);
  const double half = judge_.half_width(row.is_stale);
  return {row.estimate, row.estimate - half, row.estimate + half, std::move(bad_inputs)};
}

bool PlantStream::label(double y, Index age) {
  if (std::abs(y) > kLargestReading || marks_.see(inputs(), y)) return true;
  const Row& row = *rows_.row(age);
  bool is_wild = false;
  if (std::isfinite(row.estimate)) {
    is_wild = judge_.judge(y, row.estimate, row.is_stale);
    if (is_wild && uses_rule("a wild label is clipped"))
      y = row.estimate + clip(y - row.estimate, judge_.far_error(row.is_stale));
    score_rivals(row, y);
  }
  RowContext example = row.context;
  example.now.label = y;
  if (!row.is_stale || !uses_rule("an outage pauses the learning")) panel_.learn(example);
  if (const Index number = rows() - 1 - age; number >= anchor_row_) {
    anchor_ = example.now;
    anchor_row_ = number;
  }
  return is_wild;
}

bool PlantStream::looks_wild(double y, Index age) const {
  if (std::abs(y) > kLargestReading || marks_.knows(inputs(), y)) return true;
  const Row& row = *rows_.row(age);
  return std::isfinite(row.estimate) && LabelJudge(judge_).judge(y, row.estimate, row.is_stale);
}

// It waits for a finite far error: until then a wild label could not be told.
void PlantStream::score_rivals(const Row& row, double y) {
  const double unit = judge_.far_error(row.is_stale);
  if (std::isinf(unit)) return;
  Panel::PerRival errors = row.guesses;
  const double cap = uses_rule("cap on a rival's loss") ? kMaxLoss : kLargestReading;
  for (double& error : errors) error = error == y ? 0 : clip((error - y) / unit, cap);
  standings_of(row).see(errors, kLossRate);
}

void PlantStream::Row::serialize(Archive& archive) {
  context.serialize(archive);
  archive.array("guesses", guesses);
  archive.field("estimate", estimate);
  archive.field("is_stale", is_stale);
}

void PlantStream::serialize(Archive& archive) {
  archive.parts("sensors", sensors_);
  archive.part("marks", marks_);
  archive.scope("rows", [&] { serialize_ring(archive, rows_, blank_row_); });
  archive.part("anchor", anchor_);
  archive.field("anchor_row", anchor_row_);
  archive.part("panel", panel_);
  archive.parts("standings", standings_);
  archive.part("judge", judge_);
}

}  // namespace surefoot::detail

#include "forecast/tracking/known_effects.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "robust/averages.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// An effect must exceed this many deviations, plus this many times the range of its three errors.
// Lower values mistake chance for recurrence; higher ones leave smaller effects to the slow models.
constexpr double kClearEffect = 3;
constexpr double kAgreement = 2;

constexpr double kNoiseRate = 0.05;  // Per cycle.
constexpr double kNoiseStart = 3;    // Cycles that the starting value of 1 counts for.
constexpr double kNoiseLimit = 4;    // One error counts as this many times the phase's usual one.
constexpr double kLeastNoise = 0.25;
constexpr double kLeastShare = 0.01;  // Of values that move.
constexpr double kGapRate = 0.25;     // Per cycle.
// A slope holds up to this many times the change that taught it.
constexpr double kExtrapolation = 4;

// Saves one number of each item as an array.
template <class Item, class Get>
void serialize_each(Archive& archive, const char* name, std::vector<Item>& items, Get get) {
  std::vector<double> values;
  for (Item& item : items) values.push_back(get(item));
  archive.array(name, values);
  for (std::size_t i = 0; archive.loading() && i < items.size(); ++i) get(items[i]) = values[i];
}

template <class Item>
void serialize_effects(Archive& archive, std::vector<Item>& items) {
  serialize_each(archive, "effect", items, [](Item& item) -> double& { return item.effect.value; });
  serialize_each(archive, "on_trial", items,
                 [](Item& item) -> double& { return item.effect.on_trial; });
  const char* names[] = {"newest_error", "second_error", "third_error"};
  for (std::size_t age = 0; age < std::size(names); ++age) {
    serialize_each(archive, names[age], items,
                   [age](Item& item) -> double& { return item.effect.errors[age]; });
  }
}

}  // namespace

double RecurringEffect::see(double error, double noise) {
  if (const double added = std::exchange(on_trial, 0); failed_to_come(added, error)) {
    value -= added;
    return -added;
  }
  errors = {error, errors[0], errors[1]};
  const auto [least, most] = std::minmax({errors[0], errors[1], errors[2]});
  const double median = median_of(errors[0], errors[1], errors[2]);
  if (!(std::abs(median) > kClearEffect * noise + kAgreement * (most - least))) return 0;
  value += on_trial = median;
  errors = {};
  return median;
}

KnownEffects::KnownEffects(Cycles cycles, Index inputs)
    : phases_(cycles.period), long_phases_(cycles.long_period), inputs_(inputs) {}

double KnownEffects::input_step(Index column, double change) const {
  return inputs_[column].effect.value * clip(change, kExtrapolation * inputs_[column].reach);
}

double KnownEffects::phase_step(Index ahead) const {
  const auto at = [ahead](const auto& phases, std::size_t phase) {
    phase += ahead;
    return phases[phase < phases.size() ? phase : phase % phases.size()].effect.value;
  };
  return period() > 0 ? at(phases_, phase_) + at(long_phases_, long_phase_) : 0;
}

KnownStep KnownEffects::step(const Exogenous& exogenous, Index ahead) const {
  KnownStep step{phase_step(ahead), 0};
  if (ahead == 0 && step.of_phase * missed_ < 0)
    step.of_phase += clip(missed_, std::abs(step.of_phase));
  if (ahead == 0 && is_after_gap_ && period() > 0)
    step.of_phase += step.after_gap = phases_[phase_].after_gap;
  for (Index i = 0; i < exogenous.count(); ++i)
    step.of_inputs += input_step(i, exogenous.change(i));
  return step;
}

double KnownEffects::past_step(const Exogenous& exogenous, Index back) const {
  const Index both = std::max<Index>(period() * static_cast<Index>(long_phases_.size()), 1);
  return step(exogenous, 2 * both - back % both).total();
}

double KnownEffects::phase_spread() const {
  return period() > 0 && uses_rule("each phase has its own noise")
             ? std::max(phases_[phase_].noise, kLeastNoise)
             : 1;
}

void KnownEffects::advance(bool was_missing) {
  is_after_gap_ = was_missing;
  phase_ = phase_ + 1 < period() ? phase_ + 1 : 0;
  long_phase_ = long_phase_ + 1 < static_cast<Index>(long_phases_.size()) ? long_phase_ + 1 : 0;
}

void KnownEffects::see_after_gap(const Miss& miss) {
  if (period() == 0 || std::isinf(miss.deviation) || !uses_rule("a gap that recurs is learned"))
    return;
  Phase& phase = phases_[phase_];
  if (++phase.gaps > 1)
    phase.after_gap +=
        averaging_rate(phase.gaps, kGapRate) * clip(miss.error, kNoiseLimit * miss.deviation);
}

void KnownEffects::see(const Exogenous& exogenous, const Miss& miss) {
  if (is_after_gap_) return see_after_gap(miss);
  const double noise = miss.deviation * phase_noise() * std::max(1 - miss.repeats, kLeastShare);
  double step_error = miss.step_error;
  for (Index i = 0;
       i < exogenous.count() && uses_rule("what recurs at an input's events is learned"); ++i) {
    if (!exogenous.is_event(i)) continue;
    const double change = exogenous.change(i);
    const double learned = inputs_[i].effect.see(step_error / change, noise / std::abs(change));
    if (learned != 0) inputs_[i].reach = std::abs(change);
    step_error -= learned * change;
  }
  if (period() == 0) return;
  const double due = step(exogenous).of_phase;
  step_error += due - phase_step(0);
  if (phase_step(0) * missed_ < 0 || std::abs(miss.error) > kClearEffect * miss.deviation) {
    missed_ =
        failed_to_come(due, miss.error) && uses_rule("a known step may fail to come") ? due : 0;
  }
  Phase& phase = phases_[phase_];
  if (uses_rule("what recurs at a phase is learned"))
    step_error -= phase.effect.see(step_error, noise);
  if (uses_rule("what recurs in the long cycle is learned"))
    long_phases_[long_phase_].effect.see(step_error, noise);
  phase.after_gap = phase.gaps = 0;
  if (std::isinf(miss.deviation)) return;
  const double size = kMeanToDeviation *
                      std::min(std::abs(miss.error) / miss.deviation, kNoiseLimit * phase_noise());
  phase.noise += averaging_rate(++phase.visits + kNoiseStart, kNoiseRate) * (size - phase.noise);
}

void KnownEffects::serialize(Archive& archive) {
  archive.field("phase", phase_, 0, std::max<Index>(period() - 1, 0));
  archive.field("long_phase", long_phase_, 0, std::max<Index>(long_phases_.size(), 1) - 1);
  archive.scope("long_phases", [&] { serialize_effects(archive, long_phases_); });
  archive.field("missed", missed_);
  archive.field("is_after_gap", is_after_gap_);
  archive.scope("phases", [&] {
    serialize_effects(archive, phases_);
    serialize_each(archive, "noise", phases_, [](Phase& phase) -> double& { return phase.noise; });
    serialize_each(archive, "visits", phases_,
                   [](Phase& phase) -> double& { return phase.visits; });
    serialize_each(archive, "after_gap", phases_,
                   [](Phase& phase) -> double& { return phase.after_gap; });
    serialize_each(archive, "gaps", phases_, [](Phase& phase) -> double& { return phase.gaps; });
  });
  archive.scope("inputs", [&] {
    serialize_effects(archive, inputs_);
    serialize_each(archive, "reach", inputs_, [](Input& input) -> double& { return input.reach; });
  });
}

}  // namespace surefoot::detail

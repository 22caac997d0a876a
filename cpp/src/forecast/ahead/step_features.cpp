// The features of a step ahead: what each view and each plain forecast says of it, and how much the
// series has varied at its phase.
#include <cmath>

#include "forecast/ahead/features.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kSteadiestView = kViews - 1;
// The network has learned no longer lead. Beyond it, as after a long gap, only the phase moves on.
constexpr Index kLongestLead = 2000;
// Days are pooled if the long cycle has at most this many. The cost grows with their number.
constexpr Index kMostPooledDays = 14;

float at_phase(const Row& profile, Index step) { return profile[step % length(profile)]; }

// out[p] = the sum of x over five phases around p, `apart` from each other.
void sum_around(const Row& x, Index apart, Row& out) {
  const Index period = length(x);
  out.assign(period, 0);
  for (Index k = -2; k <= 2; ++k) {
    const Index shift = (k * apart + period) % period;
    for (Index p = 0; p < period - shift; ++p) out[p] += x[p + shift];
    for (Index p = 0; p < shift; ++p) out[period - shift + p] += x[p];
  }
}

}  // namespace

void StepDescriber::read(const Context& context, const Views& views, const Summary& summary) {
  context_ = &context;
  views_ = &views;
  summary_ = &summary;
  const Row& clean = context.clean;
  short_few_.measure(clean, context.period, 3);
  short_some_.measure(clean, context.period, 7);
  short_many_.measure(clean, context.period, 21);
  long_few_.measure(clean, context.cycle, 4);
  long_many_.measure(clean, context.cycle, context.cycle > context.period ? 8 : 60);
  const Index span = std::min(context.rows(), std::max<Index>(context.cycle, 24));
  sorted_.assign(clean.end() - span, clean.end());
  middle_ = rank_quantile(sorted_.data(), span, 0.5f);
  pool_like_days();
}

// A weekday's profile rests on eight values. Where other days look the same at those hours, within
// the scatter, their values count too:  likeness = exp(−2 (distance / scatter)²).
void StepDescriber::pool_like_days() {
  const Index period = context_->period, cycle = context_->cycle, apart = period / 8;
  effect_.resize(cycle);
  other_.resize(cycle);
  for (Index p = 0; p < cycle; ++p) effect_[p] = (*views_)[kSteadiestView].effect(p, height());
  pooled_effect_ = effect_;
  pooled_ = long_many_;
  pooled_days_.assign(cycle, 1);
  if (cycle % period != 0 || cycle > kMostPooledDays * period) return;

  const std::pair<Row*, const Row*> pools[] = {{&pooled_effect_, &effect_},
                                               {&pooled_.centre, &long_many_.centre},
                                               {&pooled_.spread, &long_many_.spread},
                                               {&pooled_.low, &long_many_.low},
                                               {&pooled_.high, &long_many_.high}};
  sum_around(views_->long_spread(), apart, scatter_);
  for (Index shift = period; shift < cycle; shift += period) {
    // Row `other_` becomes that of the other day.
    const auto look = [&](const Row& row) {
      std::rotate_copy(row.begin(), row.begin() + shift, row.end(), other_.begin());
    };
    look(effect_);
    for (Index p = 0; p < cycle; ++p) other_[p] = std::abs(other_[p] - effect_[p]);
    sum_around(other_, apart, likeness_);
    for (Index p = 0; p < cycle; ++p) {
      const float ratio = std::min(likeness_[p] / (scatter_[p] + 0.01f), 4.f);
      likeness_[p] = -2 * ratio * ratio;
    }
    kernels().ahead.exp(likeness_.data(), cycle);
    for (Index p = 0; p < cycle; ++p) pooled_days_[p] += likeness_[p];
    for (const auto& [pooled, own] : pools) {
      look(*own);
      for (Index p = 0; p < cycle; ++p) (*pooled)[p] += likeness_[p] * other_[p];
    }
  }
  for (const auto& pool : pools) {
    for (Index p = 0; p < cycle; ++p) (*pool.first)[p] /= pooled_days_[p];
  }
}

Index StepDescriber::same_phase(Index step, Index period, Index cycles) const {
  Index row = context_->rows() - period + step % period;
  for (; cycles > 0 && row >= period; --cycles) row -= period;
  return row;
}

void StepDescriber::describe(Index step, StepFeatures& out) const {
  const Effects effects = effects_at(step);
  write_ingredients(step, effects, out);
  write_inputs(step, effects, out);
}

StepDescriber::Effects StepDescriber::effects_at(Index step) const {
  Effects effects{};
  const Index periods[] = {1, context_->period, context_->cycle};
  Index phases[3];
  for (int i = 0; i < 3; ++i) phases[i] = (step + 2 * periods[i] - 2) % periods[i];
  for (Index k = 0; k < 5; ++k) {
    for (Index v = 0; v < kViews; ++v) {
      const View& view = (*views_)[v];
      const float value = view.profile[phases[(v + 3) / 4]];
      const float effect = view.multiplies ? value * height() : value;
      if (k == 2) effects.profiles[v] = value, effects.views[v] = effect;
      effects.blend[k] += summary_->shares[v] * effect;
    }
    for (int i = 0; i < 3; ++i) phases[i] = phases[i] + 1 < periods[i] ? phases[i] + 1 : 0;
  }
  return effects;
}

void StepDescriber::write_ingredients(Index step, const Effects& effects, StepFeatures& out) const {
  const Context& context = *context_;
  const Summary& summary = *summary_;
  const Row &raw = context.raw, &clean = context.clean;
  const Index period = context.period, cycle = context.cycle;
  const Index lead = std::min(step + 1, kLongestLead);
  out.lead = static_cast<float>(lead);

  for (Index v = 0; v < kViews; ++v) {
    out.gains[v] = (*views_)[v].multiplies ? effects.profiles[v] : 0;
    out.effects[v] = effects.views[v];
  }

  const Index row = same_phase(step, period), long_row = same_phase(step, cycle);
  const auto periods = static_cast<float>((lead - 1) / period + 1);
  const float last = clean[row];
  const float last_rise = raw.back() - clean[std::max<Index>(context.rows() - 1 - period, 0)];
  const float plain[kPlain] = {
      raw[row],
      last + periods * summary.quick_rise,
      last + periods * summary.slow_rise,
      last + periods * last_rise,
      clean[long_row] + summary.long_rise,
      clean[same_phase(step, context.long_period)],
      at_phase(short_few_.centre, step),
      at_phase(short_some_.centre, step),
      at_phase(long_few_.centre, step),
      at_phase(long_many_.centre, step),
      at_phase(pooled_.centre, step),
      summary.adjusted.back() + out.lead * summary.mean_step + effects.blend[2],
      summary.line_end + out.lead * summary.line_slope + effects.blend[2],
      middle_,
      context.support.has_firm_floor() ? context.zero : summary.level};
  std::copy_n(plain, kPlain, out.plain);

  const auto& blend = effects.blend;
  const float terms[kTerms] = {
      (blend[1] + blend[3]) / 2 - blend[2],
      (blend[0] + blend[4]) / 2 - blend[2],
      last - clean[same_phase(step, period, 1)],
      summary.adjusted[row] - summary.level,
      summary.adjusted[long_row] - summary.level,
      at_phase(pooled_effect_, step) - effects.views[kSteadiestView],
      periods * ((last - clean[same_phase(step, period, 4)]) / 4 - summary.slow_rise)};
  std::copy_n(terms, kTerms, out.terms);
}

void StepDescriber::write_inputs(Index step, const Effects& effects, StepFeatures& out) const {
  const Context& context = *context_;
  const Index period = context.period, cycle = context.cycle;
  const float season = effects.blend[2], guess = summary_->level + season;
  InputWriter inputs(out.inputs, kStepInputs, summary_->noise);

  for (const float effect : effects.views) inputs.difference(effect - season);
  for (const float plain : out.plain) inputs.difference(plain - guess);
  for (const float term : out.terms) inputs.difference(term);
  inputs.difference(season);

  inputs.size(at_phase(views_->short_spread(), step));
  inputs.size(at_phase(views_->long_spread(), step));
  inputs.size(at_phase(pooled_.spread, step));
  inputs.number(at_phase(pooled_days_, step) - 1);
  for (const PhaseMedians* values : {&short_many_, &pooled_}) {
    const float centre = at_phase(values->centre, step);
    inputs.size(centre - at_phase(values->low, step));
    inputs.size(at_phase(values->high, step) - centre);
  }
  inputs.difference(at_phase(short_many_.centre, step) - guess);
  // How far the adjusted values have moved in that many steps, and in half as many.
  const auto& changes = summary_->changes;
  const float octave = std::min(std::log2(out.lead), static_cast<float>(changes.size()) - 1.001f);
  for (const float place : {octave, std::max(octave - 1, 0.f)}) {
    const auto below = static_cast<std::size_t>(place);
    const float way = place - static_cast<float>(below);
    inputs.size(changes[below] + way * (changes[below + 1] - changes[below]));
  }

  // The last cycles at this phase.
  float zeros = 0, seen = 0, count = 0, least = guess, most = guess;
  for (Index row = same_phase(step, cycle); row >= 0 && count < 8; row -= cycle, ++count) {
    zeros += context.is_zero[row];
    seen += context.weights.values()[row];
    least = std::min(least, context.raw[row]);
    most = std::max(most, context.raw[row]);
  }
  inputs.number(3 * zeros / count);
  inputs.number(seen);
  inputs.size(guess - least);
  inputs.size(most - guess);
  inputs.size(context.support.has_floor() ? (guess - context.zero) / 3 : 0);

  inputs.number(out.lead - 1);
  inputs.number(2 / out.lead);
  inputs.number((out.lead - 1) / static_cast<float>(period));
  inputs.count((static_cast<Index>(out.lead) - 1) / period);
  inputs.number(4 * out.lead / static_cast<float>(context.rows()));
  inputs.number(4 * static_cast<float>((step + 1) % period) / static_cast<float>(period));
  inputs.finish();
}

}  // namespace surefoot::detail

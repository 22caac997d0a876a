// What the network reads of a context, for the forecast's origin and for each step ahead.
//
// Each has two parts. *Ingredients* are plain forecasts and their pieces, in the context's units;
// the network's outputs weigh them. *Inputs* are what it decides by. Most are in units of the
// noise, and each has passed through sign(x) ln(1 + |x|).
//
// The training reads these very structs as rows of floats, so a change here needs `make train`.
#pragma once

#include <array>

#include "forecast/ahead/views.hpp"

namespace surefoot::detail {

inline constexpr Index kBlocks = 15;  // Runs of rows, ever longer into the past.
inline constexpr Index kSlopes = 10;
inline constexpr Index kPlain = 15;
inline constexpr Index kTerms = 7;
inline constexpr Index kMeans = 3;
inline constexpr Index kOriginInputs = 160;
inline constexpr Index kStepInputs = 54;

struct OriginFeatures {
  float levels[kViews][kBlocks];  // The mean of each view's adjusted values in each block.
  float ages[kBlocks];            // Of each block's middle, in steps; −1 if it is empty.
  float slopes[kSlopes];          // Per step.
  float means[kMeans];            // Of the raw values, spikes included, over three spans.
  float level;                    // Of the last adjusted values,
  float noise;                    // and their usual step.
  float floor;                    // Where 0 lies if no quantile passes it; else far below.
  float inputs[kOriginInputs];
};

struct StepFeatures {
  // At a level x above `OriginFeatures::level`, a view forecasts level + x + effect + gain · x.
  float effects[kViews];
  float gains[kViews];
  float plain[kPlain];  // Forecasts that need no view, such as last week's value.
  float terms[kTerms];  // Corrections that might be due.
  float lead;           // Steps ahead, from 1.
  float inputs[kStepInputs];
};

// What the origin's features and the steps' share.
struct Summary {
  std::array<float, kViews> shares;  // Of the views in a first blend, by their smoothness.
  Row adjusted;                      // By that blend.
  float level;                       // Of its last rows,
  float noise;                       // and their usual step.
  // Mean changes over one cycle: in the last period, in the last four, and over `Context::cycle`.
  float quick_rise, slow_rise, long_rise;
  float mean_step;                // Of the adjusted values,
  float line_end, line_slope;     // and their least-squares line.
  std::array<float, 10> changes;  // Their mean change over 1, 2, 4, ... steps.
};

// Fills a list of inputs.
class InputWriter {
 public:
  InputWriter(float* inputs, Index count, float noise)
      : first_(inputs), count_(count), per_noise_(1 / noise) {}

  void number(float value) {
    if (written_ < count_) first_[written_] = value;
    ++written_;
  }
  void count(Index value) { number(static_cast<float>(value)); }
  void flag(bool value) { number(value); }
  // From 0 to 1, and told apart near 0.
  void share(float value) { number(20 * value); }
  void difference(float value) { number(1.5f * value * per_noise_); }
  // Not negative, and told apart down to a thirtieth of the noise.
  void size(float value) { number(30 * std::max(value, 0.f) * per_noise_); }
  // It becomes ln(a / b).
  void ratio(float a, float b) {
    constexpr float kLeast = 0.01f;
    number((a - b) / (std::min(a, b) + kLeast));
  }

  // Throws std::logic_error unless the list is just full.
  void finish();

 private:
  float* first_;
  Index count_;
  float per_noise_;
  Index written_ = 0;
};

// The features of any step ahead. Steps count from 0 for the next.
class StepDescriber {
 public:
  // The arguments must outlive the calls of `describe`.
  void read(const Context& context, const Views& views, const Summary& summary);

  void describe(Index step, StepFeatures& out) const;

 private:
  struct Effects {
    std::array<float, kViews> profiles;  // Each view's profile at the step,
    std::array<float, kViews> views;     // and its effect at the last level.
    std::array<float, 5> blend;          // The blend's, from two steps before to two after.
  };

  void pool_like_days();
  Effects effects_at(Index step) const;
  // The row `cycles` before the last that has the step's phase, or the oldest that has it.
  Index same_phase(Index step, Index period, Index cycles = 0) const;
  float height() const { return summary_->level - context_->zero; }
  void write_ingredients(Index step, const Effects& effects, StepFeatures& out) const;
  void write_inputs(Index step, const Effects& effects, StepFeatures& out) const;

  const Context* context_ = nullptr;
  const Views* views_ = nullptr;
  const Summary* summary_ = nullptr;

  PhaseMedians short_few_, short_some_, short_many_, long_few_, long_many_;  // Of the clean values.
  float middle_ = 0;  // The median of the recent clean values.
  // By phase of `Context::cycle`: means over the days that are alike, and how many those are.
  Row pooled_effect_, pooled_days_;
  PhaseMedians pooled_;
  Row effect_, other_, scatter_, likeness_, sorted_;
};

class Features {
 public:
  // The values start and end with a number, and NaN is a gap. It allocates nothing once warm.
  void read(const std::vector<double>& values, Cycles cycles);

  const Context& context() const { return context_; }
  const OriginFeatures& origin() const { return origin_; }
  const StepDescriber& steps() const { return steps_; }

 private:
  Context context_;
  Views views_;
  Summary summary_;
  OriginFeatures origin_;
  StepDescriber steps_;
};

// Fills both.
void describe_origin(const Context& context, const Views& views, Summary& summary,
                     OriginFeatures& out);

}  // namespace surefoot::detail

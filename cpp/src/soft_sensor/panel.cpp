#include "soft_sensor/panel.hpp"

#include <algorithm>
#include <cmath>

#include "io/saved_ring.hpp"
#include "robust/averages.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// Every model also reads the anchor's label.
struct ExpertDesign {
  Index spans;     // How many of each input's means it reads.
  bool of_change;  // Whether inputs and label are taken as changes since the anchor.
  Index hidden;    // Its nonlinear units, beside the linear part.
  double drift;    // Process noise per label, as a share of the prior.
};

constexpr std::array<ExpertDesign, Panel::kModels> kDesigns = {{
    {1, false, 12, 1e-5},              // For a plant without delay.
    {Sensor::kSpans, false, 0, 1e-4},  // Needs the fewest labels, so it can forget soonest.
    {Sensor::kSpans, false, 4, 1e-5},  // For a curved plant with delay.
    {Sensor::kSpans, true, 4, 1e-5},   // For a plant that something unmeasured moves.
}};

// Prior variances. More fits the first labels harder, and less learns more slowly. The last two are
// for the bias and the anchor's label, of which a model of changes needs little.
constexpr double kDirectPrior = 0.1;
constexpr double kHiddenPrior = 0.2;
constexpr double kLevelPrior = 0.3;
constexpr double kChangeLevelPrior = 0.01;

constexpr double kDof = 4;
constexpr double kFirstNoise = 0.5;  // As a share of the label's deviation.

// The labelled rows that give the scales. More make a restart slower, and a change of units last.
constexpr Index kExamples = 256;

// Labels between looks at the scales. Fewer cost time, and more leave a new input unused for
// longer.
constexpr Index kReviewPeriod = 16;

// A column fits its scale until its spread about the old centre has grown, or its deviation has
// shrunk, by these factors. With less, ordinary swings would erase what older labels taught.
constexpr double kMaxGrowth = 10;
constexpr double kMaxShrinkage = 30;

// 0 for what is unknown, or has been constant.
double standardized(const Scaler& scaler, double value, double origin) {
  const double z = (value - origin) / scaler.scale;
  return std::isfinite(z) ? clip(z, scaler.fence) : 0;
}

bool still_fits(const Scaler& old, const Scaler& fresh) {
  if (fresh.is_constant() || !uses_rule("labels are learned again on new scales")) return true;
  return std::hypot(fresh.scale, fresh.centre - old.centre) < kMaxGrowth * old.scale &&
         old.scale < kMaxShrinkage * fresh.scale;
}

Expert make_model(const ExpertDesign& design, Index inputs, std::uint64_t seed) {
  ExpertOptions options;
  options.bias = design.of_change ? kChangeLevelPrior : kLevelPrior;
  options.direct.assign(inputs * design.spans, kDirectPrior);
  options.direct.push_back(options.bias);
  options.drift = design.drift;
  options.dof = kDof;
  if (design.hidden > 0) options.hidden_sizes = {design.hidden};
  options.hidden = kHiddenPrior;
  options.seed = seed;
  Expert model(options);
  model.set_noise(kFirstNoise);
  return model;
}

}  // namespace

// Half of one covariance, of the direct weights on the past.
double Panel::least_saved_bytes(Index inputs) {
  const auto weights = static_cast<double>(inputs * Sensor::kSpans);
  return sizeof(double) * weights * weights / 2;
}

Panel::Panel(Index inputs, std::uint64_t seed)
    : inputs_(inputs), seed_(seed), examples_(kExamples), scalers_(inputs + 1) {
  start_models();
  for (const Expert& model : models_) workspaces_.push_back(model.network().workspace());
}

void Panel::start_models() {
  models_.clear();
  for (std::size_t i = 0; i < kModels; ++i) {
    models_.push_back(make_model(kDesigns[i], inputs_, seed_ + i));
  }
}

// Fills `features_`, and returns the label that an output of 0 stands for.
double Panel::read_features(std::size_t model, const RowContext& context) {
  const ExpertDesign& design = kDesigns[model];
  const auto& [now, anchor] = context;
  features_.clear();
  for (Index input = 0; input < inputs_; ++input) {
    const Scaler& scaler = scalers_[input];
    for (Index span = 0, at = input * Sensor::kSpans; span < design.spans; ++span, ++at) {
      const double origin = design.of_change ? anchor.past[at] : scaler.centre;
      features_.push_back(standardized(scaler, now.past[at], origin));
    }
  }
  const Scaler& scaler = scalers_.back();
  features_.push_back(standardized(scaler, anchor.label, scaler.centre));
  return design.of_change ? anchor.label : scaler.centre;
}

Panel::PerRival Panel::guess(const RowContext& context) {
  PerRival guesses;
  guesses.fill(context.anchor.label);
  if (std::isnan(context.anchor.label)) return guesses;
  for (std::size_t i = 0; i < kModels; ++i) {
    const double origin = read_features(i, context);
    const Expert& model = models_[i];
    const double z =
        *model.network().forward(model.weights().data(), features_.data(), workspaces_[i]);
    guesses[i] = origin + scalers_.back().scale * z;
  }
  return guesses;
}

void Panel::teach(const RowContext& example) {
  for (std::size_t i = 0; i < kModels; ++i) {
    const double origin = read_features(i, example);
    if (std::isnan(origin) || scalers_.back().is_constant()) continue;
    models_[i].learn(features_.data(), standardized(scalers_.back(), example.now.label, origin));
  }
}

void Panel::learn(const RowContext& example) {
  *examples_.push(example) = example;
  teach(example);
  review_scalers();
}

std::vector<Scaler> Panel::estimate_scalers() const {
  std::vector<Scaler> scalers;
  for (Index column = 0; column <= inputs_; ++column) {
    std::vector<double> values;
    for (Index age = 0; age < examples_.size(); ++age) {
      const Snapshot& now = examples_.row(age)->now;
      const double value = column < inputs_ ? now.past[column * Sensor::kSpans] : now.label;
      if (std::isfinite(value)) values.push_back(value);
    }
    scalers.push_back(values.empty() ? Scaler{0, 0} : Scaler::for_input(std::move(values)));
  }
  return scalers;
}

void Panel::review_scalers() {
  const Index count = examples_.count();
  const bool has_doubled = count <= kExamples && (count & (count - 1)) == 0 &&
                           uses_rule("the first labels are learned again");
  if (!has_doubled && count % kReviewPeriod != 0) return;
  std::vector<Scaler> fresh = estimate_scalers();
  if (!has_doubled && std::equal(scalers_.begin(), scalers_.end(), fresh.begin(), still_fits))
    return;
  scalers_ = std::move(fresh);
  start_models();
  for (Index age = examples_.size() - 1; age >= 0; --age) teach(*examples_.row(age));
}

void Panel::serialize(Archive& archive) {
  archive.scope("examples", [&] { serialize_ring(archive, examples_, RowContext(inputs_)); });
  archive.parts("scalers", scalers_);
  archive.parts("models", models_);
}

}  // namespace surefoot::detail

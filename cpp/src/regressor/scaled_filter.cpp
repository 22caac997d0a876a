#include "regressor/scaled_filter.hpp"

#include <cmath>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// A column that was constant settles on a scale while it shows this many other values. A target's
// scale cannot change without disturbing the network, so it settles sooner.
constexpr Index kInputSettlingCount = 256;
constexpr Index kTargetSettlingCount = 32;

// Meanwhile an input's scale grows to meet two values in a row that lie this many scales out. One
// alone may be a spike. With more, a gentle start stays among tiny values for longer.
constexpr double kGrowth = 2;

// A warm-up ends early if a replay would take more multiplications, which is about a second.
constexpr double kMaxReplayCost = 1e9;

// But it has this many rows at any cost: fewer give no usable scale.
constexpr double kMinWarmUpRows = 8;

bool is_power_of_two(Index count) { return (count & (count - 1)) == 0; }

Index warm_up_rows(const RegressorConfig& config) {
  const double affordable = kMaxReplayCost / config.settings.step_cost(config.network);
  return static_cast<Index>(std::clamp<double>(affordable, kMinWarmUpRows, RecentRows::kCapacity));
}

// Counts a value of a column that is constant or still settling. Returns false for any other
// column, and for a value at the centre.
bool counts_to_settle(Scaler& scaler, double value, Index settled_count) {
  if (!scaler.is_constant() && scaler.settling_count == 0) return false;
  if (std::isnan(scaler.centre)) scaler.centre = value;
  if (!scaler.differs(value) || !uses_rule("a constant column is scaled once it moves"))
    return false;
  scaler.settling_count = (scaler.settling_count + 1) % settled_count;
  return true;
}

}  // namespace

ScaledFilter::ScaledFilter(const RegressorConfig& config)
    : learner_(config, estimate_scalers(config, [](Index) { return std::vector<double>(); })) {}

ScaledFilter::ScaledFilter(Learner learner)
    : learner_(std::move(learner)), age_(RecentRows::kCapacity) {}

ScaledFilter::ScaledFilter(const RegressorConfig& config, const RecentRows& recent, Index age,
                           const Learner& parent, bool warm_start)
    : learner_(config, parent.scalers()), age_(std::min(age, warm_up_rows(config))) {
  if (warm_start) initial_weights_ = parent.weights();
  replay(config, recent);
}

void ScaledFilter::replay(const RegressorConfig& config, const RecentRows& recent) {
  Scalers scalers = estimate_scalers(config, [&](Index col) { return recent.column(col, age_); });
  if (!initial_weights_.empty()) scalers.inputs = learner_.scalers().inputs;
  for (std::size_t i = 0; i < scalers.targets.size(); ++i) {
    const bool is_unseen = std::isnan(scalers.targets[i].centre);
    if (is_unseen) scalers.targets[i] = learner_.scalers().targets[i];
  }
  learner_ = Learner(config, std::move(scalers), initial_weights_);
  for (Index age = std::min(age_, recent.size()) - 1; age >= 0; --age) {
    learner_.look(recent.row(age).x);
    learner_.learn(recent.row(age).y, recent.row(age).weight);
  }
}

void ScaledFilter::widen(const RegressorConfig& config, VectorView earlier) {
  learner_ = learner_.widened(config, earlier);
  initial_weights_.clear();
}

void ScaledFilter::look(const RegressorConfig& config, const RecentRows& recent) {
  for (Index i = 0; i < config.network.inputs(); ++i) {
    Scaler& scaler = learner_.scalers().inputs[i];
    const double value = recent.row(0).x[i];
    if (!counts_to_settle(scaler, value, kInputSettlingCount)) continue;
    scaler.outside_count = std::abs(scaler.apply(value)) > kGrowth ? scaler.outside_count + 1 : 0;
    if (scaler.is_constant()) {
      scaler.estimate_scale({value}, true);
    } else if (scaler.outside_count > 1 && recent.size() > 1) {
      const double before = std::abs(scaler.apply(recent.cell(1, i)));
      scaler.scale *= std::max(kGrowth, std::min(before, std::abs(scaler.apply(value))));
      learner_.doubt_weights_of(i);
    }
  }
  learner_.look(recent.row(0).x);
}

void ScaledFilter::learn(const RegressorConfig& config, const RecentRows& recent) {
  const Index inputs = config.network.inputs();
  if (age_ < RecentRows::kCapacity && is_power_of_two(++age_) && age_ <= warm_up_rows(config) &&
      config.options.standardize && uses_rule("warm-up replays its rows")) {
    return replay(config, recent);
  }
  for (Index i = 0; i < config.network.outputs(); ++i) {
    Scaler& scaler = learner_.scalers().targets[i];
    if (!counts_to_settle(scaler, recent.row(0).y[i], kTargetSettlingCount)) continue;
    const Index count = scaler.settling_count == 0 ? kTargetSettlingCount : scaler.settling_count;
    if (is_power_of_two(count)) scaler.estimate_scale(recent.column(inputs + i, count), false);
    learner_.set_noise_bounds(i);
  }
  learner_.learn(recent.row(0).y, recent.row(0).weight);
  if (uses_rule("fences follow drift")) learner_.widen_fences(recent.row(0).x);
}

void ScaledFilter::serialize(Archive& archive, const RegressorConfig& config) {
  archive.part("learner", learner_);
  archive.field("age", age_, 0, RecentRows::kCapacity);

  archive.field("initial_weights", initial_weights_);
  archive.check(initial_weights_.empty() ||
                    static_cast<Index>(initial_weights_.size()) == config.network.n_weights(),
                "initial_weights");
}

}  // namespace surefoot::detail

#include "regressor/learner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr double kMaxZ = 1e50;  // Keeps squares finite.

// R at the start, as a share of the target's variance. More lets early outliers in, and less takes
// the untrained network's errors for outliers.
constexpr double kInitialNoise = 0.3;

constexpr double kMinFixedNoise = 1e-30;  // Keeps a given R from underflowing once it is scaled.

// The rare values of a target that is mostly tied are its signal. Errors of up to this variance
// count in full, and larger ones are outliers.
constexpr double kTiedTolerance = 9;

// Beyond this |z| the process noise is divided by the excess squared; within it, it is left alone.
constexpr double kFarInput = 5;

// The rate of the inputs' running mean. Higher takes a slow sweep for standing still, and lower
// goes on forgetting for longer after the inputs have stopped.
constexpr double kMeanInputRate = 0.01;

// The mean stops within this of the input, before the difference becomes a slow subnormal number.
constexpr double kNegligibleStep = 1e-9;

// Inputs whose mean squared distance from their running mean is above this get the full process
// noise. Below it, the noise fades with the square.
constexpr double kFullExcitation = 0.01;

// A fence moves out to this multiple of an input inside it. A drift by smaller factors is followed,
// and a larger jump is clipped.
constexpr double kFenceMargin = 2;

// Rows within this |z| leave the fences alone. A higher bound would miss drift up to a near fence.
constexpr double kOrdinaryInput = 2;

// In units of √(C + R). A row with a larger error has under a seventh of the usual weight.
constexpr double kRefusedError = 6;

// Rows that `predict` standardises at once. Fewer cost more calls, and more cost memory.
constexpr Index kPredictionBlock = 64;

// The variance that inputs add by being clipped.
double clipping_variance(double excess) {
  return uses_rule("a clipped input adds to the variance") ? excess : 0;
}

bool is_complete(const double* x, std::size_t size) {
  return std::none_of(x, x + size, [](double value) { return std::isnan(value); });
}

// A constant input gets zero weights, so that its first move does not disturb the predictions.
std::vector<double> starting_weights(const RegressorConfig& config, const Scalers& scalers) {
  Random random(config.options.seed);
  std::vector<double> weights = config.network.initial_weights(random);
  if (!uses_rule("zero weights for a constant input")) return weights;
  for (Index i = 0; i < config.network.inputs(); ++i) {
    if (!scalers.inputs[i].is_constant()) continue;
    config.network.for_weights_of(i, [&](Index at) { weights[at] = 0; });
  }
  return weights;
}

}  // namespace

Scalers estimate_scalers(const RegressorConfig& config,
                         const std::function<std::vector<double>(Index)>& column) {
  Scalers scalers{std::vector<Scaler>(config.network.inputs()),
                  std::vector<Scaler>(config.network.outputs())};
  if (!config.options.standardize) return scalers;
  Index col = 0;
  for (Scaler& scaler : scalers.inputs) scaler = Scaler::for_input(column(col++));
  for (Scaler& scaler : scalers.targets) scaler = Scaler::for_target(column(col++));
  return scalers;
}

Learner::Learner(const RegressorConfig& config, Scalers scalers, std::vector<double> weights)
    : scalers_(std::move(scalers)),
      fixed_noise_(config.options.observation_noise),
      filter_(config.network, config.settings, config.tuning,
              weights.empty() ? starting_weights(config, scalers_) : std::move(weights),
              config.priors()),
      mean_input_(config.network.inputs()),
      z_(mean_input_),
      last_z_(mean_input_),
      target_(config.network.outputs()),
      prediction_(target_),
      scale_(target_),
      errors_(target_),
      doubt_(target_) {
  for (Index i = 0; i < config.network.outputs(); ++i) {
    filter_.noise(i).variance = kInitialNoise;
    set_noise_bounds(i);
  }
  if (!config.options.process_noise) drift_.emplace(this->weights());
}

Learner Learner::widened(const RegressorConfig& config, VectorView earlier) const {
  Scalers scalers = scalers_;
  for (Index i = 0; i < earlier.size(); ++i)
    scalers.inputs.push_back(config.options.standardize ? Scaler{earlier[i], 0} : Scaler());
  Learner wider(config, std::move(scalers));
  wider.filter_.take_over(filter_, static_cast<Index>(z_.size()));
  std::copy(mean_input_.begin(), mean_input_.end(), wider.mean_input_.begin());
  std::copy(z_.begin(), z_.end(), wider.z_.begin());
  if (drift_) wider.drift_.emplace(wider.weights(), drift_->factor());
  return wider;
}

void Learner::set_noise_bounds(Index output) {
  const Scaler& scaler = scalers_.targets[output];
  const bool tied = scaler.mostly_tied && uses_rule("rare values of a tied target are signal");
  filter_.noise(output).tolerance = tied && !fixed_noise_ ? kTiedTolerance : 0;
  if (fixed_noise_ && !scaler.is_constant()) {
    filter_.noise(output).variance =
        std::clamp(*fixed_noise_ / scaler.scale / scaler.scale, kMinFixedNoise, kMaxZ);
  }
}

double Learner::standardize(const double* x, double* z) const {
  double excess = 0;
  for (std::size_t i = 0; i < z_.size(); ++i) {
    const Scaler& scaler = scalers_.inputs[i];
    const double free =
        std::isnan(x[i]) ? 0 : std::min(std::max(scaler.apply(x[i]), -kMaxZ), kMaxZ);
    z[i] = std::min(std::max(free, -scaler.fence), scaler.fence);
    excess += (free - z[i]) * (free - z[i]);
  }
  return excess;
}

// variance (outputs) += the mean square by which the outputs move when an absent input moves by one
// deviation either way, summed over those inputs. It leaves z as it was.
void Learner::add_absence_variance(const double* x, double* z, double* variance) const {
  const Network& network = filter_.filter().network();
  Network::Workspace still = network.workspace(), moving = still;
  const double* base = network.forward(weights().data(), z, still);
  for (Index col = 0; col < network.inputs(); ++col) {
    if (!std::isnan(x[col])) continue;
    const double assumed = z[col];
    for (const double step : {-1.0, 1.0}) {
      z[col] = assumed + step;
      const double* moved = network.forward(weights().data(), z, moving);
      for (Index i = 0; i < network.outputs(); ++i)
        variance[i] += std::pow(moved[i] - base[i], 2) / 2;
    }
    z[col] = assumed;
  }
}

void Learner::look(const double* x, Order order) {
  order_ = order;
  last_z_.swap(z_);
  excess_ = standardize(x, z_.data());
  std::fill(doubt_.begin(), doubt_.end(), clipping_variance(excess_));
  if (!is_complete(x, z_.size())) {
    for (std::size_t i = 0; order == Order::kInTime && i < z_.size(); ++i) {
      if (std::isnan(x[i])) z_[i] = last_z_[i];
    }
    add_absence_variance(x, z_.data(), doubt_.data());
  }
  largest_z_ = 0;
  for (const double z : z_) largest_z_ = std::max(largest_z_, std::abs(z));
  const double* output = filter_.look(z_.data());
  for (std::size_t i = 0; i < target_.size(); ++i) {
    const Scaler& scaler = scalers_.targets[i];
    prediction_[i] = scaler.centre + scaler.scale * output[i];
    scale_[i] = scaler.scale * std::sqrt(std::max(filter_.variance(i), 0.0) + doubt_[i]);
  }
}

bool Learner::refuses(const double* y) const {
  for (std::size_t i = 0; i < target_.size(); ++i) {
    if (std::abs(y[i] - prediction_[i]) > kRefusedError * scale_[i]) return true;
  }
  return !is_inside();
}

void Learner::learn(const double* y, double weight) {
  double doubt = 0;  // In units of the noise.
  for (std::size_t i = 0; i < target_.size(); ++i) {
    const Scaler& scaler = scalers_.targets[i];
    target_[i] = scaler.is_constant() ? kNan : std::clamp(scaler.apply(y[i]), -kMaxZ, kMaxZ);
    errors_[i] = y[i] - prediction_[i];
    doubt = std::max(doubt, doubt_[i] / filter_.noise(i).variance);
  }
  if (drift_ && order_ == Order::kInTime && uses_rule("drift raises the process noise")) {
    drift_->observe(filter_.filter(), errors_.data());
  }
  std::vector<TunedFilter::Noise> before;
  for (std::size_t i = 0; doubt > 0 && i < target_.size(); ++i) before.push_back(filter_.noise(i));
  filter_.learn(target_.data(), (drift_ ? drift_->factor() : 1) * excitation(),
                weight / (1 + doubt));
  // That doubt is not noise. In R it would lower the calibration's factor, and with
  // that the very bounds that it should widen.
  for (std::size_t i = 0; i < before.size(); ++i) {
    TunedFilter::Noise& noise = filter_.noise(i);
    noise.variance = before[i].variance + (noise.variance - before[i].variance) / (1 + doubt);
    noise.misfit = before[i].misfit + (noise.misfit - before[i].misfit) / (1 + doubt);
  }
}

// Inputs that stand still say nothing about the rest of the function, so they must not erase it.
// An input that has drifted far out would multiply the process noise by its square.
double Learner::excitation() {
  double novelty = 0;
  for (std::size_t i = 0; i < z_.size(); ++i) {
    const double step = z_[i] - mean_input_[i];
    novelty += step * step;
    mean_input_[i] += std::abs(step) > kNegligibleStep ? kMeanInputRate * step : 0;
  }
  const double enough = kFullExcitation * static_cast<double>(z_.size());
  const bool far = largest_z_ > kFarInput && uses_rule("far inputs lower the process noise");
  const bool still = !(novelty >= enough) && uses_rule("still inputs lower the process noise");
  const double damping = far ? kFarInput * kFarInput / (largest_z_ * largest_z_) : 1;
  return still ? damping * novelty * novelty / (enough * enough) : damping;
}

void Learner::widen_fences(const double* x) {
  if (!is_inside() || !(largest_z_ > kOrdinaryInput)) return;
  for (std::size_t i = 0; i < z_.size(); ++i) {
    Scaler& scaler = scalers_.inputs[i];
    if (scaler.settling_count != 0) continue;
    scaler.fence = std::max(scaler.fence, kFenceMargin * std::abs(scaler.apply(x[i])));
  }
}

void Learner::doubt_weights_of(Index input) {
  std::vector<double> added(weights().size());
  filter_.filter().network().for_weights_of(input, [&](Index i) { added[i] = filter_.prior()[i]; });
  filter_.filter().belief().covariance->diffuse(added.data());
}

void Learner::set_robust(bool robust) {
  for (std::size_t i = 0; i < target_.size(); ++i) {
    filter_.noise(i).tolerance = kMaxZ;
    if (robust) set_noise_bounds(i);
  }
}

Matrix Learner::coefficients() const {
  const Network& network = filter_.filter().network();
  const Index inputs = network.inputs();
  Matrix found(network.outputs(), inputs + 1);
  for (Index i = 0; i < network.outputs(); ++i) {
    const Scaler& target = scalers_.targets[i];
    found(i, inputs) = target.centre + target.scale * weights()[network.output_bias_at() + i];
    for (Index col = 0; col < inputs; ++col) {
      const Scaler& input = scalers_.inputs[col];
      if (input.is_constant()) continue;
      found(i, col) = weights()[i * inputs + col] * target.scale / input.scale;
      found(i, inputs) -= found(i, col) * input.centre;
    }
  }
  return found;
}

void Learner::predict(MatrixView x, double* mean, double* scale, Ticker& ticker) const {
  const auto outputs = static_cast<Index>(target_.size());
  Matrix z(std::min<Index>(x.rows(), kPredictionBlock), x.cols());
  Matrix doubt(z.rows(), outputs);
  std::vector<double> input(x.cols());
  for (Index first = 0; first < x.rows(); first += z.rows()) {
    const Index count = std::min(z.rows(), x.rows() - first);
    for (Index row = 0; row < count; ++row) {
      x.read_row(first + row, input.data());
      std::fill_n(doubt.row(row), outputs,
                  clipping_variance(standardize(input.data(), z.row(row))));
      if (scale && !is_complete(input.data(), input.size()))
        add_absence_variance(input.data(), z.row(row), doubt.row(row));
    }
    filter_.filter().predict(MatrixView(z).middle_rows(0, count), mean, scale, ticker);
    for (Index row = 0; row < count; ++row) {
      for (Index i = 0; i < outputs; ++i, ++mean) {
        const Scaler& scaler = scalers_.targets[i];
        *mean = scaler.centre + scaler.scale * *mean;
        if (!scale) continue;
        *scale = scaler.scale * std::sqrt(*scale + filter_.noise(i).variance + doubt(row, i));
        ++scale;
      }
    }
  }
}

void Learner::serialize(Archive& archive) {
  const auto inputs = static_cast<Index>(z_.size());
  archive.list("scalers", inputs + static_cast<Index>(target_.size()), [&](Index i) {
    (i < inputs ? scalers_.inputs[i] : scalers_.targets[i - inputs]).serialize(archive);
  });
  archive.part("filter", filter_);
  if (drift_) archive.part("drift", *drift_);
  archive.array("mean_input", mean_input_);
  archive.array("last_input", z_);
}

}  // namespace surefoot::detail

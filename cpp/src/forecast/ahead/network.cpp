#include "forecast/ahead/network.hpp"

#include <cmath>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "forecast/ahead/weights.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kCandidates = kViews + kPlain;
constexpr Index kBatch = 8;  // Steps that pass through the layers together.

// The last layer's outputs for one step. training/model.py has the same head, in PyTorch.
struct Outputs {
  // These are logarithms until `exponentiate`.
  float choice[kCandidates];  // Weights of the views' forecasts and the plain ones.
  float recency[kBlocks];     // Weights of the blocks in the level.
  float mean[kMeans + 2];     // Weights of the raw means, the median and the quantiles' mean.
  float gaps[kKnots - 1];     // Between the quantiles, in scales.
  float scale;                // In units of the noise.

  float trust[kSlopes];  // In each slope.
  float amount[kTerms];  // Of each term.
  float nudge;
};
constexpr Index kLogarithms = offsetof(Outputs, trust) / sizeof(float);

// The steps over which each slope fades.
constexpr float kSlopeLives[kSlopes] = {1, 300, 3, 8, 16, 36, 96, 300, 24, 96};
// The trapezoid rule over the knots' levels.
constexpr float knot_mass(Index knot) {
  const double below = knot > 0 ? (kKnotLevels[knot - 1] + kKnotLevels[knot]) / 2 : 0;
  const double above = knot + 1 < kKnots ? (kKnotLevels[knot] + kKnotLevels[knot + 1]) / 2 : 1;
  return static_cast<float>(above - below);
}

class Layer {
 public:
  // A null scaling leaves the inputs as they are.
  Layer(const StoredLayer& stored, Index inputs, const StoredScaling* scaling = nullptr)
      : inputs_(inputs),
        width_((stored.outputs + kBlock - 1) / kBlock * kBlock),
        weights_(inputs_ * width_),
        biases_(width_) {
    if (stored.inputs != inputs || width_ > ForecastNetwork::kMaxWidth)
      throw std::logic_error("the network's weights do not fit its features; run `make train`");
    for (Index out = 0; out < stored.outputs; ++out) {
      double bias = stored.biases[out];
      for (Index in = 0; in < inputs; ++in) {
        float& weight = weights_[in * width_ + out];
        weight = stored.scales[out] * stored.codes[out * inputs + in];
        if (!scaling) continue;
        weight *= scaling->gains[in];
        bias -= weight * scaling->centres[in];
      }
      biases_[out] = static_cast<float>(bias);
    }
  }

  Index width() const { return width_; }

  // x: (rows, inputs), out: (rows, width)
  void apply(const float* x, Index rows, float* out) const {
    kernels().ahead.affine(x, rows, inputs_, weights_.data(), biases_.data(), width_, out);
  }

  // x ← x + relu(layer · x)
  void add_rectified(float* x, Index rows, float* scratch) const {
    apply(x, rows, scratch);
    for (Index i = 0; i < rows * width_; ++i) x[i] += std::max(scratch[i], 0.f);
  }

 private:
  static constexpr Index kBlock = AheadKernels::kColumnBlock;

  Index inputs_;
  Index width_;
  Row weights_;  // (inputs, width)
  Row biases_;
};

struct Layers {
  Layer read{kStoredNetwork.read, kOriginInputs, &kStoredNetwork.origin_scaling};
  Layer think{kStoredNetwork.think, read.width()};
  Layer brief{kStoredNetwork.brief, read.width()};
  Layer step{kStoredNetwork.step, kStepInputs, &kStoredNetwork.step_scaling};
  Layer mix{kStoredNetwork.mix, step.width()};
  Layer out{kStoredNetwork.out, step.width()};
};

const Layers& layers() {
  static const Layers kLayers;
  return kLayers;
}

template <std::size_t N>
float dot(const float (&weights)[N], const float* values) {
  return std::inner_product(weights, weights + N, values, 0.f);
}

// Softmax over each group of weights, and a bounded exponential of the gaps and the scale.
void exponentiate(Outputs& out, const OriginFeatures& origin) {
  constexpr float kSharpness = 4, kPlainHandicap = 2, kNever = 60, kNegligible = -30;
  for (Index i = 0; i < kCandidates; ++i)
    out.choice[i] = kSharpness * out.choice[i] - (i < kViews ? 0 : kPlainHandicap);
  for (Index b = 0; b < kBlocks; ++b) {
    out.recency[b] =
        kSharpness * out.recency[b] - static_cast<float>(b) / 2 - (origin.ages[b] < 0 ? kNever : 0);
  }
  for (float& weight : out.mean) weight *= kSharpness;
  const auto each_group = [&](auto body) { body(out.choice), body(out.recency), body(out.mean); };
  each_group([&](auto& group) {
    const float most = *std::max_element(std::begin(group), std::end(group));
    for (float& weight : group) weight = std::max(weight - most, kNegligible);
  });
  for (float& gap : out.gaps) gap = std::clamp(gap, -10.f, 7.f);
  out.scale = std::clamp(out.scale, -7.f, 7.f);
  kernels().ahead.exp(reinterpret_cast<float*>(&out), kLogarithms);
  each_group([](auto& group) {
    const float share = 1 / std::accumulate(std::begin(group), std::end(group), 0.f);
    for (float& weight : group) weight *= share;
  });
}

float median_of(const Outputs& out, const OriginFeatures& origin, const StepFeatures& step,
                float scale) {
  const float span = step.lead + dot(out.recency, origin.ages);
  float drift = 0;
  for (Index i = 0; i < kSlopes; ++i)
    drift += 0.1f * out.trust[i] * origin.slopes[i] * span / (1 + span / kSlopeLives[i]);

  // Summing distances from the level keeps equal candidates exact.
  float median = 0;
  for (Index v = 0; v < kViews; ++v) {
    float rise = drift;
    for (Index b = 0; b < kBlocks; ++b)
      rise += out.recency[b] * (origin.levels[v][b] - origin.level);
    median += out.choice[v] * (rise * (1 + step.gains[v]) + step.effects[v]);
  }
  for (Index i = 0; i < kPlain; ++i)
    median += out.choice[kViews + i] * (step.plain[i] - origin.level);

  float correction = 0.2f * out.nudge;
  for (Index i = 0; i < kTerms; ++i)
    correction += 0.3f * out.amount[i] * step.terms[i] / (2 * scale + std::abs(step.terms[i]));
  return origin.level + median + scale * correction;
}

Prediction assemble(Outputs& out, const OriginFeatures& origin, const StepFeatures& step) {
  exponentiate(out, origin);
  const float scale = origin.noise * out.scale * std::sqrt(std::sqrt(step.lead));
  Prediction prediction;
  auto& quantiles = prediction.quantiles;
  quantiles[kMedianKnot] = median_of(out, origin, step, scale);
  for (Index k = kMedianKnot; k > 0; --k) quantiles[k - 1] = quantiles[k] - scale * out.gaps[k - 1];
  for (Index k = kMedianKnot; k + 1 < kKnots; ++k)
    quantiles[k + 1] = quantiles[k] + scale * out.gaps[k];

  const float median = std::max(quantiles[kMedianKnot], origin.floor);
  float skew = 0;
  for (Index k = 0; k < kKnots; ++k)
    skew += out.mean[kMeans + 1] * knot_mass(k) * (std::max(quantiles[k], origin.floor) - median);
  for (Index i = 0; i < kMeans; ++i) skew += out.mean[i] * (origin.means[i] - median);
  prediction.mean = median + skew;
  return prediction;
}

}  // namespace

ForecastNetwork::ForecastNetwork(const OriginFeatures& origin) : origin_(origin) {
  const Layers& net = layers();
  float hidden[kMaxWidth], scratch[kMaxWidth];
  net.read.apply(origin.inputs, 1, hidden);
  for (Index i = 0; i < net.read.width(); ++i) hidden[i] = std::max(hidden[i], 0.f);
  net.think.add_rectified(hidden, 1, scratch);
  net.brief.apply(hidden, 1, brief_.data());
}

void ForecastNetwork::predict(const StepFeatures* steps, Index count, Prediction* out) const {
  const Layers& net = layers();
  const Index width = net.step.width();
  const float *gain = brief_.data(), *bias = gain + width;
  float hidden[kBatch * kMaxWidth], scratch[kBatch * kMaxWidth];
  for (Index first = 0; first < count; first += kBatch) {
    const Index rows = std::min(kBatch, count - first);
    for (Index r = 0; r < rows; ++r)
      std::copy_n(steps[first + r].inputs, kStepInputs, scratch + r * kStepInputs);
    net.step.apply(scratch, rows, hidden);
    for (float* row = hidden; row < hidden + rows * width; row += width) {
      for (Index i = 0; i < width; ++i) row[i] = std::max(bias[i] + (1 + gain[i]) * row[i], 0.f);
    }
    net.mix.add_rectified(hidden, rows, scratch);
    net.out.apply(hidden, rows, scratch);
    for (Index r = 0; r < rows; ++r) {
      Outputs outputs;
      std::memcpy(&outputs, scratch + r * net.out.width(), sizeof outputs);
      out[first + r] = assemble(outputs, origin_, steps[first + r]);
    }
  }
}

}  // namespace surefoot::detail

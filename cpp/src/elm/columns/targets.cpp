#include "elm/columns/targets.hpp"

#include <algorithm>
#include <cmath>

#include "elm/arguments.hpp"
#include "elm/columns/scaling.hpp"
#include "elm/limits.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr double kMaxSkew = 0.5;  // A target more skewed than this is learned as its root.
constexpr double kMaxMeanFactor = 100;

bool wants_root(Vector y) {
  const double most = *std::max_element(y.begin(), y.end());
  if (*std::min_element(y.begin(), y.end()) < 0 || most == 0) return false;
  for (double& value : y) value /= most;
  return SampleMoments(y).skew > kMaxSkew;
}

}  // namespace

TargetCoder::TargetCoder(const Matrix& y, const ElmOptions& options, bool may_take_roots)
    : classes_(options.n_classes),
      centre_(count_outputs(options, y.cols()), 0.0),
      scale_(centre_.size(), 1.0),
      mean_factor_(scale_),
      floor_(centre_.size(), -kInfinity) {
  if (classes_) return;
  const bool robust =
      std::isfinite(options.dof);  // Then outliers must not set the scale, and skew may be theirs.
  for (Index c = 0; c < outputs(); ++c) {
    Vector values = column(y, c), offsets;
    if (may_take_roots && !robust && wants_root(values)) rooted_.push_back(c);
    for (double& value : values) value = transformed(value, c);
    centre_[c] = quantile(values, 0.5);
    for (const double value : values) {
      const double offset = std::abs(half_offset(value, centre_[c]));
      if (offset > 0) offsets.push_back(offset);
    }
    if (!offsets.empty()) {
      scale_[c] = std::max(quantile(offsets, robust ? 0.5 : 1.0), 1e-300);
    } else if (centre_[c] != 0) {
      scale_[c] = std::abs(centre_[c]);
    }
  }
}

bool TargetCoder::is_rooted(Index output) const {
  return std::binary_search(rooted_.begin(), rooted_.end(), output);
}

double TargetCoder::transformed(double y, Index output) const {
  return is_rooted(output) ? std::copysign(std::sqrt(std::abs(y)), y) : y;
}

Matrix TargetCoder::encode(MatrixView y) const {
  Matrix targets(y.rows(), outputs());
  const Index first_class = classes_ == 2 ? 1 : 0;
  for (Index i = 0; i < y.rows(); ++i) {
    for (Index c = 0; c < outputs(); ++c) {
      if (classes_) {
        targets(i, c) = y(i, 0) == static_cast<double>(first_class + c) ? 1 : -1;
      } else {
        const double offset = half_offset(transformed(y(i, c), c), centre_[c]);
        targets(i, c) = std::clamp(offset / scale_[c] * 2, -kHuge, kHuge);
      }
    }
  }
  return targets;
}

double TargetCoder::decode(double value, Index output) const {
  const double y = centre_[output] + scale_[output] * value;
  return is_rooted(output) ? std::max(y * std::abs(y), floor_[output]) : y;
}

double TargetCoder::decode_mean(double prediction, Index output) const {
  return mean_factor_[output] * decode(prediction, output);
}

// The square of a normal variable has the variance 4μ²σ² + 2σ⁴.
double TargetCoder::decode_deviation(double deviation, double prediction, Index output) const {
  const double sigma = scale_[output] * deviation;
  const double mu = centre_[output] + scale_[output] * prediction;
  return is_rooted(output) ? sigma * std::hypot(2 * mu, std::sqrt(2.0) * sigma) : sigma;
}

void TargetCoder::match_means(const Matrix& y, const Matrix& held_out, const Vector& importance) {
  const double total = sum(importance);
  for (const Index c : rooted_) {
    const Vector values = column(y, c);
    floor_[c] = *std::min_element(values.begin(), values.end()) < 0 ? -kInfinity : 0;
    double observed = 0, predicted = 0;
    for (Index i = 0; i < y.rows(); ++i) {
      observed += importance[i] / total * std::abs(values[i]);
      predicted += importance[i] / total * std::abs(decode(held_out(i, c), c));
    }
    mean_factor_[c] = predicted > 0 ? std::min(observed / predicted, kMaxMeanFactor) : 1;
  }
}

void TargetCoder::serialize(Archive& archive, const ElmOptions& options) {
  if (archive.loading()) classes_ = options.n_classes;
  archive.field("scale", scale_);
  archive.check(outputs() > 0 && outputs() <= kMaxOutputs, "scale");
  archive.check(outputs() == count_outputs(options, outputs()), "scale");
  serialize_sized(archive, "centre", centre_, outputs());
  archive.field("rooted", rooted_);
  archive.field("mean_factor", mean_factor_);
  archive.field("floor", floor_);
  archive.check(all_below(rooted_, columns()), "rooted");
  archive.check(length(mean_factor_) == outputs() && length(floor_) == outputs(), "floor");
}

}  // namespace surefoot::detail::elm

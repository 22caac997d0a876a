#include "elm/columns/targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "elm/arguments.hpp"
#include "elm/columns/scaling.hpp"
#include "elm/limits.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr double kMaxSkew = 0.5;  // A target more skewed than this is learned as its root.

// The mean's curve is a Poisson regression with the identity link and no negative term.
constexpr int kCurveRounds = 6, kCurveSweeps = 300;
constexpr double kLeastCurveMean = 1e-3;  // of the mean of all rows

// c, b and a, for a y of mean 1. Each round is least squares by coordinate descent.
std::array<double, 3> fit_mean_curve(const Vector& roots, const Vector& y, const Vector& weights) {
  std::array<double, 3> curve = {1, 0, 0};
  for (int round = 0; round < kCurveRounds; ++round) {
    double powers[5] = {}, products[3] = {};  // Σ w fᵏ and Σ w y fᵏ
    for (Index i = 0; i < length(y); ++i) {
      const double f = roots[i];
      double term = weights[i] / (curve[0] + f * (curve[1] + f * curve[2]) + kLeastCurveMean);
      for (int k = 0; k < 5; ++k, term *= f) {
        powers[k] += term;
        if (k < 3) products[k] += term * y[i];
      }
    }
    if (round == 0) curve = {0, 0, 1};
    for (int step = 0; step < 3 * kCurveSweeps; ++step) {
      const int k = 2 - step % 3;
      const double slope =
          products[k] - curve[0] * powers[k] - curve[1] * powers[k + 1] - curve[2] * powers[k + 2];
      if (powers[2 * k] > 0) curve[k] = std::max(curve[k] + slope / powers[2 * k], 0.0);
    }
  }
  return curve;
}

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
      mean_slope_(centre_),
      mean_offset_(centre_),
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

Matrix TargetCoder::decode(Matrix values) const {
  for (Index i = 0; i < values.size(); ++i)
    values.data()[i] = decode(values.data()[i], i % outputs());
  return values;
}

double TargetCoder::decode_mean(double prediction, Index output) const {
  const double y = decode(prediction, output);
  if (!is_rooted(output)) return y;
  return mean_factor_[output] * y + mean_slope_[output] * transformed(y, output) +
         mean_offset_[output];
}

// The square of a normal variable has the variance 4μ²σ² + 2σ⁴.
double TargetCoder::decode_deviation(double deviation, double prediction, Index output) const {
  const double sigma = scale_[output] * deviation;
  const double mu = centre_[output] + scale_[output] * prediction;
  return is_rooted(output) ? sigma * std::hypot(2 * mu, std::sqrt(2.0) * sigma) : sigma;
}

void TargetCoder::match_means(const Matrix& y, const Matrix& held_out, const Vector& importance) {
  const double total = sum(importance);
  Vector weights = importance;
  for (double& weight : weights) weight /= total;
  for (const Index c : rooted_) {
    Vector values = column(y, c), roots(y.rows());
    floor_[c] = *std::min_element(values.begin(), values.end()) < 0 ? -kInfinity : 0;
    for (double& value : values) value = std::abs(value);
    const double unit = dot(weights.data(), values.data(), y.rows());
    if (!(unit > 0)) continue;
    for (Index i = 0; i < y.rows(); ++i) {
      values[i] /= unit;
      roots[i] = std::sqrt(std::min(std::abs(decode(held_out(i, c), c)) / unit, 1e60));
    }
    const auto curve = fit_mean_curve(roots, values, weights);
    mean_offset_[c] = curve[0] * unit;
    mean_slope_[c] = curve[1] * std::sqrt(unit);
    mean_factor_[c] = curve[2];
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
  if (archive.loading()) mean_slope_ = mean_offset_ = Vector(outputs());
  if (!archive.loading() || archive.has("mean_slope")) {
    archive.array("mean_slope", mean_slope_);
    archive.array("mean_offset", mean_offset_);
  }
  archive.field("floor", floor_);
  archive.check(all_below(rooted_, columns()), "rooted");
  archive.check(length(mean_factor_) == outputs() && length(floor_) == outputs(), "floor");
}

}  // namespace surefoot::detail::elm

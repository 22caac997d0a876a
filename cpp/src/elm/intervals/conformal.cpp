// The default: spread = noise(x) · √(1 + ℓ(x)), times the conformal quantile of the leave-one-out
// errors over their spreads. No row is held back, so coverage is empirical, not guaranteed.
//
// Leverage is a poor guide far from the data, in two ways. Under a tiny ridge it can ask for a
// hundred times the range of the target, so the deviation is held to that range. And a saturated
// layer looks alike at any distance, so outside the range of the inputs the target's own deviation
// is added, slowly more with distance.
#include <algorithm>
#include <cmath>

#include "elm/columns/level_effects.hpp"
#include "elm/intervals/noise_model.hpp"
#include "elm/intervals/ranked.hpp"
#include "elm/limits.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr double kDeviationPerSize = 1.2533;  // √(π/2), for a normal error

// Outputs are near ±1. Under a smaller spread, harmless errors would score high and set the
// quantile.
constexpr double kLeastClassSpread = 0.08;

// In mean sizes of an error: the most that one row counts for in its level's spread, and the least
// spread of a level.
constexpr double kMaxLevelScore = 5, kLeastLevelSpread = 0.4;

// The share of a classifier's typical error that its leverage multiplies.
constexpr double kClassErrorShare = 0.5;

enum TargetStatistic : Index {
  kLeast,
  kGreatest,
  kFloor,
  kCeiling,
  kDeviation,
  kError,
  kStatistics
};

Matrix describe_targets(const CalibrationRows& calibration) {
  Matrix statistics(calibration.outputs(), kStatistics);
  const Vector& weights = calibration.table.weights;
  const bool may_be_bounded = calibration.options.n_classes == 0;
  for (Index c = 0; c < statistics.rows(); ++c) {
    Vector values = column(calibration.table.targets, c), errors = column(calibration.clipped, c);
    const auto bound = [&](double end, double none) {
      const Index ties = std::count(values.begin(), values.end(), end);
      return may_be_bounded && is_pile(ties, calibration.rows()) ? end : none;
    };
    statistics(c, kLeast) = *std::min_element(values.begin(), values.end());
    statistics(c, kGreatest) = *std::max_element(values.begin(), values.end());
    statistics(c, kFloor) = bound(statistics(c, kLeast), -kInfinity);
    statistics(c, kCeiling) = bound(statistics(c, kGreatest), kInfinity);
    const double mean = weighted_mean(values, weights);
    for (double& value : values) value = square(value - mean);
    for (double& error : errors) error = square(error);
    statistics(c, kDeviation) = std::sqrt(weighted_mean(values, weights));
    statistics(c, kError) = std::sqrt(weighted_mean(errors, weights));
  }
  return statistics;
}

// In deviations of the target: next to nothing just outside the data, and 3.4 at 30 ranges from it.
double extrapolation_error(double remoteness) { return 0.5 * std::log1p(square(remoteness)); }

// effects: (rows, outputs) how much of the usual spread each row's levels add
Spread widened(Spread spread, const Matrix& effects) {
  for (Index i = 0; i < effects.size(); ++i) {
    const double factor = std::max(1 + effects.data()[i], kLeastLevelSpread);
    spread.below.data()[i] *= factor;
    spread.above.data()[i] *= factor;
  }
  return spread;
}

class Conformal : public RankedMethod {
 public:
  void fit(const CalibrationRows& calibration) override {
    classifies_ = calibration.options.n_classes > 0;
    targets_ = describe_targets(calibration);
    const Evaluation& fit = calibration.fit;
    Vector leverage(calibration.rows());
    Matrix errors = calibration.clipped;
    for (Index i = 0; i < errors.rows(); ++i) {
      // As a new row would have it, in the fit without this one.
      leverage[i] = calibration.readout.mean_importance() * fit.variance[i] / (1 - fit.leverage[i]);
    }
    // A row that is the centre of a bump has a leverage that its like among new rows lack, and its
    // score would come out too low. So a table layer counts only what exceeds that of all its rows.
    if (calibration.readout.layer().is_table())
      usual_leverage_ = *std::max_element(leverage.begin(), leverage.end());
    for (Index i = 0; i < errors.rows(); ++i) {
      leverage[i] = excess(leverage[i]);
      for (Index c = 0; c < errors.cols(); ++c) errors(i, c) /= std::sqrt(1 + leverage[i]);
    }
    Spread at_rows = inflated(fit_noise(calibration, errors), leverage);
    for (Matrix* side : {&at_rows.below, &at_rows.above}) {
      for (Index i = 0; i < side->size(); ++i) side->data()[i] /= calibration.optimism;
    }
    rank(calibration, at_rows);
  }

  Spread spread(const Query& query) const override {
    Vector leverage = query.readout.variance(query.hidden);
    for (double& value : leverage) value = excess(value * query.readout.mean_importance());
    const Matrix by_level = level_spreads_(query.levels, targets_.rows());
    Spread result = inflated(widened(noise_(query.inputs, query.prediction), by_level), leverage);
    for (Index i = 0; i < query.inputs.rows(); ++i) {
      const double extrapolation = extrapolation_error(query.remoteness[i]);
      for (Index c = 0; c < targets_.rows(); ++c) {
        const double* statistics = targets_.row(c);
        const double prediction = query.prediction(i, c);
        const double across =
            std::max(prediction, statistics[kGreatest]) - std::min(prediction, statistics[kLeast]);
        const double unit = classifies_ ? kDeviationPerSize : deviation_factor(c) + 1e-6;
        double added = extrapolation * statistics[kDeviation];
        if (query.lacking.size() > 0 && query.lacking(i, c) > 0)
          added = std::hypot(added, std::sqrt(query.lacking(i, c)));
        for (double* reach : {&result.below(i, c), &result.above(i, c)}) {
          *reach = std::min(*reach, across / unit);
          if (added > 0) *reach = std::hypot(*reach, added / unit);
        }
      }
    }
    return result;
  }

  // Nearly all of a good classifier's errors are 0, and then so is their quantile. So its intervals
  // are at least those of a normal error of the same mean size.
  double factor(Index output, double level) const override {
    const double normal =
        classifies_ ? kDeviationPerSize * IntervalMethod::factor(output, level) : 0;
    return std::max(RankedMethod::factor(output, level), normal);
  }

  bool minds_blanks() const override { return true; }

  // What lies beyond a hard bound is width for nothing. Far from the data, the bound gives way.
  void trim(const Query& query, Interval& bounds) const override {
    for (Index i = 0; i < query.inputs.rows(); ++i) {
      const double extrapolation = extrapolation_error(query.remoteness[i]);
      for (Index c = 0; c < targets_.rows(); ++c) {
        double &lower = bounds.lower(i, c), &upper = bounds.upper(i, c);
        if (std::isinf(lower)) continue;
        const double slack = 1e-12 + extrapolation * targets_(c, kDeviation),
                     prediction = query.prediction(i, c);
        lower = std::max(lower, std::min(prediction, targets_(c, kFloor) - slack));
        upper = std::min(upper, std::max(prediction, targets_(c, kCeiling) + slack));
      }
    }
  }

  void serialize(Archive& archive, const Readout& readout) override {
    archive.field("classifies", classifies_);
    archive.field("usual_leverage", usual_leverage_);
    archive.part("noise_model", noise_, readout.layer().inputs(), readout.outputs());
    serialize_sized(archive, "target_facts", targets_, readout.outputs(), kStatistics);
    serialize_ranks(archive, readout.outputs());
    if (archive.loading() ? !archive.has("categories") : level_spreads_.is_empty()) return;
    archive.field("categories", categories_, 1, kMaxWeights);
    archive.expect_bytes(static_cast<double>(categories_), "categories");
    level_spreads_.serialize(archive, categories_, readout.outputs());
  }

 private:
  // A level's errors may be larger or smaller than the model of the noise can tell from the inputs.
  Spread fit_noise(const CalibrationRows& calibration, const Matrix& errors) {
    const Spread noise = noise_.fit(calibration, errors);
    categories_ = calibration.levels.cols();
    if (classifies_ || categories_ == 0 || !calibration.table.groups.empty()) return noise;
    const Vector& weights = calibration.table.importance;
    Matrix scores = errors;
    for (Index c = 0; c < errors.cols(); ++c) {
      Vector sizes(errors.rows());
      for (Index i = 0; i < errors.rows(); ++i)
        sizes[i] = std::abs(errors(i, c)) / (errors(i, c) < 0 ? noise.below : noise.above)(i, c);
      const double most = kMaxLevelScore * weighted_mean(sizes, weights) + kLeastSpread;
      for (double& size : sizes) size = std::min(size, most);
      const double mean = weighted_mean(sizes, weights) + kLeastSpread;
      for (Index i = 0; i < errors.rows(); ++i) scores(i, c) = sizes[i] / mean - 1;
    }
    level_spreads_.learn(calibration.levels, scores, weights);
    level_spreads_ = level_spreads_.without_rare_levels();
    return widened(noise, level_spreads_.left_out(calibration.levels, scores, weights));
  }

  double excess(double leverage) const { return std::max(leverage - usual_leverage_, 0.0); }

  // Adds the fit's own uncertainty. Beyond the margin a classifier has no noise for the leverage to
  // multiply, so it multiplies a share of the typical error.
  Spread inflated(Spread noise, const Vector& leverage) const {
    const double least = classifies_ ? kLeastClassSpread : 0;
    for (Index i = 0; i < noise.below.rows(); ++i) {
      for (Index c = 0; c < noise.below.cols(); ++c) {
        for (double* reach : {&noise.below(i, c), &noise.above(i, c)}) {
          const double error = classifies_ ? kClassErrorShare * targets_(c, kError) : *reach;
          *reach = std::sqrt(square(*reach) + leverage[i] * square(error) + square(least));
        }
      }
    }
    return noise;
  }

  bool classifies_ = false;
  double usual_leverage_ = 0;
  NoiseModel noise_;
  Index categories_ = 0;
  LevelEffects level_spreads_;
  Matrix targets_;  // (outputs, kStatistics)
};

}  // namespace

std::unique_ptr<IntervalMethod> make_conformal() { return std::make_unique<Conformal>(); }

}  // namespace surefoot::detail::elm

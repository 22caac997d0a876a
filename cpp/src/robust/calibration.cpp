#include "robust/calibration.hpp"

#include <algorithm>
#include <cmath>

#include "io/saved_ring.hpp"
#include "robust/averages.hpp"
#include "support/ablation.hpp"
#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail {
namespace {

// Of the standard normal: the median and the 90% point of |x|.
constexpr double kNormal50 = 0.6744897501960817;
constexpr double kNormal90 = 1.6448536269514722;
constexpr double kDeviationLevel = 0.9;
constexpr double kDeviationMissRate = 0.1;

// An error beyond this many deviations is an outlier; a smaller one always counts in full.
constexpr double kOutlier = 6;

// A larger error counts as this many deviations, and no interval is wider.
constexpr double kMaxError = 30;

// Outliers up to this share of all errors are the noise's tail. Above it they share its weight.
constexpr double kTailShare = 0.02;

// The outlier rate is a mean that starts from this many clean errors: with fewer, one early outlier
// would pass for contamination.
constexpr double kPriorCleanErrors = 10;

// That mean then forgets at this rate. A higher one would take a short burst for contamination, and
// a lower one would remember contamination long after its end.
constexpr double kOutlierForgetting = 0.002;

// The errors that the recent outlier rate remembers. With more, a rise in the noise is followed
// later; with fewer, a burst passes for one.
constexpr double kRecentErrors = 32;

// Above this recent outlier rate it is the deviation that is wrong, and outliers count in full.
constexpr double kMostlyOutliers = 0.6;

// Error t moves the deviation at a rate of at least gain / (t + delay). More gain or less delay
// leaves a poor start sooner, and makes the first intervals jump more.
constexpr double kEarlyGain = 5;
constexpr double kEarlyDelay = 20;

// The width moves this many times slower than the deviation. Near 1, both would chase each error.
constexpr double kWidthSlowdown = 4;

// Keeps the factors from underflowing where predictions are exact.
constexpr double kLeastFactor = 1e-30;

// Rounds in which `restart` alternates between the deviation and the outliers. With fewer, the
// deviation stays nearer to the median's guess, which is too small for heavy tails.
constexpr int kRestartRounds = 5;

constexpr double kCountSlack = 1e-9;  // Keeps 0.9 / 0.1 from being rounded up to 10.

double capped(double error) {
  return uses_rule("cap on calibration errors") ? std::min(error, kMaxError) : error;
}

bool discounts_outliers() { return uses_rule("contamination does not widen intervals"); }

// exp x for a small x.
double growth(double x) { return 1 + x + 0.5 * x * x; }

// The conformal quantile of errors in deviations, without the outliers past the tail's share.
double tail_quantile(std::vector<double> errors, double level) {
  std::sort(errors.begin(), errors.end());
  const auto inliers = std::upper_bound(errors.begin(), errors.end(), kOutlier) - errors.begin();
  const auto all = static_cast<Index>(errors.size());
  const auto tail = static_cast<Index>(std::ceil(kTailShare * static_cast<double>(inliers)));
  if (conformal_rank(all, level) > all) return kInfinity;
  const bool keeps_all = 2 * inliers < all || !discounts_outliers();
  const Index kept = keeps_all ? all : std::min<Index>(all, inliers + tail);
  return errors[conformal_rank(kept, level) - 1];
}

}  // namespace

Calibration::Calibration(double level, Index window, double rate, double gross)
    : level_(level),
      rate_(rate),
      gross_(gross),
      normal_width_(-normal_quantile(0.5 * (1 - level))),
      min_count_(static_cast<Index>(std::ceil(level / (1 - level) - kCountSlack))),
      width_(normal_width_),
      errors_(window) {
  errors_.reserve(window);
}

void Calibration::add(double scaled_error) {
  if (std::isnan(scaled_error)) return;
  const double error = capped(scaled_error / deviation_);
  *errors_.push() = static_cast<float>(error);
  const auto count = static_cast<double>(errors_.count());

  const bool gross =
      uses_rule("gross errors are outliers at any deviation") && scaled_error > gross_;
  const bool outlier = error > kOutlier || gross;
  update_share(outlier_rate_, outlier,
               averaging_rate(count + kPriorCleanErrors, kOutlierForgetting));
  update_share(recent_outlier_rate_, outlier, 1 / kRecentErrors);

  const bool noise_rose = uses_rule("a majority of outliers raises the deviation") &&
                          recent_outlier_rate_ > kMostlyOutliers;
  const bool counts_in_full =
      !outlier || outlier_rate_ < kTailShare || noise_rose || !discounts_outliers();
  const double weight = counts_in_full ? 1 : kTailShare / outlier_rate_;
  const double early_rate =
      uses_rule("faster calibration at the start") ? kEarlyGain / (count + kEarlyDelay) : 0;
  const double rate = weight * std::max(rate_, early_rate);

  // Exact predictions shrink the factors without limit, so these first go back to where they began.
  if (noise_rose && outlier) {
    deviation_ = std::max(deviation_, 1.0);
    width_ = std::max(width_, normal_width_);
  }
  deviation_ = std::max(deviation_ * growth(rate * ((error > kNormal90) - kDeviationMissRate)),
                        kLeastFactor);
  width_ =
      std::max(capped(width_ * growth(rate / kWidthSlowdown * ((error > width_) - (1 - level_)))),
               kLeastFactor);
}

void Calibration::restart(std::vector<double> scaled_errors) {
  *this = Calibration(level_, errors_.capacity(), rate_, gross_);
  scaled_errors.resize(std::min<Index>(scaled_errors.size(), errors_.capacity()));
  if (scaled_errors.empty()) return;

  // The median finds the outliers, and then the 90% point of the rest refines the deviation.
  std::vector<double> errors = scaled_errors;
  double factor = quantile(errors, 0.5) / kNormal50;
  for (int round = 0; round < kRestartRounds && std::isfinite(factor); ++round) {
    deviation_ = std::max(deviation_ * factor, kLeastFactor);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      errors[i] = capped(scaled_errors[i] / deviation_);
    }
    factor = tail_quantile(errors, kDeviationLevel) / kNormal90;
  }
  for (const double error : errors) *errors_.push() = static_cast<float>(error);
  if (is_ready()) width_ = capped(tail_quantile(errors, level_));
}

void Calibration::set_level(double level) {
  if (level == level_) return;
  const Calibration fresh(level, 0);
  level_ = level;
  normal_width_ = width_ = fresh.normal_width_;
  min_count_ = fresh.min_count_;
  const double width = tail_quantile({errors_.items().begin(), errors_.items().end()}, level);
  if (width < kInfinity) width_ = width;
}

double Calibration::half_width() const { return is_ready() ? width_ * deviation_ : kInfinity; }

double Calibration::half_width(double level) const {
  return deviation_ * tail_quantile({errors_.items().begin(), errors_.items().end()}, level);
}

Step Calibration::judge(double prediction, double scale, double observation,
                        double outlier_threshold) const {
  const double half = is_ready() ? scale * half_width() : kInfinity;
  const double error = std::abs(observation - prediction);
  const double score = error == 0 ? 0 : std::min(error / (scale * deviation_), kLargestScore);
  const bool is_outlier = score > outlier_threshold;
  const double cleaned = is_outlier || std::isnan(observation) ? prediction : observation;
  return {prediction, prediction - half, prediction + half, score, cleaned, is_outlier};
}

void Calibration::serialize(Archive& archive) {
  archive.field("deviation", deviation_);
  archive.field("width", width_);
  archive.field("outlier_rate", outlier_rate_);
  archive.field("recent_outlier_rate", recent_outlier_rate_);
  serialize_ring(archive, errors_, "n_errors", "errors");
  const auto& errors = errors_.items();
  archive.check(std::all_of(errors.begin(), errors.end(), [](float e) { return e >= 0; }),
                "errors");
  archive.check(deviation_ > 0, "deviation");
}

}  // namespace surefoot::detail

// Tells how much more process noise a stream needs.
//
// If a filter keeps up with its data, what it has just learned says nothing about its next error.
// If it lags behind a drift, the error still points the way that the prediction has been moving. So
// in each block of rows the detector counts how often e and H (w − w at the block's start) agree in
// sign, and raises or lowers the process noise by the balance.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "filter/filter.hpp"

namespace surefoot::detail {

class DriftDetector {
 public:
  explicit DriftDetector(std::vector<double> weights, double factor = 1)
      : start_weights_(std::move(weights)), factor_(factor) {}

  // The factor on the process noise, from 1 to 100.
  double factor() const { return factor_; }

  // Between the filter's `look` and its `weigh`.   errors: (outputs), NaN where unobserved
  void observe(Filter& filter, const double* errors) {
    const Innovation& sample = filter.sample();
    const std::vector<double>& weights = filter.belief().mean;
    for (Index i = 0; i < sample.k; ++i) {
      double now = 0, before = 0;
      add_product_(&sample.jacobian[i * sample.n], 1, sample.n, weights.data(), &now);
      add_product_(&sample.jacobian[i * sample.n], 1, sample.n, start_weights_.data(), &before);
      const double agreement = errors[i] * (now - before);
      balance_ += (agreement > 0) - (agreement < 0);
    }
    if (++rows_ < kBlock) return;
    const double mean = balance_ / static_cast<double>(kBlock * sample.k);
    factor_ = std::clamp(factor_ * std::exp(kGain * (mean - kMargin)), 1.0, kMaxFactor);
    start_weights_ = weights;
    balance_ = 0;
    rows_ = 0;
  }

  void serialize(Archive& archive) {
    archive.array("start_weights", start_weights_);
    archive.field("factor", factor_);
    archive.field("balance", balance_);
    archive.field("block_rows", rows_, 0, kBlock);
  }

 private:
  // Rows in a block. Fewer make the balance noisy, and more notice a drift later.
  static constexpr Index kBlock = 32;

  // A block multiplies the factor by exp(gain × (mean balance − margin)). More gain reacts sooner,
  // and to chance as well.
  static constexpr double kGain = 1;

  // A mean balance above this raises the factor. One below it, as by chance, lowers it.
  static constexpr double kMargin = 0.1;

  // The factor stops here. Above it, the filter would remember little but the last rows.
  static constexpr double kMaxFactor = 100;

  decltype(FilterKernels::add_product) add_product_ = kernels().filter.add_product;
  std::vector<double> start_weights_;
  double factor_;
  double balance_ = 0;
  Index rows_ = 0;
};

}  // namespace surefoot::detail

// Weighs rival predictions by their record on the same rows: weight ∝ (mean absolute error)^−power.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "io/archive.hpp"
#include "robust/averages.hpp"

namespace surefoot::detail {

// Turns each rival's cost, power · ln(loss) less any ln(prior), into its weight. They sum to 1.
inline void weigh_rivals(double* costs, Index count) {
  constexpr double kHopeless = 20;  // A rival this far behind gets 0, which saves an exponential.
  const double least = *std::min_element(costs, costs + count);
  double total = 0;
  for (Index i = 0; i < count; ++i) {
    const double behind = costs[i] - least;
    total += costs[i] = behind < kHopeless ? std::exp(-behind) : 0;
  }
  for (Index i = 0; i < count; ++i) costs[i] /= total;
}

// The record of a few rivals, with one memory. At the usual power one that is 10% worse than the
// best gets a fifth of its weight, and near-equals are averaged.
template <std::size_t N, int Power = 16>
class Blend {
 public:
  using Values = std::array<double, N>;

  Blend() {
    losses_.fill(1);
    weigh();
  }

  // Starts from these losses, which count as `count` errors.
  Blend(const Values& losses, Index count) : losses_(losses), count_(count) { weigh(); }

  const Values& losses() const { return losses_; }
  const Values& weights() const { return weights_; }

  double mix(const Values& guesses) const {
    return std::inner_product(weights_.begin(), weights_.end(), guesses.begin(), 0.0);
  }

  // The errors are in units of about one deviation.
  void see(const Values& errors, double least_rate) {
    const double rate = averaging_rate(++count_ + kStartCount, least_rate);
    for (std::size_t i = 0; i < N; ++i) losses_[i] += rate * (std::abs(errors[i]) - losses_[i]);
    weigh();
  }

  void serialize(Archive& archive) {
    archive.array("losses", losses_);
    archive.array("weights", weights_);
    archive.field("count", count_);
  }

 private:
  static constexpr Index kStartCount = 10;    // The first few errors must not decide alone.
  static constexpr double kLeastLoss = 1e-9;  // Perfect rivals tie.

  void weigh() {
    for (std::size_t i = 0; i < N; ++i) weights_[i] = Power * std::log(losses_[i] + kLeastLoss);
    weigh_rivals(weights_.data(), N);
  }

  Values losses_;
  Values weights_;
  Index count_ = 0;
};

}  // namespace surefoot::detail

#include "elm/layer/ramps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "elm/limits.hpp"

namespace surefoot::detail::elm {
namespace {

// An input has at most kMaxRamps ramps, and fewer where all together would pass kAllRamps.
// Few rows support fewer too: kRampsPerRow each, or kFewRamps for each input.
constexpr Index kMaxRamps = 16, kAllRamps = 1200, kRampsPerRow = 2, kFewRamps = 3;

constexpr double kLeastGap = 1e-9;      // in deviations; closer values differ by rounding
constexpr double kLineReach = 0.25;     // of the input's range, on either side of it
constexpr double kLeastVariance = 0.1;  // of a block, so that a rare flag is not blown up

Vector without_ties(Vector sorted) {
  const auto is_tie = [](double a, double b) { return b - a < kLeastGap; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), is_tie), sorted.end());
  return sorted;
}

Vector evenly_picked(const Vector& sorted, Index parts) {
  Vector picked;
  for (Index k = 0; k <= parts; ++k)
    picked.push_back(sorted[(k * (length(sorted) - 1) + parts / 2) / parts]);
  return without_ties(std::move(picked));
}

}  // namespace

Vector quantile_knots(const Vector& sorted, Index parts) {
  const Vector distinct = without_ties(sorted);
  if (length(distinct) <= parts + 1) return distinct;
  Vector knots = evenly_picked(sorted, parts);
  if (2 * length(knots) >= parts) return knots;
  // Most rows lie on a few values, such as 0. The other values get knots of their own.
  for (const double knot : evenly_picked(distinct, parts / 2)) knots.push_back(knot);
  std::sort(knots.begin(), knots.end());
  return without_ties(std::move(knots));
}

Ramps::Ramps(const Matrix& inputs, const Indices& families, Executor& executor) {
  const Index most = std::min(
      kAllRamps, std::max(kRampsPerRow * inputs.rows(), kFewRamps * (families.back() + 1)));
  const Index parts = std::clamp(most / (families.back() + 1), Index{1}, kMaxRamps);
  for (Index j = 0; j < inputs.cols(); ++j) {
    executor.poll();
    Vector values = column(inputs, j);
    std::sort(values.begin(), values.end());
    const Vector knots = quantile_knots(values, parts);
    const bool joins = size() > 0 && families[input_.back()] == families[j];
    const Index block = size() == 0 ? 0 : blocks() - joins;
    for (Index k = 1; k < length(knots); ++k)
      add(j, block, knots[k - 1], knots[k], 1 / (knots[k] - knots[k - 1]));
    const double reach = kLineReach * (knots.back() - knots.front());
    if (length(knots) > 2) add(j, block + 1, knots.front() - reach, knots.back() + reach, 1);
  }
  if (size() == 0) add(0, 0, 0, 0, 0);  // Every input is constant.
  standardise(inputs, executor);
}

void Ramps::add(Index input, Index block, double low, double high, double gain) {
  input_.push_back(input);
  block_.push_back(block);
  low_.push_back(low);
  high_.push_back(high);
  gain_.push_back(gain);
  mean_.push_back(0);
}

void Ramps::standardise(const Matrix& inputs, Executor& executor) {
  const auto rows = static_cast<double>(inputs.rows());
  Vector means(size()), squares(size()), variance(blocks());
  for (Index first = 0; first < inputs.rows(); first += kBlockRows) {
    executor.poll();
    const Index count = std::min(kBlockRows, inputs.rows() - first);
    const Matrix ramps = (*this)(middle_rows(inputs, first, count));
    for (Index i = 0; i < count; ++i) {
      add_scaled(1 / rows, ramps.row(i), means.data(), size());
      for (Index k = 0; k < size(); ++k) squares[k] += square(ramps(i, k));
    }
  }
  for (Index k = 0; k < size(); ++k) variance[block_[k]] += squares[k] / rows - square(means[k]);
  for (Index k = 0; k < size(); ++k) {
    const double scale = 1 / std::sqrt(std::max(variance[block_[k]], kLeastVariance));
    gain_[k] *= scale;
    mean_[k] = scale * means[k];
  }
}

Matrix Ramps::operator()(const Matrix& inputs) const {
  Matrix ramps(inputs.rows(), size());
  apply(inputs, ramps);
  return ramps;
}

void Ramps::apply(const Matrix& inputs, Matrix& out) const {
  const Index count = size();
  for (Index i = 0; i < inputs.rows(); ++i) {
    double* ramp = out.row(i);
    for (Index k = 0; k < count; ++k) ramp[k] = inputs(i, input_[k]);
    for (Index k = 0; k < count; ++k)
      ramp[k] = gain_[k] * (std::min(std::max(ramp[k], low_[k]), high_[k]) - low_[k]) - mean_[k];
  }
}

void Ramps::serialize(Archive& archive, Index inputs) {
  archive.field("input", input_);
  archive.check(size() > 0 && size() <= kMaxNeurons && all_below(input_, inputs), "input");
  archive.field("block", block_);
  archive.check(length(block_) == size() && all_below(block_, size()) &&
                    std::is_sorted(block_.begin(), block_.end()),
                "block");
  serialize_sized(archive, "low", low_, size());
  serialize_sized(archive, "high", high_, size());
  serialize_sized(archive, "gain", gain_, size());
  serialize_sized(archive, "mean", mean_, size());
}

}  // namespace surefoot::detail::elm

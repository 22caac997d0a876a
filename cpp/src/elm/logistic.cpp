#include "elm/logistic.hpp"

#include <algorithm>
#include <cmath>

namespace surefoot::detail::elm {
namespace {

constexpr Index kMaxInputs = 400;   // A step costs their square for each row.
constexpr int kSteps = 16;          // of Newton's method, each with MacKay's update of the ridge
constexpr double kLongestStep = 4;  // in any row's logit
constexpr double kLeastRidge = 0.1, kMostRidge = 1e6, kInterceptRidge = 1e-3;
constexpr double kFarthest = 6;  // in deviations; an input's effect goes no further

// The share is a logistic function of the lead in log likelihood over kLeadScale. A smaller share
// than kLeastShare is none.
constexpr double kLeadScale = 10, kLeastShare = 0.02;

Matrix features(const Matrix& inputs) {
  Matrix all(inputs.rows(), 1 + inputs.cols(), 1.0);
  for (Index i = 0; i < all.rows(); ++i) {
    for (Index k = 0; k < inputs.cols(); ++k)
      all(i, 1 + k) = std::clamp(inputs(i, k), -kFarthest, kFarthest);
  }
  return all;
}

double logistic(double logit) { return 1 / (1 + std::exp(-logit)); }

double log_likelihood(const Matrix& logits, const Matrix& classes, const Vector& weights) {
  double total = 0;
  for (Index i = 0; i < logits.rows(); ++i) {
    const double wrong = classes(i, 0) > 0 ? -logits(i, 0) : logits(i, 0);
    total -= weights[i] * (std::max(wrong, 0.0) + std::log1p(std::exp(-std::abs(wrong))));
  }
  return total;
}

}  // namespace

LogisticReadout::LogisticReadout(const Matrix& logits, const Matrix& inputs, const Matrix& classes,
                                 const Vector& importance, Index tuned_numbers,
                                 Executor& executor) {
  if (inputs.cols() > kMaxInputs) return;
  const Matrix all = features(inputs);
  const Index rows = all.rows(), size = all.cols();
  Vector weights = importance, curvature(rows);
  const double mean = sum(importance) / static_cast<double>(rows);
  for (double& weight : weights) weight /= mean;

  Matrix beta(1, size), errors(1, rows), fitted(rows, 1);
  double ridge = 1, used = 0;
  for (int step = 0; step < kSteps; ++step) {
    for (Index i = 0; i < rows; ++i) {
      const double chance = logistic(fitted(i, 0));
      errors(0, i) = weights[i] * (classes(i, 0) - chance);
      curvature[i] = weights[i] * chance * (1 - chance);
    }
    Matrix hessian = weighted_gram(all, curvature), gradient = times(errors, all);
    for (Index k = 0; k < size; ++k) {
      hessian(k, k) += k == 0 ? kInterceptRidge : ridge;
      gradient(0, k) -= (k == 0 ? kInterceptRidge : ridge) * beta(0, k);
    }
    const std::optional<Matrix> root = inverse_root(std::move(hessian), 0, executor);
    if (!root) return;
    const Matrix move = solve_rows(*root, gradient), moved = times_transpose(all, move);
    double farthest = kLongestStep;
    for (Index i = 0; i < rows; ++i) farthest = std::max(farthest, std::abs(moved(i, 0)));
    add_scaled(kLongestStep / farthest, move.data(), beta.data(), size);
    add_scaled(kLongestStep / farthest, moved.data(), fitted.data(), rows);

    used = 0;
    for (Index k = 1; k < size; ++k) used += 1 - ridge * dot(root->row(k), root->row(k), size);
    const double squares = dot(beta.data() + 1, beta.data() + 1, size - 1);
    if (2 * step >= kSteps) ridge = std::clamp(used / (squares + 1e-300), kLeastRidge, kMostRidge);
  }
  const double lead =
      log_likelihood(fitted, classes, weights) - used -
      (log_likelihood(logits, classes, weights) - 0.5 * static_cast<double>(tuned_numbers));
  if (!(logistic(lead / kLeadScale) > kLeastShare)) return;
  share_ = logistic(lead / kLeadScale);
  coefficients_.assign(beta.data(), beta.data() + size);
}

Matrix LogisticReadout::operator()(Matrix logits, const Matrix& inputs) const {
  if (coefficients_.empty()) return logits;
  const Matrix all = features(inputs);
  for (Index i = 0; i < all.rows(); ++i)
    logits(i, 0) += share_ * (dot(all.row(i), coefficients_.data(), all.cols()) - logits(i, 0));
  return logits;
}

void LogisticReadout::serialize(Archive& archive, Index inputs) {
  if (archive.loading() ? !archive.has("logistic") : coefficients_.empty()) return;
  serialize_sized(archive, "logistic", coefficients_, 1 + inputs);
  archive.field("logistic_share", share_);
}

}  // namespace surefoot::detail::elm

#include "elm/readout.hpp"

#include <algorithm>
#include <cmath>

#include "elm/groups.hpp"

namespace surefoot::detail::elm {
namespace {

// Leave-one-out divides by 1 − leverage, so above this a leverage needs double precision.
constexpr double kMaxSingleLeverage = 0.75;

}  // namespace

Readout::Readout(HiddenLayer layer, const Moments& moments, double ridge, Executor& executor)
    : layer_(std::move(layer)),
      hidden_mean_(moments.hidden_mean),
      intercept_(moments.target_mean),
      ridge_(std::max(ridge, moments.least_ridge)),
      total_weight_(moments.weight),
      mean_importance_(moments.importance / moments.rows) {
  root_ = damped_inverse_root(moments.gram, ridge_, executor, layer_.penalty());
  coefficients_ = solve_rows(root_, moments.cross);
  packed_root_ = PackedRoot(root_, mean_importance_);
}

Matrix Readout::hidden(const Matrix& inputs) const {
  Matrix result = layer_(inputs);
  subtract_from_rows(result, hidden_mean_);
  return result;
}

Matrix Readout::predict(const Matrix& hidden) const {
  Matrix result = times_transpose(hidden, coefficients_);
  for (Index i = 0; i < result.rows(); ++i) {
    for (Index c = 0; c < outputs(); ++c) result(i, c) += intercept_[c];
  }
  return result;
}

Vector Readout::variance(const Matrix& hidden) const {
  Vector result = packed_root_.squared_lengths(hidden);
  for (double& value : result) value += 1 / total_weight_;
  return result;
}

Vector Readout::own_variance(const Matrix& hidden, const double* weights) const {
  Vector result = variance(hidden);
  Indices high;
  for (Index i = 0; packed_root_.is_single() && i < hidden.rows(); ++i) {
    if (weights[i] * result[i] > kMaxSingleLeverage) high.push_back(i);
  }
  if (high.empty()) return result;
  const Matrix whitened = times(take_rows(hidden, high), root_, Shape::kUpper);
  for (Index k = 0; k < length(high); ++k)
    result[high[k]] = 1 / total_weight_ + dot(whitened.row(k), whitened.row(k), whitened.cols());
  return result;
}

Evaluation Readout::evaluate(const Table& table, Executor& executor) const {
  if (!table.groups.empty()) return evaluate_by_group(*this, table, executor);
  const Index rows = table.size();
  Evaluation result{Matrix(rows, outputs()), Matrix(rows, outputs()), Vector(rows), Vector(rows)};
  for_blocks(executor, rows, [&](Index first, Index count) {
    const Matrix block = hidden(middle_rows(table.inputs, first, count));
    set_rows(result.fitted, first, predict(block));
    std::copy_n(own_variance(block, &table.weights[first]).begin(), count,
                result.variance.begin() + first);
    for (Index i = first; i < first + count; ++i) {
      result.leverage[i] = bounded_leverage(table.weights[i] * result.variance[i]);
      for (Index c = 0; c < outputs(); ++c) {
        result.held_out(i, c) =
            left_out(result.fitted(i, c), table.targets(i, c), result.leverage[i]);
      }
    }
  });
  return result;
}

// Recursive least squares about the means, which move as in Welford's method.
void Readout::learn(const Table& table, Index rows_before) {
  for (Index i = 0; i < table.size(); ++i) {
    const Matrix centred = hidden(middle_rows(table.inputs, i, 1)), before = predict(centred);
    const double share = table.weights[i] / (total_weight_ + table.weights[i]);
    const Vector gain = add_to_inverse_root(root_, centred, share * total_weight_);
    for (Index c = 0; c < outputs(); ++c) {
      add_scaled(table.targets(i, c) - before(0, c), gain.data(), coefficients_.row(c),
                 length(gain));
      intercept_[c] += share * (table.targets(i, c) - intercept_[c]);
    }
    add_scaled(share, centred.data(), hidden_mean_.data(), centred.size());
    total_weight_ += table.weights[i];
    mean_importance_ +=
        (table.importance[i] - mean_importance_) / static_cast<double>(rows_before + i + 1);
  }
  packed_root_ = PackedRoot(root_, mean_importance_);
}

void Readout::serialize(Archive& archive, Index inputs, Index outputs, bool with_root) {
  archive.part("layer", layer_, inputs);
  const Index neurons = layer_.neurons();
  serialize_sized(archive, "hidden_mean", hidden_mean_, neurons);
  if (with_root) serialize_triangle(archive, "inverse_root", root_, Triangle::kUpper);
  archive.check(!with_root || root_.rows() == neurons, "inverse_root");
  serialize_sized(archive, "coefficients", coefficients_, outputs, neurons);
  serialize_sized(archive, "intercept", intercept_, outputs);
  archive.field("ridge", ridge_);
  archive.field("total_weight", total_weight_);
  archive.field("mean_importance", mean_importance_);
  if (archive.loading()) packed_root_ = PackedRoot(root_, mean_importance_);
}

}  // namespace surefoot::detail::elm

#include "elm/importance.hpp"

#include <algorithm>

namespace surefoot::detail::elm {
namespace {

// The rows that are predicted for each column, and for all columns together.
constexpr Index kLeastRows = 30, kMostRows = 1000, kAllRows = 20000;

}  // namespace

Vector column_importances(const Predictor& predictor, const Matrix& x, Executor& executor) {
  const Indices used = predictor.inputs.used_columns();
  const Index count = std::clamp(kAllRows / length(used), kLeastRows, kMostRows);
  const Matrix rows = middle_rows(x, 0, std::min(x.rows(), count));
  const Matrix usual = predictor.outputs(rows);
  Vector shares(x.cols());
  const auto measure = [&](Index k) {
    const Index j = used[k];
    Matrix swapped = rows;
    for (Index i = 0; i < rows.rows(); ++i) swapped(i, j) = x((i + 1) % x.rows(), j);
    Matrix moved = predictor.outputs(swapped);
    add_scaled(-1, usual.data(), moved.data(), moved.size());
    shares[j] = dot(moved.data(), moved.data(), moved.size()) + 1e-300;  // A flat fit shares alike.
  };
  executor.for_each(length(used), measure, length(used));
  const double total = sum(shares);
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace surefoot::detail::elm

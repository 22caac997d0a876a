// The rows that a fit learns.
#pragma once

#include <vector>

#include "regressor/arguments.hpp"
#include "regressor/learner.hpp"
#include "regressor/recent_rows.hpp"

namespace surefoot::detail {

using Rows = std::vector<Index>;

inline Matrix take_rows(MatrixView table, const Rows& rows) {
  Matrix taken(static_cast<Index>(rows.size()), table.cols());
  for (Index i = 0; i < taken.rows(); ++i) table.read_row(rows[i], taken.row(i));
  return taken;
}

// An input, or after those a target.
inline std::vector<double> take_column(MatrixView x, MatrixView y, Index col) {
  std::vector<double> values(x.rows());
  for (Index row = 0; row < x.rows(); ++row)
    values[row] = col < x.cols() ? x(row, col) : y(row, col - x.cols());
  return values;
}

// It views the caller's memory, and hands out one row at a time.
class TrainingRows {
 public:
  //   weights: (rows) or none
  TrainingRows(MatrixView x, MatrixView y, VectorView weights)
      : x_(x), y_(y), weights_(weights), input_(x.cols()), target_(y.cols()) {
    double sum = 0;
    for (Index row = 0; row < x.rows(); ++row) sum += weight_of(weights, row);
    if (sum > 0) mean_weight_ = sum / static_cast<double>(x.rows());
  }

  Index rows() const { return x_.rows(); }
  double mean_weight() const { return mean_weight_; }

  // With its weight relative to the mean. Valid until the next call.
  Row read(Index row) {
    x_.read_row(row, input_.data());
    y_.read_row(row, target_.data());
    return {input_.data(), target_.data(), weight_of(weights_, row) / mean_weight_};
  }

  // The same, once the learner has looked at it.
  Row show(Index row, Learner& learner) {
    const Row found = read(row);
    learner.look(found.x, Learner::Order::kShuffled);
    return found;
  }

 private:
  MatrixView x_, y_;
  VectorView weights_;
  double mean_weight_ = 1;
  std::vector<double> input_, target_;
};

}  // namespace surefoot::detail

#include "elm/sums.hpp"

#include <algorithm>
#include <cmath>

namespace surefoot::detail::elm {
namespace {

// The least ridge, as a share of the trace of HᵀWH: some hundreds of roundings in double precision,
// and half a rounding in single, where the errors of many blocks average out.
constexpr double kLeastRidge = 1e-13, kLeastSingleRidge = 3e-8;

// Rounding goes with the sums as they were before centring, so this share of their trace counts.
constexpr double kRawShare = 0.01, kSingleRawShare = 0.3;

}  // namespace

GramBuilder::GramBuilder(Index cols, bool single_precision) : roots_(kBlockRows) {
  const Index room = kBlockRows * (cols + kGramPadding);
  single_precision ? floats_.resize(room) : doubles_.resize(room);
}

void GramBuilder::add(const Matrix& block, const double* weights, Index rows, Matrix& gram) {
  for (Index i = 0; i < rows; ++i) roots_[i] = std::sqrt(weights[i]);
  const GramUpdate update{rows, block.cols(), block.data(), roots_.data(), gram.data()};
  if (floats_.empty()) {
    dense().gram(update, doubles_.data());
  } else {
    dense().gram_float(update, floats_.data());
  }
}

void Sums::add(const Sums& other) {
  rows += other.rows;
  importance += other.importance;
  if (lower.size() == 0) {
    lower = other.lower;
    return;
  }
  for (Index i = 0; i < other.lower.rows(); ++i)
    add_scaled(1, other.lower.row(i), lower.row(i), i + 1);
}

void Sums::serialize(Archive& archive) {
  archive.field("rows", rows, 0, Index{1} << 60);
  archive.field("importance", importance);
  serialize_triangle(archive, "lower", lower, Triangle::kLower);
}

Sums accumulate(const HiddenLayer& layer, Index outputs, Index rows, const Source& source,
                bool single_precision, Executor& executor, Index worth,
                const BlockObserver& observer) {
  const Index neurons = layer.neurons(), cols = neurons + 1 + outputs;
  // Each task has sums of its own to clear and add. Many rows afford longer tasks.
  const Index task_rows = kBlockRows * std::clamp(rows / (16 * kBlockRows), Index{16}, Index{128});
  const auto sum_task = [&](Index task) {
    Sums sums{0, 0, Matrix(cols, cols)};
    Matrix block(kBlockRows, cols);
    GramBuilder builder(cols, single_precision);
    const Index end = std::min((task + 1) * task_rows, rows);
    for (Index first = task * task_rows; first < end; first += kBlockRows) {
      executor.poll();
      const Table part = source(first, std::min(kBlockRows, end - first));
      if (part.size() == 0) continue;
      layer.apply(part.inputs, block);
      for (Index i = 0; i < part.size(); ++i) {
        block(i, neurons) = 1;
        std::copy_n(part.targets.row(i), outputs, &block(i, neurons + 1));
      }
      if (observer) observer(first, block);
      builder.add(block, part.weights.data(), part.size(), sums.lower);
      sums.rows += part.size();
      sums.importance += sum(part.importance);
    }
    return sums;
  };
  Sums total;
  executor.reduce((rows + task_rows - 1) / task_rows, sum_task,
                  [&](const Sums& part) { total.add(part); }, worth);
  return total;
}

Sums accumulate(const HiddenLayer& layer, const Table& table, bool single_precision,
                Executor& executor) {
  const Source source = [&](Index first, Index count) { return table.slice(first, count); };
  return accumulate(layer, table.targets.cols(), table.size(), source, single_precision, executor);
}

Moments::Moments(const Sums& sums, Index size, bool single_precision)
    : rows(static_cast<double>(sums.rows)),
      importance(sums.importance),
      weight(sums.lower(size, size)),
      gram(size, size),
      cross(sums.lower.rows() - size - 1, size),
      target_squares(outputs()),
      hidden_mean(size),
      target_mean(outputs()) {
  const Matrix& raw = sums.lower;
  const double* totals = raw.row(size);
  double trace = 0, raw_trace = 0;
  for (Index i = 0; i < size; ++i) {
    hidden_mean[i] = totals[i] / weight;
    for (Index j = 0; j <= i; ++j) gram(i, j) = raw(i, j) - hidden_mean[i] * totals[j];
    trace += gram(i, i);
    raw_trace += raw(i, i);
  }
  mirror_lower(gram);
  for (Index c = 0; c < outputs(); ++c) {
    const double* row = raw.row(size + 1 + c);
    target_mean[c] = row[size] / weight;
    for (Index j = 0; j < size; ++j) cross(c, j) = row[j] - target_mean[c] * totals[j];
    target_squares[c] = std::max(row[size + 1 + c] - target_mean[c] * row[size], 0.0);
  }
  const double unit = std::max(
      {trace, (single_precision ? kSingleRawShare : kRawShare) * raw_trace, 1e-6 * weight});
  least_ridge = (single_precision ? kLeastSingleRidge : kLeastRidge) * unit;
  most_ridge = 10 * unit;
}

Moments Moments::only(const Indices& kept) const {
  Moments part = *this;
  part.gram = take_cols(take_rows(gram, kept), kept);
  part.cross = take_cols(cross, kept);
  part.hidden_mean = take(hidden_mean, kept);
  return part;
}

Matrix Moments::centred(Matrix hidden) const {
  subtract_from_rows(hidden, hidden_mean);
  return hidden;
}

void subtract_from_rows(Matrix& matrix, const Vector& values) {
  for (Index i = 0; i < matrix.rows(); ++i)
    add_scaled(-1, values.data(), matrix.row(i), matrix.cols());
}

}  // namespace surefoot::detail::elm

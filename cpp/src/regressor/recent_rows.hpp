#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/saved_ring.hpp"

namespace surefoot::detail {

// NaN stands for an absent input or target.
struct Row {
  const double* x;  // (inputs)
  const double* y;  // (outputs)
  double weight = 1;

  bool teaches(Index outputs) const {
    return weight > 0 && !std::all_of(y, y + outputs, [](double v) { return std::isnan(v); });
  }
};

// The last rows of a stream.
class RecentRows {
 public:
  // Also the length of a warm-up and of a trial. More rows give better scalers and surer verdicts,
  // but later, and make a replay slower.
  static constexpr Index kCapacity = 256;

  RecentRows(Index inputs, Index outputs)
      : inputs_(inputs), rows_(kCapacity, inputs + outputs + 1) {}

  Index size() const { return rows_.size(); }

  // Whether the newest row has just completed a new set of kCapacity.
  bool is_renewed() const { return size() > 0 && rows_.count() % kCapacity == 0; }

  void push(const Row& row) {
    double* const targets = std::copy_n(row.x, inputs_, rows_.push());
    *std::copy_n(row.y, rows_.width() - inputs_ - 1, targets) = row.weight;
  }

  // Age 0 is the newest row. Its targets follow its inputs in memory.
  Row row(Index age) const {
    const double* const cells = rows_.row(age);
    return {cells, cells + inputs_, cells[rows_.width() - 1]};
  }

  // Of an input, or after those of a target.
  double cell(Index age, Index col) const { return rows_.row(age)[col]; }
  std::vector<double> column(Index col, Index count) const {
    std::vector<double> values(std::min(count, size()));
    for (std::size_t age = 0; age < values.size(); ++age) values[age] = cell(age, col);
    return values;
  }

  // Gives every row these further inputs.
  void widen(VectorView earlier) {
    Ring<double> wider(kCapacity, rows_.width() + earlier.size());
    for (Index age = size() - 1; age >= 0; --age) {
      double* const added = std::copy_n(rows_.row(age), inputs_, wider.push());
      earlier.read(added);
      std::copy_n(row(age).y, rows_.width() - inputs_, added + earlier.size());
    }
    rows_ = std::move(wider);
    inputs_ += earlier.size();
  }

  void serialize(Archive& archive) {
    serialize_ring(archive, rows_, "count", "values");
    const auto is_infinite = [](double value) { return std::isinf(value); };
    archive.check(std::none_of(rows_.items().begin(), rows_.items().end(), is_infinite), "values");
  }

 private:
  Index inputs_;
  Ring<double> rows_;  // The inputs, the targets and the weight.
};

}  // namespace surefoot::detail

// The columns of the regression, in blocks. A block has one ridge.
#pragma once

#include <cmath>
#include <vector>

#include "forecast/ahead/rows.hpp"

namespace surefoot::detail {

// The places of the effects among a forecast's parts. Each exogenous column follows.
enum PartPlace : Index {
  kBasePart,
  kYearPart,
  kMonthPart,
  kDatesPart,
  kHolidaysPart,
  kFirstInputPart
};

struct FeatureColumn {
  Row values;  // (rows of the timeline)
  Index block;
  Index part, other_part;  // Its effect goes half to each. They differ for a product of two inputs.
};

class FeatureTable {
 public:
  explicit FeatureTable(Index rows) : rows_(rows) {}

  // The columns that follow make a new block.
  void open_block(Index part) {
    part_ = part;
    ++blocks;
  }

  Row& add(Row values) {
    columns.push_back({std::move(values), blocks - 1, part_, part_});
    return columns.back().values;
  }

  // `value(t)` gives each row's.
  template <class Value>
  void add_each(Value value) {
    Row values(rows_);
    for (Index t = 0; t < rows_; ++t) values[t] = static_cast<float>(value(t));
    add(std::move(values));
  }

  void add_product(const Row& a, const Row& b) {
    add_each([&](Index t) { return a[t] * b[t]; });
  }

  std::vector<FeatureColumn> columns;
  Index blocks = 0;

 private:
  Index rows_;
  Index part_ = kBasePart;
};

// The cosine and the sine of each of the first harmonics of these turns.
inline std::vector<Row> waves(const Row& turns, Index harmonics) {
  constexpr float kTurn = 6.2831853f;
  std::vector<Row> found(2 * harmonics, Row(turns.size()));
  const Row &cosine = found[0], &sine = found[1];
  for (Index t = 0; t < length(turns); ++t) {
    found[0][t] = std::cos(kTurn * turns[t]);
    found[1][t] = std::sin(kTurn * turns[t]);
  }
  for (Index k = 2; k < length(found); k += 2) {
    for (Index t = 0; t < length(turns); ++t) {
      found[k][t] = found[k - 2][t] * cosine[t] - found[k - 1][t] * sine[t];
      found[k + 1][t] = found[k - 1][t] * cosine[t] + found[k - 2][t] * sine[t];
    }
  }
  return found;
}

}  // namespace surefoot::detail

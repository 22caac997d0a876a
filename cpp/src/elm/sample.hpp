// Rows in the user's units, in the network's, and the bounded sample that stands in for all rows.
#pragma once

#include <cstdint>

#include "elm/algebra.hpp"
#include "elm/limits.hpp"

namespace surefoot::detail::elm {

// Checked rows in the caller's memory.
struct Rows {
  MatrixView x, y;
  VectorView sample_weight;  // empty for equal weights
  VectorView class_weight;   // likewise
  VectorView groups = {};    // empty if every row stands alone
  Index first_number = 0;    // Rows are numbered on through a stream, and apart among parts.
  VectorView numbers = {};   // if they are not those
  Indices left_out = {};     // places, ascending, that have no importance whatever their weight

  Index size() const { return x.rows(); }
  double importance(Index row) const;

  Index number(Index row) const;

  // The row's group, or else its number.
  double key(Index row) const;
};

// A weighted least-squares problem, in the network's units.
struct Table {
  Matrix inputs;       // (rows, inputs)
  Matrix targets;      // (rows, outputs)
  Vector importance;   // the weights that the user gave
  Vector weights;      // importance times what the loss makes of the row
  Vector groups = {};  // empty if every row stands alone; see groups.hpp

  Index size() const { return inputs.rows(); }
  Table slice(Index first, Index count) const;
  Table only(const Indices& rows) const;
};

// The kSampleRows rows of least priority, in that order. A priority is a hash of the row's number,
// so the sample is uniform and shuffled, and the samples of parts merge into that of the whole.
// Rows without importance are not numbered: the result is as if they were not there.
struct Sample {
  Index seen = 0;  // rows that it was drawn from, without those that were merged
  Index merged = 0;
  bool has_groups = false;
  Vector priority, keys, numbers;
  Matrix x, y;
  Vector importance;

  // What each row put into the sums, which is what leave-one-out has to take out again.
  Matrix targets;
  Vector weights;

  static Sample draw(const Rows& rows, Index outputs, std::uint64_t seed, Executor& executor);
  static Sample merge(const Sample& a, const Sample& b, Index most = kSampleRows);

  // Places are ascending. These are as if there had been no other rows, or not these.
  static Sample of(const Rows& rows, const Indices& places, Index outputs);
  Sample only(const Indices& places) const;
  Sample without(const Indices& places) const;

  // For a sample that holds every row: each row hands its importance to the one that it repeats.
  Sample without_repeats(const Vector& originals) const;

  Index size() const { return length(priority); }
  Rows rows() const { return {x, y, importance, {}, keys, 0, numbers}; }
  bool holds_every_row() const { return size() == seen; }
  void serialize(Archive& archive);
};

}  // namespace surefoot::detail::elm

// The last rows of a series, as they came. Every forecast is computed from them.
//
// A long gap takes little room, so that it cannot push the history out: only its first rows are
// kept. So each row carries its step, which counts all rows from 0.
#pragma once

#include <cmath>
#include <vector>

#include "io/archive.hpp"
#include "support/checks.hpp"
#include "support/ring.hpp"

namespace surefoot::detail {

class Window {
 public:
  static constexpr Index kMaxSteps = Index{1} << 53;  // A step is held in a double.

  enum class Kind {
    kPlain,
    kFlagged,  // Its value is a mark or infinite, and so counts as missing.
    kStandIn,  // It was rebuilt from an old file, and is only like the row that came.
  };

  Window(Index capacity, Index columns) : rows_(capacity, kInputsAt + columns) {}

  Index rows() const { return rows_.size(); }
  Index columns() const { return rows_.width() - kInputsAt; }
  Index capacity() const { return rows_.capacity(); }
  bool is_full() const { return rows() == capacity(); }
  // Whether it has every row since the first, but for those of long gaps, as they came.
  bool holds_all() const;
  // All steps taken, kept or not.
  Index steps() const { return steps_; }

  // Rows count from the oldest. A value is NaN if it is missing, and so is an input.
  Index step(Index row) const { return static_cast<Index>(cells(row)[kStepAt]); }
  double value(Index row) const { return kind(row) == Kind::kFlagged ? kNan : given(row); }
  double given(Index row) const { return cells(row)[kValueAt]; }
  const double* inputs(Index row) const { return cells(row) + kInputsAt; }
  Kind kind(Index row) const { return static_cast<Kind>(static_cast<int>(cells(row)[kKindAt])); }

  // The last row before `end` that has a value, or −1.
  Index last_value_row(Index end) const;

  // Takes the next step.   inputs: (columns)
  void append(double given, Kind kind, const double* inputs);

  // Keeps a row at a step that is not before the next one.
  void put(Index step, double given, Kind kind, const double* inputs);

  // Makes a row's value count as missing.
  void flag(Index row) {
    const_cast<double*>(cells(row))[kKindAt] = static_cast<int>(Kind::kFlagged);
  }

  // Takes missing steps until there are this many.
  void skip_to(Index steps);

  // The oldest rows go if they do not fit.
  void set_capacity(Index capacity);

  // So many steps from one value to the next, less whole cycles until at most two are left.
  static Index shortened(Index apart, Index cycle) {
    return apart > 2 * cycle ? cycle + apart % cycle : apart;
  }

  // Calls `visit(row, age)` for each row with a value, from `last` backwards, while the age is
  // under `span`. The age is in steps, with each gap `shortened`.
  template <class Visit>
  void walk_back(Index last, Index span, Index cycle, Visit visit) const {
    Index age = 0, later = step(last);
    for (Index row = last; row >= 0; --row) {
      if (std::isnan(value(row))) continue;
      const Index apart = later - step(row);
      age += shortened(apart, cycle);
      if (age >= span) return;
      later -= apart;
      visit(row, age);
    }
  }

  // The values up to row `last`, which has one, at equal steps with NaN in the gaps.
  void read(Index last, Index span, Index cycle, std::vector<double>& out) const;

  void serialize(Archive& archive);

 private:
  static constexpr Index kStepAt = 0, kKindAt = 1, kValueAt = 2, kInputsAt = 3;

  const double* cells(Index row) const { return rows_.row(rows() - 1 - row); }

  Ring<double> rows_;
  Index steps_ = 0;
  Index gap_ = 0;  // Steps since the last value.
};

}  // namespace surefoot::detail

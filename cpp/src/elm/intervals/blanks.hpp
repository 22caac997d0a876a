// What a row's error gains from what the row lacks: a cell, a known level, or a date that has been.
//
// It is found by blanking. Sampled rows are predicted again with one column hidden, and the mean
// squared change is that column's variance. Where a level has few rows, the other inputs may give
// it away, so its rows are also taken out of the fit. A column that many sampled rows lack needs no
// blanking, since the model of the noise learns from those rows.
#pragma once

#include "elm/columns/inputs.hpp"
#include "elm/columns/level_effects.hpp"
#include "elm/readout.hpp"

namespace surefoot::detail::elm {

class Blanks {
 public:
  Blanks() = default;  // adds nothing
  // `table` and `fit` are of the rows in x.
  Blanks(const InputCoder& coder, const Readout& readout, const Matrix& x, const Table& table,
         const Evaluation& fit, Executor& executor);

  // (rows, outputs) in the network's units, or empty. `effects` knows further levels.
  Matrix variance(const InputCoder& coder, const LevelEffects& effects, MatrixView x) const;

  void serialize(Archive& archive, Index columns, Index outputs);

 private:
  Matrix lacking_;  // (columns, outputs) the variance for a row that lacks the column
  Matrix trend_;    // (columns, outputs) that of a time's own effect, without its cycles
  Matrix span_;     // (columns, 2) the first and the last time
};

}  // namespace surefoot::detail::elm

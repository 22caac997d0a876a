// What the levels of several categories add to some values: a ridge on a flag for every level,
// solved by backfitting.
//
// It is kept as sums for each level, so rows may come in parts, and parts merge. A category's ridge
// is the variance within its levels over that between them, by the method of moments.
#pragma once

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

// `levels` are (rows, categories), where NaN has no effect. `values` are (rows, outputs).
class LevelEffects {
 public:
  void learn(const Matrix& levels, const Matrix& values, const Vector& weights);
  void add(const LevelEffects& other);

  bool is_empty() const { return tallies_.empty(); }
  bool knows(Index category, double level) const;

  // (rows, outputs). A level of under kLeastLevelRows rows has no effect.
  Matrix operator()(const Matrix& levels, Index outputs) const;

  // The same for the rows that it has learned, each as if it had been left out.
  Matrix left_out(const Matrix& levels, const Matrix& values, const Vector& weights) const;

  // It gives the same effects, and holds no level of under kLeastLevelRows rows.
  LevelEffects without_rare_levels() const;

  void serialize(Archive& archive, Index categories, Index outputs);

 private:
  struct Entry {
    double level = 0, rows = 0, weight = 0, sum = 0;
  };

  // Of one category and one output.
  struct Tally {
    std::vector<Entry> entries;  // by ascending level
    double squares = 0;          // of the values, weighted
    double gain = 0;             // 1 over the ridge

    Tally merged(const Tally& other) const;
    void choose_ridge();
    void drop_rare(Index most);  // and whatever is beyond the first `most`
    const Entry* find(double level) const;
    double shrunk(const Entry& entry, double sum) const {
      return gain * sum / (gain * entry.weight + 1);
    }
    void serialize(Archive& archive);
  };

  void learn_output(Index output, const Matrix& levels, Vector rest, const Vector& weights);

  Index categories_ = 0;
  std::vector<Tally> tallies_;  // (outputs, categories)
};

}  // namespace surefoot::detail::elm

// A rival for the rows that the model refuses: a machine's working hours among its idle ones, or a
// change in one corner of the inputs.
//
// It learns those rows alone, with scalers of its own. A small network, the gate, learns to
// foretell refusal from the inputs, and the rival is on trial where the gate opens. Outliers that
// the inputs do not foretell open it only by chance, and then the rival loses.
#pragma once

#include <vector>

#include "regressor/trial.hpp"

namespace surefoot::detail {

class Specialist {
 public:
  Specialist(const RegressorConfig& config, const Learner& model);

  // As `Learner::widened`.
  void widen(const RegressorConfig& config, VectorView earlier);

  // After the model's own `look` at x (inputs).
  void look(const double* x, const Learner& model);

  bool is_ahead() const { return trial_.is_ahead(); }

  // Whether `learner()` predicts the row of the last `look`.
  bool takes_row() const { return is_open() && is_ahead(); }
  const Learner& learner() const { return trial_.rival().learner(); }

  // The row of the last `look`, before the model learns it.
  void learn(const RegressorConfig& config, const Row& row, const Learner& model);

  // Teaches the gate alone, with no `look`, whether the model refuses x.
  void learn_gate(const double* x, bool refused, const Learner& model);

  // By how much the gate is open for x, with no `look`. It is negative where the gate is shut.
  double openness(const double* x, const Learner& model);

  // Makes the gate forget. It then heeds each input as far as its `relevance`, from above 0 to 1.
  void restart_gate(const RegressorConfig& config, const std::vector<double>& relevance);

  // Replaces what the model's `predict` gave, in the rows that it takes.
  void overrule(const Learner& model, MatrixView x, double* mean, double* scale,
                Ticker& ticker) const;

  void serialize(Archive& archive, const RegressorConfig& config);

 private:
  bool is_open() const;
  void consult_gate(bool inside);
  void update_gate(bool refused);

  TunedFilter gate_;
  RecentRows refused_rows_;
  Trial trial_;
  Index run_ = 0;  // Consecutive refused rows.

  double gate_output_ = 0;
  std::vector<double> gate_input_;
};

}  // namespace surefoot::detail

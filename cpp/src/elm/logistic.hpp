// Blends a layer's logit for two classes with that of a logistic regression on the inputs.
//
// Least squares learns little of the rows that are far from the border, so the chances of a rare
// class fall too slowly there. Where effects add up in the logit, the regression does better. Its
// share follows the two likelihoods, each less what its fit has gained from seeing the classes.
#pragma once

#include "elm/algebra.hpp"

namespace surefoot::detail::elm {

class LogisticReadout {
 public:
  LogisticReadout() = default;
  // logits: (rows, 1), each as if its row had been left out    classes: (rows, 1)
  // tuned_numbers: see Design
  LogisticReadout(const Matrix& logits, const Matrix& inputs, const Matrix& classes,
                  const Vector& importance, Index tuned_numbers, Executor& executor);

  Matrix operator()(Matrix logits, const Matrix& inputs) const;
  void serialize(Archive& archive, Index inputs);

 private:
  double share_ = 0;
  Vector coefficients_;  // of 1, and of the inputs
};

}  // namespace surefoot::detail::elm

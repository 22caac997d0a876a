#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <surefoot/matrix.hpp>

namespace surefoot {

// The arguments of Python's ELMRegressor and ELMClassifier. An empty optional stands for "auto".
struct ElmOptions {
  // 0 for regression. Otherwise y is one column of class numbers, from 0 to n_classes − 1.
  Index n_classes = 0;

  // Auto: twice the rows, but from 64 to 512. In a table layer, half the rows, and up to 768 if x
  // has categories, times or missing cells.
  std::optional<Index> n_neurons;

  // "tanh", "sigmoid" or "relu".
  std::string activation = "tanh";

  // The λ of Σ w r² + λ|β|². Auto: by leave-one-out, or by the evidence for "bayesian" intervals.
  std::optional<double> ridge;

  // "ridge", or "pruned" (OP-ELM).
  std::string solver = "ridge";

  // "conformal", "ensemble", "confidence_weighted", "bayesian", "jackknife", "constant" or "none".
  std::string interval = "conformal";

  // Whether a pilot fit learns which directions of the input the hidden weights should favour.
  bool adapt = true;

  // Regression only. A finite value, such as 4, makes the fit robust to outliers in y.
  double dof = std::numeric_limits<double>::infinity();

  // Classification only: (n_classes) factors on the rows' weights, or empty.
  std::vector<double> class_weight;

  // For "ensemble": the number of refits, and the rows in each. Auto: twice the effective number of
  // parameters, but at least 20 and at most half of the rows.
  Index n_members = 30;
  std::optional<Index> subset_size;

  // For "confidence_weighted": the weight of its log barrier, in units of the variance that, given
  // to every output weight, yields the mean squared residual. Auto: 0.01.
  std::optional<double> cw_penalty;

  // "float32" multiplies HᵀH in single precision. It is still summed and solved in double.
  std::string dtype = "float64";

  // Threads; −1 is all cores. Results do not depend on it.
  Index n_jobs = 1;

  std::uint64_t seed = 0;

  // The hidden layer. "random" is the classic one. "table" has ramps, bumps and boxes, and
  // n_neurons counts its bumps. "auto" takes "table" for
  // categories, times and missing cells, and else the one with the lower leave-one-out error.
  std::string features = "auto";

  // Whether rows that only repeat an earlier one are merged into its weight.
  bool merge_repeats = true;

  // The columns of x that hold categories, and times: see elm_columns.hpp.
  std::vector<Index> category_columns = {};
  std::vector<Index> time_columns = {};
};

}  // namespace surefoot

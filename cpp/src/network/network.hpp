#pragma once

#include <string>
#include <vector>

#include "io/archive.hpp"
#include "kernels/kernels.hpp"
#include "support/random.hpp"

namespace surefoot::detail {

// The forward pass and Jacobian of a multilayer perceptron, without checks or allocation.
// The order of the weights is in <surefoot/mlp.hpp>.
class Network {
 public:
  static constexpr Index kMaxWeights = 10'000'000;
  static constexpr Index kMaxLayers = 1'000;

  // What a forward pass leaves for the Jacobian. One per thread.
  struct Workspace {
    std::vector<double> units;   // Every layer's outputs, the inputs first.
    std::vector<double> slopes;  // Derivatives of one output by every layer's sums.
  };

  // `sizes_name` is what the caller's user knows the sizes as.
  Network(std::vector<Index> sizes, std::string_view activation, bool skip,
          const char* sizes_name = "sizes");

  static Network read(Archive& archive);
  void write(Archive& archive) const;

  const std::vector<Index>& sizes() const { return sizes_; }
  const char* activation() const { return activation_->name; }
  bool skip() const { return skip_; }
  Index inputs() const { return sizes_.front(); }
  Index outputs() const { return sizes_.back(); }
  Index n_weights() const { return n_weights_; }

  // Where the output layer's matrix, its bias and the skip matrix begin among the weights.
  Index output_weights_at() const { return layers_.back().weights; }
  Index output_bias_at() const { return layers_.back().bias; }
  Index skip_at() const { return output_bias_at() + outputs(); }

  // Calls `visit` on the position of every weight that multiplies one input.
  template <class Visit>
  void for_weights_of(Index input, Visit visit) const {
    for (Index i = 0; i < sizes_[1]; ++i) visit(i * inputs() + input);
    for (Index i = skip_at() + input; i < n_weights(); i += inputs()) visit(i);
  }

  // Normal weights of variance 1 / fan-in, times `output_gain` in the last layer; hidden biases of
  // deviation 0.5; a zero output bias and skip path.
  std::vector<double> initial_weights(Random& random, double output_gain = 0.5) const;

  Workspace workspace() const;

  // x: (inputs). Returns the outputs, which live in the workspace.
  const double* forward(const double* weights, const double* x, Workspace& workspace) const;

  // At the weights and input of the last forward pass.   out: (outputs, n_weights)
  void jacobian(const double* weights, Workspace& workspace, double* out) const;

 private:
  struct Layer {
    Index rows, cols;
    Index weights, bias;  // Offsets among the weights.
    Index input, output;  // Offsets among the units.
  };

  std::vector<Index> sizes_;
  const Activation* activation_;
  bool skip_;
  const FilterKernels* kernels_;
  std::vector<Layer> layers_;
  Index n_weights_ = 0;
  Index n_units_ = 0;
};

}  // namespace surefoot::detail

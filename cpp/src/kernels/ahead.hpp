#pragma once

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

// Loops of the pretrained network and its features. All matrices are stored by rows.
struct AheadKernels {
  // Every layer's width is a multiple of this.
  static constexpr Index kColumnBlock = 16;

  // out (rows, cols) = x (rows, inner) · weights (inner, cols) + bias (cols). A row's result does
  // not depend on the other rows.
  void (*affine)(const float* x, Index rows, Index inner, const float* weights, const float* bias,
                 Index cols, float* out);

  // Sorts each column of table (rows, cols).
  void (*sort_columns)(float* table, Index rows, Index cols);

  // Σ weight · x.   Both (n).
  float (*dot)(const float* weight, const float* x, Index n);

  // Σ weight · min(|a − b − offset|, cap).   All (n).
  float (*distance)(const float* weight, const float* a, const float* b, float offset, float cap,
                    Index n);

  // v ← sign(v) ln(1 + |v|), and v ← exp(v).
  void (*signed_log)(float* values, Index n);
  void (*exp)(float* values, Index n);
};

}  // namespace surefoot::detail

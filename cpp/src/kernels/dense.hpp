// The kernels of least squares, for the ELMs and a Forecaster's effects. They stand apart from
// kernels.hpp because they gain from AVX-512.
#pragma once

#include "kernels/activations.hpp"

namespace surefoot::detail {

// C += scale · A B. B and C are stored by rows; A has any strides, so it may be a transpose.
struct Product {
  Index rows, depth, cols;
  const double* a;  // (rows, depth)
  Index a_down, a_across;
  const double* b;  // (depth, cols)
  Index b_down;
  double* c;  // (rows, cols)
  Index c_down;
  double scale;
  bool b_is_upper;  // B holds zeros below its diagonal, which need not be multiplied
};

// G += Aᵀ diag(root²) A on and below the diagonal. Some entries above it change too.
struct GramUpdate {
  Index rows, cols;
  const double* a;     // (rows, cols)
  const double* root;  // (rows) square roots of the rows' weights
  double* gram;        // (cols, cols)
};

// |aᵀR|² for each row a of A, and an upper triangular R.
//
// R is cut into panels of equal width, from its last column back, so that only the last panel needs
// zeros on its left. Each is stored by rows, down to the diagonal.
template <class T>
struct Whitening {
  Index rows, size;
  const double* a;  // (rows, size)
  const T* panels;
  double* out;  // (rows)
};

// The filter of forecast/effects/prewhitener.hpp, on up to `float_panel_width` columns at once. It
// needs room, filled with zeros, for (2 cycle + season + lead) × that width numbers.
struct Prewhitening {
  static constexpr Index kGuesses = 5;
  static constexpr float kPhaseDecay = 0.8f;  // Per cycle.
  static constexpr float kTiny = 1e-12f;      // Keeps running sums from turning subnormal.

  Index rows, cols, season, cycle, lead;
  const float* const* columns;  // (cols) each (rows)
  const float* weights;         // (rows)
  const float* roots;           // (rows) factors on the result, or null
  const float* inverses;        // (rows, kGuesses)
  const float* phase_inverses;  // (cycle)
  const float* decays;          // (3)
  const float* blend;           // (kGuesses, width)
  float* panel;                 // (rows, width) the result, with a weighted mean of 0
};

// The whitening kernels need room for rows × (size + kRowPadding) numbers. Rows that lay a power of
// two apart would fight for the same lines of the cache.
inline constexpr Index kRowPadding = 16;

// The number of ridges that `leverages` tries at once: a multiple of every vector width.
inline constexpr Index kRidges = 32;

// The Gram kernels need room for rows × (cols + kGramPadding) numbers.
inline constexpr Index kGramPadding = 48;

struct DenseKernels {
  const ActivationList& activations;
  Index panel_width, float_panel_width;  // see Whitening

  double (*dot)(const double* x, const double* y, Index size);
  void (*add_scaled)(double scale, const double* x, double* y, Index size);  // y += scale · x
  void (*decay)(double* values, Index size);  // v ← eᵛ, for v held to [−40, 0]
  void (*multiply)(const Product& product);
  void (*gram)(const GramUpdate& update, double* room);
  void (*gram_float)(const GramUpdate& update, float* room);  // multiplies in single precision
  void (*whiten)(const Whitening<double>& task, double* room);
  void (*whiten_float)(const Whitening<float>& task, float* room);

  void (*prewhiten)(const Prewhitening& task, float* room);
  // G += AᵀA as in `gram`, for an A that lies in panels of (rows, float_panel_width).
  void (*gram_of_panels)(const float* panels, Index rows, Index cols, double* gram);

  // A −= v wᵀ + w vᵀ, then image += A next, in one sweep over the upper triangle of a symmetric A.
  //   a: (size, size), with rows `down` apart
  void (*reflect)(double* a, Index down, Index size, const double* v, const double* w,
                  const double* next, double* image);

  // uᵀ (L D Lᵀ)⁻¹ u for each row u, under kRidges factorisations whose L is unit bidiagonal.
  //   u: (rows, size)    below, inverse_pivots: (size, kRidges)    out: (rows, kRidges)
  void (*leverages)(const double* u, Index rows, Index size, const double* below,
                    const double* inverse_pivots, double* out);
};

const DenseKernels& choose_dense_kernels();

// The table for this CPU.
inline const DenseKernels& dense() {
  static const DenseKernels& table = choose_dense_kernels();
  return table;
}

#define SUREFOOT_DECLARE_KERNELS(isa) \
  namespace isa {                     \
  extern const DenseKernels kDense;   \
  }
SUREFOOT_DECLARE_KERNELS(baseline)
SUREFOOT_DECLARE_KERNELS(avx2)
SUREFOOT_DECLARE_KERNELS(avx512)
#undef SUREFOOT_DECLARE_KERNELS

}  // namespace surefoot::detail

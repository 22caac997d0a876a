#pragma once

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

// Loops over the off-diagonal part S of a symmetric matrix, stored as its lower triangle.
//
// The size n is a multiple of `block`. Rows go in panels of four, and a panel runs from column 0
// to the end of the (block, block) square on the diagonal, which is stored whole, with zeros on the
// diagonal itself. Inside a panel come `lanes` columns of each row in turn, then the next `lanes`
// columns, so that a sweep reads memory front to back.
template <class T>
struct PanelKernels {
  Index lanes;
  Index block;

  // S ← S − u uᵀ, then product ← S h. One pass does both because the step is bound by memory once
  // S outgrows the cache.
  //   u, h, product: (n)
  void (*downdate_and_multiply)(T* panels, Index n, const T* u, const T* h, T* product);
  void (*multiply)(const T* panels, Index n, const T* h, T* product);

  // The loops around a sweep, over the n weights themselves; d is the matrix's diagonal.
  void (*narrow)(const double* values, Index n, T* out);
  // out ← product + d ∘ h
  void (*add_diagonal)(const T* product, const double* d, const double* h, Index n, double* out);
  // u ← values, and d ← d − u², but never down to 0.
  void (*downdate_diagonal)(const double* values, Index n, T* u, double* d);
};

// Loops of the Kalman half. All matrices are stored by rows.
struct FilterKernels {
  PanelKernels<double> panels;
  PanelKernels<float> float_panels;

  // Whether values² ≤ factor · d everywhere.   values, d: (n)
  bool (*is_bounded)(const double* values, const double* d, double factor, Index n);

  // out (rows) += matrix (rows, cols) · x (cols)
  void (*add_product)(const double* matrix, Index rows, Index cols, const double* x, double* out);

  // out (cols) += x (rows) · matrix (rows, cols)
  void (*add_rows)(const double* matrix, Index rows, Index cols, const double* x, double* out);

  // out (rows, cols) = left (rows) right (cols)ᵀ
  void (*outer)(const double* left, Index rows, const double* right, Index cols, double* out);

  // out (rows, rows) = A diag(scale) Aᵀ for a short, wide A (rows, cols); a null scale is all ones.
  void (*gram)(const double* a, Index rows, Index cols, const double* scale, double* out);

  // A ← mix (rows, rows) · A (rows, cols).   scratch: (rows, kMixColumns)
  void (*mix_rows)(const double* mix, double* a, Index rows, Index cols, double* scratch);
  static constexpr Index kMixColumns = 64;
};

}  // namespace surefoot::detail

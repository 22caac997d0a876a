// Matrix products, all from one register tile of 4 or 8 rows by 3 vectors.
//
// Eigen's own would cost half a minute of compiling per instruction set, and its rank update packs
// the block twice, where a Gram matrix can take both operands from one packed copy.
#pragma once

#include <type_traits>

#include "kernels/dense.hpp"
#include "kernels/simd.ipp"

namespace surefoot::detail::SUREFOOT_ISA {
namespace {

constexpr Index kTileRows = kLanes<double> == 8 ? 8 : 4;  // AVX-512 has twice the registers.
template <class T>
constexpr Index kTileCols = 3 * kLanes<T>;
static_assert(kTileCols<float> <= kGramPadding);

constexpr Index lesser(Index a, Index b) { return a < b ? a : b; }

// The part of C that a tile goes to. It is smaller than the tile at the edges of C.
struct Corner {
  double* c;
  Index down, rows, cols;
};

// Where each of a tile's rows of A starts. Those past the edge repeat the last, and are not stored.
struct RowOffsets {
  Index at[kTileRows];

  EIGEN_ALWAYS_INLINE RowOffsets(Index rows, Index down) {
#pragma GCC unroll 8
    for (Index r = 0; r < kTileRows; ++r) at[r] = lesser(r, rows - 1) * down;
  }
};

// Every loop over `sums` must be unrolled, or they leave the registers.
template <class T, Index kVectors = 3>
struct Tile {
  Pack<T> sums[kTileRows][kVectors];

  EIGEN_ALWAYS_INLINE Tile() {
#pragma GCC unroll 24
    for (Index i = 0; i < kTileRows * kVectors; ++i)
      sums[i / kVectors][i % kVectors] = broadcast<T>(0);
  }

  // Adds the steps from `begin` to `end` of A B, in which B is zero before the vector kFirst.
  //   panel: (end, kTileCols) B, contiguous
  template <Index kFirst = 0>
  EIGEN_ALWAYS_INLINE void add(const T* a, const RowOffsets& rows, Index across, const T* panel,
                               Index begin, Index end) {
    for (Index k = begin < 0 ? 0 : begin; k < end; ++k) {
      Pack<T> b[kVectors];
#pragma GCC unroll 3
      for (Index v = kFirst; v < kVectors; ++v)
        b[v] = load(panel + k * kTileCols<T> + v * kLanes<T>);
#pragma GCC unroll 8
      for (Index r = 0; r < kTileRows; ++r) {
        const Pack<T> factor = broadcast<T>(a[k * across + rows.at[r]]);
#pragma GCC unroll 3
        for (Index v = kFirst; v < kVectors; ++v) sums[r][v] = pmadd(factor, b[v], sums[r][v]);
      }
    }
  }

  EIGEN_ALWAYS_INLINE void add_to(const Corner& to, double scale) const {
    constexpr Index kCols = kVectors * kLanes<T>;
    if constexpr (std::is_same_v<T, double>) {
      if (to.rows == kTileRows && to.cols >= kCols) {
#pragma GCC unroll 24
        for (Index i = 0; i < kTileRows * kVectors; ++i) {
          double* c = to.c + i / kVectors * to.down + i % kVectors * kLanes<T>;
          pstoreu(c, pmadd(broadcast(scale), sums[i / kVectors][i % kVectors], load<T>(c)));
        }
        return;
      }
    }
    T spilled[kTileRows * kCols];
#pragma GCC unroll 24
    for (Index i = 0; i < kTileRows * kVectors; ++i)
      pstoreu(spilled + i * kLanes<T>, sums[i / kVectors][i % kVectors]);
    for (Index r = 0; r < to.rows; ++r) {
      for (Index j = 0; j < lesser(to.cols, kCols); ++j)
        to.c[r * to.down + j] += scale * spilled[r * kCols + j];
    }
  }
};

// C += scale · A B, for the first kVectors vectors of a panel.
template <class T, Index kVectors = 3>
EIGEN_ALWAYS_INLINE void tile(const T* a, const RowOffsets& rows, Index across, const T* panel,
                              Index depth, double scale, const Corner& to) {
  for (Index row = 0; row < to.rows; ++row) {
    Eigen::internal::prefetch(to.c + row * to.down);
    Eigen::internal::prefetch(to.c + row * to.down + to.cols - 1);
  }
  Tile<T, kVectors> product;
  product.add(a, rows, across, panel, 0, depth);
  product.add_to(to, scale);
}

// One row of a panel: `count` scaled values, then zeros.
template <class T>
EIGEN_ALWAYS_INLINE void pack(const double* __restrict from, Index count, double scale,
                              T* __restrict to) {
  if (count < kTileCols<T>) {
    for (Index j = 0; j < kTileCols<T>; ++j)
      to[j] = j < count ? static_cast<T>(scale * from[j]) : 0;
  } else if constexpr (std::is_same_v<T, double>) {
    for (Index j = 0; j < kTileCols<T>; j += kLanes<T>)
      pstoreu(to + j, pmul(broadcast(scale), load(from + j)));
  } else {
    for (Index j = 0; j < kTileCols<T>; ++j) to[j] = static_cast<T>(scale * from[j]);
  }
}

void add_scaled(double scale, const double* x, double* y, Index size) {
  const Pack<double> factor = broadcast(scale);
  Index i = 0;
  for (; i + kLanes<double> <= size; i += kLanes<double>) {
    pstoreu(y + i, pmadd(factor, load(x + i), load<double>(y + i)));
  }
  for (; i < size; ++i) y[i] += scale * x[i];
}

// Adds kSteps rows of B, from the k-th, to row i of C in one pass over it.
template <Index kSteps>
void add_rows(const Product& p, Index i, Index k) {
  double factors[kSteps];
  for (Index s = 0; s < kSteps; ++s)
    factors[s] = p.scale * p.a[i * p.a_down + (k + s) * p.a_across];
  const double* b = p.b + k * p.b_down;
  double* c = p.c + i * p.c_down;
  const Index cols = p.cols, down = p.b_down;
  Index j = p.b_is_upper ? k : 0;
  for (; j + kLanes<double> <= cols; j += kLanes<double>) {
    Pack<double> sum = load<double>(c + j);
#pragma GCC unroll 8
    for (Index s = 0; s < kSteps; ++s)
      sum = pmadd(broadcast(factors[s]), load(b + s * down + j), sum);
    pstoreu(c + j, sum);
  }
  for (; j < cols; ++j) {
    double sum = c[j];
    for (Index s = 0; s < kSteps; ++s) sum += factors[s] * b[s * down + j];
    c[j] = sum;
  }
}

// Packing B would cost more than a product with so few rows.
void multiply_few_rows(const Product& p) {
  constexpr Index kSteps = 8;
  Index k = 0;
  for (; k + kSteps <= p.depth; k += kSteps) {
    for (Index i = 0; i < p.rows; ++i) add_rows<kSteps>(p, i, k);
  }
  for (; k < p.depth; ++k) {
    for (Index i = 0; i < p.rows; ++i) add_rows<1>(p, i, k);
  }
}

void multiply(const Product& p) {
  if (p.rows < 4) return multiply_few_rows(p);
  // A panel of B stays in L1 while a block of A passes through from L2.
  constexpr Index kDepth = 128, kRows = 256, kCols = kTileCols<double>;
  alignas(64) double panel[kDepth * kCols];
  for (Index top = 0; top < p.rows; top += kRows) {
    const Index bottom = lesser(top + kRows, p.rows);
    for (Index k0 = 0; k0 < p.depth; k0 += kDepth) {
      for (Index j = 0; j < p.cols; j += kCols) {
        const Index cols = lesser(kCols, p.cols - j);
        const Index depth =
            lesser(kDepth, (p.b_is_upper ? lesser(p.depth, j + cols) : p.depth) - k0);
        if (depth <= 0) continue;
        for (Index k = 0; k < depth; ++k) {
          pack(p.b + (k0 + k) * p.b_down + j, cols, 1.0, panel + k * kCols);
        }
        for (Index i = top; i < bottom; i += kTileRows) {
          const Index rows = lesser(kTileRows, bottom - i);
          tile(p.a + i * p.a_down + k0 * p.a_across, {rows, p.a_down}, p.a_across, panel, depth,
               p.scale, {p.c + i * p.c_down + j, p.c_down, rows, cols});
        }
      }
    }
  }
}

// Adds the products of `depth` rows, in panels that have `rows` each.
template <class T>
void add_panel_products(const T* panels, Index rows, Index depth, Index cols, double* gram) {
  constexpr Index kCols = kTileCols<T>;
  for (Index i0 = 0; i0 < cols; i0 += kCols) {
    const Index end = lesser(i0 + kCols, cols);
    for (Index j = 0; j <= i0; j += kCols) {
      for (Index i = i0; i < end; i += kTileRows) {
        const T *a = panels + i0 * rows + (i - i0), *b = panels + j * rows;
        const Corner to{gram + i * cols + j, cols, lesser(kTileRows, end - i),
                        lesser(kCols, cols - j)};
        // Rows past the edge still lie in the panels. On the diagonal, one vector may do.
        if (i + kTileRows - j <= kLanes<T>) {
          tile<T, 1>(a, {kTileRows, 1}, kCols, b, depth, 1.0, to);
        } else {
          tile(a, {kTileRows, 1}, kCols, b, depth, 1.0, to);
        }
      }
    }
  }
}

template <class T>
void gram(const GramUpdate& u, T* room) {
  constexpr Index kCols = kTileCols<T>;
  for (Index j = 0; j < u.cols; j += kCols) {
    for (Index k = 0; k < u.rows; ++k) {
      pack(u.a + k * u.cols + j, lesser(kCols, u.cols - j), u.root[k],
           room + j * u.rows + k * kCols);
    }
  }
  add_panel_products(room, u.rows, u.rows, u.cols, u.gram);
}

void gram_of_panels(const float* panels, Index rows, Index cols, double* gram) {
  constexpr Index kDepth = 256;  // Rows that are summed in single precision.
  for (Index top = 0; top < rows; top += kDepth)
    add_panel_products(panels + top * kTileCols<float>, rows, lesser(kDepth, rows - top), cols,
                       gram);
}

// A panel stays in L2 while all rows pass it. The product is squared in the registers.
template <class T>
void whiten(const Whitening<T>& w, T* room) {
  constexpr Index kCols = kTileCols<T>, kStep = kLanes<T>;
  const Index down = w.size + kRowPadding;
  for (Index i = 0; i < w.rows; ++i) {
    w.out[i] = 0;
    for (Index k = 0; k < w.size; ++k) room[i * down + k] = static_cast<T>(w.a[i * w.size + k]);
  }
  const T* panel = w.panels;
  for (Index depth = w.size; depth > 0; panel += depth * kCols, depth -= kCols) {
    for (Index i = 0; i < w.rows; i += kTileRows) {
      const T* a = room + i * down;
      const RowOffsets rows(w.rows - i, down);
      Tile<T> product;
      product.template add<0>(a, rows, 1, panel, 0, depth - 2 * kStep);
      product.template add<1>(a, rows, 1, panel, depth - 2 * kStep, depth - kStep);
      product.template add<2>(a, rows, 1, panel, depth - kStep, depth);
#pragma GCC unroll 8
      for (Index r = 0; r < kTileRows; ++r) {
        const Pack<T>* z = product.sums[r];
        const T squares = predux(pmadd(z[0], z[0], pmadd(z[1], z[1], pmul(z[2], z[2]))));
        if (i + r < w.rows) w.out[i + r] += squares;
      }
    }
  }
}

}  // namespace
}  // namespace surefoot::detail::SUREFOOT_ISA

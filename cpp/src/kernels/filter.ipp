#include <limits>
#include <type_traits>

#include "kernels/simd.ipp"

namespace surefoot::detail::SUREFOOT_ISA {
namespace {

template <class T>
constexpr Index kBlock = kLanes<T> < 4 ? 4 : kLanes<T>;

// Ones with a zero in the middle: a load at the right offset clears one lane.
template <class T>
constexpr T kHole[32] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                         0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

// Downdates unless Panel is const. Each stored S(i, j) serves both product(i) and product(j).
template <class Panel, class T>
void sweep(Panel* __restrict panels, Index n, const T* __restrict u, const T* __restrict h,
           T* __restrict product) {
  constexpr bool kDowndate = !std::is_const_v<Panel>;
  constexpr Index kStep = kLanes<T>;
  for (Index row = 0; row < n; row += 4) {
    Pack<T> minus_u[4], h_row[4], sums[4];
    for (int r = 0; r < 4; ++r) {
      minus_u[r] = broadcast<T>(kDowndate ? -u[row + r] : 0);
      h_row[r] = broadcast<T>(h[row + r]);
      sums[r] = broadcast<T>(0);
    }
    const Index square = row / kBlock<T> * kBlock<T>;
    for (Index col = 0; col < square; col += kStep, panels += 4 * kStep) {
      const Pack<T> h_col = load(h + col);
      Pack<T> mirrored = load<T>(product + col);
      for (int r = 0; r < 4; ++r) {
        Pack<T> entry = load<T>(panels + r * kStep);
        if constexpr (kDowndate) {
          entry = pmadd(minus_u[r], load(u + col), entry);
          pstoreu(panels + r * kStep, entry);
        }
        sums[r] = pmadd(entry, h_col, sums[r]);
        mirrored = pmadd(entry, h_row[r], mirrored);
      }
      pstoreu(product + col, mirrored);
    }
    for (Index col = square; col < square + kBlock<T>; col += kStep, panels += 4 * kStep) {
      for (int r = 0; r < 4; ++r) {
        Pack<T> entry = load<T>(panels + r * kStep);
        if constexpr (kDowndate) {
          entry =
              pmul(pmadd(minus_u[r], load(u + col), entry), load(kHole<T> + 16 + col - row - r));
          pstoreu(panels + r * kStep, entry);
        }
        sums[r] = pmadd(entry, load(h + col), sums[r]);
      }
    }
    for (int r = 0; r < 4; ++r) product[row + r] = predux(sums[r]);
  }
}

template <class T>
void multiply(const T* panels, Index n, const T* h, T* product) {
  sweep<const T, T>(panels, n, nullptr, h, product);
}

template <class T>
void narrow(const double* values, Index n, T* __restrict out) {
  for (Index i = 0; i < n; ++i) out[i] = static_cast<T>(values[i]);
}

template <class T>
void add_diagonal(const T* product, const double* d, const double* h, Index n,
                  double* __restrict out) {
  for (Index i = 0; i < n; ++i) out[i] = product[i] + d[i] * h[i];
}

// The sweep rounds each entry of P by about ε·√(dᵢdⱼ), and the diagonal is left larger by
// a little more than that, so that the rounding cannot add up to a negative variance.
template <class T>
void downdate_diagonal(const double* values, Index n, T* __restrict u, double* __restrict d) {
  constexpr double kEpsilon = std::numeric_limits<T>::epsilon();
  for (Index i = 0; i < n; ++i) {
    u[i] = static_cast<T>(values[i]);
    const double rest = d[i] - double{u[i]} * u[i];
    const double padded = (rest > 0 ? rest : 0) + 1.5 * kEpsilon * d[i];
    d[i] = padded < d[i] ? padded : d[i];
  }
}

template <class T>
constexpr PanelKernels<T> kPanels{kLanes<T>, kBlock<T>,       sweep<T, T>,         multiply<T>,
                                  narrow<T>, add_diagonal<T>, downdate_diagonal<T>};

bool is_bounded(const double* values, const double* d, double factor, Index n) {
  Index beyond = 0;
  for (Index i = 0; i < n; ++i) beyond += values[i] * values[i] > factor * d[i];
  return beyond == 0;
}

constexpr Index kWide = kLanes<double>;

EIGEN_ALWAYS_INLINE double dot(const double* a, const double* b, Index size) {
  Index i = 0;
  double sum = 0;
  if (size >= kWide) {
    Pack<double> even = broadcast(0.0), odd = even;
    for (; i + 2 * kWide <= size; i += 2 * kWide) {
      even = pmadd(load(a + i), load(b + i), even);
      odd = pmadd(load(a + i + kWide), load(b + i + kWide), odd);
    }
    if (i + kWide <= size) {
      even = pmadd(load(a + i), load(b + i), even);
      i += kWide;
    }
    sum = predux(padd(even, odd));
  }
  for (Index rest = 0; rest < size % kWide; ++rest) sum += a[i + rest] * b[i + rest];
  return sum;
}

void add_product(const double* matrix, Index rows, Index cols, const double* x, double* out) {
  for (Index row = 0; row < rows; ++row) out[row] += dot(matrix + row * cols, x, cols);
}

void add_rows(const double* matrix, Index rows, Index cols, const double* x,
              double* __restrict out) {
  for (Index row = 0; row < rows; ++row, matrix += cols) {
    for (Index col = 0; col < cols; ++col) out[col] += x[row] * matrix[col];
  }
}

void outer(const double* left, Index rows, const double* right, Index cols,
           double* __restrict out) {
  for (Index row = 0; row < rows; ++row, out += cols) {
    for (Index col = 0; col < cols; ++col) out[col] = left[row] * right[col];
  }
}

// Columns go in chunks, so that A is read from memory once and not once per row.
void gram(const double* a, Index rows, Index cols, const double* scale, double* out) {
  constexpr Index kChunk = 128;
  double scaled[kChunk];
  for (Index i = 0; i < rows * rows; ++i) out[i] = 0;
  for (Index first = 0; first < cols; first += kChunk) {
    const Index count = cols - first < kChunk ? cols - first : kChunk;
    for (Index i = 0; i < rows; ++i) {
      const double* left = a + i * cols + first;
      if (scale) {
        for (Index c = 0; c < count; ++c) scaled[c] = left[c] * scale[first + c];
        left = scaled;
      }
      for (Index j = 0; j <= i; ++j) out[i * rows + j] += dot(left, a + j * cols + first, count);
    }
  }
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < i; ++j) out[j * rows + i] = out[i * rows + j];
  }
}

void mix_rows(const double* mix, double* a, Index rows, Index cols, double* scratch) {
  constexpr Index kChunk = FilterKernels::kMixColumns;
  for (Index first = 0; first < cols; first += kChunk) {
    const Index count = cols - first < kChunk ? cols - first : kChunk;
    for (Index i = 0; i < rows; ++i) {
      for (Index c = 0; c < count; ++c) scratch[i * kChunk + c] = a[i * cols + first + c];
    }
    for (Index i = 0; i < rows; ++i) {
      double mixed[kChunk];
      for (Index c = 0; c < kChunk; c += 8 * kWide) {
        Pack<double> sums[8];
        for (auto& sum : sums) sum = broadcast(0.0);
        for (Index j = 0; j < rows; ++j) {
          const Pack<double> factor = broadcast(mix[i * rows + j]);
          const double* from = scratch + j * kChunk + c;
          for (int s = 0; s < 8; ++s) sums[s] = pmadd(factor, load(from + s * kWide), sums[s]);
        }
        for (int s = 0; s < 8; ++s) pstoreu(mixed + c + s * kWide, sums[s]);
      }
      for (Index c = 0; c < count; ++c) a[i * cols + first + c] = mixed[c];
    }
  }
}

}  // namespace

constexpr FilterKernels kFilter{kPanels<double>, kPanels<float>, is_bounded, add_product,
                                add_rows,        outer,          gram,       mix_rows};

}  // namespace surefoot::detail::SUREFOOT_ISA

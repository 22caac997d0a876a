#include "kernels/simd.ipp"

namespace surefoot::detail::SUREFOOT_ISA {
namespace {

using Eigen::internal::pabs;
using Floats = Pack<float>;
constexpr Index kWidth = kLanes<float>;

// `Rows` rows and two vectors of columns, whose sums stay in registers.
template <int Rows>
void affine_tile(const float* x, Index inner, const float* weights, const float* bias, Index cols,
                 float* out) {
  Floats sums[Rows][2];
  for (auto& sum : sums) sum[0] = load(bias), sum[1] = load(bias + kWidth);
  for (Index k = 0; k < inner; ++k, weights += cols) {
    const Floats left = load(weights), right = load(weights + kWidth);
    for (int r = 0; r < Rows; ++r) {
      const Floats factor = broadcast(x[r * inner + k]);
      sums[r][0] = pmadd(factor, left, sums[r][0]);
      sums[r][1] = pmadd(factor, right, sums[r][1]);
    }
  }
  for (int r = 0; r < Rows; ++r) {
    pstoreu(out + r * cols, sums[r][0]);
    pstoreu(out + r * cols + kWidth, sums[r][1]);
  }
}

// A lone row reads the weights front to back, and skips the inputs that a rectifier has zeroed.
void affine_row(const float* x, Index inner, const float* weights, const float* bias, Index cols,
                float* out) {
  for (Index col = 0; col < cols; col += kWidth) pstoreu(out + col, load(bias + col));
  for (Index k = 0; k < inner; ++k, weights += cols) {
    if (x[k] == 0) continue;
    const Floats factor = broadcast(x[k]);
    for (Index col = 0; col < cols; col += kWidth)
      pstoreu(out + col, pmadd(factor, load(weights + col), load<float>(out + col)));
  }
}

void affine(const float* x, Index rows, Index inner, const float* weights, const float* bias,
            Index cols, float* out) {
  constexpr int kTile = 4;
  Index row = 0;
  for (; row + kTile <= rows; row += kTile) {
    for (Index col = 0; col < cols; col += 2 * kWidth)
      affine_tile<kTile>(x + row * inner, inner, weights + col, bias + col, cols,
                         out + row * cols + col);
  }
  for (; row < rows; ++row)
    affine_row(x + row * inner, inner, weights, bias, cols, out + row * cols);
}

void order(float* low, float* high, Index n) {
  Index i = 0;
  for (; i + kWidth <= n; i += kWidth) {
    const Floats a = load<float>(low + i), b = load<float>(high + i);
    pstoreu(low + i, pmin(a, b));
    pstoreu(high + i, pmax(a, b));
  }
  for (; i < n; ++i) {
    const float a = low[i], b = high[i];
    low[i] = a < b ? a : b;
    high[i] = a > b ? a : b;
  }
}

// Batcher's merge exchange. Its comparisons do not depend on the data, so they run on whole rows.
void sort_columns(float* table, Index rows, Index cols) {
  Index top = 1;
  while (2 * top < rows) top *= 2;
  for (Index p = top; p > 0; p /= 2) {
    for (Index q = top, from = 0, apart = p;; apart = q - p, q /= 2, from = p) {
      for (Index row = from; row < rows - apart; row += 2 * p) {
        const Index run = p < rows - apart - row ? p : rows - apart - row;
        order(table + row * cols, table + (row + apart) * cols, run * cols);
      }
      if (q == p) break;
    }
  }
}

// Σ weight · term(a, b)
template <class Term>
float weighted_sum(const float* weight, const float* a, const float* b, Index n, Term term) {
  Floats even = broadcast(0.f), odd = even;
  Index i = 0;
  for (; i + 2 * kWidth <= n; i += 2 * kWidth) {
    even = pmadd(load(weight + i), term(load(a + i), load(b + i)), even);
    odd = pmadd(load(weight + i + kWidth), term(load(a + i + kWidth), load(b + i + kWidth)), odd);
  }
  float sum = predux(padd(even, odd));
  for (; i < n; ++i)
    sum += weight[i] * Eigen::internal::pfirst(term(broadcast(a[i]), broadcast(b[i])));
  return sum;
}

float dot(const float* weight, const float* x, Index n) {
  return weighted_sum(weight, x, x, n, [](const Floats& a, const Floats&) { return a; });
}

float distance(const float* weight, const float* a, const float* b, float offset, float cap,
               Index n) {
  return weighted_sum(weight, a, b, n, [=](const Floats& left, const Floats& right) {
    return pmin(pabs(psub(psub(left, right), broadcast(offset))), broadcast(cap));
  });
}

// The tail takes the same path as the rest, so a result does not depend on its place.
template <class Function>
void map(float* values, Index n, Function function) {
  for (Index i = 0; i < n; i += kWidth) {
    float tail[kWidth] = {};
    float* const at = i + kWidth <= n ? values + i : tail;
    for (Index j = i; at == tail && j < n; ++j) tail[j - i] = values[j];
    pstoreu(at, function(load<float>(at)));
    for (Index j = i; at == tail && j < n; ++j) values[j] = tail[j - i];
  }
}

void signed_log(float* values, Index n) {
  map(values, n, [](const Floats& x) {
    const Floats size = Eigen::internal::plog(padd(broadcast(1.f), pabs(x)));
    return Eigen::internal::por(size, Eigen::internal::pand(x, broadcast(-0.f)));
  });
}

void exp(float* values, Index n) {
  map(values, n, [](const Floats& x) { return Eigen::internal::pexp(x); });
}

}  // namespace

constexpr AheadKernels kAhead{affine, sort_columns, dot, distance, signed_log, exp};

}  // namespace surefoot::detail::SUREFOOT_ISA

#include "kernels/dense_products.ipp"
#include "kernels/prewhiten.ipp"

namespace surefoot::detail::SUREFOOT_ISA {
namespace {

using Doubles = Pack<double>;
constexpr Index kWidth = kLanes<double>;

double dot(const double* x, const double* y, Index size) {
  Doubles s0 = broadcast(0.0), s1 = s0, s2 = s0, s3 = s0;  // Four chains hide the adder's latency.
  Index i = 0;
  for (; i + 4 * kWidth <= size; i += 4 * kWidth) {
    s0 = pmadd(load(x + i), load(y + i), s0);
    s1 = pmadd(load(x + i + kWidth), load(y + i + kWidth), s1);
    s2 = pmadd(load(x + i + 2 * kWidth), load(y + i + 2 * kWidth), s2);
    s3 = pmadd(load(x + i + 3 * kWidth), load(y + i + 3 * kWidth), s3);
  }
  for (; i + kWidth <= size; i += kWidth) s0 = pmadd(load(x + i), load(y + i), s0);
  double sum = predux(padd(padd(s0, s1), padd(s2, s3)));
  for (; i < size; ++i) sum += x[i] * y[i];
  return sum;
}

void decay(double* values, Index size) {
  const auto exp = [](const double* from) {
    return Eigen::internal::pexp(pmin(pmax(load(from), broadcast(-40.0)), broadcast(0.0)));
  };
  Index i = 0;
  for (; i + kWidth <= size; i += kWidth) pstoreu(values + i, exp(values + i));
  double tail[kWidth] = {};
  for (Index j = i; j < size; ++j) tail[j - i] = values[j];
  pstoreu(tail, exp(tail));
  for (Index j = i; j < size; ++j) values[j] = tail[j - i];
}

void reflect(double* a, Index down, Index size, const double* v, const double* w,
             const double* next, double* image) {
  for (Index i = 0; i < size; ++i) {
    double* row = a + i * down;
    const Doubles minus_v = broadcast(-v[i]), minus_w = broadcast(-w[i]), own = broadcast(next[i]);
    row[i] -= 2 * v[i] * w[i];
    double sum = row[i] * next[i];
    // The odd entries come first, so that every row loads `image` where the last one stored it.
    Index j = i + 1;
    for (; (size - j) % kWidth != 0; ++j) {
      row[j] -= v[i] * w[j] + w[i] * v[j];
      sum += row[j] * next[j];
      image[j] += row[j] * next[i];
    }
    Doubles sums = broadcast(0.0);
    for (; j < size; j += kWidth) {
      const Doubles entries =
          pmadd(minus_v, load(w + j), pmadd(minus_w, load(v + j), load<double>(row + j)));
      pstoreu(row + j, entries);
      sums = pmadd(entries, load(next + j), sums);
      pstoreu(image + j, pmadd(entries, own, load<double>(image + j)));
    }
    image[i] += sum + predux(sums);
  }
}

void leverages(const double* u, Index rows, Index size, const double* below,
               const double* inverse_pivots, double* out) {
  constexpr Index kChains = 4;  // Each row is one chain of dependent steps.
  for (Index top = 0; top < rows; top += kChains) {
    Index row[kChains];
    for (Index r = 0; r < kChains; ++r) row[r] = lesser(top + r, rows - 1);
    for (Index ridge = 0; ridge < kRidges; ridge += kWidth) {
      Doubles solved[kChains], sum[kChains];
      for (Index r = 0; r < kChains; ++r) solved[r] = sum[r] = broadcast(0.0);
      for (Index j = 0; j < size; ++j) {
        const Doubles minus_l = psub(broadcast(0.0), load(below + j * kRidges + ridge));
        const Doubles inverse = load(inverse_pivots + j * kRidges + ridge);
        for (Index r = 0; r < kChains; ++r) {
          solved[r] = pmadd(minus_l, solved[r], broadcast(u[row[r] * size + j]));
          sum[r] = pmadd(pmul(solved[r], inverse), solved[r], sum[r]);
        }
      }
      for (Index r = 0; r < kChains; ++r) pstoreu(out + row[r] * kRidges + ridge, sum[r]);
    }
  }
}

}  // namespace

constexpr DenseKernels kDense{
    kActivations,  kTileCols<double>, kTileCols<float>, dot,         add_scaled,
    decay,         multiply,          gram<double>,     gram<float>, whiten<double>,
    whiten<float>, prewhiten,         gram_of_panels,   reflect,     leverages};

}  // namespace surefoot::detail::SUREFOOT_ISA

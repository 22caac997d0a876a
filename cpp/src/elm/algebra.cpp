#include "elm/algebra.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/aligned.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kPanel = 32;  // Rows that a factorisation finishes between two matrix products.

constexpr Index kStrip = 8;  // Transposes write a cache line at a time.

void scale(double* values, Index size, double factor) {
  for (Index i = 0; i < size; ++i) values[i] *= factor;
}

// Overwrites the upper triangle of A with the U of A = Uᵀ U.
bool cholesky(Matrix& a, Executor& executor) {
  const Index n = a.rows();
  for (Index top = 0; top < n; top += kPanel) {
    executor.poll();
    const Index bottom = std::min(top + kPanel, n);
    dense().multiply({bottom - top, top, n - top, &a(0, top), 1, n, &a(0, top), n, &a(top, top), n,
                      -1.0, false});
    for (Index i = top; i < bottom; ++i) {
      dense().multiply(
          {1, i - top, n - i, &a(top, i), 1, n, &a(top, i), n, &a(i, i), n, -1.0, false});
      if (!(a(i, i) > 0)) return false;
      scale(&a(i, i), n - i, 1 / std::sqrt(a(i, i)));
    }
  }
  return true;
}

Matrix invert_upper(const Matrix& u, Executor& executor) {
  const Index n = u.rows();
  Matrix r(n, n);
  for (Index bottom = n; bottom > 0; bottom -= kPanel) {
    executor.poll();
    const Index top = std::max(bottom - kPanel, Index{0});
    if (bottom < n) {
      dense().multiply({bottom - top, n - bottom, n - bottom, u.row(top) + bottom, n, 1,
                        &r(bottom, bottom), n, &r(top, bottom), n, -1.0, true});
    }
    for (Index i = bottom - 1; i >= top; --i) {
      r(i, i) = 1;
      if (const Index next = i + 1; next < bottom) {
        dense().multiply({1, bottom - next, n - next, u.row(i) + next, n, 1, &r(next, next), n,
                          &r(i, next), n, -1.0, true});
      }
      scale(&r(i, i), n - i, 1 / u(i, i));
    }
  }
  return r;
}

// What becomes of one column in `add_to_inverse_root`.
struct ColumnStep {
  double whitened, keep, mix;
};

// Each row is one chain of dependent steps, so several go together.
template <Index kRows>
void step_rows(Matrix& root, Index top, const std::vector<ColumnStep>& steps, double* gain) {
  double totals[kRows] = {}, old[kRows];
  for (Index j = top; j < root.cols(); ++j) {
    const ColumnStep step = steps[j];
    for (Index r = 0; r < kRows; ++r) old[r] = root(top + r, j);
    for (Index r = 0; r < kRows; ++r) {
      root(top + r, j) = step.keep * old[r] - step.mix * totals[r];
      totals[r] += step.whitened * old[r];
    }
  }
  std::copy_n(totals, kRows, gain + top);
}

}  // namespace

double sum(const Vector& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

double weighted_mean(const Vector& values, const Vector& weights) {
  return dot(values.data(), weights.data(), length(values)) / sum(weights);
}

bool all_finite(const Matrix& matrix) {
  return std::all_of(matrix.data(), matrix.data() + matrix.size(),
                     [](double value) { return std::isfinite(value); });
}

Indices ascending_set(Indices places) {
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

bool all_below(const Indices& places, Index size) {
  return std::all_of(places.begin(), places.end(), [&](Index j) { return 0 <= j && j < size; });
}

Matrix transposed(const Matrix& a) {
  Matrix result(a.cols(), a.rows());
  for (Index top = 0; top < a.rows(); top += kStrip) {
    const Index bottom = std::min(top + kStrip, a.rows());
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = top; i < bottom; ++i) result(j, i) = a(i, j);
    }
  }
  return result;
}

void mirror_lower(Matrix& a) {
  for (Index top = 0; top < a.rows(); top += kStrip) {
    const Index bottom = std::min(top + kStrip, a.rows());
    for (Index j = 0; j < bottom; ++j) {
      for (Index i = std::max(top, j + 1); i < bottom; ++i) a(j, i) = a(i, j);
    }
  }
}

Vector column(const Matrix& a, Index col) {
  Vector values(a.rows());
  for (Index i = 0; i < a.rows(); ++i) values[i] = a(i, col);
  return values;
}

Matrix middle_rows(const Matrix& a, Index first, Index count) {
  Matrix part(count, a.cols());
  std::copy_n(a.row(first), part.size(), part.data());
  return part;
}

void set_rows(Matrix& a, Index first, const Matrix& rows) {
  std::copy_n(rows.data(), rows.size(), a.row(first));
}

Matrix take_rows(const Matrix& a, const Indices& rows) {
  Matrix part(length(rows), a.cols());
  for (Index i = 0; i < part.rows(); ++i) std::copy_n(a.row(rows[i]), a.cols(), part.row(i));
  return part;
}

Matrix take_cols(const Matrix& a, const Indices& cols) {
  Matrix part(a.rows(), length(cols));
  for (Index i = 0; i < part.rows(); ++i) {
    for (Index j = 0; j < part.cols(); ++j) part(i, j) = a(i, cols[j]);
  }
  return part;
}

Vector take(const Vector& values, const Indices& places) {
  Vector part(places.size());
  for (Index i = 0; i < length(part); ++i) part[i] = values[places[i]];
  return part;
}

Matrix times(const Matrix& a, const Matrix& b, Shape of_b) {
  Matrix c(a.rows(), b.cols());
  dense().multiply({a.rows(), a.cols(), b.cols(), a.data(), a.cols(), 1, b.data(), b.cols(),
                    c.data(), c.cols(), 1.0, of_b == Shape::kUpper});
  return c;
}

Matrix transpose_times(const Matrix& a, const Matrix& b) {
  Matrix c(a.cols(), b.cols());
  dense().multiply({a.cols(), a.rows(), b.cols(), a.data(), 1, a.cols(), b.data(), b.cols(),
                    c.data(), c.cols(), 1.0, false});
  return c;
}

Matrix times_transpose(const Matrix& a, const Matrix& b) {
  Matrix c(a.rows(), b.rows());
  for (Index i = 0; i < c.rows(); ++i) {
    for (Index j = 0; j < c.cols(); ++j) c(i, j) = dot(a.row(i), b.row(j), a.cols());
  }
  return c;
}

Matrix weighted_gram(const Matrix& a, const Vector& weights) {
  Matrix gram(a.cols(), a.cols());
  AlignedVector<double> room(kBlockRows * (a.cols() + kGramPadding));
  Vector roots = weights;
  for (double& root : roots) root = std::sqrt(root);
  for (Index first = 0; first < a.rows(); first += kBlockRows) {
    const Index count = std::min(kBlockRows, a.rows() - first);
    dense().gram({count, a.cols(), a.row(first), &roots[first], gram.data()}, room.data());
  }
  mirror_lower(gram);
  return gram;
}

Vector quadratic_forms(const Matrix& a, const Matrix& b) {
  const Matrix mapped = times(a, b);
  Vector forms(a.rows());
  for (Index i = 0; i < a.rows(); ++i) forms[i] = dot(a.row(i), mapped.row(i), a.cols());
  return forms;
}

std::optional<Matrix> inverse_root(Matrix a, double ridge, Executor& executor) {
  for (Index i = 0; i < a.rows(); ++i) a(i, i) += ridge;
  if (!cholesky(a, executor)) return std::nullopt;
  return invert_upper(a, executor);
}

Matrix damped_inverse_root(const Matrix& a, double& ridge, Executor& executor,
                           const Matrix& penalty) {
  for (int attempt = 0; attempt < 20; ++attempt, ridge *= 10) {
    Matrix penalised = a;
    add_scaled(ridge, penalty.data(), penalised.data(), penalty.size());
    std::optional<Matrix> root =
        inverse_root(std::move(penalised), penalty.size() > 0 ? 0 : ridge, executor);
    if (root) return std::move(*root);
  }
  fail("the sums over the rows overflowed; bring X, y and sample_weight to a moderate scale");
}

// Carlson's square-root update, which keeps R triangular. With f = √weight · h R and αⱼ = 1 + Σ fₖ²
// up to j, column j becomes √(αⱼ₋₁/αⱼ) (Rⱼ − fⱼ/αⱼ₋₁ · Σ fₖRₖ), summed over the old columns before
// it.
Vector add_to_inverse_root(Matrix& root, const Matrix& h, double weight) {
  constexpr Index kRows = 4;
  const Index n = root.rows();
  const Matrix whitened = times(h, root, Shape::kUpper);
  std::vector<ColumnStep> steps(n);
  double alpha = 1;
  for (Index j = 0; j < n; ++j) {
    const double f = std::sqrt(weight) * whitened(0, j), before = alpha;
    alpha += f * f;
    const double keep = std::sqrt(before / alpha);
    steps[j] = {f, keep, keep * f / before};
  }
  Vector gain(n);
  Index top = 0;
  for (; top + kRows <= n; top += kRows) step_rows<kRows>(root, top, steps, gain.data());
  for (; top < n; ++top) step_rows<1>(root, top, steps, gain.data());
  scale(gain.data(), n, std::sqrt(weight) / alpha);
  return gain;
}

Matrix solve_rows(const Matrix& root, const Matrix& rows) {
  return times_transpose(times(rows, root, Shape::kUpper), root);
}

void for_blocks(Executor& executor, Index rows, const std::function<void(Index, Index)>& task,
                Index worth) {
  const auto block = [&](Index i) {
    task(i * kBlockRows, std::min(kBlockRows, rows - i * kBlockRows));
  };
  executor.for_each((rows + kBlockRows - 1) / kBlockRows, block, worth);
}

void serialize_sized(Archive& archive, const char* name, Matrix& matrix, Index rows, Index cols) {
  archive.field(name, matrix);
  archive.check(matrix.rows() == rows && matrix.cols() == cols, name);
}

void serialize_triangle(Archive& archive, const char* name, Matrix& matrix, Triangle triangle) {
  const auto each_row = [&](Matrix& packed, const auto& copy) {
    double* part = packed.data();
    for (Index i = 0; i < matrix.rows(); ++i) {
      const Index first = triangle == Triangle::kUpper ? i : 0;
      const Index count = triangle == Triangle::kUpper ? matrix.rows() - i : i + 1;
      copy(matrix.row(i) + first, part, count);
      part += count;
    }
  };
  Matrix packed(1, matrix.rows() * (matrix.rows() + 1) / 2);
  each_row(packed, [](double* row, double* part, Index count) { std::copy_n(row, count, part); });
  archive.field(name, packed);
  if (!archive.loading()) return;
  if (packed.rows() == packed.cols()) return void(matrix = std::move(packed));
  const auto size = static_cast<Index>(std::sqrt(2 * static_cast<double>(packed.size())));
  archive.check(packed.size() == size * (size + 1) / 2, name);
  matrix = Matrix(size, size);
  each_row(packed, [](double* row, double* part, Index count) { std::copy_n(part, count, row); });
}

void serialize_sized(Archive& archive, const char* name, Vector& values, Index size) {
  archive.field(name, values);
  archive.check(length(values) == size, name);
}

}  // namespace surefoot::detail::elm

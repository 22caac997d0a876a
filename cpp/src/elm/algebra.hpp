// Dense algebra on Matrix, through the kernels of this CPU.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "io/archive.hpp"
#include "kernels/dense.hpp"
#include "support/executor.hpp"

namespace surefoot::detail::elm {

using Vector = std::vector<double>;
using Indices = std::vector<Index>;

// Rows that go through a layer together: with 512 neurons, a block and its packed copy fit in L2.
inline constexpr Index kBlockRows = 128;

template <class T>
Index length(const std::vector<T>& values) {
  return static_cast<Index>(values.size());
}

inline double square(double x) { return x * x; }

inline double dot(const double* x, const double* y, Index size) { return dense().dot(x, y, size); }

// y += scale · x
inline void add_scaled(double scale, const double* x, double* y, Index size) {
  dense().add_scaled(scale, x, y, size);
}

double sum(const Vector& values);
double weighted_mean(const Vector& values, const Vector& weights);
bool all_finite(const Matrix& matrix);
bool all_below(const Indices& places, Index size);  // and none negative
Indices ascending_set(Indices places);              // each once

Matrix transposed(const Matrix& a);
void mirror_lower(Matrix& a);  // Copies the lower triangle to the upper.
Vector column(const Matrix& a, Index col);
Matrix middle_rows(const Matrix& a, Index first, Index count);
void set_rows(Matrix& a, Index first, const Matrix& rows);
Matrix take_rows(const Matrix& a, const Indices& rows);
Matrix take_cols(const Matrix& a, const Indices& cols);
Vector take(const Vector& values, const Indices& places);

enum class Shape { kFull, kUpper };

Matrix times(const Matrix& a, const Matrix& b, Shape of_b = Shape::kFull);  // A B
Matrix transpose_times(const Matrix& a, const Matrix& b);                   // Aᵀ B
Matrix times_transpose(const Matrix& a, const Matrix& b);                   // A Bᵀ, for a short B

// Aᵀ diag(weights) A, for weights that are not negative.
Matrix weighted_gram(const Matrix& a, const Vector& weights);

// aᵀ B a for each row a of A.
Vector quadratic_forms(const Matrix& a, const Matrix& b);

// The upper triangular R with R Rᵀ = (A + ridge·I)⁻¹, or nothing if that is not positive definite.
// The leading block of R is the same factor for the leading block of A. Reads A's upper triangle.
std::optional<Matrix> inverse_root(Matrix a, double ridge, Executor& executor);

// The same, but raises a positive `ridge` tenfold until it succeeds. A `penalty` replaces I.
Matrix damped_inverse_root(const Matrix& a, double& ridge, Executor& executor,
                           const Matrix& penalty = {});

// Makes `root` that of A + weight · hᵀh, for one row h. Returns the gain, weight · R Rᵀ hᵀ with the
// new R.
Vector add_to_inverse_root(Matrix& root, const Matrix& h, double weight);

// Each row b of `rows` becomes R Rᵀ b.
Matrix solve_rows(const Matrix& root, const Matrix& rows);

// Runs task(first, count) on blocks of kBlockRows rows.
void for_blocks(Executor& executor, Index rows, const std::function<void(Index, Index)>& task,
                Index worth = 0);

// Saves or loads numbers whose shape the reader already knows.
void serialize_sized(Archive& archive, const char* name, Matrix& matrix, Index rows, Index cols);
void serialize_sized(Archive& archive, const char* name, Vector& values, Index size);

// The same for one triangle of a square matrix, as a single row. A whole square is read too.
enum class Triangle { kLower, kUpper };
void serialize_triangle(Archive& archive, const char* name, Matrix& matrix, Triangle triangle);

}  // namespace surefoot::detail::elm

#include "regressor/arguments.hpp"

#include "support/marks.hpp"

namespace surefoot::detail {
namespace {

constexpr double kMaxWeight = 1e100;  // Keeps sums finite.

// out (rows, cols) ← the table, with `filler` for each marked cell.
void replace_marks(MatrixView table, const std::vector<double>& marks, double filler, double* out) {
  for (Index row = 0; row < table.rows(); ++row) {
    for (Index col = 0; col < table.cols(); ++col) {
      *out++ = is_marked(table(row, col), marks) ? filler : table(row, col);
    }
  }
}

}  // namespace

// The check sees 0 for a mark, so that it refuses only a NaN or an infinity that is not listed.
CheckedTable::CheckedTable(const char* name, MatrixView table, Index cols,
                           const std::vector<double>& marks, Missing nan)
    : given_(table) {
  if (marks.empty()) {
    check_table(name, table, cols, nan);
    return;
  }
  copy_ = Matrix(table.rows(), table.cols());
  replace_marks(table, marks, 0, copy_.data());
  check_table(name, copy_, cols, nan);
  replace_marks(table, marks, kNan, copy_.data());
}

void CheckedTable::hide(const MarkSearch& search, Index first) {
  for (Index row = 0; row < given_.rows(); ++row) {
    for (Index col = 0; col < given_.cols(); ++col) {
      if (!search.knows(first + col, given_(row, col))) continue;
      if (copy_.size() == 0) {
        copy_ = Matrix(given_.rows(), given_.cols());
        replace_marks(given_, {}, kNan, copy_.data());
      }
      copy_(row, col) = kNan;
    }
  }
}

void read_sample(const char* name, VectorView sample, Index size, const std::vector<double>& marks,
                 Missing nan, std::vector<double>& out) {
  out.resize(sample.size());
  replace_marks(sample, marks, 0, out.data());
  check_vector(name, out, size, nan);
  if (!marks.empty()) replace_marks(sample, marks, kNan, out.data());
}

void check_weights(VectorView weights, Index rows) {
  if (weights.size() != 0 && weights.size() != rows) {
    fail("sample_weight has ", weights.size(), " values but X has ", rows,
         " rows; pass one weight per row");
  }
  for (Index row = 0; row < weights.size(); ++row) {
    if (weights[row] >= 0 && weights[row] <= kMaxWeight) continue;
    fail("sample_weight must be from 0 to ", kMaxWeight, ", got ", weights[row], " at row ", row,
         "; use 0 to leave a row out");
  }
}

}  // namespace surefoot::detail

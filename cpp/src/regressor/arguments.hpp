// The data of a call, checked, with NaN in place of whatever `missing_values` marks.
#pragma once

#include <vector>

#include "robust/mark_detector.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {

// A table. It is copied only if there are marks. `nan` says whether an unlisted NaN may stand.
class CheckedTable {
 public:
  CheckedTable(const char* name, MatrixView table, Index cols, const std::vector<double>& marks,
               Missing nan = Missing::kRejected);

  // Also hides the marks that a search knows, in its columns from `first` on.
  void hide(const MarkSearch& search, Index first);

  MatrixView view() const { return copy_.size() > 0 ? copy_ : given_; }

 private:
  MatrixView given_;
  Matrix copy_;
};

// The same for one sample, which goes to `out`.
void read_sample(const char* name, VectorView sample, Index size, const std::vector<double>& marks,
                 Missing nan, std::vector<double>& out);

// There must be a weight for each row, or none at all.
void check_weights(VectorView weights, Index rows);

inline double weight_of(VectorView weights, Index row) {
  return weights.size() > 0 ? weights[row] : 1;
}

}  // namespace surefoot::detail

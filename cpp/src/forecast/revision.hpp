// A window with late and corrected rows merged in.
#pragma once

#include <vector>

#include "forecast/window.hpp"

namespace surefoot::detail {

class Revision {
 public:
  Revision(const Window& old, Index most_rows);

  // Merges the next row, in order of step, which is negative before the first, and returns whether
  // it changes anything. NaN erases nothing, and a row that the window can no longer reach is
  // skipped.   inputs: (columns)
  bool merge(Index step, double given, Window::Kind kind, const double* inputs);

  // After the last row. The window's steps then count from `start()`, the step of its earliest row.
  Window finish();
  Index start() const { return start_; }

 private:
  void keep_until(Index step);

  const Window& old_;
  Window merged_;
  Index next_row_ = 0;  // Of the old window.
  Index start_ = 0;
  std::vector<double> inputs_;
};

}  // namespace surefoot::detail

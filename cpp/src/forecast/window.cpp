#include "forecast/window.hpp"

#include <algorithm>
#include <cmath>

#include "forecast/tracking/lag_state.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kGapShare = 16;  // One gap fills at most this part of the window.

}  // namespace

Index Window::last_value_row(Index end) const {
  Index row = end - 1;
  while (row >= 0 && std::isnan(value(row))) --row;
  return row;
}

void Window::append(double value, const double* inputs) {
  const auto step = static_cast<double>(steps_++);
  gap_ = std::isnan(value) ? gap_ + 1 : 0;
  if (gap_ > capacity_ / kGapShare) return;
  double* row;
  if (is_full()) {
    row = &cells_[oldest_ * width_];
    oldest_ = oldest_ + 1 < capacity_ ? oldest_ + 1 : 0;
  } else {
    if (cells_.size() == cells_.capacity())
      cells_.reserve(std::min(2 * rows() + 16, capacity_) * width_);
    cells_.resize(cells_.size() + width_);
    row = &cells_[cells_.size() - width_];
  }
  row[kStepAt] = step;
  row[kValueAt] = value;
  std::copy_n(inputs, columns(), row + kInputsAt);
}

std::vector<double> Window::in_order() const {
  std::vector<double> cells(cells_.size());
  std::rotate_copy(cells_.begin(), cells_.begin() + oldest_ * width_, cells_.end(), cells.begin());
  return cells;
}

void Window::set_capacity(Index capacity) {
  const std::vector<double> cells = in_order();
  cells_ = std::vector<double>(cells.end() - std::min(rows(), capacity) * width_, cells.end());
  oldest_ = 0;
  capacity_ = capacity;
}

void Window::read(Index last, Index span, Index cycle, std::vector<double>& out) const {
  out.assign(std::min(span, step(last) - step(0) + 1), kNan);
  auto first = out.end();
  walk_back(last, span, cycle, [&](Index row, Index age) {
    first = out.end() - 1 - age;
    *first = value(row);
  });
  out.erase(out.begin(), first);
}

void Window::serialize(Archive& archive) {
  archive.field("steps", steps_, 0, kMaxSteps);
  archive.field("first_real_step", first_real_step_);
  std::vector<double> cells = in_order();
  archive.field("cells", cells);
  if (!archive.loading()) return;

  cells_ = std::move(cells);
  archive.check(cells_.size() % width_ == 0 && rows() <= capacity_, "cells");
  double before = -1;
  for (Index row = 0; row < rows(); ++row) {
    const double* const at = this->cells(row);
    const auto is_wild = [](double cell) { return std::abs(cell) > kLargestValue; };
    archive.check(before + 1 <= at[kStepAt] && at[kStepAt] < static_cast<double>(steps_) &&
                      std::none_of(at, at + width_, is_wild),
                  "cells");
    before = at[kStepAt];
  }
  const Index last = last_value_row(rows());
  gap_ = steps_ - (last < 0 ? 0 : step(last) + 1);
}

}  // namespace surefoot::detail

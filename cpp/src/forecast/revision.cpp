#include "forecast/revision.hpp"

#include <algorithm>

namespace surefoot::detail {

Revision::Revision(const Window& old, Index most_rows)
    : old_(old), merged_(old.rows() + most_rows, old.columns()), inputs_(old.columns()) {}

void Revision::keep_until(Index step) {
  for (; next_row_ < old_.rows() && old_.step(next_row_) < step; ++next_row_) {
    merged_.put(old_.step(next_row_) - start_, old_.given(next_row_), old_.kind(next_row_),
                old_.inputs(next_row_));
  }
}

bool Revision::merge(Index step, double given, Window::Kind kind, const double* inputs) {
  if (old_.is_full() && old_.step(0) > 0 && step < old_.step(0)) return false;
  keep_until(step);
  const bool is_kept = next_row_ < old_.rows() && old_.step(next_row_) == step;
  const Window::Kind old_kind = is_kept ? old_.kind(next_row_) : Window::Kind::kPlain;
  bool changes = false;
  const auto merged = [&](double cell, double old_cell) {
    if (std::isnan(cell)) return old_cell;
    changes = changes || cell != old_cell || old_kind == Window::Kind::kStandIn;
    return cell;
  };
  const double value = merged(given, is_kept ? old_.given(next_row_) : kNan);
  const bool has_new_value = changes;
  for (Index i = 0; i < old_.columns(); ++i)
    inputs_[i] = merged(inputs[i], is_kept ? old_.inputs(next_row_)[i] : kNan);
  if (!changes) return false;

  start_ = std::min(start_, step);
  merged_.put(step - start_, value, has_new_value ? kind : old_kind, inputs_.data());
  next_row_ += is_kept;
  return true;
}

Window Revision::finish() {
  keep_until(old_.steps());
  merged_.skip_to(old_.steps() - start_);
  return std::move(merged_);
}

}  // namespace surefoot::detail

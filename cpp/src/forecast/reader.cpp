#include "forecast/reader.hpp"

#include <algorithm>
#include <cmath>

#include "forecast/tracking/lag_state.hpp"
#include "support/marks.hpp"

namespace surefoot::detail {
namespace {

double read_listed(double value, const std::vector<double>& marks) {
  if (is_marked(value, marks)) return kNan;
  return std::abs(value) < 1 / kLargestValue ? 0 : value;
}

}  // namespace

double read_listed_value(const ForecasterOptions& options, double value) {
  return read_listed(value, options.missing_values);
}

double read_listed_input(const ForecasterOptions& options, double input) {
  if (options.exog_shares_missing_values) input = read_listed_value(options, input);
  return read_listed(input, options.exog_missing_values);
}

RowReader::RowReader(const ForecasterOptions& options, Index columns)
    : search_(options.find_marks && std::isfinite(options.outlier_threshold), 1 + columns),
      is_category_(columns) {}

void RowReader::set_category(Index column) { is_category_[column] = true; }

double RowReader::take_value(double value) {
  return std::abs(value) <= kLargestValue && search_.see(0, value) ? kInfinity : value;
}

void RowReader::take_inputs(double* inputs) {
  for (std::size_t i = 0; i < is_category_.size(); ++i) {
    if (!is_category_[i] && search_.see(1 + i, inputs[i])) inputs[i] = kNan;
  }
}

double RowReader::plan_value(double value) const {
  return search_.knows(0, value) ? kInfinity : value;
}

void RowReader::plan_inputs(double* inputs) const {
  for (std::size_t i = 0; i < is_category_.size(); ++i) {
    if (!is_category_[i] && search_.knows(1 + i, inputs[i])) inputs[i] = kNan;
  }
}

}  // namespace surefoot::detail

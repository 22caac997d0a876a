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

RowReader::RowReader(const ForecasterOptions& options, Index columns) : is_category_(columns) {
  if (options.find_marks && std::isfinite(options.outlier_threshold))
    detectors_.resize(1 + columns);
}

void RowReader::set_category(Index column) { is_category_[column] = true; }

std::vector<double> RowReader::marks() const {
  std::vector<double> found;
  for (const MarkDetector& detector : detectors_) {
    for (const double mark : detector.marks()) {
      if (std::find(found.begin(), found.end(), mark) == found.end()) found.push_back(mark);
    }
  }
  return found;
}

double RowReader::take_value(double value) {
  if (detectors_.empty()) return value;
  ++rows_;
  return std::abs(value) <= kLargestValue && detectors_[0].see(value) ? kInfinity : value;
}

void RowReader::take_inputs(double* inputs) {
  for (std::size_t i = 1; i < detectors_.size(); ++i) {
    if (!is_category_[i - 1] && detectors_[i].see(inputs[i - 1])) inputs[i - 1] = kNan;
  }
}

double RowReader::plan_value(double value) const {
  return !detectors_.empty() && detectors_[0].knows(value) ? kInfinity : value;
}

void RowReader::plan_inputs(double* inputs) const {
  for (std::size_t i = 1; i < detectors_.size(); ++i) {
    if (!is_category_[i - 1] && detectors_[i].knows(inputs[i - 1])) inputs[i - 1] = kNan;
  }
}

void RowReader::serialize(Archive& archive) {
  archive.field("rows", rows_);
  if (rows_ > 0) archive.parts("detectors", detectors_);
}

}  // namespace surefoot::detail

// Reads a Forecaster's rows: a value that the options list as missing, or that is found to be a
// mark, never reaches the models.
#pragma once

#include <vector>

#include <surefoot/forecaster.hpp>

#include "robust/mark_detector.hpp"

namespace surefoot::detail {

// With NaN for what the options list as missing.
double read_listed_value(const ForecasterOptions& options, double value);
double read_listed_input(const ForecasterOptions& options, double input);

class RowReader {
 public:
  RowReader(const ForecasterOptions& options, Index columns);

  // Its numbers stand for levels, and so are never marks.
  void set_category(Index column);

  // Those found in the series, and then those found only in the inputs.
  std::vector<double> marks() const { return search_.marks(); }

  // Each takes the next row, as `read_listed_...` left it. A mark becomes infinity in the series,
  // so that it is flagged, and NaN in an input.   inputs: (columns)
  double take_value(double value);
  void take_inputs(double* inputs);

  // The same for a row that is not learned.
  double plan_value(double value) const;
  void plan_inputs(double* inputs) const;

  void serialize(Archive& archive) { search_.serialize(archive); }

 private:
  MarkSearch search_;  // In the series, and then in each input.
  std::vector<bool> is_category_;
};

}  // namespace surefoot::detail

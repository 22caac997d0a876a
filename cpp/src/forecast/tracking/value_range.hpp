// The range that predictions and bounds keep to.
#pragma once

#include <algorithm>
#include <optional>

#include <surefoot/forecaster.hpp>

#include "forecast/support.hpp"

namespace surefoot::detail {

class ValueRange {
 public:
  explicit ValueRange(const ForecasterOptions& options)
      : least_(options.min_value), most_(options.max_value) {}

  // `floor` holds unless the options give a range. NaN stays NaN.
  double confine_above(double value, double floor) const {
    return std::min(std::max(value, least_.value_or(floor)), most_);
  }

  // Confines the quantile at `level`, by the values that it has seen.
  double confine(double value, double level = 0.5) const {
    return confine_above(value, believed_.floor(level));
  }

  // A value that the model believes. After a jump it may turn out to be a fault, until `settle`.
  void see(double value) { believed_.see(value); }
  void settle() { settled_ = believed_; }
  void forget_unsettled() { believed_ = settled_; }

  void serialize(Archive& archive) {
    archive.part("believed", believed_);
    archive.part("settled", settled_);
  }

 private:
  std::optional<double> least_;
  double most_;
  Support believed_;
  Support settled_;
};

}  // namespace surefoot::detail

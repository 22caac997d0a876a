// Brings a saved model up to today's format, one format at a time. A step works on fields alone and
// uses no model's class, so it never changes once its format has been released.
//
//   1 → 2   format_1.cpp gives the fields their scopes, and format_1_fields.cpp adds what they lack
//   2 → 3   format_2.cpp gives a Forecaster its window, and format_2_fields.cpp completes others
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <surefoot/export.hpp>
#include <surefoot/matrix.hpp>

#include "io/tree.hpp"

namespace surefoot::detail {

// The body of a file in an older format, as that of today's. Throws FormatError.
//   recent: a Forecaster's last values, if its owner has kept them beside the file; NaN is a gap
std::string upgrade(std::string_view body, std::uint32_t version, VectorView recent = {});

// The same for a whole file, for the Fleet's archives.
SUREFOOT_EXPORT std::string upgrade_file(std::string_view bytes, VectorView recent);

// The steps.
std::string import_format_1(std::string_view body);
void complete_format_1(Tree& model);
void drop_outlier_rates(Tree& tuned_filter);
void complete_regressor(Tree& model);
void complete_soft_sensor(Tree& model);
void upgrade_format_2(Tree& model, VectorView recent);

// Of a Forecaster in format 2: the steps in its short and its long cycle, or 0.
struct SavedCycles {
  Index period;
  Index long_period;
};
SavedCycles saved_cycles(Tree& forecaster);

}  // namespace surefoot::detail

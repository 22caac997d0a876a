// A Fleet keeps each series as the body of its Forecaster's file, which takes far less room than
// the live model. A call unpacks one series at a time, and loading and saving only move bytes.
#pragma once

#include <string>
#include <string_view>

#include <surefoot/forecaster.hpp>

namespace surefoot::detail {

struct SUREFOOT_EXPORT PackedSeries {
  static std::string pack(const Forecaster& model, std::size_t expected_bytes = 0);

  // Of today's format. Throws FormatError.
  static Forecaster unpack(std::string_view body);
};

}  // namespace surefoot::detail

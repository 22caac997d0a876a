// Looks for the season in a window's rows, each time they have grown by an eighth.
#pragma once

#include <vector>

#include "forecast/cycles.hpp"
#include "forecast/window.hpp"

namespace surefoot::detail {

// The period that best explains the values' differences, and its best multiple; none without clear
// evidence. NaN is a missing value.
Cycles find_cycles(const std::vector<double>& values);

class SeasonSearch {
 public:
  static constexpr Index kMaxRows = 4096;  // That one search reads.

  Cycles cycles() const { return cycles_; }

  // It ends once it has found a season in kMaxRows rows, or in a full window.
  bool is_over() const { return is_over_; }
  bool is_due(const Window& window) const;

  // Returns whether the cycles have changed.
  bool search(const Window& window);

  void serialize(Archive& archive);

 private:
  Cycles cycles_;
  bool is_over_ = false;
  Index searched_ = 0;  // The window's steps at the last search.
};

}  // namespace surefoot::detail

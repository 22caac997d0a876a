// The one-step model reads numbers. A category, or a column of ones and blanks, is a flag to it:
// 0 for the commonest cell, which may be the blank, and 1 for any other.
#pragma once

#include <algorithm>
#include <cmath>

#include "io/archive.hpp"
#include "support/checks.hpp"
#include "support/marks.hpp"

namespace surefoot::detail {

class FlagReader {
 public:
  void set_category() { is_category_ = true; }

  // Before a row is learned.
  void see(double cell) {
    if (form_ != kNumbers && !std::isnan(cell))
      form_ = is_category_ || cell == 1 ? kFlag : kNumbers;
  }

  // NaN repeats the last value.
  double read(double cell) const {
    if (form_ != kFlag) return cell;
    if (std::isnan(cell)) return std::isnan(usual_) && lead_ > 0 ? 0 : kNan;
    return is_category_ ? lead_ > 0 && cell != usual_ : cell;
  }

  // Boyer and Moore's majority vote. A row whose value is 0 has none: it may be an absent step,
  // whose blanks would give that value away.
  void count(double cell) {
    constexpr Index kLargestLead = 1000;  // So that a new usual level takes over in time.
    if (lead_ == 0) usual_ = cell;
    lead_ = std::min(lead_ + (same_value(cell, usual_) ? 1 : -1), kLargestLead);
  }

  void serialize(Archive& archive) {
    if (archive.loading() && !archive.has("flag")) form_ = kNumbers;
    if (form_ == kNumbers) return;
    archive.scope("flag", [&] {
      archive.field("form", form_, kBlank, kFlag);
      archive.field("usual", usual_);
      archive.field("lead", lead_);
    });
  }

 private:
  static constexpr Index kBlank = 0, kFlag = 1, kNumbers = 2;  // What it has held so far.

  bool is_category_ = false;  // Its owner saves this.
  Index form_ = kBlank;
  double usual_ = 0;
  Index lead_ = 0;
};

}  // namespace surefoot::detail

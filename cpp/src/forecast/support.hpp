// Where the values of a series can lie, as far as they have shown it: above 0, or on whole numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/archive.hpp"

namespace surefoot::detail {

class Support {
 public:
  // The value is finite.
  void see(double value) {
    ++values_;
    zeros_ += value == 0;
    negatives_ += value < 0;
    negative_run_ = value < 0 || negative_run_ >= kLastingRun ? negative_run_ + 1 : 0;
    (value < 0 ? below_ : above_) += std::abs(value);
    lowest_ = std::min(lowest_, value);
    if (!is_whole_) return;
    is_whole_ =
        std::abs(value) < kLargestCount && value == static_cast<double>(static_cast<Index>(value));
    if (is_whole_ && divisor_ != 1) divisor_ = std::gcd(divisor_, static_cast<Index>(value));
  }

  bool is_whole() const { return is_whole_; }

  // Values that inputs drive may share a divisor only because the inputs so far have.
  void forget_packs() { divisor_ = 1; }

  // The nearest value that the series could take: a whole number, or a whole number of packs.
  double nearest(double value) const {
    if (!is_whole_) return value;
    const auto pack = static_cast<double>(values_ - zeros_ >= kPackEvidence ? divisor_ : 1);
    return pack * std::floor(value / pack + 0.5);
  }

  // Whether the series keeps to 0 and above. Scattered returns among sales do not change that.
  bool has_floor() const {
    const Index returns =
        std::max(zeros_ / kZerosPerReturn, is_whole_ * values_ / kCountsPerReturn);
    return negatives_ <= returns && negative_run_ < kLastingRun &&
           below_ <= kReturnedShare * above_;
  }

  // Whether the floor holds even for a series that heads straight through it: its values are
  // counts, or have rested at 0.
  bool has_firm_floor() const { return has_floor() && (is_whole_ || zeros_ > 1); }

  // The least that the quantile at `level` can be.
  double floor(double level) const {
    if (!has_floor()) return -std::numeric_limits<double>::infinity();
    return level * static_cast<double>(values_) < static_cast<double>(negatives_) ? lowest_ : 0;
  }

  void serialize(Archive& archive) {
    archive.field("values", values_);
    archive.field("zeros", zeros_);
    archive.field("negatives", negatives_);
    archive.field("negative_run", negative_run_);
    archive.field("is_whole", is_whole_);
    archive.field("divisor", divisor_);
    archive.field("lowest", lowest_);
    archive.field("below", below_);
    archive.field("above", above_);
  }

 private:
  static constexpr double kLargestCount = 1e12;  // Far larger floats are all whole.
  static constexpr Index kPackEvidence = 12;     // Fewer counts may share a divisor by chance.
  // With more negative values than these allow, this many in a row, or this share of the total, a
  // series has either sign.
  static constexpr Index kZerosPerReturn = 4;
  static constexpr Index kCountsPerReturn = 100;
  static constexpr Index kLastingRun = 3;
  static constexpr double kReturnedShare = 0.05;

  Index values_ = 0;
  Index zeros_ = 0;
  Index negatives_ = 0;
  Index negative_run_ = 0;  // Once it has been lasting, it never ends.
  bool is_whole_ = true;
  Index divisor_ = 0;  // Of all values.
  double lowest_ = 0;
  double below_ = 0, above_ = 0;  // The totals on either side of 0.
};

}  // namespace surefoot::detail

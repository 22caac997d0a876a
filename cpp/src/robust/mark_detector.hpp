// Finds the values that a logger writes for "missing". Such a mark lies far from all other values,
// and is either a customary code or the one negative value among positive ones.
//
//   all nines        −99, −999.9, 999, 99999.99, ...; not 99 or 9.99, which are prices and shares
//   integer limits   32767, −32768, 65535, 2³¹ − 1, ..., also in tenths and hundredths
//   float limits     ±3.4e38, and the fill values of netCDF and SCPI
//
// So a cap, a pack size, a nightly job at exactly 100, and 0 are never marks.
#pragma once

#include <array>
#include <vector>

#include "io/archive.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {

bool is_customary_code(double value);

class MarkDetector {
 public:
  static constexpr Index kMaxListed = 8;

  // The first marks that it has found.
  const std::vector<double>& marks() const { return marks_; }

  // Judges the next value of a column, and learns it unless it is a mark. NaN is neither.
  bool see(double value);

  // Judges a value that is only planned. It is no mark merely for being the first negative one.
  bool knows(double value) const;

  void serialize(Archive& archive);

 private:
  struct Range {
    double least = kInfinity;
    double most = -kInfinity;
  };

  Range range() const;
  bool is_far_code(double value) const;
  bool is_lone_negative(double value) const;
  void learn(double value);

  // Of the other values: the block that is filling and the one before, so that a spike is
  // forgotten.
  std::array<Range, 2> blocks_;
  Index values_ = 0;
  Index changes_ = 0;
  double last_ = 0;
  double change_ = 0;      // The usual size of a change that is not 0.
  double negative_ = 0;    // The lone negative value, or 0.
  double early_code_ = 0;  // One that came too early to be judged. It stays out of the range.
  std::vector<double> marks_;
};

}  // namespace surefoot::detail

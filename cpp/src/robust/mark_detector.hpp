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

// Of one column.
class MarkDetector {
 public:
  // The first marks that it has found.
  const std::vector<double>& marks() const { return marks_; }
  bool is_blank() const {
    return values_ == 0 && marks_.empty() && negative_ == 0 && early_code_ == 0;
  }

  // Judges the next value, and learns it unless it is a mark. NaN is neither.
  bool see(double value);

  // Learns a whole column of a table, so that `knows` judges by all of it, in whatever order.
  void survey(const std::vector<double>& column);

  // Judges a value that is not learned. It is no mark merely for being the first negative one.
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
  void widen_range(double value);

  // Of the other values: the block that is filling and the one before, so that a spike is
  // forgotten.
  std::array<Range, 2> blocks_;
  Index values_ = 0;
  Index changes_ = 0;
  double last_ = 0;
  double change_ = 0;      // The usual size of a change that is not 0.
  double negative_ = 0;    // The only negative value so far, or 0. It stays out of the range.
  double early_code_ = 0;  // One that came too early to be judged. It stays out too.
  std::vector<double> marks_;
};

// A detector for each column of a model's rows; none if the search is off.
class MarkSearch {
 public:
  MarkSearch(bool is_on, Index columns) : detectors_(is_on ? columns : 0) {}

  bool see(Index column, double value) { return is_on() && detectors_[column].see(value); }
  bool knows(Index column, double value) const {
    return is_on() && detectors_[column].knows(value);
  }
  void survey(Index column, const std::vector<double>& values);
  void insert(Index column, Index count);

  // Each once, by column.
  std::vector<double> marks() const;

  void serialize(Archive& archive);

 private:
  bool is_on() const { return !detectors_.empty(); }

  std::vector<MarkDetector> detectors_;
};

}  // namespace surefoot::detail

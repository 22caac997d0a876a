// Tells a lab's results from what a historian writes around them, and remembers the recent ones.
//
//   sent twice       the same value for the same row
//   filled forward   the last result again: in a record that mostly repeats, or in the next row
//                    unless most rows have a new result
//   padding          0, a negative value or a code, on both sides of each result: in the very next
//                    rows, or else far from the results and without any exception
#pragma once

#include <map>
#include <vector>

#include <surefoot/soft_sensor.hpp>

#include "io/archive.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {

// How the values of a record are written, judged from those that come in order.
class LabHabits {
 public:
  void see(Index row, double value);

  // Learns a record's habits before its values are seen, so that its first rows are read as its
  // last ones are.   results: sorted by row
  void look_ahead(const std::vector<LabResult>& results);

  Index newest_row() const { return rows_[0]; }  // −1 before the first.
  bool fills_forward() const;
  bool is_live() const;    // Whether each row has a result of its own.
  double padding() const;  // NaN if there is none.

  void serialize(Archive& archive);

 private:
  struct Evidence {
    double repeat_share = 0;  // Of the values that equal the one before.
    Index count = 0;
    Index changes = 0;
    Index singles = 0;      // Values that differ from both of their neighbours.
    double live_share = 0;  // Of the neighbouring rows that differ.
    Index neighbours = 0;
    double padding = kNan;   // The candidate,
    Index votes = 0;         // and the lone results that have spoken for it.
    bool has_pairs = false;  // Whether two results have ever come with nothing between them.
  };

  bool may_pad(double value) const;
  void vote(Index row, double value);

  Evidence evidence_;
  Index rows_[2] = {-1, -1};  // The last two, the newest first.
  double values_[2] = {kNan, kNan};
  double lone_result_ = kNan;  // The last that stood between two equal values.
};

class LabBook {
 public:
  // What a value is, when it is entered.
  enum class Entry { kNew, kSentTwice, kNoResult };

  explicit LabBook(const SoftSensorOptions& options)
      : max_delay_(options.max_delay), finds_padding_(options.find_marks) {}

  void look_ahead(const std::vector<LabResult>& results) { habits_.look_ahead(results); }

  Entry enter(Index row, double value);

  // Of a result that was entered. It is pending until one is given.
  Verdict& verdict(Index row, double value);

  // Whether a value for this row may have been entered and is no longer listed, given the rows of
  // readings so far.
  bool may_have_had(Index row, Index rows) const;

  double padding() const { return finds_padding_ ? habits_.padding() : kNan; }

  // Forgets the results that no label can reach any more.
  void prune(Index rows);

  void serialize(Archive& archive);

 private:
  struct Result {
    double value = 0;
    Index last_row = 0;  // Up to which it was filled forward.
    Verdict verdict = Verdict::kPending;
  };

  Result* find(Index row, double value);

  Index max_delay_;
  bool finds_padding_;
  LabHabits habits_;
  std::multimap<Index, Result> results_;  // By the row of the sample.
  Index unlisted_rows_ = 0;               // An older file listed no results, for this many rows.
};

}  // namespace surefoot::detail

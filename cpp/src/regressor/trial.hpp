// A rival learner, and its record against the one whose place it would take. Both predict each row
// before either learns it. A row's losses are their shares of the two errors' sum, so that no
// outlier, however large, counts for more than a few ordinary rows.
#pragma once

#include "regressor/scaled_filter.hpp"
#include "robust/rivals.hpp"

namespace surefoot::detail {

class Trial {
 public:
  // `rows` are those that the rival has learned already.
  explicit Trial(ScaledFilter rival, Index rows = 0) : rival_(std::move(rival)), rows_(rows) {}

  ScaledFilter& rival() { return rival_; }
  const ScaledFilter& rival() const { return rival_; }

  // After both have looked at the row.   y: (outputs)
  void score(const double* y, const Learner& holder);

  // Whether the rival has lately had under half the holder's error.
  bool is_ahead() const;

  // A round has as many rows as a warm-up. The rival wins it if it was better over them,
  // the later counting more, and still is.
  bool is_round_over() const { return rows_ >= RecentRows::kCapacity; }
  bool has_won_round() const;

  void serialize(Archive& archive, const RegressorConfig& config);

 private:
  using Record = Blend<2, 1>;  // Of the rival, then the holder.
  static Record tied();
  static void serialize_record(Archive& archive, const char* name, Record& record);

  ScaledFilter rival_;
  Index rows_;
  Record lately_ = tied();
  Record round_ = tied();
};

}  // namespace surefoot::detail

// A Learner that finds its scalers while the stream runs.
//
// Warm-up: each time its age doubles, up to 256 rows, it estimates the scalers anew and replays its
// rows into a fresh filter. So it predicts from the second row on, and is left with no trace of its
// early, poor scalers. From then on the scalers stay, but for two things: a constant column is
// scaled when it first moves, and fences give way to drift.
#pragma once

#include "regressor/learner.hpp"
#include "regressor/recent_rows.hpp"

namespace surefoot::detail {

class ScaledFilter {
 public:
  // Knows nothing.
  explicit ScaledFilter(const RegressorConfig& config);

  // Knows nothing either, but a target that it has not seen is scaled by these.
  ScaledFilter(const RegressorConfig& config, Scalers fallback)
      : learner_(config, std::move(fallback)) {}

  // Takes over a learner that needs no warm-up.
  explicit ScaledFilter(Learner learner);

  // Starts on the last `age` recent rows, to challenge `parent`. A warm start keeps the
  // parent's input scalers and starts from its weights.
  ScaledFilter(const RegressorConfig& config, const RecentRows& recent, Index age,
               const Learner& parent, bool warm_start);

  // As `Learner::widened`.
  void widen(const RegressorConfig& config, VectorView earlier);

  // Both take the newest recent row. `look` does not read its targets.
  void look(const RegressorConfig& config, const RecentRows& recent);
  void learn(const RegressorConfig& config, const RecentRows& recent);

  Index age() const { return age_; }
  Learner& learner() { return learner_; }
  const Learner& learner() const { return learner_; }

  void serialize(Archive& archive, const RegressorConfig& config);

 private:
  void replay(const RegressorConfig& config, const RecentRows& recent);

  Learner learner_;
  Index age_ = 0;
  std::vector<double> initial_weights_;  // The parent's, after a warm start.
};

}  // namespace surefoot::detail

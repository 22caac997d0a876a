#include "regressor/trial.hpp"

#include <cmath>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

constexpr double kErrorFloor = 1e-12;  // Two exact predictions tie.

// The rates of the two records. Above the first the lead changes hands by chance, and below it the
// holder predicts for longer after a change. Below the second the rival's warm-up counts against
// it.
constexpr double kLatelyRate = 1.0 / 8;
constexpr double kRoundRate = 1.0 / 50;

// Above the first weight, at half the holder's error, the rival predicts. Above the second, at 18%
// less, it wins a round.
constexpr double kAheadWeight = 2.0 / 3;
constexpr double kWinningWeight = 0.55;

}  // namespace

Trial::Record Trial::tied() { return {{0.5, 0.5}, RecentRows::kCapacity}; }

void Trial::score(const double* y, const Learner& holder) {
  double held = kErrorFloor, challenged = kErrorFloor;
  for (std::size_t i = 0; i < holder.scalers().targets.size(); ++i) {
    const double unit = holder.scalers().targets[i].scale;
    const double error = std::abs(y[i] - rival_.learner().prediction(i)) / unit;
    if (!std::isfinite(error)) continue;
    held += std::abs(y[i] - holder.prediction(i)) / unit;
    challenged += error;
  }
  const double share = 1 / (1 + challenged / held);
  lately_.see({1 - share, share}, kLatelyRate);
  if (is_round_over()) return;
  round_.see({1 - share, share}, kRoundRate);
  ++rows_;
}

bool Trial::is_ahead() const {
  return lately_.weights()[0] > kAheadWeight && uses_rule("a rival predicts while ahead");
}

bool Trial::has_won_round() const {
  return round_.weights()[0] > kWinningWeight && lately_.weights()[0] > 0.5;
}

// A record starts with so many rows that their count no longer matters.
void Trial::serialize_record(Archive& archive, const char* name, Record& record) {
  Record::Values losses = record.losses();
  archive.array(name, losses);
  if (archive.loading()) record = {losses, RecentRows::kCapacity};
}

void Trial::serialize(Archive& archive, const RegressorConfig& config) {
  archive.part("challenger", rival_, config);
  archive.field("trial_rows", rows_);
  serialize_record(archive, "lately", lately_);
  serialize_record(archive, "round", round_);
}

}  // namespace surefoot::detail

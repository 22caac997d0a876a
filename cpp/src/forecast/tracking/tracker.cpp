#include "forecast/tracking/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/ablation.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

constexpr double kSurpriseShare = 2.0 / 3;  // Of the outlier threshold.
constexpr Index kFaultPatience = 3;         // Points held, at least, for a known fault.
constexpr Index kBreakingStrain = 6;  // Four surprises running. From there on none is held back.
constexpr double kReturn = 4;  // A return is this many times nearer the former level than the new.

constexpr double kAway = 3;  // In spreads from the centre.

// The odds of a move that is known to be real.
constexpr Odds kRealMove = {0, 0.5, 0.5};
constexpr Odds kReturned = {0, 0.7, 0.3};
// A spike that the next point does not bear out is no evidence for spikes.
constexpr Odds kUnclear = {0.5, 0.1, 0.4};

}  // namespace

Tracker::Tracker(const ForecasterOptions& options, Cycles cycles, Index columns)
    : max_burst_(options.max_burst),
      surprise_(kSurpriseShare * options.outlier_threshold),
      threshold_(options.outlier_threshold),
      model_(options, cycles.period > 0, columns),
      history_(options.lags, cycles, options.horizon),
      pending_(options.lags),
      former_(options.lags) {}

void Tracker::start(const Warmup::Summary& summary, const RawChanges& raw,
                    const Exogenous& no_inputs, StepScratch& work) {
  raw_ = raw;
  scales_.start(raw_.typical(), summary.spread);
  history_.restart(summary.values[0]);
  history_.set_centre(summary.centre);
  for (std::size_t i = 1; i < summary.values.size(); ++i) {
    if (uses_rule("the warm-up's values teach"))
      learn(summary.values[i], expect_trusted(no_inputs, work), work);
    history_.append(summary.values[i], scales_.series());
  }
  history_.set_centre(summary.centre);
}

const LagState& Tracker::origin() const {
  if (!is_holding() || pending_.lead() == kSpike) return history_.lags();
  return pending_.lead() == kShift ? pending_.shifted : pending_.shocked;
}

bool Tracker::follows() const {
  return is_holding() ? pending_.lead() != kSpike : mode_ != Mode::kBridging;
}

double Tracker::predict(const LagState& lags, const Exogenous& exogenous, StepScratch& work) const {
  const Index time = history_.time();
  return model_.predict({lags, scales_.series(), history_.season(), exogenous, time, time - 1},
                        work);
}

Expectation Tracker::expect_trusted(const Exogenous& exogenous, StepScratch& work) const {
  const double probed = history_.probe() ? predict(*history_.probe(), exogenous, work) : 0;
  const double mean = predict(history_.lags(), exogenous, work);
  if (is_stuck()) return {history_.lags().level, scales_.deviation()};
  return history_.expect(mean, probed, scales_.deviation(), scales_.series())
      .widened(exogenous.novelty());
}

Expectation Tracker::expect(const StepContext& context, StepScratch& work) const {
  const Exogenous& exogenous = context.exogenous;
  Expectation expected =
      is_holding() && follows()
          ? Expectation{predict(origin(), exogenous, work), scales_.deviation()}.widened(
                exogenous.novelty())
          : expect_trusted(exogenous, work);
  expected.mean += context.known.total();
  return expected;
}

bool Tracker::is_away(const Expectation& expected) const {
  return std::min(std::abs(expected.mean - former_.centre()),
                  std::abs(expected.mean - former_.level)) > kAway * former_spread_;
}

bool Tracker::is_return(double value, const Expectation& expected) const {
  if (!may_return() || !uses_rule("a return is no outlier")) return false;
  // One value, within the series' range, is too little to return from: the rebound is news too.
  if (pending_.length == 1 && !is_away(expected) && raw_.changes() >= unsettled_until_)
    return false;
  if (kReturn * std::abs(value - former_.level) < std::abs(value - expected.mean)) return true;
  // The lags are out of date until they have filled again.
  const bool is_unsettled = is_away(expected) || raw_.changes() < unsettled_until_;
  return is_unsettled && std::abs(value - former_.centre()) < (kAway - 1) * former_spread_;
}

void Tracker::observe(double value, Expectation expected, StepContext context, StepScratch& work) {
  if (failed_to_come(context.known.total(), value - expected.mean) &&
      uses_rule("a known step may fail to come")) {
    expected.mean -= std::exchange(context.known, {}).total();
  }
  const Exogenous& exogenous = context.exogenous;
  history_.announce(context.known);
  for (double* level : {&pending_.shifted.level, &pending_.shocked.level, &former_.level}) {
    *level += context.known.total();
  }

  if (std::isnan(value)) {
    if (is_holding()) close(pending_.lead());
    history_.append_guess(expect_trusted(exogenous, work), scales_.series());
    return move(Event::kMissing);
  }

  const bool repeated = raw_.see(value);
  scales_.see_repeat(repeated);
  if (is_holding()) {
    if (is_return(value, expected)) pending_.patience = 0;
    judge(value, exogenous, work);
    if (!is_holding()) take(value, expect_trusted(exogenous, work), context, true, work);
  } else if (repeated && stuck_.is_stuck() && context.known.total() == 0) {
    history_.append_repeat(value, stuck_.run() + 1, scales_.series());
    move(Event::kLongRepeat);
  } else {
    take(value, expected, context, false, work);
  }
  stuck_.see(repeated && uses_rule("a sensor may be stuck"));
  if (mode_ == Mode::kFollowing && stuck_.is_stuck()) move(Event::kLongRepeat);
}

void Tracker::learn(double value, const Expectation& expected, const StepScratch& work) {
  const double unit = scales_.series().step;
  const double bounded =
      expected.mean + clip(value - expected.mean, surprise_ * expected.deviation);
  model_.learn(work, clip((bounded - history_.lags().level) / unit, kHuge),
               std::min(expected.deviation / unit, kHuge), scales_.errors());
}

void Tracker::take(double value, const Expectation& expected, const StepContext& context,
                   bool follows_surprise, StepScratch& work) {
  const double error = value - expected.mean;
  const bool is_surprise = std::abs(error) > surprise_ * context.phase_noise * expected.deviation;
  const bool has_inputs = context.exogenous.count() > 0;
  const Index strain = strain_ + (is_surprise ? 2 * follows_surprise : -1);
  strain_ = std::clamp<Index>(strain, 0, 2 * kBreakingStrain);

  // An error after a guess is partly the guess's, and learning from it can run away.
  if (mode_ == Mode::kFollowing || (is_stuck() && has_inputs)) learn(value, expected, work);
  // A lone surprise may be a spike, and must not widen the bounds. A run of them must.
  if (!is_surprise || follows_surprise) scales_.see_error(error / expected.widening);
  if (value != history_.lags().level && std::isfinite(error / expected.widening)) {
    history_.follow_scale(scales_.slide(error / expected.widening, raw_.typical(), has_inputs));
  }
  if (is_surprise) return open(value, expected);
  history_.append_observation(value, scales_.series());
  scales_.see_history(history_.lags());
  move(Event::kOrdinary);
}

void Tracker::open(double value, const Expectation& expected) {
  const SeriesScale& scale = scales_.series();
  const double jump = value - expected.mean;
  const double score = std::min(std::abs(jump) / expected.deviation, kHuge * kHuge);
  const auto in_spreads = [&](double size) { return clip(size / scale.spread, kHuge * kHuge); };

  pending_.jump = jump;
  pending_.length = 1;
  pending_.looks = looks_of(score, in_spreads(jump), in_spreads(value - history_.lags().centre()));
  const OutlierTypePrior::Precedent precedent = type_prior_.consult(pending_.looks);
  pending_.odds = precedent.odds;
  pending_.is_habit = precedent.is_habit;
  // Where spikes are common, two alike in a row are likelier chance than a shift.
  const bool is_fault = precedent.is_known_fault && uses_rule("a familiar fault is held longer");
  pending_.patience = std::max(score > threshold_ ? max_burst_ : 1, is_fault ? kFaultPatience : 1);

  const bool has_returned = is_return(value, expected);
  // What the lags hold from far outside the series' range says nothing about it.
  const bool was_away = has_returned && is_away(expected);
  if (was_away) unsettled_until_ = raw_.changes() + static_cast<Index>(former_.steps.size());
  if (has_returned || (strain_ >= kBreakingStrain && uses_rule("a run of surprises is followed"))) {
    pending_.odds = was_away ? kReturned : kRealMove;
    pending_.patience = 1;
  }
  if (!may_return()) {
    former_ = history_.lags();
    former_.shift_to(expected.mean, scale);
    former_spread_ = scale.spread;
    former_until_ = raw_.changes() + SlidingScale::kWindow;
  }

  pending_.shocked = history_.lags();
  history_.extend(pending_.shocked, value, scale);
  history_.append_guess(expected, scale);
  pending_.shifted = was_away ? former_ : history_.lags();
  pending_.shifted.shift_to(value, scale);
  move(Event::kSurprise);
}

// Closes the pending outlier, or adds the value to it.
void Tracker::judge(double value, const Exogenous& exogenous, StepScratch& work) {
  const Expectation held = expect_trusted(exogenous, work);
  const std::array<double, kCauses> errors = {value - held.mean,
                                              value - predict(pending_.shifted, exogenous, work),
                                              value - predict(pending_.shocked, exogenous, work)};
  Odds odds = pending_.weigh(errors, scales_.deviation(), held.deviation);
  const bool is_back =
      likeliest(odds) == kSpike && std::abs(errors[kSpike]) <= surprise_ * held.deviation;

  if (!is_back && pending_.length < pending_.patience) {
    ++pending_.length;
    history_.extend(pending_.shifted, value, scales_.series());
    history_.extend(pending_.shocked, value, scales_.series());
    history_.append_guess(held, scales_.series());
    return move(Event::kStillUnclear);
  }
  const bool holds_together = std::abs(errors[kShift]) < std::abs(errors[kSpike]) / 2;
  if (!is_back && pending_.length > 1 && holds_together &&
      uses_rule("a burst that outlasts its patience is real")) {
    pending_.odds = kRealMove;
    odds = pending_.weigh(errors, scales_.deviation(), held.deviation);
  }
  const Cause cause = likeliest(odds);
  type_prior_.add(pending_.looks, cause == kSpike && !is_back ? kUnclear : odds);
  if (is_back && !is_away(held) && raw_.changes() >= unsettled_until_) former_until_ = 0;
  close(cause);
}

void Tracker::close(Cause cause) {
  if (cause != kSpike) {
    // The jump stays out of the season, or it would echo a day and a week later.
    history_.adopt(cause == kShift ? pending_.shifted : pending_.shocked);
    scales_.see_error(pending_.jump);
    if (pending_.is_habit && uses_rule("habitual jumps are not flagged"))
      scales_.see_habitual_jump(pending_.jump);
    scales_.see_history(history_.lags());
  }
  pending_.length = 0;
  move(cause == kSpike ? Event::kWasSpike : Event::kWasReal);
}

void Tracker::read_again(const std::vector<double>& values, const std::vector<double>& known) {
  history_.read_again(values, known, scales_.series());
  raw_.correct_last(values.back());
  pending_.length = strain_ = former_until_ = 0;
  stuck_ = {};
  mode_ = Mode::kFollowing;
}

void Tracker::serialize(Archive& archive) {
  auto mode = static_cast<Index>(mode_);
  archive.field("mode", mode, 0, static_cast<Index>(Mode::kStuck));
  if (archive.loading()) mode_ = static_cast<Mode>(mode);
  archive.part("model", model_);
  archive.part("history", history_);
  archive.part("changes", raw_);
  archive.part("scales", scales_);
  archive.part("outlier_types", type_prior_);
  archive.part("pending_outlier", pending_);
  stuck_.serialize(archive, "repeat_run");
  archive.field("strain", strain_);
  archive.part("former", former_);
  archive.field("former_spread", former_spread_);
  archive.field("unsettled_until", unsettled_until_);
  archive.field("former_until", former_until_);
}

}  // namespace surefoot::detail

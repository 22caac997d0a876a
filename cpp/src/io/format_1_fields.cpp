// The fields that an ELM and a Forecaster have in format 2 and lack in format 1, with the values
// under which a model behaves as it did; and those that only format 1 has.
#include <algorithm>
#include <cmath>

#include "io/upgrade.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

using Reals = std::vector<double>;

void complete_elm(Tree& model) {
  Tree& options = model.at("options");
  options.set_text("features", "random");
  options.set_integer("merge_repeats", false);
  options.set_integers("category_columns", {});
  options.set_integers("time_columns", {});
  Tree* const state = model.find("state");
  if (!state) return;
  Tree& targets = state->at("targets");
  const std::size_t outputs = targets.reals("scale").size();
  targets.set_integers("rooted", {});
  targets.set_reals("mean_factor", Reals(outputs, 1));
  targets.set_reals("floor", Reals(outputs, -kInfinity));
  if (state->find("interval/classifies")) state->at("interval").set_real("usual_leverage", 0);
  if (Tree* const training = state->find("training")) {
    training->at("sample").set_integer("merged_rows", 0);
    training->at("sample").set_integer("has_groups", false);
    training->set_integer("tuned_numbers", 0);
  }
}

// The season's rings were longer. Each holds the value of time t at t modulo its size.
void shorten_rings(Tree& season, SavedCycles cycles, Index slack, Index now) {
  const auto shorten = [&](const char* name, Index reach) {
    const Reals old = season.reals(name);
    const Index old_size = static_cast<Index>(old.size()), size = reach > 0 ? reach + slack + 2 : 0;
    if (size > old_size) fail_as_damaged(name);
    Reals ring(size);
    for (Index t = std::max<Index>(now - size, 0); t < now; ++t) ring[t % size] = old[t % old_size];
    season.set_reals(name, ring);
    return ring.size();
  };
  season.set_reals("long_profile", Reals(shorten("steps", cycles.long_period)));
  shorten("profile", 2 * cycles.period);
  season.set_real("unit", 1);
  for (const char* name : {"long_share", "long_product", "long_square"}) season.set_real(name, 0);
}

void add_known_effects(Tree& stream, SavedCycles cycles, Index columns) {
  Tree& effects = stream.set_scope("known_effects");
  effects.set_integer("phase", 0);
  effects.set_integer("long_phase", 0);
  effects.set_real("missed", 0);
  effects.set_integer("is_after_gap", true);
  const auto add = [&](const char* name, Index count) -> Tree& {
    Tree& each = effects.set_scope(name);
    for (const char* field : {"effect", "on_trial", "newest_error", "second_error", "third_error"})
      each.set_reals(field, Reals(count));
    return each;
  };
  add("long_phases", cycles.long_period);
  add("inputs", columns).set_reals("reach", Reals(columns));
  Tree& phases = add("phases", cycles.period);
  phases.set_reals("noise", Reals(cycles.period, 1));
  for (const char* field : {"visits", "after_gap", "gaps"})
    phases.set_reals(field, Reals(cycles.period));
}

void complete_tracker(Tree& tracker) {
  tracker.remove({"regime", "shelf", "held_inputs", "held_step"});
  Tree& former = tracker.set_scope("former");
  former.set_real("level", 0);
  former.set_reals("steps", Reals(tracker.reals("history/lags/steps").size()));
  former.set_reals("above_average", Reals(2));
  former.set_real("above_centre", 0);
  tracker.set_real("former_spread", 0);
  tracker.set_integer("unsettled_until", 0);
  tracker.set_integer("former_until", 0);

  constexpr Index kSlidingWindow = 31;
  constexpr double kMedianToDeviation = 1.48;
  Tree& scales = tracker.at("scales");
  const double error = scales.real("slow_error");
  scales.set_real("former_step", 0);
  scales.set_integer("worse_for", 0);
  scales.set_integer("sliding", 0);
  scales.set_real("usual_error", error);
  Tree& latest = scales.set_scope("latest_errors");
  latest.set_reals("window", Reals(kSlidingWindow, std::abs(error) / kMedianToDeviation));
  latest.set_integer("count", kSlidingWindow);
}

void complete_forecaster(Tree& model) {
  Tree& options = model.at("options");
  options.set_integers("long_season", {});
  options.set_integer("find_season", false);
  options.set_real("min_value", -kInfinity);
  options.set_real("max_value", kInfinity);
  options.set_integer("exog_shares_missing_values", true);
  options.set_reals("exog_missing_values", {});
  Tree* const stream = model.find("stream");
  if (!stream) return;

  constexpr Index kInputChanges = 32, kStuckRepeats = 8;
  std::list<Tree>& columns = stream->items("exogenous/columns");
  for (Tree& column : columns) {
    column.remove({"stray", "strays", "first"});
    column.set_real("activity", 1);
    column.set_integer("changes", kInputChanges);
    column.set_reals("latest", {});
  }
  Tree& tracker = stream->at("tracker");
  const SavedCycles cycles = saved_cycles(model);
  const Index now = tracker.integer("history/time");
  const Index slack = options.integer("horizon") + options.integer("lags") + kStuckRepeats;
  shorten_rings(tracker.at("history/season"), cycles, slack, now);
  complete_tracker(tracker);
  add_known_effects(*stream, cycles, static_cast<Index>(columns.size()));
  stream->set_integer("was_negative", true);
  stream->set_integer("was_surely_negative", true);
  // It did not count the missing rows of the warm-up.
  model.set_integer("n_seen", stream->integer("is_tracking")
                                  ? std::max(tracker.integer("changes/values"), now)
                                  : stream->integer("warmup/changes/values"));
}

}  // namespace

void complete_format_1(Tree& model) {
  const std::string_view kind = model.text("kind");
  if (kind == "elm") complete_elm(model);
  if (kind == "forecaster") complete_forecaster(model);
}

}  // namespace surefoot::detail

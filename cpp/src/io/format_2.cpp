// From format 2 to 3: a Forecaster loses its pool of smoothers, and gets a window.
//
// The file has no rows, unless its search for a season was still on or a Fleet kept some beside it.
// Otherwise stand-ins are rebuilt from the pool, or from the one-step model's differences.
// docs/saving.md lists the cases.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/upgrade.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

using Reals = std::vector<double>;

constexpr double kLargestValue = 1e100;
// The limits of format 3.
constexpr Index kLeastWindow = 520, kWindowCycles = 8, kSearchWindow = 4096;
constexpr Index kMaxWindow = 1'000'000, kMaxCells = 20'000'000, kMaxLongPeriod = 700'000;

Index length(const Reals& values) { return static_cast<Index>(values.size()); }

// The entry for time t, which is not negative.
double in_ring(const Reals& ring, Index t) {
  if (ring.empty()) fail_as_damaged("a ring");
  return ring[t % length(ring)];
}

// The last rows, oldest first.
struct Seed {
  Reals values;
  Reals inputs;  // (rows, columns), or one row for all.
  Index real_rows = 0;
  bool shows_habits = true;  // Whether a forecast can rest on it.
};

Reals from_differences(Tree& stream, SavedCycles cycles) {
  Tree& history = stream.at("tracker/history");
  const Index now = history.integer("time");
  const Reals lags = history.reals("lags/steps"), ring = history.reals("season/steps");
  const double unit = history.real("season/unit");
  const Index count = std::min(now - std::min(history.integer("season/start"), now),
                               cycles.period > 0 ? length(ring) - 1 : length(lags));
  // The differences leave out the steps that were known to come at a phase.
  const Reals short_steps = stream.reals("known_effects/phases/effect");
  const Reals long_steps = stream.reals("known_effects/long_phases/effect");
  const auto known = [&](const Reals& steps, Index next_phase, Index age) {
    return steps.empty() ? 0 : in_ring(steps, next_phase + length(steps) - 1 - age % length(steps));
  };
  const Index phase = stream.integer("known_effects/phase");
  const Index long_phase = stream.integer("known_effects/long_phase");

  Reals values = {history.real("lags/level")};
  for (Index age = 0; age < count; ++age) {
    const double step = cycles.period > 0 ? unit * in_ring(ring, now - 1 - age) : lags[age];
    values.push_back(values.back() - step - known(short_steps, phase, age) -
                     known(long_steps, long_phase, age));
  }
  std::reverse(values.begin(), values.end());
  return values;
}

// The pool learned the values less an offset.
Reals from_pool(Tree& pool, SavedCycles cycles) {
  const Reals uncleaned = pool.reals("uncleaned"), cleaned = pool.reals("smoothers/past");
  const Index now = pool.integer("smoothers/time"), cycle = cycles.long_period;
  if (length(uncleaned) != cycle || length(cleaned) != cycle) fail_as_damaged("uncleaned");
  Reals values;
  for (Index t = std::max<Index>(now - cycle, 0); t < now; ++t) {
    const bool was_never_seen = in_ring(uncleaned, t) == 0 && in_ring(cleaned, t) != 0;
    values.push_back(was_never_seen ? kNan : in_ring(uncleaned, t));
  }

  // Exact copies of the profile would pass for a series without noise. So each earlier cycle has
  // the last one's errors too, moved on by one more period.
  constexpr Index kShortAdditive = 1, kLongAdditive = 6, kEarlierCycles = 7;
  std::list<Tree>& profiles = pool.items("smoothers/profiles");
  if (profiles.size() <= kLongAdditive) fail_as_damaged("profiles");
  Tree& long_profile = *std::next(profiles.begin(), kLongAdditive);
  const double short_miss = std::next(profiles.begin(), kShortAdditive)->real("miss");
  if (now >= 2 * cycle && long_profile.real("miss") < short_miss) {
    const Reals profile = long_profile.reals("values");
    Reals earlier;
    for (Index k = std::min(now / cycle - 1, kEarlierCycles); k > 0; --k) {
      for (Index i = 0; i < cycle; ++i) {
        const Index other = now + i + k * cycles.period;
        const double value =
            in_ring(profile, now + i) + in_ring(cleaned, other) - in_ring(profile, other);
        earlier.push_back(std::isnan(values[i]) ? kNan : value);
      }
    }
    const bool is_positive = pool.integer("smoothers/is_positive");
    for (double& value : earlier) value = is_positive ? std::max(value, 0.0) : value;
    values.insert(values.begin(), earlier.begin(), earlier.end());
  }
  const double offset = pool.real("shift") + pool.real("input_effect");
  const auto is_whole = [&](double value) { return value + offset == std::floor(value + offset); };
  const bool has_counts = std::all_of(uncleaned.begin(), uncleaned.end(), is_whole);
  for (double& value : values) value = has_counts ? std::round(value + offset) : value + offset;
  return values;
}

// Without a season the file has only a few values, which say little of rare sales. Their last sizes
// and their mean are there, so earlier rows get sales of those sizes, as often as gives that mean.
bool add_earlier_sales(Tree& stream, Reals& values) {
  constexpr double kRare = 0.3;  // The least share of values that repeat the last.
  Reals sizes = stream.reals("tracker/changes/window");
  sizes.resize(std::min<Index>(length(sizes), stream.integer("tracker/changes/count")));
  const double least = 1e-9 * std::accumulate(sizes.begin(), sizes.end(), 0.0);
  for (double& value : values) value = std::abs(value) < least ? 0 : value;
  if (sizes.empty() || stream.real("tracker/scales/repeats") < kRare ||
      2 * std::count(values.begin(), values.end(), 0.0) < length(values)) {
    return false;
  }
  const double mean = stream.find("horizons/pool")
                          ? in_ring(stream.reals("horizons/pool/smoothers/averages"), 4)
                          : stream.real("tracker/history/lags/level") -
                                stream.real("tracker/history/lags/above_centre");
  Reals earlier(kLeastWindow);
  double owed = 0;
  Index sold = 0;
  for (double& value : earlier) {
    if ((owed += mean) >= in_ring(sizes, sold) / 2) owed -= value = in_ring(sizes, sold++);
  }
  values.insert(values.begin(), earlier.begin(), earlier.end());
  return true;
}

// Rebuilt values hold the inputs' known effects as they are at the last row.
Seed rebuilt(Tree& stream, SavedCycles cycles) {
  Seed seed;
  for (Tree& column : stream.items("exogenous/columns"))
    seed.inputs.push_back(column.integer("has_past") ? column.real("last") : kNan);
  const bool is_tracking = stream.integer("is_tracking");
  Tree* const pool = stream.find("horizons/pool");
  if (pool && cycles.period > 0 && pool->integer("smoothers/time") > 0) {
    seed.values = from_pool(*pool, cycles);
  } else if (is_tracking) {
    seed.values = from_differences(stream, cycles);
    seed.shows_habits = cycles.period == 0 && add_earlier_sales(stream, seed.values);
  } else {
    seed.values = stream.reals("warmup/first_values");
  }
  // Guesses stand for the last missing values, and for an outlier that has yet to be judged.
  const Index gap = is_tracking ? stream.integer("tracker/history/unseen") -
                                      stream.integer("tracker/pending_outlier/length")
                                : stream.integer("warmup/unseen");
  const Index guesses = std::clamp<Index>(gap, 0, std::max<Index>(length(seed.values) - 1, 0));
  std::fill(seed.values.end() - guesses, seed.values.end(), kNan);
  return seed;
}

Seed seed_of(Tree& model, SavedCycles cycles, Index columns, VectorView recent) {
  Tree* const search = model.find("season_search");
  if (search && !search->reals("values").empty()) {
    Seed seed{search->reals("values"), search->reals("exog")};
    seed.real_rows = length(seed.values);
    return seed;
  }
  Seed seed = rebuilt(model.at("stream"), cycles);
  if (columns > 0) return seed;  // The Fleet kept no inputs, whose effects its values hold.
  seed.real_rows = recent.size();
  seed.values.insert(seed.values.begin(), std::max<Index>(recent.size() - length(seed.values), 0),
                     kNan);
  recent.read(seed.values.data() + length(seed.values) - recent.size());
  return seed;
}

void add_window(Tree& model, const Seed& seed, SavedCycles cycles, Index columns) {
  const Index steps = model.integer("n_seen"), rows = length(seed.values);
  const bool has_own_inputs = length(seed.inputs) == rows * columns;
  if (!has_own_inputs && length(seed.inputs) != columns) fail_as_damaged("exog");
  const bool is_searching = model.find("season_search") && !model.integer("season_search/is_over");
  const Index wanted = std::max<Index>(kWindowCycles * cycles.long_period,
                                       is_searching ? kSearchWindow : kLeastWindow);
  const Index capacity = std::min<Index>({wanted, kMaxWindow, kMaxCells / (2 + columns)});

  Reals numbers;
  const auto add = [&](double x) { numbers.push_back(std::abs(x) <= kLargestValue ? x : kNan); };
  const Index kept = std::min({rows, steps, capacity}), real = std::min(kept, seed.real_rows);
  for (Index row = rows - kept; row < rows; ++row) {
    add(seed.values[row]);
    for (Index i = 0; i < columns; ++i) add(seed.inputs[has_own_inputs * row * columns + i]);
  }
  constexpr Index kPlain = 0, kStandIn = 2;
  std::vector<Index> runs;
  if (kept > real) runs.insert(runs.end(), {steps - kept, kept - real, kStandIn});
  if (real > 0) runs.insert(runs.end(), {steps - real, real, kPlain});
  Tree& window = model.set_scope("window");
  window.set_integer("steps", steps);
  window.set_integers("runs", runs);
  window.set_reals("numbers", numbers);
  model.set_integer("first_position", 0);
}

// A floor at 0 that holds, or none.
void add_support(Tree& range, const char* name, bool was_negative) {
  constexpr Index kLastingRun = 3;
  Tree& support = range.set_scope(name);
  for (const char* field : {"values", "zeros", "negatives", "is_whole", "divisor"})
    support.set_integer(field, 0);
  support.set_integer("negative_run", was_negative ? kLastingRun : 0);
  for (const char* field : {"lowest", "below", "above"}) support.set_real(field, 0);
}

void add_mode(Tree& tracker) {
  constexpr Index kFollowing = 0, kBridging = 1, kHolding = 2, kStuck = 3, kStuckRepeats = 8;
  Index mode = tracker.integer("repeat_run") >= kStuckRepeats ? kStuck : kFollowing;
  if (tracker.integer("history/unseen") > 0) mode = kBridging;
  if (tracker.integer("pending_outlier/length") > 0) mode = kHolding;
  tracker.set_integer("mode", mode);
  tracker.at("history").remove({"doubt_age"});
}

void upgrade_forecaster(Tree& model, VectorView recent) {
  model.at("options").set_integer("find_marks", true);
  model.at("options").set_integers("window", {});
  model.set_integers("categories", {});
  const Index columns = model.integer("exog_columns", -1);
  if (columns < 0) return;
  Tree& stream = model.at("stream");
  if (static_cast<Index>(stream.items("exogenous/columns").size()) != columns)
    fail_as_damaged("exog_columns");

  const SavedCycles cycles = saved_cycles(model);
  const Seed seed = seed_of(model, cycles, columns, recent);
  add_window(model, seed, cycles, columns);
  // The one-step model leads where it may know more than the window: the inputs, a longer past, or
  // the dynamics of a series without a season.
  const bool has_rows = cycles.period > 0 && seed.real_rows > cycles.long_period;
  const bool leads =
      columns > 0 || (cycles.period == 0 && seed.real_rows > 0) || !(seed.shows_habits || has_rows);
  Tree& record = model.set_scope("record");
  record.set_integer("rows", 0);
  record.set_integer("has_head_start", stream.integer("is_tracking") && leads);
  model.set_scope("marks");

  if (Tree* const search = model.find("season_search")) {
    const Index since = length(search->reals("values")) - search->integer("searched");
    const Index steps = model.integer("n_seen");
    search->set_integer("searched", std::clamp<Index>(steps - since, 0, steps));
    search->remove({"values", "exog"});
  }
  add_mode(stream.at("tracker"));
  for (const char* expert : {"tracker/model/network", "tracker/model/linear"})
    drop_outlier_rates(stream.at(expert));
  for (const char* changes : {"warmup/changes", "tracker/changes"}) {
    for (const char* name : {"change", "first_change"}) stream.at(changes).set_real(name, 0);
  }
  Tree& range = stream.set_scope("range");
  add_support(range, "believed", stream.integer("was_negative"));
  add_support(range, "settled", stream.integer("was_surely_negative"));
  stream.remove({"horizons", "histogram", "skew", "was_negative", "was_surely_negative"});
  stream.at("tracker/history/season").remove({"totals"});
  stream.at("known_effects").remove({"rows"});
  stream.at("known_effects/inputs").remove({"above_average"});
  model.remove({"n_seen"});
}

}  // namespace

SavedCycles saved_cycles(Tree& forecaster) {
  const auto given = [&](const char* path) {
    return forecaster.integers(path).empty() ? 0 : forecaster.integer(path);
  };
  const bool is_found = forecaster.find("season_search");
  const Index period = given(is_found ? "season_search/period" : "options/season");
  Index long_period = given(is_found ? "season_search/long_period" : "options/long_season");
  if (long_period == 0) long_period = 7 * period;
  if (long_period < period || long_period > kMaxLongPeriod) fail_as_damaged("season");
  return {period, long_period};
}

void upgrade_format_2(Tree& model, VectorView recent) {
  const std::string_view kind = model.text("kind");
  if (kind == "forecaster") upgrade_forecaster(model, recent);
  if (kind == "kalman_mlp_regressor") complete_regressor(model);
  if (kind == "soft_sensor") complete_soft_sensor(model);
}

}  // namespace surefoot::detail

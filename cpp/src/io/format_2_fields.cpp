// The fields of a regressor and a soft sensor that format 2 may lack, and format 3 requires. They
// get the values under which the model behaves as it did.
#include <algorithm>

#include "io/upgrade.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

using Reals = std::vector<double>;

constexpr Index kRecentRows = 256;

void offer_reals(Tree& scope, const char* name, const Reals& values) {
  if (!scope.find(name)) scope.set_reals(name, values);
}

void offer_integer(Tree& scope, const char* name, Index value) {
  if (!scope.find(name)) scope.set_integer(name, value);
}

void complete_learner(Tree& owner, const char* path) {
  Tree& learner = owner.at(path);
  offer_reals(learner, "last_input", Reals(learner.reals("mean_input").size()));
  drop_outlier_rates(learner.at("filter"));
}

// Each row gets its weight as a last cell.
void weigh_rows(Tree& rows) {
  const Index count = std::min(rows.integer("count"), kRecentRows);
  const Reals values = rows.reals("values"),
              weights = rows.find("weights") ? rows.reals("weights") : Reals(count, 1);
  if (static_cast<Index>(weights.size()) != count) fail_as_damaged("weights");
  const Index width = static_cast<Index>(values.size()) / std::max<Index>(count, 1);
  Reals cells;
  for (Index row = 0; row < count; ++row) {
    cells.insert(cells.end(), values.begin() + row * width, values.begin() + (row + 1) * width);
    cells.push_back(weights[row]);
  }
  rows.set_reals("values", cells);
  rows.remove({"weights"});
}

void complete_trial(Tree& trial) {
  complete_learner(trial, "challenger/learner");
  if (!trial.find("lately")) {
    // The mean of ln(the holder's error / the rival's) was ahead from 0.7. A weight is from 2/3.
    const double weight = 0.5 + std::clamp(trial.real("lead"), -2.0, 2.0) / 0.7 * (2.0 / 3 - 0.5);
    for (const char* record : {"lately", "round"}) trial.set_reals(record, {1 - weight, weight});
  }
  trial.remove({"lead", "score"});
}

// The file has a sensor's last readings, from which its runs are counted.
void add_runs(Tree& sensor) {
  Reals readings = sensor.reals("cleaned");
  const auto count = static_cast<double>(readings.size());
  const auto runs = std::unique(readings.begin(), readings.end()) - readings.begin();
  sensor.set_integer("run", 1);
  sensor.set_real("usual_run", count / static_cast<double>(std::max<Index>(runs, 1)));
  sensor.set_reals("rests", {kNan, kNan});
}

// The file lists no results, so any up to the newest that it has had may come twice.
void add_lab_book(Tree& model) {
  const bool has_labels = model.integer("stream/panel/examples/count") > 0;
  Index newest = has_labels ? model.integer("stream/anchor_row") : -1;
  for (Tree& label : model.items("held"))
    newest = std::max(newest, label.integer("due") - 1 - label.integer("age"));
  Tree& book = model.set_scope("book");
  book.set_integer("unlisted_rows", newest + 1);
  book.set_integers("spans", {});
  book.set_reals("values", {});
  Tree& habits = book.set_scope("habits");
  for (const char* name : {"count", "changes", "singles", "neighbours", "has_pairs", "votes"})
    habits.set_integer(name, 0);
  for (const char* name : {"last_row", "row_before"}) habits.set_integer(name, -1);
  for (const char* name : {"padding", "lone_result"}) habits.set_real(name, kNan);
  for (const char* name : {"repeat_share", "live_share"}) habits.set_real(name, 0);
  habits.set_reals("values", {kNan, kNan});
}

}  // namespace

void drop_outlier_rates(Tree& tuned_filter) {
  for (Tree& noise : tuned_filter.items("noise")) noise.remove({"outlier_rate"});
}

void complete_regressor(Tree& model) {
  offer_reals(model.at("options"), "missing_values", {});
  offer_integer(model.at("options"), "merge_repeats", false);
  model.at("options").set_integer("find_marks", true);
  offer_integer(model, "n_merged", 0);
  Tree* const stream = model.find("stream");
  if (!stream) return;
  stream->set_scope("marks");
  offer_reals(*stream, "mean_weight", {1});
  offer_integer(*stream, "weight_count", kRecentRows);
  offer_reals(*stream, "refusal_rate", {0});
  complete_learner(*stream, "model/learner");
  weigh_rows(stream->at("recent_rows"));
  if (Tree* const specialist = stream->find("specialist")) {
    complete_trial(specialist->at("trial"));
    drop_outlier_rates(specialist->at("gate"));
    weigh_rows(specialist->at("refused_rows"));
  }
  if (stream->integer("on_trial")) {
    complete_trial(*stream);
  } else {
    stream->remove({"trial_rows", "lead", "score"});
  }
  stream->remove({"usual_z", "still_rows"});
}

void complete_soft_sensor(Tree& model) {
  constexpr Index kSlidingWindow = 31;
  model.at("options").set_integer("find_marks", true);
  Tree* const stream = model.find("stream");
  if (!stream) return;
  stream->set_scope("marks");
  add_lab_book(model);
  for (Tree& expert : stream->items("panel/models")) drop_outlier_rates(expert);
  for (Tree& sensor : stream->items("sensors")) {
    offer_integer(sensor, "rows_to_forget", 0);
    add_runs(sensor);
  }
  for (Tree& standing : stream->items("standings")) offer_integer(standing, "count", 0);
  Tree& judge = stream->at("judge");
  offer_reals(judge, "former_estimate", {kNan});
  if (judge.find("stale_errors")) return;
  Tree& errors = judge.set_scope("stale_errors");
  errors.set_reals("window", Reals(kSlidingWindow));
  errors.set_integer("count", 0);
}

}  // namespace surefoot::detail

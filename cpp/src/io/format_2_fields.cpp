// The fields of a regressor and a soft sensor that format 2 may lack, and format 3 requires. They
// get the values under which the model behaves as it did.
#include <algorithm>

#include "io/upgrade.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

using Reals = std::vector<double>;

void offer_reals(Tree& scope, const char* name, const Reals& values) {
  if (!scope.find(name)) scope.set_reals(name, values);
}

void offer_integer(Tree& scope, const char* name, Index value) {
  if (!scope.find(name)) scope.set_integer(name, value);
}

void complete_learner(Tree& owner, const char* path) {
  if (Tree* const learner = owner.find(path))
    offer_reals(*learner, "last_input", Reals(learner->reals("mean_input").size()));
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

}  // namespace

void complete_regressor(Tree& model) {
  constexpr Index kRecentRows = 256;
  offer_reals(model.at("options"), "missing_values", {});
  offer_integer(model.at("options"), "merge_repeats", false);
  offer_integer(model, "n_merged", 0);
  Tree* const stream = model.find("stream");
  if (!stream) return;
  offer_reals(*stream, "mean_weight", {1});
  offer_integer(*stream, "weight_count", kRecentRows);
  offer_reals(*stream, "refusal_rate", {0});
  complete_learner(*stream, "model/learner");
  if (Tree* const trial = stream->find("specialist/trial")) complete_trial(*trial);
  if (stream->integer("on_trial")) {
    complete_trial(*stream);
  } else {
    stream->remove({"trial_rows", "lead", "score"});
  }
  stream->remove({"usual_z"});
}

void complete_soft_sensor(Tree& model) {
  constexpr Index kSlidingWindow = 31;
  Tree* const stream = model.find("stream");
  if (!stream) return;
  for (Tree& sensor : stream->items("sensors")) offer_integer(sensor, "rows_to_forget", 0);
  for (Tree& standing : stream->items("standings")) offer_integer(standing, "count", 0);
  Tree& judge = stream->at("judge");
  offer_reals(judge, "former_estimate", {kNan});
  if (judge.find("stale_errors")) return;
  Tree& errors = judge.set_scope("stale_errors");
  errors.set_reals("window", Reals(kSlidingWindow));
  errors.set_integer("count", 0);
}

}  // namespace surefoot::detail

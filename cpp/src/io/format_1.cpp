// The order of format 1's fields, and the name and scope of each in format 2.
//
// These tables describe files that exist, and so never change.
//
// The name of the next field always tells whether an entry is present, so every entry is optional
// here. The classes then miss what they need.
#include "io/upgrade.hpp"

#include <algorithm>
#include <forward_list>
#include <vector>

#include "io/field.hpp"

namespace surefoot::detail {
namespace {

struct Entry;
using Layout = std::vector<Entry>;

struct Entry {
  enum Kind { kField, kMatrix, kScope, kList };

  Entry(const char* both) : Entry(kField, both, both) {}
  Entry(Kind what, const char* before, const char* after, const Layout* inner = nullptr)
      : kind(what), old_name(before), name(after), members(inner) {}

  Kind kind;
  const char* old_name;  // Of a scope or a list: that of its first field.
  const char* name;
  const Layout* members;  // An entry that owned them would double the code that builds the tables.
};

// Only `layout_of` gets here, once.
const Layout* kept(const Layout& members) {
  static std::forward_list<Layout> all;
  return &all.emplace_front(members);
}

Entry renamed(const char* old_name, const char* name) { return {Entry::kField, old_name, name}; }
Entry matrix(const char* old_name, const char* name) { return {Entry::kMatrix, old_name, name}; }
Entry matrix(const char* name) { return matrix(name, name); }

Entry scope(const char* name, const Layout& members) {
  return {Entry::kScope, members[0].old_name, name, kept(members)};
}

Entry list(const char* name, const Layout& members) {
  return {Entry::kList, members[0].old_name, name, kept(members)};
}

Layout operator+(Layout first, const Layout& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Layout mlp() { return {"sizes", "activation", "skip"}; }

Layout belief() {
  return {"weights",
          "triangle",
          "diagonal",
          "n_pending",
          list("pending", {renamed("pending", "gain")}),
          "information",
          "covariance",
          "precision",
          "directions"};
}

Layout tuned_filter() {
  return belief() + Layout{list("noise", {renamed("noise_variance", "variance"),
                                          renamed("noise_count", "count"), "outlier_rate", "misfit",
                                          "tolerance"})};
}

Layout calibration() {
  return {"deviation", "width", "outlier_rate", "recent_outlier_rate", "n_errors", "errors"};
}

Layout kalman_filter() {
  const Layout options = {"p0", "q0", "r0", "dof", "method", "max_iter", "tol", "rank", "dtype"};
  return mlp() + Layout{scope("options", options)} + belief() + Layout{"noise"};
}

Layout regressor() {
  const Layout options = {"hidden_layer_sizes",
                          "activation",
                          "dof",
                          "method",
                          "rank",
                          "initial_variance",
                          "process_noise",
                          "observation_noise",
                          "skip",
                          "standardize",
                          "max_epochs",
                          "confidence_level",
                          "outlier_threshold",
                          "dtype",
                          "seed"};
  const Layout learner = {
      list("scalers", {"centre", "scale", "fence", "mostly_tied",
                       renamed("waking", "settling_count"), renamed("overflows", "outside_count")}),
      scope("filter", tuned_filter()),
      scope("drift", {renamed("anchor", "start_weights"), renamed("boost", "factor"), "balance",
                      "block_rows"}),
      renamed("usual_input", "mean_input")};
  const Layout scaled_filter = {scope("learner", learner), "age",
                                renamed("inheritance", "initial_weights")};
  const Layout stream = {
      scope("model", scaled_filter),
      "on_trial",
      scope("challenger", scaled_filter),
      scope("recent_rows", {renamed("n_rows", "count"), renamed("recent_rows", "values")}),
      list("calibrations", calibration()),
      "trial_rows",
      "still_rows",
      "repeats",
      renamed("surprise", "large_error_rate"),
      renamed("strangeness", "out_of_range_rate"),
      renamed("usual_reach", "usual_z"),
      "lead",
      "score"};
  return {scope("options", options), "inputs", "outputs", "n_epochs", matrix("row_weights"),
          scope("stream", stream)};
}

Layout forecaster() {
  const Layout options = {"lags",
                          "season",
                          "horizon",
                          "confidence_level",
                          "missing_values",
                          "max_burst",
                          "outlier_threshold",
                          "dof",
                          "hidden_layer_sizes",
                          "seed"};
  const Layout column = {renamed("exog_last", "last"),     renamed("exog_centre", "centre"),
                         renamed("exog_spread", "spread"), renamed("exog_step", "step"),
                         renamed("exog_stray", "stray"),   renamed("exog_strays", "strays"),
                         renamed("exog_seen", "seen"),     renamed("exog_has_past", "has_past"),
                         renamed("exog_first", "first")};
  const Layout lags = {"level", "steps", "above_average", "above_centre"};
  const Entry changes = scope("changes", {renamed("raw_steps", "window"), "last_value", "values",
                                          renamed("changes", "count")});
  const Entry blend =
      scope("blend", {renamed("blend_losses", "losses"), renamed("blend_weights", "weights"),
                      renamed("blend_count", "count")});
  const Entry model =
      scope("model", {scope("network", tuned_filter()), scope("linear", tuned_filter()), blend});
  const Entry weights = scope("weights", {"network_weights", "linear_weights", blend});
  const Entry scale = scope("scale", {"step_scale", "spread", "centre_rate"});
  const Entry scales = scope("scales", {scale, "fast_error", "slow_error", "jump_variance",
                                        "repeats", "steps_seen", "errors_seen"});
  const Entry season =
      scope("season", {renamed("season_start", "start"), renamed("season_steps", "steps"),
                       renamed("season_totals", "totals"), renamed("season_profile", "profile")});
  const Entry outlier_types = scope("outlier_types", {"surprises", "record"});
  const Layout checkpoint = {weights, scales, "centre"};
  const Layout tracker = {
      model,
      scope("history", {scope("lags", lags), scope("probe", lags), season, "time", "unseen",
                        "doubt_age", "doubt", "nudge", "gap_variance"}),
      changes,
      scales,
      scope("regime", {"regime_patience", "last_raw_step", "usual_log_error", "checks", "quiet_for",
                       "fell_quiet"}),
      outlier_types,
      scope("pending_outlier",
            {scope("shifted", lags), scope("shocked", lags), "looks", "odds", "is_habit", "jump",
             renamed("episode_length", "length"), "patience"}),
      "held_inputs",
      "held_step",
      "repeat_run",
      "strain",
      scope("shelf", {list("checkpoints", checkpoint), "has_stored",
                      scope("checkpoint", checkpoint), model, outlier_types, season})};
  const Layout horizons = {
      "launched",
      list("direct_models", {scope("filter", tuned_filter()), blend,
                             scope("calibration", calibration()), "typical_error", "scored"}),
      list("pending", {weights, scope("lags", lags), scale, "origin", "origin_level", "deviation",
                       "doubt", "novelty", "is_scored", "head_inputs", "plan"})};
  const Entry inputs = renamed("exog_inputs", "inputs");
  const Layout stream = {"is_tracking",
                         scope("exogenous", {list("columns", column), inputs}),
                         scope("exogenous", {inputs}),
                         scope("warmup", {changes, "first_values", "unseen"}),
                         scope("tracker", tracker),
                         scope("calibration", calibration()),
                         scope("horizons", horizons)};
  return {scope("options", options), "exog_columns", scope("stream", stream)};
}

Layout elm() {
  const Layout options = {"n_classes",   "n_neurons",  "activation", "ridge",        "solver",
                          "interval",    "adapt",      "dof",        "class_weight", "n_members",
                          "subset_size", "cw_penalty", "dtype",      "n_jobs",       "seed"};
  const Entry layer = scope(
      "layer", {"activation", renamed("hidden_bias", "bias"), matrix("hidden_weights", "weights")});
  const Layout readout = {
      layer,       "hidden_mean", matrix("inverse_root"), matrix("coefficients"),
      "intercept", "ridge",       "total_weight",         "mean_importance"};
  const Layout ranks = {matrix("scores"), matrix("score_ranks"), "score_deviations"};
  const Layout conformal = {"classifies",
                            scope("noise_model", {"prediction_centre", "prediction_gain", layer,
                                                  matrix("noise_coefficients", "coefficients"),
                                                  matrix("noise_limits", "limits")}),
                            matrix("target_facts")};
  const Layout ensemble = {matrix("member_intercepts"), matrix("member_coefficients")};
  const Layout jackknife = {list(
      "outputs",
      {matrix("covariance"), "noise_unit", scope("second", readout), matrix("second_covariance")})};
  const Layout training = {
      scope("sample",
            {"rows_seen", renamed("sample_priority", "priority"), matrix("sample_x", "x"),
             matrix("sample_y", "y"), matrix("sample_targets", "targets"),
             renamed("sample_importance", "importance"), renamed("sample_weights", "weights")}),
      layer,
      scope("sums", {renamed("summed_rows", "rows"), renamed("summed_importance", "importance"),
                     matrix("sums", "lower")}),
      "kept_neurons",
      scope("loss", {"noise", "least_ridge"}),
      "misfit",
      "designed_at",
      "tuned_at"};
  const Layout state = {
      scope("inputs", {matrix("input_scaling", "scaling")}),
      scope("targets", {renamed("target_scale", "scale"), renamed("target_centre", "centre")}),
      "passes_left",
      scope("readout", readout),
      scope("logits", {renamed("logit_softness", "softness"), renamed("logit_map", "parameters")}),
      scope("interval", conformal + ranks),
      scope("interval", ensemble + ranks),
      scope("interval", {matrix("weight_variances")}),
      scope("interval", {"noise"}),
      scope("interval", jackknife),
      "trainable",
      scope("training", training)};
  return {scope("options", options), "has_state", scope("state", state)};
}

const Layout& layout_of(std::string_view kind) {
  static const Layout kLayouts = {scope("mlp", mlp()), scope("kalman_filter", kalman_filter()),
                                  scope("kalman_mlp_regressor", regressor()),
                                  scope("forecaster", forecaster()), scope("elm", elm())};
  for (const Entry& entry : kLayouts) {
    if (entry.name == kind) return *entry.members;
  }
  fail_as_damaged("kind");
}

class Importer {
 public:
  explicit Importer(std::string_view body) : rest_(body) {}

  std::string run() {
    output_.reserve(rest_.size() + rest_.size() / 8);
    const std::string_view kind = copy_field("kind").payload;
    copy_field("metadata");
    copy(layout_of(kind));
    if (!rest_.empty()) fail_as_damaged(first_field(rest_).name);
    return std::move(output_);
  }

 private:
  // A matrix is a field `shape`, followed by one with its name.
  bool is_next(const Entry& entry) const {
    const auto is_named = [](std::string_view bytes, std::string_view name) {
      return bytes.size() > name.size() && bytes[name.size()] == '\0' &&
             bytes.substr(0, name.size()) == name;
    };
    const std::size_t shape = is_named(rest_, "shape") ? first_field(rest_).whole.size() : 0;
    return is_named(rest_.substr(shape), entry.old_name);
  }

  Field copy_field(const char* name) {
    const Field field = first_field(rest_);
    if (field.code == kScopeCode) fail_as_damaged(name);
    rest_.remove_prefix(field.whole.size());
    append_heading(output_, name, field.code, field.count);
    output_.append(field.payload);
    return field;
  }

  void copy(const Layout& layout) {
    for (const Entry& entry : layout) {
      if (!is_next(entry)) continue;
      if (entry.kind == Entry::kField) {
        copy_field(entry.name);
      } else {
        append_scope(output_, entry.name, [&] { copy_members(entry); });
      }
    }
  }

  void copy_members(const Entry& entry) {
    if (entry.kind == Entry::kMatrix) {
      copy_field("shape");
      copy_field("values");
    } else if (entry.kind == Entry::kScope) {
      copy(*entry.members);
    } else {
      while (is_next(entry)) append_scope(output_, "", [&] { copy(*entry.members); });
    }
  }

  std::string_view rest_;
  std::string output_;
};

}  // namespace

std::string import_format_1(std::string_view body) { return Importer(body).run(); }

}  // namespace surefoot::detail

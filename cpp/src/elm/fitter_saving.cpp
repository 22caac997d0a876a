// A Fitter in a saved file, and what is left out of one.

#include "elm/fitter.hpp"
#include "elm/importance.hpp"
#include "elm/limits.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {

Vector Fitter::importances(const Predictor& predictor, Executor& executor) const {
  if (has_enough_rows(0)) return column_importances(predictor, sample_.x, executor);
  if (importances_.empty()) {
    fail("the importances of over ", kMaxProbedColumns,
         " columns need the training rows; save the model with keep_rows=True");
  }
  return importances_;
}

Fitter Fitter::untrainable(Predictor predictor) const {
  Fitter light;
  light.options_ = options_;
  light.wild_ = wild_rows();
  light.predictor_ = std::move(predictor);
  light.predictor_.inputs.forget_folds();
  light.predictor_.effects = light.predictor_.effects.without_rare_levels();
  return light;
}

Fitter Fitter::without_rows(Predictor predictor) const {
  Fitter light = *this;
  if (has_enough_rows(0) && length(predictor.inputs.used_columns()) <= kMaxProbedColumns) {
    Executor executor(options_.n_jobs, {}, 0);
    light.importances_ = importances(predictor, executor);
  }
  light.predictor_ = untrainable(std::move(predictor)).predictor_;
  light.wild_ = wild_rows();
  light.forgotten_ = seen();
  light.sample_ = light.doubted_ = sample_.only({});
  light.sample_.has_groups = light.doubted_.has_groups = false;
  light.sample_.merged = sample_.merged;
  return light;
}

void Fitter::serialize(Archive& archive, const ElmOptions& options) {
  if (archive.loading()) options_ = options;
  archive.part("inputs", predictor_.inputs, options);
  archive.part("targets", predictor_.targets, options);
  const Index outputs = predictor_.targets.outputs();
  if (archive.loading()) loss_ = Loss(options.n_classes > 0, options.dof, outputs);

  // Only the models that Dask sends between its tasks have passes left.
  archive.field("passes_left", passes_left_, 0, 100);
  const IntervalEntry& method = find_method(options.interval);
  archive.part("readout", predictor_.readout, predictor_.inputs.size(), outputs,
               method.make != nullptr);
  if (options.n_classes == 0) {
    predictor_.limits.serialize(archive, outputs);
    predictor_.effects.serialize(archive, predictor_.inputs.categories(), outputs);
    predictor_.blanks.serialize(archive, predictor_.inputs.columns(), outputs);
  }
  if (!predictor_.stretch.empty() || archive.has("stretch"))
    serialize_sized(archive, "stretch", predictor_.stretch, outputs);
  if (!wild_.empty() || archive.has("wild_rows")) archive.field("wild_rows", wild_);
  if (!wants_pass()) {
    if (options.n_classes > 0) archive.part("logits", predictor_.logit_map, outputs);
    if (options.n_classes == 2) predictor_.logistic.serialize(archive, predictor_.inputs.size());
    if (archive.loading() && method.make) predictor_.interval = method.make();
    if (predictor_.interval) archive.part("interval", *predictor_.interval, predictor_.readout);
    if (archive.loading() && archive.has("new_scores")) predictor_.new_scores.emplace();
    if (predictor_.new_scores) archive.part("new_scores", *predictor_.new_scores, outputs);
  }

  bool trainable = is_trainable();
  archive.field("trainable", trainable);
  archive.check(trainable || !wants_pass(), "trainable");
  if (trainable) archive.scope("training", [&] { serialize_memory(archive); });
}

void Fitter::serialize_memory(Archive& archive) {
  const Index inputs = predictor_.inputs.size(), outputs = predictor_.targets.outputs();
  archive.part("sample", sample_);
  if (archive.loading()) doubted_ = sample_.only({});
  if (doubted_.size() > 0 || archive.has("doubted")) archive.part("doubted", doubted_);
  for (const Sample* rows : {&sample_, &doubted_}) {
    archive.check(rows->x.cols() == predictor_.inputs.columns() &&
                      rows->targets.cols() == outputs &&
                      rows->y.cols() == predictor_.targets.columns(),
                  "sample");
  }
  if (forgotten_ + dropped_ > 0 || archive.has("forgotten_rows")) {
    archive.field("forgotten_rows", forgotten_, 0, Index{1} << 59);
    archive.field("dropped_rows", dropped_, 0, Index{1} << 59);
    archive.field("importances", importances_);
  }
  archive.check(importances_.empty() || length(importances_) == sample_.x.cols(), "importances");
  archive.check(seen() > 0 && (sample_.size() > 0 || (sample_.seen == 0 && !wants_pass())),
                "sample");
  if (!loss_.reweights()) judge_.serialize(archive, outputs);
  if (archive.loading() ? archive.has("layer") : !kept_.empty()) {
    archive.part("layer", layer_, inputs);
  } else if (archive.loading()) {
    layer_ = predictor_.readout.layer();
  }
  archive.check(!layer_.is_table() || !is_pruned(options_), "layer");
  archive.part("sums", sums_);
  archive.field("kept_neurons", kept_);
  archive.part("loss", loss_);
  archive.field("misfit", misfit_);
  archive.field("designed_at", designed_at_, 1, seen());
  archive.field("tuned_at", tuned_at_, 0, seen());
  archive.field("tuned_numbers", tuned_numbers_);
  if (wants_pass()) return;

  const Index neurons = layer_.neurons();
  archive.check(sums_.lower.rows() == neurons + 1 + outputs && sums_.rows == seen(), "sums");
  archive.check(designed_at_ >= kFreezeRows || sample_.holds_every_row(), "designed_at");
  archive.check(
      all_below(kept_, neurons) && (kept_.empty() || !layer_.is_table()) &&
          predictor_.readout.layer().neurons() == (kept_.empty() ? neurons : length(kept_)),
      "kept_neurons");
}

}  // namespace surefoot::detail::elm

// A Fitter in a saved file.

#include "elm/fitter.hpp"
#include "elm/limits.hpp"

namespace surefoot::detail::elm {

void Fitter::serialize(Archive& archive, const ElmOptions& options) {
  if (archive.loading()) options_ = options;
  archive.part("inputs", predictor_.inputs, options);
  archive.part("targets", predictor_.targets, options);
  const Index outputs = predictor_.targets.outputs();
  if (archive.loading()) loss_ = Loss(options.n_classes > 0, options.dof, outputs);

  // Only the models that Dask sends between its tasks have passes left.
  archive.field("passes_left", passes_left_, 0, 100);
  const IntervalEntry& method = find_method(options.interval);
  if (!wants_pass() || loss_.reweights()) {
    archive.part("readout", predictor_.readout, predictor_.inputs.size(), outputs,
                 method.make != nullptr);
  }
  if (!wants_pass()) {
    if (options.n_classes > 0) archive.part("logits", predictor_.logit_map, outputs);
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
  archive.check(sample_.size() > 0 && sample_.x.cols() == predictor_.inputs.columns() &&
                    sample_.targets.cols() == outputs &&
                    sample_.y.cols() == predictor_.targets.columns(),
                "sample");
  archive.part("layer", layer_, inputs);
  archive.check(!layer_.is_table() || !is_pruned(options_), "layer");
  archive.part("sums", sums_);
  archive.field("kept_neurons", kept_);
  archive.part("loss", loss_);
  archive.field("misfit", misfit_);
  archive.field("designed_at", designed_at_, 1, sample_.seen);
  archive.field("tuned_at", tuned_at_, 0, sample_.seen);
  archive.field("tuned_numbers", tuned_numbers_);
  if (wants_pass()) return;

  const Index neurons = layer_.neurons();
  archive.check(sums_.lower.rows() == neurons + 1 + outputs && sums_.rows == sample_.seen, "sums");
  archive.check(designed_at_ >= kFreezeRows || sample_.seen < kFreezeRows, "designed_at");
  archive.check(
      all_below(kept_, neurons) && (kept_.empty() || !layer_.is_table()) &&
          predictor_.readout.layer().neurons() == (kept_.empty() ? neurons : length(kept_)),
      "kept_neurons");
}

}  // namespace surefoot::detail::elm

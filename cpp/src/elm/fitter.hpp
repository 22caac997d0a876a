// An Elm's learned state, and the steps that build it. `fit`, `partial_fit` and Dask share them:
//
//   begin   From the sample alone: repeats, inputs and layer. If it holds every row, the whole fit.
//           If the fit shows wild targets, it begins again without them.
//   pass    Sums rows that are not wild, weighted by the current fit. Parts may come in any order.
//   absorb  Solves the sums of all rows. A reweighted loss may then ask for another pass.
#pragma once

#include <map>
#include <utility>

#include "elm/arguments.hpp"
#include "elm/layer/table_design.hpp"
#include "elm/pass.hpp"
#include "elm/predictor.hpp"
#include "elm/solver.hpp"
#include "elm/wild_targets.hpp"

namespace surefoot::detail::elm {

// What an Executor's Progress counts to while a Fitter works.
inline constexpr Index kFitWork = 1000;

class Fitter {
 public:
  Fitter() = default;  // to be loaded
  static Fitter begin(const ElmOptions& options, Sample sample, Executor& executor);

  bool wants_pass() const { return passes_left_ > 0; }
  Pass pass(Rows rows, Executor& executor) const;
  void absorb(Pass pass, Executor& executor);

  // The three steps, over the rows of `parts`, from which `sample` was drawn.
  static Fitter fit(const ElmOptions& options, Sample sample, const std::vector<Rows>& parts,
                    Executor& executor);

  // This, with more rows.
  Fitter extended(Rows rows, Executor& executor) const;

  // Whether that many more rows make `extended` choose the layer or the ridge again.
  bool is_due(Index more) const;

  // What `extended` would predict while nothing is due, but for rounding, at O(neurons²) a row.
  // `so_far` is this one's predictor, or the result for the first `done` of the rows.
  Predictor preview(Predictor so_far, Rows rows, Index done) const;

  // This, with its intervals set by the errors of `judged` on rows that it has not learned from.
  Fitter calibrated(const Predictor& judged, const Rows& rows, Executor& executor) const;
  Fitter uncalibrated() const;

  const Sample& sample() const { return sample_; }
  std::vector<ColumnValue> unlearned(const Matrix& x) const;

  // The numbers of the rows that it has left out, ascending.
  Indices wild_rows() const;
  bool has_suspects(MatrixView x, MatrixView y) const;

  // Turns numbers into positions. `positions` has each part's first of the two.
  void renumber(const std::map<Index, Index>& positions);

  // See Elm::feature_importances. `predictor` is this one's, or a preview.
  Vector importances(const Predictor& predictor, Executor& executor) const;

  bool is_trainable() const { return seen() > 0; }

  // These predict as `predictor` does, and hold no row and no rare level. The first goes on
  // learning from its sums, with a sample that starts afresh.
  Fitter without_rows(Predictor predictor) const;
  Fitter untrainable(Predictor predictor) const;

  const Predictor& predictor() const { return predictor_; }
  void serialize(Archive& archive, const ElmOptions& options);

 private:
  // Stages draw apart, so that the layer is the same under every interval method.
  enum Stage : std::uint64_t { kDesign = 1, kCalibration };
  Random stream(Stage stage) const;

  // The best of the layers for the sample, which it then holds; and the same without wild rows.
  struct Draft;
  static Draft choose(const ElmOptions& options, Sample sample, Vector groups, Index worth,
                      Executor& executor);
  static Draft without_wild_rows(Draft draft, Executor& executor);

  // Sets the coders and the layer, and returns the sample as they see it.
  Table draft(LayerKind kind, const Sample& sample, const Vector& groups, Executor& executor);
  Design design(LayerKind kind, Index neurons, Table& table, Executor& executor);
  Metric run_pilot(Table& table, Random& random, Executor& executor);
  double expected_misfit(const Sample& sample, const Table& table, Executor& executor) const;
  double optimism(Index rows) const;  // see CalibrationRows

  Index seen() const { return forgotten_ + sample_.seen; }
  Index next_number() const {
    return seen() + dropped_ + sample_.merged + length(wild_) + doubted_.size();
  }
  bool must_redesign(Index more) const;
  bool must_tune(Index more) const;
  bool has_enough_rows(Index more) const;
  Sums sum(const Rows& rows, Executor& executor) const;

  // The places of the suspects among the rows whose numbers are not `known`. It adds the residuals
  // of the others to `effects`.
  Indices review(const Rows& rows, const Indices& known, const WildJudge& judge,
                 LevelEffects& effects, Executor& executor) const;

  // The wild ones among those suspects and the doubted rows, which are judged together. `effects`
  // becomes the predictor's, with the rows that are not wild.
  Sample find_wild(const Rows& rows, const Indices& known, WildJudge& judge, LevelEffects& effects,
                   Executor& executor) const;
  Matrix network_outputs(MatrixView x, Executor& executor) const;

  // Reviews a stream's new rows, and leaves the wild ones out. Returns the doubted rows that they
  // have shown to be a real group.
  Sample sift(Rows& rows, Executor& executor);
  Vector stretch_after(const Sample& fresh, Executor& executor) const;

  // Those of the rows that have any importance, weighted by the current fit.
  Table encode(const Rows& rows, Index first, Index count) const;
  void weigh(Table& table) const;
  void weigh(Sample& sample, Executor& executor) const;
  Table sampled(Executor& executor) const;
  void adopt(Solution solution);
  void calibrate(Table table, std::optional<Evaluation> known, Executor& executor);
  void serialize_memory(Archive& archive);

  ElmOptions options_;
  Predictor predictor_;

  // What only learning needs.
  Sample sample_;
  std::optional<Vector> groups_;  // the sample's, to spare each pass the search; not saved
  HiddenLayer layer_;             // before pruning
  Sums sums_;
  Indices kept_;
  Loss loss_;
  WildJudge judge_;
  Sample doubted_;       // the last wild rows, which later ones may yet clear
  Indices wild_;         // the numbers of the other wild rows
  Index forgotten_ = 0;  // rows that are in the sums, but that the sample was not drawn from
  Index dropped_ = 0;    // such rows that a new layer has since done without
  Vector importances_;   // from those, until the sample has enough rows
  double misfit_ = 0;
  Index passes_left_ = 0;
  Index tuned_numbers_ = 0;               // see Design
  Index designed_at_ = 0, tuned_at_ = 0;  // rows seen when the layer and the ridge were last chosen
};

struct Fitter::Draft {
  Fitter fitter;
  Table table;                    // the sample, as its layer sees it
  std::optional<Evaluation> fit;  // of those rows, once it has been needed

  // Of the sampled rows, in the user's units.
  Matrix predicted(Executor& executor);

  // The same for `all`, which is its sample and the rows at these places.
  Matrix predicted_with(const Sample& all, const Indices& left_out, Executor& executor);

  Draft without(const Indices& places, Executor& executor) const;
};

}  // namespace surefoot::detail::elm

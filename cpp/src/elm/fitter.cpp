#include "elm/fitter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "elm/arguments.hpp"
#include "elm/groups.hpp"
#include "elm/limits.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kMaxPasses = 4;  // after the sample has settled, which leaves little to do

// After its rows were left out of a file, a fit chooses nothing anew until it has as many again, or
// kEnoughRows. A layer that is not frozen is designed again on kFarMore times as many.
constexpr Index kEnoughRows = 2000, kFarMore = 4;

// Redoing a choice at every 25% of growth costs a fixed factor, whatever the size of the chunks.
bool has_outgrown(Index then, Index now) { return 4 * (now - then) >= then; }

}  // namespace

Random Fitter::stream(Stage stage) const { return Random(options_.seed + (stage << 60)); }

Table Fitter::encode(const Rows& rows, Index first, Index count) const {
  Vector importance(count), keys(count);
  Indices present;
  for (Index i = 0; i < count; ++i) {
    importance[i] = rows.importance(first + i);
    keys[i] = rows.key(first + i);
    if (importance[i] > 0) present.push_back(i);
  }
  const MatrixView x = rows.x.middle_rows(first, count), y = rows.y.middle_rows(first, count);
  Table block{predictor_.inputs.apply(x, keys),
              predictor_.with_effects(predictor_.targets.encode(y), x, -1), importance, importance};
  if (length(present) < count) block = block.only(present);
  weigh(block);
  return block;
}

void Fitter::weigh(Table& table) const {
  const Readout& readout = predictor_.readout;
  if (loss_.reweights()) loss_.reweight(table, readout.predict(readout.hidden(table.inputs)));
}

// Notes what `sum` makes of these rows.
void Fitter::weigh(Sample& sample, Executor& executor) const {
  for_blocks(executor, sample.size(), [&](Index first, Index count) {
    const Table block = encode(sample.rows(), first, count);
    set_rows(sample.targets, first, block.targets);
    std::copy_n(block.weights.begin(), count, sample.weights.begin() + first);
  });
}

Table Fitter::sampled(Executor& executor) const {
  return {predictor_.inputs.apply(sample_.x, sample_.keys), sample_.targets, sample_.importance,
          sample_.weights, groups_ ? *groups_ : find_groups(sample_, options_, executor)};
}

void Fitter::adopt(Solution solution) {
  sums_ = std::move(solution.sums);
  kept_ = std::move(solution.kept);
  predictor_.readout = std::move(solution.readout);
}

Fitter::Draft Fitter::choose(const ElmOptions& options, Sample sample, Vector groups, Index worth,
                             Executor& executor) {
  Fitter self;
  Table table;
  double least = kInfinity;
  const std::vector<LayerKind> kinds = candidate_layers(options, sample);
  for (const LayerKind kind : kinds) {
    Fitter rival;
    rival.options_ = options;
    Table own = rival.draft(kind, sample, groups, executor);
    const double misfit = kinds.size() > 1 ? rival.expected_misfit(sample, own, executor) : 0;
    if (kind == kinds.front() || misfit < least)
      self = std::move(rival), table = std::move(own), least = misfit;
    executor.advance(worth / length(kinds));
  }
  sample.targets = table.targets;
  sample.weights = table.weights;
  self.doubted_ = sample.only({});
  self.sample_ = std::move(sample);
  self.groups_ = std::move(groups);
  return {std::move(self), std::move(table), {}};
}

Fitter Fitter::begin(const ElmOptions& options, Sample sample, Executor& executor) {
  check_weight(sample);
  // Repeats can be merged only if every row is at hand. Otherwise they stay groups.
  Vector groups = find_originals(sample, options, executor);
  const bool is_whole = sample.holds_every_row();
  if (is_whole && !groups.empty()) sample = sample.without_repeats(std::exchange(groups, {}));
  if (groups.empty()) groups = find_settings(sample, options);

  const Index worth = is_whole ? 2 * kFitWork / 3 : kFitWork / 20;
  Draft draft = choose(options, std::move(sample), std::move(groups), worth, executor);
  if (!draft.fitter.loss_.reweights()) draft = without_wild_rows(std::move(draft), executor);
  Fitter self = std::move(draft.fitter);
  if (is_whole) {
    self.groups_.reset();
    self.calibrate(std::move(draft.table), std::move(draft.fit), executor);
  } else {
    self.passes_left_ = self.loss_.reweights() ? kMaxPasses : 1;
  }
  return self;
}

Sums Fitter::sum(const Rows& rows, Executor& executor) const {
  const Source source = [&](Index first, Index count) { return encode(rows, first, count); };
  // Most reweighted fits take two passes or three. One block may be a backlog, with more to come.
  const Index worth = rows.size() <= kBlockRows           ? 0
                      : loss_.reweights() && wants_pass() ? kFitWork * passes_left_ / 11
                                                          : kFitWork * 9 / 10;
  return accumulate(layer_, predictor_.targets.outputs(), rows.size(), source,
                    is_float32(options_.dtype), executor, worth);
}

void Fitter::absorb(Pass pass, Executor& executor) {
  Sums& sums = pass.sums;
  if (sums.rows + length(pass.wild) != sample_.seen ||
      sums.lower.rows() != layer_.neurons() + 1 + sample_.targets.cols()) {
    fail("the table had ", sample_.seen, " rows on the first pass and ", sums.rows,
         " on a later one; it must not change during a fit");
  }
  sample_.seen = sums.rows;
  designed_at_ = std::min(designed_at_, sums.rows);
  wild_.insert(wild_.end(), pass.wild.begin(), pass.wild.end());
  predictor_.effects = std::move(pass.effects);
  if (loss_.reweights()) weigh(sample_, executor);
  const Table table = sampled(executor);
  adopt(tune(options_, layer_, std::move(sums), table, loss_, executor));
  if (--passes_left_ > 0) {
    const double misfit = loss_.observe(table, predictor_.readout.evaluate(table, executor));
    if (!loss_.has_settled(std::exchange(misfit_, misfit), misfit)) return;
    passes_left_ = 0;
  }
  groups_.reset();
  calibrate(table, {}, executor);
}

void Fitter::calibrate(Table table, std::optional<Evaluation> known, Executor& executor) {
  tuned_at_ = seen();
  importances_.clear();
  predictor_.stretch.clear();
  if (options_.n_classes == 0) predictor_.limits = TargetLimits(sample_.y);
  const IntervalEntry& method = find_method(options_.interval);
  if (!method.make && !loss_.reweights() && !predictor_.targets.takes_roots()) return;
  Evaluation fit = known ? std::move(*known) : predictor_.readout.evaluate(table, executor);
  predictor_.interval = method.make ? method.make() : nullptr;
  if (options_.n_classes == 0 && method.make && predictor_.interval->minds_blanks())
    predictor_.blanks =
        Blanks(predictor_.inputs, predictor_.readout, sample_.x, table, fit, executor);
  if (!predictor_.effects.is_empty()) {
    table.targets = predictor_.targets.encode(sample_.y);
    fit.fitted = predictor_.with_effects(std::move(fit.fitted), sample_.x);
    fit.held_out = predictor_.with_effects(std::move(fit.held_out), sample_.x);
  }
  misfit_ = loss_.observe(table, fit);
  predictor_.targets.match_means(sample_.y, fit.held_out, table.importance);
  if (loss_.is_margin())
    predictor_.logit_map = LogitMap(fit.held_out, sample_.y, table.importance, executor);
  if (options_.n_classes == 2 && layer_.is_table() && table.groups.empty()) {
    predictor_.logistic = LogisticReadout(predictor_.logit_map(fit.held_out), table.inputs,
                                          sample_.y, table.importance, tuned_numbers_, executor);
  }
  if (!method.make) return;

  Matrix errors = fit.held_out, clipped = errors;
  for (Index i = 0; i < errors.rows(); ++i) {
    for (Index c = 0; c < errors.cols(); ++c) {
      const double target = table.targets(i, c), prediction = fit.held_out(i, c);
      const double shrink = std::sqrt(1 - fit.leverage[i]);
      errors(i, c) = loss_.to_cover(target, prediction);
      clipped(i, c) = loss_.clipped(loss_.residual(target, prediction) * shrink, c) / shrink;
    }
  }
  Random random = stream(kCalibration);
  predictor_.interval->fit({options_, predictor_.readout, table, fit,
                            predictor_.inputs.pooled_levels(sample_.x), std::move(errors),
                            std::move(clipped), static_cast<double>(seen()),
                            optimism(sample_.size()), random, executor});
}

Fitter Fitter::fit(const ElmOptions& options, Sample sample, const std::vector<Rows>& parts,
                   Executor& executor) {
  Fitter self = begin(options, std::move(sample), executor);
  while (self.wants_pass()) {
    Pass all;
    for (const Rows& rows : parts) all.add(self.pass(rows, executor));
    self.absorb(std::move(all), executor);
  }
  return self;
}

bool Fitter::must_redesign(Index more) const {
  if (designed_at_ >= kFreezeRows) return false;
  if (forgotten_ > 0) return sample_.seen + more >= std::min(kFarMore * forgotten_, kSampleRows);
  return seen() + more >= kFreezeRows || has_outgrown(designed_at_, seen() + more);
}

bool Fitter::has_enough_rows(Index more) const {
  return sample_.seen + more >= std::min(forgotten_, kEnoughRows);
}

bool Fitter::must_tune(Index more) const {
  return has_outgrown(tuned_at_, seen() + more) && has_enough_rows(more);
}

bool Fitter::is_due(Index more) const { return must_redesign(more) || must_tune(more); }

Fitter Fitter::extended(Rows rows, Executor& executor) const {
  const Index outputs = predictor_.targets.outputs();
  rows.first_number = next_number();
  Sample fresh = Sample::draw(rows, outputs, options_.seed, executor);
  if (fresh.size() == 0) return *this;
  // Until the layer is frozen, the sample holds every row that is not wild or forgotten.
  if (must_redesign(fresh.seen)) {
    const Sample old = Sample::merge(sample_, doubted_);
    Fitter next = fit(options_, Sample::merge(old, fresh), {old.rows(), rows}, executor);
    next.wild_.insert(next.wild_.end(), wild_.begin(), wild_.end());
    next.dropped_ = dropped_ + forgotten_;
    return next;
  }

  Fitter next = uncalibrated();
  Sample cleared = next.sift(rows, executor);
  if (!rows.left_out.empty()) fresh = Sample::draw(rows, outputs, options_.seed, executor);
  if (!has_enough_rows(0)) next.predictor_.stretch = stretch_after(fresh, executor);
  for (Sample* part : {&fresh, &cleared}) {
    next.weigh(*part, executor);
    next.predictor_.limits.admit(part->y);
  }
  next.sums_.add(next.sum(rows, executor));
  next.sums_.add(next.sum(cleared.rows(), executor));
  const bool is_tuned = must_tune(fresh.seen + cleared.seen);
  next.sample_ = Sample::merge(sample_, Sample::merge(fresh, cleared));
  if (is_tuned) {
    Table table = next.sampled(executor);
    next.adopt(tune(options_, layer_, std::move(next.sums_), table, loss_, executor));
    next.calibrate(std::move(table), {}, executor);
  } else {
    const double ridge = options_.ridge.value_or(predictor_.readout.ridge());
    next.predictor_.readout = solve(options_, layer_, next.sums_, kept_, ridge, executor);
  }
  return next;
}

Predictor Fitter::preview(Predictor so_far, Rows rows, Index done) const {
  Readout& readout = so_far.readout;
  if (readout.root().size() == 0) {  // The file of a model without intervals has none.
    Executor executor(1, {}, 0);
    readout = solve(options_, layer_, sums_, kept_, readout.ridge(), executor);
  }
  rows.first_number = next_number();
  so_far.limits.admit(rows.y);
  const Index count = rows.size() - done;
  Table table{Matrix(count, so_far.inputs.size()), Matrix(count, readout.outputs()), {}, {}};
  for (Index i = 0; i < count; ++i) {  // One by one, or the last bits would depend on `done`.
    const Table row = encode(rows, done + i, 1);
    set_rows(table.inputs, i, row.inputs);
    set_rows(table.targets, i, row.targets);
    table.importance.push_back(row.importance[0]);
    table.weights.push_back(row.weights[0]);
  }
  readout.learn(table, seen() + done);
  return so_far;
}

Fitter Fitter::calibrated(const Predictor& judged, const Rows& rows, Executor& executor) const {
  const Sample sample = Sample::draw(rows, predictor_.targets.outputs(), options_.seed, executor);
  check_weight(sample);
  Fitter next = *this;
  next.predictor_.new_scores = judged.score(sample, executor);
  return next;
}

Fitter Fitter::uncalibrated() const {
  Fitter next = *this;
  next.predictor_.new_scores.reset();
  return next;
}

std::vector<ColumnValue> Fitter::unlearned(const Matrix& x) const {
  if (designed_at_ < kFreezeRows || x.rows() == 0) return {};  // The next design will learn them.
  return predictor_.inputs.unlearned(x, !loss_.reweights());
}

}  // namespace surefoot::detail::elm

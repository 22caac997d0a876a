// The part of a Fitter that designs a layer from the sample, and chooses between the two kinds.
#include <algorithm>
#include <cmath>

#include "elm/fitter.hpp"
#include "elm/groups.hpp"
#include "elm/layer/pilot.hpp"
#include "elm/limits.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr int kRobustPilotTurns =
    2;  // The first finds the outliers, and the second is free of them.
constexpr Index kComparedRows = 2000;  // More hardly change which layer is better.

// In the logarithm of the squared error. Where the layers seem to tie, new rows favour the random
// one, which is also the quicker.
constexpr double kTableHandicap = 0.03;

}  // namespace

// Outliers would decide the pilot, and only a fit can find them. So a robust pilot takes turns with
// a small robust fit, whose weights also start `table` off.
Metric Fitter::run_pilot(Table& table, Random& random, Executor& executor) {
  Metric metric = Metric::uniform(table.inputs.cols());
  if (loss_.is_robust()) loss_.start(table);
  Table few = one_row_a_group(table, kPilotRows);
  if (!options_.adapt || few.size() < kFewRows) return metric;
  if (!loss_.is_robust()) return learn_metric(options_.activation, few, random, executor);

  for (int turn = 0; turn < kRobustPilotTurns; ++turn) {
    const HiddenLayer layer = RandomLayer::draw(options_.activation, few.inputs, metric,
                                                kPilotNeurons, kSingleInputShare, random);
    predictor_.readout = settle(ElmOptions(), layer, {}, few, loss_, executor).first.readout;
    metric = learn_metric(options_.activation, few, random, executor);
  }
  weigh(table);
  return metric;
}

Design Fitter::design(LayerKind kind, Index neurons, Table& table, Executor& executor) {
  Random random = stream(kDesign);
  const Index inputs = table.inputs.cols();
  if (kind == LayerKind::kTable) {
    if (loss_.is_robust()) run_pilot(table, random, executor);  // for the weights alone
    return design_table_layer(options_, table, predictor_.inputs.families(), neurons, random,
                              executor);
  }
  const Metric metric = run_pilot(table, random, executor);
  const double single_input_share = options_.adapt ? kSingleInputShare : 0;
  return {RandomLayer::draw(options_.activation, table.inputs, metric, neurons, single_input_share,
                            random),
          {},
          options_.adapt && table.size() >= kFewRows ? inputs : 0};
}

Table Fitter::draft(LayerKind kind, const Sample& sample, const Vector& groups,
                    Executor& executor) {
  predictor_.targets = TargetCoder(sample.y, options_, kind == LayerKind::kTable);
  const Matrix targets = predictor_.targets.encode(sample.y);
  predictor_.inputs = InputCoder(sample, targets, options_, kind == LayerKind::kTable, executor);
  loss_ = Loss(options_.n_classes > 0, options_.dof, targets.cols());
  designed_at_ = sample.seen;

  Table table{predictor_.inputs.apply(sample.x, sample.keys), targets, sample.importance,
              sample.importance, groups};
  Design made = design(kind, count_neurons(options_, kind, sample), table, executor);
  layer_ = std::move(made.layer);
  tuned_numbers_ = made.tuned_numbers;
  auto [solution, misfit] = settle(options_, layer_, std::move(made.sums), table, loss_, executor);
  adopt(std::move(solution));
  misfit_ = misfit;
  return table;
}

// Each of k tuned numbers takes about one noise variance off the sum of n squared errors. Rows can
// pin down only so many numbers, which makes k/n into k/(k + n).
double Fitter::optimism(Index rows) const {
  return std::sqrt(1 + static_cast<double>(tuned_numbers_) /
                           static_cast<double>(tuned_numbers_ + rows));
}

// One layer may learn a root, so a regression's errors are taken in the units of y.
double Fitter::expected_misfit(const Sample& sample, const Table& table, Executor& executor) const {
  const double allowance =
      2 * std::log(optimism(sample.size())) + (layer_.is_table() ? kTableHandicap : 0);
  if (loss_.reweights()) return misfit_ + allowance;
  Table rows = table.slice(0, std::min(table.size(), kComparedRows));
  const Matrix y = middle_rows(sample.y, 0, rows.size());
  Evaluation fit = predictor_.readout.evaluate(rows, executor);
  TargetCoder own = predictor_.targets;
  own.match_means(y, fit.held_out, rows.importance);
  for (Index i = 0; i < y.rows(); ++i) {
    for (Index c = 0; c < y.cols(); ++c)
      fit.held_out(i, c) = own.decode_mean(fit.held_out(i, c), c);
  }
  const TargetCoder plain(y, options_, false);
  rows.targets = plain.encode(y);
  fit.held_out = plain.encode(fit.held_out);
  return loss_.held_out_misfit(rows, fit) + allowance;
}

}  // namespace surefoot::detail::elm

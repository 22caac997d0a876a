#include "elm/solver.hpp"

#include <utility>

#include "elm/arguments.hpp"
#include "elm/groups.hpp"
#include "elm/intervals/method.hpp"
#include "elm/leave_one_out.hpp"
#include "elm/pruning.hpp"
#include "elm/ridge_path.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr int kMaxRounds = 20;  // A guard: a reweighted loss usually settles in a few.

// Above this mean leverage, the rounds of the margin loss overfit in a way that leave-one-out
// cannot see, and their start, least squares on ±1, is the better classifier.
constexpr double kMaxMarginLeverage = 0.05;

// The part of a problem that pruning left.
struct ReadoutProblem {
  HiddenLayer layer;
  Moments moments;

  ReadoutProblem(const ElmOptions& options, const HiddenLayer& all, const Sums& sums)
      : layer(all), moments(sums, all.neurons(), is_float32(options.dtype)) {
    if (!all_finite(moments.cross)) {
      fail(
          "y is too far from the first rows' targets to be summed; drop the wild values or set "
          "dof=4");
    }
  }

  void keep(const Indices& kept) {
    if (kept.empty()) return;
    layer = layer.random().only(kept);
    moments = moments.only(kept);
  }
};

double choose_ridge(const ElmOptions& options, const ReadoutProblem& problem, const Table& table,
                    const Loss& loss, Executor& executor) {
  if (options.ridge) return *options.ridge;
  if (!table.groups.empty())
    return ridge_by_group(problem.layer, problem.moments, table, loss, executor);
  // The table layer's own ridges are ratios of noise to signal, which more rows do not change.
  if (problem.layer.is_table()) return problem.moments.importance / problem.moments.rows;
  // A margin loss has no normal likelihood to take the evidence of.
  if (find_method(options.interval).ridge_by_evidence && !loss.is_margin()) {
    return RidgePath(problem.moments, executor).most_evident_ridge();
  }
  return std::max(ridge_by_press(problem.layer, problem.moments, table, loss, executor),
                  loss.least_ridge());
}

}  // namespace

Solution tune(const ElmOptions& options, const HiddenLayer& layer, Sums sums, const Table& table,
              const Loss& loss, Executor& executor) {
  ReadoutProblem problem(options, layer, sums);
  Indices kept;
  if (is_pruned(options))
    kept = prune(layer, problem.moments, options.ridge.value_or(0), table, loss, executor);
  problem.keep(kept);
  const double ridge = choose_ridge(options, problem, table, loss, executor);
  return {std::move(sums), std::move(kept),
          Readout(problem.layer, problem.moments, ridge, executor)};
}

Readout solve(const ElmOptions& options, const HiddenLayer& layer, const Sums& sums,
              const Indices& kept, double ridge, Executor& executor) {
  ReadoutProblem problem(options, layer, sums);
  problem.keep(kept);
  return {problem.layer, problem.moments, ridge, executor};
}

std::pair<Solution, double> settle(const ElmOptions& options, const HiddenLayer& layer, Sums sums,
                                   Table& table, Loss& loss, Executor& executor) {
  const auto fit = [&](const Table& rows) {
    return tune(options, layer, accumulate(layer, rows, is_float32(options.dtype), executor), rows,
                loss, executor);
  };
  Solution solution =
      sums.rows > 0 ? tune(options, layer, std::move(sums), table, loss, executor) : fit(table);
  if (!loss.reweights()) return {std::move(solution), 0};
  loss.note_first_ridge(solution.readout.ridge());
  Evaluation evaluation = solution.readout.evaluate(table, executor);
  double misfit = loss.observe(table, evaluation);
  const bool is_thin =
      sum(evaluation.leverage) > kMaxMarginLeverage * static_cast<double>(table.size());
  if (loss.is_margin() && is_thin) return {std::move(solution), misfit};
  for (int round = 1; round < kMaxRounds; ++round) {
    Table reweighted = table;
    loss.reweight(reweighted, loss.reference_fit(table, evaluation));
    Solution next = fit(reweighted);
    evaluation = next.readout.evaluate(reweighted, executor);
    const double last = std::exchange(misfit, loss.observe(reweighted, evaluation));
    if (loss.is_margin() && misfit > last) return {std::move(solution), last};
    table = std::move(reweighted);
    solution = std::move(next);
    if (loss.has_settled(last, misfit)) break;
  }
  return {std::move(solution), misfit};
}

}  // namespace surefoot::detail::elm

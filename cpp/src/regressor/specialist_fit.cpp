#include "regressor/specialist_fit.hpp"

#include <algorithm>
#include <utility>

#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// With fewer refused rows a specialist could not prove itself, and none is tried.
constexpr Index kMinRefusedRows = 10;

// A winner's passes over the table. More would overfit its few rows.
constexpr Index kEpochs = 3;

// Keeps every input of the gate able to learn.
constexpr double kLeastRelevance = 1e-3;

// How far the gate moves at refused rows when one input takes another row's value, beside the input
// that moves it most. A border that a few rows have drawn leans by chance on all the other inputs.
std::vector<double> find_relevance(Specialist& specialist, TrainingRows& table,
                                   const std::vector<bool>& refused, const Rows& shuffled,
                                   const Learner& model, Ticker& ticker) {
  const std::size_t inputs = model.z().size();
  std::vector<double> moves(inputs), x(inputs);
  for (Index at = 0; at < table.rows(); ++at, ticker.advance(0)) {
    if (!refused[at]) continue;
    std::copy_n(table.read(at).x, inputs, x.begin());
    const double usual = specialist.openness(x.data(), model);
    const double* other = table.read(shuffled[at]).x;
    for (std::size_t col = 0; col < inputs; ++col) {
      const double own = std::exchange(x[col], other[col]);
      moves[col] += std::abs(specialist.openness(x.data(), model) - usual);
      x[col] = own;
    }
  }
  const double most = *std::max_element(moves.begin(), moves.end());
  for (double& move : moves) move = move < most ? std::max(move / most, kLeastRelevance) : 1;
  return moves;
}

}  // namespace

std::optional<Specialist> fit_specialist(const RegressorConfig& config, TrainingRows& table,
                                         Learner& model, Index gate_epochs, bool is_proven,
                                         Ticker& ticker) {
  if (!uses_rule("refused rows start a specialist")) return std::nullopt;
  std::vector<bool> refused(table.rows());
  for (Index at = 0; at < table.rows(); ++at, ticker.advance(0)) {
    refused[at] = model.refuses(table.show(at, model).y);
  }
  if (std::count(refused.begin(), refused.end(), true) < kMinRefusedRows) return std::nullopt;

  Specialist specialist(config, model);
  Random random(config.options.seed);
  const auto train_gate = [&](Rows rows) {
    for (Index epoch = 0; epoch < gate_epochs; ++epoch) {
      random.shuffle(rows);
      for (const Index at : rows) {
        specialist.learn_gate(table.read(at).x, refused[at], model);
        ticker.advance(0);
      }
    }
  };
  const auto pass = [&](Rows rows) {
    random.shuffle(rows);
    for (const Index at : rows) {
      const Row row = table.show(at, model);
      specialist.look(row.x, model);
      specialist.learn(config, row, model);
      ticker.advance(0);
    }
  };

  const Rows all = random.permutation(table.rows());
  if (!is_proven) {
    const auto middle = all.begin() + table.rows() / 2;
    train_gate({all.begin(), middle});
    pass({middle, all.end()});
    if (!specialist.is_ahead()) return std::nullopt;
  }
  train_gate(all);
  if (uses_rule("the gate learns again from the inputs that matter")) {
    specialist.restart_gate(config, find_relevance(specialist, table, refused, all, model, ticker));
    train_gate(all);
  }
  for (Index epoch = 0; epoch < kEpochs; ++epoch) pass(all);

  return specialist;
}

}  // namespace surefoot::detail

#include "regressor/specialist.hpp"

#include "robust/averages.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// The gate's hidden units. More can draw finer borders, and cost time on every row.
constexpr Index kGateUnits = 4;

// Its targets are 1 for a refused row and 0 for another, with this noise. With less, each row moves
// the border further.
constexpr double kGateNoise = 0.01;

// Its process noise. More follows a moving border sooner, and less keeps it sharper.
constexpr double kGateDrift = 1e-7;

// It reads the model's z, cut at this. Further values would swamp the near ones.
constexpr double kGateReach = 4;

// With more inputs than this a dense gate could outgrow the model, so it has a low rank.
constexpr Index kMaxDenseGateInputs = 200;
constexpr Index kGateRank = 10;

// The gate and the trial see only this many rows of a run of refusals. With more, a burst in time
// would open the gate for any input, and pass for a regime.
constexpr Index kCountedRun = 2;

constexpr double kOpen = 0.5;  // Halfway between the targets.

// `relevance` (inputs or none) scales the starting weights of each input, and their deviations.
TunedFilter make_gate(const RegressorConfig& model, const std::vector<double>& relevance = {}) {
  KalmanMlpRegressorOptions options;
  options.hidden_layer_sizes = {kGateUnits};
  options.dof = kInfinity;
  options.observation_noise = kGateNoise;
  options.process_noise = kGateDrift;
  if (model.network.inputs() > kMaxDenseGateInputs) options.rank = kGateRank;
  const RegressorConfig config(options, model.network.inputs() + 1, 1);
  Random random(0);
  std::vector<double> weights = config.network.initial_weights(random), priors = config.priors();
  for (std::size_t col = 0; col < relevance.size(); ++col) {
    config.network.for_weights_of(col, [&](Index at) {
      weights[at] *= relevance[col];
      priors[at] *= relevance[col] * relevance[col];
    });
  }
  TunedFilter gate(config.network, config.settings, config.tuning, std::move(weights),
                   std::move(priors));
  gate.noise().variance = kGateNoise;
  return gate;
}

// Turns the model's z into the gate's input, whose extra last entry says if a fence was passed.
void finish_gate_input(std::vector<double>& z, bool inside) {
  for (double& value : z) value = clip(value, kGateReach);
  z.back() = inside ? 0 : kGateReach;
}

}  // namespace

Specialist::Specialist(const RegressorConfig& config, const Learner& model)
    : gate_(make_gate(config)),
      refused_rows_(config.network.inputs(), config.network.outputs()),
      trial_(ScaledFilter(config, model.scalers())),
      gate_input_(config.network.inputs() + 1) {}

void Specialist::widen(const RegressorConfig& config, VectorView earlier) {
  TunedFilter gate = make_gate(config);
  gate.take_over(gate_, config.network.inputs() - earlier.size());
  gate_ = std::move(gate);
  refused_rows_.widen(earlier);
  trial_.rival().widen(config, earlier);
  gate_input_.resize(config.network.inputs() + 1);
}

bool Specialist::is_open() const { return gate_output_ > kOpen; }

void Specialist::consult_gate(bool inside) {
  finish_gate_input(gate_input_, inside);
  gate_output_ = *gate_.filter().forward(gate_input_.data());
}

void Specialist::look(const double* x, const Learner& model) {
  std::copy(model.z().begin(), model.z().end(), gate_input_.begin());
  consult_gate(model.is_inside());
  if (is_open()) trial_.rival().learner().look(x);
}

void Specialist::learn(const RegressorConfig& config, const Row& row, const Learner& model) {
  const bool refused = model.refuses(row.y);
  run_ = refused ? run_ + 1 : 0;
  if (run_ <= kCountedRun || !uses_rule("a run of refusals proves no specialist")) {
    if (is_open()) trial_.score(row.y, model);
    update_gate(refused);
  }
  if (!refused) return;
  refused_rows_.push(row);
  trial_.rival().look(config, refused_rows_);
  trial_.rival().learn(config, refused_rows_);
}

void Specialist::learn_gate(const double* x, bool refused, const Learner& model) {
  consult_gate(model.standardize(x, gate_input_.data()) == 0);
  update_gate(refused);
}

double Specialist::openness(const double* x, const Learner& model) {
  consult_gate(model.standardize(x, gate_input_.data()) == 0);
  return gate_output_ - kOpen;
}

// The process noise is not saved with the gate, so only the belief is replaced.
void Specialist::restart_gate(const RegressorConfig& config, const std::vector<double>& relevance) {
  gate_.filter().belief() = std::move(make_gate(config, relevance).filter().belief());
}

// A hinge loss: a row that is well on its own side teaches nothing. So the border gets sharp, and
// most rows cost only a forward pass.
void Specialist::update_gate(bool refused) {
  const double target = refused;
  if (refused ? gate_output_ >= target : gate_output_ <= target) return;
  gate_.look(gate_input_.data());
  gate_.learn(&target);
}

void Specialist::overrule(const Learner& model, MatrixView x, double* mean, double* scale,
                          Ticker& ticker) const {
  if (!is_ahead()) return;
  const auto outputs = static_cast<Index>(model.scalers().targets.size());
  std::vector<double> input(x.cols()), z(gate_input_.size());
  const Filter& gate = gate_.filter();
  Network::Workspace workspace = gate.network().workspace();
  Ticker silent({}, 0);
  for (Index row = 0; row < x.rows(); ++row, ticker.advance(0)) {
    x.read_row(row, input.data());
    finish_gate_input(z, model.standardize(input.data(), z.data()) == 0);
    if (!(*gate.network().forward(gate.belief().mean.data(), z.data(), workspace) > kOpen))
      continue;
    learner().predict(x.middle_rows(row, 1), mean + row * outputs,
                      scale ? scale + row * outputs : nullptr, silent);
  }
}

void Specialist::serialize(Archive& archive, const RegressorConfig& config) {
  archive.part("gate", gate_);
  archive.part("refused_rows", refused_rows_);
  archive.part("trial", trial_, config);
  archive.field("run", run_);
}

}  // namespace surefoot::detail

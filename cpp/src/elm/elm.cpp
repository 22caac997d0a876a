#include <surefoot/elm.hpp>

#include <algorithm>
#include <cmath>

#include "elm/arguments.hpp"
#include "elm/options.hpp"
#include "elm/state.hpp"
#include "io/envelope.hpp"
#include "io/saved_options.hpp"

namespace surefoot {

using namespace detail;
using namespace detail::elm;

namespace {

constexpr const char* kKind = "elm";

void require_classifier(const ElmOptions& options, const char* call) {
  if (options.n_classes == 0)
    fail(call, " is for classifiers, and n_classes is 0; set it and fit again");
}

void require_regressor(const ElmOptions& options, const char* call) {
  if (options.n_classes > 0)
    fail(call, " is for regression, and this model classifies; use predict_proba or is_confident");
}

void require_interval(const Predictor& predictor) {
  if (!predictor.interval) {
    fail(
        "the model was fitted with interval=None, so it has no deviations or intervals; "
        "fit it again with interval='conformal'");
  }
}

// Calls each(first row, block of x) in parallel.
template <class Each>
void visit_blocks(const Elm& model, MatrixView x, const Progress& progress, Each each) {
  Executor executor(model.options().n_jobs, progress, x.rows());
  check_long_table("X", x, model.n_inputs(), Missing::kAllowed, executor);
  for_blocks(
      executor, x.rows(),
      [&](Index first, Index count) { each(first, x.middle_rows(first, count)); }, x.rows());
  executor.finish();
}

// Stacks what `map` gives for each block of x.
template <class Map>
Matrix map_blocks(const Elm& model, MatrixView x, Index cols, const Progress& progress, Map map) {
  Matrix result(std::max(x.rows(), Index{0}), cols);
  visit_blocks(model, x, progress,
               [&](Index first, MatrixView block) { set_rows(result, first, map(block)); });
  return result;
}

}  // namespace

Elm::Elm(ElmOptions options) : options_(std::move(options)) { check_options(options_); }

void Elm::set_options(const ElmOptions& options) {
  validate_change(options_, options);
  options_ = options;
}

void Elm::fit(MatrixView x, MatrixView y, VectorView sample_weight, const Progress& progress) {
  fit_rows(x, y, {}, sample_weight, progress);
}

void Elm::fit_grouped(MatrixView x, MatrixView y, VectorView groups, VectorView sample_weight,
                      const Progress& progress) {
  check_groups(groups, x.rows());
  fit_rows(x, y, groups, sample_weight, progress);
}

void Elm::fit_rows(MatrixView x, MatrixView y, VectorView groups, VectorView sample_weight,
                   const Progress& progress) {
  Executor executor(options_.n_jobs, progress, kFitWork);
  Rows rows = checked_rows(options_, x, y, sample_weight, x.cols(), y.cols(), executor);
  rows.groups = groups;
  Sample sample = Sample::draw(rows, count_outputs(options_, y.cols()), options_.seed, executor);
  auto state = std::make_shared<State>(Fitter::fit(options_, std::move(sample), {rows}, executor));
  executor.finish();
  state_ = std::move(state);
}

void Elm::partial_fit(MatrixView x, MatrixView y, VectorView sample_weight,
                      const Progress& progress) {
  if (!is_fitted()) return fit(x, y, sample_weight, progress);
  const State& now = trainable("partial_fit");
  Executor executor(options_.n_jobs, progress, kFitWork);
  const Rows rows = checked_rows(options_, x, y, sample_weight, n_inputs(), n_outputs(), executor);
  auto state = std::make_shared<State>(now.extended(rows, executor));
  executor.finish();
  state_ = std::move(state);
}

Matrix Elm::predict(MatrixView x, const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  return map_blocks(*this, x, n_outputs(), progress, [&](MatrixView block) {
    return options_.n_classes > 0 ? predictor.classes(block) : predictor.mean(block);
  });
}

Matrix Elm::predict_std(MatrixView x, const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  require_regressor(options_, "predict_std");
  require_interval(predictor);
  return map_blocks(*this, x, n_outputs(), progress,
                    [&](MatrixView block) { return predictor.deviation(block); });
}

Interval Elm::predict_interval(MatrixView x, double confidence_level,
                               const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  require_regressor(options_, "predict_interval");
  require_interval(predictor);
  const Vector factors = predictor.factors(confidence_level);
  const Index rows = std::max(x.rows(), Index{0});
  Interval result{Matrix(rows, n_outputs()), Matrix(rows, n_outputs())};
  visit_blocks(*this, x, progress, [&](Index first, MatrixView block) {
    const Interval part = predictor.bounds(block, factors);
    set_rows(result.lower, first, part.lower);
    set_rows(result.upper, first, part.upper);
  });
  return result;
}

Matrix Elm::predict_quantiles(MatrixView x, VectorView probabilities,
                              const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  require_regressor(options_, "predict_quantiles");
  require_interval(predictor);
  Vector wanted(probabilities.size());
  probabilities.read(wanted.data());
  for (const double probability : wanted) {
    if (std::abs(2 * probability - 1) < 1) continue;
    fail("quantiles must lie strictly between 0 and 1, got ", probability, "; use 0.9 for 90%");
  }
  return map_blocks(*this, x, n_outputs() * length(wanted), progress,
                    [&](MatrixView block) { return predictor.quantiles(block, wanted); });
}

void Elm::calibrate(MatrixView x, MatrixView y, const Progress& progress) {
  require_regressor(options_, "calibrate");
  require_interval(fitted().predictor());
  Executor executor(options_.n_jobs, progress, kFitWork);
  const Rows rows = checked_rows(options_, x, y, {}, n_inputs(), n_outputs(), executor);
  auto state = std::make_shared<State>(state_->calibrated(rows, executor));
  executor.finish();
  state_ = std::move(state);
}

Matrix Elm::decision_function(MatrixView x, const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  require_classifier(options_, "decision_function");
  return map_blocks(*this, x, predictor.targets.outputs(), progress,
                    [&](MatrixView block) { return predictor.logits(block); });
}

Matrix Elm::predict_proba(MatrixView x, const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  require_classifier(options_, "predict_proba");
  return map_blocks(*this, x, options_.n_classes, progress,
                    [&](MatrixView block) { return probabilities(predictor.logits(block)); });
}

std::vector<bool> Elm::is_confident(MatrixView x, double confidence_level,
                                    const Progress& progress) const {
  const Predictor& predictor = fitted().predictor();
  require_classifier(options_, "is_confident");
  require_interval(predictor);
  const Vector factors = predictor.factors(confidence_level);
  const Matrix flags = map_blocks(
      *this, x, 1, progress, [&](MatrixView block) { return predictor.confident(block, factors); });
  std::vector<bool> result(flags.rows());
  for (Index i = 0; i < flags.rows(); ++i) result[i] = flags(i, 0) > 0;
  return result;
}

bool Elm::can_bound(double confidence_level) const {
  const Predictor& predictor = fitted().predictor();
  require_interval(predictor);
  return sum(predictor.factors(confidence_level)) < kInfinity;
}

Matrix Elm::hidden(MatrixView x, const Progress& progress) const {
  const Predictor& predictor = fitted().fitter().predictor();
  return map_blocks(*this, x, predictor.readout.layer().neurons(), progress, [&](MatrixView block) {
    return predictor.readout.layer()(predictor.inputs.apply(block));
  });
}

bool Elm::is_fitted() const { return state_ && !state_->fitter().wants_pass(); }

const Elm::State& Elm::fitted() const {
  if (!is_fitted()) fail("the model has not been fitted; call fit first");
  return *state_;
}

const Elm::State& Elm::trainable(const char* call) const {
  if (!fitted().fitter().is_trainable()) {
    fail("the model was saved with trainable=False, without the sums that ", call,
         " needs; load a trainable copy, or call fit");
  }
  return *state_;
}

Index Elm::n_inputs() const { return fitted().fitter().predictor().inputs.columns(); }
Index Elm::n_outputs() const { return fitted().fitter().predictor().targets.columns(); }

double Elm::ridge() const { return fitted().fitter().predictor().readout.ridge(); }

Index Elm::n_neurons() const {
  const HiddenLayer& layer = fitted().fitter().predictor().readout.layer();
  return layer.is_table() ? layer.table().bumps() : layer.neurons();
}

std::string Elm::features() const {
  return fitted().fitter().predictor().readout.layer().is_table() ? "table" : "random";
}

Index Elm::n_merged() const { return fitted().fitter().sample().merged; }

std::vector<double> Elm::feature_importances(const Progress& progress) const {
  const State& state = trainable("feature_importances");
  Executor executor(options_.n_jobs, progress, length(state.predictor().inputs.used_columns()));
  const Vector shares = state.fitter().importances(state.predictor(), executor);
  executor.finish();
  return shares;
}

std::vector<ColumnValue> Elm::unlearned_values() const {
  return trainable("unlearned_values").unlearned();
}

std::vector<Index> Elm::unseen_columns(MatrixView x) const {
  Executor executor(1, {}, 0);
  check_long_table("X", x, n_inputs(), Missing::kAllowed, executor);
  const Predictor& predictor = fitted().fitter().predictor();
  return predictor.inputs.unseen_columns(x, predictor.effects);
}

std::vector<Index> Elm::wild_rows() const { return fitted().fitter().wild_rows(); }

Elm Elm::saving_training_rows() const {
  Elm whole = *this;
  whole.saves_rows_ = true;
  return whole;
}

Elm Elm::without_training_rows() const {
  Elm light = *this;
  light.state_ = std::make_shared<State>(fitted().untrainable());
  return light;
}

const char* Elm::kind() const { return kKind; }

void Elm::write(Archive& archive) const {
  ElmOptions options = options_;
  serialize_options(archive, options);
  bool has_state = state_ != nullptr;
  archive.field("has_state", has_state);
  if (!has_state) return;
  if (saves_rows_)
    return archive.part("state", const_cast<State&>(*state_), options_);  // only read
  BufferedFitter light = state_->without_rows();
  archive.part("state", light, options_);
}

Elm Elm::from_bytes(std::string_view bytes) {
  return restore(bytes, kKind, [](Archive& archive) {
    ElmOptions options;
    serialize_options(archive, options);
    Elm model(options);
    bool has_state = false;
    archive.field("has_state", has_state);
    if (has_state) {
      BufferedFitter fitter;
      archive.part("state", fitter, options);
      model.state_ = std::make_shared<State>(std::move(fitter));
    }
    return model;
  });
}

Elm Elm::load(const std::filesystem::path& path) { return from_bytes(read_saved(path)); }

}  // namespace surefoot

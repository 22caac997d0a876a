#include <surefoot/kalman_mlp_regressor.hpp>

#include "filter/long_steps.hpp"
#include "io/envelope.hpp"
#include "io/saved_options.hpp"
#include "regressor/arguments.hpp"
#include "regressor/options.hpp"
#include "regressor/table.hpp"
#include "regressor/table_fit.hpp"

namespace surefoot {

using namespace detail;

namespace {

constexpr const char* kKind = "kalman_mlp_regressor";

}  // namespace

struct KalmanMlpRegressor::State {
  Index inputs() const { return stream ? stream->config().network.inputs() : 0; }
  Index outputs() const { return stream ? stream->config().network.outputs() : 0; }

  // Starts the stream if these are the first data, and makes room for a row.
  void prepare(Index n_inputs, Index n_outputs) {
    if (!stream) stream.emplace(RegressorConfig(options, n_inputs, n_outputs));
    x.resize(n_inputs);
    y.resize(n_outputs);
    steps.resize(n_outputs);
  }

  void learn_rows(MatrixView given_x, MatrixView given_y, VectorView weights, Trace* trace,
                  const Progress& progress) {
    const std::vector<double>& marks = options.missing_values;
    const CheckedTable checked_x("X", given_x, stream ? inputs() : given_x.cols(), marks);
    const CheckedTable checked_y("y", given_y, stream ? outputs() : given_y.cols(), marks,
                                 Missing::kAllowed);
    const MatrixView rows = checked_x.view(), targets = checked_y.view();
    check_same_rows("X", rows, "y", targets);
    check_weights(weights, rows.rows());
    if (trace) *trace = Trace(targets.rows(), targets.cols());
    const RegressorConfig config =
        stream ? stream->config() : RegressorConfig(options, rows.cols(), targets.cols());
    const LongSteps long_steps(progress, config.settings, config.network);
    Ticker ticker(long_steps.progress(), rows.rows());
    for (Index row = 0; row < rows.rows(); ++row, ticker.advance()) {
      long_steps.all_or_nothing(stream, [&] {
        prepare(rows.cols(), targets.cols());
        rows.read_row(row, x.data());
        targets.read_row(row, y.data());
        stream->step(x.data(), y.data(), weight_of(weights, row),
                     trace ? &(*trace)(row) : steps.data());
      });
    }
    ticker.finish();
  }

  const RegressorStream& learned() const {
    if (!stream) fail("the model has seen no data; call fit, partial_fit or update first");
    return *stream;
  }

  // The mean, and √(C + R) if `scale` is given.
  Matrix predict(MatrixView rows, Matrix* scale, const Progress& progress) const {
    CheckedTable checked("X", rows, learned().config().network.inputs(), options.missing_values);
    checked.hide(stream->marks(), 0);
    Matrix mean(rows.rows(), outputs());
    if (scale) *scale = mean;
    const LongSteps long_steps(progress, stream->config().settings, stream->config().network);
    Ticker ticker(long_steps.progress(), rows.rows());
    stream->predict(checked.view(), mean.data(), scale ? scale->data() : nullptr, ticker);
    ticker.finish();
    return mean;
  }

  void serialize(Archive& archive) {
    Index n_inputs = inputs(), n_outputs = outputs();
    archive.field("inputs", n_inputs);
    archive.field("outputs", n_outputs);
    archive.field("n_epochs", epochs);
    archive.field("n_merged", merged);
    archive.field("row_weights", row_weights);
    if (n_inputs == 0) return;
    if (archive.loading()) {
      const RegressorConfig config(options, n_inputs, n_outputs);
      config.settings.expect_state(archive, config.network);
      stream.emplace(config);
    }
    archive.part("stream", *stream);
  }

  KalmanMlpRegressorOptions options;
  std::optional<RegressorStream> stream;
  Matrix row_weights;
  Index epochs = 0, merged = 0;
  std::vector<double> x, y;
  std::vector<Step> steps;
};

KalmanMlpRegressor::KalmanMlpRegressor(const KalmanMlpRegressorOptions& options)
    : state_(std::make_unique<State>()) {
  // Fails early on what no data could mend.
  state_->options = RegressorConfig(options, 1, 1).options;
}

KalmanMlpRegressor::KalmanMlpRegressor(KalmanMlpRegressor&&) noexcept = default;
KalmanMlpRegressor& KalmanMlpRegressor::operator=(KalmanMlpRegressor&&) noexcept = default;
KalmanMlpRegressor::~KalmanMlpRegressor() = default;

void KalmanMlpRegressor::set_options(const KalmanMlpRegressorOptions& options) {
  validate_change(state_->options, options);
  if (state_->stream) state_->stream->set_options(options);
  state_->options = options;
}

void KalmanMlpRegressor::fit(MatrixView x, MatrixView y, const Progress& progress,
                             VectorView sample_weight) {
  CheckedTable inputs("X", x, x.cols(), options().missing_values);
  CheckedTable targets("y", y, y.cols(), options().missing_values);
  check_same_rows("X", x, "y", y);
  check_weights(sample_weight, x.rows());
  const RegressorConfig config(options(), x.cols(), y.cols());
  const LongSteps long_steps(progress, config.settings, config.network);
  MarkSearch marks(options().find_marks, x.cols() + y.cols());
  Ticker ticker(progress, x.rows());
  for (Index col = 0; col < x.cols() + y.cols(); ++col, ticker.advance(0))
    marks.survey(col, take_column(inputs.view(), targets.view(), col));
  inputs.hide(marks, 0);
  targets.hide(marks, x.cols());
  TableFit fitted =
      fit_table(config, inputs.view(), targets.view(), sample_weight, long_steps.progress());
  state_->stream.emplace(std::move(fitted.stream)).marks() = std::move(marks);
  state_->row_weights = std::move(fitted.row_weights);
  state_->epochs = fitted.epochs;
  state_->merged = fitted.merged;
}

void KalmanMlpRegressor::partial_fit(MatrixView x, MatrixView y, const Progress& progress,
                                     VectorView sample_weight) {
  state_->learn_rows(x, y, sample_weight, nullptr, progress);
}

Trace KalmanMlpRegressor::run(MatrixView x, MatrixView y, const Progress& progress) {
  Trace trace;
  state_->learn_rows(x, y, {}, &trace, progress);
  return trace;
}

const std::vector<Step>& KalmanMlpRegressor::update(VectorView x, VectorView y) {
  State& state = *state_;
  const std::vector<double>& marks = state.options.missing_values;
  read_sample("x", x, state.stream ? state.inputs() : x.size(), marks, Missing::kRejected, state.x);
  read_sample("y", y, state.stream ? state.outputs() : y.size(), marks, Missing::kAllowed, state.y);
  state.prepare(x.size(), y.size());
  state.stream->step(state.x.data(), state.y.data(), 1, state.steps.data());
  return state.steps;
}

Matrix KalmanMlpRegressor::predict(MatrixView x, Matrix* deviation,
                                   const Progress& progress) const {
  Matrix mean = state_->predict(x, deviation, progress);
  for (Index i = 0; deviation && i < mean.cols(); ++i) {
    const double factor = state_->stream->calibration(i).deviation();
    for (Index row = 0; row < mean.rows(); ++row) (*deviation)(row, i) *= factor;
  }
  return mean;
}

Interval KalmanMlpRegressor::predict_interval(MatrixView x, double confidence_level,
                                              const Progress& progress) const {
  check_confidence_level(confidence_level);
  Matrix scale;
  const Matrix mean = state_->predict(x, &scale, progress);
  Interval interval{mean, mean};
  for (Index i = 0; i < mean.cols(); ++i) {
    const double factor = state_->stream->calibration(i).half_width(confidence_level);
    for (Index row = 0; row < mean.rows(); ++row) {
      const double half = factor == kInfinity ? kInfinity : factor * scale(row, i);
      interval.lower(row, i) -= half;
      interval.upper(row, i) += half;
    }
  }
  return interval;
}

Matrix KalmanMlpRegressor::coefficients() const {
  if (!options().hidden_layer_sizes.empty()) {
    fail(
        "a model with hidden layers has no coefficients; leave hidden_layer_sizes empty for a "
        "linear one");
  }
  if (has_second_learner()) {
    fail(
        "rows of two kinds have a learner each, so no one line describes the model; fit a model on "
        "the rows of each kind");
  }
  return state_->learned().predictor().coefficients();
}

bool KalmanMlpRegressor::has_second_learner() const {
  return state_->stream && state_->stream->has_specialist();
}

std::vector<double> KalmanMlpRegressor::marks() const {
  return state_->stream ? state_->stream->marks().marks() : std::vector<double>();
}

void KalmanMlpRegressor::add_inputs(VectorView earlier) {
  check_vector("earlier", earlier, earlier.size(), Missing::kAllowed);
  RegressorStream wider = state_->learned();
  wider.widen(earlier);
  state_->stream.emplace(std::move(wider));
}

const Matrix& KalmanMlpRegressor::row_weights() const { return state_->row_weights; }
Index KalmanMlpRegressor::n_epochs() const { return state_->epochs; }
Index KalmanMlpRegressor::n_merged() const { return state_->merged; }
Index KalmanMlpRegressor::inputs() const { return state_->inputs(); }
Index KalmanMlpRegressor::outputs() const { return state_->outputs(); }
const KalmanMlpRegressorOptions& KalmanMlpRegressor::options() const { return state_->options; }

const char* KalmanMlpRegressor::kind() const { return kKind; }

void KalmanMlpRegressor::write(Archive& archive) const {
  serialize_options(archive, state_->options);
  state_->serialize(archive);
}

KalmanMlpRegressor KalmanMlpRegressor::from_bytes(std::string_view bytes) {
  return restore(bytes, kKind, [](Archive& archive) {
    KalmanMlpRegressorOptions options;
    serialize_options(archive, options);
    KalmanMlpRegressor model(options);
    model.state_->serialize(archive);
    return model;
  });
}

}  // namespace surefoot

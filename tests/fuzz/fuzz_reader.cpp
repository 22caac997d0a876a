// Feeds the reader of saved models, and then uses whatever it accepts, from C++ and from C.
// Each input is tried as it is, and again with a valid header and checksum, to reach the fields.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include <surefoot/surefoot.h>
#include <surefoot/surefoot.hpp>

#include "io/envelope.hpp"

using namespace surefoot;

namespace {

// A valid file may describe a model that is too slow to use here.
constexpr Index kMaxUsedSize = 200;

Matrix rows_of(Index cols, Index rows = 20) {
  Matrix table(rows, cols);
  for (Index i = 0; i < table.size(); ++i) table.data()[i] = (i * i % 7 < 3) + 100 * (i % 19 == 9);
  return table;
}

// Makes each C call that any kind has, with arrays of just the size that the model asks for.
void use_from_c(std::string_view bytes) {
  const auto sound = [](surefoot_status status) {
    if (status == SUREFOOT_INTERNAL_ERROR) std::abort();
    return status == SUREFOOT_OK;
  };
  surefoot_model* model = nullptr;
  if (!sound(surefoot_from_bytes(bytes.data(), bytes.size(), &model))) return;
  std::int64_t inputs = 0, outputs = 0, classes = 0;
  sound(surefoot_count(model, "inputs", &inputs));
  sound(surefoot_count(model, "outputs", &outputs));
  sound(surefoot_count(model, "classes", &classes));
  const Matrix x = rows_of(inputs, 1), y = rows_of(outputs, 1);
  std::vector<double> lower(outputs), upper(outputs), chances(classes);
  std::vector<surefoot_step> steps(outputs);
  std::vector<int> bad(inputs);
  double median = 0;
  std::size_t size = 0;
  sound(surefoot_predict(model, x.data(), 1, inputs, lower.data(), outputs));
  sound(surefoot_predict_interval(model, x.data(), 1, inputs, 0.9, lower.data(), upper.data(),
                                  outputs));
  sound(surefoot_predict_proba(model, x.data(), 1, inputs, chances.data(), classes));
  sound(surefoot_forecast(model, x.data(), 1, inputs, &median, nullptr, nullptr, nullptr));
  sound(surefoot_update(model, x.data(), inputs, y.data(), outputs, steps.data()));
  sound(surefoot_soft_sensor_update(model, x.data(), inputs, nullptr, bad.data()));
  sound(surefoot_soft_sensor_label(model, 1, 0, nullptr));
  sound(surefoot_to_bytes(model, nullptr, 0, &size));
  surefoot_free(model);
}

// Each returns whether the model was quick enough to use.
bool use(const Mlp& model) {
  if (model.n_weights() > kMaxUsedSize) return false;
  model.forward(model.initial_weights(0), rows_of(model.sizes().front()));
  return true;
}

bool use(KalmanFilter model) {
  const Mlp network = model.network();
  if (network.n_weights() > kMaxUsedSize || model.options().max_iter > kMaxUsedSize) return false;
  Matrix extra;
  model.run(rows_of(network.sizes().front(), 3), rows_of(network.sizes().back(), 3), &extra);
  model.predict(rows_of(network.sizes().front(), 1), &extra);
  model.covariance();
  return true;
}

bool use(KalmanMlpRegressor model) {
  model.predict_interval(rows_of(model.inputs(), 1));
  model.run(rows_of(model.inputs()), rows_of(model.outputs()));
  return true;
}

bool use(Forecaster model) {
  const Index columns = model.n_exog().value_or(0), horizon = model.options().horizon;
  if (horizon > kMaxUsedSize) return false;
  const Matrix y = rows_of(1), exog = rows_of(columns), future = rows_of(columns, horizon);
  model.distribution(horizon, columns ? future : MatrixView());
  model.run({y.data(), y.size()}, columns ? exog : MatrixView());
  model.simulate(horizon, columns ? future : MatrixView());
  return true;
}

bool use(SoftSensor model) {
  const Matrix y = rows_of(1);
  model.run(rows_of(model.n_inputs().value_or(1)), {y.data(), y.size()}, 1);
  model.label(1, std::min(model.options().max_delay, model.n_seen() - 1));
  return true;
}

bool use(Elm model) {
  const Matrix x = rows_of(model.n_inputs(), 5);
  model.predict(x);
  if (model.options().n_classes > 0) {
    model.predict_proba(x);
    model.is_confident(x);
  } else if (model.options().interval != "none") {
    model.predict_std(x);
    model.predict_interval(x);
  }
  const ElmOptions& options = model.options();
  if (options.n_neurons.value_or(512) > 32 || options.n_members > 32 || options.n_classes > 32)
    return true;
  model.partial_fit(x, rows_of(model.n_outputs(), 5));
  model.predict(x);
  return true;
}

bool use_from_cpp(std::string_view bytes) try {
  const std::string kind = saved_kind(bytes);
  if (kind == "mlp") return use(Mlp::from_bytes(bytes));
  if (kind == "kalman_filter") return use(KalmanFilter::from_bytes(bytes));
  if (kind == "kalman_mlp_regressor") return use(KalmanMlpRegressor::from_bytes(bytes));
  if (kind == "forecaster") return use(Forecaster::from_bytes(bytes));
  if (kind == "soft_sensor") return use(SoftSensor::from_bytes(bytes));
  return use(Elm::from_bytes(bytes));
} catch (const std::logic_error&) {  // A refusal is the right result.
  return true;
}

void open(std::string_view bytes) {
  if (use_from_cpp(bytes)) use_from_c(bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  open(bytes);
  if (size < detail::kHeaderBytes + 4) return 0;
  bytes.resize(size - 4);
  detail::seal(bytes, data[8] == 1 ? 1 : detail::kVersion);  // The first byte of its version.
  open(bytes);
  return 0;
}

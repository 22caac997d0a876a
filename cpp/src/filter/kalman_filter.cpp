#include <surefoot/kalman_filter.hpp>

#include <algorithm>
#include <cmath>

#include "filter/filter.hpp"
#include "filter/long_steps.hpp"
#include "filter/options.hpp"
#include "io/envelope.hpp"
#include "io/saved_options.hpp"

namespace surefoot {

using namespace detail;

namespace {

constexpr const char* kKind = "kalman_filter";

FilterSettings settings_of(const KalmanFilterOptions& options) {
  validate(options);
  return {options.dof, options.method, options.max_iter, options.tol, options.rank, options.dtype};
}

}  // namespace

struct KalmanFilter::State {
  State(const Network& network, std::vector<double> weights, const KalmanFilterOptions& given)
      : options(given),
        filter(network, settings_of(given), std::move(weights),
               std::vector<double>(network.n_weights(), given.p0)),
        process_noise(network.n_weights(), given.q0),
        nominal(network.outputs(), given.r0),
        noise(network.outputs(), network.outputs()),
        x(network.inputs()),
        y(network.outputs()),
        prediction(network.outputs()) {
    set_nominal_noise();
  }

  void set_nominal_noise() {
    for (Index i = 0; i < noise.rows(); ++i) {
      for (Index j = 0; j < noise.cols(); ++j) noise(i, j) = i == j ? options.r0 : 0;
    }
  }

  // Learns from x and y, and leaves the prediction that it made first in `out`.
  void step(double* out) {
    const Index outputs = noise.rows();
    if (std::all_of(y.begin(), y.end(), [](double value) { return std::isnan(value); })) {
      std::copy_n(filter.forward(x.data()), outputs, out);
      return set_nominal_noise();
    }
    filter.belief().covariance->diffuse(process_noise.data());
    const double* predicted = filter.look(x.data());
    for (Index i = 0; i < outputs; ++i) out[i] = predicted[i];
    if (!filter.weigh(y.data(), nominal.data())) return set_nominal_noise();
    const Innovation& sample = filter.sample();
    if (sample.k < outputs) set_nominal_noise();
    for (Index i = 0; i < sample.k; ++i) {
      for (Index j = 0; j < sample.k; ++j) {
        noise(sample.observed[i], sample.observed[j]) = sample.noise[i * sample.k + j];
      }
    }
    filter.learn();
  }

  void serialize(Archive& archive) {
    filter.serialize(archive);
    archive.array("noise", noise.data(), noise.size());
  }

  KalmanFilterOptions options;
  Filter filter;
  std::vector<double> process_noise, nominal;
  Matrix noise;
  std::vector<double> x, y, prediction;
};

KalmanFilter::KalmanFilter(const Mlp& network, VectorView weights,
                           const KalmanFilterOptions& options)
    : state_(std::make_unique<State>(
          *network.network_, checked_copy("weights", weights, network.n_weights()), options)) {}

KalmanFilter::KalmanFilter(std::unique_ptr<State> state) : state_(std::move(state)) {}
KalmanFilter::KalmanFilter(KalmanFilter&&) noexcept = default;
KalmanFilter& KalmanFilter::operator=(KalmanFilter&&) noexcept = default;
KalmanFilter::~KalmanFilter() = default;

VectorView KalmanFilter::update(VectorView x, VectorView y) {
  const Network& network = state_->filter.network();
  check_vector("x", x, network.inputs());
  check_vector("y", y, network.outputs(), Missing::kAllowed);
  x.read(state_->x.data());
  y.read(state_->y.data());
  state_->step(state_->prediction.data());
  return state_->prediction;
}

Matrix KalmanFilter::run(MatrixView x, MatrixView y, Matrix* noise, const Progress& progress) {
  const Network& network = state_->filter.network();
  check_table("X", x, network.inputs());
  check_table("Y", y, network.outputs(), Missing::kAllowed);
  check_same_rows("X", x, "Y", y);
  Matrix predictions(y.rows(), y.cols()), noises(noise ? y.rows() : 0, y.cols());
  const LongSteps long_steps(progress, settings_of(options()), network);
  Ticker ticker(long_steps.progress(), x.rows());
  for (Index row = 0; row < x.rows(); ++row, ticker.advance()) {
    x.read_row(row, state_->x.data());
    y.read_row(row, state_->y.data());
    long_steps.all_or_nothing(*state_, [&] { state_->step(predictions.row(row)); });
    for (Index i = 0; noise && i < y.cols(); ++i) noises(row, i) = state_->noise(i, i);
  }
  ticker.finish();
  if (noise) *noise = std::move(noises);
  return predictions;
}

Matrix KalmanFilter::predict(MatrixView x, Matrix* deviation, const Progress& progress) const {
  const Network& network = state_->filter.network();
  check_table("X", x, network.inputs());
  Matrix mean(x.rows(), network.outputs()), spread(deviation ? x.rows() : 0, network.outputs());
  const LongSteps long_steps(progress, settings_of(options()), network);
  Ticker ticker(long_steps.progress(), x.rows());
  state_->filter.predict(x, mean.data(), deviation ? spread.data() : nullptr, ticker);
  ticker.finish();
  for (Index i = 0; i < spread.size(); ++i) {
    spread.data()[i] = std::sqrt(spread.data()[i] + state_->options.r0);
  }
  if (deviation) *deviation = std::move(spread);
  return mean;
}

VectorView KalmanFilter::weights() const { return state_->filter.belief().mean; }
Matrix KalmanFilter::noise() const { return state_->noise; }
Mlp KalmanFilter::network() const { return Mlp(state_->filter.network()); }
const KalmanFilterOptions& KalmanFilter::options() const { return state_->options; }

Matrix KalmanFilter::covariance() const {
  const Index n = weights().size();
  if (n > FilterSettings::kMaxDenseWeights) {
    fail("the covariance of ", n, " weights is too large to write out, the limit being ",
         FilterSettings::kMaxDenseWeights, "; with `rank`, ask `predict` for deviations instead");
  }
  Matrix out(n, n);
  state_->filter.belief().covariance->expand(out.data());
  return out;
}

const char* KalmanFilter::kind() const { return kKind; }

void KalmanFilter::write(Archive& archive) const {
  state_->filter.network().write(archive);
  serialize_options(archive, state_->options);
  state_->serialize(archive);
}

KalmanFilter KalmanFilter::from_bytes(std::string_view bytes) {
  return restore(bytes, kKind, [](Archive& archive) {
    const Network network = Network::read(archive);
    KalmanFilterOptions options;
    serialize_options(archive, options);
    settings_of(options).expect_state(archive, network);
    auto state =
        std::make_unique<State>(network, std::vector<double>(network.n_weights()), options);
    state->serialize(archive);
    return KalmanFilter(std::move(state));
  });
}

}  // namespace surefoot

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <surefoot/matrix.hpp>
#include <surefoot/model.hpp>
#include <surefoot/progress.hpp>
#include <surefoot/trace.hpp>

namespace surefoot {

// The arguments of Python's KalmanMLPRegressor. An empty optional is its "auto", or None for rank.
struct KalmanMlpRegressorOptions {
  std::vector<Index> hidden_layer_sizes = {20};
  std::string activation = "tanh";
  double dof = 4;  // Infinity turns robustness off.
  std::string method = "ekf";
  std::optional<Index> rank;
  std::optional<double> initial_variance;   // p0 of the standardised network.
  std::optional<double> process_noise;      // q0 of the standardised network.
  std::optional<double> observation_noise;  // A variance, in the target's units.
  bool skip = true;
  bool standardize = true;
  std::optional<Index> max_epochs;
  double confidence_level = 0.9;  // Of a Step's bounds.
  double outlier_threshold = 6;
  std::string dtype = "auto";  // "float64", "float32", or by the number of weights.
  std::uint64_t seed = 0;
  std::vector<double> missing_values = {};  // Marks of absent inputs and targets; one may be NaN.
  bool merge_repeats = true;  // Whether `fit` learns rows that repeat each other only once.
  bool find_marks = true;     // Whether codes such as −9999 are absent without being listed.
};

// A network trained by EKF-OR that scales its data, learns its noise, follows lasting changes and
// calibrates its intervals (docs/methods/regressor.md). The first data fix its inputs and outputs.
//
// Throughout, x is (rows, inputs) and y is (rows, outputs). In a stream a NaN target is skipped.
// `sample_weight` is (rows) or empty. Only its ratios count, and 0 leaves a row unlearned.
class SUREFOOT_EXPORT KalmanMlpRegressor : public Model {
 public:
  explicit KalmanMlpRegressor(const KalmanMlpRegressorOptions& options = {});
  KalmanMlpRegressor(KalmanMlpRegressor&&) noexcept;
  KalmanMlpRegressor& operator=(KalmanMlpRegressor&&) noexcept;
  ~KalmanMlpRegressor() override;

  static KalmanMlpRegressor from_bytes(std::string_view bytes);
  static KalmanMlpRegressor load(const std::filesystem::path& path) {
    return from_bytes(read_saved(path));
  }

  // Forgets everything, and learns a table in shuffled epochs.
  void fit(MatrixView x, MatrixView y, const Progress& progress = {},
           VectorView sample_weight = {});

  // One pass in order, from where the model stands. Any chunking gives the same model.
  void partial_fit(MatrixView x, MatrixView y, const Progress& progress = {},
                   VectorView sample_weight = {});

  // `partial_fit` that also returns every Step.
  Trace run(MatrixView x, MatrixView y, const Progress& progress = {});

  // One sample: x (inputs), y (outputs). Returns a Step per output, valid until the next learning.
  const std::vector<Step>& update(VectorView x, VectorView y);

  // Returns (rows, outputs). `deviation`, if given, gets a new observation's.
  Matrix predict(MatrixView x, Matrix* deviation = nullptr, const Progress& progress = {}) const;

  // The bounds are infinite while there are too few errors to calibrate the level.
  Interval predict_interval(MatrixView x, double confidence_level = 0.9,
                            const Progress& progress = {}) const;

  // Without hidden layers: (outputs, inputs + 1), the slopes and then the intercept, in the data's
  // units. It throws while there is a second learner.
  Matrix coefficients() const;

  // Whether rows of another kind have a learner of their own.
  bool has_second_learner() const;

  // The marks for "absent" that it has found in the inputs or the targets.
  std::vector<double> marks() const;

  // Appends inputs, with weights of 0, so that nothing is forgotten.
  //   earlier: the value that each is taken to have had so far, or NaN
  void add_inputs(VectorView earlier);

  // The weight of each row and output in the last `fit`: 1 if ordinary, near 0 for an outlier.
  const Matrix& row_weights() const;

  Index n_epochs() const;  // In the last `fit`.
  Index n_merged() const;  // Rows of the last `fit` that only repeated another.
  Index inputs() const;    // 0 before any data.
  Index outputs() const;   // 0 before any data.
  const KalmanMlpRegressorOptions& options() const;

  // Changes confidence_level and outlier_threshold from the next row on. The other options shape
  // what has been learned, and it throws if one of them differs.
  void set_options(const KalmanMlpRegressorOptions& options);

 private:
  struct State;
  const char* kind() const override;
  void write(detail::Archive& archive) const override;

  std::unique_ptr<State> state_;
};

}  // namespace surefoot

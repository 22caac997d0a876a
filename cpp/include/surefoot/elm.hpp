// An Extreme Learning Machine: a fixed hidden layer under a ridge regression, with an interval for
// every prediction. docs/methods/elm.md has the equations.
//
//   surefoot::Elm model;
//   model.fit(x, y);
//   const surefoot::Interval bounds = model.predict_interval(x_new, 0.9);
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include <surefoot/elm_columns.hpp>
#include <surefoot/elm_options.hpp>
#include <surefoot/model.hpp>
#include <surefoot/progress.hpp>

namespace surefoot {

namespace detail {
struct ElmParts;
}

// x is (rows, inputs), as elm_columns.hpp describes it, and y is (rows, outputs) and finite. They
// are read in place. A call that throws, or is stopped, leaves the model as it was.
class SUREFOOT_EXPORT Elm : public Model {
 public:
  explicit Elm(ElmOptions options = {});

  // `sample_weight` is (rows) or empty. A weight of 0 removes its row.
  void fit(MatrixView x, MatrixView y, VectorView sample_weight = {},
           const Progress& progress = {});

  // The same, where rows with the same number in `groups` (rows) never vouch for each other: the
  // ridge and the intervals are those for a new group.
  void fit_grouped(MatrixView x, MatrixView y, VectorView groups, VectorView sample_weight = {},
                   const Progress& progress = {});

  // Adds rows to what has been learned, in memory that does not grow with them. The hidden layer is
  // drawn again as rows arrive, until there are 10,000.
  void partial_fit(MatrixView x, MatrixView y, VectorView sample_weight = {},
                   const Progress& progress = {});

  // (rows, outputs), or a classifier's class numbers as (rows, 1).
  Matrix predict(MatrixView x, const Progress& progress = {}) const;

  // Regression: a new observation's deviation, and its bounds. Those of "conformal" and "ensemble"
  // are infinite when the level takes more rows to calibrate than there were.
  Matrix predict_std(MatrixView x, const Progress& progress = {}) const;
  Interval predict_interval(MatrixView x, double confidence_level = 0.9,
                            const Progress& progress = {}) const;

  // (rows, outputs · probabilities), with an output's quantiles side by side. Each is an end of the
  // central interval that reaches it.
  Matrix predict_quantiles(MatrixView x, VectorView probabilities,
                           const Progress& progress = {}) const;

  // Scales the intervals by split conformal prediction on rows that were not learned from, until
  // the model learns more. Predictions stay as they are.
  void calibrate(MatrixView x, MatrixView y, const Progress& progress = {});

  // Classification: calibrated logits, (rows, n_classes), or the second class's as (rows, 1) when
  // there are two; probabilities, (rows, n_classes); and whether the best class's interval lies
  // above every other's.
  Matrix decision_function(MatrixView x, const Progress& progress = {}) const;
  Matrix predict_proba(MatrixView x, const Progress& progress = {}) const;
  std::vector<bool> is_confident(MatrixView x, double confidence_level = 0.9,
                                 const Progress& progress = {}) const;

  // Whether there were enough rows for finite intervals at this level. If not, no row is confident.
  bool can_bound(double confidence_level) const;

  // H: the output of the neurons in use. A table layer has ramps before its n_neurons bumps, and
  // boxes after them.
  Matrix hidden(MatrixView x, const Progress& progress = {}) const;

  const ElmOptions& options() const { return options_; }

  // Changes n_jobs. The other options shape what has been learned, and it throws if one differs.
  void set_options(const ElmOptions& options);

  bool is_fitted() const;

  // These need a fitted model. `n_outputs` counts the columns of `predict`.
  Index n_inputs() const;
  Index n_outputs() const;
  Index n_neurons() const;
  double ridge() const;

  // "random" or "table".
  std::string features() const;

  // The training rows that were merged as repeats.
  Index n_merged() const;

  // (n_inputs) each column's share in how the predictions vary.
  std::vector<double> feature_importances(const Progress& progress = {}) const;

  // Values that came only after the layer was frozen, and that it cannot tell apart: another value
  // in a column that was constant, or a new level for a classifier or a robust fit.
  std::vector<ColumnValue> unlearned_values() const;

  // The category columns of x that hold only levels that the model has not learned, as when they
  // are coded in another way. Missing cells do not count, and one new cell alone is no such sign.
  std::vector<Index> unseen_columns(MatrixView x) const;

  // The training rows whose targets were wild, and that a regression with an infinite dof has left
  // out. They are counted from 0, on through the calls of `partial_fit`.
  std::vector<Index> wild_rows() const;

  // A fitted model holds up to 20,000 training rows. Its file holds none, and goes on learning from
  // sums. The first copy's file holds them, and goes on as if it had not been saved. The second
  // copy has neither rows nor sums, and refuses `partial_fit`. All predict the same.
  Elm saving_training_rows() const;
  Elm without_training_rows() const;

  static Elm load(const std::filesystem::path& path);
  static Elm from_bytes(std::string_view bytes);

 private:
  friend struct detail::ElmParts;
  struct State;

  const char* kind() const override;
  void write(detail::Archive& archive) const override;
  const State& fitted() const;
  const State& trainable(const char* call) const;
  void fit_rows(MatrixView x, MatrixView y, VectorView groups, VectorView sample_weight,
                const Progress& progress);

  ElmOptions options_;
  bool saves_rows_ = false;
  std::shared_ptr<const State> state_;  // Never changed in place, so copies of a model share it.
};

}  // namespace surefoot

#include "regressor/trainer.hpp"

#include <algorithm>
#include <cmath>

#include "regressor/held_out.hpp"
#include "regressor/specialist_fit.hpp"
#include "robust/repeats.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// Folds are added until they give this many errors. Fewer calibrate worse, and more take longer.
constexpr Index kEnoughErrors = 500;

// A fold is this part of the rows. A table of up to kEnoughErrors rows has the smaller folds,
// because the loss of a larger one would show in the errors.
constexpr Index kFolds = 5;
constexpr Index kSmallTableFolds = 10;

// No fold is larger: more rows would add little to the calibration, and be missed in training.
constexpr Index kMaxHeldOut = 1000;

// "auto" allows the epochs that fit in this many steps. More gains a little accuracy for its time.
constexpr Index kMaxSteps = 150'000;

// But a large table gets at least the first, so that its early rows are seen by a trained network,
// and a small one at most the second, past which little is gained.
constexpr Index kMinEpochs = 3;
constexpr Index kMaxEpochs = 60;

// An epoch is the new best if it lowers the capped mean error by more than this share of the median
// error.
constexpr double kMinImprovement = 0.005;

// Training stops this many epochs after the best, plus one for every kEpochsPerPatience up to it.
// More patience crosses longer plateaus, and takes longer.
constexpr Index kPatience = 2;
constexpr Index kEpochsPerPatience = 3;

// Noise in a small fold's loss tends to put its best epoch early, so the final model trains for one
// more epoch in every so many. A lower number risks overfitting.
constexpr Index kEpochsPerExtra = 3;

// For normal errors the mean square is 2.2 times the squared median. Above this ratio the tail is
// heavy, and a non-robust fit is tried as well.
constexpr double kHeavyTail = 6;

// It is also tried below this median error, in the target's deviations: such data has no noise.
constexpr double kNearlyExact = 0.01;

// It is kept if its squared error is below this share of the robust fit's, and dropped otherwise.
constexpr double kNonRobustGain = 0.7;

// A specialist has seen the held-out rows, so to be preferred it must bring the squared error below
// this share of the non-robust fit's: half the error, as any rival that is ahead.
constexpr double kSpecialistGain = 0.25;

Index fold_size(Index rows) {
  const Index folds = rows <= kEnoughErrors ? kSmallTableFolds : kFolds;
  return std::min(kMaxHeldOut, (rows + folds - 1) / folds);
}

Index last_epoch(Index best) {
  return best + kPatience + (best + kEpochsPerPatience - 1) / kEpochsPerPatience;
}

Index final_epochs(Index best) {
  return uses_rule("the final model trains longer") ? best + best / kEpochsPerExtra : best;
}

// What training on one fold gave.
struct Validation {
  Learner learner;
  Index epochs;          // The best number, or all that it ran if this learner is to go on.
  Errors scaled_errors;  // At the epoch that the final model will be like.
  ErrorSummary errors;   // At the last epoch.

  bool has_heavy_tail() const {
    return errors.mean_square > kHeavyTail * errors.median * errors.median;
  }
  bool is_nearly_exact() const { return errors.median < kNearlyExact; }
};

class Trainer {
 public:
  Trainer(const RegressorConfig& config, MatrixView x, MatrixView y, VectorView weights,
          const Progress& progress)
      : config_(config),
        x_(x),
        y_(y),
        table_(x, y, weights),
        fold_rows_(fold_size(x.rows())),
        folds_(x.rows() < 2 ? 0
                            : (std::min(kEnoughErrors, x.rows()) + fold_rows_ - 1) / fold_rows_),
        max_epochs_(config.options.max_epochs.value_or(
            std::clamp(kMaxSteps / x.rows(), kMinEpochs, kMaxEpochs))),
        ticker_(progress, (folds_ == 1 ? 1 : folds_ + 1) * max_epochs_ * x.rows()),
        scalers_(estimate_scalers(
            config, [&](Index col) { return ticker_.advance(0), take_column(x, y, col); })),
        random_(~config.options.seed),
        errors_(y.cols()) {}

  TableFit run() {
    Rows all = shuffled_by_group();
    std::optional<Learner> learner;
    Index epochs = 0;
    for (Index fold = 0; fold < folds_; ++fold) {
      const auto first = all.begin() + fold * fold_rows_;
      const auto last = first + std::min<Index>(fold_rows_, all.end() - first);
      Rows held(first, last), train(all.begin(), first);
      train.insert(train.end(), last, all.end());
      Validation found = validate(train, held);
      if (fold == 0 && doubts_robustness(found)) {
        found = try_non_robust(std::move(found), train, held);
      }
      learner.emplace(std::move(found.learner));
      epochs += found.epochs;
      for (Index i = 0; i < y_.cols(); ++i) {
        const std::vector<double>& more = found.scaled_errors[i];
        errors_[i].insert(errors_[i].end(), more.begin(), more.end());
      }
      if (folds_ == 1) pass(*learner, epochs < max_epochs_ ? all : held);
    }
    if (folds_ == 1) {
      epochs = std::min(epochs + 1, max_epochs_);
    } else {
      epochs = folds_ == 0 ? 1 : std::min(max_epochs_, final_epochs(epochs) / folds_);
      learner.emplace(fresh_learner());
      for (Index epoch = 0; epoch < epochs; ++epoch) pass(*learner, all);
    }
    learner->set_robust(true);
    std::optional<Specialist> specialist = try_specialist(*learner);
    RegressorStream stream(config_, {*learner, specialist, errors_, table_.mean_weight()});
    Matrix weights = weigh_rows(*learner, specialist, stream);
    ticker_.finish();
    return {std::move(stream), std::move(weights), epochs};
  }

 private:
  // Replicates of one x lie together. Held out apart, they would reward learning it by heart.
  Rows shuffled_by_group() {
    Rows rows = random_.permutation(x_.rows());
    const Rows first = find_replicates(x_, {}), rank = rows;
    if (first.empty()) return rows;
    std::stable_sort(rows.begin(), rows.end(),
                     [&](Index a, Index b) { return rank[first[a]] < rank[first[b]]; });
    return rows;
  }

  Learner fresh_learner() const {
    Scalers scalers = scalers_;
    const bool tail_is_signal = !robust_ && uses_rule("a non-robust fit scales by the whole tail");
    for (Index i = 0; tail_is_signal && config_.options.standardize && i < y_.cols(); ++i) {
      Scaler& target = scalers.targets[i];
      double squares = 0, count = 0;
      for (Index row = 0; row < y_.rows(); ++row) {
        if (std::isnan(y_(row, i))) continue;
        squares += std::pow(std::min(std::abs(target.apply(y_(row, i))), kMaxTargetZ), 2);
        count += 1;
      }
      target.scale *= std::max(1.0, std::sqrt(squares / count));
    }
    Learner learner(config_, std::move(scalers));
    learner.set_robust(robust_);
    return learner;
  }

  // A heavy tail of errors may be outliers, or hard rows that robustness has left unlearned.
  bool doubts_robustness(const Validation& found) const {
    return std::isfinite(config_.options.dof) &&
           (found.has_heavy_tail() || found.is_nearly_exact()) &&
           uses_rule("a heavy tail tries a non-robust fit");
  }

  std::optional<Specialist> try_specialist(Learner& model) {
    return fit_specialist(config_, table_, model, max_epochs_, has_regime_, ticker_);
  }

  // Only on hard rows does a non-robust learner do much better where it has not seen them.
  // A specialist may take those with less harm to the others, and so may overrule that.
  Validation try_non_robust(Validation robust, Rows& train, const Rows& held) {
    const std::optional<Specialist> specialist = try_specialist(robust.learner);
    robust_ = false;
    Validation plain = validate(train, held);
    if (specialist) {
      const ErrorSummary gated =
          hold_out(held, robust.learner).score(robust.learner, specialist, ticker_);
      has_regime_ = gated.mean_square < kSpecialistGain * plain.errors.mean_square;
    }
    const bool better = !has_regime_ &&
                        plain.errors.mean_square < kNonRobustGain * robust.errors.mean_square &&
                        plain.errors.mean < robust.errors.mean;
    robust_ = !better;
    return better ? std::move(plain) : std::move(robust);
  }

  void pass(Learner& learner, Rows& rows) {
    random_.shuffle(rows);
    for (const Index at : rows) {
      const Row row = table_.show(at, learner);
      learner.learn(row.y, row.weight);
      ticker_.advance();
    }
  }

  HeldOut hold_out(const Rows& held, const Learner& learner) const {
    return {take_rows(x_, held), take_rows(y_, held), learner, scalers_.targets};
  }

  // Trains until the held-out error stalls.
  Validation validate(Rows& train, const Rows& held) {
    Learner learner = fresh_learner();
    HeldOut held_out = hold_out(held, learner);
    Errors scaled_errors;
    ErrorSummary errors;
    double best = kInfinity;
    Index epoch = 0, best_epoch = 1;
    while (epoch < max_epochs_ && epoch < last_epoch(best_epoch)) {
      pass(learner, train);
      ++epoch;
      errors = held_out.score(learner, std::nullopt, ticker_);
      if (errors.capped_mean < best - kMinImprovement * errors.median) {
        best = errors.capped_mean;
        best_epoch = epoch;
      }
      if (folds_ == 1 || epoch <= final_epochs(best_epoch))
        scaled_errors = held_out.scaled_errors();
    }
    ticker_.advance((max_epochs_ - epoch) * x_.rows());
    return {std::move(learner), folds_ == 1 ? epoch : best_epoch, std::move(scaled_errors), errors};
  }

  // Student's weight (s + 1) / (s + e²/σ²) of each final residual, at most 1.
  Matrix weigh_rows(Learner& model, std::optional<Specialist>& specialist,
                    const RegressorStream& stream) {
    Matrix weights(y_.rows(), y_.cols());
    const double dof = config_.options.dof;
    for (Index row = 0; row < y_.rows(); ++row, ticker_.advance(0)) {
      const double* x = table_.show(row, model).x;
      if (specialist) specialist->look(x, model);
      const Learner& learner =
          specialist && specialist->takes_row() ? specialist->learner() : model;
      for (Index i = 0; i < y_.cols() && learner.is_inside(); ++i) {
        if (std::isnan(y_(row, i))) continue;
        const Step step =
            stream.calibration(i).judge(learner.prediction(i), learner.scale(i), y_(row, i), 0);
        const double squared = step.outlier_score * step.outlier_score;
        weights(row, i) = std::isinf(dof) || !(squared > 1) ? 1 : (dof + 1) / (dof + squared);
      }
    }
    return weights;
  }

  const RegressorConfig& config_;
  MatrixView x_, y_;
  TrainingRows table_;
  Index fold_rows_;
  Index folds_;
  Index max_epochs_;
  Ticker ticker_;
  Scalers scalers_;
  Random random_;
  Errors errors_;
  bool robust_ = true;
  bool has_regime_ = false;  // A specialist has proved itself beside the first fold's model.
};

}  // namespace

TableFit train(const RegressorConfig& config, MatrixView x, MatrixView y, VectorView weights,
               const Progress& progress) {
  return Trainer(config, x, y, weights, progress).run();
}

}  // namespace surefoot::detail

#include "elm/predictor.hpp"

#include <algorithm>
#include <cmath>

#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

Index best_class(const Matrix& logits, Index row) {
  return std::max_element(logits.row(row), logits.row(row) + logits.cols()) - logits.row(row);
}

}  // namespace

Matrix Predictor::network_outputs(MatrixView x) const {
  return readout.predict(readout.hidden(inputs.apply(x)));
}

Matrix Predictor::with_effects(Matrix outputs, MatrixView x, double sign) const {
  if (effects.is_empty()) return outputs;
  const Matrix added = effects(inputs.unflagged_levels(x), outputs.cols());
  add_scaled(sign, added.data(), outputs.data(), outputs.size());
  return outputs;
}

Query Predictor::query(MatrixView x) const {
  Query result{readout,
               inputs.apply(x),
               {},
               {},
               inputs.remoteness(x),
               inputs.pooled_levels(x),
               blanks.variance(inputs, effects, x)};
  result.hidden = readout.hidden(result.inputs);
  result.prediction = with_effects(readout.predict(result.hidden), x);
  return result;
}

Matrix Predictor::mean(MatrixView x) const {
  Matrix values = outputs(x);
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index c = 0; c < values.cols(); ++c) values(i, c) = targets.decode_mean(values(i, c), c);
  }
  if (!limits.are_passed(values)) return values;
  const Vector remoteness = inputs.remoteness(x);
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index c = 0; c < values.cols(); ++c)
      values(i, c) = limits.of_mean(values(i, c), c, remoteness[i]);
  }
  return values;
}

Matrix Predictor::deviation(MatrixView x) const {
  const Query rows = query(x);
  const Spread spread = interval->spread(rows);
  Matrix result(x.rows(), targets.outputs());
  for (Index c = 0; c < result.cols(); ++c) {
    const double factor = new_scores ? new_scores->deviation_factor(c)
                                     : stretch_of(c) * interval->deviation_factor(c);
    for (Index i = 0; i < result.rows(); ++i) {
      const double size = 0.5 * factor * (spread.below(i, c) + spread.above(i, c));
      result(i, c) = targets.decode_deviation(size, rows.prediction(i, c), c);
    }
  }
  return result;
}

Vector Predictor::factors(double level) const {
  check_confidence_level(level);
  Vector result(targets.outputs());
  for (Index c = 0; c < length(result); ++c)
    result[c] =
        new_scores ? new_scores->factor(c, level) : stretch_of(c) * interval->factor(c, level);
  return result;
}

Interval Predictor::output_bounds(const Query& rows, const Spread& spread,
                                  const Vector& factors) const {
  Interval result{rows.prediction, rows.prediction};
  for (Index i = 0; i < rows.inputs.rows(); ++i) {
    for (Index c = 0; c < length(factors); ++c) {
      result.lower(i, c) -= factors[c] * std::max(spread.below(i, c), kLeastSpread);
      result.upper(i, c) += factors[c] * std::max(spread.above(i, c), kLeastSpread);
    }
  }
  if (!new_scores) interval->trim(rows, result);  // Trimming would void their guarantee.
  return result;
}

// Under a root, the mean is not quite the decoded prediction. The bounds hold both.
Interval Predictor::decoded_bounds(const Query& rows, const Spread& spread,
                                   const Vector& factors) const {
  Interval result = output_bounds(rows, spread, factors);
  for (Index i = 0; i < rows.inputs.rows(); ++i) {
    for (Index c = 0; c < length(factors); ++c) {
      const double remoteness = rows.remoteness[i];
      const double mean =
          limits.of_mean(targets.decode_mean(rows.prediction(i, c), c), c, remoteness);
      const auto decoded = [&](double bound) {
        const double y = targets.decode(bound, c);
        return new_scores || std::isinf(bound) ? y : limits.at_piles(y, c, remoteness);
      };
      result.lower(i, c) = std::min(decoded(result.lower(i, c)), mean);
      result.upper(i, c) = std::max(decoded(result.upper(i, c)), mean);
    }
  }
  return result;
}

Interval Predictor::bounds(MatrixView x, const Vector& factors) const {
  const Query rows = query(x);
  return decoded_bounds(rows, interval->spread(rows), factors);
}

// A quantile is an end of the central interval that reaches it.
Matrix Predictor::quantiles(MatrixView x, const Vector& probabilities) const {
  const Query rows = query(x);
  const Spread spread = interval->spread(rows);
  const Index count = length(probabilities);
  Matrix result(x.rows(), targets.outputs() * count);
  for (Index k = 0; k < count; ++k) {
    const double level = std::abs(2 * probabilities[k] - 1);
    const Interval ends = level > 0 ? decoded_bounds(rows, spread, factors(level)) : Interval();
    const Matrix& end = probabilities[k] < 0.5 ? ends.lower : ends.upper;
    for (Index i = 0; i < x.rows(); ++i) {
      for (Index c = 0; c < targets.outputs(); ++c) {
        result(i, c * count + k) =
            level > 0
                ? end(i, c)
                : limits.at_piles(targets.decode(rows.prediction(i, c), c), c, rows.remoteness[i]);
      }
    }
  }
  return result;
}

RankedScores Predictor::score(const Sample& rows, Executor& executor) const {
  Matrix errors = targets.encode(rows.y);
  Spread at_rows{errors, errors};
  for_blocks(executor, rows.size(), [&](Index first, Index count) {
    const Query block = query(MatrixView(rows.x).middle_rows(first, count));
    const Spread spread = interval->spread(block);
    add_scaled(-1, block.prediction.data(), errors.row(first), block.prediction.size());
    set_rows(at_rows.below, first, spread.below);
    set_rows(at_rows.above, first, spread.above);
  });
  return RankedScores(errors, errors, rows.importance, at_rows);
}

Vector Predictor::scaled_squares(const Sample& rows, Executor& executor) const {
  constexpr double kMost = 100;  // One small batch of odd rows widens no interval without bound.
  const RankedScores scores = score(rows, executor);
  Vector squares(targets.outputs());
  for (Index c = 0; c < length(squares); ++c)
    squares[c] =
        std::fmin(square(scores.deviation_factor(c) / interval->deviation_factor(c)), kMost);
  return squares;
}

Matrix Predictor::logits(MatrixView x) const {
  const Matrix coded = inputs.apply(x);
  return logistic(logit_map(readout.predict(readout.hidden(coded))), coded);
}

Matrix Predictor::classes(MatrixView x) const {
  const Matrix all = logit_per_class(logits(x));
  Matrix result(x.rows(), 1);
  for (Index i = 0; i < x.rows(); ++i) result(i, 0) = static_cast<double>(best_class(all, i));
  return result;
}

Matrix Predictor::confident(MatrixView x, const Vector& factors) const {
  const Query rows = query(x);
  const Interval range = output_bounds(rows, interval->spread(rows), factors);
  const auto per_class = [&](const Matrix& values) { return logit_per_class(logit_map(values)); };
  const Matrix centre = logit_per_class(logistic(logit_map(rows.prediction), rows.inputs));
  const Matrix lower = per_class(range.lower), upper = per_class(range.upper);
  Matrix result(x.rows(), 1, 1.0);
  for (Index i = 0; i < x.rows(); ++i) {
    const Index best = best_class(centre, i);
    for (Index c = 0; c < centre.cols(); ++c) {
      if (c != best && !(lower(i, best) > upper(i, c))) result(i, 0) = 0;
    }
  }
  return result;
}

}  // namespace surefoot::detail::elm

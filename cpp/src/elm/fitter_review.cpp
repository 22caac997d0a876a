// The part of a Fitter that looks at a fit's errors: for wild targets, and for the effects of
// levels.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "elm/fitter.hpp"
#include "elm/groups.hpp"
#include "elm/limits.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kSlabRows = Index{1} << 17;  // that are reviewed together, which bounds the memory
constexpr int kMaxRounds = 3;  // Wild targets hide milder ones, which only the next fit shows.
constexpr Index kMaxDoubted = 512;

// Wild rows are rare. Over this share of a call's rows, or of the last kRecentRows, are a change.
constexpr double kCommonShare = 0.06;
constexpr Index kRecentRows = 500;

Indices sorted_numbers(const Sample& sample, Indices more = {}) {
  for (const double number : sample.numbers) more.push_back(static_cast<Index>(number));
  std::sort(more.begin(), more.end());
  return more;
}

// The places of the rows that have one of the ascending `numbers`.
Indices places_of(const Rows& rows, const Indices& numbers) {
  Indices places;
  for (Index i = 0; !numbers.empty() && i < rows.size(); ++i) {
    if (std::binary_search(numbers.begin(), numbers.end(), rows.number(i))) places.push_back(i);
  }
  return places;
}

}  // namespace

// Among the many rows of a full sample, a wild one has little leverage on itself.
Matrix Fitter::Draft::predicted(Executor& executor) {
  if (!fit && fitter.sample_.holds_every_row())
    fit = fitter.predictor_.readout.evaluate(table, executor);
  return fitter.predictor_.targets.decode(fit ? fit->held_out
                                              : fitter.network_outputs(fitter.sample_.x, executor));
}

Matrix Fitter::Draft::predicted_with(const Sample& all, const Indices& left_out,
                                     Executor& executor) {
  const Matrix own = predicted(executor);
  const Matrix others = fitter.predictor_.targets.decode(
      fitter.network_outputs(take_rows(all.x, left_out), executor));
  Matrix both(all.size(), own.cols());
  for (Index i = 0, k = 0; i < all.size(); ++i) {
    const bool is_left_out = k < length(left_out) && left_out[k] == i;
    std::copy_n(is_left_out ? others.row(k++) : own.row(i - k), both.cols(), both.row(i));
  }
  return both;
}

Fitter::Draft Fitter::Draft::without(const Indices& places, Executor& executor) const {
  Sample rest = fitter.sample_.without(places);
  Vector groups = rest.holds_every_row() ? find_settings(rest, fitter.options_)
                                         : find_groups(rest, fitter.options_, executor);
  Draft next = choose(fitter.options_, std::move(rest), std::move(groups), 0, executor);
  next.fitter.doubted_ = Sample::merge(fitter.doubted_, fitter.sample_.only(places));
  return next;
}

// Wild rows spoil the fit that has learned them, so suspects are judged by a fit without them.
Fitter::Draft Fitter::without_wild_rows(Draft draft, Executor& executor) {
  for (Index round = 0, cleared = 0;; ++round) {
    const Sample& sample = draft.fitter.sample_;
    Matrix predicted = draft.predicted(executor);
    WildJudge& judge = draft.fitter.judge_ = WildJudge(sample.y, predicted);
    Indices suspects = judge.suspects(sample.y, predicted);
    if (length(suspects) <= cleared || round == kMaxRounds) {
      judge.judge(sample.y, predicted, sample.size());  // It notes the groups that stay.
      return draft;
    }
    Draft trial;
    for (int attempt = 1;; ++attempt) {
      trial = draft.without(suspects, executor);
      predicted = trial.predicted_with(sample, suspects, executor);
      judge = WildJudge(sample.y, predicted);
      const Indices more = judge.suspects(sample.y, predicted);
      if (attempt == kMaxRounds || more.size() <= suspects.size()) break;
      suspects = more;
    }
    const Indices wild = judge.judge(sample.y, predicted, sample.size());
    if (wild.empty()) return draft;
    cleared = length(judge.suspects(sample.y, predicted)) - length(wild);
    draft = wild == suspects ? std::move(trial) : draft.without(wild, executor);
  }
}

// Intervals cannot be set anew without rows. So they follow the size of the errors on new rows.
Vector Fitter::stretch_after(const Sample& fresh, Executor& executor) const {
  Vector stretch = predictor_.stretch;
  if (!predictor_.interval || loss_.reweights() || fresh.size() == 0) return stretch;
  const Vector squares = predictor_.scaled_squares(fresh, executor);
  const auto before = static_cast<double>(sums_.rows), more = static_cast<double>(fresh.seen);
  stretch.resize(squares.size(), 1.0);
  for (Index c = 0; c < length(squares); ++c)
    stretch[c] = std::sqrt((before * square(stretch[c]) + more * squares[c]) / (before + more));
  return stretch;
}

Indices Fitter::wild_rows() const { return sorted_numbers(doubted_, wild_); }

void Fitter::renumber(const std::map<Index, Index>& positions) {
  wild_ = wild_rows();
  doubted_ = doubted_.only({});
  for (Index& number : wild_) {
    const auto part = positions.upper_bound(number);
    if (part != positions.begin()) number += std::prev(part)->second - std::prev(part)->first;
  }
}

Matrix Fitter::network_outputs(MatrixView x, Executor& executor) const {
  Matrix outputs(x.rows(), predictor_.targets.outputs());
  for_blocks(executor, x.rows(), [&](Index first, Index count) {
    set_rows(outputs, first, predictor_.network_outputs(x.middle_rows(first, count)));
  });
  return outputs;
}

bool Fitter::has_suspects(MatrixView x, MatrixView y) const {
  return !loss_.reweights() &&
         !judge_.suspects(y, predictor_.targets.decode(predictor_.outputs(x))).empty();
}

Indices Fitter::review(const Rows& rows, const Indices& known, const WildJudge& judge,
                       LevelEffects& effects, Executor& executor) const {
  Indices suspects;
  for (Index first = 0; !loss_.reweights() && first < rows.size(); first += kSlabRows) {
    const Index count = std::min(kSlabRows, rows.size() - first);
    const MatrixView x = rows.x.middle_rows(first, count), y = rows.y.middle_rows(first, count);
    const Matrix outputs = network_outputs(x, executor);
    Vector weights(count);
    for (Index i = 0; i < count; ++i) {
      if (!std::binary_search(known.begin(), known.end(), rows.number(first + i)))
        weights[i] = rows.importance(first + i);
    }
    const Matrix predicted = predictor_.targets.decode(predictor_.with_effects(outputs, x));
    for (const Index i : judge.suspects(y, predicted)) {
      if (std::exchange(weights[i], 0) > 0) suspects.push_back(first + i);
    }
    Matrix residuals = predictor_.targets.encode(y);
    add_scaled(-1, outputs.data(), residuals.data(), residuals.size());
    effects.learn(predictor_.inputs.unflagged_levels(x), residuals, weights);
  }
  return suspects;
}

Sample Fitter::find_wild(const Rows& rows, const Indices& known, WildJudge& judge,
                         LevelEffects& effects, Executor& executor) const {
  effects = predictor_.effects;
  const Indices suspects = review(rows, known, judge, effects, executor);
  if (suspects.empty()) return doubted_;
  const Sample all = Sample::merge(Sample::of(rows, suspects, sample_.targets.cols()), doubted_,
                                   Archive::kMaxCount);
  const Matrix outputs = predictor_.with_effects(network_outputs(all.x, executor), all.x);
  const Matrix predicted = predictor_.targets.decode(outputs);
  const Index total = std::max(seen(), rows.size()), recent = std::max(rows.size(), kRecentRows);
  const auto since = static_cast<double>(rows.first_number + rows.size() - recent);
  const auto count = std::count_if(all.numbers.begin(), all.numbers.end(), [&](double number) {
    return since <= number && number < since + static_cast<double>(recent);
  });
  const bool are_common = static_cast<double>(count) > kCommonShare * static_cast<double>(recent);
  const Sample wild = all.only(judge.judge(all.y, predicted, total, are_common));
  if (wild.size() < all.size() && predictor_.inputs.categories() > 0) {
    effects = predictor_.effects;
    review(rows, sorted_numbers(wild, known), WildJudge(), effects, executor);
  }
  return wild;
}

// The rows of the sample have been judged, and the layer has learned their levels.
Pass Fitter::pass(Rows rows, Executor& executor) const {
  Pass result;
  WildJudge judge = judge_;
  const Indices before = wild_rows();
  const Indices found = sorted_numbers(
      find_wild(rows, sorted_numbers(sample_, before), judge, result.effects, executor));
  std::set_difference(found.begin(), found.end(), before.begin(), before.end(),
                      std::back_inserter(result.wild));
  rows.left_out = places_of(rows, sorted_numbers(doubted_, result.wild));
  result.sums = sum(rows, executor);
  return result;
}

Sample Fitter::sift(Rows& rows, Executor& executor) {
  LevelEffects effects;
  const Sample wild = find_wild(rows, {}, judge_, effects, executor);
  predictor_.effects = std::move(effects);
  Indices numbers = sorted_numbers(wild);
  const Sample cleared = doubted_.without(places_of(doubted_.rows(), numbers));
  const Sample own = wild.without(places_of(wild.rows(), sorted_numbers(doubted_)));
  rows.left_out = places_of(rows, sorted_numbers(own));

  numbers.resize(std::max(length(numbers) - kMaxDoubted, Index{0}));
  const Indices oldest = places_of(wild.rows(), numbers);
  wild_ = sorted_numbers(wild.only(oldest), std::move(wild_));
  doubted_ = wild.without(oldest);
  return cleared;
}

}  // namespace surefoot::detail::elm

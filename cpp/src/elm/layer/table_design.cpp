#include "elm/layer/table_design.hpp"

#include <algorithm>

#include "elm/layer/table_pilot.hpp"
#include "elm/limits.hpp"
#include "elm/readout.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr Index kFirstUpdates = 2;  // of the ridges, before there are boxes
constexpr Index kBoxRounds = 2;
constexpr Index kLeastRowsForBoxes = 500;  // Among fewer, most that pass the test are luck.
constexpr Index kMaxBoxedOutputs = 10;     // Further outputs or classes use the boxes of these.
constexpr double kFirstBoxRidge = 4;       // A box is expected to shift by half the noise.
constexpr Index kNumbersPerBox = 8;  // A box is the best of many, and so overfits like this many.
constexpr double kPilotParameters = 3;  // what the pilot's ridge counts as, in an update
constexpr double kLeastRidge = 1e-6;    // Without noise the evidence would lower a ridge for ever.

// Boxes were chosen for their residuals, so the evidence trusts them too much. For classes that
// makes a few rows a certainty, which a wrong one pays for dearly.
constexpr double kLeastClassBoxRidge = 20;

// A bump's centre is the mean of this many rows, so that it gives none of them away. They are the
// nearest to a random row, among kCentrePool.
constexpr Index kCentreRows = 5, kCentrePool = 3000;

// The sample is shuffled, so its first rows are random ones.
Matrix choose_centres(const Ramps& ramps, const Vector& sharpness, const Matrix& inputs,
                      Index bumps, Executor& executor) {
  const Index pool = std::min(inputs.rows(), std::max(kCentrePool, bumps));
  const Index count = std::min(kCentreRows, pool);
  Matrix points = ramps(middle_rows(inputs, 0, pool)),
         centres(std::min(bumps, pool), inputs.cols());
  Vector lengths(pool), roots = take(sharpness, ramps.block());
  for (double& root : roots) root = std::sqrt(root);
  for (Index i = 0; i < pool; ++i) {
    for (Index k = 0; k < points.cols(); ++k) lengths[i] += square(points(i, k) *= roots[k]);
  }
  const Matrix by_ramp = transposed(points);
  for_blocks(executor, centres.rows(), [&](Index first, Index seeds) {
    const Matrix products = times(middle_rows(points, first, seeds), by_ramp);
    std::vector<std::pair<float, Index>> distances(pool);  // In a float, ties stay ties.
    for (Index j = 0; j < seeds; ++j) {
      for (Index i = 0; i < pool; ++i)
        distances[i] = {
            static_cast<float>(1 + lengths[first + j] + lengths[i] - 2 * products(j, i)), i};
      std::partial_sort(distances.begin(), distances.begin() + count, distances.end());
      for (Index k = 0; k < count; ++k) {
        add_scaled(1 / static_cast<double>(count), inputs.row(distances[k].second),
                   centres.row(first + j), centres.cols());
      }
    }
  });
  return centres;
}

// Holds the smooth neurons' output, since every round of boxes needs it again.
class Designer {
 public:
  Designer(TableLayer layer, const Table& table, const ElmOptions& options, Executor& executor)
      : layer_(std::move(layer)),
        prior_ridges_(layer_.ridges()),
        centre_kernel_(layer_.centre_kernel()),
        smooth_(layer_.neurons()),
        table_(table),
        single_precision_(is_float32(options.dtype)),
        least_box_ridge_(options.n_classes > 0 ? kLeastClassBoxRidge : 0),
        executor_(executor),
        blocks_((table.size() + kBlockRows - 1) / kBlockRows) {
    const Source source = [&](Index first, Index count) { return table.slice(first, count); };
    smooth_sums_ = sums_ =
        accumulate(layer_, table.targets.cols(), table.size(), source, single_precision_, executor,
                   0, [&](Index first, const Matrix& block) {
                     blocks_[first / kBlockRows] =
                         middle_rows(block, 0, std::min(kBlockRows, table.size() - first));
                   });
  }

  // A block's next ridge is its effective number of parameters over Σβ²/σ².
  void update_ridges() {
    const Moments moments(sums_, layer_.neurons(), single_precision_);
    const double unit = moments.importance / moments.rows;
    const Matrix penalty = layer_.penalty(centre_kernel_);
    double ridge = unit;
    const Matrix root = damped_inverse_root(moments.gram, ridge, executor_, penalty);
    coefficients_ = solve_rows(root, moments.cross);

    const Index size = layer_.neurons(), outputs = moments.outputs();
    Vector used(prior_ridges_.size()), signal(used.size());
    const Vector shrunk = shrinkage(root, penalty);
    for (Index j = 0; j < size; ++j) used[layer_.block_of(j)] += 1 - ridge * shrunk[j];
    const Matrix pulled = times(coefficients_, penalty);
    for (Index c = 0; c < outputs; ++c) {
      const double *beta = coefficients_.row(c), total = moments.target_squares[c];
      const double squares =
          total - dot(beta, moments.cross.row(c), size) - ridge * dot(beta, pulled.row(c), size);
      const double noise = (std::max(squares, 1e-12 * total) / unit + 1e-100) /
                           std::max(moments.rows - sum(used), 1.0);
      for (Index j = 0; j < size; ++j)
        signal[layer_.block_of(j)] += beta[j] * pulled(c, j) / noise / static_cast<double>(outputs);
    }
    Vector ridges = layer_.ridges();

    for (Index k = 0; k < length(ridges); ++k) {
      ridges[k] = std::max((used[k] + kPilotParameters) /
                               (signal[k] / ridges[k] + kPilotParameters / prior_ridges_[k]),
                           kLeastRidge);
    }
    ridges.back() = std::max(ridges.back(), least_box_ridge_);
    layer_.set_ridges(std::move(ridges));
  }

  // Searches the residuals of the last update's fit. Returns whether it found any.
  bool add_boxes(const BinnedRows& binned, Index most) {
    std::vector<Box> boxes = layer_.boxes();
    const Index before = length(boxes), outputs = std::min(table_.targets.cols(), kMaxBoxedOutputs);
    for (Index c = 0; c < outputs; ++c) {
      find_boxes(binned, residuals(c), table_.weights, before + (most - before) * (c + 1) / outputs,
                 boxes, executor_);
    }
    if (length(boxes) == before) return false;
    layer_.set_boxes(std::move(boxes));
    sum_new_boxes();
    return true;
  }

  Design finish() {
    const Index tuned = layer_.ramps().blocks() + kNumbersPerBox * length(layer_.boxes());
    return {std::move(layer_), std::move(sums_), tuned};
  }

 private:
  // The diagonal of P R, for P = root rootᵀ. R is diagonal but for the bumps.
  Vector shrinkage(const Matrix& root, const Matrix& penalty) const {
    const Index size = root.rows(), first = layer_.ramps().size(), bumps = layer_.bumps();
    Vector result(size);
    for (Index j = 0; j < size; ++j)
      result[j] = penalty(j, j) * dot(root.row(j), root.row(j), size);
    const Matrix part =
        middle_rows(transposed(middle_rows(root, first, bumps)), first, size - first);
    const Matrix inverse = weighted_gram(part, Vector(part.rows(), 1.0));
    for (Index j = 0; j < bumps; ++j)
      result[first + j] = dot(inverse.row(j), penalty.row(first + j) + first, bumps);
    return result;
  }

  // Calls each(first row, its block of `blocks_`, the rows' memberships of the boxes).
  template <class Each>
  void visit(Each each) const {
    for (Index first = 0; first < table_.size(); first += kBlockRows) {
      executor_.poll();
      const Matrix& block = blocks_[first / kBlockRows];
      each(first, block,
           memberships(layer_.boxes(), middle_rows(table_.inputs, first, block.rows())));
    }
  }

  // With the boxes that there were at the last update.
  Vector residuals(Index output) const {
    const double* beta = coefficients_.row(output);
    Vector result = column(table_.targets, output);
    visit([&](Index first, const Matrix& block, const Matrix& inside) {
      for (Index i = 0; i < block.rows(); ++i)
        result[first + i] -= dot(block.row(i), beta, smooth_);
      for (Index j = smooth_; j < coefficients_.cols(); ++j)
        add_scaled(-beta[j], inside.row(j - smooth_), &result[first], block.rows());
    });
    const double intercept = weighted_mean(result, table_.weights);
    for (double& residual : result) residual -= intercept;
    return result;
  }

  // A box's row of the sums is the weighted total of the rows that it holds, which are few.
  void sum_new_boxes() {
    const Index done = by_smooth_.rows(), boxes = length(layer_.boxes());
    Matrix by_smooth(boxes, smooth_sums_.lower.rows()), by_box(boxes, boxes);
    for (Index j = 0; j < done; ++j) {
      std::copy_n(by_smooth_.row(j), by_smooth.cols(), by_smooth.row(j));
      std::copy_n(&sums_.lower(smooth_ + j, smooth_), j + 1, by_box.row(j));
    }
    visit([&](Index first, const Matrix& block, const Matrix& inside) {
      const Matrix by_row = transposed(inside);
      for (Index j = done; j < boxes; ++j) {
        for (Index i = 0; i < block.rows(); ++i) {
          if (inside(j, i) == 0) continue;
          add_scaled(table_.weights[first + i], block.row(i), by_smooth.row(j), block.cols());
          add_scaled(table_.weights[first + i], by_row.row(i), by_box.row(j), j + 1);
        }
      }
    });
    // The boxes go between the smooth neurons and the rest, which is the 1 and the targets.
    const Matrix& old = smooth_sums_.lower;
    Matrix& lower = sums_.lower = Matrix(old.rows() + boxes, old.rows() + boxes);
    const auto place = [&](Index k) { return k < smooth_ ? k : k + boxes; };
    for (Index k = 0; k < old.rows(); ++k) {
      for (Index l = 0; l <= k; ++l) lower(place(k), place(l)) = old(k, l);
      for (Index j = 0; j < boxes; ++j)
        lower(place(k), smooth_ + j) = lower(smooth_ + j, place(k)) = by_smooth(j, k);
    }
    for (Index j = 0; j < boxes; ++j)
      std::copy_n(by_box.row(j), j + 1, &lower(smooth_ + j, smooth_));
    by_smooth_ = std::move(by_smooth);
  }

  TableLayer layer_;
  Vector prior_ridges_;
  Matrix centre_kernel_;
  Index smooth_;  // ramps and bumps
  const Table& table_;
  bool single_precision_;
  double least_box_ridge_;
  Executor& executor_;
  std::vector<Matrix> blocks_;  // of kBlockRows rows of [ramps bumps 1 targets]
  Sums smooth_sums_, sums_;
  Matrix by_smooth_;     // (boxes, columns of a block)
  Matrix coefficients_;  // (outputs, neurons)
};

}  // namespace

Design design_table_layer(const ElmOptions& options, const Table& table, const Indices& families,
                          Index bumps, Random& random, Executor& executor) {
  Ramps ramps(table.inputs, families, executor);
  check_range("the number of ramps and flags that X takes", ramps.size(), 1, kMaxNeurons,
              "select columns, or use features='random'");
  Relevance relevance = learn_relevance(ramps, table, options.adapt, random, executor);
  relevance.ridges.push_back(kFirstBoxRidge);
  const Index blocks = ramps.blocks();
  Matrix centres = choose_centres(ramps, relevance.sharpness, table.inputs, bumps, executor);
  TableLayer layer(std::move(ramps), std::move(relevance.sharpness), std::move(centres),
                   std::move(relevance.ridges));
  // The evidence and the boxes' test take every row for a witness of its own.
  if (!table.groups.empty()) return {std::move(layer), {}, blocks};

  Designer designer(std::move(layer), table, options, executor);
  for (Index update = 0; update < kFirstUpdates; ++update) designer.update_ridges();
  if (table.size() >= kLeastRowsForBoxes) {
    const BinnedRows binned(table.inputs, executor);
    for (Index round = 1; round <= kBoxRounds; ++round) {
      if (!designer.add_boxes(binned, kMaxBoxes * round / kBoxRounds)) break;
      designer.update_ridges();
    }
  }
  return designer.finish();
}

}  // namespace surefoot::detail::elm

#include "elm/arguments.hpp"

#include <algorithm>
#include <cmath>

#include "elm/intervals/method.hpp"
#include "elm/limits.hpp"
#include "elm/options.hpp"
#include "support/checks.hpp"

namespace surefoot::detail::elm {
namespace {

// Fewer underfit even a small table, and more cost their square in time.
constexpr Index kFewestAutoNeurons = 64, kMaxAutoNeurons = 512;

// A raw table does not try the random layer, and spends that time on more bumps.
constexpr Index kMaxAutoRawBumps = 768;

struct Solver {
  const char* name;
  bool prunes;
};
constexpr Solver kSolvers[] = {{"ridge", false}, {"pruned", true}};

struct NamedLayer {
  const char* name;
  std::optional<LayerKind> layer;
};
constexpr NamedLayer kFeatures[] = {
    {"auto", {}}, {"table", LayerKind::kTable}, {"random", LayerKind::kRandom}};

// These settings are the papers', or mean something only for their layer.
bool asks_for_random_layer(const ElmOptions& options) {
  return !options.adapt || is_pruned(options) || options.ridge || options.activation != "tanh" ||
         (options.interval != "conformal" && options.interval != "none");
}

bool is_raw(const ElmOptions& options, const Sample& sample) {
  return !options.category_columns.empty() || !options.time_columns.empty() ||
         !all_finite(sample.x);
}

void check_kinds(const ElmOptions& options, Index columns) {
  Indices named = options.category_columns;
  named.insert(named.end(), options.time_columns.begin(), options.time_columns.end());
  std::sort(named.begin(), named.end());
  for (const Index column : named) {
    check_range("each of category_columns and time_columns", column, 0, columns - 1,
                "count the columns of X from 0");
  }
  if (const auto twice = std::adjacent_find(named.begin(), named.end()); twice != named.end())
    fail("category_columns and time_columns name column ", *twice, " twice; name it once");
}

bool is_weight(double value) { return value >= 0 && value <= kWeightRange; }

void check_classes(const ElmOptions& options) {
  if (options.n_classes != 0) {
    check_range(
        "n_classes", options.n_classes, 2, kMaxOutputs,
        "a classifier needs more than one class, and a number to predict needs a regressor");
    if (std::isfinite(options.dof))
      fail("dof is for regression, got ", options.dof, " with classes; leave it infinite");
  }
  if (!options.class_weight.empty() && length(options.class_weight) != options.n_classes) {
    fail("class_weight has ", options.class_weight.size(), " values for ", options.n_classes,
         " classes; pass one per class, or none");
  }
  for (const double weight : options.class_weight) {
    if (!is_weight(weight))
      fail("class_weight must be from 0 to ", kWeightRange, ", got ", weight,
           "; rescale the weights");
  }
}

void check_size(const ElmOptions& options, Index inputs, Index columns) {
  const Index neurons = options.n_neurons.value_or(kMaxAutoNeurons);
  // The pilot and the noise models have layers of up to 128 neurons.
  check_range("the number of columns of X", inputs, 1, kMaxWeights / std::max(neurons, Index{128}),
              "select or project the features, or lower n_neurons");
  check_range("the number of columns of y", columns, 1, options.n_classes ? 1 : kMaxOutputs,
              "fit one model to each group of columns");
  const Index outputs = count_outputs(options, columns);
  const Index per_output = options.interval == "ensemble"    ? options.n_members * neurons
                           : options.interval == "jackknife" ? neurons * neurons + 128 * inputs
                                                             : 0;
  if (per_output * outputs > 2 * kMaxWeights) {
    fail("interval='", options.interval, "' would hold ", per_output * outputs, " numbers for ",
         outputs, " outputs, and the limit is ", 2 * kMaxWeights,
         "; lower n_neurons or use 'conformal'");
  }
}

}  // namespace

void check_options(const ElmOptions& options) {
  check_classes(options);
  validate(options);
  check_kinds(options, kMaxWeights);
  if (options.features == "table" && is_pruned(options))
    fail("solver='pruned' is for the random layer, got features='table'; use features='auto'");
}

void check_activation(const std::string& name) {
  find_named(dense().activations, "activation", name);
}

void check_features(const std::string& name) { find_named(kFeatures, "features", name); }
void check_solver(const std::string& name) { find_named(kSolvers, "solver", name); }
void check_interval(const std::string& name) { find_method(name); }

std::vector<LayerKind> candidate_layers(const ElmOptions& options, const Sample& sample) {
  if (const auto asked = find_named(kFeatures, "features", options.features).layer) return {*asked};
  if (asks_for_random_layer(options) || sample.size() < kFewRows) {
    return {LayerKind::kRandom};
  }
  if (is_raw(options, sample)) return {LayerKind::kTable};
  return {LayerKind::kRandom, LayerKind::kTable};
}

bool is_pruned(const ElmOptions& options) {
  return find_named(kSolvers, "solver", options.solver).prunes;
}

Index count_neurons(const ElmOptions& options, LayerKind kind, const Sample& sample) {
  if (options.n_neurons) return *options.n_neurons;
  if (kind == LayerKind::kRandom)
    return std::clamp(2 * sample.seen, kFewestAutoNeurons, kMaxAutoNeurons);
  return std::clamp(sample.seen / 2, kFewestAutoNeurons,
                    is_raw(options, sample) ? kMaxAutoRawBumps : kMaxAutoNeurons);
}

Index count_outputs(const ElmOptions& options, Index columns) {
  if (options.n_classes == 0) return columns;
  return options.n_classes == 2 ? 1 : options.n_classes;
}

void check_long_table(const char* name, MatrixView table, Index cols, Missing missing,
                      Executor& executor) {
  // Whatever is wrong, check_table finds it again and has the words for it.
  if (table.rows() < 1 || table.cols() != cols) check_table(name, table, cols, missing);
  const bool allows_nan = missing == Missing::kAllowed;
  constexpr Index kRows = 1 << 12;
  executor.for_each((table.rows() + kRows - 1) / kRows, [&](Index task) {
    const Index end = std::min((task + 1) * kRows, table.rows());
    bool finite = true;
    for (Index row = task * kRows; row < end; ++row) {
      for (Index col = 0; col < cols; ++col)
        finite &= allows_nan ? !std::isinf(table(row, col)) : std::isfinite(table(row, col));
    }
    if (!finite) check_table(name, table, cols, missing);
  });
}

Rows checked_rows(const ElmOptions& options, MatrixView x, MatrixView y, VectorView sample_weight,
                  Index inputs, Index columns, Executor& executor) {
  check_size(options, inputs, columns);
  check_kinds(options, inputs);
  check_same_rows("X", x, "y", y);
  check_long_table("X", x, inputs, Missing::kAllowed, executor);
  check_long_table("y", y, columns, Missing::kRejected, executor);
  for (Index row = 0; options.n_classes > 0 && row < y.rows(); ++row) {
    const double label = y(row, 0);
    if (label >= 0 && label < static_cast<double>(options.n_classes) && label == std::floor(label))
      continue;
    fail("y holds ", label, " at row ", row, "; number the classes from 0 to ",
         options.n_classes - 1);
  }
  if (sample_weight.size() != 0 && sample_weight.size() != x.rows()) {
    fail("sample_weight has ", sample_weight.size(), " values but X has ", x.rows(),
         " rows; pass one weight per row");
  }
  for (Index row = 0; row < sample_weight.size(); ++row) {
    if (is_weight(sample_weight[row])) continue;
    fail("sample_weight must be from 0 to ", kWeightRange, ", got ", sample_weight[row], " at row ",
         row, "; use 0 to leave a row out");
  }
  return {x, y, sample_weight, options.class_weight};
}

void check_groups(VectorView groups, Index rows) {
  if (groups.size() != rows)
    fail("groups has ", groups.size(), " values but X has ", rows, " rows; pass one group per row");
  check_vector("groups", groups, rows);
}

void check_weight(const Sample& sample) {
  if (sample.size() == 0) {
    fail(
        "there is nothing to learn from: X has no rows, or sample_weight or class_weight is zero "
        "for all; pass at least one row with a non-zero weight");
  }
  const double most = *std::max_element(sample.importance.begin(), sample.importance.end());
  if (!(most >= 1 / kWeightRange)) {
    fail("the largest sample_weight must be at least ", 1 / kWeightRange, ", got ", most,
         "; scale the weights up");
  }
}

}  // namespace surefoot::detail::elm

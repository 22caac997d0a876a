#include <surefoot/elm_parts.hpp>

#include <tuple>

#include "elm/arguments.hpp"
#include "elm/limits.hpp"
#include "elm/state.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {

using namespace elm;

namespace {

// The sample or the pass is empty, and both are for a part without rows.
struct PartSummary {
  Sample sample;
  Pass pass;
  Indices firsts, heights;  // each part's first number, and its rows
  Index categories = 0;

  PartSummary() = default;
  explicit PartSummary(std::string_view bytes) {
    Archive archive(bytes);
    serialize(archive);
  }

  std::string to_bytes() {
    std::string bytes;
    Archive archive(bytes);
    serialize(archive);
    return bytes;
  }

  void serialize(Archive& archive) {
    archive.part("sample", sample);
    archive.part("sums", pass.sums);
    archive.field("wild", pass.wild);
    archive.field("categories", categories, 0, kMaxWeights);
    pass.effects.serialize(archive, categories, sample.targets.cols());
    archive.field("firsts", firsts);
    archive.field("heights", heights);
    archive.check(firsts.size() == heights.size(), "heights");
  }

  bool is_empty() const { return sample.size() == 0 && firsts.empty(); }
  auto shape() const {
    return std::make_tuple(sample.x.cols(), sample.y.cols(), sample.targets.cols(),
                           pass.sums.lower.rows(), categories);
  }
};

}  // namespace

std::string ElmParts::summarize(const Elm& model, MatrixView x, MatrixView y, Index part) {
  PartSummary summary;
  if (x.rows() == 0 && y.rows() == 0) return summary.to_bytes();
  const ElmOptions& options = model.options_;
  Executor executor(1, {}, kFitWork);  // Dask has the threads.
  const auto checked = [&](Index inputs, Index columns) {
    Rows rows = checked_rows(options, x, y, {}, inputs, columns, executor);
    check_range("part", part, 0, Index{1} << 26, "use larger chunks");
    rows.first_number = part << 36;  // Each part numbers its rows in a range of its own.
    summary.firsts = {rows.first_number}, summary.heights = {rows.size()};
    return rows;
  };
  if (model.state_ && model.state_->fitter().wants_pass()) {
    const Predictor& predictor = model.state_->fitter().predictor();
    summary.sample = model.state_->fitter().sample().only({});
    summary.categories = predictor.inputs.categories();
    summary.pass = model.state_->fitter().pass(
        checked(predictor.inputs.columns(), predictor.targets.columns()), executor);
  } else {
    summary.sample = Sample::draw(checked(x.cols(), y.cols()), count_outputs(options, y.cols()),
                                  options.seed, executor);
  }
  return summary.to_bytes();
}

std::string ElmParts::merge(std::string_view first, std::string_view second) {
  PartSummary a(first), b(second);
  if (a.is_empty() || b.is_empty()) return std::string(a.is_empty() ? second : first);
  if (a.shape() != b.shape())
    fail("the parts of the table differ in their columns; make them alike");
  a.sample = Sample::merge(a.sample, b.sample);
  a.pass.add(b.pass);
  a.firsts.insert(a.firsts.end(), b.firsts.begin(), b.firsts.end());
  a.heights.insert(a.heights.end(), b.heights.begin(), b.heights.end());
  return a.to_bytes();
}

Elm ElmParts::absorb(const Elm& model, std::string_view bytes, const Progress& progress) {
  PartSummary summary(bytes);
  Executor executor(model.options_.n_jobs, progress, kFitWork);
  Fitter fitter;
  if (model.state_ && model.state_->fitter().wants_pass()) {
    fitter = model.state_->fitter();
    fitter.absorb(std::move(summary.pass), executor);
  } else {
    fitter = Fitter::begin(model.options_, std::move(summary.sample), executor);
  }
  if (!fitter.wants_pass()) {
    std::map<Index, Index> positions;
    for (Index k = 0; k < length(summary.firsts); ++k)
      positions[summary.firsts[k]] = summary.heights[k];
    Index rows = 0;
    for (auto& part : positions) rows += std::exchange(part.second, rows);
    fitter.renumber(positions);
  }
  Elm next = model;
  next.state_ = std::make_shared<Elm::State>(std::move(fitter));
  return next;
}

}  // namespace surefoot::detail

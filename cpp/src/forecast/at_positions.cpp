#include "forecast/at_positions.hpp"

#include <algorithm>

#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kMaxCarried = 100'000'000;

void copy_step(const Distribution& from, Index step, Distribution& to, Index row) {
  for (const auto field : {&Distribution::median, &Distribution::mean, &Distribution::lower,
                           &Distribution::upper, &Distribution::persistence}) {
    (to.*field)[row] = (from.*field)[step];
  }
  std::copy_n(from.quantiles.row(step), to.quantiles.cols(), to.quantiles.row(row));
  std::copy_n(from.parts.row(step), to.parts.cols(), to.parts.row(row));
}

}  // namespace

Distribution forecast_at(const Forecaster& model, const Index* positions, MatrixView exog,
                         VectorView levels) {
  const Index rows = exog.rows();
  std::vector<Index> slots(rows);
  bool are_next = rows <= model.options().horizon;
  for (Index row = 0; row < rows; ++row) {
    slots[row] = std::max<Index>(positions[row] - model.next_position(), 0);
    are_next = are_next && slots[row] == row;
  }
  if (are_next) return model.distribution(rows, exog, levels);

  const Index end = *std::max_element(slots.begin(), slots.end()) + 1;
  check_range("the steps up to the last one to forecast", end, 1, kMaxCarried, "start sooner");
  Matrix inputs(end, exog.cols(), kNan);
  for (Index row = rows - 1; row >= 0; --row) exog.read_row(row, inputs.row(slots[row]));

  Distribution found;
  std::optional<Forecaster> copy;
  for (Index start = *std::min_element(slots.begin(), slots.end()), carried = 0; start < end;) {
    if (start > carried) {
      if (!copy) copy = model;
      copy->run(std::vector<double>(start - carried, kNan),
                MatrixView(inputs).middle_rows(carried, start - carried));
      carried = start;
    }
    const Index steps = std::min(model.options().horizon, end - start);
    const Distribution piece =
        (copy ? *copy : model)
            .distribution(steps, MatrixView(inputs).middle_rows(start, steps), levels);
    if (found.mean.empty()) {
      const std::vector<double> blank(rows);
      found = {
          blank, blank, blank, blank, Matrix(rows, levels.size()), Matrix(rows, piece.parts.cols()),
          blank};
    }
    Index next = end;
    for (Index row = 0; row < rows; ++row) {
      if (slots[row] >= start + steps) next = std::min(next, slots[row]);
      if (start <= slots[row] && slots[row] < start + steps)
        copy_step(piece, slots[row] - start, found, row);
    }
    start = next;
  }
  return found;
}

}  // namespace surefoot::detail

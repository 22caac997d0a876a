#include "fleet/batch.hpp"

#include "forecast/ahead/rows.hpp"
#include "forecast/at_positions.hpp"
#include "forecast/running_total.hpp"
#include "support/checks.hpp"
#include "support/executor.hpp"

namespace surefoot::detail {
namespace {

// Calls `task(i, model)` for each series, unpacked and with the batch's calendar.
template <class Task>
void for_each_series(const Batch& batch, Task task) {
  const Index count = length(batch.series);
  Executor executor(batch.n_jobs, batch.progress, count);
  const auto run = [&](Index i) {
    Forecaster model = PackedSeries::unpack(batch.series[i]);
    if (!batch.categories.empty()) model.set_categories(batch.categories);
    if (std::optional<Calendar> calendar = batch.calendar) {
      calendar->first_time = batch.first_times[i];
      model.set_calendar(*calendar);
    }
    task(i, model);
  };
  executor.for_each(count, run, count);
  executor.finish();
}

}  // namespace

std::vector<std::string> place_batch(const Batch& batch, const BatchRows& rows) {
  std::vector<std::string> learned(batch.series.size());
  const Index total = rows.values.rows(), width = rows.values.cols();
  for_each_series(batch, [&](Index i, Forecaster& model) {
    const Index first = rows.edges[i], count = rows.edges[i + 1] - first;
    Matrix values(count, width);
    for (Index row = 0; row < count; ++row) rows.values.read_row(first + row, values.row(row));
    const Placement placed =
        model.place({rows.positions + first, rows.positions + first + count},
                    {values.data(), count, width}, {values.data() + 1, count, width - 1, width, 1});
    for (Index row = 0; row < count; ++row) {
      const Step& step = placed.trace(row);
      Index field = 0;
      for (const double number :
           {step.prediction, step.lower, step.upper, step.outlier_score, step.cleaned})
        rows.steps[field++ * total + first + row] = number;
      rows.outliers[first + row] = step.is_outlier;
      rows.is_learned[first + row] = placed.is_learned[row];
    }
    learned[i] = PackedSeries::pack(model, batch.series[i].size() + 1024);
  });
  return learned;
}

void forecast_batch(const Batch& batch, const BatchSteps& asked) {
  const Index steps = asked.steps, total = length(batch.series) * steps;
  for_each_series(batch, [&](Index i, const Forecaster& model) {
    const std::vector<double>& levels = asked.is_cumulative ? total_levels() : asked.levels;
    Distribution ahead = forecast_at(model, asked.positions + i * steps,
                                     asked.exog.middle_rows(i * steps, steps), levels);
    if (asked.is_cumulative)
      ahead = running_total(ahead, levels, asked.levels, model.options().confidence_level);
    Index field = 0;
    for (const MatrixView table : std::initializer_list<MatrixView>{
             ahead.mean, ahead.median, ahead.lower, ahead.upper, ahead.quantiles, ahead.parts}) {
      for (Index col = 0; col < table.cols() && field < asked.fields; ++col, ++field) {
        for (Index step = 0; step < steps; ++step)
          asked.results[field * total + i * steps + step] = table(step, col);
      }
    }
    const std::vector<Index> seasons = model.seasons();
    asked.seasons[i] = seasons.empty() ? 1 : seasons[0];
  });
}

}  // namespace surefoot::detail

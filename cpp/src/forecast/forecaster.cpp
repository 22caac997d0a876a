#include <surefoot/forecaster.hpp>

#include <algorithm>
#include <cmath>

#include <utility>

#include "forecast/options.hpp"
#include "forecast/reader.hpp"
#include "forecast/series.hpp"
#include "forecast/tracking/simulation.hpp"
#include "io/envelope.hpp"
#include "io/saved_options.hpp"
#include "support/checks.hpp"
#include "support/ticker.hpp"

namespace surefoot {

using detail::fail;

namespace {

constexpr const char* kKind = "forecaster";
constexpr Index kMaxExog = 1'000;
constexpr Index kMaxSimulated = 100'000'000;

}  // namespace

struct Forecaster::Impl {
  ForecasterOptions options;
  // Made at the first row, which tells the number of inputs.
  std::optional<detail::RowReader> reader;
  std::optional<detail::Series> series;
  std::vector<double> given, row;  // Scratch for one exogenous row, as given and as read.

  Index columns() const { return series->window().columns(); }

  void read_listed(MatrixView exog, Index at, double* out) const {
    for (Index col = 0; col < exog.cols(); ++col)
      out[col] = detail::read_listed_input(options, exog(at, col));
  }

  // For rows that are not learned.
  double plan_value(double y) const {
    return reader->plan_value(detail::read_listed_value(options, y));
  }
  void plan_row(MatrixView exog, Index at, double* out) const {
    read_listed(exog, at, out);
    reader->plan_inputs(out);
  }

  // `what` says which rows are wanted.
  void check_exog(const char* name, MatrixView exog, Index rows, const char* what) const {
    if (series && exog.cols() != columns()) {
      if (columns() == 0) {
        fail(name, " has ", exog.cols(), " column(s), but the model learned without any; leave ",
             name, " out, or start a new Forecaster");
      }
      fail(name, " has ", exog.cols(), " column(s), but the model learned with ", columns(),
           "; pass ", name, " of shape (", rows, ", ", columns(), "), a row for ", what,
           ", with NaN to repeat the last value");
    }
    if (exog.cols() > 0 && exog.rows() != rows) {
      fail(name, " has ", exog.rows(), " row(s); pass ", rows, ", one for ", what);
    }
    for (Index at = 0; at < exog.rows(); ++at) {
      for (Index col = 0; col < exog.cols(); ++col) {
        if (std::abs(detail::read_listed_input(options, exog(at, col))) > detail::kLargestValue) {
          fail(name, " contains ", exog(at, col), " at row ", at, ", column ", col,
               ", which counts as infinity; pass NaN, or list the value in exog_missing_values");
        }
      }
    }
  }

  void start(Index columns) {
    if (series) return;
    detail::check_range("the number of exog columns", columns, 0, kMaxExog, "pass fewer");
    detail::check_options(options, columns);
    row.resize(columns);
    reader.emplace(options, columns);
    series.emplace(options,
                   options.find_season ? std::optional(detail::SeasonSearch()) : std::nullopt,
                   columns);
  }

  Step update(double y, MatrixView exog, Index at, Index rows_to_come) {
    read_listed(exog, at, row.data());
    reader->take_inputs(row.data());
    const double value = reader->take_value(detail::read_listed_value(options, y));
    return series->update(value, row.data(), rows_to_come);
  }

  void serialize(detail::Archive& archive) {
    detail::serialize_options(archive, options);
    Index count = series ? columns() : -1;
    archive.field("exog_columns", count, -1, kMaxExog);
    detail::check_options(options, std::max<Index>(count, 0));
    if (count < 0) return;
    if (archive.loading()) {
      series = detail::Series::load(archive, options, count);
      reader.emplace(options, count);
      row.resize(count);
    } else {
      series->serialize(archive);
    }
    archive.part("marks", *reader);
  }
};

Forecaster::Forecaster(const ForecasterOptions& options)
    : impl_(new Impl{options, {}, {}, {}, {}}) {
  detail::check_options(options, 0);
}

Forecaster::Forecaster(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Forecaster::Forecaster(const Forecaster& other) : Model(other), impl_(new Impl(*other.impl_)) {}
Forecaster::Forecaster(Forecaster&&) noexcept = default;
Forecaster& Forecaster::operator=(const Forecaster& other) { return *this = Forecaster(other); }
Forecaster& Forecaster::operator=(Forecaster&&) noexcept = default;
Forecaster::~Forecaster() = default;

const ForecasterOptions& Forecaster::options() const { return impl_->options; }

std::optional<Index> Forecaster::n_exog() const {
  return impl_->series ? std::optional<Index>(impl_->columns()) : std::nullopt;
}

std::vector<Index> Forecaster::seasons() const {
  const detail::Cycles cycles =
      impl_->series ? impl_->series->cycles() : detail::given_cycles(options());
  if (cycles.period == 0) return {};
  return {cycles.period, cycles.long_period};
}

Index Forecaster::n_seen() const { return impl_->series ? impl_->series->window().steps() : 0; }

std::vector<double> Forecaster::marks() const {
  return impl_->reader ? impl_->reader->marks() : std::vector<double>();
}

KeptRows Forecaster::history() const {
  if (!impl_->series) return {};
  const detail::Window& window = impl_->series->window();
  KeptRows rows{{}, {}, Matrix(window.rows(), window.columns())};
  for (Index row = 0; row < window.rows(); ++row) {
    rows.positions.push_back(window.step(row));
    rows.values.push_back(window.value(row));
    std::copy_n(window.inputs(row), window.columns(), rows.exog.row(row));
    rows.stand_ins += window.is_stand_in(row);
  }
  return rows;
}

Step Forecaster::update(double y, VectorView exog) {
  impl_->given.resize(exog.size());
  exog.read(impl_->given.data());
  const MatrixView row(impl_->given.data(), 1, exog.size());
  impl_->check_exog("exog", row, 1, "this step");
  impl_->start(exog.size());
  return impl_->update(y, row, 0, 0);
}

Trace Forecaster::run(VectorView y, MatrixView exog, const Progress& progress) {
  if (y.size() == 0 && exog.rows() == 0) return Trace(0, 1);
  impl_->check_exog("exog", exog, y.size(), "each value of y");
  Trace trace(y.size(), 1);
  detail::Ticker ticker(progress, y.size());
  impl_->start(exog.cols());
  for (Index at = 0; at < y.size(); ++at) {
    trace(at) = impl_->update(y[at], exog, at, y.size() - 1 - at);
    ticker.advance();
  }
  ticker.finish();
  return trace;
}

Forecast Forecaster::forecast(Index steps, MatrixView exog) const {
  Distribution ahead = distribution(steps, exog);
  return {std::move(ahead.mean), std::move(ahead.lower), std::move(ahead.upper)};
}

Distribution Forecaster::distribution(Index steps, MatrixView exog, VectorView levels) const {
  if (steps < 1) fail("steps must be positive, got ", steps, "; use 1 for the next value");
  if (steps > options().horizon) {
    fail("steps is ", steps, ", but the model learns only horizon=", options().horizon,
         " step(s) ahead; make it with horizon=", steps, ", or use simulate, which has no bounds");
  }
  impl_->check_exog("exog", exog, steps, "each step ahead");
  std::vector<double> wanted(levels.size());
  levels.read(wanted.data());
  for (const double level : wanted) {
    if (!(0 < level && level < 1))
      fail("a quantile's level must lie between 0 and 1, got ", level, "; use 0.9 for 90%");
  }
  if (!impl_->series || !impl_->series->has_values()) {
    const std::vector<double> unknown(steps, detail::kNan);
    Matrix quantiles(steps, levels.size());
    std::fill_n(quantiles.data(), quantiles.size(), detail::kNan);
    return {unknown, unknown, unknown, unknown, quantiles};
  }
  Matrix rows(steps, exog.cols());
  for (Index at = 0; at < steps; ++at) impl_->plan_row(exog, at, rows.row(at));
  return impl_->series->forecast(rows, wanted);
}

std::vector<double> Forecaster::simulate(Index steps, MatrixView exog, VectorView history,
                                         MatrixView history_exog, const Progress& progress) const {
  detail::check_range("the number of steps", steps, 1, kMaxSimulated, "simulate in parts");
  if (!impl_->series || !impl_->series->stream().tracker()) {
    fail("the model has learned nothing to simulate with; first run it on at least 20 values, ",
         "8 of which differ from the one before");
  }
  impl_->check_exog("exog", exog, steps, "each step ahead");

  detail::Simulation simulation(impl_->series->stream());
  std::vector<double> row(impl_->columns());
  detail::Ticker ticker(progress, history.size() + steps);
  if (history.size() > 0 || history_exog.rows() > 0) {
    impl_->check_exog("the history's exog", history_exog, history.size(), "each of its values");
    Index at = 0;
    while (at < history.size() &&
           !(std::abs(impl_->plan_value(history[at])) <= detail::kLargestValue))
      ++at;
    if (at == history.size()) fail("history has no finite value; pass at least one to start from");
    simulation.restart(impl_->plan_value(history[at]));
    for (; at < history.size(); ++at) {
      impl_->plan_row(history_exog, at, row.data());
      simulation.follow(impl_->plan_value(history[at]), row.data());
      ticker.advance();
    }
  }

  std::vector<double> values(steps);
  for (Index at = 0; at < steps; ++at) {
    impl_->plan_row(exog, at, row.data());
    values[at] = simulation.step(row.data());
    ticker.advance();
  }
  ticker.finish();
  return values;
}

const char* Forecaster::kind() const { return kKind; }

void Forecaster::write(detail::Archive& archive) const { impl_->serialize(archive); }

Forecaster Forecaster::from_bytes(std::string_view bytes) {
  return detail::restore(bytes, kKind, [](detail::Archive& archive) {
    auto impl = std::make_unique<Impl>();
    impl->serialize(archive);
    return Forecaster(std::move(impl));
  });
}

Forecaster Forecaster::load(const std::filesystem::path& path) {
  return from_bytes(read_saved(path));
}

}  // namespace surefoot

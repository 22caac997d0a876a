#include <surefoot/forecaster.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include <utility>

#include "forecast/options.hpp"
#include "forecast/packed.hpp"
#include "forecast/reader.hpp"
#include "forecast/revision.hpp"
#include "forecast/running_total.hpp"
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
constexpr Index kMaxPosition = Index{1} << 52;
constexpr Index kMaxPlaced = 100'000'000;  // Steps that one call spans beyond those taken.
constexpr Index kMaxSimulated = 100'000'000;

std::vector<double> checked_levels(VectorView given) {
  std::vector<double> levels(given.size());
  given.read(levels.data());
  for (const double level : levels) {
    if (!(0 < level && level < 1))
      fail("a quantile's level must lie between 0 and 1, got ", level, "; use 0.9 for 90%");
  }
  return levels;
}

void check_categories(const std::vector<Index>& categories, Index columns) {
  for (const Index column : categories)
    detail::check_range("a category's column", column, 0, columns - 1,
                        "count the exog columns from 0");
}

}  // namespace

struct Forecaster::Impl {
  ForecasterOptions options;
  detail::RowMeaning meaning;
  // Made at the first row, which tells the number of inputs.
  std::optional<detail::RowReader> reader;
  std::optional<detail::Series> series;
  Index first_position = 0;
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
    check_categories(meaning.categories, columns);
    row.resize(columns);
    reader.emplace(options, columns);
    series.emplace(
        options,
        detail::searches_season(options) ? std::optional(detail::SeasonSearch()) : std::nullopt,
        columns, meaning);
    pass_meaning();
  }

  void pass_meaning() {
    if (!series) return;
    series->set_meaning(meaning);
    for (const Index column : meaning.categories) reader->set_category(column);
  }

  Index next_position() const { return first_position + (series ? series->window().steps() : 0); }

  // The value and `row` are as `read_listed` leaves them.
  Step take(double value, Index rows_to_come) {
    reader->take_inputs(row.data());
    return series->update(reader->take_value(value), value, row.data(), rows_to_come);
  }

  Step update(double y, MatrixView exog, Index at, Index rows_to_come) {
    read_listed(exog, at, row.data());
    return take(detail::read_listed_value(options, y), rows_to_come);
  }

  void skip_to(Index position, Index end, detail::Ticker& ticker) {
    while (next_position() < position) {
      std::fill(row.begin(), row.end(), detail::kNan);
      take(detail::kNan, end - 1 - next_position());
      ticker.advance();
    }
  }

  void check_positions(const std::vector<Index>& positions, Index rows) const {
    if (static_cast<Index>(positions.size()) != rows)
      fail("positions has ", positions.size(), " entries; pass ", rows,
           ", one for each value of y");
    for (const Index position : positions)
      detail::check_range("a position", position, -kMaxPosition, kMaxPosition,
                          "count steps from the first row");
    const auto fall =
        std::adjacent_find(positions.begin(), positions.end(), std::greater_equal<>());
    if (fall != positions.end())
      fail("positions must rise, but ", fall[1], " follows ", fall[0],
           "; sort the rows, and merge repeats");
    const Index first = series ? first_position : positions[0],
                next = series ? next_position() : first;
    const Index added =
        std::max<Index>(first - positions[0], 0) + std::max<Index>(positions.back() - next, 0);
    detail::check_range("the steps that the positions add", added, 0, kMaxPlaced,
                        "look for a stray position");
  }

  // Merges the first `count` rows, whose positions have passed. An interruption changes nothing.
  void revise(const std::vector<Index>& positions, Index count, VectorView y, MatrixView exog,
              Placement& placed, detail::Ticker& ticker) {
    using Kind = detail::Window::Kind;
    detail::Revision revision(series->window(), count);
    Index newest = -1;
    for (Index at = 0; at < count; ++at) {
      plan_row(exog, at, row.data());
      const double value = detail::read_listed_value(options, y[at]);
      const Kind kind = std::abs(reader->plan_value(value)) > detail::kLargestValue ? Kind::kFlagged
                                                                                    : Kind::kPlain;
      placed.is_learned[at] =
          revision.merge(positions[at] - first_position, value, kind, row.data());
      if (placed.is_learned[at]) newest = at;
    }
    if (newest < 0) return;
    detail::Window window = revision.finish();
    const Index first = first_position + revision.start(), end = next_position();
    if (!window.holds_all()) {
      series->revise(std::move(window), positions[newest] - first);
      first_position = first;
      return;
    }

    Impl again{options, meaning, {}, {}, first, {}, {}};
    again.start(columns());
    for (Index kept = 0, at = 0; kept < window.rows(); ++kept) {
      const Index position = first + window.step(kept);
      again.skip_to(position, end, ticker);
      std::copy_n(window.inputs(kept), columns(), again.row.begin());
      const Step step = again.take(window.given(kept), end - 1 - position);
      while (at < count && positions[at] < position) ++at;
      if (at < count && positions[at] == position && placed.is_learned[at]) placed.trace(at) = step;
      ticker.advance();
    }
    again.skip_to(end, end, ticker);
    reader.emplace(std::move(*again.reader));
    series.emplace(std::move(*again.series));
    first_position = first;
  }

  void serialize(detail::Archive& archive) {
    detail::serialize_options(archive, options);
    Index count = series ? columns() : -1;
    archive.field("exog_columns", count, -1, kMaxExog);
    detail::check_options(options, std::max<Index>(count, 0));
    detail::serialize_calendar(archive, meaning.calendar);
    archive.field("categories", meaning.categories);
    check_categories(meaning.categories, count < 0 ? kMaxExog : count);
    if (count < 0) return;
    if (archive.loading()) {
      series.emplace(detail::Series::load(archive, options, count, meaning));
      reader.emplace(options, count);
      row.resize(count);
      pass_meaning();
    } else {
      series->serialize(archive);
    }
    archive.part("marks", *reader);
    archive.field("first_position", first_position, -kMaxPosition, kMaxPosition);
  }
};

Forecaster::Forecaster(const ForecasterOptions& options)
    : impl_(new Impl{options, {}, {}, {}, 0, {}, {}}) {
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
  KeptRows rows{{}, {}, Matrix(window.rows(), window.columns()), std::vector<bool>(window.rows())};
  for (Index row = 0; row < window.rows(); ++row) {
    rows.positions.push_back(impl_->first_position + window.step(row));
    rows.values.push_back(window.value(row));
    std::copy_n(window.inputs(row), window.columns(), rows.exog.row(row));
    rows.is_stand_in[row] = window.kind(row) == detail::Window::Kind::kStandIn;
  }
  return rows;
}

void Forecaster::set_calendar(const Calendar& calendar) {
  detail::check_calendar(calendar);
  const detail::Cycles cycles = detail::cycles_of(calendar);
  if (!impl_->series && detail::searches_season(options()) && cycles.period > 0)
    impl_->options.season = cycles.period;
  impl_->meaning.calendar = calendar;
  impl_->pass_meaning();
}

void Forecaster::set_categories(const std::vector<Index>& columns) {
  check_categories(columns, n_exog().value_or(kMaxExog));
  std::vector<Index>& known = impl_->meaning.categories;
  for (const Index column : columns) {
    if (std::find(known.begin(), known.end(), column) == known.end()) known.push_back(column);
  }
  impl_->pass_meaning();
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

Index Forecaster::next_position() const { return impl_->next_position(); }

Placement Forecaster::place(const std::vector<Index>& positions, VectorView y, MatrixView exog,
                            const Progress& progress) {
  Placement placed{Trace(y.size(), 1), std::vector<bool>(y.size())};
  if (y.size() == 0 && exog.rows() == 0 && positions.empty()) return placed;
  impl_->check_exog("exog", exog, y.size(), "each value of y");
  impl_->check_positions(positions, y.size());
  const Index end = positions.back() + 1;
  detail::Ticker ticker(progress, y.size());
  if (!impl_->series) {
    impl_->start(exog.cols());
    impl_->first_position = positions[0];
  }
  const Index passed =
      std::lower_bound(positions.begin(), positions.end(), next_position()) - positions.begin();
  const double nan = detail::kNan;
  for (Index at = 0; at < passed; ++at)
    placed.trace(at) = {nan, nan, nan, nan, detail::read_listed_value(options(), y[at]), false};
  if (passed > 0) impl_->revise(positions, passed, y, exog, placed, ticker);
  for (Index at = passed; at < y.size(); ++at) {
    impl_->skip_to(positions[at], end, ticker);
    placed.trace(at) = impl_->update(y[at], exog, at, end - 1 - positions[at]);
    placed.is_learned[at] = true;
    ticker.advance();
  }
  ticker.finish();
  return placed;
}

Distribution Forecaster::distribution(Index steps, MatrixView exog, VectorView levels) const {
  if (steps < 1) fail("steps must be positive, got ", steps, "; use 1 for the next value");
  if (steps > options().horizon) {
    fail("steps is ", steps, ", but the model learns only horizon=", options().horizon,
         " step(s) ahead; make it with horizon=", steps, ", or use simulate, which has no bounds");
  }
  impl_->check_exog("exog", exog, steps, "each step ahead");
  const std::vector<double> wanted = checked_levels(levels);
  if (!impl_->series || !impl_->series->has_values()) {
    const std::vector<double> unknown(steps, detail::kNan);
    return {unknown,
            unknown,
            unknown,
            unknown,
            Matrix(steps, levels.size(), detail::kNan),
            Matrix(steps, detail::kFirstInputPart + exog.cols(), detail::kNan),
            unknown};
  }
  Matrix rows(steps, exog.cols());
  for (Index at = 0; at < steps; ++at) impl_->plan_row(exog, at, rows.row(at));
  return impl_->series->forecast(rows, wanted, impl_->first_position);
}

Distribution Forecaster::cumulative(Index steps, MatrixView exog, VectorView levels) const {
  const std::vector<double>& fine = detail::total_levels();
  return detail::running_total(distribution(steps, exog, fine), fine, checked_levels(levels),
                               options().confidence_level);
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

Forecaster Forecaster::read(detail::Archive& archive) {
  auto impl = std::make_unique<Impl>();
  impl->serialize(archive);
  return Forecaster(std::move(impl));
}

Forecaster Forecaster::from_bytes(std::string_view bytes) {
  return detail::restore(bytes, kKind, read);
}

std::string detail::PackedSeries::pack(const Forecaster& model, std::size_t expected_bytes) {
  std::string body, kind = kKind, metadata;
  body.reserve(expected_bytes);
  Archive archive(body);
  archive.field("kind", kind);
  archive.field("metadata", metadata);
  model.write(archive);
  return body;
}

Forecaster detail::PackedSeries::unpack(std::string_view body) {
  return restore(Body{body, kVersion}, kKind, Forecaster::read);
}

Forecaster Forecaster::load(const std::filesystem::path& path) {
  return from_bytes(read_saved(path));
}

}  // namespace surefoot

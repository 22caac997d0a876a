#include "forecast/series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "forecast/combiner.hpp"
#include "forecast/options.hpp"
#include "forecast/plain_smoother.hpp"
#include "support/ablation.hpp"

namespace surefoot::detail {
namespace {

// Turns the steps' distributions into what a user gets: on the values that the series can take,
// and within the range.
Distribution publish(const std::vector<StepOutlook>& steps, const Support& support,
                     const ValueRange& range, std::vector<double> levels, double confidence) {
  const Index asked = length(levels);
  levels.insert(levels.end(), {(1 - confidence) / 2, (1 + confidence) / 2});
  const std::vector<QuantileLevel> places(levels.begin(), levels.end());
  std::vector<double> floors;
  for (const double level : levels) floors.push_back(support.floor(level));

  Distribution result{{}, {}, {}, {}, Matrix(length(steps), asked), {}, {}};
  for (Index at = 0; at < length(steps); ++at) {
    const StepOutlook& step = steps[at];
    // A temperature may fall through 0 for the first time. Its points still stop there.
    const bool heads_through = step.median() < 0 && !support.has_firm_floor();
    const auto quantile = [&](Index i) {
      return range.confine_above(support.nearest(places[i].of(step.quantiles)),
                                 heads_through && levels[i] < 0.5 ? -kInfinity : floors[i]);
    };
    for (Index i = 0; i < asked; ++i) result.quantiles(at, i) = quantile(i);
    const double mean = range.confine_above(step.mean, support.floor(0.5));
    result.median.push_back(
        range.confine_above(support.nearest(step.median()), support.floor(0.5)));
    result.mean.push_back(mean);
    result.lower.push_back(std::min(quantile(asked), mean));
    result.upper.push_back(std::max(quantile(asked + 1), mean));
  }
  return result;
}

// Of the values as they came, whose spikes the context has judged.
Support support_of(const std::vector<double>& values, const Context& context) {
  Support support;
  for (Index t = 0; t < length(values); ++t) {
    if (context.is_believed(t, values[t])) support.see(values[t]);
  }
  return support;
}

// The network weighs a last value that may be a lasting shift by its chance. Beyond this many
// ranges of the others, even a small chance would carry the mean and the bounds away.
constexpr float kWildRanges = 5;
constexpr Index kLeastRowsForRange = 20;

bool ends_wild(const Context& context) {
  const Index last = context.rows() - 1;
  if (last < kLeastRowsForRange || context.is_zero[last] > 0) return false;  // 0 is a closure.
  const auto [least, most] = std::minmax_element(&context.kept[0], &context.kept[last]);
  const float room = kWildRanges * (*most - *least), value = context.kept[last];
  return room > 0 && (value > *most + room || value < *least - room);
}

}  // namespace

Series::Series(const ForecasterOptions& options, const std::optional<SeasonSearch>& search,
               Index columns, const RowMeaning& meaning)
    : options_(options),
      meaning_(meaning),
      search_(search),
      window_(capacity(columns), columns),
      stream_(options, cycles(), columns),
      record_(options, network_cycles()) {
  set_categories();
}

void Series::set_meaning(const RowMeaning& meaning) {
  meaning_ = meaning;
  const Index rows = capacity(window_.columns());
  if (rows != window_.capacity()) window_.set_capacity(rows);
  set_categories();
}

void Series::set_categories() {
  for (const Index column : meaning_.categories) stream_.set_category(column);
}

Cycles Series::cycles() const { return search_ ? search_->cycles() : given_cycles(options_); }

Index Series::capacity(Index columns) const {
  const Index searched = search_ && !search_->is_over() ? SeasonSearch::kMaxRows : 0;
  const Index wanted =
      std::max({context_length(cycles()), searched, rows_for_effects(meaning_, cycles(), columns)});
  return options_.window.value_or(std::min(wanted, largest_window(columns)));
}

Step Series::update(double value, double given, const double* exog, Index rows_to_come) {
  const Step step = stream_.update(value, exog);
  window_.append(
      given, std::abs(value) > kLargestValue ? Window::Kind::kFlagged : Window::Kind::kPlain, exog);
  record_.advance(stream_, window_, window_.rows() - 1, rows_to_come);
  if (search_ && search_->is_due(window_)) {
    const bool has_changed = search_->search(window_);
    window_.set_capacity(std::max(capacity(window_.columns()), window_.rows()));
    if (has_changed) learn_again(rows_to_come);
    window_.set_capacity(capacity(window_.columns()));
  }
  return step;
}

void Series::revise(Window window, Index newest) {
  window_ = std::move(window);
  window_.set_capacity(capacity(window_.columns()));
  // The averages among the lags have forgotten a row that is this much older.
  constexpr Index kLagMemory = 200;
  const Index span = options_.lags + kLagMemory, last = window_.last_value_row(window_.rows());
  if (!stream_.tracker() || last < 0 || window_.step(last) + 1 < window_.steps() ||
      window_.steps() - newest > span)
    return;

  // The context has the values without their spikes and gaps.
  std::vector<double> values;
  const Index length_read = context_length(cycles());
  window_.read(last, length_read, length_read, values);
  Context context;
  context.read(values, cycles());
  for (Index t = 0; t < length(values); ++t) {
    if (std::isnan(values[t]) || context.kept[t] != context.raw[t])
      values[t] = context.centre + context.unit * context.kept[t];
  }
  values.erase(values.begin(), values.end() - std::min(span, length(values)));
  Matrix inputs(length(values), window_.columns());
  std::fill_n(inputs.data(), inputs.size(), kNan);
  window_.walk_back(last, inputs.rows(), length_read, [&](Index row, Index age) {
    std::copy_n(window_.inputs(row), inputs.cols(), inputs.row(inputs.rows() - 1 - age));
  });
  stream_.read_again(values, inputs);
}

// With the season that the search has just found.
void Series::learn_again(Index rows_to_come) {
  stream_ = SeriesStream(options_, cycles(), window_.columns());
  record_ = Record(options_, network_cycles());
  set_categories();
  const std::vector<double> no_inputs(window_.columns(), kNan);
  const Index cycle = std::max<Index>(cycles().long_period, 1), rows = window_.rows();
  for (Index row = 0; row < rows; ++row) {
    const Index later = rows - 1 - row + rows_to_come;
    stream_.update(window_.value(row), window_.inputs(row));
    record_.advance(stream_, window_, row, later);
    const Index next = row + 1 < rows ? window_.step(row + 1) : window_.steps();
    for (Index left = (next - window_.step(row) - 1) % cycle; left > 0; --left) {
      stream_.update(kNan, no_inputs.data());
      record_.advance(stream_, window_, row, later);
    }
  }
}

std::optional<Effects> Series::find_effects(const Window& window, const Matrix& exog,
                                            Index first_position) const {
  if (rows_for_effects(meaning_, cycles(), window.columns()) == 0) return {};
  return Effects(window, exog, meaning_, first_position, cycles());
}

Distribution Series::forecast(const Matrix& exog, const std::vector<double>& levels,
                              Index first_position) const {
  const bool bridges = options_.max_burst > 0 && std::isfinite(options_.outlier_threshold);
  return forecast_from(window_, bridges, exog, levels, first_position);
}

Distribution Series::forecast_from(const Window& window, bool skips_wild_end, const Matrix& exog,
                                   const std::vector<double>& levels, Index first_position) const {
  const Index origin = window.last_value_row(window.rows()), count = exog.rows();
  const Index gap = window.steps() - 1 - window.step(origin);
  const std::optional<Effects> effects = find_effects(window, exog, first_position);
  const Outlook outlook = effects ? Outlook(effects->adjusted(), network_cycles())
                                  : Outlook(window, origin, network_cycles());
  if (skips_wild_end && ends_wild(outlook.context()) &&
      uses_rule("a wild last value is left out of the forecast")) {
    Window without = window;
    without.flag(origin);
    return forecast_from(without, false, exog, levels, first_position);
  }
  std::vector<Index> steps(count);
  std::iota(steps.begin(), steps.end(), gap + (effects ? effects->closed_since() : 0));
  std::vector<StepOutlook> ahead(count);
  outlook.predict(steps.data(), count, ahead.data());

  Matrix parts(count, kFirstInputPart + exog.cols());
  for (Index at = 0; at < count && effects; ++at) effects->put_back(at, ahead[at], parts.row(at));
  const std::vector<Index>& ladder = record_.ladder();
  join_free_run(ahead, gap, exog,
                effects ? effects->gains(ladder) : std::vector<double>(ladder.size(), 1));
  for (Index at = 0; at < count && effects; ++at) {
    if (effects->closure(at)) ahead[at] = {};
  }

  const Context& context = outlook.context();
  Support support = effects ? support_of(effects->given(), context) : context.support;
  if (exog.cols() > 0) support.forget_packs();
  Distribution result = publish(ahead, support, stream_.range(), levels, options_.confidence_level);
  for (Index at = 0; at < count; ++at)
    parts(at, kBasePart) =
        result.median[at] - std::accumulate(parts.row(at), parts.row(at + 1), 0.0);
  result.parts = std::move(parts);
  result.persistence =
      PlainSmoother(context.clean, context.weights.values(), context.period, context.cycle)
          .persistence(count);
  return result;
}

// `gap` is the steps since the last value.
void Series::join_free_run(std::vector<StepOutlook>& ahead, Index gap, const Matrix& exog,
                           const std::vector<double>& gains) const {
  const Tracker* const tracker = stream_.tracker();
  if (!tracker) return;
  const Combiner joined(record_, gains, tracker->scales().deviation());
  Exogenous exogenous = stream_.exogenous();
  StepScratch work = tracker->model().workspace();
  FreeRun free_run(options_.lags);
  free_run.start(*tracker);
  double novelty = 1;
  for (Index at = 0; at < length(ahead); ++at) {
    const KnownStep known = stream_.read_inputs(exogenous, exog.row(at), at);
    novelty = std::max(novelty, exogenous.novelty());
    const double value = stream_.range().confine(free_run.step(*tracker, exogenous, known, work));
    ahead[at] = joined(ahead[at], {value, novelty}, gap + at + 1);
  }
}

void Series::serialize_parts(Archive& archive) {
  archive.part("window", window_);
  archive.part("stream", stream_);
  archive.part("record", record_, stream_);
}

void Series::serialize(Archive& archive) const {
  auto& self = const_cast<Series&>(*this);  // Saving only reads.
  if (search_) archive.part("season_search", *self.search_);
  self.serialize_parts(archive);
}

Series Series::load(Archive& archive, const ForecasterOptions& options, Index columns,
                    const RowMeaning& meaning) {
  std::optional<SeasonSearch> search;
  if (searches_season(options)) archive.part("season_search", search.emplace());
  const Cycles cycles = search ? search->cycles() : given_cycles(options);
  archive.expect_bytes(least_saved_bytes(options, cycles, columns), "state");
  Series series(options, search, columns, meaning);
  series.serialize_parts(archive);
  return series;
}

}  // namespace surefoot::detail

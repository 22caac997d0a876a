#include "forecast/effects/regression.hpp"

#include <algorithm>
#include <numeric>

#include "elm/algebra.hpp"
#include "forecast/effects/block_ridge.hpp"
#include "forecast/effects/calendar_features.hpp"
#include "forecast/effects/input_features.hpp"
#include "forecast/effects/prewhitener.hpp"
#include "forecast/effects/target.hpp"
#include "robust/averages.hpp"

namespace surefoot::detail {
namespace {

// On days a third fit gains under 1%, and with more columns it would take a third of the time.
constexpr Index kColumnsForThirdFit = 72;
constexpr double kLargestPrior = 0.1;  // A coefficient's variance, in squared ranges of the series.
// Among rare sales, the error at this quantile counts as one deviation. Otherwise each sale would
// be an outlier, and a promotion would hardly move the mean.
constexpr float kLargeSale = 0.97f;
constexpr double kLeastFactor = 0.1;  // On rare sales.
// Events differ from one another by at least this share of their squared size.
constexpr double kLeastEventShare = 0.02;
constexpr float kCalmShare = 0.7f;    // Of the rows, those with the least effects.
constexpr float kRecentDecay = 0.9f;  // Of what the network takes into its level.
constexpr Index kRecentRows = 64;

class Regression {
 public:
  Regression(EffectsTarget target, const Timeline& timeline)
      : target_(std::move(target)),
        timeline_(timeline),
        past_(timeline.past),
        rows_(std::max(target_.count - static_cast<double>(timeline.cycle) - 2, 2.0)),
        table_(timeline.rows()),
        rest_(target_.scales.back().values) {}

  std::optional<FittedEffects> run(const std::vector<EffectInput>& inputs, bool has_dates) {
    const CalendarFeatures calendar(timeline_, target_.seen, has_dates);
    calendar.add_smooth(table_);
    if (table_.columns.empty() && inputs.empty()) return {};
    filter_.emplace(timeline_, target_.seen, rest_);
    const std::vector<Row> shapes =
        season_shapes(filter_->profile(rest_), seen_shares(), timeline_);
    add_input_features(table_, inputs, timeline_, shapes);
    if (table_.columns.empty()) return {};
    table_.open_block(kBasePart);  // A trend must not pose as an effect, but it is the network's.
    table_.add_each([&](Index t) { return std::min(static_cast<double>(t) / past_, 1.0) - 0.5; });

    reweigh(filter_->target_errors(), 1);
    fit();
    const std::vector<bool> has_date = calendar.add_fine(table_, errors_, shapes);
    for (Index t = 0; t < past_; ++t) weights_[t] = has_date[t] ? target_.seen[t] : weights_[t];
    if (has_effects()) fit();
    const bool is_costly =
        timeline_.pace == Pace::kDaily && length(table_.columns) > kColumnsForThirdFit;
    if (has_effects() && !is_costly) fit();
    if (!has_effects()) return {};
    return result(kFirstInputPart + timeline_.inputs.rows());
  }

 private:
  bool has_effects() const {
    return std::any_of(table_.columns.begin(), table_.columns.end(),
                       [](const FeatureColumn& column) { return column.part != kBasePart; });
  }

  double widening() const { return std::sqrt(rows_ / std::max(rows_ - ridge_.spent, rows_ / 4)); }

  Row seen_shares() const {
    Row shares(timeline_.cycle);
    const auto each = static_cast<float>(timeline_.cycle) / static_cast<float>(past_);
    for (Index t = 0; t < past_; ++t) shares[t % timeline_.cycle] += each * target_.seen[t];
    return shares;
  }

  void reweigh(const Row& errors, double widening) {
    Row sizes;
    sizes.reserve(past_);
    double mean = 0;
    for (Index t = 0; t < past_; ++t) {
      if (target_.seen[t] > 0) mean += sizes.emplace_back(std::abs(errors[t]));
    }
    // Where most errors are about 0, as with rare sales, their median says nothing.
    const double median = rank_quantile(sizes.data(), length(sizes), 0.5f);
    double deviation = std::max(kMedianToDeviation * median, 0.9 * mean / target_.count);
    if (target_.has_rare_sales)
      deviation =
          std::max<double>(deviation, rank_quantile(sizes.data(), length(sizes), kLargeSale));
    const auto inverse = static_cast<float>(1 / (widening * deviation + 1e-6));
    constexpr auto kDof = static_cast<float>(kEffectsDof);
    weights_.resize(past_);
    for (Index t = 0; t < past_; ++t) {
      const float score = errors[t] * inverse;
      weights_[t] = target_.seen[t] * std::min((kDof + 1) / (kDof + score * score), 1.0f);
    }
  }

  // The sum of the live columns that `counts`, for every row.
  template <class Counts>
  Row sum(const BlockRidge& ridge, Counts counts) const {
    Row total(timeline_.rows());
    for (Index i = 0; i < length(ridge.live); ++i) {
      const FeatureColumn& column = table_.columns[ridge.live[i]];
      const auto beta = static_cast<float>(ridge.coefficients[i] * counts(column));
      for (Index t = 0; t < length(total) && beta != 0; ++t) total[t] += beta * column.values[t];
    }
    return total;
  }

  // In the series' own units, with a charge for the degrees of freedom.
  double cost(const TargetScale& scale, const BlockRidge& ridge, const Row& errors) const {
    Row factors(past_);
    for (Index t = 0; t < past_; ++t) factors[t] = -errors[t] * static_cast<float>(scale.unit);
    if (scale.shift) kernels().ahead.exp(factors.data(), past_);
    double total = 0;
    for (Index t = 0; t < past_; ++t) {
      total +=
          weights_[t] * std::abs(scale.shift ? (target_.values[t] + *scale.shift) * (factors[t] - 1)
                                             : errors[t] * scale.unit);
    }
    return total * std::exp(ridge.spent / rows_);
  }

  // Such effects explain under half of the variance. A logarithm would miss their mean.
  bool are_weak_on_rare_sales(const Row& errors) const {
    return target_.has_rare_sales &&
           2 * variance(errors, true) >
               variance(filter_->filter({&target_.scales[0].values})[0], true);
  }

  // Keeps the better scale, and the columns that have not vanished.
  void fit() {
    filter_.emplace(timeline_, weights_, rest_);
    std::vector<TargetScale>& scales = target_.scales;
    std::vector<const Row*> columns;
    std::vector<Index> blocks;
    for (const FeatureColumn& column : table_.columns) {
      columns.push_back(&column.values);
      blocks.push_back(column.block);
    }
    for (const TargetScale& scale : scales) columns.push_back(&scale.values);
    const Matrix gram = filter_->gram(columns);

    std::vector<BlockRidge> ridges(scales.size(), ridge_);
    std::vector<Row> effects(scales.size()), left(scales.size());
    columns.clear();
    for (Index k = 0; k < length(scales); ++k) {
      const double most = kLargestPrior * scales[k].range * scales[k].range;
      ridges[k].fit({gram, length(blocks) + k, blocks, rows_, filter_->overlap(), most});
      effects[k] =
          sum(ridges[k], [](const FeatureColumn& column) { return column.part != kBasePart; });
      left[k] =
          sum(ridges[k], [](const FeatureColumn& column) { return column.part == kBasePart; });
      for (Index t = 0; t < past_; ++t)
        left[k][t] = scales[k].values[t] - effects[k][t] - left[k][t];
      columns.push_back(&left[k]);
    }
    std::vector<Row> errors = filter_->filter(columns);
    const bool multiplies =
        length(scales) > 1 && !are_weak_on_rare_sales(errors[0]) &&
        cost(scales[1], ridges[1], errors[1]) < cost(scales[0], ridges[0], errors[0]);
    if (length(scales) > 1) scales.erase(scales.begin() + !multiplies);
    ridge_ = std::move(ridges[multiplies]);
    errors_ = std::move(errors[multiplies]);

    std::vector<FeatureColumn> live;
    for (Index& place : ridge_.live) {
      live.push_back(std::move(table_.columns[place]));
      place = length(live) - 1;
    }
    table_.columns = std::move(live);
    effect_ = std::move(effects[multiplies]);
    for (Index t = 0; t < past_; ++t) rest_[t] = scales[0].values[t] - effect_[t];
    reweigh(errors_, widening());
  }

  double variance(const Row& values, bool of_seen) const {
    double count = 0, total = 0, squares = 0;
    for (Index t = 0; t < past_; ++t) {
      const double weight = of_seen ? target_.seen[t] : 1;
      count += weight;
      total += weight * values[t];
      squares += weight * values[t] * values[t];
    }
    return (squares - total * total / count) / count;
  }

  // What the doubt about the coefficients adds to each step, beyond what the network has seen.
  std::vector<double> coefficient_variances() const {
    std::vector<Index> phases(timeline_.rows());
    for (Index t = 1; t < length(phases); ++t)
      phases[t] = phases[t - 1] + 1 < timeline_.cycle ? phases[t - 1] + 1 : 0;
    Matrix news(timeline_.horizon, length(table_.columns));
    for (Index j = 0; j < news.cols(); ++j) {
      if (table_.columns[j].part == kBasePart) continue;
      const Row &x = table_.columns[j].values, usual = filter_->profile(x);
      const auto unusual = [&](Index t) { return x[t] - usual[phases[t]]; };
      float recent = 0, weight = 1e-3f;
      for (Index t = std::max<Index>(past_ - kRecentRows, 0); t < past_; ++t) {
        recent = kRecentDecay * recent + weights_[t] * unusual(t);
        weight = kRecentDecay * weight + weights_[t];
      }
      for (Index at = 0; at < news.rows(); ++at)
        news(at, j) =
            unusual(timeline_.first_ahead() + at) - filter_->level_share() * recent / weight;
    }
    const Matrix whitened = elm::times(news, ridge_.root, elm::Shape::kUpper);
    std::vector<double> variances;
    for (Index at = 0; at < news.rows(); ++at)
      variances.push_back(elm::dot(whitened.row(at), whitened.row(at), news.cols()));
    return variances;
  }

  // The squared size of each row's effect, beyond that of its phase and of the rows before it.
  Row event_sizes() const {
    const Row usual = filter_->profile(effect_);
    const float decay = level_decays(timeline_.season)[2];
    Row sizes(effect_.size());
    float total = 0, weight = 1e-3f;
    for (Index t = 0; t < length(sizes); ++t) {
      const float unusual = effect_[t] - usual[t % timeline_.cycle],
                  size = unusual - total / weight;
      sizes[t] = size * size;
      total = decay * total + unusual + Prewhitening::kTiny;
      weight = decay * weight + 1;
    }
    return sizes;
  }

  // A time of year that has passed only once may have had an accident, and no season.
  Row unconfirmed_changes() const {
    Row changes(timeline_.horizon);
    const std::vector<Index>& days = timeline_.days;
    const Index first =
        std::find(target_.seen.begin(), target_.seen.end(), 1.0f) - target_.seen.begin();
    const auto is_once = [&](Index t) {
      return static_cast<double>(days[t] - days[first]) < 2 * kDaysInYear;
    };
    if (days.empty() || !is_once(timeline_.first_ahead())) return changes;
    const Row year =
        sum(ridge_, [](const FeatureColumn& column) { return column.part == kYearPart; });
    for (Index at = 0, t = timeline_.first_ahead(); at < timeline_.horizon; ++at, ++t) {
      changes[at] = is_once(t) ? year[t] - year[past_ - 1] : 0;
    }
    return changes;
  }

  // Fits the squared errors as calm + share · size.
  std::pair<double, double> calm_and_share(const Row& sizes) const {
    Row sample;
    for (Index t = 0; t < past_; ++t) {
      if (target_.seen[t] > 0) sample.push_back(sizes[t]);
    }
    const float limit = rank_quantile(sample.data(), length(sample), kCalmShare);
    double calm = 0, count = 0, cross = 0, squares = 1e-12;
    for (Index t = 0; t < past_; ++t) {
      const float counts = sizes[t] <= limit ? target_.seen[t] : 0;
      calm += counts * errors_[t] * errors_[t];
      count += counts;
    }
    calm = calm / count + 1e-12;
    for (Index t = 0; t < past_; ++t) {
      const double spread = calm + 0.1 * sizes[t];
      const double weight = target_.seen[t] * sizes[t] / (spread * spread);
      cross += weight * (errors_[t] * errors_[t] - calm);
      squares += weight * sizes[t];
    }
    return {calm, std::clamp(cross / squares, kLeastEventShare, 1.0)};
  }

  FittedEffects result(Index parts) {
    const TargetScale& scale = target_.scales[0];
    FittedEffects found;
    found.shift = scale.shift;
    found.parts = Matrix(timeline_.horizon, parts);
    found.doubts = coefficient_variances();
    found.sizes.resize(parts);
    found.widening = widening();
    found.whole = scale.values;
    found.rest = rest_;
    found.weights = weights_;
    // Weak effects on rare sales become factors, which leave 0 at 0.
    double unit = scale.unit;
    const double usual =
        target_.mean - unit * std::accumulate(&effect_[0], &effect_[past_], 0.0) / past_;
    const bool as_factors = target_.has_rare_sales && !scale.shift && usual > 0 &&
                            variance(effect_, false) < variance(errors_, true);
    if (as_factors) {
      unit /= usual;
      found.shift = 0;
    }
    for (const float effect : effect_)
      found.total.push_back(as_factors ? std::log(std::max(1 + unit * effect, kLeastFactor))
                                       : unit * effect);

    for (Index part = kBasePart + 1; part < parts; ++part) {
      const auto share = [part](const FeatureColumn& column) {
        return 0.5 * (column.part == part) + 0.5 * (column.other_part == part);
      };
      if (std::none_of(table_.columns.begin(), table_.columns.end(), share)) continue;
      const Row effect = sum(ridge_, share);
      for (Index at = 0; at < timeline_.horizon; ++at)
        found.parts(at, part) = unit * effect[timeline_.first_ahead() + at];
      const auto acting = static_cast<double>(past_ - std::count(&effect[0], &effect[past_], 0.0f));
      found.sizes[part] =
          unit * std::sqrt(kernels().ahead.dot(effect.data(), effect.data(), past_) / (acting + 1));
    }

    const Row sizes = event_sizes(), unconfirmed = unconfirmed_changes();
    const auto [calm, share] = calm_and_share(sizes);
    for (Index at = 0, t = timeline_.first_ahead(); at < timeline_.horizon; ++at, ++t) {
      const double slope = as_factors ? unit * std::exp(-std::max(found.total[t], 0.0)) : unit;
      found.doubts[at] = slope * slope * (found.doubts[at] + share * sizes[t]);
      found.unconfirmed.push_back(slope * unconfirmed[at]);
    }
    for (Index t = 0; t < past_; ++t) {
      found.excess.push_back(as_factors ? 0
                                        : unit * target_.seen[t] * errors_[t] *
                                              (1 - std::sqrt(calm / (calm + share * sizes[t]))));
    }
    return found;
  }

  EffectsTarget target_;
  const Timeline& timeline_;
  Index past_;
  double rows_;  // Those that are fitted, less what the filter spends.
  FeatureTable table_;
  BlockRidge ridge_;
  std::optional<Prewhitener> filter_;
  Row effect_;                   // (rows)
  Row rest_, weights_, errors_;  // (past)
};

}  // namespace

std::optional<FittedEffects> fit_effects(const std::vector<double>& values,
                                         const Timeline& timeline,
                                         const std::vector<EffectInput>& inputs, bool has_dates) {
  EffectsTarget target(values);
  if (target.scales.empty()) return {};
  return Regression(std::move(target), timeline).run(inputs, has_dates);
}

}  // namespace surefoot::detail

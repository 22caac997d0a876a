// The features of a forecast's origin: how well each view fits, and how the series moves.
#include <cmath>
#include <numeric>

#include "forecast/ahead/features.hpp"

namespace surefoot::detail {
namespace {

// Block b holds the rows that are from kBlockAges[b] to under kBlockAges[b + 1] steps old.
constexpr Index kBlockAges[kBlocks + 1] = {0,  1,  2,  3,  4,  6,   8,   12,
                                           18, 24, 36, 48, 96, 192, 384, Index{1} << 40};
constexpr Index kRoughnesses = 5;
constexpr Index kLongSpan = 600;          // Rows over which slow statistics are taken.
constexpr float kLeastRoughness = 0.02f;  // In units, so that views which fit exactly tie.
// The noise has this share of the recent steps, and at least the second, in units.
constexpr float kRecentShare = 0.8f, kLeastNoise = 0.01f;
constexpr float kNoFloor = -1e9f;

using Roughness = std::array<float, kRoughnesses>;

class OriginDescriber {
 public:
  OriginDescriber(const Context& context, const Views& views, Summary& summary, OriginFeatures& out)
      : context_(context),
        weights_(context.weights),
        views_(views),
        summary_(summary),
        z_(summary.adjusted),
        out_(out),
        rows_(context.rows()),
        period_(context.period) {}

  void run() {
    blend_views();
    summarise();
    write_levels();
    write_slopes();
    InputWriter inputs(out_.inputs, kOriginInputs, summary_.noise);
    write_fits(inputs);
    write_path(inputs);
    write_variogram(inputs);
    write_smoothers(inputs);
    write_cycle_changes(inputs);
    write_rests(inputs);
    write_distribution(inputs);
    write_sizes(inputs);
    inputs.finish();
  }

 private:
  // A lag that the rows cannot span is cut to one that they can.
  Index spanned(Index lag) const { return std::min(lag, std::max<Index>(rows_ - 2, 1)); }

  float change(const Row& x, Index lag, Index span, float slope = 0) const {
    return weights_.change(x, spanned(lag), span, slope);
  }

  float block_mean(const Row& x, Index block) const {
    return weights_.mean(x, rows_ - kBlockAges[block + 1], rows_ - kBlockAges[block]);
  }

  // A spell of wild values counts no more than large ordinary changes.
  float usual_change(const Row& x, Index lag, Index span) const {
    return weights_.change(x, spanned(lag), span, 0, kLargestUsualChange * context_.reach);
  }

  Roughness roughness(const Row& x) const {
    const Index third = period_ / 3 + 1, near = 2 * context_.near();
    return {usual_change(x, 1, rows_), usual_change(x, third, rows_), change(x, 1, near),
            change(x, third, near), change(x, period_ / 2 + 1, context_.recent())};
  }

  // share ∝ roughness⁻⁸
  void blend_views() {
    auto& shares = summary_.shares;
    for (Index v = 0; v < kViews; ++v) {
      roughness_[v] = v > 0 && period_ == 1 ? roughness_[0] : roughness(views_[v].adjusted);
      shares[v] = roughness_[v][0] + roughness_[v][1] + kLeastRoughness;
    }
    const float least = *std::min_element(shares.begin(), shares.end());
    for (float& share : shares) {
      share = least / share;
      for (int squaring = 0; squaring < 3; ++squaring) share *= share;
      if (share < 1e-6f) share = 0;  // Or subnormal numbers would slow all that follows.
    }
    const float total = std::accumulate(shares.begin(), shares.end(), 0.f);
    z_.assign(rows_, 0);
    for (Index v = 0; v < kViews; ++v) {
      const float share = shares[v] /= total;
      for (Index t = 0; t < rows_; ++t) z_[t] += share * views_[v].adjusted[t];
    }
  }

  void summarise() {
    float last[5];
    const Index count = std::min<Index>(rows_, std::size(last));
    std::copy_n(z_.end() - count, count, last);
    summary_.level = rank_quantile(last, count, 0.5f);
    // In the first cycle the views fit exactly, and show no noise.
    const auto freedom = static_cast<float>(rows_ - period_ + 1);
    summary_.noise = kRecentShare * change(z_, 1, context_.recent()) +
                     (1 - kRecentShare) * usual_change(z_, 1, rows_) + kLeastNoise +
                     1 / (freedom * freedom);
    summary_.quick_rise = weights_.rise(context_.clean, period_, period_);
    summary_.slow_rise = weights_.rise(context_.clean, period_, 4 * period_);
    summary_.long_rise = weights_.rise(context_.clean, context_.cycle, period_);
    out_.level = summary_.level;
    out_.noise = summary_.noise;
    out_.floor = context_.support.has_firm_floor() ? context_.zero : kNoFloor;
  }

  void write_levels() {
    for (Index b = 0; b < kBlocks; ++b) {
      for (Index v = 0; v < kViews; ++v) out_.levels[v][b] = block_mean(views_[v].adjusted, b);
      const Index end = std::min(rows_, kBlockAges[b + 1]);
      out_.ages[b] = kBlockAges[b] < end ? static_cast<float>(kBlockAges[b] + end - 1) / 2 : -1;
    }
    const Index spans[kMeans] = {period_ * (12 / period_ + 1), period_ * (60 / period_ + 1), rows_};
    for (Index i = 0; i < kMeans; ++i)
      out_.means[i] = weights_.mean(context_.raw, rows_ - spans[i], rows_);
  }

  // The last step, the mean step, least-squares lines, and medians of the change over one period.
  void write_slopes() {
    float* slope = out_.slopes;
    *slope++ = z_.back() - z_[std::max<Index>(rows_ - 2, 0)];
    *slope++ = (z_.back() - z_[0]) / static_cast<float>(std::max<Index>(rows_ - 1, 1));
    double sum = 0, moment = 0, age = 0;
    Index t = rows_;
    for (const Index span : {Index{4}, Index{8}, Index{16}, Index{36}, Index{96}, rows_}) {
      for (; t > std::max<Index>(rows_ - span, 0); ++age) {
        sum += z_[--t];
        moment += age * z_[t];
      }
      *slope++ = static_cast<float>(12 * ((age - 1) / 2 * sum - moment) /
                                    (age * std::max(age * age - 1, 1.0)));
    }
    summary_.mean_step = out_.slopes[1];
    summary_.line_slope = slope[-1];
    summary_.line_end = static_cast<float>(sum / age + slope[-1] * (age - 1) / 2);
    for (const Index span : {std::max<Index>(period_, 9), 3 * period_ + 20}) {
      *slope++ = quantile_of(std::min(span, rows_ - period_), 0.5f, [&](Index at) {
        return (context_.clean[at] - context_.clean[at - period_]) / static_cast<float>(period_);
      });
    }
  }

  // Of `value(t)` over the last `span` rows, of which it takes at most 64 or so.
  template <class Value>
  float quantile_of(Index span, float level, Value value) const {
    std::array<float, 64> values;
    const Index stride = span / length(values) + 1;
    Index count = 0;
    for (Index age = 0; age < span; age += stride) values[count++] = value(rows_ - 1 - age);
    return rank_quantile(values.data(), count, level);
  }

  void write_fits(InputWriter& inputs) const {
    const Roughness blended = roughness(z_);
    for (Index kind = 0; kind < kRoughnesses; ++kind) {
      for (const Roughness& view : roughness_) inputs.ratio(view[kind], blended[kind]);
      inputs.size(blended[kind]);
    }
  }

  void write_path(InputWriter& inputs) const {
    for (Index b = 0; b < kBlocks; ++b)
      inputs.difference(out_.ages[b] < 0 ? 0 : block_mean(z_, b) - summary_.level);
    for (Index t = rows_ - 1; t >= rows_ - 8; --t) inputs.difference(t > 0 ? z_[t] - z_[t - 1] : 0);
    const Row &raw = context_.raw, &clean = context_.clean;
    for (Index t = rows_ - 1; t >= rows_ - 4; --t) {
      inputs.difference(t >= 0 ? raw[t] - clean[t] : 0);
      inputs.difference(t >= period_ ? raw[t] - clean[t - period_] : 0);
    }
    for (const float slope : out_.slopes) inputs.difference(4 * slope);
  }

  // How changes grow with the lag tells noise from a walk, a trend or a cycle.
  void write_variogram(InputWriter& inputs) const {
    const auto write = [&](Index lag, Index span, float slope) {
      inputs.ratio(change(z_, lag, span, slope), summary_.noise);
    };
    Index doubling = 1;
    for (float& each : summary_.changes) {
      each = weights_.change(z_, std::min(doubling, (rows_ + 1) / 2), 2 * kLongSpan);
      inputs.ratio(each, summary_.noise);
      doubling *= 2;
    }
    for (const Index lag : {1, 2, 4, 8}) write(lag, kLongSpan, out_.slopes[1]);
    for (const Index span : {4, 12, 48}) write(1, span, out_.slopes[kSlopes - 1]);
  }

  // The recent one-step errors of four exponential smoothers, and of one that follows the slope.
  void write_smoothers(InputWriter& inputs) const {
    constexpr float kRates[] = {0.03f, 0.1f, 0.3f, 0.6f}, kMemory = 0.99f;
    const Index first = std::max<Index>(rows_ - 200, 0);
    std::array<float, 4> levels, errors{};
    levels.fill(z_[first]);
    float total = 0, slope = out_.slopes[1], slope_error = 0;
    for (Index t = first + 1; t < rows_; ++t) {
      const float weight = weights_.values()[t], step = z_[t] - z_[t - 1];
      total = kMemory * total + weight;
      const float early_rate = 1 / (total + 1);
      for (std::size_t i = 0; i < levels.size(); ++i) {
        errors[i] = kMemory * errors[i] + weight * std::abs(z_[t] - levels[i]);
        levels[i] += std::max(kRates[i], early_rate) * (z_[t] - levels[i]);
      }
      slope_error = kMemory * slope_error + weight * std::abs(step - slope);
      slope = (slope + step) / 2;
    }
    for (const float error : errors) inputs.ratio(error / std::max(total, 1.f), summary_.noise);
    inputs.ratio(slope_error / std::max(total, 1.f), summary_.noise);
  }

  // How well the last cycle would have served as a forecast.
  void write_cycle_changes(InputWriter& inputs) const {
    const Row& clean = context_.clean;
    const Index near = context_.near(), recent = context_.recent(), cycle = context_.cycle;
    for (const float rise : {summary_.quick_rise, summary_.slow_rise, summary_.long_rise})
      inputs.difference(rise);
    inputs.size(change(clean, period_, 4 * near, summary_.slow_rise / static_cast<float>(period_)));
    inputs.size(change(clean, cycle, recent));
    inputs.size(change(clean, cycle, near, summary_.long_rise / static_cast<float>(cycle)));
    inputs.size(change(clean, context_.long_period, recent));
    for (const Index lag : {Index{1}, period_}) {
      const Index first = std::max(period_ + lag, rows_ - recent);
      float sum = 0;
      for (Index t = first; t < rows_; ++t)
        sum += std::abs(clean[t] - clean[t - period_] - clean[t - lag] + clean[t - lag - period_]);
      inputs.size(sum / static_cast<float>(std::max<Index>(rows_ - first, 1)));
    }
  }

  // Zeros, repeats and gaps.
  void write_rests(InputWriter& inputs) const {
    const Row &raw = context_.raw, &is_zero = context_.is_zero;
    for (const Index span : {Index{4}, Index{12}, Index{36}, rows_})
      inputs.number(3 * weights_.mean(is_zero, rows_ - span, rows_));
    inputs.share(1 - weights_.mean(is_zero, 0, rows_));
    inputs.count(std::find(is_zero.rbegin(), is_zero.rend(), 0.f) - is_zero.rbegin());
    const Index since_start = is_zero.end() - std::find(is_zero.begin(), is_zero.end(), 0.f);
    inputs.count(since_start);
    inputs.share(1 - weights_.mean(is_zero, rows_ - since_start, rows_));
    const auto has_moved = [&](float value) { return value != raw.back(); };
    inputs.count(std::find_if(raw.rbegin(), raw.rend(), has_moved) - raw.rbegin() - 1);
    for (const Index span : {context_.near(), rows_}) inputs.share(1 - weights_.share(span));
  }

  // The tails, which set the outer quantiles and the mean.
  void write_distribution(InputWriter& inputs) const {
    const Row& raw = context_.raw;
    const Index first = std::max<Index>(rows_ - kLongSpan, 0);
    const auto [least, most] = std::minmax_element(raw.begin() + first, raw.end());
    for (const float value : {*least, *most}) inputs.difference(value - summary_.level);
    for (const float mean : out_.means) inputs.difference(mean - summary_.level);
    write_tails(inputs, first, [&](Index t) { return raw[t] - out_.means[kMeans - 1]; });
    write_tails(inputs, first, [&](Index t) { return raw[t] - context_.clean[t]; });
    write_tails(inputs, first, [&](Index t) { return z_[t] - z_[t - (t > 0)]; });
    const float mean = weights_.mean(z_, first, rows_);
    write_tails(inputs, first, [&](Index t) { return z_[t] - mean; });
    write_tails(inputs, std::max<Index>(rows_ - 2 * context_.near(), 0),
                [&](Index t) { return z_[t] - mean; });
  }

  // The root mean squares of what lies above 0, and of what lies below.
  template <class Distance>
  void write_tails(InputWriter& inputs, Index first, Distance distance) const {
    float above = 0, below = 0;
    for (Index t = first; t < rows_; ++t) {
      const float each = distance(t);
      above += std::max(each, 0.f) * each;
      below += std::min(each, 0.f) * each;
    }
    for (const float sum : {above, below})
      inputs.size(std::sqrt(sum / static_cast<float>(rows_ - first)));
  }

  void write_sizes(InputWriter& inputs) const {
    const Support& support = context_.support;
    inputs.size(1);
    inputs.size(context_.reach);
    inputs.size(views_.long_spread().back());
    inputs.count(rows_);
    inputs.count(period_ - 1);
    inputs.number(static_cast<float>(rows_) / static_cast<float>(period_) - 1);
    inputs.flag(period_ > 1);
    inputs.flag(context_.cycle > period_);
    inputs.flag(support.has_floor());
    inputs.flag(support.has_firm_floor());
    // Without a floor the distance from 0 means nothing, unless little else is known.
    const bool has_height = support.has_floor() || rows_ < 8;
    inputs.size(has_height ? std::abs(summary_.level - context_.zero) / 3 : 0);
    inputs.size(support.is_whole() ? static_cast<float>(1 / context_.unit) : 0);
  }

  const Context& context_;
  const RowWeights& weights_;
  const Views& views_;
  Summary& summary_;
  Row& z_;  // The blend's adjusted values.
  OriginFeatures& out_;
  Index rows_;
  Index period_;
  std::array<Roughness, kViews> roughness_{};
};

}  // namespace

void describe_origin(const Context& context, const Views& views, Summary& summary,
                     OriginFeatures& out) {
  OriginDescriber(context, views, summary, out).run();
}

}  // namespace surefoot::detail

#include "elm/columns/scaling.hpp"

#include <algorithm>
#include <cmath>

#include "support/checks.hpp"
#include "support/statistics.hpp"

namespace surefoot::detail::elm {
namespace {

constexpr double kFarthest = 1e6;    // in deviations; bounds what an unbounded activation sees
constexpr double kRounding = 4e-16;  // of a value, in half its distance from another
constexpr Index kTrialRows = 2000;   // to compare compressions on
constexpr double kWildest = 1e4;  // in widths; even compressed, wilder values would crowd the rest
constexpr double kLeastWidth = 1e-305;  // Its inverse is still finite.
constexpr double kMaxSkew = 1.001;      // A column more skewed than this is compressed on one side.
constexpr double kMaxTailRatio = 3;     // of the deviation to that of the quartiles, uncompressed

// The widths to try, as powers of two times the deviation: from a logarithm to nearly a line.
constexpr int kLeastWidthPower = -4, kMaxWidthPower = 1;

// The median, but between two values of an odd number too, so that it is no single row's cell.
double middle(Vector values) {
  if (values.size() % 2 == 0 || values.size() < 5) return quantile(values, 0.5);
  const auto centre = values.begin() + length(values) / 2;
  std::nth_element(values.begin(), centre, values.end());
  if (*std::max_element(values.begin(), centre) == *centre) return *centre;
  return *centre + half_offset(*std::min_element(centre + 1, values.end()), *centre);
}

// The deviation of a normal distribution with these values' quartiles.
double quartile_deviation(Vector values) {
  constexpr double kNormalQuartileRange = 1.349;
  const double upper = quantile(values, 0.75);
  return (upper - quantile(values, 0.25)) / kNormalQuartileRange;
}

}  // namespace

SampleMoments::SampleMoments(const Vector& values) {
  const auto count = static_cast<double>(values.size());
  mean = sum(values) / count;
  double second = 0, third = 0;
  for (const double value : values) {
    second += square(value - mean) / count;
    third += square(value - mean) * (value - mean) / count;
  }
  deviation = std::sqrt(second);
  if (deviation > 1e-100) skew = third / (second * deviation);
}

double InputScaler::ColumnScale::unit(double x) const {
  if (std::isnan(x)) return 0;
  return std::clamp(half_offset(x, median) / half_range, -kHuge, kHuge);
}

double InputScaler::ColumnScale::compress(double u) const {
  return width > 0 ? std::asinh(std::clamp((u - knee) / width, -kWildest, kWildest)) : u;
}

Vector InputScaler::ColumnScale::compress(Vector u) const {
  for (double& value : u) value = compress(value);
  return u;
}

void InputScaler::ColumnScale::choose_compression(const Vector& u) {
  const auto is_extreme = [&](double value) {
    return std::abs(value - lowest - 0.5) > 0.5 - 1e-12;
  };
  const Vector trial(u.begin(), u.begin() + std::min(length(u), kTrialRows));
  const SampleMoments plain(u);
  const double core = quartile_deviation(trial);

  // A long tail on one side: something like a logarithm from the other end, the least skewed one.
  if (std::abs(plain.skew) > kMaxSkew && !std::all_of(u.begin(), u.end(), is_extreme)) {
    knee = plain.skew > 0 ? lowest : lowest + 1;
    double least = kInfinity, best = 0;
    for (int power = kLeastWidthPower; power <= kMaxWidthPower; ++power) {
      width = std::ldexp(plain.deviation, power);
      const double skew = std::abs(SampleMoments(compress(trial)).skew);
      if (skew < least - 1e-6) least = skew, best = width;
    }
    width = best;
  }
  // Wild values that would still squeeze all others into a point: compress both sides.
  const Vector compressed = compress(u);
  if (core > 0 &&
      SampleMoments(compressed).deviation > kMaxTailRatio * quartile_deviation(compressed)) {
    knee = 0;
    width = std::max(2 * core, kLeastWidth);
  }
}

void InputScaler::ColumnScale::fit(Vector x) {
  x.erase(std::remove_if(x.begin(), x.end(), [](double value) { return std::isnan(value); }),
          x.end());
  if (x.empty()) return;
  const auto [low, high] = std::minmax_element(x.begin(), x.end());
  const double half = half_offset(*high, *low), least = *low;
  median = middle(x);
  if (!(half > kRounding * std::abs(median))) return;  // Constant, but for rounding.
  half_range = half;
  lowest = unit(least);
  for (double& value : x) value = unit(value);
  choose_compression(x);
  const SampleMoments compressed(compress(std::move(x)));
  mean = compressed.mean;
  gain = compressed.deviation > 0 ? 1 / compressed.deviation : 0;
}

InputScaler::InputScaler(const Matrix& x, Executor& executor) : columns_(x.cols()) {
  executor.for_each(size(), [&](Index j) { columns_[j].fit(column(x, j)); });
}

Matrix InputScaler::apply(Matrix z) const {
  for (Index i = 0; i < z.rows(); ++i) {
    for (Index j = 0; j < size(); ++j) {
      const ColumnScale& c = columns_[j];
      z(i, j) = std::clamp((c.compress(c.unit(z(i, j))) - c.mean) * c.gain, -kFarthest, kFarthest);
    }
  }
  return z;
}

bool InputScaler::differs(Index column, double value) const {
  const double median = columns_[column].median;
  return std::abs(half_offset(value, median)) > kRounding * std::abs(median);
}

Vector InputScaler::remoteness(const Matrix& x) const {
  Vector farthest(x.rows());
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 0; j < size(); ++j) {
      const ColumnScale& c = columns_[j];
      if (c.gain == 0) continue;
      farthest[i] = std::max(farthest[i], std::abs(c.unit(x(i, j)) - c.lowest - 0.5) - 0.5);
    }
  }
  return farthest;
}

void InputScaler::serialize(Archive& archive) {
  static constexpr double ColumnScale::* kFields[] = {
      &ColumnScale::median, &ColumnScale::half_range, &ColumnScale::lowest, &ColumnScale::knee,
      &ColumnScale::width,  &ColumnScale::mean,       &ColumnScale::gain};
  constexpr auto kCount = static_cast<Index>(std::size(kFields));
  Matrix table(size(), kCount);
  for (Index i = 0; i < table.size(); ++i)
    table.data()[i] = columns_[i / kCount].*kFields[i % kCount];
  archive.field("scaling", table);
  if (!archive.loading()) return;
  archive.check(table.rows() > 0 && table.cols() == kCount, "scaling");
  columns_.resize(table.rows());
  for (Index i = 0; i < table.size(); ++i)
    columns_[i / kCount].*kFields[i % kCount] = table.data()[i];
}

}  // namespace surefoot::detail::elm

#include "forecast/window.hpp"

#include <algorithm>
#include <cmath>

#include "forecast/tracking/lag_state.hpp"
#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

constexpr Index kGapShare = 16;  // One gap fills at most this part of the window.

// As floats if that loses nothing, as with counts and flags.
void serialize_numbers(Archive& archive, std::vector<double>& numbers) {
  const auto fits = [](double number) {
    return std::isnan(number) || (std::abs(number) <= std::numeric_limits<float>::max() &&
                                  static_cast<float>(number) == number);
  };
  if (archive.loading() ? !archive.has("floats")
                        : !std::all_of(numbers.begin(), numbers.end(), fits))
    return archive.field("numbers", numbers);
  std::vector<float> floats(numbers.begin(), numbers.end());
  archive.field("floats", floats);
  if (archive.loading()) numbers.assign(floats.begin(), floats.end());
}

}  // namespace

Index Window::last_value_row(Index end) const {
  Index row = end - 1;
  while (row >= 0 && std::isnan(value(row))) --row;
  return row;
}

bool Window::holds_all() const {
  for (Index row = 0; row < rows(); ++row) {
    if (kind(row) == Kind::kStandIn) return false;
  }
  return rows() > 0 && step(0) == 0;
}

void Window::append(double given, Kind kind, const double* inputs) {
  gap_ = std::isnan(given) || kind == Kind::kFlagged ? gap_ + 1 : 0;
  if (gap_ > capacity() / kGapShare) {
    ++steps_;
  } else {
    put(steps_, given, kind, inputs);
  }
}

void Window::skip_to(Index steps) {
  const Index last = last_value_row(rows());
  steps_ = steps;
  gap_ = steps - (last < 0 ? 0 : step(last) + 1);
}

void Window::put(Index step, double given, Kind kind, const double* inputs) {
  steps_ = step + 1;
  double* const row = rows_.push();
  row[kStepAt] = static_cast<double>(step);
  row[kKindAt] = static_cast<int>(kind);
  row[kValueAt] = given;
  std::copy_n(inputs, columns(), row + kInputsAt);
}

void Window::set_capacity(Index capacity) {
  if (capacity == rows_.capacity()) return;
  Ring<double> kept(capacity, rows_.width());
  const Index count = std::min(rows(), capacity);
  kept.reserve(count);
  for (Index age = count - 1; age >= 0; --age)
    std::copy_n(rows_.row(age), kept.width(), kept.push());
  rows_ = std::move(kept);
}

void Window::read(Index last, Index span, Index cycle, std::vector<double>& out) const {
  out.assign(std::min(span, step(last) - step(0) + 1), kNan);
  auto first = out.end();
  walk_back(last, span, cycle, [&](Index row, Index age) {
    first = out.end() - 1 - age;
    *first = value(row);
  });
  out.erase(out.begin(), first);
}

// The steps and the kinds are saved by runs of rows: the first step, the length and the kind of
// each.
void Window::serialize(Archive& archive) {
  Index steps = steps_;
  std::vector<Index> runs;
  std::vector<double> numbers;
  numbers.reserve(rows() * (1 + columns()));
  for (Index row = 0; row < rows(); ++row) {
    if (row == 0 || step(row) != step(row - 1) + 1 || kind(row) != kind(row - 1))
      runs.insert(runs.end(), {step(row), 0, static_cast<Index>(kind(row))});
    ++runs[runs.size() - 2];
    for (Index i = kValueAt; i < rows_.width(); ++i) numbers.push_back(cells(row)[i]);
  }
  archive.field("steps", steps, 0, kMaxSteps);
  archive.field("runs", runs);
  serialize_numbers(archive, numbers);
  if (!archive.loading()) return;

  const Index width = 1 + columns(), count = static_cast<Index>(numbers.size()) / width;
  archive.check(runs.size() % 3 == 0 && numbers.size() % width == 0 && count <= capacity(),
                "numbers");
  rows_.reserve(count);
  for (auto run = runs.begin(); run != runs.end(); run += 3) {
    archive.check(steps_ <= run[0] && 0 < run[1] && run[1] <= count - rows() &&
                      run[0] <= steps - run[1] && 0 <= run[2] &&
                      run[2] <= static_cast<Index>(Kind::kStandIn),
                  "runs");
    const auto kind = static_cast<Kind>(run[2]);
    for (Index i = 0; i < run[1]; ++i) {
      const double* const row = &numbers[rows() * width];
      const auto is_wild = [](double number) { return std::abs(number) > kLargestValue; };
      archive.check(std::none_of(row + (kind == Kind::kFlagged), row + width, is_wild), "numbers");
      put(run[0] + i, row[0], kind, row + 1);
    }
  }
  archive.check(rows() == count, "runs");
  skip_to(steps);
}

}  // namespace surefoot::detail

#include "elm/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "elm/limits.hpp"
#include "support/random.hpp"

namespace surefoot::detail::elm {
namespace {

Sample make_room(Index rows, Index inputs, Index columns, Index outputs) {
  Sample sample;
  sample.priority = sample.keys = sample.numbers = sample.importance = sample.weights =
      Vector(rows);
  sample.x = Matrix(rows, inputs);
  sample.y = Matrix(rows, columns);
  sample.targets = Matrix(rows, outputs);
  return sample;
}

void copy_row(const Sample& source, Index row, Sample& target, Index place) {
  for (const auto part : {&Sample::priority, &Sample::keys, &Sample::numbers, &Sample::importance,
                          &Sample::weights}) {
    (target.*part)[place] = (source.*part)[row];
  }
  for (const auto part : {&Sample::x, &Sample::y, &Sample::targets}) {
    std::copy_n((source.*part).row(row), (target.*part).cols(), (target.*part).row(place));
  }
}

void read_row(const Rows& rows, Index row, double priority, Sample& sample, Index place) {
  sample.priority[place] = priority;
  sample.keys[place] = rows.key(row);
  sample.numbers[place] = static_cast<double>(rows.number(row));
  rows.x.read_row(row, sample.x.row(place));
  rows.y.read_row(row, sample.y.row(place));
  sample.importance[place] = rows.importance(row);
}

}  // namespace

Index Rows::number(Index row) const {
  return numbers.size() > 0 ? static_cast<Index>(numbers[row]) : first_number + row;
}

double Rows::importance(Index row) const {
  if (std::binary_search(left_out.begin(), left_out.end(), row)) return 0;
  const double own = sample_weight.size() > 0 ? sample_weight[row] : 1.0;
  return class_weight.size() > 0 ? own * class_weight[static_cast<Index>(y(row, 0))] : own;
}

double Rows::key(Index row) const {
  return groups.size() > 0 ? groups[row] : static_cast<double>(number(row));
}

Table Table::slice(Index first, Index count) const {
  const auto part = [&](const Vector& all) {
    return all.empty() ? all : Vector(all.begin() + first, all.begin() + first + count);
  };
  return {middle_rows(inputs, first, count), middle_rows(targets, first, count), part(importance),
          part(weights), part(groups)};
}

Table Table::only(const Indices& rows) const {
  return {take_rows(inputs, rows), take_rows(targets, rows), take(importance, rows),
          take(weights, rows), groups.empty() ? groups : take(groups, rows)};
}

Sample Sample::draw(const Rows& rows, Index outputs, std::uint64_t seed, Executor& executor) {
  std::vector<std::pair<double, Index>> best;  // priority and row
  double bar = 1;
  const auto trim = [&] {
    if (length(best) <= kSampleRows) return;
    std::nth_element(best.begin(), best.begin() + kSampleRows, best.end());
    bar = best[kSampleRows].first;
    best.resize(kSampleRows);
  };
  const std::uint64_t salt = Random(seed).bits() + static_cast<std::uint64_t>(rows.first_number);
  Index seen = 0;
  for (Index row = 0; row < rows.size(); ++row) {
    if (row % (1 << 20) == 0) executor.poll();
    if (rows.importance(row) == 0) continue;
    const double priority = Random(salt + static_cast<std::uint64_t>(seen++)).uniform();
    if (priority < bar) best.emplace_back(priority, row);
    if (length(best) == 2 * kSampleRows) trim();
  }
  trim();
  std::sort(best.begin(), best.end());

  Sample sample = make_room(length(best), rows.x.cols(), rows.y.cols(), outputs);
  sample.seen = seen;
  sample.has_groups = rows.groups.size() > 0;
  for (Index i = 0; i < sample.size(); ++i) {
    if (i % kBlockRows == 0) executor.poll();
    read_row(rows, best[i].second, best[i].first, sample, i);
  }
  return sample;
}

Sample Sample::of(const Rows& rows, const Indices& places, Index outputs) {
  std::vector<std::pair<double, Index>> order;
  for (const Index row : places)
    order.emplace_back(Random(static_cast<std::uint64_t>(rows.number(row))).uniform(), row);
  std::sort(order.begin(), order.end());
  Sample sample = make_room(length(places), rows.x.cols(), rows.y.cols(), outputs);
  for (const auto& [priority, row] : order) read_row(rows, row, priority, sample, sample.seen++);
  return sample;
}

Sample Sample::only(const Indices& places) const {
  Sample part = make_room(length(places), x.cols(), y.cols(), targets.cols());
  part.has_groups = has_groups;
  for (const Index place : places) copy_row(*this, place, part, part.seen++);
  return part;
}

Sample Sample::without(const Indices& places) const {
  Indices others;
  for (Index i = 0; i < size(); ++i) {
    if (!std::binary_search(places.begin(), places.end(), i)) others.push_back(i);
  }
  Sample rest = only(others);
  rest.seen = seen - length(places);
  rest.merged = merged;
  return rest;
}

Sample Sample::merge(const Sample& a, const Sample& b, Index most) {
  Sample both =
      make_room(std::min(a.size() + b.size(), most), a.x.cols(), a.y.cols(), a.targets.cols());
  both.seen = a.seen + b.seen;
  both.merged = a.merged + b.merged;
  both.has_groups = a.has_groups || b.has_groups;
  for (Index i = 0, in_a = 0, in_b = 0; i < both.size(); ++i) {
    const bool from_a =
        in_b == b.size() || (in_a < a.size() && a.priority[in_a] <= b.priority[in_b]);
    copy_row(from_a ? a : b, from_a ? in_a++ : in_b++, both, i);
  }
  return both;
}

Sample Sample::without_repeats(const Vector& originals) const {
  Vector gathered(size());
  for (Index i = 0; i < size(); ++i) gathered[static_cast<Index>(originals[i])] += importance[i];
  const Index repeats = std::count(gathered.begin(), gathered.end(), 0.0);
  Sample left = make_room(size() - repeats, x.cols(), y.cols(), targets.cols());
  left.merged = merged + repeats;
  for (Index i = 0; i < size(); ++i) {
    if (gathered[i] == 0) continue;
    copy_row(*this, i, left, left.seen);
    left.importance[left.seen++] = gathered[i];
  }
  return left;
}

void Sample::serialize(Archive& archive) {
  archive.field("rows_seen", seen, 0, Index{1} << 60);
  archive.field("priority", priority);
  archive.check(size() <= std::min(seen, kSampleRows), "priority");
  archive.field("x", x);
  archive.field("y", y);
  archive.field("targets", targets);
  archive.check(x.rows() == size() && y.rows() == size() && targets.rows() == size(), "sample");
  const auto is_infinite = [](double value) { return std::isinf(value); };
  archive.check(std::none_of(x.data(), x.data() + x.size(), is_infinite) && all_finite(y),
                "sample");
  archive.field("merged_rows", merged);
  archive.field("has_groups", has_groups);
  if (archive.loading()) keys = priority;  // They are saved only where they differ.
  if (archive.loading() ? archive.has("keys") : keys != priority) archive.field("keys", keys);
  const auto is_key = [](double value) { return std::isfinite(value); };
  archive.check(length(keys) == size() && std::all_of(keys.begin(), keys.end(), is_key), "keys");
  if (archive.loading()) {  // The first formats have none, but their keys may be those.
    numbers = keys;
    const auto is_whole = [](double key) {
      return key == std::floor(key) && 0 <= key && key < 0x1p62;
    };
    if (has_groups || !std::all_of(keys.begin(), keys.end(), is_whole))
      std::iota(numbers.begin(), numbers.end(), 0.0);
  }
  if (!archive.loading() || archive.has("numbers"))
    serialize_sized(archive, "numbers", numbers, size());
  const auto is_number = [](double value) { return 0 <= value && value < 0x1p62; };
  archive.check(std::all_of(numbers.begin(), numbers.end(), is_number), "numbers");
  serialize_sized(archive, "importance", importance, size());
  serialize_sized(archive, "weights", weights, size());
}

}  // namespace surefoot::detail::elm

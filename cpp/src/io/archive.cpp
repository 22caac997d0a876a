#include "io/archive.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>

#include "support/checks.hpp"

namespace surefoot::detail {
namespace {

template <class T>
constexpr char kTypeCode = std::is_same_v<T, double>  ? 'd'
                           : std::is_same_v<T, float> ? 'f'
                           : std::is_same_v<T, char>  ? 's'
                                                      : 'q';

template <class T>
void optional_as_list(Archive& archive, const char* name, std::optional<T>& value) {
  std::vector<T> list;
  if (value) list.push_back(*value);
  archive.field(name, list);
  archive.check(list.size() <= 1, name);
  if (archive.loading()) value = list.empty() ? std::nullopt : std::optional<T>(list[0]);
}

}  // namespace

bool Archive::Scope::was_read(const char* field) const {
  return std::find(ahead.begin(), ahead.end(), field) != ahead.end();
}

std::optional<Field> Archive::find(const char* name) const {
  for (std::string_view rest = scope_.rest; !rest.empty();) {
    const Field field = first_field(rest);
    if (field.name == name && !scope_.was_read(rest.data())) return field;
    rest.remove_prefix(field.whole.size());
  }
  return std::nullopt;
}

void Archive::mark_read(const Field& field) {
  std::string_view& rest = scope_.rest;
  if (field.whole.data() != rest.data()) return scope_.ahead.push_back(field.whole.data());
  rest.remove_prefix(field.whole.size());
  while (!rest.empty() && scope_.was_read(rest.data())) {
    rest.remove_prefix(first_field(rest).whole.size());
  }
}

Field Archive::take(const char* name, char code) {
  const std::optional<Field> field = find(name);
  check(field && field->code == code, name);
  mark_read(*field);
  if (code != kScopeCode) unread_bytes_ -= field->payload.size();
  return *field;
}

Archive::Scope Archive::enter(const char* name) {
  const Field inner = take(name, kScopeCode);
  return std::exchange(scope_, {inner.payload, {}});
}

// Items come in order, or finding them could take quadratic time.
bool Archive::is_at_item() const { return !scope_.rest.empty() && scope_.rest[0] == '\0'; }

void Archive::finish() const {
  if (scope_.rest.empty()) return;
  throw FormatError(join("the saved model has the field '",
                         printable(first_field(scope_.rest).name),
                         "', which is newer than this release; upgrade surefoot"));
}

template <class T>
void Archive::fixed(const char* name, T* values, Index size) {
  if (!loading()) {
    append_heading(*output_, name, kTypeCode<T>, size);
    if (size > 0) output_->append(reinterpret_cast<const char*>(values), size * sizeof(T));
    return;
  }
  const Field field = take(name, kTypeCode<T>);
  check(field.count == size, name);
  if (size > 0) std::memcpy(values, field.payload.data(), field.payload.size());
}

template <class Container>
void Archive::resizable(const char* name, Container& values) {
  if (const std::optional<Field> field = find(name)) {
    check(field->code == kTypeCode<typename Container::value_type>, name);
    values.resize(field->count);
  }
  fixed(name, values.data(), static_cast<Index>(values.size()));
}

void Archive::field(const char* name, bool& value) {
  Index number = loading() ? 0 : value;
  field(name, number, 0, 1);
  if (loading()) value = number == 1;
}

void Archive::field(const char* name, std::uint64_t& value) { fixed(name, &value, 1); }

void Archive::field(const char* name, Index& value, Index least, Index most) {
  fixed(name, &value, 1);
  check(least <= value && value <= most, name);
}

void Archive::field(const char* name, std::string& text) { resizable(name, text); }
void Archive::field(const char* name, std::vector<double>& values) { resizable(name, values); }
void Archive::field(const char* name, std::vector<float>& values) { resizable(name, values); }
void Archive::field(const char* name, std::vector<Index>& values) { resizable(name, values); }

void Archive::field(const char* name, std::optional<double>& value) {
  optional_as_list(*this, name, value);
}

void Archive::field(const char* name, std::optional<Index>& value) {
  optional_as_list(*this, name, value);
}

void Archive::field(const char* name, Matrix& matrix) {
  scope(name, [&] {
    Index shape[] = {matrix.rows(), matrix.cols()};
    fixed("shape", shape, 2);
    if (loading()) {
      constexpr Index kMaxSide = std::numeric_limits<std::int32_t>::max();
      check(0 <= shape[0] && shape[0] <= kMaxSide && 0 <= shape[1] && shape[1] <= kMaxSide, name);
      expect_bytes(static_cast<double>(shape[0] * shape[1]) * sizeof(double), name);
      matrix = Matrix(shape[0], shape[1]);
    }
    fixed("values", matrix.data(), matrix.size());
  });
}

void Archive::array(const char* name, double* values, Index size) { fixed(name, values, size); }
void Archive::array(const char* name, float* values, Index size) { fixed(name, values, size); }

void Archive::expect_bytes(double bytes, const char* what) const {
  if (loading() && bytes > static_cast<double>(unread_bytes_)) {
    fail_as_oversized(what, bytes, unread_bytes_);
  }
}

}  // namespace surefoot::detail

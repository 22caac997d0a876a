// Checks of arguments. Each throws std::invalid_argument with the argument, the value and a remedy.
#pragma once

#include <limits>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw std::invalid_argument(join(parts...));
}

// The start of text from a file, with a question mark for each byte that is not plain ASCII.
std::string printable(std::string_view text);

// The entry of `list` whose `name` is `value`.
template <class List>
const auto& find_named(const List& list, const char* argument, std::string_view value) {
  for (const auto& entry : list) {
    if (value == entry.name) return entry;
  }
  std::string names;
  for (const auto& entry : list) names += join(names.empty() ? "'" : ", '", entry.name, "'");
  fail(argument, " must be one of ", names, ", got '", value, "'");
}

// Positive and finite.
void check_positive(const char* name, double value, const char* remedy);
void check_not_negative(const char* name, double value, const char* remedy);
void check_range(const char* name, Index value, Index least, Index most, const char* remedy);
void check_confidence_level(double level);
void check_dof(double dof);

// Whether `dtype` is "float32" rather than "float64".
bool is_float32(std::string_view dtype);

enum class Missing { kRejected, kAllowed };

// At least one row, `cols` columns, no infinity, and NaN only where it is allowed.
void check_table(const char* name, MatrixView table, Index cols,
                 Missing missing = Missing::kRejected);
void check_vector(const char* name, VectorView vector, Index size,
                  Missing missing = Missing::kRejected);
// A finite vector of `size` values, in memory of its own.
std::vector<double> checked_copy(const char* name, VectorView vector, Index size);
void check_same_rows(const char* name, MatrixView table, const char* other_name, MatrixView other);

}  // namespace surefoot::detail

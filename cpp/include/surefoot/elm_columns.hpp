// How an Elm's x holds what is not a number. ElmOptions says which columns these are.
//
//   a missing cell  NaN, in any column
//   a category      Any number that stands for the level. For text, Python uses `level_code` of
//                   it in lower case, without outer spaces.
//   a time          Seconds since 1970 began, on the wall clock whose hours and weekdays matter.
#pragma once

#include <string_view>

#include <surefoot/export.hpp>
#include <surefoot/matrix.hpp>

namespace surefoot {

// The cell for a UTF-8 text: a hash of 53 bits, which every release and platform agrees on. So
// chunks, workers and programs need share no dictionary. It does not fit a float. A text such as
// "12" is its own number.
SUREFOOT_EXPORT double level_code(std::string_view text);

struct ColumnValue {
  Index column;
  double value;
};

}  // namespace surefoot

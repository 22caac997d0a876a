// The recent past of a series, as far as a prediction needs it. All but the level is a difference,
// so a lasting shift of the series changes one number.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "io/archive.hpp"
#include "robust/averages.hpp"

namespace surefoot::detail {

// Beyond this a value counts as infinite, which keeps every ratio of two differences finite.
inline constexpr double kLargestValue = 1e100;
// Ratios are cut off here, which keeps their squares finite.
inline constexpr double kHuge = 1e6;

// The units in which a model reads a series.
struct SeriesScale {
  double step = 1;         // Typical size of a non-zero difference.
  double spread = 1;       // Typical distance from the centre.
  double centre_rate = 0;  // How fast the centre follows the level.

  void serialize(Archive& archive);
};

struct LagState {
  double level = 0;
  std::vector<double> steps;  // (lags) differences, newest first
  // The level above its exponential averages over about 3 and 20 steps, the season taken out.
  std::array<double, 2> above_average{};
  double above_centre = 0;

  explicit LagState(Index lags) : steps(lags) {}

  double centre() const { return level - above_centre; }

  // Appends a value. `usual_step` is the difference that the season alone would bring.
  void push(double value, double usual_step, const SeriesScale& scale);

  // Moves the whole past so that it ends at `value`. The centre goes along only if the level leaves
  // the known range: inside it, as in a square wave, the level still tells where in its range the
  // series is.
  void shift_to(double value, const SeriesScale& scale);

  // A predicted level, kept from running away when predictions feed on each other.
  double confine(double prediction, const SeriesScale& scale) const;

  void serialize(Archive& archive);
};

}  // namespace surefoot::detail

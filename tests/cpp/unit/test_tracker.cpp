#include <vector>

#include "check.hpp"
#include "forecast/tracking/stream.hpp"
#include "support/random.hpp"

using namespace surefoot;
using namespace surefoot::detail;

namespace {

using Modes = std::vector<Mode>;
constexpr Mode kFollowing = Mode::kFollowing, kBridging = Mode::kBridging,
               kHolding = Mode::kHolding, kStuck = Mode::kStuck;

// The mode after each of these values, which follow 300 of noise around 100.
Modes modes_after(const std::vector<double>& values, Index max_burst = 1) {
  ForecasterOptions options;
  options.max_burst = max_burst;
  SeriesStream stream(options, {0, 0}, 0);
  Random random(0);
  for (int t = 0; t < 300; ++t) stream.update(100 + random.uniform() - 0.5, nullptr);
  Modes modes;
  for (const double value : values) {
    stream.update(value, nullptr);
    modes.push_back(stream.tracker()->mode());
  }
  return modes;
}

}  // namespace

TEST(a_gap_is_bridged_until_the_next_value) {
  CHECK(modes_after({100, kNan, kNan, 100.1}) ==
        Modes{kFollowing, kBridging, kBridging, kFollowing});
}

TEST(a_surprise_is_held_until_the_next_value_whatever_that_tells) {
  CHECK(modes_after({150, 100}) == Modes{kHolding, kFollowing});
  CHECK(modes_after({150, 150.1}) == Modes{kHolding, kFollowing});
  CHECK(modes_after({150, kNan}) == Modes{kHolding, kBridging});
}

TEST(a_burst_is_held_for_max_burst_values) {
  CHECK(modes_after({150, 150.2, 149.9, 150.1}, 3) ==
        Modes{kHolding, kHolding, kHolding, kFollowing});
}

TEST(a_sensor_is_stuck_from_its_eighth_repeat_until_it_moves) {
  std::vector<double> values(9, 100.0);
  values.insert(values.end(), {kNan, 100, 100.1});
  Modes expected(8, kFollowing);
  expected.insert(expected.end(), {kStuck, kBridging, kStuck, kFollowing});
  CHECK(modes_after(values) == expected);
}

TEST(a_verdict_comes_only_while_holding_and_nothing_else_does) {
  CHECK(next_mode(kHolding, Event::kWasSpike) == kBridging);
  CHECK(next_mode(kHolding, Event::kWasReal) == kFollowing);
  CHECK_THROWS(std::logic_error, next_mode(kHolding, Event::kOrdinary));
  for (const Mode mode : {kFollowing, kBridging, kStuck}) {
    CHECK(next_mode(mode, Event::kSurprise) == kHolding);
    CHECK_THROWS(std::logic_error, next_mode(mode, Event::kWasReal));
  }
}

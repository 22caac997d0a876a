#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <thread>
#include <vector>

#include <surefoot/surefoot.hpp>

#include "check.hpp"

namespace {

using surefoot::Forecaster;
using surefoot::Index;
using surefoot::VectorView;

double wave(Index t) { return std::sin(0.5235987755982988 * t) + 0.02 * std::sin(1.0 * t * t); }

// Spikes, a gap, a stuck sensor, a spell of noise and a shift.
std::vector<double> dirty_wave() {
  std::vector<double> y;
  for (Index t = 0; t < 700; ++t) y.push_back(wave(t) + (t >= 600 ? 40 : 0));
  y[150] = 1e12;
  y[160] = std::numeric_limits<double>::infinity();
  for (Index t = 200; t < 215; ++t) y[t] = -200;
  for (Index t = 250; t < 290; ++t) y[t] = y[249];
  for (Index t = 400; t < 480; ++t) y[t] += 100 * std::sin(1.0 * t * t);
  return y;
}

surefoot::ForecasterOptions small() {
  surefoot::ForecasterOptions options;
  options.lags = 3;
  options.season = 12;
  options.horizon = 3;
  options.missing_values = {-200};
  options.hidden_layer_sizes = {3};
  return options;
}

}  // namespace

TEST(forecaster_rides_out_faults) {
  Forecaster model(small());
  const surefoot::Trace trace = model.run(dirty_wave());
  CHECK(trace(150).is_outlier && trace(160).is_outlier && trace(600).is_outlier);
  CHECK(!trace(205).is_outlier);
  CHECK_NEAR(trace(151).prediction, wave(151), 0.2);
  const surefoot::Distribution ahead = model.distribution(3);
  CHECK_NEAR(ahead.median[2], 40 + wave(702), 0.1);
  CHECK_NEAR(ahead.mean[2], 40 + wave(702), 1);  // It allows for such faults to come again.
  CHECK(ahead.lower[2] < ahead.median[2] && ahead.mean[2] <= ahead.upper[2]);
}

TEST(forecaster_resumes_from_bytes_and_copies) {
  const std::vector<double> y = dirty_wave();
  Forecaster straight(small()), resumed(small());
  for (Index t = 0; t < 700; ++t) {
    if (t % 50 == 1) resumed = Forecaster::from_bytes(resumed.to_bytes());
    if (t % 50 == 26) resumed = Forecaster(resumed);
    const std::vector<double> exog = {wave(t + 1), std::nan("")};
    const double upper = straight.update(y[t], exog).upper;
    CHECK(resumed.update(y[t], exog).upper == upper || t == 0);
  }
  CHECK(resumed.to_bytes() == straight.to_bytes());
  CHECK(resumed.n_exog() == 2);
}

TEST(forecaster_simulates_from_a_history) {
  std::vector<double> u, y = {0};
  for (Index t = 0; t < 600; ++t) u.push_back(std::sin(1.0 * t * t));
  for (Index t = 1; t < 600; ++t) y.push_back(0.7 * y[t - 1] + u[t]);
  Forecaster model(small());
  model.run(y, u);
  const std::vector<double> simulated =
      model.simulate(20, VectorView(&u[110], 20), VectorView(&y[100], 10), VectorView(&u[100], 10));
  CHECK_NEAR(simulated[19], y[129], 0.15);
}

TEST(forecaster_refuses_bad_calls) {
  surefoot::ForecasterOptions huge;
  huge.hidden_layer_sizes = {1'000'000};
  CHECK_THROWS(std::invalid_argument, Forecaster(huge));
  Forecaster model(small());
  model.update(1.0, std::vector<double>{1.0});
  CHECK_THROWS(std::invalid_argument, model.update(1.0));
  CHECK_THROWS(std::invalid_argument, model.distribution(4));
  CHECK_THROWS(std::invalid_argument, model.simulate(4));
  CHECK_THROWS(surefoot::FormatError, Forecaster::from_bytes(model.to_bytes().substr(0, 99)));
}

TEST(forecaster_stops_when_told) {
  Forecaster model(small());
  CHECK_THROWS(surefoot::Interrupted,
               model.run(dirty_wave(), {}, [](Index, Index) { return false; }));
  CHECK(!model.n_exog());
}

TEST(forecaster_const_calls_may_overlap) {
  Forecaster model(small());
  model.run(dirty_wave());
  std::vector<double> theirs;
  std::thread other([&] { theirs = model.distribution(3).upper; });
  const std::vector<double> ours = model.distribution(3).upper;
  other.join();
  CHECK(ours == theirs);
}

TEST(forecaster_keeps_a_bounded_window_and_finds_marks) {
  surefoot::ForecasterOptions options = small();
  options.window = 100;
  Forecaster model(options);
  std::vector<double> y;
  for (Index t = 0; t < 300; ++t) y.push_back(t == 290 ? -9999 : wave(t));
  CHECK(model.run(y)(290).is_outlier);
  const surefoot::KeptRows kept = model.history();
  CHECK(kept.positions.size() == 100 && kept.positions[0] == 200 && !kept.is_stand_in[0]);
  CHECK(std::isnan(kept.values[90]) && kept.values[99] == y[299]);
  CHECK(model.marks() == std::vector<double>{-9999});
}

TEST(forecaster_has_a_record_after_an_interrupted_run) {
  std::vector<double> u, y;
  for (Index t = 0; t < 2'000'000; ++t) u.push_back(std::sin(1.0 * (t % 9973) * (t % 9973)));
  for (const double input : u) y.push_back(50 + 8 * input);
  Forecaster model(small());
  CHECK_THROWS(surefoot::Interrupted,
               model.run(y, u, [](Index done, Index) { return done < 2000; }));
  CHECK_NEAR(model.distribution(1, std::vector<double>{0.9}).mean[0], 57.2, 0.5);
}

TEST(forecaster_learns_late_and_corrected_rows_as_if_they_had_come_in_order) {
  const std::vector<double> y = dirty_wave();
  Forecaster straight(small()), late(small());
  straight.run({y.data(), 300});
  std::vector<Index> positions(300);
  std::iota(positions.begin(), positions.end(), 0);
  late.place({100, 101, 299}, std::vector<double>{y[100], 77, y[299]});
  const surefoot::Placement placed = late.place(positions, {y.data(), 300});
  CHECK(!placed.is_learned[100] && placed.is_learned[101] && placed.is_learned[0]);
  CHECK(late.to_bytes() == straight.to_bytes() && late.next_position() == 300);
  CHECK_THROWS(std::invalid_argument, late.place({5, 5}, std::vector<double>{1, 2}));
  CHECK_THROWS(std::invalid_argument, late.place({Index{1} << 40}, std::vector<double>{1}));
}

TEST(forecaster_with_a_first_time_and_a_step_knows_the_month_holidays_and_levels) {
  constexpr Index kFirst = 18'262, kDays = 1095, kAhead = 5;  // 2020-01-01 to 2022-12-30.
  const std::vector<Index> lengths = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  std::vector<double> y, offer;
  surefoot::Calendar calendar{kFirst * 86'400.0, 86'400};
  for (Index t = 0, month = 0, day = 0; t < kDays + kAhead; ++t) {
    const bool is_holiday = t % 47 == (kDays + 2) % 47;
    if (is_holiday) calendar.holidays.push_back({kFirst + t, 1});
    offer.push_back(t % 17 == (kDays + 3) % 17 ? 9999 : t % 13 == 0 ? 7 : 8);
    y.push_back(100 + std::sin(1.0 * t * t) + 40 * (day == 0) - 30 * is_holiday +
                20 * (offer[t] == 9999));
    if (++day == lengths[month % 12] - (month % 12 == 1 && month > 12)) day = 0, ++month;
  }
  surefoot::ForecasterOptions options;
  options.horizon = kAhead;
  Forecaster model(options);
  model.set_calendar(calendar);
  model.set_categories({0});
  model.run({y.data(), kDays}, surefoot::VectorView(offer.data(), kDays));
  CHECK(model.seasons()[0] == 7 && model.marks().empty());

  const surefoot::VectorView future(offer.data() + kDays, kAhead);
  const surefoot::Distribution ahead = model.distribution(kAhead, future);
  for (Index t = 0; t < kAhead; ++t) CHECK_NEAR(ahead.median[t], y[kDays + t], 3);
  CHECK_NEAR(ahead.parts(2, 4), -30, 3);
  CHECK_NEAR(ahead.parts(3, 5), 20, 2);
  CHECK(Forecaster::from_bytes(model.to_bytes()).distribution(kAhead, future).upper == ahead.upper);
  const surefoot::Distribution total = model.cumulative(kAhead, future);
  CHECK_NEAR(total.median.back(), std::accumulate(y.begin() + kDays, y.end(), 0.0), 8);

  const std::string before = model.to_bytes();
  CHECK_THROWS(std::invalid_argument, model.set_calendar({0, -1}));
  CHECK_THROWS(std::invalid_argument, model.set_calendar({0, 1.5, surefoot::TimeUnit::kMonths}));
  CHECK_THROWS(std::invalid_argument, model.set_categories({1}));
  CHECK(model.to_bytes() == before);
}

#include "check.hpp"
#include "robust/tuned_filter.hpp"

using namespace surefoot::detail;

namespace {

// y = w x + b, from w = b = 0 with unit variances.
TunedFilter line(const Tuning& tuning = {}) {
  FilterSettings settings;
  settings.dof = 4;
  return {Network({1, 1}, "tanh", false), settings, tuning, {0, 0}, {1, 1}};
}

void step(TunedFilter& filter, double x, double y) {
  filter.look(&x);
  filter.learn(&y);
}

void train(TunedFilter& filter, double noise, int count) {
  Random random(0);
  for (int i = 0; i < count; ++i) {
    const double x = random.normal();
    step(filter, x, 0.5 * x - 1 + noise * random.normal());
  }
}

double predict(TunedFilter& filter, double x) { return *filter.look(&x); }

}  // namespace

TEST(a_tuned_filter_learns_the_line_and_its_noise) {
  for (const double noise : {0.05, 0.5}) {
    TunedFilter filter = line();
    train(filter, noise, 4000);
    CHECK_NEAR(predict(filter, 1), -0.5, 0.3 * noise);
    // Student's scale is a little below the deviation of normal noise.
    CHECK_NEAR(std::sqrt(filter.noise().variance) / noise, 0.85, 0.15);
  }
}

TEST(a_gross_or_missing_target_moves_neither_the_line_nor_the_noise) {
  TunedFilter filter = line();
  train(filter, 0.1, 1000);
  const double prediction = predict(filter, 1), noise = filter.noise().variance;
  step(filter, 1, 1e6);
  step(filter, 1, kNan);
  CHECK_NEAR(predict(filter, 1), prediction, 1e-6);
  CHECK(filter.noise().variance == noise);
}

TEST(the_noise_keeps_to_its_floor_and_is_fixed_at_a_rate_of_zero) {
  Tuning floored, fixed;
  floored.least_noise = 0.01;
  fixed.noise_rate = 0;
  TunedFilter first = line(floored), second = line(fixed);
  train(first, 0, 2000);
  train(second, 0, 2000);
  CHECK(first.noise().variance == 0.01);
  CHECK(second.noise().variance == 1);
}

TEST(a_wider_filter_goes_on_as_the_narrow_one_while_its_new_input_is_zero) {
  FilterSettings forms[4];
  forms[1].dtype = "float32";
  forms[2].method = "information";
  forms[3].rank = 4;
  for (FilterSettings& settings : forms) {
    const auto make = [&](surefoot::Index inputs) {
      const Network network({inputs, 3, 1}, "tanh", true);
      Random random(0);
      return TunedFilter(network, settings, {}, network.initial_weights(random),
                         std::vector<double>(network.n_weights(), 0.3));
    };
    TunedFilter narrow = make(1), wide = make(2);
    train(narrow, 0.1, 50);
    wide.take_over(narrow, 0);
    for (const double x : {0.3, -2.0, 1.5}) {
      const double both[] = {0, x}, y = x * x;
      CHECK_NEAR(*wide.look(both), *narrow.look(&x), 1e-5);
      CHECK_NEAR(wide.variance(), narrow.variance(), 1e-5);
      wide.learn(&y);
      narrow.learn(&y);
    }
  }
}

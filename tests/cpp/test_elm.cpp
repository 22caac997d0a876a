#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <surefoot/elm.hpp>

#include "check.hpp"

namespace {

using surefoot::Elm;
using surefoot::ElmOptions;
using surefoot::Index;
using surefoot::Matrix;
using surefoot::MatrixView;

// y = sin 2a + b, with uniform noise of ±0.1. The class is the sign of that.
struct Data {
  Matrix x, y, classes;

  explicit Data(Index rows, unsigned seed = 0) : x(rows, 2), y(rows, 1), classes(rows, 1) {
    std::mt19937 bits(seed);
    const auto uniform = [&] { return static_cast<double>(bits()) / 2147483648.0 - 1; };
    for (Index i = 0; i < rows; ++i) {
      x(i, 0) = uniform();
      x(i, 1) = uniform();
      y(i, 0) = std::sin(2 * x(i, 0)) + x(i, 1) + 0.1 * uniform();
      classes(i, 0) = y(i, 0) > 0;
    }
  }
};

ElmOptions small(Index neurons = 15) {
  ElmOptions options;
  options.n_neurons = neurons;
  options.adapt = false;
  options.n_members = 10;
  return options;
}

double rmse(const Matrix& a, const Matrix& b) {
  double total = 0;
  for (Index i = 0; i < a.size(); ++i) total += std::pow(a.data()[i] - b.data()[i], 2);
  return std::sqrt(total / static_cast<double>(a.size()));
}

double coverage(const surefoot::Interval& bounds, const Matrix& y) {
  double inside = 0;
  for (Index i = 0; i < y.rows(); ++i)
    inside += bounds.lower(i, 0) <= y(i, 0) && y(i, 0) <= bounds.upper(i, 0);
  return inside / static_cast<double>(y.rows());
}

}  // namespace

TEST(elm_reads_text_times_and_missing_cells) {
  constexpr double kDay = 86400;
  const char* const names[] = {"north", "south", "east"};
  Data data(300);
  Matrix x(300, 3);
  for (Index i = 0; i < x.rows(); ++i) {
    x(i, 0) = i % 10 == 0 ? std::nan("") : data.x(i, 0);
    x(i, 1) = surefoot::level_code(names[i % 3]);
    x(i, 2) = kDay * static_cast<double>(i);
    data.y(i, 0) = (i % 10 == 0 ? 2 : x(i, 0)) + (i % 3 == 1) + (i % 7 == 2) + 0.1 * data.x(i, 1);
  }
  ElmOptions options;
  options.n_neurons = 20;
  options.features = "auto";
  options.category_columns = {1};
  options.time_columns = {2};
  Elm model(options);
  model.fit(x, data.y);
  CHECK(model.features() == "table");
  CHECK(rmse(Elm::from_bytes(model.without_training_rows().to_bytes()).predict(x), data.y) < 0.08);
  CHECK(surefoot::level_code("north") == 4580636334134731.0);  // Saved models depend on it.
  CHECK(surefoot::level_code("-12") == -12);
}

TEST(elm_covers_with_every_method_and_survives_saving) {
  const Data train(210), test(300, 1);
  for (const char* method :
       {"conformal", "ensemble", "confidence_weighted", "bayesian", "jackknife", "constant"}) {
    ElmOptions options = small(25);
    options.interval = method;
    Elm model(options);
    model.fit(train.x, train.y);
    const surefoot::Interval bounds = model.predict_interval(test.x);
    CHECK(rmse(model.predict(test.x), test.y) < 0.08);
    CHECK(coverage(bounds, test.y) > 0.82);
    CHECK(rmse(bounds.lower, bounds.upper) < 0.8);
    const Elm loaded = Elm::from_bytes(model.without_training_rows().to_bytes());
    CHECK(rmse(loaded.predict_interval(test.x).upper, bounds.upper) == 0);
    CHECK(rmse(loaded.predict_std(test.x), model.predict_std(test.x)) == 0);
  }
}

TEST(elm_adapts_prunes_and_resists_outliers) {
  Data train(60);
  const Data test(100, 1);
  ElmOptions options = small(37);
  options.adapt = true;
  options.solver = "pruned";
  Elm clean(options);
  clean.fit(train.x, train.y);
  CHECK(clean.n_neurons() < 37);
  CHECK(rmse(clean.predict(test.x), test.y) < 0.12);

  for (Index i = 0; i < 60; i += 12) train.y(i, 0) = 1e6;
  options = small();
  options.dof = 4;
  options.dtype = "float32";
  Elm robust(options);
  robust.fit(train.x, train.y);
  CHECK(rmse(robust.predict(test.x), test.y) < 0.12);
}

TEST(elm_classifies) {
  const Data train(300), test(200, 1);
  ElmOptions options = small(10);
  options.n_classes = 2;
  Elm model(options);
  model.fit(train.x, train.classes);
  const Matrix classes = model.predict(test.x), chances = model.predict_proba(test.x);
  const Matrix logits = model.decision_function(test.x);
  const std::vector<bool> confident = model.is_confident(test.x, 0.99);
  CHECK(rmse(classes, test.classes) < 0.25);
  CHECK(std::count(confident.begin(), confident.end(), true) > 100);
  int confident_errors = 0;
  for (Index i = 0; i < 200; ++i) {
    CHECK_NEAR(chances(i, 1), 1 / (1 + std::exp(-logits(i, 0))), 1e-12);
    confident_errors += confident[i] && classes(i, 0) != test.classes(i, 0);
  }
  CHECK(confident_errors <= 2);
  CHECK(!model.can_bound(0.999));
  CHECK_THROWS(std::invalid_argument, model.predict_interval(test.x));
  CHECK_THROWS(std::invalid_argument, model.fit(train.x, train.y));
}

TEST(elm_gives_the_same_bits_on_any_threads_and_after_loading) {
  const Data train(21000), more(300, 1);
  ElmOptions options = small(4);
  options.interval = "bayesian";
  Elm one(options);
  options.n_jobs = 3;
  Elm three(options);
  one.fit(train.x, train.y);
  three.fit(train.x, train.y);
  three = Elm::from_bytes(three.saving_training_rows().to_bytes());
  one.partial_fit(more.x, more.y);
  three.partial_fit(more.x, more.y);
  CHECK(rmse(one.predict_interval(more.x).lower, three.predict_interval(more.x).lower) == 0);

  Matrix beside;
  std::thread reader([&] { beside = three.predict(more.x); });
  const Matrix here = three.predict(more.x);
  reader.join();
  CHECK(rmse(here, beside) == 0);
}

TEST(elm_stays_as_it_was_after_an_error_or_a_stop) {
  Data data(5000);
  ElmOptions options = small(4);
  options.n_jobs = 2;
  options.interval = "none";
  Elm model(options);
  CHECK_THROWS(std::invalid_argument, model.predict(data.x));
  model.fit(MatrixView(data.x).middle_rows(0, 50), MatrixView(data.y).middle_rows(0, 50));
  const std::string before = model.to_bytes();
  const auto until_the_end = [](Index done, Index total) { return done < total; };
  CHECK_THROWS(surefoot::Interrupted, model.partial_fit(data.x, data.y, {}, until_the_end));
  data.x(4999, 1) = HUGE_VAL;
  CHECK_THROWS(std::invalid_argument, model.fit(data.x, data.y));
  CHECK_THROWS(std::invalid_argument, model.predict(data.y));
  CHECK(model.to_bytes() == before);
  CHECK_THROWS(std::invalid_argument, Elm(small(200000)));
}

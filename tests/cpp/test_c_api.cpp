// The C API gives what the C++ one does, and a status for every misuse.
#include <surefoot/surefoot.h>

#include <cstring>
#include <fstream>
#include <functional>
#include <thread>

#include "check.hpp"
#include "files.hpp"

using namespace surefoot;
namespace fs = std::filesystem;

#define CHECK_OK(call) CHECK((call) == SUREFOOT_OK)
#define CHECK_BAD(call, word) CHECK((call) == SUREFOOT_BAD_ARGUMENT && says(word))

namespace {

using Handle = std::unique_ptr<surefoot_model, decltype(&surefoot_free)>;

constexpr double kX[] = {0.3, -0.2, 0.1, 0.5}, kY[] = {0.4, 1};

bool says(const char* word) { return std::strstr(surefoot_last_message(), word); }

std::string path_of(const std::string& name) {
  return SAVED_FILES "/format-2/" + name + ".surefoot";
}

Handle load(const std::string& name) {
  surefoot_model* model = nullptr;
  CHECK_OK(surefoot_load(path_of(name).c_str(), &model));
  return {model, surefoot_free};
}

std::string bytes_of(const surefoot_model* model) {
  size_t size = 0;
  CHECK_OK(surefoot_to_bytes(model, nullptr, 0, &size));
  std::string bytes(size, '\0');
  CHECK_OK(surefoot_to_bytes(model, bytes.data(), bytes.size(), &size));
  return bytes;
}

int64_t count_of(const Handle& model, const char* name) {
  int64_t count = -1;
  CHECK_OK(surefoot_count(model.get(), name, &count));
  return count;
}

bool same(const double* found, const Matrix& expected) {
  return std::equal(expected.data(), expected.data() + expected.size(), found);
}

bool same(const surefoot_step& a, const Step& b) {
  return a.prediction == b.prediction && a.lower == b.lower && a.upper == b.upper &&
         a.outlier_score == b.outlier_score && a.cleaned == b.cleaned &&
         a.is_outlier == int{b.is_outlier};
}

// A valid call, given two inputs and one output, and the test models that have it.
struct Call {
  std::string models;
  std::function<surefoot_status(surefoot_model*, const double* x, size_t inputs)> run;
};

std::vector<Call> every_call() {
  static double out[4], more[4];
  return {
      {"forecaster regressor_table filter_dense",
       [](auto m, auto x, auto n) { return surefoot_update(m, x, n, kY, 1, nullptr); }},
      {"regressor_table filter_dense elm_conformal elm_classifier",
       [](auto m, auto x, auto n) { return surefoot_partial_fit(m, x, 1, n, &kY[1], 1); }},
      {"regressor_table filter_dense elm_conformal elm_classifier",
       [](auto m, auto x, auto n) { return surefoot_predict(m, x, 1, n, out, 1); }},
      {"regressor_table filter_dense elm_conformal",
       [](auto m, auto x, auto n) {
         return surefoot_predict_interval(m, x, 1, n, 0.9, out, more, 1);
       }},
      {"elm_classifier",
       [](auto m, auto x, auto n) { return surefoot_predict_proba(m, x, 1, n, out, 3); }},
      {"forecaster",
       [](auto m, auto x, auto n) {
         return surefoot_forecast(m, x, 1, n, nullptr, nullptr, nullptr, nullptr);
       }},
      {"soft_sensor",
       [](auto m, auto x, auto n) {
         return surefoot_soft_sensor_update(m, x, n, nullptr, nullptr);
       }},
  };
}

}  // namespace

TEST(c_opens_every_saved_model_and_saves_what_cpp_does) {
  for (const fs::path& path : files::saved_models()) {
    const std::string bytes = read_saved(path);
    surefoot_model* model = nullptr;
    const surefoot_status status = surefoot_from_bytes(bytes.data(), bytes.size(), &model);
    const Handle owner(model, surefoot_free);
    CHECK(status == (path.stem() == "mlp" ? SUREFOOT_WRONG_KIND : SUREFOOT_OK));
    if (!model) continue;
    const char* kind = nullptr;
    CHECK_OK(surefoot_kind(model, &kind));
    const auto save = [](const Model& loaded) { return loaded.to_bytes(); };
    CHECK(kind == saved_kind(bytes) && bytes_of(model) == files::with_model(bytes, save));
  }
}

TEST(c_makes_the_forecaster_that_cpp_does) {
  const surefoot_option given[] = {{"season", 6},
                                   {"horizon", 2},
                                   {"missing_values", 0},
                                   {"hidden_layer_sizes", 3},
                                   {"hidden_layer_sizes", 2},
                                   {"missing_values", -1},
                                   {"seed", 1e15},
                                   {"min_value", -9.5},
                                   {"exog_shares_missing_values", 0}};
  ForecasterOptions options;
  options.season = 6;
  options.horizon = 2;
  options.missing_values = {0, -1};
  options.hidden_layer_sizes = {3, 2};
  options.seed = 1'000'000'000'000'000;
  options.min_value = -9.5;
  options.exog_shares_missing_values = false;
  Forecaster twin(options);
  surefoot_model* model = nullptr;
  CHECK_OK(surefoot_forecaster_create(given, std::size(given), &model));
  const Handle owner(model, surefoot_free);
  for (int t = 0; t < 100; ++t) {
    const double x = std::cos(t), y = t == 90 ? 50 : 3 + std::sin(t);
    surefoot_step step;
    CHECK_OK(surefoot_update(model, &x, 1, &y, 1, &step));
    const Step expected = twin.update(y, {&x, 1});
    CHECK(t < 50 || same(step, expected));
    CHECK(t != 90 || step.is_outlier);
  }
  std::vector<double> median(2), mean(2), lower(2), upper(2);
  CHECK_OK(surefoot_forecast(model, kX, 2, 1, &median[0], &mean[0], &lower[0], &upper[0]));
  const Distribution ahead = twin.distribution(2, {kX, 2, 1});
  CHECK(median == ahead.median && mean == ahead.mean);
  CHECK(lower == ahead.lower && upper == ahead.upper);
  CHECK(bytes_of(model) == twin.to_bytes());
  CHECK(count_of(owner, "seen") == 100 && count_of(owner, "horizon") == 2);
  CHECK_BAD(surefoot_forecast(model, kX, 3, 1, &median[0], nullptr, nullptr, nullptr), "horizon");
}

TEST(c_options_are_checked_and_a_layer_of_0_is_none) {
  surefoot_model* model = nullptr;
  const surefoot_option bad[] = {{"lag", 3},         {"lags", 2.5},
                                 {"lags", 0},        {"seed", -1},
                                 {"season", 1e300},  {"horizon", std::nan("")},
                                 {"find_season", 2}, {"confidence_level", 90}};
  for (const surefoot_option& option : bad) {
    CHECK_BAD(surefoot_forecaster_create(&option, 1, &model), option.name);
  }
  const surefoot_option nameless = {nullptr, 1}, linear = {"hidden_layer_sizes", 0};
  CHECK_BAD(surefoot_forecaster_create(&nameless, 1, &model), "NULL");
  CHECK_BAD(surefoot_forecaster_create(nullptr, 1, &model), "NULL");
  CHECK_BAD(surefoot_forecaster_create(nullptr, 0, nullptr), "NULL");
  CHECK_OK(surefoot_forecaster_create(&linear, 1, &model));
  const Handle owner(model, surefoot_free);
  CHECK(Forecaster::from_bytes(bytes_of(model)).options().hidden_layer_sizes.empty());
}

TEST(c_regressor_and_filter_agree_with_cpp) {
  const MatrixView x(kX, 2, 2);
  double mean[4], lower[4], upper[4];
  surefoot_step steps[2];
  const Handle regressor = load("regressor_outputs");
  auto twin = KalmanMlpRegressor::load(path_of("regressor_outputs"));
  CHECK_OK(surefoot_predict(regressor.get(), kX, 2, 2, mean, 2));
  CHECK_OK(surefoot_predict_interval(regressor.get(), kX, 2, 2, 0.8, lower, upper, 2));
  const Interval bounds = twin.predict_interval(x, 0.8);
  CHECK(same(mean, twin.predict(x)) && same(lower, bounds.lower) && same(upper, bounds.upper));
  CHECK_OK(surefoot_update(regressor.get(), kX, 2, kY, 2, steps));
  CHECK(same(steps[1], twin.update({kX, 2}, {kY, 2})[1]));
  CHECK_OK(surefoot_partial_fit(regressor.get(), kX, 2, 2, kX, 2));
  twin.partial_fit(x, x);
  CHECK(bytes_of(regressor.get()) == twin.to_bytes());

  const Handle filter = load("filter_dense");
  auto plain = KalmanFilter::load(path_of("filter_dense"));
  Matrix deviation;
  const double centre = plain.predict(x, &deviation)(1, 0);
  CHECK_OK(surefoot_predict_interval(filter.get(), kX, 2, 2, 0.95, lower, upper, 1));
  CHECK_NEAR(lower[1], centre - 1.959964 * deviation(1, 0), 1e-6);
  CHECK_NEAR(upper[1], centre + 1.959964 * deviation(1, 0), 1e-6);
  CHECK_OK(surefoot_update(filter.get(), kX, 2, kY, 1, steps));
  CHECK(steps[0].prediction == plain.update({kX, 2}, {kY, 1})[0] && std::isnan(steps[0].lower));
  CHECK(bytes_of(filter.get()) == plain.to_bytes());
}

TEST(c_soft_sensor_agrees_with_cpp) {
  const Handle model = load("soft_sensor");
  auto twin = SoftSensor::load(path_of("soft_sensor"));
  const double x[] = {0.5, std::nan("")};
  surefoot_estimate now;
  int bad[2], is_wild = 0;
  CHECK_OK(surefoot_soft_sensor_update(model.get(), x, 2, &now, bad));
  const Estimate expected = twin.update({x, 2});
  CHECK(now.prediction == expected.prediction && now.lower == expected.lower);
  CHECK(now.upper == expected.upper && bad[0] == int{expected.bad_inputs[0]} && bad[1] == 1);
  CHECK_OK(surefoot_soft_sensor_label(model.get(), 1e6, 2, &is_wild));
  CHECK(is_wild && twin.label(1e6, 2) && bytes_of(model.get()) == twin.to_bytes());
  CHECK_BAD(surefoot_soft_sensor_label(model.get(), 1, SIZE_MAX, nullptr), "age");
  CHECK_BAD(surefoot_soft_sensor_label(nullptr, 1, 0, nullptr), "NULL");
  CHECK(surefoot_soft_sensor_label(load("forecaster").get(), 1, 0, nullptr) == SUREFOOT_WRONG_KIND);
}

TEST(c_forecaster_has_a_calendar_parts_and_totals) {
  const Handle model = load("../format-3/forecaster_dated");
  auto twin = Forecaster::load(path_of("../format-3/forecaster_dated"));
  CHECK_OK(surefoot_forecaster_set_calendar(model.get(), 1e9, 1, SUREFOOT_WEEKDAYS));
  CHECK_OK(surefoot_forecaster_set_category(model.get(), 0));
  twin.set_calendar({1e9, 1, TimeUnit::kWeekdays});
  CHECK(bytes_of(model.get()) == twin.to_bytes());
  const double x[] = {level_code("tv"), std::nan("")};
  double parts[12], upper[2];
  CHECK_OK(surefoot_forecast_parts(model.get(), x, 2, 1, parts));
  CHECK(same(parts, twin.distribution(2, {x, 2, 1}).parts));
  CHECK_OK(surefoot_forecast_cumulative(model.get(), x, 2, 1, nullptr, nullptr, nullptr, upper));
  CHECK(upper[1] == twin.cumulative(2, {x, 2, 1}).upper[1]);
  CHECK_BAD(surefoot_forecaster_set_calendar(model.get(), 0, 1, 7), "unit");
  CHECK_BAD(surefoot_forecaster_set_category(model.get(), SIZE_MAX), "column");
  CHECK_BAD(surefoot_forecast_parts(model.get(), x, 2, 1, nullptr), "parts");
}

TEST(c_elm_agrees_with_cpp) {
  const Handle model = load("elm_classifier");
  double found[6], code = 0;
  CHECK(count_of(model, "classes") == 3 && count_of(load("elm_unfitted"), "inputs") == 0);
  CHECK_OK(surefoot_predict_proba(model.get(), kX, 2, 2, found, 3));
  CHECK(same(found, Elm::load(path_of("elm_classifier")).predict_proba({kX, 2, 2})));
  CHECK_OK(surefoot_level_code("north", &code));
  CHECK(code == level_code("north"));
}

TEST(c_calls_refuse_null_pointers_wrong_sizes_and_wrong_kinds) {
  for (const Call& call : every_call()) {
    CHECK_BAD(call.run(nullptr, kX, 2), "model is NULL");
    for (const char* name : {"forecaster", "regressor_table", "filter_dense", "soft_sensor",
                             "elm_conformal", "elm_classifier"}) {
      const Handle model = load(name);
      const std::string before = bytes_of(model.get());
      const auto inputs = static_cast<size_t>(count_of(model, "inputs"));
      const bool has_it = call.models.find(name) != std::string::npos;
      if (has_it) {
        CHECK_BAD(call.run(model.get(), nullptr, inputs), "x is NULL");
        for (const size_t wrong : {size_t{0}, inputs + 1, SIZE_MAX, SIZE_MAX / 2 + 1}) {
          CHECK(call.run(model.get(), kX, wrong) == SUREFOOT_BAD_ARGUMENT);
        }
      }
      CHECK(bytes_of(model.get()) == before);
      CHECK(call.run(model.get(), kX, inputs) == (has_it ? SUREFOOT_OK : SUREFOOT_WRONG_KIND));
    }
  }
}

TEST(c_results_need_room_of_the_right_size) {
  const Handle owner = load("regressor_outputs");
  surefoot_model* model = owner.get();
  double out[2] = {7, 7};
  char few[8] = "";
  size_t size = 0;
  int64_t count = 0;
  const char* kind = nullptr;
  CHECK_BAD(surefoot_predict(model, kX, 1, 2, out, 1), "gives 2");
  CHECK_BAD(surefoot_predict(model, kX, 1, 2, nullptr, 2), "y is NULL");
  CHECK_BAD(surefoot_predict(model, kX, SIZE_MAX / 4, 2, out, 2), "negative");
  CHECK_BAD(surefoot_predict_interval(model, kX, 1, 2, 0.9, out, nullptr, 2), "upper is NULL");
  CHECK_BAD(surefoot_predict_interval(model, kX, 1, 2, 90, out, out, 2), "confidence_level");
  CHECK(out[0] == 7);
  CHECK_BAD(surefoot_update(model, kX, 2, kY, 1, nullptr), "y has");
  CHECK_BAD(surefoot_update(model, kX, 2, nullptr, 2, nullptr), "y is NULL");
  CHECK_BAD(surefoot_update(load("forecaster").get(), kX, 1, nullptr, 0, nullptr), "outputs");
  CHECK_BAD(surefoot_to_bytes(model, few, sizeof few, &size), "capacity");
  CHECK(size == bytes_of(model).size() && few[0] == 0);
  CHECK_BAD(surefoot_to_bytes(model, nullptr, size, &size), "NULL");
  CHECK_BAD(surefoot_to_bytes(model, few, sizeof few, nullptr), "NULL");
  CHECK_BAD(surefoot_to_bytes(nullptr, nullptr, 0, &size), "NULL");
  CHECK_BAD(surefoot_count(model, "rows", &count), "'inputs'");
  CHECK(surefoot_count(model, "horizon", &count) == SUREFOOT_WRONG_KIND);
  for (const surefoot_status status :
       {surefoot_count(nullptr, "inputs", &count), surefoot_count(model, nullptr, &count),
        surefoot_count(model, "inputs", nullptr), surefoot_kind(nullptr, &kind),
        surefoot_kind(model, nullptr), surefoot_level_code(nullptr, out),
        surefoot_level_code("a", nullptr), surefoot_save(nullptr, "a"),
        surefoot_save(model, nullptr)}) {
    CHECK(status == SUREFOOT_BAD_ARGUMENT);
  }
  surefoot_free(nullptr);
}

TEST(c_reports_damaged_bytes) {
  const Handle other = load("soft_sensor");
  const std::string whole = read_saved(path_of("forecaster")), wrong = bytes_of(other.get());
  std::string flipped = whole;
  flipped[500] ^= 1;
  surefoot_model* model = nullptr;
  for (const auto from_bytes : {surefoot_from_bytes, surefoot_forecaster_from_bytes}) {
    for (const std::string& bytes : {flipped, whole.substr(0, 999), whole + "x", std::string()}) {
      model = other.get();
      CHECK(from_bytes(bytes.data(), bytes.size(), &model) == SUREFOOT_BAD_FORMAT && !model);
    }
    CHECK_BAD(from_bytes(nullptr, 9, &model), "NULL");
    CHECK_BAD(from_bytes(whole.data(), whole.size(), nullptr), "NULL");
  }
  CHECK(surefoot_forecaster_from_bytes(wrong.data(), wrong.size(), &model) == SUREFOOT_WRONG_KIND);
}

TEST(c_saves_under_a_utf8_name_and_reports_bad_files) {
  const files::Scratch scratch;
  const std::string folder = scratch.folder.string(), path = folder + "/m\xc3\xa5ler";
  const Handle first = load("forecaster");
  CHECK_OK(surefoot_save(first.get(), path.c_str()));
  CHECK(surefoot_save(first.get(), (path + "/below").c_str()) == SUREFOOT_FILE_ERROR);
  std::ofstream(folder + "/text") << "not a model";
  for (const auto load_file : {surefoot_load, surefoot_forecaster_load}) {
    surefoot_model* model = nullptr;
    CHECK(load_file((folder + "/absent").c_str(), &model) == SUREFOOT_FILE_ERROR && says("absent"));
    CHECK(load_file(folder.c_str(), &model) == SUREFOOT_FILE_ERROR);
    CHECK(load_file((folder + "/text").c_str(), &model) == SUREFOOT_BAD_FORMAT);
    CHECK_BAD(load_file(nullptr, &model), "NULL");
    CHECK_OK(load_file(path.c_str(), &model));
    const Handle second(model, surefoot_free);
    CHECK(bytes_of(model) == bytes_of(first.get()));
  }
}

TEST(c_messages_belong_to_their_thread) {
  double code = 0;
  CHECK_BAD(surefoot_level_code(nullptr, &code), "text");
  bool was_empty = false;
  std::thread([&] {
    was_empty = !*surefoot_last_message();
    surefoot_level_code("a", nullptr);
  }).join();
  CHECK(was_empty && says("text"));
}

TEST(c_places_rows_and_tells_the_window_and_its_marks) {
  const Handle model = load("forecaster_new");
  std::vector<double> y(60), kept(61);
  std::vector<int64_t> positions(60), kept_positions(61);
  for (int t = 0; t < 60; ++t) {
    y[t] = t == 50 ? -9999 : 5 + t % 3;
    positions[t] = t + (t >= 10);
  }
  CHECK_OK(
      surefoot_forecaster_place(model.get(), 60, 0, nullptr, y.data(), positions.data(), nullptr));
  const int64_t late = 10;
  CHECK_OK(surefoot_forecaster_place(model.get(), 1, 0, nullptr, &y[1], &late, nullptr));
  CHECK_OK(
      surefoot_forecaster_history(model.get(), 61, 0, nullptr, kept.data(), kept_positions.data()));
  CHECK(kept[10] == y[1] && kept[60] == y[59] && kept_positions[60] == 60 && kept[51] != kept[51]);
  double mark = 0;
  CHECK_OK(surefoot_forecaster_marks(model.get(), &mark, 1));
  CHECK(mark == -9999);
  positions[1] = 0;
  CHECK_BAD(
      surefoot_forecaster_place(model.get(), 2, 0, nullptr, y.data(), positions.data(), nullptr),
      "rise");
}

#include <surefoot/forecaster.hpp>

#include <algorithm>
#include <cmath>

#include "c/handle.hpp"
#include "forecast/options.hpp"

namespace surefoot::detail::c {
namespace {

struct ForecasterHandle final : Holder<Forecaster> {
  using Holder::Holder;

  const char* kind() const override { return "forecaster"; }
  Index inputs() const override { return core.n_exog().value_or(0); }
  Index outputs() const override { return 1; }
  Index horizon() const override { return core.options().horizon; }
  Index seen() const override { return core.n_seen(); }
  Index kept() const override { return core.history().exog.rows(); }
  Index marks() const override { return static_cast<Index>(core.marks().size()); }

  void update(VectorView x, VectorView y, surefoot_step* steps) override {
    if (y.size() != 1) fail("outputs is ", y.size(), ", but a Forecaster has one; pass 1");
    const Step step = core.update(y[0], x);
    if (steps) *steps = to_c(step);
  }
};

// Past this a double no longer holds every whole number.
constexpr double kMaxWhole = 0x1p53;

template <class T>
void assign(const surefoot_option& option, T& member) {
  if constexpr (std::is_integral_v<T>) {
    const double most = std::is_same_v<T, bool> ? 1 : kMaxWhole, value = option.value;
    if (!(0 <= value && value <= most && value == std::floor(value))) {
      fail(option.name, " must be a whole number from 0 to ", static_cast<Index>(most), ", got ",
           value, "; leave the option out for its default");
    }
  }
  member = static_cast<T>(option.value);
}

template <class T>
void assign(const surefoot_option& option, std::optional<T>& member) {
  assign(option, member.emplace());
}

template <class T>
void assign(const surefoot_option& option, std::vector<T>& member) {
  if (std::is_floating_point_v<T> || option.value != 0) assign(option, member.emplace_back());
}

ForecasterOptions read_options(const surefoot_option* given, std::size_t count) {
  if (count > 0) required("options", given);
  struct Known {
    const char* name;
  };
  std::vector<Known> known;
  ForecasterOptions options;
  list_options(options, [&](const char* name, auto& member, const auto&...) {
    known.push_back({name});
    bool is_default = true;
    for (std::size_t i = 0; i < count; ++i) {
      if (std::string_view(&required("an option's name", given[i].name)) != name) continue;
      if (std::exchange(is_default, false)) member = {};  // A given list replaces the default one.
      assign(given[i], member);
    }
  });
  for (std::size_t i = 0; i < count; ++i) find_named(known, "an option's name", given[i].name);
  return options;
}

void check_count(const char* name, std::size_t given, Index count) {
  if (given == static_cast<std::size_t>(count)) return;
  fail(name, " is ", given, ", but the model has ", count, "; surefoot_count tells the sizes");
}

// Each of the four may be null.
void copy_points(const Distribution& ahead, double* median, double* mean, double* lower,
                 double* upper) {
  if (median) std::copy(ahead.median.begin(), ahead.median.end(), median);
  if (mean) std::copy(ahead.mean.begin(), ahead.mean.end(), mean);
  if (lower) std::copy(ahead.lower.begin(), ahead.lower.end(), lower);
  if (upper) std::copy(ahead.upper.begin(), ahead.upper.end(), upper);
}

Handle open_only_forecaster(std::string_view bytes) {
  const std::string kind = saved_kind(bytes);
  if (kind == "forecaster") return open_forecaster(bytes);
  throw WrongKind(join("the saved model is of kind '", printable(kind),
                       "', not 'forecaster'; open it with surefoot_load or surefoot_from_bytes"));
}

}  // namespace

Handle open_forecaster(std::string_view bytes) {
  return std::make_unique<ForecasterHandle>(Forecaster::from_bytes(bytes));
}

}  // namespace surefoot::detail::c

using namespace surefoot;
using namespace surefoot::detail::c;

surefoot_status surefoot_forecaster_create(const surefoot_option* options, size_t count,
                                           surefoot_model** model) {
  return create(model, [&] {
    return std::make_unique<ForecasterHandle>(Forecaster(read_options(options, count)));
  });
}

surefoot_status surefoot_forecaster_load(const char* path, surefoot_model** model) {
  return create(model, [&] { return open_only_forecaster(read_file(path)); });
}

surefoot_status surefoot_forecaster_from_bytes(const void* bytes, size_t size,
                                               surefoot_model** model) {
  return create(model, [&] { return open_only_forecaster(bytes_of(bytes, size)); });
}

surefoot_status surefoot_forecast(const surefoot_model* model, const double* x, size_t steps,
                                  size_t inputs, double* median, double* mean, double* lower,
                                  double* upper) {
  return guard([&] {
    const Forecaster& core = as_kind<const ForecasterHandle>(model, "surefoot_forecast").core;
    const MatrixView exog = table_of("x", x, steps, inputs);
    copy_points(core.distribution(exog.rows(), exog), median, mean, lower, upper);
  });
}

surefoot_status surefoot_forecast_cumulative(const surefoot_model* model, const double* x,
                                             size_t steps, size_t inputs, double* median,
                                             double* mean, double* lower, double* upper) {
  return guard([&] {
    const Forecaster& core =
        as_kind<const ForecasterHandle>(model, "surefoot_forecast_cumulative").core;
    const MatrixView exog = table_of("x", x, steps, inputs);
    copy_points(core.cumulative(exog.rows(), exog), median, mean, lower, upper);
  });
}

surefoot_status surefoot_forecast_parts(const surefoot_model* model, const double* x, size_t steps,
                                        size_t inputs, double* parts) {
  return guard([&] {
    const Forecaster& core = as_kind<const ForecasterHandle>(model, "surefoot_forecast_parts").core;
    const MatrixView exog = table_of("x", x, steps, inputs);
    const Matrix found = core.distribution(exog.rows(), exog).parts;
    std::copy_n(found.data(), found.size(), &required("parts", parts));
  });
}

surefoot_status surefoot_forecaster_set_calendar(surefoot_model* model, double first_time,
                                                 double step, int unit) {
  return guard([&] {
    as_kind<ForecasterHandle>(model, "surefoot_forecaster_set_calendar")
        .core.set_calendar({first_time, step, static_cast<TimeUnit>(unit)});
  });
}

surefoot_status surefoot_forecaster_set_category(surefoot_model* model, size_t input) {
  return guard([&] {
    as_kind<ForecasterHandle>(model, "surefoot_forecaster_set_category")
        .core.set_categories({static_cast<Index>(input)});
  });
}

surefoot_status surefoot_forecaster_history(const surefoot_model* model, size_t rows, size_t inputs,
                                            double* x, double* y, int64_t* positions) {
  return guard([&] {
    const KeptRows kept =
        as_kind<const ForecasterHandle>(model, "surefoot_forecaster_history").core.history();
    check_count("rows", rows, kept.exog.rows());
    check_count("inputs", inputs, kept.exog.cols());
    if (x) std::copy_n(kept.exog.data(), kept.exog.size(), x);
    if (y) std::copy_n(kept.values.data(), rows, y);
    if (positions) std::copy_n(kept.positions.data(), rows, positions);
  });
}

surefoot_status surefoot_forecaster_marks(const surefoot_model* model, double* marks,
                                          size_t count) {
  return guard([&] {
    const auto found =
        as_kind<const ForecasterHandle>(model, "surefoot_forecaster_marks").core.marks();
    check_count("count", count, static_cast<Index>(found.size()));
    if (count > 0) std::copy_n(found.data(), count, &required("marks", marks));
  });
}

surefoot_status surefoot_forecaster_place(surefoot_model* model, size_t rows, size_t inputs,
                                          const double* x, const double* y,
                                          const int64_t* positions, surefoot_step* steps) {
  return guard([&] {
    Forecaster& core = as_kind<ForecasterHandle>(model, "surefoot_forecaster_place").core;
    const VectorView values = vector_of("y", y, rows);
    const MatrixView exog = table_of("x", x, rows, inputs);
    if (rows > 0) required("positions", positions);
    const Trace trace = core.place({positions, positions + rows}, values, exog).trace;
    for (Index at = 0; steps && at < trace.rows(); ++at) steps[at] = to_c(trace(at));
  });
}

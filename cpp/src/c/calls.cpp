// The C functions that serve several kinds of model.
#include <algorithm>

#include "c/handle.hpp"
#include "io/paths.hpp"

using namespace surefoot;
using namespace surefoot::detail;
using namespace surefoot::detail::c;

namespace {

struct Count {
  const char* name;
  Index (surefoot_model::*get)() const;
};

constexpr Count kCounts[] = {
    {"inputs", &surefoot_model::inputs},   {"outputs", &surefoot_model::outputs},
    {"classes", &surefoot_model::classes}, {"horizon", &surefoot_model::horizon},
    {"kept", &surefoot_model::kept},       {"marks", &surefoot_model::marks},
    {"seen", &surefoot_model::seen}};

void check_room(const char* name, const double* out, std::size_t cols, const Matrix& result) {
  if (cols != static_cast<std::size_t>(result.cols())) {
    fail(name, " has ", cols, " column(s), but the model gives ", result.cols(),
         "; surefoot_count tells the sizes");
  }
  if (result.size() > 0) required(name, out);
}

void copy_out(const char* name, double* out, std::size_t cols, const Matrix& result) {
  check_room(name, out, cols, result);
  std::copy_n(result.data(), result.size(), out);
}

}  // namespace

surefoot_status surefoot_save(const surefoot_model* model, const char* path) {
  return guard([&] { required("model", model).saved().save(from_utf8(&required("path", path))); });
}

surefoot_status surefoot_to_bytes(const surefoot_model* model, void* bytes, size_t capacity,
                                  size_t* size) {
  return guard([&] {
    const std::string saved = required("model", model).saved().to_bytes();
    required("size", size) = saved.size();
    if (!bytes && capacity == 0) return;
    if (capacity < saved.size()) {
      fail("capacity is ", capacity, ", but the model takes ", saved.size(),
           " bytes; pass that many");
    }
    saved.copy(&required("bytes", static_cast<char*>(bytes)), saved.size());
  });
}

void surefoot_free(surefoot_model* model) { delete model; }

surefoot_status surefoot_kind(const surefoot_model* model, const char** kind) {
  return guard([&] { required("kind", kind) = required("model", model).kind(); });
}

surefoot_status surefoot_count(const surefoot_model* model, const char* name, int64_t* count) {
  return guard([&] {
    const Count& wanted = find_named(kCounts, "name", &required("name", name));
    required("count", count) = (required("model", model).*wanted.get)();
  });
}

surefoot_status surefoot_update(surefoot_model* model, const double* x, size_t inputs,
                                const double* y, size_t outputs, surefoot_step* steps) {
  return guard([&] {
    required("model", model).update(vector_of("x", x, inputs), vector_of("y", y, outputs), steps);
  });
}

surefoot_status surefoot_partial_fit(surefoot_model* model, const double* x, size_t rows,
                                     size_t inputs, const double* y, size_t outputs) {
  return guard([&] {
    required("model", model)
        .partial_fit(table_of("x", x, rows, inputs), table_of("y", y, rows, outputs));
  });
}

surefoot_status surefoot_predict(const surefoot_model* model, const double* x, size_t rows,
                                 size_t inputs, double* y, size_t outputs) {
  return guard([&] {
    const Matrix result = required("model", model).predict(table_of("x", x, rows, inputs));
    copy_out("y", y, outputs, result);
  });
}

surefoot_status surefoot_predict_interval(const surefoot_model* model, const double* x, size_t rows,
                                          size_t inputs, double confidence_level, double* lower,
                                          double* upper, size_t outputs) {
  return guard([&] {
    const Interval bounds =
        required("model", model).predict_interval(table_of("x", x, rows, inputs), confidence_level);
    check_room("upper", upper, outputs, bounds.upper);  // Before anything is written.
    copy_out("lower", lower, outputs, bounds.lower);
    copy_out("upper", upper, outputs, bounds.upper);
  });
}

surefoot_status surefoot_predict_proba(const surefoot_model* model, const double* x, size_t rows,
                                       size_t inputs, double* probabilities, size_t classes) {
  return guard([&] {
    const Matrix result = required("model", model).predict_proba(table_of("x", x, rows, inputs));
    copy_out("probabilities", probabilities, classes, result);
  });
}

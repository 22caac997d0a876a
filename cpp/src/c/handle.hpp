// What the C API's functions share: the handle, the checks of pointers, and the catching of errors.
//
// Each kind of model overrides the calls that it has, in a file of its own. Nothing else names its
// class, so a static link takes only the kinds that the program can make.
#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <surefoot/surefoot.h>
#include <surefoot/matrix.hpp>
#include <surefoot/model.hpp>
#include <surefoot/trace.hpp>

#include "support/checks.hpp"

// The calls throw WrongKind unless they are overridden.
struct surefoot_model {
  using Index = surefoot::Index;
  using Matrix = surefoot::Matrix;
  using MatrixView = surefoot::MatrixView;
  using VectorView = surefoot::VectorView;

  virtual ~surefoot_model() = default;

  virtual const char* kind() const = 0;
  virtual const surefoot::Model& saved() const = 0;
  virtual Index inputs() const = 0;
  virtual Index outputs() const = 0;
  virtual Index classes() const;
  virtual Index horizon() const;
  virtual Index seen() const;
  virtual Index kept() const;
  virtual Index marks() const;

  // steps: (y.size()), or null.
  virtual void update(VectorView x, VectorView y, surefoot_step* steps);
  virtual void partial_fit(MatrixView x, MatrixView y);
  virtual Matrix predict(MatrixView x) const;
  virtual surefoot::Interval predict_interval(MatrixView x, double confidence_level) const;
  virtual Matrix predict_proba(MatrixView x) const;

  [[noreturn]] void lacks(const char* what) const;
};

namespace surefoot::detail::c {

class WrongKind : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

using Handle = std::unique_ptr<surefoot_model>;

// The base of each kind's handle.
template <class Core>
struct Holder : surefoot_model {
  explicit Holder(Core given) : core(std::move(given)) {}
  const Model& saved() const final { return core; }

  Core core;
};

Handle open_forecaster(std::string_view bytes);
Handle open_soft_sensor(std::string_view bytes);
Handle open_regressor(std::string_view bytes);
Handle open_filter(std::string_view bytes);
Handle open_elm(std::string_view bytes);

// The status of the exception that is being handled. It keeps the message.
surefoot_status report() noexcept;

template <class Call>
surefoot_status guard(Call call) noexcept try {
  call();
  return SUREFOOT_OK;
} catch (...) {
  return report();
}

template <class T>
T& required(const char* name, T* pointer) {
  if (!pointer) fail(name, " is NULL; pass a valid pointer");
  return *pointer;
}

// Sets `*model` to what `make` returns, or to null if it throws.
template <class Make>
surefoot_status create(surefoot_model** model, Make make) noexcept {
  return guard([&] {
    required("the place for the model", model) = nullptr;
    *model = make().release();
  });
}

// `model` as the `Kind` of handle that has the call `what`.
template <class Kind, class Base>
Kind& as_kind(Base* model, const char* what) {
  auto* found = dynamic_cast<Kind*>(&required("model", model));
  if (!found) model->lacks(what);
  return *found;
}

// Each refuses sizes that no array can have, and a null pointer to any element.
MatrixView table_of(const char* name, const double* values, std::size_t rows, std::size_t cols);
VectorView vector_of(const char* name, const double* values, std::size_t size);
std::string_view bytes_of(const void* bytes, std::size_t size);

std::string read_file(const char* path);

inline surefoot_step to_c(const Step& step) {
  return {step.prediction,    step.lower,   step.upper,
          step.outlier_score, step.cleaned, step.is_outlier};
}

}  // namespace surefoot::detail::c

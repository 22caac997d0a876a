// Any model's options as a Python dict and back, by the list that C++ keeps of them. An empty
// optional is None, and a vector is a tuple. The Python classes have checked the types.
#pragma once

#include <Python.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "elm/options.hpp"
#include "filter/options.hpp"
#include "forecast/options.hpp"
#include "regressor/options.hpp"
#include "soft_sensor/options.hpp"

namespace surefoot::python {

using Owned = std::unique_ptr<PyObject, decltype(&Py_DecRef)>;

// Cython raises the Python error that is set, in place of this exception.
inline void check() {
  if (PyErr_Occurred()) throw std::runtime_error("a Python error is set");
}

inline Owned own(PyObject* object) {
  Owned owned(object, Py_DecRef);
  check();
  return owned;
}

template <class T>
Owned to_python(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return own(PyBool_FromLong(value));
  } else if constexpr (std::is_same_v<T, double>) {
    return own(PyFloat_FromDouble(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return own(PyUnicode_FromString(value.c_str()));
  } else if constexpr (std::is_signed_v<T>) {
    return own(PyLong_FromLongLong(value));
  } else {
    return own(PyLong_FromUnsignedLongLong(value));
  }
}

template <class T>
Owned to_python(const std::optional<T>& value) {
  return value ? to_python(*value) : own(Py_NewRef(Py_None));
}

template <class T>
Owned to_python(const std::vector<T>& values) {
  Owned tuple = own(PyTuple_New(values.size()));
  for (std::size_t i = 0; i < values.size(); ++i)
    PyTuple_SetItem(tuple.get(), i, to_python(values[i]).release());
  return tuple;
}

template <class T>
void read(PyObject* object, T& value) {
  if constexpr (std::is_same_v<T, double>) {
    value = PyFloat_AsDouble(object);
  } else if constexpr (std::is_same_v<T, std::string>) {
    Py_ssize_t size = 0;
    if (const char* text = PyUnicode_AsUTF8AndSize(object, &size)) value.assign(text, size);
  } else if constexpr (std::is_signed_v<T>) {
    value = PyLong_AsSsize_t(object);
  } else {
    value = static_cast<T>(PyLong_AsUnsignedLongLong(object));
  }
  check();
}

template <class T>
void read(PyObject* object, std::optional<T>& value) {
  value.reset();
  if (object != Py_None) read(object, value.emplace());
}

template <class T>
void read(PyObject* object, std::vector<T>& values) {
  const Owned tuple = own(PySequence_Tuple(object));
  values.resize(PyTuple_Size(tuple.get()));
  for (std::size_t i = 0; i < values.size(); ++i) read(PyTuple_GetItem(tuple.get(), i), values[i]);
}

template <class Options>
PyObject* to_dict(Options options) {
  Owned dict = own(PyDict_New());
  detail::list_options(options, [&](const char* name, const auto& value, const auto&...) {
    PyDict_SetItemString(dict.get(), name, to_python(value).get());
    check();
  });
  return dict.release();
}

// `options`, with the values that the dict names.
template <class Options>
Options updated(Options options, PyObject* dict) {
  Py_ssize_t unread = PyDict_Size(dict);
  detail::list_options(options, [&](const char* name, auto& value, const auto&...) {
    if (PyObject* given = PyDict_GetItemString(dict, name)) read(given, value), --unread;
  });
  if (unread != 0) throw std::invalid_argument("the core lacks one of these options");
  return options;
}

}  // namespace surefoot::python

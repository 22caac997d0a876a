#include "c/handle.hpp"

#include <cstdio>
#include <new>

#include "io/paths.hpp"

namespace surefoot::detail::c {
namespace {

// Of a fixed size, so that a want of memory can be reported too.
thread_local char last_message[1024];

surefoot_status keep(surefoot_status status, const char* message) {
  std::snprintf(last_message, sizeof last_message, "%s", message);
  return status;
}

}  // namespace

surefoot_status report() noexcept try { throw; } catch (const WrongKind& error) {
  return keep(SUREFOOT_WRONG_KIND, error.what());
} catch (const FormatError& error) {
  return keep(SUREFOOT_BAD_FORMAT, error.what());
} catch (const std::invalid_argument& error) {
  return keep(SUREFOOT_BAD_ARGUMENT, error.what());
} catch (const std::filesystem::filesystem_error& error) {
  return keep(SUREFOOT_FILE_ERROR, error.what());
} catch (const std::bad_alloc&) {
  return keep(SUREFOOT_NO_MEMORY, "out of memory; use a smaller model, or fewer rows in a call");
} catch (const std::length_error&) {
  return keep(SUREFOOT_NO_MEMORY, "out of addresses; use a smaller model, or fewer rows in a call");
} catch (const std::exception& error) {
  return keep(SUREFOOT_INTERNAL_ERROR, error.what());
} catch (...) {
  return keep(SUREFOOT_INTERNAL_ERROR, "an unknown exception");
}

MatrixView table_of(const char* name, const double* values, std::size_t rows, std::size_t cols) {
  constexpr std::size_t kMaxCells = PTRDIFF_MAX / sizeof(double);
  if (rows > kMaxCells || cols > kMaxCells || (cols > 0 && rows > kMaxCells / cols)) {
    fail(name, " has shape (", rows, ", ", cols,
         "), more than memory can hold; was a size negative?");
  }
  if (rows * cols > 0) required(name, values);
  return {values, static_cast<Index>(rows), static_cast<Index>(cols)};
}

VectorView vector_of(const char* name, const double* values, std::size_t size) {
  return {values, table_of(name, values, 1, size).cols()};
}

std::string_view bytes_of(const void* bytes, std::size_t size) {
  if (size == 0) return "";
  return {&required("bytes", static_cast<const char*>(bytes)), size};
}

std::string read_file(const char* path) { return read_saved(from_utf8(&required("path", path))); }

}  // namespace surefoot::detail::c

const char* surefoot_last_message() { return surefoot::detail::c::last_message; }

void surefoot_model::lacks(const char* what) const {
  using namespace surefoot::detail;
  throw c::WrongKind(join("a model of kind '", kind(), "' has no ", what,
                          "; surefoot.h lists the calls of each kind"));
}

surefoot::Index surefoot_model::classes() const { lacks("count of classes"); }
surefoot::Index surefoot_model::horizon() const { lacks("horizon"); }
surefoot::Index surefoot_model::seen() const { lacks("count of rows seen"); }
surefoot::Index surefoot_model::kept() const { lacks("window"); }
surefoot::Index surefoot_model::marks() const { lacks("marks"); }
void surefoot_model::update(VectorView, VectorView, surefoot_step*) { lacks("surefoot_update"); }
void surefoot_model::partial_fit(MatrixView, MatrixView) { lacks("surefoot_partial_fit"); }
surefoot::Matrix surefoot_model::predict(MatrixView) const { lacks("surefoot_predict"); }

surefoot::Interval surefoot_model::predict_interval(MatrixView, double) const {
  lacks("surefoot_predict_interval");
}

surefoot::Matrix surefoot_model::predict_proba(MatrixView) const {
  lacks("surefoot_predict_proba");
}

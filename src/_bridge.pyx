"""What every binding shares; the declarations are in _bridge.pxd."""

from cpython.buffer cimport PyBUF_RECORDS_RO, PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport memcpy, strcmp

import copyreg
import os

import numpy as np

from surefoot._shared.arrays import as_vector

cdef object empty = np.empty
cdef object ndarray = np.ndarray


cdef extern from * nogil:
    """
    #include "io/file.hpp"
    #include "io/paths.hpp"
    static void raise_file_error() {
      try {
        throw;
      } catch (const std::filesystem::filesystem_error& error) {
        const int code = error.code().default_error_condition().value();
        PyObject* path = PyUnicode_DecodeFSDefault(surefoot::detail::to_utf8(error.path1()).c_str());
        PyObject* args = Py_BuildValue("isN", code, error.code().message().c_str(), path);
        if (args) PyErr_SetObject(PyExc_OSError, args);
        Py_XDECREF(args);
      } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
      } catch (const std::exception& error) {
        PyErr_SetString(PyExc_ValueError, error.what());
      }
    }
    static void save_model(const surefoot::Model& model, const std::string& path) {
      model.save(surefoot::detail::from_utf8(path));
    }
    static std::string c_open_draft(const std::string& path, const std::string& folder) {
      using namespace surefoot::detail;
      return to_utf8(open_draft(from_utf8(path), from_utf8(folder)));
    }
    static void c_commit_draft(const std::string& draft, const std::string& path) {
      using namespace surefoot::detail;
      commit_draft(from_utf8(draft), from_utf8(path));
    }
    static std::string read_model(const std::string& path) {
      return surefoot::read_saved(surefoot::detail::from_utf8(path));
    }
    """
    void raise_file_error()
    void save_model(const CModel& model, const string& path) except +raise_file_error
    string c_open_draft(const string& path, const string& folder) except +raise_file_error
    void c_commit_draft(const string& draft, const string& path) except +raise_file_error
    string read_model(const string& path) except +raise_file_error
    string c_saved_kind "surefoot::saved_kind"(const string& data) except +
    const char* c_instruction_set "surefoot::instruction_set"() except +


def instruction_set():
    """Name the kernels in use: "baseline", "avx2" or "avx512".

    It is the best set that this build and this CPU both have. The environment variable
    ``SUREFOOT_MAX_ISA`` caps it.
    """
    return c_instruction_set().decode()


cdef string encode_path(path) except *:
    cdef bytes encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"path must not hold a null character, got {path!r}")
    return encoded


def open_draft(path, folder=""):
    """The path of an empty file that `commit_draft` can put in the place of `path`, atomically."""
    return os.fsdecode(<bytes>c_open_draft(encode_path(path), encode_path(folder)))


def commit_draft(draft, path):
    cdef string source = encode_path(draft), target = encode_path(path)
    with nogil:
        c_commit_draft(source, target)


def read_saved(path):
    """Return the kind of model in a saved file, and the file's bytes."""
    cdef string name = encode_path(path), data, kind
    with nogil:
        data = read_model(name)
        kind = c_saved_kind(data)
    return kind.decode(errors="replace"), data


cdef class Busy:
    """Marks a call that is under way. A reentrant lock would let a signal handler past."""

    def __enter__(self):
        self.is_set = True

    def __exit__(self, kind, error, traceback):
        self.is_set = False


cdef class Model:
    """A compiled model. It takes no lock: the Python model that owns it does."""

    def __cinit__(self):
        self.busy = Busy()

    cdef CModel* get(self) except NULL:
        if self.model.get() == NULL:
            raise RuntimeError(f"this {type(self).__name__} is empty; call its constructor")
        if self.busy.is_set:
            raise RuntimeError(
                "the model is in the middle of a call; "
                "use it after that call, not from a callback or a signal handler"
            )
        return self.model.get()

    cdef int adopt(self, CModel* model) except -1:
        cdef unique_ptr[CModel] fresh = unique_ptr[CModel](model)
        if self.busy.is_set:
            self.get()  # It raises.
        self.model.swap(fresh)
        return 0

    def save(self, path):
        """Write the whole model to `path`, atomically. `surefoot.load` reads it back."""
        self._save(path, None)

    def _save(self, path, metadata):
        """Save with `metadata` in place of the model's own, unless it is None."""
        cdef string name = encode_path(path), own = self._metadata
        cdef CModel* model = self.get()
        try:
            model.set_metadata(own if metadata is None else <string>metadata.encode())
            with self.busy, nogil:
                save_model(model[0], name)
        finally:
            model.set_metadata(own)

    @property
    def _metadata(self):
        """The bytes of the text that is saved with the model."""
        return self.get().metadata()

    @_metadata.setter
    def _metadata(self, string text):
        self.get().set_metadata(text)

    @classmethod
    def _from_bytes(cls, data):
        model = cls.__new__(cls)
        model.__setstate__(data)  # Each subclass has its own.
        return model

    def __reduce__(self):
        return copyreg.__newobj__, (type(self),), self._to_bytes()

    def _to_bytes(self):
        cdef string data
        cdef CModel* model = self.get()
        with self.busy, nogil:
            data = model.to_bytes()
        return data


cdef inline bint holds(const Py_buffer& buffer, int ndim, const char* format) noexcept:
    # NumPy gives the bare type code only to aligned arrays in the machine's byte order.
    return buffer.ndim == ndim and strcmp(buffer.format, format) == 0


cdef MatrixView matrix_view(object array) except *:
    cdef Py_buffer b
    PyObject_GetBuffer(array, &b, PyBUF_RECORDS_RO)
    try:
        if holds(b, 2, "d"):
            return MatrixView(
                <const double*>b.buf, b.shape[0], b.shape[1], b.strides[0] // 8, b.strides[1] // 8
            )
        if holds(b, 2, "f"):
            return MatrixView(
                <const float*>b.buf, b.shape[0], b.shape[1], b.strides[0] // 4, b.strides[1] // 4
            )
        raise TypeError("expected an array from as_table")
    finally:
        PyBuffer_Release(&b)


cdef VectorView vector_view(object array) except *:
    cdef Py_buffer b
    PyObject_GetBuffer(array, &b, PyBUF_RECORDS_RO)
    try:
        if holds(b, 1, "d"):
            return VectorView(<const double*>b.buf, b.shape[0], b.strides[0] // 8)
        raise TypeError("expected an array from as_vector")
    finally:
        PyBuffer_Release(&b)


cdef VectorView read_sample(object sample, str name, vector[double]& out) except *:
    cdef VectorView view
    cdef bint plain = False
    if isinstance(sample, float):
        out.assign(1, <double>sample)
        return VectorView(out.data(), 1, 1)
    if type(sample) is ndarray:
        try:
            view = vector_view(sample)
            plain = True
        except (TypeError, ValueError):
            pass
    if not plain:
        sample = as_vector(sample, name)
        view = vector_view(sample)
    out.resize(view.size())
    view.read(out.data())
    return VectorView(out.data(), view.size(), 1)


cdef double* memory_of(object array) except? NULL:
    cdef Py_buffer b
    PyObject_GetBuffer(array, &b, PyBUF_WRITABLE)
    cdef double* memory = <double*>b.buf
    PyBuffer_Release(&b)
    return memory


cdef object matrix_array(const Matrix& matrix):
    array = empty((matrix.rows(), matrix.cols()))
    if matrix.size():
        memcpy(memory_of(array), matrix.data(), matrix.size() * sizeof(double))
    return array


cdef object vector_array(VectorView values):
    array = empty(values.size())
    values.read(memory_of(array))
    return array


cdef object interval_array(const Interval& interval):
    return np.stack([matrix_array(interval.lower), matrix_array(interval.upper)], axis=-1)

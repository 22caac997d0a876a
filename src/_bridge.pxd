"""What every binding shares: views of arrays, results as arrays, options, Ctrl-C and saving."""

from libcpp.memory cimport unique_ptr
from libcpp.string cimport string
from libcpp.vector cimport vector


cdef extern from "surefoot/surefoot.hpp" namespace "surefoot" nogil:
    ctypedef Py_ssize_t Index

    cdef cppclass VectorView:
        VectorView()
        VectorView(const double* data, Index size, Index stride)
        Index size()
        double operator[](Index i)
        void read(double* out)

    cdef cppclass MatrixView:
        MatrixView()
        MatrixView(const double* data, Index rows, Index cols, Index row_stride, Index col_stride)
        MatrixView(const float* data, Index rows, Index cols, Index row_stride, Index col_stride)

    cdef cppclass Matrix:
        Matrix()
        Matrix(Index rows, Index cols) except +
        Index rows()
        Index cols()
        Index size()
        double* data()

    cdef cppclass Interval:
        Matrix lower
        Matrix upper

    cdef cppclass Progress:
        pass

    cdef cppclass CModel "surefoot::Model":
        string to_bytes() except +
        const string& metadata()
        void set_metadata(string text) except +


cdef extern from *:
    """
    #include <chrono>
    #include <thread>

    #include <surefoot/surefoot.hpp>

    // An exiting Python ends a daemon thread that asks for the GIL by unwinding its stack, and a
    // `catch (...)` on the way then aborts the process. Unless dismissed, this holds the thread
    // until the process has ended, as Python itself does from 3.14 on.
    struct SurefootExitGuard {
      bool is_dismissed = false;
      ~SurefootExitGuard() {
        while (!is_dismissed) std::this_thread::sleep_for(std::chrono::hours(1));
      }
    };

    // A Python exception stays set on the thread, and Cython raises it in place of Interrupted.
    inline surefoot::Progress surefoot_watch(PyObject* callback) {
      return [callback](surefoot::Index done, surefoot::Index total) {
        if (!Py_IsInitialized()) return true;
        SurefootExitGuard guard;
        const PyGILState_STATE state = PyGILState_Ensure();
        if (PyErr_CheckSignals() == 0 && callback != Py_None) {
          Py_XDECREF(PyObject_CallFunction(callback, "nn", done, total));
        }
        const bool go_on = !PyErr_Occurred();
        PyGILState_Release(state);
        guard.is_dismissed = true;
        return go_on;
      };
    }

    // Cython cannot hold a model by value. A binding declares this once for its own class.
    template <class Model>
    Model* surefoot_restore(const std::string& bytes) {
      return new Model(Model::from_bytes(bytes));
    }
    """
    # A Progress that raises KeyboardInterrupt on Ctrl-C and calls `callback(done, total)` unless
    # it is None. The caller keeps `callback` alive.
    Progress watch "surefoot_watch"(object callback)


cdef extern from "options.hpp" namespace "surefoot::python":
    dict to_dict[Options](Options options) except +
    Options updated[Options](Options options, dict values) except +


cdef class Busy:
    cdef bint is_set


cdef class Model:
    cdef unique_ptr[CModel] model
    # A call that releases the GIL runs ``with self.busy``.
    cdef Busy busy

    # The model, unless a call on it is under way.
    cdef CModel* get(self) except NULL
    # Takes ownership of `model`.
    cdef int adopt(self, CModel* model) except -1


# Views of what `arrays.as_table` and `arrays.as_vector` return. The caller keeps the array alive.
cdef MatrixView matrix_view(object array) except *
cdef VectorView vector_view(object array) except *

# Copies one sample as users hold it (a number, a list, an array) to `out` and returns a view of it.
# The view has the sample's own size, for the core to check.
cdef VectorView read_sample(object sample, str name, vector[double]& out) except *

cdef object matrix_array(const Matrix& matrix)
cdef object vector_array(VectorView values)
# (rows, outputs, 2)
cdef object interval_array(const Interval& interval)

"""The compiled SoftSensor. surefoot.SoftSensor wraps it."""

from libc.stdint cimport int64_t
from libcpp cimport bool as cbool
from libcpp.string cimport string
from libcpp.vector cimport vector

from surefoot._bridge cimport (
    CModel,
    Index,
    MatrixView,
    Model,
    Progress,
    VectorView,
    matrix_view,
    read_sample,
    watch,
)

from numpy import dtype, empty, frombuffer

cdef object FLAG = dtype(bool)


cdef extern from "soft_sensor/options.hpp" nogil:
    cdef cppclass Options "surefoot::SoftSensorOptions":
        pass


cdef extern from "surefoot/soft_sensor.hpp" nogil:
    cdef cppclass CEstimate "surefoot::Estimate":
        double prediction
        double lower
        double upper
        vector[cbool] bad_inputs

    cdef cppclass LabResult "surefoot::LabResult":
        double value
        Index row
        Index arrival
        int verdict

    cdef cppclass Core "surefoot::SoftSensor"(CModel):
        Core(const Options& options) except +
        Options options() except +
        Index n_seen()
        CEstimate update(VectorView x) except +
        cbool label(double y, Index age) except +
        vector[CEstimate] run(MatrixView x, vector[LabResult]& results, const Progress&) except +
        vector[double] marks() except +

    Core* restore "surefoot_restore<surefoot::SoftSensor>"(const string& data) except +


cdef object bad_inputs_of(CEstimate* estimates, Index rows, Index inputs):
    """(rows * inputs)"""
    cdef bytearray flags = bytearray(rows * inputs)
    cdef char* out = flags
    cdef Index row, i
    for row in range(rows):
        for i in range(inputs):
            out[row * inputs + i] = <cbool>estimates[row].bad_inputs[i]
    return frombuffer(flags, FLAG)


include "../_shared/from_options.pxi"


cdef class CompiledSoftSensor(FromOptions):
    """`update` and `run` return the fields of an Estimate, and `run` also each result's Verdict."""

    cdef vector[double] sample

    def n_seen(self):
        self.acquire()
        cdef Index seen = self.core().n_seen()
        self.release()
        return seen

    def marks(self):
        self.acquire()
        try:
            return tuple(self.core().marks())
        finally:
            self.release()

    def update(self, x):
        cdef CEstimate found
        self.acquire()
        try:
            found = self.core().update(read_sample(x, "x", self.sample))
        finally:
            self.release()
        bad_inputs = bad_inputs_of(&found, 1, found.bad_inputs.size())
        return found.prediction, found.lower, found.upper, bad_inputs

    def label(self, y, Index age):
        cdef VectorView value
        self.acquire()
        try:
            value = read_sample(y, "y", self.sample)
            if value.size() != 1:
                raise ValueError(f"y has {value.size()} values; call label once for each")
            return self.core().label(value[0], age)
        finally:
            self.release()

    def run(self, X, const double[:] values, const int64_t[:] samples, const int64_t[:] arrivals):
        cdef MatrixView rows = matrix_view(X)
        cdef vector[LabResult] results = vector[LabResult](values.shape[0])
        cdef size_t i
        for i in range(results.size()):
            results[i].value, results[i].row, results[i].arrival = values[i], samples[i], arrivals[i]
        cdef Progress progress = watch(None)
        cdef vector[CEstimate] found
        self.acquire()
        try:
            with nogil:
                found = self.core().run(rows, results, progress)
        finally:
            self.release()
        numbers = empty((3, found.size()))
        cdef double[:, ::1] out = numbers
        for i in range(found.size()):
            out[0, i], out[1, i], out[2, i] = found[i].prediction, found[i].lower, found[i].upper
        bad_inputs = bad_inputs_of(found.data(), found.size(), X.shape[1]).reshape(X.shape)
        return *numbers, bad_inputs, [<int>results[i].verdict for i in range(results.size())]

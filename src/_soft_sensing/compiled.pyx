"""The compiled SoftSensor. surefoot.SoftSensor wraps it."""

from libc.stdint cimport int64_t
from libcpp cimport bool as cbool

from surefoot._bridge cimport *

from numpy import array, dtype, empty, frombuffer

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

    cdef enum class Verdict "surefoot::Verdict":
        kNoResult
        kWild

    cdef cppclass LabResult "surefoot::LabResult":
        double value
        Index row
        Index arrival
        Verdict verdict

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


cdef class CompiledSoftSensor(Model):
    """`update` and `run` return the fields of an Estimate, and `run` also which values were results, and wild."""

    def __init__(self, **values):
        cdef Options defaults
        self.adopt(new Core(updated(defaults, values)))

    def __setstate__(self, bytes data not None):
        self.adopt(restore(data))

    cdef Core* core(self) except NULL:
        return <Core*>self.get()

    def _options(self):
        return to_dict(self.core().options())

    def n_seen(self):
        return self.core().n_seen()

    def marks(self):
        return tuple(self.core().marks())

    def update(self, x):
        cdef vector[double] cells
        cdef VectorView row = read_sample(x, "x", cells)
        cdef CEstimate found = self.core().update(row)
        bad_inputs = bad_inputs_of(&found, 1, found.bad_inputs.size())
        return found.prediction, found.lower, found.upper, bad_inputs

    def label(self, y, Index age):
        cdef vector[double] cells
        cdef VectorView value = read_sample(y, "y", cells)
        if value.size() != 1:
            raise ValueError(f"y has {value.size()} values; call label once for each")
        return self.core().label(value[0], age)

    def run(self, X, const double[:] values, const int64_t[:] samples, const int64_t[:] arrivals):
        cdef MatrixView rows = matrix_view(X)
        cdef vector[LabResult] results = vector[LabResult](values.shape[0])
        cdef size_t i
        for i in range(results.size()):
            results[i].value, results[i].row, results[i].arrival = values[i], samples[i], arrivals[i]
        cdef Progress progress = watch(None)
        cdef vector[CEstimate] found
        cdef Core* core = self.core()
        with self.busy, nogil:
            found = core.run(rows, results, progress)
        numbers = empty((3, found.size()))
        cdef double[:, ::1] out = numbers
        for i in range(found.size()):
            out[0, i], out[1, i], out[2, i] = found[i].prediction, found[i].lower, found[i].upper
        bad_inputs = bad_inputs_of(found.data(), found.size(), X.shape[1]).reshape(X.shape)
        is_result = array([each.verdict != Verdict.kNoResult for each in results], FLAG)
        is_wild = array([each.verdict == Verdict.kWild for each in results], FLAG)
        return *numbers, bad_inputs, is_result, is_wild

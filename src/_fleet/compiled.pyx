"""A Fleet's series, each packed as bytes, on their way into C++ and back."""

import numpy as np

from cpython.bytes cimport PyBytes_AsString, PyBytes_Size
from libcpp cimport bool
from libcpp.optional cimport optional
from libcpp.string cimport string
from libcpp.vector cimport vector

from surefoot._bridge cimport Index, MatrixView, Progress, matrix_view, watch
from surefoot._forecasting.calendar cimport Calendar, make_calendar


cdef extern from "<string_view>" namespace "std" nogil:
    cdef cppclass string_view:
        string_view()
        string_view(const char* data, size_t size)


cdef extern from "fleet/batch.hpp" namespace "surefoot::detail" nogil:
    cdef cppclass Batch:
        vector[string_view] series
        optional[Calendar] calendar
        const double* first_times
        vector[Index] categories
        Index n_jobs
        Progress progress

    cdef cppclass BatchRows:
        const Index* edges
        const Index* positions
        MatrixView values
        double* steps
        unsigned char* outliers
        unsigned char* is_learned

    cdef cppclass BatchSteps:
        Index steps
        const Index* positions
        MatrixView exog
        vector[double] levels
        bool is_cumulative
        Index fields
        double* results
        Index* seasons

    vector[string] place_batch(const Batch&, const BatchRows&) except +
    void forecast_batch(const Batch&, const BatchSteps&) except +


cdef extern from * nogil:
    """
    using surefoot::detail::PackedSeries;
    static std::string pack_file(const std::string& file) {
      return PackedSeries::pack(surefoot::Forecaster::from_bytes(file));
    }
    static std::string unpack_file(const std::string& body) {
      return PackedSeries::unpack(body).to_bytes();
    }
    """
    string pack_file(const string& file) except +
    string unpack_file(const string& body) except +


def packed(bytes file):
    """A saved Forecaster of any format, as a Fleet keeps it."""
    return <bytes>pack_file(file)


def unpacked(bytes body):
    return <bytes>unpack_file(body)


cdef class SeriesBatch:
    """Some series, at least one. `dates` are None, or each one's first time and what they share."""

    cdef Batch batch
    cdef object held  # What `batch` points into.

    def __init__(self, series, dates, categories, Index n_jobs, callback):
        cdef const double[::1] first_times
        self.held = [tuple(series), callback]
        for body in self.held[0]:
            self.batch.series.push_back(string_view(PyBytes_AsString(body), PyBytes_Size(body)))
        if dates is not None:
            first_times = np.ascontiguousarray(dates[0]).reshape(self.batch.series.size())
            self.held.append(first_times)
            self.batch.first_times = &first_times[0]
            self.batch.calendar = make_calendar(0, dates[1], dates[2], dates[3])
        self.batch.categories, self.batch.n_jobs = categories, n_jobs
        self.batch.progress = watch(callback)

    def place(self, const Index[::1] edges, const Index[::1] positions, values):
        """The new series, each Step's numbers (5, rows), and which rows were flagged and learned."""
        steps, flags = np.empty((5, len(values))), np.empty((2, len(values)), np.bool_)
        cdef double[:, ::1] numbers = steps
        cdef unsigned char[:, ::1] marks = flags.view(np.uint8)
        cdef BatchRows rows
        cdef vector[string] learned
        rows.edges, rows.positions, rows.values = &edges[0], &positions[0], matrix_view(values)
        rows.steps, rows.outliers, rows.is_learned = &numbers[0, 0], &marks[0, 0], &marks[1, 0]
        with nogil:
            learned = place_batch(self.batch, rows)
        return learned, steps, flags[0], flags[1]

    def forecast(self, const Index[:, ::1] positions, exog, levels, bool is_cumulative, Index parts):
        """The points, bounds, quantiles and so many parts as (fields, rows), and each short cycle."""
        results = np.empty((4 + len(levels) + parts, len(exog)))
        seasons = np.empty(positions.shape[0], np.intp)
        cdef double[:, ::1] numbers = results
        cdef Index[::1] cycles = seasons
        cdef BatchSteps steps
        steps.steps, steps.positions = positions.shape[1], &positions[0, 0]
        steps.exog, steps.levels, steps.is_cumulative = matrix_view(exog), levels, is_cumulative
        steps.fields, steps.results, steps.seasons = numbers.shape[0], &numbers[0, 0], &cycles[0]
        with nogil:
            forecast_batch(self.batch, steps)
        return results, seasons

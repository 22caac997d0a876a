"""The compiled Forecaster. surefoot.Forecaster wraps it."""

import numpy as np

from libcpp cimport bool
from libcpp.optional cimport optional

from surefoot._bridge cimport *
from surefoot._forecasting.calendar cimport Calendar, make_calendar
from surefoot._shared.steps cimport CStep, CTrace, make_trace, scalar_step


cdef extern from "forecast/options.hpp" nogil:
    cdef cppclass Options "surefoot::ForecasterOptions":
        pass


cdef extern from "surefoot/forecaster.hpp" nogil:
    cdef cppclass Distribution "surefoot::Distribution":
        vector[double] median
        vector[double] mean
        vector[double] lower
        vector[double] upper
        Matrix quantiles
        Matrix parts
        vector[double] persistence

    cdef cppclass KeptRows "surefoot::KeptRows":
        vector[Index] positions
        vector[double] values
        Matrix exog
        vector[bool] is_stand_in

    cdef cppclass Placement "surefoot::Placement":
        CTrace trace
        vector[bool] is_learned

    cdef cppclass Core "surefoot::Forecaster"(CModel):
        Core(const Options& options) except +
        Options options() except +
        optional[Index] n_exog()
        CStep update(double y, VectorView exog) except +
        CTrace run(VectorView y, MatrixView exog, const Progress& progress) except +
        vector[Index] seasons() except +
        Index n_seen()
        Index next_position()
        Placement place(const vector[Index]&, VectorView y, MatrixView exog, const Progress&) except +
        vector[double] marks() except +
        KeptRows history() except +
        void set_calendar(const Calendar&) except +
        void set_categories(const vector[Index]&) except +
        Distribution distribution(Index steps, MatrixView exog, VectorView levels) except +
        vector[double] simulate(
            Index steps, MatrixView exog, VectorView history, MatrixView history_exog, const Progress&
        ) except +

    Core* restore "surefoot_restore<surefoot::Forecaster>"(const string& data) except +


cdef extern from "io/upgrade.hpp" namespace "surefoot::detail" nogil:
    string upgrade_file(const string& data, VectorView recent) except +


cdef extern from "forecast/running_total.hpp" namespace "surefoot::detail" nogil:
    Distribution c_running_total "surefoot::detail::running_total"(
        const Distribution&, const vector[double]& levels, vector[double] wanted, double confidence
    ) except +


cdef extern from "forecast/at_positions.hpp" namespace "surefoot::detail" nogil:
    Distribution forecast_at(const Core&, const Index*, MatrixView exog, VectorView levels) except +


def upgraded(bytes data, recent):
    """A saved Forecaster in today's format. `recent` are its last values, which an old one lacks."""
    return <bytes>upgrade_file(data, vector_view(recent))


cdef object to_array(const vector[double]& values):
    return vector_array(VectorView(values.data(), values.size(), 1))


cdef tuple to_arrays(Distribution& ahead):
    return (
        to_array(ahead.mean),
        to_array(ahead.median),
        to_array(ahead.lower),
        to_array(ahead.upper),
        matrix_array(ahead.quantiles),
        matrix_array(ahead.parts),
        to_array(ahead.persistence),
    )


cdef Matrix to_matrix(const double[:, :] table) except *:
    cdef Matrix copy = Matrix(table.shape[0], table.shape[1])
    cdef Index row, col
    for row in range(table.shape[0]):
        for col in range(table.shape[1]):
            copy.data()[row * table.shape[1] + col] = table[row, col]
    return copy


def running_total(mean, quantiles, parts, persistence, vector[double] levels, vector[double] wanted, double confidence):
    """What `CompiledForecaster.forecast` gives, for the running total of such steps."""
    if not len(mean) == len(quantiles) == len(parts) == len(persistence) or not parts.shape[1]:
        raise ValueError("the forecast's arrays differ in length; pass it as it was made")
    if quantiles.shape[1] != levels.size() or levels.size() < 2:
        raise ValueError("the forecast lacks quantiles; pass it as it was made")
    cdef Distribution steps
    steps.mean, steps.persistence = mean.tolist(), persistence.tolist()
    steps.quantiles, steps.parts = to_matrix(quantiles), to_matrix(parts)
    with nogil:
        steps = c_running_total(steps, levels, wanted, confidence)
    return to_arrays(steps)


cdef MatrixView table_or_nothing(object table) except *:
    return MatrixView() if table is None else matrix_view(table)


cdef class CompiledForecaster(Model):
    """Tables come from `as_table` or are None, and series come from `as_vector`."""

    def __init__(self, **values):
        cdef Options defaults
        self.adopt(new Core(updated(defaults, values)))

    def __setstate__(self, bytes data not None):
        self.adopt(restore(data))

    cdef Core* core(self) except NULL:
        return <Core*>self.get()

    def _options(self):
        return to_dict(self.core().options())

    def n_exog(self):
        cdef optional[Index] columns = self.core().n_exog()
        return columns.value() if columns.has_value() else None

    def seasons(self):
        return tuple(self.core().seasons())

    def n_seen(self):
        return self.core().n_seen()

    def next_position(self):
        return self.core().next_position()

    def marks(self):
        return tuple(self.core().marks())

    def history(self):
        """The kept rows' positions, values and inputs, and which are stand-ins."""
        cdef KeptRows rows = self.core().history()
        return rows.positions, to_array(rows.values), matrix_array(rows.exog), rows.is_stand_in

    def set_calendar(self, double first_time, double step, int unit, holidays):
        self.core().set_calendar(make_calendar(first_time, step, unit, holidays))

    def set_categories(self, vector[Index] columns):
        self.core().set_categories(columns)

    def update(self, y, exog):
        cdef vector[double] values, inputs
        cdef VectorView row, value = read_sample(y, "y", values)
        if value.size() != 1:
            raise ValueError(f"y has {value.size()} values; pass one, or pass them all to run")
        if exog is not None:
            row = read_sample(exog, "exog", inputs)
        return scalar_step(self.core().update(value[0], row))

    def run(self, y, exog, index):
        cdef VectorView values = vector_view(y)
        cdef MatrixView rows = table_or_nothing(exog)
        cdef Progress progress = watch(None)
        cdef CTrace trace
        cdef Core* core = self.core()
        with self.busy, nogil:
            trace = core.run(values, rows, progress)
        return make_trace(trace, True, y, index, None)

    def place(self, vector[Index] positions, y, exog):
        """The Trace, and whether each row was new or changed."""
        cdef VectorView values = vector_view(y)
        cdef MatrixView rows = table_or_nothing(exog)
        cdef Progress progress = watch(None)
        cdef Placement placed
        cdef Core* core = self.core()
        with self.busy, nogil:
            placed = core.place(positions, values, rows, progress)
        return make_trace(placed.trace, True, y, None, None), np.array(placed.is_learned, np.bool_)

    def forecast(self, Index steps, exog, levels):
        """The fields of `StepsAhead`."""
        cdef MatrixView rows = table_or_nothing(exog)
        cdef VectorView wanted = vector_view(levels)
        cdef Distribution ahead
        cdef Core* core = self.core()
        with self.busy, nogil:
            ahead = core.distribution(steps, rows, wanted)
        return to_arrays(ahead)

    def forecast_at(self, const Index[::1] positions, exog, levels):
        """The same for chosen steps. `exog` has a row for each, also without any columns."""
        cdef MatrixView rows = matrix_view(exog[: positions.shape[0]])
        cdef VectorView wanted = vector_view(levels)
        cdef const Index* first = &positions[0]
        cdef Distribution ahead
        cdef Core* core = self.core()
        with self.busy, nogil:
            ahead = forecast_at(core[0], first, rows, wanted)
        return to_arrays(ahead)

    def simulate(self, Index steps, exog, history, history_exog):
        cdef MatrixView rows = table_or_nothing(exog), past_rows = table_or_nothing(history_exog)
        cdef VectorView past
        if history is not None:
            past = vector_view(history)
        cdef Progress progress = watch(None)
        cdef vector[double] values
        cdef Core* core = self.core()
        with self.busy, nogil:
            values = core.simulate(steps, rows, past, past_rows, progress)
        return to_array(values)

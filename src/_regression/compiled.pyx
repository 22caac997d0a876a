"""The compiled class under KalmanMLPRegressor."""

from surefoot._bridge cimport *
from surefoot._shared.steps cimport CStep, CTrace, make_trace, scalar_step, vector_step


cdef extern from "regressor/options.hpp" nogil:
    cdef cppclass Options "surefoot::KalmanMlpRegressorOptions":
        pass


cdef extern from "surefoot/kalman_mlp_regressor.hpp" nogil:
    cdef cppclass Core "surefoot::KalmanMlpRegressor"(CModel):
        Core(const Options& options) except +
        void fit(MatrixView x, MatrixView y, const Progress& progress, VectorView weights) except +
        void partial_fit(
            MatrixView x, MatrixView y, const Progress& progress, VectorView weights
        ) except +
        CTrace run(MatrixView x, MatrixView y, const Progress& progress) except +
        Matrix predict(MatrixView x, Matrix* deviation, const Progress& progress) except +
        Interval predict_interval(MatrixView x, double level, const Progress& progress) except +
        Matrix coefficients() except +
        bint has_second_learner()
        vector[double] marks() except +
        void add_inputs(VectorView earlier) except +
        const Matrix& row_weights()
        Index n_epochs()
        Index n_merged()
        Index inputs()
        Index outputs()
        Options options() except +
        void set_options(const Options& options) except +


cdef extern from * nogil:
    """
    // Cython would copy the vector that `update` returns.
    static const surefoot::Step* update_steps(surefoot::KalmanMlpRegressor& model,
                                              surefoot::VectorView x, surefoot::VectorView y) {
      return model.update(x, y).data();
    }
    """
    const CStep* update_steps(Core& model, VectorView x, VectorView y) except +
    Core* restore "surefoot_restore<surefoot::KalmanMlpRegressor>"(const string& data) except +


cdef class CompiledRegressor(Model):
    """Takes its options by name, and arrays that `_shared.arrays` has converted."""

    def __init__(self, **values):
        cdef Options defaults
        self.adopt(new Core(updated(defaults, values)))

    def __setstate__(self, bytes data not None):
        self.adopt(restore(data))

    cdef Core* core(self) except NULL:
        return <Core*>self.get()

    def _options(self):
        return to_dict(self.core().options())

    def _set_options(self, dict values not None):
        self.core().set_options(updated[Options](self.core().options(), values))

    def shape(self):
        """The numbers of inputs and outputs; zeros before any data."""
        return self.core().inputs(), self.core().outputs()

    def n_merged(self):
        """The rows of the last fit that only repeated another."""
        return self.core().n_merged()

    def last_fit(self):
        """The epochs and the row weights of the last fit."""
        return self.core().n_epochs(), matrix_array(self.core().row_weights())

    def coefficients(self):
        """The slopes and intercepts; None while a second learner has some of the rows."""
        return None if self.core().has_second_learner() else matrix_array(self.core().coefficients())

    def marks(self):
        return tuple(self.core().marks())

    def add_inputs(self, earlier):
        self.core().add_inputs(vector_view(earlier))

    def learn(self, X, y, sample_weight, bint afresh, callback):
        """`fit` if afresh, else `partial_fit`."""
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(y)
        cdef VectorView weights
        if sample_weight is not None:
            weights = vector_view(sample_weight)
        cdef Progress progress = watch(callback)
        cdef Core* core = self.core()
        with self.busy, nogil:
            if afresh:
                core.fit(inputs, targets, progress, weights)
            else:
                core.partial_fit(inputs, targets, progress, weights)

    def run(self, X, y, callback, bint flat, index, names):
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(y)
        cdef Progress progress = watch(callback)
        cdef CTrace trace
        cdef Core* core = self.core()
        with self.busy, nogil:
            trace = core.run(inputs, targets, progress)
        return make_trace(trace, flat, y, index, names)

    def update(self, x, y, bint flat):
        cdef vector[double] inputs, targets
        cdef VectorView row = read_sample(x, "x", inputs), target = read_sample(y, "y", targets)
        cdef const CStep* steps = update_steps(self.core()[0], row, target)
        return scalar_step(steps[0]) if flat else vector_step(steps, target.size())

    def predict(self, X, bint with_deviation):
        """The mean, and the deviation or an empty array."""
        cdef MatrixView inputs = matrix_view(X)
        cdef Progress progress = watch(None)
        cdef Matrix mean, deviation
        cdef Matrix* wanted = &deviation if with_deviation else NULL
        cdef Core* core = self.core()
        with self.busy, nogil:
            mean = core.predict(inputs, wanted, progress)
        return matrix_array(mean), matrix_array(deviation)

    def predict_interval(self, X, double confidence_level):
        cdef MatrixView inputs = matrix_view(X)
        cdef Progress progress = watch(None)
        cdef Interval interval
        cdef Core* core = self.core()
        with self.busy, nogil:
            interval = core.predict_interval(inputs, confidence_level, progress)
        return interval_array(interval)

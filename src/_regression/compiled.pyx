"""The compiled class under KalmanMLPRegressor."""

from libcpp.string cimport string
from libcpp.vector cimport vector

from surefoot._bridge cimport (
    CModel,
    Index,
    Interval,
    Matrix,
    MatrixView,
    Model,
    Progress,
    VectorView,
    interval_array,
    matrix_array,
    matrix_view,
    read_sample,
    vector_view,
    watch,
)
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
        const Options& options()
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


include "../_shared/from_options.pxi"


cdef class CompiledRegressor(FromOptions):
    """Takes its options as a dict, and arrays that `_shared.arrays` has converted."""

    cdef vector[double] x, y

    def _set_options(self, dict values not None):
        cdef Options options
        self.acquire()
        try:
            options = self.core().options()
            write_options(slots_of(&options), values)
            self.core().set_options(options)
        finally:
            self.release()

    def shape(self):
        """The numbers of inputs and outputs; zeros before any data."""
        self.acquire()
        try:
            return self.core().inputs(), self.core().outputs()
        finally:
            self.release()

    def n_merged(self):
        """The rows of the last fit that only repeated another."""
        self.acquire()
        try:
            return self.core().n_merged()
        finally:
            self.release()

    def last_fit(self):
        """The epochs and the row weights of the last fit."""
        self.acquire()
        try:
            return self.core().n_epochs(), matrix_array(self.core().row_weights())
        finally:
            self.release()

    def coefficients(self):
        """The slopes and intercepts; None while a second learner has some of the rows."""
        cdef Matrix found
        self.acquire()
        try:
            if self.core().has_second_learner():
                return None
            found = self.core().coefficients()
            return matrix_array(found)
        finally:
            self.release()

    def marks(self):
        self.acquire()
        try:
            return tuple(self.core().marks())
        finally:
            self.release()

    def add_inputs(self, earlier):
        self.acquire()
        try:
            self.core().add_inputs(vector_view(earlier))
        finally:
            self.release()

    def learn(self, X, y, sample_weight, bint afresh, callback):
        """`fit` if afresh, else `partial_fit`."""
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(y)
        cdef VectorView weights
        if sample_weight is not None:
            weights = vector_view(sample_weight)
        cdef Progress progress = watch(callback)
        self.acquire()
        try:
            with nogil:
                if afresh:
                    self.core().fit(inputs, targets, progress, weights)
                else:
                    self.core().partial_fit(inputs, targets, progress, weights)
        finally:
            self.release()

    def run(self, X, y, callback, bint flat, index, names):
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(y)
        cdef Progress progress = watch(callback)
        cdef CTrace trace
        self.acquire()
        try:
            with nogil:
                trace = self.core().run(inputs, targets, progress)
        finally:
            self.release()
        return make_trace(trace, flat, y, index, names)

    def update(self, x, y, bint flat):
        cdef const CStep* steps
        self.acquire()
        try:
            steps = update_steps(
                self.core()[0], read_sample(x, "x", self.x), read_sample(y, "y", self.y)
            )
            return scalar_step(steps[0]) if flat else vector_step(steps, self.y.size())
        finally:
            self.release()

    def predict(self, X, bint with_deviation):
        """The mean, and the deviation or an empty array."""
        cdef MatrixView inputs = matrix_view(X)
        cdef Progress progress = watch(None)
        cdef Matrix mean, deviation
        cdef Matrix* wanted = &deviation if with_deviation else NULL
        self.acquire()
        try:
            with nogil:
                mean = self.core().predict(inputs, wanted, progress)
        finally:
            self.release()
        return matrix_array(mean), matrix_array(deviation)

    def predict_interval(self, X, double confidence_level):
        cdef MatrixView inputs = matrix_view(X)
        cdef Progress progress = watch(None)
        cdef Interval interval
        self.acquire()
        try:
            with nogil:
                interval = self.core().predict_interval(inputs, confidence_level, progress)
        finally:
            self.release()
        return interval_array(interval)

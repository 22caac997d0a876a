"""Mlp, and the compiled class under KalmanFilter."""

from libc.stdint cimport uint64_t
from libcpp.memory cimport shared_ptr

from surefoot._bridge cimport *

from surefoot._shared.arguments import flag, integers, seed_from, text
from surefoot._shared.arrays import as_table, as_vector


cdef extern from "filter/options.hpp" nogil:
    cdef cppclass Options "surefoot::KalmanFilterOptions":
        pass


cdef extern from "surefoot/surefoot.hpp" nogil:
    cdef cppclass CMlp "surefoot::Mlp"(CModel):
        CMlp(vector[Index] sizes, const string& activation, bint skip) except +
        CMlp(const CMlp& other) except +
        const vector[Index]& sizes()
        string activation() except +
        bint skip()
        Index n_weights()
        vector[double] initial_weights(uint64_t seed) except +
        Matrix forward(VectorView weights, MatrixView x) except +
        Matrix jacobian(VectorView weights, VectorView x) except +

    cdef cppclass Core "surefoot::KalmanFilter"(CModel):
        Core(const CMlp& network, VectorView weights, const Options& options) except +
        VectorView update(VectorView x, VectorView y) except +
        Matrix run(MatrixView x, MatrixView y, Matrix* noise, const Progress& progress) except +
        Matrix predict(MatrixView x, Matrix* deviation, const Progress& progress) except +
        VectorView weights()
        Matrix covariance() except +
        Matrix noise() except +


cdef extern from * nogil:
    """
    static surefoot::Mlp* network_of(const surefoot::KalmanFilter& filter) {
      return new surefoot::Mlp(filter.network());
    }
    """
    CMlp* network_of(const Core& filter) except +
    CMlp* restore_mlp "surefoot_restore<surefoot::Mlp>"(const string& data) except +
    Core* restore_filter "surefoot_restore<surefoot::KalmanFilter>"(const string& data) except +


cdef class Mlp(Model):
    """The shape of a multilayer perceptron with a linear output layer. It holds no weights.

    Weights go layer by layer, the (out, in) matrix by rows and then the bias. The skip matrix,
    (outputs, inputs), comes last.

    Parameters
    ----------
    sizes : sequence of int
        The inputs, any hidden layers, and the outputs.
    activation : {"tanh", "sigmoid", "relu"}, default="tanh"
    skip : bool, default=False
        Add a linear path from the inputs to the outputs.

    Examples
    --------
    >>> Mlp([3, 10, 1]).n_weights
    51
    """

    __module__ = "surefoot.core"

    def __init__(self, sizes, activation="tanh", skip=False):
        cdef vector[Index] layers = integers(sizes, "sizes")
        cdef string name = text(activation, "activation").encode()
        cdef bint skips = flag(skip, "skip")
        self.adopt(new CMlp(layers, name, skips))

    def __setstate__(self, bytes data not None):
        self.adopt(restore_mlp(data))

    cdef CMlp* core(self) except NULL:
        return <CMlp*>self.get()

    def save(self, path):
        """Write the network to `path`, atomically. `surefoot.load` reads it back."""
        Model.save(Mlp._from_bytes(self._to_bytes()), path)  # Other threads may use this one.

    def _to_bytes(self):
        return self.get().to_bytes()

    def __repr__(self):
        return f"Mlp({self.sizes}, activation={self.activation!r}, skip={self.skip})"

    @property
    def sizes(self):
        """The layers' sizes, from the inputs to the outputs."""
        return tuple(self.core().sizes())

    @property
    def activation(self):
        """The name of the hidden layers' activation."""
        return self.core().activation().decode()

    @property
    def skip(self):
        """Whether there is a linear path from the inputs to the outputs."""
        return self.core().skip()

    @property
    def n_weights(self):
        """The number of weights, biases included."""
        return self.core().n_weights()

    def initial_weights(self, seed):
        """Draw weights, (n_weights,), that suit inputs and targets of about unit size."""
        cdef uint64_t number = seed_from(seed, "seed")
        cdef vector[double] weights = self.core().initial_weights(number)
        return vector_array(VectorView(weights.data(), weights.size(), 1))

    def forward(self, weights, X):
        """The outputs, (n, outputs), for the rows of X, (n, inputs)."""
        weights, X = as_vector(weights, "weights"), as_table(X, "X")
        cdef VectorView values = vector_view(weights)
        cdef MatrixView rows = matrix_view(X)
        cdef shared_ptr[CMlp] mlp = shared_ptr[CMlp](new CMlp(self.core()[0]))
        cdef Matrix out
        with nogil:
            out = mlp.get().forward(values, rows)
        return matrix_array(out)

    def jacobian(self, weights, x):
        """The derivatives of the outputs by the weights, (outputs, n_weights), at x, (inputs,)."""
        weights, x = as_vector(weights, "weights"), as_vector(x, "x")
        return matrix_array(self.core().jacobian(vector_view(weights), vector_view(x)))


cdef class CompiledFilter(Model):
    """Tables come from `as_table`. The second of two results is empty unless it is asked for."""

    def __init__(self, Mlp network not None, weights, **values):
        cdef Options defaults
        self.adopt(new Core(network.core()[0], vector_view(weights), updated(defaults, values)))

    def __setstate__(self, bytes data not None):
        self.adopt(restore_filter(data))

    cdef Core* core(self) except NULL:
        return <Core*>self.get()

    def update(self, x, y):
        cdef vector[double] inputs, targets
        cdef VectorView row = read_sample(x, "x", inputs), target = read_sample(y, "y", targets)
        return vector_array(self.core().update(row, target))

    def run(self, X, Y, bint with_noise):
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(Y)
        cdef Progress progress = watch(None)
        cdef Matrix predictions, noise
        cdef Core* core = self.core()
        with self.busy, nogil:
            predictions = core.run(inputs, targets, &noise if with_noise else NULL, progress)
        return matrix_array(predictions), matrix_array(noise)

    def predict(self, X, bint with_deviation):
        cdef MatrixView inputs = matrix_view(X)
        cdef Progress progress = watch(None)
        cdef Matrix mean, deviation
        cdef Core* core = self.core()
        with self.busy, nogil:
            mean = core.predict(inputs, &deviation if with_deviation else NULL, progress)
        return matrix_array(mean), matrix_array(deviation)

    def network(self):
        cdef Mlp mlp = Mlp.__new__(Mlp)
        mlp.adopt(network_of(self.core()[0]))
        return mlp

    def weights(self):
        return vector_array(self.core().weights())

    def covariance(self):
        return matrix_array(self.core().covariance())

    def noise(self):
        return matrix_array(self.core().noise())

"""The network's features as the library computes them, for the training and the tests."""

import numpy as np

from libcpp.vector cimport vector

from surefoot._bridge cimport Index, VectorView, vector_view


cdef extern from "forecast/ahead/examples.hpp" namespace "surefoot::detail" nogil:
    cdef cppclass Example:
        double centre
        double unit
        vector[float] origin
        vector[float] steps
        vector[float] outputs

    Example make_example(VectorView, Index, Index, const vector[Index]&, bint) except +


cdef object to_array(const vector[float]& values):
    return np.frombuffer((<const char*>values.data())[: values.size() * sizeof(float)], np.float32)


def example(values, Index period, Index long_period, vector[Index] steps, bint with_outputs=False):
    """The centre, the unit, the origin's row, and the steps' rows and outputs end to end."""
    cdef Example found = make_example(vector_view(values), period, long_period, steps, with_outputs)
    return (
        found.centre,
        found.unit,
        to_array(found.origin),
        to_array(found.steps),
        to_array(found.outputs),
    )

"""The lock by which calls on one model take turns."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport (
    NOWAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_allocate_lock,
    PyThread_free_lock,
    PyThread_get_thread_ident,
    PyThread_release_lock,
    PyThread_type_lock,
)

import os


cdef extern from "pythread.h" nogil:
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int interrupt)


# How many forks lie between this process and the one that imported the module.
cdef unsigned long generation = 0


def _count_fork():
    global generation
    generation += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)


@cython.auto_pickle(False)
cdef class Turn:
    """A reentrant lock. Ctrl-C ends a wait for it, and so does a holder that a fork left behind."""

    cdef PyThread_type_lock lock
    # These describe the holder, and change only under the GIL.
    cdef unsigned long owner, generation
    cdef int depth

    def __cinit__(self):
        self.lock = PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.lock != NULL:
            PyThread_free_lock(self.lock)

    # A lock is no part of a model's state, for whoever compares or copies its attributes.
    def __eq__(self, other):
        return isinstance(other, Turn)

    def __deepcopy__(self, memo):
        return Turn()

    def __enter__(self):
        cdef unsigned long me = PyThread_get_thread_ident()
        cdef int locked = PyThread_acquire_lock(self.lock, NOWAIT_LOCK)
        if not locked and self.generation != generation:
            raise RuntimeError(
                "this process was forked in the middle of a call on the model, so its copy may be "
                'half changed; fork between calls, start processes with "spawn", or load the '
                "model from a file"
            )
        while not locked and self.owner != me:
            PyErr_CheckSignals()
            with nogil:
                locked = PyThread_acquire_lock_timed(self.lock, 100_000, 0)
        self.owner, self.generation = me, generation
        self.depth += 1

    def __exit__(self, kind, error, traceback):
        self.depth -= 1
        if self.depth == 0:
            self.owner = 0
            PyThread_release_lock(self.lock)

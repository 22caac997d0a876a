"""The compiled Extreme Learning Machine."""

from surefoot._bridge cimport *

import numpy as np

from surefoot._shared.arguments import real
from surefoot._shared.arrays import as_table, as_vector

cdef enum Call:
    PREDICT, STD, LOGITS, PROBABILITIES, HIDDEN

cdef enum Learning:
    FIT, FIT_GROUPED, PARTIAL_FIT, CALIBRATE


cdef class Elm(Model):
    """The model under the estimators. It takes only numbers, and results have an output axis."""

    def __init__(self, **values):
        cdef ElmOptions defaults
        self.adopt(new CElm(updated(defaults, values)))

    def __setstate__(self, bytes data not None):
        self.adopt(restore(data))

    cdef CElm* core(self) except NULL:
        return <CElm*>self.get()

    cdef CElm snapshot(self) except *:
        """A copy, which shares the learned state. Calls on one need not keep this model busy."""
        return self.core()[0]

    def _to_bytes(self):
        """Dask's threads pickle one core at once."""
        return Model._to_bytes(self.__copy__())

    def _options(self):
        return to_dict(self.core().options())

    def _set_options(self, dict values not None):
        self.core().set_options(updated[ElmOptions](self.core().options(), values))

    def column_kinds(self):
        """The columns of times, and those of categories."""
        cdef ElmOptions options = self.core().options()
        return options.time_columns, options.category_columns

    cdef learn(self, Learning kind, X, y, sample_weight, groups, progress):
        X, y = as_table(X, "X"), as_table(y, "y", column_ok=True)
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(y)
        cdef VectorView weights, numbers
        if groups is not None:
            groups = as_vector(groups, "groups")
            numbers = vector_view(groups)
        if sample_weight is not None:
            sample_weight = as_vector(sample_weight, "sample_weight")
            if len(sample_weight) == 0:  # The core would take it for no weights.
                raise ValueError("sample_weight is empty; pass one weight per row, or None")
            weights = vector_view(sample_weight)
        cdef Progress watcher = watch(progress)
        cdef CElm* model = self.core()
        with self.busy, nogil:
            if kind == FIT:
                model.fit(inputs, targets, weights, watcher)
            elif kind == FIT_GROUPED:
                model.fit_grouped(inputs, targets, numbers, weights, watcher)
            elif kind == PARTIAL_FIT:
                model.partial_fit(inputs, targets, weights, watcher)
            else:
                model.calibrate(inputs, targets, watcher)

    def fit(self, X, y, sample_weight=None, *, groups=None, progress=None):
        """Learn from X (n, inputs) and y (n,) or (n, outputs), forgetting earlier rows.

        Rows with the same number in `groups` never vouch for each other.
        """
        self.learn(FIT if groups is None else FIT_GROUPED, X, y, sample_weight, groups, progress)

    def partial_fit(self, X, y, sample_weight=None, *, progress=None):
        """Add rows to what has been learned."""
        self.learn(PARTIAL_FIT, X, y, sample_weight, None, progress)

    def calibrate(self, X, y):
        """Scale the intervals on rows that were not learned from, until the model learns more."""
        self.learn(CALIBRATE, X, y, None, None, None)

    cdef apply(self, X, Call call):
        X = as_table(X, "X")
        cdef MatrixView inputs = matrix_view(X)
        cdef Progress watcher = watch(None)
        cdef CElm model = self.snapshot()
        cdef Matrix result
        with nogil:
            if call == PREDICT:
                result = model.predict(inputs, watcher)
            elif call == STD:
                result = model.predict_std(inputs, watcher)
            elif call == LOGITS:
                result = model.decision_function(inputs, watcher)
            elif call == PROBABILITIES:
                result = model.predict_proba(inputs, watcher)
            else:
                result = model.hidden(inputs, watcher)
        return matrix_array(result)

    def predict(self, X):
        """(n, outputs), or a classifier's class numbers as (n, 1)."""
        return self.apply(X, PREDICT)

    def predict_std(self, X):
        """(n, outputs): the deviation of a new observation."""
        return self.apply(X, STD)

    def decision_function(self, X):
        """(n, n_classes) calibrated logits; with two classes, the second one's as (n, 1)."""
        return self.apply(X, LOGITS)

    def predict_proba(self, X):
        """(n, n_classes)."""
        return self.apply(X, PROBABILITIES)

    def hidden(self, X):
        """The output of the neurons in use, with a table layer's ramps and boxes."""
        return self.apply(X, HIDDEN)

    def predict_interval(self, X, confidence_level=0.9):
        """(n, outputs, 2): bounds for a new observation."""
        X = as_table(X, "X")
        cdef MatrixView inputs = matrix_view(X)
        cdef double level = real(confidence_level, "confidence_level")
        cdef Progress watcher = watch(None)
        cdef CElm model = self.snapshot()
        cdef Interval result
        with nogil:
            result = model.predict_interval(inputs, level, watcher)
        return interval_array(result)

    def predict_quantiles(self, X, quantiles):
        """(n, outputs, len(quantiles)): the ends of the central intervals that reach them."""
        X, quantiles = as_table(X, "X"), as_vector(quantiles, "quantiles")
        if len(quantiles) == 0:
            raise ValueError("quantiles is empty; pass at least one, such as [0.1, 0.9]")
        cdef MatrixView inputs = matrix_view(X)
        cdef VectorView wanted = vector_view(quantiles)
        cdef Progress watcher = watch(None)
        cdef CElm model = self.snapshot()
        cdef Matrix result
        with nogil:
            result = model.predict_quantiles(inputs, wanted, watcher)
        return matrix_array(result).reshape(len(X), -1, len(quantiles))

    def feature_importances(self):
        """(n_inputs,): each column's share in how the predictions vary."""
        cdef Progress watcher = watch(None)
        cdef CElm model = self.snapshot()
        cdef vector[double] shares
        with nogil:
            shares = model.feature_importances(watcher)
        return np.array(shares)

    def unlearned_values(self):
        """Pairs of a column and a value that came too late for the frozen layer to tell apart."""
        cdef vector[ColumnValue] found = self.core().unlearned_values()
        return [(found[i].column, found[i].value) for i in range(found.size())]

    def is_confident(self, X, confidence_level=0.9):
        """(n,): whether the best class's interval lies above every other's."""
        X = as_table(X, "X")
        cdef MatrixView inputs = matrix_view(X)
        cdef double level = real(confidence_level, "confidence_level")
        cdef Progress watcher = watch(None)
        cdef CElm model = self.snapshot()
        cdef vector[bool] result
        with nogil:
            result = model.is_confident(inputs, level, watcher)
        return np.array(result, dtype=np.bool_)

    def can_bound(self, confidence_level):
        """Whether there were enough rows for finite intervals at this level."""
        return self.core().can_bound(real(confidence_level, "confidence_level"))

    def wild_rows(self):
        """The positions of the training rows that were left out for their wild targets."""
        return np.array(self.core().wild_rows(), dtype=np.int64)

    def saving_training_rows(self):
        """A copy whose file and pickle hold its training rows."""
        return self.wrap(self.core().saving_training_rows())

    def __copy__(self):
        return self.wrap(self.snapshot())

    def __deepcopy__(self, memo):
        return self.__copy__()

    def without_training_rows(self):
        """A copy that predicts the same, holds no rows or sums, and refuses `partial_fit`."""
        return self.wrap(self.core().without_training_rows())

    @property
    def is_fitted(self):
        return self.core().is_fitted()

    @property
    def n_inputs(self):
        return self.core().n_inputs()

    @property
    def n_outputs(self):
        return self.core().n_outputs()

    @property
    def n_neurons(self):
        return self.core().n_neurons()

    @property
    def ridge(self):
        return self.core().ridge()

    @property
    def features(self):
        return self.core().features().decode()

    @property
    def n_merged(self):
        return self.core().n_merged()

    def _unseen_columns(self, X):
        X = as_table(X, "X")
        return self.core().unseen_columns(matrix_view(X))

    def _summarize(self, X, y, Index part):
        X, y = as_table(X, "X"), as_table(y, "y", column_ok=True)
        cdef MatrixView inputs = matrix_view(X), targets = matrix_view(y)
        cdef CElm model = self.snapshot()
        cdef string summary
        with nogil:
            summary = summarize_part(model, inputs, targets, part)
        return summary

    def _absorb(self, string summary):
        cdef Progress watcher = watch(None)
        cdef CElm model = self.snapshot()
        with nogil:
            model = absorb_parts(model, summary, watcher)
        return self.wrap(model)

    cdef wrap(self, const CElm& model):
        cdef Elm wrapper = type(self).__new__(type(self))
        wrapper.adopt(new CElm(model))
        return wrapper


def level_codes(texts):
    """The number that stands for each text in a category column, as `level_code` has it in C++."""
    return np.array([c_level_code(text.encode(errors="surrogatepass")) for text in texts], float)


def merge_summaries(string first, string second):
    """The summary of two parts of a table, from what `Elm._summarize` gave for each."""
    cdef string both
    with nogil:
        both = merge_parts(first, second)
    return both

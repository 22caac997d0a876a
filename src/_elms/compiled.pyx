"""The compiled Extreme Learning Machine."""

from surefoot._bridge cimport Model, interval_array, matrix_array, matrix_view, vector_view, watch
from surefoot._shared.option_slots cimport describe_options, read_options, slots_of, write_options

import numpy as np

from surefoot._shared.arguments import real
from surefoot._shared.arrays import as_table, as_vector

cdef enum Call:
    PREDICT, STD, LOGITS, PROBABILITIES, HIDDEN

cdef enum Lesson:
    FIT, FIT_GROUPED, PARTIAL_FIT, CALIBRATE


cdef class CompiledElm(Model):
    """`surefoot.core.Elm` but for its constructor."""

    def _construct(self, dict values not None):
        cdef ElmOptions options
        write_options(slots_of(&options), values)
        self.adopt(new CElm(options))

    def __setstate__(self, bytes data):
        cdef string saved = data
        cdef CElm loaded
        with nogil:
            loaded = elm_from_bytes(saved)
        self.adopt(new CElm(loaded))

    cdef CElm snapshot(self) except *:
        """A copy, which shares the learned state. Predictions use one, and so need no lock."""
        self.acquire()
        try:
            return (<CElm*>self.model.get())[0]
        finally:
            self.release()

    cdef learn(self, Lesson lesson, X, y, sample_weight, groups, progress):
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
        self.acquire()
        cdef CElm* model = <CElm*>self.model.get()
        try:
            with nogil:
                if lesson == FIT:
                    model.fit(inputs, targets, weights, watcher)
                elif lesson == FIT_GROUPED:
                    model.fit_grouped(inputs, targets, numbers, weights, watcher)
                elif lesson == PARTIAL_FIT:
                    model.partial_fit(inputs, targets, weights, watcher)
                else:
                    model.calibrate(inputs, targets, watcher)
        finally:
            self.release()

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
        cdef vector[ColumnValue] found = self.snapshot().unlearned_values()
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
        return self.snapshot().can_bound(real(confidence_level, "confidence_level"))

    def wild_rows(self):
        """The positions of the training rows that were left out for their wild targets."""
        return np.array(self.snapshot().wild_rows(), dtype=np.int64)

    def saving_training_rows(self):
        """A copy whose file and pickle hold its training rows."""
        return self.wrap(self.snapshot().saving_training_rows())

    def __copy__(self):
        return self.wrap(self.snapshot())

    def __deepcopy__(self, memo):
        return self.__copy__()

    def without_training_rows(self):
        """A copy that predicts the same, holds no rows or sums, and refuses `partial_fit`."""
        return self.wrap(self.snapshot().without_training_rows())

    @property
    def is_fitted(self):
        """Whether it can predict. The properties below need that."""
        return self.snapshot().is_fitted()

    @property
    def n_inputs(self):
        """The columns of X."""
        return self.snapshot().n_inputs()

    @property
    def n_outputs(self):
        """The columns of y."""
        return self.snapshot().n_outputs()

    @property
    def n_neurons(self):
        """The neurons in use, after pruning."""
        return self.snapshot().n_neurons()

    @property
    def ridge(self):
        """The ridge in use."""
        return self.snapshot().ridge()

    @property
    def features(self):
        """The layer in use: "random" or "table"."""
        return self.snapshot().features().decode()

    @property
    def n_merged(self):
        """The rows that were merged into the weight of one that they repeat."""
        return self.snapshot().n_merged()

    @staticmethod
    def _describe_options():
        cdef ElmOptions options
        return describe_options(slots_of(&options))

    def _options(self):
        cdef ElmOptions options = self.snapshot().options()
        return read_options(slots_of(&options))

    def _set_options(self, dict values not None):
        cdef ElmOptions options
        self.acquire()
        try:
            options = (<CElm*>self.model.get()).options()
            write_options(slots_of(&options), values)
            (<CElm*>self.model.get()).set_options(options)
        finally:
            self.release()

    def _unseen_columns(self, X):
        X = as_table(X, "X")
        return self.snapshot().unseen_columns(matrix_view(X))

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
        cdef CompiledElm wrapper = type(self).__new__(type(self))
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

"""The C++ declarations behind compiled.pyx."""

from libcpp cimport bool
from libcpp.string cimport string
from libcpp.vector cimport vector

from surefoot._bridge cimport CModel, Index, Interval, Matrix, MatrixView, Progress, VectorView


cdef extern from "elm/options.hpp" namespace "surefoot" nogil:
    cdef cppclass ElmOptions:
        vector[Index] time_columns
        vector[Index] category_columns


cdef extern from "surefoot/elm_parts.hpp" namespace "surefoot" nogil:
    cdef cppclass ColumnValue:
        Index column
        double value

    double c_level_code "surefoot::level_code"(const string& text)

    cdef cppclass CElm "surefoot::Elm"(CModel):
        CElm() except +
        CElm(const CElm& other) except +
        CElm(ElmOptions options) except +
        void fit(MatrixView x, MatrixView y, VectorView weights, const Progress&) except +
        void fit_grouped(
            MatrixView x, MatrixView y, VectorView groups, VectorView weights, const Progress&
        ) except +
        void calibrate(MatrixView x, MatrixView y, const Progress&) except +
        void partial_fit(MatrixView x, MatrixView y, VectorView weights, const Progress&) except +
        Matrix predict(MatrixView x, const Progress&) except +
        Matrix predict_std(MatrixView x, const Progress&) except +
        Interval predict_interval(MatrixView x, double level, const Progress&) except +
        Matrix predict_quantiles(MatrixView x, VectorView quantiles, const Progress&) except +
        Matrix decision_function(MatrixView x, const Progress&) except +
        Matrix predict_proba(MatrixView x, const Progress&) except +
        vector[bool] is_confident(MatrixView x, double level, const Progress&) except +
        bool can_bound(double level) except +
        Matrix hidden(MatrixView x, const Progress&) except +
        ElmOptions options()
        void set_options(const ElmOptions& options) except +
        bool is_fitted()
        Index n_inputs() except +
        Index n_outputs() except +
        Index n_neurons() except +
        double ridge() except +
        string features() except +
        Index n_merged() except +
        vector[double] feature_importances(const Progress&) except +
        vector[ColumnValue] unlearned_values() except +
        vector[Index] unseen_columns(MatrixView x) except +
        vector[Index] wild_rows() except +
        CElm saving_training_rows() except +
        CElm without_training_rows() except +

    CElm* restore "surefoot_restore<surefoot::Elm>"(const string& data) except +

    string summarize_part "surefoot::detail::ElmParts::summarize"(
        const CElm& model, MatrixView x, MatrixView y, Index part
    ) except +
    string merge_parts "surefoot::detail::ElmParts::merge"(
        const string& first, const string& second
    ) except +
    CElm absorb_parts "surefoot::detail::ElmParts::absorb"(
        const CElm& model, const string& summary, const Progress& progress
    ) except +

/* The C99 API. docs/cpp.md shows its use.
 *
 * Statuses  A call returns SUREFOOT_OK or the reason why not. A refused call leaves the model and
 *           the results as they were, and a handle that could not be made is NULL.
 * Arrays    The caller owns them. A table is doubles, row after row, and its sizes must be the
 *           model's. An array of no elements may be NULL, and so may a result marked "optional".
 * Paths     UTF-8 on Windows, and elsewhere the system's own bytes.
 * Threads   Calls that take a const model may overlap; any other needs the model to itself.
 */
#ifndef SUREFOOT_SUREFOOT_H
#define SUREFOOT_SUREFOOT_H

#include <stddef.h>
#include <stdint.h>

#include <surefoot/export.hpp>

#ifdef __cplusplus
extern "C" {
#endif

/* Later releases may add reasons, so compare with SUREFOOT_OK. */
typedef int surefoot_status;
enum {
  SUREFOOT_OK = 0,
  SUREFOOT_BAD_ARGUMENT = 1, /* A null pointer, a wrong size or value, or an unfitted model. */
  SUREFOOT_WRONG_KIND = 2,   /* This kind of model has no such call. */
  SUREFOOT_BAD_FORMAT = 3,   /* Saved bytes are damaged, cut short or from a newer release. */
  SUREFOOT_FILE_ERROR = 4,   /* The system could not read or write the file. */
  SUREFOOT_NO_MEMORY = 5,    /* After this one or the next, free a model that was learning. */
  SUREFOOT_INTERNAL_ERROR = 6
};

/* What went wrong in this thread's last failed call, and the remedy. Never NULL. The next failure
 * overwrites it. */
SUREFOOT_EXPORT const char* surefoot_last_message(void);

/* ---- Any model ---- */

typedef struct surefoot_model surefoot_model;

/* Each opens what Python, C++ or C saved. The bytes are not kept. */
SUREFOOT_EXPORT surefoot_status surefoot_load(const char* path, surefoot_model** model);
SUREFOOT_EXPORT surefoot_status surefoot_from_bytes(const void* bytes, size_t size,
                                                    surefoot_model** model);

/* `path` holds the old file or the new one at every moment. */
SUREFOOT_EXPORT surefoot_status surefoot_save(const surefoot_model* model, const char* path);

/* Sets `size` to the bytes needed, even if `capacity` is too small, which is a bad argument. With
 * NULL and 0 for `bytes` and `capacity` it only measures. */
SUREFOOT_EXPORT surefoot_status surefoot_to_bytes(const surefoot_model* model, void* bytes,
                                                  size_t capacity, size_t* size);

/* NULL is allowed. */
SUREFOOT_EXPORT void surefoot_free(surefoot_model* model);

/* "forecaster", "soft_sensor", "kalman_mlp_regressor", "kalman_filter" or "elm". The text lasts as
 * long as the library. */
SUREFOOT_EXPORT surefoot_status surefoot_kind(const surefoot_model* model, const char** kind);

/* One of a model's counts, by name:
 *   "inputs", "outputs"  Of any model; 0 until data has fixed them.
 *   "classes"            Of an ELM; 0 for regression.
 *   "horizon"            Of a Forecaster.
 *   "kept", "marks"      The rows in a Forecaster's window, and the marks that it has found.
 *   "seen"               The rows that a Forecaster or a SoftSensor has taken. */
SUREFOOT_EXPORT surefoot_status surefoot_count(const surefoot_model* model, const char* name,
                                               int64_t* count);

/* ---- Streams: a Forecaster, a regressor or a filter ---- */

/* What a model made of one observation of one output. A filter scores nothing: its bounds and
 * score are NaN. */
typedef struct surefoot_step {
  double prediction; /* Made before the observation was seen; NaN with nothing to go on. */
  double lower;      /* The bounds are infinite until there are errors to calibrate them. */
  double upper;
  double outlier_score; /* |error| in predictive standard deviations. */
  double cleaned;       /* The observation, or the prediction if it was missing or an outlier. */
  int is_outlier;
} surefoot_step;

/* Predicts, then learns. NaN in y is a missing value. A Forecaster has one output, and its inputs
 * are its exogenous columns.   x: (inputs), y: (outputs), steps: (outputs), optional */
SUREFOOT_EXPORT surefoot_status surefoot_update(surefoot_model* model, const double* x,
                                                size_t inputs, const double* y, size_t outputs,
                                                surefoot_step* steps);

/* ---- Tables: a regressor, a filter or an ELM ---- */

/* A classifier has one output, the class's place in Python's `classes_`.
 *   x: (rows, inputs), y: (rows, outputs) */
SUREFOOT_EXPORT surefoot_status surefoot_partial_fit(surefoot_model* model, const double* x,
                                                     size_t rows, size_t inputs, const double* y,
                                                     size_t outputs);
SUREFOOT_EXPORT surefoot_status surefoot_predict(const surefoot_model* model, const double* x,
                                                 size_t rows, size_t inputs, double* y,
                                                 size_t outputs);

/* Bounds for a new observation, at a level such as 0.9. A filter's are Gaussian, not calibrated.
 *   lower, upper: (rows, outputs) */
SUREFOOT_EXPORT surefoot_status surefoot_predict_interval(const surefoot_model* model,
                                                          const double* x, size_t rows,
                                                          size_t inputs, double confidence_level,
                                                          double* lower, double* upper,
                                                          size_t outputs);

/* Of an ELM classifier.   probabilities: (rows, classes) */
SUREFOOT_EXPORT surefoot_status surefoot_predict_proba(const surefoot_model* model, const double* x,
                                                       size_t rows, size_t inputs,
                                                       double* probabilities, size_t classes);

/* The cell for a UTF-8 text, in an ELM's x or a Forecaster's category. For an ELM a missing cell is
 * NaN, and a time is seconds since 1970 began, in UTC. */
SUREFOOT_EXPORT surefoot_status surefoot_level_code(const char* text, double* code);

/* ---- Forecaster ---- */

/* A member of ForecasterOptions in <surefoot/forecaster.hpp>, such as {"season", 24}. A flag is 0
 * or 1. For a list, name the option once for each entry; a layer of size 0 is no layer. */
typedef struct surefoot_option {
  const char* name;
  double value;
} surefoot_option;

/* Options that are not named keep their defaults.   options: (count) */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_create(const surefoot_option* options,
                                                           size_t count, surefoot_model** model);

/* These open only a Forecaster, so that a static link leaves the other models out. */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_load(const char* path, surefoot_model** model);
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_from_bytes(const void* bytes, size_t size,
                                                               surefoot_model** model);

/* The next `steps` values, at most "horizon" of them. The median is the best point for absolute
 * error, and the mean is the expected value.
 *   x: (steps, inputs); median, mean, lower, upper: (steps), each optional */
SUREFOOT_EXPORT surefoot_status surefoot_forecast(const surefoot_model* model, const double* x,
                                                  size_t steps, size_t inputs, double* median,
                                                  double* mean, double* lower, double* upper);

/* The same for the running total, such as the demand over a lead time. */
SUREFOOT_EXPORT surefoot_status surefoot_forecast_cumulative(const surefoot_model* model,
                                                             const double* x, size_t steps,
                                                             size_t inputs, double* median,
                                                             double* mean, double* lower,
                                                             double* upper);

/* What each median is made of: the base, the year, the month, single dates, the holidays, and each
 * input.   x: (steps, inputs); parts: (steps, 5 + inputs) */
SUREFOOT_EXPORT surefoot_status surefoot_forecast_parts(const surefoot_model* model,
                                                        const double* x, size_t steps,
                                                        size_t inputs, double* parts);

enum { SUREFOOT_SECONDS = 0, SUREFOOT_WEEKDAYS = 1, SUREFOOT_MONTHS = 2 };

/* Gives the rows dates, so that forecasts know the year and the month. `first_time` is the wall
 * clock at position 0, in seconds since 1970 began, and `step` counts one of the units above. Pass
 * holidays as an input. */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_set_calendar(surefoot_model* model,
                                                                 double first_time, double step,
                                                                 int unit);

/* Says that the numbers of this input, counted from 0, stand for levels. */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_set_category(surefoot_model* model,
                                                                 size_t input);

/* Learns rows at rising positions, which count steps; the first row of surefoot_update has 0. Steps
 * that are left out are gaps. A row at a position that has passed fills or corrects the window.
 *   x: (rows, inputs); y, positions: (rows); steps: (rows), optional */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_place(surefoot_model* model, size_t rows,
                                                          size_t inputs, const double* x,
                                                          const double* y, const int64_t* positions,
                                                          surefoot_step* steps);

/* The rows in the window, oldest first, and their positions.
 *   x: (rows, inputs); y, positions: (rows); each optional */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_history(const surefoot_model* model,
                                                            size_t rows, size_t inputs, double* x,
                                                            double* y, int64_t* positions);

/* The marks for "missing" that it has found, such as -9999.   marks: (count) */
SUREFOOT_EXPORT surefoot_status surefoot_forecaster_marks(const surefoot_model* model,
                                                          double* marks, size_t count);

/* ---- SoftSensor ---- */

/* NaN until the first label. Then the bounds are infinite until there are errors to calibrate. */
typedef struct surefoot_estimate {
  double prediction;
  double lower;
  double upper;
} surefoot_estimate;

/* Takes the next row, in which NaN is a missing input. `bad_inputs` gets 1 for each that was
 * missing or spiked.   x: (inputs); estimate: optional; bad_inputs: (inputs), optional */
SUREFOOT_EXPORT surefoot_status surefoot_soft_sensor_update(surefoot_model* model, const double* x,
                                                            size_t inputs,
                                                            surefoot_estimate* estimate,
                                                            int* bad_inputs);

/* Learns the lab value of the row `age` rows before the newest.   is_wild: optional */
SUREFOOT_EXPORT surefoot_status surefoot_soft_sensor_label(surefoot_model* model, double y,
                                                           size_t age, int* is_wild);

#ifdef __cplusplus
}
#endif

#endif

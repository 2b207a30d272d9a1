/* What the files of tstep share. main.c describes how the data flows between them. */
#pragma once

#include <math.h>

#include "stats/gate.h"
#include "stats/record_sorter.h"
#include "stats/sorter.h"
#include "table/writer.h"

/*
 * The method. It sees a series as an array of finite values, its points. A cut at point i lies
 * between points i - 1 and i. A level is the points between two steps, or a step and an end.
 * A gain is the squared error that a model removes, in units of the noise's variance.
 */

enum {
    MIN_SIDE = 3,      /* points on each side of a step */
    SLOPE_PENALTY = 8, /* the gain that a model must earn to have a slope */
};

typedef struct {
    double sigma;      /* a change needs a gain of its square */
    double min_change; /* as a fraction */
} Sensitivity;

typedef enum { CHANGE_STEP, CHANGE_DRIFT, CHANGE_JUMP } ChangeKind;

typedef struct {
    ChangeKind kind;
    size_t at, last; /* the first and the last point that moved; they differ only for a drift */
    double before, after;
    double sigma;              /* NaN if there is no noise to compare with */
    bool is_hidden;            /* a drift of an earlier level: it counts, but is not printed */
    bool is_after_brief_level; /* `before` may be noise, so it is not the best level */
    bool fails;                /* set by gate_judge() */
} Change;

/* Owns its array. A zeroed list is empty. */
typedef struct {
    Change *items;
    size_t count, capacity;
} Changes;

static inline double square(double value)
{
    return value * value;
}

/* `a > b`, unless they differ only by rounding errors. Then no result depends on the unit. */
static inline bool exceeds(double a, double b)
{
    return a > b + fabs(b) * 1e-9;
}

/* The size of a change, over the smallest size that is reported. */
static inline double change_over_minimum(double before, double after, double min_change)
{
    const double minimum = min_change * fmin(fabs(before), fabs(after));
    return minimum > 0 ? fabs(after - before) / minimum : INFINITY;
}

/* quantile.c. Both reorder the values, which are not NaN. There is at least one. */

/* Interpolated as R's type 7. */
double quantile_in_place(double *values, size_t count, double fraction);

static inline double median_in_place(double *values, size_t count)
{
    return quantile_in_place(values, count, 0.5);
}

/* noise.c */

/* The standard deviation of one point, from two or more. It is zero only if all are equal. */
double noise_estimate(const double *values, size_t count);

/* A series on the scale of the tests: its logarithms if all values are positive. */
typedef struct {
    size_t count;
    double *raw, *despiked; /* owned */
    double noise;           /* the standard deviation of one point; never zero */
    bool is_log;
    int exponent; /* without `is_log`, the values were divided by this power of two */
} Signal;

/* There must be at least five values. */
Signal signal_make(const double *values, size_t count);
void signal_release(Signal *signal);
double signal_unscale(const Signal *signal, double scaled);

/* A sum of squares, and its degrees of freedom. */
typedef struct {
    double sum, freedom;
} Squares;

/* The variance for a test, from a model's residuals and the differences between neighbours. */
double signal_local_variance(const Signal *signal, Squares residuals, Squares differences);

/* cut.c */

typedef struct {
    size_t start, cut, end; /* the points that were tested */
    double gain;
    double slope;       /* common to both sides; 0 unless it earns its penalty */
    double left, right; /* each side's median at the cut, on the scale of the signal */
} CutTest;

/* `start` and `end` are the neighbouring cuts. Each is at least one point from `cut`. */
CutTest cut_test(const Signal *signal, size_t start, size_t cut, size_t end);

/* The position at which the tested step is most likely, given the shape of the noise. */
size_t cut_relocate(const Signal *signal, const CutTest *test);

/* steps.c: adds the steps to the list, in order. */
void steps_find(const Signal *signal, const Sensitivity *sensitivity, Changes *steps);

/* drift.c: whether the level from `start` to `end` drifts. */
bool drift_find(const Signal *signal, const Sensitivity *sensitivity, size_t start, size_t end,
                Change *drift);

/* changes.c */

void changes_add(Changes *changes, Change change);

/* Replaces the list with the changes of a series, in order. */
void changes_find(const double *values, size_t count, const Sensitivity *sensitivity, bool may_jump,
                  Changes *changes);

/* gate.c: which changes fail. */

typedef struct {
    double best, present; /* the two levels that were compared */
    bool fails;
} Regression;

typedef struct {
    Direction direction; /* must be known */
    const Limit *limit;
    size_t accepted; /* the count of points at or before `since` */
    Sensitivity sensitivity;
} GateRules;

/* Marks the changes of a series that fail. It adds a drift if no change explains the failure. */
Regression gate_judge(const double *values, size_t count, Changes *changes, const GateRules *rules);

/* timeline.c: the entries of the history, and their order. */

/*
 * An entry has a number in first-seen order, and a position in time. Start one with
 * timeline_make(). Only the first field is public.
 */
typedef struct {
    size_t count;
    bool has_names; /* otherwise an entry is the number of a row in its series */
    KeySet names;
    bool dates_ascend; /* all entries are dates, and no key's rows go back in time */
    bool has_warned_of_future;
    uint32_t *by_position; /* the entries' numbers */
} Timeline;

enum { NO_ENTRY = INT32_MAX };

Timeline timeline_make(bool has_names);

/* Returns the number of a row's entry. `previous` is that of its key's last row, or NO_ENTRY. */
uint32_t timeline_add(Timeline *timeline, Slice name, uint32_t commit, uint32_t previous);

/* Ends the adding, and gives each entry its position. */
void timeline_finish(Timeline *timeline);
uint32_t timeline_position(const Timeline *timeline, uint32_t number);

/* `digits` has room for NUMBER_TEXT_BYTES, and the result may point into it. */
Slice timeline_name(const Timeline *timeline, size_t position, char *digits);

/* The commit of the entry's last row. The entries must have names. */
uint32_t timeline_commit(const Timeline *timeline, size_t position);

/* The count of entries up to and including `since`. Dies if it is neither an entry nor a date. */
size_t timeline_count_until(Timeline *timeline, Slice since, Place place);

/* history.c: reads the table, and gives one series at a time. */

/* One value of one series. These wait in a RecordSorter, so every member is an integer. */
typedef struct {
    int64_t series, order; /* `order` keeps the samples of a series as they were read */
    int64_t entry, commit;
    int64_t value_bits; /* of a double, which is NaN for a run that failed */
} Sample;
ASSERT_SORTABLE(Sample);

/* What one series has in one entry. */
typedef struct {
    uint32_t entry;                     /* a position in the timeline */
    uint32_t first_commit, last_commit; /* numbers in the history's `commits` */
    uint32_t sample_count;              /* 0 if all runs failed */
    double value;                       /* the median of the samples */
} Observation;

typedef struct {
    SeriesId id;
    const Observation *points; /* the entries that have a value, in order */
    const double *values;      /* of the points */
    size_t count;

    /* The first and last entries after the last point in which the series failed, if it did. */
    bool has_failed;
    Observation first_failure, last_failure;

    /* The key's last entry has a failed sample, and the one before has none. */
    bool has_new_failures;

    Slice unlike_in;           /* a column in which the rows of the key differ, or empty */
    double last_min, last_max; /* of its samples in the last entry; NaN unless there are several */
} TimeSeries;

/* Owns all but the schema, and lasts until exit. The first group of fields may be read. */
typedef struct {
    const char *file; /* the first one, for messages */
    Timeline timeline;
    bool has_commits;
    KeySet commits;

    Schema *schema;
    struct KeyState *keys;
    size_t key_count, key_capacity;
    KeySet unit_kinds; /* the last cells of a long table's keys */
    RecordSorter samples;
    int64_t sample_count;
    const struct KeyState *last_key; /* of the last row; NULL if there is none */
    Place last_place;

    size_t next_series;
    Sample next_sample; /* only with `has_sample` */
    bool has_sample;
    Observation *observations;
    double *values;
    uint32_t *slots; /* for each entry, its place in `observations` plus one, or 0 */
    Sorter *sorter;  /* for the observations that have several samples */
    bool has_warned_of_order;
    Arena arena;
} History;

/* Reads the whole table, and closes `reader`. */
History history_read(Schema *schema, Reader *reader);

/* Gives the next series that has a value. It is valid until the next call. False at the end. */
bool history_next(History *history, TimeSeries *series);

/* report.c: the output table, and the lines for the rows that fail. */

/* One row of the output. A number is NaN if it is missing. */
typedef struct {
    SeriesId series;
    const char *kind;
    size_t at, previous; /* positions in the timeline */
    uint32_t commit, previous_commit;
    double before, after, sigma;
    Verdict verdict;
    double limit; /* as a fraction */
    bool fails;
    Regression regression; /* of the whole series */
} Finding;

enum { MAX_FAILURES_SHOWN = 10 };

typedef struct {
    const Schema *schema; /* both are borrowed */
    const History *history;
    Writer writer;
    bool with_gate;

    size_t failure_count;
    Finding worst[MAX_FAILURES_SHOWN]; /* the worst first */
} ChangeReport;

void report_header(ChangeReport *report);
void report_add(ChangeReport *report, const Finding *finding);

/* Writes the worst failures to standard error. */
void report_failures(const ChangeReport *report);

/* Which columns of a table are its keys and measures; benchpipe(7) gives the rules. */
#pragma once

#include "table/column.h"
#include "table/column_name.h"

/* What a column's cell in the first row holds. */
typedef enum {
    FIRST_MISSING,
    FIRST_WHOLE,    /* `8` */
    FIRST_POINT,    /* `8.0` */
    FIRST_FRACTION, /* `8.5` */
    FIRST_RESULT,   /* a time, a rate or a share: `900us`, `10 %` */
    FIRST_SIZE,     /* a number with another unit: `250 W` */
    FIRST_CLOCK,    /* `1:30`, which may be a time of day */
    FIRST_TEXT,
} FirstCell;

/* Borrows the names it was made from, and owns its arrays. Lists are in the table's order. */
typedef struct {
    const SliceList *names;
    ColumnInfo *columns;    /* for each column; ROLE_MEASURE also for a measure with no unit */
    FirstCell *first_cells; /* for each column */
    bool *is_text; /* for each column: its first cell is neither a plain number nor missing */
    ColumnList keys, measures, timestamps; /* the measures include spreads */
    size_t unit, status;                   /* those columns, or NOT_FOUND */
    size_t first_measure;                  /* the keys are left of it; may be NOT_FOUND */
    size_t latency;                        /* the first measure so named, or NOT_FOUND */
} Roles;

/* `first_row` is NULL for a table with no rows. `is_nameless` may be NULL. */
void roles_make(Roles *roles, const SliceList *names, const bool *is_nameless,
                const Slice *first_row);
void roles_release(Roles *roles);

/* Whether the column's unit is in each row's `unit` cell, as for a long table's `value_p99`. */
bool roles_is_long(const Roles *roles, size_t column);

/* Whether the column only says which run a row belongs to, as `date` and `timestamp` do. */
bool roles_is_label(const Roles *roles, size_t column);

/* Whether the name is that of a setting such as `batch`, whose numbers could pass for results. */
bool roles_is_setting(const Roles *roles, size_t column);

/* The numeric columns that are not keys, measures, counts or labels. The caller releases it. */
ColumnList roles_unexplained(const Roles *roles);

/* NVBench's `Noise` column that belongs to a time, or NOT_FOUND. It holds a fraction. */
size_t roles_noise_of(const Roles *roles, size_t column);

/* The unit of a cell. It may borrow from the row. */
Unit roles_unit(const Roles *roles, size_t column, const Slice *cells);

/* The column that is `name` in another unit, as `time_us` is for `time_ms`, or NOT_FOUND. */
size_t roles_find_in_other_unit(const Roles *roles, Slice name);

/* Whether the row's status is `fail`, `skip` or the like, so that its measures count as missing. */
bool roles_row_failed(const Roles *roles, const Slice *cells);

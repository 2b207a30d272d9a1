/*
 * Keeps every value of any number of series, and gives them back by rank, in bounded memory. What
 * does not fit is packed into a temporary file. Only the values near a rank are ever sorted.
 */
#pragma once

#include "stats/packed.h"

/* Leaves room, under a tool's 32 MiB, for everything else. */
enum { SORTER_BUDGET_BYTES = 24 << 20 };

typedef struct Sorter Sorter;

/* It grows as needed up to `budget` bytes, plus 72 for each series and thread. Free with
 * sorter_free(). */
Sorter *sorter_new(size_t budget);
void sorter_free(Sorter *sorter);

/* Series are numbered densely from 0. `value` is not NaN. */
void sorter_add(Sorter *sorter, size_t series, double value);

/* The same for the values of a valid block, which is stored as it is if that saves time. */
void sorter_add_block(Sorter *sorter, const PackedBlock *block);

/* Sends all values to the hook instead of the temporary file. Ranks can then not be read. */
void sorter_on_block(Sorter *sorter, BlockHook *hook, void *context);

/* Ends the adding. The hook gets the values that it has not had. */
void sorter_finish(Sorter *sorter);

/*
 * The value with that rank, from 0, which must exist. The first call ends the adding. Calls come
 * in ascending order of series, then of rank, and may repeat or skip either.
 */
double sorter_value(Sorter *sorter, size_t series, uint64_t rank);

/* Forgets every value, and starts the adding again. */
void sorter_reset(Sorter *sorter);

/* The functions below are for the tasks of Workers. The functions above are those of thread 0. */

/* Whether other threads may add from now on. */
bool sorter_allows_adders(const Sorter *sorter);

/* Adds rows of `width` values, and skips any NaN. Column c is series `group * width + c`. */
void sorter_add_rows(Sorter *sorter, size_t thread, const size_t *groups, const double *values,
                     size_t count, size_t width);

/* After sorter_finish(): whether other threads may read, if no series is longer than this. */
bool sorter_allows_readers(const Sorter *sorter, uint64_t max_count);

/* sorter_value(), with an order of calls for each thread. */
double sorter_value_on(Sorter *sorter, size_t thread, size_t series, uint64_t rank);

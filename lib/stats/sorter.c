/*
 * To read ranks, a series' values are spread over buckets by size, and a bucket is sorted when a
 * rank falls into it. If the series is too large for memory, its buckets become the series of a
 * nested sorter. Each level of that takes bits off the values' range, which bounds the recursion.
 */
#include "stats/sorter.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "stats/radix.h"
#include "stats/value_store.h"

enum {
    BYTES_PER_VALUE = 25, /* in the store, and twice as a key */
    GOOD_BUCKET_VALUES = 64,
    FEW_VALUES = 8192,
    MAX_RUNS_FOR_THREADS = 768 /* each thread needs memory for each run */
};

/* The series whose ranks one thread is reading. */
typedef struct {
    const ValueStore *store;
    RunReader reader;
    size_t number;
    uint64_t count, min, max; /* the count is 0 before the first series */
    Buckets buckets;
    size_t next_bucket;
    uint64_t start, end; /* the ranks in the bucket before that one */

    uint64_t *keys, *ordered; /* in memory: as they came, and by bucket */
    uint32_t *ends;
    size_t capacity, end_capacity;

    Sorter *nested;  /* NULL if the series is in memory */
    uint64_t *sizes; /* of the nested sorter's series */
} OpenSeries;

struct Sorter {
    size_t budget;
    ValueStore store;
    OpenSeries open[MAX_WORKERS];
    bool is_finished;
};

Sorter *sorter_new(size_t budget)
{
    Sorter *sorter = allocate(1, sizeof *sorter);
    sorter->budget = budget;
    sorter->store.max_values = budget / BYTES_PER_VALUE + 1;
    return sorter;
}

void sorter_add(Sorter *sorter, size_t series, double value)
{
    store_add(&sorter->store, 0, series, value);
}

void sorter_add_block(Sorter *sorter, const PackedBlock *block)
{
    store_add_block(&sorter->store, block);
}

bool sorter_allows_adders(const Sorter *sorter)
{
    return sorter->store.runs != NULL;
}

void sorter_add_rows(Sorter *sorter, size_t thread, const size_t *groups, const double *values,
                     size_t count, size_t width)
{
    for (size_t row = 0; row < count; row++, values += width)
        for (size_t i = 0; i < width; i++)
            if (!isnan(values[i]))
                store_add(&sorter->store, thread, groups[row] * width + i, values[i]);
}

void sorter_on_block(Sorter *sorter, BlockHook *hook, void *context)
{
    sorter->store.hook = hook;
    sorter->store.context = context;
}

void sorter_finish(Sorter *sorter)
{
    if (!sorter->is_finished)
        store_finish(&sorter->store);
    sorter->is_finished = true;
}

static bool fits_memory(const ValueStore *store, uint64_t count)
{
    return count <= store->max_values || !store->runs;
}

/* Counts the values, and finds their range. It keeps them for as long as they fit. */
static void load_values(void *context, const double *values, size_t count)
{
    OpenSeries *open = context;
    const size_t first = fits_memory(open->store, open->count + count) ? (size_t)open->count : 0;
    if (first + count > open->capacity) {
        /* Growing in many steps would leave holes in the heap. Untouched room takes no memory. */
        const size_t max_values = open->store->max_values;
        const size_t needed =
            first >= FEW_VALUES && first + count < max_values ? max_values : first + count;
        open->keys = grow(open->keys, &open->capacity, needed, sizeof *open->keys);
        open->ordered = reallocate(open->ordered, open->capacity, sizeof *open->ordered);
    }
    uint64_t *const keys = open->keys + first;
    uint64_t min = open->min, max = open->max;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = keys[i] = radix_key(values[i]);
        min = key < min ? key : min;
        max = key > max ? key : max;
    }
    open->min = min;
    open->max = max;
    open->count += count;
}

static void release_keys(OpenSeries *open)
{
    free(open->keys);
    free(open->ordered);
    open->keys = open->ordered = NULL;
    open->capacity = 0;
}

static void nest_values(void *context, const double *values, size_t count)
{
    OpenSeries *open = context;
    for (size_t i = 0; i < count; i++) {
        const size_t bucket = bucket_of(&open->buckets, radix_key(values[i]));
        open->sizes[bucket]++;
        sorter_add(open->nested, bucket, values[i]);
    }
}

/* The nested sorter gets the whole budget, so this one gives up its memory. */
static void nest_series(OpenSeries *open, size_t budget)
{
    release_keys(open);
    open->nested = sorter_new(budget);
    open->sizes = allocate(open->buckets.count, sizeof *open->sizes);
    store_visit(open->store, &open->reader, open->number, nest_values, open);
    runs_pause_reader(&open->reader);
}

static void close_series(OpenSeries *open) /* NOLINT(misc-no-recursion) */
{
    if (open->nested) {
        sorter_free(open->nested);
        free(open->sizes);
    }
    open->nested = NULL;
    open->count = open->end = open->next_bucket = 0;
}

static void open_series(const Sorter *sorter, OpenSeries *open, size_t series)
{
    close_series(open);
    open->store = &sorter->store;
    open->number = series;
    open->min = UINT64_MAX;
    open->max = 0;
    store_visit(open->store, &open->reader, series, load_values, open);
    open->buckets = buckets_make(open->min, open->max, (size_t)(open->count / GOOD_BUCKET_VALUES));
    if (fits_memory(open->store, open->count)) {
        open->ends =
            grow(open->ends, &open->end_capacity, open->buckets.count + 1, sizeof *open->ends);
        radix_spread(open->buckets, open->keys, (size_t)open->count, open->ordered, open->ends);
    } else if (open->min < open->max) {
        nest_series(open, sorter->budget);
    }
}

/* Moves to the bucket that holds the rank, and sorts it if it is in memory. */
static void find_bucket(OpenSeries *open, uint64_t rank)
{
    for (; open->end <= rank; open->next_bucket++) {
        open->start = open->end;
        open->end = open->nested ? open->end + open->sizes[open->next_bucket]
                                 : open->ends[open->next_bucket];
    }
    if (!open->nested)
        radix_sort(open->ordered + open->start, open->keys, (size_t)(open->end - open->start));
}

bool sorter_allows_readers(const Sorter *sorter, uint64_t max_count)
{
    const ValueStore *store = &sorter->store;
    return store->runs && store->runs->count <= MAX_RUNS_FOR_THREADS &&
           max_count <= store->max_values / MAX_WORKERS / 2;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
double sorter_value_on(Sorter *sorter, size_t thread, size_t series, uint64_t rank)
{
    OpenSeries *open = &sorter->open[thread];
    if (open->count == 0 || series != open->number)
        open_series(sorter, open, series);
    if (open->min == open->max)
        return radix_value(open->min);
    if (rank >= open->end)
        find_bucket(open, rank);
    if (open->nested)
        return sorter_value(open->nested, open->next_bucket - 1, rank - open->start);
    return radix_value(open->ordered[rank]);
}

double sorter_value(Sorter *sorter, size_t series, uint64_t rank) /* NOLINT(misc-no-recursion) */
{
    sorter_finish(sorter);
    return sorter_value_on(sorter, 0, series, rank);
}

void sorter_reset(Sorter *sorter) /* NOLINT(misc-no-recursion) */
{
    for (OpenSeries *open = sorter->open; open < sorter->open + MAX_WORKERS; open++) {
        close_series(open);
        runs_release_reader(&open->reader);
    }
    store_reset(&sorter->store);
    sorter->is_finished = false;
}

void sorter_free(Sorter *sorter) /* NOLINT(misc-no-recursion) */
{
    sorter_reset(sorter);
    for (OpenSeries *open = sorter->open; open < sorter->open + MAX_WORKERS; open++) {
        release_keys(open);
        free(open->ends);
    }
    store_release(&sorter->store);
    free(sorter);
}

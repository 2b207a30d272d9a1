/* Private to the sorter: the values of many series in memory, in chunks of one cache line. */
#pragma once

#include "stats/packed.h"

enum { CHUNK_VALUES = 8 };

/* It starts zeroed, and owns all that it points to. Only the first two fields may be read. */
typedef struct {
    size_t used; /* room for values, in all chunks */
    size_t series_count;

    uint32_t *tails; /* where in `values` each series ends; 0 if it has none */
    uint32_t *links; /* for each chunk, where the series' previous one ends; 0 for none */
    double *values;  /* aligned, within the storage */
    char *storage;
    size_t capacity, series_capacity;
} ValuePool;

/* False if the series needs a chunk first. */
static inline bool pool_has_room(const ValuePool *pool, size_t series)
{
    return series < pool->series_count && pool->tails[series] % CHUNK_VALUES;
}

static inline void pool_add(ValuePool *pool, size_t series, double value)
{
    pool->values[pool->tails[series]++] = value;
}

/* A value must be added to the chunk at once. */
void pool_add_chunk(ValuePool *pool, size_t series);

/* Visits a series' values, in no order. The series is below `series_count`. */
void pool_visit(const ValuePool *pool, size_t series, ValueVisitor *visit, void *context);

/* Both forget every value; reset keeps the storage. */
void pool_reset(ValuePool *pool);
void pool_release(ValuePool *pool);

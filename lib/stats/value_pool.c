#include "stats/value_pool.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/message.h"

enum {
    CHUNK_BYTES = CHUNK_VALUES * sizeof(double),
    VALUES_AHEAD = 4 * CHUNK_VALUES,
    MAX_PREFETCHED_CHUNKS = 64
};

static void add_series(ValuePool *pool, size_t count)
{
    if (count >= INT32_MAX / CHUNK_VALUES)
        die("too many series for percentiles");
    pool->tails = grow(pool->tails, &pool->series_capacity, count, sizeof *pool->tails);
    while (pool->series_count < count)
        pool->tails[pool->series_count++] = 0;
}

/* realloc() moves a large block without a copy, but may change its alignment. */
static void add_storage(ValuePool *pool)
{
    const size_t old_offset = -(uintptr_t)pool->storage % CHUNK_BYTES;
    pool->capacity = 2 * pool->used + CHUNK_VALUES;
    pool->storage = reallocate(pool->storage, pool->capacity + CHUNK_VALUES, sizeof *pool->values);
    pool->values = memmove(pool->storage + -(uintptr_t)pool->storage % CHUNK_BYTES,
                           pool->storage + old_offset, pool->used * sizeof *pool->values);
    pool->links = reallocate(pool->links, pool->capacity / CHUNK_VALUES, sizeof *pool->links);
}

void pool_add_chunk(ValuePool *pool, size_t series)
{
    if (series >= pool->series_count)
        add_series(pool, series + 1);
    if (pool->used == pool->capacity)
        add_storage(pool);
    pool->links[pool->used / CHUNK_VALUES] = pool->tails[series];
    pool->tails[series] = (uint32_t)pool->used;
    pool->used += CHUNK_VALUES;
    if (pool->used + VALUES_AHEAD < pool->capacity)
        __builtin_prefetch(&pool->values[pool->used + VALUES_AHEAD], true);
}

/* Series are visited in turn, so the next one can be fetched while this one is used. */
static void prefetch_series(const ValuePool *pool, size_t series)
{
    size_t tail = series < pool->series_count ? pool->tails[series] : 0;
    for (size_t i = 0; tail && i < MAX_PREFETCHED_CHUNKS; i++) {
        __builtin_prefetch(&pool->values[tail - 1]);
        tail = pool->links[(tail - 1) / CHUNK_VALUES];
    }
}

void pool_visit(const ValuePool *pool, size_t series, ValueVisitor *visit, void *context)
{
    prefetch_series(pool, series + 1);
    double values[MAX_PACKED_VALUES];
    size_t count = 0;
    for (size_t tail = pool->tails[series]; tail;) {
        const size_t chunk = (tail - 1) / CHUNK_VALUES;
        memcpy(values + count, pool->values + chunk * CHUNK_VALUES, CHUNK_BYTES);
        count += tail - chunk * CHUNK_VALUES;
        tail = pool->links[chunk];
        if (tail == 0 || count + CHUNK_VALUES > MAX_PACKED_VALUES) {
            visit(context, values, count);
            count = 0;
        }
    }
}

void pool_reset(ValuePool *pool)
{
    pool->used = pool->series_count = 0;
}

void pool_release(ValuePool *pool)
{
    free(pool->tails);
    free(pool->links);
    free(pool->storage);
    *pool = (ValuePool){0};
}

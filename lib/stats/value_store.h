/*
 * Private to the sorter: keeps its values until they are visited by series. Each thread adds to a
 * pool of its own. A full pool is packed into blocks, which go to the hook or else to a file.
 */
#pragma once

#include "core/workers.h"
#include "stats/run_file.h"
#include "stats/value_pool.h"

/* What one thread owns. */
typedef struct {
    ValuePool pool;
    RunWriter writer;
    size_t limit; /* of the pool, as last computed; it rises with the number of series */
    size_t flush_count;
    char gap[64]; /* threads must not share a cache line */
} StoreLane;

/* Zero it and set the first field. It owns all but the hook's context. */
typedef struct {
    size_t max_values; /* in memory */
    BlockHook *hook;   /* may be NULL */
    void *context;
    RunFile *runs; /* NULL for as long as all values are in the first pool */
    StoreLane lanes[MAX_WORKERS];
} ValueStore;

/* Gives the series room in the thread's pool. Only thread 0 may add while `runs` is NULL. */
void store_make_room(ValueStore *store, size_t thread, size_t series);

static inline void store_add(ValueStore *store, size_t thread, size_t series, double value)
{
    ValuePool *pool = &store->lanes[thread].pool;
    if (!pool_has_room(pool, series))
        store_make_room(store, thread, series);
    pool_add(pool, series, value);
}

void store_add_block(ValueStore *store, const PackedBlock *block);

/* Ends the adding. If there is a hook or a file, the pools are emptied into it and freed. */
void store_finish(ValueStore *store);

/* Visits a series' values, in no order. */
void store_visit(const ValueStore *store, RunReader *reader, size_t series, ValueVisitor *visit,
                 void *context);

/* Both forget every value; reset keeps some storage. */
void store_reset(ValueStore *store);
void store_release(ValueStore *store);

#include "stats/value_store.h"

enum {
    CACHED_VALUES = 1 << 18, /* a pool of this size is filled twice as fast as a large one */
    GROWTH_VALUES = 1 << 10, /* after each flush, so that a huge input makes fewer runs */
    GOOD_BLOCK_VALUES = 128, /* in smaller blocks, the heads take much of the time and room */
    MAX_COPIED_RUNS = 1024   /* each run takes memory, and those from outside may be tiny */
};

typedef struct {
    ValueStore *store;
    StoreLane *lane;
    uint32_t series;
} Packer;

static void pack_values(void *context, const double *values, size_t count)
{
    const Packer *packer = context;
    const ValueStore *store = packer->store;
    char room[MAX_PACKED_BYTES];
    const PackedBlock block = packed_make(packer->series, values, count, room);
    if (store->hook)
        store->hook(store->context, &block);
    else
        runs_add(store->runs, &packer->lane->writer, &block);
}

static void flush_lane(ValueStore *store, StoreLane *lane)
{
    for (Packer packer = {store, lane, 0}; packer.series < lane->pool.series_count; packer.series++)
        pool_visit(&lane->pool, packer.series, pack_values, &packer);
    pool_reset(&lane->pool);
    lane->limit = 0;
    lane->flush_count++;
    if (store->runs)
        runs_flush(store->runs, &lane->writer);
}

/* The first pool is large, so that most inputs need no file. */
static size_t pool_limit(const ValueStore *store, const StoreLane *lane)
{
    const size_t series_count = lane->pool.series_count;
    const size_t for_series = series_count * GOOD_BLOCK_VALUES;
    const size_t wanted = (for_series > CACHED_VALUES ? for_series : CACHED_VALUES) +
                          lane->flush_count * GROWTH_VALUES;
    const bool is_main = lane == store->lanes;
    const size_t allowed = is_main ? store->max_values : store->max_values / 2;
    const size_t limit = wanted < allowed && (lane->flush_count || !is_main) ? wanted : allowed;
    return limit + series_count * (CHUNK_VALUES - 1);
}

__attribute__((noinline)) void store_make_room(ValueStore *store, size_t thread, size_t series)
{
    StoreLane *lane = &store->lanes[thread];
    if (lane->pool.used >= lane->limit)
        lane->limit = pool_limit(store, lane);
    if (lane->pool.used >= lane->limit) {
        if (!store->hook && !store->runs)
            store->runs = runs_new(store->max_values / 2);
        flush_lane(store, lane);
        if (store->runs && thread == 0)
            runs_check(store->runs);
    }
    pool_add_chunk(&lane->pool, series);
}

void store_add_block(ValueStore *store, const PackedBlock *block)
{
    if (store->runs && store->runs->count < MAX_COPIED_RUNS) {
        runs_add(store->runs, &store->lanes[0].writer, block);
        return;
    }
    double values[MAX_PACKED_VALUES];
    packed_read(block, values);
    for (size_t i = 0; i < block->head.count; i++)
        store_add(store, 0, block->head.series, values[i]);
}

static void release_lanes(ValueStore *store)
{
    for (StoreLane *lane = store->lanes; lane < store->lanes + MAX_WORKERS; lane++) {
        pool_release(&lane->pool);
        buffer_release(&lane->writer.bytes);
        *lane = (StoreLane){0};
    }
}

void store_finish(ValueStore *store)
{
    if (!store->hook && !store->runs)
        return;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        flush_lane(store, &store->lanes[i]);
    if (store->runs)
        runs_check(store->runs);
    release_lanes(store);
}

void store_visit(const ValueStore *store, RunReader *reader, size_t series, ValueVisitor *visit,
                 void *context)
{
    if (store->runs)
        runs_visit(store->runs, reader, (uint32_t)series, visit, context);
    else
        pool_visit(&store->lanes[0].pool, series, visit, context);
}

void store_reset(ValueStore *store)
{
    if (store->runs)
        store_release(store);
    pool_reset(&store->lanes[0].pool);
    store->lanes[0].limit = 0;
}

void store_release(ValueStore *store)
{
    release_lanes(store);
    if (store->runs)
        runs_free(store->runs);
    store->runs = NULL;
}

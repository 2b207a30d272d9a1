/* The sorter against qsort, with budgets small enough to spill into hundreds of runs. */
#include <math.h>

#include "check.h"
#include "core/memory.h"
#include "stats/sorter.h"

enum { ROUNDS = 150, MAX_VALUES = 30000 };

static const size_t budgets[] = {1000, 20000, 150000, SORTER_BUDGET_BYTES};

typedef struct {
    size_t series;
    double value;
} Item;

static int compare_items(const void *left, const void *right)
{
    const Item *a = left, *b = right;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static double random_value(size_t kind)
{
    switch (kind) {
    case 0:
        return (double)random_below(5);
    case 1:
        return 1e9 + (double)random_below(100000) / 1000;
    case 2:
        return ldexp((double)(int64_t)random_bits(), (int)random_below(2200) - 1150);
    case 3:
        return random_below(2) ? -0.0 : 0x1p51 + (double)random_below(5) - 2;
    default:
        return random_below(50) ? (double)random_below(1000) / 7 : -HUGE_VAL;
    }
}

static void add_block(void *sorter, const PackedBlock *block)
{
    CHECK(packed_is_valid(block), "a block of series %u", (unsigned)block->head.series);
    sorter_add_block(sorter, block);
}

/* Every other time, the values come as blocks from another sorter. */
static void add_items(Sorter *sorter, const Item *items, size_t count)
{
    Sorter *sender = sorter_new(RANDOM_ITEM(budgets));
    sorter_on_block(sender, add_block, sorter);
    Sorter *first = random_below(2) ? sender : sorter;
    for (size_t i = 0; i < count; i++)
        sorter_add(first, items[i].series, items[i].value);
    sorter_finish(sender);
    sorter_free(sender);
}

static void check_once(Sorter *sorter, Item *items)
{
    static const size_t series_counts[] = {1, 3, 40, 5000}, strides[] = {1, 3, 100, 4000};
    const size_t count = 1 + random_below(MAX_VALUES), kind = random_below(5);
    const size_t series_count = RANDOM_ITEM(series_counts), stride = RANDOM_ITEM(strides);
    for (size_t i = 0; i < count; i++)
        items[i] = (Item){random_below(1 + random_below(series_count)), random_value(kind)};
    add_items(sorter, items, count);
    qsort(items, count, sizeof *items, compare_items);
    for (size_t i = 0, first = 0; i < count; i += random_below(2 * stride + 1)) {
        while (items[first].series != items[i].series)
            first++;
        CHECK(sorter_value(sorter, items[i].series, i - first) == items[i].value,
              "rank %zu of series %zu", i - first, items[i].series);
    }
}

int main(void)
{
    Item *items = allocate(MAX_VALUES, sizeof *items);
    for (int round = 0; round < ROUNDS; round++) {
        Sorter *sorter = sorter_new(RANDOM_ITEM(budgets));
        check_once(sorter, items);
        sorter_reset(sorter);
        check_once(sorter, items);
        sorter_free(sorter);
    }
    free(items);
    return 0;
}

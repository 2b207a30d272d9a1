/* The order of a grid's rows: by section, then by --sort, then as they came. */
#pragma once

#include "grid.h"

/* Owns its array until the program ends. */
typedef struct {
    struct SortKey {
        size_t column;
        bool descends;
        bool orders_sections; /* it is one of the --split columns */
    } * keys;
    size_t count;
} Order;

/* Each item is COL or COL:desc. A column that is not among the names is trouble. */
Order order_parse(const SliceList *items, const SliceList *names, const ColumnList *split);

void order_sort(const Order *order, Grid *grid);

/* Takes out all but the first `count` rows of each section of a sorted grid. */
void order_keep_top(Grid *grid, size_t count);

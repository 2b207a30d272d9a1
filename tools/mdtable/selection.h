/* Without a pivot: the input's own columns, or those of -c. */
#pragma once

#include "order.h"
#include "rows.h"

/* Borrows the rows, and owns the rest until the program ends. */
typedef struct {
    Rows *rows;
    ColumnList sources; /* for each of the grid's columns, the reader's */
    Cell *cells;        /* of the current row */
} Selection;

/* Gives the grid its columns, among them any that only --split or --sort needs. */
Selection selection_make(Rows *rows, Grid *grid, Order *order);

/* Reads the next row into `cells`. False at the end. */
bool selection_next(Selection *selection);

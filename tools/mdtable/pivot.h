/* --pivot: one column's values spread into columns. */
#pragma once

#include "rows.h"

/* Reads every row. The grid's columns are the --split ones, the keys, the values, the winner. */
void pivot_read(Rows *rows, Grid *grid);

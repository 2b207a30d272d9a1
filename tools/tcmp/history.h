/* --by: one table whose latest rows are NEW. Which those are is known only at its end. */
#pragma once

#include "pairs.h"

/* Reads the rest of the table into `pairs`. `by` is the column, and `last` is 0 for all. */
void history_read(Pairs *pairs, Feed *feed, const Reader *reader, size_t by, size_t last);

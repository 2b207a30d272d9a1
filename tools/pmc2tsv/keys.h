/* The two ways to name a cell: by panel, table, metric and stat, and by id. */
#pragma once

#include "sheet.h"

/* Makes the names unique: a metric that would repeat an earlier cell's gains ` (2)`, ` (3)`... */
void keys_make_unique(Sheet *sheet);

/* Keeps the cells under these ids, or all if there are none. An unknown id is trouble. */
void keys_select(Sheet *sheet, const SliceList *ids, const char *origin);

/* The numbers and timestamps in the current row of a profiler's table. Other text is an error. */
#pragma once

#include "table/table_file.h"

/* As table_number(), but its message does not suggest options that readers lack. */
double profiler_number(Table *table, size_t column);

/* A whole number. It may be written `3.0`, as pandas does. */
int64_t profiler_integer(Table *table, size_t column);

/* The difference of two timestamps, exact even past 2^53. NaN if either is missing. */
double timestamps_subtract(Table *table, size_t end_column, size_t start_column);

/* Whether it was rounded, as a spreadsheet saves 162068123456789 as 1.62068E+14. */
bool timestamp_has_lost_digits(Slice timestamp);

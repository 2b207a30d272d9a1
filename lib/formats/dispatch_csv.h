/* The tables of rocprof, rocprofiler-compute and Nsight Systems, as a source of dispatches. */
#pragma once

#include "formats/dispatch.h"
#include "formats/passes.h"
#include "formats/workload.h"
#include "table/table_file.h"

/* The public part of the reader, for callers that need other columns too. It owns the table. */
typedef struct {
    DispatchSource source;
    Table *table;      /* at the first row of the current dispatch */
    bool is_long_form; /* the table has a row for each counter of a dispatch */
    int64_t count;     /* dispatches so far */
} DispatchCsv;

/*
 * Takes over `input`. A table without kernel names or times is an error. If the table is in long
 * form and `passes` is not NULL, it is one of several passes, and dispatches of earlier ones are
 * left out. Free with dispatch_close(&csv->source).
 */
DispatchCsv *dispatch_csv_from_input(Input *input, Passes *passes);

/*
 * Whether a path, a C string, is a regular file in long form with the name of a pass. The name is
 * not enough, because rocprofv2 gives its wide files such names too. A bad header is an error.
 */
bool is_long_form_pass(Slice path);

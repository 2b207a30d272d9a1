/*
 * Each profiler has its own names for the same columns, so a table of names finds them. A row is a
 * dispatch, one counter of a dispatch (the long form), or all dispatches of a kernel (a summary).
 */
#include "formats/dispatch_csv.h"

#include <math.h>
#include <stdlib.h>

#include "core/buffer.h"
#include "core/cleanup.h"
#include "core/memory.h"
#include "formats/profiler_cell.h"
#include "io/directory.h"
#include "table/column.h"
#include "table/column_name.h"
#include "value/number.h"
#include "value/words.h"

enum { MAX_PREAMBLE_BYTES = 64 << 10 };

typedef enum {
    CSV_KERNEL,
    CSV_START,
    CSV_END,
    CSV_DURATION,
    CSV_ID,
    CSV_GPU,
    CSV_PROCESS,
    CSV_COUNTER,
    CSV_WORKLOAD_MARK, /* rocprofv3's long form lacks this column of rocprofiler-compute's */
    CSV_COUNT,         /* this and the following are in summaries */
    CSV_SUM,
    CSV_MEDIAN,
    CSV_MIN,
    CSV_MAX,
    CSV_FIELD_COUNT,
} CsvField;

/* Column names in order of preference. Case is ignored, and `*` is a unit of time. */
static const char *const field_names[CSV_FIELD_COUNT] = {
    [CSV_KERNEL] = "Kernel_Name,KernelName,Kernel Name,Kernel,Name",
    [CSV_START] = "Start_Timestamp,BeginNs,Start (*),Start",
    [CSV_END] = "End_Timestamp,EndNs,End (ns)",
    [CSV_DURATION] = "DurationNs,Duration (*),duration_*",
    [CSV_ID] = "Dispatch_ID,Index,Dispatch,CorrId,Correlation_ID",
    [CSV_GPU] = "GPU_ID,gpu-id,Agent_Id,Device,GPU",
    [CSV_PROCESS] = "Process_Id,PID",
    [CSV_COUNTER] = "Counter_Name",
    [CSV_WORKLOAD_MARK] = "LDS_Per_Workgroup",
    [CSV_COUNT] = "Instances,Calls",
    [CSV_SUM] = "TotalDurationNs,Total Time (*)",
    [CSV_MEDIAN] = "Med (*)",
    [CSV_MIN] = "MinNs,Min (*)",
    [CSV_MAX] = "MaxNs,Max (*)",
};

/* What `nsys stats` prints above each report. The line goes on to name the report. */
#define NSYS_BANNER "Processing ["

typedef struct {
    DispatchCsv csv;
    Input *input;                    /* the table owns it, once there is a table */
    size_t columns[CSV_FIELD_COUNT]; /* NOT_FOUND where the file has none */
    double scales[CSV_FIELD_COUNT];  /* for a column of times, nanoseconds per unit */
    bool has_timestamps;             /* or else a column of durations */
    bool has_warned;                 /* of rounded times */
    bool is_workload;                /* the long form of rocprofiler-compute */
    Passes *passes, own_passes;
} CsvReader;

static bool is_kernel_column(Slice cell)
{
    for (Slice rest = slice_of(field_names[CSV_KERNEL]); rest.size;)
        if (slice_compare_folded(slice_trim(cell), slice_cut(&rest, ',')) == 0)
            return true;
    return false;
}

/* Skips the messages that a profiler prints above its header. Without a header, skips nothing. */
static void skip_preamble(Input *input)
{
    size_t line_start = 0, cell_start = 0, line_count = 0;
    for (size_t i = 0; i < MAX_PREAMBLE_BYTES; i++) {
        while (i == input_pending(input).size)
            if (!input_fill(input, "line"))
                return;
        const char byte = input->next[i];
        if (slice_find(SLICE(",;\t\"\r\n"), byte) == NOT_FOUND)
            continue;
        if (is_kernel_column(slice_between(input->next + cell_start, input->next + i))) {
            input->next += line_start;
            input->place.line += line_count;
            return;
        }
        cell_start = i + 1;
        if (byte == '\n') {
            line_start = i + 1;
            line_count++;
        }
    }
}

/* The time unit that `name` has between `before` and `after`. It is unknown if there is none. */
static Unit time_unit_between(Slice name, Slice before, Slice after)
{
    if (name.size <= before.size + after.size)
        return (Unit){0};
    const size_t end = name.size - after.size;
    const Slice symbol = slice_skip(slice_head(name, end), before.size);
    if (slice_compare_folded(slice_head(name, before.size), before) != 0 ||
        !slice_equal(slice_skip(name, end), after))
        return (Unit){0};
    const Unit unit = unit_parse(symbol);
    /* Longer units are left out, because `duration_min` is a minimum. */
    return word_is_among(unit.symbol, "s ms us ns") ? unit : (Unit){0};
}

/* If several columns match a pattern with `*`, this picks the one with the smallest unit. */
static size_t find_column(const SliceList *names, Slice pattern)
{
    if (slice_find(pattern, '*') == NOT_FOUND)
        return column_named(names, pattern);
    Slice after = pattern;
    const Slice before = slice_cut(&after, '*');
    size_t best = NOT_FOUND;
    double best_scale = INFINITY;
    for (size_t i = 0; i < names->count; i++) {
        const Unit unit = time_unit_between(names->items[i], before, after);
        if (unit_is_known(unit) && unit.scale < best_scale) {
            best = i;
            best_scale = unit.scale;
        }
    }
    return best;
}

static size_t find_field(const SliceList *names, CsvField field)
{
    size_t column = NOT_FOUND;
    for (Slice rest = slice_of(field_names[field]); rest.size && column == NOT_FOUND;)
        column = find_column(names, slice_cut(&rest, ','));
    return column;
}

static bool has_field(const CsvReader *reader, CsvField field)
{
    return reader->columns[field] != NOT_FOUND;
}

/* A cell of the current row; empty if the file has no such column. */
static Slice cell_of(const CsvReader *reader, CsvField field)
{
    return has_field(reader, field) ? reader->csv.table->cells[reader->columns[field]] : SLICE("");
}

static void find_columns(CsvReader *reader)
{
    const Table *table = reader->csv.table;
    for (CsvField field = 0; field < CSV_FIELD_COUNT; field++) {
        reader->columns[field] = find_field(&table->names, field);
        if (!has_field(reader, field))
            continue;
        const Unit unit = parse_column_name(table->names.items[reader->columns[field]]).unit;
        reader->scales[field] =
            unit_is_known(unit) ? unit_convert(1, unit, unit_parse(SLICE("ns"))) : 1;
    }
    if (!has_field(reader, CSV_KERNEL))
        die_at(table->place, "no column of kernel names, such as Kernel_Name; the columns are %s",
               listed(&table->names));
    reader->has_timestamps = has_field(reader, CSV_START) && has_field(reader, CSV_END);
    if (reader->has_timestamps || has_field(reader, CSV_DURATION))
        return;
    if (!has_field(reader, CSV_COUNT) || !has_field(reader, CSV_SUM))
        die_at(table->place,
               "no columns of dispatch times, such as Start_Timestamp and End_Timestamp; "
               "the columns are %s",
               listed(&table->names));
    reader->csv.source.summary_file = table->place.file;
}

/* Replayed passes scatter the rows of one dispatch, so looking at the last row is not enough. */
static bool is_first_row(CsvReader *reader)
{
    const CsvField field = has_field(reader, CSV_ID) ? CSV_ID : CSV_START;
    if (!has_field(reader, field))
        die_at(reader->csv.table->place,
               "a table with a row for each counter needs a column Dispatch_ID");
    Table *table = reader->csv.table;
    const int64_t id = profiler_integer(table, reader->columns[field]);
    if (reader->is_workload)
        return passes_add_row(reader->passes, id, cell_of(reader, CSV_KERNEL), table->place);
    return passes_is_new(reader->passes, cell_of(reader, CSV_PROCESS), cell_of(reader, CSV_GPU),
                         id);
}

/* Nsight Systems lists `[CUDA memset]` and the like among the kernels. */
static bool is_copy(Slice kernel)
{
    return kernel.size && kernel.data[0] == '[' && slice_starts_with(kernel, "[CUDA ");
}

static void warn_of_rounding(CsvReader *reader, CsvField field)
{
    if (!reader->has_warned)
        warning_at(reader->csv.table->place, "the %s %s has lost digits, so durations are wrong",
                   field == CSV_START ? "timestamp" : "time", quoted(cell_of(reader, field)));
    reader->has_warned = true;
}

/* Reads the rest of the input, and warns if a report like the one that was read is in it. */
static void skip_later_reports(const CsvReader *reader)
{
    const char *report = reader->csv.source.summary_file ? "kern_sum" : "gpu_trace";
    Table *table = reader->csv.table;
    Buffer line = {0};
    buffer_set(&line, table->cells[0]);
    Place place = table->place;
    for (Slice next;; buffer_set(&line, next)) {
        if (slice_starts_with(buffer_slice(&line), NSYS_BANNER) &&
            strstr(strrchr(buffer_string(&line), '['), report))
            warning_at(place, "this report is not read; give each report as a file of its own");
        place = table->input->place;
        if (!input_next_line(table->input, &next))
            break;
    }
    buffer_release(&line);
}

/* A row that is shorter than the header is an error, unless it starts the next report. */
static bool ends_report(const CsvReader *reader)
{
    const Table *table = reader->csv.table;
    const size_t width = table->cells == table->row.cells ? table->row.count : table->names.count;
    if (width >= table->names.count)
        return false;
    if (!slice_starts_with(table->cells[0], NSYS_BANNER))
        die_at(table->place, "the row is shorter than the header: it has %zu cells, not %zu", width,
               table->names.count);
    skip_later_reports(reader);
    return true;
}

static bool next_dispatch(DispatchSource *source, Dispatch *dispatch)
{
    CsvReader *reader = (CsvReader *)source;
    Table *table = reader->csv.table;
    while (table_next(table) && !ends_report(reader)) {
        const Slice kernel = table->cells[reader->columns[CSV_KERNEL]];
        if (is_copy(kernel) || (reader->csv.is_long_form && !is_first_row(reader)))
            continue;
        if (kernel.size == 0)
            die_at(table->place, "the row has no kernel name");
        if (reader->csv.count++ == 0 && reader->has_timestamps &&
            timestamp_has_lost_digits(cell_of(reader, CSV_START)))
            warn_of_rounding(reader, CSV_START);
        dispatch->kernel = kernel;
        dispatch->place = &table->place;
        return true;
    }
    if (reader->is_workload)
        passes_end(reader->passes, table->place.file);
    return false;
}

/* The number in `Agent 1` or `NVIDIA L20 (1)`. Any other cell is returned whole. */
static Slice gpu_number(Slice cell)
{
    if (slice_starts_with(cell, "Agent "))
        return slice_skip(cell, strlen("Agent "));
    if (!slice_ends_with(cell, ")"))
        return cell;
    Slice number = slice_head(cell, cell.size - 1);
    for (size_t opening; (opening = slice_find(number, '(')) != NOT_FOUND;)
        number = slice_skip(number, opening + 1);
    int64_t value = 0;
    return number_parse_integer(number, &value) ? number : cell;
}

/* In nanoseconds. NaN if the file has no such column. */
static double read_time(const CsvReader *reader, CsvField field)
{
    if (!has_field(reader, field))
        return NAN;
    return profiler_number(reader->csv.table, reader->columns[field]) * reader->scales[field];
}

static KernelSummary read_summary(const CsvReader *reader)
{
    Table *table = reader->csv.table;
    const KernelSummary summary = {.count = profiler_integer(table, reader->columns[CSV_COUNT]),
                                   .sum = read_time(reader, CSV_SUM),
                                   .median = read_time(reader, CSV_MEDIAN),
                                   .min = read_time(reader, CSV_MIN),
                                   .max = read_time(reader, CSV_MAX)};
    if (summary.count < 1)
        die_at(table->place, "the count of dispatches, %s, is less than 1",
               quoted(cell_of(reader, CSV_COUNT)));
    if (summary.sum < 0 || summary.median < 0 || summary.min < 0 || summary.max < 0)
        die_at(table->place, "the row has a negative time");
    return summary;
}

/* Whether rounding explains a duration of 0. If so, there is a warning. */
static bool is_rounded_to_zero(CsvReader *reader)
{
    const CsvField field = reader->has_timestamps            ? CSV_START
                           : reader->csv.source.summary_file ? CSV_SUM
                                                             : CSV_DURATION;
    const Slice cell = slice_trim(cell_of(reader, field));
    const size_t point = slice_find(cell, '.');
    bool is_rounded = false;
    if (field == CSV_START)
        is_rounded =
            timestamp_has_lost_digits(cell) ||
            slice_ends_with(slice_head(cell, point == NOT_FOUND ? cell.size : point), "000000");
    else if (point != NOT_FOUND) /* the last decimal stands for more than a nanosecond */
        is_rounded = reader->scales[field] > pow(10, (double)(cell.size - point - 1));
    if (is_rounded)
        warn_of_rounding(reader, field);
    return is_rounded;
}

static void load_duration(CsvReader *reader, Dispatch *dispatch)
{
    if (reader->has_timestamps) {
        dispatch->duration_ns = timestamps_subtract(reader->csv.table, reader->columns[CSV_END],
                                                    reader->columns[CSV_START]);
    } else if (reader->csv.source.summary_file) {
        dispatch->summary = read_summary(reader);
        dispatch->duration_ns = dispatch->summary.sum;
    } else {
        dispatch->duration_ns = read_time(reader, CSV_DURATION);
    }
    dispatch->is_rounded = dispatch->duration_ns == 0 && is_rounded_to_zero(reader);
}

static void load_fields(DispatchSource *source, unsigned fields, Dispatch *dispatch)
{
    CsvReader *reader = (CsvReader *)source;
    if (fields & DISPATCH_DURATION)
        load_duration(reader, dispatch);
    if (fields & DISPATCH_ID)
        dispatch->id = has_field(reader, CSV_ID)
                           ? profiler_integer(reader->csv.table, reader->columns[CSV_ID])
                           : reader->csv.count - 1;
    if (fields & DISPATCH_GPU) {
        dispatch->has_gpu = has_field(reader, CSV_GPU);
        dispatch->gpu = gpu_number(cell_of(reader, CSV_GPU));
    }
    if (fields & DISPATCH_START)
        dispatch->start = cell_of(reader, CSV_START);
}

static void close_reader(DispatchSource *source)
{
    CsvReader *reader = (CsvReader *)source;
    if (reader->csv.table)
        table_close(reader->csv.table);
    else
        input_close(reader->input);
    passes_release(&reader->own_passes);
    free(reader);
}

static void discard_reader(void *reader)
{
    close_reader(reader);
}

DispatchCsv *dispatch_csv_from_input(Input *input, Passes *passes)
{
    CsvReader *reader = allocate(1, sizeof *reader);
    reader->csv.source =
        (DispatchSource){.next = next_dispatch, .load = load_fields, .close = close_reader};
    reader->own_passes = passes_make();
    reader->passes = passes ? passes : &reader->own_passes;
    reader->input = input;
    Cleanup cleanup;
    cleanup_push(&cleanup, discard_reader, reader);
    skip_preamble(input);
    reader->csv.table = table_open(input, &(DialectHints){.header = HEADER_PRESENT});
    find_columns(reader);
    cleanup_pop();
    reader->csv.is_long_form = has_field(reader, CSV_COUNTER);
    reader->is_workload =
        reader->csv.is_long_form &&
        (passes || (has_field(reader, CSV_WORKLOAD_MARK) && !has_field(reader, CSV_PROCESS)));
    return &reader->csv;
}

bool is_long_form_pass(Slice path)
{
    if (!is_pass_name(path) || !is_regular_file(path.data))
        return false;
    DispatchCsv *csv = dispatch_csv_from_input(input_open(path.data), NULL);
    const bool is_long_form = csv->is_long_form;
    dispatch_close(&csv->source);
    return is_long_form;
}

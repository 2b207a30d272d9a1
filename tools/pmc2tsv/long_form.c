/*
 * Joins the passes of a workload in long form, which has a row for each counter of a dispatch.
 *
 * Every pass lists the same dispatches with rising ids, so the passes are read side by side. Where
 * one file holds them all, only reading it shows where they start. That file is read once, and the
 * values of each pass are stored, in a temporary file if they are many.
 */
#include "pmc2tsv.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/bounds.h"
#include "core/memory.h"
#include "formats/dispatch_csv.h"
#include "formats/profiler_cell.h"
#include "io/rowstore.h"
#include "table/column.h"

enum { MAX_PASSES = 100 };

/* The fields before FIELD_COUNTER identify a dispatch. */
typedef enum {
    FIELD_ID,
    FIELD_KERNEL,
    FIELD_GRID,
    FIELD_WORKGROUP,
    FIELD_LDS,
    FIELD_COUNTER,
    FIELD_VALUE,
    LONG_FIELD_COUNT,
} LongField;

static const struct {
    const char *name;
    bool is_required;
} long_fields[LONG_FIELD_COUNT] = {
    [FIELD_ID] = {"Dispatch_ID", true},         [FIELD_KERNEL] = {"Kernel_Name", true},
    [FIELD_GRID] = {"Grid_Size", false},        [FIELD_WORKGROUP] = {"Workgroup_Size", false},
    [FIELD_LDS] = {"LDS_Per_Workgroup", false}, [FIELD_COUNTER] = {"Counter_Name", true},
    [FIELD_VALUE] = {"Counter_Value", true},
};

typedef struct {
    size_t counter;
    double value;
} CounterValue;

/* The rows of one dispatch in one pass. */
typedef struct {
    int64_t id;
    Place place;
    Buffer identity[FIELD_COUNTER];
    Buffer values; /* an array of CounterValue */
} DispatchRows;

/* It reads from a file of its own if it has one, and else from the store. */
typedef struct {
    const char *path;
    DispatchCsv *csv;
    size_t columns[LONG_FIELD_COUNT]; /* NOT_FOUND where the file has none */
    bool has_row;                     /* the table is at a row that is not yet in `rows` */

    RowStore store;
    uint64_t position;

    DispatchRows rows;
    bool has_dispatch; /* in `rows` */
} PassReader;

typedef struct {
    double value;
    uint64_t dispatch; /* the count of dispatches when `value` was set */
    size_t successor;  /* the counter of the next row, when this one was last read */
} LongCounter;

struct LongForm {
    const SliceList *paths;
    PassReader passes[MAX_PASSES];
    size_t pass_count;
    KeySet counters; /* the payload is a LongCounter */
    uint64_t dispatch_count;
};

/* Reading a file */

static void open_file(PassReader *pass, const char *path)
{
    pass->path = path;
    pass->csv = dispatch_csv_from_input(input_open(path), NULL);
    Table *table = pass->csv->table;
    for (LongField field = 0; field < LONG_FIELD_COUNT; field++) {
        pass->columns[field] = column_named(&table->names, slice_of(long_fields[field].name));
        if (pass->columns[field] == NOT_FOUND && long_fields[field].is_required)
            die_at(table->place, "the column %s is missing; a pass in long form needs it",
                   long_fields[field].name);
    }
    pass->has_row = table_next(table);
}

static void close_file(PassReader *pass)
{
    if (pass->csv)
        dispatch_close(&pass->csv->source);
    pass->csv = NULL;
}

static void release_pass(PassReader *pass)
{
    close_file(pass);
    rowstore_release(&pass->store);
    for (LongField field = 0; field < FIELD_COUNTER; field++)
        buffer_release(&pass->rows.identity[field]);
    buffer_release(&pass->rows.values);
}

static Slice field_text(const PassReader *pass, LongField field)
{
    const size_t column = pass->columns[field];
    return column == NOT_FOUND ? SLICE("") : pass->csv->table->cells[column];
}

static int64_t read_id(const PassReader *pass)
{
    return profiler_integer(pass->csv->table, pass->columns[FIELD_ID]);
}

static noreturn void die_field_differs(const DispatchRows *first, Place place, LongField field,
                                       Slice text)
{
    die_at(place, "the passes disagree: dispatch %" PRId64 " has the %s %s here, but %s at %s:%zu",
           first->id, long_fields[field].name, quoted(text),
           quoted(buffer_slice(&first->identity[field])), first->place.file,
           (size_t)first->place.line);
}

/* Whether the table's row is one more of the current dispatch. */
static bool continues_dispatch(const PassReader *pass)
{
    const DispatchRows *rows = &pass->rows;
    if (!slice_equal(field_text(pass, FIELD_ID), buffer_slice(&rows->identity[FIELD_ID])) &&
        read_id(pass) != rows->id)
        return false;
    for (LongField field = FIELD_KERNEL; field < FIELD_COUNTER; field++)
        if (!slice_equal(field_text(pass, field), buffer_slice(&rows->identity[field])))
            die_field_differs(rows, pass->csv->table->place, field, field_text(pass, field));
    return true;
}

/* Dispatches list their counters in the same order, so the likely next name is tried first. */
static size_t counter_number(LongForm *form, Slice name, size_t previous)
{
    if (previous == NOT_FOUND)
        return keyset_add(&form->counters, &name);
    LongCounter *before = keyset_payload(&form->counters, previous);
    if (slice_equal(name, *keyset_key(&form->counters, before->successor)))
        return before->successor;
    const size_t number = keyset_add(&form->counters, &name);
    before = keyset_payload(&form->counters, previous);
    before->successor = number;
    return number;
}

/* Reads the rows of the next dispatch. A row without a value is left out. False at the end. */
static bool read_rows(LongForm *form, PassReader *pass)
{
    if (!pass->has_row)
        return false;
    Table *table = pass->csv->table;
    DispatchRows *rows = &pass->rows;
    rows->id = read_id(pass);
    rows->place = (Place){pass->path, table->place.line};
    for (LongField field = 0; field < FIELD_COUNTER; field++)
        buffer_set(&rows->identity[field], field_text(pass, field));
    rows->values.size = 0;

    CounterValue row = {.counter = NOT_FOUND};
    do {
        const Slice name = field_text(pass, FIELD_COUNTER);
        if (name.size == 0)
            die_at(table->place, "the row has no Counter_Name");
        row.value = table_number(table, pass->columns[FIELD_VALUE]);
        if (!isnan(row.value)) {
            row.counter = counter_number(form, name, row.counter);
            buffer_add(&rows->values, (Slice){(const char *)&row, sizeof row});
        }
        if (form->counters.count > MAX_COLUMNS || rows->values.size > MAX_COLUMNS * sizeof row)
            die_at(table->place, "there are more counters than the limit of %d", MAX_COLUMNS);
        pass->has_row = table_next(table);
    } while (pass->has_row && continues_dispatch(pass));
    return true;
}

/* Storing the passes of one file */

static void store_rows(RowStore *store, const DispatchRows *rows)
{
    rowstore_add_integer(store, (uint64_t)rows->id);
    rowstore_add_integer(store, rows->place.line);
    for (LongField field = FIELD_KERNEL; field < FIELD_COUNTER; field++)
        rowstore_add_text(store, buffer_slice(&rows->identity[field]));
    rowstore_add_text(store, buffer_slice(&rows->values));
    rowstore_end_row(store);
}

static bool restore_rows(PassReader *pass)
{
    StoredRow stored;
    if (!rowstore_next(&pass->store, &pass->position, &stored))
        return false;
    DispatchRows *rows = &pass->rows;
    rows->id = (int64_t)stored_integer(&stored);
    rows->place = (Place){pass->path, stored_integer(&stored)};
    for (LongField field = FIELD_KERNEL; field < FIELD_COUNTER; field++)
        buffer_set(&rows->identity[field], stored_text(&stored));
    buffer_set(&rows->values, stored_text(&stored));
    return true;
}

static void store_passes(LongForm *form, const char *path)
{
    PassReader file = {0};
    open_file(&file, path);
    form->pass_count = 1;
    form->passes[0].path = path;
    for (int64_t last_id = INT64_MIN; read_rows(form, &file); last_id = file.rows.id) {
        if (file.rows.id < last_id) {
            if (form->pass_count == MAX_PASSES)
                die_at(file.rows.place,
                       "the ids start again more often than the limit of %d passes allows; "
                       "sort the rows by Dispatch_ID",
                       MAX_PASSES);
            rowstore_spill(&form->passes[form->pass_count - 1].store);
            form->passes[form->pass_count++].path = path;
        }
        store_rows(&form->passes[form->pass_count - 1].store, &file.rows);
    }
    rowstore_spill(&form->passes[form->pass_count - 1].store);
    release_pass(&file);
}

/* Joining the passes */

static void advance_pass(LongForm *form, PassReader *pass)
{
    const int64_t last_id = pass->has_dispatch ? pass->rows.id : INT64_MIN;
    pass->has_dispatch = pass->csv ? read_rows(form, pass) : restore_rows(pass);
    if (pass->has_dispatch && pass->rows.id < last_id)
        die_at(pass->rows.place,
               "dispatch %" PRId64 " follows dispatch %" PRId64 "; sort the rows by Dispatch_ID",
               pass->rows.id, last_id);
}

/* Two passes are at different dispatches. Reports the lower id as missing from the other pass. */
static noreturn void die_dispatch_missing(const LongForm *form, const PassReader *a,
                                          const PassReader *b)
{
    const bool a_has_it = a->has_dispatch && (!b->has_dispatch || a->rows.id < b->rows.id);
    const PassReader *with = a_has_it ? a : b, *without = a_has_it ? b : a;
    if (without->csv)
        die_at(with->rows.place,
               "the passes disagree: dispatch %" PRId64 " is missing from %s, or out of order",
               with->rows.id, without->path);
    die_at(with->rows.place,
           "the passes disagree: dispatch %" PRId64 " is missing from pass %td of %zu in this "
           "file, or out of order",
           with->rows.id, without - form->passes + 1, form->pass_count);
}

static void check_agreement(const LongForm *form, const PassReader *pass)
{
    const PassReader *first = form->passes;
    if (pass->has_dispatch != first->has_dispatch ||
        (pass->has_dispatch && pass->rows.id != first->rows.id))
        die_dispatch_missing(form, first, pass);
    for (LongField field = FIELD_KERNEL; pass->has_dispatch && field < FIELD_COUNTER; field++) {
        const Slice text = buffer_slice(&pass->rows.identity[field]);
        if (!slice_equal(text, buffer_slice(&first->rows.identity[field])))
            die_field_differs(&first->rows, pass->rows.place, field, text);
    }
}

/* Of a counter that repeats, the last value counts. */
static void take_values(LongForm *form, const DispatchRows *rows)
{
    for (size_t offset = 0; offset < rows->values.size; offset += sizeof(CounterValue)) {
        CounterValue row;
        memcpy(&row, rows->values.data + offset, sizeof row);
        LongCounter *counter = keyset_payload(&form->counters, row.counter);
        counter->value = row.value;
        counter->dispatch = form->dispatch_count;
    }
}

bool long_form_next(LongForm *form)
{
    PassReader *const end = form->passes + form->pass_count;
    for (PassReader *pass = form->passes; form->dispatch_count > 0 && pass < end; pass++)
        advance_pass(form, pass);
    form->dispatch_count++;
    for (const PassReader *pass = form->passes; pass < end; pass++) {
        check_agreement(form, pass);
        if (pass->has_dispatch)
            take_values(form, &pass->rows);
    }
    return form->passes[0].has_dispatch;
}

void long_form_rewind(LongForm *form)
{
    form->dispatch_count = 0;
    for (size_t i = 0; i < form->counters.count; i++) {
        LongCounter *counter = keyset_payload(&form->counters, i);
        counter->dispatch = 0;
    }
    for (size_t i = 0; i < form->pass_count; i++) {
        PassReader *pass = &form->passes[i];
        close_file(pass);
        if (form->paths->count > 1)
            open_file(pass, form->paths->items[i].data);
        pass->position = 0;
        pass->has_dispatch = false;
        advance_pass(form, pass);
    }
}

LongForm *long_form_open(const SliceList *paths)
{
    if (paths->count > MAX_PASSES)
        die_at((Place){paths->items[MAX_PASSES].data, 0},
               "there are more passes than the limit of %d", MAX_PASSES);
    for (size_t i = 0; i < paths->count; i++) {
        struct stat status;
        if (stat(paths->items[i].data, &status) == 0 && !S_ISREG(status.st_mode))
            die_at((Place){paths->items[i].data, 0}, "a pass in long form must be a regular file");
    }
    LongForm *form = allocate(1, sizeof *form);
    form->paths = paths;
    form->pass_count = paths->count;
    form->counters = (KeySet){.width = 1, .payload_size = sizeof(LongCounter)};
    if (paths->count == 1)
        store_passes(form, paths->items[0].data);
    long_form_rewind(form);
    return form;
}

void long_form_close(LongForm *form)
{
    for (size_t i = 0; i < form->pass_count; i++)
        release_pass(&form->passes[i]);
    keyset_release(&form->counters);
    free(form);
}

const KeySet *long_form_counters(const LongForm *form)
{
    return &form->counters;
}

noreturn void long_form_die_gap(const LongForm *form, size_t counter, bool is_present)
{
    const DispatchRows *rows = &form->passes[0].rows;
    die_at(rows->place,
           "dispatch %" PRId64 " %s the counter %s, which other dispatches %s" ADVICE
           "choose metrics without it with -b",
           rows->id, is_present ? "has" : "lacks", quoted(*keyset_key(&form->counters, counter)),
           is_present ? "lack" : "have");
}

double long_form_value(const LongForm *form, size_t number)
{
    const LongCounter *counter = keyset_payload(&form->counters, number);
    if (counter->dispatch != form->dispatch_count)
        long_form_die_gap(form, number, false);
    return counter->value;
}

#include "stats/measurement.h"

#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "stats/chronology.h"
#include "stats/failure.h"
#include "table/cell_units.h"
#include "table/noise.h"
#include "table/unlike.h"
#include "value/date.h"

/* Where one table has a measure of the schema. */
typedef struct {
    size_t value;   /* may be NOT_FOUND */
    bool is_spread; /* the measure is itself a spread, so it has no noise */
    bool is_in_other_unit;
} MeasureColumns;

struct MeasurementReader {
    Schema *schema;
    Reader *reader;
    ColumnList keys;
    MeasureColumns *measures; /* one for each measure of the schema */
    NoiseColumns *noise;      /* one for each column */
    ColumnList noise_fracs;   /* every `_noise_frac` column */

    UnlikeCheck unlike; /* zeroed if the user chose the keys */

    size_t by;    /* the column of --by, or NOT_FOUND */
    size_t dates; /* the column that must run from old to new, or NOT_FOUND */
    Chronology chronology;
    FailureColumns failure;
    size_t unused_unit;  /* see find_unused_unit() */
    size_t failed_count; /* the column `failed`, as logavg writes it, or NOT_FOUND */

    Slice *key; /* the cells of the current key */
    MeasuredRow row;
    Arena arena;
};

/* Finding the columns. `names` indexes the table's names, so that a wide table stays fast. */

static size_t find_column(const Reader *reader, const KeySet *names, Slice name)
{
    const size_t column = keyset_find(names, &name);
    return column != NOT_FOUND ? column : column_named(&reader->names, name);
}

/* A name that matches is not enough if only one of the columns has a unit. */
static size_t find_value_column(Reader *reader, const KeySet *names, const Measure *measure)
{
    const size_t column = find_column(reader, names, measure->name);
    if (column != NOT_FOUND) {
        schema_take_cell_unit(reader, column);
        const Unit unit = reader->roles.columns[column].unit;
        if (unit_converts(unit, measure->unit) ||
            !(unit_is_known(unit) || unit_is_known(measure->unit)))
            return column;
    }
    const size_t bare = find_column(reader, names, parse_column_name(measure->name).stem);
    if (bare != NOT_FOUND)
        schema_take_cell_unit(reader, bare);
    return roles_find_in_other_unit(&reader->roles, measure->name);
}

static MeasureColumns find_measure(Reader *reader, const KeySet *names, const Measure *measure)
{
    const size_t column = find_value_column(reader, names, measure);
    if (column == NOT_FOUND)
        return (MeasureColumns){.value = NOT_FOUND};
    const ColumnInfo *info = &reader->roles.columns[column];
    return (MeasureColumns){.value = column,
                            .is_spread = info->role == ROLE_SPREAD,
                            .is_in_other_unit = info->unit.scale != measure->unit.scale};
}

static void start_unlike_check(MeasurementReader *rows, const ColumnList *measures)
{
    ColumnList keys = {0}, scopes = {0};
    for (size_t i = 0; i < rows->keys.count; i++)
        columns_add(i < rows->schema->scope_count ? &scopes : &keys, rows->keys.items[i]);
    if (rows->by != NOT_FOUND)
        columns_add(&keys, rows->by);
    rows->unlike = unlike_make(&rows->reader->roles, &keys, measures, &scopes);
    rows->row.settings = arena_allocate(&rows->arena, rows->unlike.columns.count, sizeof(Slice));
    columns_release(&keys);
    columns_release(&scopes);
}

static void find_measures(MeasurementReader *rows, const KeySet *names)
{
    const Schema *schema = rows->schema;
    Reader *reader = rows->reader;
    ColumnList found = {0};
    for (size_t i = 0; i < schema->measure_count; i++) {
        rows->measures[i] = find_measure(reader, names, &schema->measures[i]);
        if (rows->measures[i].value != NOT_FOUND)
            columns_add(&found, rows->measures[i].value);
    }
    if (found.count == 0)
        die_at((Place){reader->first_file, 0}, "no measure in common: no column %s among %s",
               quoted(schema->measures[0].name), listed(&reader->names));
    reader_compute_on(reader, &found);
    if (schema->headline_only)
        found.count = 1; /* a candidate that is not compared may be a setting, such as `batch` */
    if (!schema->options->keys_given)
        start_unlike_check(rows, &found);
    columns_release(&found);

    rows->noise = noise_find_all(reader);
    for (size_t i = 0; i < reader->names.count; i++)
        if (reader->roles.columns[i].role == ROLE_SPREAD &&
            slice_ends_with(reader->names.items[i], "noise_frac"))
            columns_add(&rows->noise_fracs, i);
}

static void find_keys(MeasurementReader *rows, const KeySet *names)
{
    Reader *reader = rows->reader;
    const SliceList *wanted = &rows->schema->key_names;
    for (size_t i = 0; i < wanted->count; i++) {
        const size_t column = find_column(reader, names, wanted->items[i]);
        if (column == NOT_FOUND || columns_have(&rows->keys, column))
            die_at((Place){reader->first_file, 0},
                   "no column for the key %s" ADVICE "choose keys with -g among %s",
                   quoted(wanted->items[i]), listed(&reader->names));
        columns_add(&rows->keys, column);
    }
    reader_use(reader, &rows->keys);
}

/* The entries are dates, or else a column `date` may show their order. */
static size_t find_dates(const MeasurementReader *rows)
{
    const Reader *reader = rows->reader;
    const SchemaOptions *options = rows->schema->options;
    const bool order_matters = options->is_gate || options->needs_oldest_first;
    if (!order_matters || options->entries_are_variants || rows->by == NOT_FOUND)
        return NOT_FOUND;
    const size_t named = column_named(&reader->names, SLICE("date"));
    Date date;
    if (named == NOT_FOUND ||
        (reader->cells && date_parse(slice_trim(reader->cells[rows->by]), &date)))
        return rows->by;
    return named;
}

/*
 * A column `unit` converts only `value`, but it may be meant for another measure with no unit, such
 * as JMH's `Score`. A `time_unit` converts nothing if its first cell is not a time. Returns such a
 * column if a gate has a measure with no unit, or else NOT_FOUND.
 */
static size_t find_unused_unit(const Schema *schema, const Reader *reader)
{
    if (!schema->options->is_gate || schema->is_long)
        return NOT_FOUND;
    const size_t compared = schema->headline_only ? 1 : schema->measure_count;
    const size_t time_unit = cell_units_find_time_unit(&reader->names);
    for (size_t i = 0; i < compared; i++) {
        const Measure *measure = &schema->measures[i];
        if (unit_is_known(measure->unit))
            continue;
        if (time_unit != NOT_FOUND && cell_units_follows_time_unit(measure->name))
            return time_unit;
        return reader->roles.unit != NOT_FOUND ? reader->roles.unit
                                               : column_named(&reader->names, SLICE("units"));
    }
    return NOT_FOUND;
}

MeasurementReader *measurements_open(Schema *schema, Reader *reader)
{
    MeasurementReader *rows = allocate(1, sizeof *rows);
    *rows = (MeasurementReader){.schema = schema, .reader = reader};
    rows->row.measurements =
        arena_allocate(&rows->arena, schema->measure_count, sizeof(Measurement));
    const char *by = schema->options->by;
    rows->by = by ? reader_column(reader, slice_of(by)) : NOT_FOUND;
    rows->dates = find_dates(rows);
    rows->failure = failure_columns_find(&reader->roles);
    rows->unused_unit = find_unused_unit(schema, reader);
    rows->failed_count = column_named(&reader->names, SLICE("failed"));
    rows->measures = arena_allocate(&rows->arena, schema->measure_count, sizeof *rows->measures);
    rows->key = arena_allocate(&rows->arena, schema->key_names.count, sizeof *rows->key);

    KeySet names = {.width = 1};
    for (size_t i = 0; i < reader->names.count; i++)
        keyset_add(&names, &reader->names.items[i]);
    find_keys(rows, &names);
    find_measures(rows, &names);
    keyset_release(&names);
    return rows;
}

void measurements_close(MeasurementReader *rows)
{
    reader_close(rows->reader);
    columns_release(&rows->keys);
    free(rows->noise);
    columns_release(&rows->noise_fracs);
    unlike_release(&rows->unlike);
    chronology_release(&rows->chronology);
    arena_release(&rows->arena);
    free(rows);
}

/* Reading the rows. */

static void read_key(MeasurementReader *rows)
{
    Schema *schema = rows->schema;
    const Reader *reader = rows->reader;
    columns_gather(&rows->keys, reader->cells, rows->key);
    if (schema->is_long && reader->roles.unit != NOT_FOUND)
        rows->row.unit = schema_add_unit(schema, reader->cells[reader->roles.unit]);
    rows->row.key = schema_add_key(schema, rows->key, rows->row.unit);
}

static double read_value(Reader *reader, size_t column, bool text_is_missing)
{
    double value = NAN;
    if (column == NOT_FOUND || reader_parse(reader, column, &value))
        return value;
    return text_is_missing ? NAN : reader_number(reader, column);
}

/* The first value in any `_noise_frac` column. */
static double read_row_noise(MeasurementReader *rows)
{
    double noise = NAN;
    for (size_t i = 0; isnan(noise) && i < rows->noise_fracs.count; i++)
        noise = noise_read_column(rows->reader, rows->noise_fracs.items[i]);
    return noise;
}

static double read_noise(MeasurementReader *rows, const MeasureColumns *columns, double value,
                         double row_noise)
{
    if (columns->is_spread)
        return NAN;
    const double noise = noise_read(rows->reader, &rows->noise[columns->value], value);
    return isnan(noise) ? row_noise : noise;
}

/*
 * Text in a measure is an error, with two exceptions, where it counts as missing: a column after
 * the row's headline, and a long table's row that has no unit, such as one that holds a file name.
 */
static void read_measurements(MeasurementReader *rows)
{
    const Schema *schema = rows->schema;
    Reader *reader = rows->reader;
    const double row_noise = read_row_noise(rows);
    bool is_after_headline = false;
    for (size_t i = 0; i < schema->measure_count; i++) {
        const Measure *measure = &schema->measures[i];
        const MeasureColumns *columns = &rows->measures[i];
        const bool lacks_unit = measure->is_long && rows->row.unit == EMPTY_UNIT;
        double value = read_value(reader, columns->value, is_after_headline || lacks_unit);
        double noise = NAN;
        if (!isnan(value)) {
            is_after_headline = schema->headline_only;
            noise = read_noise(rows, columns, value, row_noise);
        }
        if (columns->is_in_other_unit)
            value = unit_convert(value, reader->roles.columns[columns->value].unit, measure->unit);
        rows->row.measurements[i] = (Measurement){value, noise};
    }
}

static void check_unused_unit(const MeasurementReader *rows)
{
    const Slice cell = rows->reader->cells[rows->unused_unit];
    if (cell.size == 0)
        return;
    const Slice first = schema_first_unit_cell(rows->schema, rows->row.key, cell);
    if (!slice_equal(cell, first))
        die_at(rows->row.place,
               "the unit changed from %s to %s, but the measure is not converted; name the two "
               "columns 'value' and 'unit'",
               quoted(first), quoted(cell));
}

static bool may_have_failed(const MeasurementReader *rows)
{
    for (size_t i = 0; i < rows->schema->measure_count; i++)
        if (!isnan(rows->row.measurements[i].value))
            return failure_is_suspected(&rows->failure, rows->reader->cells);
    return true;
}

static void check_history(const MeasurementReader *rows)
{
    const bool is_gate = rows->schema->options->is_gate;
    const Place header = reader_empty_header(rows->reader);
    if (is_gate && header.line)
        die_at(header,
               "the history ends in a header with no rows, so its last run measured nothing");
    if (rows->dates == NOT_FOUND)
        return;
    chronology_refuse_reversed(&rows->chronology, rows->reader->names.items[rows->dates]);
    if (is_gate && rows->dates == rows->by)
        chronology_warn_unless_latest(&rows->chronology);
}

const MeasuredRow *measurements_next(MeasurementReader *rows)
{
    Reader *reader = rows->reader;
    if (!reader_next(reader)) {
        if (rows->by != NOT_FOUND)
            check_history(rows);
        return NULL;
    }
    MeasuredRow *row = &rows->row;
    row->place = reader->table->place;
    row->has_failed = reader->row_failed || (rows->failed_count != NOT_FOUND &&
                                             number_value(reader->cells[rows->failed_count]) > 0);
    if (rows->by != NOT_FOUND)
        row->entry = reader->cells[rows->by];
    if (rows->dates != NOT_FOUND)
        chronology_add(&rows->chronology, reader->cells[rows->dates], row->place);
    read_key(rows);
    columns_gather(&rows->unlike.columns, reader->cells, row->settings);
    row->setting_count = reader->row_failed ? 0 : rows->unlike.columns.count;
    read_measurements(rows);
    row->may_have_failed = rows->schema->options->is_gate && may_have_failed(rows);
    if (rows->unused_unit != NOT_FOUND && !reader->row_failed)
        check_unused_unit(rows);
    return row;
}

Slice measurements_check_pooling(MeasurementReader *rows, const MeasuredRow *row, size_t pool)
{
    if (row->setting_count == 0)
        return SLICE("");
    const size_t column = unlike_find_gathered(&rows->unlike, pool, row->settings);
    if (column == NOT_FOUND)
        return SLICE("");
    const Slice name = rows->reader->names.items[column];
    if (!rows->schema->has_warned_unlike)
        unlike_warn(row->place, name);
    rows->schema->has_warned_unlike = true;
    return name;
}

void measurement_check(const Schema *schema, const MeasuredRow *row, size_t measure)
{
    const SeriesId series = {row->key, &schema->measures[measure], row->unit};
    const double value = row->measurements[measure].value;
    if (!(value < 0) || series.measure->is_difference)
        return;
    const Quantity quantity = schema_unit(schema, series).quantity;
    if (quantity == QUANTITY_TIME || quantity == QUANTITY_CYCLES)
        die_at(row->place, "%s has a negative time, %g, which cannot be a measurement",
               quoted(series.measure->name), value);
}

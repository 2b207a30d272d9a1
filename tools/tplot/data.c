/*
 * Reads the table into a row store, and chooses x and the series. A stored row has its number, its
 * headline's column, its values, any deviations, and its dimensions as numbers and as text.
 */
#include <stdlib.h>

#include "core/memory.h"
#include "stats/chronology.h"
#include "table/unlike.h"
#include "tplot.h"
#include "value/date.h"

/* x may differ in every row, so only this many keys are checked for unlike rows. */
enum { MAX_CHECKED_KEYS = 4096 };

/* The column's index among the dimensions, or NOT_FOUND. */
static size_t dimension_of_column(const PlotData *data, size_t column)
{
    if (!columns_have(&data->dimension_columns, column))
        return NOT_FOUND;
    size_t index = 0;
    while (data->dimension_columns.items[index] != column)
        index++;
    return index;
}

/* The same, but adds a column that is new. */
static size_t add_dimension(PlotData *data, size_t column)
{
    if (column == NOT_FOUND || columns_have(&data->dimension_columns, column))
        return dimension_of_column(data, column);
    const size_t index = data->dimension_columns.count;
    columns_add(&data->dimension_columns, column);
    data->dimensions[index] = (Dimension){.name = data->reader->names.items[column],
                                          .info = &data->reader->roles.columns[column],
                                          .first_values.width = 1};
    return index;
}

size_t data_find_dimension(const PlotData *data, Slice name)
{
    return dimension_of_column(data, column_find(&data->reader->names, name));
}

static size_t entry_column(const Reader *reader)
{
    const char *name = default_entry_column(&reader->names);
    return name ? column_named(&reader->names, slice_of(name)) : NOT_FOUND;
}

/* The column that is on x whatever the rows hold, or NOT_FOUND. */
static size_t fixed_x_column(Reader *reader, const Settings *settings)
{
    if (settings->x)
        return reader_column(reader, slice_of(settings->x));
    if (!settings->steps)
        return reader->roles.timestamps.count ? reader->roles.timestamps.items[0] : NOT_FOUND;
    if (entry_column(reader) == NOT_FOUND)
        die_at((Place){reader->first_file, 0},
               "--steps needs a column date or commit" ADVICE "name the column of entries with -x");
    return entry_column(reader);
}

static void choose_columns(PlotData *data, const Settings *settings, const SliceList *more_keys)
{
    Reader *reader = data->reader;
    const Roles *roles = &reader->roles;
    data->dimensions = allocate(reader->names.count, sizeof *data->dimensions);
    for (size_t i = 0; i < settings->groups.count; i++)
        columns_add(&data->groups,
                    add_dimension(data, reader_column(reader, settings->groups.items[i])));
    data->split = NOT_FOUND;
    if (settings->split)
        data->split = add_dimension(data, reader_column(reader, slice_of(settings->split)));
    data->x = add_dimension(data, fixed_x_column(reader, settings));
    data->entry = add_dimension(data, settings->steps ? entry_column(reader) : NOT_FOUND);
    data->unit = add_dimension(data, roles->unit);
    data->x_name = add_dimension(data, column_find_known(&reader->names, KNOWN_X_NAME));

    /* A column that places or names the values is drawn only if -c names it. */
    data->selection = roles_select(
        reader, &(SelectRequest){.measures = &settings->columns,
                                 .excluded = data->dimension_columns,
                                 .flags = SELECT_HEADLINE | SELECT_KEEP_EXCLUDED_KEYS});
    const Selection *selection = &data->selection;
    for (size_t i = 0; i < selection->keys.count; i++)
        columns_add(&data->keys, add_dimension(data, selection->keys.items[i]));
    for (size_t i = 0; i < more_keys->count; i++)
        columns_add(&data->keys, add_dimension(data, reader_column(reader, more_keys->items[i])));
    reader_use(reader, &data->dimension_columns);
    data->verdict = add_dimension(data, column_find_known(&reader->names, KNOWN_VERDICT));
    if (selection->measures.count == 0)
        die_at((Place){reader->first_file, 0}, "no measure to plot" ADVICE "name one with -c: %s",
               listed(&reader->names));
    reader_compute_on(reader, &selection->measures);
    data->values_per_row = selection->by_headline ? 1 : selection->measures.count;
    data->numbers_per_row = data->values_per_row * (settings->shows_spread ? 2 : 1);
    if (settings->shows_spread)
        data->noise = noise_find_all(reader);
}

/* Notes what kind of cell the dimension has. Returns it as a number or a date, or else NaN. */
static double read_dimension(const PlotData *data, Dimension *dimension, Slice cell)
{
    Table *table = data->reader->table;
    if (dimension->first_values.count < data->max_values)
        keyset_add(&dimension->first_values, &cell);
    double number = NAN;
    if (table_parse(table, cell, &number)) {
        dimension->has_numbers |= !isnan(number);
        return number;
    }
    const ColumnInfo *info = dimension->info;
    if (info->role == ROLE_TIMESTAMP || (info->role == ROLE_MEASURE && unit_is_known(info->unit)))
        table_refuse(table, dimension->name, cell);
    Date date;
    if (!dimension->has_text && date_parse(slice_trim(cell), &date)) {
        dimension->has_dates = true;
        return date.seconds - date.zone;
    }
    dimension->has_text = true;
    return NAN;
}

/* The column of the current row's value number `index`. */
static size_t measure_column(const PlotData *data, size_t index)
{
    return data->selection.by_headline ? data->row.headline : data->selection.measures.items[index];
}

/* Stores the reader's row, unless all its values are missing. */
static void store_row(PlotData *data)
{
    Reader *reader = data->reader;
    const size_t value_count = data->values_per_row, count = data->dimension_columns.count;
    if (data->selection.by_headline)
        data->row.headline = selection_headline(&data->selection, reader->cells);
    bool has_value = false;
    for (size_t i = 0; i < value_count; i++) {
        data->row.numbers[i] = reader_number(reader, measure_column(data, i));
        has_value |= !isnan(data->row.numbers[i]);
    }
    if (!has_value)
        return;

    for (size_t i = 0; data->noise && i < value_count; i++)
        data->row.numbers[value_count + i] = noise_read_deviation(
            reader, &data->noise[measure_column(data, i)], data->row.numbers[i]);
    data->rows_with_values++;
    if (data->row.headline < data->first_headline)
        data->first_headline = data->row.headline;
    columns_gather(&data->dimension_columns, reader->cells, data->row.cells);
    for (size_t i = 0; i < count; i++)
        data->row.numbers[data->numbers_per_row + i] =
            read_dimension(data, &data->dimensions[i], data->row.cells[i]);

    rowstore_add_integer(&data->store, data->rows_read);
    rowstore_add_integer(&data->store, data->row.headline);
    rowstore_add_numbers(&data->store, data->row.numbers, data->numbers_per_row + count);
    rowstore_add_texts(&data->store, data->row.cells, count);
    rowstore_end_row(&data->store);
}

/* Makes the next stored row the current one. At the end, rewinds and returns false. */
static bool load_row(PlotData *data)
{
    StoredRow stored;
    if (!rowstore_next(&data->store, &data->position, &stored)) {
        data->position = 0;
        return false;
    }
    const size_t count = data->dimension_columns.count;
    data->row.number = stored_integer(&stored);
    data->row.headline = (size_t)stored_integer(&stored);
    stored_numbers(&stored, data->row.numbers, data->numbers_per_row + count);
    stored_texts(&stored, data->row.cells, count);
    data->row.values_left = data->values_per_row;
    return true;
}

/* The last key that varies. If none does, a single row or a bar is still named by the last key. */
static size_t default_x(const PlotData *data, const ChartKind *kind)
{
    const bool accepts_constant =
        data->rows_with_values == 1 || (kind && kind->x_use == X_NAMES_BARS);
    size_t constant = NOT_FOUND;
    for (size_t i = data->keys.count; i-- > 0;) {
        const size_t key = data->keys.items[i];
        if (columns_have(&data->groups, key) || key == data->split)
            continue;
        if (dimension_varies(&data->dimensions[key]))
            return key;
        if (constant == NOT_FOUND && accepts_constant)
            constant = key;
    }
    return constant;
}

static XType type_of_x(const PlotData *data)
{
    if (data->x == NOT_FOUND)
        return X_ROW_NUMBER;
    const Dimension *x = &data->dimensions[data->x];
    if (dimension_is_numeric(x))
        return X_NUMBER;
    return x->has_dates && !x->has_numbers && !x->has_text ? X_DATE : X_TEXT;
}

/* Warns once if the current row has the key of an earlier one, but differs in another column. */
static void check_unlike(const Reader *reader, const ColumnList *keys, KeySet *seen, Slice *key,
                         UnlikeCheck *check)
{
    columns_gather(keys, reader->cells, key);
    const size_t group =
        seen->count < MAX_CHECKED_KEYS ? keyset_add(seen, key) : keyset_find(seen, key);
    const size_t column = group == NOT_FOUND ? NOT_FOUND : unlike_find(check, group, reader->cells);
    if (column == NOT_FOUND)
        return;
    unlike_warn(reader->table->place, reader->names.items[column]);
    unlike_release(check);
}

static void store_rows(PlotData *data, const Settings *settings)
{
    Reader *reader = data->reader;
    ColumnList keys = {0};
    columns_add_all(&keys, &data->dimension_columns);
    columns_remove(&keys, &reader->roles.timestamps);
    KeySet seen = {.width = keys.count};
    Slice *key = allocate(keys.count, sizeof *key);
    UnlikeCheck check = {0};
    if (!settings->groups_given)
        check = unlike_make(&reader->roles, &keys, &data->selection.measures, NULL);
    while (reader_next(reader)) {
        data->rows_read++;
        store_row(data);
        if (check.columns.count)
            check_unlike(reader, &keys, &seen, key, &check);
    }
    unlike_release(&check);
    free(key);
    keyset_release(&seen);
    columns_release(&keys);
}

void data_read(PlotData *data, const Settings *settings, Operands files, const SliceList *more_keys)
{
    const bool counts_names = settings->kind && settings->kind->x_use == X_NAMES_SERIES;
    *data = (PlotData){.reader = reader_open(&settings->reader, files),
                       .max_values = (counts_names ? MAX_BARS : COLOUR_COUNT) + 1,
                       .first_headline = NOT_FOUND};
    choose_columns(data, settings, more_keys);
    const size_t count = data->dimension_columns.count;
    data->row.numbers = allocate(data->numbers_per_row + count, sizeof *data->row.numbers);
    data->row.cells = allocate(count, sizeof *data->row.cells);
    store_rows(data, settings);
    if (data->x == NOT_FOUND)
        data->x = default_x(data, settings->kind);
    data->x_type = type_of_x(data);
}

/* Whether the table has more rows than its keys have combinations, so that some rows repeat. */
static bool keys_recur(const PlotData *data)
{
    double combinations = 1;
    for (size_t i = 0; i < data->keys.count; i++)
        combinations *= (double)data->dimensions[data->keys.items[i]].first_values.count;
    return (double)data->rows_with_values > combinations;
}

/* Whether a chart of distributions draws a series for each x: x has few values, which recur. */
static bool x_makes_series(const PlotData *data, const ChartKind *kind)
{
    const size_t count = data->dimensions[data->x].first_values.count;
    if (data->x_type != X_TEXT)
        return count < data->max_values && keys_recur(data);
    return count < data->max_values ? data->rows_with_values > count
                                    : kind->x_use == X_NAMES_SERIES;
}

void data_choose_series(PlotData *data, const Settings *settings, const ChartKind *kind)
{
    const bool ignores_x = kind_ignores_x(kind);
    const bool x_names_series = settings->x && kind->x_use == X_NAMES_SERIES;

    /* The other keys must not cut the series of -x down to one value each. */
    const bool uses_keys = !settings->groups_given && (!x_names_series || keys_recur(data));
    for (size_t i = 0; uses_keys && i < data->keys.count; i++) {
        const size_t key = data->keys.items[i];
        const bool is_free =
            key != data->split && (key != data->x || (ignores_x && x_makes_series(data, kind)));
        const size_t column = data->dimension_columns.items[key];
        const bool names_run = roles_is_label(&data->reader->roles, column) &&
                               data->dimensions[key].info->known != KNOWN_FILE;
        if (is_free && !names_run && dimension_varies(&data->dimensions[key]))
            columns_add(&data->groups, key);
    }

    if (x_names_series)
        columns_add(&data->groups, data->x);

    /* `x_name` makes panels only when the column `x` is drawn. */
    if (ignores_x || data->x == NOT_FOUND || data->dimensions[data->x].info->known != KNOWN_X)
        data->x_name = NOT_FOUND;

    /* Each bar has its row's headline, but a gap in a line is not filled from another column. */
    data->has_one_headline = data->selection.by_headline && kind->x_use != X_NAMES_BARS;
}

bool data_next(PlotData *data, PlotValue *value)
{
    while (data->row.values_left || load_row(data)) {
        const size_t index = data->values_per_row - data->row.values_left;
        data->row.values_left--;
        value->y = data->row.numbers[index];
        value->measure = measure_column(data, index);
        if (isnan(value->y) || (data->has_one_headline && value->measure != data->first_headline))
            continue;
        value->x = data->x == NOT_FOUND ? (double)data->row.number
                                        : data->row.numbers[data->numbers_per_row + data->x];
        value->deviation = data->noise ? data->row.numbers[data->values_per_row + index] : NAN;
        value->cells = data->row.cells;
        return true;
    }
    return false;
}

void data_release(PlotData *data)
{
    for (size_t i = 0; i < data->dimension_columns.count; i++)
        keyset_release(&data->dimensions[i].first_values);
    free(data->dimensions);
    free(data->noise);
    columns_release(&data->dimension_columns);
    columns_release(&data->keys);
    columns_release(&data->groups);
    selection_release(&data->selection);
    free(data->row.numbers);
    free(data->row.cells);
    rowstore_release(&data->store);
    reader_close(data->reader);
}

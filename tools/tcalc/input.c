/* The rows that tcalc works on: labelled, with plain numbers, and under --union of every header. */
#include <math.h>
#include <stdlib.h>

#include "core/bounds.h"
#include "core/memory.h"
#include "tcalc.h"
#include "value/number.h"

/* A double keeps this many digits of any decimal. */
enum { EXACT_DIGITS = 15 };

static bool is_digits_with_comma(Slice cell)
{
    bool has_comma = false;
    for (size_t i = 0; i < cell.size; i++) {
        const char byte = cell.data[i];
        if (!is_digit(byte) && byte != ',' && byte != '.' && byte != '-')
            return false;
        has_comma |= byte == ',';
    }
    return has_comma;
}

#define PLUS_MINUS " ± "

Slice calc_number_cell(Arena *arena, double value, double deviation)
{
    if (isnan(value))
        return SLICE("");
    char first[NUMBER_TEXT_BYTES], second[NUMBER_TEXT_BYTES];
    const Slice text = format_number(first, value, EXACT_DIGITS);
    if (isnan(deviation))
        return arena_copy(arena, text);
    const Slice spread = format_number(second, deviation, EXACT_DIGITS);
    return arena_printf(arena, "%.*s" PLUS_MINUS "%.*s", (int)text.size, text.data,
                        (int)spread.size, spread.data);
}

double calc_read_cell(Slice cell, ExprValue *value)
{
    expr_read_cell(cell, value);
    const size_t blank = value->type == EXPR_TEXT ? slice_find(cell, ' ') : NOT_FOUND;
    double deviation = NAN;
    if (blank != NOT_FOUND && slice_starts_with(slice_skip(cell, blank), PLUS_MINUS) &&
        number_parse(slice_skip(cell, blank + strlen(PLUS_MINUS)), &deviation) &&
        number_parse(slice_head(cell, blank), &value->number))
        value->type = EXPR_NUMBER;
    return deviation;
}

/* Reads the measures of this row and of the rows split with it, which is faster than one by one. */
static void read_batch(CalcInput *input)
{
    const Reader *reader = input->reader;
    const size_t width = reader->names.count, rows = reader->table->rows_ahead + 1;
    input->batch_row = input->batch_size = 0;
    if (rows == 1 || !reader_is_plain(reader) || reader->table->names.count != width)
        return;
    input->batch_size = rows * width;
    input->batch =
        grow(input->batch, &input->batch_capacity, input->batch_size, sizeof *input->batch);
    for (size_t i = 0; i < input->batch_size; i++)
        input->batch[i] = NAN;
    for (size_t i = 0; i < width; i++)
        if (input->is_measure[i])
            number_values(reader->cells + i, width, rows, input->batch + i, width);
}

/* The plain number in a column of the reader's row, if the batch has it. Otherwise NaN. */
static inline double known_number(const CalcInput *input, size_t column)
{
    return input->batch_size && !input->reader->row_failed ? input->batch[input->batch_row + column]
                                                           : NAN;
}

/* `1,5` and `900us` would not mean the same in the output, so they become plain numbers. */
static Slice plain_cell(CalcInput *input, size_t column)
{
    Reader *reader = input->reader;
    const Slice cell = reader->cells[column];
    if (!isnan(known_number(input, column)))
        return cell;
    double value = 0;
    const bool is_plain =
        input->is_measure[column]
            ? !reader->row_failed && number_parse(cell, &value) && !reader->table->allows_comma
            : !is_digits_with_comma(cell);
    if (is_plain || number_is_missing(cell) || !reader_parse(reader, column, &value))
        return cell;
    return calc_number_cell(&input->row_arena, value, reader_deviation(reader, column));
}

static void start_header(CalcInput *input)
{
    const Reader *reader = input->reader;
    free(input->row);
    free(input->is_measure);
    input->row = allocate(input->label_count + reader->names.count, sizeof *input->row);
    input->is_measure = allocate(reader->names.count, sizeof *input->is_measure);
    for (size_t i = 0; i < reader->roles.measures.count; i++)
        input->is_measure[reader->roles.measures.items[i]] = true;
}

/* Fills `row` with the labels and the cells of the reader's next row. */
static bool read_row(CalcInput *input)
{
    Reader *reader = input->reader;
    if (!reader_next(reader))
        return false;
    if (input->labelled_path != reader->path) {
        input->labelled_path = reader->path;
        labels_set_file(&input->labels, reader->path, NULL);
    }
    arena_reset(&input->row_arena);
    input->batch_row += reader->names.count;
    if (input->batch_row >= input->batch_size)
        read_batch(input);
    for (size_t i = 0; i < input->label_count; i++)
        input->row[i] = input->labels.cells.items[i];
    for (size_t i = 0; i < reader->names.count; i++)
        input->row[input->label_count + i] = plain_cell(input, i);
    input->cells = input->row;
    input->place = reader->table->place;
    return true;
}

/* Stores the rows under the current header. Each cell goes with its column's number in `names`. */
static void hold_rows(CalcInput *input, KeySet *names)
{
    const SliceList *header = &input->reader->names;
    const size_t width = input->label_count + header->count;
    size_t *numbers = allocate(width, sizeof *numbers);
    for (size_t i = 0; i < input->label_count; i++)
        numbers[i] = i;
    for (size_t i = 0; i < header->count; i++)
        numbers[input->label_count + i] = input->label_count + keyset_add(names, &header->items[i]);
    if (names->count > MAX_COLUMNS)
        die_at(input->reader->table->place, "there are more columns than the limit of %d",
               MAX_COLUMNS);
    while (read_row(input)) {
        rowstore_add_text(&input->held, (Slice){input->place.file, strlen(input->place.file) + 1});
        rowstore_add_integer(&input->held, input->place.line);
        for (size_t i = 0; i < width; i++) {
            rowstore_add_integer(&input->held, numbers[i]);
            rowstore_add_text(&input->held, input->row[i]);
        }
        rowstore_end_row(&input->held);
    }
    free(numbers);
}

static void read_union(CalcInput *input)
{
    KeySet names = {.width = 1};
    do {
        start_header(input);
        hold_rows(input, &names);
    } while (reader_next_header(input->reader));
    for (size_t i = 0; i < names.count; i++)
        list_add(&input->names, arena_copy(&input->names_arena, *keyset_key(&names, i)));
    keyset_release(&names);
    input->union_row = allocate(input->names.count, sizeof *input->union_row);
}

static bool next_held_row(CalcInput *input)
{
    StoredRow row;
    if (!rowstore_next(&input->held, &input->held_position, &row))
        return false;
    input->place.file = stored_text(&row).data;
    input->place.line = stored_integer(&row);
    for (size_t i = 0; i < input->names.count; i++)
        input->union_row[i] = SLICE("");
    while (stored_has_more(&row)) {
        const size_t column = (size_t)stored_integer(&row);
        input->union_row[column] = stored_text(&row);
    }
    input->cells = input->union_row;
    return true;
}

CalcInput *calc_input_open(const ReaderOptions *options, const LabelOptions *labels, bool is_union,
                           Operands operands)
{
    ReaderOptions reading = *options;
    reading.each_header = is_union;
    CalcInput *input = allocate(1, sizeof *input);
    input->is_union = is_union;
    input->labels = labels_make(labels, NULL);
    input->label_count = input->labels.names.count;
    input->reader = reader_open(&reading, operands);
    for (size_t i = 0; i < input->label_count; i++)
        list_add(&input->names, input->labels.names.items[i]);
    if (is_union) {
        read_union(input);
        return input;
    }
    start_header(input);
    input->reader->has_default_keys = true;
    ColumnList all = {0};
    for (size_t i = 0; i < input->reader->names.count; i++) {
        list_add(&input->names, input->reader->names.items[i]);
        columns_add(&all, i);
    }
    reader_use(input->reader, &all);
    columns_release(&all);
    return input;
}

bool calc_input_next(CalcInput *input)
{
    return input->is_union ? next_held_row(input) : read_row(input);
}

double calc_input_number(const CalcInput *input, size_t column)
{
    if (input->is_union || column < input->label_count || column >= input->names.count)
        return NAN;
    return known_number(input, column - input->label_count);
}

bool calc_input_is_key(const CalcInput *input, Slice name)
{
    const Reader *reader = input->reader;
    return list_find(&input->labels.names, name) != NOT_FOUND ||
           columns_have(&reader->roles.keys, list_find(&reader->names, name));
}

void calc_input_close(CalcInput *input)
{
    reader_close(input->reader);
    list_release(&input->names);
    free(input->row);
    free(input->batch);
    free(input->is_measure);
    arena_release(&input->row_arena);
    free(input);
}

#include "table/table_file.h"

#include <math.h>
#include <stdlib.h>

#include "core/bounds.h"
#include "core/cleanup.h"
#include "core/keyset.h"
#include "core/memory.h"
#include "core/simd.h"
#include "core/utf8.h"
#include "table/header_row.h"
#include "table/row_parser.h"
#include "value/amount.h"
#include "value/cell.h"

static void detect(Table *table, const DialectHints *hints, Detection *found)
{
    Input *input = table->input;
    DialectResult result = dialect_detect(input_pending(input), input->finished, hints, found);
    while (result == DIALECT_NEEDS_MORE) {
        input_fill(input, "line");
        result = dialect_detect(input_pending(input), input->finished, hints, found);
    }
    if (result == DIALECT_EMPTY)
        die_at((Place){input->place.file, 0}, "the input is empty");
    if (result == DIALECT_MARKDOWN) {
        table->parser = markdown_open(input, found->dialect.newline);
        return;
    }

    Slice rest = input_pending(input);
    const Slice line = slice_trim(slice_cut(&rest, found->dialect.newline));
    if (slice_find(line, '\0') != NOT_FOUND)
        die_at(input->place, "not a table but binary data: %s", quoted(line));
    if (slice_starts_with(line, "{\"") || slice_starts_with(line, "[{") || slice_is(line, "[") ||
        slice_is(line, "{") || slice_is(line, "[\r") || slice_is(line, "{\r"))
        die_at(input->place, "not a table but JSON; json2tsv can read it");
    if ((slice_starts_with(line, "```") || slice_starts_with(line, "//")) &&
        (slice_starts_with(rest, "{") || slice_starts_with(rest, "[")))
        die_at(input->place, "%s comes before JSON; remove that line", quoted(line));

    input->place.line += count_byte(input->next, found->offset, found->dialect.newline);
    input->next += found->offset;
    table->dialect = found->dialect;
}

/* A shard may start or end inside quotes, so each of its rows must be a line. */
static void check_one_line(Table *table)
{
    Input *input = table->input;
    while (slice_find(input_pending(input), table->dialect.newline) == NOT_FOUND &&
           input_fill(input, "line"))
        continue;
    const size_t newline = slice_find(input_pending(input), table->dialect.newline);
    Split row = {0};
    if (newline != NOT_FOUND && split_row(&table->dialect, input->next, input->next + newline + 1,
                                          false, &row) == SPLIT_UNFINISHED)
        die_at(table->place, "a quoted cell has a line break, so --shard cannot split the file");
}

static inline bool read_row(Table *table)
{
    table->place.line = table->input->place.line;
    if (table->is_shard)
        check_one_line(table);
    return split_next(table->input, &table->dialect, &table->row);
}

static void name_columns(Table *table, size_t width)
{
    KeySet taken = {.width = 1};
    size_t *repeats = allocate(width, sizeof *repeats);
    for (size_t i = 0; i < width; i++) {
        Slice written = table->header ? slice_trim(table->header[i]) : SLICE("");
        if (written.size == 0)
            written = arena_printf(&table->arena, "%zu", i + 1);

        Slice name = written;
        const size_t first = keyset_add(&taken, &name);
        while (taken.count == i) { /* the name was in the set already */
            name = arena_printf(&table->arena, "%.*s_%zu", (int)written.size, written.data,
                                ++repeats[first] + 1);
            keyset_add(&taken, &name);
        }
        list_add(&table->names, name);
    }
    free(repeats);
    keyset_release(&taken);
}

static void release_header(Table *table)
{
    list_release(&table->names);
    arena_release(&table->arena);
    free(table->batch);
    free(table->batch_starts);
}

static void set_number_column(Table *table, size_t column)
{
    const Slice *header = table->header;
    const size_t tested = column == NOT_FOUND ? table->names.count - 1 : column;
    table->number_column = column;
    table->name_start = (char)(header && header[tested].size ? header[tested].data[0] : 0);
}

/* `cells` is the header, or else the first row. */
static void start_columns(Table *table, const Slice *cells, size_t count, bool is_header)
{
    if (count > MAX_COLUMNS)
        die_at(table->place, "there are more columns than the limit of %d", MAX_COLUMNS);
    release_header(table);
    size_t width = table->max_cells = count;
    if (is_header) {
        table->header = arena_copy_all(&table->arena, cells, count);
        table->empty_header = table->place;
        /* Spreadsheets save empty columns beyond the last. */
        while (!table->parser && width > 1 && slice_trim(table->header[width - 1]).size == 0)
            width--;
    }
    table->batch_rows = width < BATCH_CELLS && !table->parser ? BATCH_CELLS / width : 1;
    table->batch = allocate(table->batch_rows * width, sizeof *table->batch);
    table->batch_starts = allocate(table->batch_rows + 1, sizeof *table->batch_starts);
    table->has_rows = false;
    name_columns(table, width);
    set_number_column(table, header_find_measure(&table->names));
}

static void start_separated(Table *table, bool has_header)
{
    Split *row = &table->row;
    row->capacity = MAX_COLUMNS;
    row->cells = reallocate(NULL, row->capacity, sizeof *row->cells);
    read_row(table);
    start_columns(table, row->cells, row->count, has_header);
    table->header_may_change &= has_header;
    if (!table->header_may_change) {
        row->capacity = row->count;
        row->cells = reallocate(row->cells, row->capacity, sizeof *row->cells);
    }
    table->cells = row->cells;
    table->row_is_waiting = !has_header;
}

/* Frees all but the input. */
static void free_table(void *object)
{
    Table *table = object;
    if (table->parser)
        table->parser->close(table->parser);
    release_header(table);
    free(table->row.cells);
    free(table);
}

Table *table_open(Input *input, const DialectHints *hints)
{
    Table *table = allocate(1, sizeof *table);
    Cleanup cleanup;
    cleanup_push(&cleanup, free_table, table);
    table->input = input;
    table->place = input->place;
    table->header_may_change = hints->is_any_table;
    Detection found = {0};
    table->is_jsonl = hints->is_any_table && jsonl_detect(input);
    table->dialect.newline = '\n';
    if (table->is_jsonl)
        table->parser = jsonl_open(input);
    else
        detect(table, hints, &found);
    table->has_comma = hints->decimal_comma;
    table->allows_thousands = hints->thousands;
    table->allows_comma =
        hints->decimal_comma || (table->dialect.separator == ';' && !hints->thousands);

    if (!table->parser)
        start_separated(table, found.has_header);
    else if (table_read_more(table) || !table_next_header(table))
        die_at(table->place, "the table has no columns");
    cleanup_pop();
    return table;
}

bool table_next_header(Table *table)
{
    const Slice *header = table->next_header;
    table->next_header = NULL;
    if (header && table->is_shard)
        die_at(table->place, "the %s here, so --shard cannot split the file",
               table->is_jsonl ? "objects gain a member" : "header changes");
    if (header)
        start_columns(table, header, table->next_width, true);
    return header != NULL;
}

void table_close(Table *table)
{
    Input *input = table->input;
    free_table(table);
    input_close(input);
}

static bool are_blank(const Slice *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_trim(cells[i]).size)
            return false;
    return true;
}

typedef enum { ROW_DATA, ROW_BLANK, ROW_SAME_HEADER, ROW_NEW_HEADER } RowKind;

static RowKind classify_row(const Table *table, const Slice *cells, size_t count)
{
    if (are_blank(cells, count) || (count == 1 && slice_is(cells[0], "```"))) /* a code fence */
        return ROW_BLANK;
    if (table->header && header_is_repeated(table->header, table->names.count, cells, count))
        return ROW_SAME_HEADER;
    if (table->header_may_change &&
        header_is_new(&table->names, table->number_column != NOT_FOUND, cells, count))
        return ROW_NEW_HEADER;
    return ROW_DATA;
}

/*
 * Most rows show by one byte that they are neither blank nor a header: the first of a number, or
 * in a table of text, the first of the last cell.
 */
static size_t count_data_rows(const Table *table, const Slice *cells, size_t row_count)
{
    const size_t width = table->names.count;
    const bool has_numbers = table->number_column != NOT_FOUND;
    const size_t column = has_numbers ? table->number_column : width - 1;
    const char lowest = '$', highest = has_numbers ? '9' : '~', name_start = table->name_start;
    for (size_t row = 0; row < row_count; row++, cells += width) {
        const char first = cells[column].data[0];
        const bool is_surely_data =
            cells[column].size && first >= lowest && first <= highest && first != name_start;
        if (is_surely_data)
            continue;
        /* Telling such a row from a header takes the cache of units, which threads cannot share. */
        if (has_numbers && !any_starts_with_digit(cells, width))
            return row;
        if (classify_row(table, cells, width) != ROW_DATA)
            return row;
    }
    return row_count;
}

bool table_can_split(const Table *table)
{
    return !table->parser || table->parser->split_rows;
}

size_t table_split_rows(const Table *table, Slice text, size_t max_rows, Slice *cells,
                        const char **starts)
{
    if (table->parser)
        return table->parser->split_rows(table->parser, text, max_rows, cells, starts);
    const size_t count =
        split_plain_rows(&table->dialect, text, table->names.count, max_rows, cells, starts);
    return count_data_rows(table, cells, count);
}

/* Splits as many ordinary rows of data as have arrived. */
static bool read_batch(Table *table)
{
    Input *input = table->input;
    const size_t max_rows =
        table->batch_goal < table->batch_rows ? table->batch_goal + 1 : table->batch_rows;
    const size_t count =
        table_split_rows(table, input_pending(input), max_rows, table->batch, table->batch_starts);
    table->batch_goal = 2 * count; /* limits wasted splitting if headers repeat often */
    if (count == 0)
        return false;

    const size_t size = (size_t)(table->batch_starts[count] - input->next);
    if (size > MAX_LINE_BYTES)
        return false;
    table->cells = table->batch;
    table->rows_ahead = count - 1;
    table->place.line = input->place.line;
    input->place.line += count;
    input->next += size;
    return true;
}

static void fit_row(Table *table)
{
    Split *row = &table->row;
    const size_t width = table->names.count;
    if (row->count > table->max_cells ||
        (row->count > width && !are_blank(row->cells + width, row->count - width)))
        die_at(table->place, "the row has %zu cells but the table has %zu columns", row->count,
               width);
    if (row->count < width && !row->has_newline)
        die_at(table->place, "the last row is cut off after %zu of %zu cells", row->count, width);
    for (size_t i = row->count; i < width; i++)
        row->cells[i] = SLICE("");
}

static bool read_separated_row(Table *table)
{
    Split *row = &table->row;
    table->cells = row->cells;
    while (read_row(table)) {
        /* Cells beyond the capacity were not kept, but the row's bytes show if it is blank. */
        RowKind kind = ROW_DATA;
        if (row->count <= row->capacity)
            kind = classify_row(table, row->cells, row->count);
        else if (dialect_is_blank((Slice){table->input->next - row->size, row->size}))
            kind = ROW_BLANK;

        if (kind == ROW_DATA) {
            fit_row(table);
            return true;
        }
        if (kind == ROW_SAME_HEADER)
            table->empty_header = table->place;
        if (kind == ROW_NEW_HEADER) {
            row->cells[0] = header_first_name(row->cells[0]);
            table->next_header = row->cells;
            table->next_width = row->count;
            return false;
        }
    }
    return false;
}

static bool read_block(Table *table)
{
    for (RowBlock block; table->parser->next(table->parser, &block);) {
        table->place.line = block.line;
        if (!block.is_header) {
            table->cells = block.cells;
            table->heading = block.heading;
            table->rows_ahead = block.row_count - 1;
            return true;
        }
        if (block.width != table->names.count ||
            !header_is_repeated(table->header, block.width, block.cells, block.width)) {
            table->next_header = block.cells;
            table->next_width = block.width;
            return false;
        }
        table->empty_header = table->place;
    }
    return false;
}

/* The first row is read alone, since it tells how to test the others. */
static bool read_first_row(Table *table)
{
    if (!table->row_is_waiting && !read_separated_row(table))
        return false;
    table->row_is_waiting = false;
    table->has_rows = true;
    for (size_t i = 0; i < table->names.count; i++)
        if (header_rules_out(table->cells[i]))
            set_number_column(table, i);
    return true;
}

bool table_read_more(Table *table)
{
    bool found = false;
    if (table->next_header)
        return false;
    if (table->parser)
        found = read_block(table);
    else
        found = table->has_rows ? read_batch(table) || read_separated_row(table)
                                : read_first_row(table);
    if (found)
        table->empty_header.line = 0;
    return found;
}

bool table_is_for_people(const Table *table)
{
    return table->parser && table->parser->fill_missing;
}

void table_fill_missing(Table *table, Slice *row, Arena *arena)
{
    table->parser->fill_missing(table->parser, row, arena);
}

/* Among decimal commas, `1.234` more likely has a thousands separator than a fraction. */
static bool looks_grouped(Slice number)
{
    number = slice_skip(number, number.data[0] == '-');
    const size_t point = slice_find(number, '.');
    int64_t digits = 0;
    return point >= 1 && point <= 3 && number.data[0] != '0' && number.size == point + 4 &&
           number_parse_integer(slice_skip(number, point + 1), &digits);
}

bool table_parse_unusual(Table *table, Slice cell, double *value)
{
    cell = slice_trim(cell);
    if (table->allows_thousands &&
        number_parse_grouped(cell, table->allows_comma ? ',' : '.', value))
        return true;
    if (number_parse(cell, value)) {
        if (!table->allows_comma || !looks_grouped(cell))
            return true;
        table->has_grouping = true;
    } else if (table->allows_comma && number_parse_comma(cell, value)) {
        table->has_comma = true;
    } else {
        return number_is_missing(cell);
    }
    return !(table->has_grouping && (table->has_comma || table->is_shard));
}

void table_refuse(const Table *table, Slice column_name, Slice cell)
{
    const Slice number = slice_head(slice_trim(cell), amount_number_size(slice_trim(cell)));
    const CellKind kind = cell_kind(number);
    double value = 0;
    if (!table->allows_comma && !table->allows_thousands &&
        number_parse_grouped(number, '.', &value))
        die_at(table->place,
               "%s in column %s has a comma" ADVICE "give --thousands if 1,200 means 1200, or "
               "--decimal-comma if it means 1.2",
               quoted(cell), quoted(column_name));
    if (slice_find(number, ',') != NOT_FOUND && number_parse_grouped(number, ',', &value) &&
        !(table->allows_comma && table->allows_thousands))
        die_at(table->place,
               "%s in column %s has both a point and a comma" ADVICE
               "give --decimal-comma and --thousands",
               quoted(cell), quoted(column_name));
    if (kind == CELL_COMMA_NUMBER && !table->allows_comma)
        die_at(table->place,
               "%s in column %s is not a number" ADVICE
               "if that is a decimal comma, give --decimal-comma",
               quoted(cell), quoted(column_name));
    if (table->has_comma && table->has_grouping && cell_is_numeric(number))
        die_at(table->place,
               "%s in column %s is ambiguous, as there are both decimal commas and numbers like "
               "1.234" ADVICE "if that is 1234, give --decimal-comma and --thousands",
               quoted(cell), quoted(column_name));
    if (table->is_shard && table->has_grouping && cell_is_numeric(number))
        die_at(table->place,
               "%s in column %s is ambiguous, as other shards may have decimal commas" ADVICE
               "give --thousands if 1.234 has decimals; add --decimal-comma if it is 1234",
               quoted(cell), quoted(column_name));
    if (table->dialect.separator == '\t' && slice_starts_with(cell, "\""))
        die_at(table->place,
               "%s in column %s is not a number; a table with tabs has no quoting, so save it "
               "without quotes or as CSV",
               quoted(cell), quoted(column_name));
    die_at(table->place, "%s in column %s is not a number", quoted(cell), quoted(column_name));
}

double table_number(Table *table, size_t column)
{
    double value = 0;
    if (!table_parse(table, table->cells[column], &value))
        table_refuse(table, table->names.items[column], table->cells[column]);
    return value;
}

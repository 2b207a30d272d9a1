/*
 * What is printed. For people, this file chooses the columns of each table and the text of each
 * cell: units, rounding, deviations and marks. For data formats, it passes the cells to a writer.
 */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "mdtable.h"
#include "value/cell.h"

#define PLUS_MINUS " ± "

/* --number */

enum {
    MAX_PRINTF_FLAGS = 5,
    MAX_FIELD_DIGITS = 2,   /* of a width or a precision */
    MAX_PRINTF_BYTES = 512, /* a sign, the largest double's 309 digits, a point and 99 decimals */
};

/* The first % that is not doubled, or the end of the text. */
static const char *find_conversion(const char *text)
{
    while (*text && (text[0] != '%' || text[1] == '%'))
        text += *text == '%' ? 2 : 1;
    return text;
}

static const char *skip_up_to(const char *text, const char *bytes, size_t max)
{
    const size_t count = strspn(text, bytes);
    return text + (count < max ? count : max);
}

static noreturn void die_of_bad_format(const char *text)
{
    die("--number needs one conversion (%%f, %%e, %%g or %%d) with a width and precision below "
        "100, such as %%.2fs, not %s",
        quoted(slice_of(text)));
}

NumberFormat number_format_parse(const char *text)
{
    const char *const digits = "0123456789";
    const char *const start = find_conversion(text);
    if (!*start)
        die_of_bad_format(text);
    const char *end = skip_up_to(start + 1, "-+ #0", MAX_PRINTF_FLAGS);
    end = skip_up_to(end, digits, MAX_FIELD_DIGITS);
    const bool has_precision = *end == '.';
    if (has_precision)
        end = skip_up_to(end + 1, digits, MAX_FIELD_DIGITS);

    const char letter = *end;
    const bool is_integer = !has_precision && (letter == 'd' || letter == 'i');
    const bool is_float = letter && strchr("fFeEgG", letter);
    if (!(is_integer || is_float) || *find_conversion(end + 1))
        die_of_bad_format(text);

    NumberFormat format = {slice_between(text, start), slice_of(end + 1), ""};
    const size_t size = (size_t)(end - start);
    memcpy(format.conversion, start, size);
    if (is_integer)
        memcpy(format.conversion + size, ".0f", sizeof ".0f");
    else
        format.conversion[size] = letter;
    return format;
}

static void add_literal(Slice text, Buffer *out)
{
    for (size_t i = 0; i < text.size; i += text.data[i] == '%' ? 2 : 1)
        buffer_add_byte(out, text.data[i]);
}

static void add_conversion(const NumberFormat *format, double value, Buffer *out)
{
    char *room = buffer_reserve(out, MAX_PRINTF_BYTES);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* number_format_parse() has checked it */
    out->size += (size_t)snprintf(room, MAX_PRINTF_BYTES, format->conversion, value);
#pragma GCC diagnostic pop
}

/* The cell's number and deviation, both multiplied by `factor`. */
static void add_formatted(const NumberFormat *format, const GridCell *cell, double factor,
                          Buffer *out)
{
    add_literal(format->before, out);
    add_conversion(format, cell->value * factor, out);
    if (cell->has_deviation) {
        buffer_add(out, SLICE(PLUS_MINUS));
        add_conversion(format, cell->deviation * factor, out);
    }
    add_literal(format->after, out);
}

/* --human */

enum {
    HUMAN_DIGITS = 4,
    DEVIATION_DIGITS = 3,
    HUMAN_DEVIATION_DIGITS = 2,
    SHORT_DECIMAL_DIGITS = 9,
    MIN_SCALED_COUNT = 100000, /* 1360/s reads better than 1.36 k/s */
    MAX_ID_BYTES = 7,          /* a short number outside the measures may be an id, such as 7.10 */
};

/* A percentage below 10 gets fewer digits, so that it has two decimals: 2.42% and 0.24%. */
static size_t default_digits(double magnitude, bool is_percentage)
{
    if (!is_percentage || magnitude >= 10)
        return HUMAN_DIGITS;
    return magnitude >= 1 ? 3 : 2;
}

/* Rounding removes only decimals: 123456.7 becomes 123457. `digits` is 0 for the default. */
static void add_rounded(double value, size_t digits, bool is_percentage, bool shows_plus,
                        Buffer *out)
{
    const double magnitude = fabs(value);
    if (digits == 0) {
        digits = default_digits(magnitude, is_percentage);
        if (is_percentage && magnitude < 0.001) /* at most four decimals */
            value = nearbyint(value * 1e4) / 1e4;
    }
    if (magnitude >= exact_powers_of_ten[digits - 1])
        value = nearbyint(value);
    if (shows_plus && value > 0)
        buffer_add_byte(out, '+');
    char room[NUMBER_TEXT_BYTES];
    buffer_add(out, format_number(room, value, digits));
}

static void add_deviation(const GridCell *cell, double factor, size_t digits, Buffer *out)
{
    if (!cell->has_deviation)
        return;
    buffer_add(out, SLICE(PLUS_MINUS));
    add_rounded(cell->deviation * factor, digits, false, false, out);
}

static HumanScale choose_scale(const Settings *settings, Unit unit, double value)
{
    if (unit_is_count(unit) && fabs(value) * unit.scale < MIN_SCALED_COUNT)
        return human_scale(unit, 0.5 / unit.scale);
    /* Allow for the default rounding: 999.96 ms should be 1 s, not 1000 ms. */
    return human_scale(unit, settings->writer.digits ? value : value * 1.00005);
}

static void add_human(const Settings *settings, const GridColumn *column, const GridCell *cell,
                      Buffer *out)
{
    const Unit unit = cell->unit ? *cell->unit : (Unit){0};
    const HumanScale scale = choose_scale(settings, unit, cell->value);
    if (settings->number && column_is_measure(column)) {
        add_formatted(&settings->number_format, cell, scale.factor, out);
    } else {
        add_rounded(cell->value * scale.factor, settings->writer.digits,
                    unit.quantity == QUANTITY_SHARE, column->show_as == SHOW_AS_CHANGE, out);
        add_deviation(cell, scale.factor, HUMAN_DEVIATION_DIGITS, out);
    }

    if (!scale.is_attached)
        buffer_add_byte(out, ' ');
    human_add_unit(scale, out);
}

/* --human rounds measures, and long decimals in columns that have no role, such as `p`. */
static bool is_rounded(const GridColumn *column, const GridCell *cell)
{
    if (column_is_measure(column))
        return true;
    return column->show_as == SHOW_AS_OTHER && cell->text.size > MAX_ID_BYTES &&
           slice_find(cell->text, '.') != NOT_FOUND;
}

/* Adds 0.0003 for a key such as 0.00030000000000000003. False if the key has no such noise. */
static bool add_without_binary_noise(const GridCell *cell, Buffer *out)
{
    if (cell->text.size <= DBL_DIG || slice_find(cell->text, '.') == NOT_FOUND)
        return false;
    char short_room[NUMBER_TEXT_BYTES], long_room[NUMBER_TEXT_BYTES];
    const Slice rounded = format_number(short_room, cell->value, SHORT_DECIMAL_DIGITS);
    if (!slice_equal(rounded, format_number(long_room, cell->value, DBL_DIG)))
        return false;
    buffer_add(out, rounded);
    return true;
}

/* --relative-to and --spread */

/* Two decimals, or two significant digits below 0.1, so that 0.004× does not become 0.00×. */
static void add_ratio(const Settings *settings, const GridCell *cell, Buffer *out)
{
    static const NumberFormat two_decimals = {.conversion = "%.2f"};
    const NumberFormat *format = settings->number ? &settings->number_format : &two_decimals;
    if (!settings->number && cell->value < 0.1) {
        add_rounded(cell->value, 2, false, false, out);
        buffer_add(out, SLICE("×"));
        add_deviation(cell, 1, 1, out);
        return;
    }
    add_conversion(format, cell->value, out);
    buffer_add(out, SLICE("×"));
    if (cell->has_deviation) {
        buffer_add(out, SLICE(PLUS_MINUS));
        add_conversion(format, cell->deviation, out);
    }
}

/* A cell that is more than a plain number may hold another unit, or the deviation itself. */
static void add_with_deviation(const GridCell *cell, Buffer *out)
{
    if (cell_kind(cell->text) == CELL_NUMBER)
        buffer_add(out, cell->text);
    else
        add_rounded(cell->value, SHORT_DECIMAL_DIGITS, false, false, out);
    add_deviation(cell, 1, DEVIATION_DIGITS, out);
}

/* Cells and headers. Text that is composed in `room` is valid until the room is next used. */

static const StyledText failure = {.text = {"Fail", sizeof "Fail" - 1},
                                   .mark = {"⚠️", sizeof "⚠️" - 1}};

static Slice verdict_mark(Slice word)
{
    static const struct {
        const char *word, *mark;
    } verdicts[] = {
        {"better", "🟢"}, {"worse", "🔴"},   {"same", "⚪"}, {"unsure", "🟡"},
        {"changed", "🔵"},   {"missing", "❌"}, {"new", "🆕"},
    };
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (slice_is(word, verdicts[i].word))
            return slice_of(verdicts[i].mark);
    return (Slice){0};
}

static Slice number_text(const Settings *settings, const GridColumn *column, const GridCell *cell,
                         Buffer *out)
{
    out->size = 0;
    if (column->show_as == SHOW_AS_RATIO)
        add_ratio(settings, cell, out);
    else if (settings->human && is_rounded(column, cell))
        add_human(settings, column, cell, out);
    else if (settings->number && column_is_measure(column))
        add_formatted(&settings->number_format, cell, 1, out);
    else if (cell->has_deviation)
        add_with_deviation(cell, out);
    else if (!settings->human || !add_without_binary_noise(cell, out))
        return cell->text;
    return slice_trim(buffer_slice(out));
}

static StyledText style_text(const Settings *settings, const GridColumn *column, Slice text)
{
    if (settings->human && column->show_as == SHOW_AS_STATUS && slice_is_folded(text, "fail"))
        return failure;
    StyledText styled = {
        .text = text,
        .may_shorten = true,
        .align = number_is_missing(text) ? ALIGN_ANY : ALIGN_LEFT,
        .is_bold = column->show_as == SHOW_AS_ROW_KEY || column->show_as == SHOW_AS_WINNER,
    };
    if (column->show_as == SHOW_AS_WINNER)
        styled.mark = SLICE("🏆");
    else if (settings->human && column->show_as == SHOW_AS_VERDICT)
        styled.mark = verdict_mark(text);
    return styled;
}

static StyledText style_cell(const Settings *settings, const GridColumn *column,
                             const GridCell *cell, Buffer *room)
{
    switch (cell->kind) {
    case GRID_NUMBER:
        return (StyledText){
            .text = number_text(settings, column, cell, room),
            .align = ALIGN_RIGHT,
            .is_bold = cell->is_best || column->show_as == SHOW_AS_ROW_KEY,
        };
    case GRID_TEXT:
        return style_text(settings, column, cell->text);
    case GRID_FAILED:
        return failure;
    default:
        return (StyledText){.text = SLICE(MISSING_MARK)};
    }
}

static StyledText style_header(const Settings *settings, const GridColumn *column, Slice name,
                               Buffer *room)
{
    if (settings->title_case) {
        room->size = 0;
        text_add_title_case(name, room);
        name = slice_trim(buffer_slice(room));
    }
    return (StyledText){
        .text = name,
        .may_shorten = true,
        .align = column_is_measure(column) ? ALIGN_RIGHT : ALIGN_LEFT,
    };
}

/* The heading that a row's --split cells make. */
static Slice section_heading(const Grid *grid, const GridCell *cells, Buffer *out)
{
    out->size = 0;
    for (size_t i = 0; i < grid->split.count; i++) {
        const size_t column = grid->split.items[i];
        if (i)
            buffer_add(out, SLICE(" / "));
        if (cells[column].kind != GRID_TEXT) { /* a bare number or dash would not say what it is */
            buffer_add(out, grid->columns[column].name);
            buffer_add_byte(out, ' ');
        }
        buffer_add(out, cells[column].text.size ? cells[column].text : SLICE(MISSING_MARK));
    }
    return buffer_slice(out);
}

/* Tables */

/* Borrows the grid. Data goes to the writer, and anything else to the document. */
typedef struct {
    const Grid *grid;
    ColumnList columns; /* those of the current table */
    Document *document;
    Writer writer;
    Buffer room;
} Renderer;

static Renderer renderer_open(const Grid *grid, const Settings *settings)
{
    const bool is_empty_pivot = settings->pivot && grid->row_count == 0;
    if (grid->shown.count == 0 && !is_empty_pivot)
        die("no column is left to print");
    const Renderer renderer = {.grid = grid, .document = document_open(settings)};
    if (settings->title && *settings->title && !settings->writes_data)
        document_add_heading(renderer.document, HEADING_TITLE, slice_of(settings->title));
    return renderer;
}

static void renderer_close(Renderer *renderer)
{
    document_close(renderer->document);
    buffer_release(&renderer->room);
}

static const GridColumn *column_at(const Renderer *renderer, size_t position)
{
    return &renderer->grid->columns[renderer->columns.items[position]];
}

static bool has_value(const GridRow *rows, size_t count, size_t column)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].cells[column].kind != GRID_MISSING)
            return true;
    return false;
}

/* The shown columns, less the optional ones that are empty in `rows`. If none is left, all stay. */
static ColumnList choose_table_columns(const Grid *grid, bool drop_empty, const GridRow *rows,
                                       size_t count)
{
    ColumnList columns = {0};
    for (size_t i = 0; i < grid->shown.count; i++) {
        const size_t column = grid->shown.items[i];
        const bool is_optional = drop_empty || grid->columns[column].is_optional;
        if (!is_optional || has_value(rows, count, column))
            columns_add(&columns, column);
    }
    if (columns.count == 0)
        columns_add_all(&columns, &grid->shown);
    return columns;
}

/* The same text in a measure may have another unit or deviation, or stand in a failed row. */
static bool is_same_measurement(const GridCell *a, const GridCell *b)
{
    return a->kind == b->kind && a->unit == b->unit && a->has_deviation == b->has_deviation &&
           (!a->has_deviation || a->deviation == b->deviation);
}

static bool is_constant(const Grid *grid, const GridRow *rows, size_t count, size_t column)
{
    const GridCell *first = &rows[0].cells[column];
    for (size_t i = 1; i < count; i++) {
        const GridCell *cell = &rows[i].cells[column];
        if (!slice_equal(cell->text, first->text) ||
            (column_is_measure(&grid->columns[column]) && !is_same_measurement(cell, first)))
            return false;
    }
    return true;
}

/* --drop-constant. If no measure would be left, all measures stay. The same holds for columns. */
static void move_constant_columns(Renderer *renderer, const Settings *settings, const GridRow *rows,
                                  size_t count)
{
    ColumnList constant = {0}, measures = {0};
    bool keeps_measure = false;
    for (size_t i = 0; i < renderer->columns.count; i++) {
        const size_t column = renderer->columns.items[i];
        const bool is_measure = column_is_measure(column_at(renderer, i));
        if (is_measure)
            columns_add(&measures, column);
        if (!column_at(renderer, i)->is_result && is_constant(renderer->grid, rows, count, column))
            columns_add(&constant, column);
        else
            keeps_measure |= is_measure;
    }
    if (!keeps_measure)
        columns_remove(&constant, &measures);
    columns_release(&measures);
    if (constant.count == renderer->columns.count)
        columns_release(&constant);
    columns_remove(&renderer->columns, &constant);

    Buffer name_room = {0};
    for (size_t i = 0; i < constant.count; i++) {
        const GridColumn *column = &renderer->grid->columns[constant.items[i]];
        const GridCell *cell = &rows[0].cells[constant.items[i]];
        if (cell->kind == GRID_MISSING)
            continue;
        const StyledText name = style_header(settings, column, column->name, &name_room);
        const StyledText value = style_cell(settings, column, cell, &renderer->room);
        document_add_constant(renderer->document, name.text, &value);
    }
    buffer_release(&name_room);
    columns_release(&constant);
}

/* --human drops the unit from a name, unless two names would then be equal: read_ms, read_bytes. */
static void write_document_header(Renderer *renderer, const Settings *settings)
{
    KeySet uses = {.width = 1, .payload_size = sizeof(size_t)};
    for (size_t i = 0; i < renderer->columns.count; i++) {
        size_t *count = keyset_insert(&uses, &column_at(renderer, i)->name_without_unit, NULL);
        *count += 1;
    }
    for (size_t i = 0; i < renderer->columns.count; i++) {
        const GridColumn *column = column_at(renderer, i);
        const size_t *count = keyset_insert(&uses, &column->name_without_unit, NULL);
        const Slice name =
            settings->human && *count == 1 ? column->name_without_unit : column->name;
        const StyledText styled = style_header(settings, column, name, &renderer->room);
        document_add_cell(renderer->document, &styled);
    }
    keyset_release(&uses);
}

/* `rows` are those of the table if they are held. */
static void begin_table(Renderer *renderer, const Settings *settings, const GridRow *rows,
                        size_t count)
{
    renderer->columns = choose_table_columns(renderer->grid, settings->drop_empty, rows, count);
    if (settings->writes_data) {
        renderer->writer = writer_make(&settings->writer);
        for (size_t i = 0; i < renderer->columns.count; i++)
            writer_add_column(&renderer->writer, column_at(renderer, i)->name);
        writer_header(&renderer->writer);
    } else {
        if (settings->drop_constant && count > 1)
            move_constant_columns(renderer, settings, rows, count);
        document_begin_table(renderer->document, renderer->columns.count);
        write_document_header(renderer, settings);
    }
}

static void write_data_cell(Writer *writer, const GridColumn *column, const GridCell *cell)
{
    if (!column_is_measure(column))
        writer_auto(writer, cell->text);
    else if (cell->kind == GRID_NUMBER && cell_kind(cell->text) != CELL_NUMBER)
        writer_number(writer, cell->value); /* a speed-up, or text such as `1,5` or `2 ms` */
    else
        writer_measure(writer, cell->text);
}

static void write_row(Renderer *renderer, const Settings *settings, const GridCell *cells)
{
    for (size_t i = 0; i < renderer->columns.count; i++) {
        const GridColumn *column = column_at(renderer, i);
        const GridCell *cell = &cells[renderer->columns.items[i]];
        if (settings->writes_data) {
            write_data_cell(&renderer->writer, column, cell);
        } else {
            const StyledText styled = style_cell(settings, column, cell, &renderer->room);
            document_add_cell(renderer->document, &styled);
        }
    }
    if (settings->writes_data)
        writer_end_row(&renderer->writer);
}

static void end_table(Renderer *renderer, const Settings *settings)
{
    if (settings->writes_data)
        writer_release(&renderer->writer);
    else
        document_end_table(renderer->document);
    columns_release(&renderer->columns);
}

static void write_table(Renderer *renderer, const Settings *settings, const GridRow *rows,
                        size_t count)
{
    begin_table(renderer, settings, rows, count);
    for (size_t i = 0; i < count; i++)
        write_row(renderer, settings, rows[i].cells);
    end_table(renderer, settings);
}

void render_held_rows(const Grid *grid, const Settings *settings)
{
    Renderer renderer = renderer_open(grid, settings);
    if (grid->split.count && grid->row_count && !settings->writes_data) {
        for (size_t first = 0, count = 0; first < grid->row_count; first += count) {
            count = grid_section_size(grid, first);
            const Slice heading = section_heading(grid, grid->rows[first].cells, &renderer.room);
            document_add_heading(renderer.document, HEADING_SECTION, heading);
            write_table(&renderer, settings, grid->rows + first, count);
        }
    } else if (grid->shown.count) { /* a pivot with no rows and no keys has no columns */
        write_table(&renderer, settings, grid->rows, grid->row_count);
    }
    renderer_close(&renderer);
}

void render_stream(Grid *grid, const Settings *settings, Reader *reader)
{
    Renderer renderer = renderer_open(grid, settings);
    GridCell *cells = allocate(grid->column_count, sizeof *cells);
    const size_t max_rows = settings->top ? settings->top : SIZE_MAX;
    begin_table(&renderer, settings, NULL, 0);
    for (size_t i = 0; i < max_rows && grid_read_row(grid, settings, reader, cells); i++)
        write_row(&renderer, settings, cells);
    end_table(&renderer, settings);
    free(cells);
    renderer_close(&renderer);
}

/*
 * Tables in Markdown, and tables drawn with box characters or with `+---+`, amid any other text.
 * A header is a line with bars above a rule. Its rows end at the first line with no bar.
 *
 * In Markdown, a rule always marks the line above as a header. A grid may also have rules between
 * its rows, so there only a bottom border or two rules together end the table.
 */
#include <ctype.h>
#include <stdlib.h>

#include "core/arena.h"
#include "core/bounds.h"
#include "core/buffer.h"
#include "core/memory.h"
#include "core/utf8.h"
#include "table/row_parser.h"
#include "value/cell.h"

#define NO_BREAK_SPACE "\xc2\xa0"

enum { BOX_BYTES = sizeof "│" - 1, MAX_CODE_POINT = 0x10ffff, MAX_REFERENCE_BYTES = 10 };
enum { MAX_LOOK_AHEAD_BYTES = 32 << 10 };

static const char *const box_bars[] = {"│", "┃", "║", "┆", "┊"};
static const char *const box_dashes[] = {"─", "━", "═", "╌"};
static const char *const bottom_corners[] = {"└", "┗", "╰", "╚", "╘", "╙"};
static const char *const spaces[] = {" ", "\t", "\r", NO_BREAK_SPACE, "\xe2\x80\xaf"};

typedef enum { RULE_NONE, RULE_MARKDOWN, RULE_GRID } RuleKind;

typedef struct {
    RowParser parser;
    Input *input;
    char newline;

    Buffer line; /* a copy, in which the cells are decoded */
    Place place;
    bool has_newline;
    SliceList cells;
    Buffer heading;

    /* The latest table. */
    Arena arena;
    const Slice *header;
    size_t width;
    RuleKind rule;
    bool has_box_bars, has_closing_bar, is_open, follows_rule, has_warned;
} MarkdownTable;

/* The size of the first of `words` that starts the text, or that ends it, or else 0. */
static size_t prefix_size(Slice text, const char *const *words, size_t count)
{
    for (size_t i = 0; text.size && i < count; i++)
        if (text.data[0] == words[i][0] && slice_starts_with(text, words[i]))
            return strlen(words[i]);
    return 0;
}

static size_t suffix_size(Slice text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (slice_ends_with(text, words[i]))
            return strlen(words[i]);
    return 0;
}

#define PREFIX_SIZE(text, words) prefix_size(text, words, COUNT_OF(words))
#define SUFFIX_SIZE(text, words) suffix_size(text, words, COUNT_OF(words))

static Slice trim_spaces(Slice text)
{
    text = slice_trim(text);
    for (size_t size = 0; (size = PREFIX_SIZE(text, spaces));)
        text = slice_skip(text, size);
    while (text.size && !isgraph((unsigned char)text.data[text.size - 1]) &&
           SUFFIX_SIZE(text, spaces))
        text.size -= SUFFIX_SIZE(text, spaces);
    return text;
}

/* The size of the terminal's colour code that starts the text, or 0. */
static size_t colour_size(Slice text)
{
    size_t size = strlen("\033[");
    if (text.size <= size || text.data[0] != '\033' || text.data[1] != '[')
        return 0;
    while (size < text.size && (is_digit(text.data[size]) || text.data[size] == ';'))
        size++;
    return size < text.size && text.data[size] == 'm' ? size + 1 : 0;
}

/* Without indentation, the `>` of a quoted reply, and the byte order mark of an appended file. */
static Slice without_margins(Slice line)
{
    line = trim_spaces(slice_skip(line, slice_starts_with(line, UTF8_BOM) ? strlen(UTF8_BOM) : 0));
    while (slice_starts_with(line, ">") || colour_size(line))
        line = trim_spaces(slice_skip(line, line.data[0] == '>' ? 1 : colour_size(line)));
    return line;
}

/* U+2500 to U+257F. */
static bool starts_with_box_character(Slice text)
{
    return text.size >= BOX_BYTES &&
           (slice_starts_with(text, "\xe2\x94") || slice_starts_with(text, "\xe2\x95"));
}

static RuleKind rule_kind(Slice line)
{
    bool has_dash = false, has_bar = false, is_grid = false;
    if (PREFIX_SIZE(line, bottom_corners))
        return RULE_NONE;
    for (size_t size = 1; line.size; line = slice_skip(line, size)) {
        const char byte = line.data[0];
        const bool is_box = starts_with_box_character(line);
        if (is_box)
            size = BOX_BYTES;
        else if (byte == '\033')
            size = colour_size(line);
        else
            size = byte && strchr("-=:|+", byte) ? 1 : PREFIX_SIZE(line, spaces);
        if (size == 0)
            return RULE_NONE;
        has_dash |= byte == '-' || byte == '=' || PREFIX_SIZE(line, box_dashes);
        has_bar |= byte == '|';
        is_grid |= byte == '+' || is_box;
    }
    if (has_dash && is_grid)
        return RULE_GRID;
    return has_dash && has_bar ? RULE_MARKDOWN : RULE_NONE;
}

/* Inside a table, `| - | - |` is a row of missing values. */
static RuleKind inner_rule_kind(Slice line)
{
    const RuleKind kind = rule_kind(line);
    for (size_t i = 1; kind == RULE_MARKDOWN && i < line.size; i++)
        if (line.data[i] == ':' || (line.data[i] == '-' && line.data[i - 1] == '-'))
            return kind;
    return kind == RULE_GRID ? kind : RULE_NONE;
}

/* The offset of the first bar that is not escaped, or NOT_FOUND. */
static size_t find_bar(Slice text, bool is_box)
{
    for (size_t i = 0; i < text.size; i++) {
        if (is_box ? PREFIX_SIZE(slice_skip(text, i), box_bars) > 0 : text.data[i] == '|')
            return i;
        i += !is_box && text.data[i] == '\\';
    }
    return NOT_FOUND;
}

static bool has_box_bars(Slice line)
{
    return find_bar(line, true) < find_bar(line, false);
}

static bool may_be_header(Slice line)
{
    return find_bar(line, has_box_bars(line)) != NOT_FOUND && rule_kind(line) == RULE_NONE;
}

size_t markdown_find_table(Slice lines, char newline)
{
    Slice above = {0};
    for (Slice rest = lines; rest.size;) {
        const Slice line = slice_cut(&rest, newline);
        if (rule_kind(without_margins(line)) != RULE_NONE && may_be_header(without_margins(above)))
            return (size_t)(above.data - lines.data);
        above = line;
    }
    return NOT_FOUND;
}

/* Cells */

/* Takes `marker` off both ends, unless the text has it elsewhere too. */
static bool unwrap(Slice *text, const char *marker)
{
    const size_t size = strlen(marker);
    if (text->size <= 2 * size || !slice_starts_with(*text, marker) ||
        !slice_ends_with(*text, marker))
        return false;
    const Slice inside = {text->data + size, text->size - 2 * size};
    for (size_t i = 0; i < inside.size; i += marker[0] == '*' && inside.data[i] == '\\' ? 2 : 1)
        if (slice_starts_with(slice_skip(inside, i), marker))
            return false;
    *text = inside;
    return true;
}

/* mdtable puts a mark before a verdict and before a winner. */
static Slice without_mark(Slice cell)
{
    static const char *const marked[] = {"🟢 better", "🔴 worse",   "⚪ same", "🟡 unsure",
                                         "🔵 changed",   "❌ missing", "🆕 new"};
    bool has_mark = slice_starts_with(cell, "🏆 **");
    for (size_t i = 0; i < COUNT_OF(marked); i++)
        has_mark |= slice_is(cell, marked[i]);
    if (has_mark)
        slice_cut(&cell, ' ');
    return cell;
}

/* Takes a character reference such as `&#10;` or `&amp;`, and returns its character, or else 0. */
static uint32_t take_reference(Slice *text)
{
    static const struct {
        const char *name;
        uint32_t character;
    } named[] = {{"&amp", '&'},  {"&lt", '<'},   {"&gt", '>'},
                 {"&quot", '"'}, {"&nbsp", ' '}, {"&plusmn", 0xb1}};
    const size_t size = slice_find(
        text->size > MAX_REFERENCE_BYTES ? slice_head(*text, MAX_REFERENCE_BYTES) : *text, ';');
    if (size == NOT_FOUND)
        return 0;
    unsigned long character = 0;
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (slice_is(slice_head(*text, size), named[i].name))
            character = named[i].character;
    if (slice_starts_with(*text, "&#")) {
        const bool is_hex = text->data[2] == 'x';
        char *end = NULL;
        character = strtoul(text->data + 2 + is_hex, &end, is_hex ? 16 : 10);
        if (end != text->data + size || character > MAX_CODE_POINT)
            return 0;
    }
    if (character)
        *text = slice_skip(*text, size + 1);
    return (uint32_t)character;
}

/* Writes over the cell, which never grows. Box tables and code spans have no escapes but `\|`. */
static Slice decode_cell(MarkdownTable *table, Slice cell)
{
    cell = trim_spaces(cell);
    if (cell.size && !isalnum((unsigned char)cell.data[0]))
        cell = without_mark(cell);
    unwrap(&cell, "**");
    const bool has_escapes = !unwrap(&cell, "`") && table->rule == RULE_MARKDOWN;
    if (has_escapes && slice_starts_with(cell, "<code>") && slice_ends_with(cell, "</code>"))
        cell = slice_skip(slice_head(cell, cell.size - strlen("</code>")), strlen("<code>"));

    char *const start = table->line.data + (cell.data - table->line.data), *out = start;
    while (cell.size) {
        const char byte = cell.data[0];
        const uint32_t character = byte == '&' && has_escapes ? take_reference(&cell) : 0;
        if (character) {
            out += utf8_encode(character, out);
        } else if (byte == NO_BREAK_SPACE[0] && slice_starts_with(cell, NO_BREAK_SPACE)) {
            *out++ = ' ';
            cell = slice_skip(cell, strlen(NO_BREAK_SPACE));
        } else {
            const bool is_escape =
                byte == '\\' && cell.size > 1 && !table->has_box_bars &&
                (has_escapes ? ispunct((unsigned char)cell.data[1]) : cell.data[1] == '|');
            *out++ = cell.data[is_escape];
            cell = slice_skip(cell, 1 + is_escape);
        }
    }
    return slice_between(start, out);
}

/* Returns whether the line ends with a bar. */
static bool split_cells(MarkdownTable *table, Slice line)
{
    const size_t bar_size = table->has_box_bars ? BOX_BYTES : 1;
    table->cells.count = 0;
    line = slice_skip(line, find_bar(line, table->has_box_bars) == 0 ? bar_size : 0);
    while (line.size) {
        if (table->cells.count == MAX_COLUMNS)
            die_at(table->place, "there are more columns than the limit of %d", MAX_COLUMNS);
        const size_t bar = find_bar(line, table->has_box_bars);
        list_add(&table->cells,
                 decode_cell(table, bar == NOT_FOUND ? line : slice_head(line, bar)));
        if (bar == NOT_FOUND)
            return false;
        line = slice_skip(line, bar + bar_size);
    }
    return true;
}

/* Lines */

/* The next line, without its newline. It is valid until the input is filled. */
static Slice peek_line(const MarkdownTable *table)
{
    Input *input = table->input;
    while (!input->finished && slice_find(input_pending(input), table->newline) == NOT_FOUND)
        input_fill(input, "line");
    Slice rest = input_pending(input);
    return slice_cut(&rest, table->newline);
}

static void consume_line(MarkdownTable *table, Slice line)
{
    Input *input = table->input;
    input_check_size(input, line.size, "line");
    table->has_newline = line.size < input_pending(input).size;
    input->next += line.size + table->has_newline;
    input->place.line++;
}

static void remove_colours(Buffer *line)
{
    char *out = line->data;
    for (Slice rest = buffer_slice(line); rest.size;) {
        const size_t size = colour_size(rest);
        if (size == 0)
            *out++ = rest.data[0];
        rest = slice_skip(rest, size ? size : 1);
    }
    line->size = trim_spaces(slice_between(line->data, out)).size;
}

/* Copies the next line without its margins and colours, and consumes it. False at the end. */
static bool take_line(MarkdownTable *table)
{
    const Slice line = peek_line(table);
    if (input_pending(table->input).size == 0)
        return false;
    table->place = table->input->place;
    buffer_set(&table->line, without_margins(line));
    if (slice_find(line, '\033') != NOT_FOUND && table->line.size)
        remove_colours(&table->line);
    memset(buffer_reserve(&table->line, INPUT_PADDING), 0, INPUT_PADDING);
    consume_line(table, line);
    return true;
}

/* Makes the cells the header, and consumes the rule below them. */
static void start_table(MarkdownTable *table, bool has_closing_bar)
{
    consume_line(table, peek_line(table));
    arena_reset(&table->arena);
    table->width = table->cells.count;
    table->header = arena_copy_all(&table->arena, table->cells.items, table->width);
    table->has_closing_bar = has_closing_bar;
    table->is_open = true;
    table->follows_rule = false;
}

/* Reads a line outside any table. Returns whether it is a header. */
static bool read_other_line(MarkdownTable *table, Slice line)
{
    if (!may_be_header(line))
        return false;
    const RuleKind rule = rule_kind(without_margins(peek_line(table)));
    table->has_box_bars = has_box_bars(line);
    const bool has_opening_bar = find_bar(line, table->has_box_bars) == 0;
    if (rule == RULE_NONE && (!has_opening_bar || table->has_warned))
        return false;
    table->rule = rule;
    const bool has_closing_bar = split_cells(table, line);
    if (rule != RULE_NONE && table->cells.count) {
        start_table(table, has_closing_bar);
    } else if (table->header && table->cells.count == table->width) {
        warning_at(table->place, "this row is ignored, as a line with no bar has ended its table");
        table->has_warned = true;
    }
    return table->is_open;
}

/* Only such a row waits for the next line, so that a table on a pipe stays live. */
static bool looks_like_header(const MarkdownTable *table)
{
    bool has_number = false;
    for (size_t i = 0; i < table->cells.count; i++) {
        const Slice cell = table->cells.items[i];
        if (cell.size && i < table->width && slice_equal(cell, table->header[i]))
            return true;
        has_number |= cell.size && is_digit(cell.data[0]);
    }
    return !has_number && table->cells.count;
}

/* Returns whether the row has any text. */
static bool fit_row(MarkdownTable *table, bool has_closing_bar)
{
    SliceList *cells = &table->cells;
    if (!table->has_newline &&
        (cells->count < table->width || (table->has_closing_bar && !has_closing_bar)))
        die_at(table->place, "the last row is cut off");
    size_t filled = cells->count;
    while (filled && cells->items[filled - 1].size == 0)
        filled--;
    if (filled > table->width)
        die_at(table->place, "the row has %zu cells but the table has %zu columns", filled,
               table->width);
    while (cells->count < table->width)
        list_add(cells, (Slice){table->line.data, 0});
    return filled > 0;
}

/* Reads a line of an open table. Returns whether it is a row, or else a header if it says so. */
static bool read_table_line(MarkdownTable *table, Slice line, bool *is_header)
{
    const RuleKind rule = inner_rule_kind(line);
    if (rule == RULE_MARKDOWN && table->rule == RULE_MARKDOWN)
        die_at(table->place, "a row of dashes follows a row of data; if the header changed, put "
                             "an empty line above the new one");
    if (rule != RULE_NONE || find_bar(line, table->has_box_bars) == NOT_FOUND) {
        table->is_open = rule != RULE_NONE && !table->follows_rule;
        table->follows_rule = true;
        return false;
    }
    table->follows_rule = false;
    const bool has_closing_bar = split_cells(table, line);
    *is_header = table->rule == RULE_MARKDOWN && looks_like_header(table) &&
                 inner_rule_kind(without_margins(peek_line(table))) == RULE_MARKDOWN;
    if (*is_header)
        start_table(table, has_closing_bar);
    return *is_header || fit_row(table, has_closing_bar);
}

static bool markdown_next(RowParser *parser, RowBlock *block)
{
    MarkdownTable *table = (MarkdownTable *)parser;
    while (take_line(table)) {
        const Slice line = buffer_slice(&table->line);
        bool is_header = !table->is_open;
        if (is_header ? read_other_line(table, line) : read_table_line(table, line, &is_header)) {
            *block = (RowBlock){.is_header = is_header,
                                .cells = table->cells.items,
                                .width = table->width,
                                .row_count = 1,
                                .line = table->place.line,
                                .heading = buffer_slice(&table->heading)};
            return true;
        }
        if (slice_starts_with(line, "#"))
            buffer_set(&table->heading, line);
    }
    return false;
}

/* The whole lines that follow, up to the limit or to the first that has no bar. */
static Input peek_rows(const MarkdownTable *table)
{
    Input *input = table->input;
    size_t size = 0;
    for (;;) {
        const Slice rest = slice_skip(input_pending(input), size);
        const size_t end = slice_find(rest, table->newline);
        if (end == NOT_FOUND && input_pending(input).size < MAX_LOOK_AHEAD_BYTES &&
            input_fill(input, "line"))
            continue;
        if (end == NOT_FOUND || size + end >= MAX_LOOK_AHEAD_BYTES ||
            find_bar(slice_head(rest, end), table->has_box_bars) == NOT_FOUND)
            return (Input){.next = input->next,
                           .end = input->next + size,
                           .place = input->place,
                           .finished = true};
        size += end + 1;
    }
}

static void markdown_fill_missing(RowParser *parser, Slice *row, Arena *arena)
{
    const MarkdownTable *table = (MarkdownTable *)parser;
    Input rows = peek_rows(table);
    MarkdownTable ahead = {.input = &rows,
                           .newline = table->newline,
                           .rule = table->rule,
                           .has_box_bars = table->has_box_bars};
    while (take_line(&ahead) &&
           inner_rule_kind(without_margins(peek_line(&ahead))) != RULE_MARKDOWN) {
        split_cells(&ahead, buffer_slice(&ahead.line));
        for (size_t i = 0; i < table->width && i < ahead.cells.count; i++)
            if (cell_is_missing_measure(row[i]) && !cell_is_missing_measure(ahead.cells.items[i]))
                row[i] = arena_copy(arena, ahead.cells.items[i]);
    }
    buffer_release(&ahead.line);
    list_release(&ahead.cells);
}

static void markdown_close(RowParser *parser)
{
    MarkdownTable *table = (MarkdownTable *)parser;
    buffer_release(&table->line);
    buffer_release(&table->heading);
    list_release(&table->cells);
    arena_release(&table->arena);
    free(table);
}

RowParser *markdown_open(Input *input, char newline)
{
    MarkdownTable *table = allocate(1, sizeof *table);
    *table = (MarkdownTable){.parser = {markdown_next, markdown_close, markdown_fill_missing, NULL},
                             .input = input,
                             .newline = newline};
    return &table->parser;
}

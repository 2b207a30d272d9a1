/*
 * JSON Lines as a table. The JSON reader calls back for each record, while a table is asked for
 * each row. So the whole lines that have arrived are read at once, and their rows wait here.
 *
 * The first object's keys are the header. An object may leave keys out or reorder them. One that
 * has a new key starts a new header. Lines that have just the header's keys take a fast path.
 */
#include <stdlib.h>

#include "core/bounds.h"
#include "core/keyset.h"
#include "core/memory.h"
#include "core/simd.h"
#include "parse/json_flat.h"
#include "parse/json_record.h"
#include "table/row_parser.h"
#include "value/number.h"

/* Lines up to this size are parsed unchecked. A larger one might make a tree of many megabytes. */
enum { MAX_UNCHECKED_BYTES = 1 << 20, MAX_WAITING_CELLS = 1 << 16, FLAT_ROWS = 256 };

static const char nested[] = "not a table but nested JSON; json2tsv can read it";

typedef struct {
    RowBlock block;
    size_t first_cell;
} WaitingBlock;

typedef struct {
    RowParser parser;
    Input *input;
    JsonPathCache paths;
    KeySet header;
    FlatLayout layout; /* of the header */
    Arena layout_text;
    size_t *columns; /* of the latest object's members */
    size_t column_capacity;

    Slice lines; /* the input that the waiting blocks are from */
    WaitingBlock *blocks;
    size_t block_count, block_capacity, next_block;
    Slice *cells;
    size_t cell_count, cell_capacity;
    Arena copies;    /* of cells that are not a part of `lines` */
    JsonError error; /* reported after the rows before it */
} JsonLines;

typedef enum { OBJECT_FLAT, OBJECT_NESTED, OBJECT_TOO_WIDE, OBJECT_UNFINISHED } ObjectShape;

/* Judges the first object of `text` by its brackets alone, and takes it off. */
static ObjectShape skim_object(Slice *text)
{
    bool in_string = false;
    size_t depth = 0, members = 0;
    for (size_t i = 0; i < text->size; i++) {
        const char byte = text->data[i];
        if (in_string || byte == '"') {
            i += byte == '\\';
            in_string ^= byte == '"';
        } else if (byte == '[' || (byte == '{' && depth++) || (byte == '\n' && depth)) {
            return OBJECT_NESTED;
        } else if (byte == ':' && ++members > MAX_COLUMNS) {
            return OBJECT_TOO_WIDE;
        } else if (byte == '}') {
            *text = slice_skip(*text, i + 1);
            return OBJECT_FLAT;
        }
    }
    return OBJECT_UNFINISHED;
}

static void check_width(Place place, size_t width)
{
    if (width > MAX_COLUMNS)
        die_at(place, "there are more columns than the limit of %d", MAX_COLUMNS);
}

static Slice skip_space(Slice text)
{
    while (text.size && slice_find(SLICE(" \t\r\n"), text.data[0]) != NOT_FOUND)
        text = slice_skip(text, 1);
    return text;
}

bool jsonl_detect(Input *input)
{
    do {
        Slice text = skip_space(input_pending(input));
        if (text.size && text.data[0] != '{' && text.data[0] != '[')
            return false;
        const Slice inside = skip_space(slice_skip(text, text.size > 0));
        if (inside.size == 0)
            continue;
        if (inside.data[0] != (text.data[0] == '{' ? '"' : '{'))
            return false;
        const ObjectShape shape = skim_object(&text);
        if (shape == OBJECT_NESTED)
            die_at(input->place, "not a table but JSON that is not one flat object a line; "
                                 "json2tsv can read it, and benchid names any better reader");
        if (shape != OBJECT_UNFINISHED || input->finished)
            return true;
    } while (input_fill(input, "line") || slice_find(input_pending(input), '"') != NOT_FOUND);
    return false;
}

static void fail(JsonLines *lines, Json *json, const JsonNode *node, const char *cause)
{
    lines->error.place = json_node_place(json, node);
    message_mask(lines->error.cause, sizeof lines->error.cause, slice_of(cause));
    json_stop(json);
}

/* Returns room for the cells of more rows, after those that are waiting. */
static Slice *reserve_rows(JsonLines *lines, size_t count)
{
    const size_t needed = lines->cell_count + count * lines->header.count;
    lines->cells = grow(lines->cells, &lines->cell_capacity, needed, sizeof *lines->cells);
    return lines->cells + lines->cell_count;
}

/* Adds rows from consecutive lines, and returns their cells. */
static Slice *add_rows(JsonLines *lines, bool is_header, uint64_t line, size_t count)
{
    const size_t width = lines->header.count;
    RowBlock *last = lines->block_count ? &lines->blocks[lines->block_count - 1].block : NULL;
    if (last && !is_header && !last->is_header && last->line + last->row_count == line) {
        last->row_count += count;
    } else {
        lines->blocks = grow(lines->blocks, &lines->block_capacity, lines->block_count + 1,
                             sizeof *lines->blocks);
        lines->blocks[lines->block_count++] = (WaitingBlock){
            {.is_header = is_header, .width = width, .row_count = count, .line = line},
            lines->cell_count};
    }
    Slice *cells = reserve_rows(lines, count);
    lines->cell_count += count * width;
    return cells;
}

static void start_header(JsonLines *lines, const JsonNode *record)
{
    keyset_reset(&lines->header);
    for (const JsonNode *member = record->first; member; member = member->next)
        keyset_add(&lines->header, &member->key);
    Slice *names = add_rows(lines, true, record->line, 1);
    for (size_t i = 0; i < lines->header.count; i++)
        names[i] = arena_copy(&lines->copies, *keyset_key(&lines->header, i));
    arena_reset(&lines->layout_text);
    lines->layout = flat_layout(names, lines->header.count, &lines->layout_text);
}

/* False if a member is not in the header. */
static bool find_columns(JsonLines *lines, const JsonNode *record)
{
    size_t count = 0;
    for (const JsonNode *member = record->first; member; member = member->next, count++) {
        lines->columns =
            grow(lines->columns, &lines->column_capacity, count + 1, sizeof *lines->columns);
        lines->columns[count] = keyset_find(&lines->header, &member->key);
        if (lines->columns[count] == NOT_FOUND)
            return false;
    }
    return true;
}

/* Why the record is no row, or NULL. */
static const char *check_record(const Json *json, const JsonNode *record)
{
    if (record->type != JSON_OBJECT || json_place(json).line != record->line)
        return "JSON Lines needs one whole object on each line; json2tsv reads other JSON";
    for (const JsonNode *member = record->first; member; member = member->next)
        if (json_is_container(member->type))
            return nested;
    return NULL;
}

static inline Slice keep_text(JsonLines *lines, Slice text)
{
    if (text.size == 0)
        return (Slice){lines->lines.data, 0};
    if ((uintptr_t)text.data - (uintptr_t)lines->lines.data < lines->lines.size)
        return text;
    char *copy = arena_allocate(&lines->copies, text.size + NUMBER_PADDING, 1);
    return (Slice){memcpy(copy, text.data, text.size), text.size};
}

static void on_record(void *context, Json *json, const JsonNode *record)
{
    JsonLines *lines = context;
    if (!record->is_repeat) {
        const char *cause = check_record(json, record);
        if (cause) {
            fail(lines, json, record, cause);
            return;
        }
        if (!find_columns(lines, record)) {
            start_header(lines, record);
            find_columns(lines, record);
        }
    }
    if (!record->first)
        return;
    Slice *cells = add_rows(lines, false, record->line, 1);
    for (size_t i = 0; i < lines->header.count; i++)
        cells[i] = (Slice){lines->lines.data, 0};
    const size_t *column = lines->columns;
    for (const JsonNode *member = record->first; member; member = member->next)
        cells[*column++] = keep_text(lines, member->text);
}

/*
 * The whole lines that are pending, or none at the end. Under a wide header it takes fewer, since
 * even a short line makes a full row.
 */
static Slice take_lines(JsonLines *lines)
{
    Input *input = lines->input;
    size_t first_end = slice_find(input_pending(input), '\n');
    while (first_end == NOT_FOUND && input_fill(input, "line"))
        first_end = slice_find(input_pending(input), '\n');
    Slice text = input_pending(input);
    input_check_size(input, first_end == NOT_FOUND ? text.size : first_end, "line");
    if (first_end == NOT_FOUND)
        return text;

    const size_t max_size = MAX_WAITING_CELLS * strlen("{\"a\":1}\n") / (lines->header.count + 1);
    if (text.size > max_size || lines->header.count == 0)
        text.size = lines->header.count && max_size > first_end ? max_size : first_end + 1;
    while (text.data[text.size - 1] != '\n')
        text.size--;
    return text;
}

static void check_long_line(const Input *input, Slice line)
{
    ObjectShape shape = OBJECT_FLAT;
    while (shape == OBJECT_FLAT)
        shape = skim_object(&line);
    if (shape == OBJECT_NESTED)
        die_at(input->place, nested);
    check_width(input->place, shape == OBJECT_TOO_WIDE ? SIZE_MAX : 0);
}

/* The JSON reader gets the lines as an input of their own, which must end in zero bytes. */
static void parse_lines(JsonLines *lines)
{
    static const JsonQuery query = {".", NULL, on_record};
    const JsonRequest request = {.queries = &query,
                                 .query_count = 1,
                                 .context = lines,
                                 .many_values = true,
                                 .numbers_as_text = true,
                                 .expected = "JSON Lines",
                                 .cache = &lines->paths};
    Input *input = lines->input;
    char *const end = input->next + lines->lines.size;
    Input part = {.next = input->next, .end = end, .place = input->place, .finished = true};
    char following[INPUT_PADDING];
    memcpy(following, end, sizeof following);
    memset(end, 0, sizeof following);
    JsonReader *reader = json_open(&part, &request);
    while (json_advance(reader))
        continue;
    JsonError error;
    if (!json_close(reader, &error) && !lines->error.cause[0])
        lines->error = error;
    memcpy(end, following, sizeof following);
}

/* Consumes some flat lines from the start of whole ones. False if the first is not flat. */
static bool read_flat_lines(JsonLines *lines, Slice text)
{
    if (!slice_ends_with(text, "\n"))
        return false;
    Input *input = lines->input;
    const char *starts[FLAT_ROWS + 1];
    const size_t max_rows = lines->header.count < FLAT_ROWS ? FLAT_ROWS : 1;
    const size_t count =
        flat_split(&lines->layout, text, max_rows, reserve_rows(lines, max_rows), starts);
    if (count == 0)
        return false;
    add_rows(lines, false, input->place.line, count);
    input->place.line += count;
    input->next += starts[count] - starts[0];
    return true;
}

static size_t split_flat_lines(const RowParser *parser, Slice text, size_t max_rows, Slice *cells,
                               const char **starts)
{
    return flat_split(&((const JsonLines *)parser)->layout, text, max_rows, cells, starts);
}

static bool read_lines(JsonLines *lines)
{
    if (lines->error.cause[0])
        die_at(lines->error.place, "%s", lines->error.cause);
    lines->block_count = lines->next_block = lines->cell_count = 0;
    arena_reset(&lines->copies);
    Input *input = lines->input;
    const Slice text = lines->lines = take_lines(lines);
    if (text.size > MAX_UNCHECKED_BYTES)
        check_long_line(input, text);
    else if (lines->layout.count && read_flat_lines(lines, text))
        return true;
    if (skip_space(text).size)
        parse_lines(lines);
    input->place.line += count_byte(text.data, text.size, '\n');
    input->next += text.size;
    return text.size > 0;
}

static bool jsonl_next(RowParser *parser, RowBlock *block)
{
    JsonLines *lines = (JsonLines *)parser;
    while (lines->next_block == lines->block_count)
        if (!read_lines(lines))
            return false;
    const WaitingBlock *waiting = &lines->blocks[lines->next_block++];
    const bool is_idle = lines->next_block == lines->block_count && !lines->error.cause[0];
    parser->split_rows = is_idle && !waiting->block.is_header ? split_flat_lines : NULL;
    *block = waiting->block;
    block->cells = lines->cells + waiting->first_cell;
    check_width((Place){lines->input->place.file, block->line}, block->width);
    return true;
}

static void jsonl_close(RowParser *parser)
{
    JsonLines *lines = (JsonLines *)parser;
    arena_release(&lines->paths.arena);
    arena_release(&lines->copies);
    arena_release(&lines->layout_text);
    keyset_release(&lines->header);
    free(lines->columns);
    free(lines->blocks);
    free(lines->cells);
    free(lines);
}

RowParser *jsonl_open(Input *input)
{
    JsonLines *lines = allocate(1, sizeof *lines);
    *lines = (JsonLines){
        .parser = {jsonl_next, jsonl_close, NULL, NULL}, .input = input, .header.width = 1};
    return &lines->parser;
}

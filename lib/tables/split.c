/*
 * Most rows hold no quote or escape, and their separators are found a block at a time. From the
 * first cell that does hold one, the row is taken cell by cell and decoded once it is whole.
 */
#include "tables/split.h"

#include "base/bounds.h"
#include "bytes/scan.h"

enum { BLOCK_BYTES = 4 * LANE_COUNT };

static inline void add_cell(Split *row, const char *start, const char *end)
{
    if (row->count < row->capacity)
        row->cells[row->count] = slice_between(start, end);
    row->count++;
}

/* Adds the cells that end before the row's first newline, quote or escape; returns what follows. */
static inline const char *add_plain_cells(const Dialect *dialect, const char *cell, const char *end,
                                          Split *row, const char **stop)
{
    const bool tabs = dialect->separator == '\t';
    const Lanes separator = lanes_filled(dialect->separator);
    const Lanes newline = lanes_filled(dialect->newline);
    const Lanes special = lanes_filled(tabs ? '\\' : '"'), guard = lanes_filled(tabs ? '\\' : '\'');
    Split local = *row; /* stores to the cells cannot alias a copy, so it stays in registers */

    for (const char *block = cell;; block += BLOCK_BYTES) {
        uint64_t separators = 0, stops = 0;
#pragma GCC unroll 4
        for (unsigned offset = 0; offset < BLOCK_BYTES; offset += LANE_COUNT) {
            const Lanes lanes = lanes_load(block + offset);
            const LaneTest is_stop = (lanes == newline) | (lanes == special) | (lanes == guard);
            separators |= (uint64_t)lanes_bits(lanes == separator) << offset;
            stops |= (uint64_t)lanes_bits(is_stop) << offset;
        }
        if (end - block < BLOCK_BYTES)
            stops |= UINT64_C(1) << (end - block);
        for (separators &= (stops - 1) & ~stops; separators; separators &= separators - 1) {
            const char *found = block + __builtin_ctzll(separators);
            add_cell(&local, cell, found);
            cell = found + 1;
        }
        if (stops) {
            *stop = block + __builtin_ctzll(stops);
            row->count = local.count;
            return cell;
        }
    }
}

static bool separates(const Dialect *dialect, char byte)
{
    return dialect->separator == ' ' ? is_blank(byte) : byte == dialect->separator;
}

static const char *skip_blanks(const char *cursor, const char *end)
{
    while (cursor < end && is_blank(*cursor))
        cursor++;
    return cursor;
}

/* The separator or newline that ends an unquoted cell, or `end`. */
static const char *cell_end(const Dialect *dialect, const char *cursor, const char *end)
{
    while (cursor < end && *cursor != dialect->newline && !separates(dialect, *cursor))
        cursor++;
    return cursor;
}

/* Just past the quote that closes the one at `cursor`, or NULL. Counts the newlines between. */
static const char *skip_quoted(const Dialect *dialect, const char *cursor, const char *end,
                               Split *row, bool *has_quote)
{
    const Lanes newline = lanes_filled(dialect->newline);
    for (cursor++; cursor < end;) {
        const Lanes lanes = lanes_load(cursor);
        const unsigned bits = lanes_bits((lanes == '"') | (lanes == newline));
        cursor += bits ? __builtin_ctz(bits) : LANE_COUNT;
        if (!bits || cursor >= end)
            continue;
        if (*cursor++ != '"') {
            row->line_count++;
        } else if (cursor < end && *cursor == '"') {
            *has_quote = true;
            cursor++;
        } else {
            return cursor;
        }
    }
    return NULL;
}

static char unescaped(char letter)
{
    switch (letter) {
    case 't':
        return '\t';
    case 'n':
        return '\n';
    case 'r':
        return '\r';
    case '\\':
        return '\\';
    default:
        return '\0';
    }
}

/* `bytes` are the cell's own. An unknown escape is kept as it is. */
static void decode_escapes(char *bytes, Slice *cell)
{
    size_t size = 0;
    for (size_t i = 0; i < cell->size; i++) {
        if (bytes[i] == '\\' && i + 1 < cell->size && unescaped(bytes[i + 1]))
            bytes[size++] = unescaped(bytes[++i]);
        else
            bytes[size++] = bytes[i];
    }
    cell->size = size;
}

static void decode_quotes(char *bytes, Slice *cell, bool has_doubled_quote)
{
    if (cell->size && bytes[0] == '"') {
        *cell = (Slice){++bytes, cell->size - 2};
        if (has_doubled_quote) {
            size_t size = 0;
            for (size_t i = 0; i < cell->size; i++) {
                i += bytes[i] == '"';
                bytes[size++] = bytes[i];
            }
            cell->size = size;
        }
    }
    if (cell->size && bytes[0] == '\'' && split_needs_guard(*cell))
        *cell = slice_skip(*cell, 1);
}

bool split_needs_guard(Slice text)
{
    while (text.size && text.data[0] == '\'')
        text = slice_skip(text, 1);
    return text.size && slice_find(SLICE("=+-@\t\r"), text.data[0]) != NOT_FOUND;
}

/* Adds the rest of the row still encoded. `*cursor` is left at the newline, or at `end`. */
static SplitResult add_encoded_cells(const Dialect *dialect, const char **cursor, const char *end,
                                     Split *row, bool *has_doubled_quote)
{
    const bool blanks = dialect->separator == ' ', quotes = dialect->separator != '\t';
    for (const char *next = *cursor;; next++) {
        const char *const opening = quotes ? skip_blanks(next, end) : next;
        const bool is_quoted = quotes && opening < end && *opening == '"';
        const char *const cell = is_quoted || blanks || dialect->padded ? opening : next;
        const char *closing = cell;
        if (is_quoted && !(closing = skip_quoted(dialect, cell, end, row, has_doubled_quote)))
            return SPLIT_UNFINISHED;

        next = cell_end(dialect, closing, end);
        const bool is_last = next == end || *next == dialect->newline;
        Slice tail = slice_between(closing, next);
        tail.size -= is_last && tail.size && next[-1] == '\r';
        if (is_quoted && tail.size && slice_trim(tail).size)
            return SPLIT_STRAY_TEXT;
        if (dialect->padded)
            tail = slice_trim(tail);

        if (is_quoted)
            add_cell(row, cell, closing);
        else if (tail.size || !blanks || row->count == 0)
            add_cell(row, tail.data, tail.data + tail.size);
        if (is_last) {
            *cursor = next;
            return SPLIT_ROW;
        }
    }
}

static size_t stored(const Split *row)
{
    return row->count < row->capacity ? row->count : row->capacity;
}

SplitResult split_row(const Dialect *dialect, char *start, const char *end, bool is_all, Split *row)
{
    row->count = row->line_count = 0;
    const char *cell = start, *stop = NULL;
    if (dialect->separator != ' ')
        cell = add_plain_cells(dialect, start, end, row, &stop);
    const bool is_plain = stop && stop < end && *stop == dialect->newline;
    if (is_plain)
        add_cell(row, cell, stop - (stop > cell && stop[-1] == '\r'));
    const size_t plain_count = stored(row);

    if (!is_plain) {
        bool has_doubled_quote = false;
        stop = cell;
        const SplitResult result = add_encoded_cells(dialect, &stop, end, row, &has_doubled_quote);
        if (result != SPLIT_ROW)
            return result;
        if (stop == end && !is_all)
            return SPLIT_UNFINISHED;
        for (Slice *encoded = row->cells + plain_count; encoded < row->cells + stored(row);
             encoded++) {
            char *bytes = start + (encoded->data - start);
            if (dialect->separator == '\t')
                decode_escapes(bytes, encoded);
            else
                decode_quotes(bytes, encoded, has_doubled_quote);
        }
    }
    for (size_t i = 0; dialect->padded && i < plain_count; i++)
        row->cells[i] = slice_trim(row->cells[i]);
    row->has_newline = stop < end;
    row->line_count += row->has_newline;
    row->size = (size_t)(stop - start) + row->has_newline;
    return SPLIT_ROW;
}

bool split_next(Input *input, const Dialect *dialect, Split *row)
{
    for (;;) {
        if (input->next == input->end && input->finished)
            return false;
        const SplitResult result =
            split_row(dialect, input->next, input->end, input->finished, row);
        if (result == SPLIT_ROW)
            break;
        if (result == SPLIT_STRAY_TEXT)
            die_at(input->place, "text follows the closing quote of cell %zu", row->count + 1);
        if (input->finished)
            die_at(input->place, "the quote that opens cell %zu is never closed", row->count + 1);
        input_fill(input, "line");
    }
    if (row->size > MAX_LINE_BYTES)
        input_check_size(input, row->size - row->has_newline, "line");
    input->place.line += row->line_count;
    input->next += row->size;
    return true;
}

#include "parse/json_flat.h"

#include "parse/json_scan.h"

FlatLayout flat_layout(const Slice *keys, size_t count, Arena *arena)
{
    Slice *members = arena_allocate(arena, count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        const size_t size = keys[i].size + strlen("\"\":");
        char *member = arena_allocate(arena, size + LANE_COUNT, 1);
        char *const key_end = (char *)memcpy(member + 1, keys[i].data, keys[i].size) + keys[i].size;
        member[0] = key_end[0] = '"';
        key_end[1] = ':';
        if (scan_plain_text(member + 1) != key_end)
            return (FlatLayout){0};
        members[i] = (Slice){member, size};
    }
    return (FlatLayout){members, count};
}

/* These return what follows the thing that they take, or NULL. Each stops at a control byte. */

static inline const char *take_fixed(const char *cursor, Slice fixed)
{
    for (size_t offset = 0;; offset += LANE_COUNT) {
        const LaneTest same = lanes_load(cursor + offset) == lanes_load(fixed.data + offset);
        const size_t size = (size_t)__builtin_ctz(~lanes_bits(same));
        if (offset + size >= fixed.size)
            return cursor + fixed.size;
        if (size < LANE_COUNT)
            return NULL;
    }
}

static inline const char *take_value(const char *cursor, Slice *cell)
{
    if (*cursor == '"') {
        const char *end = scan_plain_text(cursor + 1);
        *cell = slice_between(cursor + 1, end);
        return *end == '"' ? end + 1 : NULL;
    }
    for (const char *end = cursor;; end += LANE_COUNT) {
        const Lanes lanes = lanes_load(end);
        const unsigned bits = lanes_bits((lanes == ',') | (lanes == '}') | (lanes < ' '));
        if (bits) {
            *cell = slice_between(cursor, end + __builtin_ctz(bits));
            return scan_number(*cell, NULL) ? cursor + cell->size : NULL;
        }
    }
}

/* Python writes a space after each comma and colon. A branch is faster here than an addition. */
static inline const char *take_space(const char *cursor)
{
    while (*cursor == ' ')
        cursor++;
    return cursor;
}

static inline const char *take_line(const FlatLayout *layout, const char *cursor, Slice *cells)
{
    for (size_t i = 0; cursor && i < layout->count; i++) {
        if (*cursor != (i ? ',' : '{'))
            return NULL;
        cursor = take_fixed(take_space(cursor + 1), layout->members[i]);
        cursor = cursor ? take_value(take_space(cursor), &cells[i]) : NULL;
    }
    if (!cursor || *cursor != '}')
        return NULL;
    if (*++cursor == '\r')
        cursor++;
    return *cursor == '\n' ? cursor + 1 : NULL;
}

size_t flat_split(const FlatLayout *layout, Slice text, size_t max_rows, Slice *cells,
                  const char **starts)
{
    const char *const end = text.data + text.size;
    const char *next = starts[0] = text.data;
    size_t count = 0;
    for (; layout->count && count < max_rows && next < end; cells += layout->count) {
        next = take_line(layout, next, cells);
        if (!next)
            break;
        starts[++count] = next;
    }
    return count;
}

/* The fast path for JSON Lines: lines that are flat objects with known keys, in a known order. */
#pragma once

#include "core/arena.h"

/* A zeroed layout matches no line. */
typedef struct {
    const Slice *members; /* how each starts, as in `"key":`; padded */
    size_t count;
} FlatLayout;

/* The layout borrows from `arena`. It matches no line if a key needs an escape. */
FlatLayout flat_layout(const Slice *keys, size_t count, Arena *arena);

/*
 * Splits up to `max_rows` lines of padded text that ends in a newline. It stops at a line that is
 * not strict JSON in this layout, with only numbers and strings that have no escapes. Returns the
 * number of lines. `cells` gets their values. `starts` gets the start of each line, and then the
 * end of the last.
 */
size_t flat_split(const FlatLayout *layout, Slice text, size_t max_rows, Slice *cells,
                  const char **starts);

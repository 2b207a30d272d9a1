/* Private to table_file.c: the formats of tables that are not cells between separators. */
#pragma once

#include "core/arena.h"
#include "io/input.h"

/* A header, or rows on consecutive lines. Each row is as wide as the latest header. */
typedef struct {
    bool is_header;
    const Slice *cells; /* padded as numbers need; valid until the next block */
    size_t width, row_count;
    uint64_t line; /* of the first row */
    Slice heading; /* the latest `#` line of Markdown, or empty; valid as the cells are */
} RowBlock;

/* A parser borrows its input. Its first block is a header. `next` is false at the end. */
typedef struct RowParser {
    bool (*next)(struct RowParser *parser, RowBlock *block);
    void (*close)(struct RowParser *parser);
    void (*fill_missing)(struct RowParser *parser, Slice *row, Arena *arena); /* may be NULL */

    /* For table_split_rows(). NULL if the format has no such path, or while rows are waiting. */
    size_t (*split_rows)(const struct RowParser *parser, Slice text, size_t max_rows, Slice *cells,
                         const char **starts);
} RowParser;

/*
 * Whether the input is JSON Lines. It reads as far as it must, but consumes nothing. Any other JSON
 * is an error.
 */
bool jsonl_detect(Input *input);
RowParser *jsonl_open(Input *input);

/* The offset of the header of the first Markdown or box-drawn table in whole lines, or NOT_FOUND.
 */
size_t markdown_find_table(Slice lines, char newline);
RowParser *markdown_open(Input *input, char newline);

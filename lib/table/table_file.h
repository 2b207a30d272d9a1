/* One input as rows of cells, in whatever dialect it is written. */
#pragma once

#include "core/arena.h"
#include "io/input.h"
#include "table/dialect.h"
#include "value/number.h"

/* Rows are split in batches of up to this many cells. */
enum { BATCH_CELLS = 1024 };

/* The first group of fields may be read. The table owns the input, the names and the cells. */
typedef struct {
    SliceList names;     /* distinct: a repeat gains `_2`, and a nameless column is its number */
    const Slice *header; /* as written; NULL if there is none */
    const Slice *cells;  /* of the current row, one for each name; valid until the next row */
    Place place;         /* of the current row, or at first of the header */
    size_t rows_ahead;   /* rows already split, one line each; their cells follow `cells` */
    Place empty_header;  /* of the latest header if no row has followed it, or else line 0 */
    bool is_jsonl;       /* its headers are only the keys that its rows happen to have */
    bool is_shard;       /* set it if rows are skipped: what depends on those is then an error */
    Slice heading;       /* the Markdown heading above the current row, or empty */

    Input *input;
    struct RowParser *parser; /* NULL for cells between separators */
    const Slice *next_header; /* NULL unless the rows have ended at a different header */
    size_t next_width;
    Dialect dialect;
    Split row;
    size_t max_cells; /* the header's, with its empty ones at the end */
    bool header_may_change, allows_thousands;
    bool row_is_waiting; /* the first row was split for its width and has yet to be returned */
    bool allows_comma, has_comma, has_grouping;
    size_t number_column; /* one that holds numbers, or NOT_FOUND */
    char name_start;      /* the first byte of its name, or else of the last name */
    bool has_rows;
    Slice *batch;
    const char **batch_starts;
    size_t batch_rows, batch_goal;
    Arena arena;
} Table;

/* Takes over `input` and reads its header. Free with table_close(). */
Table *table_open(Input *input, const DialectHints *hints);
void table_close(Table *table);

/* Moves forward by `count` rows, at most `rows_ahead`. */
static inline void table_skip(Table *table, size_t count)
{
    table->rows_ahead -= count;
    table->cells += count * table->names.count;
    table->place.line += count;
}

/* After the last row of a header, moves to the different header that follows. False at the end. */
bool table_next_header(Table *table);

/* Moves to the next row, skipping blank ones and repeated headers. False after a header's last. */
bool table_read_more(Table *table);
static inline bool table_next(Table *table)
{
    if (table->rows_ahead == 0)
        return table_read_more(table);
    table_skip(table, 1);
    return true;
}

/*
 * split_plain_rows() for padded text that follows the table's first row. It also stops at a blank
 * row or a header. Several threads may call it at once.
 */
size_t table_split_rows(const Table *table, Slice text, size_t max_rows, Slice *cells,
                        const char **starts);

/* Whether table_split_rows() may be called now. For JSON Lines, its text must end in a newline. */
bool table_can_split(const Table *table);

/* Whether it is Markdown or drawn with box characters. */
bool table_is_for_people(const Table *table);

/*
 * For such a table: replaces each missing cell in a copy of the current row with the next value in
 * its column, if one follows soon. The value is in `arena`. On a pipe, this waits for more rows.
 */
void table_fill_missing(Table *table, Slice *row, Arena *arena);

/* Reads a cell as a number, or as NaN if it is missing. False if it is neither. */
bool table_parse_unusual(Table *table, Slice cell, double *value);
static inline bool table_parse(Table *table, Slice cell, double *value)
{
    return (!table->allows_comma && number_parse(cell, value)) ||
           table_parse_unusual(table, cell, value);
}

/* Exits with an error about a cell of the current row that table_parse() refused. */
noreturn void table_refuse(const Table *table, Slice column_name, Slice cell);

/* The number or NaN in a column of the current row; other text is an error. */
double table_number(Table *table, size_t column);

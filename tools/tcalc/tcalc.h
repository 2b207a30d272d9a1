/* What the files of tcalc share. main.c shows how the data flows. */
#pragma once

#include "parse/expr.h"
#include "table/labels.h"
#include "table/table_reader.h"

typedef struct {
    const char *join;
    SliceList join_keys;
    bool has_join_keys, is_union;
    SliceList extractions, assignments, conditions, renames, units, columns;
    LabelOptions labels;
    ReaderOptions reader;
    WriterOptions writer;
    const char *output;
} CalcOptions;

/* input.c */

/*
 * A table whose numbers are spelt plainly, and whose failed rows have no measures. The columns of
 * --set, -H and --from-name come first. The first group of fields may be read.
 */
typedef struct {
    SliceList names;
    size_t label_count;
    const Slice *cells; /* of the current row; valid until the next */
    Place place;        /* of the current row */
    Reader *reader;

    Labels labels;
    const char *labelled_path;
    Slice *row, *union_row;
    double *batch; /* a number or NaN for each cell of some rows of the reader */
    size_t batch_size, batch_capacity;
    size_t batch_row; /* where the current row starts in it */
    bool *is_measure; /* for each column of the current header */
    bool is_union;
    RowStore held;
    uint64_t held_position;
    Arena names_arena, row_arena;
} CalcInput;

/* Borrows its arguments. With `is_union` it reads all rows now. Free with calc_input_close(). */
CalcInput *calc_input_open(const ReaderOptions *options, const LabelOptions *labels, bool is_union,
                           Operands operands);
void calc_input_close(CalcInput *input);

/* Moves to the next row. False at the end. */
bool calc_input_next(CalcInput *input);

/* The number in a cell of the current row, if reading the row has found it. Otherwise NaN. */
double calc_input_number(const CalcInput *input, size_t column);

/* Whether the column is a label or one of the table's keys. */
bool calc_input_is_key(const CalcInput *input, Slice name);

/* A cell that holds a number, as `1.5` or, unless `deviation` is NaN, as `1.5 ± 0.2`. */
Slice calc_number_cell(Arena *arena, double value, double deviation);

/* Stores the value of a cell, and returns the number after `±`, or NaN. */
double calc_read_cell(Slice cell, ExprValue *value);

/* join.c */

/* The table of --join, in memory. `names` may be read. It owns all that it points to. */
typedef struct {
    SliceList names; /* the columns that it appends */
    ColumnList keys; /* positions in the main table */
    KeySet rows;     /* each payload is the cells to append */
    Slice *key;
    Arena arena;
} Join;

/* Reads the file of --join. Without that option, the join has no names. */
Join join_read(const CalcOptions *options, const CalcInput *main_input);

/* Stores the cells to append to this row of the main table. They live as long as the join. */
void join_lookup(Join *join, const Slice *main_cells, Slice *appended);

/* steps.c */

typedef struct CalcSteps CalcSteps;

/* Checks every option against the columns, and adds the output's columns to `writer`. */
CalcSteps *steps_make(const CalcOptions *options, const CalcInput *input, Join *join,
                      Writer *writer);

/* Runs the steps on the input's current row, and writes the row unless --if drops it. */
void steps_run(CalcSteps *steps, const CalcInput *input, Writer *writer);

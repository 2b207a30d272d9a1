/* A grid's rows on their way out: to a page for people, or to a writer as plain data. */
#pragma once

#include "display.h"

/* Borrows the settings and the grid. Do not move it once a table has begun. */
typedef struct {
    const Settings *settings;
    const Grid *grid;
    ColumnList columns; /* of the current table */
    Display display;
    Page page;
    Writer writer;
} Sheet;

/* Writes the title, if there is one. */
Sheet sheet_open(const Settings *settings, const Grid *grid);

/* One table whose rows are given as they come. */
void sheet_begin_table(Sheet *sheet);
void sheet_add_row(Sheet *sheet, const Cell *cells);
void sheet_end_table(Sheet *sheet);

/* The rows that the grid holds, as a table for each section. */
void sheet_write_grid(Sheet *sheet);

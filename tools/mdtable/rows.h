/* The input as mdtable sees it: what each column is, and each row's cells. */
#pragma once

#include "grid.h"
#include "settings.h"

/* Borrows the settings, and owns the rest until the program ends. */
typedef struct {
    const Settings *settings;
    Reader *reader;
    Column *columns; /* for each of the reader's; the caller may change their kinds */
    CellUnit *units;
    bool keeps_failed; /* a failed row's measures keep their text, though they count as missing */
    Arena arena;
} Rows;

Rows rows_open(const Settings *settings, Operands files);

/* A cell of the reader's current row, valid until the next. */
Cell rows_cell(Rows *rows, size_t column);

/* Takes `unit` out of `shown` if --human will fold it into one of `values`. */
void rows_fold_unit(const Rows *rows, const ColumnList *values, ColumnList *shown);

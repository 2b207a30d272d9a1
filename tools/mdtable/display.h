/* What a cell or a header says to people: units, rounding, marks and shortening. */
#pragma once

#include "grid.h"
#include "page.h"

/* Borrows the settings. Start one as (Display){.settings = S}; it lasts until the program ends. */
typedef struct {
    const Settings *settings;
    Buffer composed, shortened;
} Display;

/* An entry's text is valid until the next call, and no longer than the cell or the name. */
Entry display_cell(Display *display, const Column *column, const Cell *cell);
Entry display_header(Display *display, const Column *column, Slice name);

/* The heading that a row's --split cells make, valid until the next call. */
Slice display_heading(Display *display, const Grid *grid, const Cell *cells);

/* A history's column of entries, and the check that its ISO dates run from old to new. */
#pragma once

#include "core/buffer.h"
#include "core/list.h"

/* `date` if the table has such a column, else `commit` if it has that, else NULL. */
const char *default_entry_column(const SliceList *names);

/* Owns its buffers. A zeroed one has seen no dates. Its fields are private. */
typedef struct {
    Buffer previous_cell, latest_cell;
    double first, last, latest; /* in seconds */
    uint64_t dates, forward_steps, backward_steps;
    Place last_place;
} Chronology;

/* Takes a cell of each row in turn. A cell that is not an ISO date is ignored. */
void chronology_add(Chronology *chronology, Slice cell, Place place);

/* Dies if the dates run newest first. `column` is the name of their column. */
void chronology_refuse_reversed(const Chronology *chronology, Slice column);

/* Warns if the last date is not the latest. */
void chronology_warn_unless_latest(const Chronology *chronology);

void chronology_release(Chronology *chronology);

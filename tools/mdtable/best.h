/* --best: which number wins. */
#pragma once

#include "grid.h"
#include "settings.h"

/* Whether `cell` is a number that beats `leader`, which may be NULL. A tie does not. */
bool best_beats(Best best, const Cell *cell, const Cell *leader);

/* Marks the best cell of each competing column in each section. The rows are in order. */
void best_mark(Best best, Grid *grid);

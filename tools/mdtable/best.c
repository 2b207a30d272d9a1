#include "best.h"

bool best_beats(Best best, const Cell *cell, const Cell *leader)
{
    if (cell->kind != CELL_NUMBER)
        return false;
    return !leader || cell_compare_numbers(cell, leader) == (best == BEST_MIN ? -1 : 1);
}

static void mark_column(Best best, const Row *rows, size_t count, size_t column)
{
    Cell *leader = NULL;
    for (const Row *row = rows; row < rows + count; row++)
        if (best_beats(best, &row->cells[column], leader))
            leader = &row->cells[column];
    if (leader)
        leader->is_best = true;
}

void best_mark(Best best, Grid *grid)
{
    for (size_t first = 0, count = 0; first < grid->row_count; first += count) {
        count = grid_section_size(grid, first);
        for (size_t column = 0; column < grid->width; column++)
            if (grid->columns[column].competes)
                mark_column(best, grid->rows + first, count, column);
    }
}

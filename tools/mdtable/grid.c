/* The table between reading and writing: its columns, its typed cells, and its order of rows. */
#include <math.h>
#include <stdlib.h>

#include "core/memory.h"
#include "mdtable.h"
#include "value/cell.h"

/* With --top, the held rows are pruned once they have doubled and grown by this many more. */
enum { PRUNING_ROWS = 1000 };

Grid grid_make(void)
{
    return (Grid){.units = {.width = 1, .payload_size = sizeof(Unit *)}};
}

/* Columns */

static void describe_measure(GridColumn *column, const ColumnInfo *info, Arena *names)
{
    const bool is_change = info->known == KNOWN_DELTA || info->known == KNOWN_CHANGE;
    column->show_as = is_change ? SHOW_AS_CHANGE : SHOW_AS_MEASURE;
    if (unit_is_known(info->unit) && info->stem.size)
        column->name_without_unit =
            arena_printf(names, "%.*s%.*s", (int)info->stem.size, info->stem.data,
                         (int)info->statistics.size, info->statistics.data);
}

GridColumn *grid_describe_input(Grid *grid, const Settings *settings, const Reader *reader)
{
    const Roles *roles = &reader->roles;
    GridColumn *columns = allocate(reader->names.count, sizeof *columns);
    NoiseColumns *noise = settings->spread ? noise_find_all(reader) : NULL;
    for (size_t i = 0; i < reader->names.count; i++) {
        const Slice name = reader->names.items[i];
        columns[i] = (GridColumn){name, name, SHOW_AS_OTHER, .source = i};
        columns[i].is_result = roles->columns[i].known == KNOWN_VERDICT;
        if (noise)
            columns[i].noise = noise[i];
    }
    free(noise);
    for (size_t i = 0; i < roles->keys.count; i++)
        columns[roles->keys.items[i]].show_as = SHOW_AS_KEY;
    for (size_t i = 0; i < reader->names.count; i++) {
        if (i == roles->status)
            columns[i].show_as = SHOW_AS_STATUS;
        else if (roles->columns[i].known == KNOWN_VERDICT)
            columns[i].show_as = SHOW_AS_VERDICT;
        else if (roles->columns[i].role == ROLE_TIMESTAMP)
            columns[i].show_as = SHOW_AS_KEY;
    }
    for (size_t i = 0; i < roles->measures.count; i++) {
        const size_t source = roles->measures.items[i];
        describe_measure(&columns[source], &roles->columns[source], &grid->names);
    }
    return columns;
}

/* `time_ms_stdev` is the deviation of the mean and the median, but not of `time_ms_max`. */
static bool is_own_spread(const Roles *roles, size_t measure, size_t spread)
{
    if (spread == NOT_FOUND)
        return false;
    const Slice statistics = roles->columns[measure].statistics;
    const Slice name = roles->names->items[measure], spread_name = roles->names->items[spread];
    return statistics.size == 0 || slice_is(statistics, "_mean") ||
           slice_is(statistics, "_median") ||
           (spread_name.size > name.size && slice_equal(slice_head(spread_name, name.size), name));
}

void grid_fold_deviation(GridColumn *column, const Roles *roles, ColumnList *folded)
{
    if (!column_is_measure(column) || roles->columns[column->source].role == ROLE_SPREAD)
        return;
    column->folds_deviation = true;
    size_t *const spreads[] = {&column->noise.stdev, &column->noise.cv, &column->noise.noise_frac};
    for (size_t i = 0; i < COUNT_OF(spreads); i++) {
        if (is_own_spread(roles, column->source, *spreads[i]))
            columns_add(folded, *spreads[i]);
        else
            *spreads[i] = NOT_FOUND;
    }
}

size_t folded_unit_column(const Settings *settings, const Roles *roles, const ColumnList *values)
{
    if (!settings->human || settings->writes_data)
        return NOT_FOUND;
    for (size_t i = 0; i < values->count; i++)
        if (roles_is_long(roles, values->items[i]))
            return roles->unit;
    return NOT_FOUND;
}

static bool take_suffix(Slice *text, const char *suffix)
{
    const bool has_suffix = slice_ends_with(*text, suffix);
    if (has_suffix)
        text->size -= strlen(suffix);
    return has_suffix;
}

/* `item` is COL, then :asc or :desc, and :natural, in either order. An unknown COL is an error. */
static GridSortKey parse_sort_key(Slice item, const SliceList *names)
{
    GridSortKey key = {.is_natural = take_suffix(&item, ":natural")};
    key.is_descending = take_suffix(&item, ":desc");
    if (!key.is_descending)
        take_suffix(&item, ":asc");
    if (!key.is_natural)
        key.is_natural = take_suffix(&item, ":natural");
    key.column = column_require(names, item, NULL);
    return key;
}

static void parse_sort_keys(Grid *grid, const SliceList *sort, const SliceList *names)
{
    grid->sort_keys = allocate(sort->count, sizeof *grid->sort_keys);
    grid->sort_key_count = sort->count;
    for (size_t i = 0; i < sort->count; i++)
        grid->sort_keys[i] = parse_sort_key(sort->items[i], names);
}

void grid_set_sort_keys(Grid *grid, const SliceList *sort)
{
    SliceList names = {0};
    for (size_t i = 0; i < grid->column_count; i++)
        list_add(&names, grid->columns[i].name);
    parse_sort_keys(grid, sort, &names);
    list_release(&names);
}

/* Returns the position of `source` in the list, and adds it if it is new. */
static size_t find_or_add(ColumnList *sources, size_t source)
{
    columns_add(sources, source);
    size_t position = sources->count - 1;
    while (sources->items[position] != source)
        position--;
    return position;
}

void grid_select_columns(Grid *grid, const Settings *settings, Reader *reader)
{
    const Roles *roles = &reader->roles;
    ColumnList wanted = reader_columns(reader, &settings->columns);
    ColumnList split = reader_columns(reader, &settings->split);
    if (settings->columns.count == 0)
        for (size_t i = 0; i < reader->names.count; i++)
            columns_add(&wanted, i);
    parse_sort_keys(grid, &settings->sort, &reader->names);

    GridColumn *input = grid_describe_input(grid, settings, reader);
    ColumnList spreads = {0};
    for (size_t i = 0; settings->spread && i < wanted.count; i++)
        grid_fold_deviation(&input[wanted.items[i]], roles, &spreads);
    if (!settings->writes_data)
        columns_remove(&wanted, &spreads);
    columns_release(&spreads);

    ColumnList sources = {0};
    const size_t folded = folded_unit_column(settings, roles, &wanted);
    for (size_t i = 0; i < wanted.count; i++)
        if (wanted.items[i] != folded)
            columns_add(&grid->shown, find_or_add(&sources, wanted.items[i]));
    for (size_t i = 0; i < split.count; i++)
        columns_add(&grid->split, find_or_add(&sources, split.items[i]));
    for (size_t i = 0; i < grid->sort_key_count; i++)
        grid->sort_keys[i].column = find_or_add(&sources, grid->sort_keys[i].column);
    reader_use(reader, &sources);

    /* Data that keeps its status column can keep a failed row's numbers: readers will skip them. */
    const bool keeps_failed = settings->writes_data && columns_have(&wanted, roles->status);
    grid->column_count = sources.count;
    grid->columns = allocate(sources.count, sizeof *grid->columns);
    for (size_t i = 0; i < sources.count; i++) {
        GridColumn column = input[sources.items[i]];
        const bool is_spread = roles->columns[column.source].role == ROLE_SPREAD;
        column.in_best = column_is_measure(&column) && (!is_spread || settings->columns.count);
        column.keeps_failed = keeps_failed;
        grid->columns[i] = column;
    }
    free(input);
    columns_release(&wanted);
    columns_release(&split);
    columns_release(&sources);
}

/* Cells */

/* Text among a measure's numbers is an error only if the result would be wrong without a number. */
static bool needs_number(const Settings *settings, const GridColumn *column, Slice text,
                         bool has_unit)
{
    if (settings->best_given && column->in_best && (settings->pivot || has_unit))
        return true;
    const bool uses_values =
        settings->best_given || settings->sort.count || settings->human || settings->number;
    return uses_values && cell_kind(text) == CELL_COMMA_NUMBER;
}

/* NULL for a long table's row whose `unit` cell is empty. */
static const Unit *read_unit(const Reader *reader, GridColumn *column)
{
    const Roles *roles = &reader->roles;
    if (!roles_is_long(roles, column->source))
        return &roles->columns[column->source].unit;
    column->row_unit = roles_unit(roles, column->source, reader->cells);
    return column->row_unit.cell.size ? &column->row_unit : NULL;
}

static void read_measure(const Settings *settings, Reader *reader, GridColumn *column,
                         GridCell *cell)
{
    if (reader->row_failed) {
        if (!column->keeps_failed)
            *cell = (GridCell){0};
        return;
    }

    const Unit *unit = read_unit(reader, column);
    if (!reader_parse(reader, column->source, &cell->value)) {
        if (needs_number(settings, column, cell->text, unit && unit_is_known(*unit)))
            reader_number(reader, column->source); /* exits with the cause */
        cell->kind = GRID_TEXT;
    } else if (!isnan(cell->value)) {
        cell->kind = GRID_NUMBER;
        cell->text = slice_trim(cell->text);
        cell->unit = unit;
        if (column->folds_deviation) {
            cell->deviation = noise_read_deviation(reader, &column->noise, cell->value);
            cell->has_deviation = isfinite(cell->deviation);
        }
    }
}

void grid_read_cell(const Settings *settings, Reader *reader, GridColumn *column, GridCell *cell)
{
    *cell = (GridCell){.text = reader->cells[column->source]};
    if (column_is_measure(column))
        read_measure(settings, reader, column, cell);
    else if (number_parse(cell->text, &cell->value) ||
             (reader->table->allows_comma && number_parse_comma(cell->text, &cell->value)))
        cell->kind = GRID_NUMBER;
    else if (cell->text.size)
        cell->kind = GRID_TEXT;
}

/* Rows with the same `unit` cell share one copy of the unit. */
static const Unit *hold_unit(Grid *grid, Slice unit_cell)
{
    Unit **unit = keyset_insert(&grid->units, &unit_cell, NULL);
    if (!*unit) {
        *unit = arena_allocate(&grid->cells, 1, sizeof **unit);
        **unit = unit_parse(arena_copy(&grid->cells, unit_cell));
    }
    return *unit;
}

GridCell grid_copy_cell(Grid *grid, const GridCell *cell)
{
    GridCell copy = *cell;
    copy.text = arena_copy(&grid->cells, cell->text);
    if (cell->unit && cell->unit->cell.size) /* any other unit belongs to the reader's roles */
        copy.unit = hold_unit(grid, cell->unit->cell);
    return copy;
}

static double unit_scale(const GridCell *cell)
{
    return cell->unit && unit_is_known(*cell->unit) ? cell->unit->scale : 1;
}

double cell_unit_factor(const GridCell *from, const GridCell *to)
{
    return unit_scale(from) / unit_scale(to);
}

/* As strcmp. Units count, so 2 ms is below 1 s. */
static int compare_numbers(const GridCell *a, const GridCell *b)
{
    const double left = a->value * cell_unit_factor(a, b);
    return (left > b->value) - (left < b->value);
}

/* Rows */

bool grid_read_row(Grid *grid, const Settings *settings, Reader *reader, GridCell *cells)
{
    if (!reader_next(reader))
        return false;
    for (size_t i = 0; i < grid->column_count; i++)
        grid_read_cell(settings, reader, &grid->columns[i], &cells[i]);
    return true;
}

void grid_add_row(Grid *grid, GridCell *cells)
{
    if (!grid->section_key) {
        grid->sections = (KeySet){.width = grid->split.count};
        grid->section_key = allocate(grid->split.count, sizeof *grid->section_key);
    }
    for (size_t i = 0; i < grid->split.count; i++)
        grid->section_key[i] = cells[grid->split.items[i]].text;
    grid->rows = grow(grid->rows, &grid->row_capacity, grid->row_count + 1, sizeof *grid->rows);
    grid->rows[grid->row_count++] =
        (GridRow){cells, keyset_add(&grid->sections, grid->section_key)};
}

static GridCell *copy_row(Grid *grid, const GridCell *cells)
{
    GridCell *copies = arena_allocate(&grid->cells, grid->column_count, sizeof *copies);
    for (size_t i = 0; i < grid->column_count; i++)
        copies[i] = grid_copy_cell(grid, &cells[i]);
    return copies;
}

/* Keeps only the top rows, and moves them to a new arena to free the cells of the others. */
static void prune_rows(Grid *grid, size_t rows_per_section)
{
    grid_sort(grid);
    grid_keep_top(grid, rows_per_section);
    Arena old = grid->cells;
    grid->cells = (Arena){0};
    keyset_reset(&grid->units);
    for (size_t i = 0; i < grid->row_count; i++)
        grid->rows[i].cells = copy_row(grid, grid->rows[i].cells);
    arena_release(&old);
}

void grid_hold_rows(Grid *grid, const Settings *settings, Reader *reader)
{
    const bool prunes = settings->top && !settings->best_given; /* --best compares every row */
    GridCell *cells = allocate(grid->column_count, sizeof *cells);
    size_t kept = 0;
    while (grid_read_row(grid, settings, reader, cells)) {
        grid_add_row(grid, copy_row(grid, cells));
        if (prunes && grid->row_count >= 2 * kept + PRUNING_ROWS) {
            prune_rows(grid, settings->top);
            kept = grid->row_count;
        }
    }
    free(cells);
}

/* --sort, --top and --best */

/* qsort() is not stable and passes no context, so each item carries its position and the grid. */
typedef struct {
    GridRow row;
    size_t position;
    const Grid *grid;
} RowToSort;

static int compare_cells(const GridCell *a, const GridCell *b, const GridSortKey *key)
{
    /* The kinds keep this order in both directions. */
    static const int ranks[] = {
        [GRID_NUMBER] = 0, [GRID_TEXT] = 1, [GRID_FAILED] = 2, [GRID_MISSING] = 3};
    if (a->kind != b->kind)
        return ranks[a->kind] - ranks[b->kind];
    int order = 0;
    if (a->kind == GRID_NUMBER)
        order = compare_numbers(a, b);
    else if (a->kind == GRID_TEXT)
        order = key->is_natural ? text_compare_natural(a->text, b->text)
                                : text_compare_folded(a->text, b->text);
    return key->is_descending ? -order : order;
}

static int compare_rows(const void *left, const void *right)
{
    const RowToSort *a = left, *b = right;
    const Grid *grid = a->grid;
    const bool same_section = a->row.section == b->row.section;
    for (size_t i = 0; i < grid->sort_key_count; i++) {
        const GridSortKey *key = &grid->sort_keys[i];
        if (!same_section && !key->orders_sections)
            continue;
        const int order =
            compare_cells(&a->row.cells[key->column], &b->row.cells[key->column], key);
        if (order)
            return order;
    }
    if (!same_section)
        return a->row.section < b->row.section ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void grid_sort(Grid *grid)
{
    for (size_t i = 0; i < grid->sort_key_count; i++)
        grid->sort_keys[i].orders_sections = columns_have(&grid->split, grid->sort_keys[i].column);
    RowToSort *items = allocate(grid->row_count, sizeof *items);
    for (size_t i = 0; i < grid->row_count; i++)
        items[i] = (RowToSort){grid->rows[i], i, grid};
    qsort(items, grid->row_count, sizeof *items, compare_rows);
    for (size_t i = 0; i < grid->row_count; i++)
        grid->rows[i] = items[i].row;
    free(items);
}

size_t grid_section_size(const Grid *grid, size_t first_row)
{
    size_t end = first_row;
    while (end < grid->row_count && grid->rows[end].section == grid->rows[first_row].section)
        end++;
    return end - first_row;
}

void grid_keep_top(Grid *grid, size_t rows_per_section)
{
    size_t kept = 0;
    for (size_t first = 0, count = 0; first < grid->row_count; first += count) {
        count = grid_section_size(grid, first);
        for (size_t i = 0; i < count && i < rows_per_section; i++)
            grid->rows[kept++] = grid->rows[first + i];
    }
    grid->row_count = kept;
}

bool cell_beats(const GridCell *cell, const GridCell *leader, Best best)
{
    if (cell->kind != GRID_NUMBER)
        return false;
    if (!leader)
        return true;
    const int order = compare_numbers(cell, leader);
    return best == BEST_MIN ? order < 0 : order > 0;
}

bool cell_wins(const GridCell *cell, const GridCell *leader, const Settings *settings)
{
    if (cell == leader || cell->kind != GRID_NUMBER || !settings->spread)
        return cell == leader;
    const double factor = cell_unit_factor(cell, leader), value = cell->value * factor;
    const double own = cell->has_deviation ? cell->deviation * factor : 0;
    const double pooled = hypot(own, leader->has_deviation ? leader->deviation : 0) / sqrt(2);
    return value == leader->value || fabs(value - leader->value) <= pooled;
}

static void mark_best_cells(const GridRow *rows, size_t count, size_t column,
                            const Settings *settings)
{
    const GridCell *leader = NULL;
    for (size_t i = 0; i < count; i++)
        if (cell_beats(&rows[i].cells[column], leader, settings->best))
            leader = &rows[i].cells[column];
    for (size_t i = 0; leader && i < count; i++)
        rows[i].cells[column].is_best = cell_wins(&rows[i].cells[column], leader, settings);
}

void grid_mark_best(Grid *grid, const Settings *settings)
{
    for (size_t first = 0, count = 0; first < grid->row_count; first += count) {
        count = grid_section_size(grid, first);
        for (size_t column = 0; column < grid->column_count; column++)
            if (grid->columns[column].in_best)
                mark_best_cells(grid->rows + first, count, column, settings);
    }
}

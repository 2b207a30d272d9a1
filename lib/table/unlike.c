#include "table/unlike.h"

#include <stdlib.h>

#include "core/memory.h"
#include "value/cell.h"

/* In `model batch score` both numbers pass for measures, but `batch` is a setting for `score`. */
static bool may_be_setting(const Roles *roles, size_t column)
{
    const ColumnInfo *info = &roles->columns[column];
    return info->role == ROLE_MEASURE && !unit_is_known(info->unit) &&
           info->unit.direction == BETTER_UNKNOWN && !roles_is_long(roles, column) &&
           roles->first_cells[column] == FIRST_WHOLE &&
           !cell_is_numeric(roles->names->items[column]);
}

/* The rows of a distributed run, which tracetop numbers with `step worker gpu`, are alike. */
static bool identifies_worker(const Roles *roles, size_t column)
{
    const Slice *names = roles->names->items;
    size_t worker = column;
    if (column && slice_is(names[column], "gpu"))
        worker = column - 1;
    else if (column + 1 < roles->names->count && slice_is(names[column], "step"))
        worker = column + 1;
    return slice_is(names[worker], "worker") && !roles->is_text[column];
}

static bool is_only_key(const Roles *roles, size_t column, const ColumnList *ignored)
{
    for (size_t i = 0; i < roles->keys.count; i++)
        if (roles->keys.items[i] != column && !columns_have(ignored, roles->keys.items[i]))
            return false;
    return true;
}

static bool can_make_unlike(const Roles *roles, size_t column, size_t first_used,
                            const ColumnList *ignored)
{
    const ColumnInfo *info = &roles->columns[column];
    const bool is_key = columns_have(&roles->keys, column);
    if (info->known == KNOWN_FILE)
        return is_key && is_only_key(roles, column, ignored);
    if (roles_is_label(roles, column) || info->known == KNOWN_REPEATS ||
        identifies_worker(roles, column))
        return false;
    if (is_key || roles_is_setting(roles, column) ||
        (column < first_used && may_be_setting(roles, column)))
        return true;
    /* A column whose first cell is missing may hold text later. */
    return info->role == ROLE_PLAIN &&
           (roles->is_text[column] || roles->first_cells[column] == FIRST_MISSING);
}

UnlikeCheck unlike_make(const Roles *roles, const ColumnList *keys, const ColumnList *measures,
                        const ColumnList *ignored)
{
    static const ColumnList none = {0};
    ignored = ignored ? ignored : &none;
    UnlikeCheck check = {.roles = roles};
    const size_t first_used = measures->count ? measures->items[0] : 0;
    for (size_t i = 0; i < roles->names->count; i++)
        if (can_make_unlike(roles, i, first_used, ignored))
            columns_add(&check.columns, i);
    columns_remove(&check.columns, keys);
    columns_remove(&check.columns, measures);
    columns_remove(&check.columns, ignored);
    check.variants.width = check.columns.count;
    check.cells = allocate(check.columns.count, sizeof *check.cells);
    return check;
}

void unlike_release(UnlikeCheck *check)
{
    columns_release(&check->columns);
    keyset_release(&check->variants);
    free(check->first_variants);
    free(check->cells);
    *check = (UnlikeCheck){0};
}

/* Right of the measures, other numbers that differ are results that have no unit. */
static bool difference_counts(const UnlikeCheck *check, size_t column, Slice first, Slice other)
{
    const Roles *roles = check->roles;
    return column < roles->first_measure || roles->columns[column].role != ROLE_PLAIN ||
           roles_is_setting(roles, column) || cell_kind(slice_trim(first)) == CELL_TEXT ||
           cell_kind(slice_trim(other)) == CELL_TEXT;
}

size_t unlike_find_gathered(UnlikeCheck *check, size_t group, const Slice *cells)
{
    while (check->group_count <= group) {
        check->first_variants = grow(check->first_variants, &check->group_capacity,
                                     check->group_count + 1, sizeof *check->first_variants);
        check->first_variants[check->group_count++] = 0;
    }
    if (check->first_variants[group] == 0)
        check->first_variants[group] = 1 + keyset_add(&check->variants, cells);
    const Slice *first = keyset_key(&check->variants, check->first_variants[group] - 1);
    for (size_t i = 0; i < check->columns.count; i++)
        if (!slice_equal(first[i], cells[i]) &&
            difference_counts(check, check->columns.items[i], first[i], cells[i]))
            return check->columns.items[i];
    return NOT_FOUND;
}

size_t unlike_find(UnlikeCheck *check, size_t group, const Slice *row)
{
    if (check->columns.count == 0 || roles_row_failed(check->roles, row))
        return NOT_FOUND;
    columns_gather(&check->columns, row, check->cells);
    return unlike_find_gathered(check, group, check->cells);
}

void unlike_warn(Place place, Slice column_name)
{
    warning_at(place,
               "%s varies but is not a key, so different rows are pooled as samples" ADVICE
               "choose keys with -g",
               quoted(column_name));
}

/* Keys beyond this many are not remembered, so that memory stays bounded. */
enum { MAX_HEADING_KEYS = 10000 };

void unlike_check_heading(HeadingCheck *check, const ColumnList *keys, const Slice *row,
                          Slice heading, Place place)
{
    if (check->has_warned)
        return;
    if (!check->key) {
        check->keys = (KeySet){.width = keys->count, .payload_size = sizeof(size_t)};
        check->headings = (KeySet){.width = 1};
        check->key = allocate(keys->count + 1, sizeof *check->key);
    }
    columns_gather(keys, row, check->key);
    const size_t number = keyset_find(&check->keys, check->key);
    if (number == NOT_FOUND) {
        if (check->keys.count < MAX_HEADING_KEYS) {
            size_t *first = keyset_insert(&check->keys, check->key, NULL);
            *first = keyset_add(&check->headings, &heading);
        }
        return;
    }
    const size_t *first = keyset_payload(&check->keys, number);
    const Slice first_heading = *keyset_key(&check->headings, *first);
    if (slice_equal(first_heading, heading))
        return;
    warning_at(place,
               "rows under %s and %s have the same key, so they are pooled as samples" ADVICE
               "if they differ, add a column that says how; if not, name the keys with -g",
               quoted(first_heading), quoted(heading));
    check->has_warned = true;
}

void unlike_release_headings(HeadingCheck *check)
{
    keyset_release(&check->keys);
    keyset_release(&check->headings);
    free(check->key);
    *check = (HeadingCheck){0};
}

/* Finds rows that have one key but are not samples of one thing, because another column differs. */
#pragma once

#include "core/keyset.h"
#include "core/message.h"
#include "table/roles.h"

/* Owns its lists. Its memory grows with the groups. A zeroed check finds nothing. */
typedef struct {
    ColumnList columns; /* those that can make rows unlike; if there are none, skip the check */

    const Roles *roles;
    KeySet variants;        /* the distinct cells in `columns` of the groups' first rows */
    size_t *first_variants; /* for each group, 1 + a number in `variants`; 0 before its first row */
    size_t group_count, group_capacity;
    Slice *cells;
} UnlikeCheck;

/* Borrows the roles. `ignored`, which may be NULL, has columns that are treated as absent. */
UnlikeCheck unlike_make(const Roles *roles, const ColumnList *keys, const ColumnList *measures,
                        const ColumnList *ignored);
void unlike_release(UnlikeCheck *check);

/*
 * The column in which the row differs from the first row of its group, or NOT_FOUND. The caller
 * numbers the groups, and may skip numbers. A failed row is no sample, so it never differs.
 */
size_t unlike_find(UnlikeCheck *check, size_t group, const Slice *row);

/* The same for a row that has not failed, given only its cells in `check->columns`. */
size_t unlike_find_gathered(UnlikeCheck *check, size_t group, const Slice *cells);

/* The warning, which names the column and -g. */
void unlike_warn(Place place, Slice column_name);

/* Finds a key that one Markdown file has under two headings. A zeroed check has seen no rows. */
typedef struct {
    KeySet keys; /* each has the number of the first heading that it was under */
    KeySet headings;
    Slice *key;
    bool has_warned;
} HeadingCheck;

/* Warns once. `keys` must be the same for each row, until the check is released. */
void unlike_check_heading(HeadingCheck *check, const ColumnList *keys, const Slice *row,
                          Slice heading, Place place);

/* Leaves the check zeroed. */
void unlike_release_headings(HeadingCheck *check);

#include "table/selection.h"

#include "value/cell.h"

static void add_default_measures(ColumnList *measures, const Roles *roles, const ColumnList *taken,
                                 unsigned flags)
{
    for (size_t i = 0; i < roles->measures.count; i++) {
        const size_t column = roles->measures.items[i];
        const ColumnInfo *info = &roles->columns[column];
        if (flags & SELECT_NO_SPREADS && (info->role == ROLE_SPREAD || info->known == KNOWN_STDDEV))
            continue;
        if (flags & SELECT_NO_LABELS && (info->known == KNOWN_LABEL || info->known == KNOWN_FILE))
            continue;
        if (flags & SELECT_NO_LABELS && roles->measures.count > 1 &&
            roles_is_setting(roles, column))
            continue;
        /* A table that has only counts is about them. */
        if (flags & SELECT_NO_SPREADS && column_is_count(info) && column != roles->first_measure)
            continue;
        if (!columns_have(taken, column))
            columns_add(measures, column);
    }
}

static void add_named_measures(ColumnList *measures, Reader *reader, const SelectRequest *request,
                               const ColumnList *taken)
{
    for (size_t i = 0; i < request->measures->count; i++) {
        const Slice name = request->measures->items[i];
        if (slice_is(name, "all") && list_find(&reader->names, name) == NOT_FOUND)
            add_default_measures(measures, &reader->roles, taken, request->flags);
        else
            columns_add(measures, reader_column(reader, name));
    }
    if (request->flags & SELECT_DROP_TAKEN)
        columns_remove(measures, taken);
}

/* Some columns are the headline even in a row where they are missing. */
static void narrow_to_fixed_headline(ColumnList *measures, const Roles *roles, unsigned flags)
{
    size_t headline = columns_have(measures, roles->latency) ? roles->latency : NOT_FOUND;
    for (size_t i = 0; headline == NOT_FOUND && i < measures->count; i++)
        if (flags & SELECT_LONG_HEADLINE && roles_is_long(roles, measures->items[i]))
            headline = measures->items[i];
    if (headline != NOT_FOUND) {
        columns_release(measures);
        columns_add(measures, headline);
    }
}

static void remove_labels(ColumnList *keys, const Roles *roles)
{
    ColumnList labels = {0};
    for (size_t i = 0; i < keys->count; i++)
        if (column_is_label(&roles->columns[keys->items[i]]))
            columns_add(&labels, keys->items[i]);
    columns_remove(keys, &labels);
    columns_release(&labels);
}

/* A missing value counts as text here, because a key's `none` is a setting like any other. */
static bool are_all_numeric(const ColumnList *keys, const Slice *first_row)
{
    for (size_t i = 0; i < keys->count; i++) {
        const Slice cell = first_row[keys->items[i]];
        if (number_is_missing(cell) || cell_kind(slice_trim(cell)) == CELL_TEXT)
            return false;
    }
    return true;
}

static void add_default_keys(Selection *selection, const Reader *reader,
                             const SelectRequest *request)
{
    ColumnList *keys = &selection->keys;
    columns_add_all(keys, &reader->roles.keys);
    if (request->flags & SELECT_NO_LABELS)
        remove_labels(keys, &reader->roles);
    if (!(request->flags & SELECT_KEEP_EXCLUDED_KEYS))
        columns_remove(keys, &request->excluded);
    columns_remove(keys, &selection->measures);

    /* Numeric keys alone, such as a row number, would make every row its own group. */
    if (request->flags & SELECT_NEEDS_TEXT_KEY && reader->cells &&
        are_all_numeric(keys, reader->cells))
        columns_release(keys);
}

Selection roles_select(Reader *reader, const SelectRequest *request)
{
    const Roles *roles = &reader->roles;
    Selection selection = {0};
    if (request->keys)
        selection.keys = reader_columns(reader, request->keys);
    ColumnList taken = {0};
    columns_add_all(&taken, &selection.keys);
    columns_add_all(&taken, &request->excluded);

    if (request->measures && request->measures->count)
        add_named_measures(&selection.measures, reader, request, &taken);
    else if (!(request->flags & SELECT_HEADLINE))
        add_default_measures(&selection.measures, roles, &taken, request->flags);
    if (request->flags & SELECT_HEADLINE && selection.measures.count == 0) {
        selection.by_headline = true;
        add_default_measures(&selection.measures, roles, &taken,
                             request->flags | SELECT_NO_SPREADS);
        narrow_to_fixed_headline(&selection.measures, roles, request->flags);
    }
    reader->has_default_keys = !request->keys;
    if (!request->keys)
        add_default_keys(&selection, reader, request);
    columns_release(&taken);
    return selection;
}

void selection_release(Selection *selection)
{
    columns_release(&selection->keys);
    columns_release(&selection->measures);
}

size_t selection_headline(const Selection *selection, const Slice *cells)
{
    const ColumnList *measures = &selection->measures;
    if (measures->count == 0)
        return NOT_FOUND;
    for (size_t i = 0; cells && measures->count > 1 && i < measures->count; i++)
        if (!number_is_missing(slice_trim(cells[measures->items[i]])))
            return measures->items[i];
    return measures->items[0];
}

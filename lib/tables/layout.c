#include "tables/layout.h"

#include <stdlib.h>

#include "base/memory.h"
#include "values/number.h"

static bool is_text(Slice cell)
{
    double unused = 0;
    cell = slice_trim(cell);
    return !number_parse(cell, &unused) && !number_parse_comma(cell, &unused) &&
           !number_is_missing(cell);
}

bool layout_is_long(const Layout *layout, size_t column)
{
    const Slice stem = layout->meanings[column].stem;
    return layout->unit != NOT_FOUND && !layout->meanings[column].unit &&
           (slice_is_folded(stem, "value") || slice_is(stem, "base") || slice_is(stem, "new") ||
            slice_is(stem, "delta"));
}

/* `x_cv` alone does not name a measure: `x_mean` before it is no key. */
static bool names_measure(const Meaning *meaning, Slice name)
{
    if (meaning->role == ROLE_SPREAD)
        return meaning->stem.size + meaning->statistics.size < name.size;
    return meaning->role == ROLE_MEASURE;
}

static void classify_by_name(Layout *layout, size_t first_measure)
{
    for (size_t i = 0; i < layout->names->count; i++) {
        const Role role = layout->meanings[i].role;
        if (i < first_measure && (role == ROLE_PLAIN || role == ROLE_SIZE || role == ROLE_TALLY))
            columns_add(&layout->keys, i);
        else if (role == ROLE_MEASURE || role == ROLE_SIZE || role == ROLE_SPREAD)
            columns_add(&layout->measures, i);
    }
}

static void classify_by_first_row(Layout *layout)
{
    for (size_t i = 0; i < layout->names->count; i++) {
        Role *role = &layout->meanings[i].role;
        if (*role == ROLE_INSTANT || *role == ROLE_BOOKKEEPING)
            continue;
        if (layout->is_text[i] && layout->measures.count == 0)
            columns_add(&layout->keys, i);
        if (layout->is_text[i] || *role == ROLE_TALLY)
            continue;
        columns_add(&layout->measures, i);
        if (*role == ROLE_PLAIN)
            *role = ROLE_MEASURE;
    }
}

static size_t find_latency(const Layout *layout)
{
    for (size_t i = 0; i < layout->measures.count; i++) {
        const size_t column = layout->measures.items[i], size = strlen("latency");
        const Slice name = layout->names->items[column];
        if (layout->meanings[column].role != ROLE_SPREAD && name.size >= size &&
            slice_is_folded(slice_head(name, size), "latency"))
            return column;
    }
    return NOT_FOUND;
}

void layout_make(Layout *layout, const SliceList *names, const bool *is_nameless,
                 const Slice *first_row)
{
    *layout = (Layout){
        .names = names,
        .meanings = allocate(names->count, sizeof *layout->meanings),
        .is_text = allocate(names->count, sizeof *layout->is_text),
        .unit = column_named(names, SLICE("unit")),
        .status = column_named(names, SLICE("status")),
    };
    size_t first_measure = NOT_FOUND;
    for (size_t i = 0; i < names->count; i++) {
        Meaning *meaning = &layout->meanings[i];
        *meaning = meaning_of(names->items[i]);
        layout->is_text[i] = first_row && is_text(first_row[i]);
        if (layout_is_long(layout, i) && meaning->role == ROLE_PLAIN)
            meaning->role = ROLE_MEASURE;
        else if (is_nameless && is_nameless[i] && !layout->is_text[i])
            meaning->role = ROLE_BOOKKEEPING; /* such as the row numbers that pandas writes */
        if (meaning->role == ROLE_INSTANT)
            columns_add(&layout->instants, i);
        if (first_measure == NOT_FOUND && names_measure(meaning, names->items[i]))
            first_measure = i;
    }
    if (first_measure == NOT_FOUND)
        classify_by_first_row(layout);
    else
        classify_by_name(layout, first_measure);
    layout->latency = find_latency(layout);
}

void layout_release(Layout *layout)
{
    free(layout->meanings);
    free(layout->is_text);
    columns_release(&layout->keys);
    columns_release(&layout->measures);
    columns_release(&layout->instants);
}

const Unit *layout_unit(const Layout *layout, size_t column, const Slice *cells)
{
    return layout_is_long(layout, column) ? unit_named(cells[layout->unit])
                                          : layout->meanings[column].unit;
}

bool layout_row_failed(const Layout *layout, const Slice *cells)
{
    if (layout->status == NOT_FOUND)
        return false;
    static const char *const words[] = {"fail",    "failed", "failure", "error",
                                        "timeout", "skip",   "skipped"};
    const Slice status = cells[layout->status];
    for (size_t i = 0; status.size > strlen("ok") && i < COUNT_OF(words); i++)
        if (slice_is_folded(status, words[i]))
            return true;
    return false;
}

size_t layout_headline(const Layout *layout, const Slice *cells)
{
    if (layout->latency != NOT_FOUND)
        return layout->latency;
    size_t first = NOT_FOUND;
    for (size_t i = 0; i < layout->measures.count; i++) {
        const size_t column = layout->measures.items[i];
        if (layout->meanings[column].role == ROLE_SPREAD)
            continue;
        double unused = 0;
        if (!cells || number_parse(cells[column], &unused) ||
            !number_is_missing(slice_trim(cells[column])))
            return column;
        if (first == NOT_FOUND)
            first = column;
    }
    return first;
}

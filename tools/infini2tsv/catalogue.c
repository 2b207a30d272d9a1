#include "catalogue.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "values/date.h"

typedef struct Entry {
    double time;    /* minus infinity if it has none */
    size_t arrival; /* settles ties */
    size_t subject;
    const char *path;
    uint64_t start, end; /* of its rows in the spool */
} Entry;

enum { SUBJECT_CELLS = 4 };

Catalogue catalogue_make(const View *view, bool latest_only)
{
    return (Catalogue){.view = view,
                       .latest_only = latest_only,
                       .fingerprints.width = 1,
                       .subjects.width = SUBJECT_CELLS};
}

void catalogue_release(Catalogue *catalogue)
{
    spool_release(&catalogue->spool);
    free(catalogue->entries);
    keyset_release(&catalogue->fingerprints);
    keyset_release(&catalogue->subjects);
}

void catalogue_add(Catalogue *catalogue, Sheet *sheet, const Run *run, uint64_t fingerprint)
{
    const Slice key = {(const char *)&fingerprint, sizeof fingerprint};
    if (keyset_add(&catalogue->fingerprints, &key) < catalogue->count)
        return;

    Date date;
    const Slice subject[SUBJECT_CELLS] = {run->testcase, run->inputs, run->device_name,
                                          run->platform};
    Entry entry = {
        .time = date_parse(run->time, &date) ? date.seconds - date.zone : -INFINITY,
        .arrival = catalogue->count,
        .subject = catalogue->latest_only ? keyset_add(&catalogue->subjects, subject) : 0,
        .path = run->path,
        .start = spool_end(&catalogue->spool),
    };
    catalogue->view->add_rows(sheet, run);
    entry.end = spool_end(&catalogue->spool);
    catalogue->entries =
        grow(catalogue->entries, &catalogue->capacity, catalogue->count + 1, sizeof entry);
    catalogue->entries[catalogue->count++] = entry;
}

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

static void write_rows(Catalogue *catalogue, const Entry *entry, Writer *writer)
{
    const char *types = catalogue->view->types;
    const size_t width = strlen(types);
    for (uint64_t position = entry->start; position < entry->end;) {
        Slice cells[MAX_VIEW_COLUMNS];
        position = spool_read(&catalogue->spool, position, cells, width);
        for (size_t i = 0; i < width; i++) {
            if (types[i] == 't')
                writer_text(writer, cells[i]);
            else if (types[i] == 'v')
                writer_value(writer, cells[i]);
            else
                writer_cell(writer, cells[i]);
        }
        writer_end_row(writer);
    }
}

void catalogue_write(Catalogue *catalogue, Labels *labels, Writer *writer)
{
    Entry *entries = catalogue->entries;
    if (catalogue->count)
        qsort(entries, catalogue->count, sizeof *entries, compare_entries);

    size_t *newest = allocate(catalogue->subjects.count, sizeof *newest);
    for (size_t i = 0; catalogue->latest_only && i < catalogue->count; i++)
        newest[entries[i].subject] = i;
    for (size_t i = 0; i < catalogue->count; i++) {
        if (catalogue->latest_only && newest[entries[i].subject] != i)
            continue;
        labels_set_file(labels, entries[i].path, writer);
        write_rows(catalogue, &entries[i], writer);
    }
    free(newest);
}

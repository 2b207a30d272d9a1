#include "stats/chronology.h"

#include "table/column.h"
#include "value/date.h"

const char *default_entry_column(const SliceList *names)
{
    if (column_named(names, SLICE("date")) != NOT_FOUND)
        return "date";
    return column_named(names, SLICE("commit")) != NOT_FOUND ? "commit" : NULL;
}

void chronology_add(Chronology *chronology, Slice cell, Place place)
{
    if (slice_equal(cell, buffer_slice(&chronology->previous_cell)))
        return;
    buffer_set(&chronology->previous_cell, cell);
    Date date;
    if (!date_parse(slice_trim(cell), &date))
        return;
    const double time = date.seconds - date.zone;
    if (chronology->dates == 0)
        chronology->first = chronology->last = time;
    if (chronology->dates == 0 || time > chronology->latest) {
        chronology->latest = time;
        buffer_set(&chronology->latest_cell, cell);
    }
    chronology->dates++;
    chronology->forward_steps += time > chronology->last;
    chronology->backward_steps += time < chronology->last;
    chronology->last = time;
    chronology->last_place = place;
}

/* The steps reveal a reversed history to which a new run was then appended. */
void chronology_refuse_reversed(const Chronology *chronology, Slice column)
{
    if (chronology->last < chronology->first ||
        chronology->backward_steps > chronology->forward_steps)
        die_at(chronology->last_place,
               "the dates in %s run newest first, but a history must end with its latest run; "
               "sort the rows by date",
               quoted(column));
}

void chronology_warn_unless_latest(const Chronology *chronology)
{
    if (chronology->last < chronology->latest)
        warning_at(chronology->last_place,
                   "the last entry is not the latest, which is %s; sort the rows by date",
                   quoted(buffer_slice(&chronology->latest_cell)));
}

void chronology_release(Chronology *chronology)
{
    buffer_release(&chronology->previous_cell);
    buffer_release(&chronology->latest_cell);
}

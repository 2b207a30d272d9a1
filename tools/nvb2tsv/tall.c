#include "tall.h"

#include "sidecar.h"

static const struct {
    const char *hint, *unit;
} hinted_units[] = {
    {"duration", "s"},    {"percentage", "frac"}, {"item_rate", "1/s"},
    {"byte_rate", "B/s"}, {"bytes", "bytes"},     {"frequency", "Hz"},
};

/* For a year, stdev/absolute was hinted as a percentage, so the tag is trusted first. */
static Slice unit_of(const Datum *datum)
{
    if (datum->is_text || !slice_is(datum->field, "value"))
        return SLICE("");
    if (slice_starts_with(datum->tag, "nv/cold/time/") ||
        slice_starts_with(datum->tag, "nv/cpu_only/time/") ||
        slice_starts_with(datum->tag, "nv/batch/time/"))
        return slice_ends_with(datum->tag, "/relative") ? SLICE("frac") : SLICE("s");
    for (size_t i = 0; i < COUNT_OF(hinted_units); i++)
        if (slice_is(datum->hint, hinted_units[i].hint))
            return slice_of(hinted_units[i].unit);
    return SLICE("");
}

static void add_datum(Rows *rows, const State *state, const Datum *datum)
{
    const Cell cells[] = {text_cell(datum->tag), text_cell(datum->field),
                          datum_cell(datum),     text_cell(unit_of(datum)),
                          status_cell(state),    text_cell(state->skip_reason)};
    rows_add(rows, cells);
}

void tall_add_data(Rows *rows, const State *state)
{
    if (state->is_skipped && state->datum_count == 0)
        add_datum(rows, state, &(Datum){0});
    for (size_t i = 0; i < state->datum_count; i++)
        add_datum(rows, state, &state->data[i]);
}

static void add_samples(void *rows, const Sample *samples, size_t count)
{
    for (const Sample *sample = samples; sample < samples + count; sample++) {
        const Cell cells[] = {number_cell(sample->seconds), number_cell(sample->hertz),
                              number_cell(sample->seconds * sample->hertz), text_cell(SLICE("ok")),
                              text_cell(SLICE(""))};
        rows_add(rows, cells);
    }
}

bool tall_add_samples(Rows *rows, const State *state, Slice directory)
{
    if (!state->is_skipped)
        return sidecar_read(state, directory, add_samples, rows);
    const Cell none = text_cell(SLICE(""));
    rows_add(rows, (Cell[]){none, none, none, status_cell(state), text_cell(state->skip_reason)});
    return false;
}

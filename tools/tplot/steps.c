/*
 * tstep's findings on a history. A finding names its keys, its measure and an entry. The history's
 * value that has all of these gives the finding its series and its place on x.
 */
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

enum { MAX_FOOTNOTES = 8 }; /* in one panel */

/* A finding's key has these cells, and then one for each key column. */
enum { KEY_MEASURE, KEY_ENTRY, KEY_IS_MISSING, KEY_COLUMNS };

typedef struct {
    Slice kind, at, verdict, commit, unit;
    double before, after, change_frac;
    size_t series; /* NOT_FOUND if the chart does not show it */
    double x;
    bool is_ambiguous; /* it fits several series, so it is not drawn */
} PlotFinding;

struct Steps {
    const char *path;
    SliceList key_names; /* as in the history */
    KeySet findings;     /* with PlotFinding as payload */
    Arena arena;
};

static size_t required_column(const Reader *reader, const char *name)
{
    const size_t column = list_find(&reader->names, slice_of(name));
    if (column == NOT_FOUND)
        die_at((Place){reader->first_file, 0},
               "no column '%s'" ADVICE "give --steps the output of tstep", name);
    return column;
}

static Slice copy_cell(Steps *steps, const Reader *reader, const char *name)
{
    const size_t column = list_find(&reader->names, slice_of(name));
    return arena_copy(&steps->arena, column == NOT_FOUND ? SLICE("") : reader->cells[column]);
}

/* The row's own unit applies, so the cell is read as it is written. */
static double number_cell(const Reader *reader, const char *name)
{
    const Slice cell = reader->cells[required_column(reader, name)];
    double value = NAN;
    if (!table_parse(reader->table, cell, &value))
        table_refuse(reader->table, slice_of(name), cell);
    return value;
}

/* A missing series has no value at its entry, so it is placed at the previous one. */
static void add_finding(Steps *steps, const Reader *reader, Slice *key)
{
    const PlotFinding finding = {.kind = copy_cell(steps, reader, "kind"),
                                 .at = copy_cell(steps, reader, "at"),
                                 .verdict = copy_cell(steps, reader, "verdict"),
                                 .commit = copy_cell(steps, reader, "commit"),
                                 .unit = copy_cell(steps, reader, "unit"),
                                 .before = number_cell(reader, "before"),
                                 .after = number_cell(reader, "after"),
                                 .change_frac = number_cell(reader, "change_frac"),
                                 .series = NOT_FOUND};
    if (isnan(finding.before) && !isnan(finding.after))
        die_at(reader->table->place, "the finding has no value in column 'before'");
    const bool is_missing = slice_is(finding.kind, "missing");
    key[KEY_MEASURE] = reader->cells[required_column(reader, "measure")];
    key[KEY_ENTRY] = reader->cells[required_column(reader, is_missing ? "previous" : "at")];
    key[KEY_IS_MISSING] = is_missing ? finding.kind : SLICE("");
    memcpy(key + KEY_COLUMNS, reader->cells, steps->key_names.count * sizeof *key);
    *(PlotFinding *)keyset_insert(&steps->findings, key, NULL) = finding;
}

Steps *steps_read(const char *path)
{
    Steps *steps = allocate(1, sizeof *steps);
    const ReaderOptions options = {0};
    Reader *reader = reader_open(&options, (Operands){&path, 1, true});
    const size_t key_count = required_column(reader, "measure");
    required_column(reader, "at");
    for (size_t i = 0; i < key_count; i++) {
        /* tstep adds a suffix to a key that has the name of one of its own columns. */
        Slice name = reader->names.items[i];
        if (slice_ends_with(name, "_key")) {
            const Slice bare = slice_head(name, name.size - strlen("_key"));
            name = list_find(&reader->names, bare) == NOT_FOUND ? name : bare;
        }
        list_add(&steps->key_names, arena_copy(&steps->arena, name));
    }
    steps->path = path;
    steps->findings =
        (KeySet){.width = KEY_COLUMNS + key_count, .payload_size = sizeof(PlotFinding)};
    Slice *key = arena_allocate(&steps->arena, steps->findings.width, sizeof *key);
    while (reader_next(reader))
        add_finding(steps, reader, key);
    reader_close(reader);
    return steps;
}

void steps_free(Steps *steps)
{
    if (!steps)
        return;
    list_release(&steps->key_names);
    keyset_release(&steps->findings);
    arena_release(&steps->arena);
    free(steps);
}

const SliceList *steps_key_names(const Steps *steps)
{
    return &steps->key_names;
}

/* Returns whether a finding has the key. */
static bool place_finding(Steps *steps, const Slice *key, const PlotValue *value)
{
    const size_t index = keyset_find(&steps->findings, key);
    if (index == NOT_FOUND)
        return false;
    PlotFinding *finding = keyset_payload(&steps->findings, index);
    finding->is_ambiguous |= finding->series != NOT_FOUND && finding->series != value->series;
    finding->series = value->series;
    finding->x = value->x;
    return true;
}

static void drop_ambiguous_findings(Steps *steps)
{
    size_t count = 0;
    for (size_t i = 0; i < steps->findings.count; i++) {
        PlotFinding *finding = keyset_payload(&steps->findings, i);
        if (finding->is_ambiguous) {
            finding->series = NOT_FOUND;
            count++;
        }
    }
    if (count)
        warning("left out %zu of the findings, because each fits several series" ADVICE
                "give tplot and tstep the same -g",
                count);
}

void steps_locate(Steps *steps, Chart *chart)
{
    const PlotData *data = chart->data;
    const size_t key_count = steps->key_names.count;
    size_t *dimensions = arena_allocate(&steps->arena, key_count, sizeof *dimensions);
    for (size_t i = 0; i < key_count; i++)
        dimensions[i] = data_find_dimension(data, steps->key_names.items[i]);
    const size_t entries[] = {data->x, data->entry};

    Slice *key = arena_allocate(&steps->arena, steps->findings.width, sizeof *key);
    bool has_match = false;
    for (PlotValue value; chart_next(chart, &value);) {
        key[KEY_MEASURE] = data->reader->names.items[value.measure];
        for (size_t i = 0; i < key_count; i++)
            key[KEY_COLUMNS + i] = value.cells[dimensions[i]];
        for (size_t i = 0; i < COUNT_OF(entries) && entries[i] != NOT_FOUND; i++) {
            key[KEY_ENTRY] = value.cells[entries[i]];
            key[KEY_IS_MISSING] = SLICE("");
            has_match |= place_finding(steps, key, &value);
            key[KEY_IS_MISSING] = SLICE("missing");
            has_match |= place_finding(steps, key, &value);
        }
    }
    if (steps->findings.count && !has_match && chart->settings->reader.tests.count == 0)
        warning("no finding in %s is for the values that are drawn" ADVICE
                "name its measure with -c, and its entries with -x",
                quoted(slice_of(steps->path)));
    drop_ambiguous_findings(steps);
    chart->steps = steps;
}

/* From the series' previous finding to its next one, or else to the series' ends. */
static Range levels_around(const Steps *steps, const Chart *chart, const PlotFinding *finding)
{
    Range span = chart_series(chart, finding->series)->x;
    for (size_t i = 0; i < steps->findings.count; i++) {
        const PlotFinding *other = keyset_payload(&steps->findings, i);
        if (other->series == finding->series && other->x < finding->x)
            span.min = fmax(span.min, other->x);
        if (other->series == finding->series && other->x > finding->x)
            span.max = fmin(span.max, other->x);
    }
    return span;
}

static double in_panel_unit(const PlotFinding *finding, double value, const ChartPanel *panel)
{
    const Unit unit = unit_parse(finding->unit);
    return unit_fits(unit, panel->unit) ? unit_convert(value, unit, panel->unit) : value;
}

/* The old level is dashed, and the new one is solid. A drift slopes from one to the other. */
static void plot_finding(Script *script, const PlotFinding *finding, Range span, const char *colour)
{
    const PanelFrame *frame = script->frame;
    const double factor = frame->x->factor, x = finding->x * factor;
    const double before = in_panel_unit(finding, finding->before, frame->panel) * frame->y->factor;
    const double after = in_panel_unit(finding, finding->after, frame->panel) * frame->y->factor;
    element_begin(script);
    if (isnan(after))
        element_add_segment(script, (Point){x, frame->y->range.min},
                            (Point){x, frame->y->range.max});
    else
        element_add_segment(script, (Point){span.min * factor, before}, (Point){x, before});
    element_plot_segments(script, STROKE_DASHED, FAINT_INK);
    if (isnan(after))
        return;

    const bool is_drift = slice_is(finding->kind, "drift");
    element_begin(script);
    if (!is_drift && script->metrics->has_graphics)
        element_add_segment(script, (Point){x, before}, (Point){x, after});
    element_add_segment(script, (Point){x, is_drift ? before : after},
                        (Point){span.max * factor, after});
    element_plot_segments(script, STROKE_THICK, colour);
}

static Slice describe_finding(Chart *chart, const ChartPanel *panel, const PlotFinding *finding)
{
    Arena *arena = &chart->arena;
    Buffer text = {0};
    if (isfinite(finding->change_frac))
        buffer_printf(&text, "%+.1f%% ", finding->change_frac * 100);
    if (!isnan(finding->after))
        buffer_printf(
            &text, "%s, %s to %s, ", finding->verdict.data,
            format_amount(arena, in_panel_unit(finding, finding->before, panel), panel->unit).data,
            format_amount(arena, in_panel_unit(finding, finding->after, panel), panel->unit).data);
    buffer_printf(&text, "%s at %s", finding->kind.data, finding->at.data);
    if (finding->commit.size)
        buffer_printf(&text, " (%s)", finding->commit.data);
    const Slice result = describe_value(chart, finding->series, SLICE(""), buffer_slice(&text));
    buffer_release(&text);
    return result;
}

void steps_draw(Chart *chart, Script *script)
{
    const Steps *steps = chart->steps;
    const ChartPanel *panel = script->frame->panel;
    size_t count = 0;
    for (size_t i = 0; i < steps->findings.count; i++) {
        const PlotFinding *finding = keyset_payload(&steps->findings, i);
        if (finding->series == NOT_FOUND || !columns_have(&panel->series, finding->series))
            continue;
        const Trend trend = trend_of_verdict(finding->verdict);
        plot_finding(script, finding, levels_around(steps, chart, finding), trend_colour(trend));
        if (++count <= MAX_FOOTNOTES)
            script_add_footnote(script, describe_finding(chart, panel, finding),
                                trend == TREND_OTHER ? NULL : trend_colour(trend));
    }
    if (count > MAX_FOOTNOTES)
        script_add_footnote(
            script, arena_printf(&chart->arena, "and %zu more", count - MAX_FOOTNOTES), NULL);
}

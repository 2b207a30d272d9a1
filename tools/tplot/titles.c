/* Names each series by what tells it apart, and each panel by what its series have in common. */
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

enum { MAX_NAMED_MEASURES = 2 };

Slice column_title(Arena *arena, Slice name)
{
    const ColumnInfo info = parse_column_name(name);
    if (!unit_is_known(info.unit) || info.role == ROLE_SPREAD)
        return name;
    const Slice stem = info.stem.size ? info.stem : slice_of(unit_quantity_name(info.unit));
    if (info.statistics.size == 0)
        return arena_copy(arena, stem);
    const Slice statistics = slice_skip(info.statistics, strlen("_"));
    return arena_printf(arena, "%.*s %.*s", (int)stem.size, stem.data, (int)statistics.size,
                        statistics.data);
}

static void add_words(Buffer *text, Slice words)
{
    if (text->size && words.size)
        buffer_add(text, SLICE(NAME_SEPARATOR));
    buffer_add(text, words);
}

/* A number is shown with its column's name, as in `batch=8`. */
static void add_cell(Buffer *text, const Dimension *dimension, Slice cell)
{
    if (!dimension_is_numeric(dimension) || cell.size == 0) {
        add_words(text, cell);
        return;
    }
    add_words(text, dimension->name);
    buffer_add_byte(text, '=');
    buffer_add(text, cell);
}

/* A label may have these parts: the series' cell in each group, and then its measure's name. */
static Slice label_part(const Chart *chart, size_t series, size_t part)
{
    const PlotData *data = chart->data;
    return part < data->groups.count
               ? chart_group_cell(chart, series, part)
               : data->reader->names.items[chart_series(chart, series)->measure];
}

static bool is_shared(const Chart *chart, const ChartPanel *panel, size_t part)
{
    const Slice first = label_part(chart, panel->series.items[0], part);
    for (size_t i = 1; i < panel->series.count; i++)
        if (!slice_equal(label_part(chart, panel->series.items[i], part), first))
            return false;
    return true;
}

/*
 * Goes from the last part to the first, and chooses each part that tells more series apart. With
 * -g, it chooses every part that varies. Series that the parts so far do not tell apart have the
 * same class.
 */
static void choose_parts(const Chart *chart, const ChartPanel *panel, bool *is_chosen)
{
    size_t *classes = allocate(panel->series.count, sizeof *classes);
    size_t class_count = 1;
    KeySet refined = {.width = 2};
    for (size_t part = chart->data->groups.count + 1; part-- > 0;) {
        for (size_t i = 0; i < panel->series.count; i++) {
            const Slice key[] = {index_as_key(&classes[i]),
                                 label_part(chart, panel->series.items[i], part)};
            classes[i] = keyset_add(&refined, key);
        }
        is_chosen[part] = refined.count > class_count ||
                          (chart->settings->groups_given && !is_shared(chart, panel, part));
        class_count = refined.count;
        keyset_reset(&refined);
    }
    keyset_release(&refined);
    free(classes);
}

static void label_series(Chart *chart, const ChartPanel *panel, Buffer *text)
{
    const PlotData *data = chart->data;
    const size_t measure = data->groups.count; /* the last part */
    bool *is_chosen = allocate(measure + 1, sizeof *is_chosen);
    choose_parts(chart, panel, is_chosen);
    for (size_t i = 0; i < panel->series.count; i++) {
        const size_t series = panel->series.items[i];
        text->size = 0;
        for (size_t part = 0; part < measure; part++)
            if (is_chosen[part])
                add_cell(text, &data->dimensions[data->groups.items[part]],
                         label_part(chart, series, part));
        if (is_chosen[measure])
            add_words(text, column_title(&chart->arena, label_part(chart, series, measure)));
        chart_series(chart, series)->label =
            text->size ? arena_copy(&chart->arena, buffer_slice(text)) : NO_NAME;
    }
    free(is_chosen);
}

/* Returns nothing if the panel has many measures, or if its measure is only called `value`. */
static Slice join_measure_names(Chart *chart, const ChartPanel *panel, Buffer *text)
{
    const SliceList *names = &chart->data->reader->names;
    ColumnList measures = {0};
    for (size_t i = 0; i < panel->series.count; i++)
        columns_add(&measures, chart_series(chart, panel->series.items[i])->measure);
    text->size = 0;
    for (size_t i = 0; measures.count <= MAX_NAMED_MEASURES && i < measures.count; i++) {
        buffer_add(text, i ? SLICE(" and ") : SLICE(""));
        buffer_add(text, column_title(&chart->arena, names->items[measures.items[i]]));
    }
    columns_release(&measures);
    const Slice joined = buffer_slice(text);
    return slice_is_folded(joined, "value") ? SLICE("") : arena_copy(&chart->arena, joined);
}

/* Adds a cell that all series of a panel share. In a long table, `metric` names the values. */
static void add_shared(ChartPanel *panel, Buffer *subtitle, const Dimension *dimension, Slice cell)
{
    if (dimension->info->known == KNOWN_METRIC && panel->y_name.size == 0)
        panel->y_name = cell;
    else if (dimension->info->known != KNOWN_X_NAME)
        add_cell(subtitle, dimension, cell);
}

static void describe_panel(Chart *chart, ChartPanel *panel, Buffer *subtitle)
{
    const PlotData *data = chart->data;
    const size_t first = panel->series.items[0];
    panel->y_name = join_measure_names(chart, panel, subtitle);

    subtitle->size = 0;
    for (size_t i = 0; i < data->keys.count; i++) {
        const size_t key = data->keys.items[i];
        const Dimension *dimension = &data->dimensions[key];
        if ((key != data->x || kind_ignores_x(chart->kind)) && key != data->split &&
            !dimension_varies(dimension) && !columns_have(&data->groups, key))
            add_shared(panel, subtitle, dimension, *keyset_key(&dimension->first_values, 0));
    }
    if (chart->settings->title) /* --title replaces the keys that are constant */
        subtitle->size = 0;
    for (size_t part = 0; part < data->groups.count; part++)
        if (data->groups.items[part] != data->split && is_shared(chart, panel, part))
            add_shared(panel, subtitle, &data->dimensions[data->groups.items[part]],
                       label_part(chart, first, part));
    panel->subtitle = arena_copy(&chart->arena, buffer_slice(subtitle));
    if (panel->y_name.size == 0)
        panel->y_name = slice_of(unit_quantity_name(panel->unit));
}

static Slice name_split(Chart *chart, size_t panel, Buffer *text)
{
    text->size = 0;
    add_cell(text, &chart->data->dimensions[chart->data->split], chart_split_cell(chart, panel));
    return text->size ? arena_copy(&chart->arena, buffer_slice(text)) : NO_NAME;
}

void assign_titles(Chart *chart)
{
    Buffer text = {0};
    for (size_t i = 0; i < chart->panels.count; i++) {
        ChartPanel *panel = chart_panel(chart, i);
        if (panel->series.count > 1)
            label_series(chart, panel, &text);
        describe_panel(chart, panel, &text);
        if (chart->data->split != NOT_FOUND)
            panel->split = name_split(chart, i, &text);
    }
    buffer_release(&text);
}

Slice describe_value(Chart *chart, size_t series, Slice where, Slice what)
{
    enum { MAX_NAME_WIDTH = 200 };
    Arena *arena = &chart->arena;
    Buffer text = {0};
    add_words(&text, chart_series(chart, series)->label);
    add_words(&text, where);
    const Slice name = fit_text(arena, buffer_slice(&text), MAX_NAME_WIDTH);
    buffer_release(&text);
    return arena_printf(arena, "%s%s%.*s", name.data, name.size ? ": " : "", (int)what.size,
                        what.data);
}

SliceList panel_legend(Chart *chart, const ChartPanel *panel)
{
    const size_t count = panel->series.count > 1 ? panel->series.count : 0;
    Slice *labels = arena_allocate(&chart->arena, count, sizeof *labels);
    for (size_t i = 0; i < count; i++)
        labels[i] = chart_series(chart, panel->series.items[i])->label;
    return (SliceList){.items = labels, .count = count};
}

/*
 * Bars: one for each series and value of x. They lie across the page, where long names can be read.
 * Bars that share a name form a cluster, in which colours tell them apart.
 */
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

enum { DEFAULT_CLUSTERS = 40 }; /* shown if there are too many bars and no --top */

typedef struct {
    const Pool *pool;
    size_t cluster, colour;
} Bar;

typedef enum { COLOUR_NONE, COLOUR_BY_SERIES, COLOUR_BY_X, COLOUR_BY_TREND } Colouring;

typedef struct {
    size_t index, bar_count;
    double length; /* of its longest bar */
} Cluster;

/* What one panel shows. The text is in the chart's arena. */
typedef struct {
    Bar bars[MAX_BARS]; /* from the top */
    RowLayout rows;
    size_t total_clusters; /* in the data */
    Colouring colouring;
    Slice legend[COLOUR_COUNT];
    const char *trend_colours[COLOUR_COUNT]; /* for each item of the legend */
    size_t legend_count;                     /* 0 if all bars have one colour */
} BarPanel;

/* Whether some bar is better or worse. Bars of `base` and `new` need their colours for that. */
static bool shows_trends(const Chart *chart, const Bar *bars, size_t count)
{
    bool has_trend = false;
    const size_t measure = chart_series(chart, bars[0].pool->series)->measure;
    for (size_t i = 0; i < count; i++) {
        if (chart_series(chart, bars[i].pool->series)->measure != measure)
            return false;
        has_trend |= bars[i].pool->trend != TREND_OTHER;
    }
    return has_trend;
}

/* Colours mark the series if they are few, else the values of x if those are few. */
static Colouring choose_colouring(const Bar *bars, size_t count, size_t series_count)
{
    if (series_count == 1 || series_count == count)
        return COLOUR_NONE;
    if (series_count <= COLOUR_COUNT)
        return COLOUR_BY_SERIES;
    KeySet x_values = {.width = 1};
    for (size_t i = 0; i < count && x_values.count <= COLOUR_COUNT; i++)
        keyset_add(&x_values, &bars[i].pool->name);
    const bool are_few = x_values.count > 1 && x_values.count <= COLOUR_COUNT;
    keyset_release(&x_values);
    return are_few ? COLOUR_BY_X : COLOUR_NONE;
}

/* Of the bar's series and its x, the colour shows one or neither. The name shows the rest. */
static void name_bar(Chart *chart, const Bar *bar, Colouring colouring, Slice *name, Slice *colour)
{
    const Slice label = chart_series(chart, bar->pool->series)->label;
    const Slice x = bar->pool->name.size ? bar->pool->name : NO_NAME;
    *colour = colouring == COLOUR_BY_TREND ? slice_of(trend_name(bar->pool->trend)) : SLICE("");
    if (colouring == COLOUR_BY_SERIES) {
        *name = x;
        *colour = label;
    } else if (colouring == COLOUR_BY_X) {
        *name = label;
        *colour = x;
    } else if (label.size && bar->pool->name.size) {
        *name = arena_printf(&chart->arena, "%s" NAME_SEPARATOR "%s", label.data, x.data);
    } else {
        *name = label.size ? label : x;
    }
}

static int compare_longest_first(const void *left, const void *right)
{
    const Cluster *a = left, *b = right;
    if (a->length != b->length)
        return a->length > b->length ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static int compare_colours(const void *left, const void *right)
{
    const Bar *a = left, *b = right;
    if (a->colour != b->colour)
        return a->colour < b->colour ? -1 : 1;
    return (a->pool->series > b->pool->series) - (a->pool->series < b->pool->series);
}

static void show_cluster(BarPanel *shown, const Bar *bars, size_t count, size_t cluster, Slice name)
{
    RowLayout *rows = &shown->rows;
    const size_t first = rows->row_count;
    for (size_t i = 0; i < count && rows->row_count < MAX_BARS; i++) {
        if (bars[i].cluster != cluster)
            continue;
        shown->bars[rows->row_count] = bars[i];
        rows->clusters[rows->row_count++] = rows->cluster_count;
    }
    qsort(shown->bars + first, rows->row_count - first, sizeof(Bar), compare_colours);
    rows->names[rows->cluster_count++] = name;
}

/* Keeps the table's order if all bars fit and there is no --top. Otherwise takes the longest. */
static void choose_clusters(BarPanel *shown, Chart *chart, const Bar *bars, size_t count,
                            const KeySet *names)
{
    Cluster *clusters = allocate(names->count, sizeof *clusters);
    for (const Bar *bar = bars; bar < bars + count; bar++) {
        Cluster *cluster = &clusters[bar->cluster];
        cluster->index = bar->cluster;
        cluster->bar_count++;
        cluster->length = fmax(cluster->length, fabs(pool_mean(bar->pool)));
    }
    size_t limit = MAX_BARS;
    if (chart->settings->top || count > MAX_BARS) {
        limit = chart->settings->top ? chart->settings->top : DEFAULT_CLUSTERS;
        qsort(clusters, names->count, sizeof *clusters, compare_longest_first);
    }
    for (size_t i = 0; i < names->count && i < limit; i++) {
        if (i > 0 && shown->rows.row_count + clusters[i].bar_count > MAX_BARS)
            break;
        const Slice name = arena_copy(&chart->arena, *keyset_key(names, clusters[i].index));
        show_cluster(shown, bars, count, clusters[i].index, name);
    }
    free(clusters);
}

/* Lists only the colours that are shown, and renumbers the bars' colours to match. */
static void make_legend(BarPanel *shown, Arena *arena, const KeySet *colours)
{
    for (size_t colour = 0; colour < colours->count; colour++) {
        bool is_shown = false;
        for (Bar *bar = shown->bars; bar < shown->bars + shown->rows.row_count; bar++) {
            if (bar->colour == colour) {
                bar->colour = shown->legend_count;
                shown->trend_colours[bar->colour] = trend_colour(bar->pool->trend);
                is_shown = true;
            }
        }
        if (is_shown)
            shown->legend[shown->legend_count++] = arena_copy(arena, *keyset_key(colours, colour));
    }
}

static void select_bars(BarPanel *shown, Chart *chart, const KeySet *pools, size_t panel,
                        bool has_colours)
{
    Bar *bars = allocate(pools->count, sizeof *bars);
    size_t count = 0;
    for (size_t i = 0; i < pools->count; i++) {
        const Pool *pool = keyset_payload(pools, i);
        if (chart_series(chart, pool->series)->panel == panel)
            bars[count++].pool = pool;
    }

    Colouring colouring = COLOUR_NONE;
    if (shows_trends(chart, bars, count))
        colouring = COLOUR_BY_TREND;
    else if (has_colours)
        colouring = choose_colouring(bars, count, chart_panel(chart, panel)->series.count);
    KeySet names = {.width = 1}, colours = {.width = 1};
    for (Bar *bar = bars; bar < bars + count; bar++) {
        Slice name, colour;
        name_bar(chart, bar, colouring, &name, &colour);
        bar->cluster = keyset_add(&names, &name);
        bar->colour = has_colours ? keyset_add(&colours, &colour) : 0;
    }
    *shown = (BarPanel){.total_clusters = names.count, .colouring = colouring};
    choose_clusters(shown, chart, bars, count, &names);
    if (colouring != COLOUR_NONE && has_colours)
        make_legend(shown, &chart->arena, &colours);
    keyset_release(&names);
    keyset_release(&colours);
    free(bars);
}

/* The ends of a bar's thin line: its deviation with --spread, else the range of its rows. */
static Range bar_extent(const Chart *chart, const Pool *pool)
{
    if (!chart->settings->shows_spread)
        return (Range){pool->values.min, pool->values.max};
    Range range = EMPTY_RANGE;
    include_error_bar(&range, pool_mean(pool), pool_deviation(pool), chart->log_y);
    return range;
}

/* Text has no colours, so there the amount is followed by the verdict. */
static Slice bar_amount(Chart *chart, const Script *script, const BarPanel *shown, const Pool *pool)
{
    const ChartSeries *series = chart_series(chart, pool->series);
    const KnownColumn known = chart->data->reader->roles.columns[series->measure].known;
    const bool has_plus = (known == KNOWN_CHANGE || known == KNOWN_DELTA) && pool_mean(pool) > 0;
    const bool has_verdict = shown->colouring == COLOUR_BY_TREND && pool->trend != TREND_OTHER &&
                             !script->metrics->has_graphics;
    const double deviation = chart->settings->shows_spread ? pool_deviation(pool) : NAN;
    const Slice amount = format_spread(&chart->arena, pool_mean(pool), deviation,
                                       chart_panel(chart, series->panel)->unit);
    return arena_printf(&chart->arena, "%s%s%s%s", has_plus ? "+" : "", amount.data,
                        has_verdict ? " " : "", has_verdict ? trend_name(pool->trend) : "");
}

static bool has_repeated_rows(const BarPanel *shown)
{
    for (size_t i = 0; i < shown->rows.row_count; i++)
        if (shown->bars[i].pool->values.count > 1)
            return true;
    return false;
}

static Slice describe_bars(const Script *script, const BarPanel *shown)
{
    const char *means = "";
    if (script->settings->shows_spread)
        means = script->metrics->has_graphics ? SPREAD_NOTE : "± 1 standard deviation";
    else if (has_repeated_rows(shown))
        means = script->metrics->has_graphics ? "means of repeated rows, with their ranges"
                                              : "means of repeated rows";
    if (shown->rows.cluster_count == shown->total_clusters)
        return slice_of(means);
    return arena_printf(script->arena, "the largest %zu of %zu%s%s", shown->rows.cluster_count,
                        shown->total_clusters, *means ? "; " : "", means);
}

/* Each row has a bar's line, its start and its end. */
static void plot_bars_of_colour(Script *script, const BarPanel *shown, size_t colour)
{
    const ChartAxis *axis = script->frame->x;
    element_begin(script);
    for (size_t i = 0; i < shown->rows.row_count; i++)
        if (shown->bars[i].colour == colour)
            buffer_printf(&script->data, "%g %.12g %.12g\n", shown->rows.row_lines[i],
                          axis->is_log ? axis->range.min : 0,
                          pool_mean(shown->bars[i].pool) * axis->factor);
    element_plot(script, colour, PLOT_BARS,
                 script->metrics->has_graphics ? "3:1:2:3:($1 - 0.42):($1 + 0.42)" : "3:1:2:3:1:1");
}

static void plot_extents(const Chart *chart, Script *script, const BarPanel *shown)
{
    const double factor = script->frame->x->factor;
    element_begin(script);
    for (size_t i = 0; i < shown->rows.row_count; i++) {
        const Range extent = bar_extent(chart, shown->bars[i].pool);
        const double line = shown->rows.row_lines[i];
        if (extent.min < extent.max)
            element_add_error_bar(script, (Point){extent.min * factor, line},
                                  (Point){extent.max * factor, line});
    }
    element_plot_segments(script, STROKE_THIN, INK);
}

static void draw_bar_panel(Chart *chart, Script *script, BarPanel *shown, const ChartPanel *panel)
{
    const bool has_graphics = script->metrics->has_graphics;
    RowLayout *rows = &shown->rows;
    Slice amounts[MAX_BARS] = {{0}};
    double ends[MAX_BARS] = {0};
    Range range = chart->log_y ? EMPTY_RANGE : (Range){0, 0};
    for (size_t i = 0; i < rows->row_count; i++) {
        const Pool *pool = shown->bars[i].pool;
        const Range extent = bar_extent(chart, pool);
        amounts[i] = bar_amount(chart, script, shown, pool);
        ends[i] = fmax(has_graphics ? extent.max : pool_mean(pool), 0);
        range_include(&range, chart->log_y ? extent.min / 2 : extent.min);
        range_include(&range, extent.max);
    }
    rows_lay_out(rows, script);
    const ChartAxis axis = rows_axis(rows, chart, script, panel, range, amounts);
    const PanelFrame frame = {
        .panel = panel,
        .heading = arena_printf(&chart->arena, "%.*s by %.*s", (int)panel->y_name.size,
                                panel->y_name.data, (int)panel->x_name.size, panel->x_name.data),
        .note = describe_bars(script, shown),
        .x = &axis,
        .indent = rows->indent,
        .lines = rows->lines,
        .legend = {.items = shown->legend, .count = shown->legend_count},
        .colours = shown->colouring == COLOUR_BY_TREND ? shown->trend_colours : NULL,
    };
    script_begin_panel(script, &frame);
    rows_add_labels(rows, script, amounts, ends);
    for (size_t colour = 0; colour == 0 || colour < shown->legend_count; colour++)
        plot_bars_of_colour(script, shown, colour);
    if (has_graphics)
        plot_extents(chart, script, shown);
    for (size_t i = 0; script_has_tooltips(script) && i < rows->row_count; i++) {
        const Pool *pool = shown->bars[i].pool;
        element_add_row_tooltip(script, rows->row_lines[i],
                                describe_value(chart, pool->series, pool->name, amounts[i]));
    }
    script_end_panel(script);
}

void draw_bars(Chart *chart, Script *script)
{
    KeySet pools = gather_pools(chart, SIZE_MAX);
    size_t drawn = 0;
    for (size_t i = 0; i < chart->panels.count; i++) {
        BarPanel shown;
        select_bars(&shown, chart, &pools, i, script->metrics->has_graphics);
        draw_bar_panel(chart, script, &shown, chart_panel(chart, i));
        drawn += shown.rows.row_count;
    }
    if (drawn < pools.count && !chart->settings->top)
        warning("drew only the largest %zu of %zu bars" ADVICE "choose with --top or --where",
                drawn, pools.count);
    keyset_release(&pools);
}

/* Cumulative distributions: for each value, the share of its series that is no larger. */
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

enum { MAX_SERIES_STEPS = 400, MAX_CHART_STEPS = 9600 };
enum { TAIL_DIVISOR = 4 }; /* near each end, a step is at most this part of the way to that end */
enum { MAX_FOOTNOTES = 4 };

static const struct {
    double percent;
    bool is_in_footnote;
} percentiles[] = {{1, false}, {10, false}, {25, false}, {50, true},   {75, false},
                   {90, true}, {95, false}, {99, true},  {99.9, false}};

typedef struct {
    Point *steps; /* each is a value, and the share of the values up to its rank */
    size_t count, capacity;
    double percentiles[COUNT_OF(percentiles)];
} Curve;

/* A long series skips ranks, but fewer in its tails, where values lie far apart. */
static uint64_t next_rank(uint64_t rank, uint64_t count, size_t budget)
{
    const uint64_t to_end = rank < count - rank ? rank : count - rank;
    const uint64_t even = (count + budget - 1) / budget, fine = 1 + to_end / TAIL_DIVISOR;
    return rank + (even < fine ? even : fine);
}

/* The caller frees `steps`. Ranks can be read only forwards, so percentiles are read on the way. */
static Curve read_curve(SortedValues *sorted, size_t budget)
{
    const uint64_t count = sorted->ranks.count;
    Curve curve = {0};
    size_t next = 0;
    for (uint64_t rank = 0; rank < count; rank = next_rank(rank, count, budget)) {
        for (; next < COUNT_OF(percentiles); next++) {
            const double position = percentiles[next].percent / 100 * (double)(count - 1);
            if (position > (double)rank)
                break;
            curve.percentiles[next] = sorted_value(sorted, position);
        }
        const double value = sorted_value(sorted, (double)rank);
        if (curve.count == 0 || curve.steps[curve.count - 1].x != value)
            curve.steps = grow(curve.steps, &curve.capacity, ++curve.count, sizeof(Point));
        curve.steps[curve.count - 1] = (Point){value, (double)(rank + 1) / (double)count};
    }
    return curve;
}

static ChartAxis share_axis(Chart *chart, const Script *script, const ChartPanel *panel)
{
    AxisRequest request = {.range = {0, 1.02},
                           .name = SLICE("values at or below"),
                           .unit = parse_column_name(SLICE("share_frac")).unit,
                           .length = script->plot_lines,
                           .is_log = chart->settings->log_y};
    if (request.is_log) {
        request.range = (Range){0.5, 1};
        for (size_t i = 0; i < panel->series.count; i++)
            range_include(&request.range,
                          1 / (double)chart_series(chart, panel->series.items[i])->count);
    }
    return axis_of_numbers(chart, &request);
}

static void plot_curve(Script *script, size_t index, const Curve *curve)
{
    const PanelFrame *frame = script->frame;
    const bool needs_marks = !script->metrics->has_graphics && frame->legend.count;
    double share = frame->y->range.min;
    element_begin(script);
    for (const Point *step = curve->steps; step < curve->steps + curve->count; step++) {
        const double x = step->x * frame->x->factor;
        buffer_printf(&script->data, "%.12g %.12g\n", x, share);
        share = step->y * frame->y->factor;
        buffer_printf(&script->data, "%.12g %.12g\n", x, share);
    }
    element_plot(script, index, needs_marks ? PLOT_MARKED_LINE : PLOT_LINE, "1:2");
}

/* Each percentile gets a tooltip. If the series are few, some are also listed below the panel. */
static void describe_percentiles(Chart *chart, Script *script, size_t series, const Curve *curve)
{
    const PanelFrame *frame = script->frame;
    Arena *arena = &chart->arena;
    Buffer footnote = {0};
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        const Slice name = arena_printf(arena, "p%g", percentiles[i].percent);
        const Slice amount = format_amount(arena, curve->percentiles[i], frame->panel->unit);
        const Point at = {curve->percentiles[i] * frame->x->factor,
                          percentiles[i].percent / 100 * frame->y->factor};
        if (at.y >= frame->y->range.min)
            element_add_tooltip(script, at, describe_value(chart, series, name, amount));
        if (percentiles[i].is_in_footnote)
            buffer_printf(&footnote, "%s%s %s", footnote.size ? ", " : "", name.data, amount.data);
    }
    if (frame->panel->series.count <= MAX_FOOTNOTES)
        script_add_footnote(
            script, describe_value(chart, series, SLICE(""), buffer_slice(&footnote)), NULL);
    buffer_release(&footnote);
}

static void draw_cdf_panel(Chart *chart, Script *script, const ChartPanel *panel,
                           const Curve *curves)
{
    AxisRequest request = value_axis_request(chart, panel);
    request.length = script_plot_columns(script);
    request.is_horizontal = true;
    if (!request.is_log)
        request.range = range_pad(panel->y, 50);
    const ChartAxis x = axis_of_numbers(chart, &request), y = share_axis(chart, script, panel);
    const PanelFrame frame = {
        .panel = panel,
        .heading = arena_printf(&chart->arena, "cumulative distribution of %.*s",
                                (int)panel->y_name.size, panel->y_name.data),
        .x = &x,
        .y = &y,
        .legend = panel_legend(chart, panel),
    };
    script_begin_panel(script, &frame);
    for (size_t i = 0; i < panel->series.count; i++) {
        const size_t series = panel->series.items[i];
        plot_curve(script, i, &curves[series]);
        describe_percentiles(chart, script, series, &curves[series]);
    }
    script_end_panel(script);
}

void draw_cdfs(Chart *chart, Script *script)
{
    const size_t count = chart->series.count;
    Curve *curves = allocate(count, sizeof *curves);
    SortedValues sorted = sort_values(chart);
    for (size_t i = 0; i < count; i++) {
        sorted_select(&sorted, chart, i);
        curves[i] =
            read_curve(&sorted, chart_series_budget(chart, MAX_SERIES_STEPS, MAX_CHART_STEPS));
    }
    sorter_free(sorted.sorter);

    for (size_t i = 0; i < chart->panels.count; i++)
        draw_cdf_panel(chart, script, chart_panel(chart, i), curves);
    for (size_t i = 0; i < count; i++)
        free(curves[i].steps);
    free(curves);
}

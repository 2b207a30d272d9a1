/*
 * Tukey's box plots, one for each series. The values are sorted for the quartiles, and then read
 * again for the whiskers and the outliers, which depend on the quartiles.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

/* The panel's range is cut into cells. Each box keeps its farthest outlier in each cell. */
enum { OUTLIER_CELLS = 64 };

static const double whisker_reach = 1.5; /* in interquartile ranges */
static const double half_height = 0.36;  /* of a box, in lines */

typedef struct {
    double q1, median, q3;
    Range whiskers, all;
    double outliers[OUTLIER_CELLS]; /* NaN for none */
} Box;

static void read_quartiles(Chart *chart, Box *boxes)
{
    SortedValues sorted = sort_values(chart);
    for (size_t i = 0; i < chart->series.count; i++) {
        Box *box = &boxes[i];
        sorted_select(&sorted, chart, i);
        const double last = (double)(sorted.ranks.count - 1);
        box->q1 = sorted_value(&sorted, last / 4);
        box->median = sorted_value(&sorted, last / 2);
        box->q3 = sorted_value(&sorted, last * 3 / 4);
        box->whiskers = box->all = (Range){box->q1, box->q3};
        for (size_t cell = 0; cell < OUTLIER_CELLS; cell++)
            box->outliers[cell] = NAN;
    }
    sorter_free(sorted.sorter);
}

static void add_to_box(Box *box, double value, Range range, bool is_log)
{
    const double reach = whisker_reach * (box->q3 - box->q1);
    range_include(&box->all, value);
    if (value >= box->q1 - reach && value <= box->q3 + reach) {
        range_include(&box->whiskers, value);
        return;
    }
    double *kept =
        &box->outliers[(size_t)(range_share(range, value, is_log) * (OUTLIER_CELLS - 1))];
    if (isnan(*kept) || fabs(value - box->median) > fabs(*kept - box->median))
        *kept = value;
}

/* Text has no fill to draw the median on, so there it is a label. */
static void plot_medians(Script *script, const RowLayout *rows, const Box *boxes)
{
    element_begin(script);
    for (size_t i = 0; i < rows->row_count; i++) {
        const double x = boxes[i].median * script->frame->x->factor, line = rows->row_lines[i];
        if (script->metrics->has_graphics)
            element_add_segment(script, (Point){x, line - half_height},
                                (Point){x, line + half_height});
        else
            buffer_printf(&script->body, "set label '|' at first %.12g, first %g front\n", x, line);
    }
    element_plot_segments(script, STROKE_THICK, INK);
}

static void plot_boxes(Script *script, const RowLayout *rows, const Box *boxes)
{
    const double factor = script->frame->x->factor;
    const bool has_graphics = script->metrics->has_graphics;
    element_begin(script);
    for (size_t i = 0; i < rows->row_count; i++)
        for (size_t cell = 0; cell < OUTLIER_CELLS; cell++)
            if (!isnan(boxes[i].outliers[cell]))
                buffer_printf(&script->data, "%.12g %g\n", boxes[i].outliers[cell] * factor,
                              rows->row_lines[i]);
    element_plot(script, 0, PLOT_DOTS, "1:2");

    element_begin(script);
    for (size_t i = 0; i < rows->row_count; i++)
        element_add_error_bar(script, (Point){boxes[i].whiskers.min * factor, rows->row_lines[i]},
                              (Point){boxes[i].whiskers.max * factor, rows->row_lines[i]});
    element_plot_segments(script, STROKE_THIN, FAINT_INK);

    element_begin(script);
    const double half = has_graphics ? half_height : 0;
    for (size_t i = 0; i < rows->row_count; i++)
        buffer_printf(&script->data, "%.12g %g %.12g %.12g %g %g\n", boxes[i].median * factor,
                      rows->row_lines[i], boxes[i].q1 * factor, boxes[i].q3 * factor,
                      rows->row_lines[i] - half, rows->row_lines[i] + half);
    element_plot(script, 0, PLOT_BARS, "1:2:3:4:5:6");
    plot_medians(script, rows, boxes);
}

static Slice describe_box(Chart *chart, size_t series, const Box *box, Unit unit)
{
    Arena *arena = &chart->arena;
    const Slice figures = arena_printf(
        arena, "min %s, p25 %s, median %s, p75 %s, max %s, count %" PRIu64,
        format_amount(arena, box->all.min, unit).data, format_amount(arena, box->q1, unit).data,
        format_amount(arena, box->median, unit).data, format_amount(arena, box->q3, unit).data,
        format_amount(arena, box->all.max, unit).data, chart_series(chart, series)->count);
    return describe_value(chart, series, SLICE(""), figures);
}

static void draw_box_panel(Chart *chart, Script *script, const ChartPanel *panel, const Box *all)
{
    static const char *const light_blue[] = {"56b4e9"}; /* the median shows on it */
    const size_t count = panel->series.count;
    RowLayout rows = {.cluster_count = count, .row_count = count};
    Box *boxes = allocate(count, sizeof *boxes);
    Slice amounts[MAX_BARS] = {{0}};
    double ends[MAX_BARS] = {0};
    const double ratio = panel->y.max / panel->y.min;
    const Range range = chart->log_y ? (Range){panel->y.min, panel->y.max * pow(ratio, 1.0 / 30)}
                                     : range_pad(panel->y, 30);
    for (size_t i = 0; i < count; i++) {
        const size_t series = panel->series.items[i];
        boxes[i] = all[series];
        rows.names[i] = chart_series(chart, series)->label;
        rows.clusters[i] = i;
        amounts[i] = format_amount(&chart->arena, boxes[i].median, panel->unit);
        ends[i] = range.max;
    }
    rows_lay_out(&rows, script);
    const ChartAxis axis = rows_axis(&rows, chart, script, panel, range, amounts);
    const PanelFrame frame = {
        .panel = panel,
        .heading = arena_printf(&chart->arena, "distribution of %.*s", (int)panel->y_name.size,
                                panel->y_name.data),
        .note = SLICE("boxes: p25 to p75; numbers: medians"),
        .x = &axis,
        .indent = rows.indent,
        .lines = rows.lines,
        .colours = light_blue,
    };
    script_begin_panel(script, &frame);
    rows_add_labels(&rows, script, amounts, ends);
    plot_boxes(script, &rows, boxes);
    for (size_t i = 0; script_has_tooltips(script) && i < count; i++)
        element_add_row_tooltip(
            script, rows.row_lines[i],
            describe_box(chart, panel->series.items[i], &boxes[i], panel->unit));
    script_end_panel(script);
    free(boxes);
}

void draw_boxes(Chart *chart, Script *script)
{
    Box *boxes = allocate(chart->series.count, sizeof *boxes);
    read_quartiles(chart, boxes);
    for (PlotValue value; chart_next(chart, &value);) {
        const ChartPanel *panel = chart_panel(chart, chart_series(chart, value.series)->panel);
        add_to_box(&boxes[value.series], value.y, panel->y, chart->log_y);
    }
    for (size_t i = 0; i < chart->panels.count; i++)
        draw_box_panel(chart, script, chart_panel(chart, i), boxes);
    free(boxes);
}

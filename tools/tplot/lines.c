/* Lines and points. A long series is downsampled while it is read. */
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

enum { MAX_SERIES_POINTS = 4000, MAX_CHART_POINTS = 48000 };
enum { MAX_MARKED_POINTS = 40 }; /* more marks would crowd their line */
enum { MAX_SERIES_TOOLTIPS = 120, MAX_CHART_TOOLTIPS = 1440 };

/* Sizes, and powers of two, that span these factors get a logarithmic axis. */
enum { SWEEP_RATIO = 100, DOUBLING_RATIO = 16 };

typedef struct {
    double x, y;
    double deviation; /* NaN if there is none */
} PlotPoint;

/*
 * The points of one series. If there are too many, they are laid on a grid. Each column of the grid
 * keeps its lowest and its highest point, so no peak is lost, whatever the order of x. For a
 * scatter plot, each cell of the grid also keeps one point.
 */
typedef struct {
    PlotPoint *points; /* on a grid, the slots of each column in turn; an empty slot has y = NaN */
    size_t count;
    size_t columns, slots_per_column; /* 0 if every point is kept */
    Range x, y; /* that the grid covers, as logarithms on a logarithmic axis */
    bool log_x, log_y;
} Downsampler;

enum { SLOT_MIN, SLOT_MAX, SLOT_FIRST_CELL };

static Range grid_range(Range range, bool is_log)
{
    return is_log ? (Range){log(range.min), log(range.max)} : range;
}

/* The caller frees `points`. */
static Downsampler downsampler_make(const Chart *chart, const ChartSeries *series, bool log_x,
                                    bool is_scatter)
{
    const size_t budget = chart_series_budget(chart, MAX_SERIES_POINTS, MAX_CHART_POINTS);
    if (series->count <= budget)
        return (Downsampler){.points = allocate((size_t)series->count, sizeof(PlotPoint))};

    const size_t slots = SLOT_FIRST_CELL + (is_scatter ? (size_t)sqrt((double)budget / 3) : 0);
    Downsampler sampler = {
        .count = budget / slots * slots,
        .columns = budget / slots,
        .slots_per_column = slots,
        .x = grid_range(series->x, log_x),
        .y = grid_range(chart_panel(chart, series->panel)->y, chart->log_y),
        .log_x = log_x,
        .log_y = chart->log_y,
    };
    sampler.points = allocate(sampler.count, sizeof(PlotPoint));
    for (size_t i = 0; i < sampler.count; i++)
        sampler.points[i].y = NAN;
    return sampler;
}

static size_t grid_index(double value, Range range, bool is_log, size_t count)
{
    const double share = ((is_log ? log(value) : value) - range.min) / (range.max - range.min);
    if (share >= 1)
        return count - 1;
    return share > 0 ? (size_t)(share * (double)count) : 0;
}

static void downsampler_add(Downsampler *sampler, PlotPoint point)
{
    if (sampler->columns == 0) {
        sampler->points[sampler->count++] = point;
        return;
    }
    const size_t column = grid_index(point.x, sampler->x, sampler->log_x, sampler->columns);
    const size_t cells = sampler->slots_per_column - SLOT_FIRST_CELL;
    PlotPoint *slots = sampler->points + column * sampler->slots_per_column;
    const bool is_empty = isnan(slots[SLOT_MIN].y);
    if (is_empty || point.y < slots[SLOT_MIN].y)
        slots[SLOT_MIN] = point;
    if (is_empty || point.y >= slots[SLOT_MAX].y)
        slots[SLOT_MAX] = point;
    if (cells)
        slots[SLOT_FIRST_CELL + grid_index(point.y, sampler->y, sampler->log_y, cells)] = point;
}

static int compare_points(const void *left, const void *right)
{
    const PlotPoint *a = left, *b = right;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    return (a->y > b->y) - (a->y < b->y);
}

/* Leaves `count` points, in order of x. */
static void downsampler_finish(Downsampler *sampler)
{
    PlotPoint *points = sampler->points;
    size_t filled = 0;
    for (size_t i = 0; i < sampler->count; i++)
        if (!isnan(points[i].y))
            points[filled++] = points[i];
    qsort(points, filled, sizeof *points, compare_points);
    if (sampler->columns == 0)
        return;

    /* One point may have filled several slots. */
    sampler->count = 0;
    for (size_t i = 0; i < filled; i++)
        if (i == 0 || compare_points(&points[i], &points[sampler->count - 1]) != 0)
            points[sampler->count++] = points[i];
}

static AxisRequest x_axis_request(Chart *chart, const ChartPanel *panel)
{
    AxisRequest request = {.range = panel->x,
                           .name = column_title(&chart->arena, panel->x_name),
                           .unit = parse_column_name(panel->x_name).unit,
                           .is_horizontal = true};
    const bool is_size_sweep = request.unit.quantity == QUANTITY_BYTES && panel->x.min >= 1e-3 &&
                               panel->x.max >= SWEEP_RATIO * panel->x.min;
    const bool doubles = panel->x_doubles && panel->x.max >= DOUBLING_RATIO * panel->x.min;
    request.is_log =
        chart->log_x || (chart->data->x_type == X_NUMBER && (is_size_sweep || doubles));
    return request;
}

static bool has_integer_x(const ChartPanel *panel, const Downsampler *samplers)
{
    for (size_t i = 0; i < panel->series.count; i++) {
        const Downsampler *sampler = &samplers[panel->series.items[i]];
        for (size_t j = 0; j < sampler->count; j++)
            if (sampler->points[j].x != floor(sampler->points[j].x))
                return false;
    }
    return true;
}

static ChartAxis x_axis(Chart *chart, const ChartPanel *panel, const Downsampler *samplers,
                        size_t columns)
{
    if (chart->data->x_type == X_DATE)
        return axis_of_dates(chart, panel->x, panel->x_name, columns);
    if (chart->data->x_type == X_TEXT)
        return axis_of_categories(chart, panel->x_name, columns);
    AxisRequest request = x_axis_request(chart, panel);
    request.length = columns;
    request.is_integer = !unit_is_known(request.unit) && has_integer_x(panel, samplers);
    if (!request.is_log)
        request.range = range_pad(panel->x, 50);
    return axis_of_numbers(chart, &request);
}

/* Zero is shown, unless that would squeeze the values into a narrow band. */
static ChartAxis y_axis(Chart *chart, const ChartPanel *panel, const Downsampler *samplers,
                        size_t lines)
{
    AxisRequest request = value_axis_request(chart, panel);
    request.length = lines;
    request.ends_on_tick = true;
    if (chart->settings->shows_spread) /* the rows are not drawn, only their means */
        request.range = EMPTY_RANGE;
    for (size_t i = 0; i < panel->series.count; i++) {
        const Downsampler *sampler = &samplers[panel->series.items[i]];
        for (const PlotPoint *point = sampler->points; point < sampler->points + sampler->count;
             point++)
            include_error_bar(&request.range, point->y, point->deviation, request.is_log);
    }
    if (!request.is_log && request.range.min > 0 && request.range.min < request.range.max / 2)
        request.range.min = 0;
    return axis_of_numbers(chart, &request);
}

/* Whether a third of the points repeat an x. A line through them would be a zigzag. */
static bool repeats_x(const Downsampler *sampler)
{
    size_t repeats = 0;
    for (size_t i = 1; i < sampler->count; i++)
        if (sampler->points[i].x == sampler->points[i - 1].x)
            repeats++;
    return sampler->columns == 0 && 3 * repeats >= sampler->count;
}

static PlotStyle choose_style(const Script *script, const Downsampler *sampler, bool is_scatter,
                              bool needs_marks)
{
    const bool is_sparse =
        sampler->count <= MAX_MARKED_POINTS && 2 * sampler->count <= script->columns;
    if (is_scatter)
        return is_sparse ? PLOT_MARKS : PLOT_DOTS;
    return is_sparse || needs_marks ? PLOT_MARKED_LINE : PLOT_LINE;
}

static Slice line_heading(Chart *chart, const ChartPanel *panel)
{
    const Slice x = x_axis_request(chart, panel).name, y = panel->y_name;
    const bool is_time =
        chart->data->x_type == X_DATE || parse_column_name(panel->x_name).role == ROLE_TIMESTAMP;
    if (is_time && !slice_is(y, "time"))
        return arena_printf(&chart->arena, "%.*s over time", (int)y.size, y.data);
    return arena_printf(&chart->arena, "%.*s by %.*s", (int)y.size, y.data, (int)x.size, x.data);
}

static Slice describe_x(Chart *chart, const ChartPanel *panel, double x)
{
    Arena *arena = &chart->arena;
    if (chart->data->x_type == X_DATE)
        return format_date(arena, x);
    if (chart->data->x_type == X_TEXT)
        return *keyset_key(&chart->categories, (size_t)x);
    return arena_printf(arena, "%.*s=%.14g", (int)panel->x_name.size, panel->x_name.data, x);
}

/* A long series has a tooltip only on the highest point of each stretch. */
static void add_tooltips(Chart *chart, Script *script, size_t series, const Downsampler *sampler)
{
    const PanelFrame *frame = script->frame;
    const size_t budget = chart_series_budget(chart, MAX_SERIES_TOOLTIPS, MAX_CHART_TOOLTIPS);
    const size_t stride = (sampler->count + budget - 1) / budget;
    for (size_t first = 0; first < sampler->count; first += stride) {
        const PlotPoint *top = &sampler->points[first];
        for (size_t i = first; i < first + stride && i < sampler->count; i++)
            top = sampler->points[i].y > top->y ? &sampler->points[i] : top;
        const Slice amount =
            format_spread(&chart->arena, top->y, top->deviation, frame->panel->unit);
        element_add_tooltip(
            script, (Point){top->x * frame->x->factor, top->y * frame->y->factor},
            describe_value(chart, series, describe_x(chart, frame->panel, top->x), amount));
    }
}

static void draw_error_bars(Script *script, size_t index, const Downsampler *sampler)
{
    const ChartAxis *x = script->frame->x, *y = script->frame->y;
    element_begin(script);
    for (const PlotPoint *point = sampler->points; point < sampler->points + sampler->count;
         point++) {
        if (isnan(point->deviation))
            continue;
        const double low = fmax((point->y - point->deviation) * y->factor, y->range.min);
        element_add_error_bar(
            script, (Point){point->x * x->factor, low},
            (Point){point->x * x->factor, (point->y + point->deviation) * y->factor});
    }
    element_plot_segments(script, STROKE_THIN, element_colour(script, index));
}

static void draw_line_panel(Chart *chart, Script *script, const ChartPanel *panel,
                            const Downsampler *samplers, bool is_scatter)
{
    const ChartAxis x = x_axis(chart, panel, samplers, script_plot_columns(script));
    const ChartAxis y = y_axis(chart, panel, samplers, script->plot_lines);
    const PanelFrame frame = {.panel = panel,
                              .heading = line_heading(chart, panel),
                              .note =
                                  chart->settings->shows_spread ? SLICE(SPREAD_NOTE) : SLICE(""),
                              .x = &x,
                              .y = &y,
                              .legend = panel_legend(chart, panel)};
    const bool needs_marks =
        !script->metrics->has_graphics && (panel->series.count > 1 || chart->steps);
    script_begin_panel(script, &frame);
    for (size_t i = 0; chart->settings->shows_spread && i < panel->series.count; i++)
        draw_error_bars(script, i, &samplers[panel->series.items[i]]);
    for (size_t i = 0; i < panel->series.count; i++) {
        const size_t series = panel->series.items[i];
        const Downsampler *sampler = &samplers[series];
        element_begin(script);
        for (size_t j = 0; j < sampler->count; j++)
            buffer_printf(&script->data, "%.14g %.12g\n", sampler->points[j].x * x.factor,
                          sampler->points[j].y * y.factor);
        const bool omits_line = is_scatter || (!chart->settings->kind && repeats_x(sampler));
        element_plot(script, i, choose_style(script, sampler, omits_line, needs_marks), "1:2");
        if (script_has_tooltips(script))
            add_tooltips(chart, script, series, sampler);
    }
    if (chart->steps)
        steps_draw(chart, script);
    script_end_panel(script);
}

static void collect_values(Chart *chart, Downsampler *samplers, bool is_scatter)
{
    for (size_t i = 0; i < chart->series.count; i++) {
        const ChartSeries *series = chart_series(chart, i);
        const bool log_x = x_axis_request(chart, chart_panel(chart, series->panel)).is_log;
        samplers[i] = downsampler_make(chart, series, log_x, is_scatter);
    }
    for (PlotValue value; chart_next(chart, &value);)
        downsampler_add(&samplers[value.series], (PlotPoint){value.x, value.y, NAN});
}

/* With --spread, the rows that have one x make one point, and every point is kept. */
static void collect_means(Chart *chart, Downsampler *samplers)
{
    KeySet pools = gather_pools(chart, MAX_SERIES_POINTS);
    const Pool *first = keyset_payload(&pools, 0), *end = first + pools.count;
    for (const Pool *pool = first; pool < end; pool++)
        samplers[pool->series].count++;
    for (size_t i = 0; i < chart->series.count; i++)
        samplers[i] = (Downsampler){.points = allocate(samplers[i].count, sizeof(PlotPoint))};
    for (const Pool *pool = first; pool < end; pool++)
        downsampler_add(&samplers[pool->series],
                        (PlotPoint){pool->x, pool_mean(pool), pool_deviation(pool)});
    keyset_release(&pools);
}

static void draw_series(Chart *chart, Script *script, bool is_scatter)
{
    const size_t count = chart->series.count;
    Downsampler *samplers = allocate(count, sizeof *samplers);
    if (chart->settings->shows_spread)
        collect_means(chart, samplers);
    else
        collect_values(chart, samplers, is_scatter);
    for (size_t i = 0; i < count; i++)
        downsampler_finish(&samplers[i]);

    for (size_t i = 0; i < chart->panels.count; i++)
        draw_line_panel(chart, script, chart_panel(chart, i), samplers, is_scatter);
    for (size_t i = 0; i < count; i++)
        free(samplers[i].points);
    free(samplers);
}

void draw_lines(Chart *chart, Script *script)
{
    draw_series(chart, script, false);
}

void draw_points(Chart *chart, Script *script)
{
    draw_series(chart, script, true);
}

/*
 * Histograms. The values are read twice: to choose the bins from a sample, and then to count them.
 * The series of a panel share its bins.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "core/memory.h"
#include "tplot.h"

enum { RESERVOIR_SIZE = 2048, MAX_BINS = 100, MIN_BINS = 5 };

/* On a logarithmic axis, the bins are of the values' logarithms. */
typedef struct {
    double reservoir[RESERVOIR_SIZE]; /* a uniform sample of the values */
    uint64_t seen;
    bool has_fractions;

    double start, width;
    size_t count;
    uint64_t below, above; /* values that lie too far out to be shown */
} Bins;

/* Rounding the edges can add a bin at each end. */
typedef uint64_t BinCounts[MAX_BINS + 2];

static double bin_scale(const Chart *chart, double value)
{
    return chart->log_y ? log10(value) : value;
}

/* Reservoir sampling (Algorithm R). SplitMix64 of the count is the random number, so runs agree. */
static void add_to_reservoir(Bins *bins, double value)
{
    uint64_t slot = bins->seen++;
    if (slot >= RESERVOIR_SIZE) {
        slot *= UINT64_C(0x9e3779b97f4a7c15);
        slot = (slot ^ slot >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        slot = (slot ^ slot >> 27) % bins->seen;
    }
    if (slot < RESERVOIR_SIZE)
        bins->reservoir[slot] = value;
    bins->has_fractions |= value != floor(value);
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* A few far values, such as a warm-up, would leave all the rest in one bin. */
static Range without_far_tails(Range whole, const double *sorted, size_t count)
{
    const Range core = {sorted[count / 50], sorted[count - 1 - count / 50]};
    const double span = core.max - core.min;
    if (span > 0 && whole.max > core.max + 4 * span)
        whole.max = core.max + span / 2;
    if (span > 0 && whole.min < core.min - 4 * span)
        whole.min = core.min - span / 2;
    return whole;
}

/* The Freedman-Diaconis width, limited to between MIN_BINS and `max_bins` bins, and rounded. */
static void choose_bins(Bins *bins, Range range, bool is_log, size_t max_bins)
{
    const size_t count = bins->seen < RESERVOIR_SIZE ? (size_t)bins->seen : RESERVOIR_SIZE;
    double *sorted = bins->reservoir;
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    if (!is_log)
        range = without_far_tails(range, sorted, count);

    const double span = range.max - range.min, size = fmax(fabs(range.min), fabs(range.max));
    const double ideal = 2 * (sorted[count * 3 / 4] - sorted[count / 4]) / cbrt((double)bins->seen);
    const double width = fmax(fmin(ideal, span / MIN_BINS) / 1.5, span / (double)max_bins);
    if (span > 0) /* the edges must still differ when they are printed */
        bins->width = round_step(fmax(width, fmax(size * 1e-9, 1e-100)));
    else
        bins->width = round_step(size > 1e-100 ? size / 100 : 1);

    /* Small whole numbers each get a bin that is centred on them. */
    const bool is_discrete = !bins->has_fractions && !is_log && bins->width <= 1;
    if (is_discrete)
        bins->width = 1;
    bins->start =
        is_discrete ? floor(range.min) - 0.5 : floor(range.min / bins->width) * bins->width;
    bins->count = (size_t)fmin((range.max - bins->start) / bins->width + 1 + 1e-6, MAX_BINS + 2);
}

/* A value on an edge belongs to the bin above, even if the division comes out slightly short. */
static void count_value(Bins *bins, uint64_t *counts, double value)
{
    const double bin = floor((value - bins->start) / bins->width + 1e-6);
    if (bin < 0)
        bins->below++;
    else if (bin >= (double)bins->count)
        bins->above++;
    else
        counts[(size_t)bin]++;
}

static double bin_edge(const Chart *chart, const Bins *bins, double bin)
{
    const double position = bins->start + bin * bins->width;
    return chart->log_y ? pow(10, position) : position;
}

static Slice describe_tails(Chart *chart, const ChartPanel *panel, const Bins *bins)
{
    Arena *arena = &chart->arena;
    if (!bins->below && !bins->above)
        return SLICE("");
    const Slice below = arena_printf(arena, "%" PRIu64 " lower, down to %s", bins->below,
                                     format_amount(arena, panel->y.min, panel->unit).data);
    const Slice above = arena_printf(arena, "%" PRIu64 " higher, up to %s", bins->above,
                                     format_amount(arena, panel->y.max, panel->unit).data);
    return arena_printf(arena, "not shown: %s%s%s", bins->below ? below.data : "",
                        bins->below && bins->above ? "; " : "", bins->above ? above.data : "");
}

static ChartAxis count_axis(Chart *chart, const Script *script, const ChartPanel *panel,
                            BinCounts *counts)
{
    const bool is_log = chart->settings->log_y;
    AxisRequest request = {.range = {is_log ? 0.7 : 0, 1},
                           .name = SLICE("count"),
                           .length = script->plot_lines,
                           .is_log = is_log,
                           .is_integer = true,
                           .ends_on_tick = true};
    for (size_t i = 0; i < panel->series.count; i++)
        for (size_t bin = 0; bin < COUNT_OF(*counts); bin++)
            request.range.max =
                fmax(request.range.max, (double)counts[panel->series.items[i]][bin]);
    return axis_of_numbers(chart, &request);
}

/* A row for each bin that has values: its middle, its count, and its two edges. */
static void add_bin_rows(Chart *chart, Script *script, size_t series, const Bins *bins,
                         const uint64_t *counts)
{
    Arena *arena = &chart->arena;
    const PanelFrame *frame = script->frame;
    const double factor = frame->x->factor;
    for (size_t i = 0; i < bins->count; i++) {
        if (counts[i] == 0)
            continue;
        const double middle = bin_edge(chart, bins, (double)i + 0.5) * factor;
        const Range edges = {bin_edge(chart, bins, (double)i),
                             bin_edge(chart, bins, (double)i + 1)};
        buffer_printf(&script->data, "%.12g %" PRIu64 " %.12g %.12g\n", middle, counts[i],
                      edges.min * factor, edges.max * factor);
        if (!script_has_tooltips(script))
            continue;
        const Slice where = arena_printf(arena, "%s to %s",
                                         format_amount(arena, edges.min, frame->panel->unit).data,
                                         format_amount(arena, edges.max, frame->panel->unit).data);
        element_add_area_tooltip(
            script, (Point){edges.min * factor, (double)counts[i]},
            (Point){edges.max * factor, frame->y->range.min},
            describe_value(chart, series, where, arena_printf(arena, "%" PRIu64, counts[i])));
    }
}

/* A white border parts the bins, unless they are so narrow that it would hide them. */
static const char *solid_fill(const Chart *chart, const Script *script, const Bins *bins)
{
    const ChartAxis *x = script->frame->x;
    const double share = range_share(x->range, bin_edge(chart, bins, 1) * x->factor, x->is_log) -
                         range_share(x->range, bin_edge(chart, bins, 0) * x->factor, x->is_log);
    return share * (double)script_plot_columns(script) < 0.6 ? "solid border"
                                                             : "solid border rgb '#ffffff'";
}

static void draw_histogram_panel(Chart *chart, Script *script, const ChartPanel *panel,
                                 const Bins *bins, BinCounts *counts)
{
    AxisRequest request = value_axis_request(chart, panel);
    request.range =
        (Range){bin_edge(chart, bins, -1), bin_edge(chart, bins, (double)bins->count + 1)};
    request.length = script_plot_columns(script);
    request.is_horizontal = true;
    request.is_integer = !bins->has_fractions && !unit_is_known(panel->unit);
    const ChartAxis x = axis_of_numbers(chart, &request);
    const ChartAxis y = count_axis(chart, script, panel, counts);
    const PanelFrame frame = {
        .heading = arena_printf(&chart->arena, "distribution of %.*s", (int)panel->y_name.size,
                                panel->y_name.data),
        .panel = panel,
        .note = describe_tails(chart, panel, bins),
        .x = &x,
        .y = &y,
        .legend = panel_legend(chart, panel),
    };
    script_begin_panel(script, &frame);

    /* Series that overlap are transparent in a picture, and are only marks in text. */
    const bool has_graphics = script->metrics->has_graphics, overlaps = panel->series.count > 1;
    if (has_graphics)
        buffer_printf(&script->body, "set style fill %s\n",
                      overlaps ? "transparent solid 0.45 border" : solid_fill(chart, script, bins));
    for (size_t i = 0; i < panel->series.count; i++) {
        const size_t series = panel->series.items[i];
        element_begin(script);
        add_bin_rows(chart, script, series, bins, counts[series]);
        element_plot(script, i, overlaps && !has_graphics ? PLOT_MARKS : PLOT_BINS,
                     has_graphics ? arena_printf(&chart->arena, "1:2:3:4:(%g):2", y.range.min).data
                                  : "1:2");
    }
    script_end_panel(script);
}

void draw_histograms(Chart *chart, Script *script)
{
    Bins *bins = allocate(chart->panels.count, sizeof *bins);
    BinCounts *counts = allocate(chart->series.count, sizeof *counts);
    const size_t columns = script_plot_columns(script);
    for (PlotValue value; chart_next(chart, &value);)
        add_to_reservoir(&bins[chart_series(chart, value.series)->panel],
                         bin_scale(chart, value.y));
    for (size_t i = 0; i < chart->panels.count; i++) {
        const Range range = chart_panel(chart, i)->y;
        choose_bins(&bins[i], (Range){bin_scale(chart, range.min), bin_scale(chart, range.max)},
                    chart->log_y, columns < MAX_BINS ? columns : MAX_BINS);
    }
    for (PlotValue value; chart_next(chart, &value);)
        count_value(&bins[chart_series(chart, value.series)->panel], counts[value.series],
                    bin_scale(chart, value.y));

    for (size_t i = 0; i < chart->panels.count; i++)
        draw_histogram_panel(chart, script, chart_panel(chart, i), &bins[i], counts);
    free(bins);
    free(counts);
}

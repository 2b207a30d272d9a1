/* Bars lie across the page, where long names can be read. */
#include "clusters.h"
#include "kinds.h"
#include "label.h"

/* Where each bar and name goes, in lines from the top of the plot. */
typedef struct {
    double bars[MAX_BARS], names[MAX_BARS];
    double lines;
    size_t indent;
    bool names_above; /* they are too long to stand at the left */
} Rows;

static Rows lay_out(const Page *page, Clusters *clusters)
{
    const bool is_text = page->medium == MEDIUM_TEXT;
    const size_t widest = labels_width(clusters->names, clusters->count);
    Rows rows = {.names_above = widest > page->columns * 2 / 5};
    rows.indent = rows.names_above ? 2 : widest + (is_text ? 2 : 3);
    labels_fit(page->arena, clusters->names, clusters->count, page->columns - 8);

    const bool are_single = clusters->count == clusters->bar_count && !rows.names_above;
    const double gap = is_text ? 0 : are_single ? 0.2 : 0.4;
    double line = is_text ? !rows.names_above : 0.6; /* text cannot draw on the top edge */
    for (size_t cluster = 0, i = 0; cluster < clusters->count; cluster++) {
        const double top = line;
        line += rows.names_above ? (is_text ? 1 : 0.95) : 0;
        for (; i < clusters->bar_count && clusters->bars[i].cluster == cluster; i++)
            rows.bars[i] = line++;
        rows.names[cluster] = rows.names_above ? top : (top + line - 1) / 2;
        line += gap;
    }
    rows.lines = is_text ? line : line - 0.4;
    return rows;
}

/* Starts at zero, and leaves room beyond the longest bar for its amount. */
static Axis value_axis(Chart *chart, const Panel *panel, const Clusters *clusters, size_t columns,
                       size_t amount_columns)
{
    AxisRequest request = value_request(chart, panel);
    Range range = request.is_log ? EMPTY_RANGE : (Range){0, 0};
    for (size_t i = 0; i < clusters->bar_count; i++) {
        range_include(&range, clusters->bars[i].range.low);
        range_include(&range, clusters->bars[i].range.high);
    }
    const double extra = fmin((double)amount_columns / (double)columns, 0.5);
    if (request.is_log) {
        range.low /= 2;
        range.high *= pow(range.high / range.low, extra / (1 - extra));
    } else {
        range.high += range.high > range.low ? (range.high - range.low) * extra / (1 - extra) : 1;
    }
    request.range = range;
    request.room = columns;
    request.is_across = true;
    return axis_of_numbers(&chart->arena, &request);
}

static bool has_samples(const Clusters *clusters)
{
    for (size_t i = 0; i < clusters->bar_count; i++)
        if (clusters->bars[i].count > 1)
            return true;
    return false;
}

static Slice note_of(const Page *page, const Clusters *clusters)
{
    const char *means = page->medium == MEDIUM_TEXT ? "means of repeated rows"
                                                    : "means of repeated rows, with their ranges";
    if (clusters->count == clusters->total)
        return has_samples(clusters) ? slice_of(means) : SLICE("");
    return arena_printf(page->arena, "the largest %zu of %zu%s%s", clusters->count, clusters->total,
                        has_samples(clusters) ? "; " : "", has_samples(clusters) ? means : "");
}

static void add_labels(Page *page, const Clusters *clusters, const Rows *rows, const Axis *axis,
                       const Slice *amounts)
{
    Buffer *body = &page->body;
    const bool is_text = page->medium == MEDIUM_TEXT;
    for (size_t i = 0; i < clusters->count; i++) {
        buffer_printf(body, "set label ");
        script_quote(body, clusters->names[i]);
        buffer_printf(body, " at graph 0, first %g %s front\n", rows->names[i],
                      rows->names_above ? "left offset 0.5,0" : "right offset -1,0");
    }
    for (size_t i = 0; i < clusters->bar_count; i++) {
        const Bar *bar = &clusters->bars[i];
        buffer_printf(body, "set label ");
        script_quote(body, amounts[i]);
        buffer_printf(body, " at first %.12g, first %g left front %s\n",
                      fmax(is_text ? bar_mean(bar) : bar->range.high, 0) * axis->factor,
                      rows->bars[i],
                      is_text ? "offset 2,0" : "offset 0.6,0 font ',12' textcolor rgb '#444444'");
    }
}

/* A row for each bar of the colour: its line, its start, its end, and the range of its samples. */
static void add_data(Page *page, const Clusters *clusters, const Rows *rows, const Axis *axis,
                     size_t colour)
{
    for (size_t i = 0; i < clusters->bar_count; i++) {
        const Bar *bar = &clusters->bars[i];
        if (bar->colour != colour)
            continue;
        buffer_printf(&page->data, "%g %.12g %.12g", rows->bars[i],
                      axis->is_log ? axis->range.low : 0, bar_mean(bar) * axis->factor);
        if (bar->count > 1)
            buffer_printf(&page->data, " %.12g %.12g", bar->range.low * axis->factor,
                          bar->range.high * axis->factor);
        buffer_printf(&page->data, "\n");
    }
}

static void add_plot(Page *page, const Frame *frame, const Clusters *clusters, const Rows *rows,
                     size_t panel)
{
    Buffer *body = &page->body;
    for (size_t colour = 0; colour == 0 || colour < clusters->legend_count; colour++) {
        buffer_printf(&page->data, "$bars%zu_%zu << END\n", panel, colour);
        add_data(page, clusters, rows, frame->x, colour);
        buffer_printf(&page->data, "END\n");
        buffer_printf(body, "%s$bars%zu_%zu using 3:1:2:3:", colour ? ", \\\n    " : "plot ", panel,
                      colour);
        if (page->medium == MEDIUM_TEXT) {
            buffer_printf(body, "1:1 with boxxyerror linetype 2 notitle");
            break;
        }
        buffer_printf(body, "($1 - 0.42):($1 + 0.42)");
        page_style(page, frame, STYLE_FILL, colour);
        if (has_samples(clusters))
            buffer_printf(body, ", '' using 4:1:($5 - $4):(0) with vectors nohead linewidth 1.5 "
                                "linecolor rgb '#000000' notitle");
    }
    buffer_printf(body, "\n");
}

static void draw_panel(Chart *chart, Page *page, Clusters *clusters, size_t number)
{
    const Panel *panel = &chart->panels[number];
    Slice amounts[MAX_BARS] = {{0}};
    for (size_t i = 0; i < clusters->bar_count; i++)
        amounts[i] = spell_amount(&chart->arena, bar_mean(&clusters->bars[i]), panel->unit);
    const Rows rows = lay_out(page, clusters);
    const Axis axis = value_axis(chart, panel, clusters, page->columns - rows.indent - 4,
                                 labels_width(amounts, clusters->bar_count));
    const Frame frame = {
        .heading = arena_printf(&chart->arena, "%.*s by %.*s", (int)panel->y_name.size,
                                panel->y_name.data, (int)panel->x_name.size, panel->x_name.data),
        .subject = panel->subject,
        .note = note_of(page, clusters),
        .x = &axis,
        .indent = rows.indent,
        .lines = rows.lines,
        .legend = clusters->legend,
        .legend_count = clusters->legend_count,
    };
    page_frame(page, &frame);
    add_labels(page, clusters, &rows, &axis, amounts);
    add_plot(page, &frame, clusters, &rows, number);
}

void draw_bars(Chart *chart, Page *page)
{
    Bars bars = bars_gather(chart);
    size_t shown = 0;
    for (size_t i = 0; i < chart->panel_count; i++) {
        Clusters clusters;
        clusters_make(&clusters, chart, &bars, i);
        draw_panel(chart, page, &clusters, i);
        shown += clusters.bar_count;
    }
    if (shown < bars.count && !chart->settings->top)
        warning("drew only the largest %zu of %zu bars; choose with --top or --where", shown,
                bars.count);
    bars_release(&bars);
}

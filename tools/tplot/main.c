/*
 * tplot: a table as a chart, drawn by gnuplot.
 *
 *   table -> data.c -> chart.c, titles.c -> lines.c, bars.c, etc. -> script.c -> gnuplot.c
 *
 * Which column is x and which make series depends on which keys vary, and only the last row settles
 * that. So data.c first stores the rows. chart.c reads them to sort the values into panels and
 * series, which titles.c names. The kind of chart reads them again, reduces them to a bounded
 * number of points, bars, bins or quantiles, and adds those to a gnuplot script: script.c frames
 * each panel and element.c draws in it, with axes from axis.c and text shortened by fit.c. The
 * script is then printed, or run; svg.c finishes an SVG.
 */
#include <inttypes.h>
#include <unistd.h>

#include "io/output.h"
#include "tplot.h"
#include "value/number.h"

static const Command command = {
    .name = "tplot",
    .usage = "[OPTION]... [FILE]...",
    .purpose = "Draw a table with gnuplot, as text or as a picture.\n"
               "x is the first timestamp, else the last key that varies, else the row number.\n"
               "Each value of the other keys gets a series, and each unit gets a panel.\n"
               "Text on x gives bars, numbers give lines, and ISO dates give a time axis.\n",
    .examples = "trace2csv trace.json | tplot\n"
                "trace2csv --start 100 trace.json | tplot --kind hist -o latency.svg\n"
                "trace2csv trace.json | tplot --kind cdf --mark 2.5ms\n"
                "tstep nightly.tsv | tplot --steps - --split model -o nights.svg nightly.tsv\n"
                "trace2csv fp32.profile.json | tplot --top 10 -o layers.png\n"
                "tplot -x model -g gpu -c all --title 'Nightly runs' -o runs.pdf runs.tsv\n",
};

/* Without --kind, the first kind that suits the data is drawn. */
static const ChartKind kinds[] = {
    {"line", draw_lines, MAX_SERIES, .x_use = X_ON_AXIS, .takes_spread = true},
    {"points", draw_points, MAX_SERIES, .x_use = X_ON_AXIS, .takes_spread = true},
    {"bar", draw_bars, SIZE_MAX, .x_use = X_NAMES_BARS, .takes_top = true, .takes_spread = true},
    {"hist", draw_histograms, MAX_SERIES, .x_use = X_IGNORED, .has_count_axis = true},
    {"cdf", draw_cdfs, MAX_SERIES, .x_use = X_IGNORED, .has_count_axis = true},
    {"box", draw_boxes, MAX_BARS, .x_use = X_NAMES_SERIES},
};

enum { MIN_EMPTY_STATUS = 3, MAX_EMPTY_STATUS = 125 };
enum { MIN_PICTURE_WIDTH = 300, MAX_PICTURE_WIDTH = 4000 };

static ChartFormat format_of_path(const char *path)
{
    static const char *const extensions[] = {
        [CHART_SVG] = ".svg", [CHART_PNG] = ".png", [CHART_PDF] = ".pdf"};
    static const char *const unsupported[] = {".jpg", ".jpeg", ".gif", ".webp", ".eps"};
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (!extension)
        return CHART_TEXT;
    for (ChartFormat format = CHART_SVG; format < COUNT_OF(extensions); format++)
        if (slice_is_folded(slice_of(extension), extensions[format]))
            return format;
    for (size_t i = 0; i < COUNT_OF(unsupported); i++)
        if (slice_is_folded(slice_of(extension), unsupported[i]))
            die("cannot draw %s" ADVICE "name a .svg, .png or .pdf file", quoted(slice_of(path)));
    return CHART_TEXT;
}

static void parse_marks(Settings *settings, const SliceList *texts)
{
    if (texts->count > MAX_MARKS)
        die("--mark can be given at most %d times", MAX_MARKS);
    for (size_t i = 0; i < texts->count; i++) {
        Amount *mark = &settings->marks[settings->mark_count++];
        const Slice text = texts->items[i];
        if (!(amount_parse(text, mark) || number_parse(text, &mark->value)) ||
            !isfinite(mark->value))
            die("--mark needs a number, which may have a unit as in 5ms, not %s", quoted(text));
    }
}

static void check_settings(const Settings *settings)
{
    if (settings->empty_status && settings->empty_status < MIN_EMPTY_STATUS)
        die("--empty-status needs a whole number from %d to %d", MIN_EMPTY_STATUS,
            MAX_EMPTY_STATUS);
    if (settings->top && settings->kind && !settings->kind->takes_top)
        die("--top is for bars, not for --kind %s", settings->kind->name);
    if (settings->shows_spread && settings->kind && !settings->kind->takes_spread)
        die("--spread is for lines, points and bars, not for --kind %s", settings->kind->name);
    if (settings->steps &&
        (settings->top || (settings->kind && settings->kind->x_use != X_ON_AXIS)))
        die("--steps is for lines and points");
    if (settings->format != CHART_TEXT && settings->width && settings->width < MIN_PICTURE_WIDTH)
        die("a picture needs a --width of at least %d pixels", MIN_PICTURE_WIDTH);
    const bool is_binary = settings->format == CHART_PNG || settings->format == CHART_PDF;
    if (is_binary && !settings->prints_script && !settings->output && isatty(STDOUT_FILENO))
        die("a terminal cannot show this format" ADVICE "give -o FILE");
}

static Operands parse_command_line(Settings *settings, int argc, char **argv)
{
    Buffer kind_names = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        buffer_printf(&kind_names, "%s%s", i ? "|" : "", kinds[i].name);
    SliceList marks = {0};
    unsigned kind = 0;
    bool kind_given = false, format_given = false;
    const Option options[] = {
        {'x', "x-column", "COL", "the column to put on x", .text = &settings->x},
        {'c', "columns", "COLS", "the measures to draw; default: the headline",
         .list = &settings->columns},
        {'g', "group", "COLS", "draw a series for each value; '' for one series",
         .list = &settings->groups, .given = &settings->groups_given},
        {0, "split", "COL", "draw a panel for each value", .text = &settings->split},
        {0, "kind", buffer_string(&kind_names), "the kind of chart", .choice = &kind,
         .given = &kind_given},
        {0, "top", "N", "draw the N largest bars, largest first", .count = &settings->top,
         .max = MAX_BARS},
        {0, "spread", NULL, "show standard deviations as error bars",
         .flag = &settings->shows_spread},
        {0, "mark", "VALUE", "draw a reference line, such as at 5ms", .each = &marks},
        {0, "steps", "FILE", "draw tstep's findings on a history", .text = &settings->steps},
        {0, "log-x", NULL, "make x logarithmic", .flag = &settings->log_x},
        {0, "log-y", NULL, "make y, or the length of bars, logarithmic", .flag = &settings->log_y},
        {0, "title", "TEXT", "the chart's title", .text = &settings->title},
        {0, "x-label", "TEXT", "the name of the horizontal axis", .text = &settings->x_label},
        {0, "y-label", "TEXT", "the name of the vertical axis", .text = &settings->y_label},
        {0, "width", "N", "in pixels, or in columns for text", .count = &settings->width,
         .max = MAX_PICTURE_WIDTH},
        {0, "format", "text|svg|png|pdf", "default: the extension of -o, else text",
         .choice = &settings->format, .given = &format_given},
        {0, "script", NULL, "print a gnuplot script instead of running it",
         .flag = &settings->prints_script},
        {0, "empty-status", "N", "if no value can be drawn, exit quietly with N",
         .count = &settings->empty_status, .max = MAX_EMPTY_STATUS},
        READER_OPTIONS(&settings->reader),
    };
    const Operands files =
        options_parse(&command, options, COUNT_OF(options), &settings->output, argc, argv);
    buffer_release(&kind_names);
    parse_marks(settings, &marks);
    list_release(&marks);

    if (kind_given)
        settings->kind = &kinds[kind];
    if (!format_given)
        settings->format = format_of_path(settings->output);

    /* A distribution has its values along x, so -x may name the measure. */
    if (kind_given && kinds[kind].x_use == X_IGNORED && settings->x && !settings->columns.count) {
        list_add(&settings->columns, slice_of(settings->x));
        settings->x = NULL;
    }
    check_settings(settings);
    return files;
}

static const ChartKind *choose_kind(const Settings *settings, const PlotData *data)
{
    if (settings->kind)
        return settings->kind;
    const bool has_names = data->x_type == X_TEXT && !settings->steps;
    const XUse wanted = has_names || settings->top ? X_NAMES_BARS : X_ON_AXIS;
    const ChartKind *kind = kinds;
    while (kind->x_use != wanted)
        kind++;
    return kind;
}

/* It is an error if the table has rows but no value to draw. A table with no rows is not. */
static void require_values(const PlotData *data, const Settings *settings)
{
    if (data->rows_read == 0 || data->rows_with_values)
        return;
    if (settings->empty_status)
        output_discard((int)settings->empty_status);
    die_at((Place){data->reader->first_file, 0},
           "no row has a value to plot" ADVICE "name other columns with -c");
}

static void report_values_left_out(const Chart *chart)
{
    const char *cause = chart->log_x || chart->log_y
                            ? "infinite, without an x, or not above zero on a logarithmic axis"
                            : "infinite or without an x";
    if (chart->invalid && chart->series.count == 0) {
        if (chart->settings->empty_status)
            output_discard((int)chart->settings->empty_status);
        die("nothing to plot: every value is %s", cause);
    }
    if (chart->invalid)
        warning("left out %" PRIu64 " %s %s", chart->invalid,
                chart->invalid == 1 ? "value that is" : "values that are", cause);
    if (chart->over_limit)
        warning("drew only the first %d panels and %zu series of each, which leaves out %" PRIu64
                " of the values" ADVICE "choose with --where or -g",
                MAX_PANELS, chart->kind->max_series, chart->over_limit);
}

int main(int argc, char **argv)
{
    Settings settings = {0};
    const Operands files = parse_command_line(&settings, argc, argv);
    output_open(settings.output);

    Steps *steps = settings.steps ? steps_read(settings.steps) : NULL;
    PlotData data;
    data_read(&data, &settings, files, steps ? steps_key_names(steps) : &(SliceList){0});
    require_values(&data, &settings);
    const ChartKind *kind = choose_kind(&settings, &data);
    data_choose_series(&data, &settings, kind);

    Chart chart;
    chart_make(&chart, &settings, kind, &data);
    report_values_left_out(&chart);
    assign_titles(&chart);
    if (steps)
        steps_locate(steps, &chart);

    Script script = script_make(&settings, &chart.arena);
    if (chart.series.count)
        kind->draw(&chart, &script);
    else
        script_add_notice(&script, SLICE("no rows to plot"));
    const Slice text = script_finish(&script);
    steps_free(steps);
    data_release(&data);

    if (settings.prints_script)
        output_write(text);
    else
        gnuplot_draw(&script, text);
    script_release(&script);
    chart_release(&chart);
    output_finish(STATUS_OK);
}

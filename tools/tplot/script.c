/* Writes the gnuplot script. The user's text is always fitted and quoted. */
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/text.h"
#include "tplot.h"
#include "value/number.h"

/* A picture's size in CSS pixels. A narrow one has smaller text. */
enum { PICTURE_WIDTH = 720, NARROW_WIDTH = 600, FONT_SIZE = 14, NARROW_FONT_SIZE = 12 };
enum { PIXELS_PER_INCH = 96, PNG_SCALE = 2 };
enum { DEFAULT_TEXT_COLUMNS = 80, MIN_TEXT_COLUMNS = 40, MAX_TEXT_COLUMNS = 200 };
enum { TEXT_PLOT_LINES = 16, PLOT_LINES = 14, NARROW_PLOT_LINES = 12 };
enum { Y_AXIS_COLUMNS = 10, MIN_INDENT = 8, MAX_WRAPPED_LINES = 3 };

/* In font sizes. A column is a little over the mean width of a character. */
static const double column_width = 0.61, line_height = 1.5;

#define FONT "Helvetica"

typedef enum { FACE_NOTE, FACE_BOLD, FACE_HEADING } Face;

static const ChartMetrics text_metrics = {
    .y_label_padding = 2,
    /* gnuplot cannot draw a bar on the top edge of a text plot. */
    .bars = {.name_padding = 2, .first_bar = 1, .name_height = 1, .amount_style = "offset 2,0"},
};

static const ChartMetrics picture_metrics = {
    .has_graphics = true,
    .left_margin = 1,
    .y_label_padding = 5,
    .top_margin = 0.4,
    .heading_gap = 0.2,
    .legend_gap = 0.3,
    .bottom_margin = 0.2,
    .bars = {.name_padding = 3,
             .first_bar = 0.6,
             .first_name = 0.6,
             .name_height = 0.95,
             .single_gap = 0.2,
             .cluster_gap = 0.4,
             .bottom_trim = 0.4,
             .amount_style = "offset 0.6,0 font ',12' textcolor rgb '#444444'"},
};

/*
 * Between single quotes, only the quote itself is special. Doubling it is the documented escape,
 * but gnuplot misreads that at the start of a string and twice in a row, so it is concatenated.
 * A tick's label is also a format, in which % is doubled.
 */
static void add_quoted(Buffer *body, Slice text, bool is_format)
{
    buffer_add_byte(body, '\'');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '\'')
            buffer_add(body, SLICE("'.\"'\".'"));
        else if (text.data[i] == '%' && is_format)
            buffer_add(body, SLICE("%%"));
        else
            buffer_add_byte(body, text.data[i]);
    }
    buffer_add_byte(body, '\'');
}

void script_quote(Buffer *out, Slice text)
{
    add_quoted(out, text, false);
}

static size_t terminal_columns(const Settings *settings)
{
    const char *variable = getenv("COLUMNS");
    int64_t columns = (int64_t)settings->width;
    if (!columns && (!variable || !number_parse_integer(slice_of(variable), &columns))) {
        struct winsize size = {0};
        const bool is_terminal = !settings->output && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0;
        columns = is_terminal && size.ws_col ? size.ws_col : DEFAULT_TEXT_COLUMNS;
    }
    if (columns < MIN_TEXT_COLUMNS)
        return MIN_TEXT_COLUMNS;
    return columns < MAX_TEXT_COLUMNS ? (size_t)columns : MAX_TEXT_COLUMNS;
}

Script script_make(const Settings *settings, Arena *arena)
{
    Script script = {.settings = settings, .arena = arena, .legend_items.width = 1};
    if (settings->format == CHART_TEXT) {
        script.metrics = &text_metrics;
        script.plot_lines = TEXT_PLOT_LINES;
        script.columns = terminal_columns(settings);
        return script;
    }
    script.metrics = &picture_metrics;
    script.pixels = settings->width ? settings->width : PICTURE_WIDTH;
    script.font_size = script.pixels < NARROW_WIDTH ? NARROW_FONT_SIZE : FONT_SIZE;
    script.plot_lines = script.pixels < NARROW_WIDTH ? NARROW_PLOT_LINES : PLOT_LINES;
    script.line_height = (double)script.font_size * line_height;
    script.columns = (size_t)((double)script.pixels / ((double)script.font_size * column_width));
    return script;
}

void script_release(Script *script)
{
    buffer_release(&script->data);
    buffer_release(&script->body);
    buffer_release(&script->plot);
    keyset_release(&script->legend_items);
    free(script->tooltips);
}

size_t script_text_columns(const Script *script, const Slice *texts, size_t count)
{
    if (!script->metrics->has_graphics)
        return max_text_width(texts, count);
    double max = 0;
    for (size_t i = 0; i < count; i++)
        max = fmax(max, picture_text_width(texts[i]));
    return (size_t)ceil(max);
}

/* Narrow letters leave room for more characters than columns, and wide letters for fewer. */
void script_fit(const Script *script, Slice *texts, size_t count, size_t columns)
{
    Slice *fitted = arena_allocate(script->arena, count, sizeof *fitted);
    size_t width = script->metrics->has_graphics ? columns * 5 / 4 : columns;
    for (;;) {
        memcpy(fitted, texts, count * sizeof *fitted);
        fit_distinct(script->arena, fitted, count, width);
        const size_t needed = script_text_columns(script, fitted, count);
        if (needed <= columns || width <= MIN_FIT_WIDTH)
            break;
        width -= 1 + (needed - columns) / 3;
    }
    memcpy(texts, fitted, count * sizeof *texts);
}

size_t script_plot_columns(const Script *script)
{
    return script->columns - Y_AXIS_COLUMNS - RIGHT_MARGIN;
}

void script_begin_label(Script *script, Slice text)
{
    buffer_printf(&script->body, "set label ");
    script_quote(&script->body, text);
}

/* The longest start of the text that fits and ends at a comma, else at a space, else all of it. */
static Slice first_line(const Script *script, Slice text, size_t columns)
{
    Slice words = text, clauses = {0};
    for (size_t i = 1; i <= text.size; i++) {
        if (i < text.size && text.data[i] != ' ')
            continue;
        const Slice head = slice_head(text, i);
        if (script_text_columns(script, &head, 1) > columns)
            return clauses.size > words.size / 2 ? clauses : words;
        words = head;
        if (slice_ends_with(head, ","))
            clauses = head;
    }
    return text;
}

/* Adds text at the left of the page. It is wrapped, and its last line is shortened if need be. */
static void add_paragraph(Script *script, Slice text, Face face, const char *colour)
{
    const ChartMetrics *metrics = script->metrics;
    const size_t size = script->font_size + (face == FACE_HEADING ? 2 : 0);
    size_t columns = script->columns - 1 - (size_t)metrics->left_margin;
    if (metrics->has_graphics && face != FACE_NOTE) /* bold letters are wider */
        columns = columns * script->font_size / (size + 1);
    for (int i = 1; text.size; i++) {
        Slice line = i < MAX_WRAPPED_LINES ? first_line(script, text, columns) : text;
        text = slice_trim(slice_skip(text, line.size));
        script_fit(script, &line, 1, columns);
        script_begin_label(script, line);
        buffer_printf(&script->body, " at screen across(%d), screen down(%g) left",
                      metrics->left_margin, script->lines++);
        if (metrics->has_graphics)
            buffer_printf(&script->body, " font '" FONT "%s,%zu' textcolor rgb '#%s'",
                          face == FACE_NOTE ? "" : " Bold", size, colour);
        buffer_printf(&script->body, "\n");
    }
}

void script_add_footnote(Script *script, Slice text, const char *colour)
{
    add_paragraph(script, text, FACE_NOTE, colour ? colour : FAINT_INK);
}

/* --title stands once at the top, in place of every panel's heading. */
static void add_heading(Script *script, Slice heading)
{
    const char *title = script->settings->title;
    const bool is_first = script->lines == 0;
    if (title)
        heading = slice_of(title);
    script->lines += is_first ? script->metrics->top_margin : 1;
    if (is_first)
        script->name = fit_text(script->arena, heading, MAX_TEXT_COLUMNS);
    const bool repeats =
        (title || script->settings->split) && slice_equal(heading, script->last_heading);
    if (!repeats)
        add_paragraph(script, heading, FACE_HEADING, INK);
    script->last_heading = heading;
}

static void add_headings(Script *script, const PanelFrame *frame)
{
    const ChartPanel *panel = frame->panel;
    const bool is_first = script->lines == 0;
    add_heading(script, frame->heading);
    if (!is_first) /* the first subtitle may hold for every panel, so it comes before the value */
        add_paragraph(script, panel->split, FACE_BOLD, INK);
    if (!slice_equal(panel->subtitle, script->last_subtitle))
        add_paragraph(script, panel->subtitle, FACE_NOTE, FAINT_INK);
    script->last_subtitle = panel->subtitle;
    if (is_first)
        add_paragraph(script, panel->split, FACE_BOLD, INK);
    add_paragraph(script, frame->note, FACE_NOTE, FAINT_INK);

    /* Text cannot be rotated to lie along the axis, and a panel of rows has its names there. */
    if (frame->y && !script->metrics->has_graphics)
        add_paragraph(script, frame->y->title, FACE_NOTE, INK);
    if (!frame->y && script->settings->y_label)
        add_paragraph(script, slice_of(script->settings->y_label), FACE_NOTE, INK);
    script->lines += script->metrics->heading_gap + (frame->x->mark_count ? 1 : 0);
}

static void set_axis(Buffer *body, char name, const ChartAxis *axis)
{
    buffer_printf(body, axis->is_log ? "set logscale %c\n" : "unset log %c\n", name);
    buffer_printf(body, "set %crange [%.15g:%.15g]\n", name, axis->range.min, axis->range.max);
    buffer_printf(body, "set %ctics nomirror scale 0 (", name);
    for (size_t i = 0; i < axis->tick_count; i++) {
        buffer_printf(body, "%s", i ? ", " : "");
        add_quoted(body, axis->labels[i], true);
        buffer_printf(body, " %.15g", axis->ticks[i]);
    }
    buffer_printf(body, ")\n");
}

static void set_axes(Script *script, const PanelFrame *frame)
{
    Buffer *body = &script->body;
    buffer_printf(body, frame->x->is_time ? "set xdata time\nset timefmt '%%s'\n" : "set xdata\n");
    set_axis(body, 'x', frame->x);
    if (frame->y)
        set_axis(body, 'y', frame->y);
    else
        buffer_printf(body, "unset ytics\nunset log y\nset yrange [%g:0]\n", frame->lines);
    if (script->metrics->has_graphics)
        buffer_printf(body, "set grid %s back linetype 1 linecolor rgb '#e4e4e4'\n",
                      frame->y ? "xtics ytics" : "xtics");
}

static void add_axis_title(Script *script, Slice title, double column, double line, bool is_rotated)
{
    const size_t width = is_rotated ? script->plot_lines * 9 / 4 : script->columns * 2 / 3;
    script_fit(script, &title, 1, width);
    script_begin_label(script, title);
    buffer_printf(&script->body, " at screen across(%g), screen down(%g) center%s\n", column, line,
                  is_rotated ? " rotate by 90" : "");
}

static size_t y_axis_indent(const Script *script, const ChartAxis *y)
{
    const size_t needed =
        max_text_width(y->labels, y->tick_count) + script->metrics->y_label_padding;
    return needed > MIN_INDENT ? needed : MIN_INDENT;
}

void script_begin_panel(Script *script, const PanelFrame *frame)
{
    buffer_printf(&script->body, "\nunset label\nunset arrow\nunset object\n");
    script->frame = frame;
    add_headings(script, frame);
    const double left = (double)(frame->y ? y_axis_indent(script, frame->y) : frame->indent);
    const double right = (double)(script->columns - RIGHT_MARGIN);
    const double top = script->lines;
    const double bottom = top + (frame->y ? (double)script->plot_lines : frame->lines);
    buffer_printf(&script->body,
                  "set margins at screen across(%g), at screen across(%g), at screen down(%g), "
                  "at screen down(%g)\n",
                  left, right, bottom, top);
    set_axes(script, frame);
    if (frame->y && script->metrics->has_graphics)
        add_axis_title(script, frame->y->title, 1.8, (top + bottom) / 2, true);
    add_axis_title(script, frame->x->title, (left + right) / 2, bottom + 2, false);
    script->across = (Range){left, right};
    script->down = (Range){top, bottom};
    script->lines = bottom + 3;
    element_lay_out_legend(script);
}

void script_end_panel(Script *script)
{
    element_plot_marks(script);
    buffer_add(&script->body, buffer_slice(&script->plot));
    buffer_printf(&script->body, "\n");
    script->plot.size = 0;
    script->frame = NULL;
}

void script_add_notice(Script *script, Slice words)
{
    add_heading(script, words);
    if (script->settings->title)
        script_add_footnote(script, words, NULL);
    script->lines += 2;
    buffer_printf(&script->body,
                  "unset border\nunset tics\nset margins 0, 0, 0, 0\nplot [0:1][0:1] -1 notitle\n");
}

/*
 * gnuplot 5.2 drops a label in the first column or the last line of a text chart. So the page has
 * one more of each, which gnuplot.c removes.
 */
static void set_terminal(const Script *script, Buffer *text, double lines)
{
    const double width = (double)script->pixels, height = round(lines * script->line_height);
    switch (script->settings->format) {
    case CHART_TEXT:
        buffer_printf(text, "set terminal dumb size %zu,%g nofeed noenhanced\n",
                      script->columns + 1, lines + 1);
        return;
    case CHART_SVG:
        buffer_printf(text, "set terminal svg size %g,%g dynamic", width, height);
        break;
    case CHART_PNG:
        buffer_printf(
            text,
            "set terminal pngcairo rounded size %g,%g fontscale %g linewidth %d pointscale %d",
            width * PNG_SCALE, height * PNG_SCALE, 0.75 * PNG_SCALE, PNG_SCALE, PNG_SCALE);
        break;
    case CHART_PDF:
        buffer_printf(text,
                      "set terminal pdfcairo rounded size %gin,%gin fontscale 0.5625 linewidth 1.5",
                      width / PIXELS_PER_INCH, height / PIXELS_PER_INCH);
        break;
    }
    buffer_printf(text, " font '" FONT ",%zu' noenhanced background '#ffffff'\n",
                  script->font_size);
    buffer_printf(text, "set pointsize 0.7\nset style fill solid noborder\n");
}

/* The page's height is known only at the end, so the panels use these functions for positions. */
static void define_coordinates(const Script *script, Buffer *text, double lines)
{
    buffer_printf(text, "# Columns from the left and lines from the top, as parts of the page.\n");
    if (script->metrics->has_graphics)
        buffer_printf(text, "across(n) = n / %zu.0\ndown(n) = 1 - (n + 0.5) / %g\n",
                      script->columns, lines);
    else
        buffer_printf(text, "across(n) = (n + 1.01) / %zu\ndown(n) = (%g - n + 0.01) / %g\n",
                      script->columns, lines, lines);
}

Slice script_finish(Script *script)
{
    Buffer *text = &script->data;
    const double lines = script->lines + script->metrics->bottom_margin;
    buffer_printf(text, "set encoding utf8\n");
    set_terminal(script, text, lines);
    buffer_printf(text, "set border 3 back linecolor rgb '#" FAINT_INK "'\n");
    buffer_printf(text, "set tics textcolor rgb '#" INK "'\nunset key\n");
    define_coordinates(script, text, lines);
    buffer_printf(text, "set multiplot\n");
    buffer_add(text, buffer_slice(&script->body));
    buffer_printf(text, "\nunset multiplot\n");
    return buffer_slice(text);
}

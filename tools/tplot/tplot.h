/* What the files of tplot share, in the order in which data flows through them. See main.c. */
#pragma once

#include <math.h>

#include "core/buffer.h"
#include "core/keyset.h"
#include "io/rowstore.h"
#include "stats/sorter.h"
#include "stats/stats.h"
#include "table/noise.h"
#include "table/selection.h"
#include "value/amount.h"

enum { COLOUR_COUNT = 8, MAX_PANELS = 12 };
enum { MAX_SERIES = 3 * COLOUR_COUNT, MAX_BARS = 120, MAX_MARKS = 8 }; /* in one panel */

/* Up to this size, no range, step or sum overflows. */
#define MAX_DRAWN 1e100

typedef struct Chart Chart;
typedef struct Script Script;
typedef struct Steps Steps;

typedef struct {
    double x, y;
} Point;

typedef struct {
    double min, max;
} Range;

#define EMPTY_RANGE ((Range){INFINITY, -INFINITY})

static inline void range_include(Range *range, double value)
{
    range->min = value < range->min ? value : range->min;
    range->max = value > range->max ? value : range->max;
}

/* Adds the range's size, divided by `divisor`, at each end. */
static inline Range range_pad(Range range, double divisor)
{
    const double margin = (range.max - range.min) / divisor;
    return (Range){range.min - margin, range.max + margin};
}

/* How far along the range a value lies, from 0 to 1. */
static inline double range_share(Range range, double value, bool is_log)
{
    return is_log ? log(value / range.min) / log(range.max / range.min)
                  : (value - range.min) / (range.max - range.min);
}

static inline bool is_power_of_two(double value)
{
    int exponent = 0;
    return frexp(value, &exponent) == 0.5;
}

/* An index as one cell of a KeySet's key. Borrows the index. */
static inline Slice index_as_key(const size_t *index)
{
    return (Slice){(const char *)index, sizeof *index};
}

/* main.c: the command line, and the kinds of chart. */

typedef enum { CHART_TEXT, CHART_SVG, CHART_PNG, CHART_PDF } ChartFormat;

typedef enum {
    X_ON_AXIS,      /* x is each value's position */
    X_NAMES_BARS,   /* the values of a series that have the same x make one bar */
    X_NAMES_SERIES, /* the same, but the values keep their distribution: each x is a series */
    X_IGNORED,      /* the chart shows how the values are distributed */
} XUse;

typedef struct {
    const char *name;
    void (*draw)(Chart *chart, Script *script); /* adds every panel to the script */
    size_t max_series;                          /* in one panel */
    XUse x_use;
    bool takes_top, takes_spread;
    bool has_count_axis; /* --log-y applies to that axis, and not to the values */
} ChartKind;

/* Whether the kind shows distributions, in which x is at most the name of a series. */
static inline bool kind_ignores_x(const ChartKind *kind)
{
    return kind->x_use == X_IGNORED || kind->x_use == X_NAMES_SERIES;
}

typedef struct {
    const char *x, *split, *steps, *title, *x_label, *y_label, *output;
    Amount marks[MAX_MARKS]; /* one with no known unit is in each panel's unit */
    size_t mark_count;
    SliceList columns, groups;
    const ChartKind *kind; /* NULL if the data decides */
    ChartFormat format;
    size_t top, width, empty_status; /* 0 if not given */
    bool groups_given, log_x, log_y, shows_spread, prints_script;
    ReaderOptions reader;
} Settings;

/* data.c: the table's rows, stored so that they can be read several times. */

/* A column that may place or name a value. Only rows that have a value are counted here. */
typedef struct {
    Slice name;
    const ColumnInfo *info;
    KeySet first_values; /* distinct cells, at most `max_values` of the data */
    bool has_numbers, has_dates, has_text;
} Dimension;

static inline bool dimension_varies(const Dimension *dimension)
{
    return dimension->first_values.count > 1;
}

static inline bool dimension_is_numeric(const Dimension *dimension)
{
    return dimension->has_numbers && !dimension->has_dates && !dimension->has_text;
}

typedef enum { X_ROW_NUMBER, X_NUMBER, X_DATE, X_TEXT } XType;

/* Owns all that it points to. */
typedef struct {
    Reader *reader;
    uint64_t rows_read, rows_with_values;
    XType x_type;
    Dimension *dimensions;

    /* These are indexes into `dimensions`. */
    size_t entry;            /* with --steps, the date or else the commit; may be NOT_FOUND */
    size_t split, verdict;   /* each may be NOT_FOUND */
    size_t x, x_name, unit;  /* each may be NOT_FOUND; without x, the row number is used */
    ColumnList keys, groups; /* the table's keys, and what tells series apart */

    /* Private to data.c. */
    ColumnList dimension_columns;
    Selection selection;
    size_t max_values;
    size_t values_per_row, numbers_per_row; /* with --spread, each value has two numbers */
    NoiseColumns *noise;                    /* for each column; NULL without --spread */
    size_t first_headline;                  /* the leftmost column that is some row's headline */
    bool has_one_headline;                  /* rows with any other headline are left out */
    RowStore store;
    uint64_t position;
    struct {
        uint64_t number;
        size_t headline;
        double *numbers; /* the values, any deviations, and then one for each dimension */
        Slice *cells;    /* one for each dimension */
        size_t values_left;
    } row; /* the current row */
} PlotData;

typedef struct {
    size_t measure;     /* its column in the table */
    double x, y;        /* x is NaN if it is missing or text */
    double deviation;   /* with --spread, if the row has one; else NaN */
    const Slice *cells; /* one for each dimension; valid until the next value is read */
    size_t series;      /* set by chart_next() */
} PlotValue;

/* Reads the whole table, and chooses x. Columns that `more_keys` names are keys too. */
void data_read(PlotData *data, const Settings *settings, Operands files,
               const SliceList *more_keys);

/* The dimension with that name, or NOT_FOUND. */
size_t data_find_dimension(const PlotData *data, Slice name);

/* Chooses what tells series apart, which depends on the kind. Call it before data_next(). */
void data_choose_series(PlotData *data, const Settings *settings, const ChartKind *kind);

/* Gives each value that is not missing, in the table's order. At the end, it rewinds. */
bool data_next(PlotData *data, PlotValue *value);
void data_release(PlotData *data);

/* chart.c: the values, sorted into panels and series. */

typedef struct {
    size_t panel, measure;
    uint64_t count;
    Range x;
    Slice label; /* empty if its panel has no other series */
} ChartSeries;

typedef struct {
    Unit unit;
    Slice x_name, y_name;
    Slice split;    /* its value of --split, as shown; else empty */
    Slice subtitle; /* the keys that its series have in common; may be empty */
    Range x, y;
    bool x_doubles;    /* every x is a power of two */
    ColumnList series; /* their indexes, in first-seen order */
} ChartPanel;

/* Borrows the settings and the data. Here y is always the value, even in bars and boxes. */
struct Chart {
    const Settings *settings;
    const ChartKind *kind;
    PlotData *data;
    const Steps *steps;    /* NULL without --steps */
    KeySet panels, series; /* with ChartPanel and ChartSeries as payloads */
    KeySet categories;     /* text on an x axis; a text's index is its position */
    bool log_x, log_y;
    uint64_t invalid;    /* values that have no place on the axes */
    uint64_t over_limit; /* values in panels or series beyond the limits */
    Arena arena;         /* for text that lasts as long as the chart */
    size_t last_series;  /* private: of the previous value, or NOT_FOUND */
    Slice *key;          /* private: the series key of the current value */
};

/* Reads the data once, to find the panels and the series, and their ranges. */
void chart_make(Chart *chart, const Settings *settings, const ChartKind *kind, PlotData *data);
void chart_release(Chart *chart);

/* Like data_next(), but gives only the values that are drawn. */
bool chart_next(Chart *chart, PlotValue *value);

static inline ChartPanel *chart_panel(const Chart *chart, size_t index)
{
    return keyset_payload(&chart->panels, index);
}

static inline ChartSeries *chart_series(const Chart *chart, size_t index)
{
    return keyset_payload(&chart->series, index);
}

/* How many points or tooltips a series may have, given a limit for each and one for all. */
static inline size_t chart_series_budget(const Chart *chart, size_t series_max, size_t chart_max)
{
    const size_t share = chart_max / chart->series.count;
    return share < series_max ? share : series_max;
}

/* The cell that a series has in one of the data's groups. */
Slice chart_group_cell(const Chart *chart, size_t series, size_t group);

/* The cell that a panel has in the column of --split. */
Slice chart_split_cell(const Chart *chart, size_t panel);

/* A value of --mark in the panel's unit, or NaN if its unit does not suit the panel. */
double chart_mark(const Chart *chart, const ChartPanel *panel, size_t mark);

/* summary.c: the values, reduced to means or to quantiles. */

typedef enum { TREND_OTHER, TREND_BETTER, TREND_WORSE } Trend;

const char *trend_name(Trend trend);
Trend trend_of_verdict(Slice verdict);

/* The values of one series that have the same x. */
typedef struct {
    size_t series;
    Slice name; /* x as it is written */
    double x;
    Accumulator values;
    double deviation; /* the last row's own, or NaN */
    Trend trend;      /* worse if any row is; else better if any row is */
} Pool;

/* The caller releases the set, whose payloads are the pools. More than `max` is an error. */
KeySet gather_pools(Chart *chart, size_t max);
double pool_mean(const Pool *pool);

/* The standard deviation of several rows, or the one that a single row gives. May be NaN. */
double pool_deviation(const Pool *pool);

#define SPREAD_NOTE "error bars: ± 1 standard deviation"

/* Includes a value, and its error bar unless that is NaN. A logarithmic axis may cut the bar. */
void include_error_bar(Range *range, double value, double deviation, bool is_log);

/* Reads the values in ascending order, one series after another. */
typedef struct {
    Sorter *sorter;
    size_t series;
    RankReader ranks;
} SortedValues;

/* Reads the data once. The caller frees `sorter`. */
SortedValues sort_values(Chart *chart);

/* Moves on to a later series. */
void sorted_select(SortedValues *sorted, const Chart *chart, size_t series);

/* The value at a position from 0 to count - 1, interpolated. Ask in ascending order. */
double sorted_value(SortedValues *sorted, double position);

/* titles.c: the words for series and panels. */

#define NAME_SEPARATOR " · "
#define NO_NAME SLICE("(none)")

/* Sets each series' `label`, and each panel's `y_name`, `split` and `subtitle`. */
void assign_titles(Chart *chart);

/* A column's name without the unit, which the axis shows: `latency_ms_p99` is `latency p99`. */
Slice column_title(Arena *arena, Slice name);

/* The series' labels, in the chart's arena. Empty for a panel with one series. */
SliceList panel_legend(Chart *chart, const ChartPanel *panel);

/* What a value's tooltip says: its series if the panel has several, then `where`, then `what`. */
Slice describe_value(Chart *chart, size_t series, Slice where, Slice what);

/* fit.c: fitting text to a width in columns. Results are valid UTF-8 without control bytes. */

enum { MIN_FIT_WIDTH = 10 };

size_t max_text_width(const Slice *texts, size_t count);

/* About how many columns the text takes in a picture, where letters differ in width. */
double picture_text_width(Slice text);

/* Cuts out the middle of the text if it is too wide. */
Slice fit_text(Arena *arena, Slice text, size_t width);

/* Fits each of a few texts, in place. Texts that differed still differ. */
void fit_distinct(Arena *arena, Slice *texts, size_t count, size_t width);

/* axis.c: the range and the ticks of an axis. Its text is kept in the chart's arena. */

enum { MAX_TICKS = 24 };

/* The range and the ticks are in the multiple of the unit that is shown: values times `factor`. */
typedef struct {
    Range range;
    double factor;
    bool is_log, is_time;
    Slice title;
    size_t tick_count;
    double ticks[MAX_TICKS];
    Slice labels[MAX_TICKS];
    size_t mark_count;
    double marks[MAX_MARKS];
    Slice mark_labels[MAX_MARKS];
} ChartAxis;

typedef struct {
    Range range; /* of the values */
    Slice name;
    Unit unit;
    const ChartPanel *panel; /* if the axis shows its values, and so its marks; else NULL */
    size_t length;           /* in columns if the axis is horizontal, else in lines */
    bool is_horizontal, is_log;
    bool is_integer;   /* no tick falls between whole numbers */
    bool ends_on_tick; /* the range grows to a tick at each end */
} AxisRequest;

/* A request for the axis of a panel's values. The caller adds its direction and length. */
AxisRequest value_axis_request(const Chart *chart, const ChartPanel *panel);
ChartAxis axis_of_numbers(Chart *chart, const AxisRequest *request);

/* Both are horizontal. Dates are seconds since 1970. */
ChartAxis axis_of_dates(Chart *chart, Range range, Slice name, size_t columns);
ChartAxis axis_of_categories(Chart *chart, Slice name, size_t columns);

/* Rounds a positive size up to 1, 2 or 5 times a power of ten. */
double round_step(double size);

/* A value as people read it, such as `2.29 ms`. An unknown unit is not shown. */
Slice format_amount(Arena *arena, double value, Unit unit);

/* The same, followed by the deviation unless that is NaN: `2.29 ± 0.04 ms`. */
Slice format_spread(Arena *arena, double value, double deviation, Unit unit);

/* A position on an axis of dates, with its time unless that is midnight. */
Slice format_date(Arena *arena, double seconds);

/*
 * script.c: the gnuplot script. Panels go down the page, each as a heading, a plot and a legend.
 * Lengths are in columns and lines of text, so that one layout serves the terminal and pictures.
 */

enum { RIGHT_MARGIN = 4 }; /* columns */

/* How a chart as text differs from a picture. */
typedef struct {
    bool has_graphics; /* colours, fills, thin lines and rotated text */
    int left_margin;   /* of headings */
    size_t y_label_padding;
    double top_margin, heading_gap, legend_gap, bottom_margin;

    struct {
        size_t name_padding;
        double first_bar, first_name; /* where the plot's first line is, if it holds that */
        double name_height;           /* of a name above its bars */
        double single_gap, cluster_gap;
        double bottom_trim;
        const char *amount_style;
    } bars;
} ChartMetrics;

/* A rectangle of an SVG, in pixels, that shows a text on hover. */
typedef struct {
    Range x, y;
    Slice text;
} Tooltip;

/* What surrounds the plot of one panel. */
typedef struct {
    const ChartPanel *panel;
    Slice heading, note; /* the note may be empty */
    const ChartAxis *x;
    const ChartAxis *y; /* if NULL, y counts lines from the top, and the next two are used */
    size_t indent;      /* the columns left of the plot */
    double lines;       /* the height of the plot */
    SliceList legend;   /* one item for each element, or none; its items are fitted in place */
    const char *const *colours; /* one for each element; NULL for the palette */
} PanelFrame;

/* Borrows the settings, and the arena for its text. Free with script_release(). */
struct Script {
    const Settings *settings;
    const ChartMetrics *metrics;
    Arena *arena;
    size_t columns, pixels, font_size; /* the last two are for pictures */
    size_t plot_lines;                 /* the height of a plot that has a y axis */
    double line_height;                /* in pixels */
    double lines;                      /* used so far */
    Buffer data, body;                 /* the data blocks, and the commands that draw the panels */
    size_t block_count, block_start, rows_start; /* the last two are offsets in `data` */
    Slice name;                                  /* the first heading, fitted */
    Slice last_heading, last_subtitle;           /* the next panel does not repeat them */
    KeySet legend_items; /* an item's index is its style, so that panels agree */
    Tooltip *tooltips;
    size_t tooltip_count, tooltip_capacity;

    /* The current panel. */
    const PanelFrame *frame;
    Buffer plot;               /* its `plot` command */
    Range across, down;        /* its plot, in columns and lines */
    size_t styles[MAX_SERIES]; /* for each element */
    Point samples[MAX_SERIES]; /* for each item of the legend: its column and line */
};

Script script_make(const Settings *settings, Arena *arena);
void script_release(Script *script);

/* About how many columns a plot has beside a y axis. */
size_t script_plot_columns(const Script *script);

/* How many columns the widest of the texts takes. */
size_t script_text_columns(const Script *script, const Slice *texts, size_t count);

/* As fit_distinct(), for the script's kind of text. */
void script_fit(const Script *script, Slice *texts, size_t count, size_t columns);

/* Starts a panel, and borrows the frame. The caller adds labels and elements, and then ends it. */
void script_begin_panel(Script *script, const PanelFrame *frame);
void script_end_panel(Script *script);

/* Adds a line of text below the current panel. The colour may be NULL. */
void script_add_footnote(Script *script, Slice text, const char *colour);

/* Starts a `set label` command with text that is already fitted. The caller adds the position. */
void script_begin_label(Script *script, Slice text);

/* Appends the text as a gnuplot string. */
void script_quote(Buffer *out, Slice text);

/* Shows a few words in place of any panel. */
void script_add_notice(Script *script, Slice words);

/* Returns the whole script, which lasts until it is released. */
Slice script_finish(Script *script);

/*
 * element.c: what is drawn inside a panel. Positions are on the panel's axes, and colours are
 * written as `0072b2`. To draw something, add its rows to the script's `data`, and then plot them.
 */

typedef enum { PLOT_LINE, PLOT_MARKED_LINE, PLOT_MARKS, PLOT_DOTS, PLOT_BARS, PLOT_BINS } PlotStyle;

typedef enum { STROKE_THIN, STROKE_THICK, STROKE_DASHED } Stroke;

#define INK "222222"
#define FAINT_INK "666666"

const char *trend_colour(Trend trend);
const char *element_colour(const Script *script, size_t index);

/* Gives each element its style, and places the items of the legend below the plot. */
void element_lay_out_legend(Script *script);

/* Starts a data block. One of the next two functions ends it. */
void element_begin(Script *script);

/* Plots the block as the panel's element number `index`. `columns` is gnuplot's `using` list. */
void element_plot(Script *script, size_t index, PlotStyle style, const char *columns);

/* Plots a block of element_add_segment(), with no item in the legend. */
void element_plot_segments(Script *script, Stroke stroke, const char *colour);
void element_add_segment(Script *script, Point from, Point to);

/* A segment along one axis, with a short cap at each end in a picture. */
void element_add_error_bar(Script *script, Point from, Point to);

/* Draws the reference lines of both axes. */
void element_plot_marks(Script *script);

static inline bool script_has_tooltips(const Script *script)
{
    return script->settings->format == CHART_SVG && !script->settings->prints_script;
}

/* These show the text on hover: near a point, between two corners, or along a line of bars. */
void element_add_tooltip(Script *script, Point at, Slice text);
void element_add_area_tooltip(Script *script, Point top_left, Point bottom_right, Slice text);
void element_add_row_tooltip(Script *script, double line, Slice text);

/* rows.c: the layout of bars and boxes, which lie across the page under or beside their names. */

/* The caller sets the first group of fields. Rows that share a name form a cluster. */
typedef struct {
    Slice names[MAX_BARS];     /* for each cluster; they are fitted in place */
    size_t clusters[MAX_BARS]; /* for each row, ascending */
    size_t cluster_count, row_count;

    double row_lines[MAX_BARS], name_lines[MAX_BARS], lines; /* from the top of the plot */
    size_t indent, columns;                                  /* left of the plot, and in it */
    bool names_above; /* the names are too long to stand left of the rows */
} RowLayout;

void rows_lay_out(RowLayout *layout, const Script *script);

/* The axis for values in `range`, with room on the right for the rows' amounts. */
ChartAxis rows_axis(const RowLayout *layout, Chart *chart, const Script *script,
                    const ChartPanel *panel, Range range, const Slice *amounts);

/* Adds the names, and each row's amount after that row's end, which is a value. */
void rows_add_labels(const RowLayout *layout, Script *script, const Slice *amounts,
                     const double *ends);

/* steps.c: tstep's findings, drawn on the history that they were found in. */

/* Reads tstep's output. Free with steps_free(), which accepts NULL. */
Steps *steps_read(const char *path);
void steps_free(Steps *steps);
const SliceList *steps_key_names(const Steps *steps);

/* Reads the data once, to find the series and the position of each finding. */
void steps_locate(Steps *steps, Chart *chart);

/* Adds the current panel's findings: the levels in the plot, and a footnote for each. */
void steps_draw(Chart *chart, Script *script);

/* The kinds of chart. Each has its own file, except that lines.c also draws points. */

void draw_lines(Chart *chart, Script *script);
void draw_points(Chart *chart, Script *script);
void draw_bars(Chart *chart, Script *script);
void draw_histograms(Chart *chart, Script *script);
void draw_cdfs(Chart *chart, Script *script);
void draw_boxes(Chart *chart, Script *script);

/* gnuplot.c: runs the script's text, and writes the chart to the output. */
void gnuplot_draw(const Script *script, Slice text);

/* svg.c: writes gnuplot's SVG to the output, with the script's name and tooltips. */
void svg_write(Slice drawing, const Script *script);

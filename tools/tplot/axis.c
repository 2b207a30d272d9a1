/* Chooses the range, the multiple of the unit and the ticks of an axis, and formats its values. */
#include <time.h>

#include "tplot.h"
#include "value/date.h"

enum { TICK_GAP = 3, TICK_LINES = 2 }; /* columns between labels, and lines for each label */
enum { DEFAULT_TICKS = 8, MAX_UNIT_WIDTH = 32 };

/* A value that a rounding error has put this far past a tick still counts as on the tick. */
static const double tolerance = 1e-9;

static const double round_multiples[] = {1, 2, 5};

double round_step(double size)
{
    const double power = pow(10, floor(log10(size))), leading = size / power - tolerance;
    for (size_t i = 0; i < COUNT_OF(round_multiples); i++)
        if (leading <= round_multiples[i])
            return power * round_multiples[i];
    return power * 10;
}

static void add_tick(ChartAxis *axis, double position, Slice label)
{
    if (axis->tick_count < MAX_TICKS) {
        axis->ticks[axis->tick_count] = position;
        axis->labels[axis->tick_count++] = label;
    }
}

static bool ticks_fit(const ChartAxis *axis, size_t length, bool is_horizontal)
{
    const size_t tick_width =
        is_horizontal ? max_text_width(axis->labels, axis->tick_count) + TICK_GAP : TICK_LINES;
    return axis->tick_count <= 2 ||
           (axis->tick_count < MAX_TICKS && axis->tick_count * tick_width <= length + TICK_LINES);
}

static Slice format_tick(Arena *arena, double value)
{
    return arena_printf(arena, "%.15g", value == 0 ? 0 : value); /* never -0 */
}

/* Takes larger steps until the labels fit. */
static void tick_evenly(ChartAxis *axis, Arena *arena, const AxisRequest *request)
{
    const Range range = axis->range;
    double step = round_step((range.max - range.min) / DEFAULT_TICKS);
    if (request->is_integer)
        step = fmax(step, 1);
    for (int tries = 0; tries < 4; tries++) {
        if (request->ends_on_tick && !axis->is_log)
            axis->range = (Range){floor(range.min / step + tolerance) * step,
                                  ceil(range.max / step - tolerance) * step};
        const double first = ceil(axis->range.min / step - tolerance);
        axis->tick_count = 0;
        for (int i = 0; i < MAX_TICKS && first + i <= axis->range.max / step + tolerance; i++)
            add_tick(axis, (first + i) * step, format_tick(arena, (first + i) * step));
        if (ticks_fit(axis, request->length, request->is_horizontal))
            break;
        step = round_step(step * 1.5);
    }
}

/* Ticks at each `stride`th power of ten, or for a stride of 0 at 1, 2 and 5 times every power. */
static void tick_decades(ChartAxis *axis, Arena *arena, int stride)
{
    const size_t per_power = stride ? 1 : COUNT_OF(round_multiples);
    for (int power = (int)floor(log10(axis->range.min)); pow(10, power) <= axis->range.max;
         power++) {
        for (size_t i = 0; i < per_power && (stride == 0 || power % stride == 0); i++) {
            const double tick = round_multiples[i] * pow(10, power);
            if (tick >= axis->range.min && tick <= axis->range.max)
                add_tick(axis, tick, arena_printf(arena, "%.7g", tick));
        }
    }
}

static Slice format_size(Arena *arena, double bytes)
{
    const HumanScale scale = human_binary_scale(bytes);
    return arena_printf(arena, "%g %sB", bytes * scale.factor, scale.prefix);
}

/* Ticks at powers of two, leaving out `skipped` after each. Sizes are shown as KiB, MiB, etc. */
static void tick_doublings(ChartAxis *axis, Arena *arena, int skipped, bool is_size)
{
    for (int power = (int)ceil(log2(axis->range.min)); exp2(power) <= axis->range.max; power++) {
        const double tick = exp2(power);
        if (power % (skipped + 1) == 0)
            add_tick(axis, tick, is_size ? format_size(arena, tick) : format_tick(arena, tick));
    }
}

static void tick_logarithms(ChartAxis *axis, Arena *arena, const AxisRequest *request, bool is_size)
{
    const Range range = request->range;
    const bool is_doubling = request->is_integer && request->is_horizontal &&
                             range.max >= 4 * range.min && is_power_of_two(range.min) &&
                             is_power_of_two(range.max);
    for (int stride = 0;; stride++) {
        axis->tick_count = 0;
        if (is_size || is_doubling)
            tick_doublings(axis, arena, stride, is_size);
        else
            tick_decades(axis, arena, stride);
        if (ticks_fit(axis, request->length, request->is_horizontal))
            break;
    }
    if (axis->tick_count < 3 && axis->range.max < 10 * axis->range.min)
        tick_evenly(axis, arena, request);
}

/* Adds a margin around a single value, and at both ends of a logarithmic axis. */
static Range widen_range(Range range, bool is_log)
{
    const double size = fmax(fabs(range.min), fabs(range.max));
    const bool is_flat = range.max - range.min <= fmax(size * tolerance, is_log ? 0 : 1e-200);
    if (is_log) {
        const double margin = is_flat ? 2 : pow(range.max / range.min, 0.03);
        return (Range){range.min / margin, range.max * margin};
    }
    const double margin = size > 1e-190 ? size / 10 : 1;
    return is_flat ? (Range){range.min - margin, range.max + margin} : range;
}

/* 1184 tokens/s reads better than 1.184 k tokens/s. */
static HumanScale choose_scale(Unit unit, double magnitude)
{
    const bool stays_unscaled =
        unit_is_count(unit) && fabs(magnitude) >= 1 && fabs(magnitude) < 1e4;
    return human_scale(unit, stays_unscaled ? 1 : magnitude);
}

/* A unit may hold any of the user's text, as in `tokens/s`, so it is fitted. */
static const char *unit_text(Arena *arena, HumanScale scale)
{
    Buffer text = {0};
    human_add_unit(scale, &text);
    const Slice fitted = fit_text(arena, buffer_slice(&text), MAX_UNIT_WIDTH);
    buffer_release(&text);
    return fitted.data;
}

static Slice title_with_unit(Arena *arena, Slice name, HumanScale scale)
{
    const char *unit = unit_text(arena, scale);
    if (!*unit)
        return name;
    if (scale.is_label && slice_equal(name, scale.symbol)) /* not `tokens (tokens/s)` */
        return slice_of(unit);
    return arena_printf(arena, "%.*s (%s%s)", (int)name.size, name.data, *unit == '/' ? "1" : "",
                        unit);
}

AxisRequest value_axis_request(const Chart *chart, const ChartPanel *panel)
{
    return (AxisRequest){.panel = panel,
                         .range = panel->y,
                         .name = panel->y_name,
                         .unit = panel->unit,
                         .is_log = chart->log_y};
}

/* The request's range, widened so that no mark lies outside it or on its edge. */
static Range range_with_marks(const Chart *chart, const AxisRequest *request)
{
    Range range = request->range;
    for (size_t i = 0; request->panel && i < chart->settings->mark_count; i++) {
        const double mark = chart_mark(chart, request->panel, i);
        if (isnan(mark))
            continue;
        range_include(&range, mark);
        const double margin = request->is_log || mark == 0 ? 0 : (range.max - range.min) / 25;
        range_include(&range, mark + margin);
        range_include(&range, mark > 0 && mark < margin ? 0 : mark - margin);
    }
    return range;
}

static void add_marks(ChartAxis *axis, Chart *chart, const ChartPanel *panel)
{
    for (size_t i = 0; i < chart->settings->mark_count; i++) {
        const double mark = chart_mark(chart, panel, i);
        if (isnan(mark))
            continue;
        axis->marks[axis->mark_count] = mark * axis->factor;
        axis->mark_labels[axis->mark_count++] = format_amount(&chart->arena, mark, panel->unit);
    }
}

ChartAxis axis_of_numbers(Chart *chart, const AxisRequest *request)
{
    Arena *arena = &chart->arena;
    const Range range = range_with_marks(chart, request);
    const char *label =
        request->is_horizontal ? chart->settings->x_label : chart->settings->y_label;
    const Slice name = label ? slice_of(label) : request->name;

    /* If the user's label names a unit, the ticks must be in that unit. */
    const Unit label_unit = label ? parse_column_name(name).unit : (Unit){0};
    const bool has_own_unit = unit_fits(label_unit, request->unit);
    const bool is_size = !has_own_unit && request->is_log &&
                         request->unit.quantity == QUANTITY_BYTES && request->unit.scale == 1 &&
                         range.max >= 4 * range.min;

    /* Four digits of one multiple read better than fractions of the next: 1500 ms, not 1.5 s. */
    const double largest = fmax(fabs(range.min), fabs(range.max));
    HumanScale scale =
        choose_scale(request->unit, request->is_log ? sqrt(range.min * range.max) : largest / 2);
    if (is_size) /* each tick shows its own multiple */
        scale = (HumanScale){.factor = 1, .prefix = ""};
    if (has_own_unit)
        scale.factor = unit_convert(1, request->unit, label_unit);

    ChartAxis axis = {
        .range = widen_range((Range){range.min * scale.factor, range.max * scale.factor},
                             request->is_log),
        .factor = scale.factor,
        .is_log = request->is_log,
        .title = has_own_unit || name.size == 0 ? name : title_with_unit(arena, name, scale),
    };
    if (request->panel)
        add_marks(&axis, chart, request->panel);
    if (request->is_log)
        tick_logarithms(&axis, arena, request, is_size);
    else
        tick_evenly(&axis, arena, request);
    return axis;
}

static struct tm calendar_of(double seconds)
{
    struct tm calendar = {0};
    gmtime_r(&(time_t){(time_t)floor(seconds)}, &calendar);
    return calendar;
}

static Slice format_date_and_time(Arena *arena, double seconds)
{
    const struct tm at = calendar_of(seconds);
    return arena_printf(arena, "%04d-%02d-%02d %02d:%02d:%02d", at.tm_year + 1900, at.tm_mon + 1,
                        at.tm_mday, at.tm_hour, at.tm_min, at.tm_sec);
}

Slice format_date(Arena *arena, double seconds)
{
    Slice text = format_date_and_time(arena, seconds);
    if (fmod(seconds, SECONDS_PER_DAY) == 0)
        text.size -= strlen(" HH:MM:SS");
    return text;
}

static void tick_seconds(ChartAxis *axis, Arena *arena, int64_t step)
{
    const int64_t first = (int64_t)ceil(axis->range.min / (double)step);
    for (int64_t i = first; i < first + MAX_TICKS && (double)(i * step) <= axis->range.max; i++) {
        /* The parts that the step and the range make needless are cut off. */
        Slice label = format_date_and_time(arena, (double)(i * step));
        if (step >= SECONDS_PER_DAY) {
            label.size -= strlen(" HH:MM:SS");
        } else {
            const bool is_one_day = axis->range.max - axis->range.min < SECONDS_PER_DAY;
            label = slice_skip(label, is_one_day ? strlen("YYYY-MM-DD ") : strlen("YYYY-"));
            label.size -= step >= 60 ? strlen(":SS") : 0;
        }
        add_tick(axis, (double)(i * step), label);
    }
}

static void tick_months(ChartAxis *axis, Arena *arena, int step)
{
    const struct tm start = calendar_of(axis->range.min);
    int month = ((start.tm_year + 1900) * 12 + start.tm_mon) / step * step;
    for (Date date; axis->tick_count < MAX_TICKS; month += step) {
        const Slice day = arena_printf(arena, "%04d-%02d-01", month / 12, month % 12 + 1);
        if (!date_parse(day, &date) || date.seconds > axis->range.max)
            break;
        if (date.seconds >= axis->range.min)
            add_tick(axis, date.seconds, slice_head(day, strlen(step < 12 ? "YYYY-MM" : "YYYY")));
    }
}

ChartAxis axis_of_dates(Chart *chart, Range range, Slice name, size_t columns)
{
    Arena *arena = &chart->arena;
    if (chart->settings->x_label)
        name = slice_of(chart->settings->x_label);
    enum { MINUTE = 60, HOUR = 3600, DAY = SECONDS_PER_DAY };
    static const int seconds[] = {1,           5,           15,      MINUTE,   5 * MINUTE,
                                  15 * MINUTE, 30 * MINUTE, HOUR,    3 * HOUR, 6 * HOUR,
                                  12 * HOUR,   DAY,         2 * DAY, 7 * DAY,  14 * DAY};
    static const int months[] = {1, 2, 3, 6, 12, 24, 60, 120, 600, 2400, 24000};
    const double margin = range.max > range.min ? fmax((range.max - range.min) / 40, 1) : DAY;
    const bool is_by_day = fmod(range.min, DAY) == 0 && fmod(range.max, DAY) == 0;
    ChartAxis axis = {.range = {range.min - margin, range.max + margin},
                      .factor = 1,
                      .is_time = true,
                      .title = name};

    /* Take the smallest step whose labels fit. */
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        if (is_by_day && seconds[i] < DAY)
            continue;
        axis.tick_count = 0;
        tick_seconds(&axis, arena, seconds[i]);
        if (axis.tick_count == 0 || !ticks_fit(&axis, columns, true))
            continue;
        const struct tm start = calendar_of(range.min);
        if (seconds[i] < DAY)
            axis.title =
                arena_printf(arena, "%.*s (from %04d-%02d-%02d)", (int)name.size, name.data,
                             start.tm_year + 1900, start.tm_mon + 1, start.tm_mday);
        return axis;
    }
    for (size_t i = 0; i < COUNT_OF(months); i++) {
        axis.tick_count = 0;
        tick_months(&axis, arena, months[i]);
        if (axis.tick_count && ticks_fit(&axis, columns, true))
            break;
    }
    return axis;
}

ChartAxis axis_of_categories(Chart *chart, Slice name, size_t columns)
{
    Arena *arena = &chart->arena;
    const KeySet *categories = &chart->categories;
    if (chart->settings->x_label)
        name = slice_of(chart->settings->x_label);
    const size_t count = categories->count;
    const size_t widest = max_text_width(keyset_key(categories, 0), count);
    size_t max_ticks = columns / ((widest < MIN_FIT_WIDTH ? widest : MIN_FIT_WIDTH) + TICK_GAP);
    if (max_ticks < 1)
        max_ticks = 1;
    if (max_ticks > MAX_TICKS)
        max_ticks = MAX_TICKS;
    const size_t stride = (count + max_ticks - 1) / max_ticks;
    const size_t tick_width = columns * stride / count;

    ChartAxis axis = {.range = {-0.5, (double)count - 0.5}, .factor = 1, .title = name};
    for (size_t i = 0; i < count; i += stride)
        add_tick(&axis, (double)i, *keyset_key(categories, i));
    fit_distinct(arena, axis.labels, axis.tick_count,
                 tick_width > MIN_FIT_WIDTH + TICK_GAP ? tick_width - TICK_GAP : MIN_FIT_WIDTH);
    return axis;
}

Slice format_spread(Arena *arena, double value, double deviation, Unit unit)
{
    const HumanScale scale = choose_scale(unit_is_known(unit) ? unit : (Unit){0}, value);
    const double shown = value * scale.factor, spread = deviation * scale.factor;
    const Slice suffix =
        isnan(deviation) ? SLICE("") : arena_printf(arena, " ± %.*g", spread < 999 ? 3 : 6, spread);
    const char *symbol = unit_text(arena, scale);
    return arena_printf(arena, "%.*g%s%s%s", fabs(shown) < 9999 ? 4 : 6, shown, suffix.data,
                        scale.is_attached || !*symbol ? "" : " ", symbol);
}

Slice format_amount(Arena *arena, double value, Unit unit)
{
    return format_spread(arena, value, NAN, unit);
}

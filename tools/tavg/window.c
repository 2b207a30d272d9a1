/* The three modes that print as they read: --every, --rolling and --bucket. */
#include <float.h>
#include <stdlib.h>

#include "core/buffer.h"
#include "core/memory.h"
#include "tavg.h"

enum { CHUNK_SIZE = 64, BUCKET_START_DIGITS = 15 };

typedef struct {
    double value, weight;
} WeightedValue;

/*
 * The statistics of the last `size` values of a series, which are kept in a ring. Nothing is ever
 * subtracted, so a huge value leaves no rounding error after it leaves the window. The window is
 * the older values, from `next` to the ring's end, merged with the newer ones before `next`. The
 * older values are accumulated backwards: once for each chunk when the ring wraps, and for each
 * index of a chunk when `next` enters it.
 */
typedef struct {
    const Stats *stats;
    size_t size;

    WeightedValue *ring;
    size_t capacity, next;
    Accumulator newer;  /* from ring[0] up to `next` */
    Accumulator *marks; /* from each chunk to the ring's end; NULL until the ring is full */
    Accumulator *older; /* from each index in the current chunk to the ring's end */
    Ranking ranking;    /* the values that are not missing, if a statistic needs ranks */
} Slider;

/* `rest` with the sample at `index` added at its start. */
static Accumulator prepend(const Slider *slider, size_t index, const Accumulator *rest)
{
    const WeightedValue sample = slider->ring[index];
    Accumulator series = {0};
    if (!isnan(sample.value))
        accumulator_add(&series, slider->stats->needs, sample.value, sample.weight);
    accumulator_merge(&series, rest);
    return series;
}

static void wrap(Slider *slider)
{
    if (!slider->marks) {
        slider->marks = allocate(slider->size / CHUNK_SIZE + 2, sizeof *slider->marks);
        slider->older =
            allocate(slider->size < CHUNK_SIZE ? slider->size : CHUNK_SIZE, sizeof *slider->older);
    }
    Accumulator rest = {0};
    for (size_t index = slider->size - 1; index >= CHUNK_SIZE; index--) {
        rest = prepend(slider, index, &rest);
        if (index % CHUNK_SIZE == 0)
            slider->marks[index / CHUNK_SIZE] = rest;
    }
    slider->next = 0;
    slider->newer = (Accumulator){0};
}

static void enter_chunk(Slider *slider)
{
    const size_t left = slider->size - slider->next;
    const Accumulator *rest = &slider->marks[slider->next / CHUNK_SIZE + 1];
    for (size_t i = left < CHUNK_SIZE ? left : CHUNK_SIZE; i-- > 0;) {
        slider->older[i] = prepend(slider, slider->next + i, rest);
        rest = &slider->older[i];
    }
}

static void exchange_ranked(Slider *slider, double arriving)
{
    if (slider->marks && !isnan(slider->ring[slider->next].value))
        ranking_remove(&slider->ranking, slider->ring[slider->next].value);
    if (!isnan(arriving))
        ranking_add(&slider->ranking, arriving);
}

/* A missing value, NaN, still takes a slot in the window. */
static void slider_add(Slider *slider, double value, double weight)
{
    slider->ring = grow(slider->ring, &slider->capacity, slider->next + 1, sizeof *slider->ring);
    if (slider->stats->needs & NEEDS_RANKS)
        exchange_ranked(slider, value);
    slider->ring[slider->next++] = (WeightedValue){value, weight};
    if (!isnan(value))
        accumulator_add(&slider->newer, slider->stats->needs, value, weight);
    if (slider->next == slider->size)
        wrap(slider);
    if (slider->marks && slider->next % CHUNK_SIZE == 0)
        enter_chunk(slider);
}

/* Stores a result for each statistic. At least `size` values have been added. */
static void slider_evaluate(Slider *slider, double *results)
{
    Accumulator window = slider->older[slider->next % CHUNK_SIZE];
    accumulator_merge(&window, &slider->newer);
    stats_evaluate(slider->stats, &window, ranking_value, &slider->ranking, results);
}

static void slider_release(Slider *slider)
{
    free(slider->ring);
    free(slider->marks);
    free(slider->older);
    ranking_release(&slider->ranking);
}

/* Copies of the cells in RowSource.carried, for some rows, one row after another. */
typedef struct {
    Buffer *cells;
    size_t count, capacity;
} Carried;

/* `row` is at most one past the last that has been stored. */
static void carry(Carried *carried, size_t row, const RowSource *source)
{
    const size_t width = source->carried.count, needed = (row + 1) * width;
    carried->cells = grow(carried->cells, &carried->capacity, needed, sizeof *carried->cells);
    while (carried->count < needed)
        carried->cells[carried->count++] = (Buffer){0};
    for (size_t i = 0; i < width; i++)
        buffer_set(&carried->cells[row * width + i],
                   source->reader->cells[source->carried.items[i]]);
}

static void release_carried(Carried *carried)
{
    for (size_t i = 0; i < carried->count; i++)
        buffer_release(&carried->cells[i]);
    free(carried->cells);
}

static void write_keys(const RowSource *source, size_t group, const Carried *carried, size_t row,
                       Writer *writer)
{
    writer_auto_all(writer, keyset_key(source->groups, group), source->keys.count);
    const size_t width = source->carried.count;
    for (size_t i = row * width; i < (row + 1) * width && i < carried->count; i++)
        writer_auto(writer, buffer_slice(&carried->cells[i]));
}

/* One group's window. Each group has its own, because groups fill up at different times. */
typedef struct Window {
    uint64_t row_count;
    Carried carried; /* --every: of the first row; --rolling: a ring, like the sliders' */
    Summary summary; /* for --every */
    Slider *sliders; /* for --rolling: one for each measure */
} Window;

static Window *window_new(const RowSource *source, const Stats *stats)
{
    const size_t width = source->measures.count;
    Window *window = allocate(1, sizeof *window);
    if (source->settings->every) {
        window->summary = summary_make(stats, width);
        return window;
    }
    window->sliders = allocate(width, sizeof *window->sliders);
    for (size_t i = 0; i < width; i++)
        window->sliders[i] = (Slider){.stats = stats, .size = source->settings->rolling};
    return window;
}

static Window *window_of(RowSource *source, size_t group, const Stats *stats)
{
    GroupState *state = keyset_payload(source->groups, group);
    if (!state->window)
        state->window = window_new(source, stats);
    return state->window;
}

static void free_windows(RowSource *source)
{
    for (size_t group = 0; group < source->groups->count; group++) {
        const GroupState *state = keyset_payload(source->groups, group);
        Window *window = state->window;
        for (size_t i = 0; window->sliders && i < source->measures.count; i++)
            slider_release(&window->sliders[i]);
        free(window->sliders);
        summary_release(&window->summary);
        release_carried(&window->carried);
        free(window);
    }
}

static void write_and_reset(const RowSource *source, size_t group, Window *window, Writer *writer)
{
    write_keys(source, group, &window->carried, 0, writer);
    summary_write(&window->summary, 0, writer);
    writer_end_row(writer);
    summary_reset(&window->summary);
    window->row_count = 0;
}

static void write_every(RowSource *source, const Stats *stats, Writer *writer)
{
    while (source_next(source)) {
        const size_t group = source_group(source);
        Window *window = window_of(source, group, stats);
        if (window->row_count == 0)
            carry(&window->carried, 0, source);
        summary_add(&window->summary, 0, source->values, source->weight);
        window->row_count++;
        if (window->row_count == source->settings->every)
            write_and_reset(source, group, window, writer);
    }
    for (size_t group = 0; source->settings->remainder && group < source->groups->count; group++) {
        Window *window = window_of(source, group, stats);
        if (window->row_count)
            write_and_reset(source, group, window, writer);
    }
    free_windows(source);
}

static void write_rolling(RowSource *source, const Stats *stats, Writer *writer)
{
    const size_t size = source->settings->rolling, width = source->measures.count;
    double *results = allocate(stats->count, sizeof *results);
    while (source_next(source)) {
        const size_t group = source_group(source);
        Window *window = window_of(source, group, stats);
        carry(&window->carried, (size_t)(window->row_count % size), source);
        for (size_t i = 0; i < width; i++)
            slider_add(&window->sliders[i], source->values[i], source->weight);
        window->row_count++;
        if (window->row_count < size)
            continue;

        const size_t oldest_row = (size_t)(window->row_count % size);
        write_keys(source, group, &window->carried, oldest_row, writer);
        for (size_t i = 0; i < width; i++) {
            slider_evaluate(&window->sliders[i], results);
            for (size_t statistic = 0; statistic < stats->count; statistic++)
                writer_number(writer, results[statistic]);
        }
        writer_end_row(writer);
    }
    free_windows(source);
    free(results);
}

/* The current row's interval, as its start divided by the width. */
static double interval_of(const RowSource *source, double width)
{
    Reader *reader = source->reader;
    const size_t column = source->bucket_column;
    double value = 0;
    if (!table_parse(reader->table, reader->cells[column], &value) || !isfinite(value / width))
        die_at(reader->table->place, "--bucket needs a number in column %s, not %s",
               quoted(reader->names.items[column]), quoted(reader->cells[column]));
    if (fabs(value / width) > exact_powers_of_ten[BUCKET_START_DIGITS - 1])
        die_at(reader->table->place, "%s is too large to tell buckets of this width apart",
               quoted(reader->cells[column]));
    /* In floating point, 0.3 / 0.1 is just below 3, but 0.3 belongs to interval 3. */
    const double quotient = value / width, nearest = round(quotient);
    return fabs(quotient - nearest) <= 2 * DBL_EPSILON * fabs(quotient) ? nearest : floor(quotient);
}

static void write_bucket(RowSource *source, double start, Summary *summary, const Carried *carried,
                         Writer *writer)
{
    char room[NUMBER_TEXT_BYTES];
    for (size_t group = 0; group < source->groups->count; group++) {
        writer_auto(writer, format_number(room, start, BUCKET_START_DIGITS));
        write_keys(source, group, carried, group, writer);
        summary_write(summary, group, writer);
        writer_end_row(writer);
    }
    keyset_reset(source->groups);
    summary_reset(summary);
}

/* All groups share one summary, because they all end when the interval does. */
static void write_buckets(RowSource *source, const Stats *stats, Writer *writer)
{
    const double width = source->settings->bucket_width;
    const Reader *reader = source->reader;
    Summary summary = summary_make(stats, source->measures.count);
    Carried carried = {0};
    double current = -HUGE_VAL;
    while (source_next(source)) {
        const double interval = interval_of(source, width);
        if (interval < current)
            die_at(reader->table->place, "--bucket needs column %s to ascend, but it falls to %s",
                   quoted(reader->names.items[source->bucket_column]),
                   quoted(reader->cells[source->bucket_column]));
        if (interval > current)
            write_bucket(source, current * width, &summary, &carried, writer);
        current = interval;

        const size_t group = source_group(source);
        if (group == summary.group_count)
            carry(&carried, group, source);
        summary_add(&summary, group, source->values, source->weight);
    }
    write_bucket(source, current * width, &summary, &carried, writer);
    summary_release(&summary);
    release_carried(&carried);
}

void write_windows(RowSource *source, const Stats *stats, Writer *writer)
{
    if (source->settings->every)
        write_every(source, stats, writer);
    else if (source->settings->rolling)
        write_rolling(source, stats, writer);
    else
        write_buckets(source, stats, writer);
}

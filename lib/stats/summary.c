#include "stats/summary.h"

#include <stdlib.h>

#include "core/buffer.h"
#include "core/memory.h"
#include "core/workers.h"

typedef struct {
    Sorter *sorter;
    size_t thread, series;
} SortedSeries;

Summary summary_make(const Stats *stats, size_t width)
{
    return (Summary){
        .stats = stats,
        .width = width,
        .sorter = stats->needs & NEEDS_RANKS ? sorter_new(SORTER_BUDGET_BYTES) : NULL,
        .results = allocate(width * stats->count, sizeof(double)),
    };
}

void summary_release(Summary *summary)
{
    if (summary->sorter)
        sorter_free(summary->sorter);
    free(summary->series);
    free(summary->results);
    free(summary->all_results);
}

void summary_reset(Summary *summary)
{
    summary->group_count = summary->evaluated_count = 0;
    summary->is_finished = false;
    if (summary->sorter)
        sorter_reset(summary->sorter);
}

__attribute__((noinline)) static void add_groups(Summary *summary, size_t group_count)
{
    const size_t used = summary->group_count * summary->width,
                 needed = group_count * summary->width;
    summary->series = grow(summary->series, &summary->capacity, needed, sizeof *summary->series);
    memset(summary->series + used, 0, (needed - used) * sizeof *summary->series);
    summary->group_count = group_count;
}

Accumulator *summary_group(Summary *summary, size_t group)
{
    if (group >= summary->group_count)
        add_groups(summary, group + 1);
    return summary->series + group * summary->width;
}

void summary_add(Summary *summary, size_t group, const double *values, double weight)
{
    Accumulator *series = summary_group(summary, group);
    for (size_t i = 0; i < summary->width; i++) {
        if (isnan(values[i]))
            continue;
        accumulator_add(&series[i], summary->stats->needs, values[i], weight);
        if (summary->sorter)
            sorter_add(summary->sorter, group * summary->width + i, values[i]);
    }
}

/* The accumulators of many groups do not fit the nearest cache, so they are fetched early. */
static inline void add_rows(Summary *summary, const size_t *groups, const double *values,
                            size_t count, size_t width, unsigned needs)
{
    enum { ROWS_AHEAD = 8 };
    Accumulator *const series = summary->series;
    for (size_t row = 0; row < count; row++, values += width) {
        const size_t later = groups[row + ROWS_AHEAD < count ? row + ROWS_AHEAD : row];
        for (size_t i = 0; i < width; i++) {
            __builtin_prefetch(&series[later * width + i].sum);
            if (!isnan(values[i]))
                accumulator_add(&series[groups[row] * width + i], needs, values[i], 1);
        }
    }
}

/* Plain means get a loop of their own, with no tests of what is needed. */
__attribute__((flatten)) void summary_accumulate(Summary *summary, const size_t *groups,
                                                 const double *values, size_t count)
{
    for (size_t row = 0; row < count; row++)
        summary_group(summary, groups[row]);
    const unsigned needs = summary->stats->needs & ~(unsigned)NEEDS_RANKS;
    if (needs == 0)
        add_rows(summary, groups, values, count, summary->width, 0);
    else
        add_rows(summary, groups, values, count, summary->width, needs);
}

void summary_add_all(Summary *summary, const size_t *groups, const double *values, size_t count)
{
    summary_accumulate(summary, groups, values, count);
    if (summary->sorter)
        sorter_add_rows(summary->sorter, 0, groups, values, count, summary->width);
}

static double sorted_value(void *context, uint64_t rank)
{
    const SortedSeries *sorted = context;
    return sorter_value_on(sorted->sorter, sorted->thread, sorted->series, rank);
}

/* Stores the results of the series from `first` up to `end`. */
static void evaluate(const Summary *summary, size_t thread, size_t first, size_t end,
                     double *results)
{
    for (size_t i = first; i < end; i++, results += summary->stats->count) {
        SortedSeries sorted = {summary->sorter, thread, i};
        stats_evaluate(summary->stats, &summary->series[i], sorted_value, &sorted, results);
    }
}

enum { EVALUATION_TASKS = MAX_WORKER_SLOTS, MAX_HELD_RESULTS = 1 << 18 };

static void evaluate_part(void *context, size_t number, size_t thread)
{
    const Summary *summary = context;
    const size_t count = summary->group_count * summary->width;
    const size_t first = count * number / EVALUATION_TASKS;
    if (number < EVALUATION_TASKS)
        evaluate(summary, thread, first, count * (number + 1) / EVALUATION_TASKS,
                 summary->all_results + first * summary->stats->count);
}

/* The ranks of a large input take long to read, so threads evaluate all of its groups at once. */
static void finish_sorter(Summary *summary)
{
    const size_t count = summary->group_count * summary->width;
    uint64_t longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = summary->series[i].count > longest ? summary->series[i].count : longest;
    sorter_finish(summary->sorter);
    if (count > MAX_HELD_RESULTS / summary->stats->count ||
        !sorter_allows_readers(summary->sorter, longest))
        return;
    summary->all_results =
        reallocate(summary->all_results, count, summary->stats->count * sizeof(double));
    summary->evaluated_count = summary->group_count;
    Workers *workers = workers_start(evaluate_part, summary, EVALUATION_TASKS);
    for (size_t i = 0; i < EVALUATION_TASKS; i++)
        workers_next(workers);
    workers_stop(workers);
}

const double *summary_results(Summary *summary, size_t group)
{
    if (summary->sorter && !summary->is_finished)
        finish_sorter(summary);
    summary->is_finished = true;
    const size_t first = group * summary->width;
    if (group < summary->evaluated_count)
        return summary->all_results + first * summary->stats->count;
    summary_group(summary, group);
    evaluate(summary, 0, first, first + summary->width, summary->results);
    return summary->results;
}

void summary_write(Summary *summary, size_t group, Writer *writer)
{
    const double *results = summary_results(summary, group);
    for (size_t i = 0; i < summary->width * summary->stats->count; i++)
        writer_number(writer, results[i]);
}

void summary_add_columns(const Stats *stats, Slice name, bool suffixed, Writer *writer)
{
    Buffer column = {0};
    for (size_t i = 0; i < stats->count; i++) {
        buffer_set(&column, name);
        if (suffixed) {
            buffer_add_byte(&column, '_');
            buffer_add(&column, stats->names[i]);
        }
        writer_add_column(writer, buffer_slice(&column));
    }
    buffer_release(&column);
}

void summary_check_weight(double weight, Slice cell, Place place)
{
    if (weight < 0 || isinf(weight))
        die_at(place, "the weight %s is negative or infinite", quoted(cell));
}

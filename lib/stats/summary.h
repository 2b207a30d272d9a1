/* The statistics of several columns in each of many groups. Groups are numbered densely from 0. */
#pragma once

#include "core/message.h"
#include "stats/sorter.h"
#include "stats/stats.h"
#include "table/writer.h"

/* Borrows the statistics and owns the rest. Column c of group g is series g * width + c. */
typedef struct {
    const Stats *stats;
    size_t width;
    Accumulator *series;
    size_t group_count, capacity;
    Sorter *sorter; /* NULL unless a statistic needs ranks */
    bool is_finished;
    double *results;     /* of one group */
    double *all_results; /* of the first `evaluated_count` groups */
    size_t evaluated_count;
} Summary;

Summary summary_make(const Stats *stats, size_t width);
void summary_release(Summary *summary);

/* The group's `width` accumulators, valid until a later group is first used. */
Accumulator *summary_group(Summary *summary, size_t group);

/* Adds `width` values, skipping those that are NaN. */
void summary_add(Summary *summary, size_t group, const double *values, double weight);

/* The same for `count` rows of weight 1, whose values follow one another. */
void summary_add_all(Summary *summary, const size_t *groups, const double *values, size_t count);

/* The same without the sorter. The caller gives it the rows, with sorter_add_rows(). */
void summary_accumulate(Summary *summary, const size_t *groups, const double *values, size_t count);

/*
 * For each column in turn, its statistics; valid until the next call. Groups are asked for once
 * each, in ascending order, and the first call ends the adding until summary_reset().
 */
const double *summary_results(Summary *summary, size_t group);

/* Writes those results as cells. */
void summary_write(Summary *summary, size_t group, Writer *writer);

/* Adds their columns for one input column: NAME_STAT for each, or just NAME unless `suffixed`. */
void summary_add_columns(const Stats *stats, Slice name, bool suffixed, Writer *writer);

void summary_reset(Summary *summary);

/* A negative or infinite weight, written as `cell`, is an error. */
void summary_check_weight(double weight, Slice cell, Place place);

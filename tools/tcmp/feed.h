/* A table's rows, reduced to what the plan compares. */
#pragma once

#include "noise.h"
#include "plan.h"

/* Either is NaN if it is missing. The value is in BASE's unit, unless its measure is long. */
typedef struct {
    double value, noise;
} Reading;

/* It holds no pointers, so its observation_size() bytes can be kept and read again. */
typedef struct {
    uint32_t key, unit; /* numbers among the plan's keys and units */
    Reading readings[]; /* for each of the plan's measures */
} Observation;

static inline size_t observation_size(const Plan *plan)
{
    return sizeof(Observation) + plan->measure_count * sizeof(Reading);
}

typedef struct Feed Feed;

/*
 * Finds the plan's columns in a table, by name. Borrows both, and adds to the plan's keys and
 * units. Free with feed_close().
 */
Feed *feed_open(Plan *plan, Reader *reader);
void feed_close(Feed *feed);

/* The next row, valid until the one after, or NULL at the end. */
const Observation *feed_next(Feed *feed);

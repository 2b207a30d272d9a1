/* The two-sided Mann-Whitney U test, in constant memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { EXACT_LIMIT = 50, EXACT_LIMIT_WITH_TIES = 25 };

/* A zeroed test has no values. */
typedef struct {
    uint64_t counts[2];
    double u;        /* pairs in which the second sample's value is the greater; a tie is half */
    double tie_term; /* the sum of t^3 - t over each t equal values */
    uint8_t tie_sizes[2 * EXACT_LIMIT_WITH_TIES];
    size_t distinct_count;
} UTest;

/* Adds the next distinct value, in ascending order, by how often each sample has it. */
void utest_add(UTest *test, uint64_t in_first, uint64_t in_second);

/*
 * Twice the smaller tail, at most 1. It is exact within the limits above, and otherwise normal,
 * with corrections for ties and continuity. Neither sample is empty.
 */
double utest_p(const UTest *test);

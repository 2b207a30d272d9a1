/* What the values of a pair show: their centres, and whether noise explains the difference. */
#pragma once

#include "pairs.h"

/* Numbers are NaN where there are none. */
typedef struct {
    double base, new;
    double noise, p;
    bool is_sampled; /* some side has several values, so `is_apart` stands in for the noise */
    bool is_apart;
} Evidence;

/* Pairs are asked for once each, in ascending order. */
Evidence evidence_of(const Pairs *pairs, size_t position);

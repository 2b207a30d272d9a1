/* Which states to print: --benchmark, --axis and --skipped. */
#pragma once

#include "state.h"
#include "wanted.h"

typedef struct {
    SliceList benchmarks, axis_tests;
    bool keeps_skipped;
} SelectionOptions;

/* Borrows the options, and lasts until exit. */
typedef struct {
    const SelectionOptions *options;
    Wanted benchmarks, axes;
    struct AxisTest *tests;
    bool *is_satisfied; /* for each wanted axis */
} Selection;

Selection selection_make(const SelectionOptions *options);

/* Tests of one axis are alternatives, and every tested axis must pass. */
bool selection_keeps(Selection *selection, const State *state);

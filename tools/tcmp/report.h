/* The table out. */
#pragma once

#include "gate.h"

/* Borrows the plan, and lasts until exit. */
typedef struct {
    const Plan *plan;
    Writer writer;
    bool has_header;
    Gate gate;
} Report;

/* Writes the pairs' rows and shows them to the gate. `file` leads them, unless it is NULL. */
void report_add(Report *report, const Pairs *pairs, const char *file);

/* Words for a chart's series and panels. They last as long as the chart. */
#pragma once

#include "chart.h"

#define NAME_SEPARATOR " · "

/* Fills each series' `label`, and each panel's `y_name` and `subject`. */
void names_assign(Chart *chart);

/* A column's name without its unit, which the axis gives: `latency_ms_p99` is `latency p99`. */
Slice names_without_unit(Arena *arena, Slice name);

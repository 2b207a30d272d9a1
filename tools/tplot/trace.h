/* The points of one series, thinned as they come if there are too many to draw. */
#pragma once

#include "chart.h"

typedef struct {
    double x, y;
} Point;

/*
 * A long series is laid on a grid. Each column keeps its lowest and its highest point, so no peak
 * is lost whatever the order of x; for a scatter, each cell between them keeps one point too.
 */
typedef struct {
    Point *points;
    size_t count;
    size_t columns, rows; /* of the grid; 0 if every point is kept */
    Range x, y;           /* that it covers, as logarithms where the axis is logarithmic */
    bool log_x, log_y;
} Trace;

/* Keeps at most `budget` points, which is 64 or more. The caller frees `points`. */
Trace trace_make(const Chart *chart, const Series *series, bool log_x, size_t budget);

void trace_add(Trace *trace, Point point);

/* Leaves `count` points in order of x. */
void trace_finish(Trace *trace);

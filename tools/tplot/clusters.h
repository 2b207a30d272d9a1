/* Bars: one for each series and text on x, in clusters that share a name. */
#pragma once

#include "chart.h"

typedef struct {
    size_t series;
    Slice x;
    double sum;
    uint64_t count;
    Range range;
    size_t cluster, colour; /* set by clusters_make() */
} Bar;

/* Every bar of a chart. Owns what it points to. */
typedef struct {
    Bar *items;
    size_t count, capacity;
    KeySet keys;
} Bars;

/* The bars that one panel shows. Its text lasts as long as the chart. */
typedef struct {
    Bar bars[MAX_BARS]; /* from the top; those of a cluster are together */
    size_t bar_count;
    Slice names[MAX_BARS];
    size_t count, total; /* clusters shown, and how many there are */
    Slice legend[COLOUR_COUNT];
    size_t legend_count; /* 0 if all have one colour */
} Clusters;

Bars bars_gather(Chart *chart);
void bars_release(Bars *bars);

static inline double bar_mean(const Bar *bar)
{
    return bar->sum / (double)bar->count;
}

/* Keeps the table's order if all fit and --top is not given, and otherwise takes the largest. */
void clusters_make(Clusters *clusters, Chart *chart, const Bars *bars, size_t panel);

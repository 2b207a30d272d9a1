/* The kinds of chart. Each goes through the chart's values, and adds all its panels to the page. */
#pragma once

#include "page.h"

void draw_lines(Chart *chart, Page *page); /* or points */
void draw_bars(Chart *chart, Page *page);
void draw_histograms(Chart *chart, Page *page);

/* What a panel's values ask of their axis; the caller says which way it lies. */
static inline AxisRequest value_request(const Chart *chart, const Panel *panel)
{
    return (AxisRequest){.range = panel->y,
                         .name = panel->y_name,
                         .unit = panel->unit,
                         .unit_text = panel->unit_text,
                         .is_log = chart->log_y};
}

/* Fills `labels`, which has room for MAX_SERIES, and returns how many: none for a lone series. */
static inline size_t legend_of(const Chart *chart, const Panel *panel, Slice *labels)
{
    for (size_t i = 0; i < panel->series.count; i++)
        labels[i] = chart->series[panel->series.items[i]].label;
    return panel->series.count > 1 ? panel->series.count : 0;
}

/* Reduces the values: to a mean for each series and x, or to sorted series that give quantiles. */
#include "tplot.h"
#include "value/format.h"

enum { SORT_BUDGET_BYTES = 2 << 20 };

const char *trend_name(Trend trend)
{
    static const char *const names[] = {
        [TREND_OTHER] = "other", [TREND_BETTER] = "better", [TREND_WORSE] = "worse"};
    return names[trend];
}

Trend trend_of_verdict(Slice verdict)
{
    if (slice_is(verdict, trend_name(TREND_WORSE)))
        return TREND_WORSE;
    return slice_is(verdict, trend_name(TREND_BETTER)) ? TREND_BETTER : TREND_OTHER;
}

static void pool_add(Pool *pool, const PlotData *data, const PlotValue *value)
{
    accumulator_add(&pool->values, NEEDS_EXTREMES | NEEDS_VARIANCE, value->y, NAN);
    pool->deviation = value->deviation;
    const Trend trend =
        data->verdict == NOT_FOUND ? TREND_OTHER : trend_of_verdict(value->cells[data->verdict]);
    if (trend > pool->trend)
        pool->trend = trend;
}

static void warn_if_no_deviation(const KeySet *pools)
{
    for (size_t i = 0; i < pools->count; i++)
        if (!isnan(pool_deviation(keyset_payload(pools, i))))
            return;
    warning("--spread found no repeated rows and no standard deviation" ADVICE
            "add a column such as time_ms_stdev");
}

KeySet gather_pools(Chart *chart, size_t max)
{
    const PlotData *data = chart->data;
    const bool is_by_position = data->x == NOT_FOUND || chart->kind->x_use == X_ON_AXIS;
    KeySet pools = {.width = 2, .payload_size = sizeof(Pool)};
    for (PlotValue value; chart_next(chart, &value);) {
        char digits[NUMBER_TEXT_BYTES];
        const Slice key[] = {index_as_key(&value.series),
                             is_by_position ? format_exact(digits, value.x) : value.cells[data->x]};
        bool is_new = false;
        Pool *pool = keyset_insert(&pools, key, &is_new);
        if (pools.count > max)
            die("--spread can draw at most %zu points" ADVICE "choose rows with --where", max);
        if (is_new)
            *pool = (Pool){value.series, keyset_key(&pools, pools.count - 1)[1], .x = value.x};
        pool_add(pool, data, &value);
    }
    if (chart->settings->shows_spread)
        warn_if_no_deviation(&pools);
    return pools;
}

double pool_mean(const Pool *pool)
{
    return sum_total(pool->values.sum) / (double)pool->values.count;
}

double pool_deviation(const Pool *pool)
{
    if (pool->values.count > 1)
        return sqrt(pool->values.squares / (double)(pool->values.count - 1));
    return pool->deviation >= 0 && pool->deviation <= MAX_DRAWN ? pool->deviation : NAN;
}

void include_error_bar(Range *range, double value, double deviation, bool is_log)
{
    range_include(range, value);
    if (isnan(deviation))
        return;
    range_include(range, value + deviation);
    range_include(range, is_log ? fmax(value - deviation, value / 10) : value - deviation);
}

SortedValues sort_values(Chart *chart)
{
    SortedValues sorted = {.sorter = sorter_new(SORT_BUDGET_BYTES)};
    for (PlotValue value; chart_next(chart, &value);)
        sorter_add(sorted.sorter, value.series, value.y);
    return sorted;
}

static double value_at_rank(void *context, uint64_t rank)
{
    SortedValues *sorted = context;
    return sorter_value(sorted->sorter, sorted->series, rank);
}

void sorted_select(SortedValues *sorted, const Chart *chart, size_t series)
{
    sorted->series = series;
    sorted->ranks =
        (RankReader){value_at_rank, sorted, .count = chart_series(chart, series)->count};
}

double sorted_value(SortedValues *sorted, double position)
{
    const Neighbours around = ranks_around(&sorted->ranks, position);
    return stats_interpolate(around.low, around.high, around.fraction);
}

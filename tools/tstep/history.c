/* Turns the rows of a table into samples, and then the samples of each series into its points. */
#include <stdlib.h>

#include "core/memory.h"
#include "stats/measurement.h"
#include "stats/stats.h"
#include "tstep.h"
#include "value/date.h"

/* With the sorter of samples, this stays within the tool's 32 MiB. */
enum { MEDIAN_BUDGET_BYTES = 8 << 20 };

typedef struct KeyState {
    uint32_t unit;                 /* of its first row; the later ones are converted to it */
    uint32_t entry, max_entry;     /* the number of its last row's entry, and the highest so far */
    bool has_failure, had_failure; /* in that entry, and in its entry before that */
    Slice unlike_in;
} KeyState;

/* Reading. The measures of key 0 are the first series, then those of key 1, and so on. */

static SeriesId series_id(const History *history, size_t key, size_t measure)
{
    return (SeriesId){key, &history->schema->measures[measure], history->keys[key].unit};
}

static uint32_t series_number(const History *history, size_t key, size_t measure)
{
    return (uint32_t)(key * history->schema->measure_count + measure);
}

static void note_key(History *history, const MeasuredRow *row, Slice unlike_in)
{
    if (row->key >= history->key_count) {
        if (history->key_count + 1 >= UINT32_MAX / history->schema->measure_count)
            die_at(row->place, "the history has too many series");
        history->keys =
            grow(history->keys, &history->key_capacity, history->key_count + 1, sizeof(KeyState));
        history->keys[history->key_count++] = (KeyState){.unit = row->unit, .entry = NO_ENTRY};
        const Schema *schema = history->schema;
        if (row->unit != EMPTY_UNIT)
            keyset_add(&history->unit_kinds,
                       keyset_key(&schema->keys, row->key) + schema->key_names.count);
    }
    KeyState *key = &history->keys[row->key];
    if (unlike_in.size && !key->unlike_in.size)
        key->unlike_in = arena_copy(&history->arena, unlike_in);
}

/* A benchmark that crashed often leaves a row with no status and no values. */
static bool row_has_failed(const Schema *schema, const MeasuredRow *row)
{
    for (size_t i = 0; i < schema->measure_count; i++)
        if (!isnan(row->measurements[i].value))
            return row->has_failed;
    return true;
}

static void add_sample(History *history, Sample sample, double value)
{
    sample.order = history->sample_count++;
    memcpy(&sample.value_bits, &value, sizeof value);
    record_sorter_add(&history->samples, &sample);
}

/* An infinite value is no measurement. It counts as a failed run, so that it cannot pass a gate. */
static void add_samples(History *history, const MeasuredRow *row, Sample sample)
{
    const Schema *schema = history->schema;
    const bool has_failed = row_has_failed(schema, row);
    for (size_t i = 0; i < schema->measure_count; i++) {
        if (isnan(row->measurements[i].value) && !has_failed)
            continue;
        if (schema->options->is_gate)
            measurement_check(schema, row, i);
        const double value = schema_convert(schema, series_id(history, row->key, i),
                                            row->measurements[i].value, row->unit);
        sample.series = series_number(history, row->key, i);
        add_sample(history, sample, isfinite(value) ? value : NAN);
    }
}

/* A failed row of a long table often has no unit. It is then a failure of the key in any unit. */
static void fail_in_every_unit(History *history, const MeasuredRow *row, Sample sample)
{
    const Schema *schema = history->schema;
    const size_t width = schema->key_names.count;
    Slice *cells = allocate(width + 1, sizeof *cells);
    memcpy(cells, keyset_key(&schema->keys, row->key), width * sizeof *cells);
    for (size_t kind = 0; kind < history->unit_kinds.count; kind++) {
        cells[width] = *keyset_key(&history->unit_kinds, kind);
        const size_t key = keyset_find(&schema->keys, cells);
        for (size_t i = 0; key != NOT_FOUND && i < schema->measure_count; i++) {
            sample.series = series_number(history, key, i);
            add_sample(history, sample, NAN);
        }
    }
    free(cells);
}

static void add_row(History *history, const MeasuredRow *row, uint32_t commit)
{
    Timeline *timeline = &history->timeline;
    const Slice name = slice_trim(row->entry);
    if (timeline->has_names && name.size == 0)
        die_at(row->place, "%s is empty, so the row belongs to no entry",
               quoted(slice_of(history->schema->options->by)));
    KeyState *key = &history->keys[row->key];
    const uint32_t entry = timeline_add(timeline, name, commit, key->entry);
    if (entry != key->entry) {
        key->had_failure = key->has_failure;
        key->has_failure = false;
    }
    key->has_failure |= row->has_failed || row->may_have_failed;
    key->entry = entry;
    if (key->entry > key->max_entry)
        key->max_entry = key->entry;
    history->last_key = key;
    history->last_place = row->place;

    const Sample sample = {.entry = key->entry, .commit = commit};
    add_samples(history, row, sample);
    if (history->schema->is_long && row->unit == EMPTY_UNIT && timeline->has_names &&
        row_has_failed(history->schema, row))
        fail_in_every_unit(history, row, sample);
}

History history_read(Schema *schema, Reader *reader)
{
    const char *by = schema->options->by;
    const size_t commits = column_named(&reader->names, SLICE("commit"));
    History history = {
        .file = reader->first_file,
        .timeline = timeline_make(by != NULL),
        .has_commits = by && commits != NOT_FOUND && commits != reader_column(reader, slice_of(by)),
        .commits = {.width = 1},
        .schema = schema,
        .unit_kinds = {.width = 1},
        .sorter = sorter_new(MEDIAN_BUDGET_BYTES),
    };
    MeasurementReader *rows = measurements_open(schema, reader);
    const MeasuredRow *row = NULL;
    while ((row = measurements_next(rows))) {
        const size_t commit =
            history.has_commits ? keyset_add(&history.commits, &reader->cells[commits]) : 0;
        note_key(&history, row, measurements_check_pooling(rows, row, row->key));
        add_row(&history, row, (uint32_t)commit);
    }
    measurements_close(rows);

    timeline_finish(&history.timeline);
    history.observations = allocate(history.timeline.count, sizeof *history.observations);
    history.values = allocate(history.timeline.count, sizeof *history.values);
    history.slots = allocate(history.timeline.count, sizeof *history.slots);
    history.has_sample = record_sorter_next(&history.samples, &history.next_sample);
    return history;
}

/* Giving the series. */

/* Most entries have one sample, which needs no sorting. */
static void observe(History *history, size_t slot, const Sample *sample)
{
    Observation *observation = &history->observations[slot];
    double value = 0;
    memcpy(&value, &sample->value_bits, sizeof value);
    observation->last_commit = (uint32_t)sample->commit;
    if (isnan(value))
        return;
    if (observation->sample_count == 0)
        observation->value = value;
    if (observation->sample_count == 1)
        sorter_add(history->sorter, slot, observation->value);
    if (observation->sample_count >= 1)
        sorter_add(history->sorter, slot, value);
    observation->sample_count++;
}

/* Fills `observations` in the order of the series' own rows, and returns their count. */
static size_t collect_observations(History *history, size_t series)
{
    size_t count = 0;
    Sample *sample = &history->next_sample;
    while (history->has_sample && sample->series == (int64_t)series) {
        const uint32_t entry = timeline_position(&history->timeline, (uint32_t)sample->entry);
        if (history->slots[entry] == 0) {
            history->observations[count++] =
                (Observation){.entry = entry, .first_commit = (uint32_t)sample->commit};
            history->slots[entry] = (uint32_t)count;
        }
        observe(history, history->slots[entry] - 1, sample);
        history->has_sample = record_sorter_next(&history->samples, sample);
    }
    for (size_t i = 0; i < count; i++)
        history->slots[history->observations[i].entry] = 0;
    return count;
}

static void take_medians(History *history, size_t count, TimeSeries *series)
{
    for (size_t i = 0; i < count; i++) {
        Observation *observation = &history->observations[i];
        const uint32_t samples = observation->sample_count;
        if (samples < 2)
            continue;
        const double min = sorter_value(history->sorter, i, 0);
        const double low = sorter_value(history->sorter, i, (samples - 1) / 2);
        const double high = sorter_value(history->sorter, i, samples / 2);
        observation->value = stats_interpolate(low, high, 0.5);
        if (observation->entry == history->timeline.count - 1) {
            series->last_min = min;
            series->last_max = sorter_value(history->sorter, i, samples - 1);
        }
    }
    sorter_reset(history->sorter);
}

static int by_entry(const void *first, const void *second)
{
    const Observation *a = first, *b = second;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

/* If the series has run since the last entry, a gate would judge the wrong run. */
static void report_disorder(History *history, SeriesId series, size_t earlier, size_t later)
{
    const Timeline *timeline = &history->timeline;
    const bool is_fatal = history->schema->options->is_gate && later == timeline->count - 1;
    if (history->has_warned_of_order && !is_fatal)
        return;
    Buffer text = {0};
    schema_describe_series(history->schema, series, &text);
    buffer_printf(&text,
                  " has %s before %s, but the table first has them in the other order; "
                  "sort the rows from the oldest run to the newest",
                  quoted(timeline_name(timeline, later, NULL)),
                  quoted(timeline_name(timeline, earlier, NULL)));
    if (is_fatal)
        die_at((Place){history->file, 0}, "%s", buffer_string(&text));
    warning_at((Place){history->file, 0}, "%s", buffer_string(&text));
    history->has_warned_of_order = true;
    buffer_release(&text);
}

static void sort_observations(History *history, size_t count, SeriesId series)
{
    Observation *observations = history->observations;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++) {
        if (observations[i].entry < observations[i - 1].entry) {
            report_disorder(history, series, observations[i].entry, observations[i - 1].entry);
            is_sorted = false;
        }
    }
    if (!is_sorted)
        qsort(observations, count, sizeof *observations, by_entry);
}

/* Keeps the observations that have a value, and notes the failures after the last of them. */
static void take_points(History *history, size_t count, TimeSeries *series)
{
    for (size_t i = 0; i < count; i++) {
        const Observation observation = history->observations[i];
        if (observation.sample_count > 0) {
            history->values[series->count] = observation.value;
            history->observations[series->count++] = observation;
            series->has_failed = false;
            continue;
        }
        if (!series->has_failed)
            series->first_failure = observation;
        series->last_failure = observation;
        series->has_failed = true;
    }
}

/* As after a rerun of an old commit. For dates, the reader of measurements has warned already. */
static void warn_if_last_row_is_old(const History *history)
{
    const KeyState *key = history->last_key;
    if (!key || key->entry == key->max_entry || history->has_warned_of_order)
        return;
    const Timeline *timeline = &history->timeline;
    const Slice name = timeline_name(timeline, timeline_position(timeline, key->entry), NULL);
    Date date;
    if (!date_parse(name, &date))
        warning_at(history->last_place,
                   "this row joins the earlier entry %s, so the gate does not "
                   "judge it as the latest run",
                   quoted(name));
}

bool history_next(History *history, TimeSeries *series)
{
    const size_t measure_count = history->schema->measure_count;
    while (history->next_series < history->key_count * measure_count) {
        const size_t number = history->next_series++, key = number / measure_count;
        const KeyState *state = &history->keys[key];
        *series = (TimeSeries){.id = series_id(history, key, number % measure_count),
                               .points = history->observations,
                               .values = history->values,
                               .has_new_failures = state->has_failure && !state->had_failure,
                               .unlike_in = state->unlike_in,
                               .last_min = NAN,
                               .last_max = NAN};
        const size_t count = collect_observations(history, number);
        take_medians(history, count, series);
        sort_observations(history, count, series->id);
        take_points(history, count, series);
        if (series->count > 0)
            return true;
    }
    if (history->schema->options->is_gate)
        warn_if_last_row_is_old(history);
    return false;
}

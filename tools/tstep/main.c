/*
 * tstep: finds when each series of a history changed, and fails while one is worse than its best.
 *
 *     rows ──> Samples ──> one TimeSeries ──> Changes ──> Findings ──> table, and failures
 *             history.c                 changes.c    gate.c       report.c
 *
 * Each measure of each key is a series. Its samples wait in a sorter until the table ends. Then the
 * series are examined one at a time. timeline.c knows the entries, such as dates, and their order.
 *
 * changes.c applies the method, whose parts can be checked one by one: noise.c (the scale, spikes
 * and noise), cut.c (the test of one step), steps.c (the search for steps) and drift.c.
 */
#include "io/output.h"
#include "stats/chronology.h"
#include "tstep.h"

static const Command command = {
    .name = "tstep",
    .usage = "[OPTION]... [FILE]...",
    .purpose = "Find when each benchmark in a history changed. The output has a row for each\n"
               "step, drift (a gradual change), jump (a large change that is too recent to\n"
               "confirm) and missing benchmark. With --fail-over, exit 1 for as long as a\n"
               "benchmark is worse than the best level that it has held.\n",
    .examples = "tstep nightly.tsv\n"
                "tstep --by commit --where model=large nightly.tsv\n"
                "tstep --fail-over 5 --limits accepted.csv -o changes.tsv nightly.tsv\n",
};

enum { DEFAULT_SIGMA = 4, DEFAULT_MIN_CHANGE_PCT = 2 };

typedef struct {
    double sigma, min_change_pct;
    bool min_change_given;
    SchemaOptions schema;
    GateOptions gate;
    ReaderOptions reader;
    WriterOptions writer;
    const char *output;
} Settings;

typedef struct {
    size_t measured; /* has a value */
    size_t repeated; /* has two or more values */
    size_t gated;    /* has a value, a direction and a limit */
    size_t current;  /* is gated, and has a value in the last entry */
    size_t compared; /* is current, and has an earlier value too */
} SeriesCounts;

typedef struct {
    const Settings *settings;
    Limits *limits;
    Schema schema;
    History history;
    Changes changes;
    ChangeReport report;
    SeriesCounts counts;
    bool has_warned_of_failures, has_warned_of_zero;
    Buffer name;
} Job;

static Operands parse_command_line(Settings *settings, int argc, char **argv)
{
    SchemaOptions *schema = &settings->schema;
    const Option options[] = {
        {0, "by", "COL", "the column of entries; default: date, else commit", .text = &schema->by},
        {'g', "group", "COLS", "the columns that name a series; '' for none", .list = &schema->keys,
         .given = &schema->keys_given},
        {'c', "columns", "COLS", "the measures to examine; default: all", .list = &schema->columns},
        {0, "min-change", "PCT", "ignore changes under PCT percent; default: 2",
         .real = &settings->min_change_pct, .given = &settings->min_change_given},
        {0, "sigma", "Z", "the evidence needed, lower finds more; default: 4",
         .real = &settings->sigma},
        SCOPE_OPTION(schema),
        DIRECTION_OPTIONS(schema),
        GATE_OPTIONS(&settings->gate),
        READER_OPTIONS(&settings->reader),
        WRITER_OPTIONS(&settings->writer),
    };
    const Operands files =
        options_parse(&command, options, COUNT_OF(options), &settings->output, argc, argv);
    if (settings->min_change_pct < 0)
        die("--min-change needs a percentage of 0 or more");
    if (settings->sigma < 0 || square(settings->sigma) == 0)
        die("--sigma needs a number above 0");
    schema->all_by_default = true;
    schema->needs_oldest_first = true;
    schema->is_gate = gate_is_enabled(&settings->gate);
    return files;
}

/* The default --min-change never hides a change that would fail the gate. */
static Sensitivity sensitivity_for(const Settings *settings, const Limit *limit)
{
    const double min_change = settings->min_change_pct / 100;
    return (Sensitivity){settings->sigma, settings->min_change_given
                                              ? min_change
                                              : fmin(min_change, limit->fraction)};
}

/* How many entries of the history follow this one. Numbered rows have no common end. */
static size_t age_of(const Job *job, const Observation *observation)
{
    const Timeline *timeline = &job->history.timeline;
    return timeline->has_names ? timeline->count - 1 - observation->entry : 0;
}

static const Observation *last_point(const TimeSeries *series)
{
    return &series->points[series->count - 1];
}

static size_t count_accepted(Job *job, const TimeSeries *series, const Limit *limit)
{
    if (limit->since.size == 0)
        return 0;
    const size_t entries = timeline_count_until(&job->history.timeline, limit->since, limit->place);
    size_t count = 0;
    while (count < series->count && series->points[count].entry < entries)
        count++;
    return count;
}

/* For a message. The text is valid until the next call. */
static const char *series_name(Job *job, const TimeSeries *series)
{
    job->name.size = 0;
    schema_describe_series(&job->schema, series->id, &job->name);
    return buffer_string(&job->name);
}

/* The median of unlike rows hides a regression in some of them, if they are far apart. */
static void refuse_unlike_samples(Job *job, const TimeSeries *series, const Limit *limit)
{
    if (series->unlike_in.size && !isnan(series->last_min) &&
        limit_is_exceeded(limit, series->last_min, series->last_max))
        die_at((Place){job->history.file, 0},
               "%s cannot be gated, because it pools rows that differ in %s" ADVICE
               "choose keys with -g",
               series_name(job, series), quoted(series->unlike_in));
}

/* A series that has ended passes. It gets a warning if it came back from such a gap before. */
static Regression excuse_ended_series(Job *job, const TimeSeries *series)
{
    const Observation *last = last_point(series);
    if (age_of(job, last) < last->entry - series->points[series->count - 2].entry)
        warning("%s is worse than its limit, but passes because it has no value in the last two "
                "entries",
                series_name(job, series));
    for (size_t i = 0; i < job->changes.count; i++)
        job->changes.items[i].fails = false;
    return (Regression){0};
}

static void warn_if_worse_with_no_limit(Job *job, const TimeSeries *series, Direction direction)
{
    if (job->changes.count == 0)
        return;
    const Change *last = &job->changes.items[job->changes.count - 1];
    if (verdict_of_change(last->before, last->after, direction) == VERDICT_WORSE)
        warning("%s became worse, but passes because it has no limit" ADVICE "add --fail-over",
                series_name(job, series));
}

/* A run that broke early looks like a gain. The series must have a value in the last entry. */
static void warn_if_run_seems_broken(Job *job, const TimeSeries *series)
{
    if (series->has_new_failures && !series->has_failed && !job->has_warned_of_failures) {
        warning("%s has new failed samples in the last entry", series_name(job, series));
        job->has_warned_of_failures = true;
    }
    const double last = last_point(series)->value;
    if (last < series->values[series->count - 2] && !job->has_warned_of_zero &&
        gain_seems_unmeasured(last, schema_unit(&job->schema, series->id))) {
        warning("%s fell to 0 in the last entry, which may be no measurement",
                series_name(job, series));
        job->has_warned_of_zero = true;
    }
}

static Regression judge(Job *job, const TimeSeries *series, const Limit *limit)
{
    const GateRules rules = {.direction = schema_direction(&job->schema, series->id),
                             .limit = limit,
                             .accepted = count_accepted(job, series, limit),
                             .sensitivity = sensitivity_for(job->settings, limit)};
    if (rules.direction == BETTER_UNKNOWN || !job->settings->schema.is_gate)
        return (Regression){0};
    if (isnan(limit->fraction)) {
        warn_if_worse_with_no_limit(job, series, rules.direction);
        return (Regression){0};
    }
    const size_t age = age_of(job, last_point(series));
    job->counts.gated++;
    job->counts.current += age == 0;
    job->counts.compared += age == 0 && series->count > 1;

    const Regression regression = gate_judge(series->values, series->count, &job->changes, &rules);
    if (regression.fails)
        return age > 1 ? excuse_ended_series(job, series) : regression;
    refuse_unlike_samples(job, series, limit);
    if (age == 0 && series->count > 1 && !isinf(limit->fraction))
        warn_if_run_seems_broken(job, series);
    return regression;
}

static void report_changes(Job *job, const TimeSeries *series, const Limit *limit,
                           Regression regression)
{
    static const char *const kinds[] = {
        [CHANGE_STEP] = "step", [CHANGE_DRIFT] = "drift", [CHANGE_JUMP] = "jump"};
    const Direction direction = schema_direction(&job->schema, series->id);
    for (size_t i = 0; i < job->changes.count; i++) {
        const Change *change = &job->changes.items[i];
        if (change->is_hidden)
            continue;
        const Observation *at = &series->points[change->at], *previous = at - 1;
        report_add(&job->report, &(Finding){.series = series->id,
                                            .kind = kinds[change->kind],
                                            .at = at->entry,
                                            .previous = previous->entry,
                                            .commit = at->last_commit,
                                            .previous_commit = previous->first_commit,
                                            .before = change->before,
                                            .after = change->after,
                                            .sigma = change->sigma,
                                            .verdict = verdict_of_change(change->before,
                                                                         change->after, direction),
                                            .limit = limit->fraction,
                                            .fails = change->fails,
                                            .regression = regression});
    }
}

/* A series is missing while its runs fail, and in the first entry after its last run. */
static void report_if_missing(Job *job, const TimeSeries *series, const Limit *limit)
{
    const Timeline *timeline = &job->history.timeline;
    const Observation *last = last_point(series);
    const Observation *last_run = series->has_failed ? &series->last_failure : last;
    if (!timeline->has_names && series->has_failed && limit->fails_if_missing)
        warning("%s failed in its last row, which the gate ignores in a history with no dates",
                series_name(job, series));
    if (age_of(job, last) == 0 || age_of(job, last_run) > 1)
        return;
    const size_t at = series->has_failed ? series->first_failure.entry : timeline->count - 1;
    report_add(&job->report,
               &(Finding){.series = series->id,
                          .kind = "missing",
                          .at = at,
                          .previous = last->entry,
                          .commit = series->has_failed ? series->first_failure.last_commit
                                                       : timeline_commit(timeline, at),
                          .previous_commit = last->first_commit,
                          .before = last->value,
                          .after = NAN,
                          .sigma = NAN,
                          .verdict = VERDICT_CHANGED,
                          .limit = limit->fraction,
                          .fails = limit->fails_if_missing});
}

static void examine(Job *job, const TimeSeries *series)
{
    const Limit limit = limits_find(job->limits, &job->schema, series->id);
    const Sensitivity sensitivity = sensitivity_for(job->settings, &limit);
    const bool may_jump = age_of(job, last_point(series)) == 0;
    job->counts.measured++;
    job->counts.repeated += series->count > 1;
    changes_find(series->values, series->count, &sensitivity, may_jump, &job->changes);
    report_changes(job, series, &limit, judge(job, series, &limit));
    report_if_missing(job, series, &limit);
}

/* Only the first entry of a history may have nothing to compare with. */
static bool is_first_entry(const Job *job)
{
    const Timeline *timeline = &job->history.timeline;
    return timeline->count <= 1 && (timeline->has_names || job->schema.keys.count <= 1);
}

static const char *listed_keys(const Job *job)
{
    return job->schema.key_names.count ? listed(&job->schema.key_names) : "none";
}

/* A gate must not pass by comparing nothing. */
static void check_gate_has_series(const Job *job)
{
    const Place place = {job->history.file, 0};
    const Timeline *timeline = &job->history.timeline;
    const SeriesCounts *counts = &job->counts;
    const bool passes = job->report.failure_count == 0;
    if (timeline->count == 0)
        die_at(place, "the gate has nothing to judge: the history has no rows");
    if (counts->gated == 0)
        die_at(place, "the gate has nothing to judge: no measure has both a known direction and a "
                      "limit" ADVICE "see --higher, --lower and --fail-over");
    if (counts->current == 0 && passes)
        die_at(place,
               "the gate has nothing to judge: no gated measure has a value in the last "
               "entry, %s",
               quoted(timeline_name(timeline, timeline->count - 1, NULL)));
    if (counts->current == 0 || counts->compared > 0 || is_first_entry(job))
        return;
    /* If no series repeats, the keys are wrong, and the missing rows would only mislead. */
    if (passes || counts->repeated == 0)
        die_at(place,
               "the gate has nothing to judge: no series of the last entry has an earlier "
               "value" ADVICE "check --by and -g; the keys are %s",
               listed_keys(job));
}

static void check_has_series(const Job *job)
{
    const Place place = {job->history.file, 0};
    if (job->history.timeline.count > 0 && job->counts.measured == 0)
        die_at(place, "no measure has a value");
    if (job->settings->schema.is_gate)
        check_gate_has_series(job);
    else if (job->counts.repeated == 0 && !is_first_entry(job))
        warning_at(place,
                   "no series has more than one value" ADVICE "check --by and -g; the keys are %s",
                   listed_keys(job));
}

int main(int argc, char **argv)
{
    Settings settings = {.sigma = DEFAULT_SIGMA, .min_change_pct = DEFAULT_MIN_CHANGE_PCT};
    const Operands files = parse_command_line(&settings, argc, argv);
    output_open(settings.output);

    Job job = {.settings = &settings, .limits = limits_read(&settings.gate)};
    Reader *reader = reader_open(&settings.reader, files);
    if (!settings.schema.by)
        settings.schema.by = default_entry_column(&reader->names);
    job.schema = schema_make(&settings.schema, reader);
    job.history = history_read(&job.schema, reader);
    schema_check_directions(&job.schema);

    job.report = (ChangeReport){.schema = &job.schema,
                                .history = &job.history,
                                .writer = writer_make(&settings.writer),
                                .with_gate = settings.gate.with_gate};
    report_header(&job.report);
    for (TimeSeries series; history_next(&job.history, &series);)
        examine(&job, &series);
    limits_warn_unused(job.limits, NULL);
    check_has_series(&job);
    report_failures(&job.report);
    output_finish(job.report.failure_count ? STATUS_NEGATIVE : STATUS_OK);
}

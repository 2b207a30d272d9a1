/*
 * infini2tsv: InfiniBench's runs as tables.
 *
 *     operand ──> tree.c ──> result files ──> run.c ──> runs ──> views.c, series.c ──> held rows
 *
 * Runs that the options leave out, and copies of a run, get no rows. The writer holds all rows
 * until the input ends. Then the runs are sorted, oldest first, and the rows of each are written.
 */
#include <math.h>
#include <stdlib.h>

#include "formats/identify.h"
#include "infini2tsv.h"
#include "io/directory.h"
#include "io/output.h"
#include "table/labels.h"
#include "value/date.h"

static const Command command = {
    .name = "infini2tsv",
    .usage = "[OPTION]... [DIR|FILE]...",
    .purpose = "Print the runs of InfiniBench result trees, result files or a mongoexport dump\n"
               "as a table, oldest first.\n"
               "Kinds: operator infer comm train hardware compatibility.\n",
    .examples = "infini2tsv --kind operator --latest results\n"
                "infini2tsv --all --info results\n"
                "infini2tsv --series --kind comm results | tplot -o allreduce.svg\n",
};

typedef struct {
    const char *kind, *run_pattern;
    bool all, latest, metrics, series, info, skip_bad;
    LabelOptions labels;
    WriterOptions writer;
    const char *output;
} Settings;

/* A selected run, whose rows the writer holds. */
typedef struct {
    double time;   /* minus infinity if the run has none */
    size_t number; /* in the order of reading; breaks ties */
    const char *path;
    uint64_t start, end; /* of its held rows */

    /* Only with --latest: numbers in the job's `tests` and `test_devices`. */
    size_t test;
    size_t test_device; /* NOT_FOUND if the run failed before it named its device */
} HeldRun;

/* For --latest: which of a test's runs have been kept so far, going from newest to oldest. */
typedef enum { KEPT_NONE, KEPT_WITH_DEVICE, KEPT_WITHOUT_DEVICE } KeptRuns;

typedef struct {
    const Settings *settings;
    const RunView *view;
    Regex *run_pattern;
    RunReader reader;
    Writer writer;
    ViewOutput output;
    Arena paths;
    KeySet runs;         /* by fingerprint; each has a HeldRun */
    KeySet tests;        /* by testcase and inputs; each has a KeptRuns */
    KeySet test_devices; /* by those, device name and platform; each has a bool: a run was kept */
} Job;

static void check_kind(const char *kind)
{
    Slice kinds[] = {SLICE("operator"), SLICE("infer"),    SLICE("comm"),
                     SLICE("train"),    SLICE("hardware"), SLICE("compatibility")};
    const SliceList list = {.items = kinds, .count = COUNT_OF(kinds)};
    if (list_find(&list, slice_of(kind)) == NOT_FOUND)
        die("unknown kind %s; the kinds are %s", quoted(slice_of(kind)), listed(&list));
}

static Operands parse_command_line(Settings *settings, int argc, char **argv)
{
    const Option options[] = {
        {0, "kind", "KIND", "keep the runs of one kind", .text = &settings->kind},
        {0, "all", NULL, "keep failed runs too", .flag = &settings->all},
        {0, "run", "REGEX", "keep the runs whose id matches", .text = &settings->run_pattern},
        {0, "latest", NULL, "keep the newest run per testcase, inputs, device",
         .flag = &settings->latest},
        {0, "metrics", NULL, "print a row for each scalar metric", .flag = &settings->metrics},
        {0, "series", NULL, "print a row for each point of a series", .flag = &settings->series},
        {0, "info", NULL, "print the config and the environment", .flag = &settings->info},
        {0, "skip-bad", NULL, "only warn about a broken file", .flag = &settings->skip_bad},
        LABEL_OPTIONS(&settings->labels),
        WRITER_OPTIONS(&settings->writer),
    };
    const Operands operands =
        options_parse(&command, options, COUNT_OF(options), &settings->output, argc, argv);
    if (settings->metrics + settings->series + settings->info > 1)
        die("give only one of --metrics, --series and --info");
    if (settings->kind)
        check_kind(settings->kind);
    return operands;
}

static const RunView *chosen_view(const Settings *settings)
{
    if (settings->metrics)
        return &metrics_view;
    if (settings->series)
        return &series_view;
    return settings->info ? &info_view : &runs_view;
}

static bool is_wanted(const Job *job, const Run *run)
{
    const Settings *settings = job->settings;
    return (run->succeeded || settings->all) &&
           (!settings->kind || run_is_kind(run, settings->kind)) &&
           (!job->run_pattern || regex_match(job->run_pattern, run->id, (Place){run->path, 0}));
}

static void on_run(void *context, const Run *run)
{
    Job *job = context;
    if (!is_wanted(job, run))
        return;
    const Slice fingerprint = {(const char *)&run->fingerprint, sizeof run->fingerprint};
    bool is_new = false;
    HeldRun *held = keyset_insert(&job->runs, &fingerprint, &is_new);
    if (!is_new)
        return;

    Date date;
    held->time = date_parse(run->time, &date) ? date.seconds - date.zone : -INFINITY;
    held->number = job->runs.count;
    held->path = run->path;
    if (job->settings->latest) {
        const Slice key[] = {run->testcase, run->inputs, run->device_name, run->platform};
        const bool has_device = run->succeeded || run->device_name.size;
        held->test = keyset_add(&job->tests, key);
        held->test_device = has_device ? keyset_add(&job->test_devices, key) : NOT_FOUND;
    }
    held->start = writer_held_position(&job->writer);
    job->view->add_rows(&job->output, run);
    held->end = writer_held_position(&job->writer);
}

static bool is_named_as_summary(Slice path)
{
    const Slice name = path_base_name(path);
    return !slice_ends_with(name, "_results.json") &&
           (strstr(name.data, "summary") || strstr(name.data, "dispatcher"));
}

static bool read_tree(RunReader *reader, const ResultTree *tree)
{
    bool is_whole = !tree->has_error;
    for (size_t i = 0; i < tree->results.count; i++) {
        if (is_named_as_summary(tree->results.items[i]))
            reader->known_count++;
        else
            is_whole &= runs_read(reader, tree->results.items[i].data);
    }
    return is_whole;
}

/* False if something could not be read; a warning has said so. */
static bool read_operand(Job *job, const char *path)
{
    RunReader *reader = &job->reader;
    const bool is_tree = operand_is_directory(path);
    ResultTree tree =
        is_tree ? tree_walk(path, job->settings->series, &job->paths) : tree_around(path);
    job->output.tree = &tree;
    reader->known_count = reader->foreign_count = 0;
    const bool is_whole = is_tree ? read_tree(reader, &tree) : runs_read(reader, path);
    job->output.tree = NULL;
    tree_release(&tree);

    const bool is_empty_dump = !is_tree && reader->foreign_count == 0;
    if (reader->known_count > 0 || (is_whole && is_empty_dump))
        return is_whole;
    const char *advice = identify_advice(input_name(path), "infini2tsv");
    if (is_whole || advice)
        warning_at((Place){input_name(path), 0}, "there is no InfiniBench result here%s%s",
                   advice ? "; " : "", advice ? advice : "");
    return false;
}

static int oldest_first(const void *left, const void *right)
{
    const HeldRun *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/*
 * Whether --latest keeps this run. Ask about the newest run first. A run with no device may have
 * been on any device, so it replaces all older runs of its test, and any newer run replaces it.
 */
static bool take_if_latest(Job *job, const HeldRun *run)
{
    KeptRuns *kept = keyset_payload(&job->tests, run->test);
    if (run->test_device == NOT_FOUND) {
        if (*kept != KEPT_NONE)
            return false;
        *kept = KEPT_WITHOUT_DEVICE;
        return true;
    }
    bool *has_newer = keyset_payload(&job->test_devices, run->test_device);
    if (*has_newer || *kept == KEPT_WITHOUT_DEVICE)
        return false;
    *has_newer = true;
    *kept = KEPT_WITH_DEVICE;
    return true;
}

/* Sorts the payloads of job->runs in place, so they no longer follow their keys. */
static void write_runs(Job *job, Labels *labels)
{
    const size_t count = job->runs.count;
    if (count == 0)
        return;
    HeldRun *runs = keyset_payload(&job->runs, 0);
    qsort(runs, count, sizeof *runs, oldest_first);
    if (job->settings->latest)
        for (size_t i = count; i-- > 0;)
            if (!take_if_latest(job, &runs[i]))
                runs[i].end = runs[i].start; /* leaves it no rows */

    for (const HeldRun *run = runs; run < runs + count; run++) {
        labels_set_file(labels, run->path, NULL);
        for (size_t i = 0; i < labels->cells.count; i++)
            writer_fill(&job->writer, i, labels->cells.items[i], false);
        writer_write_held(&job->writer, run->start, run->end);
    }
}

int main(int argc, char **argv)
{
    Settings settings = {0};
    const Operands operands = parse_command_line(&settings, argc, argv);
    Job job = {
        .settings = &settings,
        .view = chosen_view(&settings),
        .reader = {.on_run = on_run, .context = &job},
        .writer = writer_make(&settings.writer),
        .runs = {.width = 1, .payload_size = sizeof(HeldRun)},
        .tests = {.width = 2, .payload_size = sizeof(KeptRuns)},
        .test_devices = {.width = 4, .payload_size = sizeof(bool)},
    };
    if (settings.run_pattern)
        job.run_pattern = regex_compile(slice_of(settings.run_pattern));
    output_open(settings.output);

    Labels labels = labels_make(&settings.labels, &job.writer);
    writer_add_columns(&job.writer, job.view->columns);
    writer_hold(&job.writer);
    output_on_error(NULL, NULL); /* the held rows are not yet sorted or labelled */
    job.output = (ViewOutput){.writer = &job.writer, .first_column = labels.names.count};

    bool is_whole = true;
    for (size_t i = 0; i < operands.count; i++)
        is_whole &= read_operand(&job, operands.paths[i]);
    runs_release(&job.reader);
    if (is_whole || job.runs.count)
        writer_write_held(&job.writer, 0, 0); /* only the header */
    write_runs(&job, &labels);
    is_whole &= !job.output.has_error;
    output_finish(is_whole || (settings.skip_bad && job.runs.count) ? STATUS_OK : STATUS_ERROR);
}

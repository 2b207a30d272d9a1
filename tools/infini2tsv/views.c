/* The default table, --metrics and --info. */
#include <ctype.h>

#include "infini2tsv.h"
#include "value/number.h"
#include "value/unit.h"

/* `word` is in lower case; the name may be in any case. */
static bool name_contains(const JsonNode *metric, const char *word)
{
    const size_t size = strlen(word);
    for (Slice name = json_member_text(metric, "name"); name.size >= size;
         name = slice_skip(name, 1))
        if (tolower((unsigned char)name.data[0]) == word[0] &&
            slice_is_folded(slice_head(name, size), word))
            return true;
    return false;
}

/* The last metric that has a value and the word in its name, as InfiniBench's own page picks. */
static const JsonNode *find_metric(const Run *run, const char *word)
{
    const JsonNode *found = NULL;
    for (const JsonNode *metric = run->metrics; metric; metric = metric->next)
        if (json_member_text(metric, "value").size && name_contains(metric, word) &&
            !slice_is(json_member_text(metric, "unit"), "placeholder"))
            found = metric;
    return found;
}

/* Writes a metric in the unit of its column. A metric that is already in that unit is copied. */
static void write_figure(ViewOutput *output, const Run *run, const char *word, Unit wanted)
{
    const JsonNode *metric = find_metric(run, word);
    const Slice text = json_member_text(metric, "value"), symbol = json_member_text(metric, "unit");
    const double value = number_value(text);
    if (isnan(value) && !number_is_missing(text)) {
        warning_at((Place){run->path, 0}, "%s in metric %s is not a number", quoted(text),
                   quoted(json_member_text(metric, "name")));
        output->has_error = true;
    }
    const bool is_same = symbol.size == 0 || slice_equal(symbol, wanted.symbol);
    const Unit unit = is_same ? wanted : unit_parse(symbol);
    const bool has_value = !isnan(value) && value != 0; /* InfiniBench's 0 is "not computable" */
    if (!has_value || !unit_converts(unit, wanted))
        writer_text(output->writer, SLICE(""));
    else if (unit.scale == wanted.scale)
        writer_measure(output->writer, text);
    else
        writer_number(output->writer, unit_convert(value, unit, wanted));
}

static void write_run_keys(Writer *writer, const Run *run)
{
    writer_text(writer, run->testcase);
    writer_text(writer, run->operation);
    writer_text(writer, run->inputs);
    writer_text(writer, run->device_name);
}

static void write_run_metadata(Writer *writer, const Run *run)
{
    writer_text(writer, run->status);
    writer_text(writer, run->time);
    writer_text(writer, run->id);
}

static void add_run(ViewOutput *output, const Run *run)
{
    Writer *writer = view_begin_row(output);
    write_run_keys(writer, run);
    write_figure(output, run, "latency", unit_parse(SLICE("ms")));
    write_figure(output, run, "flops", unit_parse(SLICE("TFLOPS")));
    write_figure(output, run, "bandwidth", unit_parse(SLICE("GB/s")));
    writer_auto(writer, json_member_text(find_metric(run, "accuracy"), "value"));
    write_run_metadata(writer, run);
    writer_text(writer, slice_of(run->path));
    writer_end_row(writer);
}

const RunView runs_view = {"testcase operation inputs device_name latency_ms tflops "
                           "bandwidth_gb_per_s accuracy status time run_id path",
                           add_run};

static bool is_scalar(const JsonNode *metric)
{
    const Slice type = json_member_text(metric, "type");
    const JsonNode *value = json_member(metric, "value");
    return type.size ? slice_is(type, "scalar") : value && value->type == JSON_NUMBER;
}

static void add_metrics(ViewOutput *output, const Run *run)
{
    for (const JsonNode *metric = run->metrics; metric; metric = metric->next) {
        if (!is_scalar(metric))
            continue;
        Writer *writer = view_begin_row(output);
        write_run_keys(writer, run);
        writer_text(writer, json_member_text(metric, "name"));
        writer_measure(writer, json_member_text(metric, "value"));
        writer_text(writer, json_member_text(metric, "unit"));
        write_run_metadata(writer, run);
        writer_end_row(writer);
    }
}

const RunView metrics_view = {
    "testcase operation inputs device_name metric value unit status time run_id", add_metrics};

typedef struct {
    const ViewOutput *output;
    const Run *run;
} RunInfo;

static void add_leaf(void *context, Slice name, const JsonNode *leaf)
{
    const RunInfo *info = context;
    Writer *writer = view_begin_row(info->output);
    writer_text(writer, info->run->id);
    writer_text(writer, info->run->time);
    writer_text(writer, name);
    writer_auto(writer, leaf->text);
    writer_end_row(writer);
}

static void add_info(ViewOutput *output, const Run *run)
{
    static const char *const parts[] = {"error_msg", "config", "environment"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const JsonNode *part = json_member(run->document, parts[i]);
        if (part && (part->first || part->text.size))
            json_flatten(part, part->key, add_leaf, &(RunInfo){output, run});
    }
}

const RunView info_view = {"run_id time key value", add_info};

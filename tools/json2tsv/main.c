/*
 * json2tsv turns JSON into a table. This file finds the layout: the options that say where the
 * records are and what the columns hold. They come from the command line, from a named preset, or
 * from the preset whose signature the first input meets. records.c then reads each record, fields.c
 * computes the expressions for it, and rows.c writes its rows.
 */
#include "formats/identify.h"
#include "formats/json_kind.h"
#include "io/output.h"
#include "json2tsv.h"
#include "parse/json_peek.h"
#include "table/labels.h"

enum { MAX_LISTED_PATHS = 8 };

typedef struct {
    Layout layout;
    const char *preset, *output;
    bool samples, list_presets;
    LabelOptions labels;
    WriterOptions writer;
} Settings;

static const Command command = {
    .name = "json2tsv",
    .usage = "[--preset NAME] [--samples] [OPTION]... [FILE]...\n"
             "-r PATH [-c NAME=FIELD]... [OPTION]... [FILE]...",
    .purpose = "Turn JSON into a table. It recognises the results of Google Benchmark,\n"
               "hyperfine, pytest-benchmark, JMH, vLLM and other harnesses. For other JSON,\n"
               "name the records with -r. A FIELD is a path such as .stats.mean, or an\n"
               "expression of paths.\n",
    .examples = "json2tsv harness/gbench.json | tavg -a median,stdev\n"
                "json2tsv --samples harness/hyperfine.json\n"
                "json2tsv -r '.suites[].cases[]' -c case=.id -c time_ms=.ms harness/own.json\n",
};

/* clang-format off */
#define LAYOUT_OPTIONS(layout) \
    {'r', "records", "PATH", "take each value at PATH as a record", .each = &(layout)->records}, \
    {'k', "key", "NAME=FIELD", "add a column that identifies the row", .each = &(layout)->keys}, \
    {'c', "column", "NAME=FIELD", "add a column", .each = &(layout)->columns}, \
    {0, "sample", "NAME=FIELD", "with --samples, a column in place of those of -c", \
     .each = &(layout)->samples}, \
    {0, "if", "FIELD", "keep only records for which FIELD is true", .each = &(layout)->filters}, \
    {0, "fail", "FIELD", "if FIELD is true, the status is fail", .each = &(layout)->failures}, \
    {0, "skip", "FIELD", "if FIELD is true, the status is skip", .each = &(layout)->skips}, \
    {0, "signature", "TESTS", "refuse an input that lacks these paths", \
     .each = &(layout)->signatures}
/* clang-format on */

static Operands parse_command_line(Settings *settings, int argc, char **argv)
{
    const Option options[] = {
        {0, "preset", "NAME", "use the options for one harness", .text = &settings->preset},
        {0, "samples", NULL, "write a row for each sample", .flag = &settings->samples},
        {0, "list-presets", NULL, "print each preset as options", .flag = &settings->list_presets},
        LAYOUT_OPTIONS(&settings->layout),
        LABEL_OPTIONS(&settings->labels),
        WRITER_OPTIONS(&settings->writer),
    };
    const Operands files =
        options_parse(&command, options, COUNT_OF(options), &settings->output, argc, argv);
    if (settings->preset && settings->layout.records.count)
        die("give either -r PATH or --preset NAME");
    if (settings->layout.signatures.count && !settings->layout.records.count)
        die("--signature needs -r PATH");
    return files;
}

/* Presets */

static bool is_preset(const JsonKind *kind)
{
    return strcmp(kind->reader, command.name) == 0;
}

static void list_presets(void)
{
    Layout unused;
    const Option options[] = {LAYOUT_OPTIONS(&unused)};
    for (const JsonKind *kind = json_kinds; kind < json_kinds + json_kind_count; kind++)
        if (is_preset(kind))
            preset_write(&kind->preset, options, COUNT_OF(options));
}

/* The presets come first among the kinds. */
static const JsonKind *find_preset(const char *name)
{
    SliceList names = {0};
    for (size_t i = 0; i < json_kind_count && is_preset(&json_kinds[i]); i++)
        list_add(&names, slice_of(json_kinds[i].preset.name));
    const JsonKind *kind = &json_kinds[preset_find(&names, name)];
    list_release(&names);
    return kind;
}

static Layout preset_layout(const Preset *preset)
{
    Layout layout = {0};
    const Option options[] = {LAYOUT_OPTIONS(&layout)};
    preset_apply(preset, options, COUNT_OF(options));
    return layout;
}

/* Input that cannot be read */

typedef struct {
    KeySet paths; /* of arrays of objects */
    Buffer text;
    bool has_container;
} ArraySearch;

static bool note_array(void *context, const JsonPath *path, JsonType type)
{
    ArraySearch *search = context;
    search->has_container |= type == JSON_OBJECT || type == JSON_ARRAY;
    if (type == JSON_OBJECT && path->count &&
        path->steps[path->count - 1].kind == STEP_EACH_ELEMENT) {
        search->text.size = 0;
        json_path_format(path, &search->text);
        const Slice text = buffer_slice(&search->text);
        keyset_add(&search->paths, &text);
    }
    return search->paths.count < MAX_LISTED_PATHS;
}

/* `expected` is the description of the kind that the input is not, or NULL if any would do. */
static noreturn void refuse_input(Input *input, const char *expected)
{
    const Place file = {input->place.file, 0};
    const JsonKind *kind = json_kind_of(input);
    if (kind && !is_preset(kind))
        die_at(file, "this is %s; read it with %s", kind->preset.description, kind->reader);
    if (kind && expected)
        die_at(file, "this is %s, not %s", kind->preset.description, expected);

    identify_on_error("json2tsv");
    ArraySearch search = {.paths.width = 1};
    const JsonError error = json_peek(input, note_array, &search);
    static const char advice[] = "remove any text before the JSON, or read a log with logavg";
    if (strncmp(error.cause, "not JSON: bad", strlen("not JSON: bad")) == 0)
        die_at(error.place, "%s" ADVICE "%s", error.cause, advice);
    if (error.cause[0])
        die_at(error.place, "%s", error.cause);
    if (!search.has_container) /* a log that starts with a date starts with a JSON number */
        die_at(file, "the input does not start with a JSON object or array" ADVICE "%s", advice);
    search.text.size = 0;
    for (size_t i = 0; i < search.paths.count; i++)
        buffer_printf(&search.text, "%s-r '%s'", i ? " or " : "",
                      keyset_key(&search.paths, i)->data);
    die_at(file, "this is not %s" ADVICE "name its records with %s",
           expected ? expected : "the output of a known harness",
           search.text.size ? buffer_string(&search.text)
                            : "-r . for the whole value, or -r '.*' for each member");
}

static const JsonKind *recognise(Input *input)
{
    const JsonKind *kind = json_kind_of(input);
    if (!kind || !is_preset(kind))
        refuse_input(input, NULL);
    return kind;
}

int main(int argc, char **argv)
{
    Settings settings = {0};
    const Operands files = parse_command_line(&settings, argc, argv);
    output_open(settings.output);
    if (settings.list_presets) {
        list_presets();
        output_finish(STATUS_OK);
    }

    Writer writer = writer_make(&settings.writer);
    Labels labels = labels_make(&settings.labels, &writer);
    const JsonKind *kind = settings.preset ? find_preset(settings.preset) : NULL;
    Input *input = NULL;
    if (!kind && settings.layout.records.count == 0) {
        input = input_open(files.paths[0]);
        kind = recognise(input);
    }
    const Layout layout = kind ? preset_layout(&kind->preset) : settings.layout;
    Rows *rows = rows_make(&layout, kind ? &settings.layout : NULL, settings.samples, &writer);

    for (size_t i = 0; i < files.count; i++) {
        if (i > 0 || !input)
            input = input_open(files.paths[i]);
        if (layout.signatures.count && json_find_signature(input, &layout.signatures) == NOT_FOUND)
            refuse_input(input, kind ? kind->preset.description : "what --signature describes");
        labels_set_file(&labels, files.paths[i], &writer);
        if (rows_read(rows, input) == 0)
            die_at((Place){input->place.file, 0}, "there is no record at %s%s",
                   listed(&layout.records), kind ? "" : "; without -r, the paths are listed");
        input_close(input);
    }
    rows_finish(rows);
    output_finish(STATUS_OK);
}

#include "formats/log_presets.h"

#include "core/memory.h"
#include "formats/log_lines.h"
#include "parse/regex.h"

/* Many quantifiers are possessive, so that a long line that does not match fails quickly. */

/* clang-format off */
#define LOADTIME(sign, rest) sign "[^ ]* +\\[(?<env>[^]]+)\\] +(?<model>[^ ]++(?: ++[^ ]++)*?) +" rest

/* A row may be quoted. A wrong code page turns the sign ± into other bytes, or into `?`. */
#define LLAMA_ROW "^[> ]*+\\|"
#define LLAMA_SIGN " ++(?:[\\x80-\\xff?]++|\\+/?-) ++"
#define LLAMA_CELL(name) " *+(?<" name ">[^| ]*+(?: ++[^| ]++)*+) *+\\|"

/* With a lookbehind, every match starts with the label, so other lines are skipped quickly. */
#define TRTEXEC_LABEL(label) "(?<=^|\\] )" label
#define TRTEXEC_LINE(label, name) \
    "-e", TRTEXEC_LABEL(label) ": min = (?<" name "_min>\\S+) ms, max = (?<" name "_max>\\S+) ms, " \
          "mean = (?<" name "_mean>\\S+) ms, median = (?<" name "_median>\\S+) ms" \
          "(?:.*percentile\\(99%\\) = (?<" name "_p99>\\S+) ms)?"
#define TRTEXEC_7_LINE(name, stat) "-e", TRTEXEC_LABEL(stat) ": (?<" name "_" stat ">\\S+) ms"
#define TRTEXEC_7_SECTION(heading, name) \
    "--section", TRTEXEC_LABEL(heading) "$", TRTEXEC_7_LINE(name, "min"), \
    TRTEXEC_7_LINE(name, "max"), TRTEXEC_7_LINE(name, "mean"), TRTEXEC_7_LINE(name, "median"), \
    "-e", TRTEXEC_LABEL("percentile") ": (?<" name "_p99>\\S+) ms at 99%"
#define TRTEXEC_VALUES(name) name "_median," name "_mean," name "_min," name "_max," name "_p99,"

#define GO_PACKAGE "(?<!\\S)pkg: (?<package>\\S+)$"
/* A pair of a value and its unit, anywhere in the rest of the line. */
#define GO_PAIR(name, unit) "(?=(?:.*?\\s(?<" name ">\\S++) " unit "(?!\\S))?)"

/* A launcher may prefix a row. Old versions omit the reduction and the root. */
#define NCCL_KEYS \
    "(?<![^\\s:])(?<size_bytes>\\d++) ++\\d++ ++(?<type>[a-z]\\w*+)" \
    "(?: ++(?<redop>[a-z]++)(?= ))?(?: ++-?\\d++)?"
#define NCCL_NO_KEYS "(?<type>)(?<redop>)(?<size_bytes>)"
#define NCCL_NUMBER(name) "(?<" name ">\\d[\\d.]*+(?:e\\+\\d\\d)?)"
#define NCCL_HALF \
    NCCL_NUMBER("time_us") " ++" NCCL_NUMBER("algbw_gb_per_s") \
    " ++(?<busbw_gb_per_s>\\d[\\d.]*+) ++"
/* The last cell of a half counts wrong results. In old versions it is an error such as 2e-07. */
#define NCCL_CHECK "(?:N/A|\\d++|[\\d.]++e[-+]\\d++)(?!\\S)"
#define NCCL_WRONG "(?:" NCCL_CHECK "(?: ++\\S++){3} ++)?[1-9](?:\\d*+|[\\d.]*+e\\+\\d++)(?!\\S)"
/* A debug message may push the eight numbers of a row to a line of their own. */
#define NCCL_NUMBERS_ALONE "^(?:\\S+: *+)?(?=(?:\\S++ ++){7}\\S++$)"

#define MLPERF_LINE(label, name) "-e", "^" label " *: *(?<" name ">\\S+)"

#define SERVING_BANNER "= Serving Benchmark Result ="
#define SERVING_LINE(label, unit, name) "-e", label " \\(" unit "\\): *(?<" name ">\\S+)"

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): patterns are joined from parts */
const Preset log_presets[] = {
    {"loadtime", "a log of model load times", PRESET_WORDS(
        "-e", LOADTIME("✔", "avg=(?<time_s>\\S+)s over (?<runs>\\d+) run"),
        "--fail", LOADTIME("✖", "all runs failed"),
        "-g", "model,env",
        "-c", "time_s",
        "-w", "runs")},

    /* The size and the parameter count are captured last, so that the keys are groups 1 to 4. */
    {"llama-bench", "a table of llama-bench", PRESET_WORDS(
        "--plain-spaces",
        "--context", LLAMA_ROW "[ *]*+[Mm]odel[ *]*+\\|(?:[^|]*+\\|){3}(?<header>.*t/s)",
        "-e", LLAMA_ROW "(?! *+model *+\\|| *+:?-)" LLAMA_CELL("model")
              "(?=[^|]*+\\|[^|]*+\\|(?! *+\\d)" LLAMA_CELL("backend")
              "(?: *+(?<settings>(?: *+(?:[^| ]++|\\|))+?) *+\\|){0,1}?(?! *+\\d)" LLAMA_CELL("test")
              " *+(?<tokens_per_s>[^| ]++)" LLAMA_SIGN "(?<tokens_per_s_stdev>[^| ]++) *+\\|"
              "(?!.*\\d" LLAMA_SIGN "\\d))"
              LLAMA_CELL("size") " *+(?<params>(?:[\\d.]++ *+[KMBT])?) *+\\|",
        "--refuse", LLAMA_ROW " *+(?(?=model *+\\|)"
                    "(?!(?:[^|]*+\\|){3} *+backend)(?=.*\\| *+test *+\\|).*t/s"
                    "|(?!:?-)(?=.*(?:\\| *+(?:pp|tg) ?\\d|iB *+\\|)).*\\d" LLAMA_SIGN "\\d)",
        "--same", "size,params,header",
        "--advice", "read the file as a Markdown table, with tcalc --union or tcmp",
        "-g", "model,backend,settings,test",
        "-c", "tokens_per_s,tokens_per_s_stdev")},

    {"trtexec", "the console output of trtexec", PRESET_WORDS(
        TRTEXEC_LINE("Latency", "latency_ms"),
        TRTEXEC_LINE("GPU Compute Time", "compute_ms"),
        TRTEXEC_LINE("Enqueue Time", "enqueue_ms"),
        TRTEXEC_LINE("H2D Latency", "h2d_ms"),
        TRTEXEC_LINE("D2H Latency", "d2h_ms"),
        "-e", TRTEXEC_LABEL("Throughput") ": (?<queries_per_s>\\S+) qps",
        "--fail", "&&&& FAILED",
        TRTEXEC_7_SECTION("Host [Ll]atency", "latency_ms"),
        "-e", TRTEXEC_LABEL("throughput") ": (?<queries_per_s>\\S+) qps",
        TRTEXEC_7_SECTION("Enqueue Time", "enqueue_ms"),
        TRTEXEC_7_SECTION("GPU Compute", "compute_ms"),
        "-g", "",
        "-c", TRTEXEC_VALUES("latency_ms") TRTEXEC_VALUES("compute_ms") TRTEXEC_VALUES("enqueue_ms")
              TRTEXEC_VALUES("h2d_ms") TRTEXEC_VALUES("d2h_ms") "queries_per_s")},

    /*
     * What a benchmark prints lands before its name, and between its name and its numbers. The
     * closing line of a package counts as a failure only if no benchmark of it has failed.
     */
    {"go", "the output of go test -bench", PRESET_WORDS(
        "--context", GO_PACKAGE,
        "--context", "(?<benchmark>Benchmark(?![a-z])\\S*+)(*SKIP)"
                     "(?: *+\\t| ++\\d++ ++\\S++ ns/op|(?<!Benchmark)(?:  |$))",
        "-e", "\\d\\s++(?<time_ns>[\\d.]++) ns/op" GO_PAIR("mb_per_s", "MB/s")
              GO_PAIR("alloc_bytes", "B/op") GO_PAIR("allocs_per_op", "allocs/op"),
        "--fail", "--- FAIL: (?<benchmark>Benchmark\\S*)",
        "--section", GO_PACKAGE,
        "--fail", "(?<!\\S)FAIL\\s++(?<package>\\S++)\\s++(?:[\\d.]++s|\\[\\w++ failed\\])$(?<benchmark>)",
        "--fail", "(?<!\\S)panic: (?<benchmark>)",
        "--section", "--- FAIL: Benchmark",
        "-g", "package,benchmark",
        "-c", "time_ns,mb_per_s,alloc_bytes,allocs_per_op")},

    /* Criterion puts a long name alone on the line before the result, so any line may be a name. */
    {"cargo", "the output of cargo bench", PRESET_WORDS(
        "--context", "^(?!time: |bench: )(?:test (?<benchmark>.*?\\S) ++\\.\\.\\.|(?<benchmark>.+))",
        "-e", "^(?:test (?<benchmark>.*?\\S) ++\\.\\.\\. )?bench: ++(?<time_ns>\\S++) "
              "(?<time_ns_unit>\\S+)/iter",
        "-e", "^(?:(?<benchmark>.*?\\S) ++)?time: ++\\[[\\d.]++ \\S++ (?<time_ns>[\\d.]++) "
              "(?<time_ns_unit>\\S++) [\\d.]++ \\S+\\]",
        "--fail", "^test (?<benchmark>.*?\\S) ++\\.\\.\\. FAILED",
        "--thousands",
        "-g", "benchmark",
        "-c", "time_ns")},

    {"nccl", "the output of nccl-tests or rccl-tests", PRESET_WORDS(
        "--context", "# Collective test starting: (?<collective>\\w+?)(?:_perf\\w*)?$",
        "--context", NCCL_KEYS " ",
        "-e", NCCL_KEYS " ++" NCCL_HALF NCCL_CHECK,
        "--fail", NCCL_KEYS " ++" NCCL_HALF NCCL_WRONG,
        "--fail", "Test (?:NCCL|CUDA|HIP) failure" NCCL_NO_KEYS,
        "--fail-all", "# Out of bounds values *: \\d+ FAILED" NCCL_NO_KEYS,
        "--section", " algbw +busbw ",
        "-e", NCCL_NUMBERS_ALONE NCCL_HALF NCCL_CHECK,
        "--fail", NCCL_NUMBERS_ALONE NCCL_HALF NCCL_WRONG,
        "-g", "collective,type,redop,size_bytes",
        "-c", "time_us,algbw_gb_per_s,busbw_gb_per_s")},

    {"mlperf", "a summary of MLPerf LoadGen", PRESET_WORDS(
        "--begin", "^MLPerf Results Summary",
        "-e", "^Scenario *: *(?<scenario>.+)",
        MLPERF_LINE("(?:Completed s|S)amples per second", "samples_per_s"),
        MLPERF_LINE("(?:Completed t|T)okens per second(?: \\(inferred\\))?", "tokens_per_s"),
        MLPERF_LINE("Mean latency \\(ns\\)", "e2e_ns_mean"),
        MLPERF_LINE("99\\.00 percentile latency \\(ns\\)", "e2e_ns_p99"),
        MLPERF_LINE("Mean First Token latency \\(ns\\)", "ttft_ns_mean"),
        "--fail", "^Result is *: *INVALID",
        "-g", "scenario",
        "-c", "samples_per_s,tokens_per_s,e2e_ns_mean,e2e_ns_p99,ttft_ns_mean")},

    /* The section ends at the closing rule, because other summaries use the same labels. */
    {"llm-serve", "the console output of a serving benchmark of vLLM or SGLang", PRESET_WORDS(
        "--begin", SERVING_BANNER,
        "--number", "block",
        "--section", SERVING_BANNER,
        SERVING_LINE("Output token throughput", "tok/s", "output_tokens_per_s"),
        SERVING_LINE("Request throughput", "req/s", "requests_per_s"),
        SERVING_LINE("Median TTFT", "ms", "ttft_ms_median"),
        SERVING_LINE("P99 TTFT", "ms", "ttft_ms_p99"),
        SERVING_LINE("Median TPOT", "ms", "tpot_ms_median"),
        SERVING_LINE("P99 TPOT", "ms", "tpot_ms_p99"),
        SERVING_LINE("Median ITL", "ms", "itl_ms_median"),
        SERVING_LINE("Median E2E(?:L| Latency)", "ms", "e2e_ms_median"),
        "--fail", "Successful requests: +0$",
        "--section", "={50}$",
        "-g", "",
        "-c", "output_tokens_per_s,requests_per_s,ttft_ms_median,ttft_ms_p99,tpot_ms_median,"
              "tpot_ms_p99,itl_ms_median,e2e_ms_median")},
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

const size_t log_preset_count = COUNT_OF(log_presets);

/* A pattern that only the logs of one preset match. */
typedef struct {
    Regex *regex;
    const Preset *preset;
} LogSignature;

typedef struct {
    LogSignature *items;
    size_t count, capacity;
} LogSignatures;

static bool has_records(const Preset *preset)
{
    for (const char *const *word = preset->words; *word; word++)
        if (strcmp(*word, "--begin") == 0)
            return true;
    return false;
}

static void add_signatures(LogSignatures *signatures, const Preset *preset)
{
    bool is_in_section = false;
    for (const char *const *word = preset->words; *word; word++) {
        const Slice option = slice_of(*word);
        const bool is_heading = slice_is(option, "--section");
        const bool is_result = slice_is(option, "-e") || slice_is(option, "--fail");
        is_in_section |= is_heading;
        const bool leads_results = is_heading && strcmp(word[2], "-e") == 0;
        if (has_records(preset) ? slice_is(option, "--begin")
                                : leads_results || (is_result && !is_in_section)) {
            signatures->items = grow(signatures->items, &signatures->capacity,
                                     signatures->count + 1, sizeof *signatures->items);
            signatures->items[signatures->count++] =
                (LogSignature){regex_compile(slice_of(word[1])), preset};
        }
    }
}

const Preset *log_preset_identify(Input *input, size_t max_lines)
{
    static LogSignatures signatures; /* compiled once, for any number of files */
    if (signatures.count == 0)
        for (size_t i = 0; i < log_preset_count; i++)
            add_signatures(&signatures, &log_presets[i]);

    const LineOptions options = {.plain_spaces = true};
    Slice line;
    Place place;
    for (size_t n = 0; n < max_lines && log_next_line(input, &options, &line, &place); n++)
        for (size_t i = 0; i < signatures.count; i++)
            if (regex_match(signatures.items[i].regex, line, place))
                return signatures.items[i].preset;
    return NULL;
}

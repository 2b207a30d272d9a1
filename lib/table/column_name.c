#include "table/column_name.h"

#include <ctype.h>

#include "table/column.h"
#include "value/statistic.h"
#include "value/words.h"

/* The part of `gpu_time_s_p99` that must equal a well-known name. */
typedef enum {
    PART_WHOLE,   /* `gpu_time_s_p99` */
    PART_MEASURE, /* `gpu_time_s` */
    PART_STEM,    /* `gpu_time` */
    PART_COUNT,
} NamePart;

typedef enum { ANY_CASE, EXACT_CASE } NameCase;

typedef struct {
    const char *name;
    KnownColumn known;
    Role role; /* ROLE_PLAIN leaves the role to the unit */
    NamePart part;
    NameCase name_case;
} KnownName;

static const KnownName known_names[] = {
    {"status", KNOWN_STATUS, ROLE_METADATA, PART_MEASURE, ANY_CASE},
    {"unit", KNOWN_UNIT, ROLE_METADATA, PART_MEASURE, ANY_CASE},
    {"count", KNOWN_TALLY, ROLE_METADATA, PART_MEASURE, ANY_CASE},
    {"samples", KNOWN_TALLY, ROLE_METADATA, PART_MEASURE, ANY_CASE},
    {"failed", KNOWN_TALLY, ROLE_METADATA, PART_MEASURE, ANY_CASE},
    {"rank", KNOWN_TALLY, ROLE_METADATA, PART_MEASURE, ANY_CASE},
    {"value", KNOWN_VALUE, ROLE_PLAIN, PART_STEM, ANY_CASE},
    {"base", KNOWN_VALUE, ROLE_PLAIN, PART_STEM, EXACT_CASE},
    {"new", KNOWN_VALUE, ROLE_PLAIN, PART_STEM, EXACT_CASE},
    {"delta", KNOWN_DELTA, ROLE_PLAIN, PART_STEM, EXACT_CASE},
    {"change", KNOWN_CHANGE, ROLE_PLAIN, PART_STEM, EXACT_CASE},
    {"verdict", KNOWN_VERDICT, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"metric", KNOWN_METRIC, ROLE_PLAIN, PART_WHOLE, EXACT_CASE},
    {"stat", KNOWN_STAT, ROLE_PLAIN, PART_WHOLE, EXACT_CASE},
    {"x", KNOWN_X, ROLE_PLAIN, PART_WHOLE, EXACT_CASE},
    {"x_name", KNOWN_X_NAME, ROLE_PLAIN, PART_WHOLE, EXACT_CASE},
    {"file", KNOWN_FILE, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"date", KNOWN_LABEL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"commit", KNOWN_LABEL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"run", KNOWN_LABEL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"run_id", KNOWN_LABEL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"time", KNOWN_TIME, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"timestamp", KNOWN_KEY_LABEL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"dispatch", KNOWN_KEY_LABEL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"device_name", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"skip_reason", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"gpu", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"start", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"path", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"pid", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"tid", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"time_unit", KNOWN_DETAIL, ROLE_PLAIN, PART_WHOLE, ANY_CASE},
    {"iterations", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"iters", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"repetitions", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"runs", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"rounds", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"calls", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"instances", KNOWN_REPEATS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"threads", KNOWN_THREADS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"n_threads", KNOWN_THREADS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"num_threads", KNOWN_THREADS, ROLE_PLAIN, PART_MEASURE, ANY_CASE},
    {"startEnqMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"endEnqMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"startInMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"endInMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"startH2dMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"endH2dMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"startComputeMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"endComputeMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"startOutMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"endOutMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"startD2hMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
    {"endD2hMs", KNOWN_TIMESTAMP, ROLE_TIMESTAMP, PART_MEASURE, ANY_CASE},
};

static const KnownName *find_known_name(const Slice parts[PART_COUNT])
{
    for (const KnownName *row = known_names; row < known_names + COUNT_OF(known_names); row++) {
        const Slice part = parts[row->part];
        if (row->name_case == EXACT_CASE ? slice_is(part, row->name)
                                         : slice_is_folded(part, row->name))
            return row;
    }
    return NULL;
}

size_t column_find_known(const SliceList *names, KnownColumn known)
{
    for (const KnownName *row = known_names; row < known_names + COUNT_OF(known_names); row++) {
        if (row->known != known)
            continue;
        const Slice name = slice_of(row->name);
        const size_t column =
            row->name_case == EXACT_CASE ? list_find(names, name) : column_named(names, name);
        if (column != NOT_FOUND)
            return column;
    }
    return NOT_FOUND;
}

/* Removes one suffix such as `_p99` from the name. */
static bool take_statistic(Slice *name, ResultKind *result)
{
    size_t start = name->size;
    while (start && name->data[start - 1] != '_')
        start--;
    const Slice suffix = slice_skip(*name, start);
    Statistic statistic;
    if (start < 2 || !statistic_find(suffix, &statistic) ||
        (slice_is_folded(suffix, "min") &&
         slice_is_folded(word_last(slice_head(*name, start)), "per")))
        return false;
    /* A statistic that replaces the unit must be in lower case: `Thread_Count` is a plain name. */
    const bool keeps_unit = statistic.result == RESULT_VALUE || statistic.result == RESULT_SPREAD;
    if (!keeps_unit && !slice_is(suffix, statistic.name))
        return false;
    *result = statistic.result;
    name->size = start - 1;
    return true;
}

static bool ends_with_word(Slice name, const char *word)
{
    const size_t size = strlen(word);
    return name.size >= size && slice_is_folded(slice_skip(name, name.size - size), word) &&
           (name.size == size || name.data[name.size - size - 1] == '_');
}

static bool has_brackets(Slice measure)
{
    return slice_ends_with(measure, ")") || slice_ends_with(measure, "]");
}

static Slice text_before(Slice name, Slice part)
{
    return slice_between(name.data, part.data);
}

/*
 * These spellings decide where the keys end, whatever the cells hold. Scripts depend on that, so
 * the list never grows. `written` is the unit's part of `measure`.
 */
static bool is_basic_unit(Slice measure, Slice written)
{
    static const char endings[] = "s ms us ns cycles frac pct percentage tflops gflops bytes hz";
    if (has_brackets(measure)) {
        Slice rest = written;
        slice_cut(&rest, '/');
        return word_is_among(written, endings) || word_is_among(slice_cut(&rest, '/'), "s sec") ||
               word_is_among(written, "sec seconds msec usec µs μs nsec cycle % percent qps 1/ms "
                                      "1/us 1/ns b kb mb gb mhz") ||
               slice_is_folded(written, "Pct of Peak");
    }
    const Slice word = word_last(measure), before = text_before(measure, word);
    if (before.size && slice_is(word, "Ms") && islower((unsigned char)word.data[-1]))
        return true;
    return word_is_among(word, endings) &&
           (before.size ? slice_ends_with(before, "_") : word.size > strlen("ms"));
}

/* rocprof's timestamps end like times, but a later one is not worse. */
static bool is_instant(Slice measure)
{
    return word_is_among(measure, "DispatchNs BeginNs StartNs EndNs CompleteNs");
}

/* For a name that has no unit, such as `avg_latency` or `Throughput (median)`. */
static Direction direction_of_name(Slice measure)
{
    const Slice word = word_last(slice_cut(&measure, '('));
    if (slice_is_folded(word, "latency"))
        return BETTER_LOWER;
    return word_is_among(word, "throughput speedup") ? BETTER_HIGHER : BETTER_UNKNOWN;
}

/* Fills in the unit, the stem and the subject. Returns the role that they give. */
static Role read_unit(Slice measure, ColumnInfo *info)
{
    Slice written = {0};
    info->stem = info->subject = measure;
    if (!is_instant(measure))
        info->unit = unit_of_name(measure, &written);
    if (!unit_is_known(info->unit)) {
        info->unit.direction = direction_of_name(measure);
        return info->unit.direction == BETTER_UNKNOWN ? ROLE_PLAIN : ROLE_MEASURE;
    }

    Slice subject = text_before(measure, written);
    if (has_brackets(measure))
        subject = slice_trim(slice_head(subject, subject.size - 1));
    else if (subject.size && strchr("_ .-", subject.data[subject.size - 1]))
        subject.size--;
    info->stem = info->subject = subject;
    if (info->unit.label.size && !has_brackets(measure) && slice_find(written, '/') == NOT_FOUND) {
        Slice rest = written;
        word_next(&rest);
        if (rest.size)
            info->stem = text_before(measure, rest);
    }
    info->has_basic_unit = is_basic_unit(measure, written);

    const Quantity quantity = info->unit.quantity;
    if (quantity == QUANTITY_BYTES || quantity == QUANTITY_ALLOCATIONS ||
        quantity == QUANTITY_FREQUENCY)
        return ROLE_SIZE;
    if (info->has_basic_unit)
        return ROLE_MEASURE;
    if (word_is_among(written, "qps rps fps"))
        return ROLE_LOAD;
    return info->unit.direction == BETTER_UNKNOWN ? ROLE_SIZE : ROLE_MEASURE;
}

/* `std` counts only on its own, because `std_sort_ms` is a time. */
static bool is_stddev(Slice stem)
{
    return words_mention(stem, "stddev stdev std_dev StandardDeviation") ||
           slice_is_folded(stem, "Std Dev") || slice_is_folded(stem, "std");
}

ColumnInfo parse_column_name(Slice name)
{
    Slice measure = name;
    bool is_count = false, is_spread = false, is_relative = false;
    for (ResultKind result; take_statistic(&measure, &result);) {
        is_count |= result == RESULT_COUNT;
        is_spread |= result == RESULT_SPREAD || result == RESULT_RELATIVE_SPREAD;
        is_relative |= result == RESULT_RELATIVE_SPREAD;
    }

    ColumnInfo info = {.statistics = slice_skip(name, measure.size)};
    info.role = read_unit(measure, &info);
    if (is_count) {
        const bool counts_measure =
            info.has_basic_unit || (info.role != ROLE_PLAIN && measure.size > strlen("mb"));
        return (ColumnInfo){.role = counts_measure ? ROLE_METADATA : ROLE_COUNT,
                            .stem = name,
                            .subject = name,
                            .statistics = SLICE("")};
    }

    const KnownName *known = find_known_name((Slice[]){name, measure, info.stem});
    info.known = known ? known->known : is_stddev(info.stem) ? KNOWN_STDDEV : KNOWN_NONE;
    is_spread |= info.known == KNOWN_STDDEV && info.role == ROLE_MEASURE;
    if (is_spread || ends_with_word(measure, "noise_frac"))
        info.role = ROLE_SPREAD;
    else if (known && known->role != ROLE_PLAIN)
        info.role = known->role;
    if (is_relative)
        info.unit = unit_of_name(SLICE("frac"), &(Slice){0});
    return info;
}

RunStatus status_kind(Slice cell)
{
    static const char *const starts[] = {"skip",    "fail",      "error",     "crash",
                                         "kill",    "abort",     "oom",       "false",
                                         "timeout", "timed out", "timed_out", "invalid"};
    while (cell.size && !isalnum((unsigned char)cell.data[0])) /* mdtable adds a warning sign */
        cell = slice_skip(cell, 1);
    for (size_t i = 0; cell.size > strlen("ok") && i < COUNT_OF(starts); i++) {
        if (tolower((unsigned char)cell.data[0]) != starts[i][0])
            continue;
        const size_t size = strlen(starts[i]);
        if (cell.size >= size && slice_is_folded(slice_head(cell, size), starts[i]))
            return i == 0 ? RUN_SKIPPED : RUN_FAILED;
    }
    return RUN_SUCCEEDED;
}

/* Renaming. */

/* The ways to write a unit in a name. The first that reads back as that unit is used. */
typedef enum { STYLE_LOWER_CASE, STYLE_OWN_CASE, STYLE_BRACKETS, STYLE_COUNT } NameStyle;

/* The text of `unit`, with the thing that `old` counts or is per if `unit` leaves it out. */
static void add_unit_text(Unit unit, Unit old, Buffer *text)
{
    Slice symbol = unit.label.size && unit.cell.size ? unit.cell : unit.symbol;
    if (unit.label.size == 0 && old.label.size && slice_starts_with(symbol, "1/")) {
        buffer_add(text, old.label);
        symbol = slice_skip(symbol, 1);
    }
    buffer_add(text, symbol);
    if (unit.per.size == 0 && old.per.size) {
        buffer_add_byte(text, '/');
        buffer_add(text, old.per);
    }
}

/* In these two, `before` is what precedes the unit in the old name. */
static void add_in_brackets(Slice measure, Slice before, Slice text, Buffer *name)
{
    const Slice subject = has_brackets(measure) ? before : words_trim(before);
    buffer_add(name, subject);
    if (!has_brackets(measure))
        buffer_add(name, subject.size ? SLICE(" (") : SLICE("("));
    buffer_add(name, text);
    buffer_add_byte(name, slice_ends_with(measure, "]") ? ']' : ')');
}

static void add_as_ending(Slice before, Slice written, Slice text, NameStyle style, Buffer *name)
{
    const bool is_camel = before.size && isalnum((unsigned char)before.data[before.size - 1]);
    const bool keeps_slash = slice_find(written, '/') != NOT_FOUND;
    const bool lowers = style == STYLE_LOWER_CASE && !keeps_slash;
    buffer_add(name, before);
    if (is_camel && !lowers)
        buffer_add_byte(name, '_');
    if (slice_starts_with(text, "1/") && !keeps_slash) {
        buffer_add(name, SLICE("per_"));
        text = slice_skip(text, strlen("1/"));
    }
    for (size_t i = 0; i < text.size; i++) {
        int byte = (unsigned char)text.data[i];
        if (lowers)
            byte = is_camel && i == 0 ? toupper(byte) : tolower(byte);
        if (byte == '/' && !keeps_slash)
            buffer_add(name, SLICE("_per_"));
        else
            buffer_add_byte(name, (char)byte);
    }
}

static bool is_same_scale(Unit a, Unit b)
{
    return unit_convert(1, a, b) == 1;
}

bool column_name_in_unit(Slice name, Unit unit, Buffer *result)
{
    Slice measure = name, written;
    for (ResultKind kind; take_statistic(&measure, &kind);)
        continue;
    const Unit old = unit_of_name(measure, &written);
    if (!unit_fits(unit, old) || is_instant(measure))
        return false;
    if (is_same_scale(unit, old)) {
        buffer_add(result, name);
        return true;
    }

    const Slice before = text_before(measure, written);
    Buffer text = {0}, renamed = {0};
    add_unit_text(unit, old, &text);
    bool reads_back = false;
    for (NameStyle style = 0; !reads_back && style < STYLE_COUNT; style++) {
        renamed.size = 0;
        if (has_brackets(measure) || style == STYLE_BRACKETS)
            add_in_brackets(measure, before, buffer_slice(&text), &renamed);
        else
            add_as_ending(before, written, buffer_slice(&text), style, &renamed);
        const Unit read = parse_column_name(buffer_slice(&renamed)).unit;
        reads_back = unit_converts(read, old) && is_same_scale(read, unit);
    }
    if (reads_back) {
        buffer_add(result, buffer_slice(&renamed));
        buffer_add(result, slice_skip(name, measure.size));
    }
    buffer_release(&text);
    buffer_release(&renamed);
    return reads_back;
}

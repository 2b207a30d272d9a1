/* Writes and merges partials: the state of a run as text. tavg(1) describes the format. */
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/bounds.h"
#include "core/hash.h"
#include "core/memory.h"
#include "io/output.h"
#include "table/encode.h"
#include "tavg.h"

#define MAGIC "tavg-partial"
#define BLOCK "block\t"

enum { VALUES_PER_LINE = 256 }; /* in version 1 */

/* The numbers of a `state` line after its count. Their order is part of the format. */
static const size_t state_fields[] = {
    offsetof(Accumulator, sum.rounded),
    offsetof(Accumulator, sum.lost),
    offsetof(Accumulator, first),
    offsetof(Accumulator, last),
    offsetof(Accumulator, min),
    offsetof(Accumulator, max),
    offsetof(Accumulator, offset_mean),
    offsetof(Accumulator, squares),
    offsetof(Accumulator, weights.rounded),
    offsetof(Accumulator, weights.lost),
    offsetof(Accumulator, weighted.rounded),
    offsetof(Accumulator, weighted.lost),
    offsetof(Accumulator, logarithms.rounded),
    offsetof(Accumulator, logarithms.lost),
};

static double *state_field(Accumulator *series, size_t field)
{
    return (void *)((char *)series + state_fields[field]);
}

static void add_option(SliceList *words, bool given, const char *name, const Slice *items,
                       size_t count)
{
    if (given)
        list_add(words, slice_of(name));
    for (size_t i = 0; given && i < count; i++)
        list_add(words, items[i]);
}

/* The options that decide what is computed, always in the same form and order. */
static SliceList option_words(const Settings *settings)
{
    const SliceList *columns = &settings->columns, *statistics = &settings->statistics;
    const SliceList *tests = &settings->reader.tests;
    const Slice weight = slice_of(settings->weight ? settings->weight : "");
    SliceList words = {0};
    add_option(&words, settings->keys_given, "-g", settings->keys.items, settings->keys.count);
    add_option(&words, columns->count, "-c", columns->items, columns->count);
    add_option(&words, statistics->count, "-a", statistics->items, statistics->count);
    add_option(&words, settings->weight, "-w", &weight, 1);
    add_option(&words, tests->count, "--where", tests->items, tests->count);
    add_option(&words, settings->nearest_rank, "--nearest-rank", NULL, 0);
    add_option(&words, settings->skip_bad, "--skip-bad", NULL, 0);
    return words;
}

static uint64_t hash_line(uint64_t hash, Slice tag, const Slice *cells, size_t count)
{
    hash = hash_text(hash, tag);
    for (size_t i = 0; i < count; i++)
        hash = hash_text(hash, cells[i]);
    return hash;
}

/* Writing */

static void write_line(PartialWriter *writer, const char *tag, const Slice *cells, size_t count)
{
    writer->checksum = hash_line(writer->checksum, slice_of(tag), cells, count);
    output_text(tag);
    for (size_t i = 0; i < count; i++) {
        output_byte('\t');
        encode_tsv(cells[i]);
    }
    output_byte('\n');
}

static void write_state(PartialWriter *writer, Accumulator *series)
{
    char room[1 + COUNT_OF(state_fields)][NUMBER_TEXT_BYTES];
    Slice cells[COUNT_OF(room)];
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        cells[i] = format_exact(room[i], i ? *state_field(series, i - 1) : (double)series->count);
    write_line(writer, "state", cells, COUNT_OF(cells));
}

/* Writes the header if it is still due, and the groups that have been added since the last call. */
static void write_new_groups(PartialWriter *writer)
{
    const Aggregate *aggregate = writer->aggregate;
    if (!writer->has_header) {
        SliceList words = option_words(writer->settings);
        write_line(writer, MAGIC, &SLICE("2"), 1);
        write_line(writer, "options", words.items, words.count);
        write_line(writer, "keys", aggregate->key_names.items, aggregate->key_names.count);
        write_line(writer, "columns", aggregate->measure_names.items,
                   aggregate->measure_names.count);
        list_release(&words);
        writer->has_header = true;
    }
    for (const KeySet *groups = &aggregate->groups; writer->group_count < groups->count;)
        write_line(writer, "group", keyset_key(groups, writer->group_count++), groups->width);
}

static void write_block(void *context, const PackedBlock *block)
{
    PartialWriter *writer = context;
    const PackedHead *head = &block->head;
    write_new_groups(writer);
    buffer_set(&writer->line, SLICE(BLOCK));
    const int64_t cells[] = {head->series, head->count, head->scale, head->base};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        char room[NUMBER_TEXT_BYTES];
        buffer_add(&writer->line, format_integer(room, cells[i]));
        buffer_add_byte(&writer->line, '\t');
    }
    buffer_add(&writer->line, (Slice){block->digits, packed_size(head)});
    writer->checksum = hash_text(writer->checksum, buffer_slice(&writer->line));
    output_write(buffer_slice(&writer->line));
    output_byte('\n');
}

static void write_shard(PartialWriter *writer, const ShardRecord *record)
{
    char part[2 * NUMBER_TEXT_BYTES];
    snprintf(part, sizeof part, "%zu/%zu", record->shard.index, record->shard.count);
    const Slice cells[] = {slice_of(part), record->file[0], record->file[1]};
    write_line(writer, "shard", cells, COUNT_OF(cells));
}

void partial_start(PartialWriter *writer)
{
    if (writer->aggregate->summary.sorter)
        sorter_on_block(writer->aggregate->summary.sorter, write_block, writer);
}

void partial_finish(PartialWriter *writer)
{
    const Aggregate *aggregate = writer->aggregate;
    const Summary *summary = &aggregate->summary;
    write_new_groups(writer);
    if (summary->sorter)
        sorter_finish(summary->sorter);
    for (size_t i = 0; i < aggregate->groups.count * summary->width; i++)
        write_state(writer, &summary->series[i]);
    for (size_t i = 0; i < aggregate->shards.count; i++)
        write_shard(writer, &aggregate->shards.items[i]);

    char room[2][NUMBER_TEXT_BYTES];
    const Slice totals[] = {format_exact(room[0], (double)aggregate->groups.count),
                            format_exact(room[1], (double)aggregate->skipped)};
    write_line(writer, "end", totals, COUNT_OF(totals));
    output_printf("checksum\t%016" PRIx64 "\n", writer->checksum);
    buffer_release(&writer->line);
}

/* Merging */

/* A series of the partial that is being read. */
typedef struct {
    size_t number;        /* in the aggregate */
    uint64_t value_count; /* how many of its values have come */
} PartialSeries;

typedef struct {
    PartialWriter *writer;
    Aggregate *aggregate;
    const Stats *stats;
    SliceList words; /* this run's options */
    Input *input;
    Split line;
    Slice tag;
    SliceList cells; /* of the line, after its tag; borrowed from `line` */
    Place place;
    bool is_version_1;
    uint64_t checksum; /* of this partial's lines so far */
    PartialSeries *series;
    size_t series_count, series_capacity;
    size_t state_count; /* the series before this one are complete */
} PartialReader;

/* It has no escapes, so all that follows the tag is taken as one cell. */
static bool read_block_line(PartialReader *reader)
{
    Slice line = {0};
    input_next_line(reader->input, &line);
    reader->line.has_newline = line.data + line.size < reader->input->next;
    line.size -= slice_ends_with(line, "\r");
    reader->checksum = hash_text(reader->checksum, line);
    reader->tag = slice_cut(&line, '\t');
    reader->line.cells[0] = line;
    reader->cells = (SliceList){.items = reader->line.cells, .count = 1};
    return true;
}

/* False at the end of the input. */
static bool read_line(PartialReader *reader)
{
    static const Dialect tabs = {'\t', '\n', false};
    reader->place = reader->input->place;
    if (input_begins_with(reader->input, SLICE(BLOCK)))
        return read_block_line(reader);
    if (!split_next(reader->input, &tabs, &reader->line))
        return false;
    if (reader->line.count > reader->line.capacity)
        die_at(reader->place, "there are more columns than the limit of %d", MAX_COLUMNS);
    reader->tag = reader->line.cells[0];
    reader->cells = (SliceList){.items = reader->line.cells + 1, .count = reader->line.count - 1};
    reader->checksum =
        hash_line(reader->checksum, reader->tag, reader->cells.items, reader->cells.count);
    return true;
}

static void next_line(PartialReader *reader)
{
    if (!read_line(reader) || !reader->line.has_newline)
        die_at(reader->place, "the partial is cut off");
}

/* `count` is how many cells follow the tag, or NOT_FOUND for any number. */
static void expect(const PartialReader *reader, const char *tag, size_t count)
{
    if (!slice_is(reader->tag, tag))
        die_at(reader->place, "the partial is damaged or cut off: found %s, expected '%s'",
               quoted(reader->tag), tag);
    if (count != NOT_FOUND && reader->cells.count != count)
        die_at(reader->place, "the partial is damaged: '%s' has %zu cells, not %zu", tag,
               reader->cells.count, count);
}

static double read_number(const PartialReader *reader, size_t cell)
{
    double value = 0;
    if (!number_parse(reader->cells.items[cell], &value))
        die_at(reader->place, "the partial is damaged: %s is not a number",
               quoted(reader->cells.items[cell]));
    return value;
}

/* The count must not overflow when it is added to `total`. */
static uint64_t read_count(const PartialReader *reader, size_t cell, uint64_t total)
{
    int64_t count = 0;
    if (!number_parse_integer(reader->cells.items[cell], &count) || count < 0 ||
        (uint64_t)count > INT64_MAX - total)
        die_at(reader->place, "the partial is damaged: %s is not a count",
               quoted(reader->cells.items[cell]));
    return (uint64_t)count;
}

static void merge_group(PartialReader *reader)
{
    Aggregate *aggregate = reader->aggregate;
    expect(reader, "group", aggregate->groups.width);
    const size_t width = aggregate->summary.width;
    const size_t group = keyset_add(&aggregate->groups, reader->cells.items);
    summary_group(&aggregate->summary, group);
    reader->series = grow(reader->series, &reader->series_capacity, reader->series_count + width,
                          sizeof *reader->series);
    for (size_t i = 0; i < width; i++)
        reader->series[reader->series_count++] = (PartialSeries){group * width + i, 0};
}

static bool take_integer(Slice *text, int64_t min, int64_t max, int64_t *value)
{
    return number_parse_integer(slice_cut(text, '\t'), value) && *value >= min && *value <= max;
}

/* The block borrows from the line. Its series is still that of the partial. */
static bool parse_block(const PartialReader *reader, PackedBlock *block)
{
    Slice text = reader->cells.items[0];
    int64_t series = 0, count = 0, scale = 0, base = 0;
    if (!take_integer(&text, (int64_t)reader->state_count, (int64_t)reader->series_count - 1,
                      &series) ||
        !take_integer(&text, 1, MAX_PACKED_VALUES, &count) ||
        !take_integer(&text, INT8_MIN, INT8_MAX, &scale) ||
        !take_integer(&text, INT64_MIN, INT64_MAX, &base))
        return false;
    const uint8_t width = (uint8_t)(text.size / (size_t)count);
    *block =
        (PackedBlock){{base, (uint32_t)series, (uint16_t)count, (int8_t)scale, width}, text.data};
    return packed_size(&block->head) == text.size && packed_is_valid(block);
}

static void merge_block(PartialReader *reader)
{
    expect(reader, "block", 1);
    Sorter *sorter = reader->aggregate->summary.sorter;
    PackedBlock block;
    if (!sorter || !parse_block(reader, &block))
        die_at(reader->place, "the partial is damaged: cannot read this block of values");
    PartialSeries *series = &reader->series[block.head.series];
    series->value_count += block.head.count;
    block.head.series = (uint32_t)series->number;
    sorter_add_block(sorter, &block);
}

/* Version 1 lists a series' values after its state. */
static void merge_values(PartialReader *reader, size_t series, uint64_t count)
{
    for (uint64_t left = count; left; left -= reader->cells.count) {
        next_line(reader);
        expect(reader, "values", left < VALUES_PER_LINE ? (size_t)left : VALUES_PER_LINE);
        for (size_t i = 0; i < reader->cells.count; i++)
            sorter_add(reader->aggregate->summary.sorter, series, read_number(reader, i));
    }
}

static void merge_state(PartialReader *reader)
{
    Summary *summary = &reader->aggregate->summary;
    expect(reader, "state", 1 + COUNT_OF(state_fields));
    const PartialSeries series = reader->series[reader->state_count++];
    Accumulator state = {.count = read_count(reader, 0, summary->series[series.number].count)};
    for (size_t field = 0; field < COUNT_OF(state_fields); field++) {
        const bool is_nan = slice_is(reader->cells.items[1 + field], "nan");
        *state_field(&state, field) = is_nan ? NAN : read_number(reader, 1 + field);
    }
    accumulator_merge(&summary->series[series.number], &state);
    if (summary->sorter && reader->is_version_1)
        merge_values(reader, series.number, state.count);
    else if (summary->sorter && series.value_count != state.count)
        die_at(reader->place,
               "the partial is damaged: this state has %" PRIu64 " values, but %" PRIu64
               " came before it",
               state.count, series.value_count);
}

static bool lists_equal(const SliceList *a, const SliceList *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!slice_equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

static const char *format_options(const SliceList *words)
{
    Buffer text = {0};
    for (size_t i = 0; i < words->count; i++) {
        buffer_add(&text, i ? SLICE(" ") : SLICE(""));
        buffer_add(&text, words->items[i]);
    }
    const char *result = words->count ? quoted(buffer_slice(&text)) : "none";
    buffer_release(&text);
    return result;
}

static void check_header(PartialReader *reader)
{
    if (!slice_is(reader->tag, MAGIC) || reader->cells.count != 1)
        die_at(reader->place, "not the start of a partial from tavg --partial: %s",
               quoted(reader->tag));
    const Slice version = reader->cells.items[0];
    reader->is_version_1 = slice_is(version, "1");
    if (!reader->is_version_1 && !slice_is(version, "2"))
        die_at(reader->place, "the partial has format version %s, and this tavg reads 1 and 2",
               quoted(version));
    reader->checksum = hash_line(0, reader->tag, &version, 1);
    next_line(reader);
    expect(reader, "options", NOT_FOUND);
    if (!lists_equal(&reader->cells, &reader->words))
        die_at(reader->place, "the partial was made with other options: %s, but this run has %s",
               format_options(&reader->cells), format_options(&reader->words));
}

static SliceList read_names(PartialReader *reader, const char *tag, Arena *arena)
{
    next_line(reader);
    expect(reader, tag, NOT_FOUND);
    const size_t count = reader->cells.count;
    return (SliceList){arena_copy_all(arena, reader->cells.items, count), count, count};
}

/* An input with no rows can mistake keys for measures, so names from an empty partial may change.
 */
static void merge_names(PartialReader *reader)
{
    Aggregate *aggregate = reader->aggregate;
    Arena arena = {0};
    const SliceList keys = read_names(reader, "keys", &arena);
    const SliceList columns = read_names(reader, "columns", &arena);
    if (columns.count == 0)
        die_at(reader->place, "the partial is damaged: it has no columns");
    next_line(reader);
    if (aggregate->groups.count == 0) {
        arena_release(&aggregate->names);
        summary_release(&aggregate->summary);
        *aggregate = (Aggregate){.key_names = keys,
                                 .measure_names = columns,
                                 .groups = {.width = keys.count},
                                 .summary = summary_make(reader->stats, columns.count),
                                 .skipped = aggregate->skipped,
                                 .shards = aggregate->shards,
                                 .names = arena};
        if (reader->writer->settings->partial)
            partial_start(reader->writer);
        return;
    }
    if (slice_is(reader->tag, "group") && !(lists_equal(&keys, &aggregate->key_names) &&
                                            lists_equal(&columns, &aggregate->measure_names)))
        die_at(reader->place,
               "this partial has different columns from the first" ADVICE "give -g and -c to both");
    arena_release(&arena);
}

static void merge_shard(PartialReader *reader)
{
    expect(reader, "shard", 3);
    const Slice *cells = reader->cells.items;
    ShardRecord record = {.file = {cells[1], cells[2]}, .place = reader->place};
    if (!shard_parse(cells[0], &record.shard))
        die_at(reader->place, "the partial is damaged: %s is not a shard", quoted(cells[0]));
    shards_add(&reader->aggregate->shards, record);
}

static void check_checksum(PartialReader *reader)
{
    char wanted[NUMBER_TEXT_BYTES];
    snprintf(wanted, sizeof wanted, "%016" PRIx64, reader->checksum);
    next_line(reader);
    expect(reader, "checksum", 1);
    if (!slice_is(reader->cells.items[0], wanted))
        die_at(reader->place, "the partial is damaged: its checksum does not match");
}

/* Merges a line between the header and the end. False if it is not one that can come here. */
static bool merge_line(PartialReader *reader)
{
    if (slice_is(reader->tag, "group"))
        merge_group(reader);
    else if (slice_is(reader->tag, "block") && !reader->is_version_1)
        merge_block(reader);
    else if (reader->state_count < reader->series_count)
        merge_state(reader);
    else if (slice_is(reader->tag, "shard") && !reader->is_version_1)
        merge_shard(reader);
    else
        return false;
    return true;
}

static void merge_partial(PartialReader *reader)
{
    Aggregate *aggregate = reader->aggregate;
    check_header(reader);
    merge_names(reader);
    reader->series_count = reader->state_count = 0;
    while (merge_line(reader))
        next_line(reader);
    expect(reader, "end", 2);
    if (read_count(reader, 0, 0) != reader->series_count / aggregate->summary.width)
        die_at(reader->place, "the partial is damaged: it should have %s groups",
               quoted(reader->cells.items[0]));
    aggregate->skipped += read_count(reader, 1, aggregate->skipped);
    if (!reader->is_version_1)
        check_checksum(reader);
}

void partial_merge(PartialWriter *writer, const Stats *stats, Operands files)
{
    const Settings *settings = writer->settings;
    Aggregate *aggregate = writer->aggregate;
    PartialReader reader = {
        .writer = writer, .aggregate = aggregate, .stats = stats, .words = option_words(settings)};
    reader.line.capacity = MAX_COLUMNS + 1;
    reader.line.cells = reallocate(NULL, reader.line.capacity, sizeof *reader.line.cells);
    for (size_t i = 0; i < files.count; i++) {
        reader.input = input_open(files.paths[i]);
        if (!read_line(&reader))
            die_at((Place){reader.place.file, 0}, "the input is empty");
        do
            merge_partial(&reader);
        while (read_line(&reader));
        input_close(reader.input);
    }
    free(reader.line.cells);
    free(reader.series);
    list_release(&reader.words);
    const SliceList *names = &settings->statistics;
    if (!settings->partial)
        shards_check(&aggregate->shards, list_find(names, SLICE("first")) != NOT_FOUND ||
                                             list_find(names, SLICE("last")) != NOT_FOUND);
}

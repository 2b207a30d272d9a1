/*
 * The fast path for a large plain file. Threads turn its chunks into group numbers and values. The
 * main thread does so too, and it alone adds the chunks to the summary, in the file's order. So
 * the results do not depend on the threads. The path ends at the first row that is not plain, and
 * leaves that row to the reader, with any error in it.
 *
 * Each thread numbers the keys that it sees. A chunk carries a copy of each row that was new to its
 * thread, from which the main thread learns which group that number stands for.
 *
 * The order of values does not matter for percentiles. So a chunk that has been added is left for
 * the next thread in its slot to give to the sorter.
 */
#include <stdalign.h>
#include <stdlib.h>

#include "core/memory.h"
#include "core/workers.h"
#include "io/file.h"
#include "io/progress.h"
#include "tavg.h"

enum {
    CHUNK_BYTES = 64 << 10,
    PAGE_BYTES = 4096, /* reads are aligned to it, and a row may reach this far past its chunk */
    TEXT_BYTES = CHUNK_BYTES + PAGE_BYTES,
    MIN_CHUNKS = 4,
    FEW_SLOTS = 6,
    KEY_BUDGET_BYTES = 512 << 10, /* of each thread */
    KEY_OVERHEAD_BYTES = 64
};

typedef struct {
    size_t row; /* in its chunk */
    const Slice *cells;
} NewRow;

/* The rows that follow a newline in one CHUNK_BYTES of the file. */
typedef struct {
    alignas(128) size_t thread;
    size_t *keys; /* for each row, in the thread's numbering */
    double *values;
    size_t row_count, key_capacity, value_capacity;
    NewRow *new_rows;
    size_t new_count, new_capacity;
    Arena copies;
    uint64_t end; /* the offset after the last row */
    bool is_whole, awaits_sorter;
} Chunk;

/* What one thread owns. Threads must not share a cache line. */
typedef struct {
    alignas(128) char *storage;
    char *text; /* aligned, within the storage */
    KeySet keys;
    size_t key_bytes;
} ChunkParser;

typedef struct {
    size_t *items;
    size_t count, capacity;
} GroupMap;

typedef struct {
    Chunk ring[MAX_WORKER_SLOTS];
    ChunkParser parsers[MAX_WORKERS];
    size_t slot_count; /* in the ring */
    RowSource *source;
    Summary *summary;
    ColumnList columns; /* the keys, and those that can make rows unlike; ascending */
    bool joins_cells;   /* they are neighbours, so their text serves as one cell */
    uint64_t start, chunk_count;
    GroupMap groups[MAX_WORKERS]; /* from each thread's numbers; only the main thread uses them */
} ChunkJob;

/* Parsing, on any thread */

static void number_keys(const ChunkJob *job, KeySet *set, const Slice *rows, size_t width,
                        size_t count, size_t *numbers)
{
    Slice keys[BATCH_CELLS];
    const ColumnList *columns = &job->columns;
    if (job->joins_cells) {
        const Slice *first = rows + columns->items[0], *last = first + columns->count - 1;
        for (size_t row = 0; row < count; row++, first += width, last += width)
            keys[row] = slice_between(first->data, last->data + last->size);
    } else {
        for (size_t row = 0; row < count; row++)
            columns_gather(columns, rows + row * width, keys + row * columns->count);
    }
    keyset_add_all(set, keys, count, numbers);
}

static void keep_new_row(Chunk *chunk, size_t row, const Slice *cells, size_t width)
{
    chunk->new_rows =
        grow(chunk->new_rows, &chunk->new_capacity, chunk->new_count + 1, sizeof *chunk->new_rows);
    chunk->new_rows[chunk->new_count++] =
        (NewRow){row, arena_copy_all(&chunk->copies, cells, width)};
}

/* Adds some plain rows from the start of the text to the chunk, and returns their size. */
static size_t parse_batch(const ChunkJob *job, ChunkParser *parser, Slice text, Chunk *chunk)
{
    const Reader *reader = job->source->reader;
    const ColumnList *measures = &job->source->measures;
    const size_t width = reader->names.count, first = chunk->row_count;
    Slice rows[BATCH_CELLS];
    const char *starts[BATCH_CELLS + 1];
    size_t count = table_split_rows(reader->table, text, BATCH_CELLS / width, rows, starts);
    if (count == 0)
        return 0;
    chunk->keys = grow(chunk->keys, &chunk->key_capacity, first + count, sizeof *chunk->keys);
    chunk->values = grow(chunk->values, &chunk->value_capacity, (first + count) * measures->count,
                         sizeof *chunk->values);
    count =
        reader_plain_values(reader, rows, count, measures, chunk->values + first * measures->count);

    size_t known = parser->keys.count;
    number_keys(job, &parser->keys, rows, width, count, chunk->keys + first);
    for (size_t row = 0; known < parser->keys.count; row++) {
        if (chunk->keys[first + row] != known)
            continue;
        keep_new_row(chunk, first + row, rows + row * width, width);
        parser->key_bytes +=
            (size_t)(starts[row + 1] - starts[row]) + width * sizeof *rows + KEY_OVERHEAD_BYTES;
        known++;
    }
    chunk->row_count += count;
    return (size_t)(starts[count] - text.data);
}

/* The offset after the first newline at or after `offset`, or 0 if there is none. */
static size_t next_line_start(const char *text, size_t offset)
{
    const char *newline = memchr(text + offset, '\n', TEXT_BYTES - offset);
    return newline ? (size_t)(newline - text) + 1 : 0;
}

static void give_to_sorter(const ChunkJob *job, Chunk *chunk, size_t thread)
{
    if (chunk->awaits_sorter)
        sorter_add_rows(job->summary->sorter, thread, chunk->keys, chunk->values, chunk->row_count,
                        job->summary->width);
    chunk->awaits_sorter = false;
}

/* A WorkerTask. The chunk's `end` stays 0 if it is past the last, or cannot be read. */
static void parse_chunk(void *context, size_t number, size_t thread)
{
    ChunkJob *job = context;
    ChunkParser *parser = &job->parsers[thread];
    Chunk *chunk = &job->ring[number % job->slot_count];
    const uint64_t offset = job->start - job->start % PAGE_BYTES + (uint64_t)number * CHUNK_BYTES;
    give_to_sorter(job, chunk, thread);
    chunk->thread = thread;
    chunk->end = chunk->row_count = chunk->new_count = 0;
    chunk->is_whole = false;
    arena_reset(&chunk->copies);
    if (number >= job->chunk_count ||
        !file_read_at(job->source->reader->table->input->file, offset, parser->text, TEXT_BYTES))
        return;
    size_t next = number ? next_line_start(parser->text, 0) : job->start % PAGE_BYTES;
    const size_t end = next_line_start(parser->text, CHUNK_BYTES);
    if (end == 0)
        return;
    for (size_t size = 1; size && next < end && parser->key_bytes < KEY_BUDGET_BYTES; next += size)
        size = parse_batch(job, parser, (Slice){parser->text + next, end - next}, chunk);
    chunk->end = offset + next;
    chunk->is_whole = next == end;
}

/* Adding, on the main thread */

static void add_chunk(ChunkJob *job, Chunk *chunk)
{
    Summary *summary = job->summary;
    Input *input = job->source->reader->table->input;
    GroupMap *map = &job->groups[chunk->thread];
    map->items =
        grow(map->items, &map->capacity, map->count + chunk->new_count + 1, sizeof *map->items);
    for (size_t i = 0; i < chunk->new_count; i++) {
        const NewRow *row = &chunk->new_rows[i];
        const Place place = {input->place.file, input->place.line + row->row};
        map->items[map->count++] = source_group_of(job->source, row->cells, place);
    }
    for (size_t row = 0, count = chunk->row_count; row < count; row++)
        chunk->keys[row] = map->items[chunk->keys[row]];
    summary_accumulate(summary, chunk->keys, chunk->values, chunk->row_count);
    chunk->awaits_sorter = summary->sorter != NULL;
    if (summary->sorter && !sorter_allows_adders(summary->sorter))
        give_to_sorter(job, chunk, 0);
    input->place.line += chunk->row_count;
}

static void choose_columns(ChunkJob *job)
{
    const RowSource *source = job->source;
    ColumnList *columns = &job->columns;
    for (size_t i = 0; i < source->reader->names.count; i++)
        if (columns_have(&source->keys, i) || columns_have(&source->unlike.columns, i))
            columns_add(columns, i);
    /* With quotes, one text could stand for different cells. */
    job->joins_cells = columns->count && source->reader->table->dialect.separator == '\t' &&
                       columns->items[columns->count - 1] - columns->items[0] < columns->count;
}

static void release_job(ChunkJob *job)
{
    for (Chunk *chunk = job->ring; chunk < job->ring + job->slot_count; chunk++) {
        free(chunk->keys);
        free(chunk->values);
        free(chunk->new_rows);
        arena_release(&chunk->copies);
    }
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        free(job->groups[i].items);
        free(job->parsers[i].storage);
        keyset_release(&job->parsers[i].keys);
    }
    columns_release(&job->columns);
}

uint64_t chunks_summarise(RowSource *source, Summary *summary)
{
    const Table *table = source->reader->table;
    Input *input = table->input;
    if (!reader_is_plain(source->reader) || !table_can_split(table) || !input_can_seek(input) ||
        table->names.count != source->reader->names.count || table->names.count > BATCH_CELLS)
        return 0;
    const uint64_t start = input_offset(input), end = file_end(input->file);
    if (end < start + MIN_CHUNKS * (uint64_t)TEXT_BYTES)
        return 0;

    ChunkJob job = {.source = source,
                    .summary = summary,
                    .start = start,
                    .chunk_count = (end - start - PAGE_BYTES) / CHUNK_BYTES};
    /* With more slots, the other threads go on while one empties its part of the sorter. */
    job.slot_count = summary->sorter ? MAX_WORKER_SLOTS : FEW_SLOTS;
    choose_columns(&job);
    for (ChunkParser *parser = job.parsers; parser < job.parsers + MAX_WORKERS; parser++) {
        parser->storage = allocate(PAGE_BYTES + TEXT_BYTES + INPUT_PADDING, 1);
        parser->text = parser->storage + -(uintptr_t)parser->storage % PAGE_BYTES;
        parser->keys.width = job.joins_cells ? 1 : job.columns.count;
    }
    uint64_t reached = start;
    Workers *workers = workers_start(parse_chunk, &job, job.slot_count);
    for (bool is_whole = true; is_whole;) {
        Chunk *chunk = &job.ring[workers_next(workers)];
        add_chunk(&job, chunk);
        reached = chunk->end ? chunk->end : reached;
        is_whole = chunk->is_whole;
        progress_update(input->place.file, reached, end);
    }
    workers_stop(workers);
    for (size_t i = 0; i < job.slot_count; i++)
        give_to_sorter(&job, &job.ring[i], 0);
    input_seek(input, reached);
    release_job(&job);
    return reached - start;
}

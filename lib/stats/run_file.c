#include "stats/run_file.h"

#include <stdlib.h>

#include "core/memory.h"

/* A window holds at least one whole block. With few runs, larger ones save system calls. */
enum { MIN_WINDOW_BYTES = 3 << 10, MAX_WINDOW_BYTES = 32 << 10 };
_Static_assert(MIN_WINDOW_BYTES >= sizeof(PackedHead) + MAX_PACKED_BYTES, "a block must fit");

RunFile *runs_new(size_t buffer_size)
{
    RunFile *runs = allocate(1, sizeof *runs);
    *runs = (RunFile){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .buffer_size = buffer_size,
                      .file = tempfile_share(NULL, NULL)};
    return runs;
}

void runs_free(RunFile *runs)
{
    tempfile_release(&runs->file);
    free(runs->ends);
    free(runs);
}

void runs_check(RunFile *runs)
{
    pthread_mutex_lock(&runs->lock);
    const TempFile file = runs->file;
    pthread_mutex_unlock(&runs->lock);
    tempfile_check(&file);
}

void runs_flush(RunFile *runs, RunWriter *writer)
{
    if (writer->bytes.size == 0)
        return;
    pthread_mutex_lock(&runs->lock);
    tempfile_append_unchecked(&runs->file, writer->bytes.data, writer->bytes.size);
    runs->count += runs->count == 0 || writer->first_series < runs->last_series;
    runs->ends = grow(runs->ends, &runs->capacity, runs->count, sizeof *runs->ends);
    runs->ends[runs->count - 1] = runs->file.size;
    runs->last_series = writer->last_series;
    pthread_mutex_unlock(&runs->lock);
    writer->bytes.size = 0;
}

void runs_add(RunFile *runs, RunWriter *writer, const PackedBlock *block)
{
    if (block->head.series < writer->last_series || writer->bytes.size >= runs->buffer_size)
        runs_flush(runs, writer);
    if (writer->bytes.size == 0)
        writer->first_series = block->head.series;
    writer->last_series = block->head.series;
    buffer_add(&writer->bytes, (Slice){(const char *)&block->head, sizeof block->head});
    buffer_add(&writer->bytes, (Slice){block->digits, packed_size(&block->head)});
}

/* Offsets in the file. */
typedef struct RunPosition {
    uint64_t first, next; /* the latest visit passed the blocks between these */
    uint64_t end;         /* of the run */
    uint64_t window_start, window_end;
} RunPosition;

static size_t window_size(const RunFile *runs)
{
    const size_t share = 2 * runs->buffer_size / (runs->count + 1);
    if (share < MIN_WINDOW_BYTES)
        return MIN_WINDOW_BYTES;
    return share < MAX_WINDOW_BYTES ? share : MAX_WINDOW_BYTES;
}

static void make_windows(const RunFile *runs, RunReader *reader)
{
    if (!reader->positions) {
        reader->positions = allocate(runs->count, sizeof *reader->positions);
        for (size_t i = 0; i < runs->count; i++) {
            const uint64_t start = i ? runs->ends[i - 1] : 0;
            reader->positions[i] =
                (RunPosition){.first = start, .next = start, .end = runs->ends[i]};
        }
    }
    reader->windows = allocate(runs->count * window_size(runs) + PACKED_PADDING, 1);
    for (size_t i = 0; i < runs->count; i++)
        reader->positions[i].window_end = 0;
}

/* The next `size` bytes of a run, in its window of `room` bytes. */
static inline const char *peek(const TempFile *file, RunPosition *run, char *window, size_t room,
                               size_t size)
{
    if (run->next < run->window_start || run->next + size > run->window_end) {
        run->window_start = run->next;
        run->window_end = run->end - run->next < room ? run->end : run->next + room;
        tempfile_read(file, run->next, window, (size_t)(run->window_end - run->next));
    }
    return window + (run->next - run->window_start);
}

void runs_visit(const RunFile *runs, RunReader *reader, uint32_t series, ValueVisitor *visit,
                void *context)
{
    if (!reader->windows)
        make_windows(runs, reader);
    const size_t room = window_size(runs);
    for (size_t i = 0; i < runs->count; i++) {
        RunPosition *run = &reader->positions[i];
        char *const window = reader->windows + i * room;
        run->first = run->next = series == reader->series ? run->first : run->next;
        for (PackedHead head; run->next < run->end; run->next += sizeof head + packed_size(&head)) {
            memcpy(&head, peek(&runs->file, run, window, room, sizeof head), sizeof head);
            if (head.series > series)
                break;
            if (head.series < series)
                continue;
            const char *bytes =
                peek(&runs->file, run, window, room, sizeof head + packed_size(&head));
            double values[MAX_PACKED_VALUES];
            packed_read(&(PackedBlock){head, bytes + sizeof head}, values);
            visit(context, values, head.count);
        }
    }
    reader->series = series;
}

void runs_pause_reader(RunReader *reader)
{
    free(reader->windows);
    reader->windows = NULL;
}

void runs_release_reader(RunReader *reader)
{
    free(reader->windows);
    free(reader->positions);
    *reader = (RunReader){0};
}

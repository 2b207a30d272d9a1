#include "parse/json_ahead.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/workers.h"
#include "io/file.h"
#include "io/progress.h"

/* A block has the records that start in it. The last of them may reach into the overlap. */
enum { BLOCK_BYTES = 128 << 10, OVERLAP_BYTES = 2 * MAX_SMALL_RECORD_BYTES, PAGE_BYTES = 4096 };

enum { MAX_BLOCK_VALUES = BLOCK_BYTES / 8, MIN_BLOCK_COUNT = 4, SLOT_COUNT = 6 };

typedef struct {
    char *text;          /* at a page boundary in `storage`, which makes the kernel's copy faster */
    uint64_t start, end; /* the offsets of its records in the file, each with its separator */
    size_t record_count;
    NumberShapes shapes;
    RepeatValue values[MAX_BLOCK_VALUES];
    char storage[PAGE_BYTES + BLOCK_BYTES + OVERLAP_BYTES + INPUT_PADDING];
} Block;

struct ReadAhead {
    /* The threads only read these. */
    const Input *input;
    RepeatTemplate *model;
    Buffer separator;
    uint64_t first_offset;

    Block blocks[SLOT_COUNT];
    Workers *workers;

    uint64_t separator_lines;
    uint64_t offset;           /* the end of the records in the blocks taken so far */
    const RepeatValue *values; /* those of the next record */
    size_t records_left;       /* in the current block */
};

/* Matches a separator and a record, and stores the record's values. Returns its end, or NULL. */
static const char *match_record(const ReadAhead *ahead, Block *block, Slice text)
{
    const Slice separator = buffer_slice(&ahead->separator);
    RepeatValue *values = block->values + block->record_count * ahead->model->value_count;
    return text.size >= separator.size && slice_equal((Slice){text.data, separator.size}, separator)
               ? template_match(ahead->model, slice_skip(text, separator.size), &block->shapes,
                                values)
               : NULL;
}

/* A block that cannot be read has no records, so the plain reader meets the error and reports it.
 */
static void read_block(void *context, size_t number, size_t thread)
{
    (void)thread;
    ReadAhead *ahead = context;
    Block *block = &ahead->blocks[number % SLOT_COUNT];
    const uint64_t offset =
        ahead->first_offset - ahead->first_offset % PAGE_BYTES + (uint64_t)number * BLOCK_BYTES;
    const size_t size = BLOCK_BYTES + OVERLAP_BYTES;
    block->record_count = 0;
    if (!file_read_at(ahead->input->file, offset, block->text, size))
        return;

    const Slice text = {block->text, size};
    size_t used = number == 0 ? (size_t)(ahead->first_offset - offset) : 0;
    while (used < OVERLAP_BYTES && !match_record(ahead, block, slice_skip(text, used)))
        used++;
    block->start = offset + used;
    while (used < BLOCK_BYTES &&
           (block->record_count + 1) * ahead->model->value_count <= MAX_BLOCK_VALUES) {
        const char *end = match_record(ahead, block, slice_skip(text, used));
        if (!end)
            break;
        used = (size_t)(end - text.data);
        block->record_count++;
    }
    block->end = offset + used;
}

ReadAhead *ahead_start(const Input *input, Slice separator, RepeatTemplate *model)
{
    if (!input_can_seek(input) || model->text.size > MAX_SMALL_RECORD_BYTES ||
        input_offset(input) + (uint64_t)MIN_BLOCK_COUNT * BLOCK_BYTES > file_end(input->file) ||
        processor_count() == 1)
        return NULL;
    ReadAhead *ahead = allocate(1, sizeof *ahead);
    ahead->input = input;
    ahead->model = model;
    buffer_set(&ahead->separator, separator);
    ahead->separator_lines = count_byte(separator.data, separator.size, '\n');
    ahead->first_offset = ahead->offset = input_offset(input);
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        Block *block = &ahead->blocks[i];
        block->text = block->storage + -(uintptr_t)block->storage % PAGE_BYTES;
    }
    ahead->workers = workers_start(read_block, ahead, SLOT_COUNT);
    return ahead;
}

static bool take_block(ReadAhead *ahead)
{
    const Block *block = &ahead->blocks[workers_next(ahead->workers)];
    if (block->record_count == 0 || block->start != ahead->offset)
        return false;
    ahead->offset = block->end;
    ahead->values = block->values;
    ahead->records_left = block->record_count;
    progress_update(ahead->input->place.file, block->end, file_end(ahead->input->file));
    return true;
}

bool ahead_next(ReadAhead *ahead, uint64_t *line)
{
    if (ahead->records_left == 0 && !take_block(ahead))
        return false;
    *line += ahead->separator_lines;
    template_fill(ahead->model, ahead->values, line);
    ahead->values += ahead->model->value_count;
    ahead->records_left--;
    return true;
}

uint64_t ahead_stop(ReadAhead *ahead)
{
    const uint64_t offset = ahead->offset;
    workers_stop(ahead->workers);
    buffer_release(&ahead->separator);
    free(ahead);
    return offset;
}

/*
 * Private to the sorter: packed blocks in a temporary file, to be read again by series. A run is a
 * stretch of blocks whose series do not descend. Each thread has its own writer or reader.
 */
#pragma once

#include <pthread.h>

#include "core/buffer.h"
#include "io/tempfile.h"
#include "stats/packed.h"

/* Only `count` may be read, and only while no other thread writes. */
typedef struct {
    pthread_mutex_t lock;
    TempFile file;
    uint64_t *ends; /* of each run in the file */
    size_t count, capacity, buffer_size;
    uint32_t last_series;
} RunFile;

/* Creates the file. A writer takes about `buffer_size` bytes, and a reader twice that or 3 KiB for
 * each run. Free with runs_free(). */
RunFile *runs_new(size_t buffer_size);
void runs_free(RunFile *runs);

/* Reports a write that has failed on any thread. Only the main thread may call it. */
void runs_check(RunFile *runs);

/* Blocks on their way to the file. It starts zeroed, and the caller releases the buffer. */
typedef struct {
    Buffer bytes;
    uint32_t first_series, last_series;
} RunWriter;

void runs_add(RunFile *runs, RunWriter *writer, const PackedBlock *block);
void runs_flush(RunFile *runs, RunWriter *writer);

/* It starts zeroed. */
typedef struct {
    struct RunPosition *positions;
    char *windows;   /* one for each run, or NULL */
    uint32_t series; /* the latest that was visited */
} RunReader;

/* Visits a series' values, in no order, once all are written. A reader's series do not descend. */
void runs_visit(const RunFile *runs, RunReader *reader, uint32_t series, ValueVisitor *visit,
                void *context);

/* Frees most of the reader's memory, until its next visit. */
void runs_pause_reader(RunReader *reader);

/* Leaves it zeroed. */
void runs_release_reader(RunReader *reader);

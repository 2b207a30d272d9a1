/* The samples that --jsonbin leaves beside a result, as files of little-endian 32-bit floats. */
#pragma once

#include "state.h"

typedef struct {
    double seconds, hertz; /* the frequency is NaN if it has no sidecar */
} Sample;

typedef void SampleHandler(void *context, const Sample *samples, size_t count);

/* The directory of the result at `path`, borrowed from it. Empty for standard input. */
Slice sidecar_directory(const char *path);

/*
 * Streams the state's samples, looking for them from `directory` unless that is empty. False if
 * there is no sidecar of times. One of the wrong length is trouble.
 */
bool sidecar_read(const State *state, Slice directory, SampleHandler *handler, void *context);

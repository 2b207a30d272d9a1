/* Where an input's bytes come from: a file, or a decoder over another source. */
#pragma once

#include "core/message.h"

/* The first member of each kind of source. */
typedef struct Source {
    /*
     * Waits for at least one byte, stores at most `room` and returns how many; 0 at the end. `room`
     * is at least 4 KiB.
     */
    size_t (*read)(struct Source *source, char *into, size_t room);
    /* Frees the source and those beneath it. */
    void (*close)(struct Source *source);
} Source;

/*
 * Decoders take over `inner` and copy `start`, the bytes already read from it. They borrow `place`
 * for their messages.
 */
Source *gzip_source(Source *inner, Slice start, const Place *place);
Source *utf16_source(Source *inner, Slice start, const Place *place);

/*
 * If `source` decodes gzip, then data that is damaged or cut off calls `hook` and ends the source,
 * instead of being an error. NULL removes the hook.
 */
void gzip_on_damage(Source *source, void (*hook)(void *context, const char *cause), void *context);

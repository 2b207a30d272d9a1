/*
 * Blocks of numbers as short text, with no loss. The numbers become integers, and the distance of
 * each from the least is written in base 64. tavg(1) describes this, since its partials hold
 * blocks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_PACKED_VALUES = 256, MAX_PACKED_WIDTH = 11, PACKED_PADDING = 8 };
enum { MAX_PACKED_BYTES = MAX_PACKED_VALUES * MAX_PACKED_WIDTH + PACKED_PADDING };

typedef struct {
    int64_t base; /* the least integer */
    uint32_t series;
    uint16_t count;
    int8_t scale;  /* a number of decimals, or -1 if the integers are the bits of doubles */
    uint8_t width; /* digits for each value */
} PackedHead;

typedef struct {
    PackedHead head;
    const char *digits; /* borrowed, and followed by PACKED_PADDING readable bytes */
} PackedBlock;

/* These get one block, or the values for one. Both are valid only during the call. */
typedef void BlockHook(void *context, const PackedBlock *block);
typedef void ValueVisitor(void *context, const double *values, size_t count);

static inline size_t packed_size(const PackedHead *head)
{
    return (size_t)head->count * head->width;
}

/* Takes from 1 to MAX_PACKED_VALUES values that are not NaN. The block borrows `room`. */
PackedBlock packed_make(uint32_t series, const double *values, size_t count,
                        char room[MAX_PACKED_BYTES]);

/* Whether a block from outside may be read: its scale and sizes are in range, and it has no NaN. */
bool packed_is_valid(const PackedBlock *block);

void packed_read(const PackedBlock *block, double values[MAX_PACKED_VALUES]);

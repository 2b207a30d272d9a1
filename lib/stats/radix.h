/* Private to the sorter: numbers as integer keys, and a sort of those in memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RADIX_SIGN (UINT64_C(1) << 63)

/* An integer that sorts as the number does, and back. */
static inline uint64_t radix_key(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits & RADIX_SIGN ? ~bits : bits | RADIX_SIGN;
}

static inline double radix_value(uint64_t key)
{
    const uint64_t bits = key & RADIX_SIGN ? key & ~RADIX_SIGN : ~key;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

enum { MAX_BUCKET_BITS = 11, MAX_BUCKETS = 1 << MAX_BUCKET_BITS };

/* A range of keys, cut into equal parts. */
typedef struct {
    uint64_t min;
    unsigned shift;
    size_t count;
} Buckets;

/* About as many as `wanted`, from 1 to MAX_BUCKETS. The min and a larger max never share one. */
Buckets buckets_make(uint64_t min, uint64_t max, size_t wanted);

static inline size_t bucket_of(const Buckets *buckets, uint64_t key)
{
    return (size_t)((key - buckets->min) >> buckets->shift);
}

/* Copies the keys to `ordered` by bucket. `ends`, with one item to spare, gets where each ends. */
void radix_spread(Buckets buckets, const uint64_t *keys, size_t count, uint64_t *ordered,
                  uint32_t *ends);

/* Sorts fewer than 2^32 keys in linear time. `scratch` has room for as many. */
void radix_sort(uint64_t *keys, uint64_t *scratch, size_t count);

#include "stats/radix.h"

enum { FEW_KEYS = 24 };

static unsigned bit_width(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1);
}

Buckets buckets_make(uint64_t min, uint64_t max, size_t wanted)
{
    const unsigned range_bits = bit_width(max - min);
    const unsigned bits = wanted < MAX_BUCKETS ? bit_width(wanted) : MAX_BUCKET_BITS;
    const unsigned shift = range_bits > bits ? range_bits - bits : 0;
    return (Buckets){min, shift, (size_t)((max - min) >> shift) + 1};
}

void radix_spread(Buckets buckets, const uint64_t *keys, size_t count, uint64_t *ordered,
                  uint32_t *ends)
{
    memset(ends, 0, (buckets.count + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[bucket_of(&buckets, keys[i]) + 1]++;
    for (size_t bucket = 1; bucket < buckets.count; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (size_t i = 0; i < count; i++)
        ordered[ends[bucket_of(&buckets, keys[i])]++] = keys[i];
}

/*
 * Spreads the keys over a few buckets each, and full buckets again. Each level takes at least five
 * bits off the range, which bounds the recursion.
 */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void nearly_sort(uint64_t *keys, uint64_t *scratch, size_t count)
{
    uint64_t min = UINT64_MAX, max = 0;
    for (size_t i = 0; i < count; i++) {
        min = keys[i] < min ? keys[i] : min;
        max = keys[i] > max ? keys[i] : max;
    }
    if (min == max)
        return;
    const Buckets buckets = buckets_make(min, max, 2 * count);
    uint32_t ends[MAX_BUCKETS + 1];
    radix_spread(buckets, keys, count, scratch, ends);
    memcpy(keys, scratch, count * sizeof *keys);
    for (size_t bucket = 0, start = 0; bucket < buckets.count; start = ends[bucket++])
        if (ends[bucket] - start > FEW_KEYS)
            nearly_sort(keys + start, scratch, ends[bucket] - start);
}

void radix_sort(uint64_t *keys, uint64_t *scratch, size_t count)
{
    if (count > FEW_KEYS)
        nearly_sort(keys, scratch, count);
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        size_t slot = i;
        for (; slot && keys[slot - 1] > key; slot--)
            keys[slot] = keys[slot - 1];
        keys[slot] = key;
    }
}

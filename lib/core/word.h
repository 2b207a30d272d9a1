/* Up to eight bytes as one integer, the first byte lowest, whatever the machine's byte order. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

static inline uint64_t word_load(const void *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

static inline uint32_t word_load_half(const void *bytes)
{
    uint32_t half = 0;
    memcpy(&half, bytes, sizeof half);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(half) : half;
}

/* Reads exactly `size` bytes, from 1 to 8, in loads that may overlap. The rest are zero. */
static inline uint64_t word_load_part(const char *bytes, size_t size)
{
    if (size >= 4)
        return word_load_half(bytes) | (uint64_t)word_load_half(bytes + size - 4) << 8 * (size - 4);
    const uint64_t first = (uint8_t)bytes[0], middle = (uint8_t)bytes[size / 2];
    const uint64_t last = (uint8_t)bytes[size - 1];
    return first | middle << 8 * (size / 2) | last << 8 * (size - 1);
}

static inline void word_store(void *bytes, uint64_t word)
{
    word = word_load(&word);
    memcpy(bytes, &word, sizeof word);
}

/* Whether each byte of a word has a value from 0 to 9. */
static inline bool word_holds_digits(uint64_t word)
{
    return (((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80)) == 0;
}

/* The number that eight digits spell, each held as its value. They combine in pairs, then fours. */
static inline uint32_t word_digits_value(uint64_t word)
{
    word = (word * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return (uint32_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
}

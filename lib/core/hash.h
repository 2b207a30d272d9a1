/*
 * A 64-bit digest, to tell whether two inputs are the same. Start with 0, and add each part.
 * Stored partials of tavg hold these digests, so the results must never change.
 */
#pragma once

#include "core/slice.h"
#include "core/word.h"

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

enum { HASH_LANES = 4, HASH_STRIDE = HASH_LANES * sizeof(uint64_t) };

/* Takes whole strides off the text. Its words go to several digests, which advance side by side. */
static inline uint64_t hash_strides(uint64_t hash, Slice *text)
{
    uint64_t lanes[HASH_LANES] = {0};
    for (; text->size >= HASH_STRIDE; *text = slice_skip(*text, HASH_STRIDE))
#pragma GCC unroll 4
        for (size_t i = 0; i < HASH_LANES; i++)
            lanes[i] = hash_word(lanes[i], word_load(text->data + i * sizeof hash));
    for (size_t i = 0; i < HASH_LANES; i++)
        hash = hash_word(hash, lanes[i]);
    return hash;
}

static inline uint64_t hash_text(uint64_t hash, Slice text)
{
    hash = hash_word(hash, text.size + 1);
    if (text.size >= 4 * (size_t)HASH_STRIDE)
        hash = hash_strides(hash, &text);
    for (; text.size > sizeof hash; text = slice_skip(text, sizeof hash))
        hash = hash_word(hash, word_load(text.data));
    return text.size ? hash_word(hash, word_load_part(text.data, text.size)) : hash;
}

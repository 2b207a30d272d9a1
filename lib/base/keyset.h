/* Numbers the distinct keys it is shown, from 0 in first-seen order. A key is a row of cells. */
#pragma once

#include "base/arena.h"

/* Owns copies of its keys. Start one as (KeySet){.width = N}; a width of 0 has one key. */
typedef struct {
    size_t width; /* cells in each key */
    size_t count; /* keys so far */

    Slice *cells;
    size_t cell_capacity;
    struct KeySlot *slots;
    size_t slot_count;
    Arena bytes;
} KeySet;

/* The key's number, which equals the count before the call if the key is new. */
size_t keyset_add(KeySet *set, const Slice *key);

/* The same for `count` keys that follow one another. */
void keyset_add_all(KeySet *set, const Slice *keys, size_t count, size_t *numbers);

/* The key's number, or NOT_FOUND. */
size_t keyset_find(const KeySet *set, const Slice *key);

/* The array is valid until the next keyset_add(), its NUL-terminated cells until a reset. */
static inline const Slice *keyset_key(const KeySet *set, size_t number)
{
    return set->cells + number * set->width;
}

/* Both forget every key; reset keeps the storage. */
void keyset_reset(KeySet *set);
void keyset_release(KeySet *set);

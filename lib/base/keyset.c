#include "base/keyset.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/word.h"

enum { FIRST_SLOT_COUNT = 16, SLOTS_PER_KEY = 3 };

/* Open addressing with linear probing, over a power of two of slots. */
typedef struct KeySlot {
    uint32_t hash;
    uint32_t ordinal; /* the key's number plus one; 0 in a free slot */
} KeySlot;

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15); /* 2^64 over the golden ratio */
    return state ^ state >> 32;
}

static inline uint32_t hash_key(const Slice *key, size_t width)
{
    uint64_t state = 0;
    for (const Slice *cell = key; cell < key + width; cell++) {
        state += cell->size;
        if (cell->size >= 8) {
            for (size_t offset = 0; offset + 8 < cell->size; offset += 8)
                state = mix(state, word_load(cell->data + offset));
            state = mix(state, word_load(cell->data + cell->size - 8));
        } else {
            state = mix(state, cell->size ? word_load_part(cell->data, cell->size) : 0);
        }
    }
    return (uint32_t)mix(state, 0);
}

static inline bool keys_equal(const Slice *a, const Slice *b, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (!slice_equal(a[i], b[i]))
            return false;
    return true;
}

/* The slot that holds the key, or the free one where it belongs. */
static inline KeySlot *probe(const KeySet *set, const Slice *key, uint32_t hash)
{
    for (size_t index = hash;; index++) {
        KeySlot *slot = &set->slots[index & (set->slot_count - 1)];
        if (slot->ordinal == 0 ||
            (slot->hash == hash && keys_equal(keyset_key(set, slot->ordinal - 1), key, set->width)))
            return slot;
    }
}

static void add_slots(KeySet *set)
{
    KeySlot *old = set->slots;
    const size_t old_count = set->slot_count;
    if (set->count >= UINT32_MAX / 4)
        die("more than %zu distinct keys", set->count);
    set->slot_count = old_count ? 2 * old_count : FIRST_SLOT_COUNT;
    set->slots = allocate(set->slot_count, sizeof *set->slots);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].ordinal)
            *probe(set, keyset_key(set, old[i].ordinal - 1), old[i].hash) = old[i];
    free(old);
}

size_t keyset_add(KeySet *set, const Slice *key)
{
    if (set->count * SLOTS_PER_KEY >= set->slot_count)
        add_slots(set);
    const uint32_t hash = hash_key(key, set->width);
    KeySlot *slot = probe(set, key, hash);
    if (slot->ordinal == 0) {
        const size_t first = set->count * set->width;
        set->cells = grow(set->cells, &set->cell_capacity, first + set->width, sizeof *set->cells);
        for (size_t i = 0; i < set->width; i++)
            set->cells[first + i] = arena_copy(&set->bytes, key[i]);
        *slot = (KeySlot){hash, (uint32_t)++set->count};
    }
    return slot->ordinal - 1;
}

size_t keyset_find(const KeySet *set, const Slice *key)
{
    const uint32_t ordinal = set->count ? probe(set, key, hash_key(key, set->width))->ordinal : 0;
    return ordinal ? ordinal - 1 : NOT_FOUND;
}

void keyset_reset(KeySet *set)
{
    if (set->count)
        memset(set->slots, 0, set->slot_count * sizeof *set->slots);
    set->count = 0;
    arena_reset(&set->bytes);
}

void keyset_release(KeySet *set)
{
    free(set->cells);
    free(set->slots);
    arena_release(&set->bytes);
    *set = (KeySet){.width = set->width};
}

#include "stats/packed.h"

#include "core/word.h"
#include "value/number.h"

enum { DIGIT_BITS = 6, WORD_DIGITS = 8, SCALE_BITS = -1 };

/* Between the bits of a double and an integer that sorts as the double does, in both directions. */
static inline int64_t flip_negative(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

typedef double DoublePair __attribute__((vector_size(2 * sizeof(double))));
typedef uint64_t WordPair __attribute__((vector_size(2 * sizeof(uint64_t))));

/*
 * False if a division would not give back every bit of the values. They are taken in pairs, so
 * `integers` has room for an even count.
 */
static bool to_decimals(const double *values, size_t count, double power, int64_t *integers)
{
    /* A sum with this has no fraction. Its low bits are the other term, if that is below 2^51. */
    const DoublePair rounder = {0x1.8p52, 0x1.8p52};
    for (size_t i = 0; i < count; i += 2) {
        const DoublePair pair = {values[i], values[i + (i + 1 < count)]};
        const DoublePair sums = pair * power + rounder;
        const WordPair rounded = (WordPair)sums - (WordPair)rounder;
        const WordPair changed_bits = (WordPair)((sums - rounder) / power) ^ (WordPair)pair;
        const WordPair wrong = changed_bits | ((WordPair)sums ^ (WordPair)rounder) >> 52;
        if (wrong[0] | wrong[1])
            return false;
        memcpy(integers + i, &rounded, sizeof rounded);
    }
    return true;
}

/* Returns the scale: the fewest decimals that suit all the values, if any do. */
static int8_t to_integers(const double *values, size_t count, int64_t *integers)
{
    for (int scale = 0; scale <= MAX_EXACT_POWER; scale++)
        if (to_decimals(values, count, exact_powers_of_ten[scale], integers))
            return (int8_t)scale;
    memcpy(integers, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        integers[i] = flip_negative(integers[i]);
    return SCALE_BITS;
}

/* Writes the low 48 bits as eight digits. They are spread over halves, quarters and then bytes. */
static inline void write_digits(char *digits, uint64_t bits)
{
    bits = (bits & 0xffffff) | (bits << 8 & UINT64_C(0x00ffffff00000000));
    bits = (bits & UINT64_C(0x00000fff00000fff)) | (bits << 4 & UINT64_C(0x0fff00000fff0000));
    bits = (bits & UINT64_C(0x003f003f003f003f)) | (bits << 2 & UINT64_C(0x3f003f003f003f00));
    word_store(digits, bits + EACH_BYTE('0'));
}

/* The reverse. The bytes past a value's width affect only higher bits. */
static inline uint64_t read_digits(const char *digits)
{
    uint64_t bits = word_load(digits) - EACH_BYTE('0');
    bits = (bits & UINT64_C(0x003f003f003f003f)) | (bits >> 2 & UINT64_C(0x0fc00fc00fc00fc0));
    bits = (bits & UINT64_C(0x00000fff00000fff)) | (bits >> 4 & UINT64_C(0x00fff00000fff000));
    return (bits & 0xffffff) | (bits >> 8 & UINT64_C(0xffffff000000));
}

PackedBlock packed_make(uint32_t series, const double *values, size_t count,
                        char room[MAX_PACKED_BYTES])
{
    int64_t integers[MAX_PACKED_VALUES], min = INT64_MAX, max = INT64_MIN;
    const int8_t scale = to_integers(values, count, integers);
    for (size_t i = 0; i < count; i++) {
        min = integers[i] < min ? integers[i] : min;
        max = integers[i] > max ? integers[i] : max;
    }
    uint8_t width = 0;
    for (uint64_t rest = (uint64_t)max - (uint64_t)min; rest; rest >>= DIGIT_BITS)
        width++;
    for (size_t i = 0; i < count; i++) {
        const uint64_t distance = (uint64_t)integers[i] - (uint64_t)min;
        write_digits(room + i * width, distance);
        if (width > WORD_DIGITS)
            write_digits(room + i * width + WORD_DIGITS, distance >> WORD_DIGITS * DIGIT_BITS);
    }
    return (PackedBlock){{min, series, (uint16_t)count, scale, width}, room};
}

static inline int64_t read_integer(const char *digits, size_t width, int64_t base)
{
    uint64_t distance = read_digits(digits);
    if (width > WORD_DIGITS)
        distance |= read_digits(digits + WORD_DIGITS) << WORD_DIGITS * DIGIT_BITS;
    const uint64_t mask =
        width == MAX_PACKED_WIDTH ? UINT64_MAX : (UINT64_C(1) << width * DIGIT_BITS) - 1;
    return (int64_t)((uint64_t)base + (distance & mask));
}

void packed_read(const PackedBlock *block, double values[MAX_PACKED_VALUES])
{
    const PackedHead head = block->head;
    const char *digits = block->digits;
    if (head.scale == SCALE_BITS) {
        for (size_t i = 0; i < head.count; i++, digits += head.width) {
            const int64_t bits = flip_negative(read_integer(digits, head.width, head.base));
            memcpy(&values[i], &bits, sizeof bits);
        }
        return;
    }
    const double power = exact_powers_of_ten[head.scale];
    for (size_t i = 0; i < head.count; i++, digits += head.width)
        values[i] = (double)read_integer(digits, head.width, head.base) / power;
}

bool packed_is_valid(const PackedBlock *block)
{
    const PackedHead *head = &block->head;
    if (head->count == 0 || head->count > MAX_PACKED_VALUES || head->width > MAX_PACKED_WIDTH ||
        head->scale < SCALE_BITS || head->scale > MAX_EXACT_POWER)
        return false;
    if (head->scale != SCALE_BITS)
        return true;
    double values[MAX_PACKED_VALUES];
    packed_read(block, values);
    for (size_t i = 0; i < head->count; i++)
        if (isnan(values[i]))
            return false;
    return true;
}

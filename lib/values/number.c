#include "values/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/word.h"

const double exact_powers_of_ten[LARGEST_EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
};

enum { MOST_DIGITS_IN_64_BITS = 19, HUGE_EXPONENT = 100000 };

/*
 * From 1 to 8 bytes of digits, with at most one point. They are handled as one word, because the
 * position of the point is what a loop over bytes would mispredict.
 */
static bool parse_word(Slice text, double *value)
{
    /* Each digit becomes its value, and the last one moves to the top byte. */
    const uint64_t bytes = word_load_part(text.data, text.size);
    const uint64_t others = word_non_digits(bytes) << 8 * (8 - text.size);
    uint64_t word = (bytes ^ EACH_BYTE('0')) << 8 * (8 - text.size);
    unsigned decimals = 0;
    if (others) {
        const unsigned shift = (unsigned)__builtin_ctzll(others) - 7;
        if ((others & (others - 1)) || (uint8_t)(word >> shift) != ('.' ^ '0') || text.size == 1)
            return false;
        const uint64_t before_point = (UINT64_C(1) << shift) - 1;
        word = (word & before_point) << 8 | (word & ~before_point << 8);
        decimals = 7 - shift / 8;
    }
    /* Neighbouring digits combine into pairs, fours and the whole. */
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (double)(uint32_t)(word * 10000 + (word >> 32)) / exact_powers_of_ten[decimals];
    return true;
}

/* strtod needs a terminated copy, which is also where a decimal comma becomes a point. */
static double parse_with_strtod(Slice text)
{
    char small[64];
    Buffer large = {0};
    char *copy = text.size < sizeof small ? small : buffer_reserve(&large, text.size + 1);
    for (size_t i = 0; i < text.size; i++)
        copy[i] = (char)(text.data[i] == ',' ? '.' : text.data[i]);
    copy[text.size] = '\0';
    const double value = strtod(copy, NULL);
    buffer_release(&large);
    return value;
}

/* Appends the digits at `*cursor` to `number`, which may wrap, and returns how many there were. */
static size_t take_digits(const char **cursor, const char *end, uint64_t *number)
{
    const char *const start = *cursor, *next = start;
    uint64_t result = *number;
    for (; next < end && is_digit(*next); next++)
        result = result * 10 + (uint64_t)(*next - '0');
    *number = result;
    *cursor = next;
    return (size_t)(next - start);
}

/* Whether the sign at `*cursor`, if there is one, is a minus. */
static bool take_sign(const char **cursor, const char *end)
{
    return *cursor < end && (**cursor == '-' || **cursor == '+') && *(*cursor)++ == '-';
}

static bool parse_infinity(Slice word, bool negative, double *value)
{
    *value = negative ? -HUGE_VAL : HUGE_VAL;
    return slice_is_folded(word, "inf") || slice_is_folded(word, "infinity");
}

static bool parse_decimal(Slice text, char mark, double *value)
{
    const char *cursor = text.data, *const end = cursor + text.size;
    const bool negative = take_sign(&cursor, end);
    const Slice magnitude = slice_between(cursor, end);

    uint64_t mantissa = 0;
    size_t digits = take_digits(&cursor, end, &mantissa), decimals = 0;
    if (cursor < end && *cursor == mark) {
        cursor++;
        decimals = take_digits(&cursor, end, &mantissa);
        digits += decimals;
    }
    if (digits == 0)
        return parse_infinity(magnitude, negative, value);

    int64_t exponent = 0;
    if (cursor < end && (*cursor == 'e' || *cursor == 'E')) {
        cursor++;
        const bool downward = take_sign(&cursor, end);
        uint64_t written = 0;
        const size_t size = take_digits(&cursor, end, &written);
        if (size == 0)
            return false;
        exponent = size > 4 ? HUGE_EXPONENT : downward ? -(int64_t)written : (int64_t)written;
    }
    if (cursor != end)
        return false;

    /* Two exact operands make one correctly rounded operation (Clinger, 1990). */
    exponent -= (int64_t)decimals;
    if (digits > MOST_DIGITS_IN_64_BITS || mantissa >> 53 ||
        llabs(exponent) > LARGEST_EXACT_POWER) {
        *value = parse_with_strtod(text);
        return true;
    }
    const double whole = (double)(int64_t)mantissa, power = exact_powers_of_ten[llabs(exponent)];
    const double result = exponent < 0 ? whole / power : whole * power;
    *value = negative ? -result : result;
    return true;
}

bool number_parse(Slice text, double *value)
{
    if (text.size == 0)
        return false;
    return (text.size <= 8 && parse_word(text, value)) || parse_decimal(text, '.', value);
}

bool number_parse_comma(Slice text, double *value)
{
    return slice_find(text, ',') != NOT_FOUND && parse_decimal(text, ',', value);
}

bool number_parse_integer(Slice text, int64_t *value)
{
    if (text.size == 0)
        return false;
    const char *cursor = text.data, *const end = cursor + text.size;
    const bool negative = take_sign(&cursor, end);
    while (end - cursor > 1 && *cursor == '0')
        cursor++;
    uint64_t magnitude = 0;
    const size_t digits = take_digits(&cursor, end, &magnitude);
    if (digits == 0 || digits > MOST_DIGITS_IN_64_BITS || cursor != end ||
        magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool number_is_missing(Slice text)
{
    static const char *const spellings[] = {"",     "NA",   "N/A", "nan", "-nan",
                                            "null", "None", "-",   "—"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (slice_is_folded(text, spellings[i]))
            return true;
    return false;
}

size_t number_json_size(Slice text)
{
    if (text.size == 0)
        return 0;
    const char *cursor = text.data, *const end = cursor + text.size;
    uint64_t unused = 0;
    cursor += *cursor == '-';
    if (cursor < end && *cursor == '0')
        cursor++;
    else if (take_digits(&cursor, end, &unused) == 0)
        return 0;
    if (cursor < end && *cursor == '.') {
        cursor++;
        if (take_digits(&cursor, end, &unused) == 0)
            return 0;
    }
    if (cursor < end && (*cursor == 'e' || *cursor == 'E')) {
        cursor++;
        take_sign(&cursor, end);
        if (take_digits(&cursor, end, &unused) == 0)
            return 0;
    }
    return (size_t)(cursor - text.data);
}

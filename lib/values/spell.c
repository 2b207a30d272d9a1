#include "values/spell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/word.h"
#include "values/number.h"

enum { MOST_SCALED_DIGITS = 15, SMALLEST_FIXED_EXPONENT = -4 };

/* A rounded magnitude, d.ddd times ten to the exponent, with no trailing zeros. */
typedef struct {
    char digits[SPELL_BYTES];
    int count, exponent;
} Rounded;

/* Fills the `count` bytes before `end` with the last digits of `number`. */
static void put_digits(char *end, uint64_t number, int count)
{
    for (; count >= 2; count -= 2, number /= 100) {
        const unsigned pair = (unsigned)(number % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    if (count)
        end[-1] = (char)('0' + number % 10);
}

static bool scale(double magnitude, int power, double *scaled)
{
    if (abs(power) > LARGEST_EXACT_POWER)
        return false;
    const double factor = exact_powers_of_ten[abs(power)];
    *scaled = power < 0 ? magnitude / factor : magnitude * factor;
    return true;
}

/*
 * Scaling by an exact power rounds once, and rounding keeps order, so the scaled value is on the
 * same side of every half as the true one, or on the half itself. That last case is declined.
 */
static bool round_by_scaling(double magnitude, int digits, Rounded *rounded)
{
    if (digits > MOST_SCALED_DIGITS)
        return false;
    uint64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof bits);
    /* 78913 / 2^18 is log10(2), so this is the decimal exponent or one less. */
    int exponent = (((int)(bits >> 52) - 1023) * 78913) >> 18;

    const double ceiling = exact_powers_of_ten[digits];
    double scaled = 0;
    if (!scale(magnitude, digits - 1 - exponent, &scaled))
        return false;
    if (scaled >= ceiling && !scale(magnitude, digits - 1 - ++exponent, &scaled))
        return false;

    int64_t whole = (int64_t)scaled;
    const double fraction = scaled - (double)whole;
    if (fraction == 0.5)
        return false;
    whole += fraction > 0.5;
    if (whole == (int64_t)ceiling) {
        whole /= 10;
        exponent++;
    }
    put_digits(rounded->digits + digits, (uint64_t)whole, digits);
    rounded->exponent = exponent;
    return true;
}

static void round_magnitude(double magnitude, int digits, Rounded *rounded)
{
    if (!round_by_scaling(magnitude, digits, rounded)) {
        char text[SPELL_BYTES];
        snprintf(text, sizeof text, "%#.*e", digits - 1, magnitude);
        rounded->digits[0] = text[0];
        memcpy(rounded->digits + 1, text + 2, (size_t)digits - 1);
        rounded->exponent = (int)strtol(text + digits + 2, NULL, 10);
    }
    rounded->count = digits;
    while (rounded->count > 1 && rounded->digits[rounded->count - 1] == '0')
        rounded->count--;
}

/* Writes the digits with a point after the first `whole`, padding those with zeros. */
static char *put_fixed(char *out, const Rounded *rounded, int whole)
{
    if (whole <= 0) {
        *out++ = '0';
        *out++ = '.';
        for (int i = whole; i < 0; i++)
            *out++ = '0';
    }
    for (int i = 0; i < rounded->count || i < whole; i++) {
        if (i == whole && i > 0)
            *out++ = '.';
        *out++ = (char)(i < rounded->count ? rounded->digits[i] : '0');
    }
    return out;
}

static char *put_scientific(char *out, const Rounded *rounded)
{
    const int magnitude = abs(rounded->exponent), size = magnitude >= 100 ? 3 : 2;
    out = put_fixed(out, rounded, 1);
    *out++ = 'e';
    *out++ = rounded->exponent < 0 ? '-' : '+';
    put_digits(out + size, (uint64_t)magnitude, size);
    return out + size;
}

static Slice put_word(char *out, Slice word)
{
    return (Slice){memcpy(out, word.data, word.size), word.size};
}

/* Python differs from %g in keeping one decimal, for which it turns scientific a power sooner. */
static Slice spell_general(char *out, double value, int digits, bool keep_decimal)
{
    if (!isfinite(value))
        return put_word(out, isnan(value) ? SLICE("nan")
                             : value < 0  ? SLICE("-inf")
                                          : SLICE("inf"));
    Rounded rounded = {"0", 1, 0};
    if (value != 0)
        round_magnitude(fabs(value), digits, &rounded);

    char *end = out;
    if (signbit(value))
        *end++ = '-';
    if (rounded.exponent < SMALLEST_FIXED_EXPONENT || rounded.exponent >= digits - keep_decimal)
        return slice_between(out, put_scientific(end, &rounded));
    end = put_fixed(end, &rounded, rounded.exponent + 1);
    if (keep_decimal && rounded.count <= rounded.exponent + 1) {
        *end++ = '.';
        *end++ = '0';
    }
    return slice_between(out, end);
}

Slice spell_integer(char *out, int64_t value)
{
    const uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    int count = 1;
    for (uint64_t rest = magnitude; rest >= 10; rest /= 10)
        count++;
    char *end = out + (value < 0) + count;
    out[0] = '-';
    put_digits(end, magnitude, count);
    return slice_between(out, end);
}

Slice spell_number(char *out, double value, size_t digits)
{
    if (fabs(value) < 0x1p53 && value == (double)(int64_t)value)
        return spell_integer(out, (int64_t)value);
    return spell_general(out, value, (int)digits, false);
}

Slice spell_exactly(char *out, double value)
{
    const Slice brief = spell_number(out, value, MOST_SCALED_DIGITS);
    double back = 0;
    return number_parse(brief, &back) && back == value ? brief
                                                       : spell_number(out, value, MAX_DIGITS);
}

Slice spell_python(char *out, double value, size_t digits)
{
    return spell_general(out, value, (int)digits, true);
}

Slice spell_python_copy(char *out, Slice number, size_t digits)
{
    const Slice declined = {out, 0};
    if (number.size == 0 || number.size > digits + 1 || number.size > 8)
        return declined;
    const uint64_t word = word_load_part(number.data, number.size);
    const uint64_t others = word_non_digits(word) & UINT64_MAX >> 8 * (8 - number.size);
    const size_t whole = others ? (size_t)__builtin_ctzll(others) / 8 : number.size;
    if (whole == 0 || whole >= digits || (whole > 1 && number.data[0] == '0'))
        return declined;
    const bool is_tiny = number.size > 6 && memcmp(number.data, "0.0000", 6) == 0;
    if (others && ((others & (others - 1)) || number.data[whole] != '.' ||
                   number.data[number.size - 1] <= '0' || is_tiny))
        return declined;
    word_store(out, word);
    out[number.size] = '.';
    out[number.size + 1] = '0';
    return (Slice){out, number.size + (others ? 0 : 2)};
}

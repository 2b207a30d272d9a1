/* The number module against strtod, and the spell module against snprintf. */
#include <inttypes.h>
#include <regex.h>

#include "base/memory.h"
#include "check.h"
#include "values/number.h"
#include "values/spell.h"

enum { ROUNDS = 60000 };

static regex_t any_number, json_number;

static bool same_double(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

/* The copy has its exact size, so that a sanitizer sees any read beyond it. */
static void check_reading(const char *text)
{
    const size_t size = strlen(text);
    char *storage = allocate(size, 1);
    const Slice exact = {memmove(storage, slice_of(text).data, size), size};
    const bool is_number = regexec(&any_number, text, 0, NULL, 0) == 0;
    const bool is_json = regexec(&json_number, text, 0, NULL, 0) == 0;
    const double wanted = is_number ? strtod(text, NULL) : NAN;
    CHECK(same_double(number_value(exact), wanted), "%s", text);
    CHECK(same_double(number_json_value(exact), is_json ? wanted : NAN), "%s", text);

    int64_t integer = 0;
    const bool fits = is_number && !strpbrk(text, ".eE") && fabs(wanted) < 0x1p63;
    if (fabs(wanted) != 0x1p63)
        CHECK(number_parse_integer(exact, &integer) == fits, "%s", text);
    CHECK(!fits || integer == strtoll(text, NULL, 10), "%s", text);

    for (size_t digits = 1; is_json && digits <= MAX_DIGITS; digits++) {
        char copied[SPELL_BYTES], spelt[SPELL_BYTES];
        const Slice copy = spell_python_copy(copied, exact, digits);
        CHECK(copy.size == 0 || slice_equal(copy, spell_python(spelt, wanted, digits)),
              "%s to %zu digits", text, digits);
    }
    free(storage);
}

static void read_random_text(Buffer *text)
{
    static const char *const exponents[] = {"", "", "", "e+0", "e-0", "e-1", "e+3", "E", "e+"};
    text->size = 0;
    if (random_below(3) == 0) {
        add_random_bytes(text, "0000123456789..+-eE ,/:\xb1", 1 + random_below(18));
    } else {
        add_random_bytes(text, "-+", random_below(5) == 0);
        add_random_bytes(text, "001234567899", 1 + random_below(random_below(4) ? 6 : 22));
        add_random_bytes(text, ".", random_below(4) > 0);
        add_random_bytes(text, "0000123456789", random_below(10));
        const char *exponent = RANDOM_ITEM(exponents);
        buffer_add(text, slice_of(exponent));
        add_random_bytes(text, "0123456789", *exponent != '\0');
    }
    check_reading(buffer_string(text));
}

/* Python's rule, in terms of printf. */
static void python_by_printf(char *out, double value, int digits)
{
    snprintf(out, SPELL_BYTES, "%.*e", digits - 1, value);
    const long exponent = strtol(strchr(out, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= digits - 1) {
        char *const letter = strchr(out, 'e'), *end = letter;
        while (digits > 1 && end[-1] == '0')
            end--;
        memmove(end - (end[-1] == '.'), letter, strlen(letter) + 1);
        return;
    }
    const int size = snprintf(out, SPELL_BYTES, "%.*g", digits, value);
    if (!strchr(out, '.'))
        memcpy(out + size, ".0", sizeof ".0");
}

static void check_spelling(double value, int digits)
{
    char ours[SPELL_BYTES], wanted[SPELL_BYTES];
    if (fabs(value) < 0x1p53 && value == floor(value))
        snprintf(wanted, sizeof wanted, "%" PRId64, (int64_t)value);
    else
        snprintf(wanted, sizeof wanted, "%.*g", digits, value);
    CHECK(slice_is(spell_number(ours, value, (size_t)digits), wanted), "%a: %s", value, wanted);
    python_by_printf(wanted, value, digits);
    CHECK(slice_is(spell_python(ours, value, (size_t)digits), wanted), "%a: %s", value, wanted);
    CHECK(number_value(spell_exactly(ours, value)) == value, "%a", value);
}

/* Means of short decimals often lie on a half, where random doubles never do. */
static void spell_random_numbers(void)
{
    const size_t count = 2 * (1 + random_below(5));
    const double unit = pow(10, (double)random_below(24) - 14);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)(100000 + random_below(900000)) * unit;
    const int digits = 1 + (int)random_below(MAX_DIGITS);
    check_spelling(sum / (double)count, 6);
    check_spelling(-(double)random_below(100000) / 64, digits);
    check_spelling(nextafter(unit, (double)random_below(2) * 1e30), digits);
    check_spelling(ldexp((double)random_bits(), (int)random_below(2090) - 1140), digits);

    char ours[SPELL_BYTES], wanted[SPELL_BYTES];
    const int64_t integer = (int64_t)random_bits() >> random_below(64);
    snprintf(wanted, sizeof wanted, "%" PRId64, integer);
    CHECK(slice_is(spell_integer(ours, integer), wanted), "%s", wanted);
}

int main(void)
{
    regcomp(&any_number, "^[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?$",
            REG_EXTENDED | REG_NOSUB);
    regcomp(&json_number, "^-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?$",
            REG_EXTENDED | REG_NOSUB);
    Buffer text = {0};
    for (int round = 0; round < ROUNDS; round++) {
        read_random_text(&text);
        spell_random_numbers();
    }
    buffer_release(&text);
    return 0;
}
